"""Predicates: comparisons, IN, tests for NULL, and AND, OR and NOT."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import can_cast, cast, cast_quietly, check_time_cast
from hive_kernel.compute.casts.notices import check_comparison
from hive_kernel.compute.casts.parsing import parse_floating
from hive_kernel.compute.columns import comparing
from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.comparing import EQUAL, compare
from hive_kernel.compute.columns.keys import as_integers, encode_column
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.functions.coercion import comparison_type, matching_type
from hive_kernel.compute.functions.registry import Branch, scalar
from hive_kernel.compute.functions.signatures import ANYTHING, PRIMITIVE, Argument, CallSite, Signature, takes
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BOOLEAN,
    DOUBLE,
    FLOAT,
    INT,
    MAX_CHAR_LENGTH,
    STRING,
    TIMESTAMP,
    VOID,
    BoundedText,
    DataType,
    DecimalType,
)
from hive_kernel.core.settings import Settings
from hive_kernel.core.tuning import tuning
from hive_kernel.core.versions import CONDITIONS_ARE_CAST, IN_TAKES_MIXED_CONSTANTS, NESTED_VALUES_COMPARE

# If fewer than one row in this many is undecided, selecting those costs less than even a cheap test of all rows.
_SHORT_CIRCUIT_RATIO = 30

_INTEGER = re.compile(r"[+-]?\d{1,19}", re.ASCII)
# What Commons Lang's `isNumber` takes. Without a point, a leading zero means octal.
_JAVA_NUMBER = re.compile(
    r"[+-]?(0[xX][\da-fA-F]+|0[0-7]*|(?!0\d[^.]*$)(\d+[lL]|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?))", re.ASCII
)

_ANY_VALUE = takes(ANYTHING, returns=BOOLEAN)


def require_conditions(call: CallSite, positions: Iterable[int], code: int = 10016) -> None:
    for position in positions:
        if call.arguments[position].type not in (BOOLEAN, VOID):
            raise call.wrong_type(position, "a condition (boolean)", code)


def is_condition(type_: DataType, settings: Settings) -> bool:
    """Whether WHERE, AND, OR and NOT take a value of this type."""
    return type_ in (BOOLEAN, VOID) or ((type_.is_numeric or type_.is_text) and settings.has(CONDITIONS_ARE_CAST))


def _conditions(call: CallSite) -> Signature:
    call.require_count(*((1, 1) if call.name == "not" else (2, None)))
    refused = [at for at, type_ in enumerate(call.types) if not is_condition(type_, call.settings)]
    require_conditions(call, refused, 10014 if call.settings.has(CONDITIONS_ARE_CAST) else 10016)
    return Signature([BOOLEAN] * len(call.arguments), BOOLEAN)


def _kleene(conditions: Sequence[Branch], length: int, decisive: bool) -> Column:
    """Three-valued AND (false is `decisive`) or OR. Each condition is evaluated only on rows still undecided."""
    result = conditions[0]()
    for condition in conditions[1:]:
        undecided = ~result.values() if decisive else result.values()
        if not decisive and (known := result.valid()) is not None:
            undecided = undecided | ~known
        if condition.is_cheap and (
            length < tuning.min_rows_to_short_circuit or _SHORT_CIRCUIT_RATIO * np.count_nonzero(undecided) > length
        ):
            other = condition()
        else:
            other = _on_rows(condition, np.flatnonzero(undecided), length)
        if result.has_nulls or other.has_nulls:
            result = Column(BOOLEAN, (pc.or_kleene if decisive else pc.and_kleene)(result.array, other.array))
        else:
            result = Column.from_numpy(
                BOOLEAN, (np.logical_or if decisive else np.logical_and)(result.values(), other.values())
            )
    return result


def _on_rows(condition: Branch, rows: Indices, length: int) -> Column:
    """The condition on these rows, and false on the others."""
    answers, results, known = condition(rows), np.zeros(length, np.bool_), None
    results[rows] = answers.values()
    if answers.has_nulls:
        known = np.ones(length, np.bool_)
        known[rows] = answers.valid()
    return Column.from_numpy(BOOLEAN, results, known)


@scalar("and", _conditions, lazy=True, usage="a AND b", example=("true AND NULL", "NULL"))
def and_(*conditions: Branch, length: int) -> Column:
    """False if any condition is false; otherwise NULL if any is NULL; otherwise true."""
    return _kleene(conditions, length, decisive=False)


@scalar("or", _conditions, lazy=True, usage="a OR b", example=("true OR NULL", "true"))
def or_(*conditions: Branch, length: int) -> Column:
    """True if any condition is true; otherwise NULL if any is NULL; otherwise false."""
    return _kleene(conditions, length, decisive=True)


@scalar("not !", _conditions, usage="NOT a", example=("NOT 1 = 2", "true"))
def not_(condition: Column) -> Column:
    """True for false and false for true; NULL stays NULL."""
    return Column(BOOLEAN, pc.invert(condition.array))


def compared_in(call: CallSite, first: int, second: int) -> DataType:
    """The type in which two of a call's arguments are compared."""
    left, right = PRIMITIVE.type_at(call, first), PRIMITIVE.type_at(call, second)
    if (shared := comparison_type(left, right)) is None:
        raise call.wrong_arguments(f"{left} cannot be compared with {right}")
    return shared


