"""The rows that a join strategy takes from each file to each task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices
from hive_kernel.executor.shuffle import reducer_of_each
from hive_kernel.exploring.buckets import file_buckets
from hive_kernel.exploring.joins.strategies import Choice
from hive_kernel.exploring.trials import Row, Trial, printed_at
from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.metastore.model import Bucketing
from hive_kernel.planner.mapreduce.layout import table_columns
from hive_kernel.planner.plan import Plan, Scan, Values, references_of
from hive_kernel.warehouse.locations import uri_of

_KEYS_NAMED = 8
_ROWS_SEARCHED_FOR_KEYS = 2_000


class Keys(NamedTuple):
    """The first few keys among some rows."""

    named: Sequence[Row]
    has_more: bool


@dataclass(frozen=True)
class Rows:
    """Some rows of one side: the columns that the join tests, and its keys."""

    columns: dict[Field, Column]
    keys: Sequence[Column]
    length: int

    def take(self, rows: Indices) -> Rows:
        columns = {field: column.take(rows) for field, column in self.columns.items()}
        return Rows(columns, [key.take(rows) for key in self.keys], len(rows))

    def first_keys(self, *, in_order: bool) -> Keys:
        if not (self.keys and self.length):
            return Keys([], has_more=False)
        keys = self.keys if in_order else [key.slice(0, _ROWS_SEARCHED_FOR_KEYS) for key in self.keys]
        first = Groups.by(keys, ordered=in_order).first_rows()
        shown = (first if in_order else np.sort(first))[:_KEYS_NAMED]
        return Keys(printed_at(keys, shown), len(first) > len(shown) or len(keys[0]) < self.length)


class File(NamedTuple):
    name: str
    rows: Rows
    bucket: int | None


class Transfer(NamedTuple):
    side: int
    file: int
    task: int
    rows: Rows


@dataclass(frozen=True)
class Movement:
    choice: Choice
    files: Sequence[Sequence[File]]  # of each side
    tasks: int
    transfers: Sequence[Transfer]

    @property
    def rows_moved(self) -> int:
        """A mapper runs where the big table's file is, so only the other rows travel."""
        return sum(each.rows.length for each in self.transfers if each.side != self.choice.big)

    def received(self, task: int, side: int) -> Rows:
        parts = [each.rows for each in self.transfers if (each.task, each.side) == (task, side)]
        parts = parts or [self.files[side][0].rows.take(np.arange(0))]
        return Rows(
            {field: concatenate([part.columns[field] for part in parts]) for field in parts[0].columns},
            [concatenate(pieces) for pieces in zip(*(part.keys for part in parts), strict=True)],
            sum(part.length for part in parts),
        )

    def rows_joined(self, trial: Trial, received: Sequence[Rows]) -> int:
        """The engine's join of just what one task was sent."""
        join = self.choice.join.with_inputs([Values(rows.columns, rows.length) for rows in received])
        result = self.choice.result
        return trial.count(join if result is self.choice.join else result.with_inputs([join]))


def movement_of(trial: Trial, choice: Choice) -> Movement:
    tested = references_of(test for node in (choice.join, choice.result) for test in node.expressions())
    files = [
        list(_files(trial, plan, tested, [(key.left, key.right)[side] for key in choice.join.keys]))
        for side, plan in enumerate(choice.inputs)
    ]
    if choice.big is None:
        return Movement(choice, files, choice.shuffles[0].reducers.number, list(_dealt(trial, choice, files)))
    return Movement(choice, files, len(files[choice.big]), list(_copied(choice, choice.big, files)))


def _files(trial: Trial, plan: Plan, tested: frozenset[Field], keys: Sequence[Expr]) -> Iterator[File]:
    """A side's rows, read a file at a time as mappers read them. A view or a DataFrame may be one whole."""
    fields = [field for field in plan.fields if field in tested]

    def rows_of(part: Plan) -> Rows:
        columns, length = trial.evaluate(part, [*fields, *keys])
        return Rows(dict(zip(fields, columns, strict=False)), columns[len(fields) :], length)

    if (found := table_columns(plan, [])) is None or not found[0].files:
        yield File("no file" if found else "its rows", rows_of(plan), None)
        return
    scan = found[0]
    buckets, folder = file_buckets(scan), f"{uri_of(scan.table.location)}/"
    for each in scan.files:
        rows = rows_of(_reading(plan, replace(scan, files=(each,))))
        yield File(each.file.location.removeprefix(folder), rows, buckets.get(each.file))


def _reading(plan: Plan, scan: Scan) -> Plan:
    return scan if isinstance(plan, Scan) else plan.map_inputs(lambda source: _reading(source, scan))


def _dealt(trial: Trial, choice: Choice, files: Sequence[Sequence[File]]) -> Iterator[Transfer]:
    for side, shuffle in enumerate(choice.shuffles):
        count = shuffle.reducers.number
        for number, (_, rows, _) in enumerate(files[side]):
            reducers = reducer_of_each(
                rows.keys, rows.length, count, shuffle.bucketing_version, trial.context
            ).values()
            for task in np.flatnonzero(np.bincount(reducers)).tolist():
                yield Transfer(side, number, task, rows.take(np.flatnonzero(reducers == task)))


def _copied(choice: Choice, big: int, files: Sequence[Sequence[File]]) -> Iterator[Transfer]:
    small = 1 - big
    counts = [1 + max(file.bucket or 0 for file in side) for side in files]
    for task, own in enumerate(files[big]):
        yield Transfer(big, task, task, own.rows)
        for number, other in enumerate(files[small]):
            if (
                choice.strategy == "map"
                or own.bucket is None
                or other.bucket is None
                or Bucketing((), counts[small]).may_hold(other.bucket, own.bucket, counts[big])
            ):
                yield Transfer(small, number, task, other.rows)
