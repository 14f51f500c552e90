"""Numbers as Java writes them."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.masks import mend
from hive_kernel.columns.printing.java_digits import java_scientific, whole_digits
from hive_kernel.columns.printing.pieces import joined, text_where
from hive_kernel.datatypes import STRING, DecimalType

_POWERS = range(-324, 309)
_SPECIAL_NAMES = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
# Arrow writes a decimal with an exponent once more zeros than this follow the point.
_MOST_PLAIN_SCALE = 6


def spell_floating(value: float) -> str:
    """`print_floating` of one DOUBLE."""
    return repr(value) if _is_plain(abs(value)) else _spell_scientific(value, np.finfo(np.float64))


def _is_plain(size: Any) -> Any:
    return ((size >= 1e-3) & (size < 1e7)) | (size == 0)


def _spell_scientific(value: float, limits: np.finfo[np.floating]) -> str:
    return _SPECIAL_NAMES.get(str(value)) or java_scientific(value, limits)


@np.errstate(invalid="ignore")  # A file may hold a signalling NaN.
def print_floating(column: Column) -> Column:
    """`Double.toString` or `Float.toString`: plain from 0.001 up to ten million, else with an exponent."""
    values = column.values()
    if not (plain := _is_plain(np.abs(values))).any():
        return _print_scientific(column)
    text = column.array.cast(STRING.arrow)
    if (whole := values == np.trunc(values)).any():
        text = joined(text, text_where(whole, ".0"))
    return mend(Column(STRING, text), ~plain, _print_scientific, column)


def _print_scientific(column: Column) -> Column:
    values = column.values()
    sizes, limits = np.abs(values), np.finfo(values.dtype)
    is_whole = (sizes >= 1) & (sizes < 2.0**63) & (sizes == np.trunc(sizes))
    if is_whole.all():
        digits = pa.array(whole_digits(sizes)).cast(STRING.arrow)
        return _with_exponent(values < 0, digits, pc.binary_length(digits).to_numpy() - 1)
    mantissas = pc.list_element(pc.split_pattern(pa.array(sizes).cast(STRING.arrow), "e"), 0)
    digits = pc.ascii_ltrim(pc.replace_substring(mantissas, ".", ""), "0")
    exponents = np.searchsorted(_powers_of_ten(values.dtype), sizes, "right") + (_POWERS.start - 1)
    shortest = mend(_with_exponent(values < 0, digits, exponents), is_whole, _print_scientific, column)
    is_usual = is_whole | ((sizes >= limits.tiny) & (sizes < 2.0**63) & (np.frexp(sizes)[0] != 0.5))
    return mend(shortest, ~is_usual, partial(map_values, partial(_spell_scientific, limits=limits), STRING), column)


def _with_exponent(negative: Numbers, digits: pa.Array, exponents: Numbers) -> Column:
    pointed = pc.binary_replace_slice(pc.ascii_rpad(pc.ascii_rtrim(digits, "0"), 2, "0"), 1, 1, ".")
    return Column(STRING, joined(text_where(negative, "-"), pointed, "E", pa.array(exponents).cast(STRING.arrow)))


@cache
def _powers_of_ten(dtype: np.dtype[np.floating]) -> Numbers:
    with np.errstate(over="ignore"):
        return np.array([float(f"1e{power}") for power in _POWERS]).astype(dtype)


def print_decimal(column: Column, *, padded: bool) -> Column:
    """With all the digits of its scale where `padded`, and otherwise with no trailing zeros."""
    assert isinstance(column.type, DecimalType)
    scale = column.type.scale
    if scale <= _MOST_PLAIN_SCALE:
        text = column.array.cast(STRING.arrow)
    else:
        whole = column.array.view(pa.decimal128(column.type.precision, 0)).cast(STRING.arrow)
        digits = pc.ascii_lpad(pc.ascii_ltrim(whole, "-"), scale + 1, "0")
        sign = text_where(pc.starts_with(whole, "-"), "-")
        text = joined(sign, pc.binary_replace_slice(digits, -scale, -scale, "."))
    return Column(STRING, text if padded or not scale else pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), "."))
