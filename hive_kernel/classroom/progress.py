"""A learner's grades, kept in the warehouse so that they outlast a kernel."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from hive_kernel.classroom.judging import Grade

# One line of JSON for each answer. Appending lets several kernels share the file without a lock.
FILE_NAME = "progress.jsonl"


def record_grade(warehouse: Path, exercise: str, grade: Grade) -> None:
    warehouse.mkdir(parents=True, exist_ok=True)
    with (warehouse / FILE_NAME).open("a", encoding="utf-8") as file:
        # The line break comes first, to end a line that a crash cut short.
        file.write("\n" + json.dumps({"exercise": exercise, "grade": grade}))


def read_grades(warehouse: Path) -> dict[str, Grade]:
    """The grade of the last answer to each exercise. A damaged line costs only its own."""
    grades: dict[str, Grade] = {}
    with suppress(FileNotFoundError):
        for line in (warehouse / FILE_NAME).read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                grades[entry["exercise"]] = Grade(entry["grade"])
    return grades
