"""Hadoop's own file formats, SequenceFile and RCFile, which share the end of their header and their sync markers."""

from __future__ import annotations

import os
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.buffers import strings_of
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.java.numbers import vint
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.storage.formats.arrays import concatenated, contents_of, lengths_of
from hive_kernel.storage.formats.base import BLOCK_OFFSET, Decoded, FileFormat, Layout, Split, encode_in_batches
from hive_kernel.storage.formats.binary_numbers import (
    Reader,
    big_endian,
    big_endian_at,
    packed_vints,
    sized,
    vint_sizes,
    vints,
    vints_in,
)
from hive_kernel.storage.formats.compression import Codec, chosen_compression, codec_named, output_codec
from hive_kernel.storage.formats.encodings import encoding_of, from_utf8, to_utf8
from hive_kernel.storage.formats.errors import DamageError, reading, stored_as
from hive_kernel.storage.formats.serdes import row_serde_of
from hive_kernel.storage.formats.serdes.delimited import columnar_serde_of
from hive_kernel.storage.formats.spans import Spans
from hive_kernel.storage.formats.storage import BINARY_COLUMNAR
from hive_kernel.storage.formats.stored_times import time_metadata
from hive_kernel.storage.formats.sync_markers import SYNC_BYTES, header_and_rest, joined, splits_between_markers

_SYNC_ESCAPE = -1
_SYNC_ESCAPE_BYTES = 4
_ESCAPE = _SYNC_ESCAPE.to_bytes(_SYNC_ESCAPE_BYTES, signed=True)

_KEY_START = 8

_LENGTH = struct.Struct(">i")

_SEQUENCE_MAGIC = b"SEQ\x06"
_TEXT, _BYTES = b"org.apache.hadoop.io.Text", b"org.apache.hadoop.io.BytesWritable"
_EMPTY_KEY = bytes(4)
_COMPRESSION_TYPE = "mapreduce.output.fileoutputformat.compress.type"

_RCFILE_MAGIC = b"RCF\x01"
_COLUMN_COUNT = "hive.io.rcfile.column.number"
# A run of NULLs takes no space, so only this limit stops a corrupt count from filling the memory.
_MAX_ROWS_PER_GROUP = 2**24


@dataclass(frozen=True)
class Header:
    codec: Codec | None
    metadata: Mapping[str, str]
    sync: bytes = field(default_factory=lambda: os.urandom(SYNC_BYTES))

    @staticmethod
    def read(reader: Reader, *, is_compressed: bool) -> Header:
        codec = codec_named(reader.text()) if is_compressed else None
        metadata = {reader.text(): reader.text() for _ in range(reader.int32())}
        return Header(codec, metadata, reader.take(SYNC_BYTES))

    def __bytes__(self) -> bytes:
        codec = sized(self.codec.class_name.encode()) if self.codec else b""
        pairs = b"".join(sized(text.encode()) for pair in self.metadata.items() for text in pair)
        return codec + len(self.metadata).to_bytes(4) + pairs + self.sync

    @property
    def sync_record(self) -> bytes:
        return _ESCAPE + self.sync

    def skip_sync(self, reader: Reader) -> None:
        if reader.take(SYNC_BYTES) != self.sync:
            raise DamageError("File is corrupt! A sync marker differs from the header's")

    def decompress(self, data: bytes) -> bytes:
        return self.codec.decompress(data) if self.codec else data

    def compress(self, data: bytes) -> bytes:
        return self.codec.compress(data) if self.codec else data


class Records(NamedTuple):
    starts: Indices
    lengths: Indices
    key_lengths: Indices


