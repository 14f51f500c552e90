"""Time zones as the pattern letters z, Z and X spell them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, tzinfo

from hive_kernel.columns.times.patterns import Field
from hive_kernel.columns.times.zones import local_time
from hive_kernel.errors import UnsupportedError

# An abbreviation that several zones share is read as the first, unless it is the session's own.
_NAMES = [
    ("UTC", 0, "Coordinated Universal Time"),
    ("GMT", 0, "Greenwich Mean Time"),
    ("PST", -8, "Pacific Standard Time"),
    ("PDT", -7, "Pacific Daylight Time"),
    ("MST", -7, "Mountain Standard Time"),
    ("MDT", -6, "Mountain Daylight Time"),
    ("CST", -6, "Central Standard Time"),
    ("CDT", -5, "Central Daylight Time"),
    ("EST", -5, "Eastern Standard Time"),
    ("EDT", -4, "Eastern Daylight Time"),
    ("AKST", -9, "Alaska Standard Time"),
    ("AKDT", -8, "Alaska Daylight Time"),
    ("HST", -10, "Hawaii Standard Time"),
    ("BST", 1, "British Summer Time"),
    ("CET", 1, "Central European Time"),
    ("CEST", 2, "Central European Summer Time"),
    ("EET", 2, "Eastern European Time"),
    ("EEST", 3, "Eastern European Summer Time"),
    ("IST", 2, "Israel Standard Time"),
    ("IST", 5.5, "India Standard Time"),
    ("CST", 8, "China Standard Time"),
    ("HKT", 8, "Hong Kong Time"),
    ("JST", 9, "Japan Standard Time"),
    ("KST", 9, "Korea Standard Time"),
]
_SIGNED = re.compile(r"(?:GMT)?([+-])(\d\d?):?(\d\d)?", re.IGNORECASE)
_WINTER_AND_SUMMER = (1_577_836_800, 1_593_561_600)
_HOURS, _MINUTES = r"[+-](?:[01]\d|2[0-3])", r"[0-5]\d"


def zone_text(field: Field, time: datetime) -> str:
    offset = time.utcoffset() or timedelta()
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    signed = f"{'-' if offset < timedelta() else '+'}{hours:02}"
    if field.letter == "Z":
        return f"{signed}{minutes:02}"
    if field.letter == "X":
        return signed + ["", f"{minutes:02}", f":{minutes:02}"][field.width - 1] if offset else "Z"
    short = time.tzname() or ""
    if not short.isalpha():
        return f"GMT{signed}:{minutes:02}"
    if field.width < 4:
        return short
    for abbreviation, known_hours, name in _NAMES:
        if (abbreviation, timedelta(hours=known_hours)) == (short, offset):
            return name
    raise UnsupportedError(f"The full name of the time zone {short} is not known", hint="Use z, Z or XXX.")


def zone_regex(field: Field) -> str:
    if field.letter == "X":
        return f"Z|{_HOURS}{['', _MINUTES, ':' + _MINUTES][field.width - 1]}"
    names = "|".join(f"{name}|{abbreviation}" for abbreviation, _, name in _NAMES)
    return rf"{_HOURS}{_MINUTES}|(?i:GMT[+-](?:[01]?\d|2[0-3]):{_MINUTES}|{names})"


def zone_offset(text: str, own: tzinfo) -> int:
    """The seconds east of UTC that a match of `zone_regex` stands for."""
    if signed := _SIGNED.fullmatch(text):
        return int(signed[1] + "60") * (60 * int(signed[2]) + int(signed[3] or 0))
    for time in (local_time(instant, own) for instant in _WINTER_AND_SUMMER):
        if time.tzname() == text.upper():
            return int((time.utcoffset() or timedelta()).total_seconds())
    matches = (hours for short, hours, name in _NAMES if text.upper() in (short, name.upper()))
    return int(3600 * next(matches, 0))