def _pair(call: CallSite) -> Signature:
    call.require_count(2, 2)
    left, right = call.arguments
    if not (left.type.is_primitive and right.type.is_primitive) and call.settings.has(NESTED_VALUES_COMPARE):
        if left.type != right.type or call.name not in ("=", "<>", "<=>"):
            raise call.wrong_arguments(f"{call.name} cannot compare {left.type} with {right.type}")
        return Signature(call.types, BOOLEAN)
    shared = compared_in(call, 0, 1)
    if left.type != right.type:
        shared = column_type_for(left, right) or column_type_for(right, left) or shared
    return Signature(call.types if _would_round(call, shared) else [shared, shared], BOOLEAN)


def _would_round(call: CallSite, shared: DataType) -> bool:
    """Whether 38 digits are too few for all the arguments, which then are compared as they are."""
    scales = [type_.scale for type_ in call.types if isinstance(type_, DecimalType)]
    return isinstance(shared, DecimalType) and shared.scale < max(scales) and VOID not in call.types


def column_type_for(column: Argument, other: Argument) -> DataType | None:
    """Hive reads a literal that is compared with a column in that column's type, where it can."""
    if not column.is_column or other.constant is None or other.constant.has_nulls:
        return None
    if not (other.is_written or other.type.is_integral):  # An integer compares alike in either type.
        return None
    type_ = column.type
    if type_.is_integral and (other.type.is_integral or other.type == STRING):
        text, limit = str(other.constant.value), 2 ** (type_.arrow.bit_width - 1)
        return type_ if _INTEGER.fullmatch(text) and -limit <= int(text) < limit else None
    if type_ == FLOAT and (other.type.is_numeric or other.type == STRING):
        return type_
    if isinstance(type_, BoundedText) and type_.name == "char" and other.type == STRING:
        length = max(type_.length, len(other.constant.value))
        return BoundedText("char", length) if length <= MAX_CHAR_LENGTH else None
    return None


def is_never_equal(column: Argument, other: Argument, context: Context) -> bool:
    """Hive replaces `number_column = 'x'` with FALSE, even where the column is NULL."""
    if not (column.is_column and other.is_written and other.type == STRING and other.constant is not None):
        return False
    if column.type.is_floating:
        is_read = not cast_quietly(other.constant, column.type, context).has_nulls
    else:
        is_read = not column.type.is_integral or column_type_for(column, other) is not None
    return not (is_read or _JAVA_NUMBER.fullmatch(other.constant.value))


@scalar("= ==", _pair, usage="a = b", example=("1 = '1.0'", "true"))
def equal(left: Column, right: Column) -> Column:
    """Whether two values are equal; NULL if either is NULL."""
    return compare(comparing.EQUAL, left, right)


@scalar("<> !=", _pair, usage="a <> b", example=("'a' <> 'A'", "true"))
def unequal(left: Column, right: Column) -> Column:
    """Whether two values differ; NULL if either is NULL."""
    return compare(comparing.UNEQUAL, left, right)


