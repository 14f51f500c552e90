"""RCFILE: groups of rows, each stored a column at a time after a key that gives every cell's length."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.vint import vint
from hive_kernel.context import Context
from hive_kernel.formats.base import BLOCK_OFFSET, Batch, FileFormat, Layout, Piece
from hive_kernel.formats.binaries import contents_of, lengths_of
from hive_kernel.formats.chunks import in_chunks
from hive_kernel.formats.compression import output_codec
from hive_kernel.formats.failures import DamageError, reading, stored_as
from hive_kernel.formats.hadoop.header import SYNC_ESCAPE, Header, pieces_of
from hive_kernel.formats.hadoop.writables import Reader, packed_vints, sized, vints_in
from hive_kernel.formats.serdes.columnar import columnar_serde_of
from hive_kernel.formats.spans import Spans
from hive_kernel.formats.sync_marks import header_and_rest

_MAGIC = b"RCF\x01"
_COLUMN_COUNT = "hive.io.rcfile.column.number"
# A run of NULLs takes no room, so only this stops a damaged count from filling the memory.
_MOST_ROWS_IN_A_GROUP = 2**24


class _StoredColumn(NamedTuple):
    packed: memoryview
    coded_lengths: bytes


class _Group(NamedTuple):
    offset: int
    rows: int
    columns: Sequence[_StoredColumn]


class RcFile(FileFormat):
    def pieces(self, path: Path, layout: Layout) -> Sequence[Piece]:
        return pieces_of(path, _read_header)

    def read(self, piece: Piece, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        serde = columnar_serde_of(layout)
        with reading(piece.path, "RCFILE"):
            head, data, start = header_and_rest(piece)
            reader = Reader(data)
            header = _read_header(Reader(head) if head else reader) if head or data else Header(None, {})
            groups = list(_read_groups(reader, header))
            counts = [group.rows for group in groups]
            cells = {at: _cells(groups, at, header) for at in layout.positions(names)}
            batch = serde.decode(cells, sum(counts), layout, context)
        offsets = start + np.array([group.offset for group in groups], np.int64)
        return batch.with_offsets(offsets.repeat(counts)) if BLOCK_OFFSET in names else batch

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        serde = columnar_serde_of(layout)
        header = Header(output_codec(context.settings), {_COLUMN_COUNT: str(len(columns))})
        stream.write(_MAGIC + bytes([header.codec is not None]) + bytes(header))
        groups = in_chunks(lambda chunk: _group(serde.encode(layout, chunk, context), header), columns)
        for number, group in enumerate(groups):
            stream.writelines([header.sync_record if number else b"", *group])


def _read_header(reader: Reader) -> Header:
    if stored_as(reader.data) != "RCFILE":
        raise DamageError("not a RCFile")
    if reader.take(len(_MAGIC)) == _MAGIC:
        return Header.read(reader, is_compressed=any(reader.take(1)))
    reader.text(), reader.text()  # The first version had a SequenceFile's header.
    return Header.read(reader, is_compressed=bool(reader.take(2)[0]))


def _read_groups(reader: Reader, header: Header) -> Iterator[_Group]:
    while not reader.is_done:
        offset = reader.at
        if reader.int32() == SYNC_ESCAPE:
            header.pass_sync(reader)
            continue
        reader.int32()  # the key's length, unpacked
        key = Reader(header.unpacked(reader.take(reader.int32())))
        rows, columns = key.vint(), []
        while not key.is_done:
            packed_length, _ = key.vint(), key.vint()
            columns.append(_StoredColumn(reader.view(packed_length), key.sized()))
        if not columns or not 0 <= rows <= _MOST_ROWS_IN_A_GROUP:
            raise DamageError("a row group has an impossible size")
        _runs(columns[0].coded_lengths, rows)  # Even a count of rows must not trust that number alone.
        yield _Group(offset, rows, columns)


def _cells(groups: Sequence[_Group], position: int, header: Header) -> Spans:
    """One column's cells. They are NULL in the groups that were written before it was added."""
    parts, lengths = [], [np.zeros(0, np.int64)]
    for group in groups:
        if position >= len(group.columns):
            lengths.append(np.zeros(group.rows, np.int64))
            continue
        stored = group.columns[position]
        parts.append(header.unpacked(bytes(stored.packed)) if header.codec else stored.packed)
        lengths.append(np.repeat(*_runs(stored.coded_lengths, group.rows)))
        if lengths[-1].max(initial=0) > len(parts[-1]) or lengths[-1].sum() != len(parts[-1]):
            raise DamageError("a column's lengths do not match its values")
    stored_in = np.array([position < len(group.columns) for group in groups], np.bool_)
    spans = Spans.of_lengths(b"".join(parts), np.concatenate(lengths))
    return spans.only(stored_in.repeat([group.rows for group in groups]))


def _runs(coded: bytes, rows: int) -> tuple[Indices, Indices]:
    """Lengths and how often each stands. A negative entry, ~n, repeats the one before it n more times."""
    lengths = vints_in(coded)
    repeating, repeats = np.flatnonzero(lengths < 0), np.ones(len(lengths), np.int64)
    repeats[repeating], lengths[repeating] = ~lengths[repeating], lengths[repeating - 1]
    if repeats.max(initial=0) > rows or repeats.sum() != rows or lengths.min(initial=0) < 0:
        raise DamageError("a column's lengths do not match its rows")
    return lengths, repeats


def _coded(lengths: Indices) -> bytes:
    firsts = np.flatnonzero(np.diff(lengths, prepend=-1))
    entries = np.column_stack([lengths[firsts], -np.diff(firsts, append=len(lengths))]).reshape(-1)
    return packed_vints(entries[entries != ~0])


def _group(columns: Sequence[pa.Array], header: Header) -> list[bytes]:
    plain = [bytes(contents_of(cells)) for cells in columns]
    packed = list(map(header.packed, plain))
    key = vint(len(columns[0])) + b"".join(
        vint(len(stored)) + vint(len(values)) + sized(_coded(lengths_of(cells)))
        for cells, values, stored in zip(columns, plain, packed, strict=True)
    )
    packed_key = header.packed(key)
    sizes = len(key) + sum(map(len, packed)), len(key), len(packed_key)
    return [*(size.to_bytes(4) for size in sizes), packed_key, *packed]
