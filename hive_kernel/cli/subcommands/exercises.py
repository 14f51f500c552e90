"""Try a sheet of exercises, or print it without its solutions."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from hive_kernel.classroom.handouts import handout_text, needed_files, write_handout
from hive_kernel.classroom.judging import TYPED_ROWS_WARNING, accepts_typed_rows, validate
from hive_kernel.classroom.model import Exercise, Sheet, SheetError
from hive_kernel.classroom.mutation import survivors
from hive_kernel.classroom.sheets import find_sheet
from hive_kernel.core.wording import counted


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hiveql exercises", description="See that each solution passes, and that each mistake does not."
    )
    parser.add_argument("sheet", help="a sheet's file, or a lesson such as 5")
    parser.add_argument("--handout", action="store_true", help="print it without solutions, mistakes and variants")
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="write the handout and its files there")
    given = parser.parse_args(arguments)
    if given.output and not given.handout:
        parser.error("-o goes with --handout")
    sheet = find_sheet(given.sheet)
    if given.handout:
        _hand_out(sheet, given.output)
        return 0
    sound = [_report(exercise) for exercise in sheet.exercises.values()]
    return 0 if all(sound) else 1


def _hand_out(sheet: Sheet, folder: Path | None) -> None:
    if folder:
        print(*write_handout(sheet, folder), sep="\n")
        return
    print(handout_text(sheet), end="")
    if files := sorted({path.as_posix() for each in sheet.exercises.values() for path in needed_files(each)}):
        print(f"Learners also need {', '.join(files)}. With -o FOLDER these are copied too.", file=sys.stderr)


def _report(exercise: Exercise) -> bool:
    try:
        faults = validate(exercise)
    except SheetError as error:
        faults = [error.message, *filter(None, [error.hint])]
    if faults:
        print(f"✗ {exercise.name} {exercise.title}", *faults, sep="\n    ")
    else:
        print(f"✓ {exercise.name} {exercise.title} ({counted(len(exercise.mistakes), 'mistake')})")
        if accepts_typed_rows(exercise):
            print(f"    Warning: {TYPED_ROWS_WARNING}")
        if passing := survivors(exercise):
            lead = "    Warning: these edits of the solution pass too. For each that is wrong, add a row or a check."
            print(lead, *passing, sep="\n        ")
    return not faults
