"""Avro: AvroSerDe, and its container files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import UTC
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.functions.java_values import hash_codes, hash_map_order
from hive_kernel.compute.java.times import to_wall_clock
from hive_kernel.compute.java.times.zones import Zone
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.storage.formats.avro.container import (
    CODECS,
    Encoder,
    blocks_of,
    header_length,
    read_blocks,
    write_header,
)
from hive_kernel.storage.formats.avro.decoding import array_of, read_by_rows
from hive_kernel.storage.formats.avro.schemas import Schema, parse_avro_schema, schema_text, type_of
from hive_kernel.storage.formats.base import (
    BLOCK_OFFSET,
    Decoded,
    FileFormat,
    Layout,
    SerDe,
    SerDeColumn,
    Split,
    encode_in_batches,
)
from hive_kernel.storage.formats.binary_numbers import timestamps_of
from hive_kernel.storage.formats.compression import chosen_compression
from hive_kernel.storage.formats.errors import DamageError, reading, refused
from hive_kernel.storage.formats.from_arrow import ArrowReader
from hive_kernel.storage.formats.stored_times import StoredTimes, time_metadata
from hive_kernel.storage.formats.sync_markers import SYNC_BYTES, header_and_rest, joined, splits_between_markers


class AvroSerDe(SerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        url = _option(layout, "avro.schema.url")
        text = read_file(url) if url and not _option(layout, "avro.schema.literal") else _schema_text(layout)
        return [
            SerDeColumn(field["name"].lower(), type_of(field["type"]), field.get("doc", ""))
            for field in _parse_declared_schema(text)["fields"]
        ]


class AvroFile(FileFormat):
    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        return splits_between_markers(path, header_length, SYNC_BYTES)

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        reader = _Reader(split.path, layout, context)
        head, data, start = header_and_rest(split)
        if not (head or data):
            return reader.batch(names, {}, 0, 0)
        with reading(split.path, "AVRO"):
            metadata, blocks = read_blocks(head + data)
            reader.zone, reader.calendar = StoredTimes.of_file(metadata, context)
            schema, counts = parse_avro_schema(metadata["avro.schema"].encode()), [block.rows for block in blocks]
            places = reader.places(names, [field["name"] for field in schema["fields"]])
            decoded = read_by_rows(blocks, schema, list(places.values()), context) if places else []
            defaults = _defaults(layout, [name for name in names if name not in places], reader)
        arrays = {name: (array, None) for name, array in zip(places, decoded, strict=True)}
        batch = reader.batch(names, arrays, sum(counts), 0)
        if defaults:
            constants = {name: Constant(default, batch.length) for name, default in defaults.items()}
            batch = Decoded({**batch.columns, **constants}, batch.length)
        offsets = start - len(head) + np.array([block.offset for block in blocks], np.int64)
        return batch.with_offsets(offsets.repeat(counts)) if BLOCK_OFFSET in names else batch

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        text, codec, metadata = _schema_text(layout), "null", time_metadata(layout, context)
        encoder = Encoder(StoredTimes.of_file(metadata, context), context)
        if context.settings.flag("hive.exec.compress.output"):
            asked = context.settings.get("avro.output.codec") or "deflate"
            codec = chosen_compression("avro.output.codec", asked, {name.upper(): name for name in CODECS})
        schema = _parse_declared_schema(text)
        sync = write_header(stream, text, codec, metadata)

        def encode(batch_columns: Sequence[Column]) -> bytes:
            return blocks_of(encoder.rows(batch_columns, schema), codec, sync)

        stream.writelines(encode_in_batches(encode, columns))

    def join(self, stream: BinaryIO, pieces: Sequence[Path], layout: Layout, context: Context) -> None:
        stream.writelines(joined(pieces, header_length))


class _Reader(ArrowReader):
    stores_ticks = True
    zone: Zone = UTC

    def timestamps(self, array: pa.Array, nanos: pa.Array | None) -> Column | None:
        if not pa.types.is_timestamp(array.type):
            return None
        instants = timestamps_of(Column(BIGINT, array.view(pa.int64())), 3 if array.type.unit == "ms" else 6)
        return to_wall_clock(instants, self.zone, self.calendar)

    def map_order(self, keys: Column, sizes: Indices) -> Indices:
        """Hive reads each map into a default HashMap with String keys."""
        return hash_map_order(hash_codes(keys), sizes)


def _defaults(layout: Layout, absent: Sequence[str], reader: ArrowReader) -> dict[str, Column]:
    """The defaults from the table's schema, for the columns that an older file lacks."""
    if not absent or (literal := _option(layout, "avro.schema.literal")) is None:
        return {}
    defaults = {}
    for field in _parse_declared_schema(literal)["fields"]:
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


def _parse_declared_schema(text: str | bytes) -> Schema:
    try:
        return parse_avro_schema(text)
    except DamageError as error:
        raise refused(str(error), "avro.schema.literal takes the JSON of a record's schema.") from None
