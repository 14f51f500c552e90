"""Outer join simplification: a join need not pad rows with NULLs that a condition above it is going to drop.

Before:  FROM sales s LEFT JOIN returns r ON s.id = r.sale WHERE r.amount > 100
After:   FROM sales s JOIN (returns WHERE amount > 100) r ON s.id = r.sale
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.compute.expressions.nodes import MIRRORED, Cast, Expr, Field
from hive_kernel.core.context import Context
from hive_kernel.planner.logical.nodes import Filter, Join, Plan, Project
from hive_kernel.planner.logical.rules.predicate_pushdown import push_filters
from hive_kernel.sql.tree import JoinKind

_Fields = frozenset[Field]

_NONE = _Fields()
# By whether the left rows that match nothing are kept, and the right.
_KINDS = {
    (False, False): JoinKind.INNER,
    (True, False): JoinKind.LEFT,
    (False, True): JoinKind.RIGHT,
    (True, True): JoinKind.FULL,
}
_OUTER = (JoinKind.LEFT, JoinKind.RIGHT, JoinKind.FULL)


def simplify_outer_joins(plan: Plan, context: Context) -> Plan:
    if not any(isinstance(node, Join) and node.kind in _OUTER for node in plan.walk()):
        return plan
    simpler = _simplified(plan, _NONE)
    return plan if simpler is plan else push_filters(simpler, context)


def _simplified(node: Plan, needed: _Fields) -> Plan:
    """A row is dropped further up if it has NULL in one of the `needed` fields."""
    match node:
        case Join():
            return _simplified_join(node, needed)
        case Filter():
            below = needed | _needed_by(node.predicate)
        case Project():
            below = _NONE.union(*(_null_with(node.outputs[field]) for field in needed))
        case _:
            below = _NONE
    return node.map_inputs(lambda source: _simplified(source, below))


def _simplified_join(join: Join, needed: _Fields) -> Join:
    if join.kind in _OUTER:
        keeps_left, keeps_right = join.preserves
        kind = _KINDS[
            keeps_left and not needed & join.right.field_set, keeps_right and not needed & join.left.field_set
        ]
        join = join if kind is join.kind else replace(join, kind=kind)
    elif join.kind is not JoinKind.INNER:  # A subquery's rows all count, as a second match of a scalar one does.
        needed &= join.left.field_set
    to_match = _NONE.union(*(_null_with(side) for key in join.keys if not key.null_safe for side in key[:2]))
    to_match |= _needed_by(join.residual) if join.residual else _NONE
    inputs = tuple(
        _simplified(side, (needed if is_preserved else needed | to_match) & side.field_set)
        for side, is_preserved in zip(join.inputs, join.preserves, strict=True)
    )
    return join if inputs == join.inputs else join.with_inputs(inputs)


def _needed_by(condition: Expr) -> _Fields:
    """Fields that are not NULL wherever the condition is true."""
    if condition.is_call("and"):
        return _NONE.union(*map(_needed_by, condition.operands))
    if condition.is_call("or"):
        return frozenset.intersection(*map(_needed_by, condition.operands))
    if condition.is_call(*MIRRORED):
        return _NONE.union(*map(_null_with, condition.operands))
    return _null_with(condition.operands[0] if condition.is_call("between", "in", "like", "isnotnull") else condition)


def _null_with(value: Expr) -> _Fields:
    """Fields whose being NULL makes the value NULL."""
    if isinstance(value, Cast) or value.is_call("+", "-", "*", "/"):
        return _NONE.union(*map(_null_with, value.operands))
    return value.references if isinstance(value, Field) else _NONE
