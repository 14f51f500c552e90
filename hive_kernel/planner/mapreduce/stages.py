"""Stages and their operators, in Hive's own terms. A plan from a real cluster takes this form too."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from hive_kernel.expressions.nodes import Expr
from hive_kernel.planner.plan import Plan
from hive_kernel.planner.sizing import Reducers

# Labels to text, or to more of the same. A label that ends with a colon has its value on its line.
Attributes = Mapping[str, Any]


class StageKind(StrEnum):
    JOB = "Map Reduce"
    LOCAL = "Map Reduce Local Work"
    FETCH = "Fetch Operator"
    MOVE = "Move Operator"
    CONDITIONAL = "Conditional Operator"
    STATISTICS = "Stats-Aggr Operator"
    CREATE = "Create Table Operator:"


@dataclass(eq=False)
class Shuffle:
    """How the rows that reach a Reduce Output Operator are dealt to reducers."""

    keys: tuple[Expr, ...]  # With none, and several reducers, rows are dealt at random.
    reducers: Reducers
    bucketing_version: int = 1
    # Whether a join's reducers let these rows pass, and buffer those of its other inputs.
    is_streamed: bool = False
    # Of the rows sent to a skew join, those that it does not set aside.
    kept: Plan | None = None


def spelled_key(parts: Sequence[str | None]) -> str | None:
    """A key's printed parts with commas between. None is NULL."""
    return parts[0] if len(parts) == 1 else ", ".join("NULL" if part is None else part for part in parts)


class HotKey(NamedTuple):
    key: str | None  # from `spelled_key`
    rows: int
    reducer: int


class Loads(NamedTuple):
    """What a shuffle sent."""

    rows_by_reducer: Sequence[int]
    keys: int
    hottest_keys: Sequence[HotKey]
    bytes: int  # as the values are held in memory here
    rows_set_aside: int = 0


class Skipped(NamedTuple):
    """The files that pruning or sampling spared a scan."""

    files: int
    bytes: int


class Counted(NamedTuple):
    """What EXPLAIN ANALYZE saw at an operator."""

    rows: int
    seconds: float | None = None  # its own work here; None where it stands for a part of another's
    loads: Loads | None = None
    skipped: Skipped | None = None


@dataclass(eq=False)
class Operator:
    """Passes its rows on to each of its children. After a union or a lateral view, two share a child."""

    name: str
    # The plan whose rows this operator gives. None in a plan from elsewhere.
    rows: Plan | None = None
    describe: Callable[[], Attributes] = dict
    reason: str | None = None
    children: list[Operator] = field(default_factory=list)
    shuffle: Shuffle | None = None
    # The stages whose output a TableScan reads, where it reads no table.
    reads: Sequence[Stage] = ()
    # The other tables of a sort-merge join, which it reads itself. Hive's text leaves them out.
    side_inputs: Sequence[Operator] = ()
    # The map join that looks in the table that a HashTable Sink Operator builds.
    hashed_for: Operator | None = None
    # What only EXPLAIN EXTENDED prints.
    details: Attributes = field(default_factory=dict)
    # Which of `rows` pass here, where not all do: a skew join divides them between jobs, and TopN holds most back.
    share: Plan | None = None
    # Whether several tasks would give more rows than `rows`, which are those of one task that sees all.
    assumes_one_task: bool = False
    counted: Counted | None = None

    @cached_property
    def attributes(self) -> Attributes:
        return self.describe()


@dataclass(eq=False)
class Stage:
    kind: str
    name: str = ""
    # What runs before any shuffle: a job's map side, a local task's work or a fetch's processing.
    map_trees: list[Operator] = field(default_factory=list)
    reduce_tree: Operator | None = None
    reducers: Reducers | None = None
    # The task that builds this job's hash tables.
    local_work: Stage | None = None
    depends_on: list[Stage] = field(default_factory=list)
    # A conditional stage starts one of these; and a stage that fails may have another to fall back on.
    consists_of: list[Stage] = field(default_factory=list)
    started_by: Stage | None = None
    backup: Stage | None = None
    # False for an alternative that Hive is not expected to choose.
    is_expected: bool = True
    attributes: Attributes = field(default_factory=dict)
    reason: str | None = None

    def operators(self) -> Iterator[Operator]:
        """Each once, and after the first of those that feed it."""
        return walk([*self.map_trees, *filter(None, [self.reduce_tree])])


@dataclass(frozen=True)
class StagePlan:
    stages: Sequence[Stage]
    # The settings that were looked at on the way to this plan, and so might change it.
    settings: Sequence[str] = ()

    @property
    def jobs(self) -> int:
        return sum(stage.kind is StageKind.JOB and stage.is_expected for stage in self.stages)

    def expected(self) -> StagePlan:
        """Without the alternatives that Hive is not expected to choose."""
        return replace(self, stages=[stage for stage in self.stages if stage.is_expected])

    def operators(self) -> list[Operator]:
        listed = [operator for stage in self.stages for operator in stage.operators()]
        return list(dict.fromkeys([*listed, *walk([root for operator in listed for root in operator.side_inputs])]))


def walk(roots: Sequence[Operator]) -> Iterator[Operator]:
    seen: set[Operator] = set()
    pending = list(reversed(roots))
    while pending:
        if (operator := pending.pop()) not in seen:
            seen.add(operator)
            yield operator
            pending.extend(reversed(operator.children))


def twins_of(roots: Sequence[Operator]) -> dict[Operator, Operator]:
    """A copy of each operator in these trees, whose children are the copies of its own."""
    twins = {operator: replace(operator) for operator in walk(roots)}
    for twin in twins.values():
        twin.children = [twins[child] for child in twin.children]
    return twins
