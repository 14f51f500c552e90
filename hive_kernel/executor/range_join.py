"""The range join: ON `price BETWEEN low AND high`, or ON one of several keys, without trying every pair.

One side's values are sorted, so that each row of the other side need meet only a run of them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.columns.column import Column, valid_in_all
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.hash_index import runs_in_batches, sample_of_runs
from hive_kernel.compute.columns.keys import Codes, combine, encode, encode_column
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DOUBLE
from hive_kernel.core.lazy import lazy
from hive_kernel.planner.logical.nodes import Join

_MAX_RANGES = 16  # Each is checked against all before it.


class End(NamedTuple):
    expression: Expr
    is_upper: bool


class Range(NamedTuple):
    """A value from one side of a join, and the ends from the other side that it must lie within."""

    side: int
    value: Expr
    ends: Sequence[End]


class JoinInput(NamedTuple):
    """One side's rows, and their keys, of which a NULL matches nothing."""

    evaluate: Evaluator
    keys: Sequence[Column]


class _Runs:
    """A range's values in order within each key, and for each row of the other side the run that it may match."""

    def __init__(self, range_: Range, sides: Sequence[JoinInput], context: Context) -> None:
        self._side, own, other = range_.side, sides[range_.side], sides[1 - range_.side]
        values = own.evaluate(range_.value)
        self._length, self._order = len(values), sort_order(list(map(SortColumn, [*own.keys, values])))
        if (valid := valid_in_all(*own.keys, values)) is not None:
            self._order = self._order[valid.take(self._order)]
        keys = encode(
            [concatenate([mine.take(self._order), theirs]) for mine, theirs in zip(own.keys, other.keys, strict=True)],
            ordered=True,
        )
        self._starts, self._stops = self._equal_runs(keys)
        for expression in dict.fromkeys(end.expression for end in range_.ends):
            end = other.evaluate(expression)
            starts, stops = self._equal_runs(
                combine([keys, _ranked(values.take(self._order), end, context)], ordered=True)
            )
            if End(expression, is_upper=True) in range_.ends:
                self._stops = np.minimum(self._stops, stops)
            if End(expression, is_upper=False) in range_.ends:
                self._starts = np.maximum(self._starts, starts)
            if (valid := end.valid()) is not None:
                self._stops *= valid
        self.sizes = np.maximum(self._stops - self._starts, 0)

    def _equal_runs(self, codes: Codes) -> tuple[Indices, Indices]:
        """Given the codes of the values in order and then of the other side, where each of those would stand."""
        rising, sought = np.split(codes.codes, [len(self._order)])
        return rising.searchsorted(sought), rising.searchsorted(sought, "right")

    def pairs(self, batch: int) -> Iterator[Sequence[Indices]]:
        return starmap(
            self._left_and_right, runs_in_batches(np.arange(len(self.sizes)), self._starts, self.sizes, batch)
        )

    def sample(self, one_in: int) -> Sequence[Indices]:
        rows, places = sample_of_runs(self.sizes, one_in)
        return self._left_and_right(rows, self._starts.take(rows) + places)

    def _left_and_right(self, rows: Indices, places: Indices) -> Sequence[Indices]:
        return (rows, self._order.take(places)) if self._side else (self._order.take(places), rows)

    def without_own(self, pairs: Sequence[Indices]) -> Sequence[Indices]:
        """Those that `pairs` does not give."""
        places, others = self._places.take(pairs[self._side]), pairs[1 - self._side]
        is_outside = (places < self._starts.take(others)) | (places >= self._stops.take(others))
        return [rows[is_outside] for rows in pairs]

    @lazy
    def _places(self) -> Indices:
        places = np.full(self._length, -1)
        places[self._order] = np.arange(len(self._order))
        return places


class RangePairs:
    """Every pair of equal keys in a range, and some on its edges."""

    def __init__(self, ranges: Sequence[Range], sides: Sequence[JoinInput], context: Context) -> None:
        self._runs = [_Runs(range_, sides, context) for range_ in ranges]
        self.count = sum(int(runs.sizes.sum()) for runs in self._runs)

    def in_batches(self, batch: int) -> Iterator[Sequence[Indices]]:
        """Left and right rows, each pair once, in no order."""
        return self._each_once(lambda runs: runs.pairs(batch))

    def sample(self, one_in: int) -> Iterator[Sequence[Indices]]:
        return self._each_once(lambda runs: [runs.sample(one_in)])

    def _each_once(self, pick: Callable[[_Runs], Iterable[Sequence[Indices]]]) -> Iterator[Sequence[Indices]]:
        for place, runs in enumerate(self._runs):
            for pairs in pick(runs):
                for earlier in self._runs[:place]:
                    pairs = earlier.without_own(pairs)
                yield pairs


def ranges_of(join: Join) -> Sequence[Range]:
    """Ranges of which every match lies in one: a single range, or one for each branch of an OR. None may be known."""
    if range_ := _narrowest(join.residual, join):
        return [range_]
    for condition in conjuncts(join.residual):
        if condition.is_call("or") and len(condition.operands) <= _MAX_RANGES:
            ranges = [range_ for branch in condition.operands if (range_ := _narrowest(branch, join))]
            if len(ranges) == len(condition.operands):
                return ranges
    return []


def _narrowest(conditions: Expr | None, join: Join) -> Range | None:
    """One with two ends, if there is one. Beside keys, one end spares too few pairs to pay for the sorting."""
    ends: dict[tuple[int, Expr], list[End]] = defaultdict(list)
    for lesser, greater in (pair for condition in conjuncts(conditions) for pair in _ordered_pairs(condition)):
        for value, end in (lesser, End(greater, True)), (greater, End(lesser, False)):
            for side, own in enumerate(join.inputs):
                is_across = value.references <= own.field_set and not end.expression.references & own.field_set
                if is_across and value.references and end.expression.references:
                    ends[side, value].append(end)
    ranges = [Range(side, value, its) for (side, value), its in ends.items()]
    closed = [range_ for range_ in ranges if len({end.is_upper for end in range_.ends}) == 2]
    return next(iter(closed or ([] if join.keys else ranges)), None)


def _ordered_pairs(condition: Expr) -> list[Sequence[Expr]]:
    """Pairs of which the first is no greater than the second, wherever the condition is true."""
    operands, pairs = condition.operands, list[Sequence[Expr]]()
    if condition.is_call("<", "<="):
        pairs = [operands]
    elif condition.is_call(">", ">="):
        pairs = [operands[::-1]]
    elif condition.is_call("=") and operands[0].type.is_primitive:
        pairs = [operands, operands[::-1]]
    elif condition.is_call("between"):
        pairs = [operands[1::-1], operands[::2]]
    return [pair for pair in pairs if condition.is_deterministic and _compare_as_they_sort(*pair)]


def _compare_as_they_sort(first: Expr, second: Expr) -> bool:
    return first.type == second.type or all(
        side.type.is_numeric and not side.type.is_floating for side in (first, second)
    )


def _ranked(values: Column, end: Column, context: Context) -> Codes:
    """Codes that compare as these do. Unlike types meet as doubles, which may tie but never change places."""
    both = [values, end] if values.type == end.type else [cast_quietly(each, DOUBLE, context) for each in (values, end)]
    return encode_column(concatenate(both), ordered=True)
