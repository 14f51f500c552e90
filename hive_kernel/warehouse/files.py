"""The data files in a directory, as Hive sees them."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Container, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

# A file system's clock ticks coarsely, so a file written just now can change again and keep its time.
_FINE_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000


class DataFile(NamedTuple):
    filename: str
    size: int
    location: str  # as INPUT__FILE__NAME prints it
    version: tuple[int, ...] = ()
    # Whether the file is old enough for any change to give it another version.
    is_settled: bool = False

    @property
    def path(self) -> Path:
        return Path(self.filename)

    def contents(self) -> bytes:
        with open(self.filename, "rb", buffering=0) as stream:
            return stream.readall()


def is_hidden(name: str) -> bool:
    return name.startswith(("_", "."))


def legible(name: str) -> str:
    """A file's name need not be UTF-8, but a STRING must be."""
    return name if name.isascii() else name.encode(errors="replace").decode()


def names_in(folder: Path) -> list[str]:
    """A directory of our own that cannot be listed has none."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def visible_entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """In order of name. A directory that is not there has none."""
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
    """A directory's files. Its subdirectories are named in the list, or searched unless their URIs are pruned."""
    entries = visible_entries(folder)
    if not entries and os.path.isfile(folder):
        yield _data_file(folder, os.stat(folder), uri)
    for entry in entries:
        if entry.is_file():
            yield _data_file(entry.path, entry.stat(), f"{uri}/{entry.name}")
        elif entry.is_dir() and subdirectories is not None:
            subdirectories.append(entry.name)
        elif entry.is_dir(follow_symlinks=False) and (below := f"{uri}/{entry.name}") not in pruned:
            yield from data_files(entry.path, below, pruned=pruned)


def copy_contents(source: Path, target: Path) -> None:
    """Copy a file or a directory through any links, and without its permissions: the copy is ours."""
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


def _data_file(filename: str, status: os.stat_result, uri: str) -> DataFile:
    modified = status.st_mtime_ns
    tick = _FINE_TICK_NS if modified % 10**9 else _COARSE_TICK_NS
    version = (status.st_size, modified, status.st_ctime_ns, status.st_ino)
    return DataFile(filename, status.st_size, legible(uri), version, abs(time.time_ns() - modified) > tick)
