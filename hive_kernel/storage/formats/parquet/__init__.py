"""Parquet, through pyarrow."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hive_kernel.compute.casts import parts_of
from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.java.times import to_wall_clock
from hive_kernel.compute.java.times.moments import Moments
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DataType, UnionType
from hive_kernel.storage.formats.base import Decoded, FileFormat, Layout, SerDe, Split, split_count
from hive_kernel.storage.formats.compression import chosen_compression
from hive_kernel.storage.formats.failures import reading, refused
from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS, ArrowReader, whole
from hive_kernel.storage.formats.parquet.metadata import declare_int96, read_metadata
from hive_kernel.storage.formats.storage import is_true
from hive_kernel.storage.formats.ticks import timestamps_of
from hive_kernel.storage.formats.to_arrow import fits_arrow, instants_in, table_of

ROWS_IN_A_PIECE = 2**19

_COMPRESSIONS = {"UNCOMPRESSED": "none", "SNAPPY": "snappy", "GZIP": "gzip", "ZSTD": "zstd"}
_OUR_MARK = b"hive_kernel.wall_clock"
_BYTES_OF_A_CODE = 3
_INT96 = np.dtype([("nanoseconds", "<i8"), ("day", "<i4")])
_JULIAN_DAY_OF_1970 = 2_440_588
_SECONDS_IN_A_DAY = 86_400
_DICTIONARY_ENCODINGS = {"PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED"}


@dataclass(frozen=True)
class _RowGroups(Split):
    """Carries the file's footer, which takes longer to parse than a column does to read."""

    metadata: pq.FileMetaData = field(kw_only=True, compare=False)
    schema: pa.Schema = field(kw_only=True, compare=False)
    groups: range = field(kw_only=True)


