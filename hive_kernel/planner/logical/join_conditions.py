"""A join's condition as one list, and as keys and the rest."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from hive_kernel.compute.expressions.building import all_of, conjuncts, predicate
from hive_kernel.compute.expressions.nodes import Cast, Expr
from hive_kernel.compute.functions.coercion import as_decimal
from hive_kernel.core.datatypes import MAX_PRECISION, DecimalType
from hive_kernel.planner.logical.nodes import Join, JoinKey


def conditions_of(join: Join) -> list[Expr]:
    keys = [predicate("<=>" if key.null_safe else "=", key.left, key.right) for key in join.keys]
    return keys + conjuncts(join.residual)


def joined_on(join: Join, conditions: Iterable[Expr]) -> Join:
    """The join with these conditions in place of its own; each equality between its sides is a key."""
    keys, rest = [], []
    for condition in dict.fromkeys(conditions):
        if key := _as_key(condition, join):
            keys.append(key)
        else:
            rest.append(condition)
    return replace(join, keys=tuple(keys), residual=all_of(rest) if rest else None)


def _as_key(condition: Expr, join: Join) -> JoinKey | None:
    if condition.is_call("=", "<=>") and all(operand.references for operand in condition.operands):
        for left, right in (condition.operands, condition.operands[::-1]):
            if left.references <= join.left.field_set and right.references <= join.right.field_set:
                if left.type != right.type:  # Decimals that no one type holds both of.
                    shared = DecimalType(MAX_PRECISION, max(as_decimal(side.type).scale for side in (left, right)))
                    left, right = Cast(left, shared), Cast(right, shared)
                return JoinKey(left, right, null_safe=condition.is_call("<=>"))
    return None
