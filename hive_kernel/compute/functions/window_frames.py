"""Window partitions, peer groups and frames: the range of sorted rows that each row's window covers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.decimals import Exact, Rounding
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.columns.sorting import SortColumn
from hive_kernel.core.datatypes import DATE
from hive_kernel.core.tuning import tuning
from hive_kernel.sql.tree import Frame


class Runs:
    """Rows cut into runs of neighbours: partitions, or the peers that tie in a window's order."""

    def __init__(self, opens: Mask) -> None:
        self.opens = opens
        self.firsts: Indices = np.flatnonzero(opens)
        self.sizes: Indices = np.diff(self.firsts, append=len(opens))

    @staticmethod
    def of_equal(*keys: Numbers) -> Runs:
        opens = np.zeros(len(keys[0]), np.bool_)
        opens[:1] = True
        for key in keys:
            opens[1:] |= key[1:] != key[:-1]
        return Runs(opens)

    def spread(self, values: Numbers) -> Numbers:
        """Each run's value on each of its rows."""
        return np.repeat(values, self.sizes)

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.spread(np.arange(len(self.firsts))), len(self.firsts))

    @cached_property
    def start(self) -> Indices:
        """For each row, the first row of its run."""
        return self.spread(self.firsts)

    @cached_property
    def end(self) -> Indices:
        """For each row, the row after its run."""
        return self.spread(self.firsts + self.sizes)

    def accumulate(self, operation: np.ufunc, values: Numbers) -> Numbers:
        """Cumulative results, restarted in each run. Rows are added in order, so doubles round as in Hive."""
        result = np.empty_like(values)
        long = self.sizes > tuning.min_partition_rows_for_own_call
        for first, size in zip(self.firsts[long].tolist(), self.sizes[long].tolist(), strict=True):
            operation.accumulate(values[first : first + size], out=result[first : first + size])
        # Short runs of about one size become the rows of a matrix, padded with whatever follows them.
        firsts, sizes = self.firsts[~long], self.sizes[~long]
        size_classes = np.frexp(sizes)[1]
        for size_class in np.flatnonzero(np.bincount(size_classes)):
            alike = size_classes == size_class
            steps = np.arange(sizes[alike].max())
            rows, inside = firsts[alike, None] + steps, steps < sizes[alike, None]
            result[rows[inside]] = operation.accumulate(values.take(rows, mode="clip"), axis=1)[inside]
        return result


@dataclass(frozen=True)
class SortedWindow:
    """Rows sorted by partition and then by `order`."""

    partitions: Runs
    order: Sequence[SortColumn]
    find_peers: Callable[[], Runs]
    # Whether Hive would stream all the calls on this window, without buffering a partition.
    streams: bool = False
    # Whether NULL is the largest value by default.
    nulls_sort_last: bool = False

    @cached_property
    def peers(self) -> Runs:
        return self.find_peers()

    @cached_property
    def rows(self) -> Indices:
        return np.arange(len(self.partitions.opens))


@dataclass(frozen=True)
class Frames:
    """Each row's frame, from `start` up to but not including `end`."""

    window: SortedWindow
    extent: Frame

    @property
    def count(self) -> int:
        return len(self.window.partitions.opens)

    @cached_property
    def start(self) -> Indices:
        if self.extent.start is None:
            return self.window.partitions.start
        return self._edge(self.extent.start, after=False)

    @cached_property
    def end(self) -> Indices:
        if self.extent.end is None:
            return self.window.partitions.end
        end = self._edge(self.extent.end, after=True)
        return end if self.extent.unit == "rows" else np.maximum(end, self.start)

    @cached_property
    def so_far(self) -> Frames:
        """The same frames, reaching back to the start of their partitions."""
        return Frames(self.window, self.extent._replace(start=None))

    @property
    def is_streamed(self) -> bool:
        """Whether Hive adds these frames up by subtracting one running total from another."""
        return self.window.streams and self.extent.start is not None

    def sizes(self) -> Indices:
        return self.end - self.start

    def _edge(self, offset: int, *, after: bool) -> Indices:
        window, partitions = self.window, self.window.partitions
        if self.extent.unit == "rows":
            rows = window.rows + (offset + after)
            if offset:
                bound, limit = (np.maximum, partitions.start) if offset < 0 else (np.minimum, partitions.end)
                bound(rows, limit, out=rows)
            return rows
        if not offset or not window.order:
            return window.peers.end if (offset > 0 if offset else after) else window.peers.start
        return self._range_edge(window.order[0], offset, after=after)

    def _range_edge(self, key: SortColumn, offset: int, *, after: bool) -> Indices:
        partitions, peers = self.window.partitions, self.window.peers
        own = peers.end if offset > 0 else peers.start
        is_measured, valid = key.column.type.is_numeric or key.column.type.is_temporal, key.column.valid()
        rows = _rows_at_distance(partitions.groups, key, offset) if is_measured else own
        if valid is None:
            return rows
        if not is_measured:  # Any other text is too far away, but a NULL next to it is not.
            beside = np.clip(own - (offset < 0), partitions.start, partitions.end - 1)
            rows = np.where(valid.take(beside), own, own.take(beside))
        # For a NULL key, Hive takes the NULLs to be where the direction would put them by default. Hive 4 takes
        # them to be last.
        if key.descending or self.window.nulls_sort_last:
            for_null = own if offset < 0 and not after else partitions.end
        else:
            for_null = own if offset > 0 else partitions.start
        return np.where(valid, rows, for_null)


def _rows_at_distance(partitions: Groups, key: SortColumn, offset: int) -> Indices:
    """The edge of a RANGE frame: for PRECEDING, the first row within the distance; for FOLLOWING, the first beyond it.

    Hive finds either end of a frame this way, so `AND 1 PRECEDING` leaves out the keys exactly 1 away. The result is
    undefined for a row whose key is NULL.
    """
    column, after = key.column, offset > 0
    levels = Groups.by([column], ordered=True)
    has_null = int(column.has_nulls)
    ranks = levels.codes - has_null
    values, distance = _measures(column.take(levels.first_rows()[has_null:]), offset)
    if not len(values):
        return ranks
    if key.descending:
        reached = len(values) - np.searchsorted(values, values - distance, "left" if after else "right")
    else:
        reached = np.searchsorted(values, values + distance, "right" if after else "left")
    # One rising number for each row: its partition, and then its key's place, with one at each end for NULL.
    base = partitions.codes * (len(values) + 2) + 1
    places = len(values) - 1 - ranks if key.descending else ranks
    if has_null:
        nulls_first = not key.descending if key.nulls_first is None else key.nulls_first
        places = np.where(ranks < 0, -1 if nulls_first else len(values), places)
    return np.searchsorted(base + places, base + reached.take(ranks))


def _measures(column: Column, offset: int) -> tuple[Numbers, int]:
    """The keys as numbers that cannot overflow, and the offset in their units.

    Hive cuts a timestamp to whole seconds, and the difference between two decimals to a whole number.
    """
    if column.type.is_floating:
        return column.values().astype(np.float64), offset
    if column.type == DATE:
        return column.values().astype(np.int64), offset
    exact = Exact.of(column)
    if column.type.is_temporal:
        exact = exact.rescaled(0, Rounding.FLOOR)
    reach = (abs(offset) + 1) * 10**exact.scale - 1
    fits_int64 = exact.bound + reach < 2**63
    return exact.digits if fits_int64 else exact.digits.astype(object), reach if offset > 0 else -reach
