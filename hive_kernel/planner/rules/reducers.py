"""Settle how many reducers each sort or distribution has, wherever the rows' order or files show it.

SET mapreduce.job.reduces=3; SELECT k, count(*) FROM t GROUP BY k
becomes   the same groups, dealt to three reducers by the hash of k and sorted within each
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.context import Context
from hive_kernel.expressions.nodes import Expr
from hive_kernel.planner.plan import Aggregate, Arrange, Filter, Limit, Plan, Project, Sink, SortKey, Window
from hive_kernel.planner.sizing import reducers_for
from hive_kernel.warehouse import Warehouse


def assign_reducers(plan: Plan, warehouse: Warehouse, context: Context) -> Plan:
    return _assigned(plan, context, shows=False)


def _assigned(plan: Plan, context: Context, shows: bool) -> Plan:
    """`shows` is whether only row-by-row steps lie between this node and the result."""
    passes_on = isinstance(plan, Sink) or (shows and isinstance(plan, Project | Filter))
    plan = plan.map_inputs(lambda source: _assigned(source, context, passes_on))
    if isinstance(plan, Arrange) and plan.reducers is None:
        return replace(plan, reducers=reducers_for(plan, context.settings).number)
    if isinstance(plan, Limit) and isinstance(plan.input, Arrange) and plan.input.sort_by:
        return replace(plan, input=replace(plan.input, top=plan.offset + plan.count))
    if shows and (keys := _shuffle_keys(plan)) and (count := reducers_for(plan, context.settings).number) > 1:
        sort_by = tuple(map(SortKey, keys)) if isinstance(plan, Aggregate) else ()
        return Arrange(plan, keys, sort_by, count, implied=True)
    return plan


def _shuffle_keys(plan: Plan) -> tuple[Expr, ...]:
    if isinstance(plan, Aggregate):
        return (*plan.keys, *filter(None, [plan.grouping_id]))
    return plan.partition_by if isinstance(plan, Window) else ()
