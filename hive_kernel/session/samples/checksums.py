"""Telling whether a sample table's files are still those that were made, also in a copy of the warehouse."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from hive_kernel.storage.warehouse import DataFile


def checksum_of(files: Sequence[DataFile]) -> str:
    return f"{_of_times(files)}:{_of_contents(files)}"


def has_checksum(files: Sequence[DataFile], checksum: str) -> bool:
    """The files are read only if their times have changed."""
    times, _, contents = checksum.partition(":")
    return times == _of_times(files) or contents == _of_contents(files)


def _of_times(files: Sequence[DataFile]) -> str:
    return _crc([(file.location, file.version[:2]) for file in files])


def _of_contents(files: Sequence[DataFile]) -> str:
    return _crc([(file.location, zlib.crc32(file.contents())) for file in files])


def _crc(facts: object) -> str:
    return f"{zlib.crc32(repr(facts).encode()):08x}"
