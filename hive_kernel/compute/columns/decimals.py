"""Exact decimal arithmetic. It uses 64-bit integers where bounds prove that results fit, and Python's otherwise."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column, Constant, Numbers, valid_in_all
from hive_kernel.compute.columns.scaled import Scaled, array_of_words, digits_of, with_bounds, words_of
from hive_kernel.compute.columns.selection import Mask, both
from hive_kernel.core.datatypes import BIGINT, MAX_PRECISION, DataType, DecimalType
from hive_kernel.core.tuning import tuning

_MAX_INT64 = 2**63 - 1
_LOW_WORD = 2**64 - 1

# Below these limits, the error of one floating-point estimate fits in 64 bits.
_MAX_WIDE = 2.0**110
_MAX_DIVISOR = 2**61
_WORD = 2.0**64


class Rounding(Enum):
    HALF_UP = auto()
    HALF_EVEN = auto()
    FLOOR = auto()
    CEILING = auto()
    DOWN = auto()


@dataclass(frozen=True, slots=True)
class Exact:
    """The numbers `digits` / 10**`scale`, where `abs(digits) <= bound`, even in NULL rows.

    A constant has one entry, which NumPy broadcasts against the other operand.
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
        if bound > min(largest, _MAX_INT64):
            bound = _magnitude(digits)
        if bound > largest:
            fits = (digits <= largest) & (digits >= -largest)
            digits, valid = digits * fits, both(valid, fits)
            bound = _magnitude(digits)
        if bound <= _MAX_INT64:
            short = Column.from_numpy(BIGINT, digits.astype(np.int64, copy=False), valid)
            column: Column = Scaled(type_, with_bounds(short, -bound, bound))
        else:
            digits = digits.astype(object, copy=False)
            column = Column(type_, array_of_words(type_, _low_words(digits), digits >> 64, valid))
        return column if length is None else broadcast(column, length)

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
            if bound > _MAX_INT64:
                bound = _magnitude(self.digits) * factor
            return Exact(self._digits_for(max(bound, factor)) * factor, scale, bound, self.valid)
        digits = _quotient(self._digits_for(self.bound + factor), factor, rounding)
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
        return Exact(-self._digits_for(self.bound), self.scale, self.bound, self.valid)

    def __abs__(self) -> Exact:
        return Exact(np.abs(self._digits_for(self.bound)), self.scale, self.bound, self.valid)

    def __add__(self, other: Exact) -> Exact:
        left, right = aligned(self, other)
        return left._combined(np.add, right, left.scale, left.bound + right.bound)

    def __sub__(self, other: Exact) -> Exact:
        left, right = aligned(self, other)
        return left._combined(np.subtract, right, left.scale, left.bound + right.bound)

    def __mul__(self, other: Exact) -> Exact:
        bound = self.bound * other.bound
        if bound > _MAX_INT64:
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
        needed = dividend.bound + divisor.bound
        dividends, divisors = dividend._digits_for(needed), divisor._digits_for(needed)
        digits = _quotient(dividends * np.sign(divisors), np.abs(divisors), rounding)
        return Exact(digits, scale, dividend.bound + 1, _valid_in_both(dividend, divisor, len(digits)))

    def as_divisor(self) -> Exact:
        """With each zero replaced by 1 and marked as NULL."""
        if self.digits.all():
            return self
        usable = self.digits != 0
        return Exact(np.where(usable, self.digits, 1), self.scale, max(self.bound, 1), both(self.valid, usable))

    def _digits_for(self, bound: int) -> Numbers:
        """The digits, in a dtype that can also hold `bound`."""
        is_short = max(bound, self.bound) <= _MAX_INT64
        return self.digits.astype(np.int64 if is_short else object, copy=False)

    def _combined(self, operation: np.ufunc, other: Exact, scale: int, bound: int) -> Exact:
        digits = operation(self._digits_for(bound), other._digits_for(bound))
        return Exact(digits, scale, bound, _valid_in_both(self, other, len(digits)))


