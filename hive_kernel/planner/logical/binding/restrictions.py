"""What Hive refuses in a SELECT that we could run, and the class and code that it gives a subquery's errors."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from hive_kernel.compute.functions.registry import AggregateFunction
from hive_kernel.core.errors import HiveError, OnError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import COST_BASED_ANALYSIS, SUBQUERY_ERRORS_HAVE_A_CLASS
from hive_kernel.planner.logical.binding.binder import Binder
from hive_kernel.sql import tree

_SUBQUERY_CLASS = "CalciteSubquerySemanticException"
_UNSUPPORTED = "Unsupported SubQuery Expression"
_INVALID_FUNCTION = 10011


def is_aggregate(node: tree.Expression, binder: Binder) -> bool:
    if not isinstance(node, tree.Call) or node.over is not None:
        return False
    return bool(node.within_group) or isinstance(binder.functions.find(node.name), AggregateFunction)


def misplaced_subquery(settings: Settings, *, in_join: bool) -> HiveError:
    """In a clause that takes no subquery at all."""
    hint = "It can stand in WHERE, HAVING or the SELECT list."
    error = HiveError(f"{_UNSUPPORTED}: a subquery cannot stand here", code=10249, hint=hint)
    if settings.has(COST_BASED_ANALYSIS) and in_join:
        error.code = None
    if settings.has(SUBQUERY_ERRORS_HAVE_A_CLASS if in_join else COST_BASED_ANALYSIS):
        error.kind = _SUBQUERY_CLASS
    return error


def too_many_columns(node: tree.Subquery, settings: Settings) -> HiveError:
    is_star = isinstance(node.query, tree.Select) and isinstance(node.query.items[0].expression, tree.Star)
    code = 10250 if is_star and settings.has(SUBQUERY_ERRORS_HAVE_A_CLASS) else None
    return HiveError("Invalid SubQuery expression: SubQuery can contain only 1 item in Select List", code=code)


def subquery_errors(node: tree.Subquery, settings: Settings, *, is_selected: bool) -> OnError[HiveError]:
    """Gives an error inside a subquery the class and code that Hive does. The message still names the cause."""

    def classify(error: HiveError) -> None:
        if error.kind != HiveError.kind or not settings.has(COST_BASED_ANALYSIS):
            return
        if settings.has(SUBQUERY_ERRORS_HAVE_A_CLASS):
            if error.code != _INVALID_FUNCTION:  # Hive looks the functions up before it binds anything.
                error.kind = _SUBQUERY_CLASS
        # Hive 3.1 tries again with its older analyzer, and reports what that one refuses.
        elif is_selected:
            error.kind, error.code = _SUBQUERY_CLASS, 10249
        elif node.kind == "scalar" and error.code != 10249:
            error.code = None
        elif node.kind == "exists" and not (isinstance(node.query, tree.Select) and node.query.where):
            error.code = 10250

    return OnError(HiveError, classify)


def check_select(select: tree.Select, binder: Binder) -> None:
    settings = binder.context.settings
    for place, code, roots in _places_without_subqueries(select, binder):
        for node in _subqueries_in(roots):
            hint = "Select it in a subquery in FROM, and use its alias here."
            error = HiveError(f"{_UNSUPPORTED} in {place}", code=code, span=node.span, hint=hint)
            if settings.has(SUBQUERY_ERRORS_HAVE_A_CLASS):
                error.kind = _SUBQUERY_CLASS
            elif settings.has(COST_BASED_ANALYSIS):
                error.code = None
            raise error
    if settings.has(COST_BASED_ANALYSIS):
        if select.transform:
            binder.optimizer.exclude("a TRANSFORM")
        for refusal in _refusals_without_optimizer(select):
            binder.optimizer.need(refusal, settings)


def _subqueries_in(roots: Iterable[tree.Expression | None]) -> list[tree.Subquery]:
    return [node for root in roots if root for node in root.walk() if isinstance(node, tree.Subquery)]


def _places_without_subqueries(
    select: tree.Select, binder: Binder
) -> Iterator[tuple[str, int | None, Iterable[tree.Expression | None]]]:
    """Each with Hive's code. The default Hive is lenient with all but the first."""
    selected = [item.expression for item in select.items]
    yield "SELECT DISTINCT", 10249, selected if select.distinct else ()
    if not binder.context.settings.has(COST_BASED_ANALYSIS):
        return
    nodes = [node for root in (*selected, select.where, select.having) if root for node in root.walk()]
    yield "GROUP BY", 10249, select.group_by.keys if select.group_by else ()
    yield "ORDER BY", 10249, (key.expression for key in select.ordering.order_by)
    yield "an aggregate", 10249, (node for node in nodes if is_aggregate(node, binder))
    for node in nodes:
        if isinstance(node, tree.Call) and node.over:
            yield "a window", 10249, (node, *node.over.partition_by, *(key.expression for key in node.over.order_by))
        elif isinstance(node, tree.Subquery):
            yield "the left side of IN", None, [node.operand]


def _refusals_without_optimizer(select: tree.Select) -> Iterator[HiveError]:
    for node in _subqueries_in(item.expression for item in select.items):
        error = HiveError(f"{_UNSUPPORTED} in the SELECT list", code=10249, span=node.span)
        error.kind = _SUBQUERY_CLASS
        yield error
    for condition in filter(None, (select.where, select.having)):
        for place, node in enumerate(_subqueries_in([condition])):
            if node.kind not in ("in", "exists") or not _stands_alone(node, condition):
                reason = "Only SubQuery expressions that are top level conjuncts are allowed"
                yield HiveError(f"{_UNSUPPORTED}: {reason}", span=node.span)
            elif place:
                yield HiveError(f"{_UNSUPPORTED}: Only 1 SubQuery expression is supported.", span=node.span)
    if select.having and not select.group_by:
        yield HiveError("HAVING specified without GROUP BY", span=select.having.span)


def _stands_alone(node: tree.Subquery, condition: tree.Expression) -> bool:
    """Whether it, or its opposite, is one of the conditions that AND joins."""
    if isinstance(condition, tree.Call) and condition.name == "and":
        return any(_stands_alone(node, part) for part in condition.arguments)
    is_negated = isinstance(condition, tree.Call) and condition.name == "not"
    return node is (condition.operands()[0] if is_negated else condition)


def check_order_by(select: tree.Select, names: Collection[str], binder: Binder) -> None:
    """The older analyzer sorts the SELECT list's columns, whose names these are, and knows nothing else."""
    settings = binder.context.settings
    if not settings.has(COST_BASED_ANALYSIS):
        return
    for key in select.ordering.order_by:
        nodes = list(key.expression.walk())
        selected = (node for node in nodes if isinstance(node, tree.Dot) and node.name in names)
        tables = {node.base.span for node in selected} if names_a_table(select) else set()
        for node in nodes:
            if isinstance(node, tree.Call) and is_aggregate(node, binder):
                message = f"Not yet supported place for UDAF '{node.name}'"
                binder.optimizer.need(HiveError(message, code=10128, span=node.span), settings)
            elif isinstance(node, tree.Name) and node.name not in names and node.span not in tables:
                message = f"Invalid table alias or column reference '{node.name}'"
                binder.optimizer.need(HiveError(message, code=10004, span=node.span), settings)


def names_a_table(select: tree.Select) -> bool:
    """If not, no table's name is left for ORDER BY."""
    return any(isinstance(item.expression, tree.Star | tree.Dot) for item in select.items)
