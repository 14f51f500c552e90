"""The grammar of constraints: Hive 2's keys, and Hive 3's NOT NULL, UNIQUE and CHECK."""

from __future__ import annotations

from dataclasses import dataclass, replace

from hive_kernel.errors import HiveError, Span
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.tree import TableName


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


def at_constraint(parser: Parser) -> bool:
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


def parse_column_constraint(parser: Parser, column: str) -> ConstraintClause | None:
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
