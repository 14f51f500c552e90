"""Arithmetic. Integers wrap round when they overflow, and a decimal that overflows is NULL."""

from __future__ import annotations

import operator

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers, valid_in_all
from hive_kernel.columns.comparing import broadcastable, datums
from hive_kernel.columns.decimals import Exact, calculated, quotient
from hive_kernel.columns.masks import both
from hive_kernel.columns.scaled import is_scaled
from hive_kernel.columns.selection import Mask
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, DOUBLE, VOID, DataType, DecimalType
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.operators import result_types
from hive_kernel.functions.operators.result_types import decimal_signature, numeric_signature
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature, converting
from hive_kernel.functions.temporal import arithmetic as temporal

_DIVISION_HINT = "DIV fails on a zero divisor, where / gives NULL. Write `a DIV nullif(b, 0)` for a NULL."


def _sum(call: CallSite) -> Signature:
    call.require_count(2, 2)
    if not any(type_.is_temporal or type_.is_interval for type_ in call.types):
        return numeric_signature(call, result_types.sum_type)
    if (signature := temporal.signature(call)) is None:
        error = call.wrong_arguments()
        error.hint = "Move a date with date_add(day, 1) or day + INTERVAL '1' DAY."
        raise error
    return signature


@scalar("+", _sum, usage="a + b", example=("2147483647 + 1", "-2147483648"))
def add(left: Column, right: Column, *, returns: DataType, context: Context) -> Column:
    """The sum of two numbers, or a date or a time moved on by an interval."""
    if isinstance(returns, DecimalType):
        return calculated(operator.add, left, right, returns)
    if returns.is_numeric:
        return Column(returns, pc.add(*datums(left, right)))
    return temporal.add(left, right, returns, context)


@scalar("-", _sum, usage="a - b", example=("1.5 - 2", "-0.5"))
def subtract(left: Column, right: Column, *, returns: DataType, context: Context) -> Column:
    """The difference of two numbers or two times, or a date or a time moved back by an interval."""
    if isinstance(returns, DecimalType):
        return calculated(operator.sub, left, right, returns)
    if returns.is_numeric:
        return Column(returns, pc.subtract(*datums(left, right)))
    return temporal.subtract(left, right, returns, context)


@scalar(
    "*", lambda call: numeric_signature(call, result_types.product_type), usage="a * b", example=("1.25 * 3", "3.75")
)
def multiply(left: Column, right: Column, *, returns: DataType) -> Column:
    """The product of two numbers. That of decimals is NULL where it would have more than 38 digits."""
    if isinstance(returns, DecimalType):
        return calculated(operator.mul, left, right, returns)
    return Column(returns, pc.multiply(*datums(left, right)))


def _quotient(call: CallSite) -> Signature:
    signature = numeric_signature(call, result_types.quotient_type)
    if signature.returns.is_integral and call.settings.get("hive.compat") in ("0.13", "latest"):
        return decimal_signature(call, result_types.quotient_type)
    return signature if isinstance(signature.returns, DecimalType) else Signature([DOUBLE] * 2, DOUBLE)


@scalar("/", _quotient, usage="a / b", example=("7 / 2", "3.5"))
def divide(dividend: Column, divisor: Column, *, returns: DataType) -> Column:
    """The quotient, with its fraction even for two integers; NULL for a zero divisor."""
    if isinstance(returns, DecimalType):
        return quotient(dividend, divisor, returns)
    divisors, valid = _usable_divisors(dividend, divisor)
    with np.errstate(all="ignore"):
        return Column.from_numpy(DOUBLE, dividend.values() / divisors, valid)


def _whole_quotient(call: CallSite) -> Signature:
    signature = converting([BIGINT, BIGINT], BIGINT)(call)
    dividend, divisor = (argument.constant and argument.constant.value for argument in call.arguments)
    if dividend is not None and divisor == 0:
        error = call.wrong_arguments("/ by zero")
        error.hint = _DIVISION_HINT
        raise error
    return signature


