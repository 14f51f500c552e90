"""A session's settings: Hive's own, and ours under `hive_kernel.`."""

from __future__ import annotations

import json
from functools import cache
from importlib import resources
from zoneinfo import ZoneInfo

import tzlocal


@cache
def _defaults() -> dict[str, str]:
    defaults: dict[str, str] = json.loads(
        resources.files(__name__).joinpath("hive_defaults.json").read_bytes()
    )
    return defaults


class Settings:
    def __init__(self) -> None:
        self._changed: dict[str, str] = {}
        tzlocal.reload_localzone()
        self._system_zone = ZoneInfo(tzlocal.get_localzone_name())

    def get(self, name: str) -> str | None:
        return self._changed.get(name, _defaults().get(name))

    def flag(self, name: str) -> bool:
        return (self.get(name) or "").lower() == "true"

    def number(self, name: str) -> int:
        return int(self.get(name) or 0)

    def set(self, name: str, value: str) -> None:
        self._changed[name] = value

    def copy(self) -> Settings:
        twin = Settings()
        twin._changed = dict(self._changed)
        return twin

    @property
    def zone(self) -> ZoneInfo:
        name = self.get("hive.local.time.zone")
        return self._system_zone if name in (None, "LOCAL") else ZoneInfo(str(name))
