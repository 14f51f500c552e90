"""The types of arithmetic's results."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal

from hive_kernel.columns.decimals import narrowest_type
from hive_kernel.datatypes import DOUBLE, MAX_PRECISION, VOID, DecimalType
from hive_kernel.functions.coercion import as_decimal, common_type
from hive_kernel.functions.signatures import Argument, CallSite, Signature

DecimalRule = Callable[[DecimalType, DecimalType], DecimalType]
_LEAST_KEPT_SCALE = 6


def sum_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(max(_whole_digits(left), _whole_digits(right)) + 1, max(left.scale, right.scale))


def product_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(_whole_digits(left) + _whole_digits(right) + 1, left.scale + right.scale)


def quotient_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(_whole_digits(left) + right.scale, max(_LEAST_KEPT_SCALE, left.scale + right.precision + 1))


def remainder_type(left: DecimalType, right: DecimalType) -> DecimalType:
    return _fitted(min(_whole_digits(left), _whole_digits(right)), max(left.scale, right.scale))


def modulus_type(left: DecimalType, right: DecimalType) -> DecimalType:
    scale = max(left.scale, right.scale)
    return DecimalType(min(max(_whole_digits(left), _whole_digits(right)) + scale, MAX_PRECISION), scale)


def numeric_signature(call: CallSite, rule: DecimalRule) -> Signature:
    """The wider operand's type, where text and NULL count as DOUBLE; for decimals, what `rule` says."""
    call.require_count(2, 2, 10014)
    for position, type_ in enumerate(call.types):
        if not type_.is_primitive:
            raise call.wrong_type(position, "a number")
    shared = common_type(DOUBLE if type_.is_text or type_ == VOID else type_ for type_ in call.types)
    if shared is None or not shared.is_numeric:
        raise call.wrong_arguments()
    return decimal_signature(call, rule) if isinstance(shared, DecimalType) else Signature([shared] * 2, shared)


def decimal_signature(call: CallSite, rule: DecimalRule) -> Signature:
    """The operands stay as they are, since exact arithmetic reads integers and decimals alike."""
    return Signature(call.types, rule(*map(_operand_type, call.arguments)))


def _operand_type(argument: Argument) -> DecimalType:
    """A constant counts only the digits that it has."""
    if argument.constant is None or argument.constant.has_nulls:
        return as_decimal(argument.type)
    return narrowest_type(Decimal(argument.constant.value))


def _whole_digits(type_: DecimalType) -> int:
    return type_.precision - type_.scale


def _fitted(whole_digits: int, scale: int) -> DecimalType:
    """Past 38 digits, those after the point give way, down to six."""
    scale = min(scale, max(MAX_PRECISION - whole_digits, _LEAST_KEPT_SCALE))
    return DecimalType(min(whole_digits + scale, MAX_PRECISION), scale)
