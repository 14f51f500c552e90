"""STORED AS DIRECTORIES: each skewed value has a directory, such as `city=paris`, and all the others share one."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.casts import as_text
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.storage.metastore.model import Partition, Skew, Table
from hive_kernel.storage.metastore.partitions import escape
from hive_kernel.storage.warehouse.locations import child, path_in

OTHERS = "HIVE_DEFAULT_LIST_BUCKETING_DIR_NAME"


class Subdirectories(NamedTuple):
    """Each row's directory below its partition's, and each directory's path."""

    groups: Groups
    paths: Sequence[str]


def list_bucketing_of(owner: Table | Partition) -> Skew | None:
    return owner.skew if owner.skew and owner.skew.as_directories else None


def directory_of(skew: Skew, values: Sequence[str]) -> str:
    return "/".join(f"{escape(name)}={escape(value)}" for name, value in zip(skew.columns, values, strict=True))


def subdirectories(owner: Table | Partition, columns: Sequence[Column]) -> Subdirectories | None:
    """The subdirectory of each row. As in Hive, values are compared as text, so 5 is not `05`."""
    if (skew := list_bucketing_of(owner)) is None:
        return None
    named = {definition.name: column for definition, column in zip(owner.columns, columns, strict=False)}
    keys = [named[name] for name in skew.columns]
    distinct = Groups.by(keys)
    texts = [as_text(key.take(distinct.first_rows())).to_list() for key in keys]
    numbers = {values: number for number, values in enumerate(dict.fromkeys(skew.values), 1)}
    codes = np.array([numbers.get(values, 0) for values in zip(*texts, strict=True)], np.intp)
    paths = ["/".join([OTHERS] * len(keys)), *(directory_of(skew, values) for values in numbers)]
    return Subdirectories(Groups(codes.take(distinct.codes), len(paths)), paths)


def skewed_locations(dfs: Path, owner: Table | Partition) -> dict[tuple[str, ...], str]:
    """Where each skewed value that has rows is kept."""
    if (skew := owner.skew) is None:
        return {}
    own = {values: child(owner.location, directory_of(skew, values)) for values in skew.values if skew.as_directories}
    present = {values: location for values, location in own.items() if path_in(dfs, location).is_dir()}
    return present | {each.values: each.location for each in skew.relocated}
