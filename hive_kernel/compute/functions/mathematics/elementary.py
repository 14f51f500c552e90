"""Powers, logarithms, trigonometry, random numbers, hashes, and the greatest and least of several values."""

from __future__ import annotations

import math
import secrets
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import takewhile
from typing import Any

import numpy as np

from hive_kernel.compute.casts import can_cast
from hive_kernel.compute.casts.notices import check_extreme_of_rows
from hive_kernel.compute.columns import comparing
from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.combining import pick
from hive_kernel.compute.columns.decimals import Exact, Rounding
from hive_kernel.compute.columns.selection import Mask, both
from hive_kernel.compute.functions.coercion import common_type, comparison_type
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import (
    NUMBER,
    NUMBER_OR_TEXT,
    CallSite,
    Signature,
    converting,
    method,
    takes,
)
from hive_kernel.compute.java.hashing import hive_hash
from hive_kernel.compute.java.random import JavaRandom
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BINARY, DATE, DOUBLE, INT, STRING, VOID, DataType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import ARC_OUTSIDE_DOMAIN_IS_NULL

# Powers, logarithms and trigonometry, all on doubles.

_ONE_DOUBLE = converting([DOUBLE], DOUBLE)
_OPERAND = NUMBER_OR_TEXT.cast_to(DOUBLE)
_FACTORIALS = np.array([math.factorial(number) for number in range(21)])


def _compute(function: Callable[..., Numbers], *columns: Column, outside: Mask | None = None) -> Column:
    """`function` of the columns' numbers; NULL where one of them is, or is `outside` the domain."""
    valid = valid_in_all(*columns)
    if outside is not None and outside.any():
        valid = both(valid, ~outside)
    with np.errstate(all="ignore"):
        return Column.from_numpy(DOUBLE, function(*(column.values() for column in columns)), valid)


@scalar("e", method(returns=DOUBLE), example=("e()", "2.718281828459045"))
def e(*, length: int) -> Column:
    """The base of natural logarithms."""
    return Column.constant(DOUBLE, math.e, length)


@scalar("pi", method(returns=DOUBLE), example=("pi()", "3.141592653589793"))
def pi(*, length: int) -> Column:
    """The ratio of a circle's circumference to its diameter."""
    return Column.constant(DOUBLE, math.pi, length)


@scalar("sqrt", _ONE_DOUBLE, example=("sqrt(16)", "4.0"))
def square_root(number: Column) -> Column:
    """The square root; NULL for a negative number."""
    return _compute(np.sqrt, number, outside=number.values() < 0)


@scalar("cbrt", takes(NUMBER.cast_to(DOUBLE), returns=DOUBLE), example=("cbrt(-8)", "-2.0"))
def cube_root(number: Column) -> Column:
    """The cube root."""
    return _compute(lambda numbers: _exact_cube_roots(numbers, np.cbrt(numbers)), number)


def _exact_cube_roots(numbers: Numbers, roots: Numbers) -> Numbers:
    """Some C libraries give 3.0000000000000004 for 27, where Java's root is exact."""
    whole = np.rint(roots)
    return np.where(whole * whole * whole == numbers, whole, roots)


@scalar("pow power", takes(_OPERAND, _OPERAND, returns=DOUBLE, count_code=10014), example=("pow(2, 10)", "1024.0"))
def power(base: Column, exponent: Column) -> Column:
    """`base` raised to the power `exponent`."""

    def as_in_java(bases: Numbers, exponents: Numbers) -> Numbers:
        if exponent.is_constant and exponent.value == 2:
            return bases * bases
        powers: Numbers = np.power(bases, exponents)
        if not np.isfinite(exponents).all():
            powers[(np.abs(bases) == 1) & ~np.isfinite(exponents)] = np.nan
        return powers

    return _compute(as_in_java, base, exponent)


@scalar("exp", _ONE_DOUBLE, example=("exp(0)", "1.0"))
def exponential(number: Column) -> Column:
    """e raised to this power."""
    return _compute(np.exp, number)


@scalar("ln", _ONE_DOUBLE, example=("ln(1)", "0.0"))
def natural_logarithm(number: Column) -> Column:
    """The logarithm to base e; NULL unless the number is above zero."""
    return _compute(np.log, number, outside=number.values() <= 0)


@scalar("log10", _ONE_DOUBLE, example=("log10(1000)", "3.0"))
def common_logarithm(number: Column) -> Column:
    """The logarithm to base 10; NULL unless the number is above zero."""
    return _compute(np.log10, number, outside=number.values() <= 0)


