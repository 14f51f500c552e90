"""Codes for many varied keys, hashed a part at a time.

One hash table of them all would be far larger than the processor's cache, and only one thread could fill it.
Equal keys have equal digests, and so share a part. A poor digest costs time, but never confuses two keys.
This is a second path, since it groups millions of strings over twice as fast.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import bytes_of, valid_of, words_at
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices
from hive_kernel.threads import in_threads
from hive_kernel.tuning import tuning

Keys: TypeAlias = Any  # an array of NumPy's or of Arrow's

_PART_BITS = 6
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def integers_in_parts(values: Numbers) -> tuple[Indices, Numbers]:
    """Each row's code, and each code's integer."""
    return _in_parts(values, lambda some: some.astype(np.uint64), np.concatenate, pd.factorize)


def texts_in_parts(strings: pa.Array) -> tuple[Indices, pa.Array]:
    """Each row's code, and each code's string or NULL."""
    return _in_parts(strings, _text_digests, pa.concat_arrays, hashed)


def hashed(array: pa.Array) -> tuple[Indices, pa.Array]:
    """The same for any Arrow array, from one table."""
    encoded = pc.dictionary_encode(array, null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def _in_parts(
    keys: Keys,
    digests: Callable[[Keys], Numbers],
    joined: Callable[[list[Keys]], Keys],
    encode: Callable[[Keys], tuple[Indices, Keys]],
) -> tuple[Indices, Keys]:
    def deal(start: int) -> list[tuple[Indices, Keys]]:
        """Each part's share of some rows, and their keys."""
        some = keys[start : start + tuning.thread_block_rows]
        parts = (digests(some) * _MIXER >> (64 - _PART_BITS)).astype(np.uint8)
        order, sizes = parts.argsort(kind="stable"), np.bincount(parts, minlength=1 << _PART_BITS)
        rows, dealt = order + start, some.take(order)
        return [(rows[first:stop], dealt[first:stop]) for first, stop in pairwise([0, *accumulate(sizes.tolist())])]

    def encode_part(shares: Sequence[tuple[Indices, Keys]]) -> tuple[Indices, Indices, Keys]:
        return np.concatenate([rows for rows, _ in shares]), *encode(joined([own for _, own in shares]))

    def place(part: int) -> None:
        rows, own, _ = encoded[part]
        codes[rows] = own + np.int64(firsts[part])

    encoded = in_threads(
        encode_part, zip(*in_threads(deal, range(0, len(keys), tuning.thread_block_rows)), strict=True)
    )
    distinct = [own for _, _, own in encoded]
    codes, firsts = np.empty(len(keys), np.int64), [0, *accumulate(map(len, distinct))]
    in_threads(place, range(len(encoded)))
    return codes, joined(distinct)


def _text_digests(strings: pa.Array) -> Numbers:
    """Of the length, and of the first, middle and last eight bytes."""
    data, offsets = bytes_of(strings)
    starts, ends = offsets[:-1], offsets[1:]
    digests, spare = (ends - starts).view(np.uint64), np.maximum(ends - starts - 8, 0)
    for positions in starts, starts + (spare >> 1), starts + spare:
        digests = digests * _MIXER + words_at(data, positions, ends)
    return digests if (valid := valid_of(strings)) is None else digests * valid
