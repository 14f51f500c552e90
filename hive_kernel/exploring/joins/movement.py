"""The rows that a join strategy takes from each file to each task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.columns.shuffle import Partitioner
from hive_kernel.datatypes import STRING
from hive_kernel.exploring.files import file_buckets, numbered_by_file, path_under
from hive_kernel.exploring.joins.strategies import Choice
from hive_kernel.exploring.trials import Row, Trial, printed_at
from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.metastore.model import Bucketing
from hive_kernel.planner.bucketing import table_columns
from hive_kernel.planner.plan import FILE_NAME, Aggregate, Plan, Project, Scan, Values, references_of

_KEYS_NAMED = 8
_ROWS_SEARCHED_FOR_KEYS = 2_000


class Keys(NamedTuple):
    """The first few keys among some rows."""

    named: Sequence[Row]
    has_more: bool


@dataclass(frozen=True)
class Input:
    """The rows that one side brings to the join, and the file that each came from."""

    columns: dict[Field, Column]
    keys: Sequence[Column]
    files: Groups
    names: Sequence[str]
    buckets: Sequence[int | None]

    def __len__(self) -> int:
        return len(self.files.codes)

    def first_keys(self, rows: Indices, *, in_order: bool = False) -> Keys:
        if not (self.keys and len(rows)):
            return Keys([], has_more=False)
        searched = rows if in_order else rows[:_ROWS_SEARCHED_FOR_KEYS]
        keys = [key.take(searched) for key in self.keys]
        first = Groups.by(keys, ordered=in_order).first_rows()
        shown = (first if in_order else np.sort(first))[:_KEYS_NAMED]
        return Keys(printed_at(keys, shown), len(first) > len(shown) or len(searched) < len(rows))


@dataclass(frozen=True)
class Movement:
    trial: Trial
    choice: Choice
    inputs: Sequence[Input]

    @property
    def tasks(self) -> int:
        """The reducers; or a mapper for each of the big side's files."""
        big = self.choice.big
        return self.choice.shuffles[0].reducers.number if big is None else self.inputs[big].files.count

    @property
    def rows_moved(self) -> int:
        """A mapper runs where its own file is, so only the other side's rows travel."""
        if (big := self.choice.big) is None:
            return sum(map(len, self.inputs))
        sizes, mappers = self.inputs[1 - big].files.sizes(), Counter(self.inputs[big].buckets)
        return sum(count * int(sizes[self._partners(big, bucket)].sum()) for bucket, count in mappers.items())

    def received(self, task: int, side: int) -> Indices:
        """The rows of one side that a task is given."""
        if (big := self.choice.big) is None:
            return np.flatnonzero(self._reducers[side] == task)
        if side == big:
            return np.flatnonzero(self.inputs[side].files.codes == task)
        return np.flatnonzero(self._partners(big, self.inputs[big].buckets[task])[self.inputs[side].files.codes])

    def rows_joined(self, received: Sequence[Indices]) -> int:
        """The engine's join of just what one task was given."""
        given = [
            Values({field: column.take(rows) for field, column in side.columns.items()}, len(rows))
            for side, rows in zip(self.inputs, received, strict=True)
        ]

        def with_given(node: Plan) -> Plan:
            return node.with_inputs(given) if node is self.choice.join else node.map_inputs(with_given)

        return self.trial.count(with_given(self.choice.result))

    @cached_property
    def _reducers(self) -> list[Indices]:
        return [
            Partitioner(self.tasks, each.bucketing_version, self.trial.context)(side.keys, len(side)).values()
            for side, each in zip(self.inputs, self.choice.shuffles, strict=True)
        ]

    def _partners(self, big: int, bucket: int | None) -> Mask:
        """Which of the small side's files the mapper of this bucket needs."""
        others = self.inputs[1 - big].buckets
        if self.choice.strategy == "map" or bucket is None or None in others:
            return np.ones(len(others), np.bool_)
        count = len(set(self.inputs[big].buckets))
        bucketing = Bucketing((), len(set(others)))
        return np.array([bucketing.may_hold(other or 0, bucket, count) for other in others])


def movement_of(trial: Trial, choice: Choice) -> Movement:
    tested = references_of(test for node in choice.result.walk() for test in node.expressions())
    keys = [key.left for key in choice.join.keys], [key.right for key in choice.join.keys]
    return Movement(trial, choice, [_input(trial, choice, side, tested, keys[side]) for side in (0, 1)])


def _input(trial: Trial, choice: Choice, side: int, tested: frozenset[Field], keys: Sequence[Expr]) -> Input:
    plan, found = choice.inputs[side], table_columns(choice.join.inputs[side], [])
    fields = [field for field in plan.fields if field in tested]
    # One task builds a semi join's hash table, and keeps each key once, whichever files it was in.
    is_pooled = choice.strategy == "map" and isinstance(plan, Aggregate)
    if found is None or not found[0].files or is_pooled:
        columns, length = trial.evaluate(plan, [*fields, *keys])
        name = "its rows" if found is None else "its keys, each once" if found[0].files else "no file"
        files, names, buckets = Groups.single(length), [name], list[int | None]([None])
    else:
        scan, source = found[0], Field(FILE_NAME, STRING)
        (*columns, sources), _ = trial.evaluate(_passing_on(plan, source), [*fields, *keys, source])
        positions = {each.file: at for at, each in enumerate(scan.files)}
        files = Groups(numbered_by_file(sources, positions), len(positions))
        names = [path_under(scan.table, file) for file in positions]
        buckets = list(map(file_buckets(scan).get, positions))
    return Input(dict(zip(fields, columns, strict=False)), columns[len(fields) :], files, names, buckets)


def _passing_on(plan: Plan, source: Field) -> Plan:
    """The same rows, each with its file's name. A mapper's own grouping is then file by file."""
    plan = plan.map_inputs(lambda below: _passing_on(below, source))
    match plan:
        case Scan():
            return replace(plan, columns=(*plan.columns, source))
        case Project():
            return replace(plan, outputs={**plan.outputs, source: source})
        case Aggregate():
            return replace(plan, keys={**plan.keys, source: source})
    return plan
