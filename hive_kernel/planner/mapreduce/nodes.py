"""Small ways to read and build plan nodes, for the steps that Hive has and the executor does without."""

from __future__ import annotations

from hive_kernel.datatypes import BIGINT
from hive_kernel.expressions.building import predicate
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.functions import built_ins
from hive_kernel.functions.kinds import AggregateFunction
from hive_kernel.planner.plan import Aggregate, AggregateCall, Filter, Plan, Project


def only_narrows(node: Project) -> bool:
    return all(field is value for field, value in node.outputs.items())


def beneath_projections(plan: Plan) -> Plan:
    return beneath_projections(plan.input) if isinstance(plan, Project) else plan


def having_count(rows: Plan, keys: tuple[Expr, ...], comparison: str, number: int) -> Filter:
    """`SELECT keys, count(*) FROM rows GROUP BY keys HAVING count(*) comparison number`."""
    function, count = built_ins()["count"], Field("count(*)", BIGINT)
    assert isinstance(function, AggregateFunction)
    groups = Aggregate(
        rows, {Field("key", key.type): key for key in keys}, {count: AggregateCall(function, (), BIGINT)}
    )
    return Filter(groups, predicate(comparison, count, Literal.of(BIGINT, number)))
