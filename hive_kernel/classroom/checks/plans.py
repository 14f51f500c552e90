"""Checks on how Hive would run an answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hive_kernel.classroom.checks.phrases import Evidence, Finding, allows, phrase
from hive_kernel.classroom.outcome import Outcome
from hive_kernel.expressions.nodes import Call
from hive_kernel.planner.join_strategy import JoinStrategy
from hive_kernel.planner.plan import Aggregate, Generate, Join, Window
from hive_kernel.planner.stages.operators import Operator, OperatorKind
from hive_kernel.wording import counted

_JOINS: dict[str, Callable[[Operator], bool]] = {
    "sort-merge bucket join": lambda each: each.strategy is JoinStrategy.SORT_MERGE,
    "bucket map join": lambda each: each.strategy is JoinStrategy.BUCKET_MAP,
    "map join": lambda each: each.kind is OperatorKind.MAP_JOIN and each.share is None,
    "skew join": lambda each: each.strategy is JoinStrategy.SKEW,
    "shuffle join": lambda each: each.kind is OperatorKind.JOIN,
}
_FEATURES: dict[str, Callable[[Operator], bool]] = {
    **_JOINS,
    "join": lambda each: isinstance(each.rows, Join),
    "cross product": lambda each: isinstance(each.rows, Join) and not each.rows.keys,
    "window": lambda each: each.kind is OperatorKind.PTF,
    "union": lambda each: each.kind is OperatorKind.UNION,
    "lateral view": lambda each: each.kind is OperatorKind.LATERAL_VIEW_FORWARD,
    "grouping set": lambda each: isinstance(each.rows, Aggregate) and bool(each.rows.grouping_sets),
}


@phrase(f"uses (a|no) ({'|'.join(_FEATURES)})", "uses a map join")
def uses(evidence: Evidence, article: str, feature: str) -> Finding:
    operators, feature = evidence.outcome.operators, feature.lower()
    is_used = any(map(_FEATURES[feature], operators))
    if article.lower() == "no":
        return Finding(not is_used, "it uses one")
    instead = next((name for name, test in _JOINS.items() if any(map(test, operators))), None)
    return Finding(is_used, f"it uses a {instead}" if instead and feature in _JOINS else "it uses none")


@phrase("reads AMOUNT partitions?", "reads one partition")
def reads_partitions(evidence: Evidence, amount: str) -> Finding:
    count = sum(len(scan.partitions) for scan in evidence.outcome.scans)
    return Finding(allows(amount, count), f"it reads {count:,}")


@phrase("reads AMOUNT files?", "reads at most 2 files")
def reads_files(evidence: Evidence, amount: str) -> Finding:
    count = sum(len(scan.files) for scan in evidence.outcome.scans)
    return Finding(allows(amount, count), f"it reads {count:,}")


@phrase("scans NAME once", "scans orders once")
def scans_once(evidence: Evidence, name: str) -> Finding:
    tables = [scan.table for scan in evidence.outcome.scans]
    count = sum(name.lower() in (table.name, table.qualified_name) for table in tables)
    return Finding(count == 1, f"it has {counted(count, 'scan')} of it")


@phrase("runs AMOUNT jobs?", "runs at most 2 jobs")
def runs_jobs(evidence: Evidence, amount: str) -> Finding:
    count = sum(plan.jobs for plan in evidence.outcome.plans)
    return Finding(allows(amount, count), f"it runs {count:,}")


@phrase("uses AMOUNT reducers?", "uses 3 reducers")
def uses_reducers(evidence: Evidence, amount: str) -> Finding:
    """In the job that has the most."""
    vertices = [vertex for stage in evidence.outcome.stages for vertex in stage.vertices]
    count = max((vertex.reducers.number for vertex in vertices if vertex.reducers), default=0)
    return Finding(allows(amount, count), f"it uses {count:,}")


@phrase("shuffles AMOUNT rows?", "shuffles at most 100 rows", needs_counts=True)
def shuffles(evidence: Evidence, amount: str) -> Finding:
    count = sum(sum(loads) for loads in _loads_by_job(evidence.outcome))
    return Finding(allows(amount, count), f"it shuffles {count:,}")


@phrase("busiest reducer gets AMOUNT rows?", "busiest reducer gets at most 1,500 rows", needs_counts=True)
def busiest_reducer(evidence: Evidence, amount: str) -> Finding:
    count = max((max(loads, default=0) for loads in _loads_by_job(evidence.outcome)), default=0)
    return Finding(allows(amount, count), f"it gets {count:,}")


@phrase("calls NAME", "calls explode")
def calls(evidence: Evidence, name: str) -> Finding:
    return Finding(name.lower() in _functions_called(evidence.outcome), "it does not")


def _loads_by_job(outcome: Outcome) -> list[Sequence[int]]:
    """The rows that each reducer gets, from all the inputs of its job."""
    return [loads.rows_by_reducer for plan in outcome.plans for loads in plan.loads()]


def _functions_called(outcome: Outcome) -> set[str]:
    names = set()
    for node in {node for each in outcome.operators if each.rows for node in each.rows.walk()}:
        parts = (part for expression in node.expressions() for part in expression.walk())
        names |= {part.function.name for part in parts if isinstance(part, Call)}
        if isinstance(node, Aggregate | Window):
            names |= {call.function.name for call in node.calls.values()}
        elif isinstance(node, Generate):
            names.add(node.function.name)
    return names
