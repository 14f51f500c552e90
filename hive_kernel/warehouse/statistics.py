"""Hive's basic statistics, which it keeps in the properties of a table or a partition."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

ACCURATE = "COLUMN_STATS_ACCURATE"
COUNTS_ARE_ACCURATE = '{"BASIC_STATS":"true"}'
LAST_CHANGE = "transient_lastDdlTime"
BOOKKEEPING = frozenset([ACCURATE, LAST_CHANGE, "numFiles", "totalSize", "numRows", "rawDataSize"])


class RowCount(NamedTuple):
    rows: int
    raw_size: int


def known_rows(properties: Mapping[str, str]) -> RowCount | None:
    """The counts that the properties give, unless something has been written uncounted since."""
    counts = [properties.get(name, "") for name in ("numRows", "rawDataSize")]
    is_accurate = "BASIC_STATS" in properties.get(ACCURATE, "") and all(map(str.isdecimal, counts))
    return RowCount(*map(int, counts)) if is_accurate else None


def with_statistics(properties: Mapping[str, str], sizes: Sequence[int], count: RowCount | None) -> dict[str, str]:
    """The properties of a directory with files of these sizes. Without a count, its rows are unknown."""
    changed = {**properties, "numFiles": str(len(sizes)), "totalSize": str(sum(sizes))}
    changed[LAST_CHANGE] = str(int(time.time()))
    changed.pop(ACCURATE, None)
    if count is not None:
        changed[ACCURATE] = COUNTS_ARE_ACCURATE
        changed["numRows"], changed["rawDataSize"] = map(str, count)
    return changed