@scalar("log2", _ONE_DOUBLE, example=("log2(8)", "3.0"))
def binary_logarithm(number: Column) -> Column:
    """The logarithm to base 2; NULL unless the number is above zero."""
    return _compute(lambda numbers: np.log(numbers) / math.log(2), number, outside=number.values() <= 0)


@scalar("log", converting([DOUBLE, DOUBLE], DOUBLE, least=1), usage="log([base], number)", example=("log(2, 8)", "3.0"))
def logarithm(first: Column, second: Column | None = None) -> Column:
    """The logarithm to `base`, or to e; NULL unless the base is above 1 and the number above zero."""
    if second is None:
        return natural_logarithm(first)
    outside = (first.values() <= 1) | (second.values() <= 0)
    return _compute(lambda bases, numbers: np.log(numbers) / np.log(bases), first, second, outside=outside)


@scalar("factorial", (INT,), returns=BIGINT, example=("factorial(5)", "120"))
def factorial(number: Column) -> Column:
    """The product of the integers from 1 to this one; NULL unless it is from 0 to 20."""
    numbers = number.values()
    inside = (numbers >= 0) & (numbers < len(_FACTORIALS))
    return Column.from_numpy(BIGINT, _FACTORIALS.take(numbers, mode="clip"), both(number.valid(), inside))


@scalar("degrees", _ONE_DOUBLE, example=("degrees(pi())", "180.0"))
def degrees(radians: Column) -> Column:
    """An angle in radians, in degrees."""
    return _compute(lambda angles: angles * (180 / math.pi), radians)


@scalar("radians", _ONE_DOUBLE, example=("radians(180)", "3.141592653589793"))
def radians(degrees: Column) -> Column:
    """An angle in degrees, in radians."""
    return _compute(lambda angles: angles * (math.pi / 180), degrees)


@scalar("sin", _ONE_DOUBLE, example=("sin(0)", "0.0"))
def sine(radians: Column) -> Column:
    """The sine of an angle."""
    return _compute(np.sin, radians)


@scalar("cos", _ONE_DOUBLE, example=("cos(0)", "1.0"))
def cosine(radians: Column) -> Column:
    """The cosine of an angle."""
    return _compute(np.cos, radians)


@scalar("tan", _ONE_DOUBLE, example=("tan(0)", "0.0"))
def tangent(radians: Column) -> Column:
    """The tangent of an angle."""
    return _compute(np.tan, radians)


def _arc(function: Callable[..., Numbers], number: Column, context: Context) -> Column:
    outside = np.abs(number.values()) > 1 if context.settings.has(ARC_OUTSIDE_DOMAIN_IS_NULL) else None
    return _compute(function, number, outside=outside)


@scalar("asin", _ONE_DOUBLE, example=("asin(1)", "1.5707963267948966"))
def arc_sine(number: Column, *, context: Context) -> Column:
    """The angle that has this sine, in radians; outside -1 to 1, NaN in Hive 2.3 and NULL since."""
    return _arc(np.arcsin, number, context)


@scalar("acos", _ONE_DOUBLE, example=("acos(1)", "0.0"))
def arc_cosine(number: Column, *, context: Context) -> Column:
    """The angle that has this cosine, in radians; outside -1 to 1, NaN in Hive 2.3 and NULL since."""
    return _arc(np.arccos, number, context)


@scalar("atan", _ONE_DOUBLE, example=("atan(1)", "0.7853981633974483"))
def arc_tangent(number: Column) -> Column:
    """The angle that has this tangent, in radians."""
    return _compute(np.arctan, number)


@scalar("sinh", _ONE_DOUBLE, example=("sinh(0)", "0.0"))
def hyperbolic_sine(number: Column) -> Column:
    """The hyperbolic sine."""
    return _compute(np.sinh, number)


@scalar("cosh", _ONE_DOUBLE, example=("cosh(0)", "1.0"))
def hyperbolic_cosine(number: Column) -> Column:
    """The hyperbolic cosine."""
    return _compute(np.cosh, number)


@scalar("tanh", _ONE_DOUBLE, example=("tanh(0)", "0.0"))
def hyperbolic_tangent(number: Column) -> Column:
    """The hyperbolic tangent."""
    return _compute(np.tanh, number)


# Random numbers and hashes.


@scalar("rand", converting([BIGINT], DOUBLE, least=0), deterministic=False, example=("rand(7)", "0.7306990420600421"))
def random_fraction(seed: Column | None = None, *, length: int, state: dict[str, Any]) -> Column:
    """A random number from 0 up to 1 for each row. With a seed, the same sequence as Java's every time."""
    if not length:
        return Column.of(DOUBLE, [])
    if "random" not in state:
        state["random"] = JavaRandom(secrets.randbits(48) if seed is None else seed.value or 0)
    return Column.from_numpy(DOUBLE, state["random"].fractions(length))


