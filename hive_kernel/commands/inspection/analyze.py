"""ANALYZE TABLE, and the column statistics that it computes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hive_kernel.commands.definitions.clauses import require_columns
from hive_kernel.commands.definitions.partition_specs import format_spec, matching_partitions
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.rewrites import read_files
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.core.cancellation import check_cancelled, run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BINARY, BOOLEAN, DOUBLE, STRING, DataType, DecimalType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.threads import parallel_map
from hive_kernel.core.versions import ANALYZE_TAKES_ALL_PARTITIONS
from hive_kernel.core.wording import counted
from hive_kernel.sql.commands.inspection import Analyze
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.formats.storage import RCFILE
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import ColumnDefinition, Partition, Table, TableKind
from hive_kernel.storage.metastore.partitions import require_values_first
from hive_kernel.storage.warehouse.statistics import (
    RowCount,
    accurate_columns,
    known_rows,
    with_accurate_columns,
    with_statistics,
)

# The heading that DESCRIBE FORMATTED shows for each statistic, keyed by its name in UPDATE STATISTICS.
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
        average = (pc.sum(lengths).as_py() or 0) / max(len(column), 1)  # A NULL counts, with no length.
        found |= {"avg_col_len": average, "max_col_len": pc.max(lengths).as_py() or 0}
    if column.type not in (BOOLEAN, BINARY):
        has_range = len(present) > 0 and not _has_length(column.type)
        values = Groups.by([present], ordered=has_range)
        found["distinct_count"] = values.count
        if has_range:
            ends = printed(present.take(Selection(values.first_rows()[[0, -1]]))).to_list()
            if isinstance(column.type, DecimalType) and column.type.scale:
                ends = [str(end).rstrip("0").removesuffix(".") for end in ends]
            found["min"], found["max"] = ends
    return {heading: str(value) for heading, value in found.items()}


def combined_statistics(parts: Sequence[Mapping[str, str]], type_: DataType, context: Context) -> dict[str, str]:
    """Combine the partitions' statistics as Hive does: row counts are summed, and the rest take the extreme value."""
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


def column_statistics(
    table: Table, partition: Partition | None, name: str, environment: Environment, context: Context
) -> Mapping[str, str]:
    """A write only marks the statistics that Hive would gather. They are computed here, so that it pays nothing."""
    owner = partition or table
    columns = [column for column in owner.columns if column.name == name and column.type.is_primitive]
    is_marked = name in accurate_columns(owner.properties) and owner.properties.get("numFiles") != "0"
    if name in owner.column_statistics or not (columns and is_marked):
        return owner.column_statistics.get(name, {})
    return _computed(table, partition, columns, environment, context)[name]


def updated_statistics(owner: Table | Partition, name: str, values: Mapping[str, str]) -> dict[str, Any]:
    require_columns([name], owner.columns)
    for key in values.keys() - HEADINGS.keys():
        raise HiveError(f"Unknown stat {key}", hint=f"The statistics of a column are {', '.join(HEADINGS)}.")
    for key, value in values.items():
        if key.startswith(("num", "max")) and not value.removeprefix("-").isdecimal():
            raise HiveError(f"{key} must be a whole number, and '{value}' is not")
    given = {HEADINGS[key]: value for key, value in values.items()}
    return _statistics_fields(owner, {name: {**owner.column_statistics.get(name, {}), **given}})


