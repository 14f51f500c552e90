"""Rewrites that keep a plan's rows: one rule to a module, run in this order."""

from __future__ import annotations

from hive_kernel.context import Context
from hive_kernel.planner.plan import Plan
from hive_kernel.planner.rules.column_pruning import prune_columns
from hive_kernel.planner.rules.file_pruning import prune_files
from hive_kernel.planner.rules.group_order import relax_group_order
from hive_kernel.planner.rules.join_order import order_joins
from hive_kernel.planner.rules.pushdown import push_filters
from hive_kernel.planner.rules.reducers import assign_reducers
from hive_kernel.planner.rules.twins import mark_twins
from hive_kernel.warehouse import Warehouse

RULES = (push_filters, prune_files, order_joins, assign_reducers, relax_group_order, prune_columns, mark_twins)


def optimized(plan: Plan, warehouse: Warehouse, context: Context) -> Plan:
    for rule in RULES:
        plan = rule(plan, warehouse, context)
    return plan
