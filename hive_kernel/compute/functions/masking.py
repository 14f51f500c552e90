"""Functions that hide the letters and digits of a value. Strings, integers and dates can be masked."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.text_bytes import TextBytes, joined
from hive_kernel.compute.functions.encodings import digests
from hive_kernel.compute.functions.java_values import to_strings, wrapped
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import ANYTHING, PRIMITIVE, CallSite, Signature, takes
from hive_kernel.compute.functions.strings.letters import character_length
from hive_kernel.compute.functions.strings.searching import translate_ascii
from hive_kernel.compute.functions.strings.substrings import characters
from hive_kernel.compute.java.times.calendar import civil, day_number
from hive_kernel.compute.java.times.moments import dates_of, days_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    DATE,
    INT,
    MAX_CHAR_LENGTH,
    MAX_PRECISION,
    MAX_VARCHAR_LENGTH,
    SMALLINT,
    STRING,
    VOID,
    BoundedText,
    DataType,
    DecimalType,
)
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import MASK_HASH_IS_SHA_256, MASK_HIDES_ZERO, MASK_YEARS_COUNT_FROM_ZERO

_KEEP = -1
_DEFAULT_COUNT = 4
_JAVA_FIRST_YEAR = 1900
_REPLACEMENT_USAGE = "[upper], [lower], [digit], [other], [number], [day], [month], [year]"
_WIDEST: dict[str, DataType] = {
    "char": BoundedText("char", MAX_CHAR_LENGTH),
    "varchar": BoundedText("varchar", MAX_VARCHAR_LENGTH),
    "decimal": DecimalType(MAX_PRECISION, 18),
}

# Which characters of a value of some length (or an array of lengths) are masked: from where, and up to where.
Span = Callable[[Any], tuple[Any, Any]]


class _Replacements(NamedTuple):
    """What each kind of character, and each part of a date, becomes. -1 keeps it."""

    upper: int = ord("X")
    lower: int = ord("x")
    digit: int = ord("n")
    other: int = _KEEP
    number: int = 1
    day: int = 1
    month: int = 0
    year: int = 0

    @staticmethod
    def of(options: Sequence[Column]) -> _Replacements:
        values = dict(zip(_Replacements._fields, map(_constant, options), strict=False))
        replacements = {
            name: _code_of(value) if name in _Replacements._fields[:4] else _to_int(value)
            for name, value in values.items()
            if value is not None
        }
        limits = {"number": range(10), "day": {_KEEP, *range(1, 32)}, "month": range(_KEEP, 12)}
        return _Replacements(
            **{
                name: replacement
                for name, replacement in replacements.items()
                if replacement in limits.get(name, [replacement])
            }
        )


class _Changes(dict[int, int | None]):
    """A table for `str.translate` that is filled as characters are met."""

    def __init__(self, replacements: _Replacements) -> None:
        self._by_category = {"Lu": replacements.upper, "Ll": replacements.lower, "Nd": replacements.digit}
        self._other = replacements.other

    def __missing__(self, code: int) -> int:
        replacement = self._by_category.get(unicodedata.category(chr(code)), self._other)
        self[code] = changed = code if replacement == _KEEP else replacement
        return changed


def _constant(option: Column) -> Any:
    """An integer, or any other value as Java's `toString` gives it. None stands for the default."""
    if not len(option):
        return None
    return option.value if option.type in (SMALLINT, INT, BIGINT) else to_strings(option).value or None


def _code_of(replacement: Any) -> int:
    if isinstance(replacement, str):
        return ord(replacement[0])
    return (
        _KEEP if wrapped(replacement, 32) == _KEEP else ord(chr(replacement & 0xFFFF).encode(errors="replace").decode())
    )


def _to_int(value: Any) -> int:
    if isinstance(value, str) and not (re.fullmatch(r"[+-]?[0-9]{1,19}", value) and -(2**31) <= int(value) < 2**31):
        raise ExecutionError(f'NumberFormatException For input string: "{value}"')
    return wrapped(int(value), 32)


def _mask(values: Column, span: Span | None, options: Sequence[Column], returns: DataType, context: Context) -> Column:
    replacements = _Replacements.of(options)
    if values.type.is_text:
        return _mask_text(printed(values), span, _Changes(replacements), returns)
    if values.type.is_integral:
        zero = "0" if context.settings.has(MASK_HIDES_ZERO) else ""
        masked = partial(_mask_number, span, replacements.number, returns.arrow.bit_width, zero)
        return map_values(masked, returns, values)
    if values.type == DATE:
        return _mask_dates(
            values, replacements, 0 if context.settings.has(MASK_YEARS_COUNT_FROM_ZERO) else _JAVA_FIRST_YEAR
        )
    return Column.constant(returns, None, len(values))


def _mask_text(text: Column, span: Span | None, changes: _Changes, returns: DataType) -> Column:
    if span is None:
        masked = _translate(text, changes)
    else:
        lengths, valid = character_length(text).values().astype(np.int64), text.valid()
        start, stop = span(lengths)
        before, after = characters(text, 0, start, valid), characters(text, stop, lengths, valid)
        hidden = _translate(characters(text, start, stop - start, valid), changes)
        masked = Column(STRING, joined(before.array, hidden.array, after.array))
    return Column(returns, pc.ascii_rtrim(masked.array, " ") if returns.name == "char" else masked.array)


