"""Writing the files of a transactional table again, as fewer."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError
from hive_kernel.storage.formats import format_of
from hive_kernel.storage.formats.base import Decoded
from hive_kernel.storage.formats.misreads.stored import require_original_bytes
from hive_kernel.storage.formats.orc.events import EVENT_NAMES
from hive_kernel.storage.formats.storage import ORC, PARQUET, TimeRule
from hive_kernel.storage.formats.stored_times import rule_for_writing, under_rule
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.warehouse.acid.writing import event_file_name, in_id_order, write_events
from hive_kernel.storage.warehouse.folder import Warehouse
from hive_kernel.storage.warehouse.layout.transactional import SnapshotFile
from hive_kernel.storage.warehouse.placing import UniqueNames
from hive_kernel.storage.warehouse.readers import layout_of


class Merger:
    """Merges files of one partition, or of a table that has none, into a file for each bucket in a staged folder."""

    def __init__(self, warehouse: Warehouse, table: Table, partition: Partition | None, context: Context) -> None:
        self._warehouse, self._table, self._partition, self._context = warehouse, table, partition, context
        self._layout = layout_of(table)
        self.time_rules: set[TimeRule] = set()  # under which the new files were written

    def as_events(self, files: Iterable[SnapshotFile], folder: Path, *, apply_deletes: bool) -> None:
        reader = self._warehouse.event_reader(self._table, self._partition, self._context)
        read, names = reader.rows if apply_deletes else reader.events, [*EVENT_NAMES, *self._layout.names]
        for bucket, own in _by_bucket(files).items():
            events = self._without_loss([split() for file in own for split in read(file, names)], names)
            if len(events[0]):
                write_events(folder / event_file_name(bucket), self._layout, in_id_order(events), self._writing(events))

    def as_rows(self, files: Iterable[SnapshotFile], folder: Path) -> None:
        """Plain files of the rows that a scan finds."""
        table, partition, layout = self._table, self._partition, self._layout
        for bucket, own in _by_bucket(files).items():
            readers = [self._warehouse.read(file, table, partition, layout.names, self._context) for file in own]
            columns = self._without_loss([split() for splits in readers for split in splits], layout.names)
            with (folder / f"{bucket:06}_0").open("xb") as stream:
                format_of(layout.storage).write(stream, layout, columns, self._writing(columns))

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

    def _writing(self, columns: Sequence[Column]) -> Context:
        self.time_rules.add(rule := rule_for_writing(self._table.time_rule, columns, self._context))
        return under_rule(rule, self._context)

    def _without_loss(self, batches: Sequence[Decoded], names: Sequence[str]) -> list[Column]:
        """The columns, unless they lack something that the files hold, which would then be gone for good."""
        check_cancelled()
        if notice := next((notice for batch in batches for notice in batch.notices), None):
            raise ExecutionError(f"Writing the files again would lose data. {notice.text}", hint=notice.fix)
        columns = [concatenate([batch.columns[name] for batch in batches]) for name in names]
        require_original_bytes(columns, self._context)
        return columns


def _by_bucket(files: Iterable[SnapshotFile]) -> dict[int, list[SnapshotFile]]:
    buckets: dict[int, list[SnapshotFile]] = {}
    for file in files:
        buckets.setdefault(file.bucket or 0, []).append(file)
    return buckets
