"""A table as the metastore has it, as directories on disk, and as the bytes of one file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.notices import Notice
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.trials import Row, Snapshot, Trial, path_under, printed_at
from hive_kernel.planner.logical.nodes import ScannedFile
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.formats import format_of
from hive_kernel.storage.formats.base import BLOCK_OFFSET
from hive_kernel.storage.formats.compression import codec_of_file
from hive_kernel.storage.formats.dialect import Dialect
from hive_kernel.storage.formats.encodings import encoding_of
from hive_kernel.storage.formats.storage import LAZY_SIMPLE
from hive_kernel.storage.formats.text import TextFile
from hive_kernel.storage.metastore.model import ColumnDefinition, Table, TableKind
from hive_kernel.storage.warehouse.files import explain_os_errors, is_hidden, printable_name
from hive_kernel.storage.warehouse.locations import child, is_within, uri_of
from hive_kernel.storage.warehouse.readers import layout_of

_ENTRIES_PER_DIRECTORY = 7

ROWS_SHOWN = 8
COLUMNS_SHOWN = 30
MAX_BYTES_PER_LINE = 256
_FIRST_BYTES = 128


class Entry(NamedTuple):
    """A line of the directory tree."""

    depth: int
    name: str
    kind: str  # directory, file, or more for entries that are left out
    size: int | None = None
    is_chosen: bool = False
    ignored: str | None = None  # why no query reads it


@dataclass(frozen=True)
class Stored:
    table: Table
    partitions: int
    files: Mapping[str, ScannedFile]  # by their paths under the table's directory
    root: str
    tree: Sequence[Entry]
    contents: Contents | None
    notices: Sequence[Notice]


def catalog_of(snapshot: Snapshot) -> dict[str, list[str]]:
    """Each database's tables. Listing the samples does not make them."""
    metastore = snapshot.environment.warehouse.metastore
    with snapshot.trial():
        return {each.name: sorted(metastore.table_names(each.name)) for each in metastore.databases()}


def starting_table(snapshot: Snapshot, text: str) -> TableName:
    """The table or the database that is named; or else the current database. A blank name is no table."""
    catalog = catalog_of(snapshot)
    with snapshot.trial() as trial:
        name = inputs.source(trial.expanded(text), trial.settings).table if text else TableName(None, snapshot.database)
        is_table = text and (name.database or name.name in catalog.get(snapshot.database, ()))
        if not is_table and name.name in catalog:
            return TableName(name.name, next(iter(catalog[name.name]), ""))
        table = _table(trial, name)
        return TableName(table.database, table.name)


def file_names(snapshot: Snapshot, name: TableName) -> list[str]:
    """None for a table that cannot be listed. Drawing it says why."""
    with suppress(HiveError), snapshot.trial() as trial:
        return list(_files(trial, _table(trial, name)))
    return []


def file_named(snapshot: Snapshot, table: TableName, text: str) -> str:
    """The first file whose path under the table's directory starts with this text."""
    names = file_names(snapshot, table)
    if (found := next((name for name in names if name.startswith(text)), None)) is None:
        hint = did_you_mean(text, names) or (f"Its first is {names[0]}." if names else None)
        raise HiveError(f"{table} has no file {text}", hint=hint)
    return found


def _table(trial: Trial, name: TableName) -> Table:
    return trial.environment.warehouse.metastore.table(name, trial.context.database)


def _files(trial: Trial, table: Table) -> dict[str, ScannedFile]:
    if table.kind is TableKind.VIEW:
        return {}
    warehouse = trial.environment.warehouse
    return {
        path_under(table, file): ScannedFile(partition, file)
        for partition in (warehouse.metastore.partitions(table) if table.partition_columns else [None])
        for file in warehouse.files_of(table, partition, trial.context)
    }


def stored_as(snapshot: Snapshot, name: TableName, file: str, first_row: int) -> Stored:
    with snapshot.trial() as trial:
        warehouse, table = trial.environment.warehouse, _table(trial, name)
        files, partitions = _files(trial, table), warehouse.metastore.partitions(table)
        if file and file not in files:
            hint = "Run the cell again to list the files that it has now."
            raise HiveError(f"{table.qualified_name} has no file {file}", hint=hint)
        chosen = files.get(file or next(iter(files), ""))
        root, tree = table.location, list[Entry]()
        if chosen and chosen.partition and not is_within(chosen.partition.location, root):
            root = chosen.partition.location
        if table.kind is not TableKind.VIEW:
            known = [each.location for each in partitions] if table.partition_columns else [root]
            read = {each.file.location for each in files.values()}
            with explain_os_errors(root):
                tree = list(_Tree(trial, known, read, chosen.file.location if chosen else "").under(root))
            if table.partition_columns:
                warehouse.notify_unregistered_partitions(table, partitions, trial.context)
        contents = _contents_of(trial, table, chosen, first_row) if chosen else None
        return Stored(table, len(partitions), files, root, tree, contents, trial.notices)


