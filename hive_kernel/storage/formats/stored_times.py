"""How a binary file counts its dates and timestamps. The file says so itself, so every Hive reads it alike."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC
from typing import NamedTuple

from hive_kernel.compute.java.times.calendar import HYBRID, PROLEPTIC, Calendar
from hive_kernel.compute.java.times.rules import calendar_of
from hive_kernel.compute.java.times.zones import Zone, ZoneId, is_utc, zone_named
from hive_kernel.core.context import Context
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.notices import Notice
from hive_kernel.core.versions import TIMESTAMPS_HAVE_NO_ZONE
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.misreads import misread, set_table_properties

# The names that Hive 3.1 and 4 give these in an Avro file's metadata.
WRITER_ZONE, WRITER_PROLEPTIC = "writer.time.zone", "writer.proleptic"


class StoredTimes(NamedTuple):
    zone: Zone  # a timestamp is stored as the instant at which this zone's clocks show it
    calendar: Calendar

    @staticmethod
    def of_file(metadata: Mapping[str, str], context: Context) -> StoredTimes:
        """A file that says nothing is taken for Hive 2.3's. Hive 3.1 names its zone, but not its calendar."""
        zone = zone_named(metadata[WRITER_ZONE]) if WRITER_ZONE in metadata else None
        is_proleptic = metadata.get(WRITER_PROLEPTIC, str(zone is not None)).lower() == "true"
        return StoredTimes(
            context.zone if zone is None else UTC if zone is UTC else ZoneId(zone),
            PROLEPTIC if is_proleptic else HYBRID,
        )


def time_metadata(context: Context) -> dict[str, str]:
    """For a new file. In UTC no hour is missing, and in the proleptic calendar no day."""
    is_proleptic = calendar_of(context.settings) is PROLEPTIC
    if context.settings.has(TIMESTAMPS_HAVE_NO_ZONE):
        return {WRITER_ZONE: "UTC", WRITER_PROLEPTIC: str(is_proleptic).lower()}
    return {WRITER_PROLEPTIC: "true"} if is_proleptic else {}


def unnamed_zone(layout: Layout, context: Context) -> Notice | None:
    """A real Hive 3.1 or 4 writes an RCFile in UTC, and does not say so. Only its table hints at it."""
    is_of_newer_hive = layout.options.get("bucketing_version") == "2" and context.settings.has(TIMESTAMPS_HAVE_NO_ZONE)
    if not is_of_newer_hive or WRITER_ZONE in layout.options or is_utc(context.zone):
        return None
    text = "A file names no zone, so its timestamps were read as Hive 2.3 stores them. If a newer Hive wrote it:"
    return misread(layout, "zone", text, set_table_properties(layout, {WRITER_ZONE: "UTC"}))


def zoned_not_storable() -> UnsupportedError:
    return UnsupportedError(
        "TIMESTAMP WITH LOCAL TIME ZONE cannot be stored in a binary format here",
        hint="Store the table as TEXTFILE, or cast the column to TIMESTAMP.",
    )
