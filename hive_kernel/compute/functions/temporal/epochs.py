"""The current time, Unix time, time zones, and parsing and formatting times by a pattern."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC
from functools import partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts import can_cast
from hive_kernel.compute.casts.notices import (
    MAX_EXAMPLE_LENGTH,
    YEAR_10000,
    is_blank,
    likely_time_unit,
    rollover_reporter,
)
from hive_kernel.compute.columns.column import Column, Constant, Numbers, known
from hive_kernel.compute.columns.mapping import or_default, per_option, sample_texts
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.functions.java_values import to_strings
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import PRIMITIVE, TEXT, TIME, CallSite, Signature, converting, takes
from hive_kernel.compute.functions.temporal.fields import read_moments
from hive_kernel.compute.functions.temporal.pattern_checks import (
    check_format_pattern,
    check_parse_pattern,
    check_strict_reading,
)
from hive_kernel.compute.java.times.formatting import format_moments
from hive_kernel.compute.java.times.lenient import read_by_pattern
from hive_kernel.compute.java.times.moments import BILLION, MILLISECOND, Moments, dates_of
from hive_kernel.compute.java.times.parsing import STRICT_RULES, WHOLE_TIMESTAMP, read_timestamps
from hive_kernel.compute.java.times.pattern_inference import order_caution, reads_all, seconds_conversion
from hive_kernel.compute.java.times.patterns import Pattern, compile_pattern
from hive_kernel.compute.java.times.rules import FORMATTER, calendar_of, has_strict_patterns, time_rules, unix_zone
from hive_kernel.compute.java.times.strict import compile_strict, read_strictly
from hive_kernel.compute.java.times.zones import Zone, ZoneId, java_zone
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DATE, INT, STRING, TIMESTAMP, TIMESTAMPLOCALTZ, VOID, DataType
from hive_kernel.core.errors import ExecutionError, HiveError, UnsupportedError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import CHECKED_TIME_ARGUMENTS, JAVA_TIME_CLASSES

_FIXED_CLOCK = "hive.test.currenttimestamp"
_RESOLVER_STYLE = "hive.datetime.formatter.resolver.style"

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


def _convert_zone(shift: Callable[[Moments, Zone], Moments], times: Column, zones: Column, context: Context) -> Column:
    def in_zone(timestamps: Column, name: str) -> Column:
        if (zone := java_zone(name)) is None:
            text = f"Java knows no time zone {name[:40]!r}, and takes it for UTC."
            context.notify(f"{text} Name one as 'Asia/Shanghai' or 'GMT+8'.", topic="zone")
        rules = time_rules(context.settings)
        named = UTC if zone is None else ZoneId(zone) if rules.is_java_time else zone
        return shift(Moments.of(timestamps, rules.calendar), named).existing(rules.zone).timestamps(rules.calendar)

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
    "date_format",
    takes(TIME, TEXT.constant().as_text_if_constant()),
    example=("date_format('2024-03-15', 'EEE d MMM yy')", "Fri 15 Mar 24"),
)
def date_format(time: Column, pattern: Column, *, context: Context) -> Column:
    """A date or a time, written in a pattern of Java's SimpleDateFormat, or in Hive 4 DateTimeFormatter."""

    def write(times: Column, pattern_text: str) -> Column:
        try:
            compiled = _formatting_pattern(pattern_text, context.settings)
        except ExecutionError as error:
            context.notify(f"date_format gives NULL: {error.message}. {error.hint or ''}".rstrip())
            return Column.constant(STRING, None, len(times))
        moments = read_moments(times, context)
        check_format_pattern(pattern_text, moments, context)
        zone = unix_zone(context.settings)
        moments = moments.existing(zone) if isinstance(zone, ZoneId) else moments
        return format_moments(moments, compiled, zone, calendar=calendar_of(context.settings))

    return per_option(write, STRING, time, to_strings(pattern))


