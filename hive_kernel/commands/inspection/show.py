"""The SHOW statements that list names and properties."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from hive_kernel.commands.defining.clauses import ddl_failure, say_hive_lacks
from hive_kernel.commands.defining.partition_specs import (
    matching_partitions,
    named_partition,
    partition_not_found,
    spelled,
)
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.layout import laid_out, padded
from hive_kernel.context import Context
from hive_kernel.metastore.model import ColumnDefinition, Partition, Table, TableKind
from hive_kernel.metastore.partitions import partition_name, require_partition_columns, unescape
from hive_kernel.result import Result
from hive_kernel.syntax.commands import inspection as show
from hive_kernel.syntax.quoting import quoted
from hive_kernel.syntax.tree import TableName
from hive_kernel.warehouse.layout import file_layout
from hive_kernel.warehouse.locations import uri_of

_KINDS = {"TABLES": set(TableKind), "VIEWS": {TableKind.VIEW}, "MATERIALIZED": {TableKind.MATERIALIZED_VIEW}}
_THRIFT_TYPES = {
    "tinyint": "byte",
    "smallint": "i16",
    "int": "i32",
    "bigint": "i64",
    "boolean": "bool",
    "array": "list",
}
_TYPE_WORD = re.compile(r"\b\w+\b(?!:)")


@handles(show.ShowDatabases)
def show_databases(statement: show.ShowDatabases, environment: Environment, context: Context) -> Result:
    names = [database.name for database in environment.warehouse.metastore.databases()]
    return laid_out(("database_name",), matching(names, statement.pattern, context))


@handles(show.ShowTables)
def show_tables(statement: show.ShowTables, environment: Environment, context: Context) -> Result:
    tables = _tables(statement.database, environment, context)
    names = [table.name for table in tables if table.kind in _KINDS[statement.kind]]
    return laid_out(("tab_name",), matching(names, statement.pattern, context))


@handles(show.ShowColumns)
def show_columns(statement: show.ShowColumns, environment: Environment, context: Context) -> Result:
    table = environment.warehouse.metastore.table(statement.table, context.database)
    if statement.pattern is not None:
        say_hive_lacks("SHOW COLUMNS with a pattern", context)
    names = [column.name for column in table.columns + table.partition_columns]
    return laid_out(("field",), map(padded, matching(names, statement.pattern, context)))


@handles(show.ShowPartitions)
def show_partitions(statement: show.ShowPartitions, environment: Environment, context: Context) -> Result:
    metastore = environment.warehouse.metastore
    with environment.warehouse.reading():
        table = metastore.table(statement.table, context.database)
        if not (table.partition_columns or statement.partition):
            raise ddl_failure(f"Table {statement.table} is not a partitioned table", span=statement.table.span)
        partitions = matching_partitions(table, statement.partition, metastore, context)
    names = [partition_name(table, each.values) for each in partitions]
    decodes = context.settings.flag("hive.decode.partition.name")
    return laid_out(("partition",), map(unescape, names) if decodes else names)


@handles(show.ShowProperties)
def show_properties(statement: show.ShowProperties, environment: Environment, context: Context) -> Result:
    table, key = environment.warehouse.metastore.table(statement.table, context.database), statement.key
    if key is None:
        lines = [f"{name}\t{value}" for name, value in sorted(table.properties.items())]
    else:
        lines = [table.properties.get(key, f"Table {table.qualified_name} does not have property: {key}")]
    return laid_out(("prpt_name", "prpt_value"), lines)


@handles(show.ShowTableStatus)
def show_table_status(statement: show.ShowTableStatus, environment: Environment, context: Context) -> Result:
    metastore, lines = environment.warehouse.metastore, list[str]()
    with environment.warehouse.reading():
        tables = {table.name: table for table in _tables(statement.database, environment, context)}
        if spec := statement.partition:  # The pattern is then one table's name.
            table = metastore.table(TableName(statement.database, statement.pattern.lower()), context.database)
            require_partition_columns(table, spec)
        for table in map(tables.__getitem__, matching(tables, statement.pattern, context)):
            if spec and len(spec) < len(table.partition_columns):
                raise partition_not_found(table, spelled(spec))
            partition = named_partition(table, spec, metastore, context) if spec else None
            lines += [*_status_lines(table, partition), *_file_lines(table, partition, environment, context), ""]
    return laid_out(("tab_name",), lines)


def _status_lines(table: Table, partition: Partition | None) -> Iterator[str]:
    owner = file_layout(partition or table).shown
    yield f"tableName:{table.name}"
    yield f"owner:{table.owner}"
    yield f"location:{uri_of(owner.location) if owner.location else 'null'}"
    yield f"inputformat:{owner.storage.input_format}"
    yield f"outputformat:{owner.storage.output_format}"
    yield f"columns:{_thrift_struct('columns', table.columns)}"
    yield f"partitioned:{str(bool(table.partition_columns)).lower()}"
    yield f"partitionColumns:{_thrift_struct('partition_columns', table.partition_columns)}"


def _file_lines(table: Table, partition: Partition | None, environment: Environment, context: Context) -> Iterator[str]:
    if table.kind is TableKind.VIEW:
        return
    warehouse = environment.warehouse
    owners = warehouse.metastore.partitions(table) if table.partition_columns and not partition else [partition]
    found = [file.path.stat() for each in owners for file in warehouse.files_of(table, each, context)]
    sizes = [status.st_size for status in found]
    yield f"totalNumberFiles:{len(sizes)}"
    yield f"totalFileSize:{sum(sizes)}"
    yield f"maxFileSize:{max(sizes, default=0)}"
    yield f"minFileSize:{min(sizes, default=0)}"
    yield f"lastAccessTime:{int(max((status.st_atime for status in found), default=0) * 1000)}"
    yield f"lastUpdateTime:{int(max((status.st_mtime for status in found), default=table.created) * 1000)}"


def _thrift_struct(name: str, columns: Sequence[ColumnDefinition]) -> str:
    types = (_TYPE_WORD.sub(lambda word: _THRIFT_TYPES.get(word[0], word[0]), str(each.type)) for each in columns)
    fields = ", ".join(f"{type_} {column.name}" for type_, column in zip(types, columns, strict=True))
    return f"struct {name} {{ {fields}}}" if columns else ""


def _tables(database: str | None, environment: Environment, context: Context) -> Sequence[Table]:
    metastore = environment.warehouse.metastore
    with environment.warehouse.reading():
        return metastore.tables(metastore.database(database or context.database).name)


def matching(names: Iterable[str], pattern: str | None, context: Context) -> list[str]:
    """In Hive's patterns `*` is any text, `.` is any character, and `|` separates alternatives."""
    if pattern is None:
        return list(names)
    globs = [re.sub(r"[\[?]", r"[\g<0>]", part).replace(".", "?") for part in pattern.lower().strip().split("|")]
    found = [name for name in names if any(fnmatchcase(name, glob) for glob in globs)]
    if not found and "%" in pattern:
        context.notify(f"In SHOW, any text is * and not %. Try {quoted(pattern.replace('%', '*'))}.")
    return found
