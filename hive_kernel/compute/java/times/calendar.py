"""Calendars, on days counted from 1970.

A column stores dates in the proleptic Gregorian calendar, as Arrow, pandas and Python do. Arithmetic uses the count of
days of the chosen Hive's calendar; `from_proleptic` and `to_proleptic` convert between the two.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Numbers
from hive_kernel.core.tuning import tuning

FIRST_GREGORIAN_DAY = -141_427
DAYS_IN_400_YEARS = 146_097
MONDAY, SUNDAY = 0, 6
MONTH_NAMES = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAY_NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
# From 1 March of the year 0 to 1970. Years are counted from March, which puts the leap day last.
_GREGORIAN_EPOCH, _JULIAN_EPOCH = 719_468, 719_470


class Calendar(Enum):
    HYBRID = auto()  # java.util's: Julian until October 1582, and Gregorian since
    PROLEPTIC = auto()  # java.time's: always Gregorian

    def reaches_julian(self, days: Numbers, day_length: int = 1) -> bool:
        return self is Calendar.HYBRID and bool(days.min(initial=0) < FIRST_GREGORIAN_DAY * day_length)


HYBRID, PROLEPTIC = Calendar.HYBRID, Calendar.PROLEPTIC


class Civil(NamedTuple):
    year: Numbers
    month: Numbers
    day: Numbers

    @property
    def year_of_era(self) -> Numbers:
        """The year as Java shows it: the one before 1 is 1 BC."""
        return np.where(self.year > 0, self.year, 1 - self.year)

    @property
    def months(self) -> Numbers:
        """Months since January of the year 0."""
        months: Numbers = self.year * 12 + self.month - 1
        return months


def table_of(values: Numbers) -> tuple[Numbers, Numbers | None]:
    """A lookup table's keys (the values' whole range) and each value's index, where that is shorter than the values."""
    if len(values) >= tuning.min_rows_for_calendar_table:
        low, high = int(values.min()), int(values.max())
        if high - low < len(values) // 2:
            return np.arange(low, high + 1), np.subtract(values, low, dtype=np.intp)
    return values.astype(np.int64, copy=False), None


def tabulated(function: Callable[[Numbers], Numbers], values: Numbers) -> Numbers:
    """`function(values)`, by a lookup table where their range is small: a million dates are a few thousand days."""
    entries, places = table_of(values)
    return function(entries) if places is None else function(entries).take(places)


def civil(days: Numbers, calendar: Calendar = HYBRID) -> Civil:
    gregorian = _gregorian_civil(days)
    if not calendar.reaches_julian(days):
        return gregorian
    julian = _civil_from_march(0, days.astype(np.int64) + _JULIAN_EPOCH)
    return Civil(*np.where(days < FIRST_GREGORIAN_DAY, julian, gregorian))


def day_number(months: Numbers, day: Numbers | int = 1, calendar: Calendar = HYBRID) -> Numbers:
    """The day of a month that is counted as `Civil.months` is. One past the month's end runs on."""
    days: Numbers = tabulated(_gregorian_start, months) + (day - 1)
    if not calendar.reaches_julian(days):
        return days
    return np.where(days < FIRST_GREGORIAN_DAY, _julian_start(months.astype(np.int64)) + (day - 1), days)


def from_proleptic(days: Numbers, calendar: Calendar = HYBRID) -> Numbers:
    if not calendar.reaches_julian(days):
        return days
    date = _gregorian_civil(days)
    return day_number(date.months, date.day)


def to_proleptic(days: Numbers, calendar: Calendar = HYBRID) -> Numbers:
    if not calendar.reaches_julian(days):
        return days
    date = civil(days)
    proleptic: Numbers = _gregorian_start(date.months) + date.day - 1
    return proleptic


def month_length(months: Numbers, calendar: Calendar = HYBRID) -> Numbers:
    lengths: Numbers = day_number(months + 1, 1, calendar) - day_number(months, 1, calendar)
    return np.where(lengths < 28, 31, lengths)  # October 1582 skipped ten days, and still ended on the 31st


def months_later(days: Numbers, count: Numbers | int, calendar: Calendar = HYBRID) -> Numbers:
    """The same day of a later month, or the last day of one that is too short."""
    date = civil(days, calendar)
    months = date.months + count
    return day_number(months, np.minimum(date.day, month_length(months, calendar)), calendar)


def period_start(days: Numbers, months_long: int, calendar: Calendar = HYBRID) -> Numbers:
    """The first day of the month, the quarter or the year."""
    return day_number(civil(days, calendar).months // months_long * months_long, 1, calendar)


def weekday(days: Numbers, first: int = MONDAY) -> Numbers:
    """Days since the week began."""
    return np.asarray((days + (3 - first)) % 7)


def week_of_year(days: Numbers, first: int, min_days: int, calendar: Calendar = HYBRID) -> tuple[Numbers, Numbers]:
    """The year that each day's week belongs to and its number there. Week 1 has `min_days` in its year."""
    deciding = days - weekday(days, first) + (7 - min_days)
    year = civil(deciding, calendar).year
    return year, (deciding - day_number(year * 12, 1, calendar)) // 7 + 1


def _gregorian_civil(days: Numbers) -> Civil:
    days = days.astype(np.int64) + _GREGORIAN_EPOCH
    centuries = (4 * days + 3) // DAYS_IN_400_YEARS
    return _civil_from_march(100 * centuries, days - DAYS_IN_400_YEARS * centuries // 4)


def _civil_from_march(first_year: Numbers | int, days: Numbers) -> Civil:
    """The date some days after 1 March of `first_year`, where every fourth year is a leap year."""
    years = (4 * days + 3) // 1461
    days = days - 1461 * years // 4
    months = (5 * days + 2) // 153
    is_next_year = months // 10
    day = days - (153 * months + 2) // 5 + 1
    return Civil(first_year + years + is_next_year, months + 3 - 12 * is_next_year, day)


def _julian_start(months: Numbers) -> Numbers:
    years = (months - 2) // 12
    start: Numbers = 1461 * years // 4 + (153 * (months - 2 - 12 * years) + 2) // 5 - _JULIAN_EPOCH
    return start


def _gregorian_start(months: Numbers) -> Numbers:
    centuries = (months - 2) // 1200
    start: Numbers = _julian_start(months) - centuries + centuries // 4 + (_JULIAN_EPOCH - _GREGORIAN_EPOCH)
    return start
