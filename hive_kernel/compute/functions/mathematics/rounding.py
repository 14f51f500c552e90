"""Rounding, truncation, absolute values and signs."""

from __future__ import annotations

import decimal
from functools import partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts.numbers import convert_number, truncated
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.decimals import Exact, Rounding, broadcast, narrowest_type, rescale
from hive_kernel.compute.columns.mapping import map_values, per_option
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import NUMBER_OR_TEXT, CallSite, Signature, converting
from hive_kernel.compute.java.numbers import rounded_digits, shifted
from hive_kernel.core.datatypes import BIGINT, DOUBLE, INT, MAX_PRECISION, STRING, VOID, DataType, DecimalType
from hive_kernel.core.versions import ROUND_TAKES_VARYING_PLACES, TRUNC_GIVES_PLACES_ASKED, TRUNC_NARROWS_CONSTANTS

# No double has a digit this far from the point, so more places change nothing.
_MAX_PLACES = 400
_PYTHON_ROUNDINGS = {Rounding.HALF_UP: decimal.ROUND_HALF_UP, Rounding.HALF_EVEN: decimal.ROUND_HALF_EVEN}

_WIDEST = DecimalType(38, 18)
_MAX_TRUNCATED_PLACES = 40
_SPLITTER = 2.0**27 + 1


def _number_type(call: CallSite) -> DataType:
    type_ = NUMBER_OR_TEXT.type_at(call, 0)
    return DOUBLE if type_.is_text else type_


def _rounded_type(type_: DecimalType, places: int) -> DecimalType:
    """Rounding up may need one more digit before the point."""
    whole_digits = type_.precision - type_.scale + (places < type_.scale)
    scale = min(max(places, 0), MAX_PRECISION)
    return DecimalType(min(whole_digits + scale, MAX_PRECISION), scale)


def _to_places(call: CallSite) -> Signature:
    call.require_count(1, 2)
    type_, places = _number_type(call), 0
    for argument in call.arguments[1:]:
        may_vary = argument.constant is None and argument.type.is_integral and not isinstance(type_, DecimalType)
        if may_vary and call.settings.has(ROUND_TAKES_VARYING_PLACES):
            continue
        if argument.constant is None or not (argument.type.is_integral or argument.type == VOID):
            raise call.wrong_type(1, "an integer constant")
        places = argument.constant.value or 0
        if not -(2**31) <= places < 2**31:
            raise call.wrong_arguments(f"{call.name.upper()} scale argument out of allowed range")
    returns = _rounded_type(type_, places) if isinstance(type_, DecimalType) else type_
    return Signature([type_, *call.types[1:]], returns)


@scalar("round", _to_places, example=("round(2.345, 2)", "2.35"))
def round_half_up(number: Column, places: Column | None = None, *, returns: DataType) -> Column:
    """The number to `places` digits after the point (before it, if negative). A half goes away from zero."""
    return _round(number, places, returns, Rounding.HALF_UP)


@scalar("bround", _to_places, example=("bround(2.5)", "2"))
def round_half_even(number: Column, places: Column | None = None, *, returns: DataType) -> Column:
    """Like round, but a half goes to the even neighbour, as bankers round."""
    return _round(number, places, returns, Rounding.HALF_EVEN)


def _round(number: Column, places: Column | None, returns: DataType, rounding: Rounding) -> Column:
    if returns == VOID or not len(number):
        return Column.constant(returns, None, len(number))
    at_places = partial(_round_at, returns=returns, rounding=rounding)
    return at_places(number, 0) if places is None else per_option(at_places, returns, number, places)


def _round_at(number: Column, places: int, returns: DataType, rounding: Rounding) -> Column:
    scale = min(max(places, -_MAX_PLACES), _MAX_PLACES)
    if returns.is_floating:
        return convert_number(_round_doubles(convert_number(number, DOUBLE), scale, rounding), returns)
    if returns.is_integral and scale >= 0:
        return number
    if isinstance(returns, DecimalType) and scale >= 0 and rounding is Rounding.HALF_UP:
        return rescale(number, returns)
    exact = Exact.of(number)
    rounded = exact.rescaled(min(scale, exact.scale), rounding)
    if isinstance(returns, DecimalType):
        return rounded.to_column(returns, len(number))
    whole = Column.from_numpy(BIGINT, rounded.rescaled(0).wrapped(), exact.valid)
    return broadcast(convert_number(whole, returns), len(number))


def _round_doubles(number: Column, scale: int, rounding: Rounding) -> Column:
    context = decimal.Context(prec=2 * _MAX_PLACES, rounding=_PYTHON_ROUNDINGS[rounding])
    unit = decimal.Decimal(f"1e{-scale}")

    def exactly(value: float) -> float:
        return float(context.quantize(decimal.Decimal(repr(value)), unit)) + 0.0

    values = number.values()
    digits, is_exact = rounded_digits(values, scale, rounding)
    # A double prints with at most 17 digits, so rounding further to the right leaves it as it is.
    kept = ~is_exact & ~(np.abs(values) < float(f"1e{17 - scale}"))
    # Adding zero turns -0.0 into 0.0, the only zero that Java's BigDecimal has.
    rounded = shifted(digits, -scale) + 0.0
    np.copyto(rounded, values, where=kept)
    result = Column.from_numpy(DOUBLE, rounded, number.valid())
    return patch_rows(result, ~(is_exact | kept), lambda rest: map_values(exactly, DOUBLE, rest), number)


