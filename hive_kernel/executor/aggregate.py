"""GROUP BY and DISTINCT."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.comparing import GREATER, compare
from hive_kernel.columns.groups import Groups, distinct_rows
from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, INT
from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.folding import FEW_ROWS_TO_GROUP, LazyRows, Rows, can_fold, for_each_call, gathered
from hive_kernel.executor.frames import Columns, columns_of, concatenate_columns, frame_of, take_columns
from hive_kernel.planner.plan import Aggregate, AggregateCall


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
    if not ((folds := can_fold(node)) or node.top):
        execution.will_hold(node.input)
    evaluated = execution.map(node.input, partial(_evaluated, node, execution), shared=folds and not node.keys)
    if node.top and execution.takes_shortcuts:
        evaluated = _toward_least_keys(evaluated, node.top)
    rows = gathered(node, evaluated, execution)
    if node.grouping_id is None:
        return frame_of(*_grouped(node, rows, 0, execution.context))
    parts = []
    for left_out in node.grouping_sets:
        columns, length = _grouped(node, rows, left_out, execution.context)
        parts.append({**columns, node.grouping_id.id: Column.constant(INT, left_out, length)})
    columns = concatenate_columns(parts)
    order = sort_order([SortColumn(columns[field.id]) for field in (*node.keys, node.grouping_id)])
    return frame_of(take_columns(columns, order), len(order))


def _evaluated(node: Aggregate, execution: Execution, frame: pd.DataFrame) -> Rows:
    _, evaluate = execution.open(frame)
    arguments = [list(map(evaluate, call.arguments)) for call in node.calls.values()]
    return Rows(list(map(evaluate, node.keys.values())), arguments, len(frame))


def _toward_least_keys(chunks: Sequence[LazyRows], top: int) -> list[LazyRows]:
    """Without the rows whose first key is greater than `top` others among the first few rows."""
    first = chunks[0]()
    chunks, head = [lambda: first, *chunks[1:]], first.keys[0].slice(0, FEW_ROWS_TO_GROUP)
    if not head.type.is_primitive or (groups := Groups.by([head], ordered=True)).count <= top:
        return chunks
    bound = head.take(groups.first_rows()[top : top + 1])

    def cut(evaluate: LazyRows) -> Rows:
        rows = evaluate()
        return rows.take(np.flatnonzero(~compare(GREATER, rows.keys[0], Constant(bound, rows.length)).values()))

    return [partial(cut, evaluate) for evaluate in chunks]


def _grouped(node: Aggregate, rows: Rows, left_out: int, context: Context) -> tuple[Columns, int]:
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

    def result_of(call: AggregateCall, inputs: Sequence[Column]) -> Column:
        return (_merged if rows.is_folded and not call.distinct else _computed)(call, groups, inputs, context)

    results = for_each_call(node, rows, groups, result_of)
    columns.update(zip((field.id for field in node.calls), results, strict=True))
    return columns, groups.count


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
