"""The current time, Unix time, time zones, and parsing and formatting times by a pattern."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import UTC, tzinfo

import numpy as np

from hive_kernel.compute.casts import can_cast
from hive_kernel.compute.casts.notices import (
    MAX_EXAMPLE_LENGTH,
    YEAR_10000,
    is_blank,
    likely_time_unit,
    rollover_reporter,
)
from hive_kernel.compute.columns.column import Column, Constant, Numbers, known
from hive_kernel.compute.columns.mapping import or_default, per_option, sample_rows, sample_texts
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import TEXT, TIME, CallSite, Signature, converting, takes
from hive_kernel.compute.functions.temporal.fields import read_moments
from hive_kernel.compute.java.times.calendar import SUNDAY, civil, tabulated, week_of_year
from hive_kernel.compute.java.times.formatting import format_moments
from hive_kernel.compute.java.times.lenient import read_by_pattern
from hive_kernel.compute.java.times.moments import BILLION, MILLISECOND, Moments, dates_of
from hive_kernel.compute.java.times.parsing import read_timestamps
from hive_kernel.compute.java.times.pattern_inference import order_caution, reads_all, seconds_conversion
from hive_kernel.compute.java.times.patterns import compile_pattern, fix_pattern, letters_of, replace_letter
from hive_kernel.compute.java.times.zones import java_zone
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DATE, STRING, TIMESTAMP, VOID, DataType
from hive_kernel.core.errors import ExecutionError, HiveError

_AFTERNOON = re.compile(r"\d( ?)PM$", re.IGNORECASE)
_TWELVE_O_CLOCK = re.compile(r"(?<![:\d])12:\d\d")

_FIXED_CLOCK = "hive.test.currenttimestamp"

_DEFAULT_PATTERN = "yyyy-MM-dd HH:mm:ss"


def now(context: Context) -> Moments:
    """The instant at which the statement started, to the millisecond."""
    if not (fixed := context.settings.get(_FIXED_CLOCK)):
        seconds, nanos = divmod(context.started_ns, BILLION)
        return Moments(np.array([seconds]), nanos - nanos % MILLISECOND)
    moments = read_timestamps(Column.of(STRING, [fixed]))
    if moments.valid is not None and not moments.valid.all():
        raise HiveError(f"{_FIXED_CLOCK} must be yyyy-MM-dd HH:mm:ss, not {fixed}", hint=f"RESET {_FIXED_CLOCK};")
    return moments.as_instants(context.zone)


@scalar("current_date", (), returns=DATE, example=("current_date > DATE '2024-01-01'", "true"))
def current_date(*, context: Context, length: int) -> Column:
    """The date at the start of the query."""
    return Constant(dates_of(now(context).on_wall(context.zone).days, None), length)


@scalar("current_timestamp", (), returns=TIMESTAMP, example=("current_timestamp = current_timestamp", "true"))
def current_timestamp(*, returns: DataType, context: Context, length: int) -> Column:
    """The time at the start of the query, the same for every row."""
    return Constant(now(context).instants_as(returns, context.zone), length)


def _time_and_zone(call: CallSite) -> Signature:
    call.require_count(2, 2)
    if not (can_cast(call.types[0], TIMESTAMP) and call.types[1].is_primitive):
        raise call.wrong_arguments()
    return Signature([TIMESTAMP, STRING], TIMESTAMP)


def _convert_zone(
    shift: Callable[[Moments, tzinfo], Moments], times: Column, zones: Column, context: Context
) -> Column:
    def in_zone(timestamps: Column, name: str) -> Column:
        if (zone := java_zone(name)) is None:
            text = f"Java knows no time zone {name[:40]!r}, and takes it for UTC."
            context.notify(f"{text} Name one as 'Asia/Shanghai' or 'GMT+8'.", topic="zone")
        return shift(Moments.of(timestamps), zone or UTC).existing(context.zone).timestamps()

    return per_option(in_zone, TIMESTAMP, times, zones)


@scalar(
    "from_utc_timestamp",
    _time_and_zone,
    example=("from_utc_timestamp('2024-03-15 12:00:00', 'Asia/Shanghai')", "2024-03-15 20:00:00"),
)
def from_utc_timestamp(timestamp: Column, zone: Column, *, context: Context) -> Column:
    """What the zone's clocks show when it is this time in UTC."""
    return _convert_zone(Moments.on_wall, timestamp, zone, context)


@scalar(
    "to_utc_timestamp",
    _time_and_zone,
    example=("to_utc_timestamp('2024-03-15 20:00:00', 'GMT+8')", "2024-03-15 12:00:00"),
)
def to_utc_timestamp(timestamp: Column, zone: Column, *, context: Context) -> Column:
    """The time in UTC when the zone's clocks show this one."""
    return _convert_zone(Moments.as_instants, timestamp, zone, context)


