"""Reading a compressed text file one split at a time, though it can be unpacked only from its start.

A split has the lines that end in what a range of the file's bytes unpacks to, so splits are known before any is read.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.memory import evictable, reserve
from hive_kernel.core.threads import THREADS
from hive_kernel.storage.formats.base import Split, split_count
from hive_kernel.storage.formats.compression import Codec, require_unpackable
from hive_kernel.storage.formats.errors import reading

# So many bytes at a time are unpacked to find how much the file shrank. Few text files shrink more than a hundredfold.
_TRIAL_BYTES = 2**14
_TRIAL_SHARE = 1 / 256  # of a split
_USUAL_MAX_RATIO = 100


class Lines(NamedTuple):
    offset: int  # in the unpacked file
    data: bytes
    ends_file: bool


@dataclass(frozen=True)
class CompressedSplit(Split):
    number: int = field(kw_only=True)
    cursor: Cursor = field(kw_only=True, compare=False)


def compressed_splits(path: Path, codec: Codec, split_bytes: int, header: int, footer: int) -> list[Split]:
    """Splits that unpack to about `split_bytes`. The first has all the header's lines, and the last the footer's."""
    size = path.stat().st_size
    if size * _USUAL_MAX_RATIO <= split_bytes:
        return [Split(path)]
    decompressor, unpacked = codec.decompressor(), 0
    with reading(path, f"a {codec.suffix} file"), path.open("rb") as stream:
        while unpacked < split_bytes * _TRIAL_SHARE and (compressed := stream.read(_TRIAL_BYTES)):
            unpacked += len(decompressor.feed(compressed, is_last=False))
        count = min(split_count(size * max(unpacked, stream.tell()) // stream.tell(), split_bytes), size)
    if count == 1:
        return [Split(path)]
    cursor = Cursor(path, codec, [size * cut // count for cut in range(count + 1)], header, footer)
    return [CompressedSplit(path, number=number, cursor=cursor) for number in range(count)]


class Cursor:
    """A place in the file, which its splits share. They can be read in any order, but only forwards is quick."""

    def __init__(self, path: Path, codec: Codec, cuts: list[int], header: int, footer: int) -> None:
        self._path, self._codec, self._cuts, self._header, self._footer = path, codec, cuts, header, footer
        self._lock = threading.Lock()
        self._passed: dict[int, Lines] = {}  # for a thread that another has overtaken
        self._rewind()
        evictable.add(self)

    def read(self, number: int) -> Lines:
        with self._lock, reading(self._path, f"a {self._codec.suffix} file"):
            if lines := self._passed.pop(number, None):
                return lines
            if number < self._next:
                self._rewind()
            self._passed = {at: own for at, own in self._passed.copy().items() if number - THREADS < at < number}
            try:
                while (at := self._next) < number:
                    passed = self._advance()
                    if at > number - THREADS:
                        self._passed[at] = passed
                return self._advance()
            except BaseException:  # The decompressor may be anywhere.
                self._rewind()
                raise

    def clear(self) -> None:
        self._passed = {}

    def _rewind(self) -> None:
        self._decompressor, self._next, self._offset = self._codec.decompressor(), 0, 0
        self._rest: list[bytes] = []  # unpacked, and for a later split

    def _advance(self) -> Lines:
        check_cancelled()
        start, stop = self._cuts[self._next : self._next + 2]
        offset, is_last = self._offset, stop == self._cuts[-1]
        with self._path.open("rb") as stream:
            stream.seek(start)
            self._rest.append(self._decompressor.feed(stream.read(stop - start), is_last=is_last))
        self._next += 1
        require_unpackable(size := sum(map(len, self._rest)))
        if not is_last and b"\n" not in self._rest[-1]:
            return Lines(offset, b"", False)
        with reserve(2 * size):
            data = b"".join(self._rest)
            end = len(data) if is_last else self._end_of_rows(data)
            self._rest, self._offset = [data[end:]], offset + end
            return Lines(offset, data[:end], is_last)

    def _end_of_rows(self, data: bytes) -> int:
        """After the last whole line that cannot be in the footer, provided that the header is before it."""
        end = len(data)
        for _ in range(self._footer + 1):
            if (end := data.rfind(b"\n", 0, end)) < 0:
                return 0
        is_in_header = self._header and not self._offset and data.count(b"\n", 0, end) < self._header
        return 0 if is_in_header else end + 1
