"""Avro's object container file, and the binary encoding of whole columns for it.

The file is a header with the schema, then blocks of rows between sync markers.
"""

from __future__ import annotations

import io
import os
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise, repeat
from typing import Any, BinaryIO, NamedTuple

import fastavro
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from cramjam import DecompressionError
from fastavro.schema import SchemaParseException

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.columns.buffers import Bytes, bytes_of, strings_of
from hive_kernel.compute.columns.column import Column, Numbers, known
from hive_kernel.compute.columns.nested import elements_of, fields_of
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.java.times.moments import Moments, days_of, to_instant
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, DATE, STRING, TIMESTAMP, DecimalType
from hive_kernel.core.errors import ExecutionError, UnsupportedError
from hive_kernel.storage.formats.arrays import binary, concatenated, contents_of, heads_of, joined_runs, lengths_of
from hive_kernel.storage.formats.avro.schemas import TIMESTAMP_SCALES, Schema, branches_of, type_of
from hive_kernel.storage.formats.binary_numbers import decimals_to_bytes, ticks_of
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.misreads import Misread, shown
from hive_kernel.storage.formats.stored_times import StoredTimes
from hive_kernel.storage.formats.sync_markers import SYNC_BYTES
from hive_kernel.storage.formats.to_arrow import refuse_null_keys

# Large binaries that, concatenated row by row, encode each value. Concatenating once is cheapest.
Parts = list[pa.Array]

_NULL = {"type": "null"}

CODECS: dict[str, Callable[[memoryview], bytes | memoryview]] = {
    "null": memoryview,
    "deflate": lambda data: zlib.compress(data, wbits=-zlib.MAX_WBITS),
    "snappy": lambda data: pa.compress(data, "snappy", asbytes=True) + zlib.crc32(data).to_bytes(4),
}
_ROWS_PER_BLOCK = 512
_HEADER: Any = {"type": "map", "values": "bytes"}
_LIBRARY_ERRORS = (
    *(ValueError, TypeError, LookupError, EOFError, OverflowError),
    *(SchemaParseException, zlib.error, DecompressionError),
)


class _Cells(NamedTuple):
    """A matrix of bytes, of which the first `sizes` in each row are used."""

    octets: Bytes
    sizes: Numbers | int


class _Prefix(NamedTuple):
    """The tag that comes before a union's value, and the encoding of NULL if the union allows it."""

    tag: bytes
    valid: Mask | None
    null: bytes | None = None

    def before(self, cells: _Cells) -> pa.Array:
        tag, null = (np.frombuffer(own, np.uint8) for own in (self.tag, self.null or b""))
        rows, width = cells.octets.shape
        octets = np.empty((rows, max(len(tag) + width, len(null))), np.uint8)
        octets[:, : len(tag)], octets[:, len(tag) : len(tag) + width] = tag, cells.octets
        sizes = np.broadcast_to(len(tag) + cells.sizes, rows)
        if self.valid is None or self.null is None:
            return heads_of(octets, sizes, self.valid)
        octets[~self.valid, : len(null)] = null
        return heads_of(octets, np.where(self.valid, sizes, len(null)))

    def emptied(self, part: pa.Array) -> pa.Array:
        return (
            part if self.valid is None else pc.if_else(Column.from_numpy(BOOLEAN, self.valid).array, part, binary(b""))
        )