def _from_unixtime(call: CallSite) -> Signature:
    if is_checked := bool(call.types) and call.settings.has(CHECKED_TIME_ARGUMENTS):
        PRIMITIVE.type_at(call, 0)
    if call.arguments and not call.types[0].is_integral and call.types[0] != VOID:
        error = call.wrong_arguments()
        error.hint = (
            "It takes whole seconds: write cast(... AS BIGINT), or cast(... AS BIGINT) DIV 1000 for milliseconds."
        )
        raise error
    if is_checked and call.types[0] not in (INT, BIGINT):
        raise call.wrong_arguments(f"from_unixtime takes an INT or a BIGINT, not {call.types[0]}")
    if is_checked and len(call.types) == 2:
        TEXT.type_at(call, 1)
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
        moments = Moments(instants, 0, counts.valid()).on_wall(zone := unix_zone(context.settings))
        check_format_pattern(pattern_text, moments, context)
        compiled = _formatting_pattern(pattern_text, context.settings)
        return format_moments(moments, compiled, zone, instants, calendar_of(context.settings))

    return per_option(write, STRING, seconds, or_default(pattern, STRING, _DEFAULT_PATTERN, seconds))


def _to_unix_timestamp(call: CallSite) -> Signature:
    call.require_count(0 if call.name == "unix_timestamp" else 1, 2)
    if not call.arguments:
        return Signature([], BIGINT)
    first, *rest = call.types
    if rest and call.settings.has(CHECKED_TIME_ARGUMENTS):
        PRIMITIVE.type_at(call, 1, 10014)
    if first.is_text and rest:
        return Signature([STRING, TEXT.or_null().type_at(call, 1, 10014)], BIGINT)
    return Signature([first if first == TIMESTAMPLOCALTZ else TIME.type_at(call, 0, 10014), *rest], BIGINT)


@scalar(
    "to_unix_timestamp", _to_unix_timestamp, example=("to_unix_timestamp('1970-01-02 +0000', 'yyyy-MM-dd Z')", "86400")
)
def to_unix_timestamp(time: Column, pattern: Column | None = None, *, context: Context) -> Column:
    """Seconds since 1970 of a time in the session's zone; a string is yyyy-MM-dd HH:mm:ss by default."""
    zone, calendar = unix_zone(context.settings), calendar_of(context.settings)
    if time.type != STRING:
        instants = Moments.instants_of(time, zone, calendar)
        is_floored = context.settings.has(JAVA_TIME_CLASSES)
        return Column.from_numpy(BIGINT, instants.seconds, instants.valid) if is_floored else _whole_seconds(instants)
    if pattern is None and has_strict_patterns(context.settings):
        return _read_whole_timestamps(time, zone, context)
    read = _read_strictly if has_strict_patterns(context.settings) else _read_leniently
    return per_option(
        partial(read, zone=zone, context=context), BIGINT, time, or_default(pattern, STRING, _DEFAULT_PATTERN, time)
    )


def _read_leniently(text: Column, pattern: str, zone: Zone, context: Context) -> Column:
    compiled, is_mistaken = compile_pattern(pattern), check_parse_pattern(pattern, text, context)
    on_rollover = None if is_mistaken else rollover_reporter(text, BIGINT, context, pattern)
    instants = read_by_pattern(text, compiled, zone, on_rollover, calendar_of(context.settings))
    if instants.valid is not None and not is_mistaken:
        _report_unread(text, instants.valid, pattern, context)
    return _whole_seconds(instants)


def _read_strictly(text: Column, pattern: str, zone: Zone, context: Context) -> Column:
    if (style := (context.settings.get(_RESOLVER_STYLE) or "SMART").upper()) != "SMART":
        raise UnsupportedError(f"{_RESOLVER_STYLE}={style} is not supported", hint=f"RESET {_RESOLVER_STYLE};")
    try:
        forms = compile_strict(pattern)
    except ExecutionError as error:
        context.notify(f"The Unix time is NULL: {error.message}. {error.hint or ''}".rstrip())
        return Column.constant(BIGINT, None, len(text))
    is_mistaken = check_parse_pattern(pattern, text, context)
    instants = read_strictly(
        text, forms, zone, None if is_mistaken else rollover_reporter(text, BIGINT, context, pattern)
    )
    if instants.valid is not None and not is_mistaken:
        _report_unread(text, instants.valid, pattern, context)
    check_strict_reading(pattern, instants, context)
    return _whole_seconds(instants)


