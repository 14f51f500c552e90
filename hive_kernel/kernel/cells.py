"""Which language a cell of the HiveQL kernel is in, and the Python that runs it."""

from __future__ import annotations

import ast
import re

_PYTHON_HEADER = re.compile(r"\s*%%python3?[ \t]*(?=\r?\n|\Z)")
_LINE_MAGICS = re.compile(r"(?:\s*%(?!%)[^\n]*)*")
_QUESTION = re.compile(r"\s*([\w.]+)\?\??\s*")


def is_python(cell: str) -> bool:
    return bool(_PYTHON_HEADER.match(cell))


def without_header(cell: str) -> str:
    """A `%%python` cell with a comment for that word, so that every position stays as it was."""
    return cell.replace("%%", "##", 1) if is_python(cell) else cell


def without_magics(cell: str) -> str:
    """A cell with spaces for its lines of magics."""
    return re.sub(r"(?m)^%.*", lambda line: " " * len(line[0]), cell)


def parses_as_python(cell: str) -> bool:
    try:
        ast.parse(cell)
    except (SyntaxError, ValueError):
        return False
    return True


def asked_about(cell: str) -> str | None:
    """The name in a cell such as `lpad?`."""
    question = _QUESTION.fullmatch(cell)
    return question[1] if question else None


def split_cell(cell: str) -> tuple[str, str]:
    """The magics at the top, for IPython, and the HiveQL under them, on the lines where it stands."""
    if cell.lstrip().startswith("%%"):
        return cell, ""
    magics = _LINE_MAGICS.match(cell)
    assert magics is not None
    return magics[0], "\n" * magics[0].count("\n") + cell[magics.end() :]
