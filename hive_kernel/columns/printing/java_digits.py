"""The digits that Java 17 prints for a float or a double.

They are usually the shortest that read back as the same number. For large whole numbers, powers of two and
subnormal numbers Java prints more (2e23 is 1.9999999999999998E23), and this module finds those.
"""

from __future__ import annotations

import math

import numpy as np

from hive_kernel.columns.column import Numbers


def java_scientific(value: float, limits: np.finfo[np.floating]) -> str:
    """A finite number other than zero, as `d.dddEn`."""
    size = abs(value)
    if size.is_integer() and size < 2**63:
        digits, exponent = int(whole_digits(np.array([size], limits.dtype))[0]), 0
    else:
        digits, exponent = _free_digits(size, limits)
    text = str(digits)
    return f"{'-' * (value < 0)}{text[0]}.{text[1:].rstrip('0') or 0}E{exponent + len(text) - 1}"


def whole_digits(sizes: Numbers) -> Numbers:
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
    # Java works in signed 64-bit integers where it believes that they have room, which is not always so.
    room = 2**63 * math.gcd(margin, unit, 2**64) // 10
    digits, count = 0, 0
    while True:
        digit, rest = divmod(rest, unit)
        digits, count = 10 * digits + digit, count + 1
        may_stay, may_rise = rest < margin, rest + margin > unit
        if unit <= room < rest + margin and margin <= room:
            may_rise = False
        if count > 1 and (may_stay or may_rise):
            rises = may_rise and (not may_stay or 2 * rest + digits % 2 > unit)
            return digits + rises, exponent - count + 1
        rest, margin = 10 * rest, 10 * margin