@handles(Analyze)
def analyze(statement: Analyze, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        table = transaction.metastore.table(statement.table, context.database)
        if table.kind is TableKind.VIEW:
            raise HiveError("ANALYZE is not supported for views", code=10091, span=statement.table.span)
        if statement.scan == "PARTIALSCAN" and table.storage.input_format != RCFILE.input_format:
            raise HiveError("ANALYZE TABLE PARTIALSCAN doesn't support non-RCfile.", code=10230)
        columns = _columns(statement, table)

        def found(partition: Partition | None) -> dict[str, Any]:
            check_cancelled()
            if columns:
                return _statistics_fields(
                    partition or table, _computed(table, partition, columns, environment, context)
                )
            properties = _analyze_files(table, partition, statement.scan != "NOSCAN", environment, context)
            return {"properties": with_accurate_columns(properties, accurate_columns((partition or table).properties))}

        if not (table.partition_columns or statement.partition):
            transaction.put_table(replace(table, **found(None)))
            return Result(summary=f"Analyzed {table.qualified_name}")
        partitions = _partitions(statement, table, transaction.metastore, context)
        transaction.put_partitions(table, [replace(each, **found(each)) for each in partitions])
    return Result(summary=f"Analyzed {counted(len(partitions), 'partition')} of {table.qualified_name}")


def _statistics_fields(owner: Table | Partition, found: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    """The fields of its record that change when these columns get these statistics."""
    properties = with_accurate_columns(owner.properties, {*accurate_columns(owner.properties), *found})
    return {"column_statistics": {**owner.column_statistics, **found}, "properties": properties}


def _has_length(type_: DataType) -> bool:
    return type_.is_text or type_ == BINARY


def _columns(statement: Analyze, table: Table) -> Sequence[ColumnDefinition]:
    if statement.columns is None:
        return ()
    for column in table.partition_columns:
        if column.name in statement.columns:
            message = "Column statistics are not supported for partition columns"
            raise HiveError(message, code=30012, hint=f"Leave {column.name} out.")
    require_columns(statement.columns, table.columns)
    columns = [each for each in table.columns if each.name in statement.columns or not statement.columns]
    for column in columns:
        if not column.type.is_primitive:
            message = f"Only primitive type arguments are accepted but {column.type} is passed."
            raise HiveError(
                message, code=30009, hint=f"List the columns after FOR COLUMNS, and leave {column.name} out."
            )
    return columns


def _partitions(statement: Analyze, table: Table, metastore: Metastore, context: Context) -> Sequence[Partition]:
    spec = statement.partition
    if not (spec or statement.columns is not None or context.settings.has(ANALYZE_TAKES_ALL_PARTITIONS)):
        names = ", ".join(backticked_if_needed(column.name) for column in table.partition_columns)
        hint = f"Add PARTITION ({names}) to analyze them all."
        raise HiveError("Table is partitioned and partition specification is needed", code=10115, hint=hint)
    if spec and statement.columns is None and not statement.scan:
        require_values_first(table, spec)
    found = matching_partitions(table, spec, metastore, context)
    if statement.columns is not None and not found and all(spec.get(each.name) for each in table.partition_columns):
        message = f"Invalid partitioning key/value specified in ANALYZE statement : {format_spec(spec)}"
        raise HiveError(message, code=30007, hint=f"SHOW PARTITIONS {table.quoted_name}; lists those that there are.")
    return found


def _analyze_files(
    table: Table, partition: Partition | None, scan: bool, environment: Environment, context: Context
) -> dict[str, str]:
    properties = (partition or table).properties
    sizes = [file.size for file in environment.warehouse.all_files_of(table, partition, context)]
    if not scan:
        is_unchanged = properties.get("totalSize") == str(sum(sizes))
        return with_statistics(properties, sizes, known_rows(properties) if is_unchanged else None)
    rows = sum(read_files(table, partition, (), environment, context).lengths)
    return with_statistics(properties, sizes, RowCount(rows, max(sum(sizes) - rows, 0)))


def _computed(
    table: Table,
    partition: Partition | None,
    columns: Sequence[ColumnDefinition],
    environment: Environment,
    context: Context,
) -> dict[str, dict[str, str]]:
    read = read_files(table, partition, [column.name for column in columns], environment, context).columns
    values = read or [Column.of(column.type, []) for column in columns]
    statistics = run_cancellable(lambda: parallel_map(statistics_of, values))
    return {column.name: each for column, each in zip(columns, statistics, strict=True)}
