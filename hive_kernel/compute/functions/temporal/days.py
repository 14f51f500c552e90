"""Moving dates along the calendar, truncating them, and measuring between them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.mapping import per_option
from hive_kernel.compute.columns.selection import Mask, both
from hive_kernel.compute.functions.java_values import to_strings
from hive_kernel.compute.functions.mathematics.rounding import truncate_number, truncated_decimal_type
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import (
    ANYTHING,
    INTEGER,
    PRIMITIVE,
    TEXT,
    TIME,
    CallSite,
    Signature,
    method,
    takes,
)
from hive_kernel.compute.functions.temporal.fields import read_days, read_moments, time_or_null
from hive_kernel.compute.java.times.calendar import (
    DAY_NAMES,
    HYBRID,
    PROLEPTIC,
    Calendar,
    civil,
    day_number,
    month_length,
    period_start,
    table_of,
    tabulated,
    weekday,
)
from hive_kernel.compute.java.times.formatting import DATE_PATTERN, format_days, format_moments
from hive_kernel.compute.java.times.moments import Moments, dates_of, whole_units
from hive_kernel.compute.java.times.patterns import compile_pattern
from hive_kernel.compute.java.times.rules import calendar_of, time_rules
from hive_kernel.compute.java.times.zoned import local_timestamps, zoned
from hive_kernel.compute.java.times.zones import DAY
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    STRING,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    VOID,
    DataType,
    DecimalType,
)
from hive_kernel.core.versions import ADD_MONTHS_PATTERN, CHECKED_TIME_ARGUMENTS, LOCAL_TIME_ZONE_TYPE

Move = Callable[[Numbers, Calendar], Numbers]  # from days to other days

_PLAIN_TIME = TIME._replace(accepts=lambda type_: TIME.accepts(type_) and type_ != TIMESTAMPLOCALTZ)
_PATTERN = TEXT.constant().checked_by(compile_pattern).as_text_if_constant()
_WEEKDAYS = {name[:length].upper(): day for day, name in enumerate(DAY_NAMES) for length in (2, 3, None)}
_DAYS_PER_MONTH = 31

_MONTHS_PER_UNIT = {"MONTH": 1, "MON": 1, "MM": 1, "QUARTER": 3, "Q": 3, "YEAR": 12, "YYYY": 12, "YY": 12}


def _moved_as_text(move: Move, date: Column, context: Context, *, takes_t: bool = False) -> Column:
    """Several of Hive's date functions give a string, not a DATE."""
    (days, valid), calendar = read_days(date, context, takes_t=takes_t), calendar_of(context.settings)
    return format_days(tabulated(lambda each: move(each, calendar), days), valid, DATE_PATTERN, calendar)


def _days_for_numpy(column: Column, context: Context, *, takes_t: bool = False) -> tuple[Numbers, Mask | None]:
    """As `read_days`, but a constant that is a date gives one day for NumPy to repeat."""
    if column.is_constant and len(column) > 1:
        days, valid = read_days(column.slice(0, 1), context, takes_t=takes_t)
        return np.broadcast_to(days, len(column)), None if valid is None else valid.repeat(len(column))
    return read_days(column, context, takes_t=takes_t)


@scalar(
    "to_date",
    takes(TIME.or_null(), returns=DATE, type_code=10014),
    example=("to_date('2024-03-15 17:45')", "2024-03-15"),
)
def to_date(time: Column, *, context: Context) -> Column:
    """The date of a timestamp, or the date that a string starts with."""
    return time if time.type == DATE else dates_of(*read_days(time, context), calendar_of(context.settings))


def _date_and_days(call: CallSite) -> Signature:
    takes(PRIMITIVE, PRIMITIVE)(call)  # A nested type in either place is found first, and has a code of its own.
    return takes(_PLAIN_TIME, INTEGER, returns=DATE, type_code=10014)(call)


@scalar("date_add", _date_and_days, example=("date_add('2024-02-28', 2)", "2024-03-01"))
def date_add(date: Column, days: Column, *, context: Context) -> Column:
    """The date so many days later."""
    start, valid = _days_for_numpy(date, context)
    return dates_of(start + days.values(), both(valid, days.valid()), calendar_of(context.settings))


