"""Rows to staged files: a directory for each partition, and in it a file for each reducer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.casts import as_text
from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Indices, Selection
from hive_kernel.context import Context
from hive_kernel.formats import format_of
from hive_kernel.formats.base import Layout
from hive_kernel.metastore.model import DEFAULT_PARTITION
from hive_kernel.warehouse.placing import Arrival
from hive_kernel.warehouse.statistics import RowCount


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
    context: Context,
) -> list[Arrival]:
    """Write the files. With `every_reducer`, one with no row for a partition writes an empty file."""
    file_format = format_of(layout.storage)
    suffix, arrivals = file_format.suffix(layout, context.settings), []
    for number, (values, shares) in enumerate(
        zip(partitions.values, _shares(partitions.groups, reducers), strict=True)
    ):
        folder, size = staging / str(number), 0
        folder.mkdir()
        for reducer in range(reducers.count) if every_reducer else shares:
            context.stop_if_cancelled()
            rows = shares.get(reducer, np.empty(0, np.int64))
            with (folder / f"{reducer:06}_0{suffix}").open("xb") as stream:
                file_format.write(stream, layout, _taken(columns, rows), context)
                size += stream.tell()
        row_count = int(partitions.groups.sizes()[number])
        arrivals.append(Arrival(values, folder, RowCount(row_count, max(size - row_count, 0))))
    return arrivals


def _spelled(values: Column) -> list[str | None]:
    """As they print, but for the zeros that pad a decimal."""
    return (as_text if values.type.name == "decimal" else printed)(values).to_list()


def _shares(partitions: Groups, reducers: Groups) -> Iterator[dict[int, Indices | None]]:
    """For each partition, the rows of each reducer that has any. None stands for all the rows."""
    if partitions.count == reducers.count == 1:
        yield {0: None}
        return
    files = Groups(partitions.codes * reducers.count + reducers.codes, partitions.count * reducers.count)
    order, sizes = files.order(), files.sizes().reshape(partitions.count, reducers.count)
    ends = np.cumsum(sizes).reshape(sizes.shape)
    for own_sizes, own_ends in zip(sizes.tolist(), ends.tolist(), strict=True):
        spans = enumerate(zip(own_sizes, own_ends, strict=True))
        yield {reducer: order[end - size : end] for reducer, (size, end) in spans if size}


def _taken(columns: Sequence[Column], rows: Indices | None) -> Sequence[Column]:
    if rows is None:
        return columns
    selection = Selection(rows)
    return [column.take(selection) for column in columns]
