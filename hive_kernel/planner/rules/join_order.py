"""Reorder inner joins whose written order makes a cross product or an extra job, or whose tables are large.

FROM a, b, c WHERE a.k = c.k AND b.k = c.k
becomes   a JOIN c JOIN b
"""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from hive_kernel.context import Context
from hive_kernel.expressions.nodes import Expr
from hive_kernel.planner.estimates import Estimator
from hive_kernel.planner.join_strategy import JoinGroup
from hive_kernel.planner.joining import conditions_of, joined_on
from hive_kernel.planner.plan import Join, JoinHints, Plan, Scan, Values, scans_of
from hive_kernel.planner.rules.column_pruning import prune_columns
from hive_kernel.planner.strictness import Check
from hive_kernel.syntax.tree import JoinKind
from hive_kernel.warehouse import Warehouse

# Below this many bytes any order takes less time than sampling the tables would.
LARGE = 4_000_000
_MOST_TABLES_BY_COST = 16
_BYTES_A_VALUE = 8


def order_joins(plan: Plan, warehouse: Warehouse, context: Context) -> Plan:
    nodes = list(plan.walk())
    if not any(isinstance(node, Join) for node in nodes):
        return plan
    if sum(map(_size, nodes)) <= LARGE:
        return _ordered(plan, None, context)
    used = {field for scan in scans_of(prune_columns(plan, warehouse, context)) for field in scan.columns}
    return _ordered(plan, Estimator(plan, used, warehouse, context), context)


def _size(node: Plan) -> int:
    return node.size if isinstance(node, Scan) else node.length * _BYTES_A_VALUE if isinstance(node, Values) else 0


def _ordered(plan: Plan, estimator: Estimator | None, context: Context) -> Plan:
    tables, joins = _flattened(plan)
    by_cost = (
        estimator is not None and 2 < len(tables) <= _MOST_TABLES_BY_COST and context.settings.flag("hive.cbo.enable")
    )
    if len(tables) < 3 or not (by_cost or any(not join.keys for join in joins) or _returns_to_a_key(joins)):
        plan = plan.map_inputs(lambda source: _ordered(source, estimator, context))
        return _finished(plan, estimator, context) if isinstance(plan, Join) else plan
    tables = [_ordered(table, estimator, context) for table in tables]
    conditions = [condition for join in joins for condition in conditions_of(join)]
    while len(tables) > 1:
        pairs = combinations(tables, 2) if by_cost else ((tables[0], other) for other in tables[1:])
        candidates = [_joined(left, right, conditions) for left, right in pairs]
        candidates = [join for join in candidates if join.keys] or candidates
        best = min(candidates, key=estimator.rows) if estimator and by_cost else max(candidates, key=_joins_in_one)
        conditions = [condition for condition in conditions if not condition.references <= best.field_set]
        tables = [_finished(best, estimator, context), *(table for table in tables if table not in best.inputs)]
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


def _finished(join: Join, estimator: Estimator | None, context: Context) -> Join:
    if not join.keys and join.kind is not JoinKind.SINGLE:
        Check.PRODUCT.refuse_if_on(context.settings)
    return (
        replace(join, indexes_left=True)
        if estimator and estimator.rows(join.left) < estimator.rows(join.right)
        else join
    )
