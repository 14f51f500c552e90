"""Marks as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from hive_kernel.classroom.grading.marking import Marks
from hive_kernel.display.markup import visible

# Wherever a cell might start: in much of the world a spreadsheet cuts lines at semicolons instead.
_BEFORE_A_FORMULA = re.compile(r"""(?:^|(?<=[;,]))(?=[\s"]*[=+\-@＝＋－＠])""")


def write_csv(stream: TextIO, exercises: Sequence[str], notebooks: Iterable[tuple[str, Marks]]) -> None:
    """Each row is written as soon as it comes."""
    writer = csv.writer(stream, lineterminator="\n")
    # Without the word, a spreadsheet would take 5.10 for the number 5.1.
    writer.writerow(map(_inert, ["notebook", "score", "out of", *(f"exercise {x}" for x in exercises), "notes"]))
    for name, marks in notebooks:
        grades = [marks.grades[exercise] for exercise in exercises]
        writer.writerow([_inert(name), marks.score, len(exercises), *grades, _inert(". ".join(marks.notes))])
        stream.flush()


def _inert(text: str) -> str:
    return _BEFORE_A_FORMULA.sub("'", re.sub(r"[\t\n]", " ", visible(text)))
