"""One side of a join, indexed by its integer keys."""

from __future__ import annotations

import math
import mmap
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.nested import runs
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

# A Bloom filter with one hash, which rules out most absent keys in under half the time of looking them up.

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_SPARE_BITS = 3  # so that an eighth of the slots at most are filled
_MOST_BITS = 26
_ROWS_TRIED = 512
_MOST_SHARE_PASSING = 0.5


class BloomFilter:
    """Lets through every row of integers that it was made from, and a few others."""

    def __init__(self, keys: Sequence[Column]) -> None:
        self._bits = min(len(keys[0]).bit_length() + _SPARE_BITS, _MOST_BITS)
        self._is_filled = np.zeros(1 << self._bits, np.bool_)
        self._is_filled[self._slots(keys, 1)] = True

    def passing(self, keys: Sequence[Column]) -> Selection | None:
        """None where a trial shows that too many rows pass for sieving to pay."""
        if self._is_filled.take(self._slots(keys, len(keys[0]) // _ROWS_TRIED + 1)).mean() > _MOST_SHARE_PASSING:
            return None
        return Selection(np.flatnonzero(self._is_filled.take(self._slots(keys, 1))))

    def _slots(self, keys: Sequence[Column], step: int) -> Indices:
        mixed = np.zeros(len(range(0, len(keys[0]), step)), np.uint64)
        for key in keys:
            mixed += key.values()[::step].astype(np.int64, copy=False).view(np.uint64)
            mixed *= _GOLDEN_RATIO
        mixed >>= np.uint64(64 - self._bits)
        return mixed.view(np.int64)


# Rows that each pair up with a run of numbers: all the pairs, or a fair sample of them.


def runs_in_batches(rows: Indices, starts: Indices, sizes: Indices, batch: int) -> Iterator[tuple[Indices, Indices]]:
    """Each row beside each number of its run, about `batch` pairs at a time."""
    cuts = np.unique(np.searchsorted(np.cumsum(sizes), np.arange(batch, sizes.sum(), batch))).tolist()
    for part in map(slice, [0, *cuts], [*cuts, None]):
        yield np.repeat(rows[part], sizes[part]), runs(starts[part], sizes[part])


def sample_of_runs(sizes: Indices, one_in: int) -> tuple[Indices, Indices]:
    """One pair out of each so many in turn, as a row and a place in its run.

    It is drawn by lot, since a fixed step could fall in step with the data.
    """
    ends, count = np.cumsum(sizes), int(sizes.sum())
    drawn = np.arange(0, count, one_in)
    drawn += np.random.default_rng(count).integers(one_in, size=len(drawn))
    drawn = drawn[drawn < count]
    rows = ends.searchsorted(drawn, "right")
    return rows, drawn - (ends.take(rows) - sizes.take(rows))


# One side of a join, indexed by its integer keys.

_SLOTS_A_ROW = 8
_MOST_PACKED = 2**62
_BYTES_TO_HASH_A_KEY = 64


class HashIndex:
    """Finds the rows that have a key. NULL matches nothing."""

    def __init__(self, keys: Sequence[Column]) -> None:
        self.columns, self.length = keys, len(keys[0])
        self._bounds = [key.bounds() for key in keys]
        # Keys that are too sparse to pack together are each first looked up alone.
        is_too_sparse = len(keys) > 1 and _span_of(self._bounds) >= _MOST_PACKED
        self._each = [HashIndex([key]) for key in keys] if is_too_sparse else []
        if self._each:
            self._bounds = [(1, max(self.length, 1))] * len(keys)
        if len(keys) == 1 and 0 < self._bounds[0][0] <= self._bounds[0][1] < tuning.max_direct_index_slots:
            self._bounds = [(1, self._bounds[0][1])]  # Such keys address the slots as they are.
        self._span = _span_of(self._bounds)
        self._is_addressed = self._span <= max(tuning.max_direct_index_slots, _SLOTS_A_ROW * self.length)
        packed, valid = self._packed(keys), valid_in_all(*keys)
        self._rows = None if valid is None else np.flatnonzero(valid)
        self._keys = packed if self._rows is None else packed.take(self._rows)

    @staticmethod
    def can_hold(keys: Sequence[Column]) -> bool:
        if not all(key.type.is_integral or key.type.name == "date" for key in keys):
            return False
        return min(_span_of([key.bounds() for key in keys]), len(keys[0]) ** len(keys)) < _MOST_PACKED

    def contains(self, keys: Sequence[Column]) -> Mask:
        """Which of these keys some indexed row has."""
        if not self._is_addressed:
            return self._look_up(keys) > 0
        found: Mask = self._present.take(self._packed(keys), mode="clip")
        return found if (valid := valid_in_all(*keys)) is None else found & valid

    def found_by(self, keys: Sequence[Column]) -> Indices:
        """The indexed rows that have one of these keys."""
        hit = np.zeros(len(self._keys) + 1, np.bool_)
        hit[self._look_up(keys)] = True
        return self._numbered(np.flatnonzero(hit.take(self._delegates)))

    def count_pairs(self, keys: Sequence[Column]) -> int:
        return int(self._sizes.take(self._look_up(keys)).sum())

    def pairs(self, keys: Sequence[Column], batch: int) -> Iterator[tuple[Indices | None, Indices]]:
        """The rows with these keys and the indexed rows that match, about `batch` pairs at a time.

        The first is None where it would be every row, once.
        """
        delegates = self._look_up(keys)
        if self.is_unique:
            own = None if delegates.all() else np.flatnonzero(delegates > 0)
            yield (
                own,
                self._numbered(np.subtract(delegates if own is None else delegates.take(own), 1, dtype=np.int64)),
            )
            return
        own = np.flatnonzero(delegates > 0)
        if self._span == 1:  # As in a join with no keys: each row meets all the indexed ones.
            step = max(batch // len(self._keys), 1)
            for some in np.split(own, range(step, len(own), step)):
                yield some.repeat(len(self._keys)), np.tile(self._by_key, len(some))
            return
        delegates = delegates.take(own)
        for rows, places in runs_in_batches(own, self._starts.take(delegates), self._sizes.take(delegates), batch):
            yield rows, self._by_key.take(places)

    def sample(self, keys: Sequence[Column], one_in: int) -> tuple[Indices, Indices]:
        """One in so many of the `pairs`."""
        delegates = self._look_up(keys)
        rows, places = sample_of_runs(self._sizes.take(delegates), one_in)
        return rows, self._by_key.take(self._starts.take(delegates.take(rows)) + places)

    @cached_property
    def is_unique(self) -> bool:
        return bool((self._delegates == np.arange(1, len(self._keys) + 1, dtype=np.int32)).all())

    @property
    def rows_per_key(self) -> float:
        return 1 if self.is_unique else len(self._keys) / int(np.count_nonzero(self._sizes))

    def _packed(self, keys: Sequence[Column]) -> Numbers:
        """One number for each row's keys, from 1 to the span; outside that where a key is out of bounds.

        A single key that is hashed stays as it is.
        """
        if self._each:
            keys = [
                Column.from_numpy(BIGINT, index._look_up([key])) for index, key in zip(self._each, keys, strict=True)
            ]
        if len(keys) == 1 and (self._bounds[0][0] == 1 or not self._is_addressed):
            return keys[0].values()
        if len(keys) == 1:
            return np.subtract(keys[0].values(), np.int64(self._bounds[0][0] - 1), dtype=np.int64)
        packed, within = np.zeros(len(keys[0]), np.int64), np.ones(len(keys[0]), np.bool_)
        for key, (low, high) in zip(keys, self._bounds, strict=True):
            offsets = np.subtract(key.values(), np.int64(low), dtype=np.int64)
            within &= offsets.view(np.uint64) <= high - low
            packed *= high - low + 1
            packed += offsets
        packed += 1
        packed *= within
        return packed

    def _look_up(self, keys: Sequence[Column]) -> Indices:
        """For each key, 1 + the position of the indexed row that stands for it; 0 where there is none."""
        if (likely := self._likely_rows(keys)) is None:
            found = self._delegates_of(self._packed(keys))
        else:
            found = np.zeros(len(keys[0]), np.int64)
            found[likely.rows] = self._delegates_of(self._packed([key.take(likely) for key in keys]))
        return found if (valid := valid_in_all(*keys)) is None else found * valid

    def _likely_rows(self, keys: Sequence[Column]) -> Selection | None:
        """The rows that pass a sieve, where it spares most of them a look in a hash table."""
        if (self._is_addressed and not self._each) or len(keys[0]) < tuning.min_rows_for_bloom_filter:
            return None
        return self._sieve.passing(keys)

    @cached_property
    def _sieve(self) -> BloomFilter:
        return BloomFilter(self.columns)

    def _delegates_of(self, packed: Numbers) -> Indices:
        if self._is_addressed:
            return self._slots.take(packed, mode="clip")
        distinct, delegates = self._hashed
        return delegates.take(distinct.get_indexer(pd.Index(packed, copy=False)))

    @cached_property
    def _slots(self) -> Indices:
        slots = np.zeros(self._span + 2, np.int32)  # The two ends stay empty, for keys out of bounds.
        with reserve(min(slots.nbytes, len(self._keys) * mmap.PAGESIZE)):
            slots[self._keys] = np.arange(1, len(self._keys) + 1, dtype=np.int32)
        return slots

    @cached_property
    def _present(self) -> Mask:
        present = np.zeros(self._span + 2, np.bool_)
        present[self._keys] = True
        return present

    @cached_property
    def _hashed(self) -> tuple[pd.Index[Any], Indices]:
        """The distinct keys, and each one's delegate with a last 0 for the -1 of a miss."""
        distinct = pd.Index(self._keys, copy=False)
        with reserve(len(distinct) * _BYTES_TO_HASH_A_KEY):
            positions = np.arange(len(distinct)) if distinct.is_unique else np.flatnonzero(~distinct.duplicated())
        distinct = distinct if distinct.is_unique else distinct.take(positions)
        distinct.get_indexer(distinct[:1])  # pandas fills its hash table on first use, and not safely in threads.
        return distinct, np.append(positions + 1, 0)

    @cached_property
    def _delegates(self) -> Indices:
        return self._delegates_of(self._keys)

    @cached_property
    def _sizes(self) -> Indices:
        return np.bincount(self._delegates, minlength=len(self._keys) + 1)

    @cached_property
    def _starts(self) -> Indices:
        return np.cumsum(self._sizes) - self._sizes

    @cached_property
    def _by_key(self) -> Indices:
        return self._numbered(Groups(self._delegates, len(self._keys) + 1).order())

    def _numbered(self, positions: Indices) -> Indices:
        return positions if self._rows is None else self._rows.take(positions)


def _span_of(bounds: Sequence[tuple[int, int]]) -> int:
    """How many keys lie within these bounds. The least BIGINT, with no room below it, is too many."""
    return math.prod(high - low + 1 if low > -(2**63) else 2**64 for low, high in bounds)
