"""Reading numbers from text by Java's rules. What is not a number is NULL.

Arrow reads a whole column of clean numbers quickly but refuses one with any other, so each reader tries that
first, and otherwise picks out by pattern the rows that Java accepts.
"""

from __future__ import annotations

import decimal
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import bytes_of
from hive_kernel.columns.column import Column
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.doubles import rounded_digits
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.masks import both, mend
from hive_kernel.columns.printing.pieces import fixed_text
from hive_kernel.datatypes import BOOLEAN, DOUBLE, DataType, DecimalType

_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_DECIMAL = re.compile(rf" *{_NUMBER} *", re.ASCII)
_HEXADECIMAL = r"[+-]?0[xX]([[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)[pP][+-]?\d{1,3}"
_JAVA_BLANKS = "".join(map(chr, range(33)))
_DIGITS_IN_ANY_DOUBLE = 15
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
    numbers = _matching(array, r"[+-]?(0*\d{1,19}(\.\d*)?|\.\d*)")
    if _contains(array, "."):
        numbers = pc.replace_substring_regex(numbers, r"^[+-]?\..*|(\d)\..*", r"\1", max_replacements=1)
    negative = Column(BOOLEAN, pc.starts_with(numbers, "-")).values()
    unsigned = pc.ascii_lpad(pc.ascii_ltrim(numbers, "+-"), 1, "0").cast(pa.uint64())
    sizes = unsigned.fill_null(0).to_numpy()
    fits = sizes <= np.uint64(2 ** (target.arrow.bit_width - 1) - 1) + negative
    values = np.where(negative, -sizes, sizes).astype(target.arrow.to_pandas_dtype())
    return Column.from_numpy(target, values, fits & unsigned.is_valid().to_numpy(zero_copy_only=False))


def parse_floating(text: Column, target: DataType) -> Column:
    """As `Double.parseDouble`: blanks around, a D or F after, NaN, Infinity and hexadecimal are allowed."""
    array = text.array
    with suppress(pa.ArrowInvalid):
        # Arrow would read nan and inf too.
        if np.isfinite((clean := Column(target, array.cast(target.arrow))).values()).all():
            return clean
    trimmed = pc.ascii_trim(array, _JAVA_BLANKS)
    numbers = pc.ascii_rtrim(_matching(trimmed, rf"{_NUMBER}[dDfF]?|[+-]?(NaN|Infinity)"), "dDfF")
    parsed = Column(target, numbers.cast(target.arrow))
    if not _contains(array, "pP"):
        return parsed
    hexadecimal = Column(text.type, pc.ascii_rtrim(_matching(trimmed, f"{_HEXADECIMAL}[dDfF]?"), "dDfF"))
    is_hexadecimal = hexadecimal.array.is_valid().to_numpy(zero_copy_only=False)
    return mend(parsed, is_hexadecimal, lambda rest: map_values(float.fromhex, target, rest), hexadecimal)


def parse_decimals(text: Column, target: DecimalType) -> Column:
    """Rounded half up to the type's scale; NULL where too many digits stand before the point."""
    try:
        doubles = Column(DOUBLE, text.array.cast(DOUBLE.arrow))
    except pa.ArrowInvalid:
        doubles = Column(DOUBLE, _matching(pc.ascii_trim(text.array, " "), _NUMBER).cast(DOUBLE.arrow))
    lengths = np.diff(bytes_of(text.array)[1])
    # Trailing zeros would take room in a double, so they are added to the integers afterwards.
    scale = _places_needed(doubles, target.scale)
    digits, sure = rounded_digits(doubles.values(), scale, Rounding.HALF_UP)
    sure &= lengths <= _DIGITS_IN_ANY_DOUBLE
    whole = Exact(digits.astype(np.int64), scale, int(np.abs(digits).max(initial=0)), doubles.valid())

    def exactly(rest: Column) -> Column:
        return map_values(lambda spelled: read_decimal(spelled, target), target, rest)

    doubtful = both(doubles.valid(), ~sure)
    assert doubtful is not None
    return mend(whole.to_column(target), doubtful, exactly, text)


def read_decimal(text: str, target: DecimalType) -> decimal.Decimal | None:
    if not _DECIMAL.fullmatch(text):
        return None
    value = _HALF_UP.quantize(_HALF_UP.create_decimal(text.strip()), decimal.Decimal(f"1e-{target.scale}"))
    fits = value.is_finite() and value.copy_abs() < 10 ** (target.precision - target.scale)
    return value if fits else None


def _places_needed(doubles: Column, most: int) -> int:
    """A few places after the point where every value has no more, and otherwise `most`."""
    few = 6
    if most <= few:
        return most
    digits, _ = rounded_digits(doubles.values(), few, Rounding.HALF_UP)
    return few if (digits / 10**few == doubles.values()).all() else most


def _matching(array: pa.Array, pattern: str) -> pa.Array:
    """The strings that match whole, and NULL for the others."""
    return pc.if_else(pc.match_substring_regex(array, f"^(?:{pattern})$"), array, fixed_text(None))


def _contains(array: pa.Array, characters: str) -> bool:
    return any((bytes_of(array)[0] == ord(character)).any() for character in characters)
