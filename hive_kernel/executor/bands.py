"""Joins ON a range, such as `price BETWEEN low AND high`, without trying every pair.

One side's values are sorted, so that each row of the other side need meet only a run of them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.casts import cast_quietly
from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.key_index import runs_in_batches
from hive_kernel.columns.keys import encode_column
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.context import Context
from hive_kernel.datatypes import DOUBLE
from hive_kernel.expressions.building import conjuncts
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.expressions.nodes import Expr
from hive_kernel.planner.plan import Join


class End(NamedTuple):
    expression: Expr
    is_upper: bool


class Band(NamedTuple):
    """A value from one side of a join, and the ends from the other side that it must lie within."""

    side: int
    value: Expr
    ends: Sequence[End]

    def candidates(self, sides: Sequence[Evaluator], batch: int, context: Context) -> Iterator[Sequence[Indices]]:
        """Left and right rows, in no useful order: every pair that lies in the band, and some on its edges."""
        values, others = sides[self.side](self.value), sides[1 - self.side]
        order = sort_order([SortColumn(values)])
        if (valid := values.valid()) is not None:
            order = order[np.count_nonzero(~valid) :]
        starts, stops = np.zeros(others.length, np.int64), np.full(others.length, len(order))
        for expression, is_upper in self.ends:
            end = others(expression)
            rising, sought = _ranked(values.take(order), end, context)
            if is_upper:
                stops = np.minimum(stops, rising.searchsorted(sought, "right"))
            else:
                starts = np.maximum(starts, rising.searchsorted(sought))
            if (valid := end.valid()) is not None:
                stops *= valid
        for rows, places in runs_in_batches(np.arange(others.length), starts, np.maximum(stops - starts, 0), batch):
            yield (rows, order.take(places)) if self.side else (order.take(places), rows)


def band_of(join: Join) -> Band | None:
    """The narrowest that the join's condition gives: one with two ends, if there is one."""
    ends: dict[tuple[int, Expr], list[End]] = defaultdict(list)
    for lesser, greater in (pair for condition in conjuncts(join.residual) for pair in _ordered_pairs(condition)):
        for value, end in (lesser, End(greater, True)), (greater, End(lesser, False)):
            for side, own in enumerate(join.inputs):
                is_across = value.references <= own.field_set and not end.expression.references & own.field_set
                if is_across and value.references and end.expression.references:
                    ends[side, value].append(end)
    bands = [Band(side, value, its) for (side, value), its in ends.items()]
    return max(bands, key=lambda band: len({end.is_upper for end in band.ends}), default=None)


def _ordered_pairs(condition: Expr) -> list[Sequence[Expr]]:
    """Pairs of which the first is no greater than the second, wherever the condition is true."""
    operands, pairs = condition.operands, list[Sequence[Expr]]()
    if condition.is_call("<", "<="):
        pairs = [operands]
    elif condition.is_call(">", ">="):
        pairs = [operands[::-1]]
    elif condition.is_call("between"):
        pairs = [operands[1::-1], operands[::2]]
    return [pair for pair in pairs if condition.is_deterministic and _compare_as_they_sort(*pair)]


def _compare_as_they_sort(first: Expr, second: Expr) -> bool:
    return first.type == second.type or all(
        side.type.is_numeric and not side.type.is_floating for side in (first, second)
    )


def _ranked(values: Column, end: Column, context: Context) -> Sequence[Indices]:
    """Codes that compare as these do. Unlike types meet as doubles, which may tie but never change places."""
    both = [values, end] if values.type == end.type else [cast_quietly(each, DOUBLE, context) for each in (values, end)]
    return np.split(encode_column(concatenate(both), ordered=True).codes, [len(values)])
