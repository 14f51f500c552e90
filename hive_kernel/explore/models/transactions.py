"""A transactional table's folders and events, as a reader finds them after some write or after a compaction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.notices import Notice
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Row, Snapshot, Trial, printed_at
from hive_kernel.storage.formats.base import Decoded
from hive_kernel.storage.formats.orc.events import EVENT_NAMES
from hive_kernel.storage.metastore.model import Compaction, CompactionKind, Partition, Table
from hive_kernel.storage.metastore.partitions import partition_name
from hive_kernel.storage.warehouse.acid.compaction import Compactor
from hive_kernel.storage.warehouse.files import explain_os_errors
from hive_kernel.storage.warehouse.layout import transactional
from hive_kernel.storage.warehouse.layout.row_ids import ID_NAMES, RowIdSet
from hive_kernel.storage.warehouse.layout.transactional import Folder, FolderKind, SnapshotFile

ROWS_SHOWN = 16
COLUMNS_SHOWN = 3
_PARTITIONS_LISTED = 500
_WRITE = EVENT_NAMES[-1]

RowId = tuple[int, ...]
Mask = npt.NDArray[np.bool_]


class Bar(NamedTuple):
    """A folder, or with None the original files."""

    folder: Folder | None
    events: int
    size: int

    @property
    def first(self) -> int:
        return self.folder.first if self.folder else 0

    @property
    def last(self) -> int:
        return self.folder.last if self.folder else 0

    @property
    def kind(self) -> FolderKind | None:
        return self.folder.kind if self.folder else None


class Event(NamedTuple):
    """One that inserts a row, and has its cells, or one that deletes a row."""

    file: SnapshotFile
    write: int
    row_id: RowId  # empty in an insert-only table
    cells: Row = ()


class Counts(NamedTuple):
    """Of all the events up to a write, and not only of those that are drawn."""

    stored: int
    hidden: int
    added_now: int
    hidden_now: int

    @property
    def visible(self) -> int:
        return self.stored - self.hidden


class Reading(NamedTuple):
    """What a reader whose snapshot ends at `write` finds. The events include later ones, which it ignores."""

    write: int
    bars: Sequence[Bar]
    counts: Counts
    rows: Sequence[Event]
    deletes: Sequence[Event]  # those of these rows

    @property
    def visible(self) -> list[Event]:
        hidden = {each.row_id for each in self.deletes if each.write <= self.write}
        return [row for row in self.rows if row.write <= self.write and row.row_id not in hidden]


@dataclass(frozen=True)
class History:
    table: Table
    partition: Partition | None
    columns: Sequence[str]
    writes: Sequence[int]
    on_disk: Reading
    obsolete: Sequence[Folder]
    last_compaction: Compaction | None
    # The compaction that was asked for, and what it would leave, unless it has nothing to do.
    compaction: CompactionKind | None
    compacted: Reading | None
    notices: Sequence[Notice]


def transactional_table(trial: Trial, source: Source) -> Table:
    if (table := trial.stored_table(source)) is None:
        trial.columns_of(source)  # If there is no such table, this gives Hive's own error.
    if table is None or not table.is_transactional:
        raise HiveError(
            f"{source.name} is not a transactional table, so it has no deltas",
            hint="Such a table is made with STORED AS ORC TBLPROPERTIES ('transactional' = 'true'). "
            "Leave the name out to see an example.",
        )
    return table


def partition_names(trial: Trial, table: Table) -> list[str]:
    return list(_partitions(trial, table))[:_PARTITIONS_LISTED]


def busiest_partition(trial: Trial, table: Table) -> str:
    """The one with the most folders, of those in the menu."""
    partitions, warehouse = _partitions(trial, table), trial.environment.warehouse
    names = partition_names(trial, table)
    return max(names, key=lambda name: len(warehouse.snapshot(partitions[name]).folders), default="")


def writes_of(snapshot: Snapshot, source: Source, partition: str) -> list[int]:
    with snapshot.trial() as trial:
        return _Directory(trial, source, partition).writes()


def nearest_write(writes: Sequence[int], wanted: int | None) -> int:
    """The latest that is not after the one wanted, or else the earliest."""
    if wanted is not None and not (isinstance(wanted, int) and wanted >= 0):
        raise HiveError(f"A write id is a whole number, and not {wanted!r}")
    return max((write for write in writes if wanted is None or write <= wanted), default=writes[0])


def history_of(
    snapshot: Snapshot,
    source: Source,
    partition: str = "",
    columns: str = "",
    write: int | None = None,
    compaction: CompactionKind | None = None,
) -> History:
    """A compaction takes in every write, so with one `write` is the latest."""
    with snapshot.trial() as trial:
        directory = _Directory(trial, source, partition)
        table, names, writes = directory.table, _column_names(trial, directory.table, columns), directory.writes()
        write = nearest_write(writes, None if compaction else write)
        own = (
            each
            for each in reversed(trial.environment.warehouse.metastore.compactions())
            if (each.table, each.partition or "") == (table.qualified_name, partition) and each.made
        )
        return History(
            table,
            directory.partition,
            names,
            writes,
            directory.read(_files_by_folder(directory.listing), write, names),
            directory.listing.obsolete,
            next(own, None),
            compaction,
            directory.read_compacted(compaction, write, names) if compaction else None,
            trial.notices,
        )


def _partitions(trial: Trial, table: Table) -> dict[str, Partition]:
    partitions = trial.environment.warehouse.metastore.partitions(table)
    return {partition_name(table, each.values): each for each in partitions}


def _column_names(trial: Trial, table: Table, text: str) -> list[str]:
    known = [column.name for column in table.columns]
    if not text.strip():
        return known[:COLUMNS_SHOWN]
    names = inputs.column_names(trial.expanded(text), trial.settings)
    if (unknown := next((name for name in names if name not in known), None)) is not None:
        raise HiveError(f"The files of {table.name} have no column {unknown}", hint=did_you_mean(unknown, known))
    if len(names) > COLUMNS_SHOWN:
        raise HiveError(f"There is room for {COLUMNS_SHOWN} columns, and not for {len(names)}")
    return list(dict.fromkeys(names))


_Files = dict[Folder | None, list[SnapshotFile]]


def _files_by_folder(listing: transactional.Snapshot) -> _Files:
    folders: list[Folder | None] = [None, *listing.folders] if listing.originals else [*listing.folders]
    return {folder: listing.files_in(folder) for folder in folders}


class _Directory:
    """A partition's, or that of a table which has none."""

    def __init__(self, trial: Trial, source: Source, partition: str) -> None:
        self._warehouse, self._context = trial.environment.warehouse, trial.context
        self.table = table = transactional_table(trial, source)
        partitions = _partitions(trial, table)
        if partition not in (partitions or [""]):
            first = f"Its first is {next(iter(partitions))}." if partitions else None
            hint = did_you_mean(partition, list(partitions)) or first
            raise HiveError(f"{table.qualified_name} has no partition {partition}", hint=hint)
        self.partition = partitions.get(partition)
        self.listing = self._warehouse.snapshot(self.partition or table)
        if table.partition_columns and not self.partition:
            self.listing = transactional.Snapshot(self.listing.filename, self.listing.uri)  # No query reads it.
        self._events = self._warehouse.event_reader(table, self.partition, self._context)

    def splits(self, file: SnapshotFile, names: Sequence[str]) -> Sequence[Callable[[], Decoded]]:
        if self.table.has_row_ids:
            return self._events.events(file, names)
        return self._warehouse.read(file, self.table, self.partition, names, self._context)

    def writes(self) -> list[int]:
        """Those after which the rows can still be told. Only events keep their writes apart in a merged folder."""
        found, earliest = {0} if self.listing.originals else set[int](), 0
        for folder in self.listing.folders:
            found.add(folder.last)
            if folder.kind is FolderKind.BASE or (folder.first < folder.last and not self.table.has_row_ids):
                earliest = folder.last
            elif folder.first < folder.last:
                for read in (read for file in self.listing.files_in(folder) for read in self.splits(file, [_WRITE])):
                    found.update(np.unique(read().columns[_WRITE].values()).tolist())
        return sorted(write for write in found if write >= earliest) or [0]

    def read(self, folders: _Files, write: int, names: Sequence[str]) -> Reading:
        files = [file for own in folders.values() for file in own]
        inserts = _Events(self, [file for file in files if not _holds_deletes(file)])
        deletes = _Events(self, [file for file in files if _holds_deletes(file)])
        is_stored, is_new = inserts.writes <= write, inserts.writes == write
        is_hidden = is_stored & inserts.named_by(deletes, deletes.writes <= write)
        is_hidden_now = is_stored & inserts.named_by(deletes, deletes.writes == write)
        is_drawn = _part_to_draw(is_hidden_now, is_new, is_hidden, is_stored & ~is_hidden)
        sizes = inserts.count_by_folder + deletes.count_by_folder
        return Reading(
            write,
            [Bar(folder, sizes[folder], sum(file.size for file in own)) for folder, own in folders.items()],
            Counts(*(int(each.sum()) for each in (is_stored, is_hidden, is_new, is_hidden_now))),
            inserts.at(np.flatnonzero(is_drawn), names),
            deletes.at(np.flatnonzero(deletes.named_by(inserts, is_drawn)), ()),
        )

    def read_compacted(self, kind: CompactionKind, write: int, names: Sequence[str]) -> Reading | None:
        """The compactor writes its folders outside the warehouse, and they are read back from there."""
        compactor = Compactor(self._warehouse, self.table, self.partition, kind, self._context)
        if not (compactor.made and _files_by_folder(self.listing)):
            return None
        merged, is_major = set(compactor.merged), kind is CompactionKind.MAJOR
        kept = {
            folder: files
            for folder, files in _files_by_folder(self.listing).items()
            if not (folder.name in merged if folder else is_major)
        }
        try:
            with explain_os_errors("a temporary folder"), TemporaryDirectory(prefix="hive-compaction-") as staging:
                compactor.stage(Path(staging))
                made = _files_by_folder(transactional.Snapshot.of(staging, self.listing.uri))
                return self.read(kept | made, write, names)
        finally:
            self._warehouse.cache.free_deleted()


