"""Grade a folder of notebooks to CSV. This runs the learners' code."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from hive_kernel.classroom.grading import Report, grade_notebook, notebooks_in, write_csv
from hive_kernel.classroom.judging import TYPED_ROWS_WARNING, accepts_typed_rows, validate
from hive_kernel.classroom.model import Exercise, SheetError
from hive_kernel.classroom.sheets import exercises_named
from hive_kernel.display.markup import visible


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    given = parser.parse_args(arguments)
    if given.seconds < 1:
        parser.error("--seconds takes a number from 1 up")
    if given.output and given.output.suffix.lower() != ".csv":
        parser.error("-o takes a name that ends with .csv")
    if not (notebooks := notebooks_in(given.folder)):
        parser.error(f"{given.folder} is not a folder with notebooks in it")
    exercises = _validated_exercises(given.exercises)

    def graded() -> Iterator[tuple[str, Report]]:
        for number, path in enumerate(notebooks, 1):
            name = path.relative_to(given.folder).as_posix()
            report = grade_notebook(path, exercises, given.seconds)
            if given.output:
                score = f"{report.score} of {len(exercises)}"
                line = ", ".join([f"[{number}/{len(notebooks)}] {visible(name)}: {score}", *report.notes])
                print(line, file=sys.stderr)
            yield name, report

    try:
        output = _opened(given.output)
    except OSError as error:
        parser.error(f"{given.output} cannot be written: {error.strerror}")
    try:
        with output as stream:
            write_csv(stream, [exercise.name for exercise in exercises], graded())
    except SheetError:
        if given.output:  # Grades by a broken sheet must not be mistaken for real ones.
            given.output.unlink()
        raise
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hiveql grade",
        description="Grade each notebook in a folder, in a kernel and a warehouse of its own.",
        epilog="The learners' code runs with your permissions. Grade in a container or a spare account.",
    )
    add = parser.add_argument
    add("folder", type=Path, help="the notebooks, at any depth")
    add("exercises", nargs="+", help="a sheet's file, a lesson such as 5, or one exercise such as 5.1")
    add("-o", "--output", type=Path, metavar="FILE", help="a new .csv file; standard output by default")
    add("--seconds", type=int, default=120, help="the time for a notebook (120), of which a cell gets a third")
    return parser


def _validated_exercises(names: Sequence[str]) -> list[Exercise]:
    """A fault in a sheet would otherwise cost every learner a mark."""
    exercises: dict[str, Exercise] = {}
    for exercise in (each for name in names for each in exercises_named(name)):
        if exercises.setdefault(exercise.name, exercise).path != exercise.path:
            raise SheetError(f"Two sheets have an exercise {exercise.name}", hint="Rename one of the files.")
        if faults := validate(exercise):
            raise exercise.fault("; ".join(faults), "Grading needs a sheet that hiveql exercises finds sound.")
        if accepts_typed_rows(exercise):
            print(f"Warning: {exercise.name}: {TYPED_ROWS_WARNING}", file=sys.stderr)
    return list(exercises.values())


def _opened(path: Path | None) -> AbstractContextManager[TextIO]:
    """Never over an old file, which may have grades changed by hand. Excel needs the BOM to read UTF-8."""
    return path.open("x", encoding="utf-8-sig", newline="") if path else nullcontext(sys.stdout)
