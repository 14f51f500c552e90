"""Compaction, and the cleaning that follows it.

A minor compaction merges the deltas, and keeps every event. A major one writes a base of the rows that are left.
Rows keep their ids. No reader runs during a commit, so the folders that were merged can go in the same one.
"""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.storage.metastore.model import Compaction, CompactionKind, Partition, Table
from hive_kernel.storage.metastore.partitions import partition_name
from hive_kernel.storage.warehouse.acid.merging import Merger
from hive_kernel.storage.warehouse.folder import Warehouse
from hive_kernel.storage.warehouse.freshness import keeping_views_fresh
from hive_kernel.storage.warehouse.layout import require_changeable
from hive_kernel.storage.warehouse.layout.transactional import Folder, FolderKind, Snapshot, SnapshotFile
from hive_kernel.storage.warehouse.locations import child
from hive_kernel.storage.warehouse.placing import admit_times, measure_listing, place_files
from hive_kernel.storage.warehouse.transaction import Transaction
from hive_kernel.storage.warehouse.writes import make_folder, mark_base

_INITIATOR = "hive.compactor.initiator.on"
_MAX_DELTAS = "hive.compactor.delta.num.threshold"
_MAX_DELTA_SHARE = "hive.compactor.delta.pct.threshold"


def compact(
    warehouse: Warehouse,
    table: Table,
    partition: Partition | None,
    kind: CompactionKind,
    context: Context,
    *,
    automatic: bool = False,
) -> Compaction:
    """Compact a partition, or a table that has none. If an automatic one cannot merge the files, that is no error."""
    require_changeable(table, [partition] if partition else [], "Compact")
    started = time.time()
    with warehouse.writing() as transaction, warehouse.staging() as staging:
        compactor = Compactor(warehouse, table, partition, kind, context)
        record = Compaction(
            table=table.qualified_name,
            partition=partition_name(table, partition.values) if partition else None,
            kind=kind,
            automatic=automatic,
            started=int(1000 * started),
        )
        try:
            run_cancellable(partial(compactor.stage, staging))
        except HiveError as error:
            if not automatic:
                raise
            context.notify(f"{table.name} was written, but not compacted: {error.message}")
            record = replace(record, error=error.message)
        else:
            with keeping_views_fresh(table, warehouse, context):
                compactor.commit(staging, transaction)
            record = replace(record, merged=tuple(compactor.merged), made=tuple(each.name for each in compactor.made))
        transaction.add_compaction(table, replace(record, duration=int(1000 * (time.time() - started))))
    return record


def compact_if_due(warehouse: Warehouse, written: Table, values: Sequence[str], context: Context) -> None:
    """Hive's initiator, for a partition that has just been written, or for a table where there are no `values`."""
    table = warehouse.metastore.find_table(written.database, written.name)  # The write has changed its record.
    assert table is not None
    partition = warehouse.metastore.find_partition(table, values) if values else None
    snapshot = warehouse.snapshot(partition or table)
    if table.has_row_ids and snapshot.folders and any(file.bucket is None for file in snapshot.files_in(None)):
        # Hive cannot read such a file, and adding another could change its row ids. A base has neither fault.
        compact(warehouse, table, partition, CompactionKind.MAJOR, context, automatic=True)
    elif kind := _kind_due(table, snapshot, context.settings):
        compact(warehouse, table, partition, kind, context, automatic=True)


def _kind_due(table: Table, snapshot: Snapshot, settings: Settings) -> CompactionKind | None:
    """A cluster looks every five minutes. We look when there are too many deltas, so that a learner can see some."""
    is_off = _INITIATOR in settings.changed and not settings.flag(_INITIATOR)
    if is_off or table.has_flag("no_auto_compaction") or table.has_flag("NO_AUTO_COMPACTION"):
        return None
    if len(snapshot.deltas) <= _threshold(_MAX_DELTAS, table.properties, settings):
        return None
    deltas, base = (
        sum(file.size for folder in folders for file in snapshot.files_in(folder))
        for folders in (snapshot.deltas, [snapshot.base])
    )
    is_major = deltas > base * _threshold(_MAX_DELTA_SHARE, table.properties, settings)
    return CompactionKind.MAJOR if is_major else CompactionKind.MINOR


def _threshold(name: str, properties: Mapping[str, str], settings: Settings) -> float:
    text = properties.get(f"compactorthreshold.{name}") or settings.get(name) or ""
    with suppress(ValueError):
        return float(text)
    raise HiveError(f"The compaction threshold {name} is '{text}', which is not a number")


class Compactor:
    """`stage` writes the new folders anywhere, and changes nothing. Only `commit` touches the table."""

    def __init__(
        self, warehouse: Warehouse, table: Table, partition: Partition | None, kind: CompactionKind, context: Context
    ) -> None:
        self._table, self._owner, self._context = table, partition or table, context
        self._snapshot = snapshot = warehouse.snapshot(self._owner)
        self._merger = Merger(warehouse, table, partition, context)
        # The names of what is merged, and each new folder with the files that go into it.
        self.merged: list[str] = []
        self.made: dict[Folder, list[SnapshotFile]] = {}
        last = snapshot.last_write or table.last_write_id
        if kind is CompactionKind.MAJOR and (snapshot.deltas or snapshot.originals):
            self.merged = [*(snapshot.others if snapshot.originals else ()), *(each.name for each in snapshot.folders)]
            self.made[Folder.of(FolderKind.BASE, 0, last)] = list(snapshot.files())
        elif kind is CompactionKind.MINOR and len({(each.precedence, each.statement) for each in snapshot.deltas}) > 1:
            self.merged = [delta.name for delta in snapshot.deltas]
            for delta in snapshot.deltas:
                wider = Folder.of(delta.kind, snapshot.deltas[0].first, last)
                self.made.setdefault(wider, []).extend(snapshot.files_in(delta))

    def stage(self, staging: Path) -> None:
        for folder, files in self.made.items():
            path = make_folder(staging, folder, for_events=self._table.has_row_ids)
            if is_base := folder.kind is FolderKind.BASE:
                mark_base(path, "compacted")
            if self._table.has_row_ids:
                self._merger.as_events(files, path, apply_deletes=is_base)
            else:
                self._merger.insert_only(files, path)

    def commit(self, staging: Path, transaction: Transaction) -> None:
        """Put the new folders in place of those that they replace, and of any that a cluster's cleaner left."""
        if not (names := [*self.merged, *(folder.name for folder in self._snapshot.obsolete)]):
            return
        table = admit_times(transaction, self._table, self._merger.time_rules)
        owner = self._owner if table.partition_columns else table
        replaced = (child(owner.location, name) for name in names)
        transaction.delete_all(replaced, self._context, owner=table, purge=True)
        place_files(transaction, [(staging, owner.location)])
        listing = measure_listing(transaction.path_of(owner.location))
        properties = {**owner.properties, "numFiles": str(listing.files), "totalSize": str(listing.size)}
        transaction.put_owner(table, replace(owner, properties=properties))
