"""Hive's hash, which places rows in buckets and reducers: Java's `hashCode`, or Murmur3 from Hive 3 on."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import tzinfo
from functools import reduce

import numpy as np
import numpy.typing as npt
import pyarrow.compute as pc

from hive_kernel.columns.buffers import bytes_of
from hive_kernel.columns.column import Column, Constant, Numbers
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.murmur import murmur_of_bytes, murmur_of_decimals, murmur_of_timestamps, murmur_of_words
from hive_kernel.columns.nested import elements_of, fields_of
from hive_kernel.columns.scaled import digits_of, is_scaled, quarters_of
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.times import to_instant
from hive_kernel.datatypes import BINARY, STRING, TIMESTAMP, VOID, ArrayType, MapType, UnionType

Hashes = npt.NDArray[np.int32]

_INVERSE = pow(31, -1, 2**32) - 2**32
_LINE = 256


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
        hashes = _murmur(column) if version == 2 else _hash_code(column)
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
    return _folded(values) if values.itemsize == 8 else values.astype(np.int32)


def _murmur(column: Column) -> Hashes:
    type_ = column.type
    if type_.is_text or type_ == BINARY:
        return murmur_of_bytes(*bytes_of(column.array))
    if type_.is_interval:
        return murmur_of_words(_hash_code(column))
    if is_scaled(type_):
        return murmur_of_timestamps(column) if type_ == TIMESTAMP else murmur_of_decimals(column)
    values = column.values()
    if type_.is_floating:
        # Hive 3 takes the bits for an integer, and then hashes that integer as a floating number again.
        values = _bits(column).astype(values.dtype)
    return values.astype(np.int32) if values.itemsize == 1 else murmur_of_words(values)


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
        # What ten divides so many times, two does as well.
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
    """The size of each decimal's digits as one 64-bit number, or in parts of 32 bits from the highest."""
    if (digits := digits_of(column)) is not None:
        return np.sign(digits.values()), [np.abs(digits.values()).view(np.uint64)]
    limbs = [part.view(np.uint64) for part in quarters_of(pc.abs(column.array))]
    return pc.sign(column.array).fill_null(0).to_numpy(), limbs if limbs[0].any() else limbs[1:]


def _low_bits(integers: Numbers) -> Hashes:
    return integers.astype(np.int64, copy=False).astype(np.int32)


def _hash_times(column: Column) -> Hashes:
    exact = Exact.of(column)
    whole = exact.rescaled(0, Rounding.FLOOR if column.type == TIMESTAMP else Rounding.DOWN)
    seconds, nanoseconds = whole.wrapped(), (exact - whole).wrapped()
    if column.type == TIMESTAMP:
        return _folded(seconds << 30 | nanoseconds)
    return (np.int32(17 * 37) + _folded(seconds)) * np.int32(37) + nanoseconds.astype(np.int32)


def _folded(longs: Numbers) -> Hashes:
    return _low_bits(longs ^ (longs >> 32))


def _polynomial(terms: Numbers, sizes: Indices, from_one: bool = False) -> Hashes:
    """`hash = 31 * hash + term` over each run of terms."""
    # In 32 bits 31 has an inverse, so all terms can be weighed by their places, and each sum then set right.
    lines = -(-len(terms) // _LINE)
    weights = np.outer(
        _powers(pow(_INVERSE, _LINE, 2**32), lines), _powers(_INVERSE, _LINE) * np.int32(_INVERSE)
    ).ravel()[: len(terms)]
    weights *= terms
    factors = _powers(31, int(sizes.max(initial=0)) + 1).take(sizes)
    hashes = _sums(weights, sizes) * np.multiply.accumulate(factors, dtype=np.int32)
    return hashes + factors if from_one else hashes


def _powers(base: int, count: int) -> Hashes:
    powers = np.full(count, base % 2**32, np.uint32).view(np.int32)
    powers[:1] = 1
    return np.multiply.accumulate(powers, out=powers)


def _sums(terms: Hashes, sizes: Indices) -> Hashes:
    sums, filled = np.zeros(len(sizes), np.int32), np.flatnonzero(sizes)
    sums[filled] = np.add.reduceat(terms, (np.cumsum(sizes) - sizes).take(filled), dtype=np.int32)
    return sums
