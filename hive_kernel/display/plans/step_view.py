"""The rows that enter and leave one step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from hive_kernel.compute.columns.selection import Mask
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content, shortened, tag
from hive_kernel.display.plans.finding import find, unread
from hive_kernel.display.plans.focus import Focus
from hive_kernel.display.plans.row_tables import ADDED, DROPPED, RowTable, button
from hive_kernel.display.plans.steps import Step, Steps
from hive_kernel.executor.profiling.lineage import NONE, Labels
from hive_kernel.executor.profiling.steps import TaskRows
from hive_kernel.executor.profiling.tracing import Trace
from hive_kernel.planner.stages.operators import Operator, OperatorKind

MAX_ROWS_SHOWN = 50

# What they give is what they get, so one table is enough.
_PASS_ON = (OperatorKind.TABLE_SCAN, OperatorKind.LIST_SINK, OperatorKind.FILE_SINK)


class _Part(NamedTuple):
    title: str
    table: RowTable
    tasks: Labels  # of each row, by which one task's are picked


def step_heading(step: Step) -> Content:
    # An edge's second phrase is only Hive's name for its kind.
    summary = shortened(", ".join(filter(None, step.node.summary[: 1 if step.node.edge else None])), 120)
    title = step.node.kind.title if step.node.scan else step.name
    return [tag("b", title), " ", tag("code", summary) if summary else None]


@dataclass(frozen=True)
class StepView:
    steps: Steps
    step: Step
    focus: Focus
    trace: Trace | None
    is_live: bool

    def tools(self) -> Content:
        hint = "A value, or column=value. NULL finds NULLs, and '' the empty string."
        box = tag("input", type="search", value=self.focus.find, data_field="find", placeholder="a value", title=hint)
        tools = [tag("label", "Find a row ", box)]
        if (holder := self._holder) and (count := self.steps.task_count(holder)) > 1:
            number = tag(
                "input", type="number", min=0, max=count - 1, value=self._task, data_field="task", placeholder="all"
            )
            noun = self.steps.task_noun(holder).capitalize()
            tools.append(tag("label", f"{noun} ", number, tag("small", f" 0 to {count - 1:,}")))
        return tools

    def body(self) -> Iterator[Content]:
        parts = list(self._operator_parts(self.step.operator) if self.step.operator else self._edge_parts())
        shown = [self._section(part) for part in parts]
        yield tag("p", step_heading(self.step), class_="hq-step")
        if self.step.operator and self.step.operator.partial:
            yield _note("The rows that leave are partial states: what each task has so far for each key.")
        yield tag("div", [section for section, _ in shown])
        if self.focus.find and not any(count for _, count in shown):
            yield from self._elsewhere()
        elif self.step.node.scan:
            yield from _unread_note(self.step)

    @property
    def _holder(self) -> Operator | None:
        """The operator whose tasks can be picked. For an edge, that is where it leads."""
        return self.step.operator or next((each for each, _ in self.steps.arrivals(self.step)), None)

    @property
    def _task(self) -> int | None:
        task, holder = self.focus.task, self._holder
        return task if holder and task is not None and 0 <= task < self.steps.task_count(holder) else None

    def _table(self, rows: TaskRows, giver: Operator, holder: Operator, mark: str = "") -> RowTable:
        return RowTable(self.steps, rows, self.steps.of[giver], holder, mark, trace=self.trace, is_live=self.is_live)

    def _operator_parts(self, operator: Operator) -> Iterator[_Part]:
        profile = self.steps.profile
        feeds = [] if operator.kind in _PASS_ON else self.steps.wiring.feeds[operator]
        for feed in feeds:
            table = self._table(profile.entering(operator, feed), feed.sender, operator, DROPPED)
            title = f"In, from {self.steps.source_of(feed.sender)}" if len(feeds) > 1 else "In"
            yield _Part(title, replace(table, shows_files=True), table.rows.tasks)
        table = self._table(profile.leaving(operator), operator, operator, ADDED if feeds else "")
        yield _Part("Out" if feeds else "Rows", replace(table, shows_files=not feeds), table.rows.tasks)

    def _edge_parts(self) -> Iterator[_Part]:
        """Each row is shown at both ends, with its task at the other."""
        profile, senders = self.steps.profile, self.step.node.senders
        receivers = {feed.sender: (receiver, feed) for receiver, feed in self.steps.arrivals(self.step)}
        for sender in senders:
            source = f", from {self.steps.source_of(sender)}" if len(senders) > 1 else ""
            sent = replace(self._table(profile.leaving(sender), sender, sender), shows_files=True)
            if sender not in receivers:
                yield _Part(f"Sent{source}", sent, sent.rows.tasks)
                continue
            receiver, feed = receivers[sender]
            received = self._table(profile.entering(receiver, feed), sender, receiver)
            origins, destinations = sent.rows.tasks_by_number(), received.rows.tasks_by_number()
            sent = replace(sent, other_end=(f"to {self.steps.task_noun(receiver)}", destinations))
            received = replace(received, other_end=(f"from {self.steps.task_noun(sender)}", origins))
            yield _Part(f"Sent{source}", sent, destinations[sent.rows.numbers])
            yield _Part(f"Received{source}", received, received.rows.tasks)

    def _section(self, part: _Part) -> tuple[Markup, int]:
        """Also how many rows are asked for."""
        table, rows = part.table, part.table.rows
        wanted: Mask = np.ones(len(rows.numbers), np.bool_)
        facts = [counted(len(rows.numbers), "row")]
        if table.mark and rows.is_marked.any():
            facts.append(f"{rows.is_marked.sum():,} {table.mark}")
        if self._task is not None and (holder := self._holder):
            wanted &= (part.tasks == self._task) | (part.tasks == NONE)
            facts.append(f"{wanted.sum():,} for {self.steps.tasks(holder, [self._task])}")
        if self.focus.find:
            found = find(rows, self.focus.find)
            wanted &= found.mask
            which = "with" if found.is_exact or not wanted.any() else "containing"
            facts.append(f"{wanted.sum():,} {which} “{shortened(self.focus.find, 30)}”")
        positions, count = table.sample(wanted, MAX_ROWS_SHOWN), int(wanted.sum())
        if len(positions) < count:
            facts.append(f"a sample of {len(positions)} is shown")
        title = tag("p", tag("b", part.title), " ", tag("small", " · ".join(facts)))
        side_by_side = "display:inline-block;vertical-align:top;margin-right:20px"  # even with no stylesheet
        return tag("div", title, table.html(positions) if count else None, class_="hq-part", style=side_by_side), count

    def _elsewhere(self) -> Iterator[Content]:
        """A missing row is looked for where it started."""
        others = [step for step in self.steps.tables if step is not self.step]
        having = [
            step for step in others if find(self.steps.profile.leaving(step.givers[0]), self.focus.find).mask.any()
        ]
        links = [
            [" ", button(step.name, f"in {step.name}", step=step.name, task=None) if self.is_live else step.name]
            for step in having
        ]
        if having:
            yield _note("No row here has that value. To see where it was lost, trace it from", links)
            return
        yield _note("No row here has that value", ", and none that the query read from a table." if others else ".")
        for step in self.steps.tables:
            yield from _unread_note(step)


def _unread_note(table: Step) -> Iterator[Markup]:
    if parts := list(unread(table.givers[0])):
        yield _note(f"A missing row may lie in what the scan of {table.name} never reads: {'; '.join(parts)}.")


def _note(*content: Content) -> Markup:
    return tag("p", content, class_="hq-aside")
