"""Archived partitions, whose files are in a `data.har` in their own directory or in one above it.

Such a partition's record keeps its old location, and says in its properties how many columns name the archive.
"""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Partition, Table
from hive_kernel.metastore.partitions import partition_clause, partition_name
from hive_kernel.warehouse import har
from hive_kernel.warehouse.locations import child, is_local, parent, uri_of

ARCHIVE = "data.har"
_IS_ARCHIVED, _LEVEL = "is_archived", "archiving_level"


def archived_values(partition: Partition) -> tuple[str, ...]:
    """The values that name its archive. None at all if it has none."""
    return partition.values[: int(partition.properties.get(_LEVEL, 0))]


def with_archive(partition: Partition, level: int) -> Partition:
    return replace(partition, properties={**partition.properties, _IS_ARCHIVED: "true", _LEVEL: str(level)})


def without_archive(partition: Partition) -> Partition:
    kept = {key: value for key, value in partition.properties.items() if key not in (_IS_ARCHIVED, _LEVEL)}
    return replace(partition, properties=kept)


def directory_at(partition: Partition, level: int) -> str:
    """The directory that the first `level` of its values name."""
    location = partition.location
    for _ in partition.values[level:]:
        location = parent(location)
    return location


def stored_location(partition: Partition) -> str:
    """Its directory, or the archive that has taken that one's place."""
    level = len(archived_values(partition))
    return child(directory_at(partition, level), ARCHIVE) if level else partition.location


def as_shown(partition: Partition) -> Partition:
    """The record as Hive has it, whose location is inside the archive."""
    if not archived_values(partition):
        return partition
    archive = uri_of(stored_location(partition))
    uri = "har://" + (
        "file-localhost" + archive.removeprefix("file:") if is_local(archive) else archive.replace("://", "-", 1)
    )
    properties = {**partition.properties, "original_location": uri_of(partition.location)}
    return replace(partition, location=uri + _path_in_archive(partition), properties=properties)


def archive_conflict(table: Table, values: tuple[str, ...], action: str) -> HiveError:
    hint = f"ALTER TABLE {table.quoted_name} UNARCHIVE {partition_clause(table, values)};"
    return HiveError(f"{action} conflict with existing archive: {partition_name(table, values)}", hint=hint)


class UnpackedArchives:
    """Copies of archives' files in the system's temporary folder, since each format reads a file of its own."""

    def __init__(self) -> None:
        self._home: TemporaryDirectory[str] | None = None
        self._folders: dict[tuple[object, ...], Path] = {}

    def folder_of(self, partition: Partition, archive: Path) -> str:
        statuses = (path.stat() for path in sorted(archive.iterdir()))
        version = (archive, *((each.st_ino, each.st_size, each.st_ctime_ns) for each in statuses))
        if version not in self._folders:
            self._home = self._home or TemporaryDirectory(prefix="hive-kernel-")
            har.unpack(archive, folder := Path(mkdtemp(dir=self._home.name)))
            self._folders[version] = folder
        return os.fspath(self._folders[version]) + _path_in_archive(partition)

    def clear(self) -> None:
        if self._home:
            self._home.cleanup()
        self._home, self._folders = None, {}


def _path_in_archive(partition: Partition) -> str:
    return partition.location.removeprefix(directory_at(partition, len(archived_values(partition))).rstrip("/"))
