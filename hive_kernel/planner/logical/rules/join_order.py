"""Join reordering: avoid a cross product or an extra job, and join large tables greedily by estimated size.

Before:  FROM a, b, c WHERE a.k = c.k AND b.k = c.k
After:   a JOIN c JOIN b
"""

from __future__ import annotations

from itertools import combinations

from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.core.context import Context
from hive_kernel.planner.logical.estimates import Estimator, is_large
from hive_kernel.planner.logical.hive_settings import StrictCheck
from hive_kernel.planner.logical.join_strategy import JoinGroup
from hive_kernel.planner.logical.nodes import Join, JoinHints, Plan
from hive_kernel.planner.logical.rules.column_pruning import prune_columns
from hive_kernel.planner.logical.rules.predicate_pushdown import join_conditions, with_join_conditions
from hive_kernel.sql.tree import JoinKind

_MAX_TABLES_BY_COST = 16


def order_joins(plan: Plan, estimator: Estimator, context: Context) -> Plan:
    if not is_large(plan):
        return _reorder(plan, None, context)
    estimator.sample(prune_columns(plan))
    return _reorder(plan, estimator, context)


def _reorder(plan: Plan, estimator: Estimator | None, context: Context) -> Plan:
    tables, joins = _flattened(plan)
    by_cost = (
        estimator is not None and 2 < len(tables) <= _MAX_TABLES_BY_COST and context.settings.flag("hive.cbo.enable")
    )
    if len(tables) < 3 or not (by_cost or any(not join.keys for join in joins) or _returns_to_a_key(joins)):
        plan = plan.map_inputs(lambda source: _reorder(source, estimator, context))
        return _check_cross_product(plan, context) if isinstance(plan, Join) else plan
    tables = [_reorder(table, estimator, context) for table in tables]
    conditions = [condition for join in joins for condition in join_conditions(join)]
    while len(tables) > 1:
        pairs = combinations(tables, 2) if by_cost else ((tables[0], other) for other in tables[1:])
        candidates = [_joined(left, right, conditions) for left, right in pairs]
        candidates = [join for join in candidates if join.keys] or candidates
        best = min(candidates, key=estimator.rows) if estimator and by_cost else max(candidates, key=_merged_join_count)
        conditions = [condition for condition in conditions if not condition.references <= best.field_set]
        tables = [_check_cross_product(best, context), *(table for table in tables if table not in best.inputs)]
    return tables[0]


def _returns_to_a_key(joins: list[Join]) -> bool:
    """Whether joins on one key, which Hive runs together, have another written between them."""
    key_sets = [{key.left for key in join.keys} for join in joins if _merged_join_count(join) == 1]
    return any(keys in key_sets[:position] for position, keys in enumerate(key_sets))


def _merged_join_count(join: Join) -> int:
    return len(JoinGroup.ending_with(join).links)


def _flattened(plan: Plan) -> tuple[list[Plan], list[Join]]:
    """The inputs of a run of inner joins whose order is free, and those joins."""
    is_free = isinstance(plan, Join) and plan.kind is JoinKind.INNER and plan.hints == JoinHints()
    if not (isinstance(plan, Join) and is_free and all(item.is_deterministic for item in plan.expressions())):
        return [plan], []
    (left, left_joins), (right, right_joins) = _flattened(plan.left), _flattened(plan.right)
    return left + right, [*left_joins, *right_joins, plan]


def _joined(left: Plan, right: Plan, conditions: list[Expr]) -> Join:
    join = Join(left, right, JoinKind.INNER)
    return with_join_conditions(join, [condition for condition in conditions if condition.references <= join.field_set])


def _check_cross_product(join: Join, context: Context) -> Join:
    if not join.keys and join.kind is not JoinKind.SINGLE:
        StrictCheck.PRODUCT.refuse_if_on(context.settings)
    return join
