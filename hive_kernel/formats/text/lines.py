"""Finding the lines of a text file. One ends at LF, CRLF or CR, and the last needs no end."""

from __future__ import annotations

from codecs import BOM_UTF8
from os import SEEK_END
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hive_kernel.columns.marks import Marks
from hive_kernel.formats.spans import Spans

_LF, _CR = ord("\n"), ord("\r")


def lines_of(data: bytes, *, starts_file: bool = False) -> Spans:
    octets = np.frombuffer(data, np.uint8)
    ends = breaks = Marks.of(b"\n", octets).positions
    if _CR in data:
        returns = Marks.of(b"\r", octets).positions
        if len(alone := returns[octets.take(returns + 1, mode="clip") != _LF]):
            breaks = np.sort(np.concatenate([breaks, alone]))
        ends = breaks - ((octets[breaks] == _LF) & (octets.take(breaks - 1, mode="clip") == _CR))
    first = len(BOM_UTF8) if starts_file and data.startswith(BOM_UTF8) else 0
    starts = np.concatenate([[first], breaks + 1])
    if starts[-1] == len(data):
        return Spans(data, starts[:-1], ends)
    return Spans(data, starts, np.append(ends, len(data)))


def read_lines_between(stream: BinaryIO, start: int, stop: int) -> tuple[int, bytes]:
    """The whole lines that start in this range of bytes, and where the first of them starts."""
    start, stop = _next_line(stream, start), _next_line(stream, stop)
    stream.seek(start)
    return start, stream.read(stop - start)


def fewest_lines_at_an_end(path: Path, size: int) -> int:
    """How many end in a file's first so many bytes, or in its last."""
    with path.open("rb") as stream:
        first = stream.read(size).count(b"\n")
        stream.seek(-size, SEEK_END)
        return min(first, stream.read().count(b"\n"))


def _next_line(stream: BinaryIO, offset: int) -> int:
    if offset == 0:
        return 0
    return stream.seek(offset - 1) + len(stream.readline())
