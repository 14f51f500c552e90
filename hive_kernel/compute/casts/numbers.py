"""Casts among numbers, booleans and timestamps."""

from __future__ import annotations

import numpy as np

from hive_kernel.compute.casts.parsing import parse_decimals
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.decimals import Exact, Rounding, rescale
from hive_kernel.compute.columns.selection import both
from hive_kernel.compute.java.numbers import decimals_of, rounded_digits
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DOUBLE, FLOAT, TIMESTAMP, TINYINT, DataType, DecimalType

_SECONDS = DecimalType(38, 18)
_INSTANTS = DecimalType(25, 9)  # as many seconds as 64 bits of milliseconds hold


def convert_number(column: Column, target: DataType) -> Column:
    """A number or a boolean as another, as Java converts them."""
    source = column.type
    if source == target:
        return column
    if source == BOOLEAN:
        return convert_number(Column(TINYINT, column.array.cast(TINYINT.arrow)), target)
    if isinstance(target, DecimalType):
        return _floating_to_decimal(column, target) if source.is_floating else rescale(column, target)
    if isinstance(source, DecimalType):
        return _from_decimal(Exact.of(column), target)
    if source.is_floating and target.is_integral:
        whole = truncated(column.values(), np.int64 if target == BIGINT else np.int32)
        return _narrowed(whole, target, column)
    return Column(target, column.array.cast(target.arrow, safe=False))


def truncated(values: Numbers, dtype: type[np.signedinteger]) -> Numbers:
    """Java's `(int)` or `(long)`: towards zero, stopping at the type's limits, with zero for NaN."""
    limits = np.iinfo(dtype)
    inside = np.abs(values) < -float(limits.min)
    if inside.all():
        return values.astype(dtype)
    whole = np.where(inside, values, 0).astype(dtype)
    whole[~inside & (values > 0)], whole[~inside & (values < 0)] = limits.max, limits.min
    return whole


def instants_to_number(instants: Column, target: DataType) -> Column:
    """Seconds since 1970."""
    seconds = Exact.of(instants)
    if target == BOOLEAN:
        return _from_decimal(seconds, target)
    whole = seconds.rescaled(0, Rounding.FLOOR)
    if target.is_integral:
        return _narrowed(whole.wrapped(), target, instants)
    doubles = whole.to_doubles() + (seconds - whole).to_doubles()
    return convert_number(Column.from_numpy(DOUBLE, doubles, seconds.valid), target)


def number_to_instants(column: Column, context: Context) -> Column:
    """An integer counts milliseconds since 1970, unless a setting says otherwise; a fraction, seconds."""
    if column.type.is_floating or isinstance(column.type, DecimalType):
        seconds = _exact_seconds(convert_number(column, DOUBLE)) if column.type.is_floating else column
        instants = Exact.of(seconds).rescaled(9, Rounding.DOWN).to_column(_INSTANTS, len(column))
        return Exact.of(instants).to_column(TIMESTAMP, len(column))
    count = Exact.of(convert_number(column, BIGINT))
    scale = 0 if context.settings.flag("hive.int.timestamp.conversion.in.seconds") else 3
    return Exact(count.digits, scale, count.bound, count.valid).to_column(TIMESTAMP)


def _exact_seconds(doubles: Column) -> Column:
    """Doubles as exact seconds. Most are milliseconds / 1000, whose digits can be found without printing them."""
    digits, is_exact = rounded_digits(doubles.values(), 3, Rounding.HALF_UP)
    if (is_exact & (digits / 1000 == doubles.values())).all():
        return decimals_of(digits, 3, doubles.valid())
    return convert_number(doubles, _SECONDS)


def _narrowed(whole: Numbers, target: DataType, source: Column) -> Column:
    return Column.from_numpy(target, whole.astype(target.arrow.to_pandas_dtype(), copy=False), source.valid())


def _from_decimal(numbers: Exact, target: DataType) -> Column:
    if target == BOOLEAN:
        return Column.from_numpy(target, numbers.digits != 0, numbers.valid)
    if target.is_floating:
        return convert_number(Column.from_numpy(DOUBLE, numbers.to_doubles(), numbers.valid), target)
    whole, limits = numbers.rescaled(0, Rounding.DOWN), np.iinfo(target.arrow.to_pandas_dtype())
    fits = None if whole.bound <= limits.max else (whole.digits >= limits.min) & (whole.digits <= limits.max)
    return Column.from_numpy(target, whole.wrapped().astype(limits.dtype), both(whole.valid, fits))


def _floating_to_decimal(column: Column, target: DecimalType) -> Column:
    """The digits that the number prints as, rounded."""

    def through_text(numbers: Column) -> Column:
        return parse_decimals(printed(numbers), target)

    if column.type == FLOAT:
        return through_text(column)
    digits, is_exact = rounded_digits(column.values(), target.scale, Rounding.HALF_UP)
    result = rescale(decimals_of(digits, target.scale, column.valid()), target)
    return patch_rows(result, ~is_exact, through_text, column)
