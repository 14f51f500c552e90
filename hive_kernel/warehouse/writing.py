"""Rows to staged files: a directory for each partition, and in it a file for each reducer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.casts import as_text
from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.keys import Codes, combine
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Indices, Selection
from hive_kernel.context import Context
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.formats import format_of
from hive_kernel.formats.base import Layout
from hive_kernel.metastore.model import DEFAULT_PARTITION
from hive_kernel.threads import in_threads
from hive_kernel.warehouse.list_bucketing import Subdirectories
from hive_kernel.warehouse.placing import Arrival
from hive_kernel.warehouse.statistics import RowCount

_ROWS_A_FILE_FOR_THREADS = 5000


class _File(NamedTuple):
    partition: int
    number: int  # among its partition's
    rows: Indices | None  # None stands for all


class Partitioning(NamedTuple):
    """Each row's partition, and each partition's values."""

    groups: Groups
    values: Sequence[tuple[str, ...]]


def partitioning(
    static: Sequence[str], dynamic: Sequence[Column], length: int, default: str = DEFAULT_PARTITION
) -> Partitioning:
    """NULL and the empty string both go to the default partition."""
    if not dynamic:
        return Partitioning(Groups.single(length), [tuple(static)])
    groups = Groups.by(dynamic)
    first_rows = Selection(groups.first_rows())
    texts = [[text or default for text in _spelled(key.take(first_rows))] for key in dynamic]
    numbers: dict[tuple[str, ...], int] = {}
    merged = [numbers.setdefault((*static, *values), len(numbers)) for values in zip(*texts, strict=True)]
    if len(numbers) < groups.count:
        groups = Groups(np.array(merged).take(groups.codes), len(numbers))
    return Partitioning(groups, list(numbers))


def stage_rows(
    staging: Path,
    layout: Layout,
    columns: Sequence[Column],
    partitions: Partitioning,
    reducers: Groups,
    *,
    every_reducer: bool,
    below: Subdirectories | None = None,
    context: Context,
) -> list[Arrival]:
    """Write the files. With `every_reducer`, one with no row for a partition writes an empty file.

    Rows go into the subdirectories `below` their partitions' if there are any, where no file is empty.
    """
    file_format = format_of(layout.storage)
    suffix = file_format.suffix(layout, context.settings)
    count = len(partitions.values)
    folders = [staging] if count == 1 else [staging / str(number) for number in range(count)]

    def write(file: _File) -> int:
        stop_if_abandoned()
        folder, (subdirectory, reducer) = folders[file.partition], divmod(file.number, reducers.count)
        if below:
            (folder := folder / below.paths[subdirectory]).mkdir(parents=True, exist_ok=True)
        with open(f"{folder}/{reducer:06}_0{suffix}", "xb") as stream:
            file_format.write(stream, layout, _taken(columns, file.rows), context)
            return stream.tell()

    for folder in set(folders) - {staging}:
        folder.mkdir()
    writers = _crossed(below.groups, reducers) if below else reducers
    files, sizes = _files(partitions.groups, writers, every_reducer and not below), [0] * count
    for file, size in zip(files, _written(write, files, len(columns[0])), strict=True):
        sizes[file.partition] += size
    counts = zip(partitions.groups.sizes().tolist(), sizes, strict=True)
    return [
        Arrival(values, folder, RowCount(rows, max(size - rows, 0)))
        for values, folder, (rows, size) in zip(partitions.values, folders, counts, strict=True)
    ]


def _written(write: Callable[[_File], int], files: Sequence[_File], rows: int) -> list[int]:
    """Threads pay only where the files are large enough for their work to be done outside Python."""
    if len(files) < 2 or rows < _ROWS_A_FILE_FOR_THREADS * len(files):
        return [write(file) for file in files]
    return in_threads(write, files)


def _spelled(values: Column) -> list[str | None]:
    """As they print, but for the zeros that pad a decimal."""
    return (as_text if values.type.name == "decimal" else printed)(values).to_list()


def _files(partitions: Groups, writers: Groups, every_writer: bool) -> list[_File]:
    if partitions.count == writers.count == 1:
        return [_File(0, 0, None)]
    groups = _crossed(partitions, writers)
    order, sizes = groups.order(), groups.sizes()
    ends = np.cumsum(sizes)
    numbers = range(groups.count) if every_writer else np.flatnonzero(sizes).tolist()
    return [_File(*divmod(n, writers.count), order[ends[n] - sizes[n] : ends[n]]) for n in numbers]


def _crossed(outer: Groups, inner: Groups) -> Groups:
    return Groups(*combine([Codes(outer.codes, outer.count), Codes(inner.codes, inner.count)], ordered=True))


def _taken(columns: Sequence[Column], rows: Indices | None) -> Sequence[Column]:
    if rows is None:
        return columns
    selection = Selection(rows)
    return [column.take(selection) for column in columns]
