"""What every file format is given, and what it gives back."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DataType
from hive_kernel.core.lazy import lazy
from hive_kernel.core.memory import reserve
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.core.threads import THREADS, Outcome, parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.storage.formats.storage import Storage

BLOCK_OFFSET = "block__offset__inside__file"
FROM_DESERIALIZER = "from deserializer"  # the comment on a column that the metastore does not describe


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
    """The columns that a table stores, its format and its properties. The last two fields are for notices."""

    names: Sequence[str]
    types: Sequence[DataType]
    storage: Storage = field(default_factory=Storage)
    properties: Mapping[str, str] = field(default_factory=dict)
    table: str | None = None
    partition: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def options(self) -> Mapping[str, str]:
        """What a SerDe is told: a table's property wins over the SerDe's own of that name."""
        return {**self.storage.serde_properties, **self.properties}

    def positions(self, names: Sequence[str]) -> list[int]:
        """Where the stored ones of `names` stand."""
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


def split_count(size: int, most: int) -> int:
    """How many pieces of at most this size a file needs."""
    return math.ceil(size / most)


class SerDe:
    """What a SerDe says of a table's definition. One that only some file formats can hold says no more."""

    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> Sequence[SerDeColumn] | None:
        """The columns that it dictates, or None to keep the declared ones. Refuses what it cannot hold."""
        return None


class FileFormat(ABC):
    """Reads and writes one kind of file. It keeps no state, so threads may share it."""

    def pieces(self, path: Path, layout: Layout) -> Sequence[Split]:
        """At least one piece, in the order of their rows."""
        return [Split(path)]

    @abstractmethod
    def read(self, piece: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        """The named columns in the layout's types. `BLOCK_OFFSET` names that virtual column."""

    @abstractmethod
    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        """Write one whole file, and leave the stream open."""

    def suffix(self, layout: Layout, settings: Settings) -> str:
        """How the name of a written file ends."""
        return ""


# Encoding a file's rows a chunk at a time, on threads.

_ROWS_IN_A_CHUNK = 2**16
_CHUNKS_HELD = 8 * THREADS
_COPIES_OF_A_CHUNK = 4


def in_batches(encode: Callable[[Sequence[Column]], Outcome], columns: Sequence[Column]) -> Iterator[Outcome]:
    """The outcomes in order, of which only a few are held at once. There is none where there are no rows."""
    length = len(columns[0]) if columns else 0
    if 0 < length <= _ROWS_IN_A_CHUNK:
        yield encode(columns) if length < tuning.min_rows_to_reserve else _encoded(encode, columns)
        return
    starts = range(0, length, _ROWS_IN_A_CHUNK)
    chunks = ([column.slice(start, start + _ROWS_IN_A_CHUNK) for column in columns] for start in starts)
    while some := list(islice(chunks, _CHUNKS_HELD)):
        yield from parallel_map(partial(_encoded, encode), some)


def _encoded(encode: Callable[[Sequence[Column]], Outcome], chunk: Sequence[Column]) -> Outcome:
    with reserve(_COPIES_OF_A_CHUNK * sum(column.size_in_full() for column in chunk)):
        return encode(chunk)
