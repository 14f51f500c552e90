"""The live viewer, with a what-if control for each setting that the planner read.

All its HTML is made in Python. `viewer.js` selects, switches tabs and reports the controls; `debugger.js` does the
same for the tabs Rows and Play.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup
from traitlets import Dict, Unicode

from hive_kernel.commands.explain import Explanation
from hive_kernel.core.settings import Settings
from hive_kernel.core.wording import in_bytes
from hive_kernel.display.lifeline import Lifeline, State, script
from hive_kernel.display.live import WAITING, Live, showing_failure
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.plans.debugger import Debugger
from hive_kernel.display.plans.focus import Tab
from hive_kernel.display.plans.page import Page, Side, Trial, Trials
from hive_kernel.display.theme import themed
from hive_kernel.planner.logical.splits import MAX_SPLIT_SIZE, split_size, split_size_settings

_SIZES = tuple(10**power for power in range(1, 10))
# At the least of them, a sample of 100 kB has as many mappers as 100 GB has at Hive's own split size.
_SPLIT_SIZES = (250, 500, 1000, 2500, 5000, 10_000, 25_000, 50_000, *_SIZES[4:])
_ENGINE = "hive.execution.engine"
_FLAG = ("false", "true")
_SCRIPTS = ("shared.js", "debugger.js", "viewer.js")
_STYLES = ("table", "plan", "plan-picture", "plan-frame", "plan-viewer", "plan-rows", "plan-debugger")
_TABS = {
    Tab.PICTURE: ("Plan", "Select any box or edge to see what it does and why."),
    Tab.ROWS: ("Rows", "Select a box to see its rows, and a row to trace it."),
    Tab.PLAY: ("Play", "Watch the rows cross each shuffle. ← and → step."),
    Tab.TEXT: ("Hive's text", ""),
}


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
    positions: tuple[str, str] = _FLAG  # of a switch: off, and on

    def value_in(self, settings: Settings, name: str) -> str:
        if name == MAX_SPLIT_SIZE:
            return str(split_size(settings))
        is_flag = not self.stops and self.positions == _FLAG
        return str(settings.flag(name) if is_flag else settings.get(name) or "").lower()


CONTROLS = {
    _ENGINE: Control("Run on Tez", is_main=True, positions=("mr", "tez")),
    # It stands for whichever settings size the splits, which depend on the engine.
    MAX_SPLIT_SIZE: Control("Split size", _SPLIT_SIZES, _size, True),
    "mapreduce.job.reduces": Control("Reducers", (-1, 1, 2, 3, 4, 6, 8, 12, 16, 32, 100, 1000), _reducers, True),
    "hive.auto.convert.join": Control("Map joins", is_main=True),
    "hive.map.aggr": Control("Aggregate on mappers", is_main=True),
    "hive.groupby.skewindata": Control("Group in two jobs", is_main=True),
    "hive.optimize.ppd": Control("Push filters down", is_main=True),
    "hive.fetch.task.conversion": Control("Fetch with no job", ("none", "minimal", "more"), is_main=True),
    "hive.compute.query.using.stats": Control("Answer from statistics", is_main=True),
    "hive.ignore.mapjoin.hint": Control("Ignore MAPJOIN hints", is_main=True),
    "hive.optimize.bucketmapjoin": Control("Bucket map join", is_main=True),
    "hive.convert.join.bucket.mapjoin.tez": Control("Bucket map join on Tez", is_main=True),
    "hive.tez.dynamic.partition.pruning": Control("Prune by the join's keys", is_main=True),
    "hive.optimize.skewjoin": Control("Skew join", is_main=True),
    "hive.skewjoin.key": Control("Rows of a hot key", tuple(10**power for power in range(1, 7)), _count, True),
    "hive.map.groupby.sorted": Control("Group by sorted buckets", is_main=True),
    "hive.multigroupby.singlereducer": Control("One shuffle for all branches", is_main=True),
    "hive.auto.convert.sortmerge.join": Control("Choose sort-merge joins"),
    "hive.merge.nway.joins": Control("One join for a shared key"),
    "hive.optimize.bucketmapjoin.sortedmerge": Control("Merge sorted buckets"),
    "hive.auto.convert.join.noconditionaltask": Control("Choose map joins when planning"),
    "hive.auto.convert.join.noconditionaltask.size": Control("Small tables, together", _SIZES, _size),
    "hive.mapjoin.smalltable.filesize": Control("Small table, at run time", _SIZES, _size),
    "hive.exec.reducers.bytes.per.reducer": Control("Input for a reducer", _SIZES[2:], _size),
    "hive.fetch.task.conversion.threshold": Control("Most to fetch", _SIZES, _size),
    "hive.optimize.countdistinct": Control("Spread count(DISTINCT)"),
    "hive.optimize.distinct.rewrite": Control("DISTINCT as a GROUP BY"),
    "hive.optimize.joinreducededuplication": Control("Reuse a join's shuffle"),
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
    own = control.value_in(settings, name)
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
        checked, positions = "" if value == control.positions[1] else None, json.dumps(control.positions)
        parts = [tag("input", type="checkbox", role="switch", checked=checked, data_positions=positions), control.label]
    changed = " hq-changed" if tried else ""
    return tag("label", parts, class_=f"hq-control{changed}", title=name, data_key=name, data_own=own)


class PlanView(Lifeline):
    """It draws the `PlanViewer` that is its state."""

    _esm = script(*map(Path(__file__).with_name, _SCRIPTS), mount="mountViewer")


class PlanViewer(State):
    """It keeps the still of `live` up to date."""

    html = Unicode().tag(sync=True)
    rows_html = Unicode().tag(sync=True)  # of the tab Rows or Play, while one is open
    tab = Unicode().tag(sync=True)
    # {"settings": {name: value}, "counted": bool}, and where a fix has rewritten it, "statement": text
    trial = Dict().tag(sync=True)

    def __init__(self, explanation: Explanation, page: Page, live: Live, debugger: Debugger) -> None:
        self._question, self._trials = explanation.question, Trials(explanation)
        self._page, self._live, self._debugger = page, live, debugger
        self._offered: dict[str, None] = {}
        self._offer(self._trials.as_asked())
        super().__init__(
            html=self._framed(page.live(), {}, self._trials.is_counted),
            rows_html=str(debugger.live()),
            tab=debugger.focus.tab.value,
            trial={"settings": {}, "counted": self._trials.is_counted},
        )
        self.mark_drawn((self, "trial"))
        self.observe(self._replan, names="trial")
        self.on_msg(lambda widget, changes, buffers: self.look(changes))

    def look(self, changes: dict[str, Any]) -> None:
        """Each request gets an answer, even if nothing has changed, since the browser waits for it."""
        try:
            with showing_failure(self._fail_rows):
                self._debugger.look(changes)
                self._redraw_rows()
        finally:
            self.send({"drawn": True})

    def _replan(self, change: object) -> None:
        try:
            with showing_failure(self._fail):
                self._redraw()
        finally:
            self.mark_drawn((self, "trial"))

    def _fail(self, failure: Output) -> None:
        self._debugger.replan([])
        self.html, self.rows_html = self._framed(failure.html, self.trial["settings"], self.trial["counted"]), ""

    def _fail_rows(self, failure: Output) -> None:
        self.rows_html = str(tag("div", failure.html, data_part="failure"))

    def _redraw(self) -> None:
        settings, is_counted = self.trial["settings"], self.trial["counted"]
        sides = self._trials.sides(Trial(self._with_split_size(settings), self.trial.get("statement")), is_counted)
        self._offer(sides)
        self._page = Page(sides)
        self._debugger.replan(sides)
        self.html = self._framed(self._page.live(), settings, is_counted)
        self._redraw_rows()

    def _redraw_rows(self) -> None:
        tab = self._debugger.focus.tab
        self.rows_html, self.tab = str(self._debugger.live()), tab.value
        self._live.update(self._page.still(tab is Tab.TEXT, self._debugger.still()))

    def _with_split_size(self, tried: Mapping[str, str]) -> Mapping[str, str]:
        if self._question is None or MAX_SPLIT_SIZE not in tried:
            return tried
        settings = self._question.settings.copy()
        for name, value in tried.items():
            settings.set(name, value)
        others = {name: value for name, value in tried.items() if name != MAX_SPLIT_SIZE}
        return others | split_size_settings(tried[MAX_SPLIT_SIZE], settings)

    def _offer(self, sides: Sequence[Side]) -> None:
        consulted = {name for side in sides for name in side.explanation.stages.settings}
        if any(side.explanation.stages.jobs for side in sides):
            consulted |= {_ENGINE, MAX_SPLIT_SIZE}
        self._offered |= dict.fromkeys(name for name in CONTROLS if name in consulted)

    def _framed(self, results: Markup, settings: dict[str, str], is_counted: bool) -> str:
        # A cluster's plan has no rows here.
        offered = _TABS if self._question else (Tab.PICTURE, Tab.TEXT)
        tabs = [tag("button", _TABS[name][0], role="tab", data_tab=name, data_hint=_TABS[name][1]) for name in offered]
        actions = [tag("button", "Reset", data_reset=""), tag("button", "More settings", data_more="")]
        bar = tag(
            "div",
            tag("div", tabs, role="tablist"),
            tag("small", class_="hq-hint"),
            tag("small", WAITING, class_="hq-wait"),
            actions if self._question else None,
            class_="hq-bar",
        )
        names = self._offered | dict.fromkeys(settings)
        switches = _controls(names, self._question.settings, settings, is_counted) if self._question else None
        panels = [tag("div", results, class_="hq-results"), tag("div", class_="hq-debugger", role="tabpanel")]
        body = tag("div", bar, switches, panels, class_="hq-plan hq-live")
        return str(themed(body, styles=_STYLES))
