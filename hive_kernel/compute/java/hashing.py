"""Hive's hash, which places rows in buckets and reducers: Java's `hashCode`, or Murmur3 from Hive 3 on."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from datetime import tzinfo
from decimal import Decimal
from functools import reduce
from itertools import pairwise

import numpy as np
import numpy.typing as npt
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import Bytes, bytes_of, windows
from hive_kernel.compute.columns.column import Column, Constant, Numbers
from hive_kernel.compute.columns.decimals import Exact, Rounding, trimmed
from hive_kernel.compute.columns.mapping import in_slices, map_values
from hive_kernel.compute.columns.nested import elements_of, fields_of
from hive_kernel.compute.columns.scaled import digits_of, is_scaled, quarters_of
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.java.numbers import vint
from hive_kernel.compute.java.random import JavaRandom
from hive_kernel.compute.java.times import to_instant
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BINARY, STRING, TIMESTAMP, VOID, ArrayType, MapType, UnionType
from hive_kernel.core.tuning import tuning

# The seed that Hive 3 gives MurmurHash3.
_MURMUR_SEED = 104729

Words = npt.NDArray[np.uint32]

Hashes = npt.NDArray[np.int32]

_INVERSE_OF_31 = pow(31, -1, 2**32) - 2**32
_POWER_BLOCK = 256

_SEED_OF_UNKEYED_ROWS = 12345


def hive_hash(columns: Sequence[Column], version: int = 1, zone: tzinfo | None = None) -> Hashes:
    """The hash of each row of several columns, for a table of this `bucketing_version`. NULL hashes to 0.

    Version 1 hashes the instant that a timestamp stands for in `zone`, which by default is UTC.
    """
    hashes = _hash_column(columns[0], version, zone)
    for column in columns[1:]:
        hashes = hashes * np.int32(31) + _hash_column(column, version, zone)
    return hashes


def bucket_of(columns: Sequence[Column], count: int, version: int = 1, zone: tzinfo | None = None) -> Indices:
    """The bucket, or the reducer, of each row."""
    return (hive_hash(columns, version, zone) & np.int32(2**31 - 1)) % np.int32(count)


class Partitioner:
    """Assigns rows to reducers by the keys' hash; with no keys, by the random numbers that a Hive mapper draws."""

    def __init__(self, reducers: int, bucketing_version: int, context: Context) -> None:
        self._reducers, self._version, self._context = reducers, bucketing_version, context
        self._random = JavaRandom(_SEED_OF_UNKEYED_ROWS)

    def __call__(self, keys: Sequence[Column], length: int) -> Column:
        """The reducers of the next rows."""
        return in_slices(self._partition, keys, length, BIGINT)

    def for_next(self, length: int) -> Partitioner:
        """One that assigns the next so many rows, whenever it is called. This one goes on after them."""
        other = copy(self)
        other._random = copy(self._random)
        self._random.integers(length)
        return other

    def _partition(self, keys: Sequence[Column], length: int) -> Column:
        if keys:
            chosen = bucket_of(keys, self._reducers, self._version, self._context.zone)
        else:
            chosen = (self._random.integers(length) & np.int32(2**31 - 1)) % self._reducers
        return Column.from_numpy(BIGINT, chosen.astype(np.int64))


def _hash_column(column: Column, version: int, zone: tzinfo | None) -> Hashes:
    if column.type == VOID or not len(column):
        return np.zeros(len(column), np.int32)
    if isinstance(column, Constant):
        return _hash_column(column.single, version, zone).repeat(len(column))
    if dictionary := column.dictionary():
        return _hash_column(dictionary[0], version, zone).take(dictionary[1].rows)
    if column.type.is_primitive:
        if version == 1 and column.type == TIMESTAMP and zone is not None:
            column = to_instant(column, zone)
        hashes = _murmur_hashes(column) if version == 2 else _hash_code(column)
    else:
        hashes = _hash_nested(column, version, zone)
    return hashes if (valid := column.valid()) is None else hashes * valid


def _hash_code(column: Column) -> Hashes:
    type_ = column.type
    if type_.is_text or type_ == BINARY:
        data, offsets = bytes_of(column.array)
        # A STRING has a hash of its own; the others have that of Hadoop's byte arrays, which starts from 1.
        return _polynomial(data.view(np.int8), np.diff(offsets), from_one=type_ != STRING)
    if is_scaled(type_):
        return _hash_decimals(column) if type_.is_numeric else _hash_times(column)
    values = _bits(column) if type_.is_floating else column.values()
    return _long_hash_code(values) if values.itemsize == 8 else values.astype(np.int32)


