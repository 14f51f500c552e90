"""Numbers as Java formats and rounds them, and as Hadoop serializes integers."""

from __future__ import annotations

import math
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.decimals import Rounding
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.scaled import Scaled
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.columns.text_bytes import joined, text_where
from hive_kernel.core.datatypes import BIGINT, MAX_PRECISION, STRING, DecimalType

_POWERS = range(-324, 309)
_SPECIAL_NAMES = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
# Arrow writes a decimal with an exponent once more zeros than this follow the point.
_MAX_PLAIN_SCALE = 6

_MAX_EXACT_POWER = 22
# Below this, the halfway point has at most 15 digits, which a double always represents distinctly.
_MAX_EXACT_DIGITS = 1e14


def format_double(value: float) -> str:
    """`Double.toString` of one number."""
    return repr(value) if _is_plain(abs(value)) else _format_scientific(value, np.finfo(np.float64))


@np.errstate(invalid="ignore")  # A file may hold a signalling NaN.
def print_floating(column: Column) -> Column:
    """`Double.toString` or `Float.toString`: plain from 0.001 up to ten million, else with an exponent."""
    values = column.values()
    if not (plain := _is_plain(np.abs(values))).any():
        return _print_scientific(column)
    text = column.array.cast(STRING.arrow)
    if (whole := values == np.trunc(values)).any():
        text = joined(text, text_where(whole, ".0"))
    return patch_rows(Column(STRING, text), ~plain, _print_scientific, column)


def print_decimal(column: Column, *, padded: bool) -> Column:
    """With all the digits of its scale where `padded`, and otherwise with no trailing zeros."""
    assert isinstance(column.type, DecimalType)
    scale = column.type.scale
    if scale <= _MAX_PLAIN_SCALE:
        text = column.array.cast(STRING.arrow)
    else:
        whole = column.array.view(pa.decimal128(column.type.precision, 0)).cast(STRING.arrow)
        digits = pc.ascii_lpad(pc.ascii_ltrim(whole, "-"), scale + 1, "0")
        sign = text_where(pc.starts_with(whole, "-"), "-")
        text = joined(sign, pc.binary_replace_slice(digits, -scale, -scale, "."))
    return Column(STRING, text if padded or not scale else pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), "."))


def rounded_digits(values: Numbers, scale: int, rounding: Rounding) -> tuple[Numbers, Mask]:
    """`values` * 10**`scale` rounded to whole doubles, and the rows where that is exact; zero in the others.

    As in Hive, a double is rounded by the digits that it prints as, so 1.005 rounds up to 1.01.
    """
    if abs(scale) > _MAX_EXACT_POWER:
        return np.zeros(len(values)), values == 0
    sizes = np.abs(values)
    with np.errstate(over="ignore", invalid="ignore"):
        digits = np.floor(shifted(sizes, scale))
        is_exact = digits < _MAX_EXACT_DIGITS
        halfway = shifted(digits + 0.5, -scale)
        if rounding is Rounding.HALF_EVEN:
            digits += (sizes > halfway) | ((sizes == halfway) & (digits.astype(np.int64) & 1 == 1))
        else:
            digits += sizes >= halfway
    np.copysign(digits, values, out=digits)
    return digits if is_exact.all() else np.where(is_exact, digits, 0), is_exact


def decimals_of(digits: Numbers, scale: int, valid: Mask | None) -> Column:
    """What `rounded_digits` gave, as a decimal column."""
    return Scaled(DecimalType(MAX_PRECISION, scale), Column.from_numpy(BIGINT, digits.astype(np.int64), valid))


def shifted(values: Numbers, places: int) -> Numbers:
    """`values` * 10**`places` with one rounding: a negative power of ten is never exact, so it divides."""
    power = 10.0 ** min(abs(places), _MAX_EXACT_POWER)
    return values * power if places >= 0 else values / power


def vint(number: int) -> bytes:
    """An integer in Hadoop's variable-length encoding, used in its files and in the hash of a timestamp."""
    if -112 <= number <= 127:
        return number.to_bytes(signed=True)
    size = max(number, ~number)
    length = (size.bit_length() + 7) // 8
    return ((-120 if number < 0 else -112) - length).to_bytes(signed=True) + size.to_bytes(length)


def _is_plain(size: Any) -> Any:
    return ((size >= 1e-3) & (size < 1e7)) | (size == 0)


def _format_scientific(value: float, limits: np.finfo[np.floating]) -> str:
    return _SPECIAL_NAMES.get(str(value)) or _scientific_digits(value, limits)


