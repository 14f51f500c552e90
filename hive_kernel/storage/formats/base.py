"""The interfaces of a file format and a SerDe, and the types that they take and return."""

from __future__ import annotations

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DataType
from hive_kernel.core.lazy import lazy
from hive_kernel.core.memory import reserve
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.core.threads import THREADS, Outcome, parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.storage.formats.storage import Storage, TimeRule
from hive_kernel.storage.formats.stripes import StripeStatistics

BLOCK_OFFSET = "block__offset__inside__file"
FROM_DESERIALIZER = "from deserializer"  # the comment on a column that the metastore does not describe

_ROWS_PER_BATCH = 2**16
_MAX_PENDING_BATCHES = 8 * THREADS
_COPIES_PER_BATCH = 4


@dataclass(frozen=True)
class Decoded:
    """Columns read from a file, with notices on how it may have been misread."""

    columns: Mapping[str, Column]
    length: int
    notices: tuple[Notice, ...] = ()

    @lazy
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    def after(self, notice: Notice | None) -> Decoded:
        """With this notice, if there is one, before its own."""
        return Decoded(self.columns, self.length, (notice, *self.notices)) if notice else self

    def with_offsets(self, offsets: Indices) -> Decoded:
        """With the column `BLOCK_OFFSET`."""
        return Decoded({**self.columns, BLOCK_OFFSET: Column.from_numpy(BIGINT, offsets)}, self.length, self.notices)


@dataclass(frozen=True)
class Layout:
    """The columns that a table stores, its format and its properties. `table` and `partition` are for notices."""

    names: Sequence[str]
    types: Sequence[DataType]
    storage: Storage = field(default_factory=Storage)
    properties: Mapping[str, str] = field(default_factory=dict)
    table: str | None = None
    partition: Mapping[str, str] = field(default_factory=dict)
    time_rule: TimeRule = TimeRule.LOCAL

    def with_metadata(self, metadata: Mapping[str, str]) -> Layout:
        """For one file, whose own metadata overrides the table's properties."""
        return replace(self, properties={**self.properties, **metadata})

    @cached_property
    def options(self) -> Mapping[str, str]:
        """The SerDe's options. A table property overrides a SerDe property of the same name."""
        return {**self.storage.serde_properties, **self.properties}

    def positions(self, names: Sequence[str]) -> list[int]:
        """The positions of these columns, without the virtual one."""
        position = {name: at for at, name in enumerate(self.names)}
        return [position[name] for name in names if name != BLOCK_OFFSET]


class SerDeColumn(NamedTuple):
    name: str
    type: DataType
    comment: str | None = None


@dataclass(frozen=True)
class Split:
    """A part of a file that can be read by itself. Only its format knows what `part` means."""

    path: Path
    part: Hashable = None
    stripes: tuple[int, ...] = ()  # of a columnar file; a split can be narrowed to some of them


class SerDe:
    """How a SerDe checks a table's definition. The SerDes of ORC, Parquet and Avro do nothing else."""

    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> Sequence[SerDeColumn] | None:
        """The columns that the SerDe imposes, or None to keep the declared ones. Raises for types it cannot store."""
        return None


class FileFormat(ABC):
    """Reads and writes one kind of file. It keeps no state, so threads may share it."""

    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        """The file's splits in row order. There is at least one."""
        return [Split(path)]

    @abstractmethod
    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        """The named columns in the layout's types. `BLOCK_OFFSET` names that virtual column."""

    def read_whole(self, path: Path, layout: Layout, names: Sequence[str], context: Context) -> list[Column]:
        """The named columns of every split."""
        parts = [self.read(split, layout, names, context) for split in self.splits(path, layout)]
        return [concatenate([part.columns[name] for part in parts]) for name in names]

    def statistics(
        self, splits: Sequence[Split], layout: Layout, names: Sequence[str], context: Context
    ) -> Sequence[StripeStatistics]:
        """For each stripe of a file that has some, what its footer says of these columns."""
        return ()

    def column_sizes(self, splits: Sequence[Split], layout: Layout, context: Context) -> list[dict[str, int]]:
        """For each stripe, the bytes of each of the layout's columns that the file has."""
        return []

    @abstractmethod
    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        """Write one whole file, and leave the stream open."""

    @abstractmethod
    def join(self, stream: BinaryIO, pieces: Sequence[Path], layout: Layout, context: Context) -> None:
        """Write one file with the rows of several that `write` made, none empty, without encoding them again.

        The pieces are used up: see `drained`.
        """

    def follows_time_rule(self, layout: Layout) -> bool:
        """Whether the bytes of a date or timestamp depend on the table's `TimeRule`."""
        return True

    def suffix(self, layout: Layout, settings: Settings) -> str:
        """How the name of a written file ends."""
        return ""


def split_count(size: int, max_size: int) -> int:
    """How many splits a file needs, if each has at most `max_size`."""
    return math.ceil(size / max_size)


def drained(piece: Path) -> bytes:
    """The bytes of a piece, which is left empty, so that the disk never has to hold a whole file twice."""
    data = piece.read_bytes()
    os.truncate(piece, 0)
    return data


def encode_in_batches(encode: Callable[[Sequence[Column]], Outcome], columns: Sequence[Column]) -> Iterator[Outcome]:
    """Encode the rows in batches on threads, and yield the results in order. Only a few are in memory at once."""
    length = len(columns[0]) if columns else 0
    if 0 < length <= _ROWS_PER_BATCH:
        yield encode(columns) if length < tuning.min_rows_to_reserve else _encode_with_reservation(encode, columns)
        return
    starts = range(0, length, _ROWS_PER_BATCH)
    batches = ([column.slice(start, start + _ROWS_PER_BATCH) for column in columns] for start in starts)
    while pending := list(islice(batches, _MAX_PENDING_BATCHES)):
        yield from parallel_map(partial(_encode_with_reservation, encode), pending)


def _encode_with_reservation(encode: Callable[[Sequence[Column]], Outcome], batch: Sequence[Column]) -> Outcome:
    with reserve(_COPIES_PER_BATCH * sum(column.size_in_full() for column in batch)):
        return encode(batch)
