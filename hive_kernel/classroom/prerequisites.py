"""What to run first, when a lesson's cell is run before the one that it needs."""

from __future__ import annotations

import re

from hive_kernel.core.errors import HiveError

# Each lesson's database, and the tables, DataFrames and functions that its later cells use.
MADE_IN: dict[str, tuple[str, ...]] = {f"lesson_{number}": () for number in range(1, 18)} | {
    "lesson_1": ("sales",),
    "lesson_2": ("departments",),
    "lesson_3": ("carts",),
    "lesson_4": ("people",),
    "lesson_8": ("payroll",),
    "lesson_11": ("active",),
    "lesson_12": ("weights", "as_orc", "as_it_came", "initials"),
    "lesson_13": ("raw_log", "parsed", "hits", "daily"),
    "lesson_14": ("made_by_2", "made_by_4"),
    "lesson_15": ("days",),
    "lesson_16": ("stock",),
    "lesson_17": ("pieces",),
}

_NO_DATABASE = re.compile(r"Database does not exist: (\w+)")
_NO_SCRIPT = re.compile(r"File: ((lesson_\d+)_\w+\.hql) is not a file")
_NO_OBJECT = re.compile(
    r"(?:Table not found|Invalid function) '?(?:(\w+)\.)?(\w+)|/(\w+)\.db/(\w+)\S*: No such file or directory"
)


def what_to_run_first(error: HiveError, current_database: str) -> str | None:
    """The usual hint would lead to another lesson's database, or to the learner's own table of that name."""
    if (found := _NO_DATABASE.search(error.message)) and found[1] in MADE_IN:
        return f"First run the cell at the top of {_lesson(found[1])}, which makes this database."
    if (found := _NO_SCRIPT.search(error.message)) and found[2] in MADE_IN:
        return f"First run the cell of {_lesson(found[2])} that writes {found[1]}."
    if found := _NO_OBJECT.search(error.message):
        database, name = found[1] or found[3] or current_database, found[2] or found[4]
        if name in MADE_IN.get(database, ()):
            return f"First run the earlier cell of {_lesson(database)} that makes {name}."
    return None


def _lesson(database: str) -> str:
    return database.replace("_", " ")
