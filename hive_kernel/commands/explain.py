"""EXPLAIN: the plan that would run, or with ANALYZE the plan that ran and what it counted."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import pandas as pd

from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import Planned, bind_statement, binder_for, statistics_of
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.jobless_plans import jobless_plan
from hive_kernel.commands.plan_rows import MAX_ROWS, OperatorChoice, PlanRows, TracedRow
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.host import RaisedRecursionLimit
from hive_kernel.core.settings import Settings
from hive_kernel.executor.dynamic_pruning import prune_dynamically
from hive_kernel.executor.profiling import Profile
from hive_kernel.planner.advice import Advice, Topic, diagnose
from hive_kernel.planner.fixes import Fix, Source
from hive_kernel.planner.logical.binding.changes import bind_rewrite
from hive_kernel.planner.logical.calcite import calcite_lines
from hive_kernel.planner.logical.hive_settings import reducers_for, runs_on_tez
from hive_kernel.planner.logical.nodes import Plan, Transform, scans_of
from hive_kernel.planner.logical.rules import optimized
from hive_kernel.planner.stages import plan_stages
from hive_kernel.planner.stages.explain import document_of, text_of
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.mappers import assign_mappers
from hive_kernel.planner.stages.merging import foresee_merges
from hive_kernel.planner.stages.short_form import short_form
from hive_kernel.sql import parse_statement
from hive_kernel.sql.commands.queries import Explain, RowChange
from hive_kernel.storage.metastore.partitions import partition_name

_MAX_TRIALS = 12  # for one piece of advice
_MIN_GAIN = 0.1  # as a share of the rows that the advice is about
_SEVERAL_REDUCERS = {"mapreduce.job.reduces": "8"}

_REWRITES = (
    "This is the plan that runs here: one query marks the changed rows as updated (1), deleted (2) or inserted (3). "
    "Hive has a branch for each kind. Both write them to delta and delete_delta folders."
)


class Diagnosis(NamedTuple):
    """A statement's plans, and their advice before any fix is tried."""

    plan: Plan
    stages: StagePlan
    advice: Sequence[Advice]
    profile: Profile | None = None  # under ANALYZE

    @property
    def busiest_reducers(self) -> list[int]:
        """The rows on the busiest reducer of each shuffle. Each job waits for its own."""
        return [max(loads.rows_by_reducer) for loads in self.stages.expected().loads()]

    def occurrences(self, advice: Advice) -> int:
        return sum((each.topic, each.subject) == (advice.topic, advice.subject) for each in self.advice)


@dataclass
class FixTrials:
    text: str
    settings: Settings
    original: Diagnosis
    # Plans with other settings, and perhaps another statement; and counts its rows if told to.
    replan: Callable[[Mapping[str, str], str | None, bool], Diagnosis]
    _tried: dict[object, Diagnosis | None] = field(default_factory=dict)

    def advice(self) -> list[Advice]:
        fixed = map(self._with_fix, {advice.text: advice for advice in self.original.advice}.values())
        # Many filters have to wait for a join. That is worth a word only if something can be done.
        return [advice for advice in fixed if advice.fix or advice.topic is not Topic.LATE_FILTER]

    def _with_fix(self, advice: Advice) -> Advice:
        if advice.load is not None and any(isinstance(node, Transform) for node in self.original.plan.walk()):
            return _with_sentence(advice, "No fix was tried, since that would run the query's script again.")
        for fix in islice(self._candidates(advice), _MAX_TRIALS):
            if fixed := self._trial(advice, fix):
                return fixed
        is_about_load = advice.load is not None and advice.proposers
        return _with_sentence(advice, "None of the usual fixes lowers the load here.") if is_about_load else advice

    def _candidates(self, advice: Advice) -> Iterator[Fix]:
        source = Source(self.text)
        for fix in (fix for propose in advice.proposers for fix in propose(source)):
            changes = {name: value for name, value in fix.settings.items() if self.settings.get(name) != value}
            if changes or fix.statement:
                yield replace(fix, settings=changes)

    def _trial(self, advice: Advice, fix: Fix) -> Advice | None:
        """A fix passes if its statement binds, the advice no longer applies, and any load that was counted falls."""
        counts, text, settings = advice.load is not None, fix.text, fix.settings
        before: Diagnosis | None = self.original
        if counts and fix.spreads and advice.about and reducers_for(advice.about, self.settings).number == 1:
            # The original gets them too, so that more reducers alone do not pass for a fix.
            before, settings = self._replan_cached(_SEVERAL_REDUCERS, None, counts), {**_SEVERAL_REDUCERS, **settings}
            text += " That needs several reducers."
        after = self._replan_cached(settings, fix.statement, counts)
        if before is None or after is None or after.occurrences(advice) >= self.original.occurrences(advice):
            return None
        if advice.load is not None:
            was, now = before.busiest_reducers, after.busiest_reducers
            if sum(was) - sum(now) <= _MIN_GAIN * advice.load:
                return None
            jobs = ", summed over the jobs" if max(len(was), len(now)) > 1 else ""
            text += f" The busiest reducer's rows then fall from {sum(was):,} to {sum(now):,}{jobs}."
        return replace(advice, fix=text, settings=settings, statement=fix.statement)

    def _replan_cached(self, settings: Mapping[str, str], statement: str | None, counts: bool) -> Diagnosis | None:
        if (key := (frozenset(settings.items()), statement, counts)) not in self._tried:
            try:
                self._tried[key] = self.replan(settings, statement, counts)
            except HiveError:
                self._tried[key] = None
        return self._tried[key]


