"""A column's statistics, by the headings under which DESCRIBE FORMATTED shows them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.casts import cast_quietly
from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Selection
from hive_kernel.commands.defining.clauses import require_columns
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, BINARY, BOOLEAN, DOUBLE, STRING, DataType
from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Partition, Table
from hive_kernel.warehouse.statistics import accurate_columns, with_accurate_columns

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


def combined_statistics(parts: Sequence[Mapping[str, str]], type_: DataType, context: Context) -> dict[str, str]:
    """A table's from its partitions', as in Hive: counts of rows add up, and of the rest the extreme is taken."""
    found = {}
    for heading in HEADINGS.values():
        kind = type_ if heading in ("min", "max") else DOUBLE if heading == "avg_col_len" else BIGINT
        if texts := [part[heading] for part in parts if heading in part]:
            values = cast_quietly(Column.of(STRING, texts), kind, context)
            if heading.startswith("num_"):
                found[heading] = str(sum(filter(None, values.to_list())))
            else:
                found[heading] = statistics_of(values).get("min" if heading == "min" else "max", "")
    return found


def updated_statistics(owner: Table | Partition, name: str, values: Mapping[str, str]) -> dict[str, Any]:
    require_columns([name], owner.columns)
    for key in values.keys() - HEADINGS.keys():
        raise HiveError(f"Unknown stat {key}", hint=f"The statistics of a column are {', '.join(HEADINGS)}.")
    for key, value in values.items():
        if key.startswith(("num", "max")) and not value.removeprefix("-").isdecimal():
            raise HiveError(f"{key} must be a whole number, and '{value}' is none")
    given = {HEADINGS[key]: value for key, value in values.items()}
    return statistics_fields(owner, {name: {**owner.column_statistics.get(name, {}), **given}})


def statistics_fields(owner: Table | Partition, found: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    """The fields of its record that change when these columns get these statistics."""
    properties = with_accurate_columns(owner.properties, {*accurate_columns(owner.properties), *found})
    return {"column_statistics": {**owner.column_statistics, **found}, "properties": properties}


def _has_length(type_: DataType) -> bool:
    return type_.is_text or type_ == BINARY
