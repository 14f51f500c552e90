"""The live viewer. All its HTML is made here; `viewer.js` selects, switches tabs and reports the controls."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import anywidget
from markupsafe import Markup
from traitlets import Dict, Unicode

from hive_kernel.commands.explain import Explanation
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import publish
from hive_kernel.display.plans.controls import CONTROLS, controls
from hive_kernel.display.plans.notes import Trial
from hive_kernel.display.plans.page import Page, Side
from hive_kernel.display.plans.trials import Trials
from hive_kernel.display.remarks import failure
from hive_kernel.display.theme import themed
from hive_kernel.errors import HiveError


class PlanViewer(anywidget.AnyWidget):
    """While it is on the screen it hides the still output called `identity`, and keeps that up to date."""

    _esm = Path(__file__).with_name("viewer.js").read_text(encoding="utf-8")

    html = Unicode().tag(sync=True)
    identity = Unicode().tag(sync=True)
    first_tab = Unicode().tag(sync=True)
    # {"settings": {name: value}, "counted": bool}, and where a cure has rewritten it, "statement": text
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
        switches = controls(names, self._question.settings, settings, is_counted) if self._question else None
        body = tag("div", bar, switches, tag("div", results, class_="hq-results"), class_="hq-plan hq-live")
        return str(themed(body, styles=("plan", "plan-picture", "plan-viewer")))
