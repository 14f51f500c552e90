"""A traced row: what became of it, and its rows at each step of the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content, joined, shortened, tag
from hive_kernel.display.plans.finding import values_at
from hive_kernel.display.plans.graph import Node
from hive_kernel.display.plans.row_tables import ADDED, RowTable, button
from hive_kernel.display.plans.step_view import step_heading
from hive_kernel.display.plans.steps import Step, Steps
from hive_kernel.display.tables import value
from hive_kernel.executor.profiling.lineage import NONE
from hive_kernel.executor.profiling.steps import TaskRows
from hive_kernel.executor.profiling.tracing import Trace
from hive_kernel.planner.stages.operators import Operator

_MAX_ROWS_AT_A_STEP = 8
_MAX_VALUES_NAMED = 4


@dataclass(frozen=True)
class TraceView:
    steps: Steps
    start: Step
    row: int

    @cached_property
    def trace(self) -> Trace:
        return self.steps.profile.trace(self.start.givers[0], self.row)

    @cached_property
    def counts(self) -> dict[Node, int]:
        """The traced rows that leave each step which has any."""
        counts = {
            step.node: sum(len(self.trace.rows.get(giver, ())) for giver in step.givers)
            for step in self.steps.named.values()
        }
        return {node: count for node, count in counts.items() if count}

    @cached_property
    def lost_at(self) -> list[Node]:
        return [self.steps.of[loss.operator].node for loss in self.trace.losses]

    def summary(self) -> Markup:
        rows = self._leaving[self.start.givers[0]]
        [values] = values_at(rows.columns, np.flatnonzero(rows.numbers == self.row))
        named = [[", " * bool(at), value(text and shortened(text, 24))] for at, text in enumerate(values)]
        row = tag("code", named[:_MAX_VALUES_NAMED], ", …" * (len(named) > _MAX_VALUES_NAMED))
        lines = [[tag("b", "Tracing "), row, f" from {self.start.in_a_sentence}."], *self._outcomes()]
        return joined(tag("p", line) for line in lines)

    def path(self, is_live: bool) -> Markup:
        items = [
            tag("li", self._item(step, is_live), class_="hq-lost" if step.node in self.lost_at else None)
            for step in self.steps.in_order()
            if step.node in self.counts or step.node in self.lost_at
        ]
        return tag("ol", items, class_="hq-path")

    @cached_property
    def _leaving(self) -> dict[Operator, TaskRows]:
        return {operator: self.steps.profile.leaving(operator) for operator in self.trace.rows}

    def _outcomes(self) -> Iterator[Content]:
        def rows_of(steps: list[Step]) -> str:
            lit = (step for step in steps if step.node in self.counts)
            return " and ".join(f"{counted(self.counts[step.node], 'row')} of {step.in_a_sentence}" for step in lit)

        if self.start not in self.steps.tables:
            yield f"It is made from {rows_of(self.steps.tables) or 'no row of a table'}."
        if self.start not in self.steps.ends and (ends := rows_of(self.steps.ends)):
            yield f"It goes into {ends}."
        is_partly = any(step.node in self.counts for step in self.steps.ends)
        for loss in self.trace.losses:
            verb = "One way ends" if is_partly else "Lost"
            yield [tag("b", f"✕ {verb} at {self.steps.of[loss.operator].name}."), f" {loss.reason}"]

    def _item(self, step: Step, is_live: bool) -> Iterator[Content]:
        heading = step_heading(step)
        where = self._where(step) if step.node in self.counts else ""
        link = button(heading, f"path {step.name}", step=step.name, task=None, find="") if is_live else heading
        yield tag("p", link, " ", tag("small", where))
        for loss in (loss for loss in self.trace.losses if loss.operator is step.operator):
            yield tag("p", tag("b", f"✕ {counted(len(loss.rows), 'row')} dropped."), f" {loss.reason}")
        if step.operator and step.node in self.counts and self._is_news(step, step.operator):
            yield from self._rows(step, step.operator, is_live)

    def _where(self, step: Step) -> str:
        givers = [giver for giver in step.givers if giver in self.trace.rows]
        origins = dict.fromkeys(self._tasks(giver, self._leaving[giver], giver) for giver in givers)
        destinations = dict.fromkeys(
            self._tasks(receiver, self.steps.profile.entering(receiver, feed), feed.sender)
            for receiver, feed in ([] if step.operator else self.steps.arrivals(step))
            if feed.sender in givers
        )
        way = " → ".join(filter(None, map(", ".join, (origins, destinations))))
        return f"{counted(self.counts[step.node], 'row')} · {way}"

    def _tasks(self, holder: Operator, rows: TaskRows, giver: Operator) -> str:
        tasks = np.unique(rows.tasks[np.isin(rows.numbers, self.trace.rows[giver])]).tolist()
        return f"each {self.steps.task_noun(holder)}" if NONE in tasks else self.steps.tasks(holder, tasks)

    def _is_news(self, step: Step, operator: Operator) -> bool:
        """A step that passes on just the rows that it got needs no table."""
        senders = [feed.sender for feed in self.steps.wiring.feeds[operator] if feed.sender in self.trace.rows]
        if len(senders) != 1 or step in self.steps.ends or operator.mode or operator.strategy:
            return True
        has_same_rows = len(self.trace.rows[senders[0]]) == len(self.trace.rows[operator])
        return not (has_same_rows and set(self._leaving[operator].names) <= set(self._leaving[senders[0]].names))

    def _rows(self, step: Step, operator: Operator, is_live: bool) -> Iterator[Markup]:
        table = RowTable(self.steps, self._leaving[operator], step, operator, ADDED, trace=self.trace, is_live=is_live)
        neighbours = table.is_traced(as_neighbour=True)
        wanted = table.is_traced() | neighbours
        positions = table.sample(wanted, _MAX_ROWS_AT_A_STEP)
        has_several = len(np.unique(table.rows.tasks[wanted])) > 1

        def heading(task: int) -> Content:
            reading = self.steps.reading(operator, task) if operator.scan else ""
            name = self.steps.tasks(operator, [task]).capitalize()
            return [name, " ", tag("small", reading and f"reads {reading}")] if has_several or reading else None

        yield table.html(positions, heading)
        notes = [
            f"A sample of {len(positions)} of {wanted.sum():,}." * (len(positions) < int(wanted.sum())),
            "○ marks the other rows of the window's partition." * bool(neighbours.any()),
        ]
        if any(notes):
            yield tag("p", tag("small", " ".join(notes).strip()))