class Encoder:
    """Encodes columns. A value that does not fit the schema is encoded as NULL, which `rows` reports."""

    def __init__(self, times: StoredTimes, context: Context) -> None:
        self._times, self._context = times, context

    def rows(self, columns: Sequence[Column], schema: Schema) -> pa.Array:
        parts = []
        for column, field in zip(columns, schema["fields"], strict=True):
            own = self._value(cast_quietly(column, type_of(field["type"]), self._context), field["type"])
            if any(part.null_count for part in own):
                raise ExecutionError(
                    f"A value of {field['name']} does not fit the table's Avro schema",
                    hint='A NULL needs a type such as ["null", "int"]. '
                    "An enum takes only its symbols, and a fixed only its size.",
                )
            parts += own
        return concatenated(*parts)

    def _value(self, column: Column, schema: Schema) -> Parts:
        if schema["type"] != "union":
            return self._branch(column, schema, _Prefix(b"", column.valid()))
        branches, tags = branches_of(schema), [_number(at) for at in range(len(schema["branches"]))]
        null = tags[schema["branches"].index(_NULL)] if _NULL in schema["branches"] else None
        own = [tags[schema["branches"].index(branch)] for branch in branches]
        if len(branches) == 1:
            return self._branch(column, branches[0], _Prefix(own[0], column.valid(), null))
        chosen, *members = fields_of(column)
        if null and pc.any(pc.choose(chosen.array, *(member.array.is_null() for member in members))).as_py():
            self._context.notify("In Avro, a union that holds a NULL loses its tag, and reads as NULL. ORC keeps it.")
        choices = [
            concatenated(*self._branch(member, branch, _Prefix(tag, member.valid(), null)))
            for tag, member, branch in zip(own, members, branches, strict=True)
        ]
        return [pc.if_else(chosen.array.is_valid(), pc.choose(chosen.array, *choices), binary(null))]

    def _branch(self, column: Column, schema: Schema, prefix: _Prefix) -> Parts:
        kind = schema["type"]
        if kind == "null":
            return [pa.repeat(binary(prefix.tag), len(column))]
        if kind == "record":
            pairs = zip(fields_of(column), schema["fields"], strict=True)
            members = [part for member, field in pairs for part in self._value(member, field["type"])]
            return [prefix.before(_nothing(len(column))), *map(prefix.emptied, members)]
        if kind in ("array", "map"):
            return self._lists(column, schema, prefix)
        return self._primitive(column, schema, prefix)

    def _primitive(self, column: Column, schema: Schema, prefix: _Prefix) -> Parts:
        kind, type_ = schema["type"], column.type
        if type_ == TIMESTAMP:
            instants, scale = to_instant(column, *self._times), TIMESTAMP_SCALES[schema["logicalType"]]
            if np.any(Moments.counted_in(instants).nanos % 10 ** (9 - scale) * known(instants)):
                self._context.notify(
                    f"Avro keeps {scale} digits of a second, so finer ones were dropped. ORC keeps all."
                )
            ticks = ticks_of(instants, scale)
            return [prefix.before(_varint_cells(ticks.fill_null(0).to_numpy()))]
        if kind in ("int", "long"):
            return [
                prefix.before(
                    _varint_cells(days_of(column, self._times.calendar) if type_ == DATE else column.values())
                )
            ]
        if kind in ("boolean", "float", "double"):
            values = np.ascontiguousarray(column.values(), column.values().dtype.newbyteorder("<"))
            return [prefix.before(_Cells(values[:, None].view(np.uint8), values.itemsize))]
        if kind == "enum":
            symbols = schema["symbols"]
            raw = _varints(np.arange(len(symbols))).take(pc.index_in(column.array, pa.array(symbols, STRING.arrow)))
        elif isinstance(type_, DecimalType):
            raw = decimals_to_bytes(column, schema["size"] if kind == "fixed" else 1)
        else:
            raw = column.array.view(BINARY.arrow)
        if kind == "fixed":
            raw = pc.if_else(pc.equal(pc.binary_length(raw), schema["size"]), raw, binary(None))
        start = _nothing(len(raw)) if kind in ("enum", "fixed") else _varint_cells(lengths_of(raw))
        return [prefix.before(start), prefix.emptied(raw)]

    def _lists(self, column: Column, schema: Schema, prefix: _Prefix) -> Parts:
        """A count and that many items, where there are any; then a count of zero."""
        elements, sizes = elements_of(column)
        if schema["type"] == "array":
            items = self._value(elements, schema["items"])
        else:
            keys, values = fields_of(elements)
            refuse_null_keys(keys)
            items = [*self._value(keys, {"type": "string"}), *self._value(values, schema["values"])]
        zeros = strings_of(BINARY, np.zeros(len(sizes), np.uint8), np.append(0, np.cumsum(sizes > 0)))
        return [prefix.before(_varint_cells(sizes)), joined_runs(concatenated(*items), sizes), zeros]


class Block(NamedTuple):
    offset: int
    rows: int
    contents: bytes


