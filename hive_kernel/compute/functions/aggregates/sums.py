"""count, sum and avg."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hive_kernel.compute.casts import cast
from hive_kernel.compute.columns.column import Column, valid_in_all
from hive_kernel.compute.columns.decimals import Exact
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.scaled import digits_of, quarters_of
from hive_kernel.compute.columns.selection import Indices, Selection, both
from hive_kernel.compute.functions.aggregates.reductions import (
    RowSets,
    counts,
    numeric_argument,
    require_count,
    totals,
    where_any,
    wrong_type,
)
from hive_kernel.compute.functions.registry import AggregateFunction, Kernel, Steps, aggregate
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.compute.functions.window_frames import Frames
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DOUBLE, MAX_PRECISION, DataType, DecimalType


def _count_rows(sets: RowSets, *values: Column) -> Sequence[Column]:
    return [Column.from_numpy(BIGINT, counts(sets, valid_in_all(*values)))]


def _add_counts(groups: Groups, counted: Column) -> Sequence[Column]:
    return [Column.from_numpy(BIGINT, totals(groups, counted.values()))]


COUNT = Steps(Kernel(_count_rows), Kernel(_add_counts), Kernel(lambda counted: counted))


@aggregate(
    "count",
    lambda call: Signature(call.types, BIGINT),
    steps=COUNT,
    slides=True,
    usage="count(*), count(value), count(DISTINCT value...)",
    example=("SELECT count(*), count(x) FROM (SELECT explode(array(1, NULL, 3)) AS x) t", "3\t2"),
)
def count(sets: RowSets, *values: Column) -> Column:
    """The number of rows; with arguments, of the rows where none of them is NULL."""
    return COUNT.at_once(sets, *values)


def _sum_values(sets: RowSets, value: Column) -> Column:
    """Each set's sum in the widest type of its kind: zero for no values, NULL where a decimal overflows."""
    if isinstance(value.type, DecimalType):
        return _exact_totals(sets, value).to_column(DecimalType(MAX_PRECISION, value.type.scale))
    return Column.from_numpy(DOUBLE if value.type.is_floating else BIGINT, totals(sets, value.values()))


def _exact_totals(sets: RowSets, value: Column) -> Exact:
    if 8 * sets.count < len(value) and digits_of(value) is None:
        return _long_totals(sets, value)
    exact = Exact.of(value)
    digits, bound = np.broadcast_to(exact.digits, len(value)), exact.bound * len(value)
    if bound < 2**63 or digits.dtype == object:
        return Exact(totals(sets, digits), exact.scale, bound)
    # The halves of 64-bit digits cannot overflow, and only their sums may need Python's integers.
    high, low = totals(sets, digits >> 32), totals(sets, digits & (2**32 - 1))
    bound = (int(np.abs(high + (low >> 32)).max(initial=0)) + 1) << 32
    if bound >= 2**63:
        high, low = high.astype(object), low.astype(object)
    return Exact((high << 32) + low, exact.scale, bound)


def _long_totals(sets: RowSets, value: Column) -> Exact:
    """128-bit digits a quarter at a time, so that only the sets' sums are Python's integers."""
    sums, valid = np.zeros(sets.count, object), value.valid()
    for quarter in quarters_of(value.array):
        sums = (sums << 32) + totals(sets, quarter if valid is None else quarter * valid).astype(object)
    return Exact(sums, value.type.arrow.scale, len(value) << 127)


def _partial_sum(sets: RowSets, value: Column, *, context: Context) -> Sequence[Column]:
    """The sums, and a count that is 0 only for a set with no value.

    Text that is not a number adds nothing but still counts, so that its sum is 0 and not NULL.
    """
    sums = _sum_values(sets, cast(value, DOUBLE, context) if value.type.is_text else value)
    numbers = digits_of(sums) if isinstance(sums.type, DecimalType) else sums
    if isinstance(sets, Groups) and numbers is not None and numbers.values().all():  # So each group has a value.
        return [sums, Column.from_numpy(BIGINT, np.ones(sets.count, np.int64))]
    return [sums, *_count_rows(sets, value)]


def _merge_sums(groups: Groups, total: Column, counted: Column) -> Sequence[Column]:
    merged = _sum_values(groups, total)
    if (valid_totals := total.valid()) is not None:
        overflowed = counts(groups, ~valid_totals) > 0
        merged = merged.take(Selection(np.where(overflowed, -1, np.arange(groups.count)), nullable=True))
    return [merged, *_add_counts(groups, counted)]


def _finish_sum(total: Column, counted: Column, *, returns: DataType) -> Column:
    if isinstance(returns, DecimalType):
        exact = Exact.of(total)
        return replace(exact, valid=both(exact.valid, where_any(counted.values()))).to_column(returns)
    return Column.from_numpy(returns, total.values(), where_any(counted.values()))


