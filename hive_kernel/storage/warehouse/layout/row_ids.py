"""ROW__ID: the write that inserted a row, its bucket and statement packed into one number, and its place there."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.errors import ExecutionError
from hive_kernel.storage.formats.orc.events import EVENT_NAMES

MAX_BUCKETS = 4096
ID_NAMES = EVENT_NAMES[1:4]

# From the top: 3 bits for the version of this encoding, 1 spare, 12 for the bucket, 4 spare, 12 for the statement.
_VERSION, _BUCKET_SHIFT = 1 << 29, 16


def encode_bucket(bucket: int, statement: int) -> int:
    if max(bucket, statement) >= MAX_BUCKETS:
        message = f"Bucket ID out of range: a transactional table has at most {MAX_BUCKETS:,} buckets or reducers"
        raise ExecutionError(message, hint="Use fewer of them.")
    return _VERSION | bucket << _BUCKET_SHIFT | statement


def decode_buckets(encoded: Column) -> Indices:
    """Hive 2 stored the bucket's number as it is."""
    values = encoded.values().astype(int)
    return np.where(values >= _VERSION, values >> _BUCKET_SHIFT & (MAX_BUCKETS - 1), values)


class RowIdSet:
    """Ids, given and looked up as three columns."""

    def __init__(self, ids: Sequence[Column]) -> None:
        self._numbers, self._whole = HashIndex(ids[-1:]), HashIndex(_as_keys(ids))

    def find(self, ids: Sequence[Column]) -> Indices:
        """The positions of those that are in the set. Most are ruled out by their last part alone."""
        likely = np.flatnonzero(self._numbers.contains(ids[-1:]))
        return likely[self._whole.contains(_as_keys([part.take(likely) for part in ids]))]


def _as_keys(ids: Sequence[Column]) -> list[Column]:
    """The three parts as two, which a `HashIndex` can hold however many there are."""
    writes, buckets, rows = ids
    return [Column.from_numpy(BIGINT, writes.values() << 32 | buckets.values()), rows]
