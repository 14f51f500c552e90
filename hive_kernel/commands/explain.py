"""EXPLAIN: the plan that would run, or with ANALYZE the plan that ran and what it counted."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hive_kernel.columns.column import Column
from hive_kernel.commands.cure_trials import CureTrials, Diagnosis
from hive_kernel.commands.depth import RoomToNest
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.jobless_plans import jobless_plan
from hive_kernel.commands.queries import Planned, bind_statement, binder_for, statistics_of
from hive_kernel.context import Context
from hive_kernel.errors import HiveError, UnsupportedError
from hive_kernel.executor.analysis import analyze
from hive_kernel.metastore.partitions import partition_name
from hive_kernel.planner.advice import Advice, diagnose
from hive_kernel.planner.binding.changes import bind_rewrite
from hive_kernel.planner.plan import Plan, scans_of
from hive_kernel.planner.rules import optimized
from hive_kernel.planner.stages import plan_stages
from hive_kernel.planner.stages.explain import document_of, text_of
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.result import Result
from hive_kernel.settings import Settings
from hive_kernel.syntax import parse_statement
from hive_kernel.syntax.commands.changes import Change
from hive_kernel.syntax.commands.explain import Explain

_REWRITES = (
    "This is the plan that runs here: it marks each row as kept (0), updated (1), deleted (2) or inserted (3), and "
    "writes again the partitions that have a change. Hive writes only the changed rows, as delta files."
)


@dataclass(frozen=True)
class Question:
    """All that it takes to explain a statement again, as things stood when it was asked."""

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
        with RoomToNest():
            return _explained(*self._changed(settings, statement, analyzed))

    def diagnose(self, settings: Mapping[str, str], statement: str | None, analyzed: bool) -> Diagnosis:
        return _diagnosed(*self._changed(settings, statement, analyzed))

    def _changed(
        self, settings: Mapping[str, str], statement: str | None, analyzed: bool | None
    ) -> tuple[Explain, Environment, Context]:
        changed, explain = self.settings.copy(), self.explain
        for name, value in settings.items():
            changed.set(name, value)
        if statement is not None:
            if not isinstance(parsed := parse_statement(statement), Planned | Change):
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
        """Worked out when it is first asked for, since trying a cure may run the query again."""
        if (question := self.question) is None or self.diagnosis is None:
            return []
        with RoomToNest():
            return CureTrials(question.explain.text, question.settings, self.diagnosis, question.diagnose).advice()

    def beside(self, other: Explanation) -> Explanation:
        """`other`, but shown with this plan to its left and their differences marked."""
        return replace(other, compared_with=self)


@handles(Explain)
def run_explain(explain: Explain, environment: Environment, context: Context) -> Result:
    if not isinstance(explain.statement, Planned | Change):
        if counting := explain.options & {"ANALYZE", "DEPENDENCY"}:
            raise UnsupportedError(f"EXPLAIN {min(counting)} takes only a query, or a statement that writes its rows")
        with environment.warehouse.reading():
            lines = _printed(jobless_plan(explain.statement, environment, context), explain)
    elif "DEPENDENCY" in explain.options:
        with environment.warehouse.reading():
            plan = _planned(explain, environment, context)
        lines = [json.dumps(_dependencies(plan), separators=(",", ":"), ensure_ascii=False)]
    else:
        return _explained(explain, environment, context)
    return Result.listing(["Explain"], [[line] for line in lines])


def _planned(explain: Explain, environment: Environment, context: Context) -> Plan:
    assert isinstance(explain.statement, Planned | Change)
    bound: Plan | None
    if isinstance(explain.statement, Change):
        bound = bind_rewrite(explain.statement, binder_for(environment, context))
        context.notify(_REWRITES)
    elif (bound := bind_statement(explain.statement, environment, context)) is None:
        raise HiveError("The table is there already, so this statement would do nothing")
    return optimized(bound, environment.warehouse, context)


def _diagnosed(explain: Explain, environment: Environment, context: Context) -> Diagnosis:
    with environment.warehouse.reading():
        plan = _planned(explain, environment, context)
        stages = plan_stages(plan, context.settings)
        if "ANALYZE" in explain.options:
            analyze(plan, stages, environment.warehouse, context)
    return Diagnosis(plan, stages, diagnose(plan, stages, context))


def _explained(explain: Explain, environment: Environment, context: Context) -> Explanation:
    plan, stages, _ = diagnosis = _diagnosed(explain, environment, context)
    return Explanation(
        names=["Explain"],
        columns=[Column.of_texts(_printed(stages, explain))],
        statistics=statistics_of(plan, stages),
        stages=stages,
        diagnosis=diagnosis,
        question=Question(explain, environment, context.settings.copy(), context.database),
    )


def _printed(stages: StagePlan, explain: Explain) -> list[str]:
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
