"""Arithmetic and bitwise operators. Integers wrap around when they overflow, and a decimal becomes NULL."""

from __future__ import annotations

import operator
from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.comparing import broadcastable, datums
from hive_kernel.compute.columns.decimals import Exact, calculate, narrowest_type, quotient
from hive_kernel.compute.columns.scaled import is_scaled
from hive_kernel.compute.columns.selection import Mask, both
from hive_kernel.compute.functions.coercion import as_decimal, common_type
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import Argument, CallSite, Signature, converting
from hive_kernel.compute.functions.temporal import arithmetic as temporal
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    DOUBLE,
    INT,
    MAX_PRECISION,
    SMALLINT,
    TINYINT,
    VOID,
    DataType,
    DecimalType,
)
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import DECIMAL_CONSTANTS_KEEP_SCALE, NULL_OPERAND_TAKES_OTHER_TYPE

DecimalRule = Callable[[DecimalType, DecimalType], DecimalType]
_MIN_SCALE = 6
_DIVISION_HINT = "DIV fails on a zero divisor, where / gives NULL. Write `a DIV nullif(b, 0)` for a NULL."


def sum_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(max(_whole_digits(left), _whole_digits(right)) + 1, max(left.scale, right.scale))


def product_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(_whole_digits(left) + _whole_digits(right) + 1, left.scale + right.scale)


def quotient_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(_whole_digits(left) + right.scale, max(_MIN_SCALE, left.scale + right.precision + 1))


def remainder_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(min(_whole_digits(left), _whole_digits(right)), max(left.scale, right.scale))


def modulus_type(left: DecimalType, right: DecimalType) -> DecimalType:
    scale = max(left.scale, right.scale)
    return DecimalType(min(max(_whole_digits(left), _whole_digits(right)) + scale, MAX_PRECISION), scale)


def _numeric_signature(call: CallSite, rule: DecimalRule) -> Signature:
    """The wider operand's type, where text counts as DOUBLE; for decimals, what `rule` says."""
    call.require_count(2, 2, 10014)
    for position, type_ in enumerate(call.types):
        if not type_.is_primitive:
            raise call.wrong_type(position, "a number")
    types = [DOUBLE if type_.is_text else type_ for type_ in call.types]
    if VOID in types:
        has_decimal = any(isinstance(type_, DecimalType) for type_ in types)
        if has_decimal or not call.settings.has(NULL_OPERAND_TAKES_OTHER_TYPE):
            types.append(DOUBLE)
    shared = common_type(types)
    if shared is None or not (shared.is_numeric or shared == VOID):
        raise call.wrong_arguments()
    return _decimal_signature(call, rule) if isinstance(shared, DecimalType) else Signature([shared] * 2, shared)


def _decimal_signature(call: CallSite, rule: DecimalRule) -> Signature:
    """The operands stay as they are, since exact arithmetic reads integers and decimals alike."""
    return Signature(call.types, rule(*(_operand_type(argument, call) for argument in call.arguments)))


def _operand_type(argument: Argument, call: CallSite) -> DecimalType:
    """A constant counts only the digits that it has, though in Hive 4 most count as their type does."""
    if argument.constant is None or argument.constant.has_nulls:
        return as_decimal(argument.type)
    is_added_to_column = call.name in ("+", "-") and not all(each.runs_as_constant for each in call.arguments)
    if not (argument.is_plain_integer or is_added_to_column) and call.settings.has(DECIMAL_CONSTANTS_KEEP_SCALE):
        return as_decimal(argument.type)
    return narrowest_type(Decimal(argument.constant.value))


def _whole_digits(type_: DecimalType) -> int:
    return type_.precision - type_.scale


def _fitted(whole_digits: int, scale: int) -> DecimalType:
    """Past 38 digits, the scale is reduced, but not below six."""
    scale = min(scale, max(MAX_PRECISION - whole_digits, _MIN_SCALE))
    return DecimalType(min(whole_digits + scale, MAX_PRECISION), scale)


# Arithmetic operators.


def _sum(call: CallSite) -> Signature:
    call.require_count(2, 2)
    if not any(type_.is_temporal or type_.is_interval for type_ in call.types):
        return _numeric_signature(call, sum_type)
    if (signature := temporal.signature(call)) is None:
        error = call.wrong_arguments()
        error.hint = "Move a date with date_add(day, 1) or day + INTERVAL '1' DAY."
        raise error
    return signature


