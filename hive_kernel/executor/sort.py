"""Sorting, top-N, and the shuffle that gives each row its reducer."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from hive_kernel.compute.casts.notices import check_sort_key
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.java.hashing import Partitioner
from hive_kernel.core.context import Context
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import stack, take
from hive_kernel.executor.hive_array import HiveArray
from hive_kernel.planner.logical.nodes import SortKey
from hive_kernel.planner.physical.nodes import REDUCER, RepartitionExec, SortExec, TopNExec


@operator(SortExec)
def run_sort(node: SortExec, execution: Execution) -> Sequence[Batch]:
    return [Computed(_sorted(execution.frame(node.input), node, execution))]


@operator(TopNExec)
def run_top_n(node: TopNExec, execution: Execution) -> Sequence[Batch]:
    """The top rows of all are among the top rows of each batch."""
    batches = execution.batches(node.input)
    tops = execution.collect(execution.map(lambda frame: _sorted(frame, node, execution), batches))
    return [Computed(tops[0] if len(tops) == 1 else _sorted(stack(tops), node, execution))]


def sort_column(key: SortKey, evaluate: Evaluator, context: Context) -> SortColumn:
    column = evaluate(key.expression)
    if key.warns_of_nulls and column.has_nulls:
        text = "Hive 4 sorts NULL as the largest value, so DESC puts the NULLs first. To put them last, write:"
        context.notify(text, "DESC NULLS LAST")
    return SortColumn(column, key.descending, key.nulls_first)


def _sorted(frame: pd.DataFrame, node: SortExec, execution: Execution) -> pd.DataFrame:
    evaluate = execution.evaluator(frame)
    keys = [sort_column(key, evaluate, execution.context) for key in node.keys]
    for at in node.requested:
        check_sort_key(keys[at].column, [key.column for key in keys[:at]], execution.context)
    return take(frame, sort_order(keys, node.limit))


@operator(RepartitionExec)
def run_repartition(node: RepartitionExec, execution: Execution) -> Sequence[Batch]:
    frame = execution.frame(node.input)
    keys = list(map(execution.evaluator(frame), node.keys))
    reducers = Partitioner(node.reducers, node.bucketing_version, execution.context)(keys, len(frame))
    return [Computed(frame.assign(**{REDUCER.label: HiveArray(reducers)}))]
