"""The plan viewer.

`graph` picks what to show of a plan and `labels` names it; `layout` places it and `routing` connects it; `drawing`
draws it; `page` puts `totals`, advice and `cards` around the picture; and `widget` adds the what-if controls.

`debugger` keeps the `focus` of the tabs Rows and Play, and an `inspector` draws them for one plan. Rows is `step_view`
and `trace_view`, which use `steps`, `finding` and `row_tables`. Play is `player`, `playback` and `playback_drawing`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hive_kernel.commands.explain import Explanation
from hive_kernel.commands.result import Result
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.notices import Notice
from hive_kernel.display.live import Live
from hive_kernel.display.plans.focus import Focus, Opening, Tab
from hive_kernel.display.plans.page import Page, Trials

_MAX_OPERATORS = 500
_MAX_STAGES = 150
TOO_LARGE = Notice(f"A plan of more than {_MAX_OPERATORS} operators or {_MAX_STAGES} stages is shown as text.")


def can_draw(explanation: Explanation) -> bool:
    plans = [each.stages for each in (explanation.compared_with, explanation) if each]
    return all(len(plan.stages) <= _MAX_STAGES and len(plan.operators()) <= _MAX_OPERATORS for plan in plans)


def show_plan(explanation: Explanation, opening: Opening | None = None) -> None:
    from hive_kernel.display.plans.debugger import Debugger

    sides, live = Trials(explanation).as_asked(), Live()
    options = explanation.question.explain.options if explanation.question else frozenset()
    opens_on_text = bool(options & {"EXTENDED", "FORMATTED"})
    page, debugger = Page(sides), Debugger(sides, Focus(Tab.TEXT if opens_on_text else Tab.PICTURE))
    if opening:
        if explanation.question is None:
            raise UnsupportedError("A cluster's plan has no rows to show here")
        debugger.open(opening)

    def viewer() -> list[object]:
        from hive_kernel.display.plans.widget import PlanView, PlanViewer

        return [PlanView(identity=live.identity, state=PlanViewer(explanation, page, live, debugger))]

    live.show(page.still(opens_on_text, debugger.still()), viewer)


def pair_plans(results: Iterable[Result]) -> Iterator[Result]:
    """The results, but as one for two plans between which no statement gives rows."""
    pending: list[Result] = []  # a plan, and the results without rows that have followed it
    try:
        for result in results:
            if pending and isinstance(first := pending[0], Explanation) and isinstance(result, Explanation):
                ready, pending = [*pending[1:], first.beside(result)], []
            elif isinstance(result, Explanation) or (pending and not result.columns):
                ready, pending = [], [*pending, result]
            else:
                ready, pending = [*pending, result], []
            yield from ready
    except (Exception, KeyboardInterrupt):
        yield from pending
        raise
    yield from pending
