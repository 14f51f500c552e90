"""The clauses that CREATE and ALTER share: columns, buckets, skew, comments and properties."""

from __future__ import annotations

from dataclasses import dataclass

from hive_kernel.datatypes import DataType
from hive_kernel.errors import ParseError, Span, UnsupportedError
from hive_kernel.syntax.constraints import ConstraintClause, at_constraint, parse_column_constraint, parse_constraint
from hive_kernel.syntax.cursor import Cursor
from hive_kernel.syntax.partitions import as_written, parse_partition_value
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.tokens import Kind
from hive_kernel.syntax.types import parse_type


@dataclass(frozen=True)
class ColumnClause:
    name: str
    type: DataType
    span: Span
    comment: str | None = None
    default: str | None = None  # the text of an expression
    constraints: tuple[ConstraintClause, ...] = ()


@dataclass(frozen=True)
class BucketClause:
    columns: tuple[str, ...]
    count: int
    sorted_by: tuple[tuple[str, bool], ...]  # each column, and whether it descends
    span: Span


@dataclass(frozen=True)
class SkewClause:
    columns: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    as_directories: bool
    span: Span


def parse_columns(parser: Parser) -> tuple[tuple[ColumnClause, ...], tuple[ConstraintClause, ...]]:
    """`(column or constraint, ...)`: the columns, and the constraints of both kinds."""
    items = parser.parenthesized(lambda: parse_constraint(parser) if at_constraint(parser) else _listed(parser))
    columns = tuple(item for item in items if isinstance(item, ColumnClause))
    inline = (constraint for column in columns for constraint in column.constraints)
    return columns, (*inline, *(item for item in items if isinstance(item, ConstraintClause)))


def parse_column(parser: Parser) -> ColumnClause:
    """`name type [DEFAULT value | constraint]... [COMMENT 'text']`"""
    span, name = parser.token.span, parser.name()
    if not name or "." in name or ":" in name:
        raise ParseError("a column's name cannot be empty, or hold a full stop or a colon", span=span)
    type_ = parse_type(parser)
    default, constraints = None, []
    while True:
        if default is None and parser.accept("DEFAULT"):
            start = parser.token.start
            parser.expression()
            default = parser.text[start : parser.span_from(start).end]
        elif constraint := parse_column_constraint(parser, name):
            constraints.append(constraint)
        else:
            return ColumnClause(name, type_, span, parse_comment(parser), default, tuple(constraints))


def _listed(parser: Parser) -> ColumnClause:
    column = parse_column(parser)
    if parser.token.key == "AUTO_INCREMENT":
        raise parser.unexpected("',' or ')'", "Hive has no AUTO_INCREMENT. Number rows with row_number().")
    if parser.at_name and parser.peek().kind is Kind.WORD:
        raise parser.unexpected("',' or ')'", f"Is a comma missing after the column {column.name}?")
    return column


def parse_buckets(cursor: Cursor) -> BucketClause | None:
    """`[CLUSTERED BY (column, ...) [SORTED BY (column [ASC | DESC], ...)] INTO n BUCKETS]`"""

    def sorted_column() -> tuple[str, bool]:
        name, descending = cursor.name(), cursor.accept_any("ASC", "DESC") == "DESC"
        if cursor.accept("NULLS"):
            cursor.expect("LAST" if descending else "FIRST")  # Hive sorts buckets in no other way.
        return name, descending

    start = cursor.token.start
    if not cursor.accept("CLUSTERED"):
        return None
    cursor.expect("BY")
    columns = cursor.parenthesized(cursor.name)
    sorted_by = cursor.parenthesized(sorted_column) if accept_phrase(cursor, "SORTED", "BY") else ()
    count = parse_bucket_count(cursor)
    return BucketClause(columns, count, sorted_by, cursor.span_from(start))


def parse_bucket_count(cursor: Cursor) -> int:
    """`INTO n BUCKETS`"""
    cursor.expect("INTO")
    count = cursor.integer()
    cursor.expect("BUCKETS")
    return count


def parse_skew(cursor: Cursor) -> SkewClause | None:
    """`[SKEWED BY (column, ...) ON (value or (value, ...), ...) [STORED AS DIRECTORIES]]`"""
    start = cursor.token.start
    if not accept_phrase(cursor, "SKEWED", "BY"):
        return None
    columns = cursor.parenthesized(cursor.name)
    cursor.expect("ON")
    grouped = cursor.peek().key == "("
    values = cursor.parenthesized(lambda: parse_skewed_values(cursor, grouped=grouped))
    return SkewClause(columns, values, cursor.accept("STORED", "AS", "DIRECTORIES"), cursor.span_from(start))


def parse_skewed_values(cursor: Cursor, *, grouped: bool) -> tuple[str, ...]:
    """`value` or `(value, ...)`. Hive keeps each as it is written, but in lower case."""

    def value() -> str:
        if cursor.accept("NULL"):
            return "tok_null"  # The name of its token, so that NULL gets no directory of its own.
        return as_written(parse_partition_value(cursor)).lower()

    return cursor.parenthesized(value) if grouped else (value(),)


def parse_comment(cursor: Cursor) -> str | None:
    """`[COMMENT 'text']`"""
    return cursor.string() if cursor.accept("COMMENT") else None


def parse_location(cursor: Cursor) -> str | None:
    """`[LOCATION 'path']`"""
    return cursor.string() if cursor.accept("LOCATION") else None


def refuse_replication(cursor: Cursor) -> None:
    """`[FOR [METADATA] REPLICATION ('event')]`"""
    if cursor.at("FOR", "REPLICATION") or cursor.at("FOR", "METADATA"):
        raise UnsupportedError("FOR REPLICATION needs a second cluster", span=cursor.token.span)


def parse_if_exists(cursor: Cursor) -> bool:
    return accept_phrase(cursor, "IF", "EXISTS")


def parse_if_not_exists(cursor: Cursor) -> bool:
    return accept_phrase(cursor, "IF", "NOT", "EXISTS")


def accept_phrase(cursor: Cursor, first: str, *rest: str) -> bool:
    """Take a phrase whose first word commits to the rest, so that an error points at the wrong word."""
    if not cursor.accept(first):
        return False
    cursor.expect(*rest)
    return True
