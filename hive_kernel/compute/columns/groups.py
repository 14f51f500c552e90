"""The assignment of rows to numbered groups, for aggregation and DISTINCT."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.compute.columns.column import Column, repeated
from hive_kernel.compute.columns.keys import Codes, combine, densify, encode
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.columns.sorting import SORT_BYTES_PER_ROW, order_of
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

_HEAD_ROWS_PER_GROUP = 64
_FIRST_GROUP = np.frombuffer(bytes(8), np.int64)


class Groups:
    """The group of each row, from 0 to `count` - 1. A group may have no rows."""

    __slots__ = ("_sizes", "codes", "count")

    def __init__(self, codes: Indices, count: int) -> None:
        self.codes = codes.astype(np.int64, copy=False)
        self.count = count
        self._sizes: Indices | None = None

    @staticmethod
    def by(keys: Sequence[Column], *, ordered: bool = False) -> Groups:
        """A group for each distinct key; numbered in key order where `ordered`."""
        return Groups(*densify(encode(keys, ordered=ordered), ordered=ordered))

    @staticmethod
    def single(length: int) -> Groups:
        """One group of all the rows, even where there are none."""
        return Groups(repeated(_FIRST_GROUP, length), 1)

    def sizes(self) -> Indices:
        if self._sizes is None:
            whole = self.count == 1
            self._sizes = np.array([len(self.codes)]) if whole else np.bincount(self.codes, None, self.count)
        return self._sizes

    def first_rows(self) -> Indices:
        """The first row of each group, or -1 where it has none."""
        head = max(_HEAD_ROWS_PER_GROUP * self.count, tuning.cache_block_rows)
        if 4 * head < len(self.codes):  # With few groups, all usually occur in the first rows.
            early = Groups(self.codes[:head], self.count).first_rows()
            if (early >= 0).all():
                return early
        with reserve(self.codes.itemsize * (self.count + len(self.codes))):
            first = np.full(self.count, -1, np.int32)  # Without its sign, that is the greatest number.
            np.minimum.at(first.view(np.uint32), self.codes, np.arange(len(self.codes), dtype=np.uint32))
            return first.astype(np.int64)

    def first_occurrences(self, columns: Sequence[Column]) -> Indices:
        """The rows whose values their group has not had before, in input order."""
        return _first_of_each(combine([Codes(self.codes, self.count), encode(columns)], ordered=False))

    def order(self) -> Indices:
        """The row numbers, group by group, each group's rows in input order."""
        with reserve(len(self.codes) * SORT_BYTES_PER_ROW):
            return order_of(Codes(self.codes, self.count))

    def where(self, rows: Mask | Indices | None) -> Groups:
        """The same groups with only these rows in them; None keeps all."""
        return self if rows is None else Groups(self.codes[rows], self.count)


def distinct_rows(columns: Sequence[Column]) -> Indices:
    """The first row of each distinct key, in input order."""
    return _first_of_each(encode(columns))


def _first_of_each(codes: Codes) -> Indices:
    is_first = np.zeros(len(codes.codes), np.bool_)
    is_first[Groups(*densify(codes, ordered=False)).first_rows()] = True
    return np.flatnonzero(is_first)
