"""The folders of a transactional table, and which of them a reader needs.

    000000_0                             an original file, from before the table was transactional
    base_0000004/                        all the rows, as write 4 left them
    delta_0000005_0000005_0000/          the rows that statement 0 of write 5 inserted
    delete_delta_0000005_0000007/        the ids of the rows that writes 5 to 7 deleted, after a minor compaction

A folder appears by a commit and never changes, so the names alone say what the table holds.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from hive_kernel.core.lazy import lazy
from hive_kernel.storage.warehouse.files import DataFile, data_files, explain_os_errors, visible_entries
from hive_kernel.storage.warehouse.layout.row_ids import MAX_BUCKETS, RowIdSet

_BASE = re.compile(r"base_([0-9]{1,9})(?:_v([0-9]+))?")
_DELTA = re.compile(r"((?:delete_)?delta)_([0-9]{1,9})_([0-9]{1,9})(?:_([0-9]{1,4}))?(?:_v([0-9]+))?")
_EVENT_FILE = re.compile(r"bucket_([0-9]{5})(?:_[0-9]+)?")
_PLAIN_FILE = re.compile(r"([0-9]{6})_[0-9]+(?:_copy_[0-9]+)*(?:\.[a-z0-9_]+)?")


class FolderKind(StrEnum):
    BASE = "base"
    DELTA = "delta"
    DELETE_DELTA = "delete_delta"


@dataclass(frozen=True)
class Folder:
    """The folder for the writes from `first` to `last`. For a base, `first` is 0."""

    name: str
    kind: FolderKind
    first: int
    last: int
    statement: int | None = None  # None for a base, and for what a compaction made
    visibility: int = 0  # Hive 4 adds the id of the compaction's own transaction.

    @staticmethod
    def of(kind: FolderKind, first: int, last: int, statement: int | None = None) -> Folder:
        if kind is FolderKind.BASE:
            return Folder(f"base_{last:07}", kind, 0, last)
        suffix = "" if statement is None else f"_{statement:04}"
        return Folder(f"{kind}_{first:07}_{last:07}{suffix}", kind, first, last, statement)

    @staticmethod
    def parse(name: str) -> Folder | None:
        if base := _BASE.fullmatch(name):
            return Folder(name, FolderKind.BASE, 0, int(base[1]), None, int(base[2] or 0))
        if delta := _DELTA.fullmatch(name):
            kind, first, last, statement, visibility = delta.groups()
            number = int(statement) if statement else None
            return Folder(name, FolderKind(kind), int(first), int(last), number, int(visibility or 0))
        return None

    @property
    def precedence(self) -> tuple[int, int, bool, int]:
        """A folder sorts before those that it replaces. The folders of one write, or one compaction, are equal."""
        return self.first, -self.last, self.statement is not None, -self.visibility


class SnapshotFile(DataFile):
    """A file of a transactional table. Reading it takes the rest of its snapshot, whose deletes hide rows."""

    snapshot: Snapshot
    folder: Folder | None  # None for an original file

    @property
    def holds_events(self) -> bool:
        """Otherwise it has plain rows, whose ids follow from its place."""
        return self.folder is not None and _EVENT_FILE.fullmatch(os.path.basename(self.filename)) is not None

    @property
    def bucket(self) -> int | None:
        return bucket_in_name(os.path.basename(self.filename))


@dataclass(eq=False)
class Snapshot:
    """One listing of a partition's directory, or of a table's that has no partitions."""

    filename: str
    uri: str
    # In the order of their writes, with the base first.
    folders: list[Folder] = field(default_factory=list)
    # Those that a base or a wider delta has replaced. Only a cluster leaves any, until its cleaner runs.
    obsolete: list[Folder] = field(default_factory=list)
    # The names of everything else, which is part of the table only while there is no base.
    others: list[str] = field(default_factory=list)
    # What the first reader to need them works out for the rest.
    deleted_ids: RowIdSet | None = None
    first_row_numbers: dict[str, int] = field(default_factory=dict)

    @staticmethod
    def of(filename: str, uri: str) -> Snapshot:
        snapshot, found = Snapshot(filename, uri), []
        with explain_os_errors(uri):
            for entry in visible_entries(filename):
                if (folder := Folder.parse(entry.name)) and entry.is_dir():
                    found.append(folder)
                else:
                    snapshot.others.append(entry.name)
        widest = None
        for folder in sorted(found, key=lambda each: (each.precedence, each.statement or 0)):
            if widest is None or folder.last > widest.last:
                widest = folder
            (snapshot.folders if folder.precedence == widest.precedence else snapshot.obsolete).append(folder)
        return snapshot

    @property
    def base(self) -> Folder | None:
        return next((folder for folder in self.folders[:1] if folder.kind is FolderKind.BASE), None)

    @property
    def deltas(self) -> Sequence[Folder]:
        return self.folders[1:] if self.base else self.folders

    @property
    def last_write(self) -> int:
        return self.folders[-1].last if self.folders else 0

    @lazy
    def originals(self) -> list[DataFile]:
        """Those with names that are not Hive's come last, so that adding one changes no other's row ids."""
        if self.base or not self.others:
            return []
        folders = {f"{self.uri}/{folder.name}" for folder in (*self.folders, *self.obsolete)}
        with explain_os_errors(self.uri):
            files = data_files(self.filename, self.uri, pruned=folders)
            return sorted(files, key=lambda file: bucket_in_name(os.path.basename(file.filename)) is None)

    def files_in(self, folder: Folder | None) -> list[SnapshotFile]:
        """A folder's files, or with None the original ones."""
        return [self._attached(file, folder) for file in (self._listings[folder] if folder else self.originals)]

    def files(self, *, deletes: bool = False) -> Iterator[SnapshotFile]:
        """The files that hold rows, or else those that hold deletes."""
        for folder in (None, *self.folders):
            if deletes == (folder is not None and folder.kind is FolderKind.DELETE_DELTA):
                yield from self.files_in(folder)

    @lazy
    def _listings(self) -> dict[Folder, list[DataFile]]:
        with explain_os_errors(self.uri):
            return {
                folder: list(data_files(os.path.join(self.filename, folder.name), f"{self.uri}/{folder.name}"))
                for folder in self.folders
            }

    def _attached(self, file: DataFile, folder: Folder | None) -> SnapshotFile:
        attached = SnapshotFile(*file)
        attached.snapshot, attached.folder = self, folder
        return attached


def bucket_in_name(name: str) -> int | None:
    """None for a name that Hive would not accept in a transactional table."""
    match = _EVENT_FILE.fullmatch(name) or _PLAIN_FILE.fullmatch(name)
    return int(match[1]) if match and int(match[1]) < MAX_BUCKETS else None
