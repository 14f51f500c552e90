"""Subquery unnesting: each subquery in an expression becomes a join.

Decorrelation pulls the subquery's references to the outer query up into the join's condition:

Before:  (SELECT max(pay) FROM staff s WHERE s.team = t.id)
After:   SELECT team, max(pay) FROM staff GROUP BY team   joined ON team = t.id
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.expressions.building import (
    aggregate_of,
    all_of,
    call,
    conjuncts,
    keys_match,
    predicate,
    typed_arguments,
)
from hive_kernel.compute.expressions.nodes import Call, Expr, Field, Literal
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.registry import Kernel, ScalarFunction, WindowFunction
from hive_kernel.compute.functions.signatures import fixed
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN
from hive_kernel.core.errors import HiveError, OnError, UnsupportedError, pointing_at
from hive_kernel.core.versions import (
    CORRELATED_EXISTS_TAKES_AGGREGATES,
    CORRELATED_JOINS_AND_WINDOWS,
    EXISTS_KEEPS_ITS_LIMIT,
)
from hive_kernel.planner.logical.binding.binder import Binder, bind_query
from hive_kernel.planner.logical.binding.restrictions import subquery_errors, too_many_columns
from hive_kernel.planner.logical.binding.scope import Entry, Relation, Scope
from hive_kernel.planner.logical.binding.windows import WHOLE_PARTITION
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    AggregateCall,
    Filter,
    Generate,
    Join,
    Limit,
    Plan,
    Project,
    Sort,
    SortKey,
    Window,
    WindowCall,
    extended,
    in_creation_order,
    references_of,
)
from hive_kernel.sql import tree
from hive_kernel.sql.tree import JoinKind

_LIMIT_BUG = (
    "Here this LIMIT counts the rows for each outer row. A real Hive counts them for all together, which gives wrong"
    " answers."
)


class _Pending(NamedTuple):
    node: tree.Subquery
    operand: Expr | None
    relation: Relation
    binder: Binder
    errors: OnError[HiveError]

    def equality(self, value: Expr) -> list[Expr]:
        """The comparison that IN adds to EXISTS."""
        return [] if self.operand is None else [keys_match("=", self.operand, value, self.binder.context)]


class Subqueries:
    """A clause's subqueries. Each stands as a field until it is joined to the rows that need it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._pending: dict[Field, _Pending] = {}

    def add(self, node: tree.Subquery, operand: Expr | None, binder: Binder, *, is_selected: bool) -> Field:
        with (errors := subquery_errors(node, self._context.settings, is_selected=is_selected)):
            relation = bind_query(node.query, binder)
            if node.kind != "exists" and len(relation.fields) != 1:
                raise too_many_columns(node, self._context.settings)
        if node.kind == "exists" and not _free_fields(relation.plan):
            message = "Invalid SubQuery expression: For Exists/Not Exists operator SubQuery must be Correlated."
            binder.optimizer.need(HiveError(message, code=10250, span=node.span), self._context.settings)
        if node.kind == "any":
            assert operand is not None
            relation = _compared_with_any(operand, node.comparison, relation, self._context)
            node = replace(node, kind="scalar")
        field = Field("subquery", relation.fields[0].type if node.kind == "scalar" else BOOLEAN)
        self._pending[field] = _Pending(node, operand, relation, binder, errors)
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
        with pointing_at(subquery.node.span), subquery.errors:
            return plan, subquery, _decorrelate(relation.plan, relation.fields[0], plan, kind, self._context)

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
        unknown = Call(IN_IS_UNKNOWN, [*facts, predicate("isnull", subquery.operand)], BOOLEAN)
        counted = Aggregate(relation.plan, {}, dict(zip((rows, known), counts, strict=True)))
        inner = _decorrelate(Project(counted, {flag: unknown}), flag, plan, "scalar", context)
        return Join(plan, inner.plan, JoinKind.SINGLE, residual=all_of(inner.conditions)), inner.value


def _compared_with_any(operand: Expr, comparison: str, relation: Relation, context: Context) -> Relation:
    """`operand > ANY (...)` as one row, which compares it with the least value. A NULL might have been less."""
    (operand, value), _ = typed_arguments(built_ins()[comparison], [operand, *relation.fields], context)
    wanted = ("min" if ">" in comparison else "max", (value,)), ("count", ()), ("count", (value,))
    calls = [AggregateCall(*aggregate_of(name, arguments, context)) for name, arguments in wanted]
    extreme, rows, known = fields = [Field(each.function.name, each.type) for each in calls]
    unknown = predicate("and", call(">", [rows, known], context), Literal.of(BOOLEAN, None))
    found = predicate("or", call(comparison, [operand, extreme], context), unknown)
    answer, has_rows = Field("any", BOOLEAN), call(">", [rows, Literal.of(rows.type, 0)], context)
    totals = Aggregate(relation.plan, {}, dict(zip(fields, calls, strict=True)))
    return Relation(Project(totals, {answer: all_of([has_rows, found])}), Scope([Entry(None, answer.name, answer)]))


