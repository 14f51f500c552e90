"""A hash join's probe: finding the pairs of rows whose keys are equal and that meet the rest of the condition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.lazy import lazy
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.frames import Columns
from hive_kernel.executor.range_join import JoinInput, Range, RangePairs
from hive_kernel.planner.physical.nodes import HashJoinExec, Side

# Pairs that a range join finds must be put in order again, which costs as much as trying so many.
_COST_OF_A_RANGE_PAIR = 3
_MAX_PAIRS_AT_ONCE = 2**22
_PAIRS_PER_SAMPLED, _MIN_PAIRS_SAMPLED = 2**10, 2**9

# Rows of the probe side, or None for each of them once, and the build rows that they match.
Pairs = tuple[Indices | None, Indices]


class HashTable(NamedTuple):
    """The build side's rows, indexed by their keys."""

    node: HashJoinExec
    frame: pd.DataFrame
    index: HashIndex  # type: ignore[assignment]
    ranges: Sequence[Range]
    context: Context


class Probe:
    """A batch of the probe side, and the way to its matches that tries fewest pairs."""

    def __init__(self, table: HashTable, frame: pd.DataFrame, keys: Sequence[Column]) -> None:
        self.table, self.frame, self.keys = table, frame, keys
        self._residual, self._build_length = table.node.join.residual, len(table.frame)
        self._probe_columns, self._build_columns = Columns(frame), Columns(table.frame)
        self._in_ranges: RangePairs | None = None
        sorted_rows = self._build_length + len(frame)
        if table.ranges and self._equal_pairs > tuning.min_pairs_per_row_for_range_join * sorted_rows:
            in_ranges = RangePairs(table.ranges, self._inputs(), table.context)
            self._in_ranges = in_ranges if in_ranges.count * _COST_OF_A_RANGE_PAIR < self._equal_pairs else None

    def count_matches(self) -> int:
        """Exact if equal keys are the whole condition, else from a sample. Too few to matter may count as none."""
        tried = self._count_candidates()
        if self._residual is None:
            return tried
        if tried <= max(len(self.frame), tuning.min_pairs_to_estimate):
            return 0
        sampled = min(max(tried // _PAIRS_PER_SAMPLED, _MIN_PAIRS_SAMPLED), tuning.join_pairs_per_batch)
        one_in = max(tried // sampled, 1)
        # The trial must not use up the numbers of rand(seed), or give a notice.
        trial = replace(self.table.context, call_states={}, notices=[])
        return one_in * sum(len(self._meeting(self._residual, *pairs, trial)) for pairs in self._sample(one_in))

    def count_parts(self, pairs: int) -> int:
        """Into how many this batch can be cut, for each to try so many pairs and pay for sorting the build side."""
        to_repay_a_sort = tuning.min_pairs_per_row_for_range_join * self._build_length if self.table.ranges else 0
        return self._count_candidates() // max(pairs, to_repay_a_sort)

    def matches(self) -> Iterator[Pairs]:
        """The matching pairs, a batch at a time."""
        condition = self._residual
        if condition is not None and condition.is_deterministic and self._meets_few_rows():
            yield self._matches_of_each_build_row(condition)
            return
        for probe_rows, build_rows in self._candidates():
            check_cancelled()
            if condition is None:
                yield probe_rows, build_rows
                continue
            kept = self._meeting(condition, probe_rows, build_rows, self.table.context)
            yield kept if probe_rows is None else probe_rows.take(kept), build_rows.take(kept)

    def in_order(self, batches: Sequence[Pairs]) -> Pairs:
        """The batches as one, by probe row and then by build row."""
        probe_rows, build_rows = batches[0] if len(batches) == 1 else map(np.concatenate, zip(*batches, strict=True))
        if self._in_ranges is None or probe_rows is None:
            return probe_rows, build_rows
        bits = self._build_length.bit_length()
        packed = np.left_shift(probe_rows, bits, dtype=np.int64) | build_rows
        packed.sort()
        return packed >> bits, packed & ((1 << bits) - 1)

    @lazy
    def _equal_pairs(self) -> int:
        """How many pairs have equal keys; or none, where no row can have two."""
        return 0 if self.table.index.is_unique else self.table.index.count_pairs(self.keys)

    def _inputs(self) -> list[JoinInput]:
        context = self.table.context
        build = JoinInput(Evaluator(self._build_columns, self._build_length, context), self.table.index.columns)
        probe = JoinInput(Evaluator(self._probe_columns, len(self.frame), context), self.keys)
        return [build, probe] if self.table.node.build_side is Side.LEFT else [probe, build]

    def _count_candidates(self) -> int:
        return self._in_ranges.count if self._in_ranges else self._equal_pairs

    def _candidates(self) -> Iterator[Pairs]:
        if self._in_ranges is None:
            return self.table.index.pairs(self.keys, tuning.join_pairs_per_batch)
        return self._probe_first(self._in_ranges.in_batches(tuning.join_pairs_per_batch))

    def _sample(self, one_in: int) -> Iterable[Pairs]:
        if self._in_ranges is None:
            return [self.table.index.sample(self.keys, one_in)]
        return self._probe_first(self._in_ranges.sample(one_in))

    def _probe_first(self, batches: Iterable[Sequence[Indices]]) -> Iterator[Pairs]:
        build_side = self.table.node.build_side
        return ((pairs[build_side.other], pairs[build_side]) for pairs in batches)

    def _meeting(self, condition: Expr, probe_rows: Indices | None, build_rows: Indices, context: Context) -> Indices:
        """Which of these pairs meet it. Most do not, so only the columns that it reads are paired up."""
        columns = {}
        for side, rows in (self._probe_columns, probe_rows), (self._build_columns, build_rows):
            selection = None if rows is None else Selection(rows)
            for label in (field.label for field in condition.references if field.label in side):
                columns[label] = side[label] if selection is None else side[label].take(selection)
        return np.flatnonzero(Evaluator(columns, len(build_rows), context)(condition).values())

    def _meets_few_rows(self) -> bool:
        count, length = self._build_length, len(self.frame)
        are_few = 0 < count * tuning.min_probe_rows_per_constant <= length and count * length <= _MAX_PAIRS_AT_ONCE
        return are_few and not self.table.node.join.keys and self._in_ranges is None

    def _matches_of_each_build_row(self, condition: Expr) -> Pairs:
        """A second path: as constants, a few build rows make a join ON instr() or LIKE three times as fast."""
        length = len(self.frame)
        matches = np.empty((length, self._build_length), np.bool_)
        for row in range(self._build_length):
            check_cancelled()
            constants = {label: Constant(own.slice(row, row + 1), length) for label, own in self._build_columns.items()}
            evaluate = Evaluator({**self._probe_columns, **constants}, length, self.table.context)
            matches[:, row] = evaluate(condition).values()
        places = np.flatnonzero(matches)
        probe_rows = places // self._build_length
        return probe_rows, places - probe_rows * self._build_length
