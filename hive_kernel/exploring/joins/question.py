"""The join that an explorer is asked about."""

from __future__ import annotations

from dataclasses import dataclass

from hive_kernel.exploring import typed
from hive_kernel.exploring.trials import Trial
from hive_kernel.exploring.typed import Source
from hive_kernel.planner.plan import Join, Plan

KINDS = {
    "inner": "JOIN",
    "left": "LEFT JOIN",
    "right": "RIGHT JOIN",
    "full": "FULL JOIN",
    "semi": "LEFT SEMI JOIN",
    "anti": "LEFT ANTI JOIN",
}


@dataclass(frozen=True)
class JoinQuestion:
    sources: tuple[Source, Source]
    kind: str
    on: str  # blank for a cross product
    condition: str
    clause: str  # where the condition stands: on or where

    def query(self, trial: Trial, select: str = "*") -> str:
        on, extra = (
            [typed.condition(trial.expanded(text))] if text.strip() else [] for text in (self.on, self.condition)
        )
        on, where = (on + extra, []) if self.clause == "on" else (on, extra)
        lines = [f"SELECT {select}", f"FROM {self.sources[0]} {KINDS[self.kind]} {self.sources[1]}"]
        lines += [f"{word} {' AND '.join(parts)}" for word, parts in (("ON", on), ("WHERE", where)) if parts]
        return "\n".join(lines)


def topmost_join(plan: Plan) -> Join:
    """The question's own: its conditions hold no subquery, and any join in a view lies beneath it."""
    return next(node for node in plan.walk() if isinstance(node, Join))
