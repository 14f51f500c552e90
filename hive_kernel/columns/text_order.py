"""Many strings in the order of their bytes.

Arrow's sort follows two pointers for each comparison. So strings are first sorted by a few leading bytes, as numbers,
and Arrow finishes runs that are short enough to stay in the processor's cache. That is a second path, since it is
four to five times as fast on millions of URLs.
"""

from __future__ import annotations

from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import bytes_of, words_at
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices, Mask, sort_in_place
from hive_kernel.threads import by_slices, in_threads
from hive_kernel.tuning import tuning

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
    return np.concatenate(by_slices(lambda rows: words_at(data, starts[rows], ends[rows]).byteswap(), len(ends)))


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
    orders, rises = zip(*(in_threads if passes == _MOST_PASSES else map)(finish, runs), strict=True)
    return np.concatenate(orders), np.concatenate(rises)


def _finished(strings: pa.Array, passes: int, rows: Indices) -> tuple[Indices, Mask]:
    order, rises = _sorted(pc.take(strings, rows, boundscheck=False), passes)
    return rows.take(order), rises
