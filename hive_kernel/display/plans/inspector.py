"""The tabs Rows and Play, for one plan: what each shows at a given focus, live or still."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from markupsafe import Markup

from hive_kernel.commands.explain import Explanation
from hive_kernel.display.markup import Content, tag
from hive_kernel.display.plans.drawing import Scale, arrow, draw_graph
from hive_kernel.display.plans.finding import find, same_row
from hive_kernel.display.plans.focus import Focus, Opening, Tab
from hive_kernel.display.plans.geometry import abbreviate
from hive_kernel.display.plans.graph import Graph
from hive_kernel.display.plans.layout import Layout, layout_graph
from hive_kernel.display.plans.page import MIN_ZOOM, alt_text
from hive_kernel.display.plans.player import Player
from hive_kernel.display.plans.row_tables import button
from hive_kernel.display.plans.step_view import StepView
from hive_kernel.display.plans.steps import Step, Steps
from hive_kernel.display.plans.trace_view import TraceView
from hive_kernel.display.theme import picture
from hive_kernel.executor.profiling import Profile

_MAX_PICTURE_WIDTH = 520
_ROOM_WIDTH, _ROOM_HEIGHT = 390, 750  # beside the rows
_PAGE_WIDTH = 1000


def profile_of(explanation: Explanation) -> Profile | None:
    return explanation.diagnosis.profile if explanation.diagnosis else None


class Inspector:
    def __init__(self, explanation: Explanation, profile: Profile) -> None:
        self._steps = Steps(Graph(explanation), profile)
        self._player = Player(self._steps)
        self._trace_view = lru_cache(maxsize=1)(lambda name, row: TraceView(self._steps, self._steps.named[name], row))

    def opened(self, focus: Focus, opening: Opening) -> Focus:
        """A value to trace is looked for in the step that is named, or else in the tables and then the result."""
        steps = self._steps
        step = steps.require(opening.step) if opening.step else None
        if opening.row:
            operator, number = opening.row
            return focus._replace(traced=(steps.of[operator].name, number))
        if opening.trace is None:
            return focus
        givers = step.givers if step else [each.givers[0] for each in (*steps.tables, *steps.ends)]
        tables = {giver: steps.profile.leaving(giver) for giver in givers}
        matches = {giver: find(rows, opening.trace) for giver, rows in tables.items()}
        for giver in sorted(matches, key=lambda giver: not matches[giver].is_exact):
            if len(numbers := tables[giver].numbers[matches[giver].mask]):
                return focus._replace(step=None, traced=(steps.of[giver].name, int(numbers[0])))
        return focus._replace(find=opening.trace)

    def adopted(self, focus: Focus, earlier: Inspector) -> Focus:
        """The same place in this plan as `focus` was in another. A traced row is found again by its values."""
        traced = None
        if focus.traced and (step := self._steps.like(focus.traced[0])) and step.operator:
            name, row = focus.traced
            before = earlier._steps.profile.leaving(earlier._steps.named[name].givers[0])
            number = same_row(before, row, self._steps.profile.leaving(step.operator))
            traced = None if number is None else (step.name, number)
        return focus._replace(traced=traced, task=None, frame=0)

    def changed(self, focus: Focus, changes: dict[str, Any]) -> Focus:
        """The browser asks for a box of the picture by its number, and for a frame by its distance."""
        if "node" in changes:
            step = self._steps.at(self._steps.graph.nodes[changes["node"]])
            return focus._replace(step=step.name, task=None) if step else focus
        if "move" in changes:
            return focus._replace(frame=self._player.within(focus.frame + changes["move"]))
        return focus

    def live(self, focus: Focus) -> Content:
        if focus.tab is Tab.PLAY:
            return self._player.live(focus.frame)
        view, width, height = self._step_view(focus, is_live=True), self._layout.width, self._layout.height
        svg = tag(
            "svg",
            self._shapes(focus),
            viewBox=f"0 0 {width:.0f} {height:.0f}",
            style=f"width:{width * self._zoom:.0f}px",
            role="group",
            aria_label=alt_text(self._steps.graph),
        )
        # The boxes for typing stay in the page while the rest is drawn again.
        return [
            tag("div", svg, class_="hq-map", data_part="map"),
            tag("div", self._banner(focus, is_live=True), data_part="banner", role="status"),
            tag("div", view.tools() if view else None, class_="hq-tools", data_part="tools"),
            tag("div", self._body(focus, view, is_live=True), class_="hq-rows", data_part="rows"),
        ]

    def still(self, focus: Focus) -> Content:
        if focus.tab is Tab.PLAY:
            return self._player.still(focus.frame)
        layout, description = self._layout, alt_text(self._steps.graph)
        image = picture(
            layout.width, layout.height, self._shapes(focus), description=description, styles=("plan-picture",)
        )
        rows = [self._banner(focus, is_live=False), self._body(focus, self._step_view(focus, False), is_live=False)]
        share = min(round(100 * layout.width * self._zoom / _PAGE_WIDTH), 45)
        # An untrusted notebook keeps this much of a style.
        inline = "display:inline-block;vertical-align:top"
        return [
            tag("div", image, style=f"{inline};width:{share}%;margin-right:2%"),
            tag("div", rows, style=f"{inline};width:{97 - share}%;overflow:auto", class_="hq-rows"),
        ]

    @cached_property
    def _layout(self) -> Layout:
        return layout_graph(self._steps.graph, _MAX_PICTURE_WIDTH)

    @property
    def _zoom(self) -> float:
        return max(MIN_ZOOM, min(1, _ROOM_WIDTH / self._layout.width, _ROOM_HEIGHT / self._layout.height))

    def _traced(self, focus: Focus) -> TraceView | None:
        return self._trace_view(*focus.traced) if focus.traced else None

    def _step(self, focus: Focus) -> Step | None:
        step = self._steps.like(focus.step) if focus.step else None
        return step or (None if focus.traced else self._steps.result)

    def _step_view(self, focus: Focus, is_live: bool) -> StepView | None:
        step, traced = self._step(focus), self._traced(focus)
        return StepView(self._steps, step, focus, traced.trace if traced else None, is_live) if step else None

    def _body(self, focus: Focus, view: StepView | None, *, is_live: bool) -> Iterator[Content]:
        if view:
            yield view.body()
        elif traced := self._traced(focus):
            yield traced.path(is_live)

    def _banner(self, focus: Focus, *, is_live: bool) -> Markup | None:
        if not (traced := self._traced(focus)):
            return None
        actions = [
            button("Whole path", "trace", step=None) if focus.step else None,
            button("Stop tracing", "stop", traced=None, step=focus.step or traced.start.name),
        ]
        return tag("div", tag("div", traced.summary()), actions if is_live else None, class_="hq-trace")

    def _shapes(self, focus: Focus) -> Markup:
        graph, step, traced = self._steps.graph, self._step(focus), self._traced(focus)
        counts, lost = (traced.counts, traced.lost_at) if traced else ({}, [])
        marks = {node: f"● {abbreviate(count)}" for node, count in counts.items()}
        marks |= {node: f"{marks.get(node, '')} ✕ lost here".strip() for node in lost}
        classes = dict.fromkeys(counts, "traced") | dict.fromkeys(lost, "lost")
        if step:
            classes[step.node] = f"{classes.get(step.node, '')} chosen"
        way = [arrow(edge.points, 3, "edge way") for edge in self._layout.edges if edge.source in counts]
        drawing = draw_graph(graph, self._layout, Scale.of([graph]), marks, classes)
        return tag("g", drawing, tag("g", way, class_="hq-drawing"), class_="tracing" if traced else None)
