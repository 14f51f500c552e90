"""A zone's offset from UTC at many moments at once, by Java's rules."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np

from hive_kernel.columns.column import Numbers
from hive_kernel.columns.times.calendar import DAYS_IN_400_YEARS, table_of

DAY = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_1900, _YEAR_2100 = -2_208_988_800, 4_102_444_800
_CYCLE = DAYS_IN_400_YEARS * DAY
# zoneinfo does not list a zone's changes, so they are searched for, about a year at a time.
# No zone has changed twice within one step, which is six days.
_BLOCK, _STEP = 1 << 25, 1 << 19
_SLOT_BITS = 16
_CUSTOM = re.compile(r"GMT([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?", re.ASCII)
_SHORT_NAMES = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
}
_ZONE_NAME = re.compile(r"[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}", re.ASCII)


def java_zone(name: str) -> tzinfo | None:
    """The zone that `TimeZone.getTimeZone` knows by this name."""
    if custom := _CUSTOM.fullmatch(name):
        offset = timedelta(hours=int(custom[2]), minutes=int(custom[3] or 0))
        return timezone(-offset if custom[1] == "-" else offset)
    try:
        return ZoneInfo(_SHORT_NAMES.get(name, name)) if _ZONE_NAME.fullmatch(name) else None
    except (KeyError, ValueError, OSError):
        return None


def wall_seconds(instants: Numbers, zone: tzinfo) -> Numbers:
    """What the zone's clocks show at each instant."""
    walls: Numbers = instants + _offsets(instants, zone, on_wall=False)
    return walls


def instant_seconds(walls: Numbers, zone: tzinfo) -> Numbers:
    """When the zone's clocks show each time: the later where they do so twice, and past a gap where never."""
    instants: Numbers = walls - _offsets(walls, zone, on_wall=True)
    return instants


def local_time(instant: int, zone: tzinfo) -> datetime:
    """A time at which the zone has the offset and the name that Java gives it at this instant."""
    if instant < _YEAR_1900:  # Java knows no history before 1900, and uses today's standard time
        seasons = (local_time(_YEAR_2100 + days * DAY, zone) for days in (0, 182))
        return min(seasons, key=lambda time: time.utcoffset() or timedelta())
    if instant > _YEAR_2100:
        instant = _YEAR_2100 + (instant - _YEAR_2100) % _CYCLE
    return (_EPOCH + timedelta(seconds=instant)).astimezone(zone)


def _offsets(seconds: Numbers, zone: tzinfo, on_wall: bool) -> Numbers | int:
    if not len(seconds):
        return 0
    low, high = int(seconds.min()), int(seconds.max())
    if low < _YEAR_1900 - DAY or high > _YEAR_2100 + _CYCLE:
        folded = np.where(seconds > _YEAR_2100, _YEAR_2100 + (seconds - _YEAR_2100) % _CYCLE, seconds)
        return _offsets(np.maximum(folded, _YEAR_1900 - DAY), zone, on_wall)
    changes, offsets = _history(zone, (low - DAY) // _BLOCK, (high + DAY) // _BLOCK, on_wall)
    if len(offsets) == 1:
        return int(offsets[0])
    slots, places = table_of(seconds >> _SLOT_BITS)
    if places is None:
        return offsets.take(changes.searchsorted(seconds, "right"))
    # A slot is under a day long, so it holds one change at most.
    periods = changes.searchsorted(slots << _SLOT_BITS, "right")
    found: Numbers = offsets.take(periods).take(places)
    is_split = changes.searchsorted((slots + 1) << _SLOT_BITS, "right") != periods
    near = np.flatnonzero(is_split.take(places))
    found[near] = offsets.take(changes.searchsorted(seconds[near], "right"))
    return found


@lru_cache(maxsize=256)
def _history(zone: tzinfo, first_block: int, last_block: int, on_wall: bool) -> tuple[Numbers, Numbers]:
    """When the offset changes, and the offsets before, between and after the changes."""
    changes = [change for block in range(first_block, last_block + 1) for change in _changes(zone, block)]
    offsets = np.array([_offset(first_block * _BLOCK, zone), *(offset for _, offset in changes)], np.int32)
    instants = np.array([instant for instant, _ in changes], np.int64)
    return instants + offsets[1:] if on_wall else instants, offsets


@cache
def _changes(zone: tzinfo, block: int) -> list[tuple[int, int]]:
    """Each instant of a block at which the offset changes, with the new offset."""
    probes = [(at, _offset(at, zone)) for at in range(block * _BLOCK, (block + 1) * _BLOCK + 1, _STEP)]
    changes = []
    for (before, old), (after, new) in pairwise(probes):
        if old != new:
            while after - before > 1:
                middle = (before + after) // 2
                before, after = (middle, after) if _offset(middle, zone) == old else (before, middle)
            changes.append((after, new))
    return changes


def _offset(instant: int, zone: tzinfo) -> int:
    return int((local_time(instant, zone).utcoffset() or timedelta()).total_seconds())
