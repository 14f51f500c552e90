"""Splitting and joining SequenceFiles, RCFiles and Avro files at their sync markers.

Each has a header that ends in sixteen random bytes, which are repeated between records. So the header and the bytes
between any two markers are a valid file.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from hive_kernel.storage.formats.base import Split, drained, split_count
from hive_kernel.storage.formats.errors import DamageError

SYNC_BYTES = 16
SPLIT_BYTES = 2**24

_WINDOW = 2**20


def splits_between_markers(path: Path, header_length: Callable[[bytes], int], marker_offset: int) -> list[Split]:
    """Splits that start `marker_offset` bytes from the start of a marker."""
    if (size := path.stat().st_size) <= SPLIT_BYTES:
        return [Split(path)]
    with path.open("rb") as stream:
        head = stream.read(_WINDOW)
        try:
            cuts = [header_length(head)]
        except DamageError:  # Reading it whole will say what is wrong, unless the header is only long.
            return [Split(path)]
        marker = head[cuts[0] - SYNC_BYTES : cuts[0]]
        count = split_count(size, SPLIT_BYTES)
        for earliest in range(size // count, size - count, size // count):
            if earliest > cuts[-1] + SYNC_BYTES and (found := _find(stream, marker, earliest)) is not None:
                cuts.append(found + marker_offset)
    return [Split(path, (cuts[0], *part)) for part in pairwise([*cuts, size])]


def header_and_rest(split: Split) -> tuple[bytes, bytes, int]:
    """The file's header, unless the split includes it; the split's bytes; and their offset in the file."""
    if not isinstance(split.part, tuple):
        return b"", split.path.read_bytes(), 0
    header_length, start, stop = split.part
    with split.path.open("rb") as stream:
        header = stream.read(header_length)
        stream.seek(start)
        return header, stream.read(stop - start), start


def joined(
    pieces: Sequence[Path], header_length: Callable[[bytes], int], escape: bytes | None = None
) -> Iterator[bytes]:
    """The first piece, then the records of the others with its marker in place of theirs.

    `escape` is for a format whose records need not have a marker between them. It comes before each that is added.
    """
    yield (first := drained(pieces[0]))
    marker = first[: header_length(first)][-SYNC_BYTES:]
    for data in map(drained, pieces[1:]):
        start = header_length(data)
        records = data[start:].replace(data[start - SYNC_BYTES : start], marker)
        if escape and not records.startswith(escape):
            yield escape + marker
        yield records


def _find(stream: BinaryIO, marker: bytes, start: int) -> int | None:
    while True:
        stream.seek(start)
        if (at := (window := stream.read(_WINDOW)).find(marker)) >= 0:
            return start + at
        if len(window) < _WINDOW:
            return None
        start += _WINDOW - len(marker)
