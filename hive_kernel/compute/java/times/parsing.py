"""Text to dates, timestamps and intervals, as CAST reads it. What does not parse is NULL."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import Bytes, by_place, bytes_of
from hive_kernel.compute.columns.column import Column, Numbers, known
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.java.times.calendar import PROLEPTIC, day_number, month_length
from hive_kernel.compute.java.times.moments import Moments, dates_of
from hive_kernel.compute.java.times.rules import TimeRules
from hive_kernel.compute.java.times.zones import DAY
from hive_kernel.core.datatypes import BOOLEAN, INTERVAL_YEAR_MONTH, DataType

_MAX_STRICT_YEAR = 9999
ZERO = np.uint8(ord("0"))

# A callback for texts with a field out of range, such as 30 February, that were rolled over or made NULL.
OnRollover = Callable[[Column], None]

_FIELD_RANGES = {"M": (1, 12), "d": (1, 31), "D": (1, 366), "m": (0, 59), "s": (0, 59), "S": (0, 999)}
_FIELD_RANGES |= {"H": (0, 23), "h": (0, 23), "K": (0, 23), "k": (0, 24)}
_DATE_LENGTH, _TIMESTAMP_LENGTH, _MAX_LENGTH = 10, 19, 29
_TIME_ALONE = (
    r"^\s*(?P<hour>[01]\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.(?P<fraction>\d{3,9}))?)?\s*$"
)
_DATE_LAYOUT: list[int | bytes] = [4, b"-", 2, b"-", 2]
_TIME_LAYOUT: list[int | bytes] = [b" ", 2, b":", 2, b":", 2]
_BLANKS = r"[\x00- ]*"
# java.sql.Timestamp checks the month and the day against 12 and 31 only, and the time not at all.
_TIMESTAMP = (
    rf"^{_BLANKS}(?P<year>\d{{4}}|\+\d{{3}})-(?P<month>[+\d]?\d)-(?P<day>[+\d]?\d)"
    r"(?: (?P<hour>[+-]?\d{1,9}):(?P<minute>[+-]?\d{1,9}):(?P<second>[+-]?\d{1,9})"
    rf"(?:\.(?P<fraction>\d{{1,9}}|\d{{9}}.*))?)?{_BLANKS}$"
)
_ISO_DATE = rf"^{_BLANKS}(?P<year>-?\d{{1,6}})-(?P<month>\d\d?)-(?P<day>\d\d?)"
_ISO_TIME = r"(?P<hour>\d\d?):(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:\.(?P<fraction>\d+))?)?"
# What java.time takes for a whole timestamp.
WHOLE_TIMESTAMP = (
    rf"^{_BLANKS}-?\d+-\d\d?-\d\d?(?: \d\d?:\d\d?:\d\d?|T\d\d:\d\d|T\d\d:\d\d:\d\d)(?:\.\d{{1,9}})?{_BLANKS}$"
)
_DEFAULT_RULES, STRICT_RULES = TimeRules(), TimeRules(PROLEPTIC, is_java_time=True, is_strict=True)
_YEAR_MONTH = r"^\s*(?P<sign>[+-]?)(?P<years>\d{1,9})-(?P<months>0*(?:1[01]|\d))\s*$"
_DAY_TIME = (
    r"^\s*(?P<sign>[+-]?)(?P<days>\d{1,10}) (?P<hour>0*(?:2[0-3]|1?\d)):(?P<minute>0*[1-5]?\d)"
    r":(?P<second>0*[1-5]?\d)(?:\.(?P<fraction>\d+))?\s*$"
)


class Grid:
    """Parses fixed-width fields. `places[i]` holds byte `i` of every row, or zero where a row is shorter."""

    def __init__(self, text: Column, width: int) -> None:
        data, offsets = bytes_of(text.array)
        self.lengths = np.diff(offsets)
        self.longest = int(self.lengths.max(initial=0))
        self.places = by_place(data, offsets, width)

    def read(self, layout: Sequence[int | bytes], start: int = 0) -> tuple[list[Numbers], Mask]:
        """The numbers in a layout of digit counts and exact text, and the rows that follow it."""
        numbers, fits = [], np.ones(len(self.lengths), np.bool_)
        for part in layout:
            if isinstance(part, bytes):
                for place, byte in enumerate(part, start):
                    fits &= self.places[place] == byte
                start += len(part)
            else:
                digits = self.places[start : start + part] - ZERO
                fits &= digits.max(axis=0) < 10
                numbers.append(_number_of(digits))
                start += part
        return numbers, fits

    def choice(self, words: Sequence[str], start: int) -> Numbers:
        """Which of these equally long words each row has at a place, counted from 1; zero for none."""
        chosen = np.zeros(len(self.lengths), np.int16)
        for number, word in enumerate(words, 1):
            chosen += self.read([word.encode()], start)[1] * np.int16(number)
        return chosen


class Cursor:
    """Parses numbers of varying width, with a position in each row. `fits` marks the rows that have parsed so far."""

    def __init__(self, text: Column) -> None:
        data, offsets = bytes_of(text.array)
        self._data = data if len(data) else np.zeros(1, np.uint8)
        self._at, self._ends = offsets[:-1].copy(), offsets[1:]
        self.fits = np.ones(len(text), np.bool_)

    @property
    def is_at_end(self) -> Mask:
        return np.asarray(self._at == self._ends)

    def read(self, layout: Sequence[int | bytes]) -> list[Numbers]:
        """As `Grid.read`, but a count is the most digits that a number has. No digit may follow one."""
        numbers = []
        for part in layout:
            if isinstance(part, int):
                numbers.append(self._number(part))
                continue
            for byte in part:
                self.fits &= (self._data.take(self._at, mode="clip") == byte) & (self._at < self._ends)
                self._at += 1
        return numbers

    def _number(self, most: int) -> Numbers:
        number = np.zeros(len(self._at), np.int16)
        for place in range(most + 1):
            digit = self._data.take(self._at, mode="clip") - ZERO
            is_digit = (digit < 10) & (self._at < self._ends)
            if place in (0, most):
                self.fits &= ~is_digit if place else is_digit
            if place < most:
                number += (number * 9 + digit) * is_digit
                self._at += is_digit
        return number


def parse_dates(text: Column, rules: TimeRules = _DEFAULT_RULES, on_rollover: OnRollover | None = None) -> Column:
    moments = read_dates(text, rules, on_rollover)
    return dates_of(moments.days, moments.valid, rules.calendar)


def read_dates(
    text: Column, rules: TimeRules, on_rollover: OnRollover | None = None, *, takes_t: bool = True
) -> Moments:
    """With java.time, a time of day after the date is skipped unread. Only `takes_t` lets it follow a T."""

    def read_rest(rest: Column) -> Moments:
        if not rules.is_java_time:
            return read_timestamps(rest, rules, on_rollover)
        time = r"|T\d\d:\d\d(?::\d\d(?:\.\d+)?)?" if takes_t else ""
        groups, fits = captured(rest, f"{_ISO_DATE}(?:{_ignored_ending(rules)}{time})?{_BLANKS}$")
        return _checked(rest, list(map(integers, groups.values())), fits, rules, on_rollover)

    grid = Grid(text, _DATE_LENGTH + 1)
    date, fits = grid.read(_DATE_LAYOUT)
    is_whole = grid.lengths == _DATE_LENGTH
    if rules.is_java_time:
        is_whole |= grid.places[_DATE_LENGTH] == ord(" ")
    return completed(_checked(text, date, fits & is_whole, rules, on_rollover), text, read_rest)


def read_timestamps(text: Column, rules: TimeRules = _DEFAULT_RULES, on_rollover: OnRollover | None = None) -> Moments:
    """Each of three parsers takes the rows that the one before could not.

    The last reads every form, but alone it makes a query on 200,000 times such as '2024-1-5 9:30:00' five times slower.
    """
    grid = Grid(text, _MAX_LENGTH)
    date, fits = grid.read(_DATE_LAYOUT)
    time, has_time = grid.read(_TIME_LAYOUT, _DATE_LENGTH)
    nanos, is_whole = _plain_fraction(grid)
    fits &= (has_time & is_whole) | (grid.lengths == _DATE_LENGTH)
    partial_result = _checked(text, [*date, *(number * has_time for number in time)], fits, rules, on_rollover)
    read_rest = partial(_read_unpadded_timestamps, rules=rules, on_rollover=on_rollover)
    return completed(partial_result._replace(nanos=nanos), text, read_rest)


def with_times_alone(moments: Moments, text: Column, today: int) -> Moments:
    """Completed where the text is a time with no date, which Hive 4 puts on the day `today`."""

    def read(rest: Column) -> Moments:
        groups, fits = captured(rest, _TIME_ALONE)
        seconds = seconds_of(*(integers(groups[name]) for name in ("hour", "minute", "second")))
        return Moments(today * DAY + seconds, nanoseconds(groups["fraction"]), fits)

    return moments if moments.valid is None else completed(moments, text, read)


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


def completed(partial_result: Moments, text: Column, read: Callable[[Column], Moments]) -> Moments:
    """A fast parser's result, completed by `read` on the rows that it could not parse."""
    seconds, nanos, fits = partial_result
    assert fits is not None
    present = text.valid()
    if present is None and fits.all():
        return Moments(seconds, nanos)
    rows = np.flatnonzero(~fits if present is None else present & ~fits)
    fits = fits if present is None else fits & present
    if len(rows):
        rest = read(text.take(rows))
        nanos = np.zeros(len(seconds), np.int64) + nanos
        seconds[rows], nanos[rows], fits[rows] = rest.seconds, rest.nanos, rest.valid is None or rest.valid
    return Moments(seconds * fits, nanos * fits, fits)