def _in_is_unknown(lists_null: Column, lists_any: Column, is_null: Column, *, context: Context) -> Column:
    if lists_null.values().any():
        context.notify(
            "The subquery gave a NULL, so NOT IN is never true, and IN is never false."
            " Add WHERE ... IS NOT NULL to the subquery, or use NOT EXISTS."
        )
    return Column.from_numpy(BOOLEAN, np.asarray(lists_null.values() | (lists_any.values() & is_null.values())))


IN_IS_UNKNOWN = ScalarFunction(
    name="in_is_unknown", typing=fixed([BOOLEAN] * 3, BOOLEAN, 3, variadic=False), kernel=Kernel(_in_is_unknown)
)


# Decorrelation.


class Decorrelated(NamedTuple):
    """A subquery's rows for an outer row are those of `plan` that meet `conditions`."""

    plan: Plan
    conditions: Sequence[Expr]
    value: Expr
    # Set for an aggregate with no GROUP BY, which has a row even where none matches: whether HAVING keeps it.
    present: Expr | None = None


def _decorrelate(plan: Plan, value: Expr, outer: Plan, kind: str, context: Context) -> Decorrelated:
    if not (free := _free_fields(plan)):
        return Decorrelated(plan, [], value)
    decorrelator = _Decorrelator(free, outer, context)
    top, having = plan, list[Expr]()
    while isinstance(top, Project | Filter | Sort) or _is_redundant(top, kind, having, context):
        if isinstance(top, Project):
            value, *having = (expression.substitute(top.outputs) for expression in (value, *having))
        elif isinstance(top, Filter):
            having += conjuncts(top.predicate)
        elif isinstance(top, Limit) and kind == "exists" and context.settings.has(EXISTS_KEEPS_ITS_LIMIT):
            context.notify(f"{_LIMIT_BUG} EXISTS needs no LIMIT.")
        (top,) = top.inputs
    if isinstance(top, Aggregate) and not top.keys:
        if kind == "exists" and not context.settings.has(CORRELATED_EXISTS_TAKES_AGGREGATES):
            message = "Invalid SubQuery expression: EXISTS cannot take a correlated aggregate with no GROUP BY"
            raise HiveError(message, code=10250, hint="An aggregate always gives a row. Write SELECT 1.")
        if kind == "in" and any(item.function.name == "count" and item.arguments for item in top.calls.values()):
            raise HiveError("Unsupported SubQuery Expression: IN cannot take a correlated count(x)", code=10249)
        totals = {field: _or_when_empty(field, item, context) for field, item in top.calls.items()}
        present = all_of(having).substitute(totals)
        present = predicate("nvl", present, Literal.of(BOOLEAN, False)) if having else present
        return Decorrelated(*decorrelator.pull(top), value.substitute(totals), present)
    inner, conditions = decorrelator.pull(Filter(top, all_of(having)) if having else top)
    if kind != "scalar" or (isinstance(value, Field) and value not in free):
        return Decorrelated(inner, conditions, value)
    found = Field("found", BOOLEAN)  # An outer row with no match gets NULL, whatever the expression.
    value = call("if", [found, value, Literal.of(value.type, None)], context)
    return Decorrelated(extended(inner, {found: Literal.of(BOOLEAN, True)}), conditions, value)


def _is_redundant(plan: Plan, kind: str, having: Sequence[Expr], context: Context) -> bool:
    """Whether this is a LIMIT or a window that makes no difference to the subquery, under these later conditions."""
    if isinstance(plan, Window):
        is_unused = kind == "exists" and references_of(having).isdisjoint(plan.calls)
        return is_unused and context.settings.has(CORRELATED_JOINS_AND_WINDOWS)
    if not (isinstance(plan, Limit) and plan.count > 0 and not plan.offset):
        return False
    return (kind == "exists" and not having) or _has_one_row(plan.input)


def _has_one_row(plan: Plan) -> bool:
    """At most, since HAVING may drop it."""
    if isinstance(plan, Project | Filter | Sort | Limit):
        return _has_one_row(plan.input)
    return isinstance(plan, Aggregate) and not plan.keys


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


