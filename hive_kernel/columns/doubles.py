"""Rounding doubles as Hive does: by the digits that they print as, so that 1.005 rounds up to 1.01."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import Rounding
from hive_kernel.columns.scaled import Scaled
from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import BIGINT, MAX_PRECISION, DecimalType

_LARGEST_EXACT_POWER = 22
# With a digit to spare, the halfway point has at most the 15 digits that every double tells apart.
_MOST_DIGITS = 1e14


def rounded_digits(values: Numbers, scale: int, rounding: Rounding) -> tuple[Numbers, Mask]:
    """`values` * 10**`scale` rounded to whole doubles, and the rows at which that is sure; zero elsewhere."""
    if abs(scale) > _LARGEST_EXACT_POWER:
        return np.zeros(len(values)), values == 0
    sizes = np.abs(values)
    with np.errstate(over="ignore", invalid="ignore"):
        digits = np.floor(shifted(sizes, scale))
        sure = digits < _MOST_DIGITS
        halfway = shifted(digits + 0.5, -scale)
        if rounding is Rounding.HALF_EVEN:
            digits += (sizes > halfway) | ((sizes == halfway) & (digits.astype(np.int64) & 1 == 1))
        else:
            digits += sizes >= halfway
    np.copysign(digits, values, out=digits)
    return digits if sure.all() else np.where(sure, digits, 0), sure


def decimals_of(digits: Numbers, scale: int, valid: Mask | None) -> Column:
    """What `rounded_digits` gave, as a decimal column."""
    return Scaled(DecimalType(MAX_PRECISION, scale), Column.from_numpy(BIGINT, digits.astype(np.int64), valid))


def shifted(values: Numbers, places: int) -> Numbers:
    """`values` * 10**`places` with one rounding: a negative power of ten is never exact, so it divides."""
    power = 10.0 ** min(abs(places), _LARGEST_EXACT_POWER)
    return values * power if places >= 0 else values / power