@scalar("date_sub", _date_and_days, example=("date_sub('2024-03-01', 1)", "2024-02-29"))
def date_sub(date: Column, days: Column, *, context: Context) -> Column:
    """The date so many days earlier."""
    start, valid = _days_for_numpy(date, context)
    return dates_of(start - days.values(), both(valid, days.valid()), calendar_of(context.settings))


def _two_dates(call: CallSite) -> Signature:
    call.require_count(2, 2)
    is_checked = call.settings.has(CHECKED_TIME_ARGUMENTS)
    codes = (10014 if type_.is_primitive and not is_checked else 10016 for type_ in call.types)
    return Signature([TIME.type_at(call, position, code) for position, code in enumerate(codes)], INT)


@scalar("datediff", _two_dates, example=("datediff('2024-03-01', '2024-02-01')", "29"))
def datediff(end: Column, start: Column, *, context: Context) -> Column:
    """The days from `start` to `end`. Times of day do not count."""
    (last, has_last), (first, has_first) = (_days_for_numpy(each, context, takes_t=True) for each in (end, start))
    return Column.from_numpy(INT, (last - first).astype(np.int32, copy=False), both(has_last, has_first))


def _add_months(call: CallSite) -> Signature:
    pattern = [_PATTERN] if call.settings.has(ADD_MONTHS_PATTERN) else []
    return takes(time_or_null(call), INTEGER.or_null(), *pattern, least=2)(call)


@scalar("add_months", _add_months, example=("add_months('2024-02-29', 1)", "2024-03-31"))
def add_months(date: Column, months: Column, pattern: Column | None = None, *, context: Context) -> Column:
    """The date so many months later. The last day of a month goes to the last day of the other.

    From Hive 3 on, the result can be written in a `pattern` of Java's SimpleDateFormat.
    """
    calendar = calendar_of(context.settings)
    if pattern is not None and len(pattern) and not pattern.has_nulls:
        moments = read_moments(date, context)
        moved = moments.on_days(_months_on(moments.days, calendar, months.values()))
        moved = moved._replace(valid=both(moments.valid, months.valid()))
        return format_moments(moved, compile_pattern(to_strings(pattern).value), calendar=calendar)
    if months.is_constant and not months.has_nulls:
        return _moved_as_text(partial(_months_on, months=months.value), date, context, takes_t=True)
    days, valid = _days_for_numpy(date, context, takes_t=True)
    return format_days(_months_on(days, calendar, months.values()), both(valid, months.valid()), DATE_PATTERN, calendar)


def _months_on(days: Numbers, calendar: Calendar, months: Numbers | int) -> Numbers:
    month, day, is_last = _in_month(days, calendar)
    month = np.add(month, months, dtype=np.int64)
    length = tabulated(partial(month_length, calendar=calendar), month)
    return day_number(month, np.where(is_last, length, np.minimum(day, length)), calendar)


def _month_end(days: Numbers, calendar: Calendar) -> Numbers:
    return day_number(civil(days, calendar).months + 1, 1, calendar) - 1


@scalar("last_day", takes(TIME.or_null()), example=("last_day('2024-02-10')", "2024-02-29"))
def last_day(date: Column, *, context: Context) -> Column:
    """The last day of the date's month."""
    return _moved_as_text(_month_end, date, context)


@scalar(
    "next_day",
    takes(TIME.or_null(), TEXT.or_null().as_text_if_constant()),
    example=("next_day('2024-03-15', 'MON')", "2024-03-18"),
)
def next_day(date: Column, day_name: Column, *, context: Context) -> Column:
    """The first later date that falls on this day of the week: 'MO', 'MON' or 'MONDAY'."""

    def following(dates: Column, name: str) -> Column:
        if (wanted := _WEEKDAYS.get(name.upper())) is None:
            context.notify(f"next_day gives NULL for {name[:20]!r}: name a day as 'MON' or 'MONDAY'.", topic="day")
            return Column.constant(STRING, None, len(dates))
        return _moved_as_text(lambda days, _: days + 7 - weekday(days, wanted), dates, context)

    return per_option(following, STRING, date, to_strings(day_name))


