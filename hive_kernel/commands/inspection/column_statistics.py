"""A column's statistics, by the headings under which DESCRIBE FORMATTED shows them."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Selection
from hive_kernel.commands.defining.clauses import require_columns
from hive_kernel.datatypes import BINARY, BOOLEAN, DataType
from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Partition, Table

# Each heading, by the key that UPDATE STATISTICS gives it.
HEADINGS = {
    "lowValue": "min",
    "highValue": "max",
    "numNulls": "num_nulls",
    "numDVs": "distinct_count",
    "avgColLen": "avg_col_len",
    "maxColLen": "max_col_len",
    "numTrues": "num_trues",
    "numFalses": "num_falses",
}


def statistics_of(column: Column) -> dict[str, str]:
    valid = column.valid()
    present = column if valid is None else column.take(np.flatnonzero(valid))
    found: dict[str, object] = {"num_nulls": len(column) - len(present)}
    if column.type == BOOLEAN:
        trues = present.array.true_count
        found |= {"num_trues": trues, "num_falses": len(present) - trues}
    elif _has_length(column.type):
        lengths = pc.binary_length(present.array) if column.type == BINARY else pc.utf8_length(present.array)
        found |= {"avg_col_len": pc.mean(lengths).as_py() or 0.0, "max_col_len": pc.max(lengths).as_py() or 0}
    if column.type not in (BOOLEAN, BINARY):
        has_range = len(present) > 0 and not _has_length(column.type)
        values = Groups.by([present], ordered=has_range)
        found["distinct_count"] = values.count
        if has_range:
            found["min"], found["max"] = printed(present.take(Selection(values.first_rows()[[0, -1]]))).to_list()
    return {heading: str(value) for heading, value in found.items()}


def updated_statistics(owner: Table | Partition, name: str, values: Mapping[str, str]) -> dict[str, Mapping[str, str]]:
    require_columns([name], owner.columns)
    for key in values.keys() - HEADINGS.keys():
        raise HiveError(f"Unknown stat {key}", hint=f"The statistics of a column are {', '.join(HEADINGS)}.")
    given = {HEADINGS[key]: value for key, value in values.items()}
    return {**owner.column_statistics, name: {**owner.column_statistics.get(name, {}), **given}}


def _has_length(type_: DataType) -> bool:
    return type_.is_text or type_ == BINARY
