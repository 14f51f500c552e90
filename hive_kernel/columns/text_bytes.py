"""A column of text as one run of UTF-8 bytes, which NumPy searches and cuts far faster than row by row."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import bytes_of
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.datatypes import BINARY, STRING, DataType

# A block and the masks made of it stay in the processor's cache.
_BLOCK = 1 << 17


class TextBytes:
    """Row `i` is `data[starts[i]:ends[i]]`. A NULL row may hold any bytes."""

    def __init__(self, column: Column) -> None:
        self.type = BINARY if column.type == BINARY else STRING
        self.data, self.offsets = bytes_of(column.array)
        self.starts, self.ends = self.offsets[:-1], self.offsets[1:]
        self.valid = column.valid()

    @cached_property
    def is_ascii(self) -> bool:
        return bool(self.data.max(initial=0) < 0x80)

    @cached_property
    def _character_starts(self) -> Indices | None:
        """The byte at which each character starts, and then the end; None where each byte is a character."""
        if self.type == BINARY or self.is_ascii:
            return None
        return np.flatnonzero(np.append(self.data.view(np.int8) >= -0x40, True))

    def characters_before(self, positions: Indices) -> Indices:
        """How many characters of the whole column come before each byte."""
        return positions if self._character_starts is None else self._character_starts.searchsorted(positions)

    def bytes_before(self, characters: Indices) -> Indices:
        """The reverse of `characters_before`."""
        return characters if self._character_starts is None else self._character_starts.take(characters)

    def occurrences(self, needle: bytes) -> tuple[Indices, Indices]:
        """Where `needle` starts inside a row, overlaps included, and which row that is."""
        positions = self._search(needle)
        rows = self.rows_of(positions)
        if len(needle) == 1:
            return positions, rows
        inside = positions + len(needle) <= self.ends.take(rows)
        return positions[inside], rows[inside]

    def rows_of(self, positions: Indices) -> Indices:
        """The row that holds each of these bytes, which come in rising order."""
        if len(positions) < 2 * len(self.ends):
            return self.ends.searchsorted(positions, "right")
        return np.repeat(np.arange(len(self.ends)), np.diff(positions.searchsorted(self.offsets)))

    def rows_with(self, needle: bytes) -> Mask:
        found = np.zeros(len(self.ends), np.bool_)
        found[self.occurrences(needle)[1]] = True
        return found

    def first(self, needle: bytes, earliest: Indices | None = None) -> Indices:
        """Where `needle` first starts in each row, at or after `earliest`; -1 where it does not."""
        positions, rows = self.occurrences(needle)
        if earliest is not None:
            late_enough = positions >= earliest.take(rows)
            positions, rows = positions[late_enough], rows[late_enough]
        first = np.full(len(self.ends), -1)
        first[rows[::-1]] = positions[::-1]  # of several writes to one slot the last stays
        return first

    def cut(self, starts: Indices, ends: Indices, valid: Mask | None) -> Column:
        """A row for each range of bytes, NULL where not `valid`. No range starts before the last one ends."""
        bounds = np.zeros(2 * len(starts) + 1, np.int64)
        bounds[1::2], bounds[2::2] = starts, ends
        gaps_and_ranges = text_of(self.type, self.data, bounds, None).array
        ranges = pa.array(np.arange(1, len(bounds), 2), mask=None if valid is None else ~valid)
        return Column(self.type, pc.take(gaps_and_ranges, ranges, boundscheck=False))

    def _search(self, needle: bytes) -> Indices:
        """Compares the first and last bytes everywhere, and the others only where those two agree."""
        last, found = len(needle) - 1, [np.arange(0)]
        for start in range(0, len(self.data) - last, _BLOCK):
            block = self.data[start : start + _BLOCK + last]
            likely = block[last:] == needle[last]
            if last:
                likely &= block[:-last] == needle[0]
            if last > 1:
                likely &= block[1 : len(likely) + 1] == needle[1]
            found.append(likely.nonzero()[0] + start)
        positions = np.concatenate(found)
        for distance in range(2, last):
            positions = positions[self.data[distance:].take(positions) == needle[distance]]
        return positions


def text_of(type_: DataType, data: Numbers, offsets: Indices, valid: Mask | None) -> Column:
    """The reverse of `TextBytes`."""
    validity = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(data)]
    return Column(type_, pa.Array.from_buffers(type_.arrow, len(offsets) - 1, buffers))