def _translate(text: Column, changes: _Changes) -> Column:
    if TextBytes(text).is_ascii and all((changes[code] or 0) < 128 for code in range(128)):
        return translate_ascii(text, {code: changes[code] for code in range(128)})
    return map_values(lambda value: value.translate(changes), STRING, text)


def _mask_number(span: Span | None, replacement: int, bits: int, zero: str, number: int) -> int:
    digits = str(abs(number)) if number else zero
    start, stop = span(len(digits)) if span else (0, len(digits))
    masked = int("0" + digits[:start] + str(replacement) * len(digits[start:stop]) + digits[stop:])
    return wrapped(-masked if number < 0 else masked, bits)


def _mask_dates(dates: Column, replacements: _Replacements, first_year: int) -> Column:
    if replacements.year != _KEEP and first_year + replacements.year not in range(bool(first_year), 10_000):
        return Column.constant(DATE, None, len(dates))
    date = civil(days_of(dates))
    year = date.year if replacements.year == _KEEP else np.full(len(dates), first_year + replacements.year)
    month = date.month - 1 if replacements.month == _KEEP else replacements.month
    return dates_of(
        day_number(year * 12 + month, date.day if replacements.day == _KEEP else replacements.day), dates.valid()
    )


def _count(options: Sequence[Column]) -> int:
    count = _constant(options[0]) if options else None
    return _DEFAULT_COUNT if count is None else max(_to_int(count), 0)


def _widest(call: CallSite) -> DataType:
    return _WIDEST.get(call.types[0].name, call.types[0])


def _masking(call: CallSite) -> Signature:
    """Hive ignores an option that is not written as a constant."""
    (value, *_), returns = takes(PRIMITIVE, ANYTHING, returns=_widest, least=1, variadic=True)(call)
    return Signature([value, *(each.type if each.runs_as_constant else VOID for each in call.arguments[1:])], returns)


@scalar("mask", _masking, usage=f"mask(value, {_REPLACEMENT_USAGE})", example=("mask('Ab-12')", "Xx-nn"))
def mask(value: Column, *replacements: Column, returns: DataType, context: Context) -> Column:
    """Capitals become X, small letters x and digits n, unless other replacements are given; -1 keeps that kind.

    An integer's digits become `number` (1), and a date's parts `day` (1), `month` (0) and `year` (0, which in
    Hive 2.3 is 1900).
    """
    return _mask(value, None, replacements, returns, context)


@scalar(
    "mask_first_n",
    _masking,
    usage=f"mask_first_n(value, [n], {_REPLACEMENT_USAGE})",
    example=("mask_first_n('1234-5678', 4)", "nnnn-5678"),
)
def mask_first_n(value: Column, *options: Column, returns: DataType, context: Context) -> Column:
    """As `mask`, for the first `n` characters only (by default 4)."""
    count = _count(options)
    return _mask(value, lambda _: (0, count), options[1:], returns, context)


@scalar(
    "mask_last_n",
    _masking,
    usage=f"mask_last_n(value, [n], {_REPLACEMENT_USAGE})",
    example=("mask_last_n('1234-5678', 4)", "1234-nnnn"),
)
def mask_last_n(value: Column, *options: Column, returns: DataType, context: Context) -> Column:
    """As `mask`, for the last `n` characters only (by default 4)."""
    count = _count(options)
    return _mask(value, lambda length: (np.maximum(length - count, 0), length), options[1:], returns, context)


@scalar(
    "mask_show_first_n",
    _masking,
    usage=f"mask_show_first_n(value, [n], {_REPLACEMENT_USAGE})",
    example=("mask_show_first_n('1234-5678', 2)", "12nn-nnnn"),
)
def mask_show_first_n(value: Column, *options: Column, returns: DataType, context: Context) -> Column:
    """As `mask`, for all but the first `n` characters (by default 4)."""
    count = _count(options)
    return _mask(value, lambda length: (count, np.maximum(length, count)), options[1:], returns, context)


@scalar(
    "mask_show_last_n",
    _masking,
    usage=f"mask_show_last_n(value, [n], {_REPLACEMENT_USAGE})",
    example=("mask_show_last_n('1234-5678', 2)", "nnnn-nn78"),
)
def mask_show_last_n(value: Column, *options: Column, returns: DataType, context: Context) -> Column:
    """As `mask`, for all but the last `n` characters (by default 4)."""
    count = _count(options)
    return _mask(value, lambda length: (0, np.maximum(length - count, 0)), options[1:], returns, context)


@scalar("mask_hash", _masking, usage="mask_hash(value)", example=("length(mask_hash('Ann'))", "32"))
def mask_hash(value: Column, *unused: Column, returns: DataType, context: Context) -> Column:
    """A digest of a string, which still joins and groups as the string did. NULL for other types.

    It is MD5 in Hive 2.3, and SHA-256 since.
    """
    if not value.type.is_text:
        return Column.constant(returns, None, len(value))
    algorithm = "sha256" if context.settings.has(MASK_HASH_IS_SHA_256) else "md5"
    return cast(digests(printed(value), algorithm), returns, context)
