"""Hive reads the maps of ORC and Avro files into Java HashMaps, whose order its output then shows."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.hashing import hive_hash
from hive_kernel.columns.nested import owners
from hive_kernel.columns.selection import Indices
from hive_kernel.functions.java_values import hash_codes, hash_map_slots


def writable_order(keys: Column, sizes: Indices) -> Indices:
    """The order of entries in maps that are made to size and keyed by Hadoop's Writables."""
    codes = (keys.values() if keys.type.is_integral else hive_hash([keys])).astype(np.uint32)
    if keys.type.is_text:  # Text's hash starts from one, where Hive's starts from zero.
        codes += np.uint32(31) ** pc.binary_length(keys.array).fill_null(0).to_numpy().astype(np.uint32)
    return _by_slot(hash_map_slots(codes, sizes.repeat(sizes), least_capacity=1), sizes)


def string_order(keys: Column, sizes: Indices) -> Indices:
    """The order of entries in default maps that are keyed by Strings."""
    return _by_slot(hash_map_slots(hash_codes(keys), sizes.repeat(sizes)), sizes)


def _by_slot(slots: Numbers, sizes: Indices) -> Indices:
    return np.argsort(owners(sizes) << 32 | slots, kind="stable")