@dataclass(frozen=True)
class _Tree:
    """What is really on disk, opened along the way to one file."""

    trial: Trial
    directories: Sequence[str]  # those that the metastore knows
    files: set[str]  # those that a query reads
    chosen: str

    def under(self, location: str, depth: int = 0) -> Iterator[Entry]:
        if not (path := self.trial.environment.warehouse.path_of(location)).is_dir():
            return
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        places = [child(location, printable_name(entry.name)) for entry in entries]
        on_the_way = next((at for at, place in enumerate(places) if is_within(self.chosen, uri_of(place))), None)
        shown = window(len(entries), on_the_way or 0, _ENTRIES_PER_DIRECTORY)
        if shown.start:
            yield Entry(depth, f"{shown.start:,} more", "more")
        for at in shown:
            entry, is_chosen = entries[at], at == on_the_way
            kind, size = ("file", entry.stat().st_size) if entry.is_file() else ("directory", None)
            yield Entry(depth, printable_name(entry.name), kind, size, is_chosen, self._ignored(entry, places[at]))
            if is_chosen:
                yield from self.under(places[at], depth + 1)
        if shown.stop < len(entries):
            yield Entry(depth, f"{len(entries) - shown.stop:,} more", "more")

    def _ignored(self, entry: os.DirEntry[str], location: str) -> str | None:
        if is_hidden(entry.name):
            return "hidden from Hive"
        if any(is_within(known, location) for known in self.directories if not entry.is_file()):
            return None
        if any(is_within(file, uri_of(location)) for file in self.files):
            return None
        return "not read" if any(is_within(location, known) for known in self.directories) else "not a partition"


def window(length: int, middle: int, size: int) -> range:
    """Up to `size` places around one of them. One is never left out alone, since saying so takes a line."""
    start = max(0, min(middle - size // 2, length - size))
    stop = min(length, start + size)
    return range(0 if start == 1 else start, length if stop == length - 1 else stop)


# Some rows of one file, and the bytes that they were read from.


@dataclass(frozen=True)
class Contents:
    source: ScannedFile
    first_bytes: bytes
    columns: Sequence[ColumnDefinition]
    first_row: int
    rows: Sequence[Row]
    # Each row's own line, where the file is plain UTF-8 text; and the byte between its fields.
    lines: Sequence[bytes] | None = None
    delimiter: bytes = b""
    # A file that cannot be read still has bytes to show.
    failure: HiveError | None = None


def _contents_of(trial: Trial, table: Table, source: ScannedFile, first_row: int) -> Contents:
    """`first_row` counts from 1. Only the splits of the file up to those rows are decoded."""
    path, columns = source.file.path, table.columns[:COLUMNS_SHOWN]
    with explain_os_errors(path), path.open("rb") as stream:
        first_bytes = stream.read(_FIRST_BYTES)
    try:
        layout = layout_of(table, source.partition)
        is_plain = isinstance(format_of(layout.storage), TextFile) and not (codec_of_file(path) or encoding_of(layout))
        names = [column.name for column in columns] + [BLOCK_OFFSET] * is_plain
        rows = _rows(trial, table, source, names, first_row - 1)
    except HiveError as error:
        return Contents(source, first_bytes, columns, first_row, [], failure=error)
    if not is_plain:
        return Contents(source, first_bytes, columns, first_row, rows)
    lines = _lines_at(path, [int(row[-1] or 0) for row in rows])
    delimiter = Dialect.of(layout.options).separators[:1] if layout.storage.serde == LAZY_SIMPLE else b""
    return Contents(source, first_bytes, columns, first_row, [row[:-1] for row in rows], lines, delimiter)


def _rows(trial: Trial, table: Table, source: ScannedFile, names: Sequence[str], skipped: int) -> list[Row]:
    rows: list[Row] = []
    for read in trial.environment.warehouse.read(source.file, table, source.partition, names, trial.context):
        batch = read()
        for notice in batch.notices:
            trial.context.notify(notice.text, notice.fix, notice.topic)
        wanted = np.arange(min(skipped, batch.length), min(skipped + ROWS_SHOWN - len(rows), batch.length))
        rows += printed_at([batch.columns[name] for name in names], wanted)
        skipped = max(0, skipped - batch.length)
        if len(rows) == ROWS_SHOWN:
            break
    return rows


def _lines_at(path: Path, offsets: Sequence[int]) -> list[bytes]:
    lines = []
    with explain_os_errors(path), path.open("rb") as stream:
        for offset in offsets:
            stream.seek(offset)
            lines += stream.read(MAX_BYTES_PER_LINE).splitlines(keepends=True)[:1] or [b""]
    return lines
