"""Transactional writes: their ids, and staging the folder that one write adds to a partition."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import fields_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, INT
from hive_kernel.core.errors import HiveError
from hive_kernel.core.versions import DIRECT_INSERT
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.orc.events import ACID_VERSION, Operation, holds_events
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.files import visible_entries
from hive_kernel.storage.warehouse.layout.event_reader import insert_events
from hive_kernel.storage.warehouse.layout.row_ids import MAX_BUCKETS, encode_bucket
from hive_kernel.storage.warehouse.layout.transactional import Folder, FolderKind, Snapshot, bucket_in_name
from hive_kernel.storage.warehouse.locations import filename_in, uri_of
from hive_kernel.storage.warehouse.placing import UniqueNames
from hive_kernel.storage.warehouse.transaction import Transaction

# Hive starts here, above any id that a name among the table's old files could be taken for.
WRITE_ID_AFTER_CONVERSION = 10_000_000


@dataclass(frozen=True)
class Write:
    """One statement's part in a write. A MERGE has several, as has an INSERT with several branches."""

    id: int
    statement: int = 0
    kind: FolderKind = FolderKind.DELTA

    @property
    def folder(self) -> Folder:
        return Folder.of(self.kind, self.id, self.id, self.statement)

    @property
    def deletes(self) -> bool:
        return self.kind is FolderKind.DELETE_DELTA

    def events(self, bucket: int, first_row: int, layout: Layout, rows: Sequence[Column]) -> list[Column]:
        """For a bucket's file, from this row of it on. For deletes, `rows` is one column of their ids, in order."""
        length = len(rows[0])
        if self.deletes:
            operations = Column.constant(INT, int(Operation.DELETE), length)
            absent = (Column.constant(type_, None, length) for type_ in layout.types)
            return [operations, *fields_of(rows[0]), Column.constant(BIGINT, self.id, length), *absent]
        return [*insert_events(self.id, encode_bucket(bucket, self.statement), first_row, length), *rows]


def next_write_id(transaction: Transaction, table: Table, partitions: Iterable[Sequence[str]]) -> int:
    """For a write to the partitions with these values. Their folders count too, as some may be from another table."""
    last, seen = table.last_write_id, set()
    for values in partitions:
        owner = transaction.metastore.find_partition(table, values) if values else table
        location = owner.location if owner else transaction.partition_location(table, values)
        if location in seen:
            message = f"Two partitions of the transactional table {table.qualified_name} share {uri_of(location)}"
            raise HiveError(message, hint="Their rows would have the same ids. Give one a directory of its own.")
        seen.add(location)
        last = max(last, Snapshot.of(filename_in(transaction.dfs, location), uri_of(location)).last_write)
    return last + 1


def record_write(transaction: Transaction, table: Table, write_id: int) -> Table:
    """Use up a write id, and return the table's new record."""
    if write_id > table.last_write_id:
        transaction.put_table(table := replace(table, last_write_id=write_id))
    return table


def event_file_name(bucket: int) -> str:
    return f"bucket_{bucket:05}"


def written_file_name(bucket: int, context: Context) -> str:
    """A statement's file may have its task's attempt in its name, which a compaction's has not."""
    return event_file_name(bucket) + ("_0" if context.settings.has(DIRECT_INSERT) else "")


def make_folder(parent: Path, folder: Folder, *, for_events: bool) -> Path:
    (path := parent / folder.name).mkdir()
    if for_events:
        (path / "_orc_acid_version").write_text(ACID_VERSION, encoding="ascii")
    return path


def mark_base(path: Path, made_by: str) -> None:
    """Tell Hive that a base is not an overwrite's: it is `compacted` or `truncated`."""
    description = json.dumps({"thisFileVersion": "0", "dataFormat": made_by}, separators=(",", ":"))
    (path / "_metadata_acid").write_text(description, encoding="ascii")


def stage_loaded(transaction: Transaction, table: Table, files: Path, write: Write) -> Path:
    """A staged directory with the write's folder, into which the staged `files` move unconverted.

    Where rows have ids, a file's name has to give their bucket.
    """
    staged, names = transaction.new_staging(), UniqueNames()
    if not (entries := visible_entries(files)):
        return staged
    folder, moves = make_folder(staged, write.folder, for_events=False), []
    for number, entry in enumerate(entries):
        if table.has_row_ids and entry.is_file() and holds_events(Path(entry)):
            hint = "EXPORT writes a transactional table's rows as plain files, which LOAD and IMPORT take."
            raise HiveError(f"{entry.name} holds the events of a transactional table, not plain rows", hint=hint)
        is_kept = table.is_insert_only or (table.bucketing and bucket_in_name(entry.name) is not None)
        name = entry.name if is_kept else f"{number % MAX_BUCKETS:06}_0"
        moves.append((Path(entry), folder / names.reserve(name)))
    transaction.journal.move_all(moves)
    return staged
