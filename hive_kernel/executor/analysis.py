"""EXPLAIN ANALYZE: run a plan one operator at a time, and count what each of Hive's operators would see."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT
from hive_kernel.errands import aside
from hive_kernel.executor.execution import Chunk, Execution, ready
from hive_kernel.executor.running import execution_for, run_plan
from hive_kernel.executor.shuffle import reducer_of_each
from hive_kernel.planner.plan import Plan, Scan
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.operators import Counted, HotKey, Loads, Shuffle, Skipped, format_key
from hive_kernel.warehouse import Warehouse
from hive_kernel.warehouse.archives import stored_location

_HOTTEST_KEYS_NAMED = 5


@dataclass
class _Watched(Execution):
    """Keeps each node's rows, and the time that its own work took."""

    outputs: dict[Plan, list[pd.DataFrame]] = field(default_factory=dict)
    seconds: dict[Plan, float] = field(default_factory=dict)

    def chunks(self, plan: Plan) -> Sequence[Chunk]:
        return list(map(ready, self.frames(plan)))

    def frames(self, plan: Plan) -> list[pd.DataFrame]:
        if plan not in self.outputs:
            for source in plan.inputs:
                self.frames(source)
            self.will_hold(plan)
            started = time.perf_counter()
            self.outputs[plan] = self.run_all(super().chunks(plan))
            self.seconds[plan] = time.perf_counter() - started
        return self.outputs[plan]


def analyze(plan: Plan, stages: StagePlan, warehouse: Warehouse, context: Context) -> None:
    """Run `plan`, storing nothing, and give counts to the operators of the stages that Hive would run."""
    execution = _Watched(warehouse, context, execution_for(plan, warehouse, context).threaded, takes_shortcuts=False)
    run_plan(plan, execution)
    aside(lambda: _count(stages, execution))


def _count(stages: StagePlan, execution: _Watched) -> None:
    unclaimed = dict(execution.seconds)
    for operator in stages.expected().operators():
        if operator.rows is not None:
            # A seeded rand() starts again, and so partitions the rows as it did in the run.
            counting = replace(execution, context=replace(execution.context, call_states={}))
            rows = operator.share or operator.rows
            loads = _loads(rows, operator.shuffle, counting) if operator.shuffle else None
            count = sum(map(len, counting.frames(rows)))
            skipped = _skipped(operator.scan, execution.warehouse) if operator.scan else None
            operator.counted = Counted(count, unclaimed.pop(operator.rows, None), loads, skipped)


def _skipped(scan: Scan, warehouse: Warehouse) -> Skipped | None:
    """A query never looks in a pruned directory, but this lists it."""
    pruned = set(map(stored_location, scan.skipped_partitions)) - set(map(stored_location, scan.partitions))
    files = [*(each.file for each in scan.skipped_buckets), *chain.from_iterable(map(warehouse.files_under, pruned))]
    return Skipped(len(files), sum(file.size for file in files)) if files else None


def _loads(rows: Plan, shuffle: Shuffle, execution: Execution) -> Loads:
    sent = _all_loads(rows, shuffle, execution)
    if shuffle.kept is None:
        return sent
    kept = _all_loads(shuffle.kept, shuffle, execution).rows_by_reducer
    return sent._replace(rows_by_reducer=kept, rows_set_aside=sum(sent.rows_by_reducer) - sum(kept))


def _all_loads(rows: Plan, shuffle: Shuffle, execution: Execution) -> Loads:
    columns, evaluate = execution.open(frame := execution.frame(rows))
    keys, count = [evaluate(key) for key in shuffle.keys], shuffle.reducers.number
    size = round(sum(columns[field.id].size_in_full() for field in rows.fields))
    if not keys or not len(frame):
        reducers = reducer_of_each([], len(frame), count, shuffle.bucketing_version, execution.context).values()
        return Loads(np.bincount(reducers, minlength=count).tolist(), 0, [], size)
    groups = Groups.by(keys)
    sizes, first = groups.sizes(), groups.first_rows()
    keys = [key.take(first) for key in keys]
    reducers = reducer_of_each(keys, groups.count, count, shuffle.bucketing_version, execution.context).values()
    hottest = _hottest(keys, sizes)
    named = list(map(HotKey, _spelled(keys, hottest), sizes[hottest].tolist(), reducers[hottest].tolist()))
    return Loads(np.bincount(reducers, sizes, count).astype(np.int64).tolist(), groups.count, named, size)


def _hottest(keys: Sequence[Column], sizes: Indices) -> Indices:
    """The positions of the keys with most rows; of those with as many, the least come first."""
    rivals = np.flatnonzero(sizes >= np.sort(sizes)[-_HOTTEST_KEYS_NAMED:][0])
    by_size = SortColumn(Column.from_numpy(BIGINT, sizes[rivals]), descending=True)
    return rivals[sort_order([by_size, *(SortColumn(key.take(rivals)) for key in keys)])[:_HOTTEST_KEYS_NAMED]]


def _spelled(keys: Sequence[Column], rows: Indices) -> list[str | None]:
    return list(map(format_key, zip(*(printed(key.take(rows)).to_list() for key in keys), strict=True)))
