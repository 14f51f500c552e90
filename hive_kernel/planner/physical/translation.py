"""The operators for each logical node, with no optimization. EXPLAIN ANALYZE runs these.

Aggregate(keys: upper(city), calls: sum(pay))   becomes   HashAggregateExec(ProjectExec(upper(city), pay))
Sort(by pay, on 3 reducers)                     becomes   SortExec(by reducer and pay, RepartitionExec)
Join(a large table, a small one)                becomes   HashJoinExec, whose build side is the small one
Sort(by pay, limit 10)                          becomes   TopNExec
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.tuning import tuning
from hive_kernel.planner.logical.estimates import Estimator, is_large
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Generate,
    Join,
    Limit,
    MultiInsert,
    Plan,
    Project,
    Scan,
    SharedInput,
    Sink,
    Sort,
    SortKey,
    Transform,
    Union,
    Values,
    Window,
    field_for,
)
from hive_kernel.planner.physical.nodes import (
    REDUCER,
    Exec,
    FilterExec,
    GenerateExec,
    HashAggregateExec,
    HashJoinExec,
    LimitExec,
    MaterializeExec,
    ProjectExec,
    RepartitionExec,
    ScanExec,
    Side,
    SortExec,
    TopNExec,
    TransformExec,
    UnionExec,
    ValuesExec,
    WindowExec,
)


class Required(NamedTuple):
    """What the operators above need of a node's rows."""

    order: bool = True  # Not where they are going to be sorted, grouped or joined.
    limit: int | None = None  # Only so many of the first.


ALL_IN_ORDER, ANY_ORDER = Required(), Required(order=False)


