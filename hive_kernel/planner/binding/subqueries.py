"""Subqueries in expressions, each of which becomes a join."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.datatypes import BOOLEAN
from hive_kernel.errors import HiveError, pointing_at
from hive_kernel.expressions.building import aggregate_of, all_of, call, conjuncts, keys_match, predicate
from hive_kernel.expressions.nodes import Call, Expr, Field, Literal
from hive_kernel.functions.kinds import Kernel, ScalarFunction
from hive_kernel.functions.signatures import fixed
from hive_kernel.planner.binding.binder import Binder, bind_query
from hive_kernel.planner.binding.correlation import Decorrelated, decorrelate
from hive_kernel.planner.binding.scope import Relation
from hive_kernel.planner.plan import Aggregate, AggregateCall, Filter, Join, Plan, Project, extended
from hive_kernel.syntax import tree
from hive_kernel.syntax.tree import JoinKind


class _Pending(NamedTuple):
    node: tree.Subquery
    operand: Expr | None
    relation: Relation
    binder: Binder

    def equality(self, value: Expr) -> list[Expr]:
        """What IN asks of a row beyond its being there."""
        return [] if self.operand is None else [keys_match("=", self.operand, value, self.binder.context)]


class Subqueries:
    """A clause's subqueries. Each stands as a field until it is joined to the rows that need it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._pending: dict[Field, _Pending] = {}

    def add(self, node: tree.Subquery, operand: Expr | None, binder: Binder) -> Field:
        relation = bind_query(node.query, binder)
        if node.kind != "exists" and len(relation.fields) != 1:
            raise HiveError("Invalid SubQuery expression: SubQuery can contain only 1 item in Select List")
        field = Field("subquery", relation.fields[0].type if node.kind == "scalar" else BOOLEAN)
        self._pending[field] = _Pending(node, operand, relation, binder)
        return field

    def joined_to(self, plan: Plan, expressions: Iterable[Expr]) -> Plan:
        """`plan` with the value of each subquery that the expressions hold."""
        if not self._pending:
            return plan
        needed = {field for expression in expressions for field in expression.references}
        for field in [field for field in self._pending if field in needed]:
            plan, subquery, inner = self._take(field, plan)
            plan, value = self._value(plan, subquery, inner)
            plan = extended(plan, {field: value})
        return plan

    def filtered(self, plan: Plan, condition: Expr) -> Plan:
        """`plan`'s rows where the condition holds. EXISTS and IN that stand alone are semi or anti joins."""
        parts = conjuncts(condition)
        plain = [part for part in parts if part.references.isdisjoint(self._pending)]
        with_subqueries = [part for part in parts if not part.references.isdisjoint(self._pending)]
        plan = Filter(plan, all_of(plain)) if plain else plan
        for part in with_subqueries:
            tested = part.operands[0] if (negated := part.is_call("not")) else part
            if isinstance(tested, Field) and self._pending[tested].node.kind != "scalar":
                plan = self._semi_join(*self._take(tested, plan), negated)
            else:
                plan = Filter(self.joined_to(plan, [part]), part)
        return plan

    def _take(self, field: Field, plan: Plan) -> tuple[Plan, _Pending, Decorrelated]:
        subquery = self._pending.pop(field)
        plan = self.joined_to(plan, [subquery.operand] if subquery.operand else [])
        relation, kind = subquery.relation, subquery.node.kind
        with pointing_at(subquery.node.span):
            return plan, subquery, decorrelate(relation.plan, relation.fields[0], plan, kind, self._context)

    def _semi_join(self, plan: Plan, subquery: _Pending, inner: Decorrelated, negated: bool) -> Plan:
        if inner.present is not None:
            plan, value = self._value(plan, subquery, inner)
            return Filter(plan, predicate("not", value) if negated else value)
        condition = all_of([*inner.conditions, *subquery.equality(inner.value)])
        plan = Join(plan, inner.plan, JoinKind.ANTI if negated else JoinKind.SEMI, residual=condition, of_subquery=True)
        if negated and subquery.operand is not None:
            plan, unknown = self._unknown(plan, subquery)
            plan = Filter(plan, predicate("not", unknown))
        return plan

    def _value(self, plan: Plan, subquery: _Pending, inner: Decorrelated) -> tuple[Plan, Expr]:
        kind, null = subquery.node.kind, Literal.of(BOOLEAN, None)
        if kind == "scalar" or inner.present is not None:
            plan = Join(plan, inner.plan, JoinKind.SINGLE, residual=all_of(inner.conditions))
            present = inner.present or Literal.of(BOOLEAN, True)
            if kind != "scalar":
                return plan, all_of([present, *subquery.equality(inner.value)])
            missing = Literal.of(inner.value.type, None)
            return plan, call("if", [present, inner.value, missing], self._context) if conjuncts(
                present
            ) else inner.value
        matched = Field("matched", BOOLEAN)
        condition = all_of([*inner.conditions, *subquery.equality(inner.value)])
        plan = Join(plan, inner.plan, JoinKind.MARK, residual=condition, mark=matched)
        if kind == "exists":
            return plan, matched
        plan, unknown = self._unknown(plan, subquery)
        return plan, predicate("or", matched, predicate("and", unknown, null))

    def _unknown(self, plan: Plan, subquery: _Pending) -> tuple[Plan, Expr]:
        """Whether IN is NULL for a row that matches nothing: a NULL on either side might have matched."""
        assert subquery.operand is not None
        context = self._context
        relation = bind_query(subquery.node.query, replace(subquery.binder, mentions=None))
        counted_values: list[Sequence[Expr]] = [[], relation.fields]
        counts = [AggregateCall(*aggregate_of("count", items, context)) for items in counted_values]
        rows, known = (Field("count", count.type) for count in counts)
        flag = Field("unknown", BOOLEAN)
        facts = call(">", [rows, known], context), call(">", [rows, Literal.of(rows.type, 0)], context)
        unknown = Call(_NULL_IN_THE_WAY, [*facts, predicate("isnull", subquery.operand)], BOOLEAN)
        counted = Aggregate(relation.plan, {}, dict(zip((rows, known), counts, strict=True)))
        inner = decorrelate(Project(counted, {flag: unknown}), flag, plan, "scalar", context)
        return Join(plan, inner.plan, JoinKind.SINGLE, residual=all_of(inner.conditions)), inner.value


def _null_in_the_way(lists_null: Column, lists_any: Column, is_null: Column, *, context: Context) -> Column:
    if lists_null.values().any():
        context.notify(
            "The subquery gave a NULL, so NOT IN is never true, and IN is never false."
            " Add WHERE ... IS NOT NULL to the subquery, or use NOT EXISTS."
        )
    return Column.from_numpy(BOOLEAN, np.asarray(lists_null.values() | (lists_any.values() & is_null.values())))


_NULL_IN_THE_WAY = ScalarFunction(
    name="null_in_the_way", typing=fixed([BOOLEAN] * 3, BOOLEAN, 3, variadic=False), kernel=Kernel(_null_in_the_way)
)
