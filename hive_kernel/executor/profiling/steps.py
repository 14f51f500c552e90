"""The rows that enter and leave one operator, task by task, in the order in which each task would see them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.columns.sorting import SortColumn, sort_codes, sort_order
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.executor.profiling.flows import Flows, has_changed
from hive_kernel.executor.profiling.lineage import NONE, Labels, first_labels
from hive_kernel.planner.logical.nodes import Scan, Sink, scans_of
from hive_kernel.planner.stages.operators import Operator, OperatorKind
from hive_kernel.planner.stages.wiring import Feed


class TaskRows(NamedTuple):
    """Rows at an operator, ordered by task and then as the task sees them."""

    names: Sequence[str]
    columns: Sequence[Column]
    tasks: Labels
    # Each row's number at the operator that gives it, by which it is traced.
    numbers: Indices
    # Of entering rows, those that give nothing. Of leaving rows, those that the operator added.
    is_marked: Mask

    def sample(self, limit: int) -> Indices:
        """The positions of at most so many rows, evenly spaced."""
        return evenly_spaced(len(self.numbers), limit)

    def tasks_by_number(self) -> Labels:
        tasks = np.full(self.numbers.max(initial=NONE) + 1, NONE)
        tasks[self.numbers] = self.tasks
        return tasks


class Passage(NamedTuple):
    """How the rows of one input pass through an operator, by their numbers."""

    # Where each comes among the rows that the operator gets. After a shuffle, equal keys have one place.
    places: Labels
    outputs: Mapping[int, Sequence[int]]


def evenly_spaced(length: int, limit: int) -> Indices:
    return np.linspace(0, length, min(limit, length), endpoint=False, dtype=np.int64)


class Steps:
    def __init__(self, flows: Flows) -> None:
        self.flows, self._lineage = flows, flows.lineage
        self._order = cache(self._ordered)
        self._sort_ranks = cache(self._ranked_by_keys)
        self._all_columns = cache(self._read_all_columns)

    def leaving(self, operator: Operator) -> TaskRows:
        """Added are the rows that an outer join fills with NULLs, and elsewhere all but the first that a row gives."""
        flow, order = self.flows.of(operator), self._order(operator)
        return self._rows(operator, order, flow.tasks, self._added(operator))

    def entering(self, operator: Operator, feed: Feed) -> TaskRows:
        """The small side of a map join has the task NONE, since every task gets it."""
        tasks = self.flows.arrivals(feed, operator)
        order = self._arriving_order(operator, feed, tasks)
        is_dropped = self.flows.route(feed.sender, operator).backward(self.flows.of(operator).tasks) == NONE
        return self._rows(feed.sender, order, tasks if feed.decides_task else np.full(len(tasks), NONE), is_dropped)

    def passage(self, operator: Operator, feed: Feed) -> Passage:
        """For a few rows, since each is followed by itself."""
        route, sender = self.flows.route(feed.sender, operator), self.flows.of(feed.sender)
        numbers, is_given = np.arange(len(sender.tasks)), self.flows.of(operator).tasks != NONE
        outputs = {
            row: np.flatnonzero(is_given & (route.forward(np.where(numbers == row, 0, NONE)) != NONE)).tolist()
            for row in sender.present.tolist()
        }
        return Passage(self._places(operator, feed), outputs)

    def sort_keys(self, sender: Operator) -> list[Column]:
        keys = [key.expression for key in sender.shuffle.sort_by] if sender.shuffle else []
        return self._lineage.evaluate(keys, self._lineage.rows(self.flows.of(sender).plan))

    def _rows(self, giver: Operator, order: Indices, tasks: Labels, is_marked: Mask) -> TaskRows:
        columns = self._lineage.rows(self.flows.of(giver).plan).columns
        fields = [field for field in columns if self.flows.of(giver).states is not None or _gives(giver, field)]
        shown = list(zip(self._names(fields), map(columns.__getitem__, fields), strict=True))
        if giver.scan and self.flows.of(giver).plan is giver.scan:
            shown = self._all_columns(giver.scan) or shown
        if giver.kind is OperatorKind.LIST_SINK and isinstance(result := self._lineage.plan, Sink):
            shown = list(zip(result.names, map(columns.__getitem__, result.columns), strict=True))
        names, taken = [name for name, _ in shown], [column.take(order) for _, column in shown]
        return TaskRows(names, taken, tasks[order], order, is_marked[order])

    def _names(self, fields: Sequence[Field]) -> list[str]:
        """With its table's alias, where two have one name."""
        aliases = {field: f"{scan.alias}." for scan in scans_of(self._lineage.plan) for field in scan.fields}
        uses = Counter(field.name for field in fields)
        return [aliases.get(field, "") * (uses[field.name] > 1) + field.name for field in fields]

    def _read_all_columns(self, scan: Scan) -> list[tuple[str, Column]]:
        """A person knows a row by its name or id, which the query may not read."""
        if has_changed(scan):
            return []
        own = {field.name: field for field in scan.fields}
        defined = {
            each.name: Field(each.name, each.type) for each in (*scan.table.columns, *scan.table.partition_columns)
        }
        columns = self._lineage.rows(scan.with_columns({**defined, **own}.values())).columns
        return [(field.name, column) for field, column in columns.items()]

    def _added(self, operator: Operator) -> Mask:
        routes = {feed.sender: self.flows.route(feed.sender, operator) for feed in self.flows.wiring.feeds[operator]}
        sources = [route.forward(self._numbers(sender)) for sender, route in routes.items() if not route.is_only_tested]
        is_added = np.zeros(len(self.flows.of(operator).tasks), np.bool_)
        if operator.strategy:
            return reduce(np.logical_or, (each == NONE for each in sources), is_added)
        order = self._order(operator)
        is_added[order] = bool(sources)
        for each in sources:
            firsts = Groups(each[order] - NONE, int(each.max(initial=NONE)) - NONE + 1).first_rows()[1:]
            is_added[order[firsts[firsts >= 0]]] = False
        return is_added

    def _numbers(self, operator: Operator) -> Labels:
        tasks = self.flows.of(operator).tasks
        return np.where(tasks == NONE, NONE, np.arange(len(tasks)))

    def _ordered(self, operator: Operator) -> Indices:
        """A row takes the place of the first row that made it. Partial aggregates leave in the order of their keys."""
        flow = self.flows.of(operator)
        places: list[Labels] = [np.zeros(len(flow.tasks), np.int64)]
        if feeds := [feed for feed in self.flows.wiring.feeds[operator] if feed.decides_task and not operator.partial]:
            places = [self.flows.route(feed.sender, operator).forward(self._places(operator, feed)) for feed in feeds]
        return _by_task(flow.tasks, first_labels(places))

    def _arriving_order(self, operator: Operator, feed: Feed, tasks: Labels) -> Indices:
        return _by_task(tasks, self._places(operator, feed))

    def _places(self, operator: Operator, feed: Feed) -> Labels:
        """Where each of the sender's rows comes among those that the operator gets."""
        if feed.sender.shuffle and feed.sender.shuffle.sort_by:
            return self._sort_ranks(operator)[feed.sender]
        places = np.full(len(self.flows.of(feed.sender).tasks), NONE)
        order = self._order(feed.sender)
        places[order] = np.arange(len(order))
        return places

    def _ranked_by_keys(self, receiver: Operator) -> dict[Operator, Labels]:
        """The inputs of a shuffle are sorted together."""
        senders = [feed.sender for feed in self.flows.wiring.feeds[receiver] if feed.sender.shuffle]
        assert senders[0].shuffle is not None
        columns = map(concatenate, zip(*map(self.sort_keys, senders), strict=True))
        keys = zip(columns, senders[0].shuffle.sort_by, strict=True)
        ranks = sort_codes([SortColumn(column, key.descending, key.nulls_first) for column, key in keys]).codes
        tasks = [self.flows.of(sender).tasks for sender in senders]
        parts = np.split(ranks.astype(np.int64), np.cumsum(list(map(len, tasks))))
        return {
            sender: np.where(own == NONE, NONE, part) for sender, own, part in zip(senders, tasks, parts, strict=False)
        }


def _by_task(tasks: Labels, places: Labels) -> Indices:
    """The rows that have a task, in the order of those and then of their places."""
    present = np.flatnonzero(tasks != NONE)
    return present[sort_order([SortColumn(Column.from_numpy(BIGINT, key[present])) for key in (tasks, places)])]


def _gives(operator: Operator, field: Field) -> bool:
    return operator.rows is not None and field in operator.rows.field_set
