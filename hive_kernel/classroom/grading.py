"""Grading notebooks by running them, and never by what their saved outputs say."""

from __future__ import annotations

import ast
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TextIO

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager

from hive_kernel.classroom.attempts import is_blank
from hive_kernel.classroom.handouts import copy_needed_files
from hive_kernel.classroom.judging import Grade, judge
from hive_kernel.classroom.model import SQL, Block, Exercise, SheetError
from hive_kernel.classroom.sheets import find_exercise, full_name, lessons
from hive_kernel.display.markup import visible
from hive_kernel.session import Session
from hive_kernel.session.cells import without_leading_comments
from hive_kernel.storage.warehouse.confinement import CONFINEMENT_VARIABLE

NOT_RUN = "not run"
# One cell that never ends leaves time for the others.
_TIME_SHARE_PER_CELL = 1 / 3
_STARTING_SECONDS = 60
# What a lost kernel costs the notebook, however long this machine takes to start another.
_RESTART_SECONDS = 2
_GRADES = {repr(grade.value): grade for grade in Grade}
_LOAD_MAGICS = "get_ipython().extension_manager.load_extension('hive_kernel')"
_SESSION = "get_ipython().run_line_magic('hive', '')"

MAX_FILE_BYTES = 100_000_000

_EXERCISE_MAGIC = re.compile(
    r"\s*%%exercise +(?:[^\n]*[/\\])?([^\n]*?)(?:\.md)?(\.[\w-]+)(?: +--lang[ =]+\w+)?[ \t\r]*(?:\n|\Z)"
)
# What browsers, file managers and Jupyter add to the name of a second copy.
_COPY_SUFFIX = re.compile(r"(?i)(?: ?\(\d+\)|[ _-]+(?:copy|副本) ?\d*)+(?=\.[\w-]+$)")

_KERNEL_POLL_SECONDS = 0.2

# Wherever a cell might start: in much of the world a spreadsheet cuts lines at semicolons instead.
_BEFORE_A_FORMULA = re.compile(r"""(?:^|(?<=[;,]))(?=[\s"]*[=+\-@＝＋－＠])""")


@dataclass
class Report:
    """One notebook's grades."""

    grades: dict[str, str]  # by each exercise's name
    notes: list[str] = field(default_factory=list)

    @property
    def score(self) -> int:
        return sum(grade == Grade.RIGHT for grade in self.grades.values())


def grade_notebook(path: Path, exercises: Sequence[Exercise], seconds: float) -> Report:
    by_name = {exercise.name: exercise for exercise in exercises}
    try:
        notebook = _read_notebook(path)
    except UnreadableError as error:
        return Report(dict.fromkeys(by_name, NOT_RUN), [str(error)])
    notebook = notebook._replace(cells=[_with_known_name(cell, by_name) for cell in notebook.cells])
    named = [cell for cell in notebook.cells if cell.exercise in by_name]
    # Of several answers to one exercise, the last counts.
    answers = {cell.exercise: cell for cell in named if not is_blank(cell.code)}
    report = Report({name: NOT_RUN if name in answers else Grade.UNANSWERED for name in by_name})
    if not named:
        report.notes.append("it has no cell for any of these exercises")
    if len(answers) < len(by_name):
        unknown = (cell for cell in notebook.cells if cell.exercise not in by_name and _may_be_misnamed(cell))
        report.notes += [f"cell {cell.number} has an answer that matches none of these exercises" for cell in unknown]
    if answers:
        last = max(cell.number for cell in answers.values())
        # The other cells are run for the functions that they declare.
        cells = [cell for cell in notebook.cells if cell.number <= last]
        cells = [cell for cell in cells if cell.exercise is None or answers.get(cell.exercise) is cell]
        with TemporaryDirectory(prefix="hive-grading-", ignore_cleanup_errors=True) as home:
            copy_needed_files(exercises, Path(home, "work"))
            _copy_neighbours(path, Path(home, "work"))
            _Run(by_name, report, seconds).go_through(notebook._replace(cells=cells), Path(home))
    return report


def grade_in_kernel(name: str, script: str, session: Session) -> str:
    """The grade, or else what is wrong with the sheet."""
    try:
        return judge(find_exercise(name), [Block(SQL, script)], session.environment).grade.value
    except SheetError as error:
        return error.message


