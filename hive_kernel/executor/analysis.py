"""EXPLAIN ANALYZE: run a plan one operator at a time, and count what each of Hive's operators would see."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Indices
from hive_kernel.context import Context
from hive_kernel.executor.execution import Chunk, Execution, ready
from hive_kernel.executor.frames import concatenate_frames
from hive_kernel.executor.running import run_plan
from hive_kernel.executor.shuffle import reducer_of_each
from hive_kernel.planner.mapreduce.stages import Counted, HotKey, Loads, Shuffle, StagePlan
from hive_kernel.planner.plan import Plan
from hive_kernel.warehouse import Warehouse

_HOTTEST_KEYS_NAMED = 5


@dataclass
class _Watched(Execution):
    """Keeps each node's rows, and the time that its own work took."""

    outputs: dict[Plan, pd.DataFrame] = field(default_factory=dict)
    seconds: dict[Plan, float] = field(default_factory=dict)

    def chunks(self, plan: Plan) -> Sequence[Chunk]:
        if plan not in self.outputs:
            for source in plan.inputs:
                self.chunks(source)
            started = time.perf_counter()
            self.outputs[plan] = concatenate_frames(self.run_all(super().chunks(plan)))
            self.seconds[plan] = time.perf_counter() - started
        return [ready(self.outputs[plan])]


def analyze(plan: Plan, stages: StagePlan, warehouse: Warehouse, context: Context) -> None:
    """Run `plan`, storing nothing, and give each of the stages' operators its counts."""
    execution = _Watched(warehouse, context, threaded=False, cuts_by_keys=False)
    run_plan(plan, execution)
    unclaimed = dict(execution.seconds)
    for operator in stages.operators():
        if operator.rows is not None:
            # A seeded rand() starts again, and so deals the rows as it did in the run.
            counting = replace(execution, context=replace(context, call_states={}))
            frame = counting.frame(operator.rows)
            loads = _loads(frame, operator.shuffle, counting) if operator.shuffle else None
            operator.counted = Counted(len(frame), unclaimed.pop(operator.rows, None), loads)


def _loads(frame: pd.DataFrame, shuffle: Shuffle, execution: Execution) -> Loads:
    columns, evaluate = execution.open(frame)
    keys, count = [evaluate(key) for key in shuffle.keys], shuffle.reducers.number
    reducers = reducer_of_each(keys, len(frame), count, shuffle.bucketing_version, execution.context).values()
    size = sum(column.array.nbytes for label, column in columns.items() if label >= 0)
    if not keys:
        return Loads(np.bincount(reducers, minlength=count).tolist(), 0, [], size)
    groups = Groups.by(keys, ordered=True)
    sizes = groups.sizes() if len(frame) else np.arange(0)
    hottest = np.argsort(-sizes, kind="stable")[:_HOTTEST_KEYS_NAMED]
    first = groups.first_rows()[hottest]
    named = list(map(HotKey, _spelled(keys, first), sizes[hottest].tolist(), reducers[first].tolist()))
    is_joined_here = sizes[groups.codes] <= (shuffle.skew_threshold or len(frame))
    by_reducer = np.bincount(reducers[is_joined_here], minlength=count).tolist()
    return Loads(by_reducer, len(sizes), named, size, len(frame) - sum(by_reducer))


def _spelled(keys: Sequence[Column], rows: Indices) -> list[str | None]:
    parts = zip(*(printed(key.take(rows)).to_list() for key in keys), strict=True)
    return [row[0] if len(row) == 1 else ", ".join("NULL" if part is None else part for part in row) for row in parts]