def _any_values(call: CallSite) -> Signature:
    return Signature(call.types, INT)


@scalar("hash", _any_values, example=("hash('ab')", "3105"))
def java_hash(*values: Column, length: int, context: Context) -> Column:
    """The hash by which Hive 2 picks a row's bucket or reducer. An INT hashes to itself, and NULL to 0."""
    return Column.from_numpy(INT, hive_hash(values, zone=context.zone)) if values else Column.constant(INT, 0, length)


@scalar("murmur_hash", _any_values, example=("murmur_hash(1)", "1321152925"))
def murmur_hash(*values: Column, length: int, context: Context) -> Column:
    """The hash by which Hive 3 picks a row's bucket, in a table whose bucketing_version is 2."""
    return Column.from_numpy(INT, hive_hash(values, 2, context.zone)) if values else Column.constant(INT, 0, length)


# The greatest and the least of several values, and a value's place among equal ranges.


def _comparable_values(call: CallSite) -> Signature:
    call.require_count(2, None)

    def meet(left: DataType, right: DataType) -> DataType:
        shared = comparison_type(left, right) if left.is_primitive and right.is_primitive else None
        if shared is None:
            raise call.wrong_arguments(f"{call.name} takes primitive values that can be compared")
        if left == right or VOID not in (left, right) or shared.is_numeric:
            return shared
        if shared == BINARY or shared.is_interval:
            raise call.wrong_arguments(f"{call.name} would compare {shared} with NULL as a number")
        return STRING if shared.is_temporal else DOUBLE  # The result is NULL, but Hive gives it these types.

    shared = reduce(meet, call.types)
    if shared == DOUBLE and DATE in takewhile(lambda type_: type_ != VOID, call.types):  # Hive stops at a NULL.
        raise call.wrong_arguments(f"{call.name} would compare these as numbers, and a date is none")
    if not all(can_cast(type_, shared) for type_ in call.types):
        raise call.wrong_arguments(f"{call.name} would compare these as {shared}, to which one cannot be converted")
    return Signature([shared] * len(call.arguments), shared)


def _extreme(beats: comparing.Comparison, values: Sequence[Column]) -> Column:
    def better(best: Column, other: Column) -> Column:
        wins = comparing.compare(beats, other, best)
        return pick(wins, other, best)

    return reduce(better, values)


@scalar("greatest", _comparable_values, example=("greatest(1, 5, 3)", "5"))
def greatest(*values: Column, context: Context) -> Column:
    """The greatest of the values; NULL if any of them is NULL."""
    check_extreme_of_rows(values, context, greatest=True)
    return _extreme(comparing.GREATER, values)


@scalar("least", _comparable_values, example=("least('b', 'a', 'c')", "a"))
def least(*values: Column, context: Context) -> Column:
    """The least of the values; NULL if any of them is NULL."""
    check_extreme_of_rows(values, context, greatest=False)
    return _extreme(comparing.LESS, values)


def _histogram(call: CallSite) -> Signature:
    takes(NUMBER, NUMBER, NUMBER, NUMBER)(call)
    shared = common_type([INT, *call.types[:3]])
    assert shared is not None
    return Signature([shared, shared, shared, INT], INT)


@scalar("width_bucket", _histogram, example=("width_bucket(35, 0, 100, 10)", "4"))
def width_bucket(number: Column, start: Column, end: Column, count: Column) -> Column:
    """Which of `count` equal ranges from `start` to `end` holds the number: 0 before, `count` + 1 after."""
    valid = valid_in_all(number, start, end, count)
    unusable = both(valid, (count.values() <= 0) | comparing.compare(comparing.EQUAL, start, end).values())
    if unusable is not None and unusable.any():
        raise ExecutionError("width_bucket needs a count above zero, and a start and an end that differ")
    counts = count.values().astype(np.int64)
    if number.type.is_floating:
        numbers, starts, ends = (column.values().astype(np.float64) for column in (number, start, end))
        with np.errstate(all="ignore"):
            passed = np.nan_to_num(np.floor(counts * (numbers - starts) / (ends - starts)), nan=np.inf)
    else:
        origin = Exact.of(start)
        distance = (Exact.of(number) - origin) * Exact.of(count)
        passed = distance.divided(Exact.of(end) - origin, 0, Rounding.FLOOR).digits
    return Column.from_numpy(INT, (np.clip(passed, -1, counts) + 1).astype(np.int32), valid)
