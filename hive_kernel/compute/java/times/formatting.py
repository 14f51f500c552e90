"""Formatting dates, timestamps and intervals: as Hive prints them, and by a SimpleDateFormat pattern.

Each run of date fields is formatted once per day in the range, and each run of time fields once per second, where those
are fewer than the rows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import UTC
from functools import lru_cache, partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import Bytes, bytes_of, strings_of
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.selection import Mask, Selection
from hive_kernel.compute.java.times.calendar import (
    DAY_NAMES,
    HYBRID,
    MONDAY,
    MONTH_NAMES,
    PROLEPTIC,
    SUNDAY,
    Calendar,
    Civil,
    civil,
    day_number,
    table_of,
    week_of_year,
    weekday,
)
from hive_kernel.compute.java.times.moments import BILLION, MILLISECOND, Moments, days_of
from hive_kernel.compute.java.times.patterns import (
    DATE_LETTERS,
    FRACTION_LETTERS,
    TIME_LETTERS,
    ZONE_LETTERS,
    Pattern,
    PatternField,
    compile_pattern,
)
from hive_kernel.compute.java.times.zones import Zone, instant_seconds, local_time, zone_text
from hive_kernel.core.datatypes import DATE, INTERVAL_YEAR_MONTH, STRING, TIMESTAMP

# One segment of every row's text: a byte matrix where all are equally wide, which is much faster to join.
_Segment: TypeAlias = Bytes | pa.Array

_DATE_NUMBERS: dict[str, Callable[[Numbers, Civil, Calendar], Numbers]] = {
    "G": lambda _, date, __: np.clip(date.year, 0, 1),
    "y": lambda _, date, __: date.year_of_era,
    "Y": lambda days, _, calendar: week_of_year(days, SUNDAY, 1, calendar)[0],
    "M": lambda _, date, __: date.month,
    "L": lambda _, date, __: date.month,
    "w": lambda days, _, calendar: week_of_year(days, SUNDAY, 1, calendar)[1],
    "W": lambda days, date, _: (date.day + 12 - weekday(days, SUNDAY)) // 7,
    "D": lambda days, date, calendar: days - day_number(date.year * 12, 1, calendar) + 1,
    "d": lambda _, date, __: date.day,
    "F": lambda _, date, __: (date.day + 6) // 7,
    "E": lambda days, *_: weekday(days) + 1,
    "u": lambda days, *_: weekday(days) + 1,
    # Fields that SimpleDateFormat lacks
    "Q": lambda _, date, __: (date.month + 2) // 3,
    "e": lambda days, *_: weekday(days, SUNDAY) + 1,
    "C": lambda _, date, __: (date.day - 1) % 7 + 1,  # the day in a week that starts with the month
    "I": lambda days, _, calendar: week_of_year(days, MONDAY, 4, calendar)[0],  # the ISO week's year
    "J": lambda days, _, calendar: week_of_year(days, MONDAY, 4, calendar)[1],  # the ISO week
    "j": lambda days, date, calendar: (days - day_number(date.year * 12, 1, calendar)) // 7 + 1,  # weeks from 1 January
    "o": lambda _, date, __: date.year,  # with a year 0, and negative ones
}
_TIME_NUMBERS: dict[str, Callable[[Numbers], Numbers]] = {
    "a": lambda seconds: seconds // 43_200,
    "H": lambda seconds: seconds // 3600,
    "k": lambda seconds: (seconds // 3600 - 1) % 24 + 1,
    "K": lambda seconds: seconds // 3600 % 12,
    "h": lambda seconds: (seconds // 3600 - 1) % 12 + 1,
    "m": lambda seconds: seconds // 60 % 60,
    "s": lambda seconds: seconds % 60,
    "T": lambda seconds: seconds,
}
_FRACTION_NUMBERS: dict[str, Callable[[Moments, int], Numbers | int]] = {
    "S": lambda moments, _: moments.nanos // MILLISECOND,
    "f": lambda moments, width: moments.nanos // 10 ** (9 - width),  # the first digits after the point
    "g": lambda moments, _: moments.nanos,  # all the digits after the point, without zeros at the end
    "n": lambda moments, _: moments.nanos,
    "A": lambda moments, _: moments.second_of_day * 1000 + moments.nanos // MILLISECOND,
    "N": lambda moments, _: moments.second_of_day * BILLION + moments.nanos,
}
_MONTHS = ["", *MONTH_NAMES]
_NAMES = {"G": ["BC", "AD"], "a": ["AM", "PM"], "E": ["", *DAY_NAMES], "M": _MONTHS, "L": _MONTHS}
_FOUR_DIGITS = (np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")).astype(np.uint8)

DATE_PATTERN = compile_pattern("yyyy-MM-dd")
TIME_PATTERN = compile_pattern("HH:mm:ss")
TIMESTAMP_PATTERN = (*DATE_PATTERN, " ", *TIME_PATTERN)


def print_temporal(column: Column) -> Column:
    if column.type == DATE:
        return format_days(days_of(column, PROLEPTIC), column.valid(), DATE_PATTERN, PROLEPTIC)
    if column.type == TIMESTAMP:
        return _print_timestamps(Moments.counted_in(column))
    if column.type == INTERVAL_YEAR_MONTH:
        months = column.values().astype(np.int64)
        years, rest = np.divmod(np.abs(months), 12)
        segments = [_signs(months < 0), padded(years, 1), repeated("-", len(column)), padded(rest, 1)]
        return text_of(segments, len(column), column.valid())
    size, is_negative = magnitude(Moments.counted_in(column))
    segments = [_signs(is_negative), padded(size.days, 1), *_format_segments(size, (" ", *TIME_PATTERN, "."))]
    return text_of([*segments, _nine_digits(size)], len(column), size.valid)


def magnitude(intervals: Moments) -> tuple[Moments, Mask]:
    """Day-time intervals without their signs, and which of them had one."""
    is_negative = intervals.seconds < 0
    sign: Numbers = np.where(is_negative, -1, 1)
    return Moments.carried(intervals.seconds * sign, intervals.nanos * sign, intervals.valid), is_negative


def format_days(days: Numbers, valid: Mask | None, pattern: Pattern, calendar: Calendar) -> Column:
    """Formats by a pattern of date fields only. A long result is dictionary-encoded."""
    entries, places = table_of(days)
    segments = _date_segments(entries, pattern, calendar)
    if places is None:
        return text_of(segments, len(days), valid)
    rows = places if valid is None else np.where(valid, places, -1)
    return text_of(segments, len(entries), None).take(Selection(rows, nullable=valid is not None))


def format_moments(
    moments: Moments, pattern: Pattern, zone: Zone = UTC, instants: Numbers | None = None, calendar: Calendar = HYBRID
) -> Column:
    """Times on the wall clock of `zone`. Only `instants` can distinguish the hour that repeats when clocks go back."""
    if [letters for letters, _ in _runs(pattern)] == [DATE_LETTERS]:
        return format_days(moments.days, moments.valid, pattern, calendar)
    return text_of(_format_segments(moments, pattern, zone, instants, calendar), len(moments.seconds), moments.valid)


def padded(numbers: Numbers, width: int) -> _Segment:
    """Numbers with zeros in front, to at least `width` digits."""
    low, high = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
    longest = max(width, len(str(high)))
    if low < 0 or longest > 12 or max(width, len(str(low))) < longest:
        digits = pc.ascii_lpad(pa.array(np.abs(numbers)).cast(STRING.arrow), width, "0")
        return digits if low >= 0 else _joined([named(["", "-"], (numbers < 0).view(np.int8)), digits])
    if longest <= 4:
        return _FOUR_DIGITS.take(numbers, axis=0)[:, 4 - longest :]
    upper = numbers // 10_000
    return np.hstack([padded(upper, longest - 4), padded(numbers - upper * 10_000, 4)])


def named(names: Sequence[str], numbers: Numbers) -> pa.Array:
    return pa.array(names, STRING.arrow).take(numbers)


def repeated(text: str, length: int) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)[None].repeat(length, axis=0)


def text_of(segments: Sequence[_Segment], length: int, valid: Mask | None) -> Column:
    return Column(STRING, _as_strings(_joined(segments or [repeated("", length)]), valid))


def _format_segments(
    moments: Moments,
    pattern: Pattern,
    zone: Zone = UTC,
    instants: Numbers | None = None,
    calendar: Calendar = PROLEPTIC,
) -> list[_Segment]:
    segments: list[_Segment] = []
    for letters, run in _runs(pattern):
        if letters == DATE_LETTERS:
            segments += _format_by_table(moments.days, run, partial(_date_segments, calendar=calendar))
        elif letters == TIME_LETTERS:
            segments += _format_by_table(moments.second_of_day, run, _time_segments)
        elif letters == ZONE_LETTERS:
            instants = instant_seconds(moments.seconds, zone) if instants is None else instants
            segments += _zone_segments(instants, run, zone)
        else:
            segments += _fraction_segments(moments, run)
    return segments


@lru_cache(maxsize=256)
def _runs(pattern: Pattern) -> list[tuple[str, Pattern]]:
    """The pattern cut wherever its fields change kind, each run with the letters of its kind."""
    runs: list[tuple[str, Pattern]] = []
    for part in pattern:
        letters = runs[-1][0] if runs else DATE_LETTERS
        if isinstance(part, PatternField):
            letters = next(
                kind for kind in (DATE_LETTERS, TIME_LETTERS, ZONE_LETTERS, FRACTION_LETTERS) if part.letter in kind
            )
        earlier = runs.pop()[1] if runs and runs[-1][0] == letters else ()
        runs.append((letters, (*earlier, part)))
    return runs


def _format_by_table(
    values: Numbers, run: Pattern, write: Callable[[Numbers, Pattern], list[_Segment]]
) -> list[_Segment]:
    entries, places = table_of(values)
    if places is None:
        return write(entries, run)
    table = _joined(write(entries, run))
    return [table.take(places, axis=0) if isinstance(table, np.ndarray) else table.take(places)]


def _date_segments(days: Numbers, run: Pattern, calendar: Calendar) -> list[_Segment]:
    date = civil(days, calendar)
    return _run_segments(run, len(days), lambda field: date_field(field.letter, days, date, calendar))


def _time_segments(seconds: Numbers, run: Pattern) -> list[_Segment]:
    return _run_segments(run, len(seconds), lambda field: _TIME_NUMBERS[field.letter](seconds))


def _fraction_segments(moments: Moments, run: Pattern) -> list[_Segment]:
    length = len(moments.seconds)
    return _run_segments(
        run, length, lambda field: np.broadcast_to(_FRACTION_NUMBERS[field.letter](moments, field.width), length)
    )


def _run_segments(run: Pattern, length: int, numbers_for: Callable[[PatternField], Numbers]) -> list[_Segment]:
    return [
        repeated(part, length) if isinstance(part, str) else _field_segment(part, numbers_for(part)) for part in run
    ]


def _field_segment(field: PatternField, numbers: Numbers) -> _Segment:
    if not field.is_number:
        return named(names_of(field), numbers)
    if field.letter == "g":
        return pc.ascii_rpad(pc.ascii_rtrim(_as_strings(padded(numbers, 9)), "0"), 1, "0")
    if field.has_plus and (is_long := numbers >= 10**field.width).any():
        return _joined([named(["", "+"], is_long.view(np.int8)), padded(numbers, field.width)])
    is_cut = field.last_digits or (field.letter in "yY" and field.width == 2)
    return padded(numbers % 10**field.width if is_cut else numbers, field.width)


def date_field(letter: str, days: Numbers, date: Civil, calendar: Calendar) -> Numbers:
    return _DATE_NUMBERS[letter](days, date, calendar)


def names_of(field: PatternField) -> Sequence[str]:
    """The text for each number of a field that is written in words."""
    return field.names or [name if field.width >= 4 else name[:3] for name in _NAMES[field.letter]]


def _zone_segments(instants: Numbers, run: Pattern, zone: Zone) -> list[_Segment]:
    """Written once for each offset that occurs."""
    offsets = Moments(instants).on_wall(zone).seconds - instants
    _, examples, codes = np.unique(offsets, return_index=True, return_inverse=True)
    times = [local_time(int(instant), zone) for instant in instants[examples]]
    texts = ["".join(part if isinstance(part, str) else zone_text(part, time) for part in run) for time in times]
    return [named(texts, codes)]


def _joined(segments: Sequence[_Segment]) -> _Segment:
    if all(isinstance(segment, np.ndarray) for segment in segments):
        return np.concatenate(segments, axis=1)
    return pc.binary_join_element_wise(*map(_as_strings, segments), pa.scalar("", STRING.arrow))


def _as_strings(segment: _Segment, valid: Mask | None = None) -> pa.Array:
    if not isinstance(segment, np.ndarray):
        return segment if valid is None else strings_of(STRING, *bytes_of(segment), valid)
    return strings_of(STRING, segment.ravel(), np.arange(len(segment) + 1) * segment.shape[1], valid)


def _print_timestamps(moments: Moments) -> Column:
    length = len(moments.seconds)
    if not np.any(moments.nanos):
        return text_of(_format_segments(moments, TIMESTAMP_PATTERN), length, moments.valid)
    segments = [*_format_segments(moments, (*TIMESTAMP_PATTERN, ".")), _nine_digits(moments)]
    return Column(STRING, pc.ascii_rtrim(pc.ascii_rtrim(text_of(segments, length, moments.valid).array, "0"), "."))


def _nine_digits(moments: Moments) -> _Segment:
    return padded(np.broadcast_to(moments.nanos, len(moments.seconds)), 9)


def _signs(is_negative: Mask) -> _Segment:
    return named(["", "-"], is_negative.view(np.int8))
