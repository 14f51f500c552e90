"""Parquet, through pyarrow, with the edits to a file's footer that Hive's types need."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hive_kernel.compute.casts import parts_of
from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.java.times import to_wall_clock
from hive_kernel.compute.java.times.calendar import HYBRID, PROLEPTIC, Calendar
from hive_kernel.compute.java.times.moments import Moments
from hive_kernel.compute.java.times.zoned import holds_zoned
from hive_kernel.compute.java.times.zones import Zone
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DataType, UnionType
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.versions import PARQUET_IS_PROLEPTIC
from hive_kernel.storage.formats.base import BLOCK_OFFSET, Decoded, FileFormat, Layout, SerDe, Split, split_count
from hive_kernel.storage.formats.binary_numbers import timestamps_of
from hive_kernel.storage.formats.compression import chosen_compression
from hive_kernel.storage.formats.errors import DamageError, reading, refused
from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS, ArrowReader, whole
from hive_kernel.storage.formats.parquet_statistics import row_group_statistics, stored_size
from hive_kernel.storage.formats.protobuf import read_varint, zigzag_decode
from hive_kernel.storage.formats.storage import is_true
from hive_kernel.storage.formats.stored_times import (
    WRITER_PROLEPTIC,
    WRITER_ZONE,
    ZONED_HINT,
    StoredTimes,
    has_skipped_day,
    times_in,
)
from hive_kernel.storage.formats.stripes import StripeLimits, StripeStatistics, asked_limit, keeps_values
from hive_kernel.storage.formats.to_arrow import fits_arrow, instants_in, table_of

ROWS_PER_SPLIT = 2**19

_ROWS_BETWEEN_CHECKS = 100  # of a row group's size, at least, in Hive's writer
_COMPRESSIONS = {"UNCOMPRESSED": "none", "SNAPPY": "snappy", "GZIP": "gzip", "ZSTD": "zstd"}
_WALL_CLOCK_KEY = b"hive_kernel.wall_clock"
_PROLEPTIC_KEY = b"writer.date.proleptic"
_MAX_BYTES_PER_CODE = 3
_INT96 = np.dtype([("nanoseconds", "<i8"), ("day", "<i4")])
_JULIAN_DAY_OF_1970 = 2_440_588
_SECONDS_PER_DAY = 86_400
_DICTIONARY_ENCODINGS = {"PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED"}

# From here on, the constants are fields and enumerations of parquet.thrift.
_MAGIC, _ENCRYPTED_MAGIC = b"PAR1", b"PARE"
_TAIL_BYTES = 8  # the footer's length, and the magic
_SCHEMA, _ROW_GROUPS = 2, 4  # FileMetaData
_CHUNKS, _CHUNK_METADATA = 1, 3  # RowGroup, ColumnChunk
_TYPE = 1  # SchemaElement, ColumnMetaData
_TYPE_LENGTH, _REPETITION, _CONVERTED_TYPE, _LOGICAL_TYPE = 2, 3, 6, 10  # SchemaElement
_INT96_TYPE, _FIXED_BYTES = 3, 7  # Type
_OPTIONAL, _REPEATED = 1, 2  # FieldRepetitionType
_MAP, _MAP_KEY_VALUE, _LIST = 1, 2, 3  # ConvertedType
_LOGICAL_MAP, _LOGICAL_LIST = 2, 3  # LogicalType
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _BINARY, _SEQUENCE, _STRUCT = 1, 2, 3, 4, 5, 6, 8, 9, 12  # Thrift's types


@dataclass(frozen=True)
class _RowGroups(Split):
    """Carries the file's footer, which takes longer to parse than a column does to read."""

    metadata: pq.FileMetaData = field(kw_only=True, compare=False)
    schema: pa.Schema = field(kw_only=True, compare=False)