class SequenceFile(FileFormat):
    """Records of a key, which Hive ignores, and a value, which is a row."""

    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        return _record_splits(path, _read_sequence_header)

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        with reading(split.path, "SEQUENCEFILE"):
            head, data, start = header_and_rest(split)
            records, offsets, metadata = _records(head, data)
            layout = layout.with_metadata(metadata)
            serde = row_serde_of(layout)
            if not serde.is_binary and encoding_of(layout):
                records = Spans.of_array(_each(partial(to_utf8, layout=layout, context=context), records.to_list()))
            if not serde.allows_gaps(layout):
                records = records.as_lines()
            batch = serde.decode(records, layout, names, context)
        return batch.with_offsets(offsets + start) if BLOCK_OFFSET in names else batch

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        serde, asked = row_serde_of(layout), context.settings.get(_COMPRESSION_TYPE) or "RECORD"
        kind = chosen_compression(_COMPRESSION_TYPE, asked, {name: name for name in ("NONE", "RECORD", "BLOCK")})
        header = Header(
            None if kind == "NONE" else output_codec(context.settings),
            time_metadata(layout, context) if serde.is_binary else {},
        )
        layout = layout.with_metadata(header.metadata)
        in_blocks = header.codec is not None and kind == "BLOCK"
        classes = sized(_BYTES) + sized(_BYTES if serde.is_binary else _TEXT)
        stream.write(_SEQUENCE_MAGIC + classes + bytes([header.codec is not None, in_blocks]) + bytes(header))

        def encode(batch_columns: Sequence[Column]) -> bytes | memoryview:
            rows = serde.encode(layout, batch_columns, context)
            if not serde.is_binary and (encoding := encoding_of(layout)):
                rows = _each(lambda row: b"".join(from_utf8([row], encoding, context)), rows.to_pylist())
            lengths = lengths_of(rows)
            values = big_endian(lengths, "i4") if serde.is_binary else vints(lengths), rows
            return _encode_block(concatenated(*values), header) if in_blocks else _plain_records(values, header)

        for number, records in enumerate(encode_in_batches(encode, columns)):
            stream.writelines([header.sync_record if in_blocks or number else b"", records])

    def join(self, stream: BinaryIO, pieces: Sequence[Path], layout: Layout, context: Context) -> None:
        stream.writelines(joined(pieces, partial(_header_length, _read_sequence_header), _ESCAPE))

    def follows_time_rule(self, layout: Layout) -> bool:
        return row_serde_of(layout).is_binary


class _StoredColumn(NamedTuple):
    packed: memoryview
    coded_lengths: bytes


class _Group(NamedTuple):
    offset: int
    rows: int
    columns: Sequence[_StoredColumn]


class RcFile(FileFormat):
    """Row groups, each stored column by column after a key that gives every cell's length."""

    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        return _record_splits(path, _read_rcfile_header)

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        serde = columnar_serde_of(layout)
        with reading(split.path, "RCFILE"):
            head, data, start = header_and_rest(split)
            reader = Reader(data)
            header = _read_rcfile_header(Reader(head) if head else reader) if head or data else Header(None, {})
            groups = list(_read_groups(reader, header))
            counts = [group.rows for group in groups]
            cells = {at: _cells(groups, at, header) for at in layout.positions(names)}
            batch = serde.decode(cells, sum(counts), layout.with_metadata(header.metadata), context)
        offsets = start + np.array([group.offset for group in groups], np.int64)
        return batch.with_offsets(offsets.repeat(counts)) if BLOCK_OFFSET in names else batch

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        serde = columnar_serde_of(layout)
        metadata = {_COLUMN_COUNT: str(len(columns)), **time_metadata(layout, context)}
        header = Header(output_codec(context.settings), metadata)
        layout = layout.with_metadata(header.metadata)
        stream.write(_RCFILE_MAGIC + bytes([header.codec is not None]) + bytes(header))
        groups = encode_in_batches(
            lambda batch_columns: _encode_group(serde.encode(layout, batch_columns, context), header), columns
        )
        for number, group in enumerate(groups):
            stream.writelines([header.sync_record if number else b"", *group])

    def join(self, stream: BinaryIO, pieces: Sequence[Path], layout: Layout, context: Context) -> None:
        stream.writelines(joined(pieces, partial(_header_length, _read_rcfile_header), _ESCAPE))

    def follows_time_rule(self, layout: Layout) -> bool:
        return layout.storage.serde == BINARY_COLUMNAR


def header_of(head: bytes, *, is_rcfile: bool) -> Header:
    return _read_rcfile_header(Reader(head)) if is_rcfile else _read_sequence_header(Reader(head))[0]


def _record_splits(path: Path, read_header: Callable[[Reader], object]) -> list[Split]:
    """Splits that each start with a record."""
    return splits_between_markers(path, partial(_header_length, read_header), -_SYNC_ESCAPE_BYTES)


def _header_length(read_header: Callable[[Reader], object], head: bytes) -> int:
    read_header(reader := Reader(head))
    return reader.at


