"""Reasoning about the quotes and separators of a whole buffer, 64 bytes at a time."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Numbers
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.selection import Indices


class Bits(Marks):
    """Marks that combine as sets do."""

    def __init__(self, marks: Marks | Numbers) -> None:
        self._words = marks._words if isinstance(marks, Marks) else marks

    def __and__(self, other: Marks) -> Bits:
        return Bits(self._words & other._words)

    def __or__(self, other: Marks) -> Bits:
        return Bits(self._words | other._words)

    def __sub__(self, other: Marks) -> Bits:
        return Bits(self._words & ~other._words)

    def flipped(self, positions: Indices) -> Bits:
        """Unmarked at those of these distinct positions that are marked, and marked at the others."""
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
        """The bytes from the first mark up to the second, from the third up to the fourth, and so on."""
        words = self._words.copy()
        for distance in 1, 2, 4, 8, 16, 32:
            words ^= words << distance
        words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> 63)
        return Bits(words)
