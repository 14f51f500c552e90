"""Empty relation propagation: a branch of a union that can give no row is not run.

Before:  SELECT * FROM (SELECT 'web' AS kind, ... UNION ALL SELECT 'shop', ...) t WHERE kind = 'web'
After:   the first branch alone, since pushdown has left the second with the filter 'shop' = 'web'
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Expr, Literal
from hive_kernel.core.datatypes import STRING
from hive_kernel.planner.logical.nodes import Aggregate, Filter, Join, Plan, Project, Sort, Union, Window


def propagate_empty_relations(plan: Plan) -> Plan:
    """Only out of unions: elsewhere even reducers with no rows may show, as the files of an INSERT."""
    if isinstance(plan, Union):
        branches = tuple(branch for branch in plan.branches if not _is_empty(branch))
        if len(branches) < len(plan.branches):
            plan = replace(plan, branches=branches or plan.branches[:1])
    return plan.map_inputs(propagate_empty_relations)


def _is_empty(node: Plan) -> bool:
    match node:
        case Filter() if any(map(_is_never_true, conjuncts(node.predicate))):
            return True
        case Filter() | Project() | Sort() | Window():
            return _is_empty(node.input)
        case Aggregate():  # A total has a row even where the input has none.
            return bool(node.keys) and not node.grouping_sets and _is_empty(node.input)
        case Join():
            keeps_left, keeps_right = node.preserves
            return (not keeps_right and _is_empty(node.left)) or (not keeps_left and _is_empty(node.right))
        case Union():
            return all(map(_is_empty, node.branches))
    return False


def _is_never_true(condition: Expr) -> bool:
    if isinstance(condition, Literal):
        return not condition.column.value
    if not condition.is_call("=", "in") or not all(isinstance(each, Literal) for each in condition.operands):
        return False
    value, *others = condition.operands
    is_exact = value.type == STRING or value.type.is_integral
    return is_exact and all(other.type == value.type and other != value for other in others)
