"""One statement's changes to the catalog and the files, which are committed or rolled back together."""

from __future__ import annotations

import os
import re
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.catalog import CatalogChanges
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.metastore.partitions import escape, partition_name
from hive_kernel.storage.warehouse.confinement import CopyOnWrite
from hive_kernel.storage.warehouse.files import copy_contents, holds_files, is_hidden
from hive_kernel.storage.warehouse.journal import Journal, Move
from hive_kernel.storage.warehouse.layout.archives import ARCHIVE, archive_conflict
from hive_kernel.storage.warehouse.locations import child, filename_in, is_within, path_in
from hive_kernel.storage.warehouse.safety import Safety, SharedFiles, real_path
from hive_kernel.storage.warehouse.statistics import LAST_CHANGE
from hive_kernel.storage.warehouse.trash import Checkpoint, skips_trash

_REFUSED_BY_WINDOWS = re.compile(r"[<>|]|[. ]\Z")
# A number or a time needs no more escaping and cannot clash by case, so its directory need not be listed.
_ALWAYS_PORTABLE = re.compile(r"[a-z0-9_]+=([0-9_+. -]|%3A)*[0-9]")
_LETTERS_OF_A_VALUE = re.compile(r"(?<!%)(?<!%[0-9A-F])[A-Za-z](?=[^=]*\Z)")


