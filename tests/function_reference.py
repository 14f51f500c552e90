"""Write docs/functions.md from the functions' declarations: python -m tests.function_reference"""

from __future__ import annotations

from itertools import groupby
from pathlib import Path

from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.availability import versions_with
from hive_kernel.compute.functions.registry import Function
from hive_kernel.compute.functions.scope import paragraphs_of
from hive_kernel.core.versions import Version, in_words

PAGE = Path(__file__).parents[1] / "docs" / "functions.md"

_INTRODUCTION = """\
# Functions

Every built-in function and operator. `SHOW FUNCTIONS LIKE 'date*'` and `DESCRIBE FUNCTION EXTENDED name`
give the same in a notebook. An argument in brackets may be left out. To write your own, see
[Python functions](python-functions.md).

A function is in Hive 2.3, 3.1 and 4 unless its row says otherwise. As 3.1 or 4, one that the
[chosen Hive](hive-3-and-4.md) lacks is Error 10011. The default 2.3 runs them all, with a notice
for those that it lacks.

<!-- Generated from the declarations: python -m tests.function_reference -->
"""


def reference_page() -> str:
    functions = sorted(set(built_ins().values()), key=lambda function: (function.family, function.name))
    families = {_title(family): list(members) for family, members in groupby(functions, lambda f: f.family)}
    contents = " · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in families)
    lines = [_INTRODUCTION, contents]
    for title, members in families.items():
        lines += ["", f"## {title}", "", "| Function | What it gives | Example | Result |", "| --- | --- | --- | --- |"]
        lines += map(_table_row, members)
    return "\n".join(lines) + "\n"


def _title(family: str) -> str:
    return family.replace("_", " ").capitalize()


def _table_row(function: Function) -> str:
    assert function.example is not None
    also = [f"Also {', '.join(map(_code, function.aliases))}."] if function.aliases else []
    lacking = [name for name in (function.name, *function.aliases) if versions_with(name) != set(Version)]
    also += [f"{_code(name)} is in {_hives(name)}." for name in lacking]
    printed = "<br>".join(" ".join(map(_code, row.split("\t"))) for row in function.example.prints.split("\n"))
    cells = [_code(function.usage), " ".join(paragraphs_of(function) + also), _code(function.example.code), printed]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _hives(name: str) -> str:
    return f"Hive {in_words(versions)}" if (versions := versions_with(name)) else "none of the three Hives"


def _code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`" if text else ""


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
