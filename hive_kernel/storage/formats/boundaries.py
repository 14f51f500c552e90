"""Which of Hadoop's input splits reads a row, when a file is cut at any byte.

A reader can start only at the boundary of a unit: a line, the records after a sync marker, a bzip2 block, a stripe or
a row group. So each unit has one deciding byte, and goes whole to the split that holds that byte.
"""

from __future__ import annotations

import bz2
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.errors import HiveError
from hive_kernel.storage.formats.compression import is_compressed
from hive_kernel.storage.formats.errors import reading
from hive_kernel.storage.formats.storage import AVRO, ORC, PARQUET, RCFILE, SEQUENCEFILE
from hive_kernel.storage.formats.sync_markers import SYNC_BYTES

_BZIP2_SUFFIX = ".bz2"
_BZIP2_BLOCK_MAGIC = 0x314159265359
_MAGIC_BYTES = 6
_MAX_HEADER_BYTES = 2**20


def is_splittable(filename: str) -> bool:
    """Of Hadoop's codecs, only bzip2 marks places where a reader can start."""
    return filename.endswith(_BZIP2_SUFFIX) or not is_compressed(filename)


def deciding_bytes(path: Path, input_format: str, offsets: Indices) -> Indices:
    """For the rows at these BLOCK__OFFSET__INSIDE__FILE."""
    match input_format:
        case ORC.input_format | PARQUET.input_format:
            return offsets
        case AVRO.input_format:
            return offsets - SYNC_BYTES
        case SEQUENCEFILE.input_format | RCFILE.input_format:
            units = _synced_records(path, input_format)
        case _:
            # A reader finishes the line that it is in, and also takes one that starts just where its split ends.
            offsets = np.maximum(offsets - 1, 0)
            if path.suffix != _BZIP2_SUFFIX:
                return offsets
            units = _bzip2_blocks(path)
    starts, deciding = np.array(sorted({0: 0, **dict(units)}.items())).T
    found: Indices = deciding[np.searchsorted(starts, offsets, "right") - 1]
    return found


def stripes_of(path: Path) -> list[tuple[range, int]]:
    """The bytes of each of an ORC file's stripes, and how many rows it has.

    A damaged file has none: that stops a statement only once its rows are read.
    """
    from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS
    from hive_kernel.storage.formats.orc.footers import File, check_ending

    with suppress(HiveError), reading(path, "ORC", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
        check_ending(source)
        file = File(source)
        return [(span, file.extent(number)[1]) for number, span in enumerate(file.stripe_ranges())]
    return []


# Each of these gives the first row offset of every unit, and its deciding byte.


def _synced_records(path: Path, input_format: str) -> Iterator[tuple[int, int]]:
    from hive_kernel.storage.formats.hadoop import header_of

    with _mapped(path) as data:
        header = header_of(data[:_MAX_HEADER_BYTES], is_rcfile=input_format == RCFILE.input_format)
        yield from ((at, at) for at in _find_all(header.sync_record, data))


def _bzip2_blocks(path: Path) -> Iterator[tuple[int, int]]:
    """A block starts at any bit, so its magic number is looked for in each of eight alignments."""
    with _mapped(path) as data:
        starts = []
        for shift in range(8):
            pattern = (_BZIP2_BLOCK_MAGIC << 8 - shift).to_bytes(_MAGIC_BYTES + 1)
            for at in _find_all(pattern[1:_MAGIC_BYTES], data):
                if int.from_bytes(data[at - 1 : at + _MAGIC_BYTES]) >> 8 - shift & 2**48 - 1 == _BZIP2_BLOCK_MAGIC:
                    starts.append(at - 1)
        decompressor, fed, size = bz2.BZ2Decompressor(), 0, 0
        for start in sorted(starts):
            rest, fed = data[fed : start + 1], start + 1
            while (part := decompressor.decompress(rest)) or decompressor.eof:
                size, rest = size + len(part), decompressor.unused_data.lstrip(b"\0")
                if decompressor.eof:  # Another stream follows.
                    decompressor = bz2.BZ2Decompressor()
            yield size, start


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def _find_all(pattern: bytes, data: mmap.mmap) -> list[int]:
    return [match.start() for match in re.finditer(re.escape(pattern), data)]
