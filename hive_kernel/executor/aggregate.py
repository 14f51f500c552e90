"""GROUP BY and DISTINCT. Each chunk is aggregated alone and the results merged, where the functions allow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.combining import concatenate_each
from hive_kernel.columns.comparing import GREATER, compare
from hive_kernel.columns.groups import Groups, distinct_rows
from hive_kernel.columns.selection import Selection
from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, INT
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.frames import Columns, columns_of, concatenate_columns, frame_of, take_columns
from hive_kernel.memory.claims import claim
from hive_kernel.planner.plan import Aggregate, AggregateCall
from hive_kernel.threads import LEAST_ROWS_TO_SHARE, in_threads

_FEW_ROWS = 2**15
_MOST_SHARE_LEFT = 0.4


class _Rows(NamedTuple):
    """Keys, and for each call its arguments; or its states, once a chunk has been aggregated."""

    keys: list[Column]
    inputs: list[Sequence[Column]]
    length: int


@operator(Aggregate)
def run_aggregate(node: Aggregate, execution: Execution) -> Sequence[Chunk]:
    if node.twin is None or not execution.takes_shortcuts:
        return [ready(_aggregated(node, execution))]
    if node.twin not in execution.twins:
        columns = columns_of(_aggregated(node, execution))
        execution.twins[node.twin] = [columns[field.id] for field in node.fields]
    shared = execution.twins[node.twin]
    return [ready(frame_of(dict(zip((field.id for field in node.fields), shared, strict=True)), len(shared[0])))]


def _aggregated(node: Aggregate, execution: Execution) -> pd.DataFrame:
    has_steps = all(call.function.steps and not call.distinct for call in node.calls.values())
    if not (has_steps or node.top):
        execution.will_hold(node.input)
    evaluated = execution.map(node.input, partial(_evaluated, node, execution), shared=has_steps and not node.keys)
    if node.top and execution.takes_shortcuts:
        evaluated = _toward_least_keys(evaluated, node.top)
    in_steps = len(evaluated) > 1 and has_steps
    if in_steps and node.keys:
        first = evaluated[0]()
        evaluated[0], in_steps = (lambda: first), _shrinks(first)
    if in_steps:
        evaluated = [partial(_partial_states, node, rows, execution.context) for rows in evaluated]
    rows = _concatenated(execution.run_all(evaluated))
    if node.grouping_id is None:
        return frame_of(*_grouped(node, rows, 0, in_steps, execution.context))
    parts = []
    for left_out in node.grouping_sets:
        columns, length = _grouped(node, rows, left_out, in_steps, execution.context)
        parts.append({**columns, node.grouping_id.id: Column.constant(INT, left_out, length)})
    columns = concatenate_columns(parts)
    order = sort_order([SortColumn(columns[field.id]) for field in (*node.keys, node.grouping_id)])
    return frame_of(take_columns(columns, order), len(order))


def _evaluated(node: Aggregate, execution: Execution, frame: pd.DataFrame) -> _Rows:
    _, evaluate = execution.open(frame)
    arguments: list[Sequence[Column]] = [list(map(evaluate, call.arguments)) for call in node.calls.values()]
    return _Rows(list(map(evaluate, node.keys.values())), arguments, len(frame))


def _toward_least_keys(chunks: Sequence[Callable[[], _Rows]], top: int) -> list[Callable[[], _Rows]]:
    """Without the rows whose first key is greater than `top` others among the first few rows."""
    first = chunks[0]()
    chunks, head = [lambda: first, *chunks[1:]], first.keys[0].slice(0, _FEW_ROWS)
    if not head.type.is_primitive or (groups := Groups.by([head], ordered=True)).count <= top:
        return chunks
    bound = head.take(groups.first_rows()[top : top + 1])

    def cut(evaluate: Callable[[], _Rows]) -> _Rows:
        keys, inputs, length = evaluate()
        kept = Selection(np.flatnonzero(~compare(GREATER, keys[0], Constant(bound, length)).values()))
        keys, *arguments = ([column.take(kept) for column in columns] for columns in (keys, *inputs))
        return _Rows(keys, list(arguments), len(kept))

    return [partial(cut, evaluate) for evaluate in chunks]


def _shrinks(rows: _Rows) -> bool:
    """Whether a chunk has few enough groups for aggregating it alone to save work."""
    return rows.length < _FEW_ROWS or Groups.by(rows.keys).count < _MOST_SHARE_LEFT * rows.length


def _partial_states(node: Aggregate, evaluate: Callable[[], _Rows], context: Context) -> _Rows:
    rows = evaluate()
    groups = Groups.by(rows.keys) if rows.keys else Groups.single(rows.length)
    states = [
        call.function.steps.partial(groups, *arguments, returns=call.type, context=context)
        for call, arguments in zip(node.calls.values(), rows.inputs, strict=True)
        if call.function.steps
    ]
    return _Rows(_keys_of(groups, rows.keys), states, groups.count)


def _keys_of(groups: Groups, keys: Sequence[Column]) -> list[Column]:
    """Each group's keys, copied so that they do not keep a whole chunk alive."""
    first = Selection(groups.first_rows()) if keys else None
    return [Column(key.type, key.take(first).array) for key in keys if first is not None]


