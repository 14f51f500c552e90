"""Telling a table's files apart."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices
from hive_kernel.metastore.model import Table
from hive_kernel.planner.plan import Scan
from hive_kernel.planner.rules.file_pruning import bucket_numbers
from hive_kernel.warehouse import DataFile
from hive_kernel.warehouse.locations import child, uri_of


def path_under(table: Table, file: DataFile) -> str:
    """From the table's directory; the whole location, where a partition lies elsewhere."""
    return file.location.removeprefix(child(uri_of(table.location), ""))


def file_buckets(scan: Scan) -> dict[DataFile, int]:
    """The bucket of each file that a scan reads. Empty unless every directory has a file for each bucket."""
    found: dict[DataFile, int] = {}
    if (bucketing := scan.table.bucketing) is None:
        return {}
    for partition, scanned in groupby(scan.files, key=lambda each: each.partition):
        files = [each.file for each in scanned]
        numbers = bucket_numbers(files, bucketing.count)
        if numbers is None or (partition and partition.bucketing != bucketing):
            return {}
        found.update(zip(files, numbers, strict=True))
    return found


def numbered_by_file(names: Column, numbers: Mapping[DataFile, int]) -> Indices:
    """For a column of INPUT__FILE__NAME, the number of each row's file."""
    by_location, groups = {file.location: number for file, number in numbers.items()}, Groups.by([names])
    distinct = names.take(groups.first_rows()).to_list() if len(names) else []
    return np.array([by_location[name] for name in distinct], np.int64)[groups.codes]
