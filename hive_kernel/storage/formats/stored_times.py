"""What stored dates and timestamps mean. A file or its table says so, and every Hive then reads them alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC
from typing import NamedTuple

from hive_kernel.compute.casts import parts_of
from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.nested import elements_of, fields_of
from hive_kernel.compute.java.times.calendar import FIRST_GREGORIAN_DAY, HYBRID, PROLEPTIC, Calendar
from hive_kernel.compute.java.times.moments import days_of, whole_units
from hive_kernel.compute.java.times.rules import calendar_of
from hive_kernel.compute.java.times.zones import Zone, ZoneId, existing_seconds, zone_named
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DATE, TIMESTAMP, ArrayType, DataType, MapType
from hive_kernel.core.versions import PROLEPTIC_CALENDAR, TIMESTAMPS_HAVE_NO_ZONE
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.storage import TimeRule

# The names that Hive 3.1 and 4 give these in an Avro file's metadata.
WRITER_ZONE, WRITER_PROLEPTIC = "writer.time.zone", "writer.proleptic"
ZONED_HINT = "Store the table as TEXTFILE or RCFILE, or cast the column to TIMESTAMP."

_SKIPPED_DAYS = 10


class StoredTimes(NamedTuple):
    zone: Zone  # a timestamp is stored as the instant at which this zone's clocks show it
    calendar: Calendar

    @staticmethod
    def of_file(metadata: Mapping[str, str], context: Context) -> StoredTimes:
        """A file that says nothing is taken for Hive 2.3's. Hive 3.1 names its zone, but not its calendar."""
        zone = zone_named(metadata[WRITER_ZONE]) if WRITER_ZONE in metadata else None
        is_proleptic = metadata.get(WRITER_PROLEPTIC, str(zone is not None)).lower() == "true"
        return StoredTimes(
            context.zone if zone is None else UTC if zone is UTC else ZoneId(zone),
            PROLEPTIC if is_proleptic else HYBRID,
        )

    @staticmethod
    def of_serde(layout: Layout, context: Context) -> StoredTimes:
        """A real Hive 3.1 or 4 leaves a binary SerDe's files unmarked, so there the table decides."""
        is_marked = WRITER_ZONE in layout.options or WRITER_PROLEPTIC in layout.options
        if layout.time_rule is TimeRule.ZONELESS and not is_marked:
            return StoredTimes(UTC, PROLEPTIC)
        return StoredTimes.of_file(layout.options, context)


def time_metadata(layout: Layout, context: Context) -> dict[str, str]:
    """For a new file. In UTC no hour is missing, and in the proleptic calendar no day."""
    if not any(map(_holds_times, layout.types)):
        return {}
    zone = {WRITER_ZONE: "UTC"} if context.settings.has(TIMESTAMPS_HAVE_NO_ZONE) else {}
    return {**zone, WRITER_PROLEPTIC: str(calendar_of(context.settings) is PROLEPTIC).lower()}


def under_rule(rule: TimeRule, context: Context) -> Context:
    """The context in which to read or write a table that has this rule."""
    if rule is TimeRule.LOCAL:
        return context
    return replace(context, settings=context.settings.granting(TIMESTAMPS_HAVE_NO_ZONE, PROLEPTIC_CALENDAR))


def rule_for_writing(rule: TimeRule, columns: Iterable[Column], context: Context) -> TimeRule:
    """A table of Hive 2.3 stops moving times once a newer Hive writes it, or it is given one that it would move."""
    if rule is not TimeRule.LOCAL:
        return rule
    is_zoneless = context.settings.has(TIMESTAMPS_HAVE_NO_ZONE)
    would_move = (has_skipped_day(times) or _has_skipped_hour(times, context.zone) for times in times_in(columns))
    return TimeRule.MIXED if is_zoneless or any(would_move) else rule


def times_in(columns: Iterable[Column]) -> Iterator[Column]:
    """The dates and timestamps at every depth."""
    for column in columns:
        if column.type in (DATE, TIMESTAMP):
            yield column
        elif _holds_times(column.type):
            is_list = isinstance(column.type, ArrayType | MapType)
            yield from times_in([elements_of(column)[0]] if is_list else fields_of(column))


def has_skipped_day(times: Column) -> bool:
    """Whether any falls on 5 to 14 October 1582, which the hybrid calendar lacks."""
    days = days_of(times, PROLEPTIC)
    return bool((known(times) & (days < FIRST_GREGORIAN_DAY) & (days >= FIRST_GREGORIAN_DAY - _SKIPPED_DAYS)).any())


def _has_skipped_hour(times: Column, zone: Zone) -> bool:
    if times.type == DATE:
        return False
    seconds = whole_units(times, 1, PROLEPTIC)
    return bool((known(times) & (existing_seconds(seconds, zone) != seconds)).any())


def _holds_times(type_: DataType) -> bool:
    return type_ in (DATE, TIMESTAMP) or any(map(_holds_times, parts_of(type_)))
