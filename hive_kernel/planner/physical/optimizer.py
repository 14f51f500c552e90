"""Physical optimizations. All but the first two are made only for large inputs, on which a user would miss them.

Narrowing         A scan or a join gives only the columns that the projection above it reads.
Filtered scans    A scan applies the WHERE clause above it, before it builds a frame.
Runtime filters   FROM sales JOIN stores ON ... WHERE city = 'Oslo' drops other stores' sales as they are scanned.
Late sorting      GROUP BY url HAVING count(*) > 1 LIMIT 10 filters the groups first, and picks the least ten of the
                  rest. Under a join, a sort or another aggregate, groups are not sorted at all; nor under a window
                  there whose values do not depend on the order of ties.
Top-N windows     rank() OVER (PARTITION BY city ORDER BY pay) ... WHERE r <= 3 sorts only the likely leaders.
Common subplans   An aggregate or a window that a statement holds twice, through a WITH query, is computed once.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache
from typing import TypeVar

from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Expr, Field, Literal
from hive_kernel.core.datatypes import DataType
from hive_kernel.planner.logical.estimates import Estimator, is_large
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Join,
    Plan,
    Scan,
    SharedInput,
    Sort,
    SortKey,
    Window,
    WindowCall,
    is_repeatable,
    references_of,
)
from hive_kernel.planner.physical.nodes import Exec, FilterExec, HashJoinExec, MaterializeExec, ScanExec, WindowExec
from hive_kernel.planner.physical.runtime_filters import runtime_filters
from hive_kernel.planner.physical.translation import ALL_IN_ORDER, ANY_ORDER, PhysicalPlanner, Required, project, sort

_Shared = TypeVar("_Shared", Aggregate, Window)


class OptimizingPlanner(PhysicalPlanner):
    """An operator may give fewer rows than its logical node, or another order, where the result cannot show it."""

    def __init__(self, plan: Plan, estimator: Estimator) -> None:
        super().__init__(plan, estimator)
        self._first_copies = _repeated_subplans(plan) if self._is_large else {}
        self._materialized: dict[tuple[Plan, Required], Exec] = {}

    def translate(self, node: Plan, required: Required = ALL_IN_ORDER) -> Exec:
        """Anew each time, since the operators depend on what is required."""
        return self._translate(node, required if self._is_large else ALL_IN_ORDER)

    def _project(self, source: Exec, outputs: Mapping[Field, Expr]) -> Exec:
        if isinstance(source, ScanExec | HashJoinExec):
            read = references_of(outputs.values())
            source = replace(source, outputs=tuple(filter(read.__contains__, source.outputs)))
        return project(source, outputs)

    def _join(self, node: Join, left: Exec, right: Exec) -> HashJoinExec:
        join = super()._join(node, left, right)
        return replace(join, runtime_filters=tuple(runtime_filters(join))) if self._is_large else join

    def _filter(self, node: Filter, required: Required) -> Exec:
        source, predicate = node.input, node.predicate
        if isinstance(source, Scan):
            return ScanExec(source, source.fields, predicate)
        if not (self._is_large and predicate.is_deterministic):
            return FilterExec(self.translate(source), predicate)
        if isinstance(source, Window) and (rank_limit := _rank_limit(source, predicate)):
            return FilterExec(WindowExec(self._window_input(source, required), source, rank_limit), predicate)
        if required.order and isinstance(source, Sort) and source.implied:
            return self.translate(replace(source, input=replace(node, input=source.input)))
        if required.order and isinstance(source, Aggregate) and (keys := _group_order(source)):
            return sort(FilterExec(self.translate(source, ANY_ORDER), predicate), keys, required.limit)
        return super()._filter(node, required)

    def _aggregate(self, node: Aggregate, required: Required) -> Exec:
        def grouped(first: Aggregate, required: Required) -> Exec:
            return self._hash_aggregate(first, sorts_groups=required.order, limit=required.limit)

        if required.order and required.limit is not None and (keys := _group_order(node)):
            return sort(self._once(node, Required(False, required.limit), grouped), keys, required.limit)
        return self._once(node, Required(required.order), grouped)

    def _window(self, node: Window, required: Required) -> Exec:
        def with_calls(first: Window, required: Required) -> Exec:
            return WindowExec(self._window_input(first, required), first)

        return self._once(node, Required(required.order), with_calls)

    def _window_input(self, node: Window, required: Required) -> Exec:
        shows_ties = required.order or not all(map(_ignores_order_of_ties, node.calls.values()))
        is_free = not shows_ties and all(each.is_deterministic for each in node.expressions())
        return self._plain(node.input, ANY_ORDER if is_free else ALL_IN_ORDER)

    def _once(self, node: _Shared, required: Required, translate: Callable[[_Shared, Required], Exec]) -> Exec:
        if not isinstance(first := self._first_copies.get(node), type(node)):
            return translate(node, required)
        if (key := (first, required)) not in self._materialized:
            self._materialized[key] = MaterializeExec(translate(first, required))
        return project(self._materialized[key], dict(zip(node.fields, first.fields, strict=True)))


def _ignores_order_of_ties(call: WindowCall) -> bool:
    """Sums of doubles do not, in their last digits."""
    name, (unit, start, end) = call.function.name, call.frame
    if name in ("rank", "dense_rank", "percent_rank", "cume_dist"):
        return True
    is_exact = all(each.type.is_numeric and not each.type.is_floating for each in call.arguments)
    return name in ("count", "sum", "avg", "min", "max") and is_exact and (unit == "range" or start is end is None)


def _group_order(node: Aggregate) -> tuple[SortKey, ...]:
    return () if node.grouping_sets else node.group_order


def _rank_limit(window: Window, predicate: Expr) -> int | None:
    """The worst rank that passes, if all that the window gives a row depends only on the rows before it."""
    are_ranks = all(call.function.name in ("row_number", "rank") for call in window.calls.values())
    if not (are_ranks and window.order_by and all(each.is_deterministic for each in window.expressions())):
        return None
    for condition in conjuncts(predicate):
        if condition.is_call("<", "<=", "=") and condition.operands[0] in window.calls:
            bound = condition.operands[1]
            if isinstance(bound, Literal) and bound.type.is_integral and (bound.column.value or 0) > 0:
                return int(bound.column.value)
    return None


def _repeated_subplans(plan: Plan) -> dict[Plan, Plan]:
    """Each large aggregate or window that gives the same rows as another, with the first of them."""
    nodes: list[Plan] = [node for node in plan.walk() if isinstance(node, Aggregate | Window) and node.fields]
    outlines = [_outline(node) for node in nodes]
    alike = (node for node, outline in zip(nodes, outlines, strict=True) if outlines.count(outline) > 1)
    if len(nodes := list(filter(_is_worth_sharing, alike))) < 2:
        return {}
    shapes = _shapes(nodes)
    pairs = zip(nodes, shapes, strict=True)
    return {node: nodes[shapes.index(shape)] for node, shape in pairs if shapes.count(shape) > 1}


def _outline(plan: Plan) -> list[str]:
    """Equal where the shapes are, and much quicker to find."""
    return [
        repr(node.predicate) if isinstance(node, Filter) else node.alias if isinstance(node, Scan) else ""
        for node in plan.walk()
    ]


def _is_worth_sharing(node: Plan) -> bool:
    return is_large(node) and is_repeatable(node) and not any(isinstance(below, SharedInput) for below in node.walk())


def _shapes(plans: Sequence[Plan]) -> list[object]:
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
