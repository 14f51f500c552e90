"""Picking and ordering the rows of groups."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.keys import Codes, combine, densify, encode
from hive_kernel.columns.nested import runs
from hive_kernel.columns.selection import Indices, Selection
from hive_kernel.columns.sorting import SortColumn, order_of, sort_codes
from hive_kernel.tuning import tuning


def kept(rows: Numbers | None, groups: Groups, *columns: Column) -> tuple[Groups, Sequence[Column]]:
    """The groups and the columns with only these rows, by mask or by number; None keeps all."""
    if rows is None:
        return groups, columns
    selection = Selection(np.flatnonzero(rows) if rows.dtype == np.bool_ else rows)
    return groups.where(selection.rows), [column.take(selection) for column in columns]


def first_occurrences(groups: Groups, columns: Sequence[Column]) -> Indices:
    """The rows whose values their group has not had before, in rising order."""
    pairs = combine([Codes(groups.codes, groups.count), encode(columns)], ordered=False)
    return np.sort(Groups(*densify(pairs, ordered=False)).first_rows())


def sorted_in_groups(groups: Groups, keys: Sequence[SortColumn]) -> Indices:
    """The row numbers group by group, each group's in the order of the keys."""
    return order_of(combine([Codes(groups.codes, groups.count), sort_codes(keys)], ordered=True))


def values_in_order(groups: Groups, value: Column) -> Numbers:
    """A numeric column's values group by group, each group's rising."""
    values = value.values()
    if groups.count == 1:
        return np.sort(values)
    low, high = value.bounds() if value.type.is_integral else (0, 2**63)
    if (bits := (high - low).bit_length()) + groups.count.bit_length() < 63:
        packed: Numbers = groups.codes << bits | np.subtract(values, low, dtype=np.int64)
        if groups.count << bits < 2**31:  # Half the width sorts in half the time.
            packed = packed.astype(np.int32)
        packed.sort()
        packed &= (1 << bits) - 1
        return packed.astype(np.int64, copy=False) + low
    if groups.count * tuning.min_rows_per_group_for_own_sort > len(values):
        return values.take(sorted_in_groups(groups, [SortColumn(value)]))
    values = values.take(groups.order())
    for members in np.split(values, np.cumsum(groups.sizes())[:-1]):
        members.sort()
    return values


def leading_rows(groups: Groups, count: int | Indices) -> Indices:
    """With the rows sorted group by group, the places of each group's first `count`."""
    sizes = groups.sizes()
    return runs(np.cumsum(sizes) - sizes, np.minimum(sizes, count))