@scalar(
    "date_format", takes(TIME, TEXT.constant()), example=("date_format('2024-03-15', 'EEE d MMM yy')", "Fri 15 Mar 24")
)
def date_format(time: Column, pattern: Column, *, context: Context) -> Column:
    """A date or a time, written in a pattern of Java's SimpleDateFormat."""

    def write(times: Column, pattern_text: str) -> Column:
        try:
            compiled = compile_pattern(pattern_text)
        except ExecutionError as error:
            context.notify(f"date_format gives NULL: {error.message}. {error.hint or ''}".rstrip())
            return Column.constant(STRING, None, len(times))
        moments = read_moments(times, context)
        _check_format_pattern(pattern_text, moments, context)
        return format_moments(moments, compiled, context.zone)

    return per_option(write, STRING, time, pattern)


def _from_unixtime(call: CallSite) -> Signature:
    if call.arguments and not call.types[0].is_integral and call.types[0] != VOID:
        error = call.wrong_arguments()
        error.hint = (
            "It takes whole seconds: write cast(... AS BIGINT), or cast(... AS BIGINT) DIV 1000 for milliseconds."
        )
        raise error
    if len(call.arguments) == 2 and call.types[0].name in ("tinyint", "smallint"):
        raise call.wrong_arguments(f"Ambiguous method for from_unixtime: cast the {call.types[0]} to BIGINT")
    return converting([BIGINT, STRING], STRING, least=1)(call)


@scalar("from_unixtime", _from_unixtime, example=("from_unixtime(1710504000, 'yyyy-MM')", "2024-03"))
def from_unixtime(seconds: Column, pattern: Column | None = None, *, context: Context) -> Column:
    """Seconds since 1970 as a time in the session's zone, written yyyy-MM-dd HH:mm:ss or in a pattern."""

    def write(counts: Column, pattern_text: str) -> Column:
        _check_seconds(counts.values(), context)
        millis = counts.values() * 1000  # wraps, as in Java
        instants = millis // 1000
        moments = Moments(instants, 0, counts.valid()).on_wall(context.zone)
        _check_format_pattern(pattern_text, moments, context)
        return format_moments(moments, compile_pattern(pattern_text), context.zone, instants)

    return per_option(write, STRING, seconds, or_default(pattern, STRING, _DEFAULT_PATTERN, seconds))


def _to_unix_timestamp(call: CallSite) -> Signature:
    call.require_count(0 if call.name == "unix_timestamp" else 1, 2)
    if not call.arguments:
        return Signature([], BIGINT)
    first, *rest = call.types
    if first.is_text and rest:
        return Signature([STRING, TEXT.or_null().type_at(call, 1, 10014)], BIGINT)
    return Signature([TIME.type_at(call, 0, 10014), *rest], BIGINT)


@scalar(
    "to_unix_timestamp", _to_unix_timestamp, example=("to_unix_timestamp('1970-01-02 +0000', 'yyyy-MM-dd Z')", "86400")
)
def to_unix_timestamp(time: Column, pattern: Column | None = None, *, context: Context) -> Column:
    """Seconds since 1970 of a time in the session's zone; a string is yyyy-MM-dd HH:mm:ss by default."""

    def read(text: Column, pattern_text: str) -> Column:
        compiled = compile_pattern(pattern_text)
        if _check_parse_pattern(pattern_text, text, context):
            return _whole_seconds(read_by_pattern(text, compiled, context.zone))
        instants = read_by_pattern(text, compiled, context.zone, rollover_reporter(text, BIGINT, context, pattern_text))
        if instants.valid is not None:
            _report_unread(text, instants.valid, pattern_text, context)
        return _whole_seconds(instants)

    if time.type == STRING:
        return per_option(read, BIGINT, time, or_default(pattern, STRING, _DEFAULT_PATTERN, time))
    return _whole_seconds(Moments.instants_of(time, context.zone))


def _whole_seconds(instants: Moments) -> Column:
    return Column.from_numpy(BIGINT, instants.truncated_seconds, instants.valid)


def _report_unread(text: Column, valid: Mask, pattern: str, context: Context) -> None:
    unread = [value for value in sample_texts(text.take(np.flatnonzero(known(text) & ~valid))) if not is_blank(value)]
    if unread:
        texts = {*unread, *sample_texts(text)}
        example = unread[0][:MAX_EXAMPLE_LENGTH]
        notice = f"Text such as {example!r} does not fit the pattern {pattern!r}, so its Unix time is NULL."
        fix = seconds_conversion(texts) if any(map(str.isdecimal, example)) else None
        context.notify(notice + order_caution(texts), fix, topic=f"unread {pattern}")