@scalar("div", _whole_quotient, usage="a DIV b", example=("-7 DIV 2", "-3"))
def whole_quotient(dividend: Column, divisor: Column) -> Column:
    """The quotient of two integers, without its fraction. A zero divisor fails the query."""
    divisors, usable = _usable_divisors(dividend, divisor)
    valid = valid_in_all(dividend, divisor)
    if usable is not None and not (usable if valid is None else usable == valid).all():
        raise ExecutionError("Unable to execute DIV: / by zero", hint=_DIVISION_HINT)
    return Column.from_numpy(BIGINT, _truncating_quotient(dividend, divisors), valid)


@scalar(
    "% mod", lambda call: numeric_signature(call, result_types.remainder_type), usage="a % b", example=("-7 % 3", "-1")
)
def remainder(dividend: Column, divisor: Column, *, returns: DataType) -> Column:
    """What is left after dividing, with the sign of the dividend; NULL for a zero divisor."""
    if isinstance(returns, DecimalType):
        return (Exact.of(dividend) % Exact.of(divisor)).to_column(returns, len(dividend))
    divisors, valid = _usable_divisors(dividend, divisor)
    with np.errstate(all="ignore"):
        if returns.is_integral and divisor.is_constant:
            # NumPy divides by one number with SIMD, but has no such way to a remainder.
            remainders = dividend.values() - _truncating_quotient(dividend, divisors) * divisors
        else:
            remainders = np.fmod(dividend.values(), divisors)
    return Column.from_numpy(returns, remainders, valid)


@scalar("pmod", lambda call: numeric_signature(call, result_types.modulus_type), example=("pmod(-7, 3)", "2"))
def positive_modulus(dividend: Column, divisor: Column, *, returns: DataType) -> Column:
    """What is left after dividing, with the sign of the divisor; NULL for a zero divisor."""
    if isinstance(returns, DecimalType):
        modulus = Exact.of(divisor)
        return ((Exact.of(dividend) % modulus + modulus) % modulus).to_column(returns, len(dividend))
    divisors, valid = _usable_divisors(dividend, divisor)
    # Java adds TINYINTs and SMALLINTs as INTs, so only wider sums wrap.
    wide = np.result_type(divisors, np.int32) if returns.is_integral else divisors.dtype
    with np.errstate(all="ignore"):
        shifted = np.add(np.fmod(dividend.values(), divisors), divisors, dtype=wide)
        return Column.from_numpy(returns, np.fmod(shifted, divisors).astype(divisors.dtype, copy=False), valid)


def _signed(call: CallSite) -> Signature:
    call.require_count(1, 1, 10014)
    (type_,) = call.types
    if type_.is_text and call.name == "negative":
        return Signature([DOUBLE], DOUBLE)
    if not (type_.is_numeric or type_.is_text or type_.is_interval or type_ == VOID):
        raise call.wrong_type(0, "a number or an interval")
    return Signature([type_], type_)


@scalar("negative", _signed, example=("negative(3)", "-3"))
def negative(number: Column) -> Column:
    """The number with its sign changed, which is also written `-number`."""
    if is_scaled(number.type):
        return (-Exact.of(number)).to_column(number.type, len(number))
    return number if number.type == VOID else Column(number.type, pc.negate(number.array))


@scalar("positive", _signed, example=("positive(-3)", "-3"))
def positive(number: Column) -> Column:
    """The number as it is, which is also written `+number`."""
    return number


def _usable_divisors(dividend: Column, divisor: Column) -> tuple[Numbers, Mask | None]:
    """The divisors with one in place of zero, and the rows that have a quotient."""
    divisors = broadcastable(divisor)
    valid = valid_in_all(dividend, divisor)
    if (usable := divisors != 0).all():
        return divisors, valid
    return np.where(usable, divisors, 1), both(valid, np.broadcast_to(usable, len(divisor)))


def _truncating_quotient(dividend: Column, divisors: Numbers) -> Numbers:
    """Java divides towards zero and NumPy downwards, which is the same where nothing is negative."""
    dividends = dividend.values()
    with np.errstate(over="ignore"):
        quotients: Numbers = dividends // divisors
    if dividend.bounds()[0] < 0 or (divisors < 0).any():
        quotients += ((dividends ^ divisors) < 0) & (quotients * divisors != dividends)
    return quotients
