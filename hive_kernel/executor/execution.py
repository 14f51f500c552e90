"""Running a plan: each operator turns its inputs' chunks into its own."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

import pandas as pd

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices
from hive_kernel.context import Context
from hive_kernel.errands import stop_if_abandoned, tell_home
from hive_kernel.executor.frames import Columns, columns_of, concatenate_frames, frame_of, slice_frame
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.expressions.nodes import Field
from hive_kernel.memory.leeway import Leeway
from hive_kernel.planner.plan import Aggregate, Arrange, Plan, Project, Sink, Union, Window
from hive_kernel.threads import THREADS, in_threads
from hive_kernel.warehouse import Warehouse

Node = TypeVar("Node", bound=Plan)
Outcome = TypeVar("Outcome")

# A piece of an operator's output, computed when it is called. An operator gives at least one.
Chunk = Callable[[], pd.DataFrame]
Operator = Callable[[Node, "Execution"], Sequence[Chunk]]

_SECONDS_BETWEEN_REPORTS = 0.1
ROWS_A_CHUNK = 2**18
_OPERATORS: dict[type[Plan], Operator[Any]] = {}


def operator(kind: type[Node]) -> Callable[[Operator[Node]], Operator[Node]]:
    """Declare the one implementation of a plan node."""

    def declare(run: Operator[Node]) -> Operator[Node]:
        _OPERATORS[kind] = run
        return run

    return declare


@dataclass(slots=True)
class _Ready:
    frame: pd.DataFrame

    def __call__(self) -> pd.DataFrame:
        return self.frame


def ready(frame: pd.DataFrame) -> Chunk:
    return _Ready(frame)


def _divided(chunk: Chunk) -> Sequence[Chunk]:
    """The many rows that a sort, a window or a grouping has given at once, as chunks again."""
    if not isinstance(chunk, _Ready) or (length := len(chunk.frame)) < 2 * ROWS_A_CHUNK:
        return [chunk]
    starts = range(0, length, ROWS_A_CHUNK)
    return [partial(slice_frame, chunk.frame, start, min(start + ROWS_A_CHUNK, length)) for start in starts]


@dataclass
class Execution:
    """One run of one plan."""

    warehouse: Warehouse
    context: Context
    # Off where the order of work shows in the result, as it does with rand(seed).
    threaded: bool = True
    is_brief: bool = False
    shared_input: Sequence[pd.DataFrame] = ()
    # For a scanned column, what gives the rows that a join above may match, or None to keep them all.
    key_filters: Sequence[tuple[Field, Callable[[Column], Indices | None]]] = ()
    # Off where each operator's own rows and time are wanted.
    takes_shortcuts: bool = True
    # The rows of each aggregate that has a twin, in the order of its fields.
    twins: dict[int, Sequence[Column]] = field(default_factory=dict)
    # The nodes all of whose rows will be in memory at once, each with the fewest columns that they will have.
    held: dict[Plan, int] = field(default_factory=dict)
    # The nodes whose later chunks a LIMIT may never ask for.
    cut_short: set[Plan] = field(default_factory=set)
    leeway: Leeway = field(default_factory=Leeway)

    def chunks(self, plan: Plan) -> Sequence[Chunk]:
        stop_if_abandoned()
        return _OPERATORS[type(plan)](plan, self)

    def map(
        self, plan: Plan, step: Callable[[pd.DataFrame], Outcome], *, shared: bool = False
    ) -> list[Callable[[], Outcome]]:
        """`step` of each of the plan's chunks, not run until it is asked for.

        `shared` is for a step that costs more than putting chunks together again does, and so is worth threads.
        """
        return [partial(_then, chunk, step) for chunk in (self.shared_chunks if shared else self.chunks)(plan)]

    def shared_chunks(self, plan: Plan) -> Sequence[Chunk]:
        """The plan's chunks, with any very long one cut up for the threads."""
        chunks = self.chunks(plan)
        are_cut = self.threaded and self.takes_shortcuts
        return [piece for chunk in chunks for piece in _divided(chunk)] if are_cut else chunks

    def frames(self, plan: Plan) -> list[pd.DataFrame]:
        self.will_hold(plan)
        return self.run_all(self.kept(self.chunks(plan)))

    def kept(self, chunks: Sequence[Chunk]) -> Sequence[Chunk]:
        """Chunks whose rows are going to stay in memory while the others are worked out."""
        return chunks if len(chunks) == 1 else [partial(_then, chunk, self.compact) for chunk in chunks]

    def compact(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For rows that outlast their chunk: a few that were picked from it would keep all of it alive."""
        return frame_of({label: column.compact(self.leeway) for label, column in columns_of(frame).items()}, len(frame))

    def will_hold(self, plan: Plan, width: int = sys.maxsize) -> None:
        self.held[plan] = width = min(width, len(plan.fields))
        for source in plan.inputs if isinstance(plan, Sink | Project | Union) else ():
            self.will_hold(source, width)

    def may_cut_short(self, plan: Plan) -> None:
        self.cut_short.add(plan)
        for source in () if isinstance(plan, Aggregate | Arrange | Window) else plan.inputs:
            self.may_cut_short(source)

    def together_if_few(self, chunks: Sequence[Chunk]) -> Sequence[Chunk]:
        """As one chunk, if that is all that their rows fill. Those worked out to learn this are not wasted."""
        frames: list[pd.DataFrame] = []
        while len(frames) < len(chunks):
            frames += self.run_all(self.kept(chunks[len(frames) : 2 * len(frames) + THREADS]))
            if sum(map(len, frames)) > ROWS_A_CHUNK:
                return [*map(ready, frames), *chunks[len(frames) :]]
        return [ready(concatenate_frames(frames))]

    def frame(self, plan: Plan) -> pd.DataFrame:
        """All of the plan's rows."""
        return concatenate_frames(self.frames(plan))

    def open(self, frame: pd.DataFrame) -> tuple[Columns, Evaluator]:
        """A frame's columns, and an evaluator of expressions on them."""
        columns = columns_of(frame)
        return columns, Evaluator(columns, len(frame), self.context)

    def run_all(self, tasks: Sequence[Callable[[], Outcome]]) -> list[Outcome]:
        """The outcomes in order, whichever thread worked them out."""
        if len(tasks) == 1 or not self.threaded:
            return [task() for task in tasks]
        done, next_report = count(1), time.monotonic() + _SECONDS_BETWEEN_REPORTS

        def run(task: Callable[[], Outcome]) -> Outcome:
            nonlocal next_report
            outcome, finished = task(), next(done)
            if self.context.on_progress and (now := time.monotonic()) > next_report:
                next_report = now + _SECONDS_BETWEEN_REPORTS
                tell_home(partial(self.context.on_progress, finished, len(tasks)))
            return outcome

        return in_threads(run, tasks)


def _then(chunk: Chunk, step: Callable[[pd.DataFrame], Outcome]) -> Outcome:
    return step(chunk())
