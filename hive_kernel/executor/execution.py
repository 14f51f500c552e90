"""Running a physical plan. Each operator turns its inputs' batches into its own.

A batch is a function that computes a DataFrame. So a pipeline of scan, filter and join probe runs on one batch at a
time, on any thread, and a LIMIT need never ask for the later ones. Only a pipeline breaker, such as a sort, needs all
of its input, and spills what does not fit.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

import pandas as pd

from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.core.cancellation import check_cancelled, post_to_caller
from hive_kernel.core.context import Context
from hive_kernel.core.memory import RetentionBudget, memory_limit
from hive_kernel.core.threads import THREADS, parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.frames import Columns, between, frame_of, stack
from hive_kernel.executor.join_keys import BuildKeys
from hive_kernel.planner.physical.nodes import (
    Exec,
    HashAggregateExec,
    MaterializeExec,
    ProjectExec,
    RepartitionExec,
    SortExec,
    UnionExec,
    WindowExec,
)
from hive_kernel.storage.warehouse import Warehouse

Node = TypeVar("Node", bound=Exec)
Outcome = TypeVar("Outcome")

# Some of an operator's rows, computed when it is called. An operator gives at least one.
Batch = Callable[[], pd.DataFrame]
Operator = Callable[[Node, "Execution"], Sequence[Batch]]

_SECONDS_BETWEEN_REPORTS = 0.1
_SHARE_OF_MEMORY_TO_COALESCE = 1 / 16
_PIPELINE_BREAKERS = (HashAggregateExec, MaterializeExec, RepartitionExec, SortExec, WindowExec)
_OPERATORS: dict[type[Exec], Operator[Any]] = {}


def operator(kind: type[Node]) -> Callable[[Operator[Node]], Operator[Node]]:
    """Register the one implementation of a physical node."""

    def register(run: Operator[Node]) -> Operator[Node]:
        _OPERATORS[kind] = run
        return run

    return register


@dataclass(slots=True)
class Computed:
    """A batch whose rows are there already."""

    frame: pd.DataFrame

    def __call__(self) -> pd.DataFrame:
        return self.frame


@dataclass
class Execution:
    """The state of one run of one plan."""

    warehouse: Warehouse
    context: Context
    is_parallel: bool = False
    # For a scanned column, or a cast of one, the keys of a join above that its values have to be among.
    runtime_filters: Sequence[tuple[Expr, BuildKeys]] = ()
    materialized: dict[Exec, Sequence[Batch]] = field(default_factory=dict)
    # The nodes all of whose rows will be in memory at once, each with the fewest columns that they will have.
    collected: dict[Exec, int] = field(default_factory=dict)
    # The nodes whose later batches a LIMIT may never ask for.
    limited: set[Exec] = field(default_factory=set)
    retention: RetentionBudget = field(default_factory=RetentionBudget)

    def batches(self, node: Exec) -> Sequence[Batch]:
        check_cancelled()
        return _OPERATORS[type(node)](node, self)

    def map(self, step: Callable[[pd.DataFrame], Outcome], batches: Sequence[Batch]) -> list[Callable[[], Outcome]]:
        """`step` of each batch, not run until it is asked for."""
        return [partial(_then, batch, step) for batch in batches]

    def frames(self, node: Exec) -> Sequence[pd.DataFrame]:
        """All of the node's rows, batch by batch."""
        self.will_collect(node)
        return self.collect(self.batches(node))

    def frame(self, node: Exec) -> pd.DataFrame:
        """All of the node's rows."""
        return stack(self.frames(node))

    def collect(self, batches: Sequence[Batch]) -> list[pd.DataFrame]:
        return self.run_all(self.compacted(batches))

    def evaluator(self, frame: pd.DataFrame) -> Evaluator:
        return Evaluator(Columns(frame), len(frame), self.context)

    def split(self, batches: Sequence[Batch]) -> Sequence[Batch]:
        """With a pipeline breaker's one long frame cut up again, for a step that is costly enough to repay threads."""
        return [part for batch in batches for part in _cut(batch)] if self.is_parallel else batches

    def coalesced(self, node: Exec, batches: Sequence[Batch]) -> Sequence[Batch]:
        """As one batch, if the node has left so few rows: each batch costs every later operator some calls."""
        if len(batches) == 1 or node in self.limited:
            return batches
        frames: list[pd.DataFrame] = []
        most = int(memory_limit() * _SHARE_OF_MEMORY_TO_COALESCE / max(tuning.batch_bytes, 1))  # They may be full.
        while len(frames) < len(batches):
            stop = len(frames) + min(7 * len(frames), most) + THREADS
            frames += self.run_all(self.map(self.compact, batches[len(frames) : stop]))
            share = len(frames) / len(batches)
            if sum(map(len, frames)) > share * tuning.batch_rows or bytes_in(frames) > share * tuning.batch_bytes:
                return [*map(Computed, frames), *batches[len(frames) :]]
        return [Computed(stack(frames))]

    def compacted(self, batches: Sequence[Batch]) -> Sequence[Batch]:
        """For batches whose rows are going to stay in memory while the others are computed."""
        return batches if len(batches) == 1 else self.map(self.compact, batches)

    def compact(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For rows that outlast their batch: a few that were taken from it would keep all of it alive."""
        columns = list(Columns(frame).values())
        compact = [column.compact(self.retention) for column in columns]
        return frame if compact == columns else frame_of(frame.columns, compact, len(frame))

    def will_collect(self, node: Exec, width: int = sys.maxsize) -> None:
        """Tell a join below that its whole output has to fit, so that it can refuse before it builds any."""
        self.collected[node] = width = min(width, len(node.fields))
        for source in node.inputs if _gives_every_row(node) else ():
            self.will_collect(source, width)

    def will_limit(self, node: Exec) -> None:
        self.limited.add(node)
        for source in () if isinstance(node, _PIPELINE_BREAKERS) else node.inputs:
            self.will_limit(source)

    def run_all(self, tasks: Sequence[Callable[[], Outcome]]) -> list[Outcome]:
        """The outcomes in order, whichever thread computed them."""
        if len(tasks) == 1 or not self.is_parallel:
            return [task() for task in tasks]
        done, next_report = count(1), time.monotonic() + _SECONDS_BETWEEN_REPORTS

        def run(task: Callable[[], Outcome]) -> Outcome:
            nonlocal next_report
            outcome, finished = task(), next(done)
            if self.context.on_progress and (now := time.monotonic()) > next_report:
                next_report = now + _SECONDS_BETWEEN_REPORTS
                post_to_caller(partial(self.context.on_progress, finished, len(tasks)))
            return outcome

        return parallel_map(run, tasks)

    def run_once(self, tasks: list[Callable[[], Outcome]]) -> list[Outcome]:
        """The same, but the list is emptied, so that the rows that a task holds go as soon as it has run."""
        waiting = dict(enumerate(tasks))
        tasks.clear()
        return self.run_all([partial(lambda number: waiting.pop(number)(), number) for number in range(len(waiting))])


def _gives_every_row(node: Exec) -> bool:
    match node:
        case SortExec():
            return node.limit is None
        case WindowExec():
            return node.rank_limit is None
    return isinstance(node, ProjectExec | RepartitionExec | UnionExec)


def _then(batch: Batch, step: Callable[[pd.DataFrame], Outcome]) -> Outcome:
    return step(batch())


def bytes_in(frames: Sequence[pd.DataFrame]) -> float:
    return sum(column.size_in_full() for frame in frames for column in Columns(frame).values())


def _cut(batch: Batch) -> Sequence[Batch]:
    rows = tuning.batch_rows
    if not isinstance(batch, Computed) or len(batch.frame) < 2 * rows:
        return [batch]
    return [partial(between, batch.frame, start, start + rows) for start in range(0, len(batch.frame), rows)]
