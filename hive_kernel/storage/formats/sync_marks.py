"""Cutting SequenceFiles, RCFiles and Avro files at their sync marks.

Each has a header that ends in sixteen random bytes, which come again between records. So the header and the
bytes between any two marks are a whole file.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from hive_kernel.storage.formats.base import Split, split_count
from hive_kernel.storage.formats.failures import DamageError

SYNC_BYTES = 16
PIECE_BYTES = 2**24

_WINDOW = 2**20


def splits_between_marks(path: Path, header_length: Callable[[bytes], int], cut_from_mark: int) -> list[Split]:
    """Pieces that start `cut_from_mark` bytes from the start of a mark."""
    if (size := path.stat().st_size) <= PIECE_BYTES:
        return [Split(path)]
    with path.open("rb") as stream:
        head = stream.read(_WINDOW)
        try:
            cuts = [header_length(head)]
        except DamageError:  # Reading it whole will say what is wrong, unless the header is only long.
            return [Split(path)]
        mark = head[cuts[0] - SYNC_BYTES : cuts[0]]
        count = split_count(size, PIECE_BYTES)
        for least in range(size // count, size - count, size // count):
            if least > cuts[-1] + SYNC_BYTES and (found := _find(stream, mark, least)) is not None:
                cuts.append(found + cut_from_mark)
    return [Split(path, (cuts[0], *part)) for part in pairwise([*cuts, size])]


def header_and_rest(piece: Split) -> tuple[bytes, bytes, int]:
    """The file's header, unless the piece has it; the piece's bytes; and where in the file these start."""
    if not isinstance(piece.part, tuple):
        return b"", piece.path.read_bytes(), 0
    header_length, start, stop = piece.part
    with piece.path.open("rb") as stream:
        header = stream.read(header_length)
        stream.seek(start)
        return header, stream.read(stop - start), start


def _find(stream: BinaryIO, mark: bytes, start: int) -> int | None:
    while True:
        stream.seek(start)
        if (at := (window := stream.read(_WINDOW)).find(mark)) >= 0:
            return start + at
        if len(window) < _WINDOW:
            return None
        start += _WINDOW - len(mark)
