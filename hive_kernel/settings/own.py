"""The settings that are ours and not Hive's."""

from __future__ import annotations

from typing import NamedTuple


class OwnSetting(NamedTuple):
    default: str
    type: str  # INT, LONG, FLOAT, BOOLEAN or STRING
    description: str


OWN_SETTINGS = {
    "hive_kernel.remote.max.rows": OwnSetting(
        "100000", "INT", "The most rows of a query that are fetched from a server, or 0 for all."
    ),
    "hive_kernel.samples.scale": OwnSetting(
        "1", "INT", "How many times their usual size the large sample tables are, from 1 to 1000."
    ),
    "hive_kernel.notices": OwnSetting(
        "true", "BOOLEAN", "Whether a result carries notices that explain why it may surprise."
    ),
}
