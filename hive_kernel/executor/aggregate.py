"""Hash aggregation: GROUP BY, DISTINCT and grouping sets.

As in Hive's mappers, each batch is first reduced to partial aggregates, a row for each of its groups, unless nearly all
of its keys differ. Their frame has the keys, the arguments of DISTINCT calls, and the states of the other calls.
If there are too many even of those, they are spilled by their keys.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, takewhile
from typing import TypeVar

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.comparing import GREATER, compare
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.hashes import hash_rows
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.compute.replaced_text import note_use
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.memory import reserve
from hive_kernel.core.threads import THREADS, parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.core.versions import EMPTY_ROLLUP_HAS_A_TOTAL
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import Columns, empty_frame, frame_of, stack, take, where
from hive_kernel.executor.grouping import Grouping, grouping_sets
from hive_kernel.executor.hive_array import HiveArray
from hive_kernel.executor.spilling import Held, Keyed, Part, can_hold, drained, each_part, hold, kept, shuffle, size_of
from hive_kernel.planner.logical.nodes import AggregateCall, SortKey, keys_of_set
from hive_kernel.planner.physical.nodes import HashAggregateExec

Outcome = TypeVar("Outcome")

# The share of a batch's rows that are left as groups.
_GOOD_REDUCTION, _NO_REDUCTION = 0.4, 0.9
_ONE_KEY_IN_SAMPLED = 64
_BYTES_TO_ADD_A_ROW, _BYTES_TO_SORT_A_ROW, _BYTES_PER_GROUP = 16, 48, 32


@operator(HashAggregateExec)
def run_aggregate(node: HashAggregateExec, execution: Execution) -> Sequence[Batch]:
    return _aggregate(node, *_input_of(node, execution), execution)


def _aggregate(node: HashAggregateExec, batches: Sequence[Batch], are_rows: bool, execution: Execution) -> list[Batch]:
    """`batches` give rows, or else partial aggregates."""
    by_values = _can_spill_by_values(node)
    held = _in_rounds(node, batches, are_rows, execution, may_spill=by_values or bool(node.keys))
    if held.fits:
        return [Computed(_all_sets(node, held.whole(execution), execution.context))]
    if node.grouping_id:
        return _set_by_set(node, node.grouping_id, held, execution)
    if by_values and (not node.keys or _repeat_often([key.label for key in node.keys], held.frames)):
        # Each part has all the copies of its values. Without those, the calls are like any others.
        plain = replace(node, calls={field: call._replace(distinct=False) for field, call in node.calls.items()})
        different = _spilled(node, held, _partial_fields(node), partial(_partial, node), execution, ordered=False)
        partials = execution.map(lambda frame: _partial(plain, frame, execution.context), different)
        return _aggregate(plain, partials, False, execution)
    return _spilled(node, held, node.keys, partial(_all_sets, node), execution, ordered=node.sorts_groups)


def _spilled(
    node: HashAggregateExec,
    held: Held,
    keys: Sequence[Field],
    step: Callable[[pd.DataFrame, Context], pd.DataFrame],
    execution: Execution,
    *,
    ordered: bool,
) -> list[Batch]:
    def run(part: Part) -> pd.DataFrame:
        (rows,) = part.inputs
        if part.is_one_large_key and _has_partials(node):
            reduced = _in_rounds(node, rows.batches(), True, execution, may_spill=False)
            return step(reduced.whole(execution), execution.context)
        return step(rows.frame(), execution.context)

    parts = shuffle([Keyed(held, tuple(map(SortKey, keys)))], execution, ordered=ordered)
    return each_part(parts, run, "GROUP BY", execution)


def _set_by_set(node: HashAggregateExec, grouping_id: Field, held: Held, execution: Execution) -> list[Batch]:
    """As in Hive's mappers, each row goes on once for each grouping set, with NULL for the keys that the set lacks."""
    keys = [Field(key.name, key.type) for key in node.keys]  # New ones, since a call may read a key that is left out.
    plain = replace(node, keys=(*keys, grouping_id), grouping_sets=(), grouping_id=None, sorts_groups=True)

    def in_set(left_out: int, frame: pd.DataFrame) -> pd.DataFrame:
        columns, used = Columns(frame), keys_of_set(node.keys, left_out)
        values = [
            columns[key.label] if key in used else Column.constant(key.type, None, len(frame)) for key in node.keys
        ]
        values.append(Column.constant(grouping_id.type, left_out, len(frame)))
        frame = frame.assign(**{key.label: HiveArray(value) for key, value in zip(plain.keys, values, strict=True)})
        return _partial(plain, frame, execution.context) if _has_partials(node) else frame

    rows = kept(held.batches(), execution)
    copies = [batch for left_out in node.grouping_sets for batch in execution.map(partial(in_set, left_out), rows)]
    groups = _aggregate(plain, copies, not _has_partials(node), execution)
    return execution.map(lambda frame: frame.set_axis(node.labels, axis="columns"), groups)


