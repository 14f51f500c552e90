"""Sorting, top-N, and the shuffle that gives each row its reducer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from hive_kernel.compute.casts.notices import check_sort_key
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.java.hashing import Partitioner
from hive_kernel.core.context import Context
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import only, take
from hive_kernel.executor.hive_array import HiveArray
from hive_kernel.executor.spilling import Held, hold, kept, keyed, shuffle
from hive_kernel.planner.logical.nodes import SortKey
from hive_kernel.planner.physical.nodes import REDUCER, RepartitionExec, SortExec, TopNExec


@operator(SortExec)
def run_sort(node: SortExec, execution: Execution) -> Sequence[Batch]:
    return _sort(node, hold(execution.batches(node.input), execution), execution)


@operator(TopNExec)
def run_top_n(node: TopNExec, execution: Execution) -> Sequence[Batch]:
    """The top rows of all are among the top rows of each batch."""
    batches = execution.batches(node.input)
    if len(tops := execution.map(lambda frame: _sorted(frame, node, execution), batches)) == 1:
        return [Computed(tops[0]())]
    return _sort(node, hold(tops, execution), execution)


def _sort(node: SortExec, held: Held, execution: Execution) -> Sequence[Batch]:
    if held.fits:
        return [Computed(_sorted(held.whole(execution), node, execution))]
    if node.is_optional:
        return held.batches()
    source, labels = keyed(held, node.keys, execution), set(node.labels)
    batches: list[Batch] = []
    wanted = node.limit
    for (rows,), is_one_key in shuffle([source], execution, ordered=True):
        for run in rows.runs() if is_one_key else [rows]:  # The rows of one key are in order as they are.
            sort = partial(_sorted, node=replace(node, keys=source.keys, limit=wanted), execution=execution)
            batches += execution.map(lambda frame: only(frame, labels), execution.map(sort, [run.frame]))
            if wanted is not None and (wanted := wanted - run.length) <= 0:
                return batches
    return batches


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
    def with_reducers(batch: Batch, partitioner: Partitioner) -> pd.DataFrame:
        frame = batch()
        reducers = partitioner(list(map(execution.evaluator(frame), node.keys)), len(frame))
        return frame.assign(**{REDUCER.label: HiveArray(reducers)})

    batches = execution.batches(node.input)
    partitioner = Partitioner(node.reducers, node.bucketing_version, execution.context)
    if node.keys:
        return [partial(with_reducers, batch, partitioner) for batch in batches]
    # A row's random number depends on how many rows came before it.
    batches = kept(batches, execution)
    lengths = execution.run_all(execution.map(len, batches))
    return [partial(with_reducers, *pair) for pair in zip(batches, map(partitioner.for_next, lengths), strict=True)]