@scalar("<=> is_not_distinct_from", _pair, usage="a <=> b", example=("NULL <=> NULL", "true"))
def same(left: Column, right: Column) -> Column:
    """Whether two values are equal or both NULL. It is never NULL itself."""
    result = equal(left, right)
    if not result.has_nulls:
        return result
    return Column(BOOLEAN, pc.coalesce(result.array, pc.and_(is_null(left).array, is_null(right).array)))


def _ordered(relation: comparing.Comparison, left: Column, right: Column, context: Context) -> Column:
    check_comparison(left, right, context)
    return compare(relation, left, right)


@scalar("<", _pair, usage="a < b", example=("'10' < '9'", "true"))
def less(left: Column, right: Column, *, context: Context) -> Column:
    """Whether the first value is less than the second. Strings compare byte by byte."""
    return _ordered(comparing.LESS, left, right, context)


@scalar("<=", _pair, usage="a <= b", example=("2 <= 2", "true"))
def at_most(left: Column, right: Column, *, context: Context) -> Column:
    """Whether the first value is less than the second or equal to it."""
    return _ordered(comparing.AT_MOST, left, right, context)


@scalar(">", _pair, usage="a > b", example=("10 > '9'", "true"))
def greater(left: Column, right: Column, *, context: Context) -> Column:
    """Whether the first value is greater than the second. A string beside a number is read as a number."""
    return _ordered(comparing.GREATER, left, right, context)


@scalar(">=", _pair, usage="a >= b", example=("1 >= 2", "false"))
def at_least(left: Column, right: Column, *, context: Context) -> Column:
    """Whether the first value is greater than the second or equal to it."""
    return _ordered(comparing.AT_LEAST, left, right, context)


def _range(call: CallSite) -> Signature:
    """Each end is compared in a type of its own; where the two differ, the kernel casts the value."""
    takes(PRIMITIVE, PRIMITIVE, PRIMITIVE)(call)
    low, high = compared_in(call, 0, 1), compared_in(call, 0, 2)
    for shared in low, high:
        check_time_cast(call.arguments[0].type, shared, call.settings)
    if low.name == high.name and (_would_round(call, low) or _would_round(call, high)):
        return Signature(call.types, BOOLEAN)
    return Signature([low if low == high else call.arguments[0].type, low, high], BOOLEAN)


@scalar("between", _range, usage="a BETWEEN low AND high", example=("3 BETWEEN 1 AND 3", "true"))
def between(value: Column, low: Column, high: Column, *, context: Context) -> Column:
    """Whether the value lies in a range, both ends included."""

    def beside(end: Column) -> Column:
        is_exact = all(type_.is_numeric and not type_.is_floating for type_ in (value.type, end.type))
        return value if is_exact else cast(value, end.type, context)

    above = at_least(beside(low), low, context=context).array
    below = at_most(beside(high), high, context=context).array
    if low.has_nulls or high.has_nulls or low.type != high.type:
        # Unlike AND, Hive gives NULL for an unknown lower end even where the upper one fails.
        return Column(BOOLEAN, pc.if_else(above, below, above))
    return Column(BOOLEAN, pc.and_(above, below))


@scalar("isnull", _ANY_VALUE, usage="a IS NULL", example=("'' IS NULL", "false"))
def is_null(value: Column) -> Column:
    """Whether the value is NULL."""
    if not value.has_nulls:
        return Column.constant(BOOLEAN, False, len(value))
    return Column(BOOLEAN, (as_integers(value) or value).array.is_null())


@scalar("isnotnull", _ANY_VALUE, usage="a IS NOT NULL", example=("NULL IS NOT NULL", "false"))
def is_not_null(value: Column) -> Column:
    """Whether the value is anything but NULL."""
    return not_(is_null(value)) if value.has_nulls else Column.constant(BOOLEAN, True, len(value))


def _truth_test(call: CallSite) -> Signature:
    (type_,), _ = takes(PRIMITIVE)(call)
    if not can_cast(type_, BOOLEAN):
        raise call.wrong_type(0, "boolean")
    return Signature([INT if type_.is_floating else BOOLEAN], BOOLEAN)  # Unlike CAST, these take 0.5 for false.


