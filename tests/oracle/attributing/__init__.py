"""Finding the row of docs/differences.md, if any, that accounts for a difference from Hive."""

from __future__ import annotations

from collections.abc import Iterable

from tests.oracle.attributing import faults
from tests.oracle.attributing.calls import departure_of
from tests.oracle.attributing.faults import Retelling, is_crash
from tests.oracle.attributing.queries import departure_of_query
from tests.oracle.comparing import compared
from tests.oracle.generating.expressions import Expression
from tests.oracle.generating.queries import Query
from tests.oracle.reference_hive import Answer
from tests.oracle.replay import Execute


def row_for_call(call: Expression, hives: Answer, hive: Execute) -> str | None:
    if not is_crash(hives) and (row := departure_of(call, hives)):
        return row
    row, answers = _first_to_agree(faults.retold_call(call, hives, hive), call.answer, ordered=True)
    if row or not is_crash(hives):
        return row
    # Where another telling gets past the crash, its answer has to be accounted for.
    answered = next((answer for answer in answers if not answer.error), None)
    return faults.CRASH if answered is None else departure_of(call, answered)


def row_for_query(query: Query, ours: Answer, hives: Answer, hive: Execute) -> str | None:
    if row := departure_of_query(query, ours, hives):
        return row
    row, answers = _first_to_agree(faults.retold_query(query, hives, hive), ours, ordered=query.is_ordered)
    return row or (faults.CRASH if all(map(is_crash, [hives, *answers])) else None)


def _first_to_agree(retellings: Iterable[Retelling], ours: Answer, *, ordered: bool) -> tuple[str | None, list[Answer]]:
    """The row of the first retelling for which Hive gives our answer, and its answers to those before."""
    answers: list[Answer] = []
    for row, answer in retellings:
        if not answer.error and not compared(ours, answer, ordered=ordered):
            return row, answers
        answers.append(answer)
    return None, answers
