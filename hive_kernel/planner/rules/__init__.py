"""Rewrites that keep a plan's rows: one rule to a module, run in this order."""

from __future__ import annotations

from hive_kernel.context import Context
from hive_kernel.planner.plan import Aggregate, Arrange, Filter, Join, Plan, Scan, Window
from hive_kernel.planner.rules import join_order
from hive_kernel.planner.rules.column_pruning import prune_columns
from hive_kernel.planner.rules.file_pruning import prune_files
from hive_kernel.planner.rules.group_order import relax_group_order
from hive_kernel.planner.rules.join_order import order_joins
from hive_kernel.planner.rules.pushdown import push_filters
from hive_kernel.planner.rules.reducers import assign_reducers
from hive_kernel.planner.rules.top_ranks import bound_ranks
from hive_kernel.planner.rules.twins import mark_twins
from hive_kernel.planner.sizing import input_bytes
from hive_kernel.warehouse import Warehouse

# Each with the kinds of node, as the binder gave them, without which it has nothing to do.
RULES = (
    (push_filters, {Filter, Join}),
    (prune_files, {Scan}),
    (order_joins, {Join}),
    (assign_reducers, {Aggregate, Arrange, Join, Window}),
    (prune_columns, {Plan}),
)
# These change nothing that EXPLAIN shows, and pay only where tables are large.
SHORTCUTS = (relax_group_order, bound_ranks, mark_twins)


def optimized(plan: Plan, warehouse: Warehouse, context: Context) -> Plan:
    kinds = {Plan, *map(type, plan.walk())}
    for rule, needed in RULES:
        plan = plan if kinds.isdisjoint(needed) else rule(plan, warehouse, context)
    for shortcut in SHORTCUTS if kinds & {Aggregate, Window} and input_bytes(plan) > join_order.LARGE else ():
        plan = shortcut(plan)
    return plan
