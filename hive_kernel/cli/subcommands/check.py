"""Run a folder's scripts as each Hive, on a copy, and list what fails by its cause."""

from __future__ import annotations

import argparse
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hive_kernel.cli.arguments import name_and_value
from hive_kernel.cli.console import QUIT, Quit
from hive_kernel.commands.scripts import read_script
from hive_kernel.core import sandbox
from hive_kernel.core.errors import HiveError, ParseError, UnsupportedError
from hive_kernel.core.versions import Version, in_words
from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.session import Session
from hive_kernel.session.locating import WAREHOUSE_NAME

MAX_FOLDER_BYTES = 2**30

_SUFFIXES = (".hql", ".hive", ".q", ".sql")
_NOT_THE_COURSES = shutil.ignore_patterns(".*", "node_modules", WAREHOUSE_NAME)
# The first that fits an error's class and its first line is its cause.
_CAUSES: Sequence[tuple[type[HiveError], str, str]] = (
    (sandbox.AccessError, "", "Not checked: it needs a program, a function of its own or a file outside the folder"),
    (UnsupportedError, "", "Hive does this, and this project does not"),
    (HiveError, r"\} has no value", "A variable has no value: give it with --hivevar"),
    (ParseError, "", "It is not this Hive's syntax"),
    (HiveError, r"Invalid path|No files matching|No such file|is not a file|not in UTF-8", "A file cannot be read"),
    (HiveError, r"Invalid function|Class \S+ not found|find class|validate serde", "A function or class is missing"),
    (HiveError, r"Table not found|Database does not exist", "A table is missing, perhaps by an earlier failure"),
    (HiveError, r"already exists", "It is there already, perhaps from an earlier script"),
    (HiveError, "", "Hive refuses it for another reason"),
)


class Failure(NamedTuple):
    cause: int
    script: str
    line: int
    message: str


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hiveql check", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hive", action="append", type=Version, choices=Version, help="by default all three")
    parser.add_argument("--hivevar", action="append", default=[], type=name_and_value, metavar="NAME=VALUE")
    given = parser.parse_args(arguments)
    variables = dict(given.hivevar)
    if not (scripts := _scripts_in(given.folder)):
        parser.error(f"{given.folder} is not a folder with scripts, whose names end in {', '.join(_SUFFIXES)}")
    failures: dict[Failure, list[Version]] = {}
    with TemporaryDirectory() as scratch:
        sandbox.enter([Path(scratch)], hint="A check runs only HiveQL, on a copy of the folder.")
        for version in dict.fromkeys(given.hive or Version):
            with TemporaryDirectory(dir=scratch) as home:
                copy = shutil.copytree(given.folder, Path(home, "course"), symlinks=True, ignore=_NOT_THE_COURSES)
                with chdir(copy):
                    runs = [_run(script, Path(home, "warehouse"), version, variables) for script in scripts]
            statements, failed = sum(count for count, _ in runs), [each for _, found in runs for each in found]
            for failure in failed:
                failures.setdefault(failure, []).append(version)
            print(f"Hive {version}: {len(failed):,} of {counted(statements, 'statement')} failed", flush=True)
    print(*_report(failures, scripts), sep="\n", end="\n" * bool(failures))
    return int(bool(failures))


def _scripts_in(folder: Path) -> list[str]:
    """In the order of their paths, where week2 comes before week10."""
    scripts, size = [], 0
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - _NOT_THE_COURSES(parent, folders)
        for path in (Path(parent, name) for name in set(names) - _NOT_THE_COURSES(parent, names)):
            if (size := size + path.lstat().st_size) > MAX_FOLDER_BYTES:
                message = f"{folder} holds over {in_bytes(MAX_FOLDER_BYTES)}, which is the most that a check copies"
                raise HiveError(message, hint="Check a copy that has smaller data files.")
            if path.suffix.lower() in _SUFFIXES:
                scripts.append(path.relative_to(folder).as_posix())
    return sorted(scripts, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))


def _run(script: str, warehouse: Path, version: Version, variables: Mapping[str, str]) -> tuple[int, list[Failure]]:
    """As `hiveql -f` would, in a session of its own. Gives the number of statements, and those that failed."""
    begun, errors = 0, list[HiveError]()

    def begin(statement: str) -> None:
        nonlocal begun
        if QUIT.fullmatch(statement):
            raise Quit
        begun += 1

    with Session(warehouse, samples=False, hive=version) as session, suppress(Quit):
        environment = session.environment
        environment.on_statement, environment.refuses_unset_variables = begin, True
        environment.variables |= {f"hivevar:{name}": value for name, value in variables.items()}
        try:
            for _ in session.run(read_script(f"./{script}"), on_error=errors.append):
                pass
        except HiveError as error:  # The file itself cannot be read as statements.
            errors.append(error)
    return max(begun, len(errors)), [_failure(error, script) for error in errors]


def _failure(error: HiveError, script: str) -> Failure:
    # The copy's own path would keep one failure from being seen as the same on each Hive.
    message = error.message.partition("\n")[0].replace(f"{Path.cwd()}{os.sep}", "")
    cause = next(
        at for at, (kind, text, _) in enumerate(_CAUSES) if isinstance(error, kind) and re.search(text, message)
    )
    return Failure(cause, error.script_path or script, error.first_line, message)


def _report(failures: Mapping[Failure, Sequence[Version]], scripts: Sequence[str]) -> Iterator[str]:
    for cause in sorted({failure.cause for failure in failures}):
        found = [failure for failure in failures if failure.cause == cause]
        yield f"\n{_CAUSES[cause][2]} ({len(found):,})"
        order = {script: at for at, script in enumerate(scripts)}
        for failure in sorted(found, key=lambda each: (order.get(each.script, len(order)), each.line)):
            yield f"  {failure.script}:{failure.line}, on Hive {in_words(failures[failure])}: {failure.message}"
