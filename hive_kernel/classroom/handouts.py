"""What learners are given: a sheet without its answers, and the files that it needs."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from hive_kernel.classroom.attempts import prepared
from hive_kernel.classroom.model import Block, Exercise, Sheet, SheetError
from hive_kernel.classroom.sheets import find_sheet
from hive_kernel.storage.warehouse.files import explain_os_errors

# A heading, a bold line or a summary that announces what only a teacher should read.
_SECRET_LABEL = re.compile(
    r"(?im)^[ >]*(?:#+ |[*_]+|(?:<details> *)?<summary>)?"
    r"(?:(?:model |sample |the )?(?:solution|answer|mistake)s?(?: key| \d+)?|(?:teacher|instructor)\S* notes?)"
    r"[:.*_ ]*(?:</summary>)? *$"
)
# Quoted text, or a word with a point or a slash in it. A bare word is more likely a table's name.
_PATH = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|([\w${}:*-]*[./][\w${}./*-]*[\w}*])""")
_SHEETS_FOLDER = re.compile(r"(?:file:/*)?\$\{sheet\}")


def handout_text(sheet: Sheet) -> str:
    """A sheet is refused if an answer seems to be outside the parts that are taken out."""
    hint = "Put each answer under ### Solution, and notes between <!-- and -->."
    if label := _SECRET_LABEL.search(sheet.handout):
        raise SheetError(f'The handout would give away what is under "{label[0].strip()}"', hint=hint)
    for exercise in sheet.exercises.values():
        if not exercise.solution.blocks:
            raise exercise.fault("it has no ### Solution to take out, so its answer may be in the question", hint)
        if _words(_code(exercise.solution.blocks)) in _words(sheet.handout):
            raise exercise.fault("the handout would give away its solution, which is also written elsewhere", hint)
    return sheet.handout


def write_handout(sheet: Sheet, folder: Path) -> list[Path]:
    """Give the files written. Each setup is then tried where the learners will run it."""
    text, exercises = handout_text(sheet), list(sheet.exercises.values())
    target = folder / exercises[0].path.name
    if target.exists() and any(each.solution.blocks for each in find_sheet(str(target)).exercises.values()):
        raise SheetError(f"{target} has solutions, and is not replaced", hint="Name another folder.")
    with explain_os_errors(folder):
        copies = copy_needed_files(exercises, folder)
        target.write_text(text, encoding="utf-8")
    for exercise in find_sheet(str(target)).exercises.values():
        with prepared(exercise, varied=False):
            pass
    return [target, *copies]


def copy_needed_files(exercises: Iterable[Exercise], folder: Path) -> list[Path]:
    files = {folder / name: each.path.parent / name for each in exercises for name in needed_files(each)}
    folder.mkdir(parents=True, exist_ok=True)
    for target, source in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    return list(files)


def needed_files(exercise: Exercise) -> list[Path]:
    """From the sheet's folder: those that the setup reads, and those of the solution that the question names."""
    folder = exercise.path.parent
    asked = _files_named(_code(exercise.solution.blocks), folder) & _files_named(exercise.question, folder)
    files = asked | _files_named(_code(exercise.setup + exercise.compare), folder)
    return sorted(path.relative_to(folder) for path in files - {exercise.path})


def _files_named(text: str, folder: Path) -> set[Path]:
    names = (Path(_SHEETS_FOLDER.sub(".", "".join(groups))) for groups in _PATH.findall(text))
    # Wildcards alone, as in '*', are more likely a value than every file of the folder.
    inside = (name for name in names if str(name).strip("*?.") and not name.anchor and ".." not in name.parts)
    found: set[Path] = set()
    for name in inside:
        try:
            found.update(each for path in folder.glob(str(name)) for each in [path, *path.rglob("*")] if each.is_file())
        except (OSError, ValueError):  # Most quoted text is no path at all.
            continue
    return found


def _code(blocks: Iterable[Block]) -> str:
    return "\n".join(block.text for block in blocks if not block.is_file)


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\s;`]+", text.lower()), ""])
