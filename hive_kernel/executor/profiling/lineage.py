"""Row lineage: run a logical plan one node at a time, and keep which input rows made each output row.

A node runs on its inputs' finished rows, with their row numbers as one more column, which then is the link.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, Protocol

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.executor.execution import Execution
from hive_kernel.executor.frames import Columns
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Join,
    JoinKey,
    MultiInsert,
    Plan,
    Project,
    SharedInput,
    Sink,
    Transform,
    Union,
    Values,
    Window,
    as_project,
    extended,
    is_repeatable,
    keys_of_set,
)
from hive_kernel.planner.physical import PhysicalPlanner
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.warehouse import Warehouse

# A number for each row, such as its task, or NONE.
Labels = Indices
NONE = -1


class Link(Protocol):
    """Relates a step's output rows to the rows of one input. Each row gets the label of a related row that has one."""

    def forward(self, labels: Labels) -> Labels: ...

    def backward(self, labels: Labels) -> Labels: ...


class SameRows:
    def forward(self, labels: Labels) -> Labels:
        return labels

    def backward(self, labels: Labels) -> Labels:
        return labels


class BySource(NamedTuple):
    """Each output row comes from the input row of this number, or from NONE."""

    sources: Indices
    input_length: int

    def forward(self, labels: Labels) -> Labels:
        return _look_up(labels, self.sources)

    def backward(self, labels: Labels) -> Labels:
        return _by_code(labels, self.sources, self.input_length)


class ByCode(NamedTuple):
    """Rows are related if their codes are equal, and not NONE."""

    outputs: Indices
    inputs: Indices

    @staticmethod
    def of_keys(outputs: Sequence[Column], inputs: Sequence[Column]) -> ByCode:
        codes = Groups.by([concatenate(pair) for pair in zip(outputs, inputs, strict=True)]).codes
        return ByCode(codes[: len(outputs[0])], codes[len(outputs[0]) :])

    def forward(self, labels: Labels) -> Labels:
        return _look_up(_by_code(labels, self.inputs, self._count), self.outputs)

    def backward(self, labels: Labels) -> Labels:
        return _look_up(_by_code(labels, self.outputs, self._count), self.inputs)

    @property
    def _count(self) -> int:
        return int(max(self.outputs.max(initial=0), self.inputs.max(initial=0))) + 1


class AnyOf(NamedTuple):
    links: Sequence[Link]

    def forward(self, labels: Labels) -> Labels:
        return first_labels([link.forward(labels) for link in self.links])

    def backward(self, labels: Labels) -> Labels:
        return first_labels([link.backward(labels) for link in self.links])


@dataclass
class Source:
    """One input of a node. Its link is computed when it is first needed."""

    plan: Plan
    make_link: Callable[[], Link] = SameRows
    # The right side of a semi or anti join decides which rows go on, but none of its own do.
    is_only_tested: bool = False

    @cached_property
    def link(self) -> Link:
        return self.make_link()


class Route(NamedTuple):
    """From one node's rows to another's: back to an input that they share, and then forward."""

    back: Sequence[tuple[Plan, Source]]
    ahead: Sequence[tuple[Plan, Source]]

    @property
    def is_only_tested(self) -> bool:
        return any(source.is_only_tested for _, source in self.ahead)

    def to_shared_input(self, labels: Labels) -> Labels:
        for _, source in self.back:
            labels = source.link.backward(labels)
        return labels

    def forward(self, labels: Labels) -> Labels:
        labels = self.to_shared_input(labels)
        for _, source in self.ahead:
            labels = source.link.forward(labels)
        return labels

    def backward(self, labels: Labels) -> Labels:
        return Route(self.ahead[::-1], self.back[::-1]).forward(labels)


class Rows(NamedTuple):
    columns: Mapping[Field, Column]
    length: int

    @property
    def size(self) -> float:
        return sum(column.size_in_full() for column in self.columns.values())

    def take(self, rows: Indices) -> Rows:
        selection = Selection(rows)
        return Rows({field: column.take(selection) for field, column in self.columns.items()}, len(rows))

    def numbered(self, number: Field) -> Rows:
        return Rows({**self.columns, number: Column.from_numpy(BIGINT, np.arange(self.length))}, self.length)


