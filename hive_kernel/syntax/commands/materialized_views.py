"""CREATE and ALTER MATERIALIZED VIEW."""

from __future__ import annotations

from dataclasses import dataclass

from hive_kernel.syntax.commands.tables import TableClauses, parse_table_properties
from hive_kernel.syntax.commands.views import QueryText, parse_view_query
from hive_kernel.syntax.definitions import accept_phrase, parse_comment, parse_if_not_exists, parse_location
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.statements import statement
from hive_kernel.syntax.storage import parse_storage
from hive_kernel.syntax.tree import Statement, TableName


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
