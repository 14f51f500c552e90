"""A whole plan run to its sinks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.context import Context
from hive_kernel.errands import aside
from hive_kernel.executor.brevity import is_brief
from hive_kernel.executor.execution import Execution
from hive_kernel.executor.frames import REDUCER, columns_of
from hive_kernel.planner.plan import Arrange, MultiInsert, Plan, Sink, is_repeatable
from hive_kernel.warehouse import Warehouse


class Output(NamedTuple):
    """A sink's rows, and the reducer that each came from."""

    sink: Sink
    columns: Sequence[Column]
    reducers: Groups


def execution_for(plan: Plan, warehouse: Warehouse, context: Context) -> Execution:
    brief = is_brief(plan)
    return Execution(warehouse, context, threaded=not brief and is_repeatable(plan), is_brief=brief)


def run_plan(plan: Plan, execution: Execution) -> list[Output]:
    return aside(partial(_outputs, plan, execution), is_brief=execution.is_brief)


def _outputs(plan: Plan, execution: Execution) -> list[Output]:
    if isinstance(plan, MultiInsert):
        execution = replace(execution, shared_input=execution.frames(plan.source))
        return [output for sink in plan.sinks for output in _outputs(sink, execution)]
    assert isinstance(plan, Sink)
    return [_output(plan, execution.frame(plan))]


def _output(sink: Sink, frame: pd.DataFrame) -> Output:
    columns, reducers = columns_of(frame), Groups.single(len(frame))
    if REDUCER in columns:
        last = next(node for node in sink.walk() if isinstance(node, Arrange))
        reducers = Groups(columns[REDUCER].values(), last.reducers or 1)
    return Output(sink, [columns[field.id] for field in sink.columns], reducers)
