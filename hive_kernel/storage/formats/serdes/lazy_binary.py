"""LazyBinarySerDe: Hive's compact binary rows, decoded and encoded a whole column at a time.

A row is encoded as a struct of its columns. Inside a struct or a list, text follows its length as a vint, and a nested
value follows its length in four bytes. A bitmap before the members says which are not NULL.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.buffers import Bytes, strings_of
from hive_kernel.compute.columns.column import Column, Numbers, known
from hive_kernel.compute.columns.combining import scatter
from hive_kernel.compute.columns.decimals import Exact, Rounding
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, runs, structs_of
from hive_kernel.compute.columns.selection import Indices, Mask, both
from hive_kernel.compute.java.numbers import vint
from hive_kernel.compute.java.times.moments import dates_of, days_of, to_instant, to_wall_clock
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    BINARY,
    BOOLEAN,
    DATE,
    MAX_PRECISION,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    TINYINT,
    VOID,
    ArrayType,
    DataType,
    DecimalType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.storage.formats.arrays import binary, concatenated, joined_runs, lengths_of, on_distinct
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.binary_numbers import (
    big_endian,
    big_endian_at,
    decimals_from_bytes,
    decimals_to_bytes,
    timestamps_of,
    vints,
    vints_at,
)
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.misreads.files import stored_text
from hive_kernel.storage.formats.serdes import RowSerDe
from hive_kernel.storage.formats.spans import Spans
from hive_kernel.storage.formats.stored_times import StoredTimes

_LOW_BITS = 2**31 - 1
_MAX_HIGH_BITS = 2**10

_FIXED_WIDTH = {"boolean": "i1", "tinyint": "i1", "smallint": "i2", "float": "f4", "double": "f8"}
_MAX_DAYS = 10**8


class LazyBinary(RowSerDe):
    is_binary = True

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        positions = layout.positions(names)
        members = _members_of(records, layout.types[: max(positions, default=-1) + 1])
        times = StoredTimes.of_serde(layout, context)
        columns = {layout.names[at]: decode(members[at], layout.types[at], times, context) for at in positions}
        return Decoded(columns, len(records))

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        return _encode_members(columns, StoredTimes.of_serde(layout, context))


def decode(spans: Spans, type_: DataType, times: StoredTimes, context: Context) -> Column:
    """Values that fill their spans, with no length before them."""
    if type_ == VOID or not len(spans) or (spans.valid is not None and not spans.valid.any()):
        return Column.constant(type_, None, len(spans))
    if type_ == BINARY:
        return Column(BINARY, _binaries(spans))
    if type_.is_text:
        text = on_distinct(_binaries(spans), lambda raw: stored_text(raw, context))
        return cast_quietly(text, type_, context)
    if not spans.data:
        raise DamageError("a value is empty")
    if type_.is_primitive:
        return _primitive(spans, type_, times)
    if isinstance(type_, ArrayType | MapType):
        return _lists(spans, type_, times, context)
    if isinstance(type_, UnionType):
        return _union(spans, type_, times, context)
    assert isinstance(type_, StructType)
    members = zip(_members_of(spans, type_.types), type_.types, strict=True)
    return structs_of(type_, [decode(member, own, times, context) for member, own in members], spans.valid)


def encode(column: Column, times: StoredTimes) -> pa.Array:
    """Large binaries with no length before them; NULL where the value is."""
    type_ = column.type
    if type_ in (BINARY, VOID) or not len(column):
        return column.array if type_ == BINARY else pa.nulls(len(column), BINARY.arrow)
    if type_.is_text:
        return printed(column).array.view(BINARY.arrow)
    encoded = _encode_all(column, times)
    return pc.if_else(column.array.is_valid(), encoded, binary(None)) if column.has_nulls else encoded


def _instant_ends(octets: Bytes, starts: Indices) -> Indices:
    return _timestamp_parts(octets, starts)[2]


def _read_instants(octets: Bytes, starts: Indices, valid: Mask | None) -> Column:
    seconds, reversed_fraction, _ = _timestamp_parts(octets, starts)
    seconds = seconds if valid is None else seconds * valid
    if np.abs(seconds >> 31).max(initial=0) > _MAX_HIGH_BITS:
        raise DamageError("a timestamp is out of range")
    fractions = Column.from_numpy(BIGINT, _reverse_digits(reversed_fraction))
    return timestamps_of(Column.from_numpy(BIGINT, seconds, valid), 0, fractions)


def _write_instants(instants: Column) -> pa.Array:
    exact = Exact.of(instants)
    whole = exact.rescaled(0, Rounding.FLOOR)
    seconds, fraction = whole.digits.astype(np.int64), _reverse_digits((exact - whole).digits.astype(np.int64))
    is_far = seconds >> 31 != 0
    has_more = is_far | (fraction != 0)
    return concatenated(
        big_endian(seconds & _LOW_BITS | has_more.astype(np.int64) << 31, "u4"),
        pc.if_else(has_more, vints(np.where(is_far, ~fraction, fraction)), binary(b"")),
        pc.if_else(is_far, vints(seconds >> 31), binary(b"")),
    )


def _timestamp_parts(octets: Bytes, starts: Indices) -> tuple[Numbers, Numbers, Indices]:
    """Decode a TimestampWritable into its seconds, its reversed fraction and its end.

    It has 31 bits of seconds and a flag that more follows. What follows is the nanoseconds' nine digits in reverse, so
    that trailing zeros take no space. If that number is negated, the remaining bits of the seconds come after it.
    """
    first = big_endian_at(octets, starts, "i4").astype(np.int64)
    fraction, after_fraction = vints_at(octets, starts + 4)
    high, after_high = vints_at(octets, after_fraction)
    has_more = first < 0
    is_far = has_more & (fraction < 0)
    ends = np.where(is_far, after_high, np.where(has_more, after_fraction, starts + 4))
    return first & _LOW_BITS | (high * is_far) << 31, np.where(is_far, ~fraction, fraction) * has_more, ends


def _reverse_digits(numbers: Numbers) -> Numbers:
    result = np.zeros_like(numbers)
    for _ in range(9 if numbers.any() else 0):
        numbers, digit = np.divmod(numbers, 10)
        result = result * 10 + digit
    return result


def _binaries(spans: Spans) -> pa.Array:
    """An RCFile's cells lie end to end, and need no copy."""
    if spans.lengths.sum() < len(spans.data):
        return spans.to_array()
    return strings_of(BINARY, spans.octets, np.append(spans.starts, len(spans.data)), spans.valid)


