"""The options at the start of a magic's line. What follows them is HiveQL, and is left as it is."""

from __future__ import annotations

import re
from dataclasses import dataclass

from IPython.core.error import UsageError

from hive_kernel.display.charts import MAX_ROWS
from hive_kernel.errors import did_you_mean

# `-- ` with a space starts a comment.
_OPTION = re.compile(r"\s*(--?[a-z]+)(?![^\s=])")
_VALUE = re.compile(r"""[ \t=]+(?:"([^"]*)"|'([^']*)'|(\S+))""")
_TARGET = re.compile(r"\s*([^\W\d]\w*)\s*<<")
_SHORT = {"-f": "--file", "-n": "--rows"}
_FLAGS = ("--page", "--show", "--bare")
_WITH_VALUES = ("--file", "--rows", "--chart")


@dataclass(frozen=True)
class Arguments:
    script: str = ""
    target: str | None = None
    file: str | None = None
    rows: int | None = None
    chart: str | None = None
    page: bool = False
    show: bool = False
    bare: bool = False  # Nothing takes the magic's value.


def parse_line(line: str) -> Arguments:
    given: dict[str, str] = {}
    position, target = 0, None
    while True:
        if target is None and (assignment := _TARGET.match(line, position)):
            target, position = assignment[1], assignment.end()
        elif option := _OPTION.match(line, position):
            name = _SHORT.get(option[1], option[1])
            given[name], position = _value_of(name, line, option.end())
        else:
            break
    rows, chart = given.get("--rows"), given.get("--chart")
    if rows is not None and not (rows.isdecimal() and len(rows) < 10 and int(rows)):
        raise UsageError(f"--rows takes a number from 1 up, and not {rows}.")
    if chart is not None and chart not in MAX_ROWS:
        raise UsageError(f"--chart takes {' or '.join(MAX_ROWS)}, and not {chart}.")
    return Arguments(
        script=line[position:].strip(),
        target=target,
        file=given.get("--file"),
        rows=int(rows) if rows else None,
        chart=chart,
        page="--page" in given,
        show="--show" in given,
        bare="--bare" in given,
    )


def _value_of(name: str, line: str, position: int) -> tuple[str, int]:
    """An option's value, and where it ends."""
    if name in _FLAGS:
        return "", position
    if name not in _WITH_VALUES:
        hint = did_you_mean(name, _FLAGS + _WITH_VALUES) or "%%hive? lists the options."
        raise UsageError(f"There is no option {name}. {hint}")
    if not (value := _VALUE.match(line, position)):
        raise UsageError(f"{name} needs a value after it.")
    return "".join(value.groups("")), value.end()
