"""The rows at each step of an analyzed plan, and a traced row, as DataFrames."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hive_kernel.commands.result import Result
from hive_kernel.compute.casts.pandas_bridge import to_pandas
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.errors import HiveError
from hive_kernel.core.wording import counted, first_few
from hive_kernel.executor.profiling import Profile
from hive_kernel.executor.profiling.lineage import NONE
from hive_kernel.executor.profiling.steps import TaskRows
from hive_kernel.executor.profiling.tracing import Trace
from hive_kernel.planner.stages.graph import Vertex, VertexKind
from hive_kernel.planner.stages.operators import Operator

MAX_ROWS = 100_000

# An operator, its number in `operators()`, or the start of its name.
OperatorChoice = Operator | int | str

_TASKS = {VertexKind.MAP: "mapper", VertexKind.REDUCE: "reducer"}


def task_name(vertex: Vertex) -> str:
    return _TASKS.get(vertex.kind, "client")


@dataclass(frozen=True)
class PlanRows:
    profile: Profile

    def operators(self) -> pd.DataFrame:
        wiring = self.profile.wiring
        rows = [
            (
                wiring.vertices[each].name or wiring.stages[each].name,
                self._task_name(each),
                each.name,
                each.scan.alias if each.scan else None,
                each.counted.rows if each.counted else None,
            )
            for each in wiring.operators
        ]
        return pd.DataFrame(rows, columns=["in", "task", "operator", "table", "rows"]).rename_axis("number")

    def rows_at(self, choice: OperatorChoice, entering: int | None, limit: int | None) -> pd.DataFrame:
        operator = self.find(choice)
        if entering is None:
            rows, mark = self.profile.leaving(operator), "_added"
        elif 0 <= entering < len(feeds := self.profile.wiring.feeds[operator]):
            rows, mark = self.profile.entering(operator, feeds[entering]), "_dropped"
        else:
            raise HiveError(f"{operator.name} has {counted(len(feeds), 'input')}, and they are numbered from 0")
        chosen = rows.sample(limit) if limit is not None else np.arange(len(rows.numbers))
        if len(chosen) < len(rows.numbers):
            text = f"These are {len(chosen):,} of {len(rows.numbers):,} rows, evenly spaced. limit=None gives them all."
            warnings.warn(text, stacklevel=3)
        return self.frame(operator, rows, chosen).assign(**{mark: rows.is_marked[chosen]})

    def frame(self, operator: Operator, rows: TaskRows, chosen: Indices) -> pd.DataFrame:
        tasks = pd.arrays.IntegerArray(rows.tasks[chosen].astype(np.int64), rows.tasks[chosen] == NONE)
        index = pd.MultiIndex.from_arrays([tasks, rows.numbers[chosen]], names=[self._task_name(operator), "row"])
        return to_pandas(rows.names, [column.take(chosen) for column in rows.columns]).set_axis(index)

    def find(self, choice: OperatorChoice) -> Operator:
        operators = self.profile.wiring.operators
        found = [number for number, each in enumerate(operators) if _is_meant(each, number, choice)]
        if len(found) == 1:
            return operators[found[0]]
        numbers = first_few([f"{number} ({operators[number].name})" for number in found])
        problem = f"{choice!r} could be operator {numbers}" if found else f"The plan has no operator {choice!r}"
        raise HiveError(problem, hint="The plan's operators() lists each with its number.")

    def _task_name(self, operator: Operator) -> str:
        return task_name(self.profile.wiring.vertices[operator])


@dataclass(frozen=True, repr=False)
class TracedRow:
    """A row, the rows that made it, and those that it went into."""

    plan: PlanRows
    trace: Trace
    # Where it starts, and the EXPLAIN ANALYZE whose viewer a notebook shows it in.
    start: tuple[Operator, int]
    result: Result

    def rows_at(self, operator: OperatorChoice, *, neighbours: bool = False) -> pd.DataFrame:
        """With `neighbours`, also the rows that a window function read beside them."""
        found = self.plan.find(operator)
        numbers = [*self.trace.rows.get(found, ()), *(self.trace.neighbours.get(found, ()) if neighbours else ())]
        rows = self.plan.profile.leaving(found)
        return self.plan.frame(found, rows, np.flatnonzero(np.isin(rows.numbers, numbers)))

    @property
    def losses(self) -> Sequence[str]:
        """Each place where it, or a row made of it, was dropped, and why."""
        return [f"{loss.operator.name}: {loss.reason}" for loss in self.trace.losses]

    def __repr__(self) -> str:
        passed = (
            f"{number:>3} {each.name}: {counted(len(self.trace.rows[each]), 'row')}"
            for number, each in enumerate(self.plan.profile.wiring.operators)
            if each in self.trace.rows
        )
        return "\n".join([*passed, *(f"Lost at {loss}" for loss in self.losses)])


def _is_meant(operator: Operator, number: int, choice: OperatorChoice) -> bool:
    if not isinstance(choice, str):
        return choice is operator or choice == number
    is_table = operator.scan is not None and choice.lower() in (operator.scan.alias, operator.scan.table.name)
    return is_table or operator.name.lower().startswith(choice.lower())
