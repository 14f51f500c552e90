"""AND, OR and NOT. A condition is evaluated only on the rows that the ones before it leave undecided."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BOOLEAN, VOID
from hive_kernel.functions.kinds import Branch
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.tuning import tuning

# Of many rows, picking out one in this many costs less than even a cheap test of them all.
_FEW = 30


def require_conditions(call: CallSite, positions: Iterable[int]) -> None:
    for position in positions:
        if call.arguments[position].type not in (BOOLEAN, VOID):
            raise call.wrong_type(position, "a condition (boolean)")


def _conditions(call: CallSite) -> Signature:
    call.require_count(2, None)
    require_conditions(call, range(len(call.arguments)))
    return Signature([BOOLEAN] * len(call.arguments), BOOLEAN)


def _kleene(conditions: Sequence[Branch], length: int, decisive: bool) -> Column:
    """Three-valued AND, where false is `decisive`, or OR."""
    result = conditions[0]()
    for condition in conditions[1:]:
        undecided = ~result.values() if decisive else result.values()
        if not decisive and (known := result.valid()) is not None:
            undecided = undecided | ~known
        if condition.is_cheap and (
            length < tuning.min_rows_to_short_circuit or _FEW * np.count_nonzero(undecided) > length
        ):
            other = condition()
        else:
            other = _on_rows(condition, np.flatnonzero(undecided), length)
        if result.has_nulls or other.has_nulls:
            result = Column(BOOLEAN, (pc.or_kleene if decisive else pc.and_kleene)(result.array, other.array))
        else:
            result = Column.from_numpy(
                BOOLEAN, (np.logical_or if decisive else np.logical_and)(result.values(), other.values())
            )
    return result


def _on_rows(condition: Branch, rows: Indices, length: int) -> Column:
    """The condition on these rows, and false on the others."""
    answers, truths, known = condition(rows), np.zeros(length, np.bool_), None
    truths[rows] = answers.values()
    if answers.has_nulls:
        known = np.ones(length, np.bool_)
        known[rows] = answers.valid()
    return Column.from_numpy(BOOLEAN, truths, known)


@scalar("and", _conditions, lazy=True, usage="a AND b", example=("true AND NULL", "NULL"))
def and_(*conditions: Branch, length: int) -> Column:
    """False if any condition is false; otherwise NULL if any is NULL; otherwise true."""
    return _kleene(conditions, length, decisive=False)


@scalar("or", _conditions, lazy=True, usage="a OR b", example=("true OR NULL", "true"))
def or_(*conditions: Branch, length: int) -> Column:
    """True if any condition is true; otherwise NULL if any is NULL; otherwise false."""
    return _kleene(conditions, length, decisive=True)


@scalar("not !", (BOOLEAN,), returns=BOOLEAN, usage="NOT a", example=("NOT 1 = 2", "true"))
def not_(condition: Column) -> Column:
    """True for false and false for true; NULL stays NULL."""
    return Column(BOOLEAN, pc.invert(condition.array))
