"""The end of a plan: running it for the rows of its sinks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.executor.execution import Execution
from hive_kernel.executor.frames import Columns
from hive_kernel.planner.logical.nodes import Sink
from hive_kernel.planner.physical.nodes import REDUCER, Exec, PhysicalPlan, RepartitionExec
from hive_kernel.storage.warehouse import Warehouse


class Output(NamedTuple):
    """A sink's rows, and the reducer that each came from."""

    sink: Sink
    columns: Sequence[Column]
    reducers: Groups


def run_plan(plan: PhysicalPlan, warehouse: Warehouse, context: Context) -> list[Output]:
    execution = Execution(warehouse, context, plan.is_parallel)
    return run_cancellable(partial(_outputs, plan.roots, execution), inline=plan.runs_inline)


def _outputs(roots: Mapping[Sink, Exec], execution: Execution) -> list[Output]:
    outputs = []
    for sink, root in roots.items():
        columns = Columns(frame := execution.frame(root))
        reducers = Groups.single(len(frame))
        if REDUCER in root.fields:
            shuffle = next(node for node in root.walk() if isinstance(node, RepartitionExec))
            reducers = Groups(columns[REDUCER.label].values(), shuffle.reducers)
        outputs.append(Output(sink, [columns[field.label] for field in sink.columns], reducers))
    return outputs
