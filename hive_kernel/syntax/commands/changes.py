"""UPDATE, DELETE and MERGE. The first two are held as a MERGE with no source."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hive_kernel.errors import HiveError, Span
from hive_kernel.syntax import tree
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.sources import parse_alias, parse_table_or_subquery
from hive_kernel.syntax.statements import statement


class Assignment(NamedTuple):
    value: tree.Expression
    span: Span  # of the column's name


class WhenMatched(NamedTuple):
    condition: tree.Expression | None
    assignments: Mapping[str, Assignment] | None  # None deletes


class WhenNotMatched(NamedTuple):
    condition: tree.Expression | None
    columns: tuple[str, ...]
    values: tuple[tree.Expression, ...]


@dataclass(frozen=True)
class Change(tree.Statement):
    target: tree.TableSource
    matched: tuple[WhenMatched, ...]
    source: tree.Source | None = None
    on: tree.Expression | None = None
    not_matched: WhenNotMatched | None = None


@statement("UPDATE")
def parse_update(parser: Parser) -> Change:
    parser.expect("UPDATE")
    target, assignments = _unaliased_table(parser), _assignments(parser)
    return Change(target, (WhenMatched(_condition(parser, "WHERE"), assignments),))


@statement("DELETE FROM")
def parse_delete(parser: Parser) -> Change:
    parser.expect("DELETE", "FROM")
    target = _unaliased_table(parser)
    return Change(target, (WhenMatched(_condition(parser, "WHERE"), None),))


@statement("MERGE INTO")
def parse_merge(parser: Parser) -> Change:
    parser.expect("MERGE", "INTO")
    target = tree.TableSource(parser.table_name(), parse_alias(parser))
    parser.expect("USING")
    source = parse_table_or_subquery(parser)
    parser.expect("ON")
    on = parser.expression()
    matched: list[WhenMatched] = []
    while parser.at("WHEN", "MATCHED"):
        matched.append(_when_matched(parser, matched))
    not_matched = _when_not_matched(parser) if parser.at("WHEN") or not matched else None
    if parser.at("WHEN", "MATCHED"):
        raise parser.unexpected("the end of the statement", "WHEN NOT MATCHED comes last.")
    return Change(target, tuple(matched), source, on, not_matched)


def _unaliased_table(parser: Parser) -> tree.TableSource:
    table = parser.table_name()
    if parser.at("AS") or (parser.at_name and parser.peek().key in ("SET", "WHERE")):
        raise parser.unexpected("SET or WHERE", "UPDATE and DELETE take no alias: use the table's own name.")
    return tree.TableSource(table, None)


def _condition(parser: Parser, opening: str) -> tree.Expression | None:
    return parser.expression() if parser.accept(opening) else None


def _assignments(parser: Parser) -> dict[str, Assignment]:
    assignments: dict[str, Assignment] = {}

    def assign() -> None:
        span, name = parser.token.span, parser.name()
        if name in assignments:
            raise HiveError(f"Column {name} is assigned twice", span=span)
        if parser.at("."):
            raise parser.unexpected("'='", "Name the column alone, without its table.")
        parser.expect("=")
        assignments[name] = Assignment(parser.expression(), span)

    parser.expect("SET")
    parser.separated(assign)
    return assignments


def _when_matched(parser: Parser, earlier: list[WhenMatched]) -> WhenMatched:
    span = parser.token.span
    parser.expect("WHEN", "MATCHED")
    condition = _condition(parser, "AND")
    parser.expect("THEN")
    action = parser.expect_any("UPDATE", "DELETE")
    if any((clause.assignments is None) == (action == "DELETE") for clause in earlier):
        raise HiveError(f"MERGE statement can have at most 1 WHEN MATCHED ... {action} clause", span=span)
    if earlier and earlier[0].condition is None:
        message = "MERGE statement with 2 WHEN MATCHED clauses must have AND <boolean predicate> on the first"
        raise HiveError(message, span=span)
    return WhenMatched(condition, _assignments(parser) if action == "UPDATE" else None)


def _when_not_matched(parser: Parser) -> WhenNotMatched:
    parser.expect("WHEN", "NOT", "MATCHED")
    condition = _condition(parser, "AND")
    parser.expect("THEN", "INSERT")
    columns = parser.parenthesized(parser.name) if parser.at("(") else ()
    parser.expect("VALUES")
    return WhenNotMatched(condition, columns, parser.parenthesized(parser.expression))
