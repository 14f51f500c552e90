"""Rows in a spill file: blocks in Arrow's own format, and in memory a table of where each one is."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa

from hive_kernel.compute.columns.column import Column
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.disk import require_disk_space
from hive_kernel.core.memory import memory_limit, reserve
from hive_kernel.core.spill_files import SpillFile
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.execution import Batch, Execution, bytes_in
from hive_kernel.executor.frames import Columns, between, frame_of
from hive_kernel.executor.spilling.holding import BYTES_TO_WORK_ON_A_ROW, hold, size_of

# A row for each block: where it starts, its bytes in the file, its rows, and about their bytes in memory.
Blocks = npt.NDArray[np.int64]
_START, _BYTES, ROWS, SIZE = range(4)

# Each thread works on a part, and the operator above may hold the outputs of a few more.
_SHARE_OF_MEMORY_PER_PART = 1 / 48


def part_size() -> float:
    """The bytes that one part should take."""
    return min(tuning.spilled_part_bytes, memory_limit() * _SHARE_OF_MEMORY_PER_PART)


class RowFile:
    """For frames that have the columns of `example`."""

    def __init__(self, example: pd.DataFrame, execution: Execution) -> None:
        self._labels = example.columns
        self._types = [column.type for column in Columns(example).values()]
        self._schema = pa.schema([(str(place), type_.arrow) for place, type_ in enumerate(self._types)])
        self._header_bytes = pa.RecordBatch.from_pylist([], self._schema).serialize().size
        self._file = SpillFile(execution.warehouse.folder, execution.context.spills)
        self._estimates = execution.context.output_estimates

    def write(self, frame: pd.DataFrame, cuts: Sequence[int]) -> Blocks:
        """A block for the rows between each two cuts."""
        check_cancelled()
        blocks = np.zeros((len(cuts) - 1, 4), np.int64)
        blocks[:, ROWS] = np.diff(cuts)
        blocks[:, SIZE] = blocks[:, ROWS] * BYTES_TO_WORK_ON_A_ROW
        if not self._types:
            return blocks
        with reserve(2 * bytes_in([frame])):
            rows = pa.record_batch([column.array for column in Columns(frame).values()], schema=self._schema)
            pieces = [rows.slice(start, stop - start).serialize() for start, stop in pairwise(cuts) if stop > start]
        blocks[blocks[:, ROWS] > 0, _BYTES] = [piece.size for piece in pieces]
        blocks[:, SIZE] += np.maximum(blocks[:, _BYTES] - self._header_bytes, 0)
        require_disk_space(self._file.folder, blocks[:, _BYTES].sum(), self._estimates)
        start = self._file.append([memoryview(piece) for piece in pieces])
        blocks[:, _START] = start + blocks[:, _BYTES].cumsum() - blocks[:, _BYTES]
        return blocks

    def read(self, blocks: Blocks) -> pd.DataFrame:
        check_cancelled()
        if not (len(blocks) and self._types):
            return frame_of(self._labels, [Column.of(type_, []) for type_ in self._types], int(blocks[:, ROWS].sum()))
        with reserve(2 * (size := int(blocks[:, _BYTES].sum()))):
            data, filled, pieces = pa.allocate_buffer(size), 0, []
            target = memoryview(data)
            for start, length in blocks[:, [_START, _BYTES]].tolist():
                self._file.read_into(target[filled : filled + length], start)
                pieces.append(pa.ipc.read_record_batch(data.slice(filled, length), self._schema))
                filled += length
            rows = pa.concat_batches(pieces)
        return frame_of(self._labels, map(Column, self._types, rows.columns), len(rows))


class SpilledRows(NamedTuple):
    """Some of a file's blocks, in order. They can be read any number of times."""

    file: RowFile
    blocks: Blocks

    @staticmethod
    def of(file: RowFile, blocks: Blocks) -> SpilledRows:
        return SpilledRows(file, blocks[blocks[:, ROWS] > 0])

    @property
    def length(self) -> int:
        return int(self.blocks[:, ROWS].sum())

    @property
    def size(self) -> int:
        return int(self.blocks[:, SIZE].sum())

    def frame(self) -> pd.DataFrame:
        return self.file.read(self.blocks)

    def first_blocks(self, count: int) -> SpilledRows:
        return SpilledRows(self.file, self.blocks[:count])

    def runs(self) -> list[SpilledRows]:
        """Cut between blocks, into about the size of a part."""
        return [SpilledRows(self.file, self.blocks[run]) for run in runs_of(self.blocks[:, SIZE].tolist())]

    def batches(self) -> list[Batch]:
        return [run.frame for run in self.runs() or [self]]


def runs_of(sizes: Sequence[int]) -> Iterator[slice]:
    """Neighbours that together fill a part. One that is larger than a part is a run by itself."""
    start, filled, most = 0, 0, part_size()
    for place, size in enumerate(sizes):
        if filled and filled + size > most:
            yield slice(start, place)
            start, filled = place, 0
        filled += size
    if filled:
        yield slice(start, len(sizes))


def in_pieces(frame: pd.DataFrame) -> list[pd.DataFrame]:
    """Cut up if it is much larger than a part, as a join's output may be while its values are not yet copied."""
    if (count := min(math.ceil(size_of([frame]) / (2 * part_size())), len(frame))) <= 1:
        return [frame]
    return [between(frame, len(frame) * at // count, len(frame) * (at + 1) // count) for at in range(count)]


def kept(batches: Sequence[Batch], execution: Execution) -> Sequence[Batch]:
    """The same rows in order, all computed now. They wait in memory if they fit, and otherwise in a file."""
    if (held := hold(batches, execution)).fits:
        return held.batches()
    file = RowFile(held.frames[0], execution)

    def write(frame: pd.DataFrame) -> Blocks:
        return np.concatenate([file.write(piece, [0, len(piece)]) for piece in in_pieces(frame)])

    return SpilledRows.of(file, np.concatenate(execution.run_once(execution.map(write, held.batches())))).batches()
