"""SHOW CREATE TABLE and SHOW CREATE DATABASE: statements that make the same thing again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from hive_kernel.commands.defining.tables import SORTED_BY_BUCKET_COLUMNS
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.layout import laid_out
from hive_kernel.context import Context
from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Bucketing, ColumnDefinition, Constraint, Skew, Table, TableKind
from hive_kernel.result import Result
from hive_kernel.syntax.commands.inspection import ShowCreateDatabase, ShowCreateTable
from hive_kernel.syntax.quoting import backticked, backticked_if_needed, quoted
from hive_kernel.warehouse.locations import uri_of
from hive_kernel.warehouse.statistics import BOOKKEEPING, LAST_CHANGE

_SAID_OTHERWISE = {"comment", SORTED_BY_BUCKET_COLUMNS, *BOOKKEEPING} - {LAST_CHANGE}


@handles(ShowCreateTable)
def show_create_table(statement: ShowCreateTable, environment: Environment, context: Context) -> Result:
    table = environment.warehouse.metastore.table(statement.table, context.database)
    if table.kind is TableKind.INDEX:
        message = f"SHOW CREATE TABLE does not support tables of type INDEX_TABLE. {table.name} is one"
        raise HiveError(message, code=10144, span=statement.table.span)
    name = backticked(str(statement.table))
    if table.kind is TableKind.VIEW:
        return laid_out(("createtab_stmt",), [f"CREATE VIEW {name} AS {table.expanded_view_text}"])
    return laid_out(("createtab_stmt",), _table_lines(name, table))


@handles(ShowCreateDatabase)
def show_create_database(statement: ShowCreateDatabase, environment: Environment, context: Context) -> Result:
    database = environment.warehouse.metastore.database(statement.name)
    lines = [f"CREATE DATABASE {backticked(database.name)}"]
    if database.comment is not None:
        lines += ["COMMENT", f"  {quoted(database.comment)}"]
    lines += ["LOCATION", f"  {quoted(uri_of(database.location))}"]
    if database.properties:
        lines += ["WITH DBPROPERTIES (", _properties(database.properties)]
    return laid_out(("createdb_stmt",), lines)


def _table_lines(name: str, table: Table) -> Iterator[str]:
    kind = "TEMPORARY " * table.temporary + "EXTERNAL " * (table.kind is TableKind.EXTERNAL)
    yield f"CREATE {kind}TABLE {name}("
    yield _items([*(_column(each, table) for each in table.columns), *_constraints(table)])
    if "comment" in table.properties:
        yield f"COMMENT {quoted(table.properties['comment'])}"
    if table.partition_columns:
        yield from ("PARTITIONED BY ( ", _items(_column(each, table) for each in table.partition_columns))
    if table.bucketing:
        yield from _bucket_lines(table.bucketing)
    if table.skew:
        yield from _skew_lines(table.skew)
    storage = table.storage
    yield from ("ROW FORMAT SERDE ", f"  {quoted(storage.serde)} ")
    if options := dict(storage.serde_properties.items() - {("serialization.format", "1")}):
        yield from ("WITH SERDEPROPERTIES ( ", f"{_properties(options)} ")
    yield from ("STORED AS INPUTFORMAT ", f"  {quoted(storage.input_format)} ")
    yield from ("OUTPUTFORMAT ", f"  {quoted(storage.output_format)}")
    yield from ("LOCATION", f"  {quoted(uri_of(table.location))}", "TBLPROPERTIES (")
    said = _SAID_OTHERWISE | ({"EXTERNAL"} if table.kind is TableKind.EXTERNAL else set())
    yield _properties({key: value for key, value in table.properties.items() if key not in said})


def _column(column: ColumnDefinition, table: Table) -> str:
    words = [backticked(column.name), str(column.type)]
    if column.default is not None:
        words += ["DEFAULT", column.default]
    for constraint in table.constraints:
        if constraint.kind == "NOT NULL" and constraint.columns == (column.name,):
            words += ["CONSTRAINT", backticked(constraint.name), "NOT NULL", _traits(constraint)]
    if column.comment is not None:
        words += ["COMMENT", quoted(column.comment)]
    return " ".join(words)


def _constraints(table: Table) -> Iterator[str]:
    for constraint in table.constraints:
        if constraint.kind != "NOT NULL":
            body = f"({constraint.condition or ', '.join(map(backticked, constraint.columns))})"
            if constraint.parent:
                columns = ", ".join(map(backticked, constraint.parent_columns))
                body += f" REFERENCES {backticked(constraint.parent)} ({columns})"
            yield f"CONSTRAINT {backticked(constraint.name)} {constraint.kind} {body} {_traits(constraint)}"


def _traits(constraint: Constraint) -> str:
    return f"{'ENABLE' if constraint.enabled else 'DISABLE'} NOVALIDATE{' RELY' * constraint.rely}"


def _bucket_lines(buckets: Bucketing) -> Iterator[str]:
    yield from ("CLUSTERED BY ( ", f"{_items(map(backticked_if_needed, buckets.columns))} ")
    if buckets.sorted_by:
        keys = (f"{backticked_if_needed(key.name)} {'DESC' if key.descending else 'ASC'}" for key in buckets.sorted_by)
        yield from ("SORTED BY ( ", f"{_items(keys)} ")
    yield f"INTO {buckets.count} BUCKETS"


def _skew_lines(skew: Skew) -> Iterator[str]:
    yield f"SKEWED BY ({','.join(map(backticked_if_needed, skew.columns))})"
    yield "  ON (" + ",".join(f"({','.join(map(quoted, values))})" for values in skew.values) + ")"
    if skew.as_directories:
        yield "  STORED AS DIRECTORIES"


def _properties(properties: Mapping[str, str]) -> str:
    return _items(f"{quoted(key)}={quoted(value)}" for key, value in sorted(properties.items()))


def _items(items: Iterable[str]) -> str:
    """One to a line, and the parenthesis that closes them."""
    return ", \n".join(f"  {item}" for item in items) + ")"
