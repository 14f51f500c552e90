"""Reading the statistics of an ORC file's stripes. The numbers are those of orc_proto.proto."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from hive_kernel.core.datatypes import DATE, FLOAT, DataType, DecimalType
from hive_kernel.storage.formats.orc.footers import KIND, SUBTYPES, File, listed_streams
from hive_kernel.storage.formats.protobuf import Message, number_in, numbers_in, parse, zigzag_decode
from hive_kernel.storage.formats.stripes import Bound, ColumnStatistics, StripeStatistics, as_read

COUNT, HAS_NULL = 1, 10  # ColumnStatistics
INTEGERS, DOUBLES, STRINGS, TRUTHS, DECIMALS, DATES, BINARIES, TIMESTAMPS = range(2, 10)
_MINIMUM, _MAXIMUM, _SUM = 1, 2, 3
_PARTS = 1  # the stripes of Metadata, and the columns of StripeStatistics
_CHAR = 17  # a kind of type
_ORIGINAL, _ORC_135 = 0, 6  # versions of the Java writer


def stripe_statistics(file: File, columns: Mapping[str, tuple[int, DataType]]) -> list[StripeStatistics]:
    """`columns` has each one's number among the file's types, and its type in the table."""
    wanted = {name: column for name, column in columns.items() if _is_trusted(file, *column)}
    recorded = [parse(each).get(_PARTS, []) for each in parse(file.decompress(file.stripe_statistics)).get(_PARTS, [])]
    if len(recorded) != file.stripe_count or any(len(each) != len(file.types) for each in recorded):
        recorded, wanted = [[]] * file.stripe_count, {}
    stripes = []
    for stripe, own in enumerate(recorded):
        rows = file.extent(stripe)[1]
        found = {name: _column(parse(own[number]), rows, type_) for name, (number, type_) in wanted.items()}
        stripes.append(StripeStatistics(rows, found))
    return stripes


def column_sizes(file: File, stripe: int) -> list[int]:
    """The bytes of each top-level column, with those of its parts, whose numbers follow its own."""
    sizes = Counter[int]()
    for _, column, length in listed_streams(file.stripe_footer(stripe)):
        sizes[column] += length
    starts = numbers_in(file.types[0], SUBTYPES)
    ends = [*starts[1:], len(file.types)]
    return [sum(sizes[column] for column in range(start, end)) for start, end in zip(starts, ends, strict=True)]


def _is_trusted(file: File, number: int, type_: DataType) -> bool:
    """Java's first writer got the maximum of strings wrong (HIVE-8732), and a later one decimals (ORC-517)."""
    if file.java_version == _ORIGINAL or number_in(file.types[number], KIND) == _CHAR:
        return False
    return not (file.java_version == _ORC_135 and isinstance(type_, DecimalType))


def _column(recorded: Message, rows: int, type_: DataType) -> ColumnStatistics:
    values = number_in(recorded, COUNT) if COUNT in recorded else None
    nulls = None if values is None else rows - values
    if not values or (kind := _kind(type_)) not in recorded:
        return ColumnStatistics(nulls)
    own = parse(recorded[kind][0])
    low, high = (_bound(own[end][0], type_) if end in own else None for end in (_MINIMUM, _MAXIMUM))
    total = own.get(_SUM, [None])[0]  # which a NaN makes NaN
    may_have_nan = type_.is_floating and (not isinstance(total, float) or math.isnan(total))
    return as_read(ColumnStatistics(nulls, low, high, may_have_nan), type_)


def _kind(type_: DataType) -> int:
    if type_.is_numeric:
        return INTEGERS if type_.is_integral else DOUBLES if type_.is_floating else DECIMALS
    return DATES if type_ == DATE else STRINGS


def _bound(recorded: Any, type_: DataType) -> Bound | None:
    match recorded:
        case int() if type_.is_integral or type_ == DATE:
            return zigzag_decode(recorded)
        case float() if type_.is_floating:
            with np.errstate(over="ignore"):
                return float(np.float32(recorded)) if type_ == FLOAT else recorded
        case bytes() if type_.is_text:
            return recorded
        case bytes() if isinstance(type_, DecimalType):
            try:
                return number if (number := Decimal(recorded.decode(errors="replace"))).is_finite() else None
            except InvalidOperation:
                return None
    return None
