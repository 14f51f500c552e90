"""Sort removal: the newer Hives drop a subquery's ORDER BY, since a table's rows have no order.

Before:  SELECT * FROM (SELECT * FROM t ORDER BY x) s
After:   SELECT * FROM t
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.core.context import Context
from hive_kernel.core.versions import SUBQUERY_ORDER_IS_DROPPED
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Join,
    Limit,
    MultiInsert,
    Plan,
    SharedInput,
    Sort,
    Transform,
    Window,
)


def drop_subquery_sorts(plan: Plan, context: Context, *, order_shows: bool = True) -> Plan:
    """`order_shows` is whether the order of this node's rows can change the result."""
    if isinstance(plan, MultiInsert):
        source = drop_subquery_sorts(plan.source, context, order_shows=any(map(_shows_shared_order, plan.sinks)))
        return plan.with_inputs([source, *(drop_subquery_sorts(sink, context) for sink in plan.sinks)])
    if not (isinstance(plan, Sort) and plan.is_dropped):
        order_shows = _shows_order_of_input(plan, order_shows)
        return plan.map_inputs(lambda source: drop_subquery_sorts(source, context, order_shows=order_shows))
    if order_shows:
        clause = "ORDER BY" if plan.is_total else "SORT BY"
        text = f"Hive drops a subquery's or view's {clause} that has no LIMIT. Sort in the outermost query, or run:"
        context.notify(text, f"SET {SUBQUERY_ORDER_IS_DROPPED.setting}=false;")
    source = drop_subquery_sorts(plan.input, context, order_shows=False)
    return replace(plan, input=source, sort_by=(), is_dropped=False) if plan.distribute_by else source


def _shows_shared_order(plan: Plan, order_shows: bool = True) -> bool:
    """Whether the order of a multi-insert's source can change what this branch writes."""
    if isinstance(plan, SharedInput):
        return order_shows
    return any(_shows_shared_order(source, _shows_order_of_input(plan, order_shows)) for source in plan.inputs)


def _shows_order_of_input(plan: Plan, shows_own: bool) -> bool:
    if isinstance(plan, Aggregate):
        return any(call.function.name in ("collect_list", "collect_set") for call in plan.calls.values())
    if isinstance(plan, Window):
        return not plan.order_by
    if isinstance(plan, Sort):
        return shows_own and not plan.sort_by
    return isinstance(plan, Limit | Transform) or (shows_own and not isinstance(plan, Join))
