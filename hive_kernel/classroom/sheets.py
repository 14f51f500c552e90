"""Finding a sheet or an exercise by its name: `5.1` is shipped, and `week3.1` is in `week3.md`."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path

from hive_kernel.classroom.model import Exercise, Sheet, SheetError
from hive_kernel.classroom.reading import SheetReader

_LISTING = "%exercise lists the lessons."


@cache
def lessons() -> dict[str, Path]:
    """The shipped sheets, by their lessons' numbers."""
    paths = sorted(Path(__file__).with_name("lessons").glob("*.md"))
    return {str(int(path.name[:2])): path for path in paths}


def sheet_path(name: str) -> Path:
    if name in lessons():
        return lessons()[name]
    return Path(name if name.endswith(".md") else f"{name}.md").absolute()


def find_sheet(name: str) -> Sheet:
    path = sheet_path(name)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        if name.isdecimal():
            raise SheetError(f"There is no lesson {name}", hint=_LISTING) from None
        raise SheetError(f"There is no file {path}", hint=f"Put the sheet there. {_LISTING}") from None
    except UnicodeDecodeError:
        raise SheetError(f"{path} is not in UTF-8", hint="Save it again with that encoding.") from None
    except OSError as error:
        raise SheetError(f"{path} cannot be read: {error.strerror}") from None
    return _parsed(path, name if name in lessons() else path.stem, text)


def find_exercise(name: str) -> Exercise:
    sheet_name, _, number = name.rpartition(".")
    if not sheet_name:
        hint = f"Write 5.1 for the first of lesson 5, or week3.1 for the first in week3.md. {_LISTING}"
        raise SheetError(f"{name or 'Nothing'} is not the name of an exercise", hint=hint)
    sheet = find_sheet(sheet_name)
    if number not in sheet.exercises:
        names = ", ".join(exercise.name for exercise in sheet.exercises.values())
        raise SheetError(f"There is no exercise {name}", hint=f"That sheet has {names}.")
    return sheet.exercises[number]


def full_name(exercise: Exercise) -> str:
    """A name that finds it from any working directory."""
    return f"{exercise.path}.{exercise.name.rpartition('.')[2]}"


def names_sheet(name: str) -> bool:
    return name.endswith(".md") or "." not in Path(name).name


def exercises_named(name: str) -> list[Exercise]:
    """One exercise, or all of a sheet's."""
    return list(find_sheet(name).exercises.values()) if names_sheet(name) else [find_exercise(name)]


@lru_cache(maxsize=64)
def _parsed(path: Path, name: str, text: str) -> Sheet:
    """Until its text changes a sheet has the same exercises, whose solutions need not be run again."""
    return SheetReader(path, name).read(text)
