"""Eager aggregation: group a join's large side by its keys first, where that leaves few rows to join.

Before:  SELECT c.name, sum(s.price) FROM sales s JOIN customers c ON s.customer = c.id GROUP BY c.name
After:   SELECT c.name, sum(s.total) FROM (SELECT customer, sum(price) total FROM sales GROUP BY customer) s JOIN ...
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hive_kernel.compute.expressions.building import aggregate_of
from hive_kernel.compute.expressions.nodes import Call, Cast, Expr, Field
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
    summed = [value for call in node.calls.values() for value in _values_of(call)]
    if not (references_of(summed) <= large.field_set and all(map(_is_exact_arithmetic, summed))):
        return None
    tests = [test for call in node.calls.values() for test in _tests_of(call)]
    keys = in_creation_order(references_of([*node.keys.values(), *join.expressions(), *tests]) & large.field_set)
    if not (keys and all(key.type.is_integral or key.type in (DATE, STRING) for key in keys)):
        return None  # Equal values of other types, such as 0.0 and -0.0, can still differ to a function.
    parts: dict[AggregateCall, Field] = {}

    def stored(name: str, arguments: Sequence[Expr]) -> Field:
        part = AggregateCall(*aggregate_of(name, arguments, estimator.context))
        return parts.setdefault(part, Field(name, part.type))

    def part_of(wanted: AggregateCall, name: str) -> Expr:
        """All the rows of a group take one branch of a CASE, since what it tests is among the keys."""
        if not (choice := _choice_in(wanted)):
            return stored(name, wanted.arguments)
        operands = [each if _is_test(choice, at) else stored(name, [each]) for at, each in enumerate(choice.operands)]
        return Call(choice.function, operands, operands[-1].type)

    calls = {}
    for field, wanted in node.calls.items():
        if (call := rolled_up(wanted, partial(part_of, wanted), estimator.context)) is None:
            return None
        calls[field] = call._replace(type=wanted.type)
    grouped = Aggregate(large, {key: key for key in keys}, {field: part for part, field in parts.items()})
    if estimator.rows(grouped) * _MIN_ROWS_PER_GROUP > rows:
        return None
    return replace(node, input=join.map_inputs(lambda side: grouped if side is large else side), calls=calls)


def _choice_in(call: AggregateCall) -> Call | None:
    """The CASE or IF of a pivot, as in sum(CASE WHEN d.name = 'Monday' THEN s.price END)."""
    choice = call.arguments[0] if len(call.arguments) == 1 else None
    return choice if isinstance(choice, Call) and choice.is_call("when", "if") else None


def _is_test(choice: Call, position: int) -> bool:
    return position % 2 == 0 and position < len(choice.operands) - 1


def _tests_of(call: AggregateCall) -> list[Expr]:
    choice = _choice_in(call)
    return [each for at, each in enumerate(choice.operands) if _is_test(choice, at)] if choice else []


def _values_of(call: AggregateCall) -> Sequence[Expr]:
    choice = _choice_in(call)
    return [each for at, each in enumerate(choice.operands) if not _is_test(choice, at)] if choice else call.arguments


def _is_exact_arithmetic(argument: Expr) -> bool:
    """Its sums do not depend on their order, and it cannot fail on a row that the join would have dropped."""
    return all(
        part.type.is_numeric
        and not part.type.is_floating
        and (not part.operands or isinstance(part, Cast) or part.is_call("+", "-", "*", "/", "coalesce"))
        and not (part.is_call("/") and part.operands[1].references)
        for part in argument.walk()
    )