@dataclass(frozen=True)
class Question:
    """Everything needed to explain a statement again, with the settings that it was first explained under."""

    explain: Explain
    environment: Environment
    settings: Settings
    database: str

    def what_if(
        self, settings: Mapping[str, str], *, analyzed: bool | None = None, statement: str | None = None
    ) -> Explanation:
        """The explanation under other settings, with or without ANALYZE, or of another statement.

        The session is left alone.
        """
        with RaisedRecursionLimit():
            return _explain(*self._changed(settings, statement, analyzed))

    def diagnose(self, settings: Mapping[str, str], statement: str | None, analyzed: bool) -> Diagnosis:
        return _diagnose(*self._changed(settings, statement, analyzed))

    def _changed(
        self, settings: Mapping[str, str], statement: str | None, analyzed: bool | None
    ) -> tuple[Explain, Environment, Context]:
        changed, explain = self.settings.copy(), self.explain
        for name, value in settings.items():
            changed.set(name, value)
        if statement is not None:
            if not isinstance(parsed := parse_statement(statement, changed), Planned | RowChange):
                raise HiveError("Only a query, or a statement that writes its rows, can be tried")
            explain = replace(explain, statement=parsed, text=statement)
        if analyzed is not None:
            options = explain.options | {"ANALYZE"} if analyzed else explain.options - {"ANALYZE"}
            explain = replace(explain, options=options)
        return explain, self.environment, self.environment.new_context(changed, self.database)


@dataclass(repr=False, kw_only=True)
class Explanation(Result):
    """Hive's text as rows, and the stages behind it for the plan viewer."""

    stages: StagePlan
    # None for a plan that came from a cluster.
    diagnosis: Diagnosis | None = None
    question: Question | None = None
    compared_with: Explanation | None = None

    @cached_property
    def advice(self) -> Sequence[Advice]:
        """Computed when it is first asked for, since trying a fix may run the query again."""
        if (question := self.question) is None or self.diagnosis is None:
            return []
        with RaisedRecursionLimit():
            return FixTrials(question.explain.text, question.settings, self.diagnosis, question.diagnose).advice()

    def operators(self) -> pd.DataFrame:
        """The operators of an EXPLAIN ANALYZE, each with the number by which `rows_at` and `trace` know it."""
        return self._rows.operators()

    def rows_at(
        self, operator: OperatorChoice, *, entering: int | None = None, limit: int | None = MAX_ROWS
    ) -> pd.DataFrame:
        """The rows that leave an operator, or that enter it by the input of this number, task by task."""
        return self._rows.rows_at(operator, entering, limit)

    def trace(self, operator: OperatorChoice, row: int) -> TracedRow:
        """Follow the row that has this number in `rows_at(operator)`, back to the files and on to the result."""
        start = self._rows.find(operator), row
        return TracedRow(self._rows, self._rows.profile.trace(*start), start, self)

    @property
    def _rows(self) -> PlanRows:
        if self.diagnosis is None or self.diagnosis.profile is None:
            raise HiveError("This plan has no rows to show", hint="EXPLAIN ANALYZE has them, where it runs here.")
        return PlanRows(self.diagnosis.profile)

    def beside(self, other: Explanation) -> Explanation:
        """`other`, but shown with this plan to its left and their differences marked."""
        return replace(other, compared_with=self)


