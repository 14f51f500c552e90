"""One plan or two, with their totals, advice and text: as a still output, and as the viewer's page."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from markupsafe import Markup

from hive_kernel.commands.explain import Explanation
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content, joined, shortened, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.plans.cards import card, reasons
from hive_kernel.display.plans.drawing import Scale, draw_graph, title_of
from hive_kernel.display.plans.graph import Graph
from hive_kernel.display.plans.labels import Family
from hive_kernel.display.plans.layout import layout_graph
from hive_kernel.display.plans.totals import figures, marks_of, savings, totals
from hive_kernel.display.tables import notices
from hive_kernel.display.theme import picture, themed
from hive_kernel.planner.logical.nodes import scans_of

# The widest pictures that are still read with ease when they are shrunk to a notebook's width.
_MAX_WIDTH = 1090
_MAX_WIDTH_IN_A_PAIR = 520
MIN_ZOOM = 0.72
_MAX_WIDTH_BESIDE_NOTES = 700

_ROUTINE = (Family.FILTER, Family.SELECT, Family.SEND, Family.DISK)

_MAX_CAPTION_LENGTH = 220


class Side(NamedTuple):
    """A plan, and where it is one of two, how it differs from the other."""

    explanation: Explanation
    title: str = ""
    caption: str = ""
    # None where two statements are compared, since a fix for one has not been tried on the other.
    tried: Trial | None = None
    script: str = ""  # the caption's HiveQL, which is whole where the caption is cut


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
        self._is_pair, self._panels, scale = len(sides) > 1, list[_Panel](), Scale.of(graphs)
        self._differs = totals(graphs[0]) != totals(graphs[-1])
        for side, graph, other, word in zip(sides, graphs, reversed(graphs), ("gone", "new"), strict=False):
            layout = layout_graph(graph, _MAX_WIDTH_IN_A_PAIR if self._is_pair else _MAX_WIDTH)
            marks = marks_of(graph, other, word)
            self._differs |= bool(marks) or graph.is_on_tez != other.is_on_tez
            self._panels.append(
                _Panel(side, graph, draw_graph(graph, layout, scale, marks), layout.width, layout.height)
            )

    def still(self, opens_on_text: bool, rows: Markup | None = None) -> Output:
        """Needs no kernel, no script and no stylesheet. `rows` take the place of the plans."""
        summary = tag("summary", "Hive's text")
        body = tag(
            "div",
            self._figures(),
            rows or self._plans(_image, is_live=False),
            tag("details", summary, self._columns(_text), open="" if opens_on_text else None),
            self._notices(),
            class_="hq-plan",
        )
        text = "\n".join(panel.side.explanation.to_text() for panel in self._panels)
        return Output(themed(body, styles=("plan", "table", "plan-rows") if rows else ("plan",)), text)

    def live(self) -> Markup:
        texts = [self._columns(partial(_caption, is_live=True)), self._columns(_text)]
        return joined(
            [
                self._figures(),
                tag("div", self._plans(_sheet, is_live=True), role="tabpanel", data_tab="picture"),
                tag("div", texts, role="tabpanel", data_tab="text"),
                self._notices(),
            ]
        )

    def _figures(self) -> Markup:
        same = tag("small", "Both have the same steps.") if self._is_pair and not self._differs else None
        return joined([tag("p", figures(self._graphs), same, class_="hq-figures"), savings(self._graphs)])

    def _notices(self) -> Markup:
        return notices(dict.fromkeys(each for panel in self._panels for each in panel.side.explanation.notices))

    def _plans(self, sheet: Callable[[_Panel], Markup], *, is_live: bool) -> Iterator[Markup]:
        yield self._columns(
            lambda panel: [_caption(panel, is_live), _advice_list(panel.graph, panel.side.tried, is_live)]
        )
        if self._is_pair:
            yield self._columns(sheet)
            yield self._columns(lambda panel: _reason_list(panel.graph, is_open=False))
        else:
            [panel] = self._panels
            why = _reason_list(panel.graph, is_open=panel.width <= _MAX_WIDTH_BESIDE_NOTES)
            yield tag("div", sheet(panel), why, class_="hq-beside")

    def _columns(self, content: Callable[[_Panel], Content]) -> Markup:
        """Two plans share the width by their own, and so shrink alike."""
        if not self._is_pair:
            return joined(content(self._panels[0]))
        first, second = (max(panel.width, 400) for panel in self._panels)
        share = min(max(first / (first + second), 0.35), 0.65)
        # An untrusted notebook keeps this much of a style.
        inline = "display:inline-block;vertical-align:top;margin-right:2%"
        styles = [f"{inline};width:{part * 95:.0f}%" for part in (share, 1 - share)]
        columns = [tag("div", content(panel), style=style) for panel, style in zip(self._panels, styles, strict=True)]
        return tag("div", columns, class_="hq-pair")


def _caption(panel: _Panel, is_live: bool) -> Markup | None:
    side = panel.side
    copy = _copy_button(side.script) if is_live else None
    return (
        tag("div", tag("b", side.title), " ", tag("code", side.caption), copy, class_="hq-caption")
        if side.title
        else None
    )


def _copy_button(script: str) -> Markup | None:
    """Its label is in the stylesheet, so that it is no part of the text beside it."""
    return tag("button", data_copy=script, aria_label="Copy", class_="hq-copy") if script else None


def _image(panel: _Panel) -> Markup:
    description = alt_text(panel.graph)
    image = picture(panel.width, panel.height, panel.shapes, description=description, styles=("plan-picture",))
    return tag("div", tag("div", image, style=_min_width_style(panel)), class_="hq-sheet")


def _min_width_style(panel: _Panel) -> str:
    """A picture that would shrink past reading scrolls instead."""
    return f"min-width:{panel.width * MIN_ZOOM:.0f}px"


def _sheet(panel: _Panel) -> Markup:
    width, height = round(panel.width), round(panel.height)
    svg = tag(
        "svg",
        panel.shapes,
        viewBox=f"0 0 {width} {height}",
        style=f"width:{width}px;{_min_width_style(panel)}",
        role="group",
        aria_label=alt_text(panel.graph),
    )
    has_rows = panel.graph.explanation.question is not None
    cards = [tag("template", card(node, has_rows), data_card=number) for number, node in enumerate(panel.graph.nodes)]
    return tag("div", svg, cards, class_="hq-sheet")


def _text(panel: _Panel) -> Markup:
    return tag("pre", panel.side.explanation.to_text().rstrip())


# The text around a picture: its advice, the main reasons, and what a screen reader says.


class Trial(NamedTuple):
    """How a plan in the viewer differs from the one that was asked for."""

    settings: Mapping[str, str] = MappingProxyType({})
    statement: str | None = None


def _advice_list(graph: Graph, tried: Trial | None, is_live: bool) -> Iterator[Markup]:
    """With `tried`, which gave this plan, a fix gets a button that asks for the same and the fix."""
    for advice in graph.explanation.advice:
        script, button = as_script(advice.settings, advice.statement), None
        if script and is_live and tried is not None:
            settings = json.dumps({**tried.settings, **advice.settings})
            button = tag("button", "Try it", data_try=settings, data_statement=advice.statement or tried.statement)
        topic = tag("b", f"{advice.topic[0].upper()}{advice.topic[1:]}.")
        code = tag("code", script, class_="hq-fix") if script else None
        yield tag(
            "p",
            topic,
            f" {advice.text} {advice.fix} ",
            button,
            _copy_button(script) if is_live else None,
            code,
            class_="hq-warning",
        )


def as_script(settings: Mapping[str, str], statement: str | None) -> str:
    return "\n".join(filter(None, [as_statements(settings), statement]))


def as_statements(settings: Mapping[str, str | None]) -> str:
    return " ".join(f"RESET {name};" if value is None else f"SET {name}={value};" for name, value in settings.items())


def _reason_list(graph: Graph, *, is_open: bool) -> Markup:
    """For a reader who selects nothing, or has only the still picture."""
    items = [tag("li", tag("b", name), tag("br"), why) for name, why in dict.fromkeys(_reasons(graph))]
    if not items:
        return Markup()
    summary = tag("summary", "Why this plan")
    return tag("details", summary, tag("ul", items), class_="hq-why", open="" if is_open else None)


def alt_text(graph: Graph) -> str:
    stages = (
        title_of(box.head) + (f" ({', '.join(map(title_of, box.nodes))})" if box.is_frame else "")
        for box in graph.boxes.values()
    )
    return f"The plan: {'; '.join(stages)}"


def _reasons(graph: Graph) -> Iterator[tuple[str, str]]:
    for node in graph.nodes:
        is_routine = node.kind.family in _ROUTINE or (node.operator and node.kind.family is Family.WRITE)
        if not is_routine and (why := reasons(node)):
            place = f"{node.place} · " if node.is_step else ""
            yield f"{place}{title_of(node)}", why
    if graph.hidden:
        names = ", ".join(stage.name for stage in graph.hidden)
        why = f"{names}: choices that Hive makes as it runs, and the other ways that it could go."
        yield f"{counted(len(graph.hidden), 'stage')} only in Hive's text", why


# What-if trials.


class Trials:
    """The plans to show when other settings or a fix are tried on one plan, or on two that are compared."""

    def __init__(self, explanation: Explanation) -> None:
        self._asked = [*filter(None, [explanation.compared_with]), explanation]
        self.is_counted = any(map(_is_counted, self._asked))
        self._latest = {(at, _is_counted(each)): each for at, each in enumerate(self._asked)}

    def as_asked(self) -> list[Side]:
        return _compared(*self._asked) if len(self._asked) > 1 else [Side(self._asked[0], tried=Trial())]

    def sides(self, trial: Trial, is_counted: bool) -> list[Side]:
        """One plan goes beside itself as the trial changes it. Two that are compared both take its settings."""
        settings, statement = trial
        if not (settings or statement) and all(_is_counted(each) == is_counted for each in self._asked):
            return self.as_asked()
        if len(self._asked) > 1:
            if not settings:
                return _compared(self._untouched(0, is_counted), self._untouched(1, is_counted))
            first, second = (_replan(each, settings, is_counted) for each in self._asked)
            return _compared(first, second, tried=settings)
        before = self._untouched(0, is_counted)
        if not (settings or statement) or before.question is None:
            return [Side(before, tried=Trial())]
        was = as_statements({name: before.question.settings.get(name) for name in settings})
        after = before.question.what_if(settings, statement=statement)
        script = as_script(settings, statement)
        return [Side(before, "Before", was, Trial(), was), Side(after, "After", script, trial, script)]

    def _untouched(self, at: int, is_counted: bool) -> Explanation:
        """On the data as it is now. While that is the same, so is the plan, whose advice is costly to try again."""
        fresh = _replan(self._asked[at], {}, is_counted)
        if _evidence(self._latest.setdefault((at, is_counted), fresh)) != _evidence(fresh):
            self._latest[at, is_counted] = fresh
        return self._latest[at, is_counted]


def _evidence(explanation: Explanation) -> object:
    """The files that a plan read, and what it counted."""
    if (diagnosis := explanation.diagnosis) is None:
        return None
    files = [(each.file.location, each.file.version) for scan in scans_of(diagnosis.plan) for each in scan.files]
    return files, explanation.to_text(), diagnosis.busiest_reducers


def _is_counted(explanation: Explanation) -> bool:
    return bool(explanation.question and "ANALYZE" in explanation.question.explain.options)


def _replan(explanation: Explanation, settings: Mapping[str, str], is_counted: bool) -> Explanation:
    if explanation.question is None:
        return explanation
    return explanation.question.what_if(settings, analyzed=is_counted)


def _compared(first: Explanation, second: Explanation, *, tried: Collection[str] = ()) -> list[Side]:
    """Each is captioned with the settings that are `tried`, and the settings and statement that the other lacks."""
    captions, scripts = ["", ""], ["", ""]
    if first.question and second.question:
        questions = (first.question, second.question)
        names = dict.fromkeys([*(name for each in questions for name in each.settings.changed), *tried])
        differing = [
            name for name in names if name in tried or len({each.settings.get(name) for each in questions}) > 1
        ]
        texts = [" ".join(each.explain.text.split()) for each in questions]
        for at, question in enumerate(questions):
            settings = as_statements({name: question.settings.get(name) for name in differing})
            text = shortened(texts[at], _MAX_CAPTION_LENGTH) if texts[0] != texts[1] else ""
            captions[at] = f"{settings} {text}".strip()
            scripts[at] = "\n".join(filter(None, [settings, text and question.explain.text]))
    return [
        Side(first, "First", captions[0], script=scripts[0]),
        Side(second, "Second", captions[1], script=scripts[1]),
    ]
