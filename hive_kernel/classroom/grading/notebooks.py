"""Reading the code of a notebook that someone handed in, which may be anything at all."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 100_000_000

_ANSWER = re.compile(r"\s*%%exercise +(?:[^\n]*[/\\])?([^\n]*?)(?:\.md)?(\.[\w-]+)[ \t\r]*(?:\n|\Z)")


class UnreadableError(Exception):
    """Why a file cannot be graded, in words that quote nothing from it."""


class Cell(NamedTuple):
    number: int  # among the cells of every kind, from 1
    code: str  # without the line of an `%%exercise`
    exercise: str | None  # without the folder of its sheet


class Notebook(NamedTuple):
    is_hive: bool
    cells: Sequence[Cell]


def notebooks_in(folder: Path) -> list[Path]:
    """At any depth, but not Jupyter's checkpoints or anything else that is hidden."""
    found = (path.relative_to(folder) for path in folder.rglob("*.ipynb") if not path.is_dir())
    return sorted(folder / path for path in found if not any(part.startswith(".") for part in path.parts))


def read_notebook(path: Path) -> Notebook:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UnreadableError(f"it is not a file of at most {MAX_BYTES // 10**6} MB")
        document = json.loads(path.read_bytes())
        is_hive = document.get("metadata", {}).get("kernelspec", {}).get("name") == "hive"
        numbered = enumerate(document["cells"], 1)
        cells = [_cell(at, "".join(cell["source"])) for at, cell in numbered if cell["cell_type"] == "code"]
    except OSError as error:
        raise UnreadableError(f"it cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UnreadableError("it is not a notebook") from None
    return Notebook(is_hive, cells)


def _cell(number: int, code: str) -> Cell:
    code.encode()  # JSON can spell half of a surrogate pair, which no kernel can be sent.
    answer = _ANSWER.match(code)
    return Cell(number, code[answer.end() :], answer[1] + answer[2]) if answer else Cell(number, code, None)
