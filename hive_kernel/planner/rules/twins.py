"""Mark the aggregates of large tables that give the same rows, so that only one of them is worked out.

WITH c AS (SELECT k, sum(x) AS s FROM t GROUP BY k) SELECT k FROM c WHERE s > (SELECT avg(s) FROM c)
becomes   the same, but t is grouped once. Hive's jobs, and so EXPLAIN, still group it twice
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache

from hive_kernel.datatypes import DataType
from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.planner.plan import Aggregate, Plan, SharedInput, is_repeatable
from hive_kernel.planner.rules import join_order
from hive_kernel.planner.sizing import input_bytes


def mark_twins(plan: Plan) -> Plan:
    aggregates = [node for node in plan.walk() if isinstance(node, Aggregate) and _is_worth_sharing(node)]
    if len(aggregates) < 2:
        return plan
    shapes = _shapes(aggregates)
    twins = {node: shapes.index(own) for node, own in zip(aggregates, shapes, strict=True) if shapes.count(own) > 1}

    def marked(node: Plan) -> Plan:
        if isinstance(node, Aggregate) and node in twins:
            return replace(node.map_inputs(marked), twin=twins[node])
        return node.map_inputs(marked)

    return marked(plan)


def _is_worth_sharing(node: Aggregate) -> bool:
    if not node.fields or input_bytes(node) <= join_order.LARGE:
        return False
    return is_repeatable(node) and not any(isinstance(below, SharedInput) for below in node.walk())


def _shapes(plans: list[Aggregate]) -> list[object]:
    """Equal where two plans differ only in their fields' identities. A field stands for where it is first met."""

    @cache
    def stand_in(place: int, name: str, type_: DataType) -> Field:
        return Field(name, type_)

    def shape(part: object, met: dict[Field, Field]) -> object:
        match part:
            case Expr():
                return part.rewrite(lambda node: known_as(node, met) if isinstance(node, Field) else None)
            case Plan():
                return [type(part), *(shape(getattr(part, each.name), met) for each in fields(part))]
            case Mapping():
                return [shape(item, met) for item in part.items()]
            case tuple():
                return [shape(item, met) for item in part]
        return part

    def known_as(field: Field, met: dict[Field, Field]) -> Field:
        return met.get(field) or met.setdefault(field, stand_in(len(met), field.name, field.type))

    return [shape(plan, {}) for plan in plans]
