"""The targets of a write, and the rows that it delivers to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.casts import as_text
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.memory import memory_limit
from hive_kernel.core.settings import Settings
from hive_kernel.core.tuning import tuning
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, Table, TableKind
from hive_kernel.storage.warehouse.writes import Write

_BUFFER_SHARE = 1 / 12  # of the memory

# From the sizes of one directory's files: which of them make each merged file, or None if they stay as they are.
Merger = Callable[[Sequence[int]], Sequence[Sequence[int]] | None]


class Partitioning(NamedTuple):
    """Each row's partition, and each partition's values."""

    groups: Groups
    values: Sequence[tuple[str, ...]]

    @staticmethod
    def merging(groups: Groups, values: Iterable[tuple[str, ...]]) -> Partitioning:
        """From the partition of each group, which several may share."""
        numbers: dict[tuple[str, ...], int] = {}
        merged = [numbers.setdefault(each, len(numbers)) for each in values]
        if len(numbers) < groups.count:
            groups = Groups(np.array(merged).take(groups.codes), len(numbers))
        return Partitioning(groups, list(numbers))


@dataclass(frozen=True, kw_only=True)
class TableTarget:
    table: Table
    # The leading partition columns whose values the statement gives; the others are dynamic.
    static_partition: Mapping[str, str] = field(default_factory=dict)
    overwrite: bool = False
    if_not_exists: bool = False
    creates_table: bool = False
    # Given by UPDATE, DELETE and MERGE, whose parts share one id and whose rows name their partitions.
    # Any other write takes the next.
    write: Write | None = None

    @property
    def is_dynamic(self) -> bool:
        return self.write is None and len(self.static_partition) < len(self.table.partition_columns)


@dataclass(frozen=True, kw_only=True)
class DirectoryTarget:
    path: str
    local: bool
    storage: Storage


class Rows(NamedTuple):
    """As many rows as a write holds in memory at once."""

    columns: Sequence[Column]  # the target's in its order and types, then any dynamic partition keys
    # Each row's reducer, or else its mapper, which writes a file of its own. A bucket has a reducer.
    reducers: Groups
    is_last: bool = True
    partitions: Partitioning | None = None  # where they do not follow from the target and the keys


@dataclass(frozen=True)
class Delivery:
    """The rows for one target. They come in one part at least, and may be computed only as they are asked for."""

    target: TableTarget | DirectoryTarget
    types: Sequence[DataType]
    parts: Iterable[Rows]
    merger: Merger | None = None
    skips_empty_files: bool = False  # if there is any row


def buffer_size() -> float:
    """The bytes of rows that a write holds at once."""
    return min(tuning.write_buffer_bytes, memory_limit() * _BUFFER_SHARE)


def partitioning(
    static: Sequence[str], dynamic: Sequence[Column], length: int, default: str = DEFAULT_PARTITION
) -> Partitioning:
    """NULL and the empty string both go to the default partition."""
    if not dynamic:
        return Partitioning(Groups.single(length), [tuple(static)])
    groups = Groups.by(dynamic)
    first_rows = Selection(groups.first_rows())
    texts = [[text or default for text in _partition_texts(key.take(first_rows))] for key in dynamic]
    return Partitioning.merging(groups, ((*static, *values) for values in zip(*texts, strict=True)))


def require_not_a_view(table: Table) -> None:
    if table.kind in (TableKind.VIEW, TableKind.MATERIALIZED_VIEW):
        raise HiveError("A view cannot be used as target table for LOAD or INSERT", code=10090)


def require_dynamic_partitions(settings: Settings) -> None:
    if not settings.flag("hive.exec.dynamic.partition"):
        raise HiveError("Dynamic partition is disabled", code=10095, hint="SET hive.exec.dynamic.partition=true;")


def _partition_texts(values: Column) -> list[str | None]:
    """The values as they print, but without the zeros that pad a decimal."""
    return (as_text if values.type.name == "decimal" else printed)(values).to_list()
