"""One notebook's marks."""

from __future__ import annotations

import shutil
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from hive_kernel.classroom.attempts import is_blank
from hive_kernel.classroom.grading.kernels import Kernel, KernelLostError
from hive_kernel.classroom.grading.notebooks import MAX_BYTES, Cell, Notebook, UnreadableError, read_notebook
from hive_kernel.classroom.judging import Grade, judge
from hive_kernel.classroom.model import SQL, Block, Exercise
from hive_kernel.classroom.sheets import find_exercise, full_name
from hive_kernel.session import Session

NOT_RUN = "not run"
# One cell that never ends leaves time for the others.
_SHARE_FOR_A_CELL = 1 / 3
_STARTING_SECONDS = 60
# What a lost kernel costs the notebook, however long this machine takes to start another.
_RESTART_SECONDS = 2
_GRADES = {repr(grade.value): grade for grade in Grade}
_LOAD_MAGICS = "get_ipython().extension_manager.load_extension('hive_kernel')"
_SESSION = "get_ipython().run_line_magic('hive', '')"


@dataclass
class Marks:
    grades: dict[str, str]  # by each exercise's name
    notes: list[str] = field(default_factory=list)

    @property
    def score(self) -> int:
        return sum(grade == Grade.RIGHT for grade in self.grades.values())


def grade_notebook(path: Path, exercises: Sequence[Exercise], seconds: float) -> Marks:
    by_name = {exercise.name: exercise for exercise in exercises}
    try:
        notebook = read_notebook(path)
    except UnreadableError as error:
        return Marks(dict.fromkeys(by_name, NOT_RUN), [str(error)])
    named = [cell for cell in notebook.cells if cell.exercise in by_name]
    # Of several answers to one exercise, the last counts.
    answers = {cell.exercise: cell for cell in named if not is_blank(cell.code)}
    marks = Marks({name: NOT_RUN if name in answers else Grade.UNANSWERED for name in by_name})
    if not named:
        marks.notes.append("it has no cell for any of these exercises")
    if answers:
        last = max(cell.number for cell in answers.values())
        # The other cells are run for the functions that they declare.
        cells = [cell for cell in notebook.cells if cell.number <= last]
        cells = [cell for cell in cells if cell.exercise is None or answers.get(cell.exercise) is cell]
        with TemporaryDirectory(prefix="hive-grading-", ignore_cleanup_errors=True) as home:
            _copy_neighbours(path, Path(home, "work"))
            _Run(by_name, marks, seconds).go_through(notebook._replace(cells=cells), Path(home))
    return marks


def grade_in_kernel(name: str, script: str, session: Session) -> str:
    return judge(find_exercise(name), [Block(SQL, script)], session.environment).grade.value


def _copy_neighbours(notebook: Path, folder: Path) -> None:
    """The files that it may import or load. Its saved warehouse is a folder, and so is left behind."""
    folder.mkdir()
    for path in notebook.parent.iterdir():
        with suppress(OSError):  # The cell that needs it fails, and the others are still graded.
            is_plain = path.is_file() and not path.is_symlink() and path.suffix != ".ipynb"
            if is_plain and path.stat().st_size <= MAX_BYTES:
                shutil.copyfile(path, folder / path.name)


@dataclass
class _Run:
    """A notebook's cells on their way through one kernel, or through another where one is lost."""

    exercises: Mapping[str, Exercise]
    marks: Marks
    seconds: float
    spent: float = 0

    def go_through(self, notebook: Notebook, home: Path) -> None:
        pending = deque(notebook.cells)
        while pending and self.spent < self.seconds:
            with closing(Kernel(home, is_hive=notebook.is_hive)) as kernel:
                try:
                    kernel.evaluate(_LOAD_MAGICS, "None", _STARTING_SECONDS)
                except KernelLostError:
                    self.marks.notes.append("its kernel did not start")
                    return
                self._until_lost(kernel, pending)
            self.spent += _RESTART_SECONDS
        if pending:
            self.marks.notes.append(f"the time was up before cell {pending[0].number}")

    def _until_lost(self, kernel: Kernel, pending: deque[Cell]) -> None:
        while pending and self.spent < self.seconds:
            cell, started = pending.popleft(), time.monotonic()
            try:
                self._run(kernel, cell, min(self.seconds - self.spent, self.seconds * _SHARE_FOR_A_CELL))
            except KernelLostError as error:
                self.marks.notes.append(f"cell {cell.number} {error}")
                return
            finally:
                self.spent += time.monotonic() - started

    def _run(self, kernel: Kernel, cell: Cell, seconds: float) -> None:
        if cell.exercise is None:
            kernel.run(cell.code, seconds)
            return
        self.marks.grades[cell.exercise] = Grade.ERROR  # It stays so if the answer never ends.
        call = f"_grade({full_name(self.exercises[cell.exercise])!r}, {cell.code!r}, {_SESSION})"
        reply = kernel.evaluate(f"from {__name__} import grade_in_kernel as _grade", call, seconds)
        self.marks.grades[cell.exercise] = _GRADES.get(reply or "", Grade.ERROR)
