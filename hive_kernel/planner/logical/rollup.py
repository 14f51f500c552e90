"""Rolling up: an aggregate of coarse groups, from the aggregates of finer ones."""

from __future__ import annotations

from collections.abc import Callable

from hive_kernel.compute.expressions.building import aggregate_of, call, cast_to
from hive_kernel.compute.expressions.nodes import Expr, Literal
from hive_kernel.compute.functions.aggregates.sums import AVERAGE_OF_PARTS
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DOUBLE, MAX_PRECISION, DecimalType
from hive_kernel.planner.logical.nodes import AggregateCall

_ROLLED_UP_BY = {"sum": "sum", "count": "$sum0", "min": "min", "max": "max"}


def rolled_up(wanted: AggregateCall, finer: Callable[[str], Expr | None], context: Context) -> AggregateCall | None:
    """The call that gives the same value. `finer` gives the finer groups' aggregate of a name, on its arguments."""

    def part_for(name: str) -> Expr | None:
        """Not a sum of the widest decimals, which is NULL both for no values and where it overflowed."""
        part = finer(name)
        is_widest = part is not None and isinstance(part.type, DecimalType) and part.type.precision == MAX_PRECISION
        return None if name == "sum" and is_widest else part

    name = wanted.function.name
    if wanted.distinct:
        return None
    if name == "avg" and wanted.arguments[0].type != BIGINT:  # whose sum may wrap
        if (total := part_for("sum")) is None or (count := part_for("count")) is None:
            return None
        known = call("coalesce", [total, Literal.of(BIGINT, 0)], context)
        known = cast_to(known, DOUBLE if total.type.is_integral else total.type, context)
        return AggregateCall(AVERAGE_OF_PARTS, (known, count), wanted.type)
    if name not in _ROLLED_UP_BY or (part := part_for(name)) is None:
        return None
    return AggregateCall(*aggregate_of(_ROLLED_UP_BY[name], [part], context))
