"""The type and the value of a literal."""

from __future__ import annotations

import decimal
import re
from functools import lru_cache

import numpy as np

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.decimals import Exact, narrowest_type, trimmed
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    MAX_PRECISION,
    SMALLINT,
    STRING,
    TIMESTAMP,
    TINYINT,
    VOID,
    DataType,
    DecimalType,
)
from hive_kernel.core.errors import HiveError

_INTEGER_SUFFIXES = {"Y": TINYINT, "S": SMALLINT, "L": BIGINT}
_LONGEST_INTEGER = 19
# 38 digits, all before the point or all after it at most; a larger number becomes infinity.
_HIVE_DECIMAL = decimal.Context(MAX_PRECISION, decimal.ROUND_HALF_UP, Emin=-1, Emax=MAX_PRECISION - 1, traps=[])
_TIME_LITERALS = {
    "date": (DATE, re.compile(r"\d{4}-\d\d?-\d\d?"), "DATE '2020-01-31'"),
    "timestamp": (
        TIMESTAMP,
        re.compile(r"\s*\d{4}-\d\d?-\d\d? \d+:\d+:\d+(\.\d{1,9})?\s*"),
        "TIMESTAMP '2020-01-31 23:59:00'",
    ),
}


def literal_column(kind: str, text: str, context: Context) -> Column:
    """One row, for a literal of the kind null, boolean, number, string, date or timestamp."""
    if kind == "string":
        return Column.of_texts([text])
    if kind == "number":
        return _number(text)
    if kind == "boolean":
        return Column.of(BOOLEAN, [text == "true"])
    if kind == "null":
        return Column.of(VOID, [None])
    type_, spelling, example = _TIME_LITERALS[kind]
    column = cast_quietly(Column.of(STRING, [text]), type_, context)
    if column.has_nulls or not spelling.fullmatch(text):
        raise HiveError(f"Unable to convert time literal '{text}' to time value.", hint=f"Write it as {example}.")
    return column


@lru_cache(maxsize=256)
def _number(text: str) -> Column:
    if text.isdecimal():
        for type_ in (INT, BIGINT):
            if _fits(text, type_):
                return Column.of(type_, [int(text.lstrip("0") or 0)])
    if text.endswith("BD"):
        return _decimal(text[:-2]) or Column.of(DecimalType(1, 0), [None])
    if suffixed := _INTEGER_SUFFIXES.get(text[-1]):
        if not _fits(text[:-1], suffixed):
            raise _invalid(text, f"It is too large for a {suffixed.name.upper()}.")
        return Column.of(suffixed, [int(text[:-1].lstrip("0") or 0)])
    if text[-1] in "ysl" or text[-2:].upper() == "BD":
        raise _invalid(text, f"Write its suffix in capitals: {text.upper()}.")
    is_double = text[-1] in "Dd" or "E" in text.upper()
    return (None if is_double else _decimal(text)) or Column.of(DOUBLE, [float(text.rstrip("Dd"))])


def _fits(digits: str, type_: DataType) -> bool:
    digits = digits.lstrip("0")
    return len(digits) <= _LONGEST_INTEGER and int(digits or 0).bit_length() < type_.arrow.bit_width


def _decimal(text: str) -> Column | None:
    """In the narrowest type that holds it, without trailing zeros; None where it has too many digits."""
    value = _HIVE_DECIMAL.create_decimal(text)
    if not value.is_finite():
        return None
    digits, scale = trimmed(value)
    return Exact(np.array([digits], object), scale, digits).to_column(narrowest_type(value))


def _invalid(text: str, hint: str) -> HiveError:
    return HiveError(f"Invalid numerical constant '{text}'", code=10029, hint=hint)
