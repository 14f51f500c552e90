"""What a sheet of exercises holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hive_kernel.classroom.checks import Check
from hive_kernel.core.errors import HiveError

SQL, PYTHON = "sql", "python"


class SheetError(HiveError):
    """A sheet that cannot be found, read or run."""

    kind = "Exercise:"


class Block(NamedTuple):
    """Fenced text: `sql` or `python` to run, or the contents of the file at a path in `dfs/`."""

    label: str
    text: str
    line: int = 1
    # Where its relative paths start: a sheet's own folder, or for a learner's answer the working directory.
    folder: Path | None = None

    @property
    def is_file(self) -> bool:
        return self.label.startswith("/")


class Passage(NamedTuple):
    """A section's blocks, and the Markdown around them."""

    blocks: tuple[Block, ...] = ()
    prose: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise:
    name: str  # with its sheet's, as in 5.1
    title: str
    path: Path
    line: int
    question: str
    hints: tuple[str, ...]
    setup: tuple[Block, ...]
    variant: Passage
    solution: Passage  # empty in a handout
    # What is run after an answer, for its rows to be compared in place of the answer's own.
    compare: tuple[Block, ...]
    checks: tuple[Check, ...]
    mistakes: tuple[Passage, ...]

    @property
    def code(self) -> str:
        """All that runs when the solution is tried on the data as it is."""
        return "\n".join(block.text for block in (*self.setup, *self.solution.blocks, *self.compare))

    def checks_on(self, *, varied: bool) -> list[Check]:
        """A count of partitions or of rows shuffled is true only of the data that it was written for."""
        return [check for check in self.checks if check.is_about_rows or not varied]

    def fault(self, message: str, hint: str | None = None) -> SheetError:
        return SheetError(f"{self.path}, line {self.line}: {message}", hint=hint)


class Sheet(NamedTuple):
    name: str
    title: str
    exercises: Mapping[str, Exercise]  # by the part of the name after the sheet's
    # The file without what would give its answers away.
    handout: str