def solve_in_kernel(name: str) -> None:
    """Do all that grading a right answer takes."""
    exercise = find_exercise(name)
    judge(exercise, exercise.solution.blocks)


def _with_known_name(cell: Cell, names: Collection[str]) -> Cell:
    """A learner's copy of a sheet may have been renamed, as by a second download."""
    if cell.exercise is None or cell.exercise in names:
        return cell
    plain = _COPY_SUFFIX.sub("", cell.exercise).casefold()
    matches = [name for name in names if name.casefold() == plain]
    return cell._replace(exercise=matches[0]) if len(matches) == 1 else cell


def _may_be_misnamed(cell: Cell) -> bool:
    if cell.exercise is None:
        return "%%exercise" in cell.code
    return not is_blank(cell.code) and cell.exercise.rpartition(".")[0] not in lessons()


def _copy_neighbours(notebook: Path, folder: Path) -> None:
    """The files that it may import or load. Its saved warehouse is a folder, and so is left behind."""
    for path in notebook.parent.iterdir():
        with suppress(OSError):  # The cell that needs it fails, and the others are still graded.
            is_plain = path.is_file() and not path.is_symlink() and path.suffix != ".ipynb"
            if is_plain and path.stat().st_size <= MAX_FILE_BYTES and not (folder / path.name).exists():
                shutil.copyfile(path, folder / path.name)


@dataclass
class _Run:
    """A notebook's cells on their way through one kernel, or through another where one is lost."""

    exercises: Mapping[str, Exercise]
    report: Report
    seconds: float
    spent: float = 0

    def go_through(self, notebook: Notebook, home: Path) -> None:
        pending = deque(notebook.cells)
        while pending and self.spent < self.seconds:
            with closing(Kernel(home, is_hive=notebook.is_hive)) as kernel:
                try:
                    kernel.evaluate(_LOAD_MAGICS, "None", _STARTING_SECONDS)
                except KernelLostError:
                    self.report.notes.append("its kernel did not start")
                    return
                lost_at = self._until_lost(kernel, pending)
            if lost_at and lost_at.exercise:
                self._require_solvable(self.exercises[lost_at.exercise], home)
            self.spent += _RESTART_SECONDS
        if pending:
            self.report.notes.append(f"the time was up before cell {pending[0].number}")

    def _until_lost(self, kernel: Kernel, pending: deque[Cell]) -> Cell | None:
        while pending and self.spent < self.seconds:
            cell, started = pending.popleft(), time.monotonic()
            try:
                self._run(kernel, cell, min(self.seconds - self.spent, self.seconds * _TIME_SHARE_PER_CELL))
            except KernelLostError as error:
                self.report.notes.append(f"cell {cell.number} {error}")
                return cell
            finally:
                self.spent += time.monotonic() - started
        return None

    def _require_solvable(self, exercise: Exercise, home: Path) -> None:
        """An answer's time includes the sheet's setup and solution, so they are tried with no learner's code."""
        with closing(Kernel(home, is_hive=False)) as kernel:
            try:
                kernel.evaluate(f"{_LOAD_MAGICS}; from {__name__} import solve_in_kernel", "None", _STARTING_SECONDS)
                call = f"solve_in_kernel({full_name(exercise)!r})"
                kernel.run(call, self.seconds * _TIME_SHARE_PER_CELL)
            except KernelLostError as error:
                hint = "Grading stopped, since a right answer would fail too. Make it lighter, or raise --seconds."
                raise exercise.fault(f"its own solution {error}", hint) from None

    def _run(self, kernel: Kernel, cell: Cell, seconds: float) -> None:
        if cell.exercise is None:
            kernel.run(cell.code, seconds)
            return
        self.report.grades[cell.exercise] = Grade.ERROR  # It stays so if the answer never ends.
        call = f"_grade({full_name(self.exercises[cell.exercise])!r}, {cell.code!r}, {_SESSION})"
        reply = kernel.evaluate(f"from {__name__} import grade_in_kernel as _grade", call, seconds)
        if reply is None:
            self.report.grades[cell.exercise] = NOT_RUN
            self.report.notes.append(f"the checker itself failed on cell {cell.number}")
        elif reply in _GRADES:
            self.report.grades[cell.exercise] = _GRADES[reply]
        else:
            hint = "Grading stopped. A sheet must run in any process, on the files in its own folder."
            raise SheetError(visible(ast.literal_eval(reply)), hint=hint)