def _sum_typing(call: CallSite) -> Signature:
    require_count(call, 1)
    given = call.types[0] if call.types[0].is_text else numeric_argument(call, 0, or_text=True)
    if isinstance(given, DecimalType):
        return Signature([given], DecimalType(min(given.precision + 10, MAX_PRECISION), given.scale))
    return Signature([given], BIGINT if given.is_integral else DOUBLE)


SUM = Steps(Kernel(_partial_sum), Kernel(_merge_sums), Kernel(_finish_sum))


@aggregate(
    "sum",
    _sum_typing,
    steps=SUM,
    slides=True,
    example=("SELECT sum(x) FROM (SELECT explode(array(1, NULL, 3)) AS x) t", "4"),
)
def sum_(sets: RowSets, value: Column, *, returns: DataType, context: Context) -> Column:
    """The sum of the values that are not NULL, or NULL where there are none. Integers wrap at 64 bits."""
    total, counted = _partial_sum(sets, value, context=context)
    if isinstance(sets, Frames) and sets.is_streamed and value.has_nulls:
        counted = Column.from_numpy(BIGINT, _values_seen(sets, value))
    return _finish_sum(total, counted, returns=returns)


def _values_seen(frames: Frames, value: Column) -> Indices:
    """Once Hive's running total has met a value it is never NULL again: a frame of NULLs then sums to 0."""
    return counts(frames.so_far, value.valid()) * (frames.sizes() > 0)


def _sum_or_zero_typing(call: CallSite) -> Signature:
    require_count(call, 1)
    if call.types[0] != BIGINT:
        raise wrong_type(call, 0, "bigint type")
    return Signature([BIGINT], BIGINT)


@aggregate(
    "$sum0",
    _sum_or_zero_typing,
    steps=Steps(Kernel(_add_counts), COUNT.merge, COUNT.final),
    slides=True,
    example=("`$sum0`(cast(NULL AS BIGINT))", "0"),
)
def sum_or_zero(sets: RowSets, value: Column) -> Column:
    """The sum of BIGINT values, and 0 where there are none. Hive's optimizer adds up counts with it."""
    return _sum_values(sets, value)


def _sum_for_average(sets: RowSets, value: Column) -> Sequence[Column]:
    if not value.type.is_integral:
        return [_sum_values(sets, value), *_count_rows(sets, value)]
    # Hive averages integers as doubles, so they never wrap. Small ones add up the same as they are.
    small = max(map(abs, value.bounds())) * len(value) < 2**53
    sums = totals(sets, value.values() if small else value.values().astype(np.float64))
    return [Column.from_numpy(DOUBLE, sums.astype(np.float64, copy=False)), *_count_rows(sets, value)]


def _finish_average(total: Column, counted: Column, *, returns: DataType) -> Column:
    if isinstance(returns, DecimalType):
        return Exact.of(total).divided(Exact.of(counted), returns.scale).to_column(returns)
    sizes = counted.values()
    return Column.from_numpy(DOUBLE, total.values() / np.maximum(sizes, 1), where_any(sizes))


def average_type(given: DataType) -> DataType:
    if not isinstance(given, DecimalType):
        return DOUBLE
    more = min(4, MAX_PRECISION - given.precision)
    return DecimalType(given.precision + more, given.scale + more)


def _average_typing(call: CallSite) -> Signature:
    require_count(call, 1)
    given = numeric_argument(call, 0, or_text=True)
    return Signature([given], average_type(given))


AVERAGE = Steps(Kernel(_sum_for_average), Kernel(_merge_sums), Kernel(_finish_average), ("sum", "count"))
_OF_PARTS = AVERAGE._replace(partial=AVERAGE.merge)
# The average from sums and counts that a materialized view holds. No query can name it.
AVERAGE_OF_PARTS = AggregateFunction(
    name="avg",
    typing=_average_typing,
    kernel=Kernel(lambda *arguments, returns: _OF_PARTS.at_once(*arguments, returns=returns)),
    steps=_OF_PARTS,
)


@aggregate(
    "avg",
    _average_typing,
    steps=AVERAGE,
    slides=True,
    example=("SELECT avg(x) FROM (SELECT explode(array(1, NULL, 4)) AS x) t", "2.5"),
)
def average(sets: RowSets, value: Column, *, returns: DataType) -> Column:
    """The mean of the values that are not NULL: a DOUBLE, or for decimals a decimal with four more places."""
    mean = AVERAGE.at_once(sets, value, returns=returns)
    if isinstance(sets, Frames) and sets.is_streamed and returns == DOUBLE and value.has_nulls:
        zero_by_zero = np.where(counts(sets, value.valid()) > 0, mean.values(), np.nan)
        return Column.from_numpy(DOUBLE, zero_by_zero, where_any(_values_seen(sets, value)))
    return mean
