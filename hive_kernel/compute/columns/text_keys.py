"""Sort codes for large columns of strings, by their bytes. Both methods are second paths, kept for their speed."""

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

_MAX_PASSES = 8

_MAX_NUMBERED_LENGTH = 32
_MAX_SPAN = 2**61


def text_ranks(strings: pa.Array) -> Indices:
    """Dense ranks from 0, equal for equal strings. None may be NULL.

    Arrow's sort follows two pointers for each comparison. So strings are first sorted by a numeric prefix, and Arrow
    finishes runs that fit in the CPU cache. That is four to five times as fast on millions of URLs.
    """
    order, is_greater = _sorted(strings.view(pa.large_binary()), _MAX_PASSES)
    ranks = np.empty(len(order), np.int64)
    ranks[order] = is_greater.cumsum() - 1
    return ranks


def leading_bits(strings: pa.Array) -> Numbers:
    """A sort prefix for each string: the eight bytes after the common prefix, as an unsigned word."""
    extremes = pc.min_max(strings.view(pa.large_binary())).as_py()
    least, most = extremes["min"] or b"", extremes["max"] or b""
    shared = next((at for at, byte in enumerate(least) if byte != most[at]), len(least))
    data, offsets = bytes_of(strings)
    starts, ends = offsets[:-1] + shared, offsets[1:]
    return np.concatenate(map_slices(lambda rows: words_at(data, starts[rows], ends[rows]).byteswap(), len(ends)))


def text_numbers(strings: pa.Array) -> tuple[Indices, int] | None:
    """Numbers that compare as the strings do, and a bound above them; None where they would not fit. No NULLs.

    Short strings of one pattern, such as dates, are read as mixed-radix numbers whose digits are their bytes. The base
    of each position is the range of the bytes found there, so a dash that every string has costs nothing. That sorts
    millions of times stored as text over ten times as fast.
    """
    if (width := int(np.diff(bytes_of(strings)[1]).max(initial=0))) > _MAX_NUMBERED_LENGTH or not len(strings):
        return None

    def digits_from(start: int) -> Indices:
        """The length comes last, to distinguish a zero byte from a missing one."""
        data, offsets = bytes_of(strings[start : start + tuning.thread_block_rows])
        digits = by_place(data, offsets, width + 1)
        digits[-1] = np.diff(offsets)
        return digits

    blocks = parallel_map(digits_from, range(0, len(strings), tuning.thread_block_rows))
    lows = np.min([digits.min(axis=1) for digits in blocks], axis=0).tolist()
    highs = np.max([digits.max(axis=1) for digits in blocks], axis=0).tolist()
    bases = {at: high - low + 1 for at, (low, high) in enumerate(zip(lows, highs, strict=True)) if high > low}
    if (span := math.prod(bases.values())) > _MAX_SPAN:
        return None

    def numbers_of(digits: Indices) -> Indices:
        numbers = np.zeros(digits.shape[1], np.int64)
        for place, base in bases.items():
            numbers *= base
            numbers += digits[place] - lows[place]
        return numbers

    return np.concatenate(parallel_map(numbers_of, blocks)), span


def _sorted(strings: pa.Array, passes: int) -> tuple[Indices, Mask]:
    """The rows in order, and whether each is greater than the one before it."""
    count = len(strings)
    if count <= 2 * tuning.text_sort_run_rows or not passes:
        order = pc.array_sort_indices(strings)
        ordered = strings.take(order)
        differs = pc.not_equal(ordered[1:], ordered[:-1]).to_numpy(zero_copy_only=False)
        return order.to_numpy().view(np.int64), np.append(True, differs)[:count]
    row_bits = np.uint64((1 << count.bit_length()) - 1)
    packed = sort_in_place(leading_bits(strings) & ~row_bits | np.arange(count, dtype=np.uint64))
    # A run is either short, or one of strings whose leading bits are all the same.
    edges = packed[:: tuning.text_sort_run_rows]
    cuts = np.union1d(packed.searchsorted(edges & ~row_bits), packed.searchsorted(edges | row_bits, "right"))
    rows = (packed & row_bits).view(np.int64)
    runs = [rows[start:stop] for start, stop in pairwise(np.union1d(cuts, [count]))]
    finish = partial(_sort_run, strings, 0 if len(runs) == 1 else passes - 1)
    orders, is_greater = zip(*(parallel_map if passes == _MAX_PASSES else map)(finish, runs), strict=True)
    return np.concatenate(orders), np.concatenate(is_greater)


def _sort_run(strings: pa.Array, passes: int, rows: Indices) -> tuple[Indices, Mask]:
    order, is_greater = _sorted(pc.take(strings, rows, boundscheck=False), passes)
    return rows.take(order), is_greater
