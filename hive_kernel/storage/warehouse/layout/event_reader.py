"""Reading a transactional table: each file's events, and the rows that no delete event hides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from functools import partial

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import structs_of
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.core.datatypes import BIGINT, INT
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.lazy import lazy
from hive_kernel.storage.formats.base import Decoded
from hive_kernel.storage.formats.orc.events import EVENT_NAMES, EVENT_TYPES, Operation
from hive_kernel.storage.formats.storage import ORC
from hive_kernel.storage.formats.stripes import UNKNOWN, StripeStatistics
from hive_kernel.storage.metastore.model import ROW_ID, ROW_ID_TYPE, ColumnDefinition, Partition, Table
from hive_kernel.storage.warehouse.files import DataFile
from hive_kernel.storage.warehouse.layout.row_ids import ID_NAMES, RowIdSet, encode_bucket
from hive_kernel.storage.warehouse.layout.transactional import FolderKind, Snapshot, SnapshotFile

Reader = Callable[[], Decoded]
# Gives a reader for each split of a file, which it takes for one of a plain table.
OpenFile = Callable[[DataFile, Table, Partition | None, Sequence[str]], Sequence[Reader]]
StripesOf = Callable[[DataFile, Table, Partition | None, tuple[str, ...]], Sequence[StripeStatistics]]

_OPERATION = EVENT_NAMES[0]
_EVENT_COLUMNS = tuple(map(ColumnDefinition, EVENT_NAMES, EVENT_TYPES))


class EventReader:
    """Reads the files of one partition, or of a table that has none."""

    def __init__(self, open_file: OpenFile, table: Table, partition: Partition | None) -> None:
        self._open, self._table, self._partition = open_file, table, partition

    def rows(self, file: SnapshotFile, names: Sequence[str], skipped: Set[int] = frozenset()) -> Sequence[Reader]:
        """For each stripe that is not `skipped`, these columns of the rows that are left. One may be `ROW_ID`."""
        deleted = self._deleted_ids(file.snapshot)
        stored = [name for name in names if name != ROW_ID]
        readers = self.events(file, [*stored, *ID_NAMES] if deleted or ROW_ID in names else stored)
        return [partial(_visible_rows, read, names, deleted) for at, read in enumerate(readers) if at not in skipped]

    def events(self, file: SnapshotFile, names: Sequence[str]) -> Sequence[Reader]:
        """For each stripe, these columns and parts of `EVENT_NAMES`. A plain row counts as the event of its insert."""
        unattached = DataFile(*file)  # The cache outlasts the snapshot.
        if file.holds_events:
            if file.folder and file.folder.kind is FolderKind.BASE:
                return self._open(unattached, self._table_of_events, None, names)
            readers = self._open(unattached, self._table_of_events, None, list(dict.fromkeys([*names, _OPERATION])))
            return [partial(_of_one_operation, read, file) for read in readers]
        stored = [name for name in names if name not in EVENT_NAMES]
        readers = self._open(unattached, self._table, self._partition, stored)
        if len(stored) == len(names):
            return readers
        starts = np.cumsum([self._first_row_number(file), *self._lengths(file)]).tolist()
        return [partial(_as_events, read, file, start) for read, start in zip(readers, starts, strict=False)]

    def stripes(self, file: SnapshotFile, names: tuple[str, ...], stripes_of: StripesOf) -> Sequence[StripeStatistics]:
        """Deleted rows still count in these. A stripe that may hold Hive 2's updates has none, and so is read."""
        if not file.holds_events:
            return stripes_of(DataFile(*file), self._table, self._partition, names)
        stripes = stripes_of(DataFile(*file), self._table_of_events, None, (*names, _OPERATION))
        return [each if _only_inserts(each) else each._replace(columns={}) for each in stripes]

    @lazy
    def _table_of_events(self) -> Table:
        return replace(self._table, columns=_EVENT_COLUMNS + self._table.columns, storage=ORC)

    def _deleted_ids(self, snapshot: Snapshot) -> RowIdSet | None:
        if snapshot.deleted_ids is None and (files := list(snapshot.files(deletes=True))):
            batches = (read() for file in files for read in self.events(file, ID_NAMES))
            snapshot.deleted_ids = RowIdSet([batch.columns[name] for name in ID_NAMES] for batch in batches)
        return snapshot.deleted_ids

    def _first_row_number(self, file: SnapshotFile) -> int:
        """The plain files of one folder and bucket number their rows in one sequence."""
        numbers = file.snapshot.first_row_numbers
        if file.filename not in numbers:
            counts = Counter[int]()
            for each in file.snapshot.files_in(file.folder):
                numbers[each.filename] = counts[each.bucket or 0]
                counts[each.bucket or 0] += sum(self._lengths(each))
        return numbers[file.filename]

    def _lengths(self, file: SnapshotFile) -> list[int]:
        return [read().length for read in self._open(DataFile(*file), self._table, self._partition, ())]


def _visible_rows(read: Reader, names: Sequence[str], deleted: RowIdSet | None) -> Decoded:
    batch = read()
    columns, length = dict(batch.columns), batch.length
    if deleted and len(gone := deleted.find([columns[name] for name in ID_NAMES])):
        kept = Selection(np.delete(np.arange(length), gone))
        columns, length = {name: column.take(kept) for name, column in columns.items()}, len(kept)
    if ROW_ID in names:
        columns[ROW_ID] = structs_of(ROW_ID_TYPE, [columns[name] for name in ID_NAMES])
    return Decoded({name: columns[name] for name in names}, length, batch.notices)


def _as_events(read: Reader, file: SnapshotFile, start: int) -> Decoded:
    batch = read()
    write, statement = (file.folder.last, file.folder.statement or 0) if file.folder else (0, 0)
    parts = insert_events(write, encode_bucket(file.bucket or 0, statement), start, batch.length)
    return Decoded({**batch.columns, **dict(zip(EVENT_NAMES, parts, strict=True))}, batch.length, batch.notices)


def insert_events(write: int, encoded_bucket: int, start: int, length: int) -> list[Column]:
    """The columns `EVENT_NAMES` for new rows, which are numbered from `start`."""
    writes = Column.constant(BIGINT, write, length)
    numbers = Column.from_numpy(BIGINT, np.arange(start, start + length, dtype=np.int64))
    operations, buckets = (Column.constant(INT, value, length) for value in (int(Operation.INSERT), encoded_bucket))
    return [operations, writes, buckets, numbers, writes]


def _only_inserts(stripe: StripeStatistics) -> bool:
    operations = stripe.columns.get(_OPERATION, UNKNOWN)
    return operations.low == operations.high == Operation.INSERT


def _of_one_operation(read: Reader, file: SnapshotFile) -> Decoded:
    batch = read()
    is_delete = file.folder is not None and file.folder.kind is FolderKind.DELETE_DELTA
    if (batch.columns[_OPERATION].values() != (Operation.DELETE if is_delete else Operation.INSERT)).any():
        hint = "Run a major compaction on the cluster that wrote it, as an upgrade to Hive 3 also needs."
        raise UnsupportedError(f"{file.location} holds updates or deletes in the form of Hive 2", hint=hint)
    return batch
