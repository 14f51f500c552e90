"""ORC, through pyarrow."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
from pyarrow import orc

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices
from hive_kernel.context import Context
from hive_kernel.formats.base import BLOCK_OFFSET, Batch, FileFormat, Layout, Piece, SerDe
from hive_kernel.formats.compression import chosen_compression
from hive_kernel.formats.failures import reading
from hive_kernel.formats.from_arrow import ArrowReader, whole
from hive_kernel.formats.orc.timestamps import Stripe, holds_timestamps
from hive_kernel.formats.storage import is_true
from hive_kernel.formats.to_arrow import table_of
from hive_kernel.functions.java_values import hash_map_order, writable_hash_codes

_LIBRARY_ERRORS = (pa.ArrowException, OSError, UnicodeError)
_COMPRESSIONS = {"NONE": "uncompressed", "ZLIB": "zlib", "SNAPPY": "snappy", "LZ4": "lz4", "ZSTD": "zstd"}
_STRIPE_BYTES = 2**23


class OrcSerDe(SerDe):
    """ORC holds every type."""


class OrcFile(FileFormat):
    def pieces(self, path: Path, layout: Layout) -> Sequence[Piece]:
        if not path.stat().st_size:
            return [Piece(path)]
        with reading(path, "ORC", *_LIBRARY_ERRORS), pa.OSFile(str(path)) as source:
            return [Piece(path, stripe) for stripe in range(orc.ORCFile(source).nstripes)] or [Piece(path)]

    def read(self, piece: Piece, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        reader = _Reader(piece.path, layout, context)
        if not isinstance(piece.part, int):
            return reader.batch(names, {}, 0, 0)
        with reading(piece.path, "ORC", *_LIBRARY_ERRORS), pa.OSFile(str(piece.path)) as source:
            file = orc.ORCFile(source)
            stored = file.schema.names
            # Hive before 2.0 wrote no names.
            unnamed = all(re.fullmatch(r"_col\d+", name) for name in stored)
            by_position = unnamed or is_true(layout.options, "orc.force.positional.evolution")
            places = reader.places(names, stored, by_position=by_position)
            types = file.schema.types
            timed = sorted(at for at in places.values() if holds_timestamps(types[at]))
            plain = sorted(at for at in places.values() if at not in timed)
            if any("union<" in str(types[at]) for at in places.values()):
                Stripe(source, piece.part, context.zone).check_unions()
            arrays, length, offset = {}, 0, 0
            if plain:
                batch = file.read_stripe(piece.part, plain)
                arrays = {at: (array, None) for at, array in zip(plain, batch.columns, strict=True)}
                length = batch.num_rows
            if timed or not plain or BLOCK_OFFSET in names:
                stripe = reader.stripe = Stripe(source, piece.part, context.zone)
                arrays |= zip(timed, stripe.seconds_and_nanoseconds(timed, types), strict=True)
                length, offset = stripe.rows, stripe.offset
            return reader.batch(names, {name: arrays[at] for name, at in places.items()}, length, offset)

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        options, settings = layout.options, context.settings
        asked = options.get("orc.compress") or settings.get("orc.compress")
        asked = asked or settings.get("hive.exec.orc.default.compress") or "ZLIB"
        table = table_of(layout, columns, context)
        if any(map(_has_early_fractions, table.columns)):
            context.notify(
                "This ORC file holds timestamps before 1970 with fractions of a second. They read back here, "
                "but Hive itself cannot read them as pyarrow writes them; it can from Parquet."
            )
        orc.write_table(
            table,
            pa.PythonFile(_KeptOpen(stream), "w"),
            compression=chosen_compression("orc.compress", asked, _COMPRESSIONS),
            stripe_size=_STRIPE_BYTES,
            batch_size=2**14,
            dictionary_key_size_threshold=0.8,
        )


def _has_early_fractions(column: pa.ChunkedArray | pa.Array) -> bool:
    """pyarrow gives such a timestamp negative nanoseconds."""
    array = whole(column)
    if pa.types.is_timestamp(array.type):
        ticks = array.view(pa.int64()).fill_null(0).to_numpy()
        return bool((ticks[ticks < 0] % 10 ** (9 if array.type.unit == "ns" else 6)).any())
    if pa.types.is_struct(array.type) or pa.types.is_union(array.type):
        return any(_has_early_fractions(array.field(at)) for at in range(array.type.num_fields))
    return bool(pa.types.is_nested(array.type)) and _has_early_fractions(array.values)


class _KeptOpen:
    """pyarrow's ORC writer closes what it writes to."""

    closed = False

    def __init__(self, stream: BinaryIO) -> None:
        self.write = stream.write

    def close(self) -> None:
        pass


class _Reader(ArrowReader):
    stripe: Stripe | None = None

    def timestamps(self, array: pa.Array, twin: pa.Array | None) -> Column | None:
        return self.stripe.timestamps(array, twin) if self.stripe and twin is not None else None

    def map_order(self, keys: Column, sizes: Indices) -> Indices:
        """Hive reads each into a HashMap that is made to size and keyed by Hadoop's Writables."""
        return hash_map_order(writable_hash_codes(keys), sizes, least_capacity=1)
