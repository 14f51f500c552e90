"""Exact decimal arithmetic, on 64-bit integers where bounds prove that they fit and on Python's where not."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

import numpy as np

from hive_kernel.columns.column import Column, Constant, Numbers
from hive_kernel.columns.masks import both
from hive_kernel.columns.scaled import Scaled, array_of_words, digits_of, with_bounds, words_of
from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import BIGINT, MAX_PRECISION, DataType, DecimalType

LARGEST_SHORT = 2**63 - 1
_LOW_WORD = 2**64 - 1


class Rounding(Enum):
    HALF_UP = auto()
    HALF_EVEN = auto()
    FLOOR = auto()
    CEILING = auto()
    DOWN = auto()


@dataclass(frozen=True, slots=True)
class Exact:
    """The numbers `digits` / 10**`scale`. No digits, even a NULL's, are further from zero than `bound`.

    A constant has one entry, which NumPy repeats against the other operand.
    """

    digits: Numbers
    scale: int
    bound: int
    valid: Mask | None = None

    @staticmethod
    def of(column: Column) -> Exact:
        """The values of a column of integers, decimals, timestamps or day-time intervals."""
        if isinstance(column, Constant):
            column = column.single
        scale = 0 if column.type.is_integral else column.type.arrow.scale
        short = column if column.type.is_integral else digits_of(column)
        if short is not None:
            low, high = short.bounds()
            return Exact(short.values().astype(np.int64, copy=False), scale, max(-low, high), short.valid())
        (lows, highs), valid = words_of(column.array), column.valid()
        if valid is not None:
            lows, highs = lows * valid, highs * valid
        digits = (highs.astype(object) << 64) | lows.view(np.uint64).astype(object)
        return Exact(digits, scale, (int(np.abs(highs).max()) + 1) << 64, valid)

    def to_column(self, type_: DataType, length: int | None = None) -> Column:
        """Rounded half up to a decimal type's scale, and NULL where that leaves too many digits."""
        fitted = self.rescaled(type_.arrow.scale)
        digits, bound, valid = fitted.digits, fitted.bound, fitted.valid
        largest = 10**type_.arrow.precision - 1
        if bound > min(largest, LARGEST_SHORT):
            bound = _magnitude(digits)
        if bound > largest:
            fits = (digits <= largest) & (digits >= -largest)
            digits, valid = digits * fits, both(valid, fits)
            bound = _magnitude(digits)
        if bound <= LARGEST_SHORT:
            short = Column.from_numpy(BIGINT, digits.astype(np.int64, copy=False), valid)
            column: Column = Scaled(type_, with_bounds(short, -bound, bound))
        else:
            digits = digits.astype(object, copy=False)
            column = Column(type_, array_of_words(type_, _low_words(digits), digits >> 64, valid))
        return column if length is None else repeated(column, length)

    def wrapped(self) -> Numbers:
        """The low 64 bits of the digits, which is what Java's `longValue` keeps."""
        return _low_words(self.digits) if self.digits.dtype == object else self.digits

    def to_doubles(self) -> Numbers:
        """The nearest doubles."""
        if self.scale <= 0:
            return self.rescaled(0).digits.astype(np.float64)
        # One division of two exact doubles is correctly rounded, and so is one of Python's integers.
        if self.scale <= 22 and (self.bound <= 2**53 or _magnitude(self.digits) <= 2**53):
            return self.digits.astype(np.float64) / 10.0**self.scale
        doubles: Numbers = (self.digits.astype(object) / 10**self.scale).astype(np.float64)
        return doubles

    def rescaled(self, scale: int, rounding: Rounding = Rounding.HALF_UP) -> Exact:
        """With `scale` digits after the point; a negative one rounds to tens, hundreds and so on."""
        if scale == self.scale:
            return self
        factor = 10 ** abs(scale - self.scale)
        if scale > self.scale:
            bound = self.bound * factor
            if bound > LARGEST_SHORT:
                bound = _magnitude(self.digits) * factor
            return Exact(self._holding(max(bound, factor)) * factor, scale, bound, self.valid)
        digits = _quotient(self._holding(self.bound + factor), factor, rounding)
        return Exact(digits, scale, self.bound // factor + 1, self.valid)

    def within_precision(self) -> Exact:
        """NULL where 38 digits cannot hold the number unrounded."""
        if self.bound < 10**MAX_PRECISION and self.scale <= MAX_PRECISION:
            return self
        digits, powers = self.digits.astype(object), 10 ** np.arange(2 * MAX_PRECISION + 1, dtype=object)
        lengths = np.maximum(np.searchsorted(powers, np.abs(digits), "right"), self.scale)
        fits = digits % powers.take(np.maximum(lengths - MAX_PRECISION, 0)) == 0
        return Exact(self.digits, self.scale, self.bound, both(self.valid, fits))

    def __neg__(self) -> Exact:
        return Exact(-self._holding(self.bound), self.scale, self.bound, self.valid)

    def __abs__(self) -> Exact:
        return Exact(np.abs(self._holding(self.bound)), self.scale, self.bound, self.valid)

    def __add__(self, other: Exact) -> Exact:
        left, right = aligned(self, other)
        return left._combined(np.add, right, left.scale, left.bound + right.bound)

    def __sub__(self, other: Exact) -> Exact:
        left, right = aligned(self, other)
        return left._combined(np.subtract, right, left.scale, left.bound + right.bound)

    def __mul__(self, other: Exact) -> Exact:
        bound = self.bound * other.bound
        if bound > LARGEST_SHORT:
            bound = _magnitude(self.digits) * _magnitude(other.digits)
        return self._combined(np.multiply, other, self.scale + other.scale, bound)

    def __mod__(self, other: Exact) -> Exact:
        """The remainder, which has this number's sign; NULL for a zero divisor."""
        left, right = aligned(self, other.as_divisor())
        sizes = abs(left)._combined(np.remainder, abs(right), left.scale, min(left.bound, right.bound))
        return Exact(np.sign(left.digits) * sizes.digits, sizes.scale, sizes.bound, sizes.valid)

    def divided(self, other: Exact, scale: int, rounding: Rounding = Rounding.HALF_UP) -> Exact:
        """The quotient to `scale` digits; NULL for a zero divisor."""
        shift = max(scale + other.scale, self.scale)
        dividend, divisor = self.rescaled(shift), other.as_divisor().rescaled(shift - scale)
        room = dividend.bound + divisor.bound
        dividends, divisors = dividend._holding(room), divisor._holding(room)
        digits = _quotient(dividends * np.sign(divisors), np.abs(divisors), rounding)
        return Exact(digits, scale, dividend.bound + 1, _valid_in_both(dividend, divisor, len(digits)))

    def as_divisor(self) -> Exact:
        """With a NULL one in place of each zero."""
        if self.digits.all():
            return self
        usable = self.digits != 0
        return Exact(np.where(usable, self.digits, 1), self.scale, max(self.bound, 1), both(self.valid, usable))

    def _holding(self, bound: int) -> Numbers:
        """The digits, in a form that has room for `bound` too."""
        is_short = max(bound, self.bound) <= LARGEST_SHORT
        return self.digits.astype(np.int64 if is_short else object, copy=False)

    def _combined(self, operation: np.ufunc, other: Exact, scale: int, bound: int) -> Exact:
        digits = operation(self._holding(bound), other._holding(bound))
        return Exact(digits, scale, bound, _valid_in_both(self, other, len(digits)))


def repeated(column: Column, length: int) -> Column:
    """A result at its operands' length, where they were constants and so gave a single row."""
    return column if len(column) == length else Constant(column, length)


def aligned(left: Exact, right: Exact) -> tuple[Exact, Exact]:
    """Both numbers with the greater of their scales."""
    scale = max(left.scale, right.scale)
    return left.rescaled(scale), right.rescaled(scale)


def trimmed(value: Decimal) -> tuple[int, int]:
    """One number's digits and scale with no zeros at the end of its fraction, which is how Hive holds it."""
    whole, _, fraction = f"{value:f}".partition(".")
    fraction = fraction.rstrip("0")
    return int(whole + fraction), len(fraction)


def narrowest_type(value: Decimal) -> DecimalType:
    digits, scale = trimmed(value)
    return DecimalType(max(len(str(abs(digits))), scale), scale)


def _quotient(dividends: Numbers, divisors: Numbers | int, rounding: Rounding) -> Numbers:
    """Rounded quotients, for divisors above zero."""
    if rounding is Rounding.FLOOR:
        return dividends // divisors
    if rounding is Rounding.CEILING:
        return -(-dividends // divisors)
    sizes = np.abs(dividends)
    if rounding is not Rounding.DOWN:
        sizes += divisors // 2
    quotients: Numbers = sizes // divisors
    if rounding is Rounding.HALF_EVEN:
        quotients -= (quotients * divisors == sizes) * (quotients & 1)
    quotients *= np.sign(dividends)
    return quotients


def _valid_in_both(left: Exact, right: Exact, length: int) -> Mask | None:
    valid = both(left.valid, right.valid)
    return valid if valid is None or len(valid) == length else valid.repeat(length)


def _magnitude(digits: Numbers) -> int:
    return max(-int(digits.min(initial=0)), int(digits.max(initial=0)))


def _low_words(digits: Numbers) -> Numbers:
    return (digits & _LOW_WORD).astype(np.uint64).view(np.int64)
