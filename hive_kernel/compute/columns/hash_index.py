"""The hash table of a hash join: an index of the build side's integer keys."""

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
from hive_kernel.compute.columns.keys import MIXER
from hive_kernel.compute.columns.nested import runs
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

_SPARE_BITS = 2  # so that a quarter of the slots at most are filled
_SHARED = -1

_SLOTS_PER_ROW = 8
_MAX_UNUSED_SLOTS = 2**18
_MAX_PACKED_KEY = 2**62
_HASH_BYTES_PER_KEY = 64


class HashIndex:
    """Finds the build rows that have a probe key. NULL matches nothing.

    Keys in a small range index an array directly, and others are hashed. A key's id is 1 + the position of one build
    row that has it; 0 means no match.
    """

    def __init__(self, keys: Sequence[Column]) -> None:
        self.columns, self.length = keys, len(keys[0])
        self._bounds = [key.bounds() for key in keys]
        # Keys that are too sparse to pack together are each first looked up alone.
        is_too_sparse = len(keys) > 1 and _span_of(self._bounds) >= _MAX_PACKED_KEY
        self._per_key = [HashIndex([key]) for key in keys] if is_too_sparse else []
        if self._per_key:
            self._bounds = [(1, max(self.length, 1))] * len(keys)
        low, high = self._bounds[0]
        if len(keys) == 1 and 0 < low <= max(high - low, _MAX_UNUSED_SLOTS) and high < tuning.max_direct_index_slots:
            self._bounds = [(1, high)]  # Such keys address the slots as they are.
        self._span = _span_of(self._bounds)
        self._is_direct = self._span <= max(tuning.max_direct_index_slots, _SLOTS_PER_ROW * self.length)
        packed, valid = self._packed(keys), valid_in_all(*keys)
        self._rows = None if valid is None else np.flatnonzero(valid)
        self._keys = packed if self._rows is None else packed.take(self._rows)

    @staticmethod
    def can_hold(keys: Sequence[Column]) -> bool:
        if not all(key.type.is_integral or key.type.name == "date" for key in keys):
            return False
        return min(_span_of([key.bounds() for key in keys]), len(keys[0]) ** len(keys)) < _MAX_PACKED_KEY

    def contains(self, keys: Sequence[Column]) -> Mask:
        """Which of these keys some indexed row has."""
        if not self._is_direct:
            return self._look_up(keys) > 0
        found: Mask
        if self._unbroken_range:
            values, (low, high) = keys[0].values(), self._unbroken_range
            found = (values >= low) & (values <= high)
        else:
            found = self._present.take(self._packed(keys), mode="clip")
        return found if (valid := self._valid_of(keys)) is None else found & valid

    def has_key_between(self, low: int, high: int) -> bool:
        """Of an index of one column, with both ends included."""
        first = self._sorted_values.searchsorted(low)
        return bool(first < len(self._sorted_values) and self._sorted_values[first] <= high)

    def found_by(self, keys: Sequence[Column]) -> Indices:
        """The indexed rows that have one of these keys."""
        hit = np.zeros(len(self._keys) + 1, np.bool_)
        hit[self._look_up(keys)] = True
        return self._row_numbers(np.flatnonzero(hit.take(self._key_ids)))

    def count_pairs(self, keys: Sequence[Column]) -> int:
        return int(self._sizes.take(self._look_up(keys)).sum())

    def pairs(self, keys: Sequence[Column], batch: int) -> Iterator[tuple[Indices | None, Indices]]:
        """The probe rows and the build rows that match them, about `batch` pairs at a time.

        The probe rows are None where each of them matches exactly once.
        """
        key_ids = self._look_up(keys)
        if self.is_unique:
            matched = None if key_ids.all() else np.flatnonzero(key_ids > 0)
            yield (
                matched,
                self._row_numbers(
                    np.subtract(key_ids if matched is None else key_ids.take(matched), 1, dtype=np.int64)
                ),
            )
            return
        matched = np.flatnonzero(key_ids > 0)
        if self._span == 1:  # As in a join with no keys: each row meets all the indexed ones.
            step = max(batch // len(self._keys), 1)
            for some in np.split(matched, range(step, len(matched), step)):
                yield some.repeat(len(self._keys)), np.tile(self._by_key, len(some))
            return
        key_ids = key_ids.take(matched)
        for rows, places in runs_in_batches(matched, self._starts.take(key_ids), self._sizes.take(key_ids), batch):
            yield rows, self._by_key.take(places)

    def sample(self, keys: Sequence[Column], one_in: int) -> tuple[Indices, Indices]:
        """A sample of one in every `one_in` of the `pairs`."""
        key_ids = self._look_up(keys)
        rows, places = sample_of_runs(self._sizes.take(key_ids), one_in)
        return rows, self._by_key.take(self._starts.take(key_ids.take(rows)) + places)

    @cached_property
    def is_unique(self) -> bool:
        return bool((self._key_ids == np.arange(1, len(self._keys) + 1, dtype=np.int32)).all())

    @property
    def rows_per_key(self) -> float:
        return 1 if self.is_unique else len(self._keys) / int(np.count_nonzero(self._sizes))

    def _packed(self, keys: Sequence[Column]) -> Numbers:
        """One number for each row's keys, from 1 to the span; outside that where a key is out of bounds.

        A single key that is hashed stays as it is.
        """
        if self._per_key:
            keys = [
                Column.from_numpy(BIGINT, index._look_up([key])) for index, key in zip(self._per_key, keys, strict=True)
            ]
        if len(keys) == 1 and (self._bounds[0][0] == 1 or not self._is_direct):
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
        """The id of each key; 0 where no build row has it."""
        found = self._find_key_ids(self._packed(keys))
        return found if (valid := self._valid_of(keys)) is None else found * valid

    def _valid_of(self, keys: Sequence[Column]) -> Mask | None:
        """A NULL is looked up as zero, and so needs masking only where the index may have a zero."""
        bounds = (column.bounds() for column in self.columns)
        return valid_in_all(*(key for key, (low, high) in zip(keys, bounds, strict=True) if low <= 0 <= high))

    @cached_property
    def _unbroken_range(self) -> tuple[int, int] | None:
        """The ends of one column's keys, if it has all between them. Comparing is faster than a look-up."""
        if len(self.columns) > 1 or not len(values := self._known_values()):
            return None
        low, high = int(values.min()), int(values.max())
        return (low, high) if high - low < len(values) and np.count_nonzero(self._present) > high - low else None

    @cached_property
    def _sorted_values(self) -> Numbers:
        return np.sort(self._known_values().astype(np.int64, copy=False))

    def _known_values(self) -> Numbers:
        values = self.columns[0].values()
        return values if self._rows is None else values.take(self._rows)

    def _find_key_ids(self, packed: Numbers) -> Indices:
        return self._slots.take(packed, mode="clip") if self._is_direct else self._hashed.ids_of(packed)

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
    def _hashed(self) -> _SparseKeys:
        with reserve(len(self._keys) * _HASH_BYTES_PER_KEY):
            return _SparseKeys(self._keys)

    @cached_property
    def _key_ids(self) -> Indices:
        return self._find_key_ids(self._keys)

    @cached_property
    def _sizes(self) -> Indices:
        return np.bincount(self._key_ids, minlength=len(self._keys) + 1)

    @cached_property
    def _starts(self) -> Indices:
        return np.cumsum(self._sizes) - self._sizes

    @cached_property
    def _by_key(self) -> Indices:
        return self._row_numbers(Groups(self._key_ids, len(self._keys) + 1).order())

    def _row_numbers(self, positions: Indices) -> Indices:
        return positions if self._rows is None else self._rows.take(positions)


class _SparseKeys:
    """Most keys have the slot of their hash to themselves. Those that share one go through pandas' hash table.

    That table waits for the memory at each key, where `take` fetches many slots at once and is twice as fast.
    """

    def __init__(self, keys: Numbers) -> None:
        self._bits = len(keys).bit_length() + _SPARE_BITS
        self._key_by_id = np.concatenate([[0], keys], dtype=np.int64)
        self._ids, slots = np.zeros(1 << self._bits, np.int32), self._slots_of(keys)
        self._ids[slots] = np.arange(1, len(keys) + 1, dtype=np.int32)
        self._ids[slots[self._key_by_id.take(self._ids.take(slots)) != keys]] = _SHARED
        sharing = np.flatnonzero(self._ids.take(slots) == _SHARED)
        sharing = sharing[~pd.Index(keys.take(sharing), copy=False).duplicated()]
        self._shared_keys: pd.Index[Any] = pd.Index(keys.take(sharing), copy=False)
        self._shared_keys.get_indexer(self._shared_keys[:1])  # pandas fills its table now, and not safely in threads.
        self._shared_ids = np.append(sharing + 1, 0)  # The -1 of a miss selects the last.

    def ids_of(self, keys: Numbers) -> Indices:
        ids = self._ids.take(self._slots_of(keys))
        sharing = np.flatnonzero(ids == _SHARED)
        ids *= self._key_by_id.take(ids) == keys
        if len(sharing):
            ids[sharing] = self._shared_ids.take(
                self._shared_keys.get_indexer(pd.Index(keys.take(sharing), copy=False))
            )
        return ids

    def _slots_of(self, keys: Numbers) -> Indices:
        mixed = keys.astype(np.int64, copy=False).view(np.uint64) * MIXER
        mixed >>= np.uint64(64 - self._bits)
        return mixed.view(np.int64)


def runs_in_batches(rows: Indices, starts: Indices, sizes: Indices, batch: int) -> Iterator[tuple[Indices, Indices]]:
    """Pairs each row with every number in its run, about `batch` pairs at a time."""
    cuts = np.unique(np.searchsorted(np.cumsum(sizes), np.arange(batch, sizes.sum(), batch))).tolist()
    for part in map(slice, [0, *cuts], [*cuts, None]):
        yield np.repeat(rows[part], sizes[part]), runs(starts[part], sizes[part])


def sample_of_runs(sizes: Indices, one_in: int) -> tuple[Indices, Indices]:
    """Samples one pair in every `one_in`, as a row and a position in that row's run.

    The choice is random, since a fixed step could coincide with a pattern in the data.
    """
    ends, count = np.cumsum(sizes), int(sizes.sum())
    drawn = np.arange(0, count, one_in)
    drawn += np.random.default_rng(count).integers(one_in, size=len(drawn))
    drawn = drawn[drawn < count]
    rows = ends.searchsorted(drawn, "right")
    return rows, drawn - (ends.take(rows) - sizes.take(rows))


def _span_of(bounds: Sequence[tuple[int, int]]) -> int:
    """How many keys lie within these bounds. The minimum BIGINT leaves no slot below it, so it counts as too many."""
    return math.prod(high - low + 1 if low > -(2**63) else 2**64 for low, high in bounds)
