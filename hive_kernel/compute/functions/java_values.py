"""What Java's `toString` and `hashCode` give for Hive's values."""

from __future__ import annotations

from functools import reduce

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, Constant, Numbers
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, owners
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.columns.text_bytes import TextBytes
from hive_kernel.compute.java.hashing import hive_hash
from hive_kernel.compute.java.numbers import print_decimal
from hive_kernel.core.datatypes import BINARY, BOOLEAN, INT, STRING, TIMESTAMP, DecimalType


def to_strings(column: Column) -> Column:
    """`toString` of each value; NULL stays NULL."""
    if column.type == BINARY:
        return map_values(lambda raw: raw.hex(" "), STRING, column)
    if isinstance(column.type, DecimalType):
        return print_decimal(column, padded=False)
    if column.type == TIMESTAMP:
        return Column(STRING, pc.replace_substring_regex(printed(column).array, r":\d\d$", r"\0.0"))
    return printed(column)


def hash_codes(column: Column) -> Numbers:
    """`hashCode` of each value; 0 for NULL."""
    if column.type == BOOLEAN:
        return np.where(column.values(), 1231, 1237).astype(np.int32)
    if column.type == STRING and not TextBytes(column).is_ascii:
        return map_values(_string_hash, INT, column).values()
    return hive_hash([column])


def writable_hash_codes(column: Column) -> Numbers:
    """`hashCode` of each value as Hadoop's Writable. Text's starts from one, and Hive's from zero."""
    codes = (column.values() if column.type.is_integral else hive_hash([column])).astype(np.uint32)
    if column.type.is_text:
        lengths = pc.binary_length(column.array).fill_null(0).to_numpy().astype(np.uint32)
        codes += np.uint32(31) ** lengths * column.array.is_valid().to_numpy(zero_copy_only=False)
    return codes


def _string_hash(text: str) -> int:
    """`String.hashCode`, which runs over UTF-16 units."""
    units = np.frombuffer(text.encode("utf-16-le"), "<u2").tolist()
    return wrapped(reduce(lambda code, unit: (31 * code + unit) & 0xFFFFFFFF, units, 0), 32)


def wrapped(number: int, bits: int) -> int:
    """The low bits of an integer, as a signed one."""
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def hash_map_slots(hashes: Numbers, map_sizes: Numbers, min_capacity: int = 16) -> Numbers:
    """Where a `HashMap` puts each key, given how many keys its map has. It lists them in that order."""
    unsigned = hashes.astype(np.int64) & 0xFFFFFFFF
    capacities = 2 ** np.ceil(np.log2(np.maximum(map_sizes / 0.75, min_capacity))).astype(np.int64)
    slots: Numbers = (unsigned ^ (unsigned >> 16)) & (capacities - 1)
    return slots


def hash_map_order(hashes: Numbers, sizes: Indices, min_capacity: int = 16) -> Indices:
    """The order in which `HashMap`s of these sizes list their keys, which are given end to end."""
    slots = hash_map_slots(hashes, sizes.repeat(sizes), min_capacity)
    return np.argsort(owners(sizes) << 32 | slots, kind="stable")


def as_hash_maps(maps: Column) -> Column:
    """With their keys in the order of a `HashMap` of Writables."""
    if isinstance(maps, Constant):
        return Constant(as_hash_maps(maps.single), len(maps))
    entries, sizes = elements_of(maps)
    order = hash_map_order(writable_hash_codes(fields_of(entries)[0]), sizes)
    return lists_of(maps.type, entries.take(order), sizes, maps.valid())