@scalar("unix_timestamp", _to_unix_timestamp, example=("unix_timestamp('02/01/1970 UTC', 'dd/MM/yyyy z')", "86400"))
def unix_timestamp(
    time: Column | None = None, pattern: Column | None = None, *, context: Context, length: int
) -> Column:
    """As to_unix_timestamp; with no arguments, the seconds since 1970 at the start of the query."""
    if time is None:
        return Column.constant(BIGINT, int(now(context).seconds[0]), length)
    return to_unix_timestamp(time, pattern, context=context)


@scalar(
    "to_epoch_milli",
    converting([TIMESTAMP], BIGINT),
    example=("to_epoch_milli(TIMESTAMP '1970-01-01 00:00:01.5')", "1500"),
)
def to_epoch_milli(timestamp: Column) -> Column:
    """The milliseconds since 1970 of a time in UTC, whatever the session's zone."""
    moments = Moments.counted_in(timestamp)  # Hive 4 has no Julian calendar either.
    return Column.from_numpy(BIGINT, moments.milliseconds, moments.valid)


def _check_parse_pattern(pattern: str, text: Column, context: Context) -> bool:
    """Whether the pattern has a mistake. Its fix is offered only if it reads a sample of the text."""
    fixed, reasons = fix_pattern(pattern)
    texts = [value for value in sample_texts(text) if not value.isalpha()]
    if fixed is not None:
        letters = letters_of(compile_pattern(fixed))
        afternoon = next(filter(None, map(_AFTERNOON.search, texts)), None)
        if _lacks_week(letters):
            reasons += ("YYYY is the year of the week, and makes Java ignore the month and day",)
        if afternoon and letters.endswith(("H", "h", "m", "s", "S", "a")) and re.search("H|h(?!.*a)", letters):
            reasons += ("PM counts only with hh for the hour and a for AM or PM",)
            fixed = replace_letter(fixed, "H", "h") + ("" if "a" in letters else f"{afternoon[1]}a")
        elif _lacks_noon(letters) and (reasons or any(map(_TWELVE_O_CLOCK.search, texts))):
            reasons += ("hh is the hour from 1 to 12, and takes 12:00 for midnight",)
            fixed = replace_letter(fixed, "h", "H")
        fixed = replace_letter(fixed, "Y", "y") if _lacks_week(letters) else fixed
    if reasons:
        _report(pattern, reasons, fixed if fixed and reads_all(fixed, texts) else None, context)
    return bool(reasons)


def _check_format_pattern(pattern: str, moments: Moments, context: Context) -> None:
    """YYYY and hh are right for most times, so they get a notice only where they change one."""
    fixed, reasons = fix_pattern(pattern)
    if fixed is not None and "%" not in pattern:
        letters = letters_of(compile_pattern(fixed))
        if _lacks_week(letters) and tabulated(_is_in_next_years_week, _known(moments).days).any():
            reasons += ("YYYY is the year of the week, so the last days of December got the next year",)
        if _lacks_noon(letters):
            seconds = _known(moments).seconds
            hours = seconds[sample_rows(len(seconds))] // 3600 % 24
            if ((hours == 0) | (hours > 12)).any():
                reasons += ("hh is the hour from 1 to 12, and the hour from 0 to 23 is HH",)
            fixed = replace_letter(fixed, "h", "H")
        fixed = replace_letter(fixed, "Y", "y") if _lacks_week(letters) else fixed
    if reasons:
        _report(pattern, reasons, fixed, context)


def _check_seconds(seconds: Numbers, context: Context) -> None:
    if (most := int(seconds.max(initial=0))) >= YEAR_10000:
        name, count = likely_time_unit(most)
        text = f"from_unixtime takes seconds, and these look like {name}: they give years past 9999."
        context.notify(text, f"from_unixtime(... DIV {count})", topic="from_unixtime")


def _known(moments: Moments) -> Moments:
    return moments if moments.valid is None else Moments(moments.seconds[np.flatnonzero(moments.valid)])


def _lacks_week(letters: str) -> bool:
    return "Y" in letters and "w" not in letters


def _lacks_noon(letters: str) -> bool:
    return "h" in letters and "a" not in letters


def _is_in_next_years_week(days: Numbers) -> Numbers:
    differs: Numbers = week_of_year(days, SUNDAY, 1)[0] != civil(days).year
    return differs


def _report(pattern: str, reasons: Sequence[str], fixed: str | None, context: Context) -> None:
    context.notify(f"In {pattern!r}, {'; '.join(reasons)}.", fixed and repr(fixed), topic=f"pattern {pattern}")
