"""The binary encodings of numbers: big-endian integers, Hadoop's vints, Java's decimals and epoch timestamps.

Headers are read one value at a time, and rows a whole column at a time.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.buffers import Bytes, strings_of, windows
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.decimals import Exact, Rounding, rescale
from hive_kernel.compute.columns.nested import runs
from hive_kernel.compute.columns.scaled import Scaled, array_of_words, digits_of, words_of
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.java.numbers import vint
from hive_kernel.core.datatypes import BIGINT, BINARY, MAX_PRECISION, TIMESTAMP, DataType, DecimalType
from hive_kernel.storage.formats.arrays import contents_of, heads_of
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.spans import Spans

_WORD, _WIDTH = 8, 16

# A variable-length integer from -112 to 127 is its one byte. A lower first byte gives the sign and how many
# big-endian bytes follow.
_MIN_ONE_BYTE = -112
_FIRST_NEGATIVE = -120
_BYTE_LIMITS = np.array([256**count for count in range(8)])
_SIZES = np.ones(256, np.int64)  # by the first byte
_SIZES[128 : 256 + _MIN_ONE_BYTE] = [*range(9, 1, -1)] * 2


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
        if first >= _MIN_ONE_BYTE:
            return first
        if first < _FIRST_NEGATIVE:
            return ~int.from_bytes(self.take(_FIRST_NEGATIVE - first))
        return int.from_bytes(self.take(_MIN_ONE_BYTE - first))

    def sized(self) -> bytes:
        return self.take(self.vint())

    def text(self) -> str:
        return self.sized().decode(errors="replace")


def big_endian_at(octets: Bytes, starts: Indices, kind: str) -> Numbers:
    """The fixed-width numbers of NumPy's `kind` at these offsets. Bytes past the end read as zeros."""
    width = np.dtype(kind).itemsize
    last = len(octets) - width
    if starts.min(initial=0) >= 0 and starts.max(initial=0) <= last:
        numbers: Numbers = windows(octets, f">{kind}")[starts].astype(kind)
        return numbers
    numbers = big_endian_at(octets, starts.clip(0, last), kind) if last >= 0 else np.zeros(len(starts), kind)
    late, tail = np.flatnonzero(starts > last), np.append(octets[max(last, 0) :], np.zeros(width, np.uint8))
    numbers[late] = big_endian_at(tail, (starts[late] - max(last, 0)).clip(0, len(tail) - width), kind)
    return numbers


def big_endian(numbers: Numbers, kind: str) -> pa.Array:
    """A large binary for each number."""
    data = numbers.astype(f">{kind}")
    offsets = np.arange(len(numbers) + 1) * data.itemsize
    return strings_of(BINARY, data.view(np.uint8), offsets)


def decimals_from_bytes(digits: Spans, scale: int, type_: DataType) -> Column:
    """Decode digits in the form of Java's BigInteger: big-endian two's complement, in as few bytes as possible."""
    longest = int(digits.lengths.max(initial=0))
    if not 0 <= scale <= MAX_PRECISION or longest > _WIDTH:
        raise DamageError("a decimal has too many digits")
    stored = DecimalType(MAX_PRECISION, scale)
    if longest <= _WORD:
        short = Column.from_numpy(BIGINT, _signed_at(digits.octets, digits.starts, digits.lengths), digits.valid)
        return rescale(Scaled(stored, short), type_)
    high_bytes = np.maximum(digits.lengths - _WORD, 0)
    low = _signed_at(digits.octets, digits.starts + high_bytes, digits.lengths - high_bytes)
    high = np.where(high_bytes, _signed_at(digits.octets, digits.starts, high_bytes), low >> 63)
    return rescale(Column(stored, array_of_words(stored, low, high, digits.valid)), type_)


