"""Reading LazyBinary values, all rows at once.

Inside a struct or a list, text comes after its length as a variable-length integer, and a nested value after
its length in four bytes. Bits before the members say which are not NULL.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hive_kernel.columns.buffers import strings_of
from hive_kernel.columns.casts import cast_quietly
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.masks import both
from hive_kernel.columns.nested import lists_of, structs_of
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.columns.times.moments import dates_of, to_wall_clock
from hive_kernel.context import Context
from hive_kernel.datatypes import (
    BINARY,
    BOOLEAN,
    DATE,
    MAX_PRECISION,
    TIMESTAMP,
    TINYINT,
    VOID,
    ArrayType,
    DataType,
    DecimalType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.formats.big_decimals import decimals_from_bytes
from hive_kernel.formats.big_endian import big_endian_at
from hive_kernel.formats.binaries import decoded
from hive_kernel.formats.compacting import on_distinct
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.hadoop.writables import vints_at
from hive_kernel.formats.serdes.lazy_binary.timestamps import instant_ends, read_instants
from hive_kernel.formats.spans import Spans

FIXED_WIDTH = {"boolean": "i1", "tinyint": "i1", "smallint": "i2", "float": "f4", "double": "f8"}
_FARTHEST_DAY = 10**8


def decode(spans: Spans, type_: DataType, context: Context) -> Column:
    """Values that fill their spans, with no length before them."""
    if type_ == VOID or not len(spans) or (spans.valid is not None and not spans.valid.any()):
        return Column.constant(type_, None, len(spans))
    if type_ == BINARY:
        return Column(BINARY, _binaries(spans))
    if type_.is_text:
        text = on_distinct(_binaries(spans), lambda raw: decoded(raw)[0])
        return cast_quietly(text, type_, context)
    if not spans.data:
        raise DamageError("a value is empty")
    if type_.is_primitive:
        return _primitive(spans, type_, context)
    if isinstance(type_, ArrayType | MapType):
        return _lists(spans, type_, context)
    if isinstance(type_, UnionType):
        return _union(spans, type_, context)
    assert isinstance(type_, StructType)
    members = zip(members_of(spans, type_.types), type_.types, strict=True)
    return structs_of(type_, [decode(member, own, context) for member, own in members], spans.valid)


def _binaries(spans: Spans) -> pa.Array:
    """An RCFile's cells lie end to end, and need no copy."""
    if spans.lengths.sum() < len(spans.data):
        return spans.to_array()
    return strings_of(BINARY, spans.octets, np.append(spans.starts, len(spans.data)), spans.valid)


def members_of(structs: Spans, types: Sequence[DataType]) -> list[Spans]:
    """Each eight members follow a byte of their bits. Those that a struct ends before are NULL."""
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
    if type_.name in FIXED_WIDTH:
        ends = at + np.dtype(FIXED_WIDTH[type_.name]).itemsize
    elif type_ == TIMESTAMP:
        ends = instant_ends(octets, at)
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


def _primitive(spans: Spans, type_: DataType, context: Context) -> Column:
    octets, valid = spans.octets, spans.valid
    if type_.name in FIXED_WIDTH:
        values = big_endian_at(octets, spans.starts, FIXED_WIDTH[type_.name])
        return Column.from_numpy(type_, values != 0 if type_ == BOOLEAN else values, valid)
    if type_ == TIMESTAMP:
        return to_wall_clock(read_instants(octets, spans.starts, valid), context.zone)
    numbers, ends = vints_at(octets, spans.starts)
    if isinstance(type_, DecimalType):
        return _decimals(spans, numbers, vints_at(octets, ends)[1], type_)
    if type_ == DATE:
        return dates_of(numbers.clip(-_FARTHEST_DAY, _FARTHEST_DAY), valid)
    return Column.from_numpy(type_, numbers if type_.name == "bigint" else numbers.astype(np.int32), valid)


def _decimals(spans: Spans, scales: Numbers, starts: Indices, type_: DecimalType) -> Column:
    """Each has a scale of its own, since Hive drops trailing zeros."""
    digits = Spans(spans.data, np.minimum(starts, spans.ends), spans.ends, spans.valid)
    known = scales if spans.valid is None else scales[spans.valid]
    least, most = int(known.min()), int(known.max())
    if least < 0 or most > MAX_PRECISION:
        raise DamageError("a decimal has an impossible scale")
    if least == most:
        return decimals_from_bytes(digits, least, type_)
    scales = scales if spans.valid is None else np.where(spans.valid, scales, -1)
    groups = {scale: np.flatnonzero(scales == scale) for scale in range(least, most + 1)}
    pieces = [(rows, decimals_from_bytes(digits[rows], scale, type_)) for scale, rows in groups.items() if len(rows)]
    return scatter(type_, len(spans), pieces)


def _lists(spans: Spans, type_: ArrayType | MapType, context: Context) -> Column:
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
        decode(Spans(spans.data, starts[part], ends[part]).only(valid[part]), own, context)
        for part, own in enumerate(types)
    ]
    elements = parts[0] if isinstance(type_, ArrayType) else structs_of(type_.entry, parts)
    return lists_of(type_, elements, sizes, spans.valid)


def _union(spans: Spans, type_: UnionType, context: Context) -> Column:
    tags = big_endian_at(spans.octets, spans.starts, "i1")
    alternatives = [
        decode(_value_at(spans, spans.starts + 1, (tags == tag) & (spans.lengths > 1), own), own, context)
        for tag, own in enumerate(type_.alternatives)
    ]
    valid = both(spans.valid, (tags >= 0) & (tags < len(alternatives)))
    return structs_of(type_, [Column.from_numpy(TINYINT, tags), *alternatives], valid)