def _to_integer(call: CallSite) -> Signature:
    call.require_count(1, 1, 10014)
    if isinstance(type_ := _number_type(call), DecimalType):
        return Signature([type_], DecimalType(min(type_.precision - type_.scale + 1, MAX_PRECISION), 0))
    return Signature([DOUBLE], BIGINT)


@scalar("floor", _to_integer, example=("floor(-2.1)", "-3"))
def floor(number: Column, *, returns: DataType) -> Column:
    """The greatest integer that is not above the number."""
    if isinstance(returns, DecimalType):
        return Exact.of(number).rescaled(0, Rounding.FLOOR).to_column(returns, len(number))
    return Column.from_numpy(BIGINT, truncated(np.floor(number.values()), np.int64), number.valid())


@scalar("ceil ceiling", _to_integer, example=("ceil(2.1)", "3"))
def ceiling(number: Column, *, returns: DataType) -> Column:
    """The least integer that is not below the number."""
    if isinstance(returns, DecimalType):
        return Exact.of(number).rescaled(0, Rounding.CEILING).to_column(returns, len(number))
    return Column.from_numpy(BIGINT, truncated(np.ceil(number.values()), np.int64), number.valid())


def _absolute_typing(call: CallSite) -> Signature:
    call.require_count(1, 1)
    (type_,) = call.types
    if not (type_.is_numeric or type_ == STRING):
        raise call.wrong_arguments(f"ABS only takes numbers and strings, got {type_}")
    if type_ != BIGINT and not isinstance(type_, DecimalType):
        type_ = INT if type_.is_integral else DOUBLE
    return Signature([type_], type_)


@scalar("abs", _absolute_typing, example=("abs(-3)", "3"))
def absolute(number: Column) -> Column:
    """The number without its sign."""
    if isinstance(number.type, DecimalType):
        return abs(Exact.of(number)).to_column(number.type, len(number))
    return Column(number.type, pc.abs(number.array))


def _sign(call: CallSite) -> Signature:
    if len(call.types) == 1 and call.types[0].name in ("decimal", "void"):
        return Signature([DecimalType() if call.types == [VOID] else call.types[0]], INT)
    return converting([DOUBLE], DOUBLE)(call)


@scalar("sign", _sign, example=("sign(-9)", "-1.0"))
def sign(number: Column, *, returns: DataType) -> Column:
    """1 for a positive number, 0 for zero, and otherwise -1."""
    if returns == INT:
        exact = Exact.of(number)
        return broadcast(Column.from_numpy(INT, np.sign(exact.digits).astype(np.int32), exact.valid), len(number))
    values = number.values()
    return Column.from_numpy(DOUBLE, np.where(values > 0, 1.0, -1.0) * (values != 0) + 0.0, number.valid())


def truncated_decimal_type(call: CallSite) -> DecimalType:
    if isinstance(type_ := call.types[0], DecimalType) and call.settings.has(TRUNC_GIVES_PLACES_ASKED):
        asked = call.arguments[1].constant if call.arguments[1:] else None
        whole_digits = type_.precision - type_.scale
        scale = min(max(int(asked.value or 0) if asked is not None else 0, 0), MAX_PRECISION - whole_digits)
        return DecimalType(max(whole_digits + scale, 1), scale)
    if not call.settings.has(TRUNC_NARROWS_CONSTANTS):
        return _WIDEST
    constants = [argument.constant for argument in call.arguments if argument.constant is not None]
    if len(constants) < len(call.arguments) or any(constant.has_nulls for constant in constants):
        return _WIDEST
    cut = truncate_number(constants[0], int(constants[1].value) if constants[1:] else 0, _WIDEST)
    return _WIDEST if cut.has_nulls else narrowest_type(cut.value)


def truncate_number(numbers: Column, places: int, returns: DataType) -> Column:
    places = max(-_MAX_TRUNCATED_PLACES, min(places, _MAX_TRUNCATED_PLACES))
    if numbers.type.is_floating:
        doubles = _truncate_doubles(numbers.values().astype(np.float64), places)
        return Column.from_numpy(numbers.type, doubles.astype(numbers.values().dtype), numbers.valid())
    if numbers.type.is_integral:
        values, unit = numbers.values(), 10 ** max(-places, 0)
        cut = values - np.fmod(values, unit) if unit <= np.iinfo(values.dtype).max else np.zeros_like(values)
        return Column.from_numpy(numbers.type, cut, numbers.valid())
    exact = Exact.of(numbers)
    return exact.rescaled(min(places, exact.scale), Rounding.DOWN).to_column(returns, len(numbers))


def _truncate_doubles(values: Numbers, places: int) -> Numbers:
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
