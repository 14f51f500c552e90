"""Rewrites of a large logical plan that only speed our own run, one rule to a module.

They come after the stage plan is made, so EXPLAIN shows none of them.
"""

from __future__ import annotations

from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import Plan
from hive_kernel.planner.physical.rules.eager_aggregation import aggregate_before_joins
from hive_kernel.planner.physical.rules.empty_relations import propagate_empty_relations
from hive_kernel.planner.physical.rules.outer_joins import simplify_outer_joins
from hive_kernel.planner.physical.rules.subquery_pushdown import push_subqueries


def rewritten(plan: Plan, estimator: Estimator) -> Plan:
    plan = propagate_empty_relations(plan)
    plan = simplify_outer_joins(plan, estimator.context)
    plan = push_subqueries(plan, estimator)
    return aggregate_before_joins(plan, estimator)
