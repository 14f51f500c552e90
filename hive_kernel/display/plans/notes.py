"""The words around a picture: its advice, the reasons that matter most, and what a screen reader says."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from markupsafe import Markup

from hive_kernel.display.markup import tag
from hive_kernel.display.plans.cards import reasons
from hive_kernel.display.plans.drawing import title_of
from hive_kernel.display.plans.graph import Graph
from hive_kernel.display.plans.wording import Family
from hive_kernel.wording import counted

_ROUTINE = (Family.FILTER, Family.SELECT, Family.SEND)


class Trial(NamedTuple):
    """How a plan in the viewer differs from the one that was asked for."""

    settings: Mapping[str, str] = MappingProxyType({})
    statement: str | None = None


def advice_list(graph: Graph, tried: Trial | None) -> Iterator[Markup]:
    """With `tried`, which gave this plan, a cure gets a button that asks for the same and the cure."""
    for advice in graph.explanation.advice:
        script, button = as_script(advice.settings, advice.statement), None
        if script and tried is not None:
            settings = json.dumps({**tried.settings, **advice.settings})
            button = tag("button", "Try it", data_try=settings, data_statement=advice.statement or tried.statement)
        topic = tag("b", f"{advice.topic[0].upper()}{advice.topic[1:]}.")
        code = tag("code", script, class_="hq-cure") if script else None
        yield tag("p", topic, f" {advice.text} {advice.cure} ", button, code, class_="hq-warning")


def as_script(settings: Mapping[str, str], statement: str | None) -> str:
    return "\n".join(filter(None, [as_statements(settings), statement]))


def as_statements(settings: Mapping[str, str | None]) -> str:
    return " ".join(f"RESET {name};" if value is None else f"SET {name}={value};" for name, value in settings.items())


def reason_list(graph: Graph, *, is_open: bool) -> Markup:
    """For a reader who selects nothing, or has only the still picture."""
    items = [tag("li", tag("b", name), tag("br"), why) for name, why in dict.fromkeys(_reasons(graph))]
    if not items:
        return Markup()
    summary = tag("summary", "Why this plan")
    return tag("details", summary, tag("ul", items), class_="hq-why", open="" if is_open else None)


def described(graph: Graph) -> str:
    stages = (
        title_of(box.head) + (f" ({', '.join(node.kind.title for node in box.nodes)})" if box.bands else "")
        for box in graph.boxes.values()
    )
    return f"The plan: {'; '.join(stages)}"


def _reasons(graph: Graph) -> Iterator[tuple[str, str]]:
    for node in graph.nodes:
        is_routine = node.kind.family in _ROUTINE or (node.operator and node.kind.family is Family.WRITE)
        if not is_routine and (why := reasons(node)):
            place = f"{node.stage.name} · " if node.operator or node.senders else ""
            yield f"{place}{title_of(node)}", why
    if graph.folded:
        names = ", ".join(stage.name for stage in graph.folded)
        why = f"{names}: choices that Hive makes as it runs, and the other ways that it could go."
        yield f"{counted(len(graph.folded), 'stage')} only in Hive's text", why
