"""The grammar of `PARTITION (...)`."""

from __future__ import annotations

from typing import Self

from hive_kernel.core.errors import HiveError
from hive_kernel.sql.cursor import Cursor
from hive_kernel.sql.tokens import Kind

# Each named column's value as text, or None where the statement gives none.
PartitionSpec = dict[str, str | None]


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


class NumberText(str):
    """An unquoted number's value as text, which remembers how it was written."""

    __slots__ = ("literal",)
    literal: str

    def __new__(cls, literal: str) -> Self:
        number = super().__new__(cls, _plain_number(literal.upper()))
        number.literal = literal
        return number


def _plain_number(literal: str) -> str:
    """A number is its value and not its spelling, so that `month = 07` names `month=7`."""
    digits = literal.rstrip("YSLBD")
    if "E" in digits or (literal.endswith("D") and not literal.endswith("BD")):
        return repr(float(digits))
    whole, _, fraction = digits.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction}".rstrip("0").removesuffix(".")
