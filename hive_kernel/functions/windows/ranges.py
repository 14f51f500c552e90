"""Where a RANGE frame's `n PRECEDING` or `n FOLLOWING` falls."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.sorting import SortColumn
from hive_kernel.datatypes import DATE, TIMESTAMP


def rows_at_distance(partitions: Groups, key: SortColumn, offset: int) -> Indices:
    """Looking back, the first row within that distance; looking ahead, the first row beyond it.

    Hive finds either end of a frame this way, so `AND 1 PRECEDING` leaves out the keys exactly 1 away.
    What a row whose key is NULL gets means nothing.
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
    if column.type == TIMESTAMP:
        exact = exact.rescaled(0, Rounding.FLOOR)
    reach = (abs(offset) + 1) * 10**exact.scale - 1
    roomy = exact.bound + reach < 2**63
    return exact.digits if roomy else exact.digits.astype(object), reach if offset > 0 else -reach
