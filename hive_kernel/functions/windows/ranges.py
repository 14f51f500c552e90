"""Where a RANGE frame's `n PRECEDING` or `n FOLLOWING` falls."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import Exact
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.sorting import SortColumn
from hive_kernel.datatypes import DATE


def rows_at_distance(partitions: Groups, key: SortColumn, offset: int) -> Indices:
    """Looking back, the first row within that distance; looking ahead, the first row beyond it.

    Hive finds either end of a frame this way, so `AND 1 PRECEDING` leaves out the keys exactly 1 away.
    What a row whose key is NULL gets means nothing.
    """
    column, after = key.column, offset > 0
    levels = Groups.by([column], ordered=True)
    has_null = int(column.has_nulls)
    ranks = levels.codes - has_null
    values, unit = _measures(column.take(levels.first_rows()[has_null:]))
    if not len(values):
        return ranks
    distance = offset * unit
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


def _measures(column: Column) -> tuple[Numbers, int]:
    """Numbers to which any offset can be added without overflow, and how many of them make an offset of 1."""
    if column.type.is_floating:
        return column.values().astype(np.float64), 1
    if column.type == DATE:
        return column.values().astype(np.int64), 1
    exact = Exact.of(column)
    roomy = exact.scale <= 9 and exact.bound < 2**62
    return exact.digits if roomy else exact.digits.astype(object), 10**exact.scale