# Reading the code of a submitted notebook, which may hold anything at all.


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


def _read_notebook(path: Path) -> Notebook:
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableError(f"it is not a file of at most {MAX_FILE_BYTES // 10**6} MB")
        document = json.loads(path.read_bytes())
        is_hive = document.get("metadata", {}).get("kernelspec", {}).get("name") in ("hive", "hive3", "hive4")
        numbered = enumerate(document["cells"], 1)
        cells = [_cell(at, "".join(cell["source"])) for at, cell in numbered if cell["cell_type"] == "code"]
    except OSError as error:
        raise UnreadableError(f"it cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UnreadableError("it is not a notebook") from None
    return Notebook(is_hive, cells)


def _cell(number: int, code: str) -> Cell:
    code.encode()  # JSON can encode half of a surrogate pair, which no kernel can be sent.
    answer = _EXERCISE_MAGIC.match(without_leading_comments(code))
    return Cell(number, code[answer.end() :], answer[1] + answer[2]) if answer else Cell(number, code, None)


# A kernel that runs one learner's code, and is killed when it is no longer wanted.


class KernelLostError(Exception):
    """The kernel died or took too long, and must be closed."""


class _CurrentPython(KernelSpecManager):
    """A kernel's name is the module that this Python runs, whatever kernels are installed."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(argv=[sys.executable, "-m", kernel_name, "-f", "{connection_file}"])


class Kernel:
    """It works in `home/work`, and keeps its warehouse, profile and temporary files beside that."""

    def __init__(self, home: Path, *, is_hive: bool) -> None:
        variables = {name: value for name, value in os.environ.items() if not name.startswith("HIVE_KERNEL_")}
        variables["HIVE_KERNEL_WAREHOUSE"] = str(home / "work" / "hive-warehouse")
        variables |= dict.fromkeys(["IPYTHONDIR", "TMPDIR", CONFINEMENT_VARIABLE], str(home))
        self._manager = KernelManager(
            kernel_name="hive_kernel.kernel" if is_hive else "ipykernel_launcher", kernel_spec_manager=_CurrentPython()
        )
        self._manager.start_kernel(
            cwd=str(home / "work"), env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self._client = self._manager.client()
        # Outputs are not listened to, so no amount of them fills this process.
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)

    def run(self, code: str, seconds: float) -> None:
        """Run a cell as its notebook would. An error in it is ignored."""
        self._request(code, seconds)

    def evaluate(self, python: str, expression: str, seconds: float) -> str | None:
        """Run Python in either kind of kernel, and give an expression's `repr`, or None if it raises."""
        reply = self._request(python, seconds, silent=True, user_expressions={"value": expression})
        text: str | None = reply.get("user_expressions", {}).get("value", {}).get("data", {}).get("text/plain")
        return text

    def close(self) -> None:
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def _request(self, code: str, seconds: float, **options: Any) -> Any:
        deadline = time.monotonic() + seconds
        self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        while time.monotonic() < deadline:
            with suppress(Empty):
                return self._client.get_shell_msg(timeout=_KERNEL_POLL_SECONDS)["content"]
            if not self._manager.is_alive():
                raise KernelLostError("ended its kernel")
        raise KernelLostError("ran out of time")


# Grades as CSV that is safe to open in a spreadsheet.


def write_csv(stream: TextIO, exercises: Sequence[str], notebooks: Iterable[tuple[str, Report]]) -> None:
    """Each row is written as soon as it comes."""
    writer = csv.writer(stream, lineterminator="\n")
    # Without the word, a spreadsheet would take 5.10 for the number 5.1.
    writer.writerow(
        map(_escape_formulas, ["notebook", "score", "out of", *(f"exercise {x}" for x in exercises), "notes"])
    )
    for name, report in notebooks:
        grades = [report.grades[exercise] for exercise in exercises]
        writer.writerow(
            [_escape_formulas(name), report.score, len(exercises), *grades, _escape_formulas(". ".join(report.notes))]
        )
        stream.flush()


def _escape_formulas(text: str) -> str:
    return _BEFORE_A_FORMULA.sub("'", re.sub(r"[\t\n]", " ", visible(text)))
