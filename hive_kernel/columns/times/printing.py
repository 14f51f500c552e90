"""Dates, timestamps and intervals as Hive prints them."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.times.formatting import Piece, format_days, named, padded, pieces_of, repeated, text_of
from hive_kernel.columns.times.moments import Moments, days_of
from hive_kernel.columns.times.patterns import compile_pattern
from hive_kernel.datatypes import DATE, INTERVAL_YEAR_MONTH, STRING, TIMESTAMP

DATE_PATTERN = compile_pattern("yyyy-MM-dd")
TIME_PATTERN = compile_pattern("HH:mm:ss")
TIMESTAMP_PATTERN = (*DATE_PATTERN, " ", *TIME_PATTERN)


def print_temporal(column: Column) -> Column:
    if column.type == DATE:
        return format_days(days_of(column), column.valid(), DATE_PATTERN)
    if column.type == TIMESTAMP:
        return _print_timestamps(Moments.of(column))
    if column.type == INTERVAL_YEAR_MONTH:
        months = column.values().astype(np.int64)
        years, rest = np.divmod(np.abs(months), 12)
        pieces = [_signs(months < 0), padded(years, 1), repeated("-", len(column)), padded(rest, 1)]
        return text_of(pieces, len(column), column.valid())
    size, is_negative = magnitude(Moments.counted_in(column))
    pieces = [_signs(is_negative), padded(size.days, 1), *pieces_of(size, (" ", *TIME_PATTERN, "."))]
    return text_of([*pieces, _nine_digits(size)], len(column), size.valid)


def magnitude(intervals: Moments) -> tuple[Moments, Mask]:
    """Day-time intervals without their signs, and which of them had one."""
    is_negative = intervals.seconds < 0
    sign: Numbers = np.where(is_negative, -1, 1)
    return Moments.carried(intervals.seconds * sign, intervals.nanos * sign, intervals.valid), is_negative


def _print_timestamps(moments: Moments) -> Column:
    length = len(moments.seconds)
    if not np.any(moments.nanos):
        return text_of(pieces_of(moments, TIMESTAMP_PATTERN), length, moments.valid)
    pieces = [*pieces_of(moments, (*TIMESTAMP_PATTERN, ".")), _nine_digits(moments)]
    return Column(STRING, pc.ascii_rtrim(pc.ascii_rtrim(text_of(pieces, length, moments.valid).array, "0"), "."))


def _nine_digits(moments: Moments) -> Piece:
    return padded(np.broadcast_to(moments.nanos, len(moments.seconds)), 9)


def _signs(is_negative: Mask) -> Piece:
    return named(["", "-"], is_negative.view(np.int8))
