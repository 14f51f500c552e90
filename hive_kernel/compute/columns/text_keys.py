"""Sort codes for many strings, by their bytes."""

from __future__ import annotations

import math
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import by_place, bytes_of, words_at
from hive_kernel.compute.columns.column import Numbers
from hive_kernel.compute.columns.selection import Indices, Mask, sort_in_place
from hive_kernel.core.threads import map_slices, parallel_map
from hive_kernel.core.tuning import tuning

# Many strings in the order of their bytes.
#
# Arrow's sort follows two pointers for each comparison. So strings are first sorted by a few leading bytes, as numbers,
# and Arrow finishes runs that are short enough to stay in the processor's cache. That is a second path, since it is
# four to five times as fast on millions of URLs.

_MOST_PASSES = 8


def text_ranks(strings: pa.Array) -> Indices:
    """From 0 for the least, with no gaps, and the same for equal strings. None may be NULL."""
    order, rises = _sorted(strings.view(pa.large_binary()), _MOST_PASSES)
    ranks = np.empty(len(order), np.int64)
    ranks[order] = rises.cumsum() - 1
    return ranks


def leading_bits(strings: pa.Array) -> Numbers:
    """Unsigned words that rise with the strings: the eight bytes after those that all of them start with."""
    extremes = pc.min_max(strings.view(pa.large_binary())).as_py()
    least, most = extremes["min"] or b"", extremes["max"] or b""
    shared = next((at for at, byte in enumerate(least) if byte != most[at]), len(least))
    data, offsets = bytes_of(strings)
    starts, ends = offsets[:-1] + shared, offsets[1:]
    return np.concatenate(map_slices(lambda rows: words_at(data, starts[rows], ends[rows]).byteswap(), len(ends)))


def _sorted(strings: pa.Array, passes: int) -> tuple[Indices, Mask]:
    """The rows in order, and whether each is greater than the one before it."""
    count = len(strings)
    if count <= 2 * tuning.text_sort_run_rows or not passes:
        order = pc.array_sort_indices(strings)
        rising = strings.take(order)
        differs = pc.not_equal(rising[1:], rising[:-1]).to_numpy(zero_copy_only=False)
        return order.to_numpy().view(np.int64), np.append(True, differs)[:count]
    row_bits = np.uint64((1 << count.bit_length()) - 1)
    packed = sort_in_place(leading_bits(strings) & ~row_bits | np.arange(count, dtype=np.uint64))
    # A run is either short, or one of strings whose leading bits are all the same.
    edges = packed[:: tuning.text_sort_run_rows]
    cuts = np.union1d(packed.searchsorted(edges & ~row_bits), packed.searchsorted(edges | row_bits, "right"))
    rows = (packed & row_bits).view(np.int64)
    runs = [rows[start:stop] for start, stop in pairwise(np.union1d(cuts, [count]))]
    finish = partial(_finished, strings, 0 if len(runs) == 1 else passes - 1)
    orders, rises = zip(*(parallel_map if passes == _MOST_PASSES else map)(finish, runs), strict=True)
    return np.concatenate(orders), np.concatenate(rises)


def _finished(strings: pa.Array, passes: int, rows: Indices) -> tuple[Indices, Mask]:
    order, rises = _sorted(pc.take(strings, rows, boundscheck=False), passes)
    return rows.take(order), rises


# Short strings of one pattern, such as dates and serial numbers, read as numbers whose digits are their bytes.
#
# Each place has a base of its own, as wide as the bytes found there. A dash that every string has costs nothing.
# That is a second path, since it sorts millions of times that are held as text over ten times as fast.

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

    blocks = parallel_map(digits_from, range(0, len(strings), tuning.thread_block_rows))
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

    return np.concatenate(parallel_map(numbers_of, blocks)), span