def _members_of(structs: Spans, types: Sequence[DataType]) -> list[Spans]:
    """Every eight members follow one byte of their validity bits. Members past a struct's end are NULL."""
    if not structs.data:
        return [structs.only(np.zeros(len(structs), np.bool_))] * len(types)
    members, at = [], structs.starts
    for number, type_ in enumerate(types):
        if number % 8 == 0:
            bits, at = structs.octets.take(at, mode="clip"), at + 1
        is_there = (bits >> number % 8 & 1).astype(np.bool_) & (at < structs.ends)
        members.append(_value_at(structs, at, is_there, type_))
        at = np.maximum(at, members[-1].ends)
    return members


def _value_at(within: Spans, at: Indices, is_there: Mask, type_: DataType) -> Spans:
    """The value that starts at each place, without its length; an empty span where there is none."""
    octets, starts = within.octets, at
    if type_.name in _FIXED_WIDTH:
        ends = at + np.dtype(_FIXED_WIDTH[type_.name]).itemsize
    elif type_ in (TIMESTAMP, TIMESTAMPLOCALTZ):
        ends = _instant_ends(octets, at)
    elif not type_.is_primitive:
        starts, ends = at + 4, at + 4 + big_endian_at(octets, at, "i4")
    else:
        number, ends = vints_at(octets, at)
        if isinstance(type_, DecimalType):
            length, digits = vints_at(octets, ends)
            ends = digits + length
        elif type_.is_text or type_ == BINARY:
            starts, ends = ends, ends + number
    valid = is_there if within.valid is None else is_there & within.valid
    if (valid & ((starts > ends) | (ends > within.ends))).any():
        raise DamageError("a value is longer than what holds it")
    nowhere = np.minimum(at, within.ends)
    return Spans(within.data, np.where(valid, starts, nowhere), np.where(valid, ends, nowhere)).only(valid)


