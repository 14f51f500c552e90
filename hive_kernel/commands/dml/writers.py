"""The files of a statement's sinks: one for each task that writes, and whether a further job merges them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from hive_kernel.commands.dml.tasks import Tasks
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.context import Context
from hive_kernel.executor import Part
from hive_kernel.planner.logical.hive_settings import runs_on_tez
from hive_kernel.planner.logical.nodes import Plan, Sink, sinks_of
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.merging import merger_of
from hive_kernel.storage.warehouse.staging import Delivery, Rows


class Writers:
    """`plan` is the one to run, and its outputs are for `deliveries`."""

    def __init__(self, plan: Plan, stages: StagePlan, context: Context) -> None:
        self._planned, self._stages, self._context = plan, stages, context
        self._tasks = Tasks(plan, stages, context)
        self.plan = self._tasks.plan

    def deliveries(self, outputs: Sequence[Iterable[Part]]) -> list[Delivery]:
        """`outputs` has the parts of each sink's rows."""
        settings, deliveries = self._context.settings, []
        for sink, run, parts in zip(sinks_of(self._planned), sinks_of(self.plan), outputs, strict=True):
            assert sink.target is not None
            types, merge = [field.type for field in sink.columns], merger_of(sink, self._stages, settings)
            skips_empty = len(run.columns) > len(sink.columns) and runs_on_tez(settings)
            deliveries.append(Delivery(sink.target, types, map(partial(self._rows, sink), parts), merge, skips_empty))
        return deliveries

    def _rows(self, sink: Sink, part: Part) -> Rows:
        output = part.rows
        columns, carried = output.columns[: len(sink.columns)], output.columns[len(sink.columns) :]
        tasks = Groups(carried[0].values(), self._tasks.count(sink)) if carried else output.reducers
        return Rows(columns, tasks, part.is_last)
