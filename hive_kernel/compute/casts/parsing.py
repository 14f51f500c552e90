"""Parsing numbers from text by Java's rules. What is not a number is NULL.

Arrow parses a whole column of clean numbers quickly, but fails if one value is bad. So each parser tries that first,
and otherwise selects by regular expression the rows that Java accepts.
"""

from __future__ import annotations

import decimal
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import bytes_of
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.decimals import Rounding, rescale
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.text_bytes import fixed_text
from hive_kernel.compute.java.numbers import decimals_of, rounded_digits
from hive_kernel.core.datatypes import BOOLEAN, DOUBLE, MAX_PRECISION, DataType, DecimalType

_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_DECIMAL = re.compile(rf" *{_NUMBER} *", re.ASCII)
_HEXADECIMAL = r"[+-]?0[xX]([[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)[pP][+-]?\d{1,9}"
JAVA_BLANKS = "".join(map(chr, range(33)))  # what `String.trim` takes off
_DIGITS_IN_ANY_DOUBLE = 15
_FEW_PLACES = 6
_HALF_UP = decimal.Context(prec=80, rounding=decimal.ROUND_HALF_UP, traps=[])


def parse_number(text: Column, target: DataType) -> Column:
    if target.is_integral:
        return parse_integers(text, target)
    return parse_decimals(text, target) if isinstance(target, DecimalType) else parse_floating(text, target)


def parse_integers(text: Column, target: DataType) -> Column:
    """A sign and digits, with any fraction dropped; NULL past the type's range."""
    array = text.array
    # Arrow would read 0x1F too.
    if bytes_of(array)[0].max(initial=0) <= ord("9"):
        with suppress(pa.ArrowInvalid):
            return Column(target, array.cast(target.arrow))
    numbers = _matching(array, r"[+-]?(0*\d{1,19}(\.\d*)?|\.\d+)")
    if _contains(array, "."):
        numbers = pc.list_element(pc.split_pattern(numbers, "."), 0)
    negative = Column(BOOLEAN, pc.starts_with(numbers, "-")).values()
    unsigned = pc.ascii_lpad(pc.ascii_ltrim(numbers, "+-"), 1, "0").cast(pa.uint64())
    sizes = unsigned.fill_null(0).to_numpy()
    fits = sizes <= np.uint64(2 ** (target.arrow.bit_width - 1) - 1) + negative
    values = np.where(negative, -sizes, sizes).astype(target.arrow.to_pandas_dtype())
    return Column.from_numpy(target, values, fits & Column(BOOLEAN, unsigned.is_valid()).values())


def parse_floating(text: Column, target: DataType) -> Column:
    """As `Double.parseDouble`: blanks around, a D or F after, NaN, Infinity and hexadecimal are allowed."""
    array = text.array
    with suppress(pa.ArrowInvalid):
        # Arrow would read nan and inf too.
        if np.isfinite((clean := Column(target, array.cast(target.arrow))).values()).all():
            return clean
    trimmed = pc.ascii_trim(array, JAVA_BLANKS)
    numbers = pc.ascii_rtrim(_matching(trimmed, rf"{_NUMBER}[dDfF]?|[+-]?(NaN|Infinity)"), "dDfF")
    parsed = Column(target, numbers.cast(target.arrow))
    if not _contains(array, "pP"):
        return parsed
    hexadecimal = Column(text.type, pc.ascii_rtrim(_matching(trimmed, f"{_HEXADECIMAL}[dDfF]?"), "dDfF"))
    is_hexadecimal = Column(BOOLEAN, hexadecimal.array.is_valid()).values()
    return patch_rows(parsed, is_hexadecimal, lambda rest: map_values(_read_hexadecimal, target, rest), hexadecimal)


def _read_hexadecimal(text: str) -> float:
    try:
        return float.fromhex(text)
    except OverflowError:
        return -np.inf if text.startswith("-") else np.inf


def parse_decimals(text: Column, target: DecimalType) -> Column:
    """Rounded half up to the type's scale; NULL where too many digits stand before the point."""
    try:
        doubles = Column(DOUBLE, text.array.cast(DOUBLE.arrow))
    except pa.ArrowInvalid:
        text = Column(text.type, _matching(pc.ascii_trim(text.array, " "), _NUMBER))
        doubles = Column(DOUBLE, text.array.cast(DOUBLE.arrow))
    values, is_short = doubles.values(), np.diff(bytes_of(text.array)[1]) <= _DIGITS_IN_ANY_DOUBLE
    # Trailing zeros would use up a double's precision, so they are added to the integers afterwards.
    scale = _places_needed(values, target.scale) if is_short.all() else target.scale
    digits, is_exact = rounded_digits(values, scale, Rounding.HALF_UP)
    if not is_short.all():
        # A longer text may lie just below the halfway point that its double rounds to.
        is_exact &= is_short | (digits == rounded_digits(np.nextafter(values, 0), scale, Rounding.HALF_UP)[0])
    result = rescale(decimals_of(digits, scale, doubles.valid()), target)
    return patch_rows(result, ~is_exact, lambda rest: _parse_long_decimals(rest, target), text)


def _parse_long_decimals(text: Column, target: DecimalType) -> Column:
    """Arrow reads plain digits exactly, but cuts where it should round and checks no overflow."""
    whole_digits = MAX_PRECISION - target.scale - 1
    if whole_digits < 1:
        return _parse_each(text, target)
    plain = _matching(text.array, rf"-?\d{{1,{whole_digits}}}(\.\d+)?")
    short = pc.if_else(pc.less_equal(pc.binary_length(plain), MAX_PRECISION), plain, fixed_text(None))
    cut = short.cast(pa.decimal128(MAX_PRECISION, target.scale + 1), safe=False)
    result = rescale(Column(DecimalType(MAX_PRECISION, target.scale + 1), cut), target)
    return patch_rows(result, Column(BOOLEAN, short.is_null()).values(), lambda rest: _parse_each(rest, target), text)


def _parse_each(text: Column, target: DecimalType) -> Column:
    return map_values(lambda value: read_decimal(value, target), target, text)


def read_decimal(text: str, target: DecimalType) -> decimal.Decimal | None:
    if not _DECIMAL.fullmatch(text):
        return None
    value = _HALF_UP.quantize(_HALF_UP.create_decimal(text.strip()), decimal.Decimal(f"1e-{target.scale}"))
    fits = value.is_finite() and value.copy_abs() < 10 ** (target.precision - target.scale)
    return value if fits else None


def _places_needed(values: Numbers, max_places: int) -> int:
    """A few places after the point where no value has more, and otherwise `max_places`."""
    if max_places <= _FEW_PLACES:
        return max_places
    digits, _ = rounded_digits(values, _FEW_PLACES, Rounding.HALF_UP)
    return _FEW_PLACES if (digits / 10**_FEW_PLACES == values).all() else max_places


def _matching(array: pa.Array, pattern: str) -> pa.Array:
    """The strings that match whole, and NULL for the others."""
    return pc.if_else(pc.match_substring_regex(array, f"^(?:{pattern})$"), array, fixed_text(None))


def _contains(array: pa.Array, characters: str) -> bool:
    return any((bytes_of(array)[0] == ord(character)).any() for character in characters)
