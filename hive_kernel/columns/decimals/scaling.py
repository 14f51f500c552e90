"""Changing a decimal column's type, and arithmetic on two: each by the quickest way that is exact."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from hive_kernel.columns.column import Column, valid_in_all
from hive_kernel.columns.decimals.exact import LARGEST_SHORT, Exact
from hive_kernel.columns.decimals.long_division import LARGEST_DIVISOR, LARGEST_LONG, Long
from hive_kernel.columns.masks import both
from hive_kernel.columns.scaled import Scaled, array_of_words
from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import MAX_PRECISION, DataType, DecimalType
from hive_kernel.tuning import tuning

_ONE = Exact(np.ones(1, np.int64), 0, 1)


def rescale(column: Column, target: DataType) -> Column:
    """Integers or decimals as another decimal type. Where only the precision grows, no row is read."""
    source, wanted = column.type.arrow, target.arrow
    if isinstance(column, Scaled) and source.scale == wanted.scale and source.precision <= wanted.precision:
        return Scaled(target, column.digits)
    is_long = not (column.type.is_integral or isinstance(column, Scaled))
    if is_long and wanted.scale < source.scale and (rounded := _long_quotient(column, _ONE, target)) is not None:
        return rounded
    exact = Exact.of(column)
    bound = exact.bound * 10 ** (wanted.scale - exact.scale) if wanted.scale >= exact.scale else 0
    if LARGEST_SHORT < bound < 10**wanted.precision and not column.is_constant:
        # Nothing rounds or overflows, so Arrow's 128-bit integers do what Python's would, sooner.
        decimals = exact.to_column(DecimalType(MAX_PRECISION, 0)) if column.type.is_integral else column
        return Column(target, decimals.array.cast(wanted, safe=False))
    return exact.to_column(target, len(column))


def calculated(operation: Callable[[Any, Any], Any], left: Column, right: Column, target: DecimalType) -> Column:
    """Integers or decimals added, subtracted or multiplied, as `operation` does."""
    if (
        len(left) >= tuning.min_rows_for_long_division
        and (quick := _long_result(operation, left, right, target)) is not None
    ):
        return quick
    exact: Exact = operation(Exact.of(left), Exact.of(right))
    return (exact.within_precision() if operation is operator.mul else exact).to_column(target, len(left))


def _long_result(
    operation: Callable[[Any, Any], Any], left: Column, right: Column, target: DecimalType
) -> Column | None:
    """The result by `Long`, where 64 bits may not hold it and nothing needs rounding."""
    scales = [0 if column.type.is_integral else column.type.arrow.scale for column in (left, right)]
    is_product = operation is operator.mul
    if target.scale != (sum(scales) if is_product else max(scales)):
        return None
    left_shift, right_shift = (0 if is_product else target.scale - scale for scale in scales)
    at_most = operator.mul if is_product else operator.add
    if at_most(_bound(left) * 10**left_shift, _bound(right) * 10**right_shift) <= LARGEST_SHORT:
        return None
    if (first := Long.of(left, left_shift)) is None or (second := Long.of(right, right_shift)) is None:
        return None
    if (magnitude := at_most(first.magnitude, second.magnitude)) >= LARGEST_LONG:
        return None
    return _column_of(Long(*map(operation, first, second)), magnitude, valid_in_all(left, right), target)


def _bound(column: Column) -> int:
    """What no digits exceed, as far as is known without reading long ones."""
    if column.is_constant:
        return Exact.of(column).bound
    short = column.digits if isinstance(column, Scaled) else column
    return max(map(abs, short.bounds())) if short.type.is_integral else 10**column.type.arrow.precision


def quotient(dividend: Column, divisor: Column, target: DecimalType) -> Column:
    """Integers or decimals divided, and rounded half up; NULL for a zero divisor."""
    divisors = Exact.of(divisor)
    if dividend.type.is_integral:
        dividend = rescale(dividend, DecimalType(MAX_PRECISION, 0))
    if (quick := _long_quotient(dividend, divisors, target)) is not None:
        return quick
    return Exact.of(dividend).divided(divisors, target.scale).to_column(target, len(dividend))


def _long_quotient(dividend: Column, divisor: Exact, target: DataType) -> Column | None:
    """The quotient by `Long`, where that pays and its limits allow."""
    if len(dividend) < tuning.min_rows_for_long_division:
        return None
    shift = target.arrow.scale + divisor.scale - dividend.type.arrow.scale
    if isinstance(dividend, Scaled) and Exact.of(dividend).bound * 10 ** max(shift, 0) < LARGEST_DIVISOR:
        return None
    divisor = divisor.as_divisor().rescaled(divisor.scale + max(-shift, 0))
    if divisor.bound > LARGEST_DIVISOR or (long := Long.of(dividend, max(shift, 0))) is None:
        return None
    long = long.divided(divisor.digits.astype(np.int64, copy=False))
    valid = both(
        dividend.valid(), None if divisor.valid is None else np.broadcast_to(divisor.valid, len(dividend)).copy()
    )
    return _column_of(long, long.magnitude, valid, target)


def _column_of(long: Long, magnitude: float, valid: Mask | None, target: DataType) -> Column | None:
    """None where a number of this magnitude may be too long for the type."""
    if (bound := int(magnitude * 1.001) + 1) <= LARGEST_SHORT:
        return Exact(long.low, target.arrow.scale, bound, valid).to_column(target)
    fits = bound < 10**target.arrow.precision
    return Column(target, array_of_words(target, long.low, long.high, valid)) if fits else None