def check_rollover(text: Column, fields: Mapping[str, Numbers], fits: Mask, on_rollover: OnRollover | None) -> None:
    if on_rollover is not None:
        _report(text, _out_of_range(fields, fits), on_rollover)


def _report(text: Column, rolled: Mask, on_rollover: OnRollover | None) -> None:
    if on_rollover and rolled.any() and len(rows := np.flatnonzero(rolled & known(text))):
        on_rollover(text.take(rows))


def _out_of_range(fields: Mapping[str, Numbers], fits: Mask) -> Mask:
    """The rows that fit, but have a field, named by its pattern letter, that is out of its range."""
    rolled = np.zeros(len(fits), np.bool_)
    for letter in fields.keys() & _FIELD_RANGES.keys():
        low, most = _FIELD_RANGES[letter]
        rolled |= (fields[letter] < low) | (fields[letter] > most)
    if fields.keys() >= {"y", "M", "d"}:
        year, month, day = fields["y"], fields["M"], fields["d"]
        if len(rows := np.flatnonzero(((day == 31) | ((day > 28) & (month == 2))) & fits & ~rolled)):
            rolled[rows] = day[rows] > month_length(year[rows] * np.int64(12) + (month[rows] - 1), PROLEPTIC)
    return rolled & fits


def captured(text: Column, pattern: str) -> tuple[dict[str, pa.Array], Mask]:
    """What each named group of an RE2 pattern matched, and the rows that have a match."""
    matches = pc.extract_regex(text.array, pattern)
    groups = {field.name: matches.field(field.name) for field in matches.type}
    return groups, matches.is_valid().to_numpy(zero_copy_only=False)