class ParquetSerDe(SerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> None:
        for type_ in layout.types:
            if _has_union(type_):
                raise refused(f"Unknown field type: {type_}", "Parquet has no unions. ORC and text do.")


class ParquetFile(FileFormat):
    def pieces(self, path: Path, layout: Layout) -> Sequence[Split]:
        if not path.stat().st_size:
            return [Split(path)]
        with reading(path, "PARQUET", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
            metadata = read_metadata(source)
            schema = pq.ParquetFile(source, metadata=metadata).schema_arrow
        sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        if not (total := sum(sizes)):
            return [Split(path)]
        # A row group goes to the piece that its middle falls in.
        places = (np.cumsum(sizes) - np.array(sizes) / 2) * split_count(total, ROWS_IN_A_PIECE) // total
        cuts = [0, *(np.flatnonzero(np.diff(places)) + 1).tolist(), len(sizes)]
        return [_RowGroups(path, metadata=metadata, schema=schema, groups=range(*cut)) for cut in pairwise(cuts)]

    def read(self, piece: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        reader = _Reader(piece.path, layout, context)
        if not isinstance(piece, _RowGroups):
            return reader.batch(names, {}, 0, 0)
        metadata = piece.metadata
        by_position = is_true(layout.options, "parquet.column.index.access")
        places = reader.places(names, piece.schema.names, by_position=by_position)
        with reading(piece.path, "PARQUET", *ARROW_ERRORS):
            reader.is_utc = _holds_utc(metadata, context)
            leaves = _leaves(piece.schema)
            # pyarrow keeps no dictionary once it is asked for large strings.
            coded = [at for at in places.values() if _is_coded(piece, at, leaves[at][0])]
            arrays = _decode(piece, coded, read_dictionary=[leaves[at][0] for at in coded])
            others = [at for at in places.values() if at not in arrays]
            arrays |= _decode(piece, others, binary_type=pa.large_binary(), coerce_int96_timestamp_unit="us")
            timed = [
                at for at in arrays if any(metadata.schema.column(leaf).physical_type == "INT96" for leaf in leaves[at])
            ]
            twins = _decode(piece, timed, coerce_int96_timestamp_unit="ns")
            length = sum(metadata.row_group(group).num_rows for group in piece.groups)
            offset = metadata.row_group(piece.groups[0]).column(0).data_page_offset
            stored = {name: (arrays[at], twins.get(at)) for name, at in places.items()}
            return reader.batch(names, stored, length, offset)

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        asked = layout.options.get("parquet.compression") or context.settings.get("parquet.compression")
        compression = chosen_compression("parquet.compression", asked or "UNCOMPRESSED", _COMPRESSIONS)
        if all(map(fits_arrow, instants_in(columns))):
            _write(stream, table_of(layout, columns), compression=compression)
            return
        # Statistics would order the bytes, and readers would then skip rows by ranges that are not those of the times.
        _write(file := io.BytesIO(), table_of(layout, columns, _int96), compression=compression, write_statistics=False)
        with file.getbuffer() as data:
            declare_int96(data)
            stream.write(data)


def _write(stream: BinaryIO, table: pa.Table, **options: Any) -> None:
    with pq.ParquetWriter(
        stream,
        table.schema,
        version="1.0",
        use_deprecated_int96_timestamps=True,
        dictionary_pagesize_limit=2**17,
        store_schema=False,
        **options,
    ) as writer:
        writer.write_table(table, ROWS_IN_A_PIECE // 2)
        writer.add_key_value_metadata({_OUR_MARK: b"true"})


def _int96(instants: Column) -> pa.Array:
    """The bytes of Parquet's INT96, which holds every time to the nanosecond."""
    moments, values = Moments.counted_in(instants), np.empty(len(instants), _INT96)
    days, seconds = np.divmod(moments.seconds, _SECONDS_IN_A_DAY)
    values["nanoseconds"], values["day"] = seconds * 10**9 + moments.nanos, days + _JULIAN_DAY_OF_1970
    return pa.array(values.view(f"V{_INT96.itemsize}").tolist(), pa.binary(_INT96.itemsize), mask=~known(instants))


class _Reader(ArrowReader):
    is_utc = False
    stores_ticks = True

    def timestamps(self, array: pa.Array, twin: pa.Array | None) -> Column | None:
        if not pa.types.is_timestamp(array.type):
            return None
        ticks = Column(BIGINT, array.view(pa.int64()))
        scale = {"s": 0, "ms": 3, "us": 6, "ns": 9}[array.type.unit]
        rest = None
        if twin is not None and twin.type != array.type:
            # The nanoseconds overflow in far years, and so does the product, by just as much.
            rest = Column.from_numpy(BIGINT, Column(BIGINT, twin.view(pa.int64())).values() - ticks.values() * 1000)
        column = timestamps_of(ticks, scale, rest)
        is_instant = array.type.tz is not None if rest is None else self.is_utc
        return to_wall_clock(column, self.context.zone if is_instant else UTC)


def _leaves(schema: pa.Schema) -> list[range]:
    """For each column, the numbers of the primitive columns that Parquet stores it as."""
    return [range(*ends) for ends in pairwise(accumulate(map(_leaf_count, schema.types), initial=0))]


def _leaf_count(arrow: pa.DataType) -> int:
    if isinstance(arrow, pa.BaseExtensionType):
        return _leaf_count(arrow.storage_type)
    return sum(_leaf_count(arrow.field(at).type) for at in range(arrow.num_fields)) or 1


def _decode(piece: _RowGroups, places: Sequence[int], **options: Any) -> dict[int, pa.Array]:
    """The file's columns at these places."""
    if not places:
        return {}
    names = piece.schema.names
    with pa.OSFile(str(piece.path)) as source:
        file = pq.ParquetFile(source, metadata=piece.metadata, pre_buffer=False, **options)
        table = file.read_row_groups(piece.groups, list({names[at] for at in places}), use_threads=False)
    # A name that the file repeats brings all of its columns.
    found = {at: table.schema.get_all_field_indices(names[at])[names[:at].count(names[at])] for at in places}
    return {at: whole(table.column(index)) for at, index in found.items()}


def _is_coded(piece: _RowGroups, place: int, leaf: int) -> bool:
    """Whether a column is text that is stored as little more than codes into a dictionary."""
    chunks = (piece.metadata.row_group(group).column(leaf) for group in piece.groups)
    return not piece.schema.types[place].num_fields and all(
        chunk.physical_type == "BYTE_ARRAY"
        and _DICTIONARY_ENCODINGS.issuperset(chunk.encodings)
        and chunk.total_uncompressed_size < _BYTES_OF_A_CODE * chunk.num_values
        for chunk in chunks
    )


def _holds_utc(metadata: Any, context: Context) -> bool:
    """Hive's own writer shifts INT96 timestamps to UTC. It takes those of other writers as they stand."""
    if (metadata.created_by or "").startswith("parquet-mr"):
        return True
    skips = context.settings.flag("hive.parquet.timestamp.skip.conversion")
    return not skips and _OUR_MARK not in (metadata.metadata or {})


def _has_union(type_: DataType) -> bool:
    return isinstance(type_, UnionType) or any(map(_has_union, parts_of(type_)))
