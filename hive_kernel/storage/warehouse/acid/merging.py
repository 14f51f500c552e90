"""Writing the files of a transactional table again, as fewer, a buffer of rows at a time."""

from __future__ import annotations

import shutil
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.orc.events import event_layout
from hive_kernel.storage.formats.storage import ORC, PARQUET, TimeRule
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.warehouse.folder import Warehouse
from hive_kernel.storage.warehouse.layout.event_reader import Reader
from hive_kernel.storage.warehouse.layout.row_ids import ID_NAMES
from hive_kernel.storage.warehouse.layout.transactional import SnapshotFile
from hive_kernel.storage.warehouse.placing import UniqueNames
from hive_kernel.storage.warehouse.readers import layout_of
from hive_kernel.storage.warehouse.stager import Stager
from hive_kernel.storage.warehouse.staging import Rows, buffer_size, partitioning
from hive_kernel.storage.warehouse.writes import event_file_name

_Id = tuple[int, ...]
_Part = tuple[Sequence[Column], int]  # as many rows as a write holds at once, and the count of splits read so far


class Merger:
    """Merges files of one partition, or of a table that has none, into a file for each bucket in a staged folder."""

    def __init__(self, warehouse: Warehouse, table: Table, partition: Partition | None, context: Context) -> None:
        self._warehouse, self._table, self._partition, self._context = warehouse, table, partition, context
        self._layout = layout_of(table)
        self.time_rules: set[TimeRule] = set()  # under which the new files were written

    def as_events(self, files: Iterable[SnapshotFile], folder: Path, *, apply_deletes: bool) -> None:
        """Hive merges files as it reads them, so each has to be in order of id."""
        reader = self._warehouse.event_reader(self._table, self._partition, self._context)
        read = reader.rows if apply_deletes else reader.events
        layout = event_layout(replace(self._layout, storage=ORC))
        for bucket, own in _by_bucket(files).items():
            least_ids = [_least_id(split()) for file in own for split in reader.events(file, ID_NAMES)]
            splits = (split for file in own for split in read(file, layout.names))
            ordered = sorted(zip(least_ids, splits, strict=True), key=itemgetter(0))
            parts = self._parts([split for _, split in ordered], layout.names)
            events = _in_id_order(parts, [least for least, _ in ordered])
            self._write(events, layout, folder / event_file_name(bucket), even_if_empty=False)

    def as_rows(self, files: Iterable[SnapshotFile], folder: Path) -> None:
        """Plain files of the rows that a scan finds."""
        table, partition, layout = self._table, self._partition, self._layout
        for bucket, own in _by_bucket(files).items():
            readers = [self._warehouse.read(file, table, partition, layout.names, self._context) for file in own]
            parts = self._parts([split for splits in readers for split in splits], layout.names)
            self._write(map(itemgetter(0), parts), layout, folder / f"{bucket:06}_0", even_if_empty=True)

    def insert_only(self, files: Iterable[SnapshotFile], folder: Path) -> None:
        """Only ORC and Parquet are written again. Reading text may skip lines or fields, so it is kept as it is."""
        table, owner, names = self._table, self._partition or self._table, UniqueNames()
        is_self_describing = owner.storage.input_format in (ORC.input_format, PARQUET.input_format)
        if is_self_describing and (owner.storage, owner.columns) == (table.storage, table.columns):
            self.as_rows(files, folder)
            return
        for file in files:
            check_cancelled()
            shutil.copyfile(file.path, folder / names.reserve(file.path.name))

    def _parts(self, splits: Sequence[Reader], names: Sequence[str]) -> Iterator[_Part]:
        batches: list[Decoded] = []
        size = 0
        for count, read in enumerate(splits, 1):
            check_cancelled()
            batches.append(read())
            if (size := size + batches[-1].nbytes) >= buffer_size() or count == len(splits):
                yield _without_loss(batches, names), count
                size = 0

    def _write(self, parts: Iterable[Sequence[Column]], layout: Layout, path: Path, *, even_if_empty: bool) -> None:
        stager = Stager(path.parent, layout, self._context, path.name)
        for columns in parts:
            length = len(columns[0])
            stager.add(Rows(columns, Groups.single(length), is_last=False), partitioning((), (), length))
            del columns  # before the next are read
        if stager.length or even_if_empty:
            self.time_rules.update(staged.time_rule for staged in stager.finish(every_task=True))


def _without_loss(batches: list[Decoded], names: Sequence[str]) -> list[Column]:
    """The columns, unless they lack something that the files hold, which would then be gone for good.

    The list is emptied, so that the rows are in memory only once.
    """
    if notice := next((notice for batch in batches for notice in batch.notices), None):
        raise ExecutionError(f"Writing the files again would lose data. {notice.text}", hint=notice.fix)
    columns = [concatenate([batch.columns[name] for batch in batches]) for name in names]
    batches.clear()
    return columns


def _least_id(batch: Decoded) -> _Id:
    """An empty split sorts first."""
    rows, least = np.arange(batch.length), []
    for name in ID_NAMES if batch.length else ():
        values = batch.columns[name].values().take(rows)
        least.append(int(values.min()))
        rows = rows[values == least[-1]]
    return tuple(least)


def _in_id_order(parts: Iterable[_Part], least_ids: Sequence[_Id]) -> Iterator[Sequence[Column]]:
    """The splits come in the order of their least ids, so only events past that of the next split have to wait."""
    waiting: Sequence[Column] = ()
    for events, count in parts:
        events = list(map(concatenate, zip(waiting, events, strict=True))) if waiting else events
        ids = [part.values() for part in events[1:4]]
        order = np.lexsort(ids[::-1])
        cut = _count_below(least_ids[count], ids, order) if count < len(least_ids) else len(order)
        ready, later = Selection(order[:cut]), Selection(order[cut:])
        waiting = [Column(column.type, column.take(later).array) for column in events]
        yield [column.take(ready) for column in events]
        del events  # before the next are read


def _count_below(bound: _Id, ids: Sequence[Numbers], order: Indices) -> int:
    return bisect_left(range(len(order)), bound, key=lambda at: tuple(part[order[at]] for part in ids))


def _by_bucket(files: Iterable[SnapshotFile]) -> dict[int, list[SnapshotFile]]:
    buckets: dict[int, list[SnapshotFile]] = {}
    for file in files:
        buckets.setdefault(file.bucket or 0, []).append(file)
    return buckets