class Lineage:
    """The rows of every node that has been asked for, and the links between them."""

    def __init__(self, plan: Plan, warehouse: Warehouse, context: Context) -> None:
        self.warehouse, self.context = warehouse, context
        self.seconds: dict[Plan, float] = {}
        self.spilled_bytes: dict[Plan, int] = {}
        self.plan, self._is_parallel = plan, is_repeatable(plan)
        # Each task runs a script of its own, so its rows depend on where Hive would have its input's.
        self.tasks_at_script: Callable[[Transform], Labels]
        self._rows: dict[Plan, Rows] = {}
        self._sources: dict[Plan, Sequence[Source]] = {}

    @property
    def size(self) -> float:
        """An upper bound on the bytes that are held."""
        return sum(rows.size for rows in self._rows.values())

    def release(self) -> None:
        self._rows.clear()
        self._sources.clear()

    def rows(self, node: Plan) -> Rows:
        if node not in self._rows:
            inputs = self._inputs(node)
            for each in inputs:
                self.rows(each)
            started, spilled = time.perf_counter(), self.context.spills.size
            self._rows[node], self._sources[node] = self._run(node, inputs)
            self.seconds[node] = time.perf_counter() - started
            self.spilled_bytes[node] = self.context.spills.size - spilled
        return self._rows[node]

    def sources(self, node: Plan) -> Sequence[Source]:
        self.rows(node)
        return self._sources[node]

    def add(self, rows: Rows, sources: Sequence[Source]) -> Plan:
        """A node for rows that no logical node gives, such as the mappers' partial aggregates."""
        self._rows[node := Values(*rows)], self._sources[node] = rows, sources
        return node

    def evaluate(self, expressions: Sequence[Expr], rows: Rows) -> list[Column]:
        """A seeded rand() starts again, and so gives the values that it gave in the run."""
        columns = {field.label: column for field, column in rows.columns.items()}
        return list(map(Evaluator(columns, rows.length, self._fresh_context()), expressions))

    def route(self, start: Plan, end: Plan) -> Route:
        """Hive's operators add steps to a logical node's input, such as dropping NULL keys. Those are walked back."""
        paths, back = self._paths_from(end), list[tuple[Plan, Source]]()
        while start not in paths:
            back.append((start, source := self.sources(start)[0]))
            start = source.plan
        return Route(back, paths[start][::-1])

    def partitions(self, window: Window) -> ByCode:
        """Links a window's rows to all the rows of their partitions, and not only each to itself."""
        return self.link_by_keys(window.partition_by, self.rows(window), self.rows(window.input))

    def matching(self, join: Join, left: Rows, right: Rows) -> Indices:
        """The numbers of the left rows that match a right row."""
        number = Field("row", BIGINT)
        test = Join(Values(*left.numbered(number)), Values(*right), JoinKind.SEMI, join.keys, join.residual)
        return self._execute(test).columns[number].values()

    def _paths_from(self, start: Plan) -> dict[Plan, list[tuple[Plan, Source]]]:
        """The shortest path to each node below, through a side that is only tested only if there is no other."""
        paths: dict[Plan, list[tuple[Plan, Source]]] = {}
        near, tested = deque([(start, list[tuple[Plan, Source]]())]), deque[tuple[Plan, list[tuple[Plan, Source]]]]()
        while near or tested:
            node, path = (near or tested).popleft()
            if paths.setdefault(node, path) is path:
                for source in self.sources(node):
                    (tested if source.is_only_tested else near).append((source.plan, [*path, (node, source)]))
        return paths

    def _inputs(self, node: Plan) -> Sequence[Plan]:
        if isinstance(node, SharedInput):
            assert isinstance(self.plan, MultiInsert)
            return [self.plan.source]
        if isinstance(node, Aggregate):  # Its keys are computed once, since they may be random.
            return [extended(node.input, node.keys)]
        return node.inputs

    def _run(self, node: Plan, inputs: Sequence[Plan]) -> tuple[Rows, Sequence[Source]]:
        given = [self._rows[each] for each in inputs]
        whole = [Values(*rows) for rows in given]
        match node:
            case SharedInput() | Sink():
                return given[0], [Source(inputs[0])]
            case Project():
                return self._execute(node.with_inputs(whole)), [Source(inputs[0])]
            case Aggregate():
                groups = self._execute(replace(node, input=whole[0], keys={key: key for key in node.keys}))
                return groups, [Source(inputs[0], partial(self._groups, node, groups, given[0]))]
            case Transform():  # Nothing tells which of its task's input rows made a script's output row.
                task, tasks = Field("task", BIGINT), self.tasks_at_script(node)
                source = Values({**given[0].columns, task: Column.from_numpy(BIGINT, tasks)}, given[0].length)
                made = self._execute(replace(node, input=source, task=task))
                rows = Rows({field: made.columns[field] for field in node.fields}, made.length)
                return rows, [Source(inputs[0], partial(ByCode, made.columns[task].values(), tasks))]
            case Union():
                own = [
                    Values({field: rows.columns[field] for field in each.fields}, rows.length)
                    for each, rows in zip(inputs, given, strict=True)
                ]
                return self._execute(node.with_inputs(list(map(as_project, own)))), stacked_sources(inputs, given)
        numbers = [Field("row", BIGINT) for _ in inputs]
        numbered = [Values(*rows.numbered(number)) for rows, number in zip(given, numbers, strict=True)]
        made = self._execute(node.with_inputs(numbered))
        rows = Rows({field: column for field, column in made.columns.items() if field not in numbers}, made.length)
        sources = [
            Source(plan, partial(_by_number, made.columns[number], each.length))
            for plan, each, number in zip(inputs, given, numbers, strict=True)
            if number in made.columns
        ]
        if isinstance(node, Join) and node.only_tests:
            sources.append(Source(node.right, partial(_Matches, self, node, rows, given[1]), is_only_tested=True))
        return rows, sources

    def _execute(self, node: Plan) -> Rows:
        context = self.context if node.inputs else self._fresh_context()
        physical = PhysicalPlanner(node, Estimator(self.warehouse, context)).translate(node)
        columns = Columns(frame := Execution(self.warehouse, context, self._is_parallel).frame(physical))
        return Rows({field: columns[field.label] for field in physical.fields}, len(frame))

    def _fresh_context(self) -> Context:
        return replace(self.context, call_states={})

    def link_by_keys(self, keys: Sequence[Expr], outputs: Rows, inputs: Rows) -> ByCode:
        if not keys:
            return ByCode(np.zeros(outputs.length, np.int64), np.zeros(inputs.length, np.int64))
        return ByCode.of_keys(self.evaluate(keys, outputs), self.evaluate(keys, inputs))

    def _groups(self, node: Aggregate, groups: Rows, inputs: Rows) -> Link:
        if node.grouping_id is None:
            return self.link_by_keys(list(node.keys), groups, inputs)
        links, sets = [], groups.columns[node.grouping_id].values()
        for left_out in node.grouping_sets:
            link = self.link_by_keys(keys_of_set(node.keys, left_out), groups, inputs)
            links.append(link._replace(outputs=np.where(sets == left_out, link.outputs, NONE)))
        return AnyOf(links)


