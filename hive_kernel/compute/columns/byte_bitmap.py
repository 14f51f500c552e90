"""A bitmap over a byte buffer, one bit per byte, for finding delimiters and other bytes quickly."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.buffers import windows
from hive_kernel.compute.columns.column import Numbers
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.core.lazy import lazy
from hive_kernel.core.tuning import tuning

_BYTES_COMPARED_EVERYWHERE = 8
NOWHERE = 1 << 62


class Nearby(NamedTuple):
    """The part of a bitmap that starts at each origin: at least 57 bits, in one word."""

    origins: Indices
    bits: Numbers

    def past(self, count: int) -> Nearby:
        """With the first `count` set bits cleared."""
        bits = self.bits
        for _ in range(min(count, 64)):
            bits = bits & (bits - 1)
        return Nearby(self.origins, bits)

    def first(self) -> Indices:
        """The position of the first set bit. Undefined where none is set."""
        return self.origins + _trailing_zeros(self.bits)


class ByteBitmap:
    """A set of byte positions, with constant-time rank (`count_before`) and successor (`next`) queries."""

    def __init__(self, data: Numbers, test: Callable[[Numbers], Mask], reach: int = 0) -> None:
        """`test` says which bytes of a block are in the set. It may look ahead by `reach` bytes."""
        bits = np.zeros(8 * (len(data) // 64 + 2), np.uint8)
        for start in range(0, len(data) - reach, tuning.cache_block_bytes):
            packed = np.packbits(test(data[start : start + tuning.cache_block_bytes + reach]), bitorder="little")
            bits[start // 8 :][: len(packed)] = packed
        self._words = bits.view("<u8")

    @staticmethod
    def of(needle: bytes, data: Numbers) -> ByteBitmap:
        """Where `needle` starts, overlaps included."""
        reach = len(needle) - 1

        def starts_here(block: Numbers) -> Mask:
            found: Mask = block[: len(block) - reach] == needle[0]
            for distance, byte in enumerate(needle[1:_BYTES_COMPARED_EVERYWHERE], 1):
                found &= block[distance : distance + len(found)] == byte
            if len(needle) > _BYTES_COMPARED_EVERYWHERE:
                likely = np.flatnonzero(found)
                for distance in range(_BYTES_COMPARED_EVERYWHERE, len(needle)):
                    found[likely[block[likely + distance] != needle[distance]]] = False
            return found

        return ByteBitmap(data, starts_here, reach)

    @staticmethod
    def at(positions: Indices, length: int) -> ByteBitmap:
        """These positions among `length` bytes."""
        is_set = np.zeros(length, np.bool_)
        is_set[positions] = True
        return ByteBitmap(is_set, lambda block: block)

    @lazy
    def is_empty(self) -> bool:
        return not self._words.any()

    @lazy
    def positions(self) -> Indices:
        for bits in 64, 8:  # Where no word, or no byte, has two bits set, most bits need not be read.
            groups = self._words.view(f"<u{bits // 8}")
            if (filled := np.count_nonzero(groups)) == self._count and 2 * filled < len(self._words) * 8:
                places = np.flatnonzero(groups != 0)
                found: Indices = places * bits + _trailing_zeros(groups.take(places))
                return found
        return np.flatnonzero(np.unpackbits(self._words.view(np.uint8), bitorder="little").view(np.bool_))

    def count_before(self, positions: Indices) -> Indices:
        later_in_word = np.bitwise_count(self._from(positions))
        counts: Indices = self._counts_through_word.take(positions >> 6) - later_in_word
        return counts

    def next(self, positions: Indices) -> Indices:
        """The first set position at or after each position, or NOWHERE."""
        if self.is_empty:
            return np.full(len(positions), NOWHERE)
        rest = self._from(positions)
        return np.where(rest, positions + _trailing_zeros(rest), self._first_after_word.take(positions >> 6))

    def numbered(self, numbers: Indices) -> Indices:
        """The select query: the set position with each of these ranks, counted from 0. Each must exist."""
        places = self._counts_through_word.searchsorted(numbers, "right")
        words = self._words.take(places)
        passed = numbers - self._counts_through_word.take(places) + np.bitwise_count(words)
        for count in range(passed.max(initial=0)):
            words &= words - (passed > count)
        found: Indices = 64 * places + _trailing_zeros(words)
        return found

    def near(self, positions: Indices) -> Nearby:
        bits: Numbers = windows(self._words, "<u8")[positions >> 3]
        bits >>= (positions & 7).view(np.uint64)
        return Nearby(positions, bits)

    @lazy
    def _count(self) -> int:
        return int(np.bitwise_count(self._words).sum())

    def _from(self, positions: Indices) -> Numbers:
        """The bits of each position's word, from that position on."""
        rest: Numbers = self._words.take(positions >> 6) >> (positions & 63).view(np.uint64)
        return rest

    @lazy
    def _counts_through_word(self) -> Indices:
        counts: Indices = np.bitwise_count(self._words).cumsum(dtype=np.int64)
        return counts

    @lazy
    def _first_after_word(self) -> Indices:
        words = self._words[1:]
        firsts = np.where(words, 64 * np.arange(1, len(words) + 1) + _trailing_zeros(words), NOWHERE)
        return np.append(np.minimum.accumulate(firsts[::-1])[::-1], NOWHERE)


class Bits(ByteBitmap):
    """A bitmap with set operations, which process a buffer's quotes and separators 64 bytes at a time."""

    def __init__(self, bitmap: ByteBitmap | Numbers) -> None:
        self._words = bitmap._words if isinstance(bitmap, ByteBitmap) else bitmap

    def __and__(self, other: ByteBitmap) -> Bits:
        return Bits(self._words & other._words)

    def __or__(self, other: ByteBitmap) -> Bits:
        return Bits(self._words | other._words)

    def __sub__(self, other: ByteBitmap) -> Bits:
        return Bits(self._words & ~other._words)

    def flipped(self, positions: Indices) -> Bits:
        """With the bits at these distinct positions inverted."""
        flips = np.zeros_like(self._words)
        np.add.at(flips, positions >> 6, np.uint64(1) << (positions & 63).view(np.uint64))
        return Bits(self._words ^ flips)

    def preceding(self) -> Bits:
        """The byte before each."""
        words = self._words >> 1
        words[:-1] |= self._words[1:] << 63
        return Bits(words)

    def following(self) -> Bits:
        """The byte after each."""
        words = self._words << 1
        words[1:] |= self._words[:-1] >> 63
        return Bits(words)

    def enclosed(self) -> Bits:
        """The bytes from the first set bit up to the second, from the third up to the fourth, and so on."""
        words = self._words.copy()
        for distance in 1, 2, 4, 8, 16, 32:
            words ^= words << distance
        words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> 63)
        return Bits(words)


def _trailing_zeros(words: Numbers) -> Numbers:
    zeros: Numbers = np.bitwise_count(~words & (words - 1))
    return zeros
