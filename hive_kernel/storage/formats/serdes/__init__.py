"""SerDes, which encode a row as bytes, and their interface for text files and SequenceFiles."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

import pyarrow as pa

from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.storage.formats.base import Decoded, Layout, SerDe
from hive_kernel.storage.formats.misreads import Misread, Sample
from hive_kernel.storage.formats.registry import serde_of
from hive_kernel.storage.formats.spans import Spans


class RowSerDe(SerDe, ABC):
    is_binary = False

    @abstractmethod
    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        """The named columns that are stored, with a row for each record."""

    @abstractmethod
    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        """A large binary for each row."""

    def allows_gaps(self, layout: Layout) -> bool:
        """Whether `decode` may be given records that have any bytes between them, and not only line ends."""
        return self.is_binary

    def cells(self, line: str, layout: Layout) -> Sequence[str]:
        """A line's fields, roughly, for notices. A SerDe that has no delimiter gives the line."""
        return [line]

    def diagnose(self, sample: Sample, layout: Layout) -> Misread | None:
        """What is wrong with a text file as a whole, which says more than any notice about its values."""
        return None


def row_serde_of(layout: Layout) -> RowSerDe:
    serde = serde_of(layout.storage)
    if not isinstance(serde, RowSerDe):
        raise mismatched(layout)
    return serde


def mismatched(layout: Layout) -> UnsupportedError:
    storage = layout.storage
    return UnsupportedError(
        f"{storage.serde} does not work with {storage.input_format}",
        hint="STORED AS chooses a SerDe that fits the format: leave ROW FORMAT SERDE out.",
    )
