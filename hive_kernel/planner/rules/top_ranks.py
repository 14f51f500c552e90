"""Tell a large table's window how many leading rows of each partition the filter above it keeps.

SELECT * FROM (SELECT *, rank() OVER (PARTITION BY city ORDER BY pay DESC) AS r FROM t) w WHERE r <= 3
becomes   the same, but rows that cannot be among their city's first three are never sorted
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.expressions.building import conjuncts
from hive_kernel.expressions.nodes import Literal
from hive_kernel.planner.plan import Filter, Plan, Window


def bound_ranks(plan: Plan) -> Plan:
    plan = plan.map_inputs(bound_ranks)
    if not (isinstance(plan, Filter) and isinstance(window := plan.input, Window) and _only_ranks(window)):
        return plan
    for condition in conjuncts(plan.predicate) if plan.predicate.is_deterministic else ():
        if condition.is_call("<", "<=", "=") and condition.operands[0] in window.calls:
            bound = condition.operands[1]
            if isinstance(bound, Literal) and bound.type.is_integral and (bound.column.value or 0) > 0:
                return replace(plan, input=replace(window, top=bound.column.value))
    return plan


def _only_ranks(window: Window) -> bool:
    """Whether all that it gives a row depends only on the rows before it."""
    are_ranks = all(call.function.name in ("row_number", "rank") for call in window.calls.values())
    return are_ranks and bool(window.order_by) and all(each.is_deterministic for each in window.expressions())
