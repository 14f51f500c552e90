"""Small ways to read and build plan nodes, for the steps that Hive has and the executor does without."""

from __future__ import annotations

from hive_kernel.datatypes import BIGINT
from hive_kernel.expressions.building import predicate
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.functions import built_ins
from hive_kernel.functions.kinds import AggregateFunction
from hive_kernel.planner.plan import Aggregate, AggregateCall, Dealt, Filter, Generate, Join, Plan, Project, Window
from hive_kernel.syntax.tree import JoinKind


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


def tells_reducer(key: Expr, received: Plan) -> bool:
    """Whether the first input's shuffle key has the same value on the rows that a reducer makes of it."""
    pads_first = isinstance(received, Join) and any(
        isinstance(node, Join) and node.kind in (JoinKind.RIGHT, JoinKind.FULL) for node in received.walk()
    )
    return key.is_deterministic and key.references <= received.field_set and not pads_first


def carrying(plan: Plan, dealt: Dealt) -> Plan | None:
    """`plan` with the reducer that `dealt` adds to a node below it. None where a step between would lose it."""
    if plan is dealt.input:
        return dealt
    if not isinstance(plan, Filter | Project | Generate | Window) or (below := carrying(plan.input, dealt)) is None:
        return None
    if isinstance(plan, Project):
        return Project(below, {**plan.outputs, dealt.reducer: dealt.reducer})
    return plan.with_inputs([below])
