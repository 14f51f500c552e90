"""Who owns what a session creates."""

from __future__ import annotations

import getpass
from functools import cache


@cache
def current_user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container may run as a user who has no name
        return "hive"
