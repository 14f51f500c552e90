"""Settings that remember which of them were read, so that the plan viewer can offer just those."""

from __future__ import annotations

from dataclasses import dataclass, field

from hive_kernel.planner.plan import Plan
from hive_kernel.planner.sizing import Reducers, reducers_for
from hive_kernel.settings import Settings

_REDUCER_SETTINGS = ("mapreduce.job.reduces", "hive.exec.reducers.bytes.per.reducer")


@dataclass
class TrackedSettings:
    untracked: Settings
    names_read: dict[str, None] = field(default_factory=dict)

    def flag(self, name: str) -> bool:
        self.names_read[name] = None
        return self.untracked.flag(name)

    def number(self, name: str) -> int:
        self.names_read[name] = None
        return self.untracked.number(name)

    def word(self, name: str) -> str:
        self.names_read[name] = None
        return (self.untracked.get(name) or "").lower()

    def reducers(self, plan: Plan) -> Reducers:
        self.names_read.update(dict.fromkeys(_REDUCER_SETTINGS))
        return reducers_for(plan, self.untracked)
