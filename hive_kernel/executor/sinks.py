"""The end of a plan: running it for the rows of its sinks, all at once for a result and part by part for a write."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from operator import call
from typing import NamedTuple

import pandas as pd

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.cancellation import post_to_caller, run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.threads import THREADS, parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.execution import Execution
from hive_kernel.executor.frames import Columns, frame_of, stack
from hive_kernel.planner.logical.nodes import Sink
from hive_kernel.planner.physical.nodes import REDUCER, Exec, PhysicalPlan, RepartitionExec
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.staging import buffer_size

_MAX_BATCHES_PER_THREAD = 4


class Output(NamedTuple):
    """A sink's rows, and the reducer that each came from."""

    sink: Sink
    columns: Sequence[Column]
    reducers: Groups


class Part(NamedTuple):
    """As many of a sink's rows as a write holds at once."""

    rows: Output
    is_last: bool


def run_plan(plan: PhysicalPlan, warehouse: Warehouse, context: Context) -> list[Output]:
    execution = Execution(warehouse, context, plan.is_parallel)
    return run_cancellable(partial(_outputs, plan.roots, execution), inline=plan.runs_inline)


def stream_plan(plan: PhysicalPlan, warehouse: Warehouse, context: Context) -> list[Iterator[Part]]:
    """For each sink, its rows in order, in parts that fit in memory. A part is computed when it is asked for.

    Nothing runs between two parts, so the caller may stop at any. It has to ask from within `run_cancellable`.
    """
    execution = Execution(warehouse, context, plan.is_parallel)
    return [_parts(sink, root, execution) for sink, root in plan.roots.items()]


def _outputs(roots: Mapping[Sink, Exec], execution: Execution) -> list[Output]:
    return [_output(sink, root, execution.frame(root)) for sink, root in roots.items()]


def _parts(sink: Sink, root: Exec, execution: Execution) -> Iterator[Part]:
    """Batches are computed a few at a time: as many as should fill the part, if none is larger than those before."""
    waiting = deque(execution.compacted(execution.batches(root)))
    total, held = len(waiting), list[pd.DataFrame]()
    size, largest, count = 0.0, 1.0, THREADS
    while True:
        tasks = [waiting.popleft() for _ in range(min(count, len(waiting)))]
        count = len(tasks)
        held += parallel_map(call, tasks) if execution.is_parallel and count > 1 else map(call, tasks)
        del tasks  # One may hold its rows.
        if not waiting:
            yield Part(_output(sink, root, _stacked(held)), is_last=True)
            return
        sizes = [sum(column.size_in_full() for column in Columns(frame).values()) for frame in held[-count:]]
        size, largest = size + sum(sizes), max(largest, *sizes)
        if size >= (budget := buffer_size()):
            yield Part(_output(sink, root, _stacked(held)), is_last=False)
            size = 0
        count = THREADS * min(math.ceil((budget - size) / largest / THREADS), _MAX_BATCHES_PER_THREAD)
        if report := execution.context.on_progress:
            post_to_caller(partial(report, total - len(waiting), total))


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The list is emptied, so that the rows are in memory only once."""
    if (length := sum(map(len, frames))) < tuning.min_rows_for_threads:
        frame = stack(frames)
    else:  # Rows that were only picked are copied here, which pandas would do on one thread.
        columns = zip(*(Columns(each).values() for each in frames), strict=True)
        frame = frame_of(frames[0].columns, parallel_map(concatenate, columns), length)
    frames.clear()
    return frame


def _output(sink: Sink, root: Exec, frame: pd.DataFrame) -> Output:
    columns, reducers = Columns(frame), Groups.single(len(frame))
    if REDUCER in root.fields:
        shuffle = next(node for node in root.walk() if isinstance(node, RepartitionExec))
        reducers = Groups(columns[REDUCER.label].values(), shuffle.reducers)
    return Output(sink, [columns[field.label] for field in sink.columns], reducers)
