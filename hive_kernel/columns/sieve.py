"""A Bloom filter with one hash, which rules out most absent keys in under half the time of looking them up."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices, Selection

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_SPARE_BITS = 3  # so that an eighth of the slots at most are filled
_MOST_BITS = 26
_ROWS_TRIED = 512
_MOST_SHARE_PASSING = 0.5


class Sieve:
    """Lets through every row of integers that it was made from, and a few others."""

    def __init__(self, keys: Sequence[Column]) -> None:
        self._bits = min(len(keys[0]).bit_length() + _SPARE_BITS, _MOST_BITS)
        self._is_filled = np.zeros(1 << self._bits, np.bool_)
        self._is_filled[self._slots(keys, 1)] = True

    def passing(self, keys: Sequence[Column]) -> Selection | None:
        """None where a trial shows that too many rows pass for sieving to pay."""
        if self._is_filled.take(self._slots(keys, len(keys[0]) // _ROWS_TRIED + 1)).mean() > _MOST_SHARE_PASSING:
            return None
        return Selection(np.flatnonzero(self._is_filled.take(self._slots(keys, 1))))

    def _slots(self, keys: Sequence[Column], step: int) -> Indices:
        mixed = np.zeros(len(range(0, len(keys[0]), step)), np.uint64)
        for key in keys:
            mixed += key.values()[::step].astype(np.int64, copy=False).view(np.uint64)
            mixed *= _GOLDEN_RATIO
        mixed >>= np.uint64(64 - self._bits)
        return mixed.view(np.int64)
