"""Physical optimizations. All but the first two are made only for large inputs, on which a user would miss them.

Narrowing         A scan or a join gives only the columns that the projection above it reads.
Filtered scans    A scan applies the WHERE clause above it, before it builds a frame.
Runtime filters   FROM sales JOIN stores ON ... WHERE city = 'Oslo' drops other stores' sales as they are scanned.
Late sorting      GROUP BY url HAVING count(*) > 1 LIMIT 10 filters the groups first, and picks the least ten of the
                  rest. Under a join, a sort or another aggregate, groups are not sorted at all.
Top-N windows     rank() OVER (PARTITION BY city ORDER BY pay) ... WHERE r <= 3 sorts only the likely leaders.
Common subplans   An aggregate that a statement holds twice, through a WITH query, is computed once.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache

from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Cast, Expr, Field, Literal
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
    is_repeatable,
    references_of,
)
from hive_kernel.planner.physical.nodes import (
    Exec,
    FilterExec,
    HashAggregateExec,
    HashJoinExec,
    MaterializeExec,
    ProjectExec,
    RuntimeFilter,
    ScanExec,
    Side,
    UnionExec,
    WindowExec,
)
from hive_kernel.planner.physical.translation import ALL_IN_ORDER, ANY_ORDER, PhysicalPlanner, Required, project, sort
from hive_kernel.sql.tree import JoinKind


class OptimizingPlanner(PhysicalPlanner):
    """An operator may give fewer rows than its logical node, or another order, where the result cannot show it."""

    def __init__(self, plan: Plan, estimator: Estimator) -> None:
        super().__init__(plan, estimator)
        self._first_copies = _repeated_aggregates(plan) if self._is_large else {}
        self._materialized: dict[tuple[Aggregate, bool, int | None], Exec] = {}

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
        return replace(join, runtime_filters=tuple(_runtime_filters(join))) if self._is_large else join

    def _filter(self, node: Filter, required: Required) -> Exec:
        source, predicate = node.input, node.predicate
        if isinstance(source, Scan):
            return ScanExec(source, source.fields, predicate)
        if not (self._is_large and predicate.is_deterministic):
            return FilterExec(self.translate(source), predicate)
        if isinstance(source, Window):
            return FilterExec(WindowExec(self._plain(source.input), source, _rank_limit(source, predicate)), predicate)
        if required.order and isinstance(source, Sort) and source.implied:
            return self.translate(replace(source, input=replace(node, input=source.input)))
        if required.order and isinstance(source, Aggregate) and (keys := _group_order(source)):
            return sort(FilterExec(self.translate(source, ANY_ORDER), predicate), keys, required.limit)
        return super()._filter(node, required)

    def _aggregate(self, node: Aggregate, required: Required) -> Exec:
        if required.order and required.limit is not None and (keys := _group_order(node)):
            return sort(self._once(node, sorts_groups=False, limit=required.limit), keys, required.limit)
        return self._once(node, sorts_groups=required.order, limit=None)

    def _once(self, node: Aggregate, *, sorts_groups: bool, limit: int | None) -> Exec:
        if (first := self._first_copies.get(node)) is None:
            return self._hash_aggregate(node, sorts_groups=sorts_groups, limit=limit)
        if (key := (first, sorts_groups, limit)) not in self._materialized:
            self._materialized[key] = MaterializeExec(
                self._hash_aggregate(first, sorts_groups=sorts_groups, limit=limit)
            )
        return project(self._materialized[key], dict(zip(node.fields, first.fields, strict=True)))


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


def _runtime_filters(node: HashJoinExec) -> Iterator[RuntimeFilter]:
    side = node.build_side.other
    for number, key in enumerate(() if node.join.preserves[side] else node.join.keys):
        for field in () if key.null_safe else _scanned_as(node.inputs[side], (key.left, key.right)[side]):
            yield RuntimeFilter(number, field)


def _scanned_as(operator: Exec, key: Expr) -> list[Field]:
    """The columns of large tables that become this key, with nothing between that looks across rows."""
    if isinstance(key, Cast) and _widens_integer(key):
        key = key.operands[0]
    if not isinstance(key, Field) or key not in operator.fields:
        return []
    match operator:
        case ScanExec():
            is_deterministic = operator.predicate is None or operator.predicate.is_deterministic
            return [key] if is_deterministic and is_large(operator.scan) else []
        case FilterExec() if operator.predicate.is_deterministic:
            return _scanned_as(operator.input, key)
        case ProjectExec() if all(value.is_deterministic for value in operator.outputs.values()):
            return _scanned_as(operator.input, operator.outputs[key])
        case UnionExec():
            return [field for branch in operator.branches for field in _scanned_as(branch, key)]
        case HashAggregateExec() if key in operator.keys and not operator.grouping_sets:
            return _scanned_as(operator.input, key)
        case HashJoinExec() if operator.join.kind is JoinKind.INNER:
            return _scanned_as(operator.left, key) + _scanned_as(operator.right, key)
        case HashJoinExec() if not operator.join.preserves[Side.RIGHT]:
            return _scanned_as(operator.left, key)
    return []


def _widens_integer(cast: Cast) -> bool:
    source, target = cast.operands[0].type, cast.type
    return source.is_integral and target.is_integral and source.arrow.bit_width <= target.arrow.bit_width


def _repeated_aggregates(plan: Plan) -> dict[Aggregate, Aggregate]:
    """Each large aggregate that gives the same rows as another, with the first of them."""
    aggregates = [node for node in plan.walk() if isinstance(node, Aggregate) and node.fields]
    outlines = [_outline(node) for node in aggregates]
    alike = (node for node, outline in zip(aggregates, outlines, strict=True) if outlines.count(outline) > 1)
    if len(aggregates := list(filter(_is_worth_sharing, alike))) < 2:
        return {}
    shapes = _shapes(aggregates)
    pairs = zip(aggregates, shapes, strict=True)
    return {node: aggregates[shapes.index(shape)] for node, shape in pairs if shapes.count(shape) > 1}


def _outline(plan: Plan) -> list[str]:
    """Equal where the shapes are, and much quicker to find."""
    return [
        repr(node.predicate) if isinstance(node, Filter) else node.alias if isinstance(node, Scan) else ""
        for node in plan.walk()
    ]


def _is_worth_sharing(node: Aggregate) -> bool:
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
