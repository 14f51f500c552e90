"""Writing LazyBinary values, all rows at once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.masks import known
from hive_kernel.columns.nested import elements_of, fields_of, runs
from hive_kernel.columns.printing import printed
from hive_kernel.columns.times.moments import days_of, to_instant
from hive_kernel.columns.vint import vint
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, DATE, TIMESTAMP, VOID, ArrayType, DecimalType, MapType, UnionType
from hive_kernel.formats.big_decimals import decimals_to_bytes
from hive_kernel.formats.big_endian import big_endian
from hive_kernel.formats.binaries import binary, concatenated, joined_runs, lengths_of
from hive_kernel.formats.hadoop.writables import vints
from hive_kernel.formats.serdes.lazy_binary.decoding import FIXED_WIDTH
from hive_kernel.formats.serdes.lazy_binary.timestamps import write_instants
from hive_kernel.formats.spans import Spans


def encode(column: Column, context: Context) -> pa.Array:
    """Large binaries with no length before them; NULL where the value is."""
    type_ = column.type
    if type_ in (BINARY, VOID) or not len(column):
        return column.array if type_ == BINARY else pa.nulls(len(column), BINARY.arrow)
    if type_.is_text:
        return printed(column).array.view(BINARY.arrow)
    encoded = _encode_all(column, context)
    return pc.if_else(column.array.is_valid(), encoded, binary(None)) if column.has_nulls else encoded


def encode_members(members: Sequence[Column], context: Context) -> pa.Array:
    parts = []
    for first in range(0, len(members), 8):
        eight = members[first : first + 8]
        bits = np.packbits(np.column_stack(list(map(known, eight))), axis=1, bitorder="little")
        parts += [big_endian(bits[:, 0], "u1"), *(_framed(member, context) for member in eight)]
    return concatenated(*parts)


def _encode_all(column: Column, context: Context) -> pa.Array:
    """Something for every row, NULL or not."""
    type_ = column.type
    if type_.name in FIXED_WIDTH:
        return big_endian(column.values(), FIXED_WIDTH[type_.name])
    if type_ == TIMESTAMP:
        return write_instants(to_instant(Column(TIMESTAMP, column.array), context.zone))
    if isinstance(type_, DecimalType):
        return concatenated(vint(type_.scale), _after_length(decimals_to_bytes(column)))
    if type_.is_primitive:
        return vints(days_of(column) if type_ == DATE else column.values())
    if isinstance(type_, ArrayType | MapType):
        return _lists(column, context)
    members = fields_of(column)
    if isinstance(type_, UnionType):
        return concatenated(*(_framed(member, context) for member in members))
    return encode_members(members, context)


def _framed(column: Column, context: Context) -> pa.Array:
    """Values as they stand among others: after their length if it varies freely, and nothing for NULL."""
    encoded = encode(column, context)
    if column.type.is_text or column.type == BINARY:
        encoded = _after_length(encoded)
    elif not column.type.is_primitive:
        encoded = concatenated(big_endian(lengths_of(encoded), "i4"), encoded)
    return encoded.fill_null(binary(b"")) if encoded.null_count else encoded


def _after_length(encoded: pa.Array) -> pa.Array:
    return concatenated(vints(lengths_of(encoded)), encoded)


def _lists(column: Column, context: Context) -> pa.Array:
    elements, sizes = elements_of(column)
    parts = fields_of(elements) if isinstance(column.type, MapType) else [elements]
    bit_counts = sizes.astype(np.int64) * len(parts)
    byte_counts = (bit_counts + 7) // 8
    bits = np.zeros(8 * byte_counts.sum(), np.bool_)
    places = runs(8 * (np.cumsum(byte_counts) - byte_counts), bit_counts)
    bits[places] = np.column_stack(list(map(known, parts))).reshape(-1)
    bitmaps = Spans.of_lengths(np.packbits(bits, bitorder="little").tobytes(), byte_counts)
    items = concatenated(*(_framed(part, context) for part in parts))
    return concatenated(vints(sizes), bitmaps.to_array(), joined_runs(items, sizes))
