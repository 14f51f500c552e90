"""ORC, through pyarrow."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
from pyarrow import orc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.functions.java_values import hash_map_order, writable_hash_codes
from hive_kernel.compute.java.times.rules import calendar_of
from hive_kernel.core.context import Context
from hive_kernel.core.versions import ORC_MAPS_KEEP_ORDER
from hive_kernel.storage.formats.base import BLOCK_OFFSET, Decoded, FileFormat, Layout, SerDe, Split
from hive_kernel.storage.formats.compression import chosen_compression
from hive_kernel.storage.formats.errors import DamageError, reading
from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS, ArrowReader
from hive_kernel.storage.formats.orc import events, writer
from hive_kernel.storage.formats.orc.footers import DATA, KIND, SUBTYPES, UNION, File, Stripe, check_ending
from hive_kernel.storage.formats.orc.statistics import column_sizes, stripe_statistics
from hive_kernel.storage.formats.orc.timestamps import TimestampReader, holds_timestamps
from hive_kernel.storage.formats.protobuf import number_in, numbers_in
from hive_kernel.storage.formats.storage import has_row_ids, is_true
from hive_kernel.storage.formats.stripes import StripeLimits, StripeStatistics, asked_limit, keeps_values

_ROWS_BETWEEN_CHECKS = 5000  # of a stripe's size, in Hive's writer
_COMPRESSIONS = {"NONE": "uncompressed", "ZLIB": "zlib", "SNAPPY": "snappy", "LZ4": "lz4", "ZSTD": "zstd"}


class OrcSerDe(SerDe):
    """ORC holds every type."""


class OrcFile(FileFormat):
    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        if not path.stat().st_size:
            return [Split(path)]
        with reading(path, "ORC", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
            check_ending(source)
            return [Split(path, stripe, (stripe,)) for stripe in range(orc.ORCFile(source).nstripes)] or [Split(path)]

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        reader = _Reader(split.path, layout, context)
        if not isinstance(split.part, int):
            return reader.batch(names, {}, 0, 0)
        with reading(split.path, "ORC", *ARROW_ERRORS), pa.OSFile(str(split.path)) as source:
            file = orc.ORCFile(source)
            fields, places = reader.locate(names, file.schema)
            types = [field.type for field in fields]
            read_columns = events.read_flat if events.is_event_layout(layout) else _read_columns
            timed = sorted(at for at in places.values() if holds_timestamps(types[at]))
            plain = sorted(at for at in places.values() if at not in timed)
            holds_unions = any("union<" in str(types[at]) for at in places.values())
            arrays: dict[int, tuple[pa.Array, pa.Array | None]] = {}
            footers = cache(partial(File, source))
            if timed or holds_unions:
                _check_unions(footers(), stripe := footers().stripe(split.part))
            if timed or any("date32" in str(types[at]) for at in plain):
                reader.calendar = footers().calendar
            if timed:
                reader.times = TimestampReader(footers(), stripe, context.zone, read_columns)
                arrays = dict(zip(timed, reader.times.seconds_and_nanoseconds(timed, types), strict=True))
            offset, length = footers().extent(split.part) if not plain or BLOCK_OFFSET in names else (0, 0)
            if plain:
                decoded = read_columns(file, split.part, plain)
                arrays |= {at: (array, None) for at, array in zip(plain, decoded, strict=True)}
                length = len(decoded[0])
            return reader.batch(names, {name: arrays[at] for name, at in places.items()}, length, offset)

    def statistics(
        self, splits: Sequence[Split], layout: Layout, names: Sequence[str], context: Context
    ) -> Sequence[StripeStatistics]:
        with reading(path := splits[0].path, "ORC", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
            file, types = File(source), dict(zip(layout.names, layout.types, strict=True))
            fields, places = _Reader(path, layout, context).locate(names, orc.ORCFile(source).schema)
            numbers = numbers_in(file.types[0], SUBTYPES)
            if events.is_event_layout(layout):
                numbers = [*numbers[:-1], *numbers_in(file.types[numbers[-1]], SUBTYPES)]
            trusted = (name for name, at in places.items() if keeps_values(fields[at].type, types[name]))
            return stripe_statistics(file, {name: (numbers[places[name]], types[name]) for name in trusted})

    def column_sizes(self, splits: Sequence[Split], layout: Layout, context: Context) -> list[dict[str, int]]:
        with reading(path := splits[0].path, "ORC", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
            file = File(source)
            _, places = _Reader(path, layout, context).locate(layout.names, orc.ORCFile(source).schema)
            sizes = (column_sizes(file, stripe) for stripe in range(file.stripe_count))
            return [{name: own[at] for name, at in places.items()} for own in sizes]

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        options, settings = layout.options, context.settings
        asked = options.get("orc.compress") or settings.get("orc.compress")
        asked = asked or settings.get("hive.exec.orc.default.compress") or "ZLIB"
        compression = chosen_compression("orc.compress", asked, _COMPRESSIONS)
        metadata = None
        if events.is_event_layout(layout):
            metadata = partial(events.event_metadata, columns)
            layout, columns = events.nested(layout, columns)
        size, rows = (asked_limit(name, options, settings) for name in ("orc.stripe.size", "orc.stripe.row.count"))
        limits = StripeLimits(size, rows, _ROWS_BETWEEN_CHECKS) if size else StripeLimits(writer.STRIPE_BYTES, rows)
        stream.writelines(writer.Writer(layout, compression, calendar_of(settings), limits, metadata).file(columns))

    def join(self, stream: BinaryIO, pieces: Sequence[Path], layout: Layout, context: Context) -> None:
        stream.writelines(writer.joined(pieces, events.joined_metadata if events.is_event_layout(layout) else None))


class _Reader(ArrowReader):
    times: TimestampReader | None = None

    def locate(self, names: Sequence[str], schema: pa.Schema) -> tuple[list[pa.Field], Mapping[str, int]]:
        """The file's columns, and the place among those of each named one that it has."""
        is_events = events.is_event_layout(self.layout)
        fields = events.flat_fields(schema) if is_events else list(schema)
        stored = [field.name for field in fields]
        return fields, self.places(names, stored, by_position=is_events or _is_positional(stored, self.layout))

    def timestamps(self, array: pa.Array, nanos: pa.Array | None) -> Column | None:
        return self.times.timestamps(array, nanos) if self.times and nanos is not None else None

    def map_order(self, keys: Column, sizes: Indices) -> Indices | None:
        """Hive 2.3 reads each map into a HashMap of its exact size, keyed by Hadoop's Writables."""
        if self.context.settings.has(ORC_MAPS_KEEP_ORDER):
            return None
        return hash_map_order(writable_hash_codes(keys), sizes, min_capacity=1)