class _Wide(NamedTuple):
    """Numbers of up to 33 digits, computed without Python's integers, which are ten times slower.

    A quotient of two prices has 18 digits after the point, so it seldom fits in 64 bits. Each number is stored as its
    low 64 bits, which wrapping arithmetic keeps exact, and a double, which is precise enough to give the high bits.
    """

    low: Numbers
    estimate: Numbers

    @staticmethod
    def of(column: Column, shift: int) -> _Wide | None:
        """The digits of integers or decimals times 10**shift, or None where one is too long."""
        if (short := column if column.type.is_integral else digits_of(column)) is not None:
            low, estimate = short.values().astype(np.int64, copy=False), short.values().astype(np.float64)
        else:
            low, high = words_of(column.array)
            # Read with its sign, the low word leaves nothing to cancel in a small negative number.
            estimate = (high + (low < 0)) * _WORD + low
        if (valid := column.valid()) is not None:
            low, estimate = low * valid, estimate * valid
        if shift:
            low, estimate = (low.view(np.uint64) * (10**shift % 2**64)).view(np.int64), estimate * 10.0**shift
        wide = _Wide(low, estimate)
        return wide if wide.magnitude < _MAX_WIDE else None

    @property
    def magnitude(self) -> float:
        return float(max(self.estimate.max(initial=0), -self.estimate.min(initial=0)))

    @property
    def high(self) -> Numbers:
        words: Numbers = np.rint((self.estimate - self.low.view(np.uint64)) / _WORD).astype(np.int64)
        return words

    def divided(self, divisors: Numbers) -> _Wide:
        """Rounded half up. Doubles estimate each quotient, and its exact remainder corrects it."""
        signs, sizes = np.sign(self.estimate).astype(np.int64), np.abs(divisors)
        estimates = np.floor(np.abs(self.estimate) / sizes)
        low = (estimates - np.floor(estimates / _WORD) * _WORD).astype(np.uint64).view(np.int64)
        corrections = (self.low * signs - low * sizes + sizes // 2) // sizes
        signs *= np.sign(divisors)
        return _Wide((low + corrections) * signs, (estimates + corrections) * signs)


_ONE = Exact(np.ones(1, np.int64), 0, 1)


def broadcast(column: Column, length: int) -> Column:
    """A result at its operands' length. Constant operands give a single row, which is repeated."""
    return column if len(column) == length else Constant(column, length)


def aligned(left: Exact, right: Exact) -> tuple[Exact, Exact]:
    """Both numbers with the greater of their scales."""
    scale = max(left.scale, right.scale)
    return left.rescaled(scale), right.rescaled(scale)


def trimmed(value: Decimal) -> tuple[int, int]:
    """One number's digits and scale without trailing zeros in the fraction, which is how Hive stores it."""
    whole, _, fraction = f"{value:f}".partition(".")
    fraction = fraction.rstrip("0")
    return int(whole + fraction), len(fraction)


def narrowest_type(value: Decimal) -> DecimalType:
    digits, scale = trimmed(value)
    return DecimalType(max(len(str(abs(digits))), scale), scale)


def rescale(column: Column, target: DataType) -> Column:
    """Integers or decimals as another decimal type. Where only the precision grows, no row is read."""
    source, wanted = column.type.arrow, target.arrow
    if isinstance(column, Scaled) and source.scale == wanted.scale and source.precision <= wanted.precision:
        return Scaled(target, column.digits)
    is_wide = not (column.type.is_integral or isinstance(column, Scaled))
    if is_wide and wanted.scale < source.scale and (rounded := _wide_quotient(column, _ONE, target)) is not None:
        return rounded
    exact = Exact.of(column)
    bound = exact.bound * 10 ** (wanted.scale - exact.scale) if wanted.scale >= exact.scale else 0
    if _MAX_INT64 < bound < 10**wanted.precision and not column.is_constant:
        # Nothing rounds or overflows, so Arrow's faster 128-bit integers give the same result as Python's.
        decimals = exact.to_column(DecimalType(MAX_PRECISION, 0)) if column.type.is_integral else column
        return Column(target, decimals.array.cast(wanted, safe=False))
    return exact.to_column(target, len(column))


def calculate(operation: Callable[[Any, Any], Any], left: Column, right: Column, target: DecimalType) -> Column:
    """Integers or decimals added, subtracted or multiplied, as `operation` does."""
    if (
        len(left) >= tuning.min_rows_for_long_division
        and (result := _wide_result(operation, left, right, target)) is not None
    ):
        return result
    exact: Exact = operation(Exact.of(left), Exact.of(right))
    return (exact.within_precision() if operation is operator.mul else exact).to_column(target, len(left))


def quotient(dividend: Column, divisor: Column, target: DecimalType) -> Column:
    """Integers or decimals divided, and rounded half up; NULL for a zero divisor."""
    divisors = Exact.of(divisor)
    if dividend.type.is_integral:
        dividend = rescale(dividend, DecimalType(MAX_PRECISION, 0))
    if (result := _wide_quotient(dividend, divisors, target)) is not None:
        return result
    return Exact.of(dividend).divided(divisors, target.scale).to_column(target, len(dividend))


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


def _wide_result(
    operation: Callable[[Any, Any], Any], left: Column, right: Column, target: DecimalType
) -> Column | None:
    """The result by `_Wide`, where 64 bits may not hold it and nothing needs rounding."""
    scales = [0 if column.type.is_integral else column.type.arrow.scale for column in (left, right)]
    is_product = operation is operator.mul
    if target.scale != (sum(scales) if is_product else max(scales)):
        return None
    left_shift, right_shift = (0 if is_product else target.scale - scale for scale in scales)
    combine_bounds = operator.mul if is_product else operator.add
    if combine_bounds(_bound(left) * 10**left_shift, _bound(right) * 10**right_shift) <= _MAX_INT64:
        return None
    if (first := _Wide.of(left, left_shift)) is None or (second := _Wide.of(right, right_shift)) is None:
        return None
    if (magnitude := combine_bounds(first.magnitude, second.magnitude)) >= _MAX_WIDE:
        return None
    return _column_of(_Wide(*map(operation, first, second)), magnitude, valid_in_all(left, right), target)


def _bound(column: Column) -> int:
    """An upper bound on the digits' magnitude, found without reading 128-bit values."""
    if column.is_constant:
        return Exact.of(column).bound
    short = column.digits if isinstance(column, Scaled) else column
    return max(map(abs, short.bounds())) if short.type.is_integral else 10**column.type.arrow.precision


def _wide_quotient(dividend: Column, divisor: Exact, target: DataType) -> Column | None:
    """The quotient by `_Wide`, where that is faster and within its limits."""
    if len(dividend) < tuning.min_rows_for_long_division:
        return None
    shift = target.arrow.scale + divisor.scale - dividend.type.arrow.scale
    if isinstance(dividend, Scaled) and Exact.of(dividend).bound * 10 ** max(shift, 0) < _MAX_DIVISOR:
        return None
    divisor = divisor.as_divisor().rescaled(divisor.scale + max(-shift, 0))
    if divisor.bound > _MAX_DIVISOR or (wide := _Wide.of(dividend, max(shift, 0))) is None:
        return None
    wide = wide.divided(divisor.digits.astype(np.int64, copy=False))
    valid = both(
        dividend.valid(), None if divisor.valid is None else np.broadcast_to(divisor.valid, len(dividend)).copy()
    )
    return _column_of(wide, wide.magnitude, valid, target)


def _column_of(wide: _Wide, magnitude: float, valid: Mask | None, target: DataType) -> Column | None:
    """None where a number of this magnitude may be too long for the type."""
    if (bound := int(magnitude * 1.001) + 1) <= _MAX_INT64:
        return Exact(wide.low, target.arrow.scale, bound, valid).to_column(target)
    fits = bound < 10**target.arrow.precision
    return Column(target, array_of_words(target, wide.low, wide.high, valid)) if fits else None
