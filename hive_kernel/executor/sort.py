"""Sorting, top-N, and the shuffle that gives each row its reducer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column
from hive_kernel.columns.hashing import bucket_of
from hive_kernel.columns.java_random import JavaRandom
from hive_kernel.columns.portions import in_portions
from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import stack, take
from hive_kernel.executor.hive_array import HiveArray
from hive_kernel.planner.physical.nodes import RepartitionExec, SortExec, TopNExec

_SEED_OF_UNKEYED_ROWS = 12345


@operator(SortExec)
def run_sort(node: SortExec, execution: Execution) -> Sequence[Batch]:
    return [Computed(_sorted(execution.frame(node.input), node, execution))]


@operator(TopNExec)
def run_top_n(node: TopNExec, execution: Execution) -> Sequence[Batch]:
    """The top rows of all are among the top rows of each batch."""
    batches = execution.batches(node.input)
    tops = execution.collect(execution.map(lambda frame: _sorted(frame, node, execution), batches))
    return [Computed(tops[0] if len(tops) == 1 else _sorted(stack(tops), node, execution))]


def _sorted(frame: pd.DataFrame, node: SortExec | TopNExec, execution: Execution) -> pd.DataFrame:
    evaluate = execution.evaluator(frame)
    keys = [SortColumn(evaluate(key.expression), key.descending, key.nulls_first) for key in node.keys]
    return take(frame, sort_order(keys, node.limit))


@operator(RepartitionExec)
def run_repartition(node: RepartitionExec, execution: Execution) -> Sequence[Batch]:
    frame = execution.frame(node.input)
    keys = list(map(execution.evaluator(frame), node.keys))
    reducers = reducer_of_each(keys, len(frame), node.reducers, node.bucketing_version, execution.context)
    return [Computed(frame.assign(**{node.reducer.id: HiveArray(reducers)}))]


def reducer_of_each(keys: Sequence[Column], length: int, reducers: int, version: int, context: Context) -> Column:
    """By the keys' hash; with no keys, by the same random numbers that one of Hive's mappers draws."""
    random = JavaRandom(_SEED_OF_UNKEYED_ROWS)

    def partition(own_keys: Sequence[Column], count: int) -> Column:
        if own_keys:
            chosen = bucket_of(own_keys, reducers, version, context.zone)
        else:
            chosen = (random.integers(count) & np.int32(2**31 - 1)) % reducers
        return Column.from_numpy(BIGINT, chosen.astype(np.int64))

    return in_portions(partition, keys, length, BIGINT)
