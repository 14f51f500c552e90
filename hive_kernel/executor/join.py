"""The hash join: the build side is indexed by its keys, and the probe side is looked up in it a batch at a time.

If the build side does not fit in memory, both sides are spilled by their keys, and joined part by part.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column, valid_in_all
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.keys import densify, encode
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.datatypes import BIGINT, BOOLEAN
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.lazy import lazy
from hive_kernel.core.memory import OutputEstimate, reserve
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import (
    Columns,
    between,
    empty_frame,
    null_frame,
    only,
    side_by_side,
    stack,
    take,
    where,
    with_null_row,
)
from hive_kernel.executor.hive_array import HiveArray
from hive_kernel.executor.join_keys import BuildKeys, as_integers
from hive_kernel.executor.join_probe import HashTable, Pairs, Probe
from hive_kernel.executor.output_guard import Counted, OutputGuard
from hive_kernel.executor.range_join import ranges_of
from hive_kernel.executor.spilling import Held, SpilledRows, blaming_one_key, hold, kept, keyed, shuffle
from hive_kernel.planner.logical.nodes import Join, JoinKey, SortKey
from hive_kernel.planner.physical.nodes import HashJoinExec, Side
from hive_kernel.sql.tree import JoinKind

_BYTES_TO_FIND_A_KEY = 40


@operator(HashJoinExec)
def run_join(node: HashJoinExec, execution: Execution) -> Sequence[Batch]:
    def probe(execution: Execution) -> Sequence[Batch]:
        return execution.batches(node.inputs[node.build_side.other])

    if not node.join.keys:
        return _HashJoin(node, execution, execution.frame(node.inputs[node.build_side])).batches(probe)
    if (build := hold(execution.batches(node.inputs[node.build_side]), execution)).fits:
        return _HashJoin(node, execution, build.whole(execution)).batches(probe, may_spill=True)
    first, *others = probe(execution)
    return _spilled(node, build, Held([first()], others, fits=False), execution)


def _spilled(node: HashJoinExec, build: Held, probe: Held, execution: Execution) -> Sequence[Batch]:
    join, held = node.join, (build, probe) if node.build_side is Side.LEFT else (probe, build)
    left, right = (
        keyed(held[side], [SortKey((key.left, key.right)[side]) for key in join.keys], execution) for side in Side
    )
    keys = tuple(map(JoinKey, left.fields, right.fields, (key.null_safe for key in join.keys)))
    node = replace(node, join=replace(join, keys=keys), runtime_filters=())
    batches: list[Batch] = []
    for sides, is_one_large_key in shuffle([left, right], execution, ordered=False):
        if is_one_large_key:
            batches += _of_one_key(node, sides, (left.fields, right.fields), execution)
        else:
            batches.append(partial(_of_part, node, sides, replace(execution, is_parallel=False)))
    return batches or [Computed(empty_frame(node.fields))]


def _of_part(node: HashJoinExec, sides: Sequence[SpilledRows], execution: Execution) -> pd.DataFrame:
    join = _HashJoin(node, execution, sides[node.build_side].frame())
    return stack(execution.collect(join.batches(lambda _: [sides[node.build_side.other].frame])))


def _of_one_key(
    node: HashJoinExec, sides: Sequence[SpilledRows], keys: Sequence[Sequence[Field]], execution: Execution
) -> Sequence[Batch]:
    """The side that has fewer of the key's rows is held, and the other streams past it."""

    def joined(*sides: SpilledRows) -> Sequence[Batch]:
        side = min(Side, key=lambda side: sides[side].size)
        with blaming_one_key("the join", sides[side].length, execution):
            join = _HashJoin(replace(node, build_side=side), execution, sides[side].frame())
        return join.batches(lambda _: sides[side.other].batches())

    left, right = sides
    first = Columns(left.first_blocks(1).frame())
    if any(
        first[field.label].has_nulls and not key.null_safe for field, key in zip(keys[0], node.join.keys, strict=True)
    ):
        return [*joined(left, right.first_blocks(0)), *joined(left.first_blocks(0), right)]  # NULL matches nothing.
    return joined(left, right.first_blocks(1) if node.join.only_tests and node.join.residual is None else right)


