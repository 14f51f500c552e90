"""The files of a statement's sinks: one for each task that writes, and whether a further job merges them."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.commands.dml.tasks import Tasks
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.context import Context
from hive_kernel.executor import Output
from hive_kernel.planner.logical.hive_settings import runs_on_tez
from hive_kernel.planner.logical.nodes import Plan, sinks_of
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.merging import merger_of
from hive_kernel.storage.warehouse.staging import Delivery


class Writers:
    """`plan` is the one to run, and its outputs are for `deliveries`."""

    def __init__(self, plan: Plan, stages: StagePlan, context: Context) -> None:
        self._planned, self._stages, self._context = plan, stages, context
        self._tasks = Tasks(plan, stages, context)
        self.plan = self._tasks.plan

    def deliveries(self, outputs: Sequence[Output]) -> list[Delivery]:
        settings, deliveries = self._context.settings, []
        for sink, (_, columns, tasks) in zip(sinks_of(self._planned), outputs, strict=True):
            if sink.target is None:
                continue
            columns, carried = columns[: len(sink.columns)], columns[len(sink.columns) :]
            if carried:
                tasks = Groups(carried[0].values(), self._tasks.count(sink))
            merge = merger_of(sink, self._stages, settings)
            skips_empty = bool(carried and len(tasks.codes)) and runs_on_tez(settings)
            deliveries.append(Delivery(sink.target, sink.names, columns, tasks, merge, skips_empty))
        return deliveries
