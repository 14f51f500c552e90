"""The clauses that CREATE and ALTER share: columns, buckets, skew, comments and properties."""

from __future__ import annotations

from dataclasses import dataclass, replace

from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError, ParseError, Span, UnsupportedError
from hive_kernel.sql.cursor import Cursor
from hive_kernel.sql.partitions import as_written, parse_partition_value
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.tokens import Kind
from hive_kernel.sql.tree import TableName
from hive_kernel.sql.types import parse_type

# The grammar of constraints: Hive 2's keys, and Hive 3's NOT NULL, UNIQUE and CHECK.


@dataclass(frozen=True)
class ConstraintClause:
    kind: str  # PRIMARY KEY, FOREIGN KEY, UNIQUE, NOT NULL or CHECK
    columns: tuple[str, ...]
    span: Span
    name: str | None = None
    parent: TableName | None = None
    parent_columns: tuple[str, ...] = ()
    condition: str | None = None
    enabled: bool = True
    rely: bool = False


def _at_constraint(parser: Parser) -> bool:
    """UNIQUE and CHECK are not reserved, so either may also name a column."""
    word = parser.token.key
    return word in ("CONSTRAINT", "PRIMARY", "FOREIGN") or (word in ("UNIQUE", "CHECK") and parser.peek().key == "(")


def parse_constraint(parser: Parser) -> ConstraintClause:
    """A constraint that stands by itself and lists its columns."""
    name = parser.name() if parser.accept("CONSTRAINT") else None
    span = parser.token.span
    kind = parser.expect_any("PRIMARY", "FOREIGN", "UNIQUE", "CHECK")
    if kind == "CHECK":
        return _with_traits(parser, ConstraintClause(kind, (), span, name, condition=_condition(parser)))
    if kind != "UNIQUE":
        parser.expect("KEY")
        kind += " KEY"
    constraint = ConstraintClause(kind, parser.parenthesized(parser.name), span, name)
    return _with_traits(parser, _with_parent(parser, constraint) if kind == "FOREIGN KEY" else constraint)


def _parse_column_constraint(parser: Parser, column: str) -> ConstraintClause | None:
    """The constraint after a column's type, if there is one."""
    if parser.token.key not in ("CONSTRAINT", "NOT", "PRIMARY", "UNIQUE", "CHECK", "REFERENCES"):
        return None
    name = parser.name() if parser.accept("CONSTRAINT") else None
    constraint = ConstraintClause("UNIQUE", (column,), parser.token.span, name)
    if parser.at("REFERENCES"):
        return _with_traits(parser, _with_parent(parser, replace(constraint, kind="FOREIGN KEY")))
    match parser.expect_any("NOT", "PRIMARY", "UNIQUE", "CHECK"):
        case "NOT":
            constraint = replace(constraint, kind=f"NOT {parser.expect_any('NULL')}")
        case "PRIMARY":
            constraint = replace(constraint, kind=f"PRIMARY {parser.expect_any('KEY')}")
        case "CHECK":
            constraint = replace(constraint, kind="CHECK", condition=_condition(parser))
    return _with_traits(parser, constraint)


def _with_parent(parser: Parser, constraint: ConstraintClause) -> ConstraintClause:
    parser.expect("REFERENCES")
    return replace(constraint, parent=parser.table_name(), parent_columns=parser.parenthesized(parser.name))


def _condition(parser: Parser) -> str:
    parser.expect("(")
    start = parser.token.start
    parser.expression()
    text = parser.text[start : parser.span_from(start).end]
    parser.expect(")")
    return text


def _with_traits(parser: Parser, constraint: ConstraintClause) -> ConstraintClause:
    if constraint.kind in ("NOT NULL", "CHECK"):
        enabled = parser.accept_any("ENABLE", "ENFORCED", "DISABLE") != "DISABLE"
        enabled = enabled and not parser.accept("NOT", "ENFORCED")
    elif parser.accept("DISABLE") or parser.accept("NOT", "ENFORCED"):
        enabled = False
    else:
        hint = f"Hive never enforces {constraint.kind}, and has you say so: add DISABLE NOVALIDATE."
        if parser.at("ENABLE"):
            raise _not_yet(parser, hint)
        raise parser.unexpected("DISABLE", hint)
    if parser.at("VALIDATE"):
        raise _not_yet(parser, "Hive never checks the rows that are already there: write NOVALIDATE.")
    parser.accept("NOVALIDATE")
    return replace(constraint, enabled=enabled, rely=parser.accept_any("RELY", "NORELY") == "RELY")


def _not_yet(parser: Parser, hint: str) -> HiveError:
    message = f"Invalid Constraint syntax {parser.token.key} feature not supported yet"
    return HiveError(message, code=10326, hint=hint, span=parser.token.span)


# The clauses that CREATE and ALTER share: columns, buckets, skew, comments and properties.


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
    items = parser.parenthesized(lambda: parse_constraint(parser) if _at_constraint(parser) else _listed(parser))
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
        elif constraint := _parse_column_constraint(parser, name):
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
