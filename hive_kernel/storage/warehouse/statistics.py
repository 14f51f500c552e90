"""Hive's basic statistics, which it keeps in the properties of a table or a partition."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from hive_kernel.core.datatypes import DATE
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import STATISTICS_OF_DATES_AND_CTAS
from hive_kernel.storage.metastore.model import Listing, Table

ACCURATE = "COLUMN_STATS_ACCURATE"
COUNTS_ARE_ACCURATE = '{"BASIC_STATS":"true"}'
LAST_CHANGE = "transient_lastDdlTime"
BOOKKEEPING = frozenset([ACCURATE, LAST_CHANGE, "numFiles", "totalSize", "numRows", "rawDataSize"])


class RowCount(NamedTuple):
    rows: int
    raw_size: int


def known_rows(properties: Mapping[str, str]) -> RowCount | None:
    """The row count and raw size in the properties, unless uncounted rows have been written since."""
    counts = [properties.get(name, "") for name in ("numRows", "rawDataSize")]
    is_accurate = "BASIC_STATS" in properties.get(ACCURATE, "") and all(map(str.isdecimal, counts))
    return RowCount(*map(int, counts)) if is_accurate else None


def accurate_columns(properties: Mapping[str, str]) -> list[str]:
    """The columns whose statistics have been computed or set since rows were last written."""
    with suppress(ValueError, LookupError, TypeError):  # Anyone may set the property to anything.
        return [str(name) for name in json.loads(properties[ACCURATE])["COLUMN_STATS"]]
    return []


def with_accurate_columns(properties: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    flags: dict[str, object] = {"BASIC_STATS": "true"} if known_rows(properties) else {}
    if names:
        flags["COLUMN_STATS"] = dict.fromkeys(sorted(names), "true")
    others = {key: value for key, value in properties.items() if key != ACCURATE}
    return {**properties, ACCURATE: json.dumps(flags, separators=(",", ":"), ensure_ascii=False)} if flags else others


def gathered_columns(table: Table, settings: Settings, *, is_new: bool) -> list[str]:
    """The columns whose statistics Hive gathers as a query's rows are written: all of them, or none."""
    if not settings.flag("hive.stats.column.autogather") or not all(each.type.is_primitive for each in table.columns):
        return []
    is_late_addition = is_new or any(each.type == DATE for each in table.columns)
    if is_late_addition and not settings.has(STATISTICS_OF_DATES_AND_CTAS):
        return []
    return [each.name for each in table.columns]


def with_statistics(properties: Mapping[str, str], sizes: Sequence[int], count: RowCount | None) -> dict[str, str]:
    """The properties of a directory with files of these sizes. Without a count, its rows are unknown."""
    return with_totals(properties, Listing(len(sizes), sum(sizes)), count)


def with_totals(properties: Mapping[str, str], listing: Listing, count: RowCount | None) -> dict[str, str]:
    changed = {**properties, "numFiles": str(listing.files), "totalSize": str(listing.size)}
    changed[LAST_CHANGE] = str(int(time.time()))
    changed.pop(ACCURATE, None)
    if count is not None:
        changed[ACCURATE] = COUNTS_ARE_ACCURATE
        changed["numRows"], changed["rawDataSize"] = map(str, count)
    return changed