def _read_whole_timestamps(text: Column, zone: Zone, context: Context) -> Column:
    walls = read_timestamps(text, STRICT_RULES)
    valid = Column(BOOLEAN, pc.match_substring_regex(text.array, WHOLE_TIMESTAMP)).values()
    valid = valid if walls.valid is None else valid & walls.valid
    _report_unread(text, valid, _DEFAULT_PATTERN, context)
    return Column.from_numpy(BIGINT, walls.as_instants(zone).seconds, valid)


def _whole_seconds(instants: Moments) -> Column:
    return Column.from_numpy(BIGINT, instants.truncated_seconds, instants.valid)


def _report_unread(text: Column, valid: Mask, pattern: str, context: Context) -> None:
    unread = [value for value in sample_texts(text.take(np.flatnonzero(known(text) & ~valid))) if not is_blank(value)]
    if unread:
        texts = {*unread, *sample_texts(text)}
        example = unread[0][:MAX_EXAMPLE_LENGTH]
        notice = f"Text such as {example!r} does not fit the pattern {pattern!r}, so its Unix time is NULL."
        fix = seconds_conversion(texts) if any(map(str.isdecimal, example)) else None
        if fix is None and has_strict_patterns(context.settings) and reads_all(pattern, unread):
            notice, fix = f"{notice} To read it as older Hives do, first run:", f"SET {FORMATTER}=SIMPLE;"
        context.notify(notice + order_caution(texts), fix, topic=f"unread {pattern}")


@scalar("unix_timestamp", _to_unix_timestamp, example=("unix_timestamp('02/01/1970 UTC', 'dd/MM/yyyy z')", "86400"))
def unix_timestamp(
    time: Column | None = None, pattern: Column | None = None, *, context: Context, length: int
) -> Column:
    """As to_unix_timestamp; with no arguments, the seconds since 1970 at the start of the query."""
    if time is None:
        return Column.constant(BIGINT, int(now(context).seconds[0]), length)
    return to_unix_timestamp(time, pattern, context=context)


def _to_epoch_milli(call: CallSite) -> Signature:
    if not call.settings.has(JAVA_TIME_CLASSES):
        return converting([TIMESTAMP], BIGINT)(call)
    call.require_count(1, 1)
    if call.types[0] not in (TIMESTAMP, TIMESTAMPLOCALTZ):
        raise call.wrong_type(0, "a timestamp")
    return Signature(call.types, BIGINT)


@scalar("to_epoch_milli", _to_epoch_milli, example=("to_epoch_milli(TIMESTAMP '1970-01-01 00:00:01.5')", "1500"))
def to_epoch_milli(timestamp: Column) -> Column:
    """The milliseconds since 1970 of a time in UTC, whatever the session's zone."""
    moments = Moments.counted_in(timestamp)  # Hive 4 has no Julian calendar either.
    return Column.from_numpy(BIGINT, moments.milliseconds, moments.valid)


def _check_seconds(seconds: Numbers, context: Context) -> None:
    if (most := int(seconds.max(initial=0))) >= YEAR_10000:
        name, count = likely_time_unit(most)
        text = f"from_unixtime takes seconds, and these look like {name}: they give years past 9999."
        context.notify(text, f"from_unixtime(... DIV {count})", topic="from_unixtime")


def _formatting_pattern(pattern: str, settings: Settings) -> Pattern:
    return compile_strict(pattern)[0] if has_strict_patterns(settings) else compile_pattern(pattern)
