"""One strategy in full, and what the others would move."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hive_kernel.exploring.joins.movement import Keys, Movement, movement_of
from hive_kernel.exploring.joins.question import JoinQuestion
from hive_kernel.exploring.joins.strategies import SETTINGS, choose
from hive_kernel.exploring.trials import Snapshot
from hive_kernel.notices import Notice

TASKS_SHOWN = 8


class Task(NamedTuple):
    """What a mapper or a reducer is given of each side."""

    rows: Sequence[int]
    keys: Sequence[Keys]
    rows_joined: int | None


@dataclass(frozen=True)
class Steps:
    asked: str
    names: Sequence[str]
    movement: Movement
    tasks: Sequence[Task]  # the first few
    rows_joined: int | None
    rows_moved: Mapping[str, int | None]  # by strategy; None where the planner will not use it
    notices: Sequence[Notice]


def steps_of(
    snapshot: Snapshot, question: JoinQuestion, strategy: str, reducers: int, *, joins: bool
) -> Steps:
    """The join itself, which can be far larger than its inputs, is run only if `joins`."""
    with snapshot.trial() as trial:
        choices = {name: choose(snapshot, question, name, reducers) for name in SETTINGS}
        movements = {
            name: movement_of(trial, choice)
            for name, choice in choices.items()
            if name in (choice.strategy, strategy)
        }
        movement, tasks = movements[strategy], []
        is_sorted = movement.choice.strategy == "shuffle"
        for task in range(min(movement.tasks, TASKS_SHOWN)):
            received = [movement.received(task, side) for side in (0, 1)]
            keys = [rows.first_keys(in_order=is_sorted) for rows in received]
            joined = movement.rows_joined(trial, received) if joins else None
            tasks.append(Task([rows.length for rows in received], keys, joined))
        return Steps(
            asked=strategy,
            names=[source.table.name for source in question.sources],
            movement=movement,
            tasks=tasks,
            rows_joined=trial.count(movement.choice.result) if joins else None,
            rows_moved={
                name: movements[name].rows_moved if choice.strategy == name else None
                for name, choice in choices.items()
            },
            notices=trial.notices,
        )
