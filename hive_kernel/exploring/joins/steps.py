"""One strategy in full, and what the others would move."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hive_kernel.exploring.joins.movement import Input, Keys, Movement, movement_of
from hive_kernel.exploring.joins.question import JoinQuestion
from hive_kernel.exploring.joins.strategies import SETTINGS, Choice, choose
from hive_kernel.exploring.trials import Snapshot
from hive_kernel.notices import Notice

TASKS_SHOWN = 8
_FILES_SHOWN = 5


class File(NamedTuple):
    """One file; or, as the last of too many, all the rest."""

    name: str
    rows: int
    keys: Keys


class Share(NamedTuple):
    """What a task is given of one side."""

    rows_by_file: Sequence[int]
    keys: Keys


class Task(NamedTuple):
    shares: Sequence[Share]
    rows_joined: int | None


@dataclass(frozen=True)
class Steps:
    asked: str
    choice: Choice
    names: Sequence[str]
    files: Sequence[Sequence[File]]  # of each side
    tasks: Sequence[Task]  # the first few
    task_count: int
    rows_joined: int  # 0 where the join is not run
    rows_moved: Mapping[str, int]  # by each strategy that the planner will use
    notices: Sequence[Notice]


def steps_of(snapshot: Snapshot, question: JoinQuestion, strategy: str, reducers: int, *, joins: bool) -> Steps:
    """The join itself, which can be far larger than its inputs, is run only if `joins`."""
    with snapshot.trial() as trial:
        choices = {name: choose(snapshot, question, name, reducers) for name in SETTINGS}
        movement = movement_of(trial, choice := choices[strategy])
        possible = {name: other for name, other in choices.items() if other.strategy == name}
        moved = {name: movement_of(trial, other).rows_moved for name, other in possible.items() if name != strategy}
        tasks = [_task(movement, task, joins) for task in range(min(movement.tasks, TASKS_SHOWN))]
        shown = sum(task.rows_joined or 0 for task in tasks)
        names = [source.table.name for source in question.sources]
        return Steps(
            asked=strategy,
            choice=choice,
            names=names if len(set(names)) > 1 else [source.alias for source in question.sources],
            files=list(map(_files, movement.inputs)),
            tasks=tasks,
            task_count=movement.tasks,
            rows_joined=trial.count(choice.result) if joins and len(tasks) < movement.tasks else shown,
            rows_moved=moved | {choice.strategy: movement.rows_moved},
            notices=trial.notices,
        )


def _files(side: Input) -> list[File]:
    names = list(side.names[:_FILES_SHOWN])
    if len(side.names) > _FILES_SHOWN:
        names[-1] = f"{len(side.names) - _FILES_SHOWN + 1:,} more files"
    boxes = np.minimum(side.files.codes, _FILES_SHOWN - 1)
    rows = [np.flatnonzero(boxes == at) for at in range(len(names))]
    return [File(name, len(own), side.first_keys(own)) for name, own in zip(names, rows, strict=True)]


def _task(movement: Movement, number: int, joins: bool) -> Task:
    received, is_sorted = [movement.received(number, side) for side in (0, 1)], movement.choice.big is None
    shares = [
        Share(_gathered(side.files.where(rows).sizes().tolist()), side.first_keys(rows, in_order=is_sorted))
        for side, rows in zip(movement.inputs, received, strict=True)
    ]
    return Task(shares, movement.rows_joined(received) if joins else None)


def _gathered(sizes: list[int]) -> list[int]:
    last = min(len(sizes), _FILES_SHOWN) - 1
    return [*sizes[:last], sum(sizes[last:])]
