"""The logical optimizer: rewrites that keep a plan's rows, one rule to a module."""

from __future__ import annotations

from hive_kernel.core.context import Context
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import Aggregate, Filter, Join, Plan, Scan, Sort, Window, sinks_of
from hive_kernel.planner.logical.rules.anti_joins import convert_to_anti_joins, has_anti_joins
from hive_kernel.planner.logical.rules.column_pruning import prune_columns
from hive_kernel.planner.logical.rules.join_order import order_joins
from hive_kernel.planner.logical.rules.partition_pruning import prune_files
from hive_kernel.planner.logical.rules.predicate_pushdown import push_filters
from hive_kernel.planner.logical.rules.reducers import assign_reducers
from hive_kernel.planner.logical.rules.subquery_sorts import drop_subquery_sorts
from hive_kernel.storage.warehouse import Warehouse


def optimized(plan: Plan, warehouse: Warehouse, context: Context, estimator: Estimator | None = None) -> Plan:
    """Each rule runs only if the plan has a node that it could change."""
    kinds = set(map(type, plan.walk()))
    if Sort in kinds:
        plan = drop_subquery_sorts(plan, context)
    if kinds & {Filter, Join}:
        plan = push_filters(plan, context)
    if Join in kinds and has_anti_joins(context.settings):
        plan = convert_to_anti_joins(plan)
    if Scan in kinds:
        plan = prune_files(plan, warehouse, context)
    if Join in kinds:
        plan = order_joins(plan, estimator or Estimator(warehouse, context), context)
    if kinds & {Aggregate, Sort, Join, Window} or any(sink.target for sink in sinks_of(plan)):
        plan = assign_reducers(plan, context)
    return prune_columns(plan)
