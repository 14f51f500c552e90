"""The chosen Hive's rules for times, gathered from its differences and settings."""

from __future__ import annotations

from datetime import UTC
from typing import NamedTuple

from hive_kernel.compute.java.times.calendar import HYBRID, PROLEPTIC, Calendar
from hive_kernel.compute.java.times.zones import Zone, ZoneId
from hive_kernel.core import versions
from hive_kernel.core.settings import Settings

FORMATTER = "hive.datetime.formatter"


class TimeRules(NamedTuple):
    """What it takes to read a time and to count with it. The defaults are those of Hive 2.3 in UTC."""

    calendar: Calendar = HYBRID
    zone: Zone = UTC  # whose clocks a TIMESTAMP follows
    is_java_time: bool = False
    is_strict: bool = False


def time_rules(settings: Settings) -> TimeRules:
    return TimeRules(
        calendar_of(settings),
        timestamp_zone(settings),
        settings.has(versions.JAVA_TIME_CLASSES),
        settings.has(versions.STRICT_DATES),
    )


def calendar_of(settings: Settings) -> Calendar:
    return PROLEPTIC if settings.has(versions.PROLEPTIC_CALENDAR) else HYBRID


def timestamp_zone(settings: Settings) -> Zone:
    return UTC if settings.has(versions.TIMESTAMPS_HAVE_NO_ZONE) else settings.zone


def unix_zone(settings: Settings) -> Zone:
    """The zone in which Unix time is read and written."""
    if settings.has(versions.UNIX_TIME_IN_UTC):
        return UTC
    return ZoneId(settings.zone) if settings.has(versions.JAVA_TIME_CLASSES) else settings.zone


def has_strict_patterns(settings: Settings) -> bool:
    return settings.has(versions.STRICT_DATE_PATTERNS) and (settings.get(FORMATTER) or "").upper() != "SIMPLE"
