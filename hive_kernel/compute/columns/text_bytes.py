"""Vectorized search and slicing on the UTF-8 bytes of a text column, and concatenation of strings."""

from __future__ import annotations

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import bytes_of, strings_of
from hive_kernel.compute.columns.byte_bitmap import ByteBitmap
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.core.datatypes import BINARY, STRING, DataType
from hive_kernel.core.lazy import lazy
from hive_kernel.core.tuning import tuning


class TextBytes:
    """A text column as one byte buffer: row `i` is `data[starts[i]:ends[i]]`. A NULL row may hold any bytes."""

    def __init__(self, column: Column) -> None:
        self.type = BINARY if column.type == BINARY else STRING
        self.data, self.offsets = bytes_of(column.array)
        self.starts, self.ends = self.offsets[:-1], self.offsets[1:]
        self.valid = column.valid()
        self._searches: dict[bytes, ByteBitmap] = {}

    @lazy
    def is_ascii(self) -> bool:
        return bool(self.data.max(initial=0) < 0x80)

    @lazy
    def _character_starts(self) -> ByteBitmap | None:
        """None where each byte is a character."""
        if self.type == BINARY or self.is_ascii:
            return None
        return ByteBitmap(self.data, lambda block: block.view(np.int8) >= -0x40)

    def characters_before(self, positions: Indices) -> Indices:
        """How many characters of the whole column come before each byte."""
        return positions if self._character_starts is None else self._character_starts.count_before(positions)

    def bytes_before(self, characters: Indices) -> Indices:
        """The reverse of `characters_before`."""
        if self._character_starts is None:
            return characters
        starts = self._character_starts.positions
        return np.where(characters < len(starts), starts.take(characters, mode="clip"), len(self.data))

    def occurrences(self, needle: bytes) -> ByteBitmap:
        """Where `needle` starts, whether or not it ends in the same row."""
        if needle not in self._searches:
            self._searches[needle] = ByteBitmap.of(needle, self.data)
        return self._searches[needle]

    def first(self, needle: bytes, earliest: Indices | None = None) -> Indices:
        """Where `needle` first starts in each row, at or after `earliest`; the row's end if it does not."""
        found = self.occurrences(needle).next(self.starts if earliest is None else earliest)
        return np.where(found <= self.ends - len(needle), found, self.ends)

    def may_have(self, needle: bytes) -> Mask:
        """A prefilter: all rows that contain `needle` and, if it is long, few others.

        Any seven bytes contain an aligned four-byte word, and words compare faster than bytes.
        """
        if len(needle) < 7:
            return np.ones(len(self.ends), np.bool_)
        words, found = (self.data[: len(self.data) // 4 * 4].view(np.uint32), np.zeros(len(self.ends), np.bool_))
        first, *others = (np.frombuffer(needle, np.uint32, 1, shift)[0] for shift in range(4))
        for start in range(0, len(words), tuning.cache_block_bytes // 4):
            block = words[start : start + tuning.cache_block_bytes // 4]
            hits = block == first
            for word in others:
                hits |= block == word
            found[self.ends.searchsorted(4 * (start + hits.nonzero()[0]), "right")] = True
        return found

    def cut(self, starts: Indices, ends: Indices, valid: Mask | None) -> Column:
        """A row for each range of bytes, NULL where not `valid`. No range starts before the last one ends."""
        bounds = np.zeros(2 * len(starts) + 1, np.int64)
        bounds[1::2], bounds[2::2] = starts, ends
        gaps_and_ranges = text_of(self.type, self.data, bounds, None).array
        ranges = pa.array(np.arange(1, len(bounds), 2), mask=None if valid is None else ~valid)
        return Column(self.type, pc.take(gaps_and_ranges, ranges, boundscheck=False))


def text_of(type_: DataType, data: Numbers, offsets: Indices, valid: Mask | None) -> Column:
    """The reverse of `TextBytes`."""
    return Column(type_, strings_of(type_, data, offsets, valid))


@cache
def fixed_text(text: str | None) -> pa.Scalar:
    """A constant string as an Arrow scalar."""
    return pa.scalar(text, STRING.arrow)


def joined(*parts: pa.Array | str) -> pa.Array:
    """Concatenates the parts row by row; NULL where any part is NULL."""
    datums = [fixed_text(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*datums, fixed_text(""))


def text_where(condition: Mask | pa.Array, text: str, otherwise: str = "") -> pa.Array:
    return pc.if_else(condition, fixed_text(text), fixed_text(otherwise))
