"""Time zones by the names that a setting may give them."""

from __future__ import annotations

import re
import time
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from hive_kernel.errors import HiveError

_OFFSET = re.compile(r"(?:GMT|UTC)?([+-])(0?\d|1[0-8])(?::([0-5]\d))?", re.ASCII)


def system_zone() -> tzinfo:
    try:
        return tzlocal.reload_localzone()
    except (ZoneInfoNotFoundError, ValueError, OSError):  # TZ may be a rule, such as CST-8, and not a name.
        return timezone(timedelta(seconds=time.localtime().tm_gmtoff))


def named_zone(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(name):
        distance = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-distance if offset[1] == "-" else distance)
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        hint = "Name a zone such as Asia/Shanghai, UTC or GMT+8, or LOCAL for the system's."
        raise HiveError(f"Invalid time zone displacement value: {name}", hint=hint) from None
