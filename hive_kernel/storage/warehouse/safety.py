"""What may be deleted, and what must go to the trash instead."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from hive_kernel.core.errors import HiveError
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.catalog import WAREHOUSE_LOCATION
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.files import holds_files
from hive_kernel.storage.warehouse.locations import PRIVATE_COPIES, local_location, path_in

_RECORDS = re.compile(r"metastore\.|(work|trash)(/|$)", re.IGNORECASE)
_ELSEWHERE = (
    "Name a folder that holds nothing else. To drop a table there and keep the files, "
    "first run ALTER TABLE name SET TBLPROPERTIES ('EXTERNAL' = 'TRUE', 'external.table.purge' = 'FALSE');"
)


class Safety:
    """The checks for one commit. They use real paths, after following links."""

    def __init__(self, warehouse: Path, dfs: Path, commit: int, confined_to: Path | None = None) -> None:
        self._warehouse, self._dfs, self._commit = warehouse, dfs, commit
        self._confined_to = confined_to
        self._ours = (f"{dfs}{os.sep}", *([f"{warehouse / PRIVATE_COPIES}{os.sep}"] if confined_to else []))
        self._writable: set[str] = set()  # directories in which anything may be made

    @cached_property
    def trash(self) -> Path:
        return self._warehouse / "trash" / f"{time.strftime('%Y-%m-%d_%H.%M.%S')}_{self._commit}"

    def is_ours(self, path: Path) -> bool:
        return f"{os.path.realpath(os.path.dirname(path))}{os.sep}".startswith(self._ours)

    def place_in_trash(self, path: Path) -> Path:
        """A free path in the trash. It repeats the whole original path, to show where a file came from."""
        real = real_path(path)
        place = self.trash.joinpath(real.drive.strip(":\\"), *real.parts[1:])
        while os.path.lexists(place):
            place = place.with_name(f"{place.name}~")
        return place

    def protection_of(self, path: Path) -> str | None:
        """The protected place, such as the home folder, that this path is or contains."""
        return self._protected_places.get(_identity(path.lstat()))

    def require_removable(self, path: Path) -> None:
        if reason := self.protection_of(path):
            raise HiveError(f"Refusing to delete {path}: it is or holds {reason}", hint=_ELSEWHERE)
        self.require_writable(path)

    def require_writable(self, path: Path) -> None:
        if (above := os.path.dirname(path)) in self._writable or self.is_ours(path):
            self._writable.add(above)
            return
        real = real_path(path)
        if self._confined_to and not real.is_relative_to(self._confined_to):
            raise HiveError(f"Refusing to change {real}: it is outside the exercise's warehouse")
        if real.is_relative_to(self._warehouse) and _RECORDS.match(real.relative_to(self._warehouse).as_posix()):
            raise HiveError(f"Refusing to change {path}: it is part of the warehouse's own records", hint=_ELSEWHERE)

    @cached_property
    def _protected_places(self) -> dict[tuple[int, int], str]:
        """Keyed by device and inode, since one folder may have several names."""
        places = {
            f"{self._dfs}{WAREHOUSE_LOCATION}": "the warehouse",
            os.path.expanduser("~"): "your home folder",
            os.curdir: "the working directory",
        }
        protected = {}
        for place, reason in places.items():
            for folder in _with_ancestors(os.path.realpath(place)):
                with suppress(OSError):
                    protected[_identity(os.stat(folder))] = reason
        return protected


class SharedFiles:
    """The tables, other than `owner`, that have files in directories which a statement removes.

    Hive destroys those files, but here they go to the trash. With no owner, the statement has named the directories
    themselves, so only tables below them count.
    """

    def __init__(self, metastore: Metastore, dfs: Path, folders: Iterable[Path], owner: Table | None) -> None:
        self.tables: dict[Path, str] = {}  # by their directories
        for folder in map(real_path, folders):
            if not folder.is_relative_to(dfs):  # Everything outside goes to the trash anyway.
                continue
            for folder_location in (f"/{folder.relative_to(dfs).as_posix()}", local_location(folder)):
                for name, location in metastore.located_within(folder_location, besides=owner):
                    if (owner or location != folder_location) and holds_files(path := path_in(dfs, location)):
                        self.tables[path] = name
        self._holders = {above: name for path, name in self.tables.items() for above in (path, *path.parents)}

    def table_in(self, path: Path) -> str | None:
        """A table that would lose files with this file or directory."""
        return self._holders.get(path) or self.tables.get(path.parent)


def real_path(path: Path) -> Path:
    """Resolve the links in the parent directories, but not the last component."""
    return Path(os.path.realpath(path.parent), path.name)


def _with_ancestors(folder: str) -> Iterator[str]:
    yield folder
    if (above := os.path.dirname(folder)) != folder:
        yield from _with_ancestors(above)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