def write_header(stream: BinaryIO, schema: str, codec: str, metadata: Mapping[str, str]) -> bytes:
    """Write the header, and return the sync marker."""
    stream.write(b"Obj\x01")
    entries = {"avro.schema": schema, "avro.codec": codec, **metadata}
    fastavro.schemaless_writer(stream, _HEADER, {key: text.encode() for key, text in entries.items()})
    stream.write(sync := os.urandom(SYNC_BYTES))
    return sync


def blocks_of(rows: pa.Array, codec: str, sync: bytes) -> bytes:
    (contents, offsets), compress = bytes_of(rows), CODECS[codec]
    firsts = np.append(np.arange(0, len(rows), _ROWS_PER_BLOCK), len(rows))
    blocks = [compress(contents.data[start:end]) for start, end in pairwise(offsets[firsts].tolist())]
    counts, lengths = (_varints(own).to_pylist() for own in (np.diff(firsts), np.array(list(map(len, blocks)))))
    return b"".join(chain.from_iterable(zip(counts, lengths, blocks, repeat(sync))))


def header_length(head: bytes) -> int:
    try:
        fastavro.block_reader(stream := io.BytesIO(head))
    except _LIBRARY_ERRORS as error:
        raise DamageError(str(error)) from error
    return stream.tell()


def read_blocks(data: bytes) -> tuple[Mapping[str, str], list[Block]]:
    """The metadata, which has the writer's schema, and the decompressed blocks."""
    try:
        file: Any = fastavro.block_reader(io.BytesIO(data))
        _check_codec(file.codec)
        blocks = [Block(block.offset, block.num_records, block.bytes_.getvalue()) for block in file]
    except _LIBRARY_ERRORS as error:
        raise DamageError(str(error)) from error
    if not all(0 <= block.rows <= len(block.contents) for block in blocks):
        raise DamageError("a block has an impossible count of rows")
    return file.metadata, blocks


def rows_of(block: Block, as_array: Any, context: Context) -> list[Any]:
    """With their count before them and a zero after, a block's rows are one array, which one call decodes."""
    framed = io.BytesIO()
    fastavro.schemaless_writer(framed, "long", block.rows)
    framed.writelines([block.contents, b"\0"])
    framed.seek(0)
    try:
        try:
            rows: Any = fastavro.schemaless_reader(framed, as_array)
        except UnicodeDecodeError as error:
            text = f"An Avro string, {shown(error.object)}, is not UTF-8, so different values can count as one."
            context.replaced_bytes.append(Misread(text, topic="Avro strings", replaces_bytes=True))
            framed.seek(0)
            rows = fastavro.schemaless_reader(framed, as_array, handle_unicode_errors="replace")
    except _LIBRARY_ERRORS as error:
        raise DamageError(str(error)) from error
    if len(rows) != block.rows:
        raise DamageError("a block has more rows than it says")
    return list(rows)


def _varints(numbers: Numbers) -> pa.Array:
    return _Prefix(b"", None).before(_varint_cells(numbers))


def _varint_cells(numbers: Numbers) -> _Cells:
    """Zigzag varints: the sign is the lowest bit, and each byte has seven bits and a continuation flag."""
    numbers = numbers.astype(np.int64, copy=False)
    rest = ((numbers << 1) ^ (numbers >> 63)).view(np.uint64)
    width = max(int(rest.max(initial=0)).bit_length() + 6, 7) // 7
    cells, sizes = np.empty((len(numbers), width), np.uint8), np.ones(len(numbers), np.uint8)
    for place in range(width):
        group = rest.astype(np.uint8) & 0x7F
        rest >>= 7
        continues = (rest > 0).view(np.uint8)
        cells[:, place] = group | continues << 7
        sizes += continues
    return _Cells(cells, sizes)


def _nothing(rows: int) -> _Cells:
    return _Cells(np.empty((rows, 0), np.uint8), 0)


@cache
def _number(number: int) -> bytes:
    return bytes(contents_of(_varints(np.array([number]))))


def _check_codec(codec: str) -> None:
    """fastavro needs further packages for some codecs, and reports their absence as it reports damage."""
    try:
        fastavro.writer(io.BytesIO(), "int", [0], codec=codec)
    except ValueError as error:
        raise UnsupportedError(f"Avro's {codec} codec is not available: {error}") from error