def integers(texts: pa.Array) -> Numbers:
    """Captured integers, with zero for a group that matched nothing."""
    present = pc.ascii_lpad(pc.ascii_ltrim(texts, "+ \t"), 1, "0")
    numbers: Numbers = present.cast(pa.int64()).fill_null(0).to_numpy()
    return numbers


def nanoseconds(fractions: pa.Array) -> Numbers:
    """The digits after a point, of which nine count."""
    return integers(pc.utf8_slice_codeunits(pc.ascii_rpad(fractions, 9, "0"), 0, 9))


def _number_of(digits: Bytes) -> Numbers:
    """Rows of up to nine digits, the most significant first, as numbers."""
    number: Numbers = digits[0].astype(np.int16 if len(digits) <= 4 else np.int32)
    for digit in digits[1:]:
        number *= 10
        number += digit
    return number


def _checked(
    text: Column, numbers: Sequence[Numbers], fits: Mask, rules: TimeRules, on_rollover: OnRollover | None
) -> Moments:
    """Moments from a year, a month and a day, and perhaps an hour, a minute and a second."""
    year, month, day, *time = numbers
    if not rules.is_java_time:
        fits = fits & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    if rules.is_strict or on_rollover:
        rolled = _out_of_range(dict(zip("yMdHms", numbers, strict=False)), fits)
        _report(text, rolled, on_rollover)
        fits = fits & ~rolled & (np.abs(year) <= _MAX_STRICT_YEAR) if rules.is_strict else fits
    months = year * np.int32(12) + (month - 1)
    seconds = day_number(months if fits.all() else np.where(fits, months, 1970 * 12), day, rules.calendar) * DAY
    return Moments(seconds + seconds_of(*time) if time else seconds, 0, fits)


