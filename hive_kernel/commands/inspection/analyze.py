"""ANALYZE TABLE."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hive_kernel.columns.column import Column
from hive_kernel.commands.defining.clauses import require_columns
from hive_kernel.commands.defining.partition_specs import matching_partitions, spelled
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.column_statistics import statistics_fields, statistics_of
from hive_kernel.commands.writing.stored_rows import read_files
from hive_kernel.context import Context
from hive_kernel.errands import aside, stop_if_abandoned
from hive_kernel.errors import HiveError
from hive_kernel.formats.storage import RCFILE
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import ColumnDefinition, Partition, Table, TableKind
from hive_kernel.metastore.partitions import require_values_first
from hive_kernel.result import Result
from hive_kernel.syntax.commands.inspection import Analyze
from hive_kernel.threads import in_threads
from hive_kernel.warehouse.statistics import (
    RowCount,
    accurate_columns,
    known_rows,
    with_accurate_columns,
    with_statistics,
)
from hive_kernel.wording import counted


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
            stop_if_abandoned()
            if columns:
                return _of_columns(table, partition, columns, environment, context)
            properties = _of_files(table, partition, statement.scan != "NOSCAN", environment, context)
            return {"properties": with_accurate_columns(properties, accurate_columns((partition or table).properties))}

        if not (table.partition_columns or statement.partition):
            transaction.put_table(replace(table, **found(None)))
            return Result(summary=f"Analyzed {table.qualified_name}")
        partitions = _partitions(statement, table, transaction.metastore, context)
        transaction.put_partitions(table, [replace(each, **found(each)) for each in partitions])
    return Result(summary=f"Analyzed {counted(len(partitions), 'partition')} of {table.qualified_name}")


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
    if not spec and statement.columns is None:
        names = ", ".join(column.name for column in table.partition_columns)
        hint = f"Add PARTITION ({names}) to analyze them all."
        raise HiveError("Table is partitioned and partition specification is needed", code=10115, hint=hint)
    if statement.columns is None and not statement.scan:
        require_values_first(table, spec)
    found = matching_partitions(table, spec, metastore, context)
    if statement.columns is not None and not found and all(spec.get(each.name) for each in table.partition_columns):
        message = f"Invalid partitioning key/value specified in ANALYZE statement : {spelled(spec)}"
        raise HiveError(message, code=30007, hint=f"SHOW PARTITIONS {table.quoted_name}; lists those that there are.")
    return found


def _of_files(
    table: Table, partition: Partition | None, scan: bool, environment: Environment, context: Context
) -> dict[str, str]:
    properties = (partition or table).properties
    sizes = [file.size for file in environment.warehouse.files_of(table, partition, context)]
    if not scan:
        is_unchanged = properties.get("totalSize") == str(sum(sizes))
        return with_statistics(properties, sizes, known_rows(properties) if is_unchanged else None)
    rows = sum(read_files(table, partition, (), environment, context).lengths)
    return with_statistics(properties, sizes, RowCount(rows, max(sum(sizes) - rows, 0)))


def _of_columns(
    table: Table,
    partition: Partition | None,
    columns: Sequence[ColumnDefinition],
    environment: Environment,
    context: Context,
) -> dict[str, Any]:
    read = read_files(table, partition, [column.name for column in columns], environment, context).columns
    values = read or [Column.of(column.type, []) for column in columns]
    statistics = aside(lambda: in_threads(statistics_of, values))
    found = {column.name: each for column, each in zip(columns, statistics, strict=True)}
    return statistics_fields(partition or table, found)
