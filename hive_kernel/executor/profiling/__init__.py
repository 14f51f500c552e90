"""EXPLAIN ANALYZE: run a plan one step at a time, and see what each of Hive's operators would get and give.

`lineage` runs the logical plan and links each row to those that made it. `flows` places the rows in Hive's operators
and tasks. `counts` counts them; `steps` shows them, and `tracing` follows one of them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from hive_kernel.compute.columns.column import Column
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError
from hive_kernel.core.host import RaisedRecursionLimit
from hive_kernel.core.memory import within_memory
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.profiling.counts import count_rows
from hive_kernel.executor.profiling.flows import Flows, has_changed
from hive_kernel.executor.profiling.lineage import Lineage
from hive_kernel.executor.profiling.steps import Passage, Steps, TaskRows
from hive_kernel.executor.profiling.tracing import Trace, trace
from hive_kernel.planner.logical.nodes import Plan, scans_of
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.operators import Operator
from hive_kernel.planner.stages.wiring import Feed, Wiring
from hive_kernel.storage.warehouse import Warehouse

Outcome = TypeVar("Outcome")


class Profile:
    """A run that stored nothing, and gave counts to the operators of the stages that Hive would run.

    It keeps its rows if they are few. Otherwise it runs again, on the same files, when they are first asked for.
    """

    def __init__(self, plan: Plan, stages: StagePlan, warehouse: Warehouse, context: Context) -> None:
        self._plan, self._warehouse, self._context = plan, warehouse, context
        self.wiring = Wiring(stages)
        self._steps: Steps | None = run_cancellable(self._run)
        if self._steps.flows.lineage.size > tuning.max_profile_bytes_kept:
            self._steps.flows.release()
            self._steps = None

    def leaving(self, operator: Operator) -> TaskRows:
        return self._ask(lambda steps: steps.leaving(operator))

    def entering(self, operator: Operator, feed: Feed) -> TaskRows:
        return self._ask(lambda steps: steps.entering(operator, feed))

    def passage(self, operator: Operator, feed: Feed) -> Passage:
        return self._ask(lambda steps: steps.passage(operator, feed))

    def sort_keys(self, sender: Operator) -> list[Column]:
        """What a reduce sink's rows are sorted by, for each row number."""
        return self._ask(lambda steps: steps.sort_keys(sender))

    def trace(self, operator: Operator, row: int) -> Trace:
        return self._ask(lambda steps: trace(steps.flows, operator, row))

    def _ask(self, question: Callable[[Steps], Outcome]) -> Outcome:
        with RaisedRecursionLimit(), within_memory(), self._warehouse.reading():
            if self._steps is None:
                self._steps = run_cancellable(self._run_again)
            return question(self._steps)

    def _run(self) -> Steps:
        count_rows(flows := Flows(self.wiring, Lineage(self._plan, self._warehouse, self._context)))
        return Steps(flows)

    def _run_again(self) -> Steps:
        if changed := next((scan for scan in scans_of(self._plan) if has_changed(scan)), None):
            message = f"{changed.table.qualified_name} has changed since this plan was counted"
            raise HiveError(message, hint="Run the EXPLAIN ANALYZE again.")
        self._context = replace(self._context, call_states={}, notices=[], on_progress=None)
        return self._run()
