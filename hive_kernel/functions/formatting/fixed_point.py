"""Numbers with a fixed count of digits after the point, for a whole column at once."""

from __future__ import annotations

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.doubles import rounded_digits, shifted
from hive_kernel.columns.printing.pieces import joined, text_where
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.text_bytes import TextBytes, text_of
from hive_kernel.datatypes import STRING

MOST_PLACES = 15
_MOST_DIGITS = 10**18
_POWERS_OF_TEN = 10 ** np.arange(1, 19)


def fixed_point(numbers: Column, places: int, rounding: Rounding, grouped: bool) -> tuple[Column, Mask]:
    """The numbers as text, and the rows at which that text may be wrong."""
    digits, negative, sure = _scaled_digits(numbers, places, rounding)
    wholes, fractions = np.divmod(digits, 10**places)
    pieces: list[pa.Array | str] = [_grouped(wholes) if grouped else pa.array(wholes).cast(STRING.arrow)]
    if negative.any():
        pieces.insert(0, text_where(negative, "-"))
    if places:
        pieces += [".", pc.ascii_lpad(pa.array(fractions).cast(STRING.arrow), places, "0")]
    source = TextBytes(Column(STRING, joined(*pieces)))
    return text_of(STRING, source.data, source.offsets, numbers.valid()), ~sure


def _scaled_digits(numbers: Column, places: int, rounding: Rounding) -> tuple[Numbers, Mask, Mask]:
    """Each size times 10**`places`, whether it is negative, and whether its digits are sure."""
    if numbers.type.is_floating:
        values = numbers.values().astype(np.float64)
        rounded, sure = rounded_digits(values, places, rounding)
        if rounding is Rounding.HALF_EVEN:  # Java settles what looks like a tie by the double's exact value
            sure &= np.abs(values) != shifted(np.abs(rounded) + 0.5, -places)
            sure &= np.abs(values) != shifted(np.abs(rounded) - 0.5, -places)
        return np.abs(rounded).astype(np.int64), np.signbit(values), sure
    exact = Exact.of(Column(numbers.type, numbers.array) if numbers.is_constant else numbers)
    digits = exact.rescaled(places, rounding).digits
    sure = (digits > -_MOST_DIGITS) & (digits < _MOST_DIGITS)
    return np.abs(digits * sure).astype(np.int64), exact.digits < 0, sure


def _grouped(wholes: Numbers) -> pa.Array:
    """Writes every number as ",000,012,345" and then cuts off the front."""
    digit_counts = _POWERS_OF_TEN.searchsorted(wholes, "right") + 1
    width = (int(digit_counts.max(initial=1)) + 2) // 3
    cells = np.empty((len(wholes), width), np.uint32)
    for place in reversed(range(width)):
        wholes, group = np.divmod(wholes, 1000)
        cells[:, place] = _groups_of_three().take(group)
    source = TextBytes(text_of(STRING, cells.view(np.uint8).ravel(), 4 * width * np.arange(len(cells) + 1), None))
    return source.cut(source.ends - digit_counts - (digit_counts - 1) // 3, source.ends, None).array


@cache
def _groups_of_three() -> Numbers:
    return np.frombuffer(b"".join(b",%03d" % group for group in range(1000)), np.uint32)
