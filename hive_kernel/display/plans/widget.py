"""The live viewer, with a what-if control for each setting that the planner read.

All its HTML is made here; `viewer.js` selects, switches tabs and reports the controls.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import anywidget
from markupsafe import Markup
from traitlets import Dict, Unicode

from hive_kernel.commands.explain import Explanation
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.wording import in_bytes
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import publish
from hive_kernel.display.plans.page import Page, Side, Trial, Trials
from hive_kernel.display.tables import failure
from hive_kernel.display.theme import themed

_SIZES = tuple(10**power for power in range(1, 10))


def _reducers(value: str) -> str:
    return f"{int(value):,}" if int(value) > 0 else "auto"


def _size(value: str) -> str:
    return in_bytes(int(value)) if int(value) >= 0 else "none"


def _count(value: str) -> str:
    return f"{int(value):,}"


class Control(NamedTuple):
    label: str
    stops: tuple[int | str, ...] = ()  # with none, it is a switch
    format: Callable[[str], str] = str
    is_main: bool = False


CONTROLS = {
    "mapreduce.job.reduces": Control("Reducers", (-1, 1, 2, 3, 4, 6, 8, 12, 16, 32, 100, 1000), _reducers, True),
    "hive.auto.convert.join": Control("Map joins", is_main=True),
    "hive.map.aggr": Control("Aggregate on mappers", is_main=True),
    "hive.groupby.skewindata": Control("Group in two jobs", is_main=True),
    "hive.optimize.ppd": Control("Push filters down", is_main=True),
    "hive.fetch.task.conversion": Control("Fetch with no job", ("none", "minimal", "more"), is_main=True),
    "hive.compute.query.using.stats": Control("Answer from statistics", is_main=True),
    "hive.ignore.mapjoin.hint": Control("Ignore MAPJOIN hints", is_main=True),
    "hive.optimize.bucketmapjoin": Control("Bucket map join", is_main=True),
    "hive.optimize.skewjoin": Control("Skew join", is_main=True),
    "hive.skewjoin.key": Control("Rows of a hot key", tuple(10**power for power in range(1, 7)), _count, True),
    "hive.map.groupby.sorted": Control("Group by sorted buckets", is_main=True),
    "hive.multigroupby.singlereducer": Control("One shuffle for all branches", is_main=True),
    "hive.auto.convert.sortmerge.join": Control("Choose sort-merge joins"),
    "hive.optimize.bucketmapjoin.sortedmerge": Control("Merge sorted buckets"),
    "hive.auto.convert.join.noconditionaltask": Control("Choose map joins when planning"),
    "hive.auto.convert.join.noconditionaltask.size": Control("Small tables, together", _SIZES, _size),
    "hive.mapjoin.smalltable.filesize": Control("Small table, at run time", _SIZES, _size),
    "hive.exec.reducers.bytes.per.reducer": Control("Input for a reducer", _SIZES[2:], _size),
    "hive.fetch.task.conversion.threshold": Control("Most to fetch", _SIZES, _size),
    "hive.optimize.reducededuplication": Control("Reuse a shuffle"),
    "hive.optimize.reducededuplication.min.reducer": Control("Fewest reducers to reuse", (1, 2, 4, 8), _count),
    "hive.new.job.grouping.set.cardinality": Control("Grouping sets in one job", (1, 2, 4, 8, 30), _count),
}


def _controls(names: Iterable[str], settings: Settings, tried: Mapping[str, str], is_counted: bool) -> Markup:
    """They keep the order of `names`, so that a new one never moves the one that is being dragged."""
    main, more = list[Markup](), list[Markup]()
    for name in names:
        if control := CONTROLS.get(name):
            is_main = control.is_main or name in settings.changed
            (main if is_main else more).append(_control(name, control, settings, tried.get(name)))
    switch = tag("input", type="checkbox", role="switch", checked="" if is_counted else None)
    hint = "EXPLAIN ANALYZE: runs the query, and writes nothing"
    counting = tag("label", switch, "Count the rows", class_="hq-control", data_key="counted", title=hint)
    return tag(
        "div",
        tag("div", tag("span", "What if", class_="hq-label", data_key="title"), counting, main, data_list="main"),
        tag("div", more, data_list="more"),
        class_="hq-controls",
        role="group",
        aria_label="What if",
    )


def _control(name: str, control: Control, settings: Settings, tried: str | None) -> Markup:
    own = (settings.get(name) or "").lower() if control.stops else str(settings.flag(name)).lower()
    value = tried or own
    if control.stops:
        stops = list(dict.fromkeys([*map(str, control.stops), own, value]))
        if isinstance(control.stops[0], int):
            # A value that is no number has stopped the plan already, unless the plan never looked at it.
            stops = sorted((stop for stop in stops if stop.removeprefix("-").isdecimal()), key=int)
        at = stops.index(value) if value in stops else 0
        words = [control.format(stop) for stop in stops]
        slider = tag(
            "input",
            type="range",
            max=len(stops) - 1,
            value=at,
            aria_label=control.label,
            aria_valuetext=words[at],
            data_stops=json.dumps(list(zip(stops, words, strict=True))),
        )
        parts = [control.label, slider, tag("span", words[at], class_="hq-value")]
    else:
        parts = [tag("input", type="checkbox", role="switch", checked="" if value == "true" else None), control.label]
    changed = " hq-changed" if tried else ""
    return tag("label", parts, class_=f"hq-control{changed}", title=name, data_key=name, data_own=own)


class PlanViewer(anywidget.AnyWidget):
    """While it is on the screen it hides the still output called `identity`, and keeps that up to date."""

    _esm = Path(__file__).with_name("viewer.js").read_text(encoding="utf-8")

    html = Unicode().tag(sync=True)
    identity = Unicode().tag(sync=True)
    first_tab = Unicode().tag(sync=True)
    # {"settings": {name: value}, "counted": bool}, and where a fix has rewritten it, "statement": text
    trial = Dict().tag(sync=True)

    def __init__(self, explanation: Explanation, page: Page, identity: str, opens_on_text: bool) -> None:
        self._question, self._trials = explanation.question, Trials(explanation)
        self._offered: dict[str, None] = {}
        self._offer(self._trials.as_asked())
        super().__init__(
            html=self._framed(page.live(), {}, self._trials.is_counted),
            identity=identity,
            first_tab="text" if opens_on_text else "picture",
            trial={"settings": {}, "counted": self._trials.is_counted},
        )
        self.observe(self._replan, names="trial")

    def _replan(self, change: object) -> None:
        settings, is_counted = self.trial["settings"], self.trial["counted"]
        try:
            sides = self._trials.sides(Trial(settings, self.trial.get("statement")), is_counted)
        except HiveError as error:
            self.html = self._framed(failure(error), settings, is_counted)
            return
        self._offer(sides)
        page = Page(sides)
        self.html = self._framed(page.live(), settings, is_counted)
        publish(page.still(self.identity, self.first_tab == "text"), self.identity, update=True)

    def _offer(self, sides: Sequence[Side]) -> None:
        consulted = {name for side in sides for name in side.explanation.stages.settings}
        self._offered |= dict.fromkeys(name for name in CONTROLS if name in consulted)

    def _framed(self, results: Markup, settings: dict[str, str], is_counted: bool) -> str:
        tabs = [
            tag("button", label, role="tab", data_tab=name)
            for name, label in (("picture", "Plan"), ("text", "Hive's text"))
        ]
        actions = [tag("button", "Reset", data_reset=""), tag("button", "More settings", data_more="")]
        bar = tag(
            "div",
            tag("div", tabs, role="tablist"),
            tag("small", "Select any box to see what it does and why.", class_="hq-hint"),
            tag("small", "Waiting for the kernel…", class_="hq-wait"),
            actions if self._question else None,
            class_="hq-bar",
        )
        names = self._offered | dict.fromkeys(settings)
        switches = _controls(names, self._question.settings, settings, is_counted) if self._question else None
        body = tag("div", bar, switches, tag("div", results, class_="hq-results"), class_="hq-plan hq-live")
        return str(themed(body, styles=("plan", "plan-picture", "plan-viewer")))
