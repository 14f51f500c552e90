"""Arithmetic on numbers of up to 33 digits without Python's integers, which are ten times slower.

A quotient of two prices has 18 digits after the point, and so seldom fits in 64 bits. Here a long number is
its low 64 bits, which wrapping arithmetic keeps exactly, and a double, which is close enough for the rest.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.scaled import digits_of, words_of

# Below these, what a double's error leaves over after one estimate fits in 64 bits.
LARGEST_LONG = 2.0**110
LARGEST_DIVISOR = 2**61
_WORD = 2.0**64


class Long(NamedTuple):
    low: Numbers
    rough: Numbers

    @staticmethod
    def of(column: Column, shift: int) -> Long | None:
        """The digits of integers or decimals times 10**shift, or None where one is too long."""
        if (short := column if column.type.is_integral else digits_of(column)) is not None:
            low, rough = short.values().astype(np.int64, copy=False), short.values().astype(np.float64)
        else:
            low, high = words_of(column.array)
            # Read with its sign, the low word leaves nothing to cancel in a small negative number.
            rough = (high + (low < 0)) * _WORD + low
        if (valid := column.valid()) is not None:
            low, rough = low * valid, rough * valid
        if shift:
            low, rough = (low.view(np.uint64) * (10**shift % 2**64)).view(np.int64), rough * 10.0**shift
        long = Long(low, rough)
        return long if long.magnitude < LARGEST_LONG else None

    @property
    def magnitude(self) -> float:
        return float(max(self.rough.max(initial=0), -self.rough.min(initial=0)))

    @property
    def high(self) -> Numbers:
        words: Numbers = np.rint((self.rough - self.low.view(np.uint64)) / _WORD).astype(np.int64)
        return words

    def divided(self, divisors: Numbers) -> Long:
        """Rounded half up. Doubles estimate each quotient, and its exact remainder corrects it."""
        signs, sizes = np.sign(self.rough).astype(np.int64), np.abs(divisors)
        estimates = np.floor(np.abs(self.rough) / sizes)
        low = (estimates - np.floor(estimates / _WORD) * _WORD).astype(np.uint64).view(np.int64)
        corrections = (self.low * signs - low * sizes + sizes // 2) // sizes
        signs *= np.sign(divisors)
        return Long((low + corrections) * signs, (estimates + corrections) * signs)
