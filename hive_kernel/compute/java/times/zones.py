"""Time zones by Java's rules: their offsets from UTC at many instants at once, and their names in patterns."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from importlib import resources
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hive_kernel.compute.columns.column import Numbers
from hive_kernel.compute.java.times.calendar import DAYS_IN_400_YEARS
from hive_kernel.compute.java.times.patterns import PatternField

DAY = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_1800, _YEAR_1900, _YEAR_2100 = -5_364_662_400, -2_208_988_800, 4_102_444_800
_CYCLE = DAYS_IN_400_YEARS * DAY
# zoneinfo does not list a zone's changes, so they are searched for, about a year at a time.
# No zone has changed twice within one step, which is six days.
_BLOCK, _STEP = 1 << 25, 1 << 19
_SLOT_BITS, _HAS_TRANSITION = 15, 1 << 30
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

_SIGNED = re.compile(r"(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?", re.IGNORECASE)
_MAX_OFFSET_HOURS = 18
_HOURS, _MINUTES = r"[+-](?:[01]\d|2[0-3])", r"[0-5]\d"


class ZoneId(NamedTuple):
    """A zone as java.time has it: with its history before 1900, and a repeated hour taken as its first pass."""

    rules: tzinfo


# A plain tzinfo stands for a java.util.TimeZone.
Zone = tzinfo | ZoneId


class _Steps(NamedTuple):
    """Seconds to add to a time: one shift before the first of the `changes`, and another after each."""

    changes: Numbers
    shifts: Numbers


class _History(NamedTuple):
    to_wall: _Steps
    to_instant: _Steps
    past_gaps: _Steps


class _Naming(NamedTuple):
    """What Java calls some zones, and their seconds east of UTC today."""

    offset: int
    saving: int
    names: list[str]  # of standard time, in full and in short, and then of daylight time
    zones: list[str]


def java_zone(name: str) -> tzinfo | None:
    """The zone that `TimeZone.getTimeZone` knows by this name."""
    if custom := _CUSTOM.fullmatch(name):
        offset = timedelta(hours=int(custom[2]), minutes=int(custom[3] or 0))
        return timezone(-offset if custom[1] == "-" else offset)
    try:
        return ZoneInfo(_SHORT_NAMES.get(name, name)) if _ZONE_NAME.fullmatch(name) else None
    except (KeyError, ValueError, OSError):
        return None


def zone_named(text: str) -> tzinfo | None:
    """The zone that java.time reads in some text: an offset, a region, or a short name such as PDT."""
    if signed := _SIGNED.fullmatch(text):
        return timezone(timedelta(seconds=zone_offset(text, UTC))) if int(signed[2]) <= _MAX_OFFSET_HOURS else None
    if text.upper() in ("Z", "UT", "UTC", "GMT"):
        return UTC
    # A short name stands for a region, which may be in its other season.
    regions = (_SHORT_NAMES.get(naming.names[1]) or naming.zones[0] for naming in _namings() if text in naming.names)
    return java_zone(next(regions, text))


def wall_seconds(instants: Numbers, zone: Zone) -> Numbers:
    """What the zone's clocks show at each instant."""
    return _apply_offsets(instants, zone, attrgetter("to_wall"))


def instant_seconds(walls: Numbers, zone: Zone) -> Numbers:
    """When the zone's clocks show each time; past the gap where they never do."""
    return _apply_offsets(walls, zone, attrgetter("to_instant"))


def existing_seconds(walls: Numbers, zone: Zone) -> Numbers:
    """With any time that the zone's clocks skip moved on by the length of the gap."""
    return _apply_offsets(walls, zone, attrgetter("past_gaps"))


def local_time(instant: int, zone: Zone) -> datetime:
    """A time at which the zone has the offset and the name that Java gives it at this instant."""
    if isinstance(zone, ZoneId):
        instant, zone = max(instant, _YEAR_1800), zone.rules
    elif instant < _YEAR_1900:  # java.util knows no history before 1900, and uses today's standard time
        seasons = (local_time(_YEAR_2100 + days * DAY, zone) for days in (0, 182))
        return min(seasons, key=lambda time: time.utcoffset() or timedelta())
    if instant > _YEAR_2100:
        instant = _YEAR_2100 + (instant - _YEAR_2100) % _CYCLE
    return (_EPOCH + timedelta(seconds=instant)).astimezone(zone)


def zone_text(field: PatternField, time: datetime) -> str:
    """A zone as one of the pattern letters formats it."""
    offset = time.utcoffset() or timedelta()
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    signed = f"{'-' if offset < timedelta() else '+'}{hours:02}"
    if field.letter == "V":
        return zone_id(time.tzinfo)
    if field.letter == "O":
        short = f"{signed[0]}{hours}" + (f":{minutes:02}" if minutes else "")
        return "GMT" + ("" if not offset else short if field.width == 1 else f"{signed}:{minutes:02}")
    if field.letter == "Z":
        return f"{signed}{minutes:02}"
    if field.letter in "Xx":
        rest = "" if field.width == 1 else f":{minutes:02}" if field.width % 2 else f"{minutes:02}"
        return signed + rest if offset or field.letter == "x" else "Z"
    for naming in _namings_of(time.tzinfo):
        # To zoneinfo, Ireland's summer is its standard time.
        is_daylight = (time.dst() or timedelta()) > timedelta() or (
            naming.saving > 0 and offset.total_seconds() == naming.offset + naming.saving
        )
        return naming.names[2 * is_daylight + (field.width < 4)]
    return f"GMT{signed}:{minutes:02}"


