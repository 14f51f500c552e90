"""Avro's object container file: a header with the schema, then blocks of rows between sync marks."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from typing import Any, BinaryIO

import fastavro
import pyarrow as pa

from hive_kernel.formats.hadoop_files import OUR_SYNC

CODECS: dict[str, Callable[[bytes], bytes]] = {
    "null": bytes,
    "deflate": lambda data: zlib.compress(data, wbits=-zlib.MAX_WBITS),
    "snappy": lambda data: pa.compress(data, "snappy", asbytes=True) + zlib.crc32(data).to_bytes(4),
}
_HEADER: Any = {"type": "map", "values": "bytes"}


def write_header(stream: BinaryIO, schema: str, codec: str) -> None:
    stream.write(b"Obj\x01")
    fastavro.schemaless_writer(
        stream, _HEADER, {"avro.schema": schema.encode(), "avro.codec": codec.encode()}
    )
    stream.write(OUR_SYNC)


def write_block(stream: BinaryIO, count: int, rows: bytes, codec: str) -> None:
    fastavro.schemaless_writer(stream, "long", count)
    fastavro.schemaless_writer(stream, "bytes", CODECS[codec](rows))
    stream.write(OUR_SYNC)
