"""EXPLAIN ANALYZE: run a plan one operator at a time, and count what each of Hive's operators would see."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pandas as pd

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.java.hashing import Partitioner
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.executor.execution import Batch, Computed, Execution
from hive_kernel.executor.frames import stack
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import MultiInsert, Plan, Scan, is_repeatable
from hive_kernel.planner.physical import PhysicalPlanner
from hive_kernel.planner.physical.nodes import Exec
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.operators import Counted, HotKey, Loads, Shuffle, Skipped, format_key
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.layout import file_layout

_HOTTEST_KEYS_NAMED = 5


@dataclass(kw_only=True)
class _Profiled(Execution):
    """Runs one logical node at a time, and keeps its rows and the time that its own work took."""

    planner: PhysicalPlanner
    outputs: dict[Exec, Sequence[pd.DataFrame]] = field(default_factory=dict)
    seconds: dict[Plan, float] = field(default_factory=dict)

    def batches(self, node: Exec) -> Sequence[Batch]:
        return list(map(Computed, self.outputs[node])) if node in self.outputs else super().batches(node)

    def rows_of(self, plan: Plan) -> Sequence[pd.DataFrame]:
        node = self.planner.translate(plan)
        if plan not in self.seconds:
            for source in plan.inputs:
                self.rows_of(source)
            started = time.perf_counter()
            self.outputs[node] = self.frames(node)
            self.seconds[plan] = time.perf_counter() - started
        return self.outputs[node]


def analyze(plan: Plan, stages: StagePlan, warehouse: Warehouse, context: Context) -> None:
    """Run `plan`, storing nothing, and give counts to the operators of the stages that Hive would run."""
    planner = PhysicalPlanner(plan, Estimator(warehouse, context))
    execution = _Profiled(warehouse, context, is_repeatable(plan), planner=planner)
    run_cancellable(lambda: _count(plan, stages, execution))


def _count(plan: Plan, stages: StagePlan, execution: _Profiled) -> None:
    for root in plan.inputs if isinstance(plan, MultiInsert) else [plan]:
        execution.rows_of(root)
    unassigned = dict(execution.seconds)
    for operator in stages.expected().operators():
        if operator.rows is not None:
            # A seeded rand() starts again, and so partitions the rows as it did in the run.
            counting = replace(execution, is_parallel=False, context=replace(execution.context, call_states={}))
            rows = operator.share or operator.rows
            loads = _loads(rows, operator.shuffle, counting) if operator.shuffle else None
            count = sum(map(len, counting.rows_of(rows)))
            skipped = _skipped(operator.scan, execution.warehouse) if operator.scan else None
            operator.counted = Counted(count, unassigned.pop(operator.rows, None), loads, skipped)


def _skipped(scan: Scan, warehouse: Warehouse) -> Skipped | None:
    """A query never looks in a pruned directory, but this lists it."""
    pruned = {file_layout(each).stored_location for each in scan.skipped_partitions}
    pruned -= {file_layout(each).stored_location for each in scan.partitions}
    files = [*(each.file for each in scan.skipped_buckets), *chain.from_iterable(map(warehouse.files_under, pruned))]
    return Skipped(len(files), sum(file.size for file in files)) if files else None


def _loads(rows: Plan, shuffle: Shuffle, execution: _Profiled) -> Loads:
    sent = _all_loads(rows, shuffle, execution)
    if shuffle.kept is None:
        return sent
    kept = _all_loads(shuffle.kept, shuffle, execution).rows_by_reducer
    return sent._replace(rows_by_reducer=kept, rows_set_aside=sum(sent.rows_by_reducer) - sum(kept))


def _all_loads(rows: Plan, shuffle: Shuffle, execution: _Profiled) -> Loads:
    evaluate = execution.evaluator(frame := stack(execution.rows_of(rows)))
    keys, count = [evaluate(key) for key in shuffle.keys], shuffle.reducers.number
    size = round(sum(evaluate(field).size_in_full() for field in rows.fields))
    if not keys or not len(frame):
        reducers = Partitioner(count, shuffle.bucketing_version, execution.context)([], len(frame)).values()
        return Loads(np.bincount(reducers, minlength=count).tolist(), 0, [], size)
    groups = Groups.by(keys)
    sizes, first = groups.sizes(), groups.first_rows()
    keys = [key.take(first) for key in keys]
    reducers = Partitioner(count, shuffle.bucketing_version, execution.context)(keys, groups.count).values()
    hottest = _hottest(keys, sizes)
    named = list(map(HotKey, _format_keys(keys, hottest), sizes[hottest].tolist(), reducers[hottest].tolist()))
    return Loads(np.bincount(reducers, sizes, count).astype(np.int64).tolist(), groups.count, named, size)


def _hottest(keys: Sequence[Column], sizes: Indices) -> Indices:
    """The positions of the keys with most rows; of those with as many, the least come first."""
    rivals = np.flatnonzero(sizes >= np.sort(sizes)[-_HOTTEST_KEYS_NAMED:][0])
    by_size = SortColumn(Column.from_numpy(BIGINT, sizes[rivals]), descending=True)
    return rivals[sort_order([by_size, *(SortColumn(key.take(rivals)) for key in keys)])[:_HOTTEST_KEYS_NAMED]]


def _format_keys(keys: Sequence[Column], rows: Indices) -> list[str | None]:
    return list(map(format_key, zip(*(printed(key.take(rows)).to_list() for key in keys), strict=True)))
