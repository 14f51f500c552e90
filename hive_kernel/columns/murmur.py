"""The 32-bit MurmurHash3, with the seed that Hive 3 gives it."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices

Words = npt.NDArray[np.uint32]
HIVE_SEED = 104729


def murmur_of_words(values: Numbers) -> npt.NDArray[np.int32]:
    """The hash of each integer's big-endian bytes."""
    data = values.astype(values.dtype.newbyteorder(">")).view(np.uint8)
    return murmur_of_bytes(data, np.arange(len(values) + 1) * values.itemsize)


def murmur_of_bytes(data: npt.NDArray[np.uint8], offsets: Indices, seed: int = HIVE_SEED) -> npt.NDArray[np.int32]:
    """The hash of each run of bytes. All rows take their next four bytes together."""
    padded = np.concatenate([data, np.zeros(4, np.uint8)])
    word_at = np.ndarray(len(data) + 1, "<u4", padded, strides=(1,))
    starts, sizes = offsets[:-1], np.diff(offsets)
    hashes = np.full(len(sizes), seed, np.uint32)
    rows, done = np.flatnonzero(sizes >= 4), 0
    while len(rows):
        mixed = _rotated(hashes[rows] ^ _scrambled(word_at[starts[rows] + done]), 13)
        hashes[rows] = mixed * 5 + 0xE6546B64
        done += 4
        rows = rows[sizes[rows] >= done + 4]
    hashes ^= _scrambled(_tails(padded.view(np.int8), starts + (sizes & ~3), sizes & 3))
    hashes ^= sizes.astype(np.uint32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        hashes ^= hashes >> shift
        hashes *= factor
    return hashes.view(np.int32)


def _tails(signed: npt.NDArray[np.int8], starts: Indices, sizes: Indices) -> Words:
    """The last one to three bytes as a word. Hive extends their signs, which the original does not."""
    words = np.zeros(len(starts), np.int32)
    for place in range(int(sizes.max(initial=0))):
        words ^= (signed[starts + place] * (sizes > place)).astype(np.int32) << 8 * place
    return words.view(np.uint32)


def _scrambled(words: Words) -> Words:
    return _rotated(words * 0xCC9E2D51, 15) * 0x1B873593


def _rotated(words: Words, bits: int) -> Words:
    return words << bits | words >> 32 - bits