def is_utc(zone: tzinfo) -> bool:
    """Whether its clocks show UTC all the time."""
    return zone.utcoffset(None) == timedelta()


def zone_id(zone: tzinfo | None) -> str:
    """The zone's name in java.time."""
    return str(zone).replace("UTC+", "GMT+").replace("UTC-", "GMT-")


def zone_regex(field: PatternField) -> str:
    if field.letter == "X":
        return f"Z|{_HOURS}{['', _MINUTES, ':' + _MINUTES][field.width - 1]}"
    names = "|".join(dict.fromkeys(rf"\Q{name}\E" for naming in _namings() for name in naming.names))
    return rf"{_HOURS}{_MINUTES}|(?i:GMT[+-](?:[01]?\d|2[0-3]):{_MINUTES}|{names})"


def zone_offset(text: str, own: Zone) -> int:
    """The seconds east of UTC that a match of `zone_regex` stands for."""
    if signed := _SIGNED.fullmatch(text):
        return int(signed[1] + "60") * (60 * int(signed[2]) + int(signed[3] or 0))
    for naming in (*_namings_of(own.rules if isinstance(own, ZoneId) else own), *_namings()):
        for place, name in enumerate(naming.names):
            if name.upper() == text.upper():
                return naming.offset + naming.saving * (place >= 2)
    return 0


def _apply_offsets(seconds: Numbers, zone: Zone, steps_in: Callable[[_History], _Steps]) -> Numbers:
    if not len(seconds) or zone is UTC:
        return seconds
    low, high = int(seconds.min()), int(seconds.max())
    first = (_YEAR_1800 if isinstance(zone, ZoneId) else _YEAR_1900) - DAY
    if low < first or high > _YEAR_2100 + _CYCLE:
        mapped = np.where(seconds > _YEAR_2100, _YEAR_2100 + (seconds - _YEAR_2100) % _CYCLE, seconds)
        mapped = np.maximum(mapped, first)
        return np.asarray(_apply_offsets(mapped, zone, steps_in) + (seconds - mapped))
    changes, shifts = steps_in(_history(zone, (low - DAY) // _BLOCK, (high + DAY) // _BLOCK))
    if not len(changes):
        return np.asarray(seconds + shifts[0]) if shifts[0] else seconds
    if (high - low) >> _SLOT_BITS > len(seconds) // 4:
        return np.asarray(seconds + shifts.take(changes.searchsorted(seconds, "right")))
    # Most rows look their shift up by slots of a few hours, and only those in a slot with a change search.
    periods = changes.searchsorted(np.arange(low, high + 1 + (1 << _SLOT_BITS), 1 << _SLOT_BITS), "right")
    by_slot = np.where(periods[:-1] == periods[1:], shifts.take(periods[:-1]), _HAS_TRANSITION)
    scratch: Numbers = seconds - low
    scratch >>= _SLOT_BITS
    found = by_slot.take(scratch)
    near = np.flatnonzero(found == _HAS_TRANSITION)
    found[near] = shifts.take(changes.searchsorted(seconds[near], "right"))
    np.add(seconds, found, out=scratch)
    return scratch


@lru_cache(maxsize=256)
def _history(zone: Zone, first_block: int, last_block: int) -> _History:
    changes = [change for block in range(first_block, last_block + 1) for change in _changes(zone, block)]
    offsets = np.array([_offset(first_block * _BLOCK, zone), *(offset for _, offset in changes)], np.int32)
    instants = np.array([instant for instant, _ in changes], np.int64)
    old_walls, new_walls, jumps = instants + offsets[:-1], instants + offsets[1:], np.diff(offsets)
    gap_shifts = np.zeros(2 * np.count_nonzero(jumps > 0) + 1, np.int32)
    gap_shifts[1::2] = jumps[jumps > 0]
    gaps = _Steps(np.stack([old_walls, new_walls], axis=1)[jumps > 0].ravel(), gap_shifts)
    switches = np.maximum(old_walls, new_walls) if isinstance(zone, ZoneId) else new_walls
    return _History(_Steps(instants, offsets), _Steps(switches, -offsets), gaps)


@cache
def _changes(zone: Zone, block: int) -> list[tuple[int, int]]:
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


def _offset(instant: int, zone: Zone) -> int:
    return int((local_time(instant, zone).utcoffset() or timedelta()).total_seconds())


@cache
def _namings() -> list[_Naming]:
    """A name that several share is read as the first one's, unless it is the session's own."""
    return [_Naming(*row) for row in json.loads(resources.files(__package__).joinpath("zone_names.json").read_bytes())]


def _namings_of(zone: tzinfo | None) -> list[_Naming]:
    """One, or none for a zone that is only an offset."""
    name = str(zone)
    return [naming for naming in _namings() if name in naming.zones]
