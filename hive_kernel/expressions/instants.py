"""Keeping the instant of a computed TIMESTAMP for the operation that is written around it.

A TIMESTAMP is what a clock shows, and clocks that go back show an hour twice. So that `t + INTERVAL '1' HOUR - t` is
always an hour, the binder casts the sum to INSTANT, and the evaluator then never turns it into a time on the clock.
"""

from __future__ import annotations

from hive_kernel.datatypes import INSTANT, TIMESTAMP
from hive_kernel.expressions.nodes import Call, Cast, Expr, Literal

TAKE_INSTANTS = frozenset(["+", "-", "unix_timestamp", "to_unix_timestamp"])
_GIVE_INSTANTS = ("+", "-", "current_timestamp")


def instant_of(expression: Expr) -> Expr | None:
    """The same computation with an INSTANT for its result, where a TIMESTAMP is worked out from one."""
    if expression.type != TIMESTAMP:
        return None
    if isinstance(expression, Literal) and expression.folded_from is not None:
        return instant_of(expression.folded_from)
    if isinstance(expression, Cast) and expression.operands[0].type.is_numeric:
        return Cast(expression.operands[0], INSTANT)
    if isinstance(expression, Call) and expression.is_call(*_GIVE_INSTANTS):
        return Call(expression.function, expression.operands, INSTANT)
    return None