class _Decorrelator:
    """Pulls correlated predicates up through a subquery's plan."""

    def __init__(self, free: frozenset[Field], outer: Plan, context: Context) -> None:
        self._free = free
        self._context = context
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
        if isinstance(plan, Limit):
            return self._pull_through_limit(plan)
        if isinstance(plan, Project | Generate | Sort | Aggregate) and not self._is_correlated(*plan.expressions()):
            inner, pulled = self.pull(plan.input)
            if isinstance(plan, Aggregate):
                return self._pull_through_groups(plan, inner, pulled)
            if isinstance(plan, Project):
                needed = in_creation_order(references_of(pulled) - self._free)
                return Project(inner, {**plan.outputs, **{field: field for field in needed}}), pulled
            return plan.with_inputs([inner]), pulled
        raise _cannot_decorrelate()

    def _is_correlated(self, *expressions: Expr) -> bool:
        return not self._free.isdisjoint(references_of(expressions))

    def _split(self, condition: Expr | None) -> tuple[list[Expr], list[Expr]]:
        parts = conjuncts(condition)
        return [p for p in parts if not self._is_correlated(p)], [p for p in parts if self._is_correlated(p)]

    def _pull_from_join(self, join: Join) -> tuple[Plan, list[Expr]]:
        (left, from_left), (right, from_right) = self.pull(join.left), self.pull(join.right)
        own, from_on = self._split(join.residual)
        if join.kind in (JoinKind.RIGHT, JoinKind.FULL):
            raise _cannot_decorrelate()
        pulled = from_right + from_on
        if pulled and join.kind is not JoinKind.INNER:  # These decide what matches, so they cannot wait.
            values, copies = self._outer_values(pulled)
            left, own = Join(left, values, JoinKind.INNER), [*own, all_of(pulled).substitute(copies)]
            pulled = _null_safe_equalities(copies)
        return replace(join, left=left, right=right, residual=all_of(own)), from_left + pulled

    def _pull_through_groups(self, groups: Aggregate, inner: Plan, pulled: list[Expr]) -> tuple[Plan, list[Expr]]:
        """Group by what the outer row is compared with too."""
        if groups.grouping_sets:
            raise _cannot_decorrelate()
        inner, keys, conditions = self._keyed(inner, pulled)
        return replace(groups, input=inner, keys={**groups.keys, **keys}), conditions

    def _pull_through_limit(self, limit: Limit) -> tuple[Plan, list[Expr]]:
        """Number the rows that each outer row gets, and keep those that the limit would."""
        rows, order, context = limit.input, tuple[SortKey, ...](), self._context
        if isinstance(rows, Sort):
            order, rows = rows.sort_by, rows.input
        if self._is_correlated(*(key.expression for key in order)):
            raise _cannot_decorrelate()
        context.notify(
            f"{_LIMIT_BUG} On a cluster, number the rows with row_number() OVER (PARTITION BY ...), and join."
        )
        inner, keys, conditions = self._keyed(*self.pull(rows))
        row_number = built_ins()["row_number"]
        assert isinstance(row_number, WindowFunction)
        numbering = WindowCall(row_number, *typed_arguments(row_number, [], context), WHOLE_PARTITION)
        number = Field("row_number", numbering.type)
        numbered = Window(extended(inner, keys), tuple(keys), order, {number: numbering})
        first, last = (Literal.of(BIGINT, each) for each in (limit.offset + 1, limit.offset + limit.count))
        return Filter(numbered, call("between", [number, first, last], context)), conditions

    def _keyed(self, inner: Plan, pulled: list[Expr]) -> tuple[Plan, dict[Field, Expr], list[Expr]]:
        """The rows, keys that are equal among those of one outer row, and the conditions in terms of those keys."""
        sides = [found for condition in pulled if (found := self._sides_of_equality(condition))]
        if len(sides) == len(pulled):
            keys = {Field("key", own.type): own for own, _ in sides}
            names = ["=" if condition.is_call("=") else "<=>" for condition in pulled]
            conditions = [predicate(name, key, side[1]) for name, key, side in zip(names, keys, sides, strict=True)]
            return inner, keys, conditions
        # Anything but equalities is tried against each distinct outer value, which then is a key.
        values, copies = self._outer_values(pulled)
        joined = Join(inner, values, JoinKind.INNER, residual=all_of(pulled).substitute(copies))
        return joined, {copy: copy for copy in copies.values()}, _null_safe_equalities(copies)

    def _outer_values(self, conditions: Sequence[Expr]) -> tuple[Plan, dict[Field, Field]]:
        """The distinct values of the outer columns in these conditions, and the field that holds each."""
        used = in_creation_order(references_of(conditions) & self._free)
        if not self._outer.field_set.issuperset(used):
            raise _cannot_decorrelate()
        copies = {field: Field(field.name, field.type) for field in used}
        return Aggregate(self._outer, {copy: field for field, copy in copies.items()}), copies

    def _sides_of_equality(self, condition: Expr) -> tuple[Expr, Expr] | None:
        """The subquery's side and the outer query's."""
        if condition.is_call("=", "<=>"):
            for own, outer in (condition.operands, condition.operands[::-1]):
                if not self._is_correlated(own) and outer.references <= self._free:
                    return own, outer
        return None


def _null_safe_equalities(copies: Mapping[Field, Field]) -> list[Expr]:
    return [predicate("<=>", copy, field) for field, copy in copies.items()]


def _cannot_decorrelate() -> UnsupportedError:
    hint = "Name the outer query's columns in the subquery's own WHERE, with no UNION over it; or join."
    return UnsupportedError("This subquery cannot be turned into a join", hint=hint)
