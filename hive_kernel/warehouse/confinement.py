"""Keeping a throwaway warehouse from changing anything outside one folder, by copy-on-write.

A `file:` location outside that folder is read where it is until a statement changes it. It then gets a private
copy in the warehouse, which `locations.filename_in` gives from then on in place of the original.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from hive_kernel.errors import HiveError
from hive_kernel.metastore import Metastore
from hive_kernel.warehouse.files import copy_contents
from hive_kernel.warehouse.locations import (
    PRIVATE_COPIES,
    base_name,
    is_local,
    is_within,
    parent,
    path_in,
    private_folder,
)
from hive_kernel.warehouse.safety import Safety, real_path

# Names the one folder that every session of a process may change. Grading sets it for a notebook's kernel.
CONFINEMENT_VARIABLE = "HIVE_KERNEL_CONFINED_TO"

_ORIGIN = "origin"


class CopyOnWrite:
    def __init__(self, root: Path, dfs: Path, metastore: Metastore, safety: Safety) -> None:
        self._root, self._dfs, self._metastore, self._safety = root, dfs, metastore, safety

    def prepare_change(self, location: str) -> None:
        """Make sure that the location stands for a private copy, if it is outside."""
        if self._is_outside(location):
            self._copy(self._unit_of(location))

    def prepare_directory(self, location: str) -> None:
        """A directory that is there needs no copy, unless it has to show changes that were made inside it."""
        if not path_in(self._dfs, location).is_dir() or any(is_within(each, location) for each in self._copied()):
            self.prepare_change(location)

    def _is_outside(self, location: str) -> bool:
        return is_local(location) and not real_path(path_in(self._dfs, location)).is_relative_to(self._root)

    def _unit_of(self, location: str) -> str:
        """What is copied as one: a whole table, so that its scans list what was written and not what was deleted."""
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
        """The copy appears whole or not at all. It equals what was there, so a rollback can leave it."""
        original, folder = path_in(self._dfs, location), private_folder(self._dfs, location)
        if original.exists() and (reason := self._safety.protection_of(original.resolve())):
            hint = "An exercise changes only a private copy of a folder. Name one that holds nothing but the data."
            raise HiveError(f"Refusing to change {original}: it is or holds {reason}", hint=hint)
        folder.parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self._root) as scratch:
            (draft := Path(scratch, "draft")).joinpath("copy").mkdir(parents=True)
            (draft / _ORIGIN).write_bytes(os.fsencode(location))
            self._copy_as_seen(location, draft / "copy" / base_name(location))
            draft.rename(folder)

    def _copy_as_seen(self, location: str, target: Path) -> None:
        """With the private copies that it already holds, in place of their originals."""
        source = path_in(self._dfs, location)
        if inner := [each for each in self._copied() if each != location and is_within(each, location)]:
            target.mkdir()
            names = {each.removeprefix(f"{location}/").partition("/")[0] for each in inner}
            for name in names.union(os.listdir(source) if source.is_dir() else ()):
                self._copy_as_seen(f"{location}/{name}", target / name)
        elif source.exists():
            copy_contents(source, target)
