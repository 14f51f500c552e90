"""Text to dates, timestamps and intervals, as CAST reads it. What does not parse is NULL."""

from __future__ import annotations

from collections.abc import Callable
from datetime import tzinfo

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.times.calendar import day_number
from hive_kernel.columns.times.moments import Moments, dates_of
from hive_kernel.columns.times.scanning import ZERO, Cursor, Grid, captured, integers, nanoseconds, number_of
from hive_kernel.columns.times.zones import DAY
from hive_kernel.datatypes import INTERVAL_YEAR_MONTH, DataType

_DATE_LENGTH, _TIMESTAMP_LENGTH, _LONGEST = 10, 19, 29
_BLANKS = r"[\x00- ]*"
# java.sql.Timestamp checks the month and the day against 12 and 31 only, and the time not at all.
_TIMESTAMP = (
    rf"^{_BLANKS}(?P<year>\d{{4}}|\+\d{{3}})-(?P<month>[+\d]?\d)-(?P<day>[+\d]?\d)"
    r"(?: (?P<hour>[+-]?\d{1,9}):(?P<minute>[+-]?\d{1,9}):(?P<second>[+-]?\d{1,9})"
    rf"(?:\.(?P<fraction>\d{{1,9}}|\d{{9}}.*))?)?{_BLANKS}$"
)
_YEAR_MONTH = r"^\s*(?P<sign>[+-]?)(?P<years>\d{1,9})-(?P<months>0*(?:1[01]|\d))\s*$"
_DAY_TIME = (
    r"^\s*(?P<sign>[+-]?)(?P<days>\d{1,10}) (?P<hour>0*(?:2[0-3]|1?\d)):(?P<minute>0*[1-5]?\d)"
    r":(?P<second>0*[1-5]?\d)(?:\.(?P<fraction>\d+))?\s*$"
)


def parse_dates(text: Column) -> Column:
    grid = Grid(text, _DATE_LENGTH)
    days, fits = _plain_days(grid)
    fits &= grid.lengths == _DATE_LENGTH
    if fits.all() and not text.has_nulls:
        return dates_of(days, None)
    moments = completed(Moments(days * DAY, 0, fits), text, read_timestamps)
    return dates_of(moments.days, moments.valid)


def parse_timestamps(text: Column, zone: tzinfo | None = None) -> Column:
    """A time that the clocks of `zone` skip is moved past the gap."""
    moments = read_timestamps(text)
    return (moments if zone is None else moments.existing(zone)).timestamps()


def read_timestamps(text: Column) -> Moments:
    grid = Grid(text, _LONGEST)
    days, fits = _plain_days(grid)
    (hour, minute, second), has_time = grid.read([b" ", 2, b":", 2, b":", 2], _DATE_LENGTH)
    nanos, is_whole = _plain_fraction(grid)
    fits &= (has_time & is_whole) | (grid.lengths == _DATE_LENGTH)
    seconds = days * DAY + seconds_of(hour, minute, second) * has_time
    read_others = _read_unpadded_timestamps
    return completed(Moments(seconds, nanos, fits), text, read_others)


def parse_intervals(text: Column, type_: DataType) -> Column:
    groups, fits = captured(text, _YEAR_MONTH if type_ == INTERVAL_YEAR_MONTH else _DAY_TIME)
    sign = np.where(groups["sign"].to_numpy(zero_copy_only=False) == "-", -1, 1)
    if type_ == INTERVAL_YEAR_MONTH:
        months = sign * (integers(groups["years"]) * 12 + integers(groups["months"]))
        return Column.from_numpy(type_, months.astype(np.int32), fits)
    days, *time = (integers(groups[name]) for name in ("days", "hour", "minute", "second"))
    seconds, nanos = days * DAY + seconds_of(*time), nanoseconds(groups["fraction"])
    return Moments.carried(sign * seconds, sign * nanos, fits).counted_as(type_)


def seconds_of(hour: Numbers, minute: Numbers, second: Numbers) -> Numbers:
    seconds: Numbers = hour * np.int32(3600) + minute * np.int32(60) + second
    return seconds


def completed(draft: Moments, text: Column, read: Callable[[Column], Moments]) -> Moments:
    """A quick reader's `draft`, with what `read` makes of the rows that it could not."""
    seconds, nanos, fits = draft
    assert fits is not None
    known = text.valid()
    if known is None and fits.all():
        return Moments(seconds, nanos)
    rows = np.flatnonzero(~fits if known is None else known & ~fits)
    fits = fits if known is None else fits & known
    if len(rows):
        rest = read(text.take(rows))
        nanos = np.zeros(len(seconds), np.int64) + nanos
        seconds[rows], nanos[rows], fits[rows] = rest.seconds, rest.nanos, rest.valid is None or rest.valid
    return Moments(seconds * fits, nanos * fits, fits)


def _plain_days(grid: Grid) -> tuple[Numbers, Mask]:
    (year, month, day), fits = grid.read([4, b"-", 2, b"-", 2])
    return _checked_days(year, month, day, fits)


def _checked_days(year: Numbers, month: Numbers, day: Numbers, fits: Mask) -> tuple[Numbers, Mask]:
    fits = fits & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = year * np.int32(12) + (month - 1)
    return day_number(months if fits.all() else np.where(fits, months, 1970 * 12), day), fits


def _plain_fraction(grid: Grid) -> tuple[Numbers | int, Mask]:
    """The nanoseconds, and the rows that end with the seconds or with up to nine digits after them."""
    is_whole = grid.lengths == _TIMESTAMP_LENGTH
    first, count = _TIMESTAMP_LENGTH + 1, min(grid.longest, _LONGEST) - _TIMESTAMP_LENGTH - 1
    if count <= 0:
        return 0, is_whole
    digits = grid.places[first : first + count] - ZERO
    is_digit = digits < 10
    is_fraction = (grid.places[_TIMESTAMP_LENGTH] == ord(".")) & is_digit[0]
    is_fraction &= is_digit.sum(axis=0, dtype=np.uint8) == grid.lengths - first
    return number_of(digits * is_digit) * np.int64(10 ** (9 - count)), is_whole | is_fraction


def _read_unpadded_timestamps(text: Column) -> Moments:
    cursor = Cursor(text)
    year, month, day = cursor.read([4, b"-", 2, b"-", 2])
    is_date = cursor.fits & cursor.is_at_end
    seconds = seconds_of(*cursor.read([b" ", 2, b":", 2, b":", 2])) * ~is_date
    days, fits = _checked_days(year, month, day, (is_date | (cursor.fits & cursor.is_at_end)) & (year > 999))
    return completed(Moments(days * DAY + seconds, 0, fits), text, _read_any_timestamps)


def _read_any_timestamps(text: Column) -> Moments:
    groups, fits = captured(text, _TIMESTAMP)
    nanos = nanoseconds(groups.pop("fraction"))
    year, month, day, *time = map(integers, groups.values())
    days, fits = _checked_days(year, month, day, fits)
    return Moments(days * DAY + seconds_of(*time), nanos, fits)
