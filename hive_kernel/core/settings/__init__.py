"""A session's settings: Hive's own, and ours under `hive_kernel.`."""

from __future__ import annotations

import copy
import re
import time
from collections.abc import Mapping
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings.catalog import VERSION, ZONE, catalog
from hive_kernel.core.versions import Difference, Version

_OFFSET = re.compile(r"(?:GMT|UTC)?([+-])(0?\d|1[0-8])(?::([0-5]\d))?", re.ASCII)


def _system_zone() -> tzinfo:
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


class Settings:
    """The values that differ from the defaults, in front of those. Old and new names are one setting."""

    def __init__(self, version: Version = Version.V2) -> None:
        self._default_version = version
        self._own_defaults: Mapping[str, str] = {}
        self._changed: dict[str, str] = {}
        self._granted: tuple[Difference, ...] = ()
        self._system_zone = _system_zone()
        self._select(version)

    def has(self, difference: Difference) -> bool:
        """Whether this rule holds in the chosen Hive."""
        if difference.setting and self.get(difference.setting) is not None:
            return self.flag(difference.setting)
        return self.version in difference.versions or difference in self._granted

    def granting(self, *differences: Difference) -> Settings:
        """A copy in which these rules hold too, for a table that keeps them from another Hive."""
        copied = self.copy()
        copied._granted += differences
        return copied

    def set_default_version(self, version: Version) -> None:
        """Switch to this Hive, and make it the one that RESET goes back to."""
        self._default_version = version
        self.reset(VERSION)

    def set_default(self, name: str, value: str) -> None:
        """Make this the value that RESET goes back to, in every Hive."""
        self._own_defaults = {**self._own_defaults, name: value}
        self._select(self.version)

    def _select(self, version: Version) -> None:
        self.version, self.catalog = version, catalog(version)
        self.defaults, self._renamed = {**self.catalog.defaults, **self._own_defaults}, self.catalog.renamed

    def current_name(self, name: str) -> str:
        return self._renamed.get(name, name)

    def get(self, name: str) -> str | None:
        name = self._renamed.get(name, name)
        return self._changed[name] if name in self._changed else self.defaults.get(name)

    def flag(self, name: str) -> bool:
        """As in Hadoop, a value that is neither true nor false leaves the default in force."""
        value = (self.get(name) or "").lower()
        if value not in ("true", "false"):
            value = self.defaults.get(self.current_name(name), "")
        return value == "true"

    def number(self, name: str) -> int:
        value = self.get(name) or "0"
        try:
            return int(value)
        except ValueError:
            hint = f"It takes a whole number. RESET {name}; puts its default back."
            raise HiveError(f'NumberFormatException For input string: "{value}" in {name}', hint=hint) from None

    def set(self, name: str, value: str) -> None:
        """Set a value unchecked; `settings.checks` has what SET asks first."""
        if name == VERSION:
            self._select(Version.named(value))
            value = self.version.value
        self._changed[self.current_name(name)] = value

    def reset(self, name: str) -> None:
        if name == VERSION:
            self._select(self._default_version)
        self._changed.pop(self.current_name(name), None)

    @property
    def changed(self) -> Mapping[str, str]:
        return self._changed

    def copy(self) -> Settings:
        copied = copy.copy(self)
        copied._changed = dict(self._changed)
        return copied

    @property
    def zone(self) -> tzinfo:
        name = self._changed.get(ZONE, "LOCAL")
        return self._system_zone if name.upper() == "LOCAL" else named_zone(name)