def _is_positional(stored: Sequence[str], layout: Layout) -> bool:
    """Whether the file's columns pair up with the table's by position, and not by name."""
    if is_true(layout.options, "orc.force.positional.evolution"):
        return True
    if all(re.fullmatch(r"_col\d+", name) for name in stored):  # Hive before 2.0 wrote no names.
        return True
    # A transactional table's column keeps its values when it is renamed, unless the names show another order.
    own = {name: at for at, name in enumerate(layout.names)}
    return has_row_ids(layout.properties) and all(own.get(name.lower(), at) == at for at, name in enumerate(stored))


def _read_columns(file: orc.ORCFile, stripe: int, positions: Sequence[int]) -> list[pa.Array]:
    return list(file.read_stripe(stripe, list(positions)).columns)


def _check_unions(file: File, stripe: Stripe) -> None:
    """Check the tags of unions: pyarrow would follow one that names no alternative, and crash the process."""
    for kind, column, packed in stripe.streams:
        if kind == DATA and number_in(type_ := file.types[column], KIND) == UNION:
            alternatives = len(numbers_in(type_, SUBTYPES))
            if _max_in_byte_runs(file.decompress(bytes(packed))) >= alternatives:
                raise DamageError("a union's tag names none of its types")


def _max_in_byte_runs(coded: bytes) -> int:
    """In byte RLE, a header below 128 precedes one value to repeat, and a negative one counts the literals after it."""
    largest = at = 0
    while at < len(coded):
        start, at = at + 1, at + 1 + (1 if coded[at] < 0x80 else 0x100 - coded[at])
        largest = max([largest, *coded[start:at]])
    return largest
