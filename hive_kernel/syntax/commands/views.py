"""CREATE VIEW."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hive_kernel.errors import HiveError
from hive_kernel.syntax.commands.tables import parse_defining_query, parse_table_properties
from hive_kernel.syntax.definitions import accept_phrase, parse_comment, parse_if_not_exists
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.statements import statement
from hive_kernel.syntax.tree import Statement, TableName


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
