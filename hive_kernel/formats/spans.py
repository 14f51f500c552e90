"""Ranges of one buffer of bytes: lines, their fields, the items of those. Nothing is copied until asked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import Bytes, strings_of, valid_of
from hive_kernel.columns.marks import NOWHERE, Marks
from hive_kernel.columns.masks import both
from hive_kernel.columns.nested import runs
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.datatypes import BINARY

_FEW_ROWS = 256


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
        offsets = offsets_of(array)
        valid = valid_of(array)
        return Spans(bytes(contents_of(array)), offsets[:-1] - offsets[0], offsets[1:] - offsets[0], valid)

    @property
    def octets(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)

    @cached_property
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
        """A copy as large binaries: every second value of an array whose others are the gaps between."""
        count = len(self)
        if (
            count > _FEW_ROWS
            and self.valid is None
            and 0 < (width := self.lengths[0]) == self.lengths.min() == self.lengths.max()
        ):
            return strings_of(
                BINARY, self.windows(width)[self.starts].view(np.uint8), np.arange(0, (count + 1) * width, width)
            )
        offsets = np.zeros(2 * count + 1, np.int64)
        offsets[:-1:2], offsets[1::2], offsets[-1] = self.starts, self.ends, len(self.data)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(self.data)]
        with_gaps = pa.Array.from_buffers(pa.large_binary(), 2 * count, buffers)
        wanted = pa.array(np.arange(0, 2 * count, 2), mask=None if self.valid is None else ~self.valid)
        return pc.take(with_gaps, wanted, boundscheck=False)

    def windows(self, width: int) -> npt.NDArray[Any]:
        """The `width` bytes that start at each place in the buffer, as one item."""
        kind = f"<u{width}" if width in (1, 2, 4, 8) else f"V{width}"
        return np.ndarray(len(self.data) - width + 1, kind, self.data, strides=(1,))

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

    def find(self, byte: int, escape: int | None = None) -> Indices:
        return self.marks(byte, escape).positions

    def marks(self, byte: int, escape: int | None = None) -> Marks:
        """Where `byte` stands in the whole buffer, unless `escape` stands before it."""
        if escape is None or escape not in self.data:
            return Marks.of(bytes([byte]), self.octets)
        found, escaped = self.octets == byte, acting_escapes(self.octets, escape) + 1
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


class Fields:
    """Rows cut at marks that are `width` bytes wide. A field is worked out only when it is asked for."""

    def __init__(self, rows: Spans, marks: Marks | Indices, width: int = 1) -> None:
        self.rows, self.width = rows, width
        self._marks = marks if isinstance(marks, Marks) else Marks.at(marks, len(rows.data))
        self._marks_before = self._marks.count_before(rows.starts)
        self.counts: Indices = self._marks.count_before(rows.ends) - self._marks_before + 1
        self.fewest = int(self.counts.min(initial=NOWHERE))
        self._starts: dict[int, Indices] = {0: rows.starts}
        self._ends: dict[int, Indices] = {}

    def field(self, position: int, *, takes_rest: bool = False) -> Spans:
        """NULL in the rows that end before it."""
        if position not in self._starts:
            self._starts[position] = self._end_of(position - 1) + self.width
            if position >= self.fewest:
                np.minimum(self._starts[position], self.rows.ends, out=self._starts[position])
        ends = self.rows.ends if takes_rest else self._end_of(position)
        spans = Spans(self.rows.data, self._starts[position], ends, self.rows.valid)
        return spans if position < self.fewest else spans.only(position < self.counts)

    def have_values_from(self, position: int) -> Mask:
        """The rows with anything but marks in this field or a later one."""
        spare = np.maximum(self.counts - position, 0)
        tails = np.maximum(self.rows.ends - spare * self.width, self.rows.starts)
        have: Mask = self._marks.count_before(tails) - self._marks_before >= position
        return have

    def _end_of(self, position: int) -> Indices:
        if position not in self._ends:
            self._ends[position] = self._find_end_of(position)
        return self._ends[position]

    def _find_end_of(self, position: int) -> Indices:
        """Mostly among the few bits that follow an earlier field's start."""
        earlier = max(known for known in self._starts if known <= position)
        ends, is_far = self._marks.nearby(self._starts[earlier], min(position - earlier, 64))
        if position + 1 >= self.fewest:
            is_last = position + 1 >= self.counts
            ends, is_far = np.where(is_last, self.rows.ends, ends), is_far & ~is_last
        if len(far := np.flatnonzero(is_far)):
            ends[far] = self._marks.numbered(self._marks_before.take(far) + position)
        return ends


def acting_escapes(data: Bytes, escape: int) -> Indices:
    """Where the escape character stands and is not itself escaped: the first, third... of each run."""
    places = np.flatnonzero(data == escape)
    order = np.arange(len(places))
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, order, 0))
    acting: Indices = places[(order - run_starts) % 2 == 0]
    return acting


def offsets_of(array: pa.Array) -> Indices:
    return np.frombuffer(array.buffers()[1] or bytes(8), np.int64, len(array) + 1, 8 * array.offset)


def contents_of(array: pa.Array) -> memoryview:
    """The bytes of an array of large strings or binaries, end to end."""
    offsets = offsets_of(array)
    return memoryview(array.buffers()[2] or b"").cast("B")[offsets[0] : offsets[-1]]


def concatenated(*parts: pa.Array | bytes, separator: bytes = b"") -> pa.Array:
    """Each row's large binaries end to end; NULL where one is."""
    datums = [binary(part) if isinstance(part, bytes) else part for part in parts]
    return pc.binary_join_element_wise(*datums, binary(separator))


def binary(value: bytes | None) -> pa.Scalar:
    return pa.scalar(value, pa.large_binary())