def _murmur_hashes(column: Column) -> Hashes:
    type_ = column.type
    if type_.is_text or type_ == BINARY:
        return _murmur_of_bytes(*bytes_of(column.array))
    if type_.is_interval:
        return _murmur_of_words(_hash_code(column))
    if is_scaled(type_):
        return _murmur_of_timestamps(column) if type_.is_temporal else _murmur_of_decimals(column)
    values = column.values()
    if type_.is_floating:
        # Hive 3 takes the bits for an integer, and then hashes that integer as a floating number again.
        values = _bits(column).astype(values.dtype)
    return values.astype(np.int32) if values.itemsize == 1 else _murmur_of_words(values)


def _bits(column: Column) -> Numbers:
    """Java's `doubleToLongBits`, which knows only one NaN."""
    values = column.values()
    return np.where(np.isnan(values), np.nan, values).view(f"i{values.itemsize}")


def _hash_nested(column: Column, version: int, zone: tzinfo | None) -> Hashes:
    if isinstance(column.type, ArrayType):
        elements, sizes = elements_of(column)
        return _polynomial(_hash_column(elements, version, zone), sizes)
    if isinstance(column.type, MapType):
        entries, sizes = elements_of(column)
        keys, values = fields_of(entries)
        value_hashes = _hash_column(values, 1, zone)  # Version 2 still hashes these the old way.
        return _sums(_hash_column(keys, version, zone) ^ value_hashes, sizes)
    fields = fields_of(column)
    if isinstance(column.type, UnionType):
        return _low_bits(np.sum([_hash_column(field, version, zone) for field in fields[1:]], axis=0))
    return hive_hash(fields, version, zone)


