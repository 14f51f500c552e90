"""MD5 (RFC 1321) of many short values at once. For one of them, `hashlib` spends most of its time on starting."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hive_kernel.columns.buffers import Bytes
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices

_BLOCK = 64
_LEAST_PADDING = 9  # a byte that ends the message, and eight for its length
# With more blocks than these, `hashlib` is quicker.
MOST_BYTES = 2 * _BLOCK - _LEAST_PADDING
_ROWS_IN_CACHE = 1 << 13

_START = (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476)
_SINES = [np.uint32(int(abs(math.sin(step + 1)) * 2**32)) for step in range(64)]
# Each round's way to mix three words, the first word that it reads, its stride, and its rotations.
_ROUNDS: tuple[tuple[Callable[..., Numbers], int, int, tuple[int, ...]], ...] = (
    (lambda b, c, d: d ^ (b & (c ^ d)), 0, 1, (7, 12, 17, 22)),
    (lambda b, c, d: c ^ (d & (b ^ c)), 1, 5, (5, 9, 14, 20)),
    (lambda b, c, d: b ^ c ^ d, 5, 3, (4, 11, 16, 23)),
    (lambda b, c, d: c ^ (b | ~d), 0, 7, (6, 10, 15, 21)),
)


def md5_of_runs(data: Bytes, offsets: Indices) -> Bytes:
    """A row of 16 bytes for each run of bytes."""
    starts, sizes = offsets[:-1], np.diff(offsets)
    widths = (sizes + _LEAST_PADDING + _BLOCK - 1) // _BLOCK * _BLOCK
    widest = int(widths.max(initial=_BLOCK))
    data, digests = np.append(data, np.zeros(widest, np.uint8)), np.empty((len(sizes), 4), "<u4")
    for width in range(_BLOCK, widest + 1, _BLOCK):
        alike, windows = np.flatnonzero(widths == width), sliding_window_view(data, width)
        for first in range(0, len(alike), _ROWS_IN_CACHE):
            rows = alike[first : first + _ROWS_IN_CACHE]
            digests[rows] = _digests(_padded(windows[starts[rows]], sizes[rows])).T
    return digests.view(np.uint8)


def _padded(messages: Bytes, sizes: Indices) -> Numbers:
    """The first word of every message, then the second, and so on, with padding past each one's size."""
    messages &= (np.tri(messages.shape[1], k=-1, dtype=np.uint8) * np.uint8(255)).take(sizes, axis=0)
    messages[np.arange(len(sizes)), sizes] = 0x80
    messages.view("<u8")[:, -1] = 8 * sizes
    return np.ascontiguousarray(messages.view("<u4").T)


def _digests(words: Numbers) -> Numbers:
    state = np.array(_START, np.uint32)[:, None].repeat(words.shape[1], axis=1)
    for block in np.split(words, len(words) // 16):
        a, b, c, d = state
        for step, sine in enumerate(_SINES):
            mix, first, stride, rotations = _ROUNDS[step // 16]
            total, bits = mix(b, c, d) + a + sine + block[(first + stride * step) % 16], rotations[step % 4]
            a, b, c, d = d, b + (total << bits | total >> 32 - bits), b, c
        state += (a, b, c, d)
    return state