def _plain_fraction(grid: Grid) -> tuple[Numbers | int, Mask]:
    """The nanoseconds, and the rows that end with the seconds or with up to nine digits after them."""
    is_whole = grid.lengths == _TIMESTAMP_LENGTH
    first, count = _TIMESTAMP_LENGTH + 1, min(grid.longest, _MAX_LENGTH) - _TIMESTAMP_LENGTH - 1
    if count <= 0:
        return 0, is_whole
    digits = grid.places[first : first + count] - ZERO
    is_digit = digits < 10
    is_fraction = (grid.places[_TIMESTAMP_LENGTH] == ord(".")) & is_digit[0]
    is_fraction &= is_digit.sum(axis=0, dtype=np.uint8) == grid.lengths - first
    return _number_of(digits * is_digit) * np.int64(10 ** (9 - count)), is_whole | is_fraction


def _read_unpadded_timestamps(text: Column, rules: TimeRules, on_rollover: OnRollover | None) -> Moments:
    cursor = Cursor(text)
    date = cursor.read(_DATE_LAYOUT)
    is_date = cursor.fits & cursor.is_at_end
    time = [number * ~is_date for number in cursor.read(_TIME_LAYOUT)]
    fits = (is_date | (cursor.fits & cursor.is_at_end)) & (date[0] > 999)
    partial_result = _checked(text, [*date, *time], fits, rules, on_rollover)
    return completed(partial_result, text, partial(_read_any_timestamps, rules=rules, on_rollover=on_rollover))


def _read_any_timestamps(
    text: Column, rules: TimeRules = _DEFAULT_RULES, on_rollover: OnRollover | None = None
) -> Moments:
    groups, fits = captured(text, _iso_timestamp(rules) if rules.is_java_time else _TIMESTAMP)
    if rules.is_java_time and not rules.is_strict:  # It finds no date before a T, unless the whole is a timestamp.
        has_t, is_whole = (pc.match_substring_regex(text.array, form) for form in (r"^\s*[\d-]+T", WHOLE_TIMESTAMP))
        fits &= ~Column(BOOLEAN, pc.and_not(has_t, is_whole)).values()
    nanos = nanoseconds(groups.pop("fraction"))
    return _checked(text, list(map(integers, groups.values())), fits, rules, on_rollover)._replace(nanos=nanos)


def _iso_timestamp(rules: TimeRules) -> str:
    """Where Hive finds a date but no whole time, it gives midnight. Here any time that was written is kept."""
    return rf"{_ISO_DATE}(?:(?: +|T){_ISO_TIME}(?s:\D.*)?|{_ignored_ending(rules)})?{_BLANKS}$"


def _ignored_ending(rules: TimeRules) -> str:
    return r"(?s:\D.*)" if rules.is_strict else "(?s:[ -].*)"
