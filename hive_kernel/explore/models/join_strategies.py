"""A join strategy: asking the planner for it, and the rows that it takes from each file to each task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.java.hashing import Partitioner
from hive_kernel.core.datatypes import BIGINT, STRING
from hive_kernel.core.errors import HiveError
from hive_kernel.core.notices import Notice
from hive_kernel.core.versions import OPTIMIZER_DROPS_MAPJOIN_HINTS
from hive_kernel.explore.models.join_matches import JoinQuestion, topmost_join
from hive_kernel.explore.models.trials import (
    LENIENT,
    Row,
    Snapshot,
    Trial,
    file_buckets,
    numbered_by_file,
    path_under,
    printed_at,
)
from hive_kernel.planner.logical.bucketing import table_columns, why_not_bucketed
from hive_kernel.planner.logical.hive_settings import input_bytes, runs_on_tez
from hive_kernel.planner.logical.join_strategy import JoinGroup, JoinStrategy
from hive_kernel.planner.logical.nodes import (
    FILE_NAME,
    Aggregate,
    Filter,
    Join,
    Plan,
    Project,
    Scan,
    Values,
    references_of,
    scans_of,
)
from hive_kernel.planner.logical.splits import Mappers
from hive_kernel.planner.stages import plan_stages
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.mappers import assign_mappers
from hive_kernel.planner.stages.operators import Shuffle
from hive_kernel.storage.formats.base import BLOCK_OFFSET
from hive_kernel.storage.metastore.model import Bucketing

TASKS_SHOWN = 8
_FILES_SHOWN = 5

_SETTINGS: Mapping[str, Mapping[str, str]] = {
    "shuffle": {"hive.auto.convert.join": "false"},
    "map": {"hive.auto.convert.join": "true"},
    "bucket": {"hive.optimize.bucketmapjoin": "true", "hive.ignore.mapjoin.hint": "false"},
    "merge": {"hive.auto.convert.sortmerge.join": "true", "hive.optimize.bucketmapjoin.sortedmerge": "true"},
}
_TRUST_BUCKETS = {"hive.disable.unsafe.external.table.operations": "false"}
_SETTINGS_ON_TEZ: Mapping[str, Mapping[str, str]] = {
    "shuffle": {"hive.auto.convert.join": "false", "hive.auto.convert.sortmerge.join": "false"},
    "map": {"hive.auto.convert.join": "true", "hive.convert.join.bucket.mapjoin.tez": "false"},
    "bucket": {"hive.auto.convert.join": "true", "hive.convert.join.bucket.mapjoin.tez": "true", **_TRUST_BUCKETS},
    "merge": {"hive.auto.convert.join": "false", "hive.auto.convert.sortmerge.join": "true", **_TRUST_BUCKETS},
}
# Whatever the session has turned on must not choose another strategy than the one asked for.
_OTHER_STRATEGIES_OFF = {
    "hive.optimize.bucketmapjoin": "false",
    "hive.optimize.bucketmapjoin.sortedmerge": "false",
    "hive.optimize.skewjoin": "false",
    "hive.tez.dynamic.partition.pruning": "false",
}
_STRATEGIES = {
    JoinStrategy.SHUFFLE: "shuffle",
    JoinStrategy.MAP: "map",
    JoinStrategy.BUCKET_MAP: "bucket",
    JoinStrategy.SORT_MERGE: "merge",
}

_KEYS_NAMED = 8
_ROWS_SEARCHED_FOR_KEYS = 2_000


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
        choices = {name: choose(snapshot, question, name, reducers) for name in _SETTINGS}
        movement = _movement_of(trial, choice := choices[strategy])
        possible = {name: other for name, other in choices.items() if other.strategy == name}
        moved = {name: _movement_of(trial, other).rows_moved for name, other in possible.items() if name != strategy}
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
        Share(_merge_last_files(side.files.where(rows).sizes().tolist()), side.first_keys(rows, in_order=is_sorted))
        for side, rows in zip(movement.inputs, received, strict=True)
    ]
    return Task(shares, movement.rows_joined(received) if joins else None)


def _merge_last_files(sizes: list[int]) -> list[int]:
    last = min(len(sizes), _FILES_SHOWN) - 1
    return [*sizes[:last], sum(sizes[last:])]


# Asking the planner for a strategy, as a user would, and reading what it chose.


@dataclass(frozen=True)
class Choice:
    """What the planner made of a request, which may be another strategy."""

    script: str
    strategy: str
    reason: str  # for its being another
    join: Join
    result: Plan  # the join, under any WHERE that stays above it
    # The rows that each side sends to the join, and how a shuffle partitions them.
    inputs: Sequence[Plan]
    shuffles: Sequence[Shuffle]
    mappers: Mapping[Scan, Mappers]  # of each table that mappers are given
    big: int | None  # the side whose files the mappers read, where there is no shuffle
    # Whether the small side's rows go to the big side's buckets by their keys, as on Tez, and not file by file.
    hashes_to_buckets: bool


def choose(snapshot: Snapshot, question: JoinQuestion, strategy: str, reducers: int) -> Choice:
    on_tez = runs_on_tez(snapshot.settings)
    wanted, needs_hint = (_SETTINGS_ON_TEZ if on_tez else _SETTINGS)[strategy], strategy == "bucket" and not on_tez
    settings = {name: value for name, value in wanted.items() if snapshot.settings.get(name) is not None}
    if strategy == "shuffle":
        settings["mapreduce.job.reduces"] = str(reducers)
    if needs_hint and snapshot.settings.has(OPTIMIZER_DROPS_MAPJOIN_HINTS):
        settings["hive.cbo.enable"] = "false"
    with snapshot.trial({**LENIENT, **_OTHER_STRATEGIES_OFF, **settings}) as trial:
        query = question.query(trial)
        plan = trial.optimized(trial.bound(query))
        if sum(isinstance(node, Join) for node in plan.walk()) > 1:
            hint = "EXPLAIN shows how several joins run. Here, store the view's rows in a table first."
            raise HiveError("The steps are those of one join, and a view here holds another", hint=hint)
        if needs_hint and (small := _small_side(topmost_join(plan))) is not None:
            query = question.query(trial, f"/*+ MAPJOIN({question.sources[small].alias}) */ *")
            plan = trial.optimized(trial.bound(query))
        assign_mappers(stages := plan_stages(plan, trial.context.settings), trial.context.settings)
    join = topmost_join(plan)
    stage, joiner = next(
        (stage, operator)
        for stage in stages.stages
        for operator in stage.operators()
        if stage.is_expected and operator.rows is join and operator.strategy
    )
    assert joiner.strategy is not None
    obstacle = None
    if strategy in ("bucket", "merge"):
        keys, big = JoinGroup.ending_with(join).keys, joiner.big_table
        sides = slice(big, big + 1) if on_tez and strategy == "bucket" and big is not None else slice(None)
        obstacle = why_not_bucketed(join.inputs[sides], keys[sides], sorted_too=strategy == "merge")
    return Choice(
        script="".join(f"SET {name}={value};\n" for name, value in settings.items()) + query,
        strategy=_STRATEGIES[joiner.strategy],
        reason=f"The buckets do not fit: {obstacle}." if obstacle else joiner.reason or "",
        join=join,
        result=next(node for node in plan.walk() if isinstance(node, Filter | Join)),
        inputs=[_join_input(side, join, stages) for side in join.inputs],
        shuffles=[operator.shuffle for operator in stage.operators() if operator.shuffle],
        mappers={
            root.scan: vertex.mappers
            for vertex in stage.vertices
            for root in vertex.roots
            if root.scan and vertex.mappers
        },
        big=joiner.big_table,
        hashes_to_buckets=on_tez and joiner.strategy is JoinStrategy.BUCKET_MAP,
    )


def _join_input(side: Plan, join: Join, stages: StagePlan) -> Plan:
    """A side after all that Hive does to it before the join, such as dropping its NULL keys."""
    nodes = {each.rows: list(each.rows.walk()) for each in stages.operators() if each.rows}
    before = [rows for rows in nodes if side in nodes[rows] and join not in nodes[rows]]
    return max(before, key=lambda rows: len(nodes[rows]), default=side)


def _small_side(join: Join) -> int | None:
    """The side to name in a MAPJOIN hint. A full join has none."""
    streamable = JoinGroup.ending_with(join).streamable()
    return 1 - max(streamable, key=lambda side: input_bytes(join.inputs[side])) if streamable else None


# The rows that a strategy moves from each file to each task.


class Keys(NamedTuple):
    """The first few keys among some rows."""

    named: Sequence[Row]
    has_more: bool


@dataclass(frozen=True)
class Input:
    """The rows that one side brings to the join, and the file and the mapper that each came from."""

    columns: dict[Field, Column]
    keys: Sequence[Column]
    files: Groups
    names: Sequence[str]
    buckets: Sequence[int | None]  # of each file
    mappers: Groups
    mapper_buckets: Sequence[int | None]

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
        """The reducers; or the big side's mappers."""
        big = self.choice.big
        return self.choice.shuffles[0].reducers.number if big is None else self.inputs[big].mappers.count

    @property
    def rows_moved(self) -> int:
        """A mapper runs where its own split is, so only the other side's rows travel."""
        if (big := self.choice.big) is None:
            return sum(map(len, self.inputs))
        if self.choice.hashes_to_buckets:
            return sum(len(self.received(task, 1 - big)) for task in range(self.tasks))
        sizes, mappers = self.inputs[1 - big].files.sizes(), Counter(self.inputs[big].mapper_buckets)
        return sum(count * int(sizes[self._partners(big, bucket)].sum()) for bucket, count in mappers.items())

    def received(self, task: int, side: int) -> Indices:
        """The rows of one side that a task is given."""
        if (big := self.choice.big) is None:
            return np.flatnonzero(self._reducers[side] == task)
        if side == big:
            return np.flatnonzero(self.inputs[side].mappers.codes == task)
        if self.choice.hashes_to_buckets:
            return np.flatnonzero(self._buckets_of_small_side == self.inputs[big].mapper_buckets[task])
        partners = self._partners(big, self.inputs[big].mapper_buckets[task])
        return np.flatnonzero(partners[self.inputs[side].files.codes])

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

    @cached_property
    def _buckets_of_small_side(self) -> Indices:
        assert self.choice.big is not None
        (scan,), small = scans_of(self.choice.join.inputs[self.choice.big]), self.inputs[1 - self.choice.big]
        assert scan.table.bucketing is not None
        partitioner = Partitioner(scan.table.bucketing.count, scan.table.bucketing_version, self.trial.context)
        return partitioner(small.keys, len(small)).values()

    def _partners(self, big: int, bucket: int | None) -> Mask:
        """Which of the small side's files the mapper of this bucket needs."""
        others = self.inputs[1 - big].buckets
        if self.choice.strategy == "map" or bucket is None or None in others:
            return np.ones(len(others), np.bool_)
        count = len(set(self.inputs[big].buckets))
        bucketing = Bucketing((), len(set(others)))
        return np.array([bucketing.may_hold(other or 0, bucket, count) for other in others])


