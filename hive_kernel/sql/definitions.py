"""The grammar of clauses that several statements share: columns, constraints, buckets, skew and PARTITION (...)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError, ParseError, Span, UnsupportedError
from hive_kernel.core.versions import COLUMN_CONSTRAINTS, EXACT_SYNTAX
from hive_kernel.sql.cursor import Cursor
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.tokens import Kind
from hive_kernel.sql.tree import TableName
from hive_kernel.sql.types import parse_type

# Each named column's value as text, or None where the statement gives none.
PartitionSpec = dict[str, str | None]

_OPENINGS = ("CONSTRAINT", "NOT", "PRIMARY", "UNIQUE", "CHECK", "REFERENCES", "DEFAULT")  # of a column's constraint
_CONSTANT_WORDS = (
    "NULL",
    "TRUE",
    "FALSE",
    "DATE",
    "TIMESTAMP",
    "TIMESTAMPLOCALTZ",
    "CURRENT_DATE",
    "CURRENT_TIMESTAMP",
)


class NumberText(str):
    """The value of an unquoted number as text. `literal` is the number as it was written."""

    __slots__ = ("literal",)
    literal: str

    def __new__(cls, literal: str) -> Self:
        number = super().__new__(cls, _normalize_number(literal.upper()))
        number.literal = literal
        return number


@dataclass(frozen=True)
class ConstraintClause:
    kind: str  # PRIMARY KEY, FOREIGN KEY, UNIQUE, NOT NULL, CHECK or DEFAULT
    columns: tuple[str, ...]
    span: Span
    name: str | None = None
    parent: TableName | None = None
    parent_columns: tuple[str, ...] = ()
    condition: str | None = None  # or the value of a DEFAULT
    enabled: bool = True
    rely: bool = False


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


def parse_partition_spec(cursor: Cursor) -> PartitionSpec:
    """`PARTITION (name [= constant], ...)`"""
    spec: PartitionSpec = {}

    def entry() -> None:
        span, name = cursor.token.span, cursor.name()
        if name in spec:
            raise HiveError(f"Partition column {name} is named twice", span=span)
        spec[name] = parse_partition_value(cursor) if cursor.accept_any("=", "==") else None

    cursor.expect("PARTITION")
    cursor.parenthesized(entry)
    return spec


def parse_optional_partition(cursor: Cursor) -> PartitionSpec:
    return parse_partition_spec(cursor) if cursor.at("PARTITION") else {}


def parse_partition_value(cursor: Cursor) -> str:
    if cursor.accept_any("DATE", "TIMESTAMP") or cursor.token.kind is Kind.STRING:
        text = cursor.string()
        while cursor.token.kind is Kind.STRING:
            text += cursor.string()
        return text
    if word := cursor.accept_any("TRUE", "FALSE"):
        return word.lower()
    if cursor.at("NULL"):
        hint = "Rows with a NULL are in the partition '__HIVE_DEFAULT_PARTITION__'."
        raise HiveError("Cannot add partition column of type void", code=10248, hint=hint, span=cursor.token.span)
    if cursor.token.kind is not Kind.NUMBER:
        raise cursor.unexpected("a constant", "A partition's value is a plain constant, such as '2024-01-31'.")
    return NumberText(cursor.advance().text)


def as_written(value: str) -> str:
    return value.literal if isinstance(value, NumberText) else value


def parse_constraint(parser: Parser) -> ConstraintClause:
    """A table constraint, which lists its columns."""
    name = parser.name() if parser.accept("CONSTRAINT") else None
    span = parser.token.span
    kind = parser.expect_any("PRIMARY", "FOREIGN", "UNIQUE", "CHECK")
    if kind == "CHECK":
        return _with_constraint_options(parser, ConstraintClause(kind, (), span, name, condition=_condition(parser)))
    if kind != "UNIQUE":
        parser.expect("KEY")
        kind += " KEY"
    constraint = ConstraintClause(kind, parser.parenthesized(parser.name), span, name)
    return _with_constraint_options(parser, _with_parent(parser, constraint) if kind == "FOREIGN KEY" else constraint)


def parse_columns(parser: Parser) -> tuple[tuple[ColumnClause, ...], tuple[ConstraintClause, ...]]:
    """`(column or constraint, ...)`: the columns, and the constraints of both kinds."""
    items = parser.parenthesized(
        lambda: parse_constraint(parser) if _at_constraint(parser) else _column_in_list(parser)
    )
    columns = tuple(item for item in items if isinstance(item, ColumnClause))
    inline = (constraint for column in columns for constraint in column.constraints)
    return columns, (*inline, *(item for item in items if isinstance(item, ConstraintClause)))


def parse_column(parser: Parser, *, takes_constraints: bool = True) -> ColumnClause:
    """`name type [constraint]... [COMMENT 'text']`"""
    span, name = parser.token.span, parser.name()
    if not name or "." in name or ":" in name:
        raise ParseError("a column's name cannot be empty, or hold a full stop or a colon", span=span)
    type_ = parse_type(parser)
    constraints: list[ConstraintClause] = []
    while parser.token.key in _OPENINGS:
        if not takes_constraints:
            parser.refuse_if_exact("',' or ')'", "Add the column first, and then its constraint with CHANGE COLUMN.")
        if constraints:
            parser.refuse_if_exact("',' or ')'", "A column has one constraint or a DEFAULT, and no more.")
        constraints.append(_parse_column_constraint(parser, name, type_))
    default = next((each.condition for each in constraints if each.kind == "DEFAULT" and each.enabled), None)
    return ColumnClause(name, type_, span, parse_comment(parser), default, tuple(constraints))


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
            return "tok_null"  # Hive stores the parser's token name, so NULL gets no directory of its own.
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
    """Consume a phrase if its first word is next. The rest is then required, so an error points at the wrong word."""
    if not cursor.accept(first):
        return False
    cursor.expect(*rest)
    return True


def _normalize_number(literal: str) -> str:
    """Normalize a number's text, so that `month = 07` names the partition `month=7`."""
    digits = literal.rstrip("YSLBD")
    if "E" in digits or (literal.endswith("D") and not literal.endswith("BD")):
        return repr(float(digits))
    whole, _, fraction = digits.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction}".rstrip("0").removesuffix(".")


