"""Advice is a promise, so each cure is tried before it is offered."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from hive_kernel.errors import HiveError
from hive_kernel.planner.advice import Advice, Topic
from hive_kernel.planner.cures import Cure, Source
from hive_kernel.planner.plan import Plan, Transform
from hive_kernel.planner.sizing import reducers_for
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.settings import Settings

_MOST_TRIALS = 12  # for one piece of advice
_LEAST_GAIN = 0.1  # as a share of the rows that the advice is about
_SEVERAL_REDUCERS = {"mapreduce.job.reduces": "8"}


class Diagnosis(NamedTuple):
    """A statement's plans, and their advice before any cure is tried."""

    plan: Plan
    stages: StagePlan
    advice: Sequence[Advice]

    @property
    def busiest_reducers(self) -> list[int]:
        """The rows on the busiest reducer of each shuffle. Each job waits for its own."""
        return [max(loads.rows_by_reducer) for loads in self.stages.expected().loads()]

    def occurrences(self, advice: Advice) -> int:
        return sum((each.topic, each.subject) == (advice.topic, advice.subject) for each in self.advice)


@dataclass
class CureTrials:
    text: str
    settings: Settings
    original: Diagnosis
    # Plans with other settings, and perhaps another statement; and counts its rows if told to.
    replan: Callable[[Mapping[str, str], str | None, bool], Diagnosis]
    _tried: dict[object, Diagnosis | None] = field(default_factory=dict)

    def advice(self) -> list[Advice]:
        cured = map(self._with_cure, {advice.text: advice for advice in self.original.advice}.values())
        # Many filters have to wait for a join. That is worth a word only if something can be done.
        return [advice for advice in cured if advice.cure or advice.topic is not Topic.LATE_FILTER]

    def _with_cure(self, advice: Advice) -> Advice:
        if advice.load is not None and any(isinstance(node, Transform) for node in self.original.plan.walk()):
            return _adding(advice, "No cure was tried, since that would run the query's script again.")
        for cure in islice(self._candidates(advice), _MOST_TRIALS):
            if cured := self._trial(advice, cure):
                return cured
        is_about_load = advice.load is not None and advice.proposers
        return _adding(advice, "None of the usual cures lowers the load here.") if is_about_load else advice

    def _candidates(self, advice: Advice) -> Iterator[Cure]:
        source = Source(self.text)
        for cure in (cure for propose in advice.proposers for cure in propose(source)):
            changes = {name: value for name, value in cure.settings.items() if self.settings.get(name) != value}
            if changes or cure.statement:
                yield replace(cure, settings=changes)

    def _trial(self, advice: Advice, cure: Cure) -> Advice | None:
        """A cure passes if its statement binds, the advice no longer applies, and any load that was counted falls."""
        counts, text, settings = advice.load is not None, cure.text, cure.settings
        before: Diagnosis | None = self.original
        if counts and cure.spreads and advice.about and reducers_for(advice.about, self.settings).number == 1:
            # The original gets them too, so that more reducers alone do not pass for a cure.
            before, settings = self._replanned(_SEVERAL_REDUCERS, None, counts), {**_SEVERAL_REDUCERS, **settings}
            text += " That needs several reducers."
        after = self._replanned(settings, cure.statement, counts)
        if before is None or after is None or after.occurrences(advice) >= self.original.occurrences(advice):
            return None
        if advice.load is not None:
            was, now = before.busiest_reducers, after.busiest_reducers
            if sum(was) - sum(now) <= _LEAST_GAIN * advice.load:
                return None
            jobs = ", summed over the jobs" if max(len(was), len(now)) > 1 else ""
            text += f" The busiest reducer's rows then fall from {sum(was):,} to {sum(now):,}{jobs}."
        return replace(advice, cure=text, settings=settings, statement=cure.statement)

    def _replanned(self, settings: Mapping[str, str], statement: str | None, counts: bool) -> Diagnosis | None:
        if (key := (frozenset(settings.items()), statement, counts)) not in self._tried:
            try:
                self._tried[key] = self.replan(settings, statement, counts)
            except HiveError:
                self._tried[key] = None
        return self._tried[key]


def _adding(advice: Advice, sentence: str) -> Advice:
    return replace(advice, cure=f"{advice.cure} {sentence}".lstrip())
