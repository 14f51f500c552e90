"""SEQUENCEFILE: Hadoop's records of a key, which Hive ignores, and a value, which is a row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from hive_kernel.columns.buffers import strings_of
from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.vint import vint
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY
from hive_kernel.errors import UnsupportedError
from hive_kernel.formats.base import BLOCK_OFFSET, Batch, FileFormat, Layout, Piece
from hive_kernel.formats.big_endian import big_endian
from hive_kernel.formats.binaries import concatenated, contents_of, lengths_of
from hive_kernel.formats.chunks import in_chunks
from hive_kernel.formats.compression import chosen_compression, output_codec
from hive_kernel.formats.encodings import encoding_of, from_utf8, to_utf8
from hive_kernel.formats.failures import DamageError, reading
from hive_kernel.formats.hadoop.header import Header, pieces_of
from hive_kernel.formats.hadoop.record_places import KEY_START, record_places
from hive_kernel.formats.hadoop.writables import Reader, packed_vints, sized, vint_sizes, vints, vints_in
from hive_kernel.formats.serdes.rows import row_serde_of
from hive_kernel.formats.spans import Spans
from hive_kernel.formats.sync_marks import header_and_rest

_MAGIC = b"SEQ\x06"
_TEXT, _BYTES = b"org.apache.hadoop.io.Text", b"org.apache.hadoop.io.BytesWritable"
_EMPTY_KEY = bytes(4)
_COMPRESSION_TYPE = "mapreduce.output.fileoutputformat.compress.type"


class SequenceFile(FileFormat):
    def pieces(self, path: Path, layout: Layout) -> Sequence[Piece]:
        return pieces_of(path, _read_header)

    def read(self, piece: Piece, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        with reading(piece.path, "SEQUENCEFILE"):
            head, data, start = header_and_rest(piece)
            records, offsets = _records(head, data)
            serde = row_serde_of(layout)
            if not serde.is_binary and (encoding := encoding_of(layout)):
                records = Spans.of_array(_each(partial(to_utf8, encoding=encoding), records.to_list()))
            if not serde.overlooks_gaps(layout):
                records = records.as_lines()
            batch = serde.decode(records, layout, names, context)
        return batch.with_offsets(offsets + start) if BLOCK_OFFSET in names else batch

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        serde, asked = row_serde_of(layout), context.settings.get(_COMPRESSION_TYPE) or "RECORD"
        kind = chosen_compression(_COMPRESSION_TYPE, asked, {name: name for name in ("NONE", "RECORD", "BLOCK")})
        header = Header(None if kind == "NONE" else output_codec(context.settings), {})
        in_blocks = header.codec is not None and kind == "BLOCK"
        classes = sized(_BYTES) + sized(_BYTES if serde.is_binary else _TEXT)
        stream.write(_MAGIC + classes + bytes([header.codec is not None, in_blocks]) + bytes(header))

        def encode(chunk: Sequence[Column]) -> bytes | memoryview:
            rows = serde.encode(layout, chunk, context)
            if not serde.is_binary and (encoding := encoding_of(layout)):
                rows = _each(lambda row: b"".join(from_utf8([row], encoding, context)), rows.to_pylist())
            lengths = lengths_of(rows)
            values = big_endian(lengths, "i4") if serde.is_binary else vints(lengths), rows
            return _block(concatenated(*values), header) if in_blocks else _plain_records(values, header)

        for number, records in enumerate(in_chunks(encode, columns)):
            stream.writelines([header.sync_record if in_blocks or number else b"", records])


def _read_header(reader: Reader) -> tuple[Header, bytes, bool]:
    """With the class of the values, and whether they are compressed in blocks."""
    if reader.take(min(len(reader.data), len(_MAGIC))) != _MAGIC:
        raise DamageError("not a SequenceFile")
    _, value_class = reader.sized(), reader.sized()
    if value_class not in (_TEXT, _BYTES):
        raise UnsupportedError(f"its values are {value_class.decode(errors='replace')}, and not Text")
    is_compressed, in_blocks = reader.take(2)
    return Header.read(reader, is_compressed=bool(is_compressed)), value_class, bool(in_blocks)


def _records(head: bytes, data: bytes) -> tuple[Spans, Indices]:
    """Each row's bytes, and where in the file its record or block starts."""
    if not (head or data):
        return Spans.of_lengths(b"", np.zeros(0, np.int64)), np.zeros(0, np.int64)
    reader = Reader(data)
    header, value_class, in_blocks = _read_header(Reader(head) if head else reader)
    values, offsets = _read_blocks(reader, header) if in_blocks else _read_records(reader, header)
    starts = values.starts + (vint_sizes(values.octets, values.starts) if value_class == _TEXT and values.data else 4)
    if (starts > values.ends).any():
        raise DamageError("a record is shorter than its length field")
    return Spans(values.data, starts, values.ends), offsets


def _read_records(reader: Reader, header: Header) -> tuple[Spans, Indices]:
    offsets, lengths, key_lengths = record_places(reader, header)
    if (key_lengths > lengths).any():
        raise DamageError("a record has an impossible length")
    values = Spans(reader.data, offsets + KEY_START + key_lengths, offsets + KEY_START + lengths)
    if header.codec:
        values = Spans.of_array(_each(header.unpacked, values.to_list()))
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


def _plain_records(parts: Sequence[pa.Array], header: Header) -> memoryview:
    """Records whose values are these parts side by side."""
    if header.codec:
        parts = [_each(header.packed, concatenated(*parts).to_pylist())]
    fields = np.zeros((len(parts[0]), 3), ">i4")  # the record's length, the key's length, and the key
    fields[:, 0], fields[:, 1] = sum(lengths_of(part) for part in parts) + len(_EMPTY_KEY), len(_EMPTY_KEY)
    starts = strings_of(BINARY, fields.reshape(-1).view(np.uint8), np.arange(len(fields) + 1) * fields.strides[0])
    return contents_of(concatenated(starts, *parts))


def _block(values: pa.Array, header: Header) -> bytes:
    count, lengths = len(values), packed_vints(lengths_of(values))
    parts = vint(len(_EMPTY_KEY)) * count, _EMPTY_KEY * count, lengths, bytes(contents_of(values))
    return vint(count) + b"".join(sized(header.packed(part)) for part in parts)


def _each(convert: Callable[[bytes], bytes], records: Sequence[bytes]) -> pa.Array:
    return pa.array(map(convert, records), BINARY.arrow)
