"""Eager aggregation: group a join's large side by its keys first, where that leaves few rows to join.

Before:  SELECT c.name, sum(s.price) FROM sales s JOIN customers c ON s.customer = c.id GROUP BY c.name
After:   SELECT c.name, sum(s.total) FROM (SELECT customer, sum(price) total FROM sales GROUP BY customer) s JOIN ...
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from hive_kernel.compute.expressions.building import aggregate_of
from hive_kernel.compute.expressions.nodes import Cast, Expr, Field
from hive_kernel.core.datatypes import DATE, STRING
from hive_kernel.core.tuning import tuning
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    AggregateCall,
    Join,
    Plan,
    Project,
    in_creation_order,
    references_of,
)
from hive_kernel.planner.logical.rollup import rolled_up
from hive_kernel.sql.tree import JoinKind

_MIN_ROWS_PER_GROUP = 4
_MIN_SHARE_JOINED = 0.5  # A join that drops more rows is better done first.


def aggregate_before_joins(plan: Plan, estimator: Estimator) -> Plan:
    def rewrite(node: Plan) -> Plan:
        if isinstance(node, Aggregate) and (join := _inner_join_under(node)):
            estimator.sample(plan)
            node = _in_two_steps(node, join, estimator) or node
        return node.map_inputs(rewrite)

    return rewrite(plan)


def _inner_join_under(node: Aggregate) -> Join | None:
    source = node.input
    while isinstance(source, Project) and all(field is value for field, value in source.outputs.items()):
        source = source.input
    return source if isinstance(source, Join) and source.kind is JoinKind.INNER else None


def _in_two_steps(node: Aggregate, join: Join, estimator: Estimator) -> Aggregate | None:
    large = max(join.inputs, key=estimator.rows)
    rows = estimator.rows(large)
    if rows < tuning.batch_rows or estimator.rows(join) < _MIN_SHARE_JOINED * rows:
        return None
    arguments = [argument for call in node.calls.values() for argument in call.arguments]
    keys = in_creation_order(references_of([*node.keys.values(), *join.expressions()]) & large.field_set)
    if not (references_of(arguments) <= large.field_set and all(map(_is_exact_arithmetic, arguments))):
        return None
    if not (keys and all(key.type.is_integral or key.type in (DATE, STRING) for key in keys)):
        return None  # Equal values of other types, such as 0.0 and -0.0, can still differ to a function.
    parts: dict[AggregateCall, Field] = {}

    def part_of(wanted: AggregateCall, name: str) -> Field:
        part = AggregateCall(*aggregate_of(name, wanted.arguments, estimator.context))
        return parts.setdefault(part, Field(name, part.type))

    calls = {}
    for field, wanted in node.calls.items():
        if (call := rolled_up(wanted, partial(part_of, wanted), estimator.context)) is None:
            return None
        calls[field] = call._replace(type=wanted.type)
    grouped = Aggregate(large, {key: key for key in keys}, {field: part for part, field in parts.items()})
    if estimator.rows(grouped) * _MIN_ROWS_PER_GROUP > rows:
        return None
    return replace(node, input=join.map_inputs(lambda side: grouped if side is large else side), calls=calls)


def _is_exact_arithmetic(argument: Expr) -> bool:
    """Its sums do not depend on their order, and it cannot fail on a row that the join would have dropped."""
    return all(
        part.type.is_numeric
        and not part.type.is_floating
        and (not part.operands or isinstance(part, Cast) or part.is_call("+", "-", "*", "/", "coalesce"))
        for part in argument.walk()
    )
