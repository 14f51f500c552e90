"""Time zones as the pattern letters z, Z and X spell them."""

from __future__ import annotations

import json
import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from importlib import resources
from typing import NamedTuple

from hive_kernel.columns.times.patterns import Field

_SIGNED = re.compile(r"(?:GMT)?([+-])(\d\d?):?(\d\d)?", re.IGNORECASE)
_HOURS, _MINUTES = r"[+-](?:[01]\d|2[0-3])", r"[0-5]\d"


class _Naming(NamedTuple):
    """What Java calls some zones, and their seconds east of UTC today."""

    offset: int
    saving: int
    names: list[str]  # of standard time, in full and in short, and then of daylight time
    zones: list[str]


@cache
def _namings() -> list[_Naming]:
    """A name that several share is read as the first one's, unless it is the session's own."""
    return [_Naming(*row) for row in json.loads(resources.files(__package__).joinpath("zone_names.json").read_bytes())]


def _namings_of(zone: tzinfo | None) -> list[_Naming]:
    """One, or none for a zone that is only an offset."""
    name = str(zone)
    return [naming for naming in _namings() if name in naming.zones]


def zone_text(field: Field, time: datetime) -> str:
    offset = time.utcoffset() or timedelta()
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    signed = f"{'-' if offset < timedelta() else '+'}{hours:02}"
    if field.letter == "Z":
        return f"{signed}{minutes:02}"
    if field.letter == "X":
        return signed + ["", f"{minutes:02}", f":{minutes:02}"][field.width - 1] if offset else "Z"
    for naming in _namings_of(time.tzinfo):
        # To zoneinfo, Ireland's summer is its standard time.
        is_daylight = (time.dst() or timedelta()) > timedelta() or (
            naming.saving > 0 and offset.total_seconds() == naming.offset + naming.saving
        )
        return naming.names[2 * is_daylight + (field.width < 4)]
    return f"GMT{signed}:{minutes:02}"


def zone_regex(field: Field) -> str:
    if field.letter == "X":
        return f"Z|{_HOURS}{['', _MINUTES, ':' + _MINUTES][field.width - 1]}"
    names = "|".join(dict.fromkeys(rf"\Q{name}\E" for naming in _namings() for name in naming.names))
    return rf"{_HOURS}{_MINUTES}|(?i:GMT[+-](?:[01]?\d|2[0-3]):{_MINUTES}|{names})"


def zone_offset(text: str, own: tzinfo) -> int:
    """The seconds east of UTC that a match of `zone_regex` stands for."""
    if signed := _SIGNED.fullmatch(text):
        return int(signed[1] + "60") * (60 * int(signed[2]) + int(signed[3] or 0))
    for naming in (*_namings_of(own), *_namings()):
        for place, name in enumerate(naming.names):
            if name.upper() == text.upper():
                return naming.offset + naming.saving * (place >= 2)
    return 0
