"""`%%exercise`, `%hint` and `%solution`."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, line_magic, magics_class, no_var_expand

from hive_kernel.core.errors import ExecutionError
from hive_kernel.display.outputs import publish
from hive_magics.magic import HiveMagics

if TYPE_CHECKING:
    from hive_kernel.classroom.learner import Learner

_LANGUAGE = re.compile(r"(?:^|\s+)--lang(?![^\s=])[\s=]*(.*)")


def give_bodies(lines: list[str]) -> list[str]:
    """IPython refuses a cell magic with nothing under it, and an unanswered exercise must not fail."""
    if len(lines) == 1 and lines[0].startswith("%%exercise"):
        return [lines[0].rstrip("\n") + "\n", "\n"]
    return lines


@magics_class
class ExerciseMagics(Magics):
    def __init__(self, hive: HiveMagics) -> None:
        super().__init__(hive.shell)
        self._hive = hive

    @cached_property
    def learner(self) -> Learner:
        """A new cell in a translated lesson, such as `zh_03_partitions.ipynb`, needs no `--lang`."""
        from hive_kernel.classroom.languages import ENGLISH, find_language, language_codes
        from hive_kernel.classroom.learner import Learner

        code = Path(os.environ.get("JPY_SESSION_NAME", "")).name.partition("_")[0]
        return Learner(find_language(code) if code in language_codes() else ENGLISH)

    @no_var_expand
    @line_cell_magic
    def exercise(self, line: str, cell: str | None = None) -> None:
        """Show an exercise, and check the HiveQL under this line as its answer.

        ::

            %%exercise 5.1           the first exercise of lesson 5
            %%exercise week3.1       the first in the file week3.md
            %exercise 5              list a lesson's exercises, or with no number the lessons
            %hint                    the next hint
            %solution                one right answer
            %exercise --lang zh      last on any of these lines: from now on in Chinese, or with en in English

        An answer runs on a fresh copy of the samples, so it neither sees nor changes your own tables and
        settings. It can call your temporary functions.
        """
        if cell is None:
            publish(self.learner.browse(self._name_in(line), self._hive.session.environment.warehouse.folder))
            return
        try:
            publish(self.learner.answer(self._name_in(line), cell, self._hive.session.environment))
        except KeyboardInterrupt:
            raise ExecutionError("interrupted", hint="The answer was not checked.") from None

    @no_var_expand
    @line_magic
    def hint(self, line: str) -> None:
        """Show the next hint: `%hint 5.1`, or `%hint` for the exercise that was last run."""
        publish(self.learner.hint(self._name_in(line)))

    @no_var_expand
    @line_magic
    def solution(self, line: str) -> None:
        """Show one right answer: `%solution 5.1`, or `%solution` for the exercise that was last run."""
        publish(self.learner.solution(self._name_in(line)))

    def _name_in(self, line: str) -> str:
        """The line without its `--lang`, which holds from now on."""
        from hive_kernel.classroom.languages import find_language, language_codes

        if not (option := _LANGUAGE.search(line)):
            return line.strip()
        if (code := option[1].strip()) not in language_codes():
            raise UsageError(f"--lang comes last, and takes {' or '.join(language_codes())}.")
        self.learner.language = find_language(code)
        return line[: option.start()].strip()
