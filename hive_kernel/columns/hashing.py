"""Hive's hash, which places rows in buckets and reducers: Java's `hashCode`, or Murmur3 from Hive 3 on."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from hive_kernel.columns.column import Column, Constant, Numbers
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.murmur import murmur_of_bytes, murmur_of_words
from hive_kernel.columns.nested import elements_of, fields_of, runs
from hive_kernel.columns.scaled import digits_of
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BIGINT, BINARY, STRING, TIMESTAMP, VOID, ArrayType, MapType, UnionType

Hashes = npt.NDArray[np.int32]


def hive_hash(columns: Sequence[Column], version: int = 1) -> Hashes:
    """The hash of each row of several columns, for a table of this `bucketing_version`. NULL hashes to 0."""
    hashes = _hash_column(columns[0], version)
    for column in columns[1:]:
        hashes = hashes * np.int32(31) + _hash_column(column, version)
    return hashes


def bucket_of(columns: Sequence[Column], count: int, version: int = 1) -> Indices:
    """The bucket, or the reducer, of each row."""
    return (hive_hash(columns, version) & np.int32(2**31 - 1)) % np.int32(count)


def bytes_of(array: pa.Array) -> tuple[npt.NDArray[np.uint8], Indices]:
    """The bytes of strings end to end, and the offsets at which they start and the last one ends."""
    _, offsets, data = array.buffers()
    ends = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]], ends - ends[0]


def _hash_column(column: Column, version: int) -> Hashes:
    if column.type == VOID or not len(column):
        return np.zeros(len(column), np.int32)
    if isinstance(column, Constant):
        return _hash_column(column.single, version).repeat(len(column))
    if dictionary := column.dictionary():
        return _hash_column(dictionary[0], version).take(dictionary[1].rows)
    hashes = _hash_primitive(column, version) if column.type.is_primitive else _hash_nested(column, version)
    return hashes if (valid := column.valid()) is None else hashes * valid


def _hash_primitive(column: Column, version: int) -> Hashes:
    type_ = column.type
    if type_.is_text or type_ == BINARY:
        if version == 2 and type_ in (STRING, BINARY):
            return murmur_of_bytes(*bytes_of(column.array))
        data, offsets = bytes_of(column.array)
        # A STRING has a hash of its own; the others have that of Hadoop's byte arrays, which starts from 1.
        return _polynomial(data.view(np.int8), np.diff(offsets), start=int(type_ != STRING))
    if type_.name == "decimal":
        return _hash_decimals(column)
    if type_.name in (TIMESTAMP.name, "interval_day_time"):
        return _hash_times(column)
    values = column.values()
    if type_.is_floating:
        values = np.where(np.isnan(values), np.nan, values).astype(values.dtype).view(f"i{values.itemsize}")
    if version == 2 and type_.is_numeric and values.itemsize > 1:
        return murmur_of_words(values)
    return _folded(values) if values.itemsize == 8 else values.astype(np.int32)


def _hash_nested(column: Column, version: int) -> Hashes:
    if isinstance(column.type, ArrayType):
        elements, sizes = elements_of(column)
        return _polynomial(_hash_column(elements, version), sizes)
    if isinstance(column.type, MapType):
        entries, sizes = elements_of(column)
        keys, values = fields_of(entries)
        return _sums(_hash_column(keys, version) ^ _hash_column(values, version), sizes)
    fields = fields_of(column)
    if isinstance(column.type, UnionType):
        return np.sum([_hash_column(field, version) for field in fields[1:]], axis=0, dtype=np.int32)
    return hive_hash(fields, version)


def _hash_decimals(column: Column) -> Hashes:
    """`BigDecimal.hashCode` of the value without its trailing zeros."""
    if digits_of(column) is None:
        return map_values(_hash_wide_decimal, BIGINT, column).values().astype(np.int32)
    exact = Exact.of(column)
    digits, scales = exact.digits, np.full(len(column), exact.scale, np.int32)
    for _ in range(exact.scale):
        tenths = digits // 10
        if not (ends_in_zero := tenths * 10 == digits).any():
            break
        digits, scales = np.where(ends_in_zero, tenths, digits), scales - ends_in_zero
    sizes = np.abs(digits).view(np.uint64)
    hashes = ((sizes >> 32) * 31 + sizes).astype(np.int32) * np.sign(digits).astype(np.int32)
    return hashes * np.int32(31) + scales


def _hash_wide_decimal(value: Decimal) -> int:
    whole, _, fraction = f"{value.copy_abs():f}".partition(".")
    fraction = fraction.rstrip("0")
    size = int(whole + fraction)
    words = sum((size >> 32 * place & 0xFFFFFFFF) * 31**place for place in range(4))
    return (31 * (-words if value < 0 else words) + len(fraction)) & 0xFFFFFFFF


def _hash_times(column: Column) -> Hashes:
    exact = Exact.of(column)
    whole = exact.rescaled(0, Rounding.FLOOR if column.type == TIMESTAMP else Rounding.DOWN)
    seconds, nanoseconds = whole.wrapped(), (exact - whole).wrapped()
    if column.type == TIMESTAMP:
        return _folded(seconds << 30 | nanoseconds)
    return (np.int32(17 * 37) + _folded(seconds)) * np.int32(37) + nanoseconds.astype(np.int32)


def _folded(longs: Numbers) -> Hashes:
    return (longs ^ (longs >> 32)).astype(np.int32)


def _polynomial(terms: Numbers, sizes: Indices, start: int = 0) -> Hashes:
    """`hash = 31 * hash + term` over each run of terms."""
    powers = np.full(int(sizes.max(initial=0)) + 1, 31, np.int32)
    powers[0] = 1
    np.multiply.accumulate(powers, out=powers)
    hashes = _sums(powers.take(-runs(1 - sizes, sizes)) * terms, sizes)
    return hashes + powers.take(sizes) if start else hashes


def _sums(terms: Hashes, sizes: Indices) -> Hashes:
    totals = np.zeros(len(terms) + 1, np.int32)
    np.cumsum(terms, out=totals[1:], dtype=np.int32)
    ends = np.cumsum(sizes)
    return totals.take(ends) - totals.take(ends - sizes)
