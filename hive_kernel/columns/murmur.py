"""The 32-bit MurmurHash3, with the seed that Hive 3 gives it."""

from __future__ import annotations

from decimal import Decimal

import numpy as np
import numpy.typing as npt

from hive_kernel.columns.buffers import Bytes, bytes_of, windows
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import trimmed
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.vint import vint
from hive_kernel.datatypes import BINARY
from hive_kernel.tuning import tuning

Words = npt.NDArray[np.uint32]
_SEED = 104729


def murmur_of_words(values: Numbers) -> npt.NDArray[np.int32]:
    """The hash of each number's big-endian bytes."""
    data = values.astype(values.dtype.newbyteorder(">")).view(np.uint8)
    return murmur_of_bytes(data, np.arange(len(values) + 1) * values.itemsize)


def murmur_of_bytes(data: Bytes, offsets: Indices) -> npt.NDArray[np.int32]:
    """The hash of each run of bytes."""
    padded = np.concatenate([data, np.zeros(4, np.uint8)])
    firsts = range(0, max(len(offsets) - 1, 1), tuning.cache_block_rows)
    return np.concatenate([_murmur(padded, offsets[first : first + tuning.cache_block_rows + 1]) for first in firsts])


def _murmur(padded: Bytes, offsets: Indices) -> npt.NDArray[np.int32]:
    """All rows take their next four bytes together."""
    word_at = windows(padded, "<u4")
    starts, sizes = offsets[:-1], np.diff(offsets)
    hashes = np.full(len(sizes), _SEED, np.uint32)
    done = int(sizes.min()) & ~3 if len(sizes) else 0
    for place in range(0, done, 4):
        hashes = _mixed(hashes, word_at[starts + place])
    rows = np.flatnonzero(sizes >= done + 4)
    while len(rows):
        hashes[rows] = _mixed(hashes[rows], word_at[starts[rows] + done])
        done += 4
        rows = rows[sizes[rows] >= done + 4]
    hashes ^= _scrambled(_tails(padded.view(np.int8), starts + (sizes & ~3), sizes & 3))
    hashes ^= sizes.astype(np.uint32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        hashes ^= hashes >> shift
        hashes *= factor
    return hashes.view(np.int32)


def murmur_of_decimals(column: Column) -> npt.NDArray[np.int32]:
    return murmur_of_bytes(*bytes_of(map_values(_decimal_bytes, BINARY, column).array))


def murmur_of_timestamps(column: Column) -> npt.NDArray[np.int32]:
    return murmur_of_bytes(*bytes_of(map_values(_timestamp_bytes, BINARY, column).array))


def _decimal_bytes(value: Decimal) -> bytes:
    """Java's `BigInteger.toByteArray` of the digits."""
    digits, _ = trimmed(value)
    return digits.to_bytes(max(digits, ~digits).bit_length() // 8 + 1, signed=True)


def _timestamp_bytes(value: Decimal) -> bytes:
    """As Hive serialises it: 31 bits of seconds, any fraction with its digits reversed, then the rest."""
    seconds, nanoseconds = divmod(int(value.scaleb(9)), 10**9)
    high, low = divmod(seconds, 2**31)
    fraction = int(f"{nanoseconds:09}"[::-1])
    rest = vint(~fraction) + vint(high) if high else fraction and vint(fraction)
    return (low | 2**31).to_bytes(4) + rest if rest else low.to_bytes(4)


def _tails(signed: npt.NDArray[np.int8], starts: Indices, sizes: Indices) -> Words:
    """The last one to three bytes as a word. Hive extends their signs, which the original does not."""
    words = np.zeros(len(starts), np.int32)
    for place in range(int(sizes.max(initial=0))):
        words ^= (signed[starts + place] * (sizes > place)).astype(np.int32) << 8 * place
    return words.view(np.uint32)


def _mixed(hashes: Words, words: Words) -> Words:
    return _rotated(hashes ^ _scrambled(words), 13) * np.uint32(5) + np.uint32(0xE6546B64)


def _scrambled(words: Words) -> Words:
    return _rotated(words * np.uint32(0xCC9E2D51), 15) * np.uint32(0x1B873593)


def _rotated(words: Words, bits: int) -> Words:
    return words << np.uint32(bits) | words >> np.uint32(32 - bits)
