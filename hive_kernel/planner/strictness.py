"""What Hive's strict mode refuses."""

from __future__ import annotations

from enum import Enum

from hive_kernel.errors import HiveError
from hive_kernel.settings import Settings


class Check(Enum):
    """The setting that turns a check on, what it disables, and the way round."""

    ORDER = "large.query", "Order by-s without limit", "Add a LIMIT."
    PARTITIONS = (
        "large.query",
        "Queries against partitioned tables without a partition filter",
        "Filter on a partition column in WHERE.",
    )
    PRODUCT = "cartesian.product", "Cartesian products", "Join ON an equality between the two sides."
    TYPES = "type.safety", "Unsafe compares between different types", "Cast one side to the other's type."

    def refuse_if_on(self, settings: Settings, detail: str = "") -> None:
        suffix, subject, hint = self.value
        setting, mode = f"hive.strict.checks.{suffix}", (settings.get("hive.mapred.mode") or "").lower()
        if mode != "nonstrict" if mode else settings.flag(setting):
            off = "hive.mapred.mode=nonstrict" if mode else f"{setting}=false"
            raise HiveError(f"{subject} are disabled for safety reasons.{detail}", hint=f"{hint} Or SET {off};")
