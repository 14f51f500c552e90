"""The data files in a directory as Hive sees them, and readable errors for failures of the file system."""

from __future__ import annotations

import errno
import os
import shutil
import time
from collections.abc import Container, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from hive_kernel.core.errors import ExecutionError, OnError

# A file system's clock has a coarse resolution, so a file written just now can change again and keep its time.
_FINE_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000

_DISK_FULL_HINT = "Free some space on that disk and run the statement again."
_PERMISSION_HINT = "Check the permissions of that file and its folder, and that no other program holds it open."
_HINTS = {
    errno.ENOSPC: _DISK_FULL_HINT,
    errno.EDQUOT: _DISK_FULL_HINT,
    errno.EACCES: _PERMISSION_HINT,
    errno.EPERM: _PERMISSION_HINT,
    errno.EROFS: "Copy the folder to a disk that can be written.",
    errno.ENAMETOOLONG: "A name has at most 255 bytes, and a partition's value is part of one.",
    errno.ENOTDIR: "There is a file where a directory is needed.",
}


class DataFile(NamedTuple):
    filename: str
    size: int
    location: str  # as INPUT__FILE__NAME prints it
    version: tuple[int, ...] = ()
    # Whether the file is old enough that any change will alter `version`.
    is_settled: bool = False

    @property
    def path(self) -> Path:
        return Path(self.filename)

    def is_unchanged(self) -> bool:
        try:
            return _data_file(self.filename, os.stat(self.filename), self.location).version == self.version
        except OSError:
            return False

    def contents(self) -> bytes:
        with open(self.filename, "rb", buffering=0) as stream:
            return stream.readall()


def is_hidden(name: str) -> bool:
    return name.startswith(("_", "."))


def printable_name(name: str) -> str:
    """A file's name need not be UTF-8, but a STRING must be."""
    return name if name.isascii() else name.encode(errors="replace").decode()


def names_in(folder: Path) -> list[str]:
    """The names in one of the warehouse's directories. Empty if it cannot be listed."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def visible_entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """The entries that are not hidden, in order of name. Empty if the directory does not exist."""
    try:
        with os.scandir(folder) as entries:
            return sorted([entry for entry in entries if not is_hidden(entry.name)], key=attrgetter("name"))
    except (FileNotFoundError, NotADirectoryError):
        return []


def hidden_data(folder: Path) -> list[str]:
    """The hidden files that may hold rows: not markers such as `_SUCCESS`, nor what a file system keeps for itself."""
    names = (name for name in names_in(folder) if is_hidden(name) and not name.endswith((".crc", ".DS_Store")))
    return sorted(name for name in names if (folder / name).is_file() and (folder / name).stat().st_size)


def holds_files(path: Path) -> bool:
    """Whether it is a file, or has one at any depth, hidden or not."""
    return path.is_file() or any(names for _, _, names in os.walk(path))


def data_files(
    folder: str, uri: str, subdirectories: list[str] | None = None, pruned: Container[str] = ()
) -> Iterator[DataFile]:
    """A directory's data files.

    If `subdirectories` is a list, the names of those that are not empty are appended to it. Otherwise they are
    searched, except those whose URIs are in `pruned`.
    """
    entries = visible_entries(folder)
    if not entries and os.path.isfile(folder):
        yield _data_file(folder, os.stat(folder), uri)
    for entry in entries:
        if entry.is_file():
            yield _data_file(entry.path, entry.stat(), f"{uri}/{entry.name}")
        elif entry.is_dir() and subdirectories is not None:
            if not os.access(entry.path, os.R_OK) or visible_entries(entry.path):
                subdirectories.append(entry.name)
        elif entry.is_dir(follow_symlinks=False) and (below := f"{uri}/{entry.name}") not in pruned:
            yield from data_files(entry.path, below, pruned=pruned)


def copy_contents(source: Path, target: Path) -> None:
    """Copy a file or a directory, following links. Permissions are not copied, as the warehouse owns the copy."""
    if source.is_dir():
        if target.is_relative_to(source.resolve()):
            raise OSError(0, "Cannot copy a directory that holds the warehouse", str(source))
        target.mkdir()
        for path in source.iterdir():
            copy_contents(path, target / path.name)
    elif source.is_file():
        shutil.copyfile(source, target)
    else:
        raise OSError(0, "Not a file that can be copied", str(source))


def file_failure(error: OSError, fallback: object) -> ExecutionError:
    """Turn an OSError into an error with a hint. `fallback` is the path to name if the error names none."""
    message = f"java.io.IOException: {error.strerror or error}: {error.filename or fallback}"
    return ExecutionError(message, hint=_HINTS.get(error.errno or 0))


def explain_os_errors(place: object) -> OnError[OSError]:
    def explain(error: OSError) -> None:
        raise file_failure(error, place) from error

    return OnError(OSError, explain)


def _data_file(filename: str, status: os.stat_result, uri: str) -> DataFile:
    modified = status.st_mtime_ns
    tick = _FINE_TICK_NS if modified % 10**9 else _COARSE_TICK_NS
    version = (status.st_size, modified, status.st_ctime_ns, status.st_ino)
    return DataFile(filename, status.st_size, printable_name(uri), version, abs(time.time_ns() - modified) > tick)
