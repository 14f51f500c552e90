"""The parts of a date, a time or an interval."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from hive_kernel.compute.casts import read_wall_times
from hive_kernel.compute.casts.notices import check_dropped_time, report_losses, rollover_reporter
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.functions.coercion import converts_implicitly
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import TIME, CallSite, Parameter, Signature, Typing, takes
from hive_kernel.compute.java.times.calendar import MONDAY, SUNDAY, Calendar, civil, tabulated, week_of_year, weekday
from hive_kernel.compute.java.times.formatting import DATE_PATTERN, TIME_PATTERN, TIMESTAMP_PATTERN, magnitude
from hive_kernel.compute.java.times.lenient import read_by_pattern
from hive_kernel.compute.java.times.moments import Moments, dates_of, days_of, whole_units
from hive_kernel.compute.java.times.parsing import completed, read_dates
from hive_kernel.compute.java.times.rules import calendar_of, time_rules
from hive_kernel.compute.java.times.zones import DAY
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DATE, INT, INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH, STRING, TIMESTAMP, DataType
from hive_kernel.core.versions import BARE_NULL_IS_NO_TIME, JAVA_TIME_CLASSES


def read_days(column: Column, context: Context, *, takes_t: bool = False) -> tuple[Numbers, Mask | None]:
    """The days that the values fall on, and which of them have one. A string need only start as a date."""
    rules = time_rules(context.settings)
    if column.type.is_temporal:
        return days_of(column, rules.calendar), column.valid()
    on_rollover = rollover_reporter(column, DATE, context)
    if rules.is_java_time:
        moments = read_dates(column, rules, on_rollover, takes_t=takes_t or rules.is_strict)
    else:
        moments = read_by_pattern(column, DATE_PATTERN, None, on_rollover, rules.calendar)
    days = moments.days
    if moments.valid is not None:
        report_losses(column, dates_of(days, moments.valid), context)
    return days, moments.valid


def read_moments(column: Column, context: Context) -> Moments:
    """Times on the wall clock. A string that is not a whole timestamp is read for its date alone."""
    rules = time_rules(context.settings)
    if column.type.is_temporal:
        return Moments.of(column, rules.calendar)
    on_rollover = rollover_reporter(column, TIMESTAMP, context)
    moments = read_wall_times(column, context, on_rollover)
    check_dropped_time(column, context)
    if moments.valid is not None:
        if not rules.is_java_time:
            read_date = partial(read_by_pattern, pattern=DATE_PATTERN, on_rollover=on_rollover, calendar=rules.calendar)
            moments = completed(moments, column, read_date)
        report_losses(column, moments.counted_as(TIMESTAMP), context)
    return moments.existing(rules.zone)


def time_or_null(call: CallSite) -> Parameter:
    """The time of `hour`, `minute`, `second` and `add_months`."""
    return TIME if call.settings.has(BARE_NULL_IS_NO_TIME) else TIME.or_null()


def _part_of(*types: DataType) -> Typing:
    """Any of these types, or a timestamp; what else can be a string is read as one, but by java.time only text."""

    def resolve(call: CallSite) -> Signature:
        is_checked = call.name not in ("weekofyear", "dayofweek") and call.settings.has(JAVA_TIME_CLASSES)
        if is_checked:
            call.require_count(1, 1)
        if len(call.types) == 1 and call.types[0] in (TIMESTAMP, *types):
            return Signature(call.types, INT)
        if is_checked:
            parameter = time_or_null(call) if DATE not in types else TIME.or_null()
            return Signature([parameter.type_at(call, 0)], INT)
        if len(call.types) == 1 and converts_implicitly(call.types[0], STRING):
            return Signature([STRING], INT)
        raise call.wrong_arguments()

    return resolve


def _of_date(part: Callable[[Numbers, Calendar], Numbers], date: Column, context: Context) -> Column:
    (days, valid), calendar = read_days(date, context), calendar_of(context.settings)
    return Column.from_numpy(INT, tabulated(lambda each: part(each, calendar).astype(np.int32), days), valid)


def _of_time(unit: int, cycle: int, time: Column, context: Context) -> Column:
    """How many whole units of so many seconds lie in the last, unfinished cycle."""
    if time.type == INTERVAL_DAY_TIME:
        size, is_negative = magnitude(Moments.counted_in(time))
        counts = size.seconds // unit % cycle
        return Column.from_numpy(INT, np.where(is_negative, -counts, counts).astype(np.int32), size.valid)
    if time.type == TIMESTAMP:
        counts, valid = whole_units(time, unit), time.valid()
    else:
        seconds, _, valid = _read_times(time, context)
        counts = seconds // unit
    cycles = counts // cycle  # NumPy divides by a constant far faster than it takes a remainder
    cycles *= cycle
    return Column.from_numpy(INT, np.subtract(counts, cycles, dtype=np.int32, casting="unsafe"), valid)


def _read_times(text: Column, context: Context) -> Moments:
    rules = time_rules(context.settings)
    if text.type == DATE:
        return Moments.of(text)
    on_rollover = rollover_reporter(text, TIMESTAMP, context, "yyyy-MM-dd HH:mm:ss")
    if rules.is_java_time:
        moments = read_wall_times(text, context, on_rollover)
        check_dropped_time(text, context)
    else:
        moments = read_by_pattern(text, TIMESTAMP_PATTERN, None, on_rollover)
    if moments.valid is not None:
        if not rules.is_java_time:
            moments = completed(moments, text, lambda rest: read_by_pattern(rest, TIME_PATTERN, None, on_rollover))
        report_losses(text, moments.counted_as(TIMESTAMP), context)
    return moments.existing(rules.zone)


@scalar("year", _part_of(DATE, INTERVAL_YEAR_MONTH), example=("year('2024-03-15')", "2024"))
def year(date: Column, *, context: Context) -> Column:
    """The year of a date, or the whole years in an interval."""
    if date.type == INTERVAL_YEAR_MONTH:
        return Column.from_numpy(INT, (date.values() / 12).astype(np.int32), date.valid())
    return _of_date(lambda days, calendar: civil(days, calendar).year_of_era, date, context)


@scalar("quarter", takes(TIME.or_null(), returns=INT), example=("quarter('2024-05-15')", "2"))
def quarter(date: Column, *, context: Context) -> Column:
    """The quarter of the year, from 1 to 4."""
    return _of_date(lambda days, calendar: (civil(days, calendar).month + 2) // 3, date, context)


@scalar("month", _part_of(DATE, INTERVAL_YEAR_MONTH), example=("month('2024-03-15')", "3"))
def month(date: Column, *, context: Context) -> Column:
    """The month of a date, from 1 to 12, or the months that an interval has besides its years."""
    if date.type == INTERVAL_YEAR_MONTH:
        return Column.from_numpy(INT, np.fmod(date.values(), 12), date.valid())
    return _of_date(lambda days, calendar: civil(days, calendar).month, date, context)


@scalar("weekofyear", _part_of(DATE), example=("weekofyear('2021-01-03')", "53"))
def week(date: Column, *, context: Context) -> Column:
    """The ISO week: weeks start on Monday, and week 1 holds the year's first Thursday."""
    return _of_date(lambda days, calendar: week_of_year(days, MONDAY, 4, calendar)[1], date, context)


