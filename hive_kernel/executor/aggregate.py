"""Hash aggregation: GROUP BY, DISTINCT and grouping sets.

As in Hive's mappers, each batch is first reduced to partial aggregates, a row for each of its groups, unless nearly all
of its keys differ. Their frame has the keys, the arguments of DISTINCT calls, and the states of the other calls.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count, takewhile
from typing import TypeVar

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.comparing import GREATER, compare
from hive_kernel.compute.columns.groups import Groups, distinct_rows
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.compute.replaced_text import note_use
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.memory import memory_limit, reserve
from hive_kernel.core.threads import THREADS, parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.core.versions import EMPTY_ROLLUP_HAS_A_TOTAL
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import Columns, frame_of, stack, take, where
from hive_kernel.planner.logical.nodes import AggregateCall, keys_of_set
from hive_kernel.planner.physical.nodes import HashAggregateExec

Outcome = TypeVar("Outcome")

# The share of a batch's rows that are left as groups.
_GOOD_REDUCTION, _NO_REDUCTION = 0.4, 0.9
_SHARE_OF_MEMORY_FOR_INPUT = 0.25
_BYTES_TO_GROUP_A_ROW, _BYTES_PER_VALUE_HELD_TWICE = 64, 16
_BYTES_TO_ADD_A_ROW, _BYTES_TO_SORT_A_ROW, _BYTES_PER_GROUP = 16, 48, 32


@operator(HashAggregateExec)
def run_aggregate(node: HashAggregateExec, execution: Execution) -> Sequence[Batch]:
    frame = _collected_input(node, execution)
    if node.grouping_id is None:
        return [Computed(_final(node, frame, 0, execution.context))]
    groups = stack([_final(node, frame, left_out, execution.context) for left_out in node.grouping_sets])
    columns = Columns(groups)
    return [
        Computed(take(groups, sort_order([SortColumn(columns[key.label]) for key in (*node.keys, node.grouping_id)])))
    ]


def _final(node: HashAggregateExec, frame: pd.DataFrame, left_out: int, context: Context) -> pd.DataFrame:
    """A row for each group, from rows or partial aggregates. `left_out` has a bit for each key that is not used."""
    columns = Columns(frame)
    note_use(columns.values(), context)
    kept = keys_of_set(node.keys, left_out)
    if kept:
        groups = Groups.by([columns[key.label] for key in kept], ordered=node.sorts_groups)
        first_rows = Selection(groups.first_rows())
    else:
        has_total = len(frame) or not node.keys or context.settings.has(EMPTY_ROLLUP_HAS_A_TOTAL)
        groups = Groups.single(len(frame)) if has_total else Groups(np.arange(0), 0)

    def result_of(field: Field, call: AggregateCall) -> Column:
        if call.function.steps and (states := _states(field, columns)):
            merged = call.function.steps.merge(groups, *states, returns=call.type, context=context)
            return call.function.steps.final(*merged, returns=call.type, context=context)
        own_groups, arguments = groups, _arguments(call, columns)
        if call.distinct:
            rows = distinct_rows([Column.from_numpy(BIGINT, np.ascontiguousarray(groups.codes)), *arguments])
            own_groups, arguments = groups.where(rows), [argument.take(rows) for argument in arguments]
        return call.function.kernel(own_groups, *arguments, returns=call.type, context=context)

    keys = [
        columns[key.label].take(first_rows) if key in kept else Column.constant(key.type, None, groups.count)
        for key in node.keys
    ]
    if node.grouping_id:
        keys.append(Column.constant(node.grouping_id.type, left_out, groups.count))
    return frame_of(node.labels, [*keys, *_for_each_call(node, groups, result_of)], groups.count)


def _partial(node: HashAggregateExec, frame: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Partial aggregates, from rows or from other partial aggregates."""
    columns = Columns(frame)
    note_use(columns.values(), context)
    keys = {label: columns[label] for label in _partial_keys(node)}
    groups = Groups.by(list(keys.values())) if keys else Groups.single(len(frame))
    first_rows = Selection(groups.first_rows() if keys else np.arange(0))

    def states_of(field: Field, call: AggregateCall) -> dict[str, Column]:
        if call.distinct or (steps := call.function.steps) is None:
            return {}
        if earlier := _states(field, columns):
            states = steps.merge(groups, *earlier, returns=call.type, context=context)
        else:
            states = steps.partial(groups, *_arguments(call, columns), returns=call.type, context=context)
        return {_state_label(field, number): state for number, state in enumerate(states)}

    # The keys are copied now, on the batch's own thread.
    outputs = {label: Column(key.type, key.take(first_rows).array) for label, key in keys.items()}
    for states in _for_each_call(node, groups, states_of):
        outputs.update(states)
    partials = frame_of(list(outputs), outputs.values(), groups.count)
    # A DISTINCT call sees its values in the order that they came.
    return take(partials, np.argsort(first_rows.rows)) if _has_distinct(node) else partials


def _for_each_call(
    node: HashAggregateExec, groups: Groups, compute: Callable[[Field, AggregateCall], Outcome]
) -> list[Outcome]:
    def run(field: Field) -> Outcome:
        call = node.calls[field]
        check_cancelled()
        bytes_per_row = _BYTES_TO_ADD_A_ROW if call.function.steps and not call.distinct else _BYTES_TO_SORT_A_ROW
        with reserve(len(groups.codes) * bytes_per_row + groups.count * _BYTES_PER_GROUP):
            return compute(field, call)

    each = parallel_map if len(groups.codes) >= tuning.min_rows_for_threads else map
    return list(each(run, node.calls))