def _hash_decimals(column: Column) -> Hashes:
    """`BigDecimal.hashCode` of the value without its trailing zeros."""
    (signs, limbs), scale = _signs_and_limbs(column), column.type.arrow.scale
    scales = np.full(len(column), scale, np.int32)
    for zeros in [8] * (scale // 8) + [4, 2, 1]:
        # A multiple of 10**zeros is also a multiple of 2**zeros, which is cheaper to test.
        rows = np.flatnonzero((scales >= zeros) & (limbs[-1] & (2**zeros - 1) == 0))
        quotients, remainders = [], np.zeros(1, np.uint64)
        for limb in limbs:
            dividends = limb.take(rows) + (remainders << 32)
            quotients.append(dividends // 10**zeros)
            remainders = dividends - quotients[-1] * 10**zeros
        rows = rows.take(even := np.flatnonzero(remainders == 0))
        for limb, quotient in zip(limbs, quotients, strict=True):
            limb[rows] = quotient.take(even)
        scales[rows] -= zeros
    words = reduce(lambda words, limb: 31 * (words + (limb >> 32)) + limb, limbs, np.uint64(0))
    return _low_bits(31 * words.view(np.int64) * signs + scales)


def _signs_and_limbs(column: Column) -> tuple[Numbers, list[Numbers]]:
    """Each decimal's sign, and its magnitude as one 64-bit number or as 32-bit limbs, highest first."""
    if (digits := digits_of(column)) is not None:
        return np.sign(digits.values()), [np.abs(digits.values()).view(np.uint64)]
    limbs = [part.view(np.uint64) for part in quarters_of(pc.abs(column.array))]
    return pc.sign(column.array).fill_null(0).to_numpy(), limbs if limbs[0].any() else limbs[1:]


def _low_bits(integers: Numbers) -> Hashes:
    return integers.astype(np.int64, copy=False).astype(np.int32)


def _hash_times(column: Column) -> Hashes:
    exact = Exact.of(column)
    whole = exact.rescaled(0, Rounding.FLOOR if column.type.is_temporal else Rounding.DOWN)
    seconds, nanoseconds = whole.wrapped(), (exact - whole).wrapped()
    if column.type.is_temporal:
        return _long_hash_code(seconds << 30 | nanoseconds)
    return (np.int32(17 * 37) + _long_hash_code(seconds)) * np.int32(37) + nanoseconds.astype(np.int32)


def _long_hash_code(longs: Numbers) -> Hashes:
    return _low_bits(longs ^ (longs >> 32))


def _polynomial(terms: Numbers, sizes: Indices, from_one: bool = False) -> Hashes:
    """`hash = 31 * hash + term` over each run of terms."""
    # 31 has an inverse modulo 2**32, so each term is weighted by its position, and each sum is then rescaled.
    # Runs go in blocks that fit the processor's cache, and that share their weights.
    ends = np.cumsum(sizes)
    cuts = np.unique([0, *ends.searchsorted(range(0, len(terms), tuning.cache_block_bytes)), len(sizes)])
    starts = np.concatenate([[0], ends]).take(cuts)
    weights, hashes = _weights(int(np.diff(starts).max(initial=0))), np.empty(len(sizes), np.int32)
    factors = _powers(31, int(sizes.max(initial=0)) + 1).take(sizes)
    for rows, (start, stop) in zip(map(slice, cuts, cuts[1:]), pairwise(starts), strict=True):
        sums = _sums(weights[: stop - start] * terms[start:stop], sizes[rows])
        hashes[rows] = sums * np.multiply.accumulate(factors[rows], dtype=np.int32)
    return hashes + factors if from_one else hashes


def _weights(count: int) -> Hashes:
    """At least so many powers of the inverse of 31, from the first."""
    steps = _powers(pow(_INVERSE_OF_31, _POWER_BLOCK, 2**32), -(-count // _POWER_BLOCK))
    return np.outer(steps, _powers(_INVERSE_OF_31, _POWER_BLOCK) * np.int32(_INVERSE_OF_31)).ravel()


def _powers(base: int, count: int) -> Hashes:
    powers = np.full(count, base % 2**32, np.uint32).view(np.int32)
    powers[:1] = 1
    return np.multiply.accumulate(powers, out=powers)


def _sums(terms: Hashes, sizes: Indices) -> Hashes:
    sums, filled = np.zeros(len(sizes), np.int32), np.flatnonzero(sizes)
    sums[filled] = np.add.reduceat(terms, (np.cumsum(sizes) - sizes).take(filled), dtype=np.int32)
    return sums


def _murmur_of_words(values: Numbers) -> npt.NDArray[np.int32]:
    """The hash of each number's big-endian bytes."""
    data = values.astype(values.dtype.newbyteorder(">")).view(np.uint8)
    return _murmur_of_bytes(data, np.arange(len(values) + 1) * values.itemsize)


def _murmur_of_bytes(data: Bytes, offsets: Indices) -> npt.NDArray[np.int32]:
    """The hash of each run of bytes."""
    padded = np.concatenate([data, np.zeros(4, np.uint8)])
    firsts = range(0, max(len(offsets) - 1, 1), tuning.cache_block_rows)
    return np.concatenate([_murmur(padded, offsets[first : first + tuning.cache_block_rows + 1]) for first in firsts])


def _murmur(padded: Bytes, offsets: Indices) -> npt.NDArray[np.int32]:
    """The 32-bit MurmurHash3, vectorized: each step mixes the next four bytes of every row."""
    word_at = windows(padded, "<u4")
    starts, sizes = offsets[:-1], np.diff(offsets)
    hashes = np.full(len(sizes), _MURMUR_SEED, np.uint32)
    done = int(sizes.min()) & ~3 if len(sizes) else 0
    for place in range(0, done, 4):
        hashes = _mix(hashes, word_at[starts + place])
    rows = np.flatnonzero(sizes >= done + 4)
    while len(rows):
        hashes[rows] = _mix(hashes[rows], word_at[starts[rows] + done])
        done += 4
        rows = rows[sizes[rows] >= done + 4]
    hashes ^= _scramble(_tails(padded.view(np.int8), starts + (sizes & ~3), sizes & 3))
    hashes ^= sizes.astype(np.uint32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        hashes ^= hashes >> shift
        hashes *= factor
    return hashes.view(np.int32)


def _murmur_of_decimals(column: Column) -> npt.NDArray[np.int32]:
    return _murmur_of_bytes(*bytes_of(map_values(_decimal_bytes, BINARY, column).array))


def _murmur_of_timestamps(column: Column) -> npt.NDArray[np.int32]:
    return _murmur_of_bytes(*bytes_of(map_values(_timestamp_bytes, BINARY, column).array))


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


def _mix(hashes: Words, words: Words) -> Words:
    return _rotate_left(hashes ^ _scramble(words), 13) * np.uint32(5) + np.uint32(0xE6546B64)


def _scramble(words: Words) -> Words:
    return _rotate_left(words * np.uint32(0xCC9E2D51), 15) * np.uint32(0x1B873593)


def _rotate_left(words: Words, bits: int) -> Words:
    return words << np.uint32(bits) | words >> np.uint32(32 - bits)
