"""Hadoop's ways to write numbers and text: one at a time for headers, and whole arrays for rows."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.buffers import Bytes
from hive_kernel.compute.columns.column import Numbers
from hive_kernel.compute.columns.nested import runs
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.java.numbers import vint
from hive_kernel.storage.formats.big_endian import big_endian, big_endian_at
from hive_kernel.storage.formats.binaries import contents_of
from hive_kernel.storage.formats.failures import DamageError
from hive_kernel.storage.formats.spans import Spans

# A variable-length integer from -112 to 127 is its one byte. A lower first byte gives the sign and how many
# big-endian bytes follow.
_SMALLEST_SHORT = -112
_FIRST_NEGATIVE = -120
_BYTE_LIMITS = np.array([256**count for count in range(8)])
_SIZES = np.ones(256, np.int64)  # by the first byte
_SIZES[128 : 256 + _SMALLEST_SHORT] = [*range(9, 1, -1)] * 2


class Reader:
    """Reads forwards through bytes, and never past their end."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    @property
    def is_done(self) -> bool:
        return self.at >= len(self.data)

    def take(self, count: int) -> bytes:
        return bytes(self.view(count))

    def view(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.data) - self.at:
            raise DamageError("it ends in the middle of a record")
        self.at += count
        return memoryview(self.data)[self.at - count : self.at]

    def int32(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def vint(self) -> int:
        first = int.from_bytes(self.take(1), signed=True)
        if first >= _SMALLEST_SHORT:
            return first
        if first < _FIRST_NEGATIVE:
            return ~int.from_bytes(self.take(_FIRST_NEGATIVE - first))
        return int.from_bytes(self.take(_SMALLEST_SHORT - first))

    def sized(self) -> bytes:
        return self.take(self.vint())

    def text(self) -> str:
        return self.sized().decode(errors="replace")


def sized(data: bytes) -> bytes:
    return vint(len(data)) + data


def vint_sizes(octets: Bytes, starts: Indices) -> Indices:
    return _SIZES.take(octets.take(starts, mode="clip"))


def vints_at(octets: Bytes, starts: Indices) -> tuple[Numbers, Indices]:
    """The variable-length integers that start at these places, and where each ends."""
    first = octets.take(starts, mode="clip").view(np.int8)
    if first.min(initial=0) >= _SMALLEST_SHORT:
        return first.astype(np.int64), starts + 1
    sizes = _SIZES.take(first.view(np.uint8))
    values = (big_endian_at(octets, starts + 1, "u8") >> (72 - 8 * sizes).view(np.uint64)).view(np.int64)
    values ^= -(first < _FIRST_NEGATIVE).view(np.int8)
    return np.where(sizes == 1, first, values), starts + sizes


def vints_in(data: bytes) -> Numbers:
    """Every variable-length integer of a sequence of them."""
    octets = np.frombuffer(data, np.uint8)
    suspects = np.flatnonzero(octets.view(np.int8) < _SMALLEST_SHORT)
    numbers, is_start = octets.view(np.int8).astype(np.int64), np.ones(len(data), np.bool_)
    if not len(suspects):
        return numbers
    # A byte that looks like the start of a long number may lie inside another.
    values, ends = vints_at(octets, suspects)
    real, reached = [], 0
    for number, (start, end) in enumerate(zip(suspects.tolist(), ends.tolist(), strict=True)):
        if start >= reached:
            real.append(number)
            reached = end
    if reached > len(data):
        raise DamageError("it ends in the middle of a number")
    numbers[suspects] = values
    is_start[runs(suspects[real] + 1, ends[real] - suspects[real] - 1)] = False
    return numbers[is_start]


def vints(numbers: Numbers) -> pa.Array:
    """A large binary for each number."""
    numbers = numbers.astype(np.int64, copy=False)
    is_short = (numbers >= _SMALLEST_SHORT) & (numbers < 128)
    if is_short.all():
        return big_endian(numbers, "i1")
    magnitudes = numbers ^ (numbers >> 63)
    counts = np.searchsorted(_BYTE_LIMITS, magnitudes, "right") * ~is_short
    cells = np.zeros((len(numbers), 2), ">i8")
    cells[:, 1] = magnitudes
    octets, ends = cells.reshape(-1).view(np.int8), np.arange(1, len(numbers) + 1) * 16
    starts = ends - counts - 1
    octets[starts] = np.where(is_short, numbers, np.where(numbers < 0, _FIRST_NEGATIVE, _SMALLEST_SHORT) - counts)
    return Spans(octets.tobytes(), starts, ends).to_array()


def packed_vints(numbers: Numbers) -> bytes:
    return bytes(contents_of(vints(numbers)))
