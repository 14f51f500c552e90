"""The rows that leave each of Hive's operators, and the mapper or reducer that holds each of them.

Most operators give a logical node's rows, and a row is in the task where the row that made it was. A partial aggregate
and a LIMIT work in each task apart, so their rows are computed here.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.compute.java.hashing import Partitioner
from hive_kernel.core.datatypes import BIGINT, STRING
from hive_kernel.executor.profiling.lineage import NONE, Labels, Lineage, Route, Source, first_labels
from hive_kernel.executor.profiling.partial_aggregates import (
    Partials,
    States,
    aggregate_rows,
    merge_partials,
    stack_partials,
)
from hive_kernel.planner.logical.nodes import FILE_NAME, Aggregate, Limit, Plan, Scan, Sort, Transform
from hive_kernel.planner.logical.splits import InputFile, Mappers
from hive_kernel.planner.stages.graph import Vertex, VertexKind
from hive_kernel.planner.stages.mappers import mappers_of, stand_in_for
from hive_kernel.planner.stages.operators import Operator, OperatorKind
from hive_kernel.planner.stages.wiring import Feed, Wiring
from hive_kernel.storage.formats.base import BLOCK_OFFSET

_PASS_ROWS_ON = (
    OperatorKind.REDUCE_SINK,
    OperatorKind.HASH_TABLE_SINK,
    OperatorKind.FILE_SINK,
    OperatorKind.TABLE_SCAN,
)


@dataclass(frozen=True)
class Flow:
    """The rows of `plan` that have a task."""

    plan: Plan
    tasks: Labels
    # Whether the number of tasks decided which rows there are.
    depends_on_tasks: bool = False
    states: States | None = None  # of partial aggregates

    @property
    def present(self) -> Indices:
        return np.flatnonzero(self.tasks != NONE)


class Places(NamedTuple):
    """Where each row of a scan is stored."""

    files: Column
    offsets: Indices


class Flows:
    def __init__(self, wiring: Wiring, lineage: Lineage) -> None:
        self.lineage, self.wiring = lineage, wiring
        # Each is computed once, when it is first asked for.
        self.of = cache(self._flow)
        self.destinations = cache(self._destinations)
        self.route = cache(self._route)
        self.mappers = cache(self._mappers)
        self.places = cache(self._places)
        lineage.tasks_at_script = self._tasks_at_script
        self._whole_sort = cache(lambda sort: replace(sort, top=None, reducers=1))

    def release(self) -> None:
        """Let the rows go now. They and their links refer to each other, and a full collection takes long."""
        for each in self.of, self.destinations, self.route, self.places:
            each.cache_clear()
        self.lineage.release()

    def task_count(self, operator: Operator) -> int:
        vertex = self.wiring.vertices[operator]
        if vertex.kind is VertexKind.MAP:
            return max(self.mappers(vertex).number, 1)
        return vertex.reducers.number if vertex.reducers else 1

    def size(self, operator: Operator) -> int:
        """The bytes of its rows, as the values are stored in memory here."""
        return round(len(self.of(operator).present) * self._bytes_per_row(operator))

    def _route(self, sender: Operator, operator: Operator) -> Route:
        return self.lineage.route(self.of(sender).plan, self.of(operator).plan)

    def _flow(self, operator: Operator) -> Flow:
        plan, feeds = operator.share or operator.rows, self.wiring.feeds[operator]
        assert plan is not None
        if operator.partial:
            return self._partial_aggregate(operator)
        if isinstance(plan, Limit) and operator.limits_each_task and self._tasks_that_limit(plan) > 1:
            return self._first_of_each_task(plan, operator)
        given = [self.of(feed.sender) for feed in feeds]
        if given and any(flow.depends_on_tasks for flow in given) and self._passes_rows_on(operator):
            return self._passed_on(operator, feeds)
        if isinstance(plan, Aggregate) and operator.kind is OperatorKind.GROUP_BY:
            plan = self._merged(plan, given) if given[0].states is not None else plan
            # The total of no rows is made from none.
            return Flow(plan, np.maximum(self._tasks(plan, operator), 0))
        return Flow(plan, self._tasks(plan, operator))

    def _passes_rows_on(self, operator: Operator) -> bool:
        is_receiver = any(feed.edge for feed in self.wiring.feeds[operator])
        return operator.kind in _PASS_ROWS_ON or (operator.kind is OperatorKind.SELECT and is_receiver)

    def _passed_on(self, operator: Operator, feeds: Sequence[Feed]) -> Flow:
        parts = [replace(self.of(feed.sender), tasks=self.arrivals(feed, operator)) for feed in feeds]
        if all(part.plan is parts[0].plan for part in parts):
            return replace(parts[0], tasks=first_labels([part.tasks for part in parts]))
        plan, tasks, states = stack_partials(
            [Partials(each.plan, each.tasks, each.states or {}) for each in parts], self.lineage
        )
        return Flow(plan, tasks, True, states)

    def _tasks(self, plan: Plan, operator: Operator) -> Labels:
        """The task of each of `plan`'s rows at this operator. A row that nothing here makes has none."""
        feeds, length = self.wiring.feeds[operator], self.lineage.rows(plan).length
        if not feeds:
            return self._read(plan, operator)
        tasks = np.full(length, NONE)
        for feed in (feed for feed in feeds if feed.decides_task):
            if not (tasks != NONE).all():
                route = self.lineage.route(self.of(feed.sender).plan, plan)
                tasks = first_labels([tasks, route.forward(self.arrivals(feed, operator))])
        return tasks

    def arrivals(self, feed: Feed, operator: Operator) -> Labels:
        """For each of the sender's rows, the task of `operator` that it reaches."""
        flow = self.of(feed.sender)
        if feed.sender.shuffle:
            return self.destinations(feed.sender)
        if operator.reads and self.task_count(operator) > 1:
            return self._read_back(feed.sender, self.mappers(self.wiring.vertices[operator]))
        return flow.tasks if feed.keeps_task else np.minimum(flow.tasks, 0)

    def _destinations(self, sender: Operator) -> Labels:
        """The reducer that each of a reduce sink's rows goes to."""
        flow, shuffle = self.of(sender), sender.shuffle
        assert shuffle is not None
        rows = self.lineage.rows(flow.plan)
        partitioner = Partitioner(shuffle.reducers.number, shuffle.bucketing_version, self.lineage.context)
        reducers = partitioner(self.lineage.evaluate(shuffle.keys, rows), rows.length).values()
        return np.where(flow.tasks == NONE, NONE, reducers)

    def _read(self, plan: Plan, operator: Operator) -> Labels:
        if self.task_count(operator) == 1 or operator in self.wiring.side_inputs:
            return np.zeros(self.lineage.rows(plan).length, np.int64)
        mappers = self.mappers(self.wiring.vertices[operator])
        if (scan := operator.scan) is None:
            return np.full(self.lineage.rows(plan).length, mappers.first_of(stand_in_for(operator)))
        return self.lineage.route(scan, plan).forward(mappers.of_rows(*self.places(scan)))

    def _tasks_at_script(self, script: Transform) -> Labels:
        copies = (each for each in self.wiring.operators if each.kind is OperatorKind.TRANSFORM and each.rows is script)
        # After a union on Tez, each vertex's tasks are numbered on from the last one's.
        tasks, first = np.zeros(self.lineage.rows(script.input).length, np.int64), 0
        for operator in copies:
            own = self._tasks(script.input, operator)
            tasks, first = np.where(own == NONE, tasks, first + own), first + self.task_count(operator)
        return tasks

    def _places(self, scan: Scan) -> Places:
        file, offset = Field(FILE_NAME, STRING), Field(BLOCK_OFFSET, BIGINT)
        columns = self.lineage.rows(scan.with_columns([file, offset])).columns
        return Places(columns[file], columns[offset].values())

    def _mappers(self, vertex: Vertex) -> Mappers:
        writers = (feed.sender for root in vertex.roots if root.reads for feed in self.wiring.feeds[root])
        written = [file for writer in writers for file in self._files_written(writer)]
        return vertex.mappers or mappers_of(vertex, self.lineage.context.settings, written)

    def _files_written(self, writer: Operator) -> Iterator[InputFile]:
        """A temporary file for each task. None is really written, so its size is that of its rows in memory."""
        flow = self.of(writer)
        for task, rows in enumerate(np.bincount(flow.tasks[flow.present]).tolist()):
            yield InputFile(_temporary_file(writer, task), round(rows * self._bytes_per_row(writer)), pool=writer.rows)

    def _read_back(self, writer: Operator, mappers: Mappers) -> Labels:
        flow = self.of(writer)
        tasks, labels = flow.tasks[flow.present], np.full(len(flow.tasks), NONE)
        names = Column.of_texts([_temporary_file(writer, task) for task in range(tasks.max(initial=0) + 1)])
        offsets = (_ranks_in_task(tasks) * self._bytes_per_row(writer)).astype(np.int64)
        labels[flow.present] = mappers.of_rows(names.take(tasks), offsets)
        return labels

    def _bytes_per_row(self, operator: Operator) -> float:
        """Even a row of no columns takes a byte."""
        rows = self.lineage.rows(self.of(operator).plan)
        return max(rows.size / max(rows.length, 1), 1)

    def _partial_aggregate(self, operator: Operator) -> Flow:
        step, feeds, count = operator.partial, self.wiring.feeds[operator], self.task_count(operator)
        assert step is not None
        if step.merges:
            given = [(self.of(feed.sender), self.arrivals(feed, operator)) for feed in feeds]
            parts = [Partials(flow.plan, tasks, flow.states or {}) for flow, tasks in given]
            plan, tasks, states = merge_partials(step, parts, count, self.lineage)
        else:
            keyed = self.lineage.sources(step.node)[0].plan
            plan, tasks, states = aggregate_rows(step, keyed, self._tasks(keyed, operator), count, self.lineage)
        return Flow(plan, tasks, True, states)

    def _merged(self, node: Aggregate, given: Sequence[Flow]) -> Plan:
        """The aggregate's rows, linked to the partial aggregates of their keys."""
        rows = self.lineage.rows(node)
        link = partial(self.lineage.link_by_keys, node.key_fields, rows)
        partials = [Source(flow.plan, partial(link, self.lineage.rows(flow.plan))) for flow in given]
        return self.lineage.add(rows, [Source(node), *partials])

    def _tasks_that_limit(self, limit: Limit) -> int:
        """After a union on Tez, or a skew join, several vertices have a copy of the operator."""
        limiting = (each for each in self.wiring.operators if each.limits_each_task)
        return sum(self.task_count(each) for each in limiting if (each.share or each.rows) is limit)

    def _first_of_each_task(self, limit: Limit, operator: Operator) -> Flow:
        source = limit.input
        if isinstance(source, Sort) and source.top is not None:
            source = self._whole_sort(source)
        tasks = self._tasks(source, operator)
        is_kept = _ranks_in_task(tasks - NONE) < limit.offset + limit.count
        return Flow(source, np.where(is_kept, tasks, NONE), depends_on_tasks=True)


def has_changed(scan: Scan) -> bool:
    return not all(file.is_unchanged() for _, file in scan.files)


def _ranks_in_task(tasks: Indices) -> Indices:
    """How many earlier rows each row's task has."""
    groups = Groups(tasks, int(tasks.max(initial=0)) + 1)
    ranks = np.empty(len(tasks), np.int64)
    ranks[groups.order()] = np.arange(len(tasks)) - np.repeat(
        np.cumsum(groups.sizes()) - groups.sizes(), groups.sizes()
    )
    return ranks


def _temporary_file(writer: Operator, task: int) -> str:
    return f"{id(writer)}/{task:06}_0"
