"""Changing a decimal column's type, and dividing two: each by the quickest way that is exact."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.decimals.exact import LARGEST_SHORT, Exact
from hive_kernel.columns.decimals.long_division import LARGEST_DIVISOR, Long
from hive_kernel.columns.masks import both
from hive_kernel.columns.scaled import Scaled, array_of_words
from hive_kernel.datatypes import MAX_PRECISION, DataType, DecimalType

_LEAST_ROWS_FOR_LONG = 100
_ONE = Exact(np.ones(1, np.int64), 0, 1)


def rescale(column: Column, target: DataType) -> Column:
    """Integers or decimals as another decimal type. Where only the precision grows, no row is read."""
    source, wanted = column.type.arrow, target.arrow
    if isinstance(column, Scaled) and source.scale == wanted.scale and source.precision <= wanted.precision:
        return Scaled(target, column.digits)
    is_long = not (column.type.is_integral or isinstance(column, Scaled))
    if (
        is_long
        and wanted.scale < source.scale
        and (rounded := _long_quotient(column, _ONE, target)) is not None
    ):
        return rounded
    exact = Exact.of(column)
    bound = exact.bound * 10 ** (wanted.scale - exact.scale) if wanted.scale >= exact.scale else 0
    if LARGEST_SHORT < bound < 10**wanted.precision and not column.is_constant:
        # Nothing rounds or overflows, so Arrow's 128-bit integers do what Python's would, sooner.
        decimals = exact.to_column(DecimalType(MAX_PRECISION, 0)) if column.type.is_integral else column
        return Column(target, decimals.array.cast(wanted, safe=False))
    return exact.to_column(target, len(column))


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
    if len(dividend) < _LEAST_ROWS_FOR_LONG:
        return None
    shift = target.arrow.scale + divisor.scale - dividend.type.arrow.scale
    if isinstance(dividend, Scaled) and Exact.of(dividend).bound * 10 ** max(shift, 0) < LARGEST_DIVISOR:
        return None
    divisor = divisor.as_divisor().rescaled(divisor.scale + max(-shift, 0))
    if divisor.bound > LARGEST_DIVISOR or (long := Long.of(dividend, max(shift, 0))) is None:
        return None
    long = long.divided(divisor.digits.astype(np.int64, copy=False))
    valid = both(
        dividend.valid(),
        None if divisor.valid is None else np.broadcast_to(divisor.valid, len(dividend)).copy(),
    )
    if (bound := int(long.magnitude * 1.001) + 1) <= LARGEST_SHORT:
        return Exact(long.low, target.arrow.scale, bound, valid).to_column(target)
    fits = bound < 10**target.arrow.precision
    return Column(target, array_of_words(target, long.low, long.high, valid)) if fits else None
