"""Parquet, through pyarrow."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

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
from hive_kernel.core.tuning import tuning
from hive_kernel.core.versions import PARQUET_IS_PROLEPTIC
from hive_kernel.storage.formats.base import (
    BLOCK_OFFSET,
    Decoded,
    FileFormat,
    Layout,
    SerDe,
    Split,
    drained,
    split_count,
)
from hive_kernel.storage.formats.binary_numbers import timestamps_of
from hive_kernel.storage.formats.compression import chosen_compression
from hive_kernel.storage.formats.errors import DamageError, reading, refused
from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS, ArrowReader, whole
from hive_kernel.storage.formats.parquet_chunks import Chunks
from hive_kernel.storage.formats.parquet_footers import declare_int96, joined, read_footer
from hive_kernel.storage.formats.parquet_statistics import chunk_statistics
from hive_kernel.storage.formats.storage import is_true
from hive_kernel.storage.formats.stored_times import (
    WRITER_PROLEPTIC,
    WRITER_ZONE,
    ZONED_HINT,
    StoredTimes,
    has_skipped_day,
    times_in,
)
from hive_kernel.storage.formats.stripes import (
    ColumnStatistics,
    StripeLimits,
    StripeStatistics,
    asked_limit,
    keeps_values,
)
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


@dataclass(frozen=True)
class _RowGroups(Split):
    """Carries the file's footer, which takes longer to parse than a column does to read."""

    metadata: pq.FileMetaData = field(kw_only=True, compare=False)
    schema: pa.Schema = field(kw_only=True, compare=False)
    chunks: Chunks = field(kw_only=True, compare=False)

    def lengths(self, groups: Sequence[int]) -> list[int]:
        return [self.metadata.row_group(group).num_rows for group in groups]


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
            metadata, schema = footer = read_footer(source)
        sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        if not (total := sum(sizes)):
            return [Split(path)]
        # A row group goes to the split that its middle falls in.
        places = (np.cumsum(sizes) - np.array(sizes) / 2) * split_count(total, ROWS_PER_SPLIT) // total
        cuts = [0, *(np.flatnonzero(np.diff(places)) + 1).tolist(), len(sizes)]
        split = partial(_RowGroups, path, metadata=metadata, schema=schema, chunks=Chunks(path, footer))
        return [split(stripes=tuple(range(*cut))) for cut in pairwise(cuts)]

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        reader = _Reader(split.path, layout, context)
        if not isinstance(split, _RowGroups):
            return reader.batch(names, {}, 0, 0)
        metadata, leaves = split.metadata, split.chunks.leaves
        places = reader.places_in(split, names)
        with reading(split.path, "PARQUET", *ARROW_ERRORS):
            reader.is_utc = _holds_utc(metadata, context)
            reader.zone, reader.calendar = _stored_times(metadata, context)
            # pyarrow keeps no dictionary once it is asked for large strings.
            coded = [at for at in places.values() if _is_dictionary_encoded(split, at)]
            arrays = _decode(split, coded, read_dictionary=[leaves[at][0] for at in coded])
            others = [at for at in places.values() if at not in arrays]
            arrays |= _decode(split, others, binary_type=pa.large_binary(), coerce_int96_timestamp_unit="us")
            timed = [
                at for at in arrays if any(metadata.schema.column(leaf).physical_type == "INT96" for leaf in leaves[at])
            ]
            nano_arrays = _decode(split, timed, coerce_int96_timestamp_unit="ns")
            lengths = split.lengths(split.stripes)
            stored = {name: (arrays[at], nano_arrays.get(at)) for name, at in places.items()}
            batch = reader.batch(names, stored, sum(lengths), 0)
            if BLOCK_OFFSET not in names:
                return batch
            offsets = [chunks[0].data_page_offset for chunks in split.chunks.of(0, split.stripes)]
            return batch.with_offsets(np.repeat(offsets, lengths))

    def statistics(
        self, splits: Sequence[Split], layout: Layout, names: Sequence[str], context: Context
    ) -> Sequence[StripeStatistics]:
        split = splits[0]
        assert isinstance(split, _RowGroups)
        types = dict(zip(layout.names, layout.types, strict=True))
        groups, writer = range(split.metadata.num_row_groups), split.metadata.created_by or ""
        columns: dict[str, list[ColumnStatistics]] = {}
        with reading(split.path, "PARQUET", *ARROW_ERRORS):
            for name, at in _Reader(split.path, layout, context).places_in(split, names).items():
                if keeps_values(stored := split.schema[at].type, types[name]):
                    chunks = split.chunks.of(at, groups)
                    columns[name] = [chunk_statistics(chunk, stored, types[name], writer) for (chunk,) in chunks]
        return [
            StripeStatistics(length, {name: each[group] for name, each in columns.items()})
            for group, length in enumerate(split.lengths(groups))
        ]

    def column_sizes(self, splits: Sequence[Split], layout: Layout, context: Context) -> list[dict[str, int]]:
        split = splits[0]
        assert isinstance(split, _RowGroups)
        places = _Reader(split.path, layout, context).places_in(split, layout.names)
        groups = range(split.metadata.num_row_groups)
        with reading(split.path, "PARQUET", *ARROW_ERRORS):
            columns = {name: split.chunks.of(at, groups) for name, at in places.items()}
        return [
            {name: sum(chunk.total_compressed_size for chunk in chunks[group]) for name, chunks in columns.items()}
            for group in groups
        ]

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        # Hive 4 takes timestamps for hybrid whatever the file says, so it gets those unless a day would be lost.
        is_proleptic = context.settings.has(PARQUET_IS_PROLEPTIC) or any(map(has_skipped_day, times_in(columns)))
        self._write(stream, layout, columns, PROLEPTIC if is_proleptic else HYBRID, context)

    def join(self, stream: BinaryIO, pieces: Sequence[Path], layout: Layout, context: Context) -> None:
        """A file has one calendar. If any piece needed the proleptic one, the others are written again."""
        calendars = [_stored_times(pq.read_metadata(piece), context).calendar for piece in pieces]
        is_proleptic = PROLEPTIC in calendars
        for piece, calendar in zip(pieces, calendars, strict=True):
            if is_proleptic and calendar is not PROLEPTIC:
                columns = self.read_whole(piece, layout, layout.names, context)
                with piece.open("wb") as again:
                    self._write(again, layout, columns, PROLEPTIC, context)
        stream.writelines(joined(map(drained, pieces)))

    def follows_time_rule(self, layout: Layout) -> bool:
        return False

    def _write(
        self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], calendar: Calendar, context: Context
    ) -> None:
        asked = layout.options.get("parquet.compression") or context.settings.get("parquet.compression")
        compression = chosen_compression("parquet.compression", asked or "UNCOMPRESSED", _COMPRESSIONS)
        size = asked_limit("parquet.block.size", layout.options, context.settings)
        limits = StripeLimits(size, ROWS_PER_SPLIT // 2, _ROWS_BETWEEN_CHECKS)
        if all(map(fits_arrow, instants_in(columns, calendar))):
            _write_table(stream, table_of(layout, columns, calendar), calendar, limits, compression=compression)
            return
        # Statistics would order the bytes, and readers would then skip rows by ranges that are not those of the times.
        _write_table(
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


def _write_table(stream: BinaryIO, table: pa.Table, calendar: Calendar, limits: StripeLimits, **options: Any) -> None:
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


def _decode(split: _RowGroups, places: Sequence[int], **options: Any) -> dict[int, pa.Array]:
    """The file's columns at these places."""
    if not places:
        return {}
    names, rows = split.schema.names, sum(split.lengths(split.stripes))
    with pa.OSFile(str(split.path)) as source:
        file = pq.ParquetFile(source, metadata=split.metadata, pre_buffer=False, **options)
        # A table may have fewer splits than there are threads, but its columns can still be decoded side by side.
        in_threads = len(places) > 1 and rows >= tuning.thread_block_rows
        table = file.read_row_groups(split.stripes, list({names[at] for at in places}), use_threads=in_threads)
    if len(table) != rows:
        raise DamageError("a row group has another number of rows than the footer says")
    # A name that the file repeats brings all of its columns.
    found = {at: table.schema.get_all_field_indices(names[at])[names[:at].count(names[at])] for at in places}
    return {at: _as_declared(whole(table.column(index)), split.schema[at].type) for at, index in found.items()}


def _as_declared(array: pa.Array, declared: pa.DataType) -> pa.Array:
    return array.view(declared) if pa.types.is_decimal(declared) else array


def _is_dictionary_encoded(split: _RowGroups, place: int) -> bool:
    """Whether a column is text that is stored as little more than codes into a dictionary."""
    return split.schema[place].type in (pa.string(), pa.binary()) and all(
        _DICTIONARY_ENCODINGS.issuperset(chunk.encodings)
        and chunk.total_uncompressed_size < _MAX_BYTES_PER_CODE * chunk.num_values
        for (chunk,) in split.chunks.of(place, split.stripes)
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
