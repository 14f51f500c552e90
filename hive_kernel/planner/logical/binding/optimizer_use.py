"""Which statements Hive's cost-based optimizer reads, and what only it can bind.

One part that the optimizer cannot read, such as a DISTRIBUTE BY, sends the whole statement to the older analyzer.
"""

from __future__ import annotations

from hive_kernel.core.errors import HiveError, Span
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import COST_BASED_ANALYSIS


class OptimizerUse:
    """Refuses a statement that both needs the optimizer and keeps it out, in whichever order the two are found."""

    def __init__(self) -> None:
        self._refusal: HiveError | None = None
        self._remedy: str | None = None

    @property
    def reads_statement(self) -> bool:
        return self._remedy is None

    def need(self, refusal: HiveError, settings: Settings) -> None:
        """`refusal` is what the older analyzer says. The default Hive is lenient."""
        if settings.has(COST_BASED_ANALYSIS):
            self._refusal = self._refusal or refusal
            if not settings.flag("hive.cbo.enable"):
                self._remedy = "is turned off. Run SET hive.cbo.enable=true;"
            self._check()

    def exclude(self, part: str, note: str = "") -> None:
        self._remedy = self._remedy or (
            f"reads no statement that has {part}, even in a view. Store that part's rows first,"
            f" with CREATE TEMPORARY TABLE ... AS. {note}"
        )
        self._check()

    def include(self, view: OptimizerUse, span: Span | None, settings: Settings) -> None:
        """Take in a view that is named at `span`."""
        self._remedy = self._remedy or view._remedy
        if view._refusal:
            view._refusal.span = span
            self.need(view._refusal, settings)
        self._check()

    def _check(self) -> None:
        if self._refusal and self._remedy:
            self._refusal.hint = f"This needs Hive's cost-based optimizer, which {self._remedy}".strip()
            raise self._refusal
