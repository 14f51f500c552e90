"""Writing rows to staged files as they come: a directory per partition, and a file per task.

Rows are written in pieces, each a whole file of the table's format. So no file stays open however many partitions there
are, and threads share the work on a single file. In the end a file's pieces are joined, or its only piece is renamed.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count, groupby, pairwise
from operator import call
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.keys import Codes, combine
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING
from hive_kernel.core.disk import require_disk_space
from hive_kernel.core.threads import parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.storage.formats import format_of
from hive_kernel.storage.formats.base import Layout, split_count
from hive_kernel.storage.formats.misreads.stored import require_original_bytes
from hive_kernel.storage.formats.orc.events import event_layout
from hive_kernel.storage.formats.storage import TimeRule, has_row_ids
from hive_kernel.storage.formats.stored_times import rule_for_writing, under_rule
from hive_kernel.storage.warehouse.journal import destroy
from hive_kernel.storage.warehouse.layout.list_bucketing import Subdirectories
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.placing import StagedFiles
from hive_kernel.storage.warehouse.staging import Merger, Partitioning, Rows, buffer_size
from hive_kernel.storage.warehouse.statistics import RowCount
from hive_kernel.storage.warehouse.writes import Write, make_folder, written_file_name

_MIN_ROWS_PER_STEP_FOR_THREADS = 5000


class _Place(NamedTuple):
    partition: int
    subdirectory: int
    task: int


@dataclass
class _Piece:
    path: Path
    first_row: int  # in its file
    time_rule: TimeRule
    write: Write | None
    size: int = 0


@dataclass
class _File:
    pieces: list[_Piece] = field(default_factory=list)
    length: int = 0
    rows: Indices | range = range(0)  # its share of all the rows, if those came in one part

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)


class Stager:
    """`add` the rows part by part, and then `finish`. With a `file_name`, all go into that file just as they are."""

    def __init__(self, staging: Path, layout: Layout, context: Context, file_name: str | None = None) -> None:
        self._staging, self._layout, self._context, self._file_name = staging, layout, context, file_name
        self._format, self._as_events = format_of(layout.storage), not file_name and has_row_ids(layout.properties)
        self._stored_layout = event_layout(layout) if self._as_events else layout
        self._time_rule = layout.time_rule
        self._write: Write | None = None
        self._partitions: dict[tuple[str, ...], int] = {}
        self._subdirectories: Sequence[str] = ()
        self._tasks = 1
        self._files: dict[_Place, _File] = {}
        self._piece_numbers = count()
        self._all_rows: Sequence[Column] | None = None  # if they came in one part
        self.length = 0

    def add(
        self, rows: Rows, partitions: Partitioning, below: Subdirectories | None = None, write: Write | None = None
    ) -> None:
        """Rows go into the subdirectories `below` their partitions' if there are any.

        Those of a transactional table go into the folder of their `write`. If that changes, the last one holds for all.
        """
        if self.length:  # A small write may take the disk's last bytes.
            require_disk_space(self._staging, buffer_size(), self._context.output_estimates)
        columns, keys = rows.columns[: len(self._layout.names)], rows.columns[len(self._layout.names) :]
        names = (Column.of(STRING, list(each)) for each in partitions.values)
        require_original_bytes(chain(columns, names), self._context)
        self._time_rule = rule_for_writing(self._time_rule, [*keys, *columns], self._context)
        self._write, self._tasks, self._subdirectories = write, rows.reducers.count, below.paths if below else ()
        self._all_rows = columns if rows.is_last and not self.length else None
        self.length += len(columns[0])
        numbers = [self._partitions.setdefault(values, len(self._partitions)) for values in partitions.values]
        writers = _crossed(below.groups, rows.reducers) if below else rows.reducers
        shares = []
        for partition, writer, own in _shares(partitions.groups, writers):
            shares.append((_Place(numbers[partition], *divmod(writer, self._tasks)), own))
        self._append(columns, shares)

    def finish(self, *, every_task: bool, merger: Merger | None = None) -> list[StagedFiles]:
        """With `every_task`, one with no row for a partition writes an empty file, but not into a subdirectory."""
        partitions, write = len(self._partitions), self._write
        lengths, sizes = [0] * partitions, [0] * partitions
        for place, file in self._files.items():
            lengths[place.partition] += file.length
        if every_task and not (self._subdirectories or self._as_events):
            self._add_empty_files([number for number, length in enumerate(lengths) if length or not write])
        self._renew_outdated_pieces()
        if merger and self._tasks > 1:
            self._merge(merger)
        folders = [self._staging] if partitions == 1 else [self._staging / str(at) for at in range(partitions)]
        for folder, length in zip(folders, lengths, strict=True):
            if partitions > 1:
                folder.mkdir()
            if write and (length or write.kind is FolderKind.BASE):
                make_folder(folder, write.folder, for_events=self._as_events)
        steps = [partial(self._complete, folders[place.partition], place) for place in self._files]
        for place, size in zip(self._files, _run(steps, self.length), strict=True):
            sizes[place.partition] += size
        counts = (
            RowCount(-rows, 0) if write and write.deletes else RowCount(rows, max(size - rows, 0))
            for rows, size in zip(lengths, sizes, strict=True)
        )
        return [StagedFiles(*each, self._time_rule) for each in zip(self._partitions, folders, counts, strict=True)]

    def _append(self, columns: Sequence[Column], shares: Sequence[tuple[_Place, Indices | range]]) -> None:
        """Add these rows of the columns to each file."""
        steps, rows_per_piece = [], _rows_per_piece(columns)
        for place, rows in shares:
            file, pieces = self._files.setdefault(place, _File()), split_count(len(rows), rows_per_piece) or 1
            for start, stop in pairwise(len(rows) * cut // pieces for cut in range(pieces + 1)):
                path = self._staging / f"piece-{next(self._piece_numbers)}"
                file.pieces.append(piece := _Piece(path, file.length + start, self._time_rule, self._write))
                steps.append(partial(self._write_piece, piece, place, columns, rows[start:stop]))
            file.length += len(rows)
            if self._all_rows:
                file.rows = rows
        _run(steps, sum(len(rows) for _, rows in shares))

    def _write_piece(self, piece: _Piece, place: _Place, columns: Sequence[Column], rows: Indices | range) -> int:
        check_cancelled()
        columns = _taken(columns, rows)
        if piece.write and self._as_events:
            columns = piece.write.events(place.task, piece.first_row, self._layout, columns)
        with open(piece.path, "wb") as stream:
            self._format.write(stream, self._stored_layout, columns, under_rule(piece.time_rule, self._context))
            piece.size = stream.tell()
        return piece.size

    def _add_empty_files(self, partitions: Sequence[int]) -> None:
        places = (_Place(partition, 0, task) for partition in partitions for task in range(self._tasks))
        if missing := [(place, range(0)) for place in places if place not in self._files]:
            self._append([Column.of(type_, []) for type_ in self._layout.types], missing)

    def _renew_outdated_pieces(self) -> None:
        """Later rows can change how the earlier ones have to be stored. Both causes are rare."""
        follows_rule = self._format.follows_time_rule(self._layout)
        for place, piece in ((place, piece) for place, file in self._files.items() for piece in file.pieces):
            if (follows_rule and piece.time_rule != self._time_rule) or (
                self._as_events and piece.write != self._write
            ):
                context = under_rule(piece.time_rule, self._context)
                columns = self._format.read_whole(piece.path, self._stored_layout, self._layout.names, context)
                piece.time_rule, piece.write = self._time_rule, self._write
                self._write_piece(piece, place, columns, range(len(columns[0])))

    def _merge(self, merger: Merger) -> None:
        """Rows that are still in memory are written again, which packs them better than joining their pieces."""
        shares: list[tuple[_Place, Indices | range]] = []
        written = self._paths()
        for (partition, subdirectory), own in groupby(sorted(self._files), lambda place: place[:2]):
            places = list(own)
            if (parts := merger([self._files[place].size for place in places])) is None:
                continue
            small = [self._files.pop(place) for place in places]
            for task, part in enumerate(parts):
                place, files = _Place(partition, subdirectory, task), [small[at] for at in part]
                if self._all_rows:
                    shares.append((place, np.concatenate([_numbers(file.rows) for file in files])))
                else:
                    pieces = [piece for file in files if file.length for piece in file.pieces]
                    self._files[place] = _File(pieces or files[0].pieces)
        for path in written - self._paths():
            destroy(path)
        if self._all_rows:
            self._append(self._all_rows, shares)

    def _paths(self) -> set[Path]:
        return {piece.path for file in self._files.values() for piece in file.pieces}

    def _complete(self, folder: Path, place: _Place) -> int:
        """Make a file of its pieces, and return its size."""
        check_cancelled()
        file, context = self._files[place], under_rule(self._time_rule, self._context)
        if self._write:
            folder /= self._write.folder.name
        elif self._subdirectories:
            (folder := folder / self._subdirectories[place.subdirectory]).mkdir(parents=True, exist_ok=True)
        if self._file_name:
            path = folder / self._file_name
        elif self._as_events:
            path = folder / written_file_name(place.task, context)
        else:
            path = folder / f"{place.task:06}_0{self._format.suffix(self._layout, context.settings)}"
        if len(file.pieces) == 1:
            os.rename(file.pieces[0].path, path)
            return file.size
        with open(path, "xb") as stream:
            self._format.join(stream, [piece.path for piece in file.pieces], self._stored_layout, context)
            size = stream.tell()
        for piece in file.pieces:
            destroy(piece.path)
        return size


def _run(steps: Sequence[Callable[[], int]], rows: int) -> list[int]:
    """Threads help only if the steps are large enough that most of the work happens outside Python."""
    if len(steps) < 2 or rows < _MIN_ROWS_PER_STEP_FOR_THREADS * len(steps):
        return [step() for step in steps]
    return parallel_map(call, steps)


def _rows_per_piece(columns: Sequence[Column]) -> int:
    if (length := len(columns[0])) < tuning.min_rows_to_reserve:
        return length or 1
    size = sum(column.size_in_full() for column in columns)
    return length if size <= tuning.piece_bytes else int(length * tuning.piece_bytes // size) + 1


def _shares(partitions: Groups, writers: Groups) -> Iterator[tuple[int, int, Indices | range]]:
    """Each partition and writer that has rows, and those rows."""
    if not (length := len(partitions.codes)):
        return
    if partitions.count == writers.count == 1:
        yield 0, 0, range(length)
        return
    groups = _crossed(partitions, writers)
    order, sizes = groups.order(), groups.sizes()
    ends = np.cumsum(sizes)
    for number in np.flatnonzero(sizes).tolist():
        rows = order[ends[number] - sizes[number] : ends[number]]
        first, stop = int(rows[0]), int(rows[-1]) + 1
        yield *divmod(number, writers.count), range(first, stop) if stop - first == len(rows) else rows


def _crossed(outer: Groups, inner: Groups) -> Groups:
    return Groups(*combine([Codes(outer.codes, outer.count), Codes(inner.codes, inner.count)], ordered=True))


def _numbers(rows: Indices | range) -> Indices:
    return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows


def _taken(columns: Sequence[Column], rows: Indices | range) -> Sequence[Column]:
    if isinstance(rows, range):
        return columns if len(rows) == len(columns[0]) else [column.slice(rows.start, rows.stop) for column in columns]
    selection = Selection(rows)
    return [column.take(selection) for column in columns]
