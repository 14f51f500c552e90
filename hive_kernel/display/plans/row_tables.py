"""A table of the rows at an operator, under a heading for each task. It must read well with no stylesheet."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from markupsafe import Markup

from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content, shortened, tag
from hive_kernel.display.plans.finding import values_at
from hive_kernel.display.plans.steps import Step, Steps
from hive_kernel.display.tables import MAX_CELL_LENGTH, table, value
from hive_kernel.executor.profiling.lineage import NONE, Labels
from hive_kernel.executor.profiling.steps import TaskRows, evenly_spaced
from hive_kernel.executor.profiling.tracing import Trace
from hive_kernel.planner.stages.operators import Operator

_MAX_VALUE_LENGTH = 36
_MAX_COLUMNS = 40


def button(label: Content, key: str, *, pressed: bool | None = None, **changes: object) -> Markup:
    """It asks the kernel for these changes of focus. By its `key` it keeps the keyboard through a redraw."""
    state = None if pressed is None else json.dumps(pressed)
    return tag("button", label, data_look=json.dumps(changes), data_key=key, aria_pressed=state)


@dataclass(frozen=True)
class RowTable:
    steps: Steps
    rows: TaskRows
    giver: Step  # by which a row is traced
    holder: Operator  # whose tasks have the rows
    mark: str = ""  # for `rows.is_marked`
    # One more column: its heading, and a task for each row number.
    other_end: tuple[str, Labels] | None = None
    trace: Trace | None = None
    shows_files: bool = False
    is_live: bool = True

    def is_traced(self, *, as_neighbour: bool = False) -> Mask:
        assert self.giver.operator is not None
        lit = {} if self.trace is None else self.trace.neighbours if as_neighbour else self.trace.rows
        return np.isin(self.rows.numbers, lit.get(self.giver.operator, ()))

    def sample(self, wanted: Mask, limit: int) -> Indices:
        """Evenly spaced, but with room kept for traced rows and for marked ones, however rare they are."""
        chosen = np.zeros(len(wanted), np.bool_)
        marked = self.rows.is_marked & bool(self.mark)
        for kind, most in ((self.is_traced(), limit // 2), (marked, limit // 10), (wanted, limit)):
            positions = np.flatnonzero(kind & wanted & ~chosen)
            chosen[positions[evenly_spaced(len(positions), min(most, limit - int(chosen.sum())))]] = True
        return np.flatnonzero(chosen)

    def html(self, positions: Indices, heading: Callable[[int], Content] | None = None) -> Markup:
        """`heading` gives the line over a task's rows."""
        names, columns = self.rows.names[:_MAX_COLUMNS], self.rows.columns[:_MAX_COLUMNS]
        aligns = ["right" if column.type.is_numeric else None for column in columns]
        headings = [
            tag("th", shortened(name, _MAX_VALUE_LENGTH), title=f"{name}: {column.type}", align=align)
            for name, column, align in zip(names, columns, aligns, strict=True)
        ]
        if more := len(self.rows.names) - len(names):
            headings.append(tag("th", tag("small", f"and {counted(more, 'more column')}")))
        if not names:
            headings.append(tag("th", tag("small", "no column is needed")))
        if self.other_end:
            headings.insert(0, tag("th", tag("small", self.other_end[0])))
        rows = dict(zip(positions.tolist(), self._rows(positions, aligns), strict=True))
        body: list[Content] = []
        for task, own in groupby(rows, lambda position: int(self.rows.tasks[position])):
            if line := (heading or self._task_heading)(task):
                body.append(
                    tag(
                        "tr",
                        tag("th", tag("div", line, style="text-align:left"), colspan=len(headings) + 1),
                        class_="hq-task",
                    )
                )
            body += [rows[position] for position in own]
        return table([tag("th"), headings], body)

    def _task_heading(self, task: int) -> Content:
        if task == NONE:
            return f"Not tied to one {self.steps.task_noun(self.holder)}"
        count = counted(int((self.rows.tasks == task).sum()), "row")
        reading = self.steps.reading(self.holder, task) if self.shows_files else ""
        name = self.steps.tasks(self.holder, [task]).capitalize()
        return [name, " ", tag("small", count, reading and [tag("br"), f"reads {reading}"])]

    def _rows(self, positions: Indices, aligns: Sequence[str | None]) -> Iterator[Markup]:
        traced, neighbours = self.is_traced(), self.is_traced(as_neighbour=True)
        for position, row in zip(positions, values_at(self.rows.columns[:_MAX_COLUMNS], positions), strict=True):
            number = int(self.rows.numbers[position])
            mark = self.mark if self.rows.is_marked[position] else ""
            light = "traced" if traced[position] else "neighbour" if neighbours[position] else ""
            cells = [_cell(text, align) for text, align in zip(row, aligns, strict=True)] or [tag("td")]
            if self.other_end:
                task = int(self.other_end[1][number])
                cells.insert(0, tag("td", "all" if task == NONE else task, class_="hq-end"))
            sign: Content = {"traced": "●", "neighbour": "○"}.get(light, "")
            look = None
            if self.is_live:
                label = f"Trace {', '.join(shortened('NULL' if text is None else text, 20) for text in row[:4])}"
                sign = tag("button", sign or "›", aria_label=" ".join(filter(None, [label, light])), tabindex=-1)
                look = json.dumps({"traced": [self.giver.name, number], "step": None})
            first = tag("td", sign, mark and tag("small", f" {_SIGNS[mark]} {mark}"))
            classes = " ".join(f"hq-{each}" for each in (mark, light) if each)
            yield tag("tr", first, cells, class_=classes or None, data_look=look)


DROPPED, ADDED = "dropped", "added"
_SIGNS = {DROPPED: "✕", ADDED: "+"}


def _cell(text: str | None, align: str | None) -> Markup:
    if text and len(text) > _MAX_VALUE_LENGTH:
        return tag("td", value(shortened(text, _MAX_VALUE_LENGTH)), title=shortened(text, MAX_CELL_LENGTH))
    # There are hundreds in a redraw, so the tag is written out.
    return Markup(f'<td align="right">{value(text)}</td>' if align else f"<td>{value(text)}</td>")