def _all_sets(node: HashAggregateExec, frame: pd.DataFrame, context: Context) -> pd.DataFrame:
    columns = Columns(frame)
    note_use(columns.values(), context)
    keys = [columns[key.label] for key in node.keys]
    if node.grouping_id is None:
        grouping = Grouping.by(keys, ordered=node.sorts_groups) if keys else Grouping.total(len(frame))
        return _final(node, columns, grouping, 0, context)
    if keys and not len(frame) and not context.settings.has(EMPTY_ROLLUP_HAS_A_TOTAL):
        return empty_frame(node.fields)
    sets = zip(grouping_sets(keys, len(frame), node.grouping_sets), node.grouping_sets, strict=True)
    groups = stack([_final(node, columns, grouping, left_out, context) for grouping, left_out in sets])
    if not node.sorts_groups:
        return groups
    return take(groups, sort_order([SortColumn(Columns(groups)[key.label]) for key in (*node.keys, node.grouping_id)]))


def _final(
    node: HashAggregateExec, columns: Columns, grouping: Grouping, left_out: int, context: Context
) -> pd.DataFrame:
    """A row for each group, from rows or partial aggregates. `left_out` has a bit for each key that is not used."""
    (groups, first_rows), used = grouping, keys_of_set(node.keys, left_out)

    def result_of(field: Field, call: AggregateCall) -> Column:
        if call.function.steps and (states := _states(field, columns)):
            merged = call.function.steps.merge(groups, *states, returns=call.type, context=context)
            return call.function.steps.final(*merged, returns=call.type, context=context)
        own_groups, arguments = groups, _arguments(call, columns)
        if call.distinct:
            rows = groups.first_occurrences(arguments)
            own_groups, arguments = groups.where(rows), [argument.take(rows) for argument in arguments]
        return call.function.kernel(own_groups, *arguments, returns=call.type, context=context)

    keys = [
        columns[key.label].take(first_rows) if key in used else Column.constant(key.type, None, groups.count)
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
    groups, first_rows = Grouping.by(list(keys.values())) if keys else Grouping.total(len(frame))

    def states_of(field: Field, call: AggregateCall) -> dict[str, Column]:
        if call.distinct or (steps := call.function.steps) is None:
            return {}
        if earlier := _states(field, columns):
            states = steps.merge(groups, *earlier, returns=call.type, context=context)
        else:
            states = steps.partial(groups, *_arguments(call, columns), returns=call.type, context=context)
        return {_state_label(field, number): state for number, state in enumerate(states)}

    outputs = {label: _key_of_groups(key, first_rows) for label, key in keys.items()}
    for states in _for_each_call(node, groups, states_of):
        outputs.update(states)
    partials = frame_of(list(outputs), outputs.values(), groups.count)
    # A DISTINCT call sees its values in the order that they came.
    return take(partials, np.argsort(first_rows.rows)) if _has_distinct(node) else partials


def _key_of_groups(key: Column, first_rows: Selection) -> Column:
    """Copied now, on the batch's own thread, unless it is text that the groups still repeat."""
    taken = key.take(first_rows)
    return taken if key.type.is_text and taken.dictionary() else Column(key.type, taken.array)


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
    return [field.label for field in _partial_fields(node)]


def _partial_fields(node: HashAggregateExec) -> list[Field]:
    """As in Hive, the arguments of DISTINCT calls count as further keys."""
    arguments = (argument for call in node.calls.values() if call.distinct for argument in call.arguments)
    return [field for field in dict.fromkeys([*node.keys, *arguments]) if isinstance(field, Field)]


def _has_distinct(node: HashAggregateExec) -> bool:
    return any(call.distinct for call in node.calls.values())


def _has_partials(node: HashAggregateExec) -> bool:
    return all(call.function.steps or call.distinct for call in node.calls.values())


def _can_spill_by_values(node: HashAggregateExec) -> bool:
    """Whether a group's rows may be split by the arguments of its DISTINCT calls, and the parts' states be merged."""
    arguments = {call.arguments for call in node.calls.values() if call.distinct}
    return len(arguments) == 1 and all(call.function.steps for call in node.calls.values())


def _input_of(node: HashAggregateExec, execution: Execution) -> tuple[Sequence[Batch], bool]:
    """The input's rows or partial aggregates of them, and whether it is the rows."""
    if not ((has_partials := _has_partials(node)) or node.keys):
        execution.will_collect(node.input)
    batches = execution.batches(node.input)
    if has_partials and not node.keys:
        batches = execution.split(batches)
    if node.limit:
        batches = _with_least_keys(batches, node.keys[0], node.limit, execution)
    if len(batches) == 1 or not has_partials:
        return batches, True
    if node.keys or _has_distinct(node):
        first, batches = _first_of(batches, execution)
        if not _reduces_well(node, first):
            return batches, True
    return execution.map(lambda frame: _partial(node, frame, execution.context), batches), False


def _first_of(batches: Sequence[Batch], execution: Execution) -> tuple[pd.DataFrame, Sequence[Batch]]:
    """The first batch's rows, and all the batches again. The other threads compute the next ones meanwhile."""
    frames = execution.run_all(batches[: THREADS if execution.is_parallel else 1])
    return frames[0], [*map(Computed, frames), *batches[len(frames) :]]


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
    node: HashAggregateExec, batches: Sequence[Batch], are_rows: bool, execution: Execution, *, may_spill: bool
) -> Held:
    """Holds as many batches as fit, mostly all, and reduces those before it goes on, while that makes enough room."""

    def reduced(frames: list[pd.DataFrame]) -> pd.DataFrame:
        return execution.compact(_partial(node, drained(frames), execution.context))

    held = hold(batches, execution)
    if held.fits or not _has_partials(node) or (may_spill and not _repeat_often(_partial_keys(node), held.frames)):
        return held if may_spill else held._replace(fits=True)
    earlier = [reduced(held.frames)]
    while held.waiting and (not may_spill or can_hold(2 * size_of(earlier))):
        held = hold(held.waiting, execution)
        earlier.append(reduced(held.frames))
        if sum(map(len, earlier)) > 2 * len(earlier[0]):  # Not sooner, or a group would be merged very often.
            earlier = [reduced(earlier)]
    later = execution.map(lambda frame: reduced([frame]), held.waiting) if are_rows else held.waiting
    return Held(earlier, later, not may_spill or (not later and can_hold(size_of(earlier))))


