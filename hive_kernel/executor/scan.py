"""Reading a table's files: a large file in several chunks, and small files several to a chunk."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.nested import owners
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.executor.execution import Chunk, Execution, operator
from hive_kernel.executor.frames import Columns, frame_of, take_columns
from hive_kernel.formats.base import Batch
from hive_kernel.metastore.partitions import partition_values
from hive_kernel.planner.plan import FILE_NAME, Scan, ScannedFile

_BYTES_OF_SMALL_FILES_A_CHUNK = 2_000_000


class _Piece(NamedTuple):
    source: ScannedFile
    read: Callable[[], Batch]


@operator(Scan)
def run_scan(node: Scan, execution: Execution) -> Sequence[Chunk]:
    not_stored = {FILE_NAME, *(column.name for column in node.table.partition_columns)}
    names = [field.name for field in node.columns if field.name not in not_stored]
    return [partial(_read, node, pieces, names, execution) for pieces in _gathered(node, names, execution)]


def _gathered(node: Scan, names: Sequence[str], execution: Execution) -> Iterator[list[_Piece]]:
    gathered: list[_Piece] = []
    size = 0
    for source in node.files:
        readers = execution.warehouse.read(source.file, node.table, source.partition, names, execution.context)
        for read in readers:
            if size >= _BYTES_OF_SMALL_FILES_A_CHUNK or (gathered and len(readers) > 1):
                yield gathered
                gathered, size = [], 0
            gathered.append(_Piece(source, read))
            size += source.file.size
    yield gathered


def _read(node: Scan, pieces: Sequence[_Piece], names: Sequence[str], execution: Execution) -> pd.DataFrame:
    stop_if_abandoned()
    if not pieces:
        return frame_of({field.id: Column.of(field.type, []) for field in node.columns}, 0)
    batches = [piece.read() for piece in pieces]
    lengths = [batch.length for batch in batches]
    for notice in (notice for batch in batches for notice in batch.notices):
        execution.context.notify(notice.text, notice.fix, notice.topic)
    named = {name: concatenate([batch.columns[name] for batch in batches]) for name in names}
    if len(names) < len(node.columns):
        each_piece = _of_pieces(node, [piece.source for piece in pieces], execution)
        if len(pieces) == 1:
            named.update({name: Constant(column, lengths[0]) for name, column in each_piece.items()})
        else:
            rows = owners(np.array(lengths))
            named.update({name: column.take(rows) for name, column in each_piece.items()})
    columns = {field.id: named[field.name] for field in node.columns}
    return frame_of(*_joinable(node, columns, sum(lengths), execution))


def _of_pieces(node: Scan, sources: Sequence[ScannedFile], execution: Execution) -> dict[str, Column]:
    """The columns that are the same throughout a file, with a row for each piece."""
    columns = {FILE_NAME: Column.of_texts([source.file.location for source in sources])}
    if partitions := [source.partition for source in sources if source.partition]:
        values = partition_values(node.table, partitions, execution.context)
        columns.update(zip((column.name for column in node.table.partition_columns), values, strict=True))
    return columns


def _joinable(node: Scan, columns: Columns, length: int, execution: Execution) -> tuple[Columns, int]:
    """Without the rows whose keys the other side of a join above is known not to have."""
    for field, keep in execution.key_filters:
        if field in node.field_set and (rows := keep(columns[field.id])) is not None:
            columns, length = take_columns(columns, rows), len(rows)
    return columns, length