def _holds_deletes(file: SnapshotFile) -> bool:
    return file.folder is not None and file.folder.kind is FolderKind.DELETE_DELTA


def _part_to_draw(hidden_now: Mask, new: Mask, hidden: Mask, visible: Mask) -> Mask:
    """Every row if there is room. Otherwise some of each kind, and first those that this write touched."""
    quotas = ((hidden_now, 5), (new, 5), (hidden, 3), (visible, ROWS_SHOWN))
    wanted = [at for mask, most in quotas for at in np.flatnonzero(mask)[:most].tolist()]
    wanted += np.flatnonzero(hidden | visible)[::-1][:ROWS_SHOWN].tolist()
    is_drawn = np.zeros(len(new), bool)
    is_drawn[list(dict.fromkeys([*wanted, *range(min(len(new), ROWS_SHOWN))]))[:ROWS_SHOWN]] = True
    return is_drawn


class _Events:
    """The write and the ROW__ID of every event in some files. Other columns are read only where they are drawn."""

    def __init__(self, directory: _Directory, files: Sequence[SnapshotFile]) -> None:
        self._directory, self.count_by_folder = directory, Counter[Folder | None]()
        self._splits: list[tuple[SnapshotFile, int]] = []
        names = [_WRITE, *ID_NAMES] if directory.table.has_row_ids else []
        parts, lengths = [[np.zeros(0, np.int64)] for _ in names or [_WRITE]], [0]
        for file in files:
            for number, read in enumerate(directory.splits(file, names)):
                batch = read()
                values = [batch.columns[name].values() for name in names]
                write = np.broadcast_to(file.folder.last if file.folder else 0, batch.length)
                for part, own in zip(parts, values or [write], strict=True):
                    part.append(own)
                self._splits.append((file, number))
                self.count_by_folder[file.folder] += batch.length
                lengths.append(batch.length)
        self.writes, *self._ids = map(np.concatenate, parts)
        self._starts = np.cumsum(lengths)

    def named_by(self, others: _Events, chosen: Mask) -> Mask:
        """Whether each event has the ROW__ID of one of the chosen others."""
        is_named = np.zeros(len(self.writes), bool)
        if len(is_named) and chosen.any():
            ids = RowIdSet([[Column.from_numpy(BIGINT, part[chosen]) for part in others._ids]])
            is_named[ids.find([Column.from_numpy(BIGINT, part) for part in self._ids])] = True
        return is_named

    def at(self, positions: Indices, names: Sequence[str]) -> list[Event]:
        events = []
        for split, group in groupby(positions, lambda at: int(np.searchsorted(self._starts, at, "right")) - 1):
            (file, number), own = self._splits[split], np.array(list(group))
            cells: Sequence[Row] = [()] * len(own)
            if names:
                batch = self._directory.splits(file, names)[number]()
                cells = printed_at([batch.columns[name] for name in names], own - self._starts[split])
            for at, row in zip(own, cells, strict=True):
                events.append(Event(file, int(self.writes[at]), tuple(int(part[at]) for part in self._ids), row))
        return events
