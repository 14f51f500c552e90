"""Confinement: an exercise's temporary warehouse must not change anything outside one folder.

Files are protected by copy-on-write. Programs that `!command` and TRANSFORM start are restricted, because no sandbox
exists on all three operating systems: a program is either a filter that cannot write to a file, or Python, which runs
under an audit hook. This guards against accidents, and not against an attacker.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import packages_distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.warehouse.files import copy_contents
from hive_kernel.storage.warehouse.locations import (
    PRIVATE_COPIES,
    base_name,
    is_local,
    is_within,
    parent,
    path_in,
    private_folder,
)
from hive_kernel.storage.warehouse.safety import Safety, real_path

# Names the one folder that every session of a process may change. Grading sets it for a notebook's kernel.
CONFINEMENT_VARIABLE = "HIVE_KERNEL_CONFINED_TO"

_ORIGIN = "origin"

_FILTERS = ("cat", "cut", "echo", "grep", "head", "ls", "pwd", "rev", "tac", "tail", "tr", "wc")
# These can write to a file that an argument names.
_FILTERS_WITH_SHORT_OPTIONS = ("sort", "uniq")
_SHORT_OPTION = re.compile(r"-[cdfiknru\d,.]+")
_SYSTEM_FOLDER = re.compile(r"^(/usr)?/bin/")
_PYTHON = re.compile(r"python[\d.]*(\.exe)?")
_SHELL_SYNTAX = re.compile(r"[;&<>`$%^()\n]")
_PURE_MODULES = (
    "base64",
    "binascii",
    "html",
    "json",
    "math",
    "statistics",
    "string",
    "textwrap",
    "unicodedata",
    "zlib",
)
_LAUNCHER = Path(__file__).with_name("confined_python.py")


class CopyOnWrite:
    """A `file:` location outside the root is read in place until a statement changes it.

    It then gets a private copy in the warehouse, which `locations.filename_in` returns from then on.
    """

    def __init__(self, root: Path, dfs: Path, metastore: Metastore, safety: Safety) -> None:
        self._root, self._dfs, self._metastore, self._safety = root, dfs, metastore, safety

    def prepare_change(self, location: str) -> None:
        """If the location is outside the root, make sure that it has a private copy."""
        if self._is_outside(location):
            self._copy(self._copy_root(location))

    def prepare_directory(self, location: str) -> None:
        """An existing directory needs no copy, unless something inside it already has one."""
        if not path_in(self._dfs, location).is_dir() or any(is_within(each, location) for each in self._copied()):
            self.prepare_change(location)

    def _is_outside(self, location: str) -> bool:
        return is_local(location) and not real_path(path_in(self._dfs, location)).is_relative_to(self._root)

    def _copy_root(self, location: str) -> str:
        """The directory to copy: the whole table, so that its scans see new files and miss deleted ones."""
        while not os.path.lexists(path_in(self._dfs, parent(location))) and parent(location) != location:
            location = parent(location)
        return min((each for each in self._table_locations() if is_within(location, each)), key=len, default=location)

    def _table_locations(self) -> Iterator[str]:
        for database in self._metastore.databases():
            for table in self._metastore.tables(database.name):
                yield from filter(
                    is_local, [table.location, *(each.location for each in self._metastore.partitions(table))]
                )

    def _copied(self) -> list[str]:
        origins = self._dfs.with_name(PRIVATE_COPIES).glob(f"*/{_ORIGIN}")
        return [os.fsdecode(origin.read_bytes()) for origin in origins]

    def _copy(self, location: str) -> None:
        """The copy appears atomically. It equals the original, so a rollback can leave it in place."""
        original, folder = path_in(self._dfs, location), private_folder(self._dfs, location)
        if original.exists() and (reason := self._safety.protection_of(original.resolve())):
            hint = "An exercise changes only a private copy of a folder. Name one that holds nothing but the data."
            raise HiveError(f"Refusing to change {original}: it is or holds {reason}", hint=hint)
        folder.parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self._root) as scratch:
            (draft := Path(scratch, "draft")).joinpath("copy").mkdir(parents=True)
            (draft / _ORIGIN).write_bytes(os.fsencode(location))
            self._copy_merged(location, draft / "copy" / base_name(location))
            draft.rename(folder)

    def _copy_merged(self, location: str, target: Path) -> None:
        """Copy a location, taking the private copy of anything inside it that already has one."""
        source = path_in(self._dfs, location)
        if inner := [each for each in self._copied() if each != location and is_within(each, location)]:
            target.mkdir()
            names = {each.removeprefix(f"{location}/").partition("/")[0] for each in inner}
            for name in names.union(os.listdir(source) if source.is_dir() else ()):
                self._copy_merged(f"{location}/{name}", target / name)
        elif source.exists():
            copy_contents(source, target)


def confined_command(words: Sequence[str], root: Path) -> list[str]:
    """The command to start in place of a TRANSFORM's own."""
    name, *arguments = words or [""]
    launcher = [sys.executable, "-B", "-P", str(_LAUNCHER), str(root)]
    if _PYTHON.fullmatch(Path(name).name):
        return [*launcher, *arguments]
    if name.endswith(".py"):
        return [*launcher, *words]
    if not _is_filter(words):
        raise _refusal(" ".join(words), "TRANSFORM can run a Python script, or")
    return list(words)


def require_read_only(line: str) -> None:
    """Refuse a shell command unless it is a pipeline of filters."""
    if _SHELL_SYNTAX.search(line) or not all(_is_filter(part.split()) for part in line.split("|")):
        raise _refusal(line, "A ! command can run, with pipes but no other syntax of the shell,")


def require_own_function(source: str, added: Iterable[Path]) -> None:
    """Refuse CREATE FUNCTION on a library's function, such as `os.remove`."""
    module, package = source.rpartition(".")[0], source.partition(".")[0]
    if module in _PURE_MODULES or any(path.name == f"{module}.py" for path in added):
        return
    if package in sys.stdlib_module_names or package in packages_distributions():
        raise UnsupportedError(
            f"{source} is not run in an exercise, since it could change files outside the exercise's warehouse",
            hint="Call it from a Python function of your own.",
        )


def _is_filter(words: Sequence[str]) -> bool:
    name, *arguments = words or [""]
    name = _SYSTEM_FOLDER.sub("", name)
    return name in _FILTERS or (name in _FILTERS_WITH_SHORT_OPTIONS and all(map(_SHORT_OPTION.fullmatch, arguments)))


def _refusal(command: str, lead: str) -> UnsupportedError:
    return UnsupportedError(
        f"{command.strip()} is not run in an exercise, since it could change files outside the exercise's warehouse",
        hint=f"{lead} one of: {', '.join(sorted(_FILTERS + _FILTERS_WITH_SHORT_OPTIONS))}.",
    )
