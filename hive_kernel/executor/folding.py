"""Bringing an aggregate's chunks together, folded to a row for each group wherever that saves time or memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate_each
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices, Selection
from hive_kernel.context import Context
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.executor.execution import ROWS_A_CHUNK, Execution
from hive_kernel.memory.claims import claim
from hive_kernel.memory.leeway import Leeway
from hive_kernel.memory.system import memory_limit
from hive_kernel.planner.plan import Aggregate, AggregateCall
from hive_kernel.threads import LEAST_ROWS_TO_SHARE, THREADS, Outcome, in_threads

FEW_ROWS_TO_GROUP = 2**15
_MOST_SHARE_LEFT, _HOPELESS_SHARE_LEFT = 0.4, 0.9
_SHARE_OF_MEMORY_A_WAVE = 0.25
_BYTES_TO_GROUP_A_ROW, _BYTES_A_VALUE_HELD_TWICE = 64, 16
_BYTES_A_ROW_ADDED, _BYTES_A_ROW_SORTED, _BYTES_A_GROUP = 16, 48, 32


class Rows(NamedTuple):
    """Keys, and for each call its arguments. Once folded, a call that is not DISTINCT has its states instead."""

    keys: Sequence[Column]
    inputs: Sequence[Sequence[Column]]
    length: int
    is_folded: bool = False

    def take(self, rows: Indices) -> Rows:
        selection = Selection(rows)
        return self._changed(lambda column: column.take(selection))._replace(length=len(rows))

    def compact(self, leeway: Leeway) -> Rows:
        return self._changed(lambda column: column.compact(leeway))

    def _changed(self, change: Callable[[Column], Column]) -> Rows:
        keys, *inputs = (list(map(change, columns)) for columns in (self.keys, *self.inputs))
        return self._replace(keys=keys, inputs=inputs)


LazyRows = Callable[[], Rows]


def can_fold(node: Aggregate) -> bool:
    return all(call.function.steps or call.distinct for call in node.calls.values())


def gathered(node: Aggregate, chunks: Sequence[LazyRows], execution: Execution) -> Rows:
    """The chunks as one, which gives the same groups and results as all of their rows would."""
    if len(chunks) == 1:
        return chunks[0]()
    if not can_fold(node):
        return _drained(_kept(chunks, execution))
    if node.keys or _has_distinct(node):
        first = chunks[0]()
        chunks = [lambda: first, *chunks[1:]]
        if not _is_worth_folding(node, first):
            return _in_waves(node, chunks, max(first.length, ROWS_A_CHUNK), execution)
    folded = [partial(lambda chunk: _folded(node, execution.context, chunk()), chunk) for chunk in chunks]
    return _in_waves(node, folded, ROWS_A_CHUNK, execution)


def for_each_call(
    node: Aggregate, rows: Rows, groups: Groups, work: Callable[[AggregateCall, Sequence[Column]], Outcome]
) -> list[Outcome]:
    """`work` of each call and its inputs."""

    def claimed(call_and_inputs: tuple[AggregateCall, Sequence[Column]]) -> Outcome:
        call, inputs = call_and_inputs
        stop_if_abandoned()
        bytes_a_row = _BYTES_A_ROW_ADDED if call.function.steps and not call.distinct else _BYTES_A_ROW_SORTED
        with claim(rows.length * bytes_a_row + groups.count * _BYTES_A_GROUP):
            return work(call, inputs)

    each = in_threads if rows.length >= LEAST_ROWS_TO_SHARE else map
    return list(each(claimed, zip(node.calls.values(), rows.inputs, strict=True)))


def _has_distinct(node: Aggregate) -> bool:
    return any(call.distinct for call in node.calls.values())


def _told_apart_by(node: Aggregate, rows: Rows) -> list[Column]:
    """Like Hive's mappers, a fold keeps the arguments of DISTINCT calls as further keys."""
    calls = zip(node.calls.values(), rows.inputs, strict=True)
    return [*rows.keys, *(argument for call, arguments in calls if call.distinct for argument in arguments)]


