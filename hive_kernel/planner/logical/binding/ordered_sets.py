"""WITHIN GROUP (ORDER BY ...): percentiles, and the rank that a row would have if it joined its group."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.compute.expressions.building import aggregate_of, all_of, any_of, call, predicate
from hive_kernel.compute.expressions.nodes import Expr, Literal
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN
from hive_kernel.core.errors import HiveError
from hive_kernel.planner.logical.binding.grouping import Grouping
from hive_kernel.planner.logical.nodes import SortKey

_PERCENTILES = ("percentile_cont", "percentile_disc")
_RANKS = ("rank", "dense_rank", "percent_rank", "cume_dist")


def bind_ordered_set(
    name: str, arguments: Sequence[Expr], keys: Sequence[SortKey], grouping: Grouping, context: Context
) -> Expr:
    def aggregated(function: str, *values: Expr, distinct: bool = False) -> Expr:
        return grouping.add(aggregate_of(function, values, context)[0], values, distinct)

    def count_where(condition: Expr, *distinct: Expr) -> Expr:
        marked = call("if", [condition, Literal.of(BOOLEAN, True), Literal.of(BOOLEAN, None)], context)
        return aggregated("count", marked, *distinct, distinct=bool(distinct))

    def plus_one(number: Expr) -> Expr:
        return call("+", [number, Literal.of(BIGINT, 1)], context)

    _check_call(name, len(arguments), len(keys))
    if name in _PERCENTILES:
        return aggregated(name, keys[0].expression, arguments[0], Literal.of(BOOLEAN, keys[0].descending))
    ties = [call("<=>", [key.expression, value], context) for key, value in zip(keys, arguments, strict=True)]
    precedes = any_of([all_of([*ties[:at], _precedes(key, arguments[at], context)]) for at, key in enumerate(keys)])
    if name == "rank":
        return plus_one(count_where(precedes))
    if name == "dense_rank":
        return plus_one(count_where(precedes, call("struct", [key.expression for key in keys], context)))
    if name == "percent_rank":
        return call("/", [count_where(precedes), aggregated("count")], context)
    return call("/", [plus_one(count_where(any_of([precedes, all_of(ties)]))), plus_one(aggregated("count"))], context)


def _check_call(name: str, arguments: int, keys: int) -> None:
    if name not in _PERCENTILES + _RANKS:
        message = f"Not an ordered-set aggregate function: {name}. WITHIN GROUP clause is not allowed."
        raise HiveError(message, code=10421, hint=f"It goes with {', '.join(_PERCENTILES + _RANKS)}.")
    if arguments != keys or (name in _PERCENTILES and keys > 1):
        message = f"The number of hypothetical direct arguments ({arguments}) must match the number of ordering columns"
        raise HiveError(f"{message} ({keys})", code=10422, hint="A percentile takes one of each.")


def _precedes(key: SortKey, value: Expr, context: Context) -> Expr:
    """Whether a row sorts before `value` by this key."""
    nulls_first = not key.descending if key.nulls_first is None else key.nulls_first
    missing, present = (key.expression, value) if nulls_first else (value, key.expression)
    by_null = all_of([predicate("isnull", missing), predicate("isnotnull", present)])
    return any_of([call(">" if key.descending else "<", [key.expression, value], context), by_null])