def _arguments(call: AggregateCall, columns: Columns) -> list[Column]:
    return [columns[argument.label] for argument in call.arguments if isinstance(argument, Field)]


def _state_label(field: Field, number: int) -> str:
    return f"{field.label}.state{number}"


def _states(field: Field, columns: Columns) -> list[Column]:
    """No columns, unless these are partial aggregates."""
    labels = (_state_label(field, number) for number in count())
    return [columns[label] for label in takewhile(columns.__contains__, labels)]


def _partial_keys(node: HashAggregateExec) -> list[str]:
    """As in Hive, the arguments of DISTINCT calls count as further keys."""
    arguments = (argument for call in node.calls.values() if call.distinct for argument in call.arguments)
    return [field.label for field in dict.fromkeys([*node.keys, *arguments]) if isinstance(field, Field)]


def _has_distinct(node: HashAggregateExec) -> bool:
    return any(call.distinct for call in node.calls.values())


def _collected_input(node: HashAggregateExec, execution: Execution) -> pd.DataFrame:
    """The input's rows, or partial aggregates of them, as one frame."""
    has_partials = all(call.function.steps or call.distinct for call in node.calls.values())
    if not (has_partials or node.limit):
        execution.will_collect(node.input)
    batches = execution.batches(node.input)
    if has_partials and not node.keys:
        batches = execution.split(batches)
    if node.limit:
        batches = _with_least_keys(batches, node.keys[0], node.limit, execution)
    if len(batches) == 1 or not has_partials:
        return stack(execution.collect(batches))
    if node.keys or _has_distinct(node):
        first = batches[0]()
        batches = [Computed(first), *batches[1:]]
        if not _reduces_well(node, first):
            return _in_rounds(node, batches, max(len(first), tuning.batch_rows), execution)
    partials = execution.map(lambda frame: _partial(node, frame, execution.context), batches)
    return _in_rounds(node, partials, tuning.batch_rows, execution)


def _reduces_well(node: HashAggregateExec, frame: pd.DataFrame) -> bool:
    """A batch's first rows mostly tell. DISTINCT values are grouped again afterwards, so with them doubt means no."""
    keys = [Columns(frame)[label] for label in _partial_keys(node)]

    def share_left(length: int) -> float:
        return Groups.by([key.slice(0, length) for key in keys]).count / length

    if len(frame) < tuning.partial_aggregate_trial_rows:
        return not _has_distinct(node)
    if (early := share_left(tuning.partial_aggregate_trial_rows)) < _GOOD_REDUCTION:
        return True
    return not _has_distinct(node) and early < _NO_REDUCTION and share_left(len(frame)) < _GOOD_REDUCTION


def _in_rounds(
    node: HashAggregateExec, batches: Sequence[Batch], batch_rows: int, execution: Execution
) -> pd.DataFrame:
    """Computes as many batches as the memory has room for, mostly all, and reduces those before it goes on."""

    def reduced(frames: list[pd.DataFrame]) -> pd.DataFrame:
        return execution.compact(_partial(node, _drained(frames), execution.context))

    max_rows = _rows_per_round(node)
    size = max(max_rows // batch_rows, THREADS)
    earlier: list[pd.DataFrame] = []
    waiting: list[pd.DataFrame] = []
    for start in range(0, len(batches), size):
        if 2 * sum(map(len, waiting)) > max_rows:
            earlier.append(reduced(waiting))
            if sum(map(len, earlier)) > 2 * len(earlier[0]):  # Not sooner, or a group would be merged very often.
                earlier = [reduced(earlier)]
        waiting += execution.run_all(execution.map(execution.compact, batches[start : start + size]))
    if not earlier:
        return _drained(waiting)
    earlier.append(reduced(waiting))
    return _drained(earlier)


def _rows_per_round(node: HashAggregateExec) -> int:
    values = len(node.keys) + sum(len(call.arguments) for call in node.calls.values())
    bytes_per_row = _BYTES_TO_GROUP_A_ROW + _BYTES_PER_VALUE_HELD_TWICE * values
    return int(memory_limit() * _SHARE_OF_MEMORY_FOR_INPUT / bytes_per_row)


def _drained(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The frames as one. The list is emptied, so that the rows are not held twice."""
    whole = stack(frames)
    frames.clear()
    return whole


def _with_least_keys(batches: Sequence[Batch], key: Field, limit: int, execution: Execution) -> Sequence[Batch]:
    """Without the rows whose first key is greater than `limit` other keys among the first few rows."""
    first = batches[0]()
    batches = [Computed(first), *batches[1:]]
    head = Columns(first)[key.label].slice(0, tuning.partial_aggregate_trial_rows)
    if not head.type.is_primitive or (groups := Groups.by([head], ordered=True)).count <= limit:
        return batches
    bound = head.take(groups.first_rows()[limit : limit + 1])

    def up_to_bound(frame: pd.DataFrame) -> pd.DataFrame:
        return where(frame, ~compare(GREATER, Columns(frame)[key.label], Constant(bound, len(frame))).values())

    return execution.map(up_to_bound, batches)