def decimals_to_bytes(column: Column, min_bytes: int = 1) -> pa.Array:
    if min_bytes <= _WORD and (short := digits_of(column)) is not None:
        digits = short.values()
        magnitudes, sizes = digits ^ digits >> 63, np.full(len(digits), min_bytes, np.uint8)
        width = max(int(magnitudes.max(initial=0)).bit_length() // 8 + 1, min_bytes)
        for size in range(min_bytes, width):
            sizes += magnitudes >= 1 << 8 * size - 1
        cells = (digits << 64 - 8 * sizes).astype(">i8")[:, None].view(np.uint8)
        return heads_of(np.ascontiguousarray(cells[:, :width]), sizes, column.valid())
    low, high = words_of(column.array)
    cells = np.column_stack([high, low]).astype(">i8").view(np.int8)
    # A leading byte can be dropped if it only repeats the sign of the next.
    needed = np.column_stack([cells[:, :-1] != cells[:, 1:] >> 7, np.ones(len(cells), np.bool_)])
    needed[:, -min(min_bytes, _WIDTH)] = True
    starts = np.arange(len(cells)) * _WIDTH
    return Spans(cells.tobytes(), starts + needed.argmax(axis=1), starts + _WIDTH, column.valid()).to_array()


def timestamps_of(ticks: Column, scale: int, nanoseconds: Column | None = None) -> Column:
    """From counts of 10**-scale seconds since 1970, and nanoseconds to add to them."""
    counts = Exact.of(ticks)
    seconds = Exact(counts.digits, scale, counts.bound, counts.valid)
    if nanoseconds is not None:
        seconds += Exact(nanoseconds.values(), 9, max(map(abs, nanoseconds.bounds())))
    return seconds.to_column(TIMESTAMP, len(ticks))


def ticks_of(timestamps: Column, scale: int) -> pa.Array:
    """Whole counts of 10**-scale seconds since 1970."""
    ticks = Exact.of(Column(TIMESTAMP, timestamps.array)).rescaled(scale, Rounding.FLOOR)
    return pa.array(ticks.digits.astype(np.int64), mask=None if ticks.valid is None else ~ticks.valid)


def sized(data: bytes) -> bytes:
    return vint(len(data)) + data


def vint_sizes(octets: Bytes, starts: Indices) -> Indices:
    return _SIZES.take(octets.take(starts, mode="clip"))


def vints_at(octets: Bytes, starts: Indices) -> tuple[Numbers, Indices]:
    """The variable-length integers that start at these places, and where each ends."""
    first = octets.take(starts, mode="clip").view(np.int8)
    if first.min(initial=0) >= _MIN_ONE_BYTE:
        return first.astype(np.int64), starts + 1
    sizes = _SIZES.take(first.view(np.uint8))
    values = (big_endian_at(octets, starts + 1, "u8") >> (72 - 8 * sizes).view(np.uint64)).view(np.int64)
    values ^= -(first < _FIRST_NEGATIVE).view(np.int8)
    return np.where(sizes == 1, first, values), starts + sizes


def vints_in(data: bytes) -> Numbers:
    """Every variable-length integer of a sequence of them."""
    octets = np.frombuffer(data, np.uint8)
    candidates = np.flatnonzero(octets.view(np.int8) < _MIN_ONE_BYTE)
    numbers, is_start = octets.view(np.int8).astype(np.int64), np.ones(len(data), np.bool_)
    if not len(candidates):
        return numbers
    # A byte that looks like the start of a long number may lie inside another.
    values, ends = vints_at(octets, candidates)
    real, reached = [], 0
    for number, (start, end) in enumerate(zip(candidates.tolist(), ends.tolist(), strict=True)):
        if start >= reached:
            real.append(number)
            reached = end
    if reached > len(data):
        raise DamageError("it ends in the middle of a number")
    numbers[candidates] = values
    is_start[runs(candidates[real] + 1, ends[real] - candidates[real] - 1)] = False
    return numbers[is_start]


def vints(numbers: Numbers) -> pa.Array:
    """A large binary for each number."""
    numbers = numbers.astype(np.int64, copy=False)
    is_short = (numbers >= _MIN_ONE_BYTE) & (numbers < 128)
    if is_short.all():
        return big_endian(numbers, "i1")
    magnitudes = numbers ^ (numbers >> 63)
    counts = np.searchsorted(_BYTE_LIMITS, magnitudes, "right") * ~is_short
    cells = np.zeros((len(numbers), 2), ">i8")
    cells[:, 1] = magnitudes
    octets, ends = cells.reshape(-1).view(np.int8), np.arange(1, len(numbers) + 1) * 16
    starts = ends - counts - 1
    octets[starts] = np.where(is_short, numbers, np.where(numbers < 0, _FIRST_NEGATIVE, _MIN_ONE_BYTE) - counts)
    return Spans(octets.tobytes(), starts, ends).to_array()


def packed_vints(numbers: Numbers) -> bytes:
    return bytes(contents_of(vints(numbers)))


def _signed_at(octets: Bytes, starts: Indices, lengths: Indices) -> Numbers:
    """Big-endian integers of up to eight bytes; zero where there are none."""
    numbers: Numbers = (big_endian_at(octets, starts, "i8") >> 64 - 8 * lengths) * (lengths > 0)
    return numbers
