"""The greatest and the least of several values, and a value's place among equal ranges."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import takewhile

import numpy as np

from hive_kernel.columns import comparing
from hive_kernel.columns.casts import can_cast
from hive_kernel.columns.column import Column, valid_in_all
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.masks import both, pick
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, DATE, DOUBLE, INT, STRING, VOID, DataType
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.coercion import common_type, comparison_type
from hive_kernel.functions.parameters import NUMBER, takes
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.functions.text_order import check_extreme_of_rows


def _contenders(call: CallSite) -> Signature:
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


def _extreme(beats: comparing.Relation, values: Sequence[Column]) -> Column:
    def better(best: Column, other: Column) -> Column:
        wins = comparing.compare(beats, other, best)
        return pick(wins, other, best)

    return reduce(better, values)


@scalar("greatest", _contenders, example=("greatest(1, 5, 3)", "5"))
def greatest(*values: Column, context: Context) -> Column:
    """The greatest of the values; NULL if any of them is NULL."""
    check_extreme_of_rows(values, context, greatest=True)
    return _extreme(comparing.GREATER, values)


@scalar("least", _contenders, example=("least('b', 'a', 'c')", "a"))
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
