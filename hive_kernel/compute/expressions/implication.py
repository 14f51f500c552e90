"""Whether some conditions imply another. A no may only mean that it could not be shown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hive_kernel.compute.expressions.building import predicate
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import MIRRORED, Expr, Field, Literal
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError


class Equivalences:
    """The fields that some conditions make equal. One of each set stands for all."""

    def __init__(self, conditions: Sequence[Expr]) -> None:
        self._standing_for: dict[Field, Expr] = {}
        for left, right in filter(None, map(_equated_fields, conditions)):
            kept, dropped = self.normalized(left), self.normalized(right)
            members = [
                field for field in {*self._standing_for, left, right} if self.normalized(field) in (kept, dropped)
            ]
            self._standing_for |= dict.fromkeys(members, kept)

    def normalized(self, expression: Expr) -> Expr:
        return expression.substitute(self._standing_for)

    def equates(self, left: Field, right: Field) -> bool:
        return left in self._standing_for and self.normalized(left) is self.normalized(right)


def implies(conditions: Sequence[Expr], wanted: Expr, context: Context) -> bool:
    same = Equivalences(conditions)
    if (fields := _equated_fields(wanted)) and same.equates(*fields):
        return True
    facts = [part for condition in conditions for part in _comparisons(same.normalized(condition))]
    return all(any(_follows(fact, goal, context) for fact in facts) for goal in _comparisons(same.normalized(wanted)))


def fixed_values(conditions: Sequence[Expr]) -> Iterator[Expr]:
    """The expressions that these conditions set equal to a literal."""
    for fact in (part for condition in conditions for part in _comparisons(condition)):
        if fact.is_call("=") and isinstance(fact.operands[1], Literal) and _is_interchangeable(*fact.operands):
            yield fact.operands[0]


def _equated_fields(condition: Expr) -> tuple[Field, Field] | None:
    if not condition.is_call("="):
        return None
    left, right = condition.operands
    if isinstance(left, Field) and isinstance(right, Field) and _is_interchangeable(left, right):
        return left, right
    return None


def _is_interchangeable(left: Expr, right: Expr) -> bool:
    """Equal doubles can still differ to a function: 0.0 and -0.0."""
    return left.type == right.type and left.type.is_primitive and not left.type.is_floating


def _operator(condition: Expr) -> str | None:
    return next((name for name in MIRRORED if condition.is_call(name)), None)


def _comparisons(condition: Expr) -> Iterator[Expr]:
    """BETWEEN as its two ends, and a comparison with any literal on its right."""
    if condition.is_call("between"):
        value, low, high = condition.operands
        yield from (predicate(">=", value, low), predicate("<=", value, high))
    elif (name := _operator(condition)) and isinstance(condition.operands[0], Literal):
        yield predicate(MIRRORED[name], *condition.operands[::-1])
    else:
        yield condition


def _follows(fact: Expr, goal: Expr, context: Context) -> bool:
    known, needed = _operator(fact), _operator(goal)
    if fact == goal or (known and needed == MIRRORED[known] and fact.operands[::-1] == goal.operands):
        return True
    if not (known or fact.is_call("in")) or not all(isinstance(each, Literal) for each in fact.operands[1:]):
        return False
    value, *literals = fact.operands
    if goal.is_call("isnotnull"):
        return goal.operands[0] == value
    if known in ("=", None):
        return all(_is_interchangeable(value, each) and _holds_for(goal, value, each, context) for each in literals)
    if needed is None or goal.operands[0] != value or known == "<>" or known[0] != needed[0] or needed == "<>":
        return False
    # x > 5 implies x > 5 and x >= 5, but x >= 5 implies only the second.
    return _holds_for(predicate(needed if "=" in known else f"{known}=", *goal.operands), value, literals[0], context)


def _holds_for(condition: Expr, value: Expr, literal: Expr, context: Context) -> bool:
    constant = condition.rewrite(lambda part: literal if part == value else None)
    try:
        return not constant.references and Evaluator({}, 1, Context(context.settings))(constant).value is True
    except HiveError:
        return False
