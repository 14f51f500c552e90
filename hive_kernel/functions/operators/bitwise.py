"""Operators and functions on the bits of integers."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers, valid_in_all
from hive_kernel.columns.comparing import broadcastable, datums
from hive_kernel.datatypes import BIGINT, INT, SMALLINT, TINYINT, DataType
from hive_kernel.functions.coercion import common_type
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature, converting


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