def _two_times(call: CallSite) -> Signature:
    """Hive ignores a third argument that is not a constant."""
    (end, start, *_), _ = takes(TIME, TIME, ANYTHING, least=2)(call)
    if any(each.runs_as_constant and each.type not in (BOOLEAN, VOID) for each in call.arguments[2:]):
        raise call.wrong_type(2, "a boolean")
    return Signature([end, start, *(BOOLEAN if each.runs_as_constant else VOID for each in call.arguments[2:])], DOUBLE)


@scalar("months_between", _two_times, example=("months_between('2024-03-20', '2024-01-05')", "2.48387097"))
def months_between(end: Column, start: Column, rounded: Column | None = None, *, context: Context) -> Column:
    """The months from `start` to `end`, of 31 days each; whole between like days, or two last days.

    It is rounded to 8 places, unless `rounded` is a constant that is not true.
    """
    one, other = (
        read_moments(column.slice(0, 1) if column.is_constant else column, context) for column in (end, start)
    )
    calendar = calendar_of(context.settings)
    month, day, is_last = _in_month(one.days, calendar)
    other_month, other_day, other_is_last = _in_month(other.days, calendar)
    seconds = (day - other_day) * DAY + (one.second_of_day - other.second_of_day)
    seconds = seconds * ((day != other_day) & ~(is_last & other_is_last))
    months = _within_era(month) - _within_era(other_month) + seconds / (_DAYS_PER_MONTH * DAY)
    if rounded is None or rounded.type == VOID or rounded.values().all():
        months = np.round(months, 8)
    valid = both(one.valid, other.valid)
    valid = None if valid is None else np.broadcast_to(valid, len(end))
    return Column.from_numpy(DOUBLE, np.broadcast_to(months, len(end)), valid)


