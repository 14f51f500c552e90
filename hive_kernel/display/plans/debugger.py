"""Where the viewer is looking, as the user moves about and as the what-if controls change the plans under it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from markupsafe import Markup

from hive_kernel.core.errors import HiveError
from hive_kernel.display.markup import Content, joined, tag
from hive_kernel.display.plans.focus import Focus, Opening, Tab
from hive_kernel.display.plans.graph import Graph
from hive_kernel.display.plans.inspector import Inspector, profile_of
from hive_kernel.display.plans.page import Side
from hive_kernel.display.plans.row_tables import button
from hive_kernel.display.plans.steps import step_names
from hive_kernel.display.tables import failure

_NOT_COUNTED = "This plan has not been run, so it has no rows yet. "
_NO_SUCH_ROW = "This plan has no row like the traced one at that step, so the trace has ended."


class Debugger:
    def __init__(self, sides: Sequence[Side], focus: Focus) -> None:
        self.focus, self._sides = focus, sides
        self._inspectors: dict[int, Inspector] = {}
        self._shown: Inspector | None = None  # that `focus` was last true of
        self._has_lost_trace = False

    @property
    def is_open(self) -> bool:
        """No row is gathered until it is. There is no plan where a what-if has failed."""
        return bool(self._sides) and self.focus.tab in (Tab.ROWS, Tab.PLAY)

    def open(self, opening: Opening) -> None:
        """A step that the plan lacks is an error."""
        self.focus = Focus(Tab.PLAY if opening.play else Tab.ROWS, step=opening.step, find=opening.find or "")
        if inspector := self._inspector():
            self.focus = inspector.opened(self.focus, opening)
        elif opening.trace:
            self.focus = self.focus._replace(find=opening.trace)

    def replan(self, sides: Sequence[Side]) -> None:
        """The plan that has just changed is the one to see."""
        side = self.focus.side if len(sides) == len(self._sides) else -1
        self.focus, self._sides, self._inspectors = self.focus._replace(side=side), sides, {}

    def look(self, changes: dict[str, Any]) -> None:
        fields = {name: value for name, value in changes.items() if name in Focus._fields}
        self.focus = self.focus._replace(**fields)._replace(tab=Tab(fields.get("tab", self.focus.tab)))
        self._has_lost_trace = False
        if not self.is_open:
            return
        if inspector := self._inspector():
            with suppress(HiveError):  # It comes again as the tab is drawn, and is shown there.
                self.focus = inspector.changed(self.focus, changes)
        elif "node" in changes:  # The step is remembered until the rows are counted.
            graph = Graph(self._side.explanation)
            self.focus = self.focus._replace(step=step_names(graph).get(graph.nodes[changes["node"]]))

    def live(self) -> Markup:
        if not self.is_open:
            return Markup()
        tabs = [
            button(side.title, f"side {at}", pressed=side is self._side, side=at)
            for at, side in enumerate(self._sides)
            if side.title
        ]
        caption = tag("code", self._side.caption) if tabs else None
        content = self._content(is_live=True)
        remark = tag("p", _NO_SUCH_ROW, class_="hq-aside") if self._has_lost_trace else None
        sides = tag("div", tabs, caption, remark, class_="hq-sides", data_part="sides")
        return tag("div", sides, content, class_=f"hq-inspector hq-{self.focus.tab}-tab")

    def still(self) -> Markup | None:
        """None where there are no rows to show, so that the plan's picture is saved."""
        if not self.is_open or profile_of(self._side.explanation) is None:
            return None
        caption = tag("p", tag("b", self._side.title), " ", tag("code", self._side.caption), class_="hq-step")
        return tag("div", caption if self._side.title else None, self._content(is_live=False))

    @property
    def _number(self) -> int:
        return self.focus.side % len(self._sides)

    @property
    def _side(self) -> Side:
        return self._sides[self._number]

    def _content(self, *, is_live: bool) -> Content:
        try:
            if inspector := self._inspector():
                return joined(inspector.live(self.focus) if is_live else inspector.still(self.focus))
            content = tag("p", _NOT_COUNTED, tag("button", "Count the rows", data_count=""), class_="hq-aside")
        except HiveError as error:
            content = failure(error)
        return tag("div", content, class_="hq-whole", data_part="message")

    def _inspector(self) -> Inspector | None:
        explanation, number = self._side.explanation, self._number
        if (profile := profile_of(explanation)) is None:
            return None
        if number not in self._inspectors:
            self._inspectors[number] = Inspector(explanation, profile)
        inspector, earlier = self._inspectors[number], self._shown
        if earlier and earlier is not inspector:
            was_tracing = bool(self.focus.traced)
            try:
                self.focus = inspector.adopted(self.focus, earlier)
            except HiveError:  # The earlier plan's rows can no longer be read.
                self.focus = Focus(self.focus.tab, self.focus.side)
            self._has_lost_trace = was_tracing and not self.focus.traced
        self._shown = inspector
        return inspector