@scalar("day dayofmonth", _part_of(DATE, INTERVAL_DAY_TIME), example=("day('2024-03-15')", "15"))
def day(date: Column, *, context: Context) -> Column:
    """The day of the month, or the whole days in an interval."""
    if date.type == INTERVAL_DAY_TIME:
        return _of_time(DAY, 2**31, date, context)
    return _of_date(lambda days, calendar: civil(days, calendar).day, date, context)


@scalar("dayofweek", _part_of(DATE), example=("dayofweek('2024-03-17')", "1"))
def day_of_week(date: Column, *, context: Context) -> Column:
    """The day of the week, from 1 for Sunday to 7 for Saturday."""
    return _of_date(lambda days, _: weekday(days, SUNDAY) + 1, date, context)


@scalar("hour", _part_of(INTERVAL_DAY_TIME), example=("hour('2024-03-15 17:45:30')", "17"))
def hour(time: Column, *, context: Context) -> Column:
    """The hour of a timestamp, an interval, or a string with a time in it. In Hive 2.3 a bare date gives NULL."""
    return _of_time(3600, 24, time, context)


@scalar("minute", _part_of(INTERVAL_DAY_TIME), example=("minute('17:45:30')", "45"))
def minute(time: Column, *, context: Context) -> Column:
    """The minute of a timestamp, an interval, or a string with a whole time in it."""
    return _of_time(60, 60, time, context)


@scalar("second", _part_of(INTERVAL_DAY_TIME), example=("second('17:45:30')", "30"))
def second(time: Column, *, context: Context) -> Column:
    """The whole second of a timestamp, an interval, or a string with a whole time in it."""
    return _of_time(1, 60, time, context)