def _find_records(reader: Reader, header: Header) -> Records:
    """Where a SequenceFile's records start. Each is its length and its key's length, then the key and the value."""
    data, at, places = reader.data, reader.at, []
    unpack, last = _LENGTH.unpack_from, len(data) - _KEY_START
    while at <= last:
        if (length := unpack(data, at)[0]) >= 0:
            places.append(at)
            at += _KEY_START + length
        else:
            reader.at = at + _LENGTH.size
            header.skip_sync(reader)
            at = reader.at
    if at != len(data):
        raise DamageError("it ends in the middle of a record")
    starts, octets = np.array(places, np.int64), np.frombuffer(data, np.uint8)
    return Records(starts, big_endian_at(octets, starts, "u4"), big_endian_at(octets, starts + _LENGTH.size, "u4"))


def _read_sequence_header(reader: Reader) -> tuple[Header, bytes, bool]:
    """With the class of the values, and whether they are compressed in blocks."""
    if reader.take(min(len(reader.data), len(_SEQUENCE_MAGIC))) != _SEQUENCE_MAGIC:
        raise DamageError("not a SequenceFile")
    _, value_class = reader.sized(), reader.sized()
    if value_class not in (_TEXT, _BYTES):
        raise UnsupportedError(f"its values are {value_class.decode(errors='replace')}, and not Text")
    is_compressed, in_blocks = reader.take(2)
    return Header.read(reader, is_compressed=bool(is_compressed)), value_class, bool(in_blocks)


def _records(head: bytes, data: bytes) -> tuple[Spans, Indices, Mapping[str, str]]:
    """Each row's bytes, where in the file its record or block starts, and the file's metadata."""
    if not (head or data):
        return Spans.of_lengths(b"", np.zeros(0, np.int64)), np.zeros(0, np.int64), {}
    reader = Reader(data)
    header, value_class, in_blocks = _read_sequence_header(Reader(head) if head else reader)
    values, offsets = _read_blocks(reader, header) if in_blocks else _read_records(reader, header)
    starts = values.starts + (vint_sizes(values.octets, values.starts) if value_class == _TEXT and values.data else 4)
    if (starts > values.ends).any():
        raise DamageError("a record is shorter than its length field")
    return Spans(values.data, starts, values.ends), offsets, header.metadata


def _read_records(reader: Reader, header: Header) -> tuple[Spans, Indices]:
    offsets, lengths, key_lengths = _find_records(reader, header)
    if (key_lengths > lengths).any():
        raise DamageError("a record has an impossible length")
    values = Spans(reader.data, offsets + _KEY_START + key_lengths, offsets + _KEY_START + lengths)
    if header.codec:
        values = Spans.of_array(_each(header.decompress, values.to_list()))
    return values, offsets