@scalar("+", _sum, usage="a + b", example=("2147483647 + 1", "-2147483648"))
def add(left: Column, right: Column, *, returns: DataType, context: Context) -> Column:
    """The sum of two numbers, or a date or a time moved on by an interval."""
    if isinstance(returns, DecimalType):
        return calculate(operator.add, left, right, returns)
    if returns.is_numeric:
        return Column(returns, pc.add(*datums(left, right)))
    return temporal.add(left, right, returns, context)


@scalar("-", _sum, usage="a - b", example=("1.5 - 2", "-0.5"))
def subtract(left: Column, right: Column, *, returns: DataType, context: Context) -> Column:
    """The difference of two numbers or two times, or a date or a time moved back by an interval."""
    if isinstance(returns, DecimalType):
        return calculate(operator.sub, left, right, returns)
    if returns.is_numeric:
        return Column(returns, pc.subtract(*datums(left, right)))
    return temporal.subtract(left, right, returns, context)


@scalar("*", lambda call: _numeric_signature(call, product_type), usage="a * b", example=("1.25 * 3", "3.75"))
def multiply(left: Column, right: Column, *, returns: DataType) -> Column:
    """The product of two numbers. That of decimals is NULL where it would have more than 38 digits."""
    if isinstance(returns, DecimalType):
        return calculate(operator.mul, left, right, returns)
    return Column(returns, pc.multiply(*datums(left, right)))


def _quotient(call: CallSite) -> Signature:
    signature = _numeric_signature(call, quotient_type)
    if signature.returns.is_integral and call.settings.get("hive.compat") in ("0.13", "latest"):
        return _decimal_signature(call, quotient_type)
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


@scalar("% mod", lambda call: _numeric_signature(call, remainder_type), usage="a % b", example=("-7 % 3", "-1"))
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


@scalar("pmod", lambda call: _numeric_signature(call, modulus_type), example=("pmod(-7, 3)", "2"))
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


# Bitwise operators and functions.


def _integers(call: CallSite) -> Signature:
    shared = common_type(call.types)
    type_ = shared if shared is not None and shared.is_integral else BIGINT
    return converting([type_] * (1 if call.name == "~" else 2), type_)(call)


@scalar("&", _integers, usage="a & b", example=("12 & 10", "8"))
def bitwise_and(left: Column, right: Column) -> Column:
    """The bits that are set in both integers."""
    return Column(left.type, pc.bit_wise_and(*datums(left, right)))


@scalar("|", _integers, usage="a | b", example=("12 | 10", "14"))
def bitwise_or(left: Column, right: Column) -> Column:
    """The bits that are set in either integer."""
    return Column(left.type, pc.bit_wise_or(*datums(left, right)))


@scalar("^", _integers, usage="a ^ b", example=("12 ^ 10", "6"))
def bitwise_xor(left: Column, right: Column) -> Column:
    """The bits that are set in exactly one of the integers. For a power, use pow."""
    return Column(left.type, pc.bit_wise_xor(*datums(left, right)))


@scalar("~", _integers, usage="~a", example=("~12", "-13"))
def bitwise_not(integer: Column) -> Column:
    """The integer with every bit flipped."""
    return Column(integer.type, pc.bit_wise_not(integer.array))


def _shift(call: CallSite) -> Signature:
    call.refuse_ambiguous_null()
    type_: DataType = INT if call.types[:1] in ([TINYINT], [SMALLINT], [INT]) else BIGINT
    return converting([type_, INT], type_)(call)


def _distances(integer: Column, places: Column) -> Numbers:
    """Java reads only the low five bits of an INT's shift, and six of a BIGINT's."""
    width: int = integer.type.arrow.bit_width
    return broadcastable(places) & (width - 1)


@scalar("shiftleft", _shift, example=("shiftleft(3, 2)", "12"))
def shift_left(integer: Column, places: Column) -> Column:
    """The bits moved left, with zeros coming in."""
    shifted = integer.values() << _distances(integer, places)
    return Column.from_numpy(integer.type, shifted, valid_in_all(integer, places))


@scalar("shiftright", _shift, example=("shiftright(-8, 1)", "-4"))
def shift_right(integer: Column, places: Column) -> Column:
    """The bits moved right, keeping the sign."""
    shifted = integer.values() >> _distances(integer, places)
    return Column.from_numpy(integer.type, shifted, valid_in_all(integer, places))


@scalar("shiftrightunsigned", _shift, example=("shiftrightunsigned(-8, 28)", "15"))
def shift_right_unsigned(integer: Column, places: Column) -> Column:
    """The bits moved right, with zeros coming in."""
    values = integer.values()
    shifted = values.view(f"u{values.itemsize}") >> _distances(integer, places).astype(np.uint8)
    return Column.from_numpy(integer.type, shifted.view(values.dtype), valid_in_all(integer, places))
