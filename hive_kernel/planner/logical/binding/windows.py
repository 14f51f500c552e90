"""OVER: the window calls of one SELECT, grouped by their PARTITION BY and ORDER BY."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hive_kernel.compute.expressions.building import typed_arguments
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.functions.coercion import holds_map
from hive_kernel.compute.functions.registry import AggregateFunction, Function, WindowFunction
from hive_kernel.compute.functions.scope import Macro
from hive_kernel.core.datatypes import BINARY, VOID
from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.versions import COST_BASED_ANALYSIS
from hive_kernel.planner.logical.nodes import Plan, SortKey, Window, WindowCall
from hive_kernel.sql import tree

if TYPE_CHECKING:
    from hive_kernel.planner.logical.binding.expressions import Clause

WHOLE_PARTITION = tree.Frame("rows", None, None)
_UP_TO_PEERS = tree.Frame("range", None, 0)


class _Pass(NamedTuple):
    partition_by: tuple[Expr, ...]
    order_by: tuple[SortKey, ...]
    calls: dict[WindowCall, Field]


class Windows:
    def __init__(self, named: Mapping[str, tree.WindowSpecification]) -> None:
        self._named = named
        self._passes: list[_Pass] = []
        self._enclosing: tree.WindowSpecification | None = None

    def adopts(self, function: Function | Macro) -> bool:
        """Whether a call with no OVER takes the one around it, as `lag` does in `sum(lag(x)) OVER w`."""
        return self._enclosing is not None and function.name in ("lag", "lead")

    def add(self, node: tree.Call, function: Function | Macro, clause: Clause) -> Field:
        """The field that will hold a window call's value."""
        if not isinstance(function, WindowFunction | AggregateFunction):
            raise HiveError(f"Invalid function {node.name}: OVER needs a window function or an aggregate", code=10011)
        over = self._resolved(node.over, ()) if node.over else self._enclosing
        assert over is not None
        try:
            partition_by, order_by = keys_of(over.partition_by, over.order_by, clause)
        except HiveError as error:
            if error.code in (10002, 10004, 10025) and clause.binder.context.settings.has(COST_BASED_ANALYSIS):
                error.code, error.message = (
                    None,
                    f"Failed to breakup Windowing invocations into Groups. {error.message}",
                )
            raise
        outer, self._enclosing = self._enclosing, over
        arguments = clause.aggregated(node, clause)
        self._enclosing = outer
        frame = _frame(node, function, over, order_by)
        typed = typed_arguments(function, arguments, clause.binder.context)
        window_call = WindowCall(function, *typed, frame, node.distinct)
        calls = self._pass_for(partition_by, order_by, window_call).calls
        name = f"{node.name}_window_{sum(len(each.calls) for each in self._passes)}"
        return calls.setdefault(window_call, Field(name, window_call.type))

    def computes_last(self, field: Field) -> bool:
        """Whether a call is in Hive's last pass, whose columns alone keep names such as `rank_window_0`."""

        def shuffle(each: _Pass) -> tuple[tuple[Expr, ...], tuple[SortKey, ...]]:
            return each.partition_by, each.order_by or tuple(map(SortKey, each.partition_by))

        last = list(dict.fromkeys(map(shuffle, self._passes)))[-1]
        return any(field in each.calls.values() for each in self._passes if shuffle(each) == last)

    def applied_to(self, plan: Plan, clause: Clause) -> Plan:
        for partition_by, order_by, calls in self._passes:
            window = Window(plan, partition_by, order_by, {field: item for item, field in calls.items()})
            assert clause.subqueries is not None
            plan = window.with_inputs([clause.subqueries.joined_to(plan, window.expressions())])
        return plan

    def _pass_for(self, partition_by: tuple[Expr, ...], order_by: tuple[SortKey, ...], call: WindowCall) -> _Pass:
        """A pass of this shape that comes after those whose results the call needs."""
        needed = {field for argument in call.arguments for field in argument.references}
        for earlier in reversed(self._passes):
            if not needed.isdisjoint(earlier.calls.values()):
                break
            if earlier[:2] == (partition_by, order_by):
                return earlier
        self._passes.append(_Pass(partition_by, order_by, {}))
        return self._passes[-1]

    def _resolved(self, over: tree.WindowSpecification, seen: tuple[str, ...]) -> tree.WindowSpecification:
        if over.base is None:
            return over
        if over.base in seen:
            raise HiveError(f"Cycle in Window references {[*seen, over.base]}")
        if over.base not in self._named:
            hint = did_you_mean(over.base, self._named) or f"Define it: WINDOW {over.base} AS (...)."
            raise HiveError(f"Window Spec=[Name='{over.base}'] refers to an unknown source", hint=hint)
        base = self._resolved(self._named[over.base], (*seen, over.base))
        return tree.WindowSpecification(
            None, over.partition_by or base.partition_by, over.order_by or base.order_by, over.frame or base.frame
        )


def keys_of(
    partitioning: Sequence[tree.Expression], ordering: Sequence[tree.OrderItem], clause: Clause
) -> tuple[tuple[Expr, ...], tuple[SortKey, ...]]:
    partition_by = tuple(map(clause.bind, partitioning))
    order_by = tuple(clause.binder.sort_key(clause.bind(item[0]), item) for item in ordering)
    for key in (*partition_by, *(item.expression for item in order_by)):
        if holds_map(key.type):
            raise HiveError(f"Partition Expression {key!r} is not a comparable expression", hint="Maps have no order.")
    return partition_by, order_by


def _frame(
    node: tree.Call,
    function: WindowFunction | AggregateFunction,
    over: tree.WindowSpecification,
    order_by: tuple[SortKey, ...],
) -> tree.Frame:
    frame = over.frame
    if isinstance(function, WindowFunction) and not function.takes_frame:
        if node.over and frame is not None and (frame.start, frame.end) != (None, None):
            hint = f"{node.name} looks at the whole partition. Remove {frame.unit.upper()} ... from its window."
            raise HiveError(f"Expecting left window frame boundary for function {node.name} to be unbounded", hint=hint)
        return WHOLE_PARTITION
    for key in order_by if frame is None or frame.unit == "range" else ():
        if not key.expression.type.is_primitive:
            hint = "Order by one of its parts, or give the window a frame of ROWS."
            raise HiveError(
                f"Value Boundary expression must be of primitive type. Found: {key.expression.type}", hint=hint
            )
        if (type_ := key.expression.type) in (BINARY, VOID) or type_.is_interval:
            message = f"Primitive type {type_.name.upper()} not supported in Value Boundary expression"
            raise HiveError(message, hint="Give the window a frame of ROWS.")
    if frame is None:
        return _UP_TO_PEERS if order_by else WHOLE_PARTITION
    if frame.unit == "range" and (frame.start or frame.end) and len(order_by) != 1:
        raise HiveError("Range value based Window Frame can have only 1 Sort Key")
    return frame
