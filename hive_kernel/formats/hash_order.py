"""Hive reads the maps of ORC and Avro files into Java HashMaps, whose order its output then shows."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.hashing import hive_hash
from hive_kernel.columns.nested import owners
from hive_kernel.columns.selection import Indices

_DEFAULT_CAPACITY = 16


def writable_order(keys: Column, sizes: Indices) -> Indices:
    """The order of entries in maps that are made to size and keyed by Hadoop's Writables."""
    if keys.type.is_integral:
        codes = keys.values().astype(np.uint32)
    else:
        codes = hive_hash([keys]).view(np.uint32)
    if keys.type.is_text:  # Text's hash starts from one, where Hive's starts from zero.
        lengths = pc.binary_length(keys.array).fill_null(0).to_numpy()
        codes = codes + np.uint32(31) ** lengths.astype(np.uint32)
    return _order(codes, sizes, 1)


def string_order(keys: Column, sizes: Indices) -> Indices:
    """The order of entries in default maps that are keyed by Strings."""
    return _order(hive_hash([keys]).view(np.uint32), sizes, _DEFAULT_CAPACITY)


def _order(codes: Numbers, sizes: Indices, least_capacity: int) -> Indices:
    """A map doubles its buckets once three quarters are in use, and lists them in turn."""
    capacities = 1 << np.ceil(np.log2(np.maximum(sizes / 0.75, least_capacity))).astype(np.int64)
    rows = owners(sizes)
    buckets = (codes ^ (codes >> 16)) & (capacities[rows] - 1)
    return np.argsort((rows << 32) | buckets, kind="stable")
