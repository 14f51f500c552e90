"""Pulling a subquery's references to the outer query up and out, so that they become a join's condition.

(SELECT max(pay) FROM staff s WHERE s.team = t.id)
becomes   SELECT team, max(pay) FROM staff GROUP BY team   joined ON team = t.id
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.context import Context
from hive_kernel.datatypes import BOOLEAN
from hive_kernel.errors import HiveError, UnsupportedError
from hive_kernel.expressions.building import all_of, call, conjuncts, predicate
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.planner.plan import (
    Aggregate,
    AggregateCall,
    Arrange,
    Filter,
    Generate,
    Join,
    Limit,
    Plan,
    Project,
    Window,
    extended,
    in_order_made,
    references_of,
)
from hive_kernel.syntax.tree import JoinKind


class Decorrelated(NamedTuple):
    """A subquery's rows for an outer row are those of `plan` that meet `conditions`."""

    plan: Plan
    conditions: Sequence[Expr]
    value: Expr
    # Set for an aggregate with no GROUP BY, which has a row even where none matches: whether HAVING keeps it.
    present: Expr | None = None


def decorrelate(plan: Plan, value: Expr, outer: Plan, kind: str, context: Context) -> Decorrelated:
    if not (free := _free_fields(plan)):
        return Decorrelated(plan, [], value)
    puller = _Puller(free, outer)
    top, having = plan, list[Expr]()
    while isinstance(top, Project | Filter | Arrange) or _keeps_a_row(top, kind):
        if isinstance(top, Project):
            value, *having = (expression.substitute(top.outputs) for expression in (value, *having))
        elif isinstance(top, Filter):
            having += conjuncts(top.predicate)
        (top,) = top.inputs
    if isinstance(top, Aggregate) and not top.keys:
        if kind == "in" and any(item.function.name == "count" and item.arguments for item in top.calls.values()):
            raise HiveError("Unsupported SubQuery Expression: IN cannot take a correlated count(x)", code=10249)
        totals = {field: _or_when_empty(field, item, context) for field, item in top.calls.items()}
        present = all_of(having).substitute(totals)
        present = predicate("nvl", present, Literal.of(BOOLEAN, False)) if having else present
        return Decorrelated(*puller.pull(top), value.substitute(totals), present)
    inner, conditions = puller.pull(Filter(top, all_of(having)) if having else top)
    if kind != "scalar" or (isinstance(value, Field) and value not in free):
        return Decorrelated(inner, conditions, value)
    found = Field("found", BOOLEAN)  # An outer row with no match gets NULL, whatever the expression.
    value = call("if", [found, value, Literal.of(value.type, None)], context)
    return Decorrelated(extended(inner, {found: Literal.of(BOOLEAN, True)}), conditions, value)


def _keeps_a_row(plan: Plan, kind: str) -> bool:
    """Whether this is a LIMIT that makes no difference."""
    return isinstance(plan, Limit) and kind == "exists" and plan.count > 0 and not plan.offset


def _free_fields(plan: Plan) -> frozenset[Field]:
    """The fields that some node uses and that its inputs do not give."""
    free: set[Field] = set()
    for node in plan.walk():
        free |= references_of(node.expressions()).difference(*(source.field_set for source in node.inputs))
    return frozenset(free)


def _or_when_empty(field: Field, aggregate: AggregateCall, context: Context) -> Expr:
    """An aggregate's field, with the value that it has for no rows, such as count's 0, in place of NULL."""
    arguments = [
        item.column.slice(0, 0) if isinstance(item, Literal) else Column.of(item.type, [])
        for item in aggregate.arguments
    ]
    empty = aggregate.function.kernel(Groups.single(0), *arguments, returns=aggregate.type, context=context)
    return field if empty.has_nulls else call("coalesce", [field, Literal(empty)], context)