def _repeat_often(keys: Sequence[str], frames: Sequence[pd.DataFrame]) -> bool:
    """By all the rows of some of the keys. A sample of the rows would seldom have a key twice."""

    def sample(frame: pd.DataFrame) -> list[Column]:
        columns = [Columns(frame)[label] for label in keys]
        rows = Selection(np.flatnonzero((hash_rows(columns) >> 32) % _ONE_KEY_IN_SAMPLED == 0))
        return [column.take(rows) for column in columns]

    sampled = list(map(concatenate, zip(*parallel_map(sample, frames), strict=True)))
    return Groups.by(sampled).count <= _GOOD_REDUCTION * len(sampled[0])


def _with_least_keys(batches: Sequence[Batch], key: Field, limit: int, execution: Execution) -> Sequence[Batch]:
    """Without the rows whose first key is greater than `limit` other keys among the first few rows."""
    first, batches = _first_of(batches, execution)
    head = Columns(first)[key.label].slice(0, tuning.partial_aggregate_trial_rows)
    if not head.type.is_primitive or (groups := Groups.by([head], ordered=True)).count <= limit:
        return batches
    bound = head.take(groups.first_rows()[limit : limit + 1])

    def up_to_bound(frame: pd.DataFrame) -> pd.DataFrame:
        return where(frame, ~compare(GREATER, Columns(frame)[key.label], Constant(bound, len(frame))).values())

    return execution.map(up_to_bound, batches)
