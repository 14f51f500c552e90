"""LOAD DATA, TRUNCATE, MSCK, EXPORT and IMPORT."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from hive_kernel.core.errors import Span
from hive_kernel.core.versions import TRUNCATE_EXTERNAL, TRUNCATE_WITHOUT_TABLE
from hive_kernel.sql.commands import statement
from hive_kernel.sql.definitions import (
    PartitionSpec,
    parse_optional_partition,
    parse_partition_spec,
    refuse_replication,
)
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.tree import Statement, TableName


class QuotedPath(NamedTuple):
    text: str
    span: Span


@dataclass(frozen=True)
class Load(Statement):
    local: bool
    path: QuotedPath
    overwrite: bool
    table: TableName
    partition: PartitionSpec


@dataclass(frozen=True)
class Truncate(Statement):
    table: TableName
    partition: PartitionSpec
    columns: tuple[str, ...]
    force: bool


@dataclass(frozen=True)
class CheckPartitions(Statement):
    repair: bool
    table: TableName
    partitions: tuple[PartitionSpec, ...]
    action: str | None  # Hive 3's ADD, DROP or SYNC


@dataclass(frozen=True)
class Export(Statement):
    table: TableName
    partition: PartitionSpec
    path: QuotedPath


@dataclass(frozen=True)
class Import(Statement):
    external: bool
    table: TableName | None
    partition: PartitionSpec
    path: QuotedPath
    location: str | None


@statement("LOAD")
def parse_load(parser: Parser) -> Load:
    parser.expect("LOAD", "DATA")
    local = parser.accept("LOCAL")
    parser.expect("INPATH")
    path, overwrite = _path(parser), parser.accept("OVERWRITE")
    parser.expect("INTO", "TABLE")
    return Load(local, path, overwrite, parser.table_name(), parse_optional_partition(parser))


@statement("TRUNCATE")
def parse_truncate(parser: Parser) -> Truncate:
    parser.expect("TRUNCATE")
    if not parser.accept("TABLE"):
        parser.require(TRUNCATE_WITHOUT_TABLE)
    table, partition = parser.table_name(), parse_optional_partition(parser)
    columns = parser.parenthesized(parser.name) if parser.accept("COLUMNS") else ()
    if parser.token.key == "FORCE":
        parser.require(TRUNCATE_EXTERNAL)
    return Truncate(table, partition, columns, parser.accept("FORCE"))


@statement("MSCK")
def parse_msck(parser: Parser) -> CheckPartitions:
    parser.expect("MSCK")
    repair = parser.accept("REPAIR")
    parser.expect("TABLE")
    table = parser.table_name()
    partitions = parser.separated(lambda: parse_partition_spec(parser)) if parser.at("PARTITION") else ()
    if action := parser.accept_any("ADD", "DROP", "SYNC"):
        parser.expect("PARTITIONS")
    return CheckPartitions(repair, table, partitions, action)


@statement("EXPORT")
def parse_export(parser: Parser) -> Export:
    parser.expect("EXPORT", "TABLE")
    table, partition = parser.table_name(), parse_optional_partition(parser)
    parser.expect("TO")
    path = _path(parser)
    refuse_replication(parser)
    return Export(table, partition, path)


@statement("IMPORT")
def parse_import(parser: Parser) -> Import:
    parser.expect("IMPORT")
    external, table, partition = parser.accept("EXTERNAL"), None, PartitionSpec()
    if external or parser.at("TABLE"):
        parser.expect("TABLE")
        table, partition = parser.table_name(), parse_optional_partition(parser)
    parser.expect("FROM")
    return Import(external, table, partition, _path(parser), parser.string() if parser.accept("LOCATION") else None)


def _path(parser: Parser) -> QuotedPath:
    span = parser.token.span
    return QuotedPath(parser.string(), span)
