"""Which of a query's columns Hive knows to be constant before it reads a row."""

from __future__ import annotations

from hive_kernel.expressions.building import conjuncts
from hive_kernel.expressions.nodes import Cast, Field, Literal
from hive_kernel.planner.plan import Filter, Plan, Project, Unary


def folded_fields(node: Plan) -> set[Field]:
    """The fields that are worked out from literals, or that a filter sets equal to one."""
    folded = folded_fields(node.input) if isinstance(node, Unary) else set()
    if isinstance(node, Project):
        outputs = node.outputs.items()
        return {field for field, value in outputs if value.is_deterministic and value.references <= folded}
    for condition in conjuncts(node.predicate if isinstance(node, Filter) else None):
        if condition.is_call("=") and any(isinstance(side, Literal) for side in condition.operands):
            sides = [side.operands[0] if isinstance(side, Cast) else side for side in condition.operands]
            folded.update(side for side in sides if isinstance(side, Field) and side.type.is_numeric)
    return folded
