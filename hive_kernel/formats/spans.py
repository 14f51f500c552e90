"""Ranges of one buffer of bytes: lines, their fields, the items of those. Nothing is copied until asked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import Bytes, bytes_of, strings_of, valid_of, windows
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.masks import both
from hive_kernel.columns.nested import runs
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.datatypes import BINARY
from hive_kernel.formats.binaries import concatenated
from hive_kernel.lazy import lazy


@dataclass(frozen=True)
class Spans:
    """`data[start:end]` for each row, or NULL where `valid` is false. Ranges ascend, and do not overlap."""

    data: bytes
    starts: Indices
    ends: Indices
    valid: Mask | None = None

    @staticmethod
    def of_lengths(data: bytes, lengths: Indices) -> Spans:
        ends = np.cumsum(lengths)
        return Spans(data, ends - lengths, ends)

    @staticmethod
    def of_array(array: pa.Array) -> Spans:
        """The values of an array of large strings or binaries."""
        data, offsets = bytes_of(array)
        return Spans(data.tobytes(), offsets[:-1], offsets[1:], valid_of(array))

    @property
    def octets(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    @lazy
    def lengths(self) -> Indices:
        return self.ends - self.starts

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | Indices | Mask) -> Spans:
        valid = None if self.valid is None else self.valid[rows]
        return Spans(self.data, self.starts[rows], self.ends[rows], valid)

    def only(self, kept: Mask) -> Spans:
        """NULL in the other rows."""
        return self if kept.all() else Spans(self.data, self.starts, self.ends, both(self.valid, kept))

    def to_list(self) -> list[bytes]:
        """Each row's range, whether it is NULL or not."""
        data = self.data
        return [data[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def to_array(self) -> pa.Array:
        """A copy as large binaries."""
        count = len(self)
        if self.valid is None and count and 0 < (width := self.lengths.min()) == self.lengths.max():
            values = windows(self.octets, f"V{width}")[self.starts]
            return strings_of(BINARY, values.view(np.uint8), np.arange(0, (count + 1) * width, width))
        # Every second value of an array whose others are the gaps between.
        offsets = np.zeros(2 * count + 1, np.int64)
        offsets[:-1:2], offsets[1::2], offsets[-1] = self.starts, self.ends, len(self.data)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self.data)]
        with_gaps = pa.Array.from_buffers(pa.large_binary(), 2 * count, buffers)
        wanted = pa.array(np.arange(0, 2 * count, 2), mask=None if self.valid is None else ~self.valid)
        return pc.take(with_gaps, wanted, boundscheck=False)

    def whole(self) -> pa.Array:
        """One large binary, from the start of the first range to the end of the last."""
        return strings_of(BINARY, self.octets, np.array([self.starts[0], self.ends[-1]]))

    def in_runs(self, size: int) -> Iterator[Spans]:
        """The rows in runs of about so many bytes, each over a copy of its own."""
        firsts = np.unique(self.starts.searchsorted(np.arange(0, len(self.data), size)))
        for first, stop in pairwise([*firsts[firsts < len(self)], len(self)]):
            rows = self[first:stop]
            origin = rows.starts[0]
            yield Spans(self.data[origin : rows.ends[-1] + 1], rows.starts - origin, rows.ends - origin, rows.valid)

    def as_lines(self) -> Spans:
        """A copy with nothing but a line end after each range."""
        lines = Spans.of_array(concatenated(self.to_array(), b"\n"))
        return Spans(lines.data, lines.starts, lines.ends - 1)

    def holding(self, marks: Marks) -> Mask:
        """The rows that have one of these marks."""
        if marks.is_empty:
            return np.zeros(len(self), np.bool_)
        return marks.count_before(self.ends) > marks.count_before(self.starts)

    def without(self, text: bytes) -> Spans:
        """NULL in the rows that spell `text`."""
        rows = np.flatnonzero(self.lengths == len(text))
        for place, byte in enumerate(text):
            rows = rows[self.octets[self.starts[rows] + place] == byte]
        if not len(rows):
            return self
        kept = np.ones(len(self), np.bool_)
        kept[rows] = False
        return self.only(kept)

    def marks(self, byte: int, escape: int | None = None) -> Marks:
        """Where `byte` stands in the whole buffer, unless `escape` stands before it."""
        if escape is None or escape not in self.data:
            return Marks.of(bytes([byte]), self.octets)
        found, escaped = self.octets == byte, _acting_escapes(self.octets, escape) + 1
        found[escaped[escaped < len(found)]] = False
        return Marks(found, lambda block: block)

    def items(self, marks: Indices) -> tuple[Spans, Indices]:
        """The parts between marks, end to end, and how many each row has. An empty row has none."""
        first, last = np.searchsorted(marks, self.starts), np.searchsorted(marks, self.ends)
        filled = both(self.valid, self.ends > self.starts)
        sizes = (last - first + 1) * filled
        following = runs(first, sizes)
        padded = np.concatenate([[-1], marks, [len(self.data)]])
        starts = np.maximum(padded[following] + 1, np.repeat(self.starts, sizes))
        return Spans(self.data, starts, np.minimum(padded[following + 1], np.repeat(self.ends, sizes))), sizes


def _acting_escapes(data: Bytes, escape: int) -> Indices:
    """Where the escape character stands and is not itself escaped: the first, third... of each run."""
    places = np.flatnonzero(data == escape)
    order = np.arange(len(places))
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, order, 0))
    acting: Indices = places[(order - run_starts) % 2 == 0]
    return acting
