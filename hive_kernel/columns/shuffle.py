"""Hive's partitioner: which reducer each row is sent to."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.hashing import bucket_of
from hive_kernel.columns.java_random import JavaRandom
from hive_kernel.columns.portions import in_portions
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT

_SEED_OF_UNKEYED_ROWS = 12345


class Partitioner:
    """Goes by the keys' hash; with no keys, by the same random numbers that one of Hive's mappers draws."""

    def __init__(self, reducers: int, bucketing_version: int, context: Context) -> None:
        self._reducers, self._version, self._context = reducers, bucketing_version, context
        self._random = JavaRandom(_SEED_OF_UNKEYED_ROWS)

    def __call__(self, keys: Sequence[Column], length: int) -> Column:
        """The reducers of the next rows."""
        return in_portions(self._partition, keys, length, BIGINT)

    def _partition(self, keys: Sequence[Column], length: int) -> Column:
        if keys:
            chosen = bucket_of(keys, self._reducers, self._version, self._context.zone)
        else:
            chosen = (self._random.integers(length) & np.int32(2**31 - 1)) % self._reducers
        return Column.from_numpy(BIGINT, chosen.astype(np.int64))