class ParquetSerDe(SerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> None:
        for type_ in layout.types:
            if _has_union(type_):
                raise refused(f"Unknown field type: {type_}", "Parquet has no unions. ORC and text do.")
            if holds_zoned(type_):
                raise refused(f"Unknown field type: {type_}", ZONED_HINT)


class ParquetFile(FileFormat):
    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        if not path.stat().st_size:
            return [Split(path)]
        with reading(path, "PARQUET", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
            metadata = read_metadata(source)
            schema = pq.ParquetFile(source, metadata=metadata).schema_arrow
        sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        if not (total := sum(sizes)):
            return [Split(path)]
        # A row group goes to the split that its middle falls in.
        places = (np.cumsum(sizes) - np.array(sizes) / 2) * split_count(total, ROWS_PER_SPLIT) // total
        cuts = [0, *(np.flatnonzero(np.diff(places)) + 1).tolist(), len(sizes)]
        return [
            _RowGroups(path, stripes=tuple(range(*cut)), metadata=metadata, schema=schema) for cut in pairwise(cuts)
        ]

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        reader = _Reader(split.path, layout, context)
        if not isinstance(split, _RowGroups):
            return reader.batch(names, {}, 0, 0)
        metadata = split.metadata
        places = reader.places_in(split, names)
        with reading(split.path, "PARQUET", *ARROW_ERRORS):
            reader.is_utc = _holds_utc(metadata, context)
            reader.zone, reader.calendar = _stored_times(metadata, context)
            leaves = _leaves(split.schema)
            # pyarrow keeps no dictionary once it is asked for large strings.
            coded = [at for at in places.values() if _is_dictionary_encoded(split, at, leaves[at][0])]
            arrays = _decode(split, coded, read_dictionary=[leaves[at][0] for at in coded])
            others = [at for at in places.values() if at not in arrays]
            arrays |= _decode(split, others, binary_type=pa.large_binary(), coerce_int96_timestamp_unit="us")
            timed = [
                at for at in arrays if any(metadata.schema.column(leaf).physical_type == "INT96" for leaf in leaves[at])
            ]
            nano_arrays = _decode(split, timed, coerce_int96_timestamp_unit="ns")
            groups = list(map(metadata.row_group, split.stripes))
            lengths = [group.num_rows for group in groups]
            stored = {name: (arrays[at], nano_arrays.get(at)) for name, at in places.items()}
            batch = reader.batch(names, stored, sum(lengths), 0)
            if BLOCK_OFFSET not in names:
                return batch
            return batch.with_offsets(np.repeat([group.column(0).data_page_offset for group in groups], lengths))

    def statistics(
        self, splits: Sequence[Split], layout: Layout, names: Sequence[str], context: Context
    ) -> Sequence[StripeStatistics]:
        split = splits[0]
        assert isinstance(split, _RowGroups)
        types, leaves = dict(zip(layout.names, layout.types, strict=True)), _leaves(split.schema)
        columns = {
            name: (leaves[at][0], types[name])
            for name, at in _Reader(split.path, layout, context).places_in(split, names).items()
            if keeps_values(split.schema[at].type, types[name])
        }
        with reading(split.path, "PARQUET", *ARROW_ERRORS):
            return row_group_statistics(split.metadata, columns)

    def column_sizes(self, splits: Sequence[Split], layout: Layout, context: Context) -> list[dict[str, int]]:
        split = splits[0]
        assert isinstance(split, _RowGroups)
        places, leaves = _Reader(split.path, layout, context).places_in(split, layout.names), _leaves(split.schema)
        groups = map(split.metadata.row_group, range(split.metadata.num_row_groups))
        return [{name: stored_size(group, leaves[at]) for name, at in places.items()} for group in groups]

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        asked = layout.options.get("parquet.compression") or context.settings.get("parquet.compression")
        compression = chosen_compression("parquet.compression", asked or "UNCOMPRESSED", _COMPRESSIONS)
        # Hive 4 takes timestamps for hybrid whatever the file says, so it gets those unless a day would be lost.
        is_proleptic = context.settings.has(PARQUET_IS_PROLEPTIC) or any(map(has_skipped_day, times_in(columns)))
        calendar = PROLEPTIC if is_proleptic else HYBRID
        size = asked_limit("parquet.block.size", layout.options, context.settings)
        limits = StripeLimits(size, ROWS_PER_SPLIT // 2, _ROWS_BETWEEN_CHECKS)
        if all(map(fits_arrow, instants_in(columns, calendar))):
            _write(stream, table_of(layout, columns, calendar), calendar, limits, compression=compression)
            return
        # Statistics would order the bytes, and readers would then skip rows by ranges that are not those of the times.
        _write(
            file := io.BytesIO(),
            table_of(layout, columns, calendar, _int96),
            calendar,
            limits,
            compression=compression,
            write_statistics=False,
        )
        with file.getbuffer() as data:
            declare_int96(data)
            stream.write(data)


class _Reader(ArrowReader):
    is_utc = False
    zone: Zone = UTC
    stores_ticks = True

    def places_in(self, split: _RowGroups, names: Sequence[str]) -> dict[str, int]:
        by_position = is_true(self.layout.options, "parquet.column.index.access")
        return self.places(names, split.schema.names, by_position=by_position)

    def timestamps(self, array: pa.Array, nanos: pa.Array | None) -> Column | None:
        if not pa.types.is_timestamp(array.type):
            return None
        ticks = Column(BIGINT, array.view(pa.int64()))
        scale = {"s": 0, "ms": 3, "us": 6, "ns": 9}[array.type.unit]
        rest = None
        if nanos is not None and nanos.type != array.type:
            # The nanoseconds overflow in far years, and so does the product, by just as much.
            rest = Column.from_numpy(BIGINT, Column(BIGINT, nanos.view(pa.int64())).values() - ticks.values() * 1000)
        column = timestamps_of(ticks, scale, rest)
        is_instant = array.type.tz is not None if rest is None else self.is_utc
        return to_wall_clock(column, self.zone if is_instant else UTC, self.calendar)


class _Field(NamedTuple):
    start: int  # of its value
    value: Any


_Struct = dict[int, _Field]


class _ThriftReader:
    """The subset of Thrift's compact protocol that these parts of a footer use."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def fields(self) -> Iterator[tuple[int, _Field]]:
        number = 0
        while header := self._byte():
            step, kind = divmod(header, 16)
            number = number + step if step else self._value(_I16)
            yield number, _Field(self._at, self._value(kind))

    def _value(self, kind: int) -> Any:
        if kind in (_TRUE, _FALSE):
            return kind == _TRUE
        if kind == _BYTE:
            return self._byte()
        if kind in (_I16, _I32, _I64):
            return zigzag_decode(self._varint())
        if kind == _BINARY:
            return self._bytes(self._varint())
        if kind == _STRUCT:
            return dict(self.fields())
        if kind == _SEQUENCE:
            size, element = divmod(self._byte(), 16)
            if element not in (_TRUE, _FALSE):
                return [self._value(element) for _ in range(self._varint() if size == 0xF else size)]
        raise DamageError("its footer is malformed")

    def _bytes(self, count: int) -> bytes:
        start, self._at = self._at, self._at + count
        if self._at > len(self._data):
            raise DamageError("its footer is cut short")
        return self._data[start : self._at]

    def _byte(self) -> int:
        return self._bytes(1)[0]

    def _varint(self) -> int:
        number, self._at = read_varint(self._data, self._at)
        return number


def read_metadata(source: pa.NativeFile) -> pq.FileMetaData:
    """Read the footer, retyped where pyarrow lacks a type that is stored just like one that it has."""
    end = max(source.size() - _TAIL_BYTES, 0)
    tail = source.read_at(_TAIL_BYTES, end)
    if tail.endswith(_ENCRYPTED_MAGIC):
        raise UnsupportedError("encrypted Parquet is not supported")
    length = int.from_bytes(tail[: -len(_MAGIC)], "little")
    if not tail.endswith(_MAGIC) or length > end:
        raise DamageError("it does not end with a Parquet footer")
    footer = _with_optional_keys_as_lists(source.read_at(length, end - length))
    return pq.read_metadata(pa.BufferReader(_MAGIC + footer + tail))


def declare_int96(file: memoryview) -> None:
    """In a file that pyarrow wrote, retype as INT96 the fixed-length byte columns that are not decimals."""
    footer = file[-_TAIL_BYTES - int.from_bytes(file[-_TAIL_BYTES : -len(_MAGIC)], "little") : -_TAIL_BYTES]
    fields = dict(_ThriftReader(bytes(footer)).fields())
    leaves = [element for element in fields[_SCHEMA].value if _TYPE in element]
    for at, leaf in enumerate(leaves):
        if _has_value(leaf, _TYPE, _FIXED_BYTES) and _CONVERTED_TYPE not in leaf:
            footer[leaf[_TYPE_LENGTH].start] = 0  # Hive takes an INT96 with a length for another type.
            chunks = [group[_CHUNKS].value[at][_CHUNK_METADATA].value for group in fields[_ROW_GROUPS].value]
            for typed in leaf, *chunks:
                footer[typed[_TYPE].start] = _INT96_TYPE << 1


def _write(stream: BinaryIO, table: pa.Table, calendar: Calendar, limits: StripeLimits, **options: Any) -> None:
    with pq.ParquetWriter(
        stream,
        table.schema,
        version="1.0",
        use_deprecated_int96_timestamps=True,
        dictionary_pagesize_limit=2**17,
        store_schema=False,
        **options,
    ) as writer:
        writer.write_table(table, limits.rows_per_stripe(table))
        # Hive 3.1 shifts the times of a file that names no zone.
        is_proleptic = b"true" if calendar is PROLEPTIC else b"false"
        writer.add_key_value_metadata({_WALL_CLOCK_KEY: b"true", WRITER_ZONE: b"UTC", _PROLEPTIC_KEY: is_proleptic})


def _int96(instants: Column) -> pa.Array:
    """The bytes of Parquet's INT96, which holds every time to the nanosecond."""
    moments, values = Moments.counted_in(instants), np.empty(len(instants), _INT96)
    days, seconds = np.divmod(moments.seconds, _SECONDS_PER_DAY)
    values["nanoseconds"], values["day"] = seconds * 10**9 + moments.nanos, days + _JULIAN_DAY_OF_1970
    return pa.array(values.view(f"V{_INT96.itemsize}").tolist(), pa.binary(_INT96.itemsize), mask=~known(instants))


def _leaves(schema: pa.Schema) -> list[range]:
    """For each column, the numbers of the primitive columns that Parquet stores it as."""
    return [range(*ends) for ends in pairwise(accumulate(map(_leaf_count, schema.types), initial=0))]


def _leaf_count(arrow: pa.DataType) -> int:
    if isinstance(arrow, pa.BaseExtensionType):
        return _leaf_count(arrow.storage_type)
    return sum(_leaf_count(arrow.field(at).type) for at in range(arrow.num_fields)) or 1


def _decode(split: _RowGroups, places: Sequence[int], **options: Any) -> dict[int, pa.Array]:
    """The file's columns at these places."""
    if not places:
        return {}
    names = split.schema.names
    with pa.OSFile(str(split.path)) as source:
        file = pq.ParquetFile(source, metadata=split.metadata, pre_buffer=False, **options)
        table = file.read_row_groups(split.stripes, list({names[at] for at in places}), use_threads=False)
    # A name that the file repeats brings all of its columns.
    found = {at: table.schema.get_all_field_indices(names[at])[names[:at].count(names[at])] for at in places}
    return {at: whole(table.column(index)) for at, index in found.items()}


def _is_dictionary_encoded(split: _RowGroups, place: int, leaf: int) -> bool:
    """Whether a column is text that is stored as little more than codes into a dictionary."""
    chunks = (split.metadata.row_group(group).column(leaf) for group in split.stripes)
    return not split.schema.types[place].num_fields and all(
        chunk.physical_type == "BYTE_ARRAY"
        and _DICTIONARY_ENCODINGS.issuperset(chunk.encodings)
        and chunk.total_uncompressed_size < _MAX_BYTES_PER_CODE * chunk.num_values
        for chunk in chunks
    )


def _holds_utc(metadata: Any, context: Context) -> bool:
    """Hive's own writer shifts INT96 timestamps to UTC. It reads those of other writers unchanged."""
    if (metadata.created_by or "").startswith("parquet-mr"):
        return True
    skips = context.settings.flag("hive.parquet.timestamp.skip.conversion")
    return not skips and _WALL_CLOCK_KEY not in (metadata.metadata or {})


def _stored_times(metadata: Any, context: Context) -> StoredTimes:
    stored, keys = metadata.metadata or {}, {WRITER_ZONE: WRITER_ZONE.encode(), WRITER_PROLEPTIC: _PROLEPTIC_KEY}
    return StoredTimes.of_file(
        {name: stored[key].decode(errors="replace") for name, key in keys.items() if key in stored}, context
    )


def _has_union(type_: DataType) -> bool:
    return isinstance(type_, UnionType) or any(map(_has_union, parts_of(type_)))


def _with_optional_keys_as_lists(footer: bytes) -> bytes:
    """Older Presto declares the keys of maps optional. pyarrow refuses that, but reads a list of pairs."""
    changed = bytearray(footer)
    try:
        schema: list[_Struct] = next(
            (field.value for number, field in _ThriftReader(footer).fields() if number == _SCHEMA), []
        )
        # The schema is listed depth first, so a map is followed by its repeated group and then by its key.
        for group, pairs, key in zip(schema, schema[1:], schema[2:], strict=False):
            if _has_value(pairs, _REPETITION, _REPEATED) and _has_value(key, _REPETITION, _OPTIONAL):
                if _has_value(group, _CONVERTED_TYPE, _MAP, _MAP_KEY_VALUE):
                    changed[group[_CONVERTED_TYPE].start] = _LIST << 1
                if _LOGICAL_TYPE in group and _LOGICAL_MAP in group[_LOGICAL_TYPE].value:
                    changed[group[_LOGICAL_TYPE].start] = _LOGICAL_LIST << 4 | _STRUCT
    except (TypeError, AttributeError, RecursionError) as error:
        raise DamageError("its footer is malformed") from error
    return bytes(changed)


def _has_value(element: _Struct, number: int, *values: int) -> bool:
    return number in element and element[number].value in values
