"""One plan or two, with their totals, advice and text: as a still output, and as the viewer's page."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from hive_kernel.commands.explain import Explanation
from hive_kernel.commands.writing_rules import counted
from hive_kernel.display.markup import Content, joined, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.plans.cards import card, reasons
from hive_kernel.display.plans.drawing import Scale, drawn, title_of
from hive_kernel.display.plans.graph import Graph
from hive_kernel.display.plans.layout import laid_out
from hive_kernel.display.plans.totals import figures, lacking
from hive_kernel.display.remarks import notices
from hive_kernel.display.theme import picture, themed

_ROOM = 1080  # the widest picture that is still read with ease when it is shrunk to a notebook's width
_LEAST_ZOOM = 0.72


class Side(NamedTuple):
    """A plan, and where it is one of two, what sets it apart."""

    explanation: Explanation
    title: str = ""
    caption: str = ""


@dataclass(frozen=True)
class _Panel:
    side: Side
    graph: Graph
    shapes: Markup
    width: float
    height: float


class Page:
    def __init__(self, sides: Sequence[Side]) -> None:
        self._graphs = graphs = [Graph(side.explanation) for side in sides]
        self._is_pair, self._panels, scale = len(sides) > 1, [], Scale.of(graphs)
        for side, graph, other, word in zip(sides, graphs, reversed(graphs), ("gone", "new"), strict=False):
            layout = laid_out(graph, 0 if self._is_pair else _ROOM)
            shapes = drawn(graph, layout, scale, dict.fromkeys(lacking(graph, other), word))
            self._panels.append(_Panel(side, graph, shapes, layout.width, layout.height))

    def still(self, identity: str, opens_on_text: bool) -> Output:
        """Needs no kernel, no script and no stylesheet."""
        pictures = [
            (
                self._advice(panel, is_live=False),
                tag(
                    "div",
                    picture(
                        panel.width,
                        panel.height,
                        panel.shapes,
                        description=_described(panel.graph),
                        styles=("plan-picture",),
                    ),
                    class_="hq-sheet",
                ),
                _choices(panel.graph),
                tag(
                    "details", tag("summary", "Hive's text"), _text(panel), open="" if opens_on_text else None
                ),
            )
            for panel in self._panels
        ]
        body = tag(
            "div",
            self._figures(),
            self._columns(pictures),
            self._notices(),
            class_=f"hq-plan hq-still {identity}",
        )
        text = "\n".join(panel.side.explanation.to_text() for panel in self._panels)
        return Output(themed(body, styles=("plan",)), text)

    def live(self) -> Markup:
        pictures = [
            (self._advice(panel, is_live=True), _sheet(panel), _choices(panel.graph))
            for panel in self._panels
        ]
        return joined(
            [
                self._figures(),
                tag("div", self._columns(pictures), role="tabpanel", data_tab="picture"),
                tag(
                    "div",
                    self._columns([_text(panel) for panel in self._panels]),
                    role="tabpanel",
                    data_tab="text",
                ),
                self._notices(),
            ]
        )

    def _figures(self) -> Markup:
        return tag("p", figures(self._graphs), class_="hq-figures", aria_live="polite")

    def _notices(self) -> Markup:
        return notices(
            dict.fromkeys(each for panel in self._panels for each in panel.side.explanation.notices)
        )

    def _columns(self, contents: Sequence[Content]) -> Markup:
        if not self._is_pair:
            return joined(contents)
        first, second = (max(panel.width, 400) for panel in self._panels)
        share = min(max(first / (first + second), 0.35), 0.65)
        columns = [
            tag(
                "div",
                tag("div", tag("b", side.title), " ", tag("code", side.caption), class_="hq-caption"),
                content,
                # An untrusted notebook keeps this much of a style.
                style=f"display:inline-block;vertical-align:top;width:{width * 98:.0f}%",
            )
            for side, content, width in zip(
                (panel.side for panel in self._panels), contents, (share, 1 - share), strict=True
            )
        ]
        return tag("div", columns, class_="hq-pair")

    def _advice(self, panel: _Panel, *, is_live: bool) -> Markup:
        items = []
        for advice in panel.side.explanation.advice:
            statements = " ".join(f"SET {name}={value};" for name, value in advice.settings.items())
            if is_live and statements:
                cure = tag("button", "Try it", data_try=json.dumps(dict(advice.settings)), title=statements)
            else:
                cure = tag("code", statements) if statements else Markup()
            topic = tag("b", f"{advice.topic[0].upper()}{advice.topic[1:]}.")
            items.append(tag("p", topic, f" {advice.text} {advice.cure} ", cure, class_="hq-warning"))
        return tag("div", items, class_="hq-advice")


def _sheet(panel: _Panel) -> Markup:
    width, height = round(panel.width), round(panel.height)
    svg = tag(
        "svg",
        panel.shapes,
        viewBox=f"0 0 {width} {height}",
        style=f"width:{width}px;min-width:{width * _LEAST_ZOOM:.0f}px",
        role="group",
        aria_label=_described(panel.graph),
    )
    cards = [tag("template", card(node), data_card=number) for number, node in enumerate(panel.graph.nodes)]
    return tag("div", svg, cards, class_="hq-sheet")


def _text(panel: _Panel) -> Markup:
    return tag("pre", panel.side.explanation.to_text().rstrip())


def _choices(graph: Graph) -> Markup:
    """The reasons that matter most, for a reader who selects nothing."""
    items = [tag("li", tag("b", name), f" {why}") for name, why in dict.fromkeys(_reasons(graph))]
    return (
        tag("details", tag("summary", "Why this plan"), tag("ul", items), class_="hq-why")
        if items
        else Markup()
    )


def _reasons(graph: Graph) -> Iterator[tuple[str, str]]:
    for node in graph.nodes:
        if node.kind.family in ("read", "join", "group", "shuffle") or not node.operator:
            place = f"{node.stage.name} · " if node.operator or node.senders else ""
            if why := reasons(node):
                yield f"{place}{title_of(node)}.", why
    if graph.folded:
        names = ", ".join(stage.name for stage in graph.folded)
        yield (
            f"{counted(len(graph.folded), 'stage')} not drawn.",
            f"Hive's text also has {names}: choices made at run time, and ways that it is unlikely to take.",
        )


def _described(graph: Graph) -> str:
    stages = (
        title_of(box.head) + (f" ({', '.join(node.kind.title for node in box.nodes)})" if box.bands else "")
        for box in graph.boxes.values()
    )
    return f"The plan: {'; '.join(stages)}"