@scalar("istrue", _truth_test, example=("istrue(NULL)", "false"))
def is_true(condition: Column) -> Column:
    """Whether the condition is true. It is never NULL."""
    return Column.from_numpy(BOOLEAN, condition.values() != 0)


@scalar("isfalse", _truth_test, example=("isfalse(1 = 2)", "true"))
def is_false(condition: Column) -> Column:
    """Whether the condition is false. It is never NULL."""
    return Column.from_numpy(BOOLEAN, (condition.values() == 0) & is_not_null(condition).values())


@scalar("isnottrue", _truth_test, example=("isnottrue(NULL)", "true"))
def is_not_true(condition: Column) -> Column:
    """Whether the condition is false or NULL."""
    return not_(is_true(condition))


@scalar("isnotfalse", _truth_test, example=("isnotfalse(NULL)", "true"))
def is_not_false(condition: Column) -> Column:
    """Whether the condition is true or NULL."""
    return not_(is_false(condition))


def _list(call: CallSite) -> Signature:
    call.require_count(2, None)
    if (shared := matching_type(call.types, call.settings) or _type_for_times_and_numbers(call)) is None:
        items = ", ".join(map(str, dict.fromkeys(call.types[1:])))
        raise call.wrong_arguments(
            f"The arguments for IN should be the same type! Types are: {{{call.types[0]} IN ({items})}}"
        )
    if shared == DOUBLE and _has_words(call):
        shared = STRING
    return Signature([shared] * len(call.arguments), BOOLEAN)


def _type_for_times_and_numbers(call: CallSite) -> DataType | None:
    """A TIMESTAMP is compared as its seconds. A DATE, as text, equals no number."""
    others = {type_ for type_ in call.types if not type_.is_numeric}
    if not (all(type_.is_temporal for type_ in others) and call.settings.has(IN_TAKES_MIXED_CONSTANTS)):
        return None
    return DOUBLE if others == {TIMESTAMP} else STRING


def _has_words(call: CallSite) -> bool:
    """Whether a list of numbers has text that must be able to match without being a number."""
    value, *items = call.arguments
    if value.type.is_text:
        return any(_is_no_number(item) or (item.type.is_text and item.constant is None) for item in items)
    return any(map(_is_no_number, items)) and call.settings.has(IN_TAKES_MIXED_CONSTANTS)


def _is_no_number(item: Argument) -> bool:
    return item.type == STRING and item.constant is not None and parse_floating(item.constant, DOUBLE).has_nulls


@scalar("in", _list, usage="a IN (b, c, ...)", example=("2 IN (1, NULL)", "NULL"))
def is_in(value: Column, *items: Column) -> Column:
    """Whether the value equals one of the items. Where it equals none and one is NULL, so is the answer."""
    constants = [item.single for item in items if isinstance(item, Constant)]
    if len(constants) <= (1 if value.type.is_integral else tuning.max_in_list_compared) or value.type == VOID:
        answers = [compare(EQUAL, value, item).array for item in items]
    else:
        answers = [compare(EQUAL, value, item).array for item in items if not item.is_constant]
        answers.append(_in_set(value, constants))
    return Column(BOOLEAN, reduce(pc.or_kleene, answers))


def _in_set(value: Column, constants: Sequence[Column]) -> pa.Array:
    members = concatenate(constants)
    known = members.valid()
    found = _found(value, members if known is None else members.take(np.flatnonzero(known)))
    valid = value.valid()
    if known is not None:
        valid = found if valid is None else valid & found
    return Column.from_numpy(BOOLEAN, found, valid).array


def _found(value: Column, members: Column) -> Mask:
    if (integers := as_integers(value)) is not None and (wanted := as_integers(members)) is not None:
        return np.isin(integers.values(), wanted.values())
    if value.type.is_primitive:
        return Column(BOOLEAN, pc.is_in(value.array, members.array)).values()
    codes = encode_column(concatenate([value, members])).codes
    return np.isin(codes[: len(value)], codes[len(value) :])
