"""ROW__ID: the write that inserted a row, its bucket and statement packed into one number, and its place there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.nested import runs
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
    """Ids, given and looked up as three columns.

    Each block of 64 neighbouring ids is one word with a bit for each. So the set is small even if a table that is
    larger than the memory has all its rows deleted.
    """

    def __init__(self, batches: Iterable[Sequence[Column]]) -> None:
        keys, words = [[Column.of(BIGINT, [])] * 2], [np.zeros(0, np.uint64)]
        for ids in batches:
            starts, own_keys = _blocks_of(ids)
            keys.append(own_keys)
            words.append(np.bitwise_or.reduceat(_bits_of(ids[-1].values()), starts))
        all_keys = list(map(concatenate, zip(*keys, strict=True)))
        blocks = Groups.by(all_keys)
        self._words, first_rows = np.zeros(blocks.count, np.uint64), blocks.first_rows()
        np.bitwise_or.at(self._words, blocks.codes, np.concatenate(words))
        self._index = HashIndex([key.take(first_rows) for key in all_keys])

    def __bool__(self) -> bool:
        return bool(len(self._words))

    def find(self, ids: Sequence[Column]) -> Indices:
        """The positions of those that are in the set."""
        starts, keys = _blocks_of(ids)
        sizes = np.diff(starts, append=len(ids[0]))
        [(found, blocks)] = self._index.pairs(keys, len(starts))
        if found is not None:
            starts, sizes = starts.take(found), sizes.take(found)
        rows = runs(starts, sizes)
        bits = self._words.take(blocks).repeat(sizes) & _bits_of(ids[-1].values().take(rows))
        return rows.take(np.flatnonzero(bits))


def _blocks_of(ids: Sequence[Column]) -> tuple[Indices, list[Column]]:
    """Where each run of ids from one block starts, and its key: two numbers, which a `HashIndex` can always hold."""
    writes, buckets, rows = (part.values() for part in ids)
    numbers, is_start = rows >> 6, np.ones(len(rows), np.bool_)
    is_start[1:] = (writes[1:] != writes[:-1]) | (buckets[1:] != buckets[:-1]) | (numbers[1:] != numbers[:-1])
    starts = np.flatnonzero(is_start)
    return starts, [Column.from_numpy(BIGINT, key) for key in (writes[starts] << 32 | buckets[starts], numbers[starts])]


def _bits_of(rows: Numbers) -> Numbers:
    return np.uint64(1) << (rows & 63).astype(np.uint64)
