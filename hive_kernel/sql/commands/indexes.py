"""CREATE, ALTER, DROP and SHOW INDEX."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from hive_kernel.core.versions import INDEXES
from hive_kernel.sql.commands import statement
from hive_kernel.sql.commands.inspection import parse_table_in_database
from hive_kernel.sql.commands.tables import parse_table_properties
from hive_kernel.sql.definitions import (
    PartitionSpec,
    accept_phrase,
    parse_comment,
    parse_if_exists,
    parse_location,
    parse_optional_partition,
)
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.storage import StorageClause, parse_properties, parse_storage
from hive_kernel.sql.tree import Statement, TableName


@dataclass(frozen=True)
class IndexStatement(Statement):
    name: str
    table: TableName


@dataclass(frozen=True, kw_only=True)
class CreateIndex(IndexStatement):
    columns: tuple[str, ...]
    handler: str
    deferred: bool
    properties: Mapping[str, str]
    index_table: TableName | None
    storage: StorageClause
    location: str | None
    table_properties: Mapping[str, str]
    comment: str | None


@dataclass(frozen=True)
class RebuildIndex(IndexStatement):
    partition: PartitionSpec


@dataclass(frozen=True)
class SetIndexProperties(IndexStatement):
    properties: Mapping[str, str]


@dataclass(frozen=True)
class DropIndex(IndexStatement):
    if_exists: bool


@dataclass(frozen=True)
class ShowIndexes(Statement):
    table: TableName
    formatted: bool


@statement("CREATE INDEX")
def parse_create_index(parser: Parser) -> CreateIndex:
    parser.expect("CREATE")
    parser.require(INDEXES)
    parser.expect("INDEX")
    name = parser.name()
    parser.expect("ON")
    if not parser.accept("TABLE"):
        hint = f"In Hive: CREATE INDEX {name} ON TABLE name (column) AS 'COMPACT' WITH DEFERRED REBUILD."
        raise parser.unexpected("TABLE", hint)
    table, columns = parser.table_name(), parser.parenthesized(parser.name)
    parser.expect("AS")
    return CreateIndex(
        name,
        table,
        columns=columns,
        handler=parser.string(),
        deferred=accept_phrase(parser, "WITH", "DEFERRED", "REBUILD"),
        properties=parse_properties(parser) if parser.accept("IDXPROPERTIES") else {},
        index_table=parser.table_name() if accept_phrase(parser, "IN", "TABLE") else None,
        storage=parse_storage(parser),
        location=parse_location(parser),
        table_properties=parse_table_properties(parser),
        comment=parse_comment(parser),
    )


@statement("ALTER INDEX")
def parse_alter_index(parser: Parser) -> RebuildIndex | SetIndexProperties:
    parser.expect("ALTER")
    parser.require(INDEXES)
    parser.expect("INDEX")
    name, table = _index_on_table(parser)
    partition = parse_optional_partition(parser)
    if parser.expect_any("REBUILD", "SET") == "REBUILD":
        return RebuildIndex(name, table, partition)
    parser.expect("IDXPROPERTIES")
    return SetIndexProperties(name, table, parse_properties(parser))


@statement("DROP INDEX")
def parse_drop_index(parser: Parser) -> DropIndex:
    parser.expect("DROP")
    parser.require(INDEXES)
    parser.expect("INDEX")
    if_exists = parse_if_exists(parser)
    return DropIndex(*_index_on_table(parser), if_exists)


@statement("SHOW INDEX", "SHOW INDEXES", "SHOW FORMATTED")
def parse_show_indexes(parser: Parser) -> ShowIndexes:
    parser.expect("SHOW")
    parser.require(INDEXES)
    formatted = parser.accept("FORMATTED")
    parser.expect_any("INDEX", "INDEXES")
    parser.expect("ON")
    return ShowIndexes(parse_table_in_database(parser), formatted)


def _index_on_table(parser: Parser) -> tuple[str, TableName]:
    name = parser.name()
    parser.expect("ON")
    return name, parser.table_name()