def _primitive(spans: Spans, type_: DataType, times: StoredTimes) -> Column:
    octets, valid = spans.octets, spans.valid
    if type_.name in _FIXED_WIDTH:
        values = big_endian_at(octets, spans.starts, _FIXED_WIDTH[type_.name])
        return Column.from_numpy(type_, values != 0 if type_ == BOOLEAN else values, valid)
    if type_ == TIMESTAMPLOCALTZ:
        return Column(type_, _read_instants(octets, spans.starts, valid).array)
    if type_ == TIMESTAMP:
        return to_wall_clock(_read_instants(octets, spans.starts, valid), *times)
    numbers, ends = vints_at(octets, spans.starts)
    if isinstance(type_, DecimalType):
        return _decimals(spans, numbers, vints_at(octets, ends)[1], type_)
    if type_ == DATE:
        return dates_of(numbers.clip(-_MAX_DAYS, _MAX_DAYS), valid, times.calendar)
    return Column.from_numpy(type_, numbers if type_.name == "bigint" else numbers.astype(np.int32), valid)


def _decimals(spans: Spans, scales: Numbers, starts: Indices, type_: DecimalType) -> Column:
    """Each has a scale of its own, since Hive drops trailing zeros."""
    digits = Spans(spans.data, np.minimum(starts, spans.ends), spans.ends, spans.valid)
    known = scales if spans.valid is None else scales[spans.valid]
    lowest, highest = int(known.min()), int(known.max())
    if lowest < 0 or highest > MAX_PRECISION:
        raise DamageError("a decimal has an impossible scale")
    if lowest == highest:
        return decimals_from_bytes(digits, lowest, type_)
    scales = scales if spans.valid is None else np.where(spans.valid, scales, -1)
    groups = {scale: np.flatnonzero(scales == scale) for scale in range(lowest, highest + 1)}
    by_scale = [(rows, decimals_from_bytes(digits[rows], scale, type_)) for scale, rows in groups.items() if len(rows)]
    return scatter(type_, len(spans), by_scale)


def _lists(spans: Spans, type_: ArrayType | MapType, times: StoredTimes, context: Context) -> Column:
    """A count, a bit for each element (or each key and value), then those that are not NULL."""
    types = (type_.element,) if isinstance(type_, ArrayType) else (type_.key, type_.value)
    sizes, bitmaps = vints_at(spans.octets, spans.starts)
    sizes = sizes if spans.valid is None else sizes * spans.valid
    if ((sizes < 0) | (sizes > 8 * spans.lengths)).any():
        raise DamageError("a list has an impossible size")
    firsts, at = np.cumsum(sizes) - sizes, bitmaps + (sizes * len(types) + 7) // 8
    starts, ends = np.zeros((2, len(types), sizes.sum()), np.int64)
    valid, rows = np.zeros(starts.shape, np.bool_), np.arange(len(spans))
    for index in range(sizes.max()):
        rows = rows[sizes[rows] > index]
        for part, own in enumerate(types):
            byte, bit = divmod(index * len(types) + part, 8)
            is_there = (spans.octets.take(bitmaps[rows] + byte, mode="clip") >> bit & 1).astype(np.bool_)
            value, places = _value_at(spans[rows], at[rows], is_there, own), (part, firsts[rows] + index)
            starts[places], ends[places], valid[places], at[rows] = (value.starts, value.ends, is_there, value.ends)
    parts = [
        decode(Spans(spans.data, starts[part], ends[part]).only(valid[part]), own, times, context)
        for part, own in enumerate(types)
    ]
    elements = parts[0] if isinstance(type_, ArrayType) else structs_of(type_.entry, parts)
    return lists_of(type_, elements, sizes, spans.valid)