@handles(Explain)
def run_explain(explain: Explain, environment: Environment, context: Context) -> Result:
    if "CBO" in explain.options:
        lines = _optimizers_plan(explain, environment, context)
    elif not isinstance(explain.statement, Planned | RowChange):
        if counting := explain.options & {"ANALYZE", "DEPENDENCY"}:
            raise UnsupportedError(f"EXPLAIN {min(counting)} takes only a query, or a statement that writes its rows")
        with environment.warehouse.reading():
            lines = _format_plan(jobless_plan(explain.statement, environment, context), explain, context.settings)
    elif "DEPENDENCY" in explain.options:
        with environment.warehouse.reading():
            plan = _plan(explain, environment, context)
        lines = [json.dumps(_dependencies(plan), separators=(",", ":"), ensure_ascii=False)]
    else:
        return _explain(explain, environment, context)
    return Result.listing(["Explain"], [[line] for line in lines])


def _optimizers_plan(explain: Explain, environment: Environment, context: Context) -> list[str]:
    if isinstance(explain.statement, Planned | RowChange) and context.settings.flag("hive.cbo.enable"):
        with environment.warehouse.reading():
            plan = _plan(explain, environment, context)
        if not any(isinstance(node, Transform) for node in plan.walk()):
            return calcite_lines(plan)
    context.notify("There is no CBO plan: the optimizer reads only queries, with hive.cbo.enable on and no TRANSFORM.")
    return []


def _with_sentence(advice: Advice, sentence: str) -> Advice:
    return replace(advice, fix=f"{advice.fix} {sentence}".lstrip())


def _plan(explain: Explain, environment: Environment, context: Context) -> Plan:
    assert isinstance(explain.statement, Planned | RowChange)
    bound: Plan | None
    if isinstance(explain.statement, RowChange):
        bound = bind_rewrite(explain.statement, binder_for(environment, context))
        context.notify(_REWRITES)
    elif (bound := bind_statement(explain.statement, environment, context)) is None:
        raise HiveError("The table is there already, so this statement would do nothing")
    return optimized(bound, environment.warehouse, context)


def _diagnose(explain: Explain, environment: Environment, context: Context) -> Diagnosis:
    with environment.warehouse.reading():
        plan = _plan(explain, environment, context)
        stages = plan_stages(plan, context.settings)
        profile = None
        if "ANALYZE" in explain.options:
            if stages.prunings():
                plan = prune_dynamically(plan, stages, environment.warehouse, context)
                stages = plan_stages(plan, context.settings)
            profile = Profile(plan, stages, environment.warehouse, context)
        assign_mappers(stages, context.settings)
        foresee_merges(stages, context.settings)
    return Diagnosis(plan, stages, diagnose(plan, stages, context), profile)


def _explain(explain: Explain, environment: Environment, context: Context) -> Explanation:
    plan, stages, *_ = diagnosis = _diagnose(explain, environment, context)
    return Explanation(
        names=["Explain"],
        columns=[Column.of_texts(_format_plan(stages, explain, context.settings))],
        statistics=statistics_of(plan, stages),
        stages=stages,
        diagnosis=diagnosis,
        question=Question(explain, environment, context.settings.copy(), context.database),
    )


def _format_plan(stages: StagePlan, explain: Explain, settings: Settings) -> list[str]:
    if runs_on_tez(settings) and settings.flag("hive.explain.user") and not explain.options & {"EXTENDED", "FORMATTED"}:
        return short_form(stages)
    document = document_of(stages, extended="EXTENDED" in explain.options, numbered="FORMATTED" in explain.options)
    return [json.dumps(document, ensure_ascii=False)] if "FORMATTED" in explain.options else text_of(document)


def _dependencies(plan: Plan) -> Mapping[str, object]:
    tables, partitions = {}, {}
    for scan in scans_of(plan):
        name = f"{scan.table.database}@{scan.table.name}"
        tables[name] = {"tablename": name, "tabletype": scan.table.kind}
        names = (f"{name}@{partition_name(scan.table, partition.values)}" for partition in scan.partitions)
        partitions.update({name: {"partitionName": name} for name in names})
    return {"input_tables": list(tables.values()), "input_partitions": list(partitions.values())}
