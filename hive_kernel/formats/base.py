"""What every file format is given, and what it gives back."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, DataType
from hive_kernel.formats.storage import Storage
from hive_kernel.lazy import lazy
from hive_kernel.notices import Notice
from hive_kernel.settings import Settings

BLOCK_OFFSET = "block__offset__inside__file"
FROM_DESERIALIZER = "from deserializer"  # the comment on a column that the metastore does not describe


@dataclass(frozen=True)
class Batch:
    """Columns read from a file, with notices on how it may have been misread."""

    columns: Mapping[str, Column]
    length: int
    notices: tuple[Notice, ...] = ()

    @lazy
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    def after(self, notice: Notice | None) -> Batch:
        """With this notice, if there is one, before its own."""
        return Batch(self.columns, self.length, (notice, *self.notices)) if notice else self

    def with_offsets(self, offsets: Indices) -> Batch:
        """With the column `BLOCK_OFFSET`."""
        return Batch({**self.columns, BLOCK_OFFSET: Column.from_numpy(BIGINT, offsets)}, self.length, self.notices)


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
class Piece:
    """A part of a file that can be read by itself. Only its format knows what `part` means."""

    path: Path
    part: Hashable = None


def piece_count(size: int, most: int) -> int:
    """How many pieces of at most this size a file needs."""
    return math.ceil(size / most)


class SerDe:
    """What a SerDe says of a table's definition. One that only some file formats can hold says no more."""

    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> Sequence[SerDeColumn] | None:
        """The columns that it dictates, or None to keep the declared ones. Refuses what it cannot hold."""
        return None


class FileFormat(ABC):
    """Reads and writes one kind of file. It keeps no state, so threads may share it."""

    def pieces(self, path: Path, layout: Layout) -> Sequence[Piece]:
        """At least one piece, in the order of their rows."""
        return [Piece(path)]

    @abstractmethod
    def read(self, piece: Piece, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        """The named columns in the layout's types. `BLOCK_OFFSET` names that virtual column."""

    @abstractmethod
    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        """Write one whole file, and leave the stream open."""

    def suffix(self, layout: Layout, settings: Settings) -> str:
        """How the name of a written file ends."""
        return ""