def _movement_of(trial: Trial, choice: Choice) -> Movement:
    tested = references_of(test for node in choice.result.walk() for test in node.expressions())
    keys = [key.left for key in choice.join.keys], [key.right for key in choice.join.keys]
    return Movement(trial, choice, [_input(trial, choice, side, tested, keys[side]) for side in (0, 1)])


def _input(trial: Trial, choice: Choice, side: int, tested: frozenset[Field], keys: Sequence[Expr]) -> Input:
    plan, found = choice.inputs[side], table_columns(choice.join.inputs[side], [])
    fields = [field for field in plan.fields if field in tested]
    if found is None or not found[0].files:
        columns, length = trial.evaluate(plan, [*fields, *keys])
        if isinstance(plan, Aggregate) and not plan.keys:  # A semi join's grouping makes no row out of none.
            length = min(length, trial.count(plan.input))
        whole, name = Groups.single(length), "its rows" if found is None else "no file"
        own = dict(zip(fields, columns, strict=False))
        return Input(own, columns[len(fields) :], whole, [name], [None], whole, [None])
    scan, places = found[0], (Field(FILE_NAME, STRING), Field(BLOCK_OFFSET, BIGINT))
    (*columns, sources, offsets), length = trial.evaluate(_with_places(plan, places), [*fields, *keys, *places])
    positions = {each.file: at for at, each in enumerate(scan.files)}
    files, names = numbered_by_file(sources, positions), [path_under(scan.table, file) for file in positions]
    buckets = list(map(file_buckets(scan).get, positions))
    if (mappers := choice.mappers.get(scan)) and mappers.number:
        tasks, task_buckets = mappers.of_rows(sources, offsets.values()), [own[0].file.bucket for own in mappers.splits]
    elif choice.strategy == "map":  # The client makes one hash table of the small side, or else one for each bucket.
        tasks, task_buckets = np.zeros(length, np.int64), [None]
    else:
        tasks, task_buckets = files, buckets
    if isinstance(plan, Aggregate):  # For a semi join, each task keeps a key once.
        kept = np.sort(Groups.by([Column.from_numpy(BIGINT, tasks), *columns]).first_rows())
        columns, files, tasks = [column.take(kept) for column in columns], files[kept], tasks[kept]
    own, by_file = dict(zip(fields, columns, strict=False)), Groups(files, len(names))
    return Input(own, columns[len(fields) :], by_file, names, buckets, Groups(tasks, len(task_buckets)), task_buckets)


def _with_places(plan: Plan, places: Sequence[Field]) -> Plan:
    """The same rows, each with its file and offset. A mapper's own grouping is left to the caller."""
    plan, passed_on = plan.map_inputs(lambda below: _with_places(below, places)), {place: place for place in places}
    match plan:
        case Scan():
            return plan.with_columns((*plan.columns, *places))
        case Project():
            return replace(plan, outputs={**plan.outputs, **passed_on})
        case Aggregate():
            return Project(plan.input, {**plan.keys, **passed_on})
    return plan
