"""One statement's changes to the catalog and the files, which stand or fall together."""

from __future__ import annotations

import os
import re
import time
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from hive_kernel.context import Context
from hive_kernel.errors import HiveError
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.changes import CatalogChanges
from hive_kernel.metastore.model import Partition, Table
from hive_kernel.metastore.partitions import escape, partition_name
from hive_kernel.warehouse.files import copy_contents, is_hidden
from hive_kernel.warehouse.journal import Journal
from hive_kernel.warehouse.locations import child, filename_in, is_within, path_in
from hive_kernel.warehouse.safety import Safety
from hive_kernel.warehouse.statistics import LAST_CHANGE

_REFUSED_BY_WINDOWS = re.compile(r"[<>|]|[. ]\Z")
_LETTERS_OF_A_VALUE = re.compile(r"(?<!%)(?<!%[0-9A-F])[A-Za-z](?=[^=]*\Z)")


class Transaction(CatalogChanges):
    """Every change takes effect at once for this session, and for the others when the transaction ends."""

    def __init__(self, folder: Path, metastore: Metastore, commit: int) -> None:
        super().__init__(metastore)
        self.journal = Journal(folder, commit)
        self.dfs = folder / "dfs"
        self._safety = Safety(folder, commit)
        self._names_in: dict[str, tuple[set[str], set[str]]] = {}

    def exists(self, location: str) -> bool:
        return os.path.lexists(filename_in(self.dfs, location))

    def make_directory(self, location: str) -> None:
        self.journal.make_directory(self._writable(location))

    def place(self, staged: Path, location: str) -> None:
        """Give a staged file or directory its name, which must be free."""
        self.journal.move(staged, self._writable(location))

    def move(self, source: str, target: str, context: Context) -> None:
        """Move to a name that is free. A source that is not there is passed over."""
        if source == target or not self.exists(source):
            return
        if is_within(target, source):
            raise HiveError(f"Cannot move {source} into its own subdirectory {target}")
        destination = self._writable(target)
        self._move(source, destination, self._safety.is_ours(destination), context)

    def new_staging(self) -> Path:
        """An empty directory for files that are going to be placed. It goes when the transaction ends."""
        (folder := self.journal.new_holding_place()).mkdir()
        return folder

    def take(self, source: str, staged: Path, context: Context) -> None:
        """Move a file into a directory that `new_staging` gave."""
        self._move(source, staged, True, context)

    def delete(self, location: str, context: Context) -> None:
        """The one way in which a file or directory is deleted. Outside `dfs/` it goes to the trash."""
        if not self.exists(location):
            return
        path = self.path_of(location)
        self._safety.require_removable(path)
        if self._safety.is_ours(path) or _is_empty_directory(path):
            self.journal.discard(path)
        else:
            self.journal.move(path, self._safety.place_in_trash(path))
            context.notify(
                f"Files outside the warehouse are never destroyed. These are now in {self._safety.trash}, "
                "under their old paths: move them back to undo it."
            )

    def empty(self, location: str, context: Context, *, keep_hidden: bool = False) -> None:
        """Delete what a directory holds, if it is there."""
        if not self.exists(location):
            return
        if (path := self.path_of(location)).is_symlink():
            hint = f"If you mean the folder that it leads to, name that: {os.path.realpath(path)}"
            raise HiveError(f"Refusing to empty {path}: it is a link", hint=hint)
        self._safety.require_removable(path)
        for entry in sorted(path.iterdir()):
            if not (keep_hidden and is_hidden(entry.name)):
                self.delete(child(location, entry.name), context)

    def new_partition(self, table: Table, values: Sequence[str], location: str | None = None) -> Partition:
        """The record of a partition in the table's present shape. Nothing is put or made yet."""
        now = int(time.time())
        return Partition(
            values=tuple(values),
            location=self.partition_location(table, values) if location is None else location,
            columns=table.columns,
            storage=table.storage,
            bucketing=table.bucketing,
            properties={LAST_CHANGE: str(now)},
            created=now,
        )

    def partition_location(self, table: Table, values: Sequence[str]) -> str:
        """Hive's directory for a partition, escaped further for Windows and macOS. Empty for a view."""
        location = table.location
        for name in partition_name(table, values).split("/") if location else ():
            location = child(location, self._portable_name(location, name))
        return location

    def _move(self, source: str, destination: Path, becomes_ours: bool, context: Context) -> None:
        path = self.path_of(source)
        self._safety.require_removable(path)
        if becomes_ours and not self._safety.is_ours(path):
            # What is in dfs/ can be destroyed, so the user's original goes to the trash.
            copy = self.journal.new_holding_place()
            copy_contents(path, copy)
            self.journal.move(copy, destination)
            self.delete(source, context)
        else:
            self.journal.move(path, destination)

    def _portable_name(self, folder: str, name: str) -> str:
        if folder not in self._names_in:
            path = self.path_of(folder)
            present = {entry.name for entry in path.iterdir()} if path.is_dir() else set()
            self._names_in[folder] = present, set(map(_folded, present))
        names, folded = self._names_in[folder]
        if name not in names:
            name = escape(name, _REFUSED_BY_WINDOWS)
        if name not in names and _folded(name) in folded:
            name = escape(name, _LETTERS_OF_A_VALUE)
        while name not in names and _folded(name) in folded:  # They differ only in letters that have no escape.
            name += "%00"
        names.add(name)
        folded.add(_folded(name))
        return name

    def path_of(self, location: str) -> Path:
        assert location, "a view has no location"
        return path_in(self.dfs, location)

    def _writable(self, location: str) -> Path:
        self._safety.require_writable(path := self.path_of(location))
        return path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _is_empty_directory(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and not any(path.iterdir())
