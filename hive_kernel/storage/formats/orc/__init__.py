"""ORC, through pyarrow."""

from __future__ import annotations

import re
from collections.abc import Sequence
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
from hive_kernel.storage.formats.base import BLOCK_OFFSET, Decoded, FileFormat, Layout, SerDe, Split
from hive_kernel.storage.formats.compression import chosen_compression
from hive_kernel.storage.formats.errors import DamageError, reading
from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS, ArrowReader
from hive_kernel.storage.formats.orc.footers import DATA, KIND, SUBTYPES, UNION, File, Stripe, check_ending
from hive_kernel.storage.formats.orc.timestamps import TimestampReader, holds_timestamps
from hive_kernel.storage.formats.orc.writer import Writer
from hive_kernel.storage.formats.protobuf import number_in
from hive_kernel.storage.formats.storage import is_true

_COMPRESSIONS = {"NONE": "uncompressed", "ZLIB": "zlib", "SNAPPY": "snappy", "LZ4": "lz4", "ZSTD": "zstd"}


class OrcSerDe(SerDe):
    """ORC holds every type."""


class OrcFile(FileFormat):
    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        if not path.stat().st_size:
            return [Split(path)]
        with reading(path, "ORC", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
            check_ending(source)
            return [Split(path, stripe) for stripe in range(orc.ORCFile(source).nstripes)] or [Split(path)]

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        reader = _Reader(split.path, layout, context)
        if not isinstance(split.part, int):
            return reader.batch(names, {}, 0, 0)
        with reading(split.path, "ORC", *ARROW_ERRORS), pa.OSFile(str(split.path)) as source:
            file = orc.ORCFile(source)
            stored = file.schema.names
            # Hive before 2.0 wrote no names.
            unnamed = all(re.fullmatch(r"_col\d+", name) for name in stored)
            by_position = unnamed or is_true(layout.options, "orc.force.positional.evolution")
            places = reader.places(names, stored, by_position=by_position)
            types = file.schema.types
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
                reader.times = TimestampReader(footers(), stripe, context.zone)
                arrays = dict(zip(timed, reader.times.seconds_and_nanoseconds(timed, types), strict=True))
            offset, length = footers().extent(split.part) if not plain or BLOCK_OFFSET in names else (0, 0)
            if plain:
                batch = file.read_stripe(split.part, plain)
                arrays |= {at: (array, None) for at, array in zip(plain, batch.columns, strict=True)}
                length = batch.num_rows
            return reader.batch(names, {name: arrays[at] for name, at in places.items()}, length, offset)

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        options, settings = layout.options, context.settings
        asked = options.get("orc.compress") or settings.get("orc.compress")
        asked = asked or settings.get("hive.exec.orc.default.compress") or "ZLIB"
        compression = chosen_compression("orc.compress", asked, _COMPRESSIONS)
        stream.writelines(Writer(layout, compression, calendar_of(settings)).file(columns))


class _Reader(ArrowReader):
    times: TimestampReader | None = None

    def timestamps(self, array: pa.Array, nanos: pa.Array | None) -> Column | None:
        return self.times.timestamps(array, nanos) if self.times and nanos is not None else None

    def map_order(self, keys: Column, sizes: Indices) -> Indices:
        """Hive reads each map into a HashMap of its exact size, keyed by Hadoop's Writables."""
        return hash_map_order(writable_hash_codes(keys), sizes, min_capacity=1)


def _check_unions(file: File, stripe: Stripe) -> None:
    """Check the tags of unions: pyarrow would follow one that names no alternative, and crash the process."""
    for kind, column, packed in stripe.streams:
        if kind == DATA and number_in(type_ := file.types[column], KIND) == UNION:
            alternatives = _count_of_numbers(type_.get(SUBTYPES, []))
            if _max_in_byte_runs(file.decompress(bytes(packed))) >= alternatives:
                raise DamageError("a union's tag names none of its types")


def _max_in_byte_runs(coded: bytes) -> int:
    """In byte RLE, a header below 128 precedes one value to repeat, and a negative one counts the literals after it."""
    largest = at = 0
    while at < len(coded):
        start, at = at + 1, at + 1 + (1 if coded[at] < 0x80 else 0x100 - coded[at])
        largest = max([largest, *coded[start:at]])
    return largest


def _count_of_numbers(field: Sequence[int | bytes]) -> int:
    """The length of a repeated field. If it is packed, each varint ends in a byte below 128."""
    return sum(1 if isinstance(part, int) else sum(byte < 0x80 for byte in part) for part in field)
