"""Avro's object container file: a header with the schema, then blocks of rows between sync marks."""

from __future__ import annotations

import io
import os
import zlib
from collections.abc import Callable
from itertools import chain, pairwise, repeat
from typing import Any, BinaryIO, NamedTuple

import fastavro
import numpy as np
import pyarrow as pa
from cramjam import DecompressionError
from fastavro.schema import SchemaParseException

from hive_kernel.columns.buffers import bytes_of
from hive_kernel.errors import UnsupportedError
from hive_kernel.formats.avro.encoding import varints
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.sync_marks import SYNC_BYTES

CODECS: dict[str, Callable[[memoryview], bytes | memoryview]] = {
    "null": memoryview,
    "deflate": lambda data: zlib.compress(data, wbits=-zlib.MAX_WBITS),
    "snappy": lambda data: pa.compress(data, "snappy", asbytes=True) + zlib.crc32(data).to_bytes(4),
}
_ROWS_IN_A_BLOCK = 512
_HEADER: Any = {"type": "map", "values": "bytes"}
_LIBRARY_ERRORS = (
    *(ValueError, TypeError, LookupError, EOFError, OverflowError),
    *(SchemaParseException, zlib.error, DecompressionError),
)


class Block(NamedTuple):
    offset: int
    rows: int
    contents: bytes


def write_header(stream: BinaryIO, schema: str, codec: str) -> bytes:
    """Gives the sync mark."""
    stream.write(b"Obj\x01")
    fastavro.schemaless_writer(stream, _HEADER, {"avro.schema": schema.encode(), "avro.codec": codec.encode()})
    stream.write(sync := os.urandom(SYNC_BYTES))
    return sync


def blocks_of(rows: pa.Array, codec: str, sync: bytes) -> bytes:
    (contents, offsets), pack = bytes_of(rows), CODECS[codec]
    firsts = np.append(np.arange(0, len(rows), _ROWS_IN_A_BLOCK), len(rows))
    blocks = [pack(contents.data[start:end]) for start, end in pairwise(offsets[firsts].tolist())]
    counts, lengths = (varints(own).to_pylist() for own in (np.diff(firsts), np.array(list(map(len, blocks)))))
    return b"".join(chain.from_iterable(zip(counts, lengths, blocks, repeat(sync))))


def header_length(head: bytes) -> int:
    try:
        fastavro.block_reader(stream := io.BytesIO(head))
    except _LIBRARY_ERRORS as error:
        raise DamageError(str(error)) from error
    return stream.tell()


def read_blocks(data: bytes) -> tuple[bytes, list[Block]]:
    """The writer's schema, and the blocks unpacked."""
    try:
        file: Any = fastavro.block_reader(io.BytesIO(data))
        _check_codec(file.codec)
        blocks = [Block(block.offset, block.num_records, block.bytes_.getvalue()) for block in file]
    except _LIBRARY_ERRORS as error:
        raise DamageError(str(error)) from error
    if not all(0 <= block.rows <= len(block.contents) for block in blocks):
        raise DamageError("a block has an impossible count of rows")
    return file.metadata["avro.schema"].encode(), blocks


def _check_codec(codec: str) -> None:
    """fastavro needs further packages for some codecs, and reports their absence as it reports damage."""
    try:
        fastavro.writer(io.BytesIO(), "int", [0], codec=codec)
    except ValueError as error:
        raise UnsupportedError(f"Avro's {codec} codec is not available: {error}") from error


def rows_of(block: Block, as_array: Any) -> list[Any]:
    """With their count before them and a zero after, a block's rows are one array, which one call decodes."""
    framed = io.BytesIO()
    fastavro.schemaless_writer(framed, "long", block.rows)
    framed.writelines([block.contents, b"\0"])
    framed.seek(0)
    try:
        rows: Any = fastavro.schemaless_reader(framed, as_array, handle_unicode_errors="replace")
    except _LIBRARY_ERRORS as error:
        raise DamageError(str(error)) from error
    if len(rows) != block.rows:
        raise DamageError("a block has more rows than it says")
    return list(rows)