class _HashJoin:
    def __init__(self, node: HashJoinExec, execution: Execution, build: pd.DataFrame) -> None:
        self._node, self._join, self._execution = node, node.join, execution
        self._build_side, self._probe_side = node.build_side, node.build_side.other
        self._output_labels = {field.label for field in node.fields}
        self._build = build
        self._build_keys = self._keys(self._build, self._build_side)
        self._is_matched = np.zeros(len(self._build), np.bool_)
        self._lock = threading.Lock()
        self._tests_build_side = self._join.only_tests and self._build_side is Side.LEFT

    def batches(self, probe: Callable[[Execution], Sequence[Batch]], *, may_spill: bool = False) -> Sequence[Batch]:
        execution = self._execution
        batches, table = probe(self._with_runtime_filters()), self._table_of_integers()
        if table is None:
            # The keys get their codes from both sides together, which is best done only once.
            if (held := hold(batches, execution)).fits:
                batches = [Computed(held.whole(execution))]
            elif may_spill and len(self._build) > tuning.max_build_rows_rehashed:
                return _spilled(self._node, Held([self._build], (), fits=False), held, execution)
            else:
                batches = held.batches()
        if not (self._join.preserves[self._build_side] or self._tests_build_side):
            return execution.coalesced(self._node, self._probed(batches, table))
        # Which build rows match nothing is known only after the last probe.
        matched = kept(self._probed(batches, table), execution)
        if self._tests_build_side:
            return [Computed(self._tested(self._build, self._is_matched))]
        unmatched = where(self._build, ~self._is_matched)
        probe_fields = self._node.inputs[self._probe_side].fields
        nulls = null_frame([field for field in self._node.fields if field in probe_fields], len(unmatched))
        return [*matched, Computed(self._paired(nulls, unmatched))]

    def _table_of_integers(self) -> HashTable | None:
        if any(key.null_safe for key in self._join.keys):
            return None
        return self._hash_table(keys) if HashIndex.can_hold(keys := self._as_integers(self._build_keys)) else None

    def _probed(self, batches: Sequence[Batch], table: HashTable | None) -> Sequence[Batch]:
        estimate = OutputEstimate(
            "the join", _why_so_many(self._join), len(self._build), is_sampled=bool(self._join.residual)
        )
        guard = OutputGuard(self._node, self._execution, estimate)

        def count_by_codes(frame: pd.DataFrame) -> Counted:
            build_codes, probe_codes = self._as_codes(self._keys(frame, self._probe_side))
            return self._count(self._hash_table([build_codes]), frame, [probe_codes])

        if table is None:
            return guard.batches(batches, count_by_codes)

        def count(frame: pd.DataFrame) -> Counted:
            return self._count(table, frame, self._as_integers(self._keys(frame, self._probe_side)))

        may_grow = not (self._join.only_tests or table.index.is_unique)
        return guard.batches(self._execution.split(batches), count, may_grow=may_grow)

    def _with_runtime_filters(self) -> Execution:
        """An execution in which the probe side's scans drop the keys that the build side lacks."""
        keys = {number: BuildKeys(key) for number, key in enumerate(self._build_keys) if BuildKeys.can_hold(key)}
        own = [(value, keys[number]) for number, value in self._node.runtime_filters if number in keys]
        execution = self._execution
        return replace(execution, runtime_filters=(*execution.runtime_filters, *own)) if own else execution

    def _keys(self, frame: pd.DataFrame, side: Side) -> list[Column]:
        """With no keys all rows have the same one, and so all pair up."""
        evaluate = self._execution.evaluator(frame)
        keys = [evaluate((key.left, key.right)[side]) for key in self._join.keys]
        return keys or [Column.constant(BIGINT, 0, len(frame))]

    def _as_integers(self, keys: Sequence[Column]) -> list[Column]:
        return list(map(as_integers, self._build_keys, keys))

    def _as_codes(self, probe_keys: Sequence[Column]) -> tuple[Column, Column]:
        """Keys of any type as one integer on each side, NULL where a NULL forbids a match."""
        both = [concatenate(pair) for pair in zip(self._build_keys, probe_keys, strict=True)]
        valid = valid_in_all(*(column for column, key in zip(both, self._join.keys, strict=True) if not key.null_safe))
        codes = Column.from_numpy(BIGINT, densify(encode(both), ordered=False).codes.astype(np.int64), valid)
        return codes.slice(0, len(self._build)), codes.slice(len(self._build), len(codes))

    def _hash_table(self, keys: Sequence[Column]) -> HashTable:
        with reserve(len(self._build) * _BYTES_TO_FIND_A_KEY):
            return HashTable(self._node, self._build, HashIndex(keys), ranges_of(self._join), self._execution.context)

    def _count(self, table: HashTable, frame: pd.DataFrame, keys: Sequence[Column]) -> Counted:
        """How many rows a probe batch is going to give, and how to build them."""
        with reserve(len(frame) * _BYTES_TO_FIND_A_KEY):
            probe = Probe(table, frame, keys)
            matches = 0 if self._join.only_tests else probe.count_matches()

        def count_part(start: int, stop: int) -> Counted:
            return self._count(table, between(frame, start, stop), [key.slice(start, stop) for key in keys])

        tries_pairs = not self._join.only_tests or self._join.residual is not None
        count_parts = probe.count_parts if tries_pairs else lambda _: 1
        return Counted(len(frame), matches, partial(self._output, probe), count_part, count_parts)

    def _output(self, probe: Probe) -> pd.DataFrame:
        with reserve(len(probe.frame) * _BYTES_TO_FIND_A_KEY):
            return self._test(probe) if self._join.only_tests else self._match(probe)

    def _match(self, probe: Probe) -> pd.DataFrame:
        """Inner and outer joins."""
        probe_rows, build_rows = probe.in_order(list(probe.matches()))
        probed, build = probe.frame, self._build
        if self._join.kind is JoinKind.SINGLE:
            self._refuse_second_match(probe_rows, build_rows)
        if self._join.preserves[self._build_side]:
            self._is_matched[build_rows] = True
        if self._join.preserves[self._probe_side] and probe_rows is not None:
            probe_rows, build_rows = _with_unmatched(probe_rows, build_rows, len(probe.frame), null_row=len(build))
            build = self._build_with_null_row
        return self._paired(probed if probe_rows is None else take(probed, probe_rows), take(build, build_rows))

    def _test(self, probe: Probe) -> pd.DataFrame:
        """Semi, anti and mark joins ask only whether a left row matches, so they keep no pairs."""
        is_matched = self._is_matched if self._tests_build_side else np.zeros(len(probe.frame), np.bool_)
        if self._join.residual is not None:
            for probe_rows, build_rows in probe.matches():
                is_matched[build_rows if self._tests_build_side else probe_rows] = True
        elif self._tests_build_side:
            is_matched[probe.table.index.found_by(probe.keys)] = True
        else:
            is_matched = probe.table.index.contains(probe.keys)
        return empty_frame(()) if self._tests_build_side else self._tested(probe.frame, is_matched)

    def _tested(self, left: pd.DataFrame, is_matched: Mask) -> pd.DataFrame:
        if self._join.mark is not None:
            return self._outputs_of(
                left.assign(**{self._join.mark.label: HiveArray(Column.from_numpy(BOOLEAN, is_matched))})
            )
        return where(self._outputs_of(left), is_matched if self._join.kind is JoinKind.SEMI else ~is_matched)

    def _outputs_of(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Without the columns that only the join's condition reads."""
        return only(frame, self._output_labels)

    def _paired(self, probe: pd.DataFrame, build: pd.DataFrame) -> pd.DataFrame:
        left, right = (build, probe) if self._build_side is Side.LEFT else (probe, build)
        return side_by_side(left, right, self._node.labels)

    @lazy
    def _build_with_null_row(self) -> pd.DataFrame:
        return with_null_row(self._build)

    def _refuse_second_match(self, probe_rows: Indices | None, build_rows: Indices) -> None:
        with self._lock:
            if self._build_side is Side.LEFT:
                is_repeated = self._is_matched[build_rows].any() or len(np.unique(build_rows)) < len(build_rows)
                self._is_matched[build_rows] = True
            else:
                is_repeated = probe_rows is not None and (probe_rows[1:] == probe_rows[:-1]).any()
        if is_repeated:
            message, hint = self._join.second_match
            raise ExecutionError(message, hint=hint)


def _why_so_many(join: Join) -> str:
    names = ", ".join(sorted({field.name for key in join.keys for field in key.left.references}))
    cause = f"Many rows on both sides share a key ({names})" if names else "No equality joins its two sides"
    return f"{cause}. Check the ON condition, or filter or aggregate each side first."


def _with_unmatched(probe_rows: Indices, build_rows: Indices, length: int, null_row: int) -> Pairs:
    """The pairs, with `null_row` beside each probe row that has none, in the order of the probe rows."""
    counts = np.bincount(probe_rows, minlength=length)
    if counts.max(initial=0) <= 1:
        padded = np.full(length, null_row)
        padded[probe_rows] = build_rows
        return None, padded
    rows = np.repeat(np.arange(length), np.maximum(counts, 1))
    padded = np.full(len(rows), null_row)
    padded[counts.take(rows) > 0] = build_rows
    return rows, padded
