"""Some rows of one file, and the bytes that they were read from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hive_kernel.errors import HiveError
from hive_kernel.exploring.trials import Row, Trial, printed_at
from hive_kernel.formats import format_of
from hive_kernel.formats.base import BLOCK_OFFSET
from hive_kernel.formats.compression import codec_of_file
from hive_kernel.formats.encodings import encoding_of
from hive_kernel.formats.serdes.dialect import Dialect
from hive_kernel.formats.storage import LAZY_SIMPLE
from hive_kernel.formats.text import TextFile
from hive_kernel.metastore.model import ColumnDefinition, Table
from hive_kernel.planner.plan import ScannedFile
from hive_kernel.warehouse.failures import explaining_failures
from hive_kernel.warehouse.reading import layout_of

ROWS_SHOWN = 8
COLUMNS_SHOWN = 30
BYTES_A_LINE = 256
_FIRST_BYTES = 128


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


def contents_of(trial: Trial, table: Table, source: ScannedFile, first_row: int) -> Contents:
    """`first_row` counts from 1. Only the pieces of the file up to those rows are decoded."""
    path, columns = source.file.path, table.columns[:COLUMNS_SHOWN]
    with explaining_failures(path), path.open("rb") as stream:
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
    with explaining_failures(path), path.open("rb") as stream:
        for offset in offsets:
            stream.seek(offset)
            lines += stream.read(BYTES_A_LINE).splitlines(keepends=True)[:1] or [b""]
    return lines
