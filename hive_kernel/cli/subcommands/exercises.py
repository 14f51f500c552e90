"""Try a sheet of exercises, or print it without its solutions."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from hive_kernel.classroom.judging import has_variant, validate
from hive_kernel.classroom.model import Exercise, SheetError
from hive_kernel.classroom.sheets import find_sheet
from hive_kernel.core.wording import counted


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hiveql exercises", description="See that each solution passes, and that each mistake does not."
    )
    parser.add_argument("sheet", help="a sheet's file, or a lesson such as 5")
    parser.add_argument("--handout", action="store_true", help="print it without solutions, mistakes and variants")
    given = parser.parse_args(arguments)
    sheet = find_sheet(given.sheet)
    if given.handout:
        print(sheet.handout, end="")
        return 0
    sound = [_report(exercise) for exercise in sheet.exercises.values()]
    return 0 if all(sound) else 1


def _report(exercise: Exercise) -> bool:
    try:
        faults = validate(exercise)
    except SheetError as error:
        faults = [error.message, *filter(None, [error.hint])]
    if faults:
        print(f"✗ {exercise.name} {exercise.title}", *faults, sep="\n    ")
    else:
        variant = "" if has_variant(exercise) else ", no variant"
        print(f"✓ {exercise.name} {exercise.title} ({counted(len(exercise.mistakes), 'mistake')}{variant})")
    return not faults