class _Puller:
    def __init__(self, free: frozenset[Field], outer: Plan) -> None:
        self._free = free
        self._outer = outer

    def pull(self, plan: Plan) -> tuple[Plan, list[Expr]]:
        """The plan without its correlated conditions, and those conditions, over fields that it gives."""
        if not _free_fields(plan):
            return plan, []
        if isinstance(plan, Filter):
            inner, pulled = self.pull(plan.input)
            own, correlated = self._split(plan.predicate)
            return Filter(inner, all_of(own)) if own else inner, pulled + correlated
        if isinstance(plan, Join):
            return self._pull_from_join(plan)
        if any(isinstance(node, Window) and _free_fields(node) for node in plan.walk()):
            message = "Unsupported SubQuery Expression: Correlated Sub Queries cannot contain Windowing clauses"
            raise HiveError(message, code=10249)
        if isinstance(plan, Project | Generate | Arrange | Aggregate) and not self._is_correlated(*plan.expressions()):
            inner, pulled = self.pull(plan.input)
            if isinstance(plan, Aggregate):
                return self._pull_through_groups(plan, inner, pulled)
            if isinstance(plan, Project):
                needed = in_order_made(references_of(pulled) - self._free)
                return Project(inner, {**plan.outputs, **{field: field for field in needed}}), pulled
            return plan.with_inputs([inner]), pulled
        raise _too_deep()

    def _is_correlated(self, *expressions: Expr) -> bool:
        return not self._free.isdisjoint(references_of(expressions))

    def _split(self, condition: Expr | None) -> tuple[list[Expr], list[Expr]]:
        parts = conjuncts(condition)
        return [p for p in parts if not self._is_correlated(p)], [p for p in parts if self._is_correlated(p)]

    def _pull_from_join(self, join: Join) -> tuple[Plan, list[Expr]]:
        (left, from_left), (right, from_right) = self.pull(join.left), self.pull(join.right)
        own, from_on = self._split(join.residual)
        if join.kind in (JoinKind.RIGHT, JoinKind.FULL):
            raise _too_deep()
        pulled = from_right + from_on
        if pulled and join.kind is not JoinKind.INNER:  # These decide what matches, so they cannot wait.
            values, copies = self._outer_values(pulled)
            left, own = Join(left, values, JoinKind.INNER), [*own, all_of(pulled).substitute(copies)]
            pulled = _same_as(copies)
        return replace(join, left=left, right=right, residual=all_of(own)), from_left + pulled

    def _pull_through_groups(self, groups: Aggregate, inner: Plan, pulled: list[Expr]) -> tuple[Plan, list[Expr]]:
        """Group by what the outer row is compared with too."""
        if groups.grouping_sets:
            raise _too_deep()
        sides = [found for condition in pulled if (found := self._sides_of_equality(condition))]
        if len(sides) == len(pulled):
            keys = {Field("key", own.type): own for own, _ in sides}
            names = ["=" if condition.is_call("=") else "<=>" for condition in pulled]
            conditions = [predicate(name, key, side[1]) for name, key, side in zip(names, keys, sides, strict=True)]
            return replace(groups, input=inner, keys={**groups.keys, **keys}), conditions
        # Anything but equalities is tried against each distinct outer value, which then is a key.
        values, copies = self._outer_values(pulled)
        joined = Join(inner, values, JoinKind.INNER, residual=all_of(pulled).substitute(copies))
        keys = {**groups.keys, **{copy: copy for copy in copies.values()}}
        return replace(groups, input=joined, keys=keys), _same_as(copies)

    def _outer_values(self, conditions: Sequence[Expr]) -> tuple[Plan, dict[Field, Field]]:
        """The distinct values of the outer columns in these conditions, and the field that holds each."""
        used = in_order_made(references_of(conditions) & self._free)
        if not self._outer.field_set.issuperset(used):
            raise _too_deep()
        copies = {field: Field(field.name, field.type) for field in used}
        return Aggregate(self._outer, {copy: field for field, copy in copies.items()}), copies

    def _sides_of_equality(self, condition: Expr) -> tuple[Expr, Expr] | None:
        """The subquery's side and the outer query's."""
        if condition.is_call("=", "<=>"):
            for own, outer in (condition.operands, condition.operands[::-1]):
                if not self._is_correlated(own) and outer.references <= self._free:
                    return own, outer
        return None


def _same_as(copies: Mapping[Field, Field]) -> list[Expr]:
    return [predicate("<=>", copy, field) for field, copy in copies.items()]


def _too_deep() -> UnsupportedError:
    hint = "Name the outer query's columns in the subquery's own WHERE, with no LIMIT or UNION over it; or join."
    return UnsupportedError("This subquery cannot be turned into a join", hint=hint)
