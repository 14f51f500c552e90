"""Setting two engines' answers side by side."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import StrEnum

from tests.oracle.generating.expressions import Expression, select
from tests.oracle.reference_hive import Answer
from tests.oracle.replay import Execute, difference

_ERROR_CODE = re.compile(r"\[Error \d+\]")


class Respect(StrEnum):
    ERROR_CODE = "error code"
    WE_REFUSE = "only we refuse"
    HIVE_REFUSES = "only Hive refuses"
    TYPE = "type"
    VALUE = "value"


def compared(ours: Answer, hives: Answer, *, ordered: bool = True) -> tuple[Respect, str] | None:
    """In what respect two answers differ, and how."""
    if ours.error and hives.error:
        code = _ERROR_CODE.search(hives.error)
        is_same = code is None or code[0] in ours.error
        return None if is_same else (Respect.ERROR_CODE, f"wanted {hives.error[:160]!r}, got {ours.error[:60]!r}")
    if error := ours.error or hives.error:
        return Respect.WE_REFUSE if ours.error else Respect.HIVE_REFUSES, " ".join(error.split())[:240]
    if ours.schema != hives.schema:
        return Respect.TYPE, f"wanted {hives.schema}, got {ours.schema}"
    step = {"sql": "SELECT", "expect": "ordered" if ordered else "unordered", "rows": hives.rows}
    return (Respect.VALUE, fault) if (fault := difference(step, ours)) else None


def differing_rows(ours: Answer, hives: Answer) -> list[int]:
    """The numbers of the rows whose values differ."""
    pairs = enumerate(zip(ours.rows, hives.rows, strict=False))
    return [number for number, (our, hive) in pairs if compared(Answer([our]), Answer([hive]))]


def answers(expressions: Sequence[Expression], hive: Execute) -> list[Answer]:
    """Hive's answer to each, from one SELECT that is halved where it fails or a value holds a tab."""
    answer = hive(select([expression.sql for expression in expressions]))
    if len(expressions) == 1:
        return [answer]
    rows = [row.split("\t") for row in answer.rows]
    if answer.error or any(len(row) != len(expressions) for row in rows):
        half = len(expressions) // 2
        return answers(expressions[:half], hive) + answers(expressions[half:], hive)
    return [Answer([row[place] for row in rows], [["e0", type_]]) for place, (_, type_) in enumerate(answer.schema)]
