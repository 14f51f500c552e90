"""Avro. fastavro decodes rows; we encode whole columns."""

from __future__ import annotations

import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

import fastavro
import pyarrow as pa
from cramjam import DecompressionError

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.times import to_wall_clock
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT
from hive_kernel.formats.avro.container import CODECS, write_block, write_header
from hive_kernel.formats.avro.decoding import array_of
from hive_kernel.formats.avro.encoding import Encoder
from hive_kernel.formats.avro.schemas import Schema, bare, expanded, schema_text, type_of
from hive_kernel.formats.base import Batch, FileFormat, Layout, Piece, SerDe, SerDeColumn
from hive_kernel.formats.compression import chosen_compression
from hive_kernel.formats.failures import DamageError, reading, refused
from hive_kernel.formats.from_arrow import ArrowReader, timestamps_of, whole
from hive_kernel.formats.hash_order import string_order
from hive_kernel.formats.serdes.rows import in_chunks
from hive_kernel.formats.spans import contents_of

_LIBRARY_ERRORS = (ValueError, EOFError, IndexError, OverflowError, zlib.error, DecompressionError)


class AvroSerDe(SerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        url = _option(layout, "avro.schema.url")
        text = read_file(url) if url and not _option(layout, "avro.schema.literal") else _schema_text(layout)
        return [
            SerDeColumn(field["name"].lower(), type_of(field["type"]), field.get("doc", ""))
            for field in _declared(text)["fields"]
        ]


class AvroFile(FileFormat):
    def read(self, piece: Piece, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        reader = _Reader(piece.path, layout, context)
        if not (data := piece.path.read_bytes()):
            return reader.batch(names, {}, 0, 0)
        with reading(piece.path, "AVRO", *_LIBRARY_ERRORS):
            blocks = fastavro.block_reader(io.BytesIO(data))
            schema = expanded(blocks.metadata["avro.schema"])
            fields = schema["fields"]
            places = reader.places(names, [field["name"] for field in fields])
            parts = {name: [array_of([], fields[at]["type"])] for name, at in places.items()}
            length = 0
            for count, rows in _decoded(blocks, schema, sorted(places.values())):
                context.stop_if_cancelled()
                length += count
                for name, at in places.items():
                    key = fields[at]["name"]
                    parts[name].append(array_of([row[key] for row in rows], fields[at]["type"]))
            arrays = {name: (whole(pa.chunked_array(chunks)), None) for name, chunks in parts.items()}
            batch = reader.batch(names, arrays, length, len(data))
        defaults = _defaults(layout, [name for name in names if name not in places], reader)
        filled = {name: Constant(single, length) for name, single in defaults.items()}
        return Batch({**batch.columns, **filled}, length, () if filled else batch.notices)

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        text, codec, encoder = _schema_text(layout), "null", Encoder(context)
        if context.settings.flag("hive.exec.compress.output"):
            asked = context.settings.get("avro.output.codec") or "deflate"
            codec = chosen_compression("avro.output.codec", asked, {name.upper(): name for name in CODECS})
        schema = _declared(text)
        write_header(stream, text, codec)
        for chunk in in_chunks(columns):
            context.stop_if_cancelled()
            write_block(stream, len(chunk[0]), bytes(contents_of(encoder.rows(chunk, schema))), codec)


class _Reader(ArrowReader):
    def timestamps(self, array: pa.Array, twin: pa.Array | None) -> Column | None:
        if not pa.types.is_timestamp(array.type):
            return None
        instants = timestamps_of(Column(BIGINT, array.view(pa.int64())), 3 if array.type.unit == "ms" else 6)
        return to_wall_clock(instants, self.context.zone)

    def map_order(self, keys: Column, sizes: Indices) -> Indices:
        return string_order(keys, sizes)


def _decoded(blocks: Any, schema: Schema, wanted: Sequence[int]) -> Iterator[tuple[int, list[Any]]]:
    """Each block's count of rows, and those rows unless no field is wanted."""
    as_array = fastavro.parse_schema({"type": "array", "items": bare(schema, set())})
    for block in blocks:
        contents = block.bytes_.getvalue()
        if not 0 <= block.num_records <= len(contents):
            raise DamageError("a block has an impossible count of rows")
        if not wanted:
            yield block.num_records, []
            continue
        # With their count before them and a zero after, the rows are one array, which one call decodes.
        framed = io.BytesIO()
        fastavro.schemaless_writer(framed, "long", block.num_records)
        framed.writelines([contents, b"\0"])
        framed.seek(0)
        rows: Any = fastavro.schemaless_reader(framed, as_array, handle_unicode_errors="replace")
        if len(rows) != block.num_records:
            raise DamageError("a block has more rows than it says")
        yield block.num_records, rows


def _defaults(layout: Layout, absent: Sequence[str], reader: ArrowReader) -> dict[str, Column]:
    """What the table's schema gives the columns that an older file lacks."""
    if not absent or (literal := _option(layout, "avro.schema.literal")) is None:
        return {}
    defaults = {}
    for field in _declared(literal)["fields"]:
        if (name := field["name"].lower()) in absent and field.get("default") is not None:
            array = array_of([field["default"]], field["type"])
            defaults[name] = reader.column(array, None, layout.types[layout.names.index(name)])
    return defaults


def _option(layout: Layout, name: str) -> str | None:
    value = layout.options.get(name, "none")
    return None if value in ("", "none") else value


def _schema_text(layout: Layout) -> str:
    literal = _option(layout, "avro.schema.literal")
    return literal or schema_text(layout.table or "default.baseRecord", layout.names, layout.types)


def _declared(text: str | bytes) -> Schema:
    try:
        return expanded(text)
    except DamageError as error:
        raise refused(str(error), "avro.schema.literal takes the JSON of a record's schema.") from None