def _at_constraint(parser: Parser) -> bool:
    """UNIQUE and CHECK are not reserved, so either may also name a column."""
    word = parser.token.key
    return word in ("CONSTRAINT", "PRIMARY", "FOREIGN") or (word in ("UNIQUE", "CHECK") and parser.peek().key == "(")


def _parse_column_constraint(parser: Parser, column: str, type_: DataType) -> ConstraintClause:
    name = parser.name() if parser.accept("CONSTRAINT") else None
    constraint = ConstraintClause("UNIQUE", (column,), parser.token.span, name)
    if parser.at("REFERENCES"):
        return _with_constraint_options(parser, _with_parent(parser, replace(constraint, kind="FOREIGN KEY")))
    match parser.expect_any("NOT", "PRIMARY", "UNIQUE", "CHECK", "DEFAULT"):
        case "NOT":
            constraint = replace(constraint, kind=f"NOT {parser.expect_any('NULL')}")
        case "PRIMARY":
            constraint = replace(constraint, kind=f"PRIMARY {parser.expect_any('KEY')}")
        case "CHECK":
            constraint = replace(constraint, kind="CHECK", condition=_condition(parser))
        case "DEFAULT":
            constraint = replace(constraint, kind="DEFAULT", condition=_default_value(parser, type_))
    return _with_constraint_options(parser, constraint)


def _default_value(parser: Parser, type_: DataType) -> str:
    """A literal, a call or a cast. The default Hive takes any expression."""
    first = parser.token
    hint = f"A DEFAULT is a literal with no sign, a call or a cast, such as CAST('-1' AS {str(type_).upper()})."
    is_call = first.kind is Kind.WORD and parser.peek().key == "(" and first.key not in ("NOT", "CASE")
    if not (is_call or first.kind in (Kind.NUMBER, Kind.STRING) or first.key in _CONSTANT_WORDS):
        parser.refuse_if_exact("a constant", hint)
    if parser.has(EXACT_SYNTAX):
        parser.atom()
        if parser.token.kind is Kind.SYMBOL and parser.token.key not in (",", ")"):
            raise parser.unexpected("',' or ')'", hint)
    else:
        parser.expression()
    return parser.text[slice(*parser.span_from(first.start))]


def _with_parent(parser: Parser, constraint: ConstraintClause) -> ConstraintClause:
    parser.expect("REFERENCES")
    return replace(constraint, parent=parser.table_name(), parent_columns=parser.parenthesized(parser.name))


def _condition(parser: Parser) -> str:
    parser.expect("(")
    start = parser.token.start
    parser.expression()
    text = parser.portable_text(parser.span_from(start))
    parser.expect(")")
    return text


def _with_constraint_options(parser: Parser, constraint: ConstraintClause) -> ConstraintClause:
    if constraint.kind in ("NOT NULL", "CHECK", "DEFAULT"):
        enabled = parser.accept_any("ENABLE", "ENFORCED", "DISABLE") != "DISABLE"
        enabled = enabled and not parser.accept("NOT", "ENFORCED")
    elif parser.accept("DISABLE") or parser.accept("NOT", "ENFORCED"):
        enabled = False
    else:
        hint = f"Hive never enforces {constraint.kind}, and has you say so: add DISABLE NOVALIDATE."
        if parser.at("ENABLE"):
            raise _unsupported_option(parser, hint)
        if parser.has(COLUMN_CONSTRAINTS):  # Since then, ENABLE may be left unsaid.
            raise _unsupported_option(parser, hint, "ENABLE/ENFORCED")
        raise parser.unexpected("DISABLE", hint)
    if parser.at("VALIDATE"):
        raise _unsupported_option(parser, "Hive never checks the rows that are already there: write NOVALIDATE.")
    parser.accept("NOVALIDATE")
    reliance = parser.accept_any("RELY", "NORELY")
    return replace(constraint, enabled=enabled, rely=reliance == "RELY" if reliance else enabled)


def _unsupported_option(parser: Parser, hint: str, option: str | None = None) -> HiveError:
    message = f"Invalid Constraint syntax {option or parser.token.key} feature not supported yet"
    return HiveError(message, code=10326, hint=hint, span=parser.token.span)


def _column_in_list(parser: Parser) -> ColumnClause:
    column = parse_column(parser)
    if parser.token.key == "AUTO_INCREMENT":
        raise parser.unexpected("',' or ')'", "Hive has no AUTO_INCREMENT. Number rows with row_number().")
    if parser.at_name and parser.peek().kind is Kind.WORD:
        raise parser.unexpected("',' or ')'", f"Is a comma missing after the column {column.name}?")
    return column
