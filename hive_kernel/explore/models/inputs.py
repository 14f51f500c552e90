"""Parsing what a learner types into an explorer. Each box must parse as one thing before it goes into a query.

It is parsed as the session's Hive would, and given back in a form that means the same to every Hive.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from hive_kernel.core.errors import HiveError, ParseError
from hive_kernel.core.settings import Settings
from hive_kernel.sql import tree
from hive_kernel.sql.clauses import parse_alias, parse_frame
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.quoting import backticked_if_needed

Parsed = TypeVar("Parsed")

_ONE_THING = "Each box holds one thing, such as one condition, and no further clause or statement."
# What comes along when a clause is copied from a query.
_AROUND_A_CLAUSE = re.compile(
    r"\A\s*(?:WHERE|ON|SELECT|BETWEEN|(?:ORDER|SORT|PARTITION|DISTRIBUTE|CLUSTER(?:ED)?)\s+BY)\b\s*|;\s*\Z",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """A table, view or DataFrame, with any alias."""

    table: tree.TableName
    given_alias: str | None = None

    @property
    def name(self) -> str:
        return ".".join(backticked_if_needed(part) for part in self.table[:2] if part)

    @property
    def alias(self) -> str:
        return backticked_if_needed(self.given_alias or self.table.name)

    def __str__(self) -> str:
        return f"{self.name} {self.alias}" if self.given_alias else self.name


def source(text: str, settings: Settings) -> Source:
    def named(parser: Parser) -> Source:
        return Source(parser.table_name()._replace(span=None), parse_alias(parser))

    return _parse_whole(
        text, settings, named, "Give just the table and any alias. The rest goes in options, such as --where."
    )


def condition(text: str, settings: Settings, *, subqueries: bool = False) -> str:
    """In brackets where needed, so that it can be an operand of AND."""

    def operand(parser: Parser) -> str:
        written, node = _expression(parser, subqueries)
        is_bare = node.span == (parser.tokens[0].start, parser.tokens[parser.position - 1].end)
        return f"({written})" if is_bare and isinstance(node, tree.Call) and node.name == "or" else written

    return _parse_whole(text, settings, operand)


def expression(text: str, settings: Settings) -> str:
    return _parse_whole(text, settings, lambda parser: _expression(parser)[0])


def expressions(text: str, settings: Settings) -> tuple[str, ...]:
    return _parse_whole(text, settings, lambda parser: parser.separated(lambda: _expression(parser)[0]))


def column_names(text: str, settings: Settings) -> tuple[str, ...]:
    return _parse_whole(text, settings, lambda parser: parser.separated(parser.name))


def sort_key(text: str, settings: Settings) -> tuple[str, bool]:
    """An expression, and whether DESC follows it."""
    return _parse_whole(
        text, settings, lambda parser: (_expression(parser)[0], parser.accept_any("ASC", "DESC") == "DESC")
    )


def sort_keys(text: str, settings: Settings) -> str:
    """The keys of an ORDER BY, which are given back with those words before them."""
    return _parse_whole(text, settings, lambda parser: _as_written(parser, parser.order_by), opening="ORDER BY ")


def call(text: str, settings: Settings) -> str:
    """A function with its arguments, and no OVER."""

    def bare_call(parser: Parser) -> str:
        written, node = _expression(parser)
        if not isinstance(node, tree.Call) or node.over or not written.endswith(")"):
            hint = "Write it as in sum(salary) or rank(). The other boxes make its OVER."
            raise HiveError("This box takes one call of a function", span=node.span, hint=hint)
        return written

    return _parse_whole(text, settings, bare_call)


def frame(text: str, settings: Settings) -> str:
    """`1 PRECEDING AND CURRENT ROW`, which is given back with BETWEEN before it."""
    return _parse_whole(
        text, settings, lambda parser: _as_written(parser, lambda: parse_frame(parser, "rows")), opening="BETWEEN "
    )


def sample(text: str, settings: Settings) -> tuple[int, int]:
    """`1 OUT OF 4`, as in TABLESAMPLE."""

    def numbers(parser: Parser) -> tuple[int, int]:
        parser.accept("BUCKET")
        bucket = parser.integer()
        parser.expect("OUT", "OF")
        if not 1 <= bucket <= (out_of := parser.integer()) < 2**31:
            raise HiveError("In BUCKET x OUT OF y, x is from 1 to y", span=parser.span_from(0))
        return bucket, out_of

    return _parse_whole(text, settings, numbers)


def _as_written(parser: Parser, rule: Callable[[], object]) -> str:
    start = parser.token.start
    rule()
    return parser.portable_text(parser.span_from(start))


def _expression(parser: Parser, subqueries: bool = False) -> tuple[str, tree.Expression]:
    """Its text ends at its last token, so that no comment can swallow what is put after it."""
    start = parser.token.start
    node = parser.expression()
    for part in () if subqueries else node.walk():
        if isinstance(part, tree.Subquery):
            raise HiveError("This explorer takes no subquery", span=part.span, hint="Put it in a view.")
    return parser.portable_text(parser.span_from(start)), node


def _parse_whole(
    text: str, settings: Settings, rule: Callable[[Parser], Parsed], hint: str = _ONE_THING, opening: str = ""
) -> Parsed:
    text = opening + _AROUND_A_CLAUSE.sub("", text)
    try:
        parser = Parser(text, settings)
        parsed = rule(parser)
        if not parser.at_end:
            raise ParseError(
                f"cannot recognize input near '{parser.token.text[:40]}': expected nothing more",
                span=parser.token.span,
                hint=hint,
            )
        return parsed
    except HiveError as error:
        raise error.within(text) from None
