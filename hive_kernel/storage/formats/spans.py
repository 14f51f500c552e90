"""Zero-copy ranges of one byte buffer: lines, their fields, and the items in those."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import Bytes, bytes_of, strings_of, valid_of, windows
from hive_kernel.compute.columns.byte_bitmap import NOWHERE, ByteBitmap, Nearby
from hive_kernel.compute.columns.nested import runs
from hive_kernel.compute.columns.selection import Indices, Mask, both
from hive_kernel.core.datatypes import BINARY
from hive_kernel.core.lazy import lazy
from hive_kernel.storage.formats.arrays import concatenated

_MAX_FAR_FRACTION = 0.05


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
        """The rows in batches of about `size` bytes, each with its own copy of the data."""
        firsts = np.unique(self.starts.searchsorted(np.arange(0, len(self.data), size)))
        for first, stop in pairwise([*firsts[firsts < len(self)], len(self)]):
            rows = self[first:stop]
            origin = rows.starts[0]
            yield Spans(self.data[origin : rows.ends[-1] + 1], rows.starts - origin, rows.ends - origin, rows.valid)

    def as_lines(self) -> Spans:
        """A copy with nothing but a line end after each range."""
        lines = Spans.of_array(concatenated(self.to_array(), b"\n"))
        return Spans(lines.data, lines.starts, lines.ends - 1)

    def holding(self, separators: ByteBitmap) -> Mask:
        """The rows that contain one of the bytes in this bitmap."""
        if separators.is_empty:
            return np.zeros(len(self), np.bool_)
        return separators.count_before(self.ends) > separators.count_before(self.starts)

    def without(self, text: bytes) -> Spans:
        """NULL in the rows that equal `text`."""
        rows = np.flatnonzero(self.lengths == len(text))
        for place, byte in enumerate(text):
            rows = rows[self.octets[self.starts[rows] + place] == byte]
        if not len(rows):
            return self
        kept = np.ones(len(self), np.bool_)
        kept[rows] = False
        return self.only(kept)

    def bitmap_of(self, byte: int, escape: int | None = None) -> ByteBitmap:
        """Where `byte` occurs in the whole buffer, unless `escape` comes before it."""
        if escape is None or escape not in self.data:
            return ByteBitmap.of(bytes([byte]), self.octets)
        found, escaped = self.octets == byte, _active_escapes(self.octets, escape) + 1
        found[escaped[escaped < len(found)]] = False
        return ByteBitmap(found, lambda block: block)

    def items(self, separators: Indices) -> tuple[Spans, Indices]:
        """The items between separators, flattened, and how many each row has. An empty row has none."""
        first, last = np.searchsorted(separators, self.starts), np.searchsorted(separators, self.ends)
        filled = both(self.valid, self.ends > self.starts)
        sizes = (last - first + 1) * filled
        following = runs(first, sizes)
        padded = np.concatenate([[-1], separators, [len(self.data)]])
        starts = np.maximum(padded[following] + 1, np.repeat(self.starts, sizes))
        return Spans(self.data, starts, np.minimum(padded[following + 1], np.repeat(self.ends, sizes))), sizes


class Fields:
    """Rows split at separators of `width` bytes. Each field is found on demand, without listing all the separators."""

    def __init__(self, rows: Spans, separators: ByteBitmap, width: int = 1) -> None:
        self.rows, self._separators, self.width = rows, separators, width
        self._separators_before = self._separators.count_before(rows.starts)
        self.counts: Indices = self._separators.count_before(rows.ends) - self._separators_before + 1
        self.fewest = int(self.counts.min(initial=NOWHERE))
        self._starts: dict[int, Indices] = {0: rows.starts}
        self._ends: dict[int, Indices] = {}
        self._latest: tuple[int, Nearby] | None = None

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
        """The rows with anything but separators in this field or a later one."""
        remaining = np.maximum(self.counts - position, 0)
        tails = np.maximum(self.rows.ends - remaining * self.width, self.rows.starts)
        have: Mask = self._separators.count_before(tails) - self._separators_before >= position
        return have

    def _end_of(self, position: int) -> Indices:
        if position not in self._ends:
            self._ends[position] = self._find_end_of(position)
        return self._ends[position]

    def _find_end_of(self, position: int) -> Indices:
        is_last = position + 1 >= self.counts if position + 1 >= self.fewest else None
        ends = self._find_nearby(position, is_last)
        return ends if is_last is None else np.where(is_last, self.rows.ends, ends)

    def _find_nearby(self, position: int, is_last: Mask | None) -> Indices:
        """Search the bitmap near the last field found, or else near an earlier field's start."""
        for earlier, seen in self._search_starts(position):
            nearby = seen.past(position - earlier)
            is_far = nearby.bits == 0
            far = np.flatnonzero(is_far if is_last is None else is_far & ~is_last)
            if len(far) <= _MAX_FAR_FRACTION * len(is_far):
                break
        self._latest, ends = (position, nearby), nearby.first()
        if len(far):
            ends[far] = self._separators.numbered(self._separators_before.take(far) + position)
        return ends

    def _search_starts(self, position: int) -> Iterator[tuple[int, Nearby]]:
        if self._latest and self._latest[0] <= position:
            yield self._latest
        earlier = max(known for known in self._starts if known <= position)
        yield earlier, self._separators.near(self._starts[earlier])


def _active_escapes(data: Bytes, escape: int) -> Indices:
    """The positions of escape characters that are not themselves escaped: the first, third... of each run."""
    places = np.flatnonzero(data == escape)
    order = np.arange(len(places))
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, order, 0))
    active: Indices = places[(order - run_starts) % 2 == 0]
    return active
