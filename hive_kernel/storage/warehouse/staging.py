"""The targets of a write, and writing its rows to staged files: a directory per partition, and a file per task."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.casts import as_text
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.keys import Codes, combine
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.threads import parallel_map
from hive_kernel.storage.formats import format_of
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.misreads.stored import require_original_bytes
from hive_kernel.storage.formats.storage import Storage, has_row_ids
from hive_kernel.storage.formats.stored_times import rule_for_writing, under_rule
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, Table, TableKind
from hive_kernel.storage.warehouse.acid.writing import Write, make_folder
from hive_kernel.storage.warehouse.journal import destroy
from hive_kernel.storage.warehouse.layout.list_bucketing import Subdirectories
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.placing import StagedFiles
from hive_kernel.storage.warehouse.statistics import RowCount

_MIN_ROWS_PER_FILE_FOR_THREADS = 5000

# From the sizes of one directory's files: which of them make each merged file, or None if they stay as they are.
Merger = Callable[[Sequence[int]], Sequence[Sequence[int]] | None]


class _File(NamedTuple):
    partition: int
    number: int  # among its partition's
    rows: Indices | None  # None stands for all


class Partitioning(NamedTuple):
    """Each row's partition, and each partition's values."""

    groups: Groups
    values: Sequence[tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class TableTarget:
    table: Table
    # The leading partition columns whose values the statement gives; the others are dynamic.
    static_partition: Mapping[str, str] = field(default_factory=dict)
    # Whether those values are already normalized, as in the partition's name.
    is_normalized: bool = False
    overwrite: bool = False
    if_not_exists: bool = False
    creates_table: bool = False
    # Given by UPDATE, DELETE and MERGE, whose parts share one id. Any other write takes the next.
    write: Write | None = None

    @property
    def is_dynamic(self) -> bool:
        return len(self.static_partition) < len(self.table.partition_columns)


@dataclass(frozen=True, kw_only=True)
class DirectoryTarget:
    path: str
    local: bool
    storage: Storage


@dataclass(frozen=True)
class Delivery:
    """Rows ready to store: the target's columns in its order and types, then any dynamic partition keys."""

    target: TableTarget | DirectoryTarget
    names: Sequence[str]
    columns: Sequence[Column]
    # Each row's reducer, or else its mapper, which writes a file of its own. A bucket has a reducer.
    reducers: Groups
    merger: Merger | None = None
    skips_empty_files: bool = False


def partitioning(
    static: Sequence[str], dynamic: Sequence[Column], length: int, default: str = DEFAULT_PARTITION
) -> Partitioning:
    """NULL and the empty string both go to the default partition."""
    if not dynamic:
        return Partitioning(Groups.single(length), [tuple(static)])
    groups = Groups.by(dynamic)
    first_rows = Selection(groups.first_rows())
    texts = [[text or default for text in _partition_texts(key.take(first_rows))] for key in dynamic]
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
    write: Write | None = None,
    merger: Merger | None = None,
    context: Context,
) -> list[StagedFiles]:
    """Write the files. With `every_reducer`, one with no row for a partition writes an empty file.

    Rows go into the subdirectories `below` their partitions' if there are any, where no file is empty. Those of
    a transactional table go into the folder of their `write`.
    """
    require_original_bytes(chain(columns, (Column.of(STRING, list(each)) for each in partitions.values)), context)
    time_rule = rule_for_writing(layout.time_rule, columns, context)
    file_format, context = format_of(layout.storage), under_rule(time_rule, context)
    suffix = file_format.suffix(layout, context.settings)
    count = len(partitions.values)
    folders = [staging] if count == 1 else [staging / str(number) for number in range(count)]
    lengths, as_events = partitions.groups.sizes().tolist(), has_row_ids(layout.properties)

    def path_of(file: _File) -> Path:
        subdirectory, reducer = divmod(file.number, reducers.count)
        inner = write.folder.name if write else below.paths[subdirectory] if below else ""
        return folders[file.partition].joinpath(inner, f"{reducer:06}_0{suffix}")

    def stage(file: _File) -> int:
        check_cancelled()
        path = path_of(file)
        if write and as_events:
            rows = _take_rows(columns, file.rows)
            return write.stage_events(path.parent, file.number % reducers.count, layout, rows, context)
        if below and not write:
            path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb") as stream:
            file_format.write(stream, layout, _take_rows(columns, file.rows), context)
            return stream.tell()

    for folder in set(folders) - {staging}:
        folder.mkdir()
    writers = _crossed(below.groups, reducers) if below else reducers
    files, sizes = _files(partitions.groups, writers, every_reducer and not below and not as_events), [0] * count
    if write:
        files = [file for file in files if lengths[file.partition]]
        for folder, length in zip(folders, lengths, strict=True):
            if length or write.kind is FolderKind.BASE:
                make_folder(folder, write.folder, for_events=as_events)
    written = list(zip(files, _write_all(stage, files, len(columns[0])), strict=True))
    if merger and reducers.count > 1:
        written, small, merged = _merged(written, merger, reducers.count)
        for file in small:
            destroy(path_of(file))
        written += zip(merged, _write_all(stage, merged, len(columns[0])), strict=True)
    for file, size in written:
        sizes[file.partition] += size
    counts = (
        RowCount(-rows, 0) if write and write.deletes else RowCount(rows, max(size - rows, 0))
        for rows, size in zip(lengths, sizes, strict=True)
    )
    return [StagedFiles(*each, time_rule) for each in zip(partitions.values, folders, counts, strict=True)]


def require_not_a_view(table: Table) -> None:
    if table.kind in (TableKind.VIEW, TableKind.MATERIALIZED_VIEW):
        raise HiveError("A view cannot be used as target table for LOAD or INSERT", code=10090)


def require_dynamic_partitions(settings: Settings) -> None:
    if not settings.flag("hive.exec.dynamic.partition"):
        raise HiveError("Dynamic partition is disabled", code=10095, hint="SET hive.exec.dynamic.partition=true;")


def _write_all(write: Callable[[_File], int], files: Sequence[_File], rows: int) -> list[int]:
    """Threads help only if the files are large enough that most of the work happens outside Python."""
    if len(files) < 2 or rows < _MIN_ROWS_PER_FILE_FOR_THREADS * len(files):
        return [write(file) for file in files]
    return parallel_map(write, files)


def _merged(
    written: Sequence[tuple[_File, int]], merger: Merger, tasks: int
) -> tuple[list[tuple[_File, int]], list[_File], list[_File]]:
    """Of files with their sizes: those that stay, those that go, and those to write in their place."""
    kept, small, merged = list[tuple[_File, int]](), list[_File](), list[_File]()
    for (partition, subdirectory), own in groupby(written, lambda each: (each[0].partition, each[0].number // tasks)):
        files, sizes = zip(*own, strict=True)
        if (parts := merger(sizes)) is None:
            kept += zip(files, sizes, strict=True)
            continue
        small += files
        for number, part in enumerate(parts, subdirectory * tasks):
            merged.append(_File(partition, number, np.concatenate([files[at].rows for at in part])))
    return kept, small, merged


def _partition_texts(values: Column) -> list[str | None]:
    """The values as they print, but without the zeros that pad a decimal."""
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


def _take_rows(columns: Sequence[Column], rows: Indices | None) -> Sequence[Column]:
    if rows is None:
        return columns
    selection = Selection(rows)
    return [column.take(selection) for column in columns]
