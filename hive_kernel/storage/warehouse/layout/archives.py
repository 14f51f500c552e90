"""Archived partitions, whose files are in a `data.har` in their own directory or in one above it.

Such a partition's record keeps its old location. Its properties say how many partition columns name the archive.

The format is Hadoop's archive, version 3: the files end to end in `part-0`, and an index of where each starts. A line
of `_index` is `NAME file PART START LENGTH FACTS` or `NAME dir FACTS 0 0 CHILD ...`, in the order of the names' hashes.
Each word is URL-encoded. `_masterindex` gives the version, and the index's range of hashes and bytes.
"""

from __future__ import annotations

import os
import shutil
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import BinaryIO
from urllib.parse import quote_plus, unquote_plus

from hive_kernel.core.errors import ExecutionError, HiveError
from hive_kernel.core.users import current_user
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.metastore.partitions import partition_clause, partition_name
from hive_kernel.storage.warehouse.locations import child, is_local, parent, uri_of

ARCHIVE = "data.har"
_IS_ARCHIVED, _LEVEL = "is_archived", "archiving_level"

_PART = "part-0"
_COPY_BYTES = 1 << 20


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
            unpack(archive, folder := Path(mkdtemp(dir=self._home.name)))
            self._folders[version] = folder
        return os.fspath(self._folders[version]) + _path_in_archive(partition)

    def clear(self) -> None:
        if self._home:
            self._home.cleanup()
        self._home, self._folders = None, {}


def archived_values(partition: Partition) -> tuple[str, ...]:
    """The partition values that name its archive. Empty if it is not archived."""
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
    """The partition's directory, or the archive that replaced it."""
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


def pack(source: Path, archive: Path) -> None:
    """Fill an empty directory with the archive of another."""
    with (archive / _PART).open("xb") as part:
        lines = sorted(_pack_entry(source, "/", part))
    index = "".join(f"{' '.join(words)} \n" for _, words in lines).encode()
    (archive / "_index").write_bytes(index)
    (archive / "_masterindex").write_bytes(f"3 \n0 {lines[-1][0]} 0 {len(index)} \n".encode())


def unpack(archive: Path, target: Path) -> None:
    """Fill an empty directory with what an archive holds."""
    try:
        for line in (archive / "_index").read_text("ascii").splitlines():
            name, kind, part, start, length, *rest = map(_decoded, line.split())
            path = _inside(target, name)
            (path if kind == "dir" else path.parent).mkdir(parents=True, exist_ok=True)
            if kind != "dir":
                _extract(_inside(archive, part), int(start), int(length), path)
                os.utime(path, ns=(modified := int(rest[0].split()[0]) * 10**6, modified))
    except (ValueError, IndexError, OverflowError) as error:
        raise ExecutionError(f"The archive {archive} is damaged: {error}") from None


def _path_in_archive(partition: Partition) -> str:
    return partition.location.removeprefix(directory_at(partition, len(archived_values(partition))).rstrip("/"))


def _pack_entry(path: Path, name: str, part: BinaryIO) -> Iterator[tuple[int, list[str]]]:
    """Append each file to the part, and give each line of the index with its hash."""
    status = path.stat()
    facts = f"{status.st_mtime_ns // 10**6} {status.st_mode & 0o777} {_encoded(current_user())} supergroup"
    if path.is_dir():
        children = sorted(entry.name for entry in path.iterdir())
        words = [name, "dir", facts, "0", "0", *children]
        for entry in children:
            yield from _pack_entry(path / entry, f"{name.rstrip('/')}/{entry}", part)
    elif path.is_file():
        start = part.tell()
        with path.open("rb") as stream:
            shutil.copyfileobj(stream, part)
        words = [name, "file", _PART, str(start), str(part.tell() - start), facts]
    else:
        raise OSError(0, "Not a file that can be archived", str(path))
    yield _hash(name), [*map(_encoded, words)]


def _extract(part: Path, start: int, length: int, target: Path) -> None:
    with part.open("rb") as source, target.open("xb") as stream:
        source.seek(start)
        while (left := length - stream.tell()) > 0:
            if not stream.write(source.read(min(left, _COPY_BYTES))):
                raise ValueError(f"{part.name} ends before {target.name} does")


def _inside(folder: Path, name: str) -> Path:
    path = Path(os.path.normpath(folder / name.lstrip("/")))
    if not path.is_relative_to(os.path.normpath(folder)):
        raise ValueError(f"the name {name!r} leads out of it")
    return path


def _hash(name: str) -> int:
    """Java's `String.hashCode`, without the sign bit."""
    units = struct.iter_unpack(">H", name.encode("utf-16-be", "surrogatepass"))
    return reduce(lambda total, unit: (31 * total + unit[0]) & 0x7FFFFFFF, units, 0)


def _encoded(word: str) -> str:
    return quote_plus(word, errors="surrogateescape")


def _decoded(word: str) -> str:
    return unquote_plus(word, errors="surrogateescape")