class _Matches(NamedTuple):
    """Links a semi join's rows to the right rows that they match. Only the labelled ones are joined again."""

    lineage: Lineage
    join: Join
    outputs: Rows
    right: Rows

    def forward(self, labels: Labels) -> Labels:
        return self._matched(self.join, self.outputs, self.right, labels)

    def backward(self, labels: Labels) -> Labels:
        swapped = tuple(JoinKey(key.right, key.left, key.null_safe) for key in self.join.keys)
        return self._matched(replace(self.join, keys=swapped), self.right, self.outputs, labels)

    def _matched(self, join: Join, rows: Rows, labelled: Rows, labels: Labels) -> Labels:
        result = np.full(rows.length, NONE)
        if len(chosen := np.flatnonzero(labels != NONE)):
            result[self.lineage.matching(join, rows, labelled.take(chosen))] = labels[chosen[0]]
        return result


def stacked_sources(plans: Sequence[Plan], parts: Sequence[Rows]) -> list[Source]:
    """The sources of rows that are these parts, one under another."""
    ends = np.cumsum([part.length for part in parts]).tolist()

    def link(start: int, stop: int) -> Link:
        return ByCode(np.arange(ends[-1]), np.arange(start, stop))

    return [
        Source(plan, partial(link, end - part.length, end)) for plan, part, end in zip(plans, parts, ends, strict=True)
    ]


def first_labels(choices: Sequence[Labels]) -> Labels:
    """For each row, the first of its labels that is not NONE."""
    labels = choices[0]
    for others in choices[1:]:
        labels = np.where(labels == NONE, others, labels)
    return labels


def _by_number(numbers: Column, input_length: int) -> Link:
    """A row that an outer join made up has no number."""
    valid = numbers.valid()
    return BySource(numbers.values() if valid is None else np.where(valid, numbers.values(), NONE), input_length)


def _by_code(labels: Labels, codes: Indices, count: int) -> Labels:
    """For each code, the label of its first row that has one."""
    table = np.full(count + 1, NONE, labels.dtype)  # The last slot takes the rows whose code is NONE.
    rows = np.flatnonzero(labels != NONE)[::-1]  # Of several writes to one slot, the last stays.
    table[codes[rows]] = labels[rows]
    return table[:-1]


def _look_up(table: Labels, codes: Indices) -> Labels:
    return np.concatenate([table, np.array([NONE], table.dtype)]).take(codes)
