"""Plans from any cluster, in the plan viewer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hive_kernel.commands.explain import Explanation
from hive_kernel.commands.result import Result
from hive_kernel.core.notices import Notice
from hive_kernel.display import View, show
from hive_kernel.display.plans import pair_plans

_NO_PLAN = Notice("This is shown as text, since no plan for MapReduce or Tez starts in it.")


@dataclass(frozen=True)
class PastedPlans:
    """Each result's rows are a plan's lines. One that can be drawn is an Explanation, with its `stages`."""

    results: Sequence[Result]

    def show(self) -> None:
        """Show them in the notebook, as ending a cell with this does."""
        for result in pair_plans(self.results):
            is_explained = isinstance(result, Explanation) or result.notices
            show(result if is_explained else replace(result, notices=[_NO_PLAN]), View())

    _ipython_display_ = show
