"""SEQUENCEFILE: Hadoop's records of a key, which Hive ignores, and a value, which is a row."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, BINARY
from hive_kernel.formats.base import BLOCK_OFFSET, Batch, FileFormat, Layout, Piece
from hive_kernel.formats.compression import chosen_compression, output_codec
from hive_kernel.formats.failures import DamageError, reading
from hive_kernel.formats.hadoop_files import SYNC_ESCAPE_BYTES, Header
from hive_kernel.formats.serdes.rows import in_chunks, row_serde_of
from hive_kernel.formats.spans import Spans, concatenated, contents_of
from hive_kernel.formats.sync_marks import as_whole_file, pieces_between_marks
from hive_kernel.formats.writables import (
    Reader,
    big_endian,
    big_endian_at,
    packed_vints,
    sized,
    vint,
    vint_sizes,
    vints,
    vints_in,
)

_MAGIC = b"SEQ\x06"
_TEXT, _BYTES = b"org.apache.hadoop.io.Text", b"org.apache.hadoop.io.BytesWritable"
_EMPTY_KEY = bytes(4)
_COMPRESSION_TYPE = "mapreduce.output.fileoutputformat.compress.type"
_LENGTH = struct.Struct(">i")


class SequenceFile(FileFormat):
    def pieces(self, path: Path, layout: Layout) -> Sequence[Piece]:
        return pieces_between_marks(path, _header_length, -SYNC_ESCAPE_BYTES)

    def read(self, piece: Piece, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        with reading(piece.path, "SEQUENCEFILE"):
            data, shift = as_whole_file(piece)
            records, offsets = _records(data)
            batch = row_serde_of(layout).decode(records, layout, names, context)
        extra = {BLOCK_OFFSET: Column.from_numpy(BIGINT, offsets + shift)} if BLOCK_OFFSET in names else {}
        return Batch({**batch.columns, **extra}, batch.length, batch.notices)

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        serde, asked = row_serde_of(layout), context.settings.get(_COMPRESSION_TYPE) or "RECORD"
        kind = chosen_compression(_COMPRESSION_TYPE, asked, {name: name for name in ("NONE", "RECORD", "BLOCK")})
        header = Header(None if kind == "NONE" else output_codec(context.settings), {})
        in_blocks = header.codec is not None and kind == "BLOCK"
        classes = sized(_BYTES) + sized(_BYTES if serde.is_binary else _TEXT)
        stream.write(_MAGIC + classes + bytes([header.codec is not None, in_blocks]) + bytes(header))
        for number, chunk in enumerate(in_chunks(columns)):
            context.stop_if_cancelled()
            rows = serde.encode(layout, chunk, context)
            lengths = pc.binary_length(rows).to_numpy()
            values = concatenated(big_endian(lengths, "i4") if serde.is_binary else vints(lengths), rows)
            stream.write(header.sync_record if in_blocks or number else b"")
            stream.write(_block(values, header) if in_blocks else _plain_records(values, header))


def _header_length(head: bytes) -> int:
    _read_header(reader := Reader(head))
    return reader.at


def _read_header(reader: Reader) -> tuple[Header, bytes, bool]:
    """With the class of the values, and whether they are compressed in blocks."""
    if reader.take(min(len(reader.data), len(_MAGIC))) != _MAGIC:
        raise DamageError("not a SequenceFile")
    _, value_class = reader.sized(), reader.sized()
    if value_class not in (_TEXT, _BYTES):
        raise DamageError(f"its values are {value_class.decode(errors='replace')}, and not Text")
    is_compressed, in_blocks = reader.take(2)
    return Header.read(reader, is_compressed=bool(is_compressed)), value_class, bool(in_blocks)


def _records(data: bytes) -> tuple[Spans, Indices]:
    """Each row's bytes, and where in the file its record or block starts."""
    if not data:
        return Spans.of_lengths(b"", np.zeros(0, np.int64)), np.zeros(0, np.int64)
    reader = Reader(data)
    header, value_class, in_blocks = _read_header(reader)
    values, offsets = _read_blocks(reader, header) if in_blocks else _read_records(reader, header)
    starts = values.starts + (vint_sizes(values.octets, values.starts) if value_class == _TEXT and values.data else 4)
    if (starts > values.ends).any():
        raise DamageError("a record is shorter than its length field")
    # Without the lengths between them, no stray byte can pass for an escape character.
    return Spans.of_array(Spans(values.data, starts, values.ends).to_array()), offsets


def _read_records(reader: Reader, header: Header) -> tuple[Spans, Indices]:
    data, at, places = reader.data, reader.at, []
    unpack, last = _LENGTH.unpack_from, len(data) - 8
    while at <= last:
        if (length := unpack(data, at)[0]) >= 0:
            places.append(at)
            at += 8 + length
        else:
            reader.at = at + 4
            header.pass_sync(reader)
            at = reader.at
    if at != len(data):
        raise DamageError("it ends in the middle of a record")
    # A record is its length and its key's, then the key and the value.
    offsets, octets = np.array(places, np.int64), np.frombuffer(data, np.uint8)
    lengths, key_lengths = big_endian_at(octets, offsets, "u4"), big_endian_at(octets, offsets + 4, "u4")
    if (key_lengths > lengths).any():
        raise DamageError("a record has an impossible length")
    values = Spans(data, offsets + 8 + key_lengths, offsets + 8 + lengths)
    if header.codec:
        values = Spans.of_array(pa.array(map(header.unpacked, values.to_list()), BINARY.arrow))
    return values, offsets


def _read_blocks(reader: Reader, header: Header) -> tuple[Spans, Indices]:
    parts, lengths, offsets = [], [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    while not reader.is_done:
        offset = reader.at
        reader.int32()
        header.pass_sync(reader)
        count = reader.vint()
        _, _, packed_lengths, packed_values = (reader.sized() for _ in range(4))
        parts.append(header.unpacked(packed_values))
        lengths.append(vints_in(header.unpacked(packed_lengths)))
        fits = ((lengths[-1] >= 0) & (lengths[-1] <= len(parts[-1]))).all()
        if not fits or len(lengths[-1]) != count or lengths[-1].sum() != len(parts[-1]):
            raise DamageError("a block's lengths do not match its values")
        offsets.append(np.full(count, offset))
    return Spans.of_lengths(b"".join(parts), np.concatenate(lengths)), np.concatenate(offsets)


def _plain_records(values: pa.Array, header: Header) -> memoryview:
    if header.codec:
        values = pa.array(map(header.packed, values.to_pylist()), BINARY.arrow)
    lengths = big_endian(pc.binary_length(values).to_numpy() + len(_EMPTY_KEY), "i4")
    return contents_of(concatenated(lengths, len(_EMPTY_KEY).to_bytes(4) + _EMPTY_KEY, values))


def _block(values: pa.Array, header: Header) -> bytes:
    count, lengths = len(values), packed_vints(pc.binary_length(values).to_numpy())
    parts = vint(len(_EMPTY_KEY)) * count, _EMPTY_KEY * count, lengths, bytes(contents_of(values))
    return vint(count) + b"".join(sized(header.packed(part)) for part in parts)