class Transaction(CatalogChanges):
    """Every change takes effect at once for this session, and for the others when the transaction ends."""

    def __init__(
        self,
        folder: Path,
        dfs: Path,
        metastore: Metastore,
        commit: int,
        confined_to: Path | None,
        before_change: Callable[[], None],
    ) -> None:
        super().__init__(metastore, before_change)
        self.journal = Journal(folder, commit, before_change)
        self.dfs, self._commit = dfs, commit
        self.adds_to_trash = False
        self._safety = Safety(folder, dfs, commit, confined_to)
        self._copy_on_write = confined_to and CopyOnWrite(confined_to, dfs, metastore, self._safety)
        self._names_in: dict[str, tuple[set[str], set[str]]] = {}

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.dfs, self._commit)

    def exists(self, location: str) -> bool:
        return os.path.lexists(filename_in(self.dfs, location))

    def make_directory(self, location: str) -> None:
        if self._copy_on_write:
            self._copy_on_write.prepare_directory(location)
            if self.path_of(location).is_dir():
                return
        self.journal.make_directory(self._writable(location))

    def place(self, staged: Path, location: str) -> None:
        """Move a staged file or directory to a location, which must be free."""
        self.place_all([(staged, location)])

    def place_all(self, placements: Iterable[tuple[Path, str]]) -> None:
        """Like `place`, for many paths at once, which share their flushes."""
        self.journal.place([(staged, self._writable(location)) for staged, location in placements])

    def move(self, source: str, target: str, context: Context, *, owner: Table | None = None) -> None:
        """Move to a location that is free. A missing source is skipped."""
        if source == target or not self.exists(source):
            return
        if is_within(target, source):
            raise HiveError(f"Cannot move {source} into its own subdirectory {target}")
        destination = self._writable(target)
        if owner:
            self._copy_shared_to_trash(source, owner, context)
        self.drop_listings([source])
        self._move_all([(source, destination)], self._safety.is_ours(destination), context)

    def new_staging(self) -> Path:
        """An empty directory for files that are going to be placed. It is removed when the transaction ends."""
        (folder := self.journal.new_temporary_path()).mkdir()
        return folder

    def take(self, sources: Iterable[tuple[str, Path]], context: Context) -> None:
        """Move each file to its name in a directory that `new_staging` gave."""
        self._move_all(sources, True, context)

    def delete(self, location: str, context: Context, *, purge: bool = False) -> None:
        self.delete_all([location], context, purge=purge)

    def delete_all(
        self, locations: Iterable[str], context: Context, *, owner: Table | None = None, purge: bool = False
    ) -> None:
        """Delete files and directories, which stay in `.Trash` for a while unless they are purged.

        Those outside `dfs/`, or of a table other than `owner`, always go to the warehouse's lasting trash.
        """
        if present := list(filter(self.exists, locations)):
            self.drop_listings(present)
            purge = purge or skips_trash(owner, context)
            self._remove(present, self._shared_files(present, owner).table_in, context, purge)

    def discard(self, location: str, whose: str, context: Context) -> None:
        """Remove a directory. Any files in it belong to `whose`, and go to the trash."""
        if self.exists(location):
            self.drop_listings([location])
            is_kept = (path := real_path(self.path_of(location))).is_relative_to(self.dfs) and holds_files(path)
            self._remove([location], lambda _: whose if is_kept else None, context, purge=True)

    def empty(
        self, locations: Iterable[str], context: Context, *, owner: Table | None = None, keep_hidden: bool = False
    ) -> None:
        """Delete the contents of these directories. Missing directories are skipped."""
        folders = list(filter(self.exists, locations))
        entries = [
            child(location, name)
            for location in folders
            for name in self._names_to_empty(location)
            if not (keep_hidden and is_hidden(name))
        ]
        if entries:
            self._remove(entries, self._shared_files(folders, owner).table_in, context, skips_trash(owner, context))

    def new_partition(self, table: Table, values: Sequence[str], location: str | None = None) -> Partition:
        """A new partition's record, with the table's current definition. Nothing is stored or created yet."""
        now = int(time.time())
        return Partition(
            values=tuple(values),
            location=self.partition_location(table, values) if location is None else location,
            columns=table.columns,
            storage=table.storage,
            bucketing=table.bucketing,
            skew=table.skew and table.skew.definition,
            properties={LAST_CHANGE: str(now)},
            created=now,
        )

    def partition_location(self, table: Table, values: Sequence[str]) -> str:
        """Hive's directory for a partition, escaped further for Windows and macOS. Empty for a view."""
        location = table.location
        for level, name in enumerate(partition_name(table, values).split("/") if location else ()):
            if level and self.exists(child(location, ARCHIVE)):
                raise archive_conflict(table, tuple(values[:level]), "Insert")
            location = child(location, self._portable_name(location, name))
        return location

    def _move_all(self, moves: Iterable[tuple[str, Path]], become_ours: bool, context: Context) -> None:
        renames: list[Move] = []
        copies: dict[str, Move] = {}
        for source, destination in moves:
            self._safety.require_removable(path := self.path_to_change(source))
            if become_ours and not self._safety.is_ours(path):
                # What is in dfs/ can be destroyed, so the user's original goes to the trash.
                copy_contents(path, copy := self.journal.new_temporary_path())
                copies[source] = copy, destination
            else:
                renames.append((path, destination))
        self.journal.move_all(renames)
        self.journal.place(list(copies.values()))
        self.delete_all(copies, context)

    def _remove(
        self, locations: Sequence[str], whose: Callable[[Path], str | None], context: Context, purge: bool
    ) -> None:
        """Every deletion goes through here. `whose` names any other owner of files in a path."""
        paths = [self.path_to_change(location) for location in locations]
        for path in paths:
            self._safety.require_removable(path)
        moves = [(path, self._deletion_target(path, whose(path), context, purge)) for path in _outermost(paths)]
        self.journal.move_all(moves)

    def _deletion_target(self, path: Path, whose: str | None, context: Context, purge: bool) -> Path:
        """Where a deleted path goes: to a temporary path until the commit, or permanently to the trash."""
        is_ours = self._safety.is_ours(path)
        if (is_ours and not whose) or _is_empty_directory(path):
            temporary = self.journal.new_temporary_path()
            # A confined warehouse is thrown away whole.
            if is_ours and not (purge or self._copy_on_write) and (place := self.checkpoint.admit(path, context)):
                self.journal.keep(temporary, place)
                self.adds_to_trash = True
            return temporary
        reason = (
            f"This removed files of {whose} too." if is_ours else "Files outside the warehouse are never destroyed."
        )
        context.notify(
            f"{reason} These are now in {self._safety.trash}, under their old paths: move them back to undo it."
        )
        return self._safety.place_in_trash(path)

    def _shared_files(self, locations: Iterable[str], owner: Table | None) -> SharedFiles:
        self._before_change()  # This adds the indexes for this search to an older warehouse.
        return SharedFiles(self.metastore, self.dfs, map(self.path_of, locations), owner)

    def _copy_shared_to_trash(self, location: str, owner: Table, context: Context) -> None:
        """Other tables lose the files that move with `owner`'s directory, and dropping `owner` would delete them."""
        shared = self._shared_files([location], owner)
        for path in _outermost(shared.tables):
            copy_contents(path, copy := self.journal.new_temporary_path())
            self.journal.place([(copy, self._safety.place_in_trash(path))])
            context.notify(
                f"This moved the files of {shared.table_in(path)} too, which no longer finds them. "
                f"A copy is in {self._safety.trash}, under their old paths."
            )

    def _names_to_empty(self, location: str) -> list[str]:
        if (path := self.path_to_change(location)).is_symlink():
            hint = f"If you mean the folder that it leads to, name that: {os.path.realpath(path)}"
            raise HiveError(f"Refusing to empty {path}: it is a link", hint=hint)
        self._safety.require_removable(path)
        return sorted(entry.name for entry in path.iterdir())

    def _names(self, folder: str) -> tuple[set[str], set[str]]:
        """A directory's existing and reserved names: as they are, and as Windows and macOS compare them."""
        if folder not in self._names_in:
            path = self.path_of(folder)
            present = set(os.listdir(path)) if path.is_dir() else set()
            self._names_in[folder] = present, set(map(_casefolded, present))
        return self._names_in[folder]

    def _portable_name(self, folder: str, name: str) -> str:
        if _ALWAYS_PORTABLE.fullmatch(name):
            return name
        names, folded = self._names(folder)
        if name not in names:
            name = escape(name, _REFUSED_BY_WINDOWS)
        if name not in names and _casefolded(name) in folded:
            name = escape(name, _LETTERS_OF_A_VALUE)
        while name not in names and _casefolded(name) in folded:  # They differ only in letters that have no escape.
            name += "%00"
        names.add(name)
        folded.add(_casefolded(name))
        return name

    def path_of(self, location: str) -> Path:
        assert location, "a view has no location"
        return path_in(self.dfs, location)

    def path_to_change(self, location: str) -> Path:
        """In a confined warehouse, this is a private copy of whatever is outside."""
        if self._copy_on_write:
            self._copy_on_write.prepare_change(location)
        return self.path_of(location)

    def touch(self, location: str) -> None:
        self._safety.require_writable(path := self.path_to_change(location).resolve())
        self._before_change()
        path.touch()

    def _writable(self, location: str) -> Path:
        self._safety.require_writable(path := self.path_to_change(location))
        return path


def _casefolded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _outermost(paths: Iterable[Path]) -> Iterator[Path]:
    """The real paths, each once, without those that are inside another."""
    last = None
    for path in sorted(map(real_path, paths), key=lambda path: path.parts):
        if last is None or path.parts[: len(last.parts)] != last.parts:
            yield (last := path)


def _is_empty_directory(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and not any(path.iterdir())