def _print_scientific(column: Column) -> Column:
    values = column.values()
    sizes, limits = np.abs(values), np.finfo(values.dtype)
    is_whole = (sizes >= 1) & (sizes < 2.0**63) & (sizes == np.trunc(sizes))
    if is_whole.all():
        digits = pa.array(_whole_digits(sizes)).cast(STRING.arrow)
        return _with_exponent(values < 0, digits, pc.binary_length(digits).to_numpy() - 1)
    mantissas = pc.list_element(pc.split_pattern(pa.array(sizes).cast(STRING.arrow), "e"), 0)
    digits = pc.ascii_ltrim(pc.replace_substring(mantissas, ".", ""), "0")
    exponents = np.searchsorted(_powers_of_ten(values.dtype), sizes, "right") + (_POWERS.start - 1)
    shortest = patch_rows(_with_exponent(values < 0, digits, exponents), is_whole, _print_scientific, column)
    is_usual = is_whole | ((sizes >= limits.tiny) & (sizes < 2.0**63) & (np.frexp(sizes)[0] != 0.5))
    return patch_rows(
        shortest, ~is_usual, partial(map_values, partial(_format_scientific, limits=limits), STRING), column
    )


def _with_exponent(negative: Numbers, digits: pa.Array, exponents: Numbers) -> Column:
    pointed = pc.binary_replace_slice(pc.ascii_rpad(pc.ascii_rtrim(digits, "0"), 2, "0"), 1, 1, ".")
    return Column(STRING, joined(text_where(negative, "-"), pointed, "E", pa.array(exponents).cast(STRING.arrow)))


@cache
def _powers_of_ten(dtype: np.dtype[np.floating]) -> Numbers:
    with np.errstate(over="ignore"):
        return np.array([float(f"1e{power}") for power in _POWERS]).astype(dtype)


def _scientific_digits(value: float, limits: np.finfo[np.floating]) -> str:
    """A finite, nonzero number as `d.dddEn`, with the digits that Java 17 prints.

    They are usually the shortest that parse back to the same number. For large whole numbers, powers of two and
    subnormal numbers Java prints more: 2e23 is 1.9999999999999998E23.
    """
    size = abs(value)
    if size.is_integer() and size < 2**63:
        digits, exponent = int(_whole_digits(np.array([size], limits.dtype))[0]), 0
    else:
        digits, exponent = _free_digits(size, limits)
    text = str(digits)
    return f"{'-' * (value < 0)}{text[0]}.{text[1:].rstrip('0') or 0}E{exponent + len(text) - 1}"


def _whole_digits(sizes: Numbers) -> Numbers:
    """Whole numbers below 2**63 keep all their digits but those far below the gap to their neighbours."""
    gaps = np.maximum(np.frexp(sizes)[1] - np.finfo(sizes.dtype).nmant - 3, 0)
    units = 10 ** (gaps * math.log10(2)).astype(np.int64)
    digits: Numbers = (sizes.astype(np.int64) + units // 2) // units * units
    return digits


def _free_digits(size: float, limits: np.finfo[np.floating]) -> tuple[int, int]:
    """Two digits or more, until they are closer to the number than to a neighbour; and their power of ten."""
    fraction, power_of_two = math.frexp(size)
    gap = max(power_of_two - 1, limits.minexp) - limits.nmant
    margin_power = gap - (2 if fraction == 0.5 else 1)
    # Java's own estimate, which may be one too high and then costs one of the two digits.
    exponent = math.floor((2 * fraction - 1.5) * 0.289529654 + 0.176091259 + (power_of_two - 1) * 0.301029995663981)
    rest, margin, unit = int(math.ldexp(size, -margin_power)), 1, 1
    if margin_power > 0:
        rest, margin = rest << margin_power, margin << margin_power
    else:
        unit <<= -margin_power
    if exponent > 0:
        unit *= 10**exponent
    else:
        rest, margin = rest * 10**-exponent, margin * 10**-exponent
    # Java works in signed 64-bit integers where it expects no overflow, but they can overflow.
    limit = 2**63 * math.gcd(margin, unit, 2**64) // 10
    digits, count = 0, 0
    while True:
        digit, rest = divmod(rest, unit)
        digits, count = 10 * digits + digit, count + 1
        may_stay, may_rise = rest < margin, rest + margin > unit
        if unit <= limit < rest + margin and margin <= limit:
            may_rise = False
        if count > 1 and (may_stay or may_rise):
            rises = may_rise and (not may_stay or 2 * rest + digits % 2 > unit)
            return digits + rises, exponent - count + 1
        rest, margin = 10 * rest, 10 * margin
