"""SELECT and INSERT as statements."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from hive_kernel.errors import Span
from hive_kernel.syntax import tree
from hive_kernel.syntax.partitions import PartitionSpec, parse_optional_partition
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.sources import parse_from
from hive_kernel.syntax.statements import statement
from hive_kernel.syntax.storage import StorageClause, parse_storage


@dataclass(frozen=True)
class QueryStatement(tree.Statement):
    query: tree.Query


@dataclass(frozen=True)
class IntoTable:
    table: tree.TableName
    overwrite: bool
    partition: PartitionSpec = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    if_not_exists: bool = False


@dataclass(frozen=True)
class IntoDirectory:
    path: str
    local: bool
    storage: StorageClause
    span: Span


@dataclass(frozen=True)
class Insert(tree.Statement):
    """One INSERT, or several whose queries read the `SharedSource` that `source` defines."""

    branches: tuple[tuple[IntoTable | IntoDirectory, tree.Query], ...]
    source: tree.Source | None = None
    common_tables: Mapping[str, tree.Query] = field(default_factory=dict)


@statement("SELECT", "WITH", "FROM", "INSERT", "(", "MAP", "REDUCE")
def parse_query_or_insert(parser: Parser) -> QueryStatement | Insert:
    tables = parser.common_tables()
    if parser.at("INSERT"):
        destination = _destination(parser)
        return Insert(((destination, _inserted_rows(parser, destination)),), None, tables)
    if not parser.accept("FROM"):
        query = parser.query()
    else:
        source = parse_from(parser)
        if parser.at("INSERT"):
            return _multi_insert(parser, source, tables)
        query = parser.set_operations(parser.select(source))
    return QueryStatement(tree.With(tables, query) if tables else query)


def _multi_insert(parser: Parser, source: tree.Source, tables: Mapping[str, tree.Query]) -> Insert:
    several = sum(token.key == "INSERT" for token in parser.tokens) > 1
    branches = []
    while parser.at("INSERT"):
        destination = _destination(parser)
        branches.append((destination, parser.ordered(parser.select(tree.SharedSource() if several else source))))
    return Insert(tuple(branches), source if several else None, tables)


def _inserted_rows(parser: Parser, destination: IntoTable | IntoDirectory) -> tree.Query:
    if (word := parser.token.key) in ("WITH", "FROM"):
        raise parser.unexpected("SELECT", f"In Hive the {word} clause comes before INSERT.")
    if isinstance(destination, IntoTable) and parser.accept("VALUES"):
        return tree.Values(parser.separated(lambda: parser.parenthesized(parser.expression)))
    return parser.query()


def _destination(parser: Parser) -> IntoTable | IntoDirectory:
    start = parser.advance().start
    if parser.expect_any("INTO", "OVERWRITE") == "INTO":
        parser.accept("TABLE")
        table = parser.table_name()
        partition = parse_optional_partition(parser)
        has_columns = parser.at("(") and not parser.at_subquery
        return IntoTable(table, False, partition, parser.parenthesized(parser.name) if has_columns else ())
    local = parser.accept("LOCAL")
    if parser.accept("DIRECTORY"):
        return IntoDirectory(parser.string(), local, parse_storage(parser), parser.span_from(start))
    if local or not parser.accept("TABLE"):
        raise parser.unexpected("TABLE or DIRECTORY", "Write INSERT OVERWRITE TABLE name.")
    table = parser.table_name()
    partition = parse_optional_partition(parser)
    return IntoTable(table, True, partition, if_not_exists=parser.accept("IF", "NOT", "EXISTS"))
