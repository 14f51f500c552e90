"""Which reducer Hive sends each row to."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.hashing import bucket_of
from hive_kernel.columns.java_random import JavaRandom
from hive_kernel.columns.selection import Indices

_SEED_OF_UNKEYED_ROWS = 12345


def reducer_of_each(keys: Sequence[Column], length: int, reducers: int, version: int = 1) -> Indices:
    """By the keys' hash; with no keys, by the same random numbers that one of Hive's mappers draws."""
    if keys:
        return bucket_of(keys, reducers, version)
    return (JavaRandom(_SEED_OF_UNKEYED_ROWS).integers(length) & np.int32(2**31 - 1)) % reducers
