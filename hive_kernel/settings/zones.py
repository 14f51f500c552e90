"""Time zones by the names that a setting may give them."""

from __future__ import annotations

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from hive_kernel.errors import HiveError

_WHOLE_HOURS = re.compile(r"(?:GMT|UTC)?([+-]\d\d?)(?::00)?")


def system_zone() -> ZoneInfo:
    tzlocal.reload_localzone()
    return ZoneInfo(tzlocal.get_localzone_name())


def named_zone(name: str) -> ZoneInfo:
    # The tz database gives its fixed zones the opposite sign from Java's.
    offset = _WHOLE_HOURS.fullmatch(name)
    try:
        return ZoneInfo(f"Etc/GMT{-int(offset[1]):+}" if offset else name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        hint = "Name a zone such as Asia/Shanghai, UTC or GMT+8, or LOCAL for the system's."
        raise HiveError(f"Invalid time zone displacement value: {name}", hint=hint) from None
