"""Hadoop's trash: what a statement removes inside `dfs/` stays in the user's `.Trash` for a while.

A commit sets files aside as it always does, and they enter the trash only once it has succeeded. So the trash costs
no flush, and a statement that fails leaves nothing in it.
"""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hive_kernel.core.context import Context
from hive_kernel.core.versions import SKIP_TRASH
from hive_kernel.core.wording import in_bytes
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.files import holds_files, names_in
from hive_kernel.storage.warehouse.journal import destroy
from hive_kernel.storage.warehouse.locations import child, is_within, location_of, path_in

MAX_DAYS = 7
MAX_BYTES = 10**9
MAX_CHECKPOINTS = 200

_NAME = ".Trash"
_AUTO_PURGE, _SKIP_TRASH = "auto.purge", "skip.trash"
_TEMPORARY_TABLES = "/tmp/hive"
_TIME_FORMAT = "%Y-%m-%d_%H.%M.%S"
_CHECKPOINT = re.compile(r"(\d{4}-\d\d-\d\d_\d\d\.\d\d\.\d\d)_(\d+)")
_SECONDS_BETWEEN_EXPIRIES = 3600


def skips_trash(table: Table | None, context: Context) -> bool:
    if table is None:
        return False
    return table.has_flag(_AUTO_PURGE) or (table.has_flag(_SKIP_TRASH) and context.settings.has(SKIP_TRASH))


def using_trash(table: Table) -> Table:
    """The table without the properties that would skip it."""
    return replace(table, properties={**table.properties, _AUTO_PURGE: "false", _SKIP_TRASH: "false"})


class Checkpoint:
    """The folder in the trash for what one commit removes, which keeps its whole old path there."""

    def __init__(self, dfs: Path, commit: int) -> None:
        self._dfs, self._size = dfs, 0
        self._location = child(location_of(_NAME), f"{time.strftime(_TIME_FORMAT)}_{commit}")
        self.admitted: list[str] = []

    def admit(self, path: Path, context: Context) -> Path | None:
        """The place for a real path in `dfs/`, or None if it is not kept."""
        location = f"/{path.relative_to(self._dfs).as_posix()}"
        if _NAME in location.split("/") or is_within(location, _TEMPORARY_TABLES) or not holds_files(path):
            return None
        if self._size + (size := _size_of(path)) > MAX_BYTES:
            text = f"The trash holds {in_bytes(MAX_BYTES)}, so the files that did not fit in it are gone for good."
            context.notify(text)
            return None
        self._size += size
        self.admitted.append(location)
        return path_in(self._dfs, self.location_of(location))

    def location_of(self, old_location: str) -> str:
        return self._location + old_location


class Trash:
    """The checkpoints of all a warehouse's users."""

    def __init__(self, dfs: Path) -> None:
        self._dfs = dfs
        self._sizes: dict[str, int] = {}  # Each checkpoint is measured once, since nothing adds to it.
        self._next_expiry = 0.0

    def find(self, location: str) -> str | None:
        """Where the latest files that were removed from a location are."""
        places = (checkpoint + location for _, _, checkpoint in self._checkpoints())
        return next((place for place in places if os.path.lexists(path_in(self._dfs, place))), None)

    def expire(self, *, has_grown: bool) -> None:
        """Destroy the oldest checkpoints, until the rest are within every limit. The caller is the only writer."""
        if not has_grown and time.time() < self._next_expiry:
            return
        self._next_expiry = time.time() + _SECONDS_BETWEEN_EXPIRIES
        oldest = time.strftime(_TIME_FORMAT, time.localtime(time.time() - MAX_DAYS * 86_400))
        known, self._sizes, total = self._sizes, {}, 0
        for number, (made, _, location) in enumerate(self._checkpoints()):
            size = known[location] if location in known else _size_of(path_in(self._dfs, location))
            total += size
            if made < oldest or number >= MAX_CHECKPOINTS or total > MAX_BYTES:
                destroy(path_in(self._dfs, location))
            else:
                self._sizes[location] = size

    def _checkpoints(self) -> list[tuple[str, int, str]]:
        """The time, commit and location of each, the newest first. What a link leads to is not the warehouse's."""
        found = []
        for user in names_in(self._dfs / "user"):
            folder = path_in(self._dfs, location := f"/user/{user}/{_NAME}")
            if (names := names_in(folder)) and folder.resolve() == folder:
                matches = filter(None, map(_CHECKPOINT.fullmatch, names))
                found += [(match[1], int(match[2]), f"{location}/{match[0]}") for match in matches]
        return sorted(found, reverse=True)


def _size_of(path: Path) -> int:
    """The bytes of a file, or of the files under a directory. No link is followed."""
    with suppress(OSError):
        if path.is_symlink() or not path.is_dir():
            return path.lstat().st_size
        return sum(os.lstat(os.path.join(above, name)).st_size for above, _, names in os.walk(path) for name in names)
    return 0
