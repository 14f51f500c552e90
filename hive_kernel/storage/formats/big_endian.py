"""Big-endian numbers and Java's BigInteger digits, a whole column at a time."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.buffers import Bytes, strings_of, windows
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.decimals import rescale
from hive_kernel.compute.columns.scaled import Scaled, array_of_words, digits_of, words_of
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.datatypes import BIGINT, BINARY, MAX_PRECISION, DataType, DecimalType
from hive_kernel.storage.formats.binaries import heads_of
from hive_kernel.storage.formats.failures import DamageError
from hive_kernel.storage.formats.spans import Spans

# Big-endian numbers of a fixed width, a whole column at a time.


def big_endian_at(octets: Bytes, starts: Indices, kind: str) -> Numbers:
    """The fixed-width numbers of NumPy's `kind` that start at these places. Zeros stand for what lies beyond."""
    width = np.dtype(kind).itemsize
    last = len(octets) - width
    if starts.min(initial=0) >= 0 and starts.max(initial=0) <= last:
        numbers: Numbers = windows(octets, f">{kind}")[starts].astype(kind)
        return numbers
    numbers = big_endian_at(octets, starts.clip(0, last), kind) if last >= 0 else np.zeros(len(starts), kind)
    late, tail = np.flatnonzero(starts > last), np.append(octets[max(last, 0) :], np.zeros(width, np.uint8))
    numbers[late] = big_endian_at(tail, (starts[late] - max(last, 0)).clip(0, len(tail) - width), kind)
    return numbers


def _signed_at(octets: Bytes, starts: Indices, lengths: Indices) -> Numbers:
    """Big-endian integers of up to eight bytes; zero where there are none."""
    numbers: Numbers = (big_endian_at(octets, starts, "i8") >> 64 - 8 * lengths) * (lengths > 0)
    return numbers


def big_endian(numbers: Numbers, kind: str) -> pa.Array:
    """A large binary for each number."""
    data = numbers.astype(f">{kind}")
    offsets = np.arange(len(numbers) + 1) * data.itemsize
    return strings_of(BINARY, data.view(np.uint8), offsets)


# Decimals as Java's BigInteger writes their digits: big-endian two's complement, as short as will do.

_WORD, _WIDTH = 8, 16


def decimals_from_bytes(digits: Spans, scale: int, type_: DataType) -> Column:
    longest = int(digits.lengths.max(initial=0))
    if not 0 <= scale <= MAX_PRECISION or longest > _WIDTH:
        raise DamageError("a decimal has too many digits")
    stored = DecimalType(MAX_PRECISION, scale)
    if longest <= _WORD:
        short = Column.from_numpy(BIGINT, _signed_at(digits.octets, digits.starts, digits.lengths), digits.valid)
        return rescale(Scaled(stored, short), type_)
    spare = np.maximum(digits.lengths - _WORD, 0)
    low = _signed_at(digits.octets, digits.starts + spare, digits.lengths - spare)
    high = np.where(spare, _signed_at(digits.octets, digits.starts, spare), low >> 63)
    return rescale(Column(stored, array_of_words(stored, low, high, digits.valid)), type_)


def decimals_to_bytes(column: Column, least_bytes: int = 1) -> pa.Array:
    if least_bytes <= _WORD and (short := digits_of(column)) is not None:
        digits = short.values()
        magnitudes, sizes = digits ^ digits >> 63, np.full(len(digits), least_bytes, np.uint8)
        width = max(int(magnitudes.max(initial=0)).bit_length() // 8 + 1, least_bytes)
        for size in range(least_bytes, width):
            sizes += magnitudes >= 1 << 8 * size - 1
        cells = (digits << 64 - 8 * sizes).astype(">i8")[:, None].view(np.uint8)
        return heads_of(np.ascontiguousarray(cells[:, :width]), sizes, column.valid())
    low, high = words_of(column.array)
    cells = np.column_stack([high, low]).astype(">i8").view(np.int8)
    # A leading byte may go where it only repeats the sign of the next.
    needed = np.column_stack([cells[:, :-1] != cells[:, 1:] >> 7, np.ones(len(cells), np.bool_)])
    needed[:, -min(least_bytes, _WIDTH)] = True
    starts = np.arange(len(cells)) * _WIDTH
    return Spans(cells.tobytes(), starts + needed.argmax(axis=1), starts + _WIDTH, column.valid()).to_array()