def _concatenated(parts: Sequence[_Rows]) -> _Rows:
    if len(parts) == 1:
        return parts[0]

    def end_to_end(columns: Iterable[Sequence[Column]]) -> list[Column]:
        return concatenate_each(list(zip(*columns, strict=True)))

    inputs: list[Sequence[Column]] = [end_to_end(each) for each in zip(*(part.inputs for part in parts), strict=True)]
    return _Rows(end_to_end(part.keys for part in parts), inputs, sum(part.length for part in parts))


def _grouped(node: Aggregate, rows: _Rows, left_out: int, are_states: bool, context: Context) -> tuple[Columns, int]:
    """A row for each group, in key order. `left_out` has a bit for each key not in the grouping set."""
    kept = {
        field.id: column
        for place, (field, column) in enumerate(zip(node.keys, rows.keys, strict=True), 1)
        if not left_out >> (len(node.keys) - place) & 1
    }
    if kept:
        groups = Groups.by(list(kept.values()), ordered=node.in_key_order)
    else:
        groups = Groups.single(rows.length) if rows.length or not node.keys else Groups(np.arange(0), 0)
    columns: Columns = {
        field.id: Column.constant(field.type, None, groups.count) for field in node.keys if field.id not in kept
    }
    if kept:
        columns.update(take_columns(kept, groups.first_rows()))

    def result_of(work: tuple[AggregateCall, Sequence[Column]]) -> Column:
        stop_if_abandoned()
        with claim(_bytes_to_aggregate(work[0], groups)):
            return (_merged if are_states else _computed)(work[0], groups, work[1], context)

    each = in_threads if rows.length >= LEAST_ROWS_TO_SHARE else map
    results = each(result_of, zip(node.calls.values(), rows.inputs, strict=True))
    columns.update(zip((field.id for field in node.calls), results, strict=True))
    return columns, groups.count


def _bytes_to_aggregate(call: AggregateCall, groups: Groups) -> int:
    """A function that has no steps keeps every row, and sorts or hashes them."""
    return len(groups.codes) * (16 if call.function.steps and not call.distinct else 48) + groups.count * 32


def _computed(call: AggregateCall, groups: Groups, arguments: Sequence[Column], context: Context) -> Column:
    if call.distinct:
        rows = distinct_rows([Column.from_numpy(BIGINT, np.ascontiguousarray(groups.codes)), *arguments])
        groups, arguments = groups.where(rows), [argument.take(rows) for argument in arguments]
    return call.function.kernel(groups, *arguments, returns=call.type, context=context)


def _merged(call: AggregateCall, groups: Groups, states: Sequence[Column], context: Context) -> Column:
    steps = call.function.steps
    assert steps is not None
    return steps.final(
        *steps.merge(groups, *states, returns=call.type, context=context), returns=call.type, context=context
    )
