"""The physical plan: the operators that the executor runs, each with the choices that were made for it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import pandas as pd

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.lazy import lazy
from hive_kernel.planner.logical.nodes import (
    AggregateCall,
    Generate,
    Join,
    Scan,
    Sink,
    SortKey,
    Transform,
    Values,
    Window,
)

# The reducer that each row is on. Rows carry it where there are several, and the result or the files would show it.
REDUCER = Field("reducer", BIGINT)


@dataclass(frozen=True, eq=False)
class Exec:
    """One operator. Its frames have a column for each of its fields, in that order."""

    @property
    def inputs(self) -> tuple[Exec, ...]:
        return ()

    @property
    def fields(self) -> tuple[Field, ...]:
        raise NotImplementedError

    @lazy
    def labels(self) -> pd.Index[str]:
        return pd.Index([field.label for field in self.fields], dtype=object, tupleize_cols=False)

    def walk(self) -> Iterator[Exec]:
        yield self
        for source in self.inputs:
            yield from source.walk()


@dataclass(frozen=True, eq=False)
class UnaryExec(Exec):
    """An operator with one input, whose fields it gives unless it says otherwise."""

    input: Exec

    @property
    def inputs(self) -> tuple[Exec, ...]:
        return (self.input,)

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.input.fields


@dataclass(frozen=True, eq=False)
class ScanExec(Exec):
    """Gives these of the scan's columns, in the rows that meet a predicate that was pushed down into it."""

    scan: Scan
    outputs: tuple[Field, ...]
    predicate: Expr | None = None

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.outputs


@dataclass(frozen=True, eq=False)
class ValuesExec(Exec):
    values: Values

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.values.fields


@dataclass(frozen=True, eq=False)
class FilterExec(UnaryExec):
    predicate: Expr


@dataclass(frozen=True, eq=False)
class ProjectExec(UnaryExec):
    outputs: Mapping[Field, Expr]

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(self.outputs)


@dataclass(frozen=True, eq=False)
class UnionExec(Exec):
    """UNION ALL of branches that all give the same fields."""

    branches: tuple[Exec, ...]

    @property
    def inputs(self) -> tuple[Exec, ...]:
        return self.branches

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.branches[0].fields


@dataclass(frozen=True, eq=False)
class LimitExec(UnaryExec):
    count: int
    offset: int


@dataclass(frozen=True, eq=False)
class MaterializeExec(UnaryExec):
    """Computes its input once, for all the operators that have it as their input."""


class Side(IntEnum):
    LEFT = 0
    RIGHT = 1

    @property
    def other(self) -> Side:
        return Side(1 - self)


class RuntimeFilter(NamedTuple):
    """A scan may drop the rows whose `value` the build side lacks in its key of this number."""

    key: int
    value: Expr  # a scanned column, or a cast of a partition column


@dataclass(frozen=True, eq=False)
class HashJoinExec(Exec):
    """Holds the build side in a hash table, and streams the other, the probe side, past it."""

    left: Exec
    right: Exec
    join: Join
    build_side: Side
    outputs: tuple[Field, ...]  # some of the left side's fields, and then of the right side's or the mark
    runtime_filters: tuple[RuntimeFilter, ...] = ()

    @property
    def inputs(self) -> tuple[Exec, ...]:
        return self.left, self.right

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.outputs


@dataclass(frozen=True, eq=False)
class HashAggregateExec(UnaryExec):
    """Its keys, and the arguments of its calls, are fields of its input."""

    keys: tuple[Field, ...]
    calls: Mapping[Field, AggregateCall]
    grouping_sets: tuple[int, ...]
    grouping_id: Field | None
    # Hive's reducers give groups in key order. That is skipped where nothing could show it.
    sorts_groups: bool = True
    # Only this many groups are wanted, those with the least keys. Any others may be left out.
    limit: int | None = None

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.keys, *([self.grouping_id] if self.grouping_id else []), *self.calls)


@dataclass(frozen=True, eq=False)
class RepartitionExec(UnaryExec):
    """Adds the reducer that Hive's shuffle on these keys sends each row to. No row moves."""

    keys: tuple[Expr, ...]
    reducers: int
    bucketing_version: int

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.input.fields, REDUCER)


@dataclass(frozen=True, eq=False)
class SortExec(UnaryExec):
    """A stable sort of all the rows at once, which gives the first `limit` of them if that is set."""

    keys: tuple[SortKey, ...]
    limit: int | None
    # The places of the keys whose order was asked for, and so is owed a notice if it may surprise. Others only group.
    requested: tuple[int, ...]
    # Whether rows that do not fit in memory go on as they come: nobody asked for this order, so it is worth no spill.
    is_optional: bool = False


class TopNExec(SortExec):
    """The same rows, found without holding more than `limit` from each batch."""


@dataclass(frozen=True, eq=False)
class WindowExec(UnaryExec):
    window: Window
    # Only the rows that rank this high in their partitions are wanted. Any others may be left out.
    rank_limit: int | None = None

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.input.fields, *self.window.calls)


@dataclass(frozen=True, eq=False)
class GenerateExec(UnaryExec):
    generate: Generate

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.input.fields + self.generate.outputs


@dataclass(frozen=True, eq=False)
class TransformExec(UnaryExec):
    transform: Transform

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.transform.fields


class PhysicalPlan(NamedTuple):
    """A statement's operators: a root for each of its sinks."""

    roots: Mapping[Sink, Exec]
    # Whether it is over in a moment, and so needs no thread to keep its caller free for an interrupt.
    runs_inline: bool
    # Off where the order of work would show in the result, as it does with rand(seed).
    is_parallel: bool