def _union(spans: Spans, type_: UnionType, times: StoredTimes, context: Context) -> Column:
    tags = big_endian_at(spans.octets, spans.starts, "i1")
    alternatives = [
        decode(_value_at(spans, spans.starts + 1, (tags == tag) & (spans.lengths > 1), own), own, times, context)
        for tag, own in enumerate(type_.alternatives)
    ]
    valid = both(spans.valid, (tags >= 0) & (tags < len(alternatives)))
    return structs_of(type_, [Column.from_numpy(TINYINT, tags), *alternatives], valid)


def _encode_members(members: Sequence[Column], times: StoredTimes) -> pa.Array:
    parts = []
    for first in range(0, len(members), 8):
        eight = members[first : first + 8]
        bits = np.packbits(np.column_stack(list(map(known, eight))), axis=1, bitorder="little")
        parts += [big_endian(bits[:, 0], "u1"), *(_framed(member, times) for member in eight)]
    return concatenated(*parts)


def _encode_all(column: Column, times: StoredTimes) -> pa.Array:
    """An encoding for every row, even a NULL one."""
    type_ = column.type
    if type_.name in _FIXED_WIDTH:
        return big_endian(column.values(), _FIXED_WIDTH[type_.name])
    if type_ == TIMESTAMPLOCALTZ:
        return _write_instants(Column(TIMESTAMP, column.array))
    if type_ == TIMESTAMP:
        return _write_instants(to_instant(Column(TIMESTAMP, column.array), *times))
    if isinstance(type_, DecimalType):
        return concatenated(vint(type_.scale), _after_length(decimals_to_bytes(column)))
    if type_.is_primitive:
        return vints(days_of(column, times.calendar) if type_ == DATE else column.values())
    if isinstance(type_, ArrayType | MapType):
        return _encoded_lists(column, times)
    members = fields_of(column)
    if isinstance(type_, UnionType):
        return concatenated(*(_framed(member, times) for member in members))
    return _encode_members(members, times)


def _framed(column: Column, times: StoredTimes) -> pa.Array:
    """Values as they appear inside a struct or list: after their length if it varies, and empty for NULL."""
    encoded = encode(column, times)
    if column.type.is_text or column.type == BINARY:
        encoded = _after_length(encoded)
    elif not column.type.is_primitive:
        encoded = concatenated(big_endian(lengths_of(encoded), "i4"), encoded)
    return encoded.fill_null(binary(b"")) if encoded.null_count else encoded


def _after_length(encoded: pa.Array) -> pa.Array:
    return concatenated(vints(lengths_of(encoded)), encoded)


def _encoded_lists(column: Column, times: StoredTimes) -> pa.Array:
    elements, sizes = elements_of(column)
    parts = fields_of(elements) if isinstance(column.type, MapType) else [elements]
    bit_counts = sizes.astype(np.int64) * len(parts)
    byte_counts = (bit_counts + 7) // 8
    bits = np.zeros(8 * byte_counts.sum(), np.bool_)
    places = runs(8 * (np.cumsum(byte_counts) - byte_counts), bit_counts)
    bits[places] = np.column_stack(list(map(known, parts))).reshape(-1)
    bitmaps = Spans.of_lengths(np.packbits(bits, bitorder="little").tobytes(), byte_counts)
    items = concatenated(*(_framed(part, times) for part in parts))
    return concatenated(vints(sizes), bitmaps.to_array(), joined_runs(items, sizes))
