"""Short strings of one pattern, such as dates and serial numbers, read as numbers whose digits are their bytes.

Each place has a base of its own, as wide as the bytes found there. A dash that every string has costs nothing.
That is a second path, since it sorts millions of times that are held as text over ten times as fast.
"""

from __future__ import annotations

import math

import numpy as np
import pyarrow as pa

from hive_kernel.columns.buffers import by_place, bytes_of
from hive_kernel.columns.selection import Indices
from hive_kernel.threads import in_threads
from hive_kernel.tuning import tuning

_LONGEST = 32
_MOST_NUMBERS = 2**61


def text_numbers(strings: pa.Array) -> tuple[Indices, int] | None:
    """Numbers that compare as the strings do, and one above them all; None where they would not fit. No NULLs."""
    if (width := int(np.diff(bytes_of(strings)[1]).max(initial=0))) > _LONGEST or not len(strings):
        return None

    def digits_from(start: int) -> Indices:
        """The length comes last, to tell a zero byte from none."""
        data, offsets = bytes_of(strings[start : start + tuning.thread_block_rows])
        digits = by_place(data, offsets, width + 1)
        digits[-1] = np.diff(offsets)
        return digits

    blocks = in_threads(digits_from, range(0, len(strings), tuning.thread_block_rows))
    lows = np.min([digits.min(axis=1) for digits in blocks], axis=0).tolist()
    highs = np.max([digits.max(axis=1) for digits in blocks], axis=0).tolist()
    bases = {at: high - low + 1 for at, (low, high) in enumerate(zip(lows, highs, strict=True)) if high > low}
    if (span := math.prod(bases.values())) > _MOST_NUMBERS:
        return None

    def numbers_of(digits: Indices) -> Indices:
        numbers = np.zeros(digits.shape[1], np.int64)
        for place, base in bases.items():
            numbers *= base
            numbers += digits[place] - lows[place]
        return numbers

    return np.concatenate(in_threads(numbers_of, blocks)), span