def _read_blocks(reader: Reader, header: Header) -> tuple[Spans, Indices]:
    parts, lengths, offsets = [], [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    while not reader.is_done:
        offset = reader.at
        reader.int32()
        header.skip_sync(reader)
        count = reader.vint()
        _, _, packed_lengths, packed_values = (reader.sized() for _ in range(4))
        parts.append(header.decompress(packed_values))
        lengths.append(vints_in(header.decompress(packed_lengths)))
        fits = ((lengths[-1] >= 0) & (lengths[-1] <= len(parts[-1]))).all()
        if not fits or len(lengths[-1]) != count or lengths[-1].sum() != len(parts[-1]):
            raise DamageError("a block's lengths do not match its values")
        offsets.append(np.full(count, offset))
    return Spans.of_lengths(b"".join(parts), np.concatenate(lengths)), np.concatenate(offsets)


def _plain_records(parts: Sequence[pa.Array], header: Header) -> memoryview:
    """Records whose values are these parts, concatenated row by row."""
    if header.codec:
        parts = [_each(header.compress, concatenated(*parts).to_pylist())]
    fields = np.zeros((len(parts[0]), 3), ">i4")  # the record's length, the key's length, and the key
    fields[:, 0], fields[:, 1] = sum(lengths_of(part) for part in parts) + len(_EMPTY_KEY), len(_EMPTY_KEY)
    starts = strings_of(BINARY, fields.reshape(-1).view(np.uint8), np.arange(len(fields) + 1) * fields.strides[0])
    return contents_of(concatenated(starts, *parts))


def _encode_block(values: pa.Array, header: Header) -> bytes:
    count, lengths = len(values), packed_vints(lengths_of(values))
    parts = vint(len(_EMPTY_KEY)) * count, _EMPTY_KEY * count, lengths, bytes(contents_of(values))
    return vint(count) + b"".join(sized(header.compress(part)) for part in parts)


def _each(convert: Callable[[bytes], bytes], records: Sequence[bytes]) -> pa.Array:
    return pa.array(map(convert, records), BINARY.arrow)


def _read_rcfile_header(reader: Reader) -> Header:
    if stored_as(reader.data) != "RCFILE":
        raise DamageError("not a RCFile")
    if reader.take(len(_RCFILE_MAGIC)) == _RCFILE_MAGIC:
        return Header.read(reader, is_compressed=any(reader.take(1)))
    reader.text(), reader.text()  # The first version had a SequenceFile's header.
    return Header.read(reader, is_compressed=bool(reader.take(2)[0]))


def _read_groups(reader: Reader, header: Header) -> Iterator[_Group]:
    while not reader.is_done:
        offset = reader.at
        if reader.int32() == _SYNC_ESCAPE:
            header.skip_sync(reader)
            continue
        reader.int32()  # the key's uncompressed length
        key = Reader(header.decompress(reader.take(reader.int32())))
        rows, columns = key.vint(), []
        while not key.is_done:
            packed_length, _ = key.vint(), key.vint()
            columns.append(_StoredColumn(reader.view(packed_length), key.sized()))
        if not columns or not 0 <= rows <= _MAX_ROWS_PER_GROUP:
            raise DamageError("a row group has an impossible size")
        _decode_runs(columns[0].coded_lengths, rows)  # Check `rows`, since count(*) reads no column.
        yield _Group(offset, rows, columns)


def _cells(groups: Sequence[_Group], position: int, header: Header) -> Spans:
    """One column's cells. They are NULL in the groups that were written before it was added."""
    parts, lengths = [], [np.zeros(0, np.int64)]
    for group in groups:
        if position >= len(group.columns):
            lengths.append(np.zeros(group.rows, np.int64))
            continue
        stored = group.columns[position]
        parts.append(header.decompress(bytes(stored.packed)) if header.codec else stored.packed)
        lengths.append(np.repeat(*_decode_runs(stored.coded_lengths, group.rows)))
        if lengths[-1].max(initial=0) > len(parts[-1]) or lengths[-1].sum() != len(parts[-1]):
            raise DamageError("a column's lengths do not match its values")
    stored_in = np.array([position < len(group.columns) for group in groups], np.bool_)
    spans = Spans.of_lengths(b"".join(parts), np.concatenate(lengths))
    return spans.only(stored_in.repeat([group.rows for group in groups]))


def _decode_runs(coded: bytes, rows: int) -> tuple[Indices, Indices]:
    """Run-length decoding: the lengths and their counts. A negative entry, ~n, repeats the previous one n times."""
    lengths = vints_in(coded)
    repeating, repeats = np.flatnonzero(lengths < 0), np.ones(len(lengths), np.int64)
    repeats[repeating], lengths[repeating] = ~lengths[repeating], lengths[repeating - 1]
    if repeats.max(initial=0) > rows or repeats.sum() != rows or lengths.min(initial=0) < 0:
        raise DamageError("a column's lengths do not match its rows")
    return lengths, repeats


def _encode_runs(lengths: Indices) -> bytes:
    firsts = np.flatnonzero(np.diff(lengths, prepend=-1))
    entries = np.column_stack([lengths[firsts], -np.diff(firsts, append=len(lengths))]).reshape(-1)
    return packed_vints(entries[entries != ~0])


def _encode_group(columns: Sequence[pa.Array], header: Header) -> list[bytes]:
    plain = [bytes(contents_of(cells)) for cells in columns]
    packed = list(map(header.compress, plain))
    key = vint(len(columns[0])) + b"".join(
        vint(len(stored)) + vint(len(values)) + sized(_encode_runs(lengths_of(cells)))
        for cells, values, stored in zip(columns, plain, packed, strict=True)
    )
    packed_key = header.compress(key)
    sizes = len(key) + sum(map(len, packed)), len(key), len(packed_key)
    return [*(size.to_bytes(4) for size in sizes), packed_key, *packed]