def _is_worth_folding(node: Aggregate, chunk: Rows) -> bool:
    """Its first rows mostly tell. DISTINCT values are told apart again afterwards, so with them doubt means no."""

    def share_left(length: int) -> float:
        return Groups.by([key.slice(0, length) for key in _told_apart_by(node, chunk)]).count / length

    if chunk.length < FEW_ROWS_TO_GROUP:
        return not _has_distinct(node)
    if (early := share_left(FEW_ROWS_TO_GROUP)) < _MOST_SHARE_LEFT:
        return True
    return not _has_distinct(node) and early < _HOPELESS_SHARE_LEFT and share_left(chunk.length) < _MOST_SHARE_LEFT


def _in_waves(node: Aggregate, chunks: Sequence[LazyRows], rows_a_chunk: int, execution: Execution) -> Rows:
    """As many chunks at a time as the memory has room for. Mostly that is all of them."""
    if execution.is_brief:  # Finding out the memory would take longer than the work.
        return _drained(_kept(chunks, execution))

    def fold(parts: list[Rows]) -> Rows:
        return _folded(node, execution.context, _drained(parts)).compact(execution.leeway)

    most_rows = _rows_a_wave(node)
    size = max(most_rows // rows_a_chunk, THREADS)
    earlier: list[Rows] = []
    waiting: list[Rows] = []
    for start in range(0, len(chunks), size):
        if 2 * _length_of(waiting) > most_rows:
            earlier.append(fold(waiting))
            if _length_of(earlier) > 2 * earlier[0].length:  # Not sooner, or a group would be folded very often.
                earlier = [fold(earlier)]
        waiting += _kept(chunks[start : start + size], execution)
    if not earlier:
        return _drained(waiting)
    earlier.append(fold(waiting))
    return _drained(earlier)


def _rows_a_wave(node: Aggregate) -> int:
    bytes_a_row = _BYTES_TO_GROUP_A_ROW + _BYTES_A_VALUE_HELD_TWICE * len(list(node.expressions()))
    return int(memory_limit() * _SHARE_OF_MEMORY_A_WAVE / bytes_a_row)


def _folded(node: Aggregate, context: Context, rows: Rows) -> Rows:
    keys = _told_apart_by(node, rows)
    groups = Groups.by(keys) if keys else Groups.single(rows.length)
    first = Selection(groups.first_rows() if keys else np.arange(0))

    def fold(call: AggregateCall, inputs: Sequence[Column]) -> Sequence[Column]:
        if call.distinct or (steps := call.function.steps) is None:
            return [argument.take(first) for argument in inputs]
        return (steps.merge if rows.is_folded else steps.partial)(groups, *inputs, returns=call.type, context=context)

    own_keys = [Column(key.type, key.take(first).array) for key in rows.keys]  # Copied now, on the chunk's thread.
    folded = Rows(own_keys, for_each_call(node, rows, groups, fold), groups.count, True)
    # A DISTINCT call sees its values in the order that they stood.
    return folded.take(np.argsort(first.rows)) if _has_distinct(node) else folded


def _kept(chunks: Sequence[LazyRows], execution: Execution) -> list[Rows]:
    return execution.run_all([partial(lambda chunk: chunk().compact(execution.leeway), chunk) for chunk in chunks])


def _drained(parts: list[Rows]) -> Rows:
    """The parts as one. The list is emptied, so that the rows are not held twice."""

    def end_to_end(columns: Iterable[Sequence[Column]]) -> list[Column]:
        return concatenate_each(list(zip(*columns, strict=True)))

    inputs = [end_to_end(each) for each in zip(*(part.inputs for part in parts), strict=True)]
    whole = Rows(end_to_end(part.keys for part in parts), inputs, _length_of(parts), parts[0].is_folded)
    parts.clear()
    return whole


def _length_of(parts: Sequence[Rows]) -> int:
    return sum(part.length for part in parts)
