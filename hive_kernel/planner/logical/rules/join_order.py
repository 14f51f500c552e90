"""Reorder inner joins whose written order makes a cross product or an extra job, or whose tables are large.

FROM a, b, c WHERE a.k = c.k AND b.k = c.k
becomes   a JOIN c JOIN b
"""

from __future__ import annotations

from itertools import combinations

from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.core.context import Context
from hive_kernel.planner.logical.estimates import Estimator, is_large
from hive_kernel.planner.logical.hive_settings import Check
from hive_kernel.planner.logical.join_conditions import conditions_of, joined_on
from hive_kernel.planner.logical.join_strategy import JoinGroup
from hive_kernel.planner.logical.nodes import Join, JoinHints, Plan
from hive_kernel.planner.logical.rules.column_pruning import prune_columns
from hive_kernel.sql.tree import JoinKind

_MAX_TABLES_BY_COST = 16


def order_joins(plan: Plan, estimator: Estimator, context: Context) -> Plan:
    if not is_large(plan):
        return _ordered(plan, None, context)
    estimator.sample(prune_columns(plan))
    return _ordered(plan, estimator, context)


def _ordered(plan: Plan, estimator: Estimator | None, context: Context) -> Plan:
    tables, joins = _flattened(plan)
    by_cost = (
        estimator is not None and 2 < len(tables) <= _MAX_TABLES_BY_COST and context.settings.flag("hive.cbo.enable")
    )
    if len(tables) < 3 or not (by_cost or any(not join.keys for join in joins) or _returns_to_a_key(joins)):
        plan = plan.map_inputs(lambda source: _ordered(source, estimator, context))
        return _checked(plan, context) if isinstance(plan, Join) else plan
    tables = [_ordered(table, estimator, context) for table in tables]
    conditions = [condition for join in joins for condition in conditions_of(join)]
    while len(tables) > 1:
        pairs = combinations(tables, 2) if by_cost else ((tables[0], other) for other in tables[1:])
        candidates = [_joined(left, right, conditions) for left, right in pairs]
        candidates = [join for join in candidates if join.keys] or candidates
        best = min(candidates, key=estimator.rows) if estimator and by_cost else max(candidates, key=_joins_in_one)
        conditions = [condition for condition in conditions if not condition.references <= best.field_set]
        tables = [_checked(best, context), *(table for table in tables if table not in best.inputs)]
    return tables[0]


def _returns_to_a_key(joins: list[Join]) -> bool:
    """Whether joins on one key, which Hive runs together, have another written between them."""
    apart = [{key.left for key in join.keys} for join in joins if _joins_in_one(join) == 1]
    return any(keys in apart[:position] for position, keys in enumerate(apart))


def _joins_in_one(join: Join) -> int:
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
    return joined_on(join, [condition for condition in conditions if condition.references <= join.field_set])


def _checked(join: Join, context: Context) -> Join:
    if not join.keys and join.kind is not JoinKind.SINGLE:
        Check.PRODUCT.refuse_if_on(context.settings)
    return join
