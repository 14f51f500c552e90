"""Cutting numbers to so many digits, for `trunc`."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import Exact, Rounding, narrowest_type
from hive_kernel.datatypes import DataType, DecimalType
from hive_kernel.functions.signatures import CallSite

_WIDEST = DecimalType(38, 18)
_MOST_PLACES = 40
_SPLITTER = 2.0**27 + 1


def cut_decimal_type(call: CallSite) -> DecimalType:
    """Hive prints a constant's result with no zeros at its end, and a column's with 18 places."""
    constants = [argument.constant for argument in call.arguments if argument.constant is not None]
    if len(constants) < len(call.arguments) or any(constant.has_nulls for constant in constants):
        return _WIDEST
    cut = cut_number(constants[0], int(constants[1].value) if constants[1:] else 0, _WIDEST)
    return _WIDEST if cut.has_nulls else narrowest_type(cut.value)


def cut_number(numbers: Column, places: int, returns: DataType) -> Column:
    places = max(-_MOST_PLACES, min(places, _MOST_PLACES))
    if numbers.type.is_floating:
        doubles = _cut_doubles(numbers.values().astype(np.float64), places)
        return Column.from_numpy(numbers.type, doubles.astype(numbers.values().dtype), numbers.valid())
    if numbers.type.is_integral:
        values, unit = numbers.values(), 10 ** max(-places, 0)
        cut = values - np.fmod(values, unit) if unit <= np.iinfo(values.dtype).max else np.zeros_like(values)
        return Column.from_numpy(numbers.type, cut, numbers.valid())
    exact = Exact.of(numbers)
    return exact.rescaled(min(places, exact.scale), Rounding.DOWN).to_column(returns, len(numbers))


def _cut_doubles(values: Numbers, places: int) -> Numbers:
    """Hive cuts a double's exact binary value, so that 1.15, which is a little less, gives 1.14."""
    power = 10.0 ** abs(places)
    with np.errstate(all="ignore"):
        if places < 0:
            return np.where(np.isfinite(values), values - np.fmod(values, power), values)
        size = np.abs(values)
        product = size * power
        whole = np.floor(product)
        whole -= (whole == product) & (_rounding_error(size, power, product) < 0)
        return np.where(product < 2.0**53, np.copysign(whole / power, values) + 0.0, values)


def _rounding_error(values: Numbers, factor: float, products: Numbers) -> Numbers:
    """The exact products less the rounded ones, by Dekker's method."""
    high, factor_high = (each * _SPLITTER - (each * _SPLITTER - each) for each in (values, np.array(factor)))
    low, factor_low = values - high, factor - factor_high
    error: Numbers = high * factor_high - products + high * factor_low + low * factor_high + low * factor_low
    return error
