"""Hive reads the maps of ORC and Avro files into Java HashMaps, whose order its output then shows."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.nested import owners
from hive_kernel.columns.selection import Indices
from hive_kernel.functions.java_values import hash_codes, hash_map_slots, writable_hash_codes


def writable_order(keys: Column, sizes: Indices) -> Indices:
    """The order of entries in maps that are made to size and keyed by Hadoop's Writables."""
    codes = writable_hash_codes(keys)
    return _by_slot(hash_map_slots(codes, sizes.repeat(sizes), least_capacity=1), sizes)


def string_order(keys: Column, sizes: Indices) -> Indices:
    """The order of entries in default maps that are keyed by Strings."""
    return _by_slot(hash_map_slots(hash_codes(keys), sizes.repeat(sizes)), sizes)


def _by_slot(slots: Numbers, sizes: Indices) -> Indices:
    return np.argsort(owners(sizes) << 32 | slots, kind="stable")
