"""The grammar of views and materialized views."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hive_kernel.core.errors import HiveError
from hive_kernel.sql.commands import statement
from hive_kernel.sql.commands.tables import TableClauses, parse_defining_query, parse_table_properties
from hive_kernel.sql.definitions import accept_phrase, parse_comment, parse_if_not_exists, parse_location
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.storage import parse_storage
from hive_kernel.sql.tree import Statement, TableName


class QueryText(NamedTuple):
    text: str
    start: int  # where it starts in its statement


@dataclass(frozen=True, kw_only=True)
class CreateView(Statement):
    """CREATE VIEW, or ALTER VIEW ... AS, which replaces a view that must exist."""

    name: TableName
    query: QueryText
    or_replace: bool = False
    must_exist: bool = False
    if_not_exists: bool = False
    columns: tuple[tuple[str, str | None], ...] = ()  # each name with its comment
    comment: str | None = None
    partition_columns: tuple[str, ...] = ()
    properties: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class CreateMaterializedView(Statement):
    table: TableClauses
    query: QueryText
    rewrite: bool
    partitioned_on: tuple[str, ...]
    distributed_on: tuple[str, ...]
    sorted_on: tuple[str, ...]


@dataclass(frozen=True)
class Rebuild(Statement):
    name: TableName


@dataclass(frozen=True)
class SetRewrite(Statement):
    name: TableName
    enabled: bool


@statement("CREATE VIEW", "CREATE OR REPLACE VIEW")
def parse_create_view(parser: Parser) -> CreateView:
    parser.expect("CREATE")
    or_replace = accept_phrase(parser, "OR", "REPLACE")
    parser.expect("VIEW")
    if_not_exists, name = parse_if_not_exists(parser), parser.table_name()
    if or_replace and if_not_exists:
        raise HiveError("Can't combine IF NOT EXISTS and OR REPLACE.")
    columns = parser.parenthesized(lambda: (parser.name(), parse_comment(parser))) if parser.at("(") else ()
    comment = parse_comment(parser)
    partition_columns = parser.parenthesized(parser.name) if accept_phrase(parser, "PARTITIONED", "ON") else ()
    properties = parse_table_properties(parser)
    parser.expect("AS")
    return CreateView(
        name=name,
        query=parse_view_query(parser),
        or_replace=or_replace,
        if_not_exists=if_not_exists,
        columns=columns,
        comment=comment,
        partition_columns=partition_columns,
        properties=properties,
    )


def parse_view_query(parser: Parser) -> QueryText:
    """A view keeps its query as text."""
    start = parser.token.start
    parse_defining_query(parser)
    return QueryText(parser.text[start : parser.span_from(start).end], start)


@statement("CREATE MATERIALIZED VIEW")
def parse_create(parser: Parser) -> CreateMaterializedView:
    parser.expect("CREATE", "MATERIALIZED", "VIEW")
    if_not_exists, name = parse_if_not_exists(parser), parser.table_name()
    if parser.at("("):
        raise parser.unexpected("AS", "Name the columns with AS in the SELECT.")
    rewrite = _rewrite(parser) is not False
    comment, partitioned_on = parse_comment(parser), _columns_after(parser, "PARTITIONED")
    distributed_on = sorted_on = _columns_after(parser, "CLUSTERED")
    if not distributed_on and (distributed_on := _columns_after(parser, "DISTRIBUTED")):
        parser.expect("SORTED", "ON")
        sorted_on = parser.parenthesized(parser.name)
    table = TableClauses(
        name=name,
        if_not_exists=if_not_exists,
        comment=comment,
        storage=parse_storage(parser),
        location=parse_location(parser),
        properties=parse_table_properties(parser),
    )
    parser.expect("AS")
    return CreateMaterializedView(
        table=table,
        query=parse_view_query(parser),
        rewrite=rewrite,
        partitioned_on=partitioned_on,
        distributed_on=distributed_on,
        sorted_on=sorted_on,
    )


@statement("ALTER MATERIALIZED VIEW")
def parse_alter(parser: Parser) -> Rebuild | SetRewrite:
    parser.expect("ALTER", "MATERIALIZED", "VIEW")
    name = parser.table_name()
    if parser.accept("REBUILD"):
        return Rebuild(name)
    if (enabled := _rewrite(parser)) is None:
        raise parser.unexpected("REBUILD, ENABLE REWRITE or DISABLE REWRITE")
    return SetRewrite(name, enabled)


def _rewrite(parser: Parser) -> bool | None:
    """`[ENABLE REWRITE | DISABLE REWRITE]`"""
    if (word := parser.accept_any("ENABLE", "DISABLE")) is None:
        return None
    parser.expect("REWRITE")
    return word == "ENABLE"


def _columns_after(parser: Parser, word: str) -> tuple[str, ...]:
    return parser.parenthesized(parser.name) if accept_phrase(parser, word, "ON") else ()
