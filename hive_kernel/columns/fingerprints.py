"""Many short strings to codes by way of 64-bit fingerprints, which hash in less memory and so sooner."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import bytes_of
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices
from hive_kernel.threads import by_slices

_MOST_WORDS = 5
_ROWS_A_BLOCK = 2**14
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def encode_short(strings: pa.Array) -> tuple[Indices, pa.Array] | None:
    """Each row's code, and each code's string. None where they are long, or two share a fingerprint."""
    data, offsets = bytes_of(strings)
    lengths = np.diff(offsets)
    if (words := -(-int(lengths.max()) // 8)) > _MOST_WORDS:
        return None
    padded = np.concatenate([data, np.zeros(8 * words + 8, np.uint8)])
    word_at = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    prints = np.concatenate(
        by_slices(lambda rows: _fingerprints(word_at, offsets[rows], lengths[rows], words), len(lengths))
    )
    if strings.null_count:
        prints[strings.is_null().to_numpy(zero_copy_only=False)] = _MIXER
    codes, distinct = pd.factorize(prints)
    examples = np.empty(len(distinct), np.int64)
    examples[codes] = np.arange(len(codes))
    uniques = strings.take(examples)
    are_true = by_slices(
        lambda rows: pc.take(uniques, codes[rows], boundscheck=False).equals(strings[rows]), len(codes)
    )
    return (codes, uniques) if all(are_true) else None


def _fingerprints(word_at: Numbers, starts: Indices, lengths: Indices, words: int) -> Numbers:
    prints = lengths.astype(np.uint64)
    for first in range(0, len(starts), _ROWS_A_BLOCK):
        rows = slice(first, first + _ROWS_A_BLOCK)
        block = prints[rows]
        for word in range(words):
            block *= _MIXER
            block ^= block >> np.uint64(29)
            block += word_at[starts[rows] + 8 * word] & _LOW_BYTES.take(lengths[rows] - 8 * word, mode="clip")
    return prints