def _within_era(months: Numbers) -> Numbers:
    """Hive takes 2 BC, in which '0000-00-00' falls, for the year 2."""
    if months.min(initial=12) >= 12:
        return months
    return np.where(months < 12, (1 - months // 12) * 12 + months % 12, months)


def _in_month(days: Numbers, calendar: Calendar) -> tuple[Numbers, Numbers, Mask]:
    """Each month and day, and whether that is the month's last."""
    entries, places = table_of(days)
    date = civil(entries, calendar)
    months, day, is_last = (
        date.months.astype(np.int32),
        date.day.astype(np.int32),
        date.day == month_length(date.months, calendar),
    )
    return (months, day, is_last) if places is None else (months[places], day[places], is_last[places])


def _first_days(months_long: int) -> Move:
    return lambda days, calendar: period_start(days, months_long, calendar)


def _trunc(call: CallSite) -> Signature:
    call.require_count(1, 2, 10014)
    value, *rest = call.types
    if not value.is_numeric:
        if rest and call.settings.has(CHECKED_TIME_ARGUMENTS):
            takes(PRIMITIVE, PRIMITIVE)(call)
        if rest in ([], [VOID]):
            raise call.wrong_arguments("trunc takes a date and a unit, as in trunc(day, 'MM'), or a number")
        return method(_PLAIN_TIME, TEXT)(call)
    if rest:
        _require_places(call)
    returns = truncated_decimal_type(call) if isinstance(value, DecimalType) else value
    return Signature([value, *(INT for _ in rest)], returns)


def _require_places(call: CallSite) -> None:
    """A constant need only print as an int, as the DECIMAL 2.0 is."""
    type_, constant = call.types[1], call.arguments[1].constant
    if type_.is_numeric and constant is None:
        if not type_.is_integral:
            raise call.wrong_type(1, "an integer")
        return
    shown = to_strings(constant).value or "" if type_.is_numeric and constant is not None else ""
    if not (shown.removeprefix("-").isdecimal() and -(2**31) <= int(shown) < 2**31):
        raise call.wrong_arguments(f"trunc takes an integer after a number, not {shown or type_}")


@scalar(
    "trunc",
    _trunc,
    usage="trunc(date, unit) or trunc(number, [places])",
    example=("trunc('2024-03-15', 'MM')", "2024-03-01"),
)
def trunc(value: Column, unit: Column | None = None, *, returns: DataType, context: Context) -> Column:
    """The first day of the date's month ('MM'), quarter ('Q') or year ('YY'); or a number cut short."""

    def first_days(dates: Column, name: str) -> Column:
        if name not in _MONTHS_PER_UNIT:
            text = f"trunc gives NULL for the unit {name[:20]!r}: it knows 'MM', 'Q' and 'YY', in capitals."
            context.notify(text, topic="trunc")
            return Column.constant(STRING, None, len(dates))
        return _moved_as_text(_first_days(_MONTHS_PER_UNIT[name]), dates, context)

    if returns == STRING:
        assert unit is not None
        return per_option(first_days, STRING, value, unit)
    # Hive ignores NULL places, which leaves 0 unless a row before has set them.
    places = Column.constant(INT, 0, len(value)) if unit is None else unit
    if places.has_nulls:
        places = Column(INT, places.array.fill_null(0))
    return per_option(partial(truncate_number, returns=returns), returns, value, places)


def _date_or_timestamp(call: CallSite) -> Signature:
    call.require_count(1, 1)
    if call.types[0] not in (DATE, TIMESTAMP):
        raise call.wrong_arguments(f"{call.name} only allows date or timestamp types")
    return Signature(call.types, call.types[0])


@scalar(
    "datetime_legacy_hybrid_calendar",
    _date_or_timestamp,
    example=("datetime_legacy_hybrid_calendar(DATE '0601-03-07')", "0601-03-04"),
)
def legacy_hybrid_calendar(time: Column) -> Column:
    """The same day or time as Hive 2 names it, by the Julian calendar before October 1582."""
    moments = Moments.of(time, PROLEPTIC)
    return dates_of(moments.days, moments.valid, HYBRID) if time.type == DATE else moments.timestamps(HYBRID)


def _timestamp(call: CallSite) -> Signature:
    if call.types == [TIMESTAMPLOCALTZ] or (call.types == [VOID] and call.settings.has(LOCAL_TIME_ZONE_TYPE)):
        return Signature([TIMESTAMPLOCALTZ], TIMESTAMPLOCALTZ)
    if call.types not in ([TIMESTAMP], [VOID]):
        error = call.wrong_arguments()
        error.hint = "It takes a timestamp: write cast(... AS TIMESTAMP)."
        raise error
    return Signature([TIMESTAMP], TIMESTAMP)


def _declare_floor(unit: str, seconds_long: int, first_day: Move | None, gives: str) -> None:
    def floor(timestamp: Column, *, context: Context) -> Column:
        if timestamp.type == TIMESTAMPLOCALTZ:
            return zoned(floor(local_timestamps(timestamp, context.zone), context=context), context.zone)
        calendar, zone, *_ = time_rules(context.settings)
        counts = whole_units(timestamp, seconds_long, calendar)
        counts = counts if first_day is None else tabulated(lambda days: first_day(days, calendar), counts)
        floors = Moments(counts * seconds_long, 0, timestamp.valid())
        return (floors.existing(zone) if seconds_long == DAY else floors).timestamps(calendar)

    floor.__doc__ = f"The start of the timestamp's {unit}, also written FLOOR(timestamp TO {unit.upper()})."
    scalar(f"floor_{unit}", _timestamp, example=(f"floor_{unit}(TIMESTAMP '2024-05-15 17:45:30.5')", gives))(floor)


_declare_floor("second", 1, None, "2024-05-15 17:45:30")
_declare_floor("minute", 60, None, "2024-05-15 17:45:00")
_declare_floor("hour", 3600, None, "2024-05-15 17:00:00")
_declare_floor("day", DAY, None, "2024-05-15 00:00:00")
_declare_floor("week", DAY, lambda days, _: days - weekday(days), "2024-05-13 00:00:00")
_declare_floor("month", DAY, _first_days(1), "2024-05-01 00:00:00")
_declare_floor("quarter", DAY, _first_days(3), "2024-04-01 00:00:00")
_declare_floor("year", DAY, _first_days(12), "2024-01-01 00:00:00")
