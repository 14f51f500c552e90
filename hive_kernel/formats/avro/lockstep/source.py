"""The bytes of Avro's blocks, and the variable-length integers at many places in them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.buffers import windows
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices

# A step costs about as much as fastavro takes over this many values, however few take it.
VALUES_FOR_A_STEP = 10
_WORD = 8
# As arrays, which NumPy need not convert at each of many small steps.
_LOW_SEVENS, _ONE, _THREE = np.array(0x7F7F7F7F7F7F7F7F, np.uint64), np.array(1, np.uint64), np.array(3, np.uint8)


class IrregularError(Exception):
    """Bytes that are damaged, spelled in a rare way, or too uneven to walk in step. So is an IndexError."""


class Source:
    def __init__(self, blocks: Sequence[bytes]) -> None:
        self.data = b"".join([*blocks, bytes(_WORD)])
        self.octets = np.frombuffer(self.data, np.uint8)
        self.pairs, self.words = windows(self.octets, ">u2"), windows(self.octets, "<u8")
        self._lead = 0

    def account_for(self, steps: int, values: int) -> None:
        """Gives up before steps that would leave the walk behind fastavro."""
        self._lead += values - steps * VALUES_FOR_A_STEP
        if self._lead < 0:
            raise IrregularError

    def varint_sizes(self, at: Indices) -> Numbers:
        """Up to 16, though no number takes more than 10."""
        bits, long = _spanned(self.words[at])
        sizes: Numbers = np.bitwise_count(bits) >> _THREE
        if long is not None:
            sizes[long] += np.bitwise_count(_spanned(self.words[at[long] + _WORD])[0]) >> _THREE
        return sizes

    def varints(self, at: Indices) -> tuple[Numbers, Indices]:
        """The numbers, whose signs are in their lowest bits, and where each ends."""
        bits, long = _spanned(words := self.words[at])
        unsigned, sizes = _joined_groups(words & bits), np.bitwise_count(bits) >> _THREE
        if long is not None:
            bits = _spanned(words := self.words[at[long] + _WORD])[0]
            if (words & bits).max() > 0x01FF:  # more than 64 bits
                raise IrregularError
            unsigned[long] |= _joined_groups(words & bits) << 7 * _WORD
            sizes[long] += np.bitwise_count(bits) >> _THREE
        return (unsigned >> 1 ^ -(unsigned & 1)).view(np.int64), at + sizes

    def lengths(self, at: Indices) -> tuple[Indices, Indices]:
        """`varints`, where they count bytes or items."""
        if (firsts := self.octets.take(at)).max(initial=0) < 0x80 and not (firsts & 1).any():
            return (firsts >> 1).astype(np.int64), at + 1
        lengths, ends = self.varints(at)
        if lengths.view(np.uint64).max() > len(self.data):
            raise IrregularError
        return lengths, ends


def _spanned(words: Numbers) -> tuple[Numbers, Indices | None]:
    """The bits of the number that each word starts with, and which numbers go on into the next word."""
    bits = words | _LOW_SEVENS
    carried = bits + _ONE  # The carry runs to the first byte whose top bit is clear.
    bits ^= carried
    return bits, None if np.count_nonzero(carried) == len(words) else np.flatnonzero(carried == 0)


def _joined_groups(words: Numbers) -> Numbers:
    joined: Numbers = words & 0x7F
    for place in range(1, (int(words.max(initial=0)).bit_length() + 7) // 8):
        joined |= words >> place & 0x7F << 7 * place
    return joined