class PhysicalPlanner:
    """Translates the nodes of one plan, each once. Every operator gives exactly its logical node's rows."""

    def __init__(self, plan: Plan, estimator: Estimator) -> None:
        self._plan, self._estimator = plan, estimator
        self._translated: dict[Plan, Exec] = {}
        self._shared_input: Exec | None = None

    def translate(self, node: Plan, required: Required = ALL_IN_ORDER) -> Exec:
        if (operator := self._translated.get(node)) is None:
            operator = self._translated[node] = self._translate(node, required)
        return operator

    def _translate(self, node: Plan, required: Required) -> Exec:
        match node:
            case Project():
                source = self.translate(node.input, required)
                carried = {REDUCER: REDUCER} if REDUCER in source.fields else {}
                return self._project(source, {**node.outputs, **carried})
            case Scan():
                return ScanExec(node, node.fields)
            case Sink():
                return self.translate(node.input)
            case Filter():
                return self._filter(node, required)
            case Values():
                return ValuesExec(node)
            case Join():
                return self._join(node, self._plain(node.left, ANY_ORDER), self._plain(node.right, ANY_ORDER))
            case Aggregate():
                return self._aggregate(node, required)
            case Sort():
                return self._sort(node)
            case Limit():
                source = self._plain(node.input, Required(limit=node.offset + node.count))
                return LimitExec(source, node.count, node.offset)
            case Window():
                return self._window(node, required)
            case Generate():
                return GenerateExec(self.translate(node.input), node)
            case Transform():
                source = self.translate(node.input)
                on_reducers = REDUCER in source.fields
                return TransformExec(source, replace(node, task=node.task or (REDUCER if on_reducers else None)))
            case Union():
                return UnionExec(tuple(self._union_branch(node, branch, required) for branch in node.branches))
        assert isinstance(node, SharedInput) and isinstance(self._plan, MultiInsert)
        self._shared_input = self._shared_input or MaterializeExec(self.translate(self._plan.source))
        return select(self._shared_input, node.columns)

    def _plain(self, node: Plan, required: Required = ALL_IN_ORDER) -> Exec:
        """Without the reducer, for an operator that starts a new shuffle."""
        operator = self.translate(node, required)
        return select(operator, node.fields) if REDUCER in operator.fields else operator

    def _filter(self, node: Filter, required: Required) -> Exec:
        return FilterExec(self.translate(node.input, Required(required.order)), node.predicate)

    def _join(self, node: Join, left: Exec, right: Exec) -> HashJoinExec:
        return HashJoinExec(left, right, node, self._build_side(node), node.fields)

    def _window(self, node: Window, required: Required) -> Exec:
        return WindowExec(self._plain(node.input), node)

    def _build_side(self, node: Join) -> Side:
        if not self._is_large:
            return Side.RIGHT
        self._estimator.sample(self._plan)
        return Side.LEFT if self._estimator.rows(node.left) < self._estimator.rows(node.right) else Side.RIGHT

    def _project(self, source: Exec, outputs: Mapping[Field, Expr]) -> Exec:
        return project(source, outputs)

    @cached_property
    def _is_large(self) -> bool:
        return is_large(self._plan)

    def _aggregate(self, node: Aggregate, required: Required) -> Exec:
        return self._hash_aggregate(node)

    def _hash_aggregate(self, node: Aggregate, *, sorts_groups: bool = True, limit: int | None = None) -> Exec:
        if sorts_groups and node.nulls_last and node.keys:
            return sort(self._hash_aggregate(node, sorts_groups=False, limit=limit), node.group_order, None)
        inputs = dict(node.keys)
        shared: dict[Expr, Field] = {}

        def input_for(argument: Expr) -> Field:
            field = field_for(argument, "argument")
            field = shared.setdefault(argument, field) if argument.is_deterministic else field
            inputs[field] = argument
            return field

        calls = {
            field: call._replace(arguments=tuple(map(input_for, call.arguments))) for field, call in node.calls.items()
        }
        source = self.translate(node.input, ANY_ORDER)
        # In the input's own order, so that a projection that would only reorder them can be left out.
        source = self._project(source, {field: inputs[field] for field in source.fields if field in inputs} | inputs)
        return HashAggregateExec(
            source, tuple(node.keys), calls, node.grouping_sets, node.grouping_id, sorts_groups, limit
        )

    def _sort(self, node: Sort) -> Exec:
        assert node.reducers is not None
        source, keys = self._plain(node.input, Required(order=not node.sort_by)), node.sort_by
        if node.reducers > 1 and node.top is None:
            source = RepartitionExec(source, node.distribute_by, node.reducers, node.bucketing_version)
            keys = (SortKey(REDUCER), *keys)
        if node.is_optional:
            return SortExec(source, keys, None, (), is_optional=True)
        grouping = (REDUCER, *node.distribute_by)
        requested = tuple(at for at, key in enumerate(keys) if key.expression not in grouping)
        return sort(source, keys, node.top, () if node.implied or node.buckets else requested) if keys else source

    def _union_branch(self, union: Union, branch: Project, required: Required) -> Exec:
        source = self.translate(branch, Required(required.order))
        return project(source, dict(zip(union.outputs, branch.fields, strict=True)))


def project(source: Exec, outputs: Mapping[Field, Expr]) -> Exec:
    """No operator, where the input is as wanted already."""
    if source.fields == tuple(outputs) == tuple(outputs.values()):
        return source
    return ProjectExec(source, outputs)


def select(source: Exec, fields: Iterable[Field]) -> Exec:
    return project(source, {field: field for field in fields})


def sort(source: Exec, keys: tuple[SortKey, ...], limit: int | None, requested: tuple[int, ...] = ()) -> Exec:
    if limit is None or limit > tuning.max_top_n_rows:
        return SortExec(source, keys, limit, requested)
    if all(key.expression.is_deterministic for key in keys):
        return TopNExec(source, keys, limit, requested)
    # Each batch's top rows are sorted a second time, when a key such as rand() has to be the same.
    computed = [(field_for(key.expression), key) for key in keys]
    outputs = {**{field: field for field in source.fields}, **{field: key.expression for field, key in computed}}
    keys = tuple(key._replace(expression=field) for field, key in computed)
    return select(TopNExec(ProjectExec(source, outputs), keys, limit, requested), source.fields)
