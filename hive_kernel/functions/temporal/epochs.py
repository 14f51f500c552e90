"""Times to and from text in a pattern, and seconds since 1970."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.casts.losses import is_blank
from hive_kernel.columns.casts.traps import LONGEST_EXAMPLE, rollover_reporter
from hive_kernel.columns.column import Column
from hive_kernel.columns.masks import known
from hive_kernel.columns.row_sample import sample_texts
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.times.formatting import format_moments
from hive_kernel.columns.times.guessing import order_caution, seconds_conversion
from hive_kernel.columns.times.lenient import read_by_pattern
from hive_kernel.columns.times.moments import Moments
from hive_kernel.columns.times.patterns import compile_pattern
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, STRING, TIMESTAMP, VOID
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.options import or_default, per_setting
from hive_kernel.functions.parameters import TEXT, TIME, takes
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature, converting
from hive_kernel.functions.temporal.clock import now
from hive_kernel.functions.temporal.reading import read_moments
from hive_kernel.functions.temporal.traps import check_reading, check_seconds, check_writing

_USUAL_PATTERN = "yyyy-MM-dd HH:mm:ss"


@scalar(
    "date_format", takes(TIME, TEXT.constant()), example=("date_format('2024-03-15', 'EEE d MMM yy')", "Fri 15 Mar 24")
)
def date_format(time: Column, pattern: Column, *, context: Context) -> Column:
    """A date or a time, written in a pattern of Java's SimpleDateFormat."""

    def write(times: Column, spelling: str) -> Column:
        try:
            compiled = compile_pattern(spelling)
        except ExecutionError as error:
            context.notify(f"date_format gives NULL: {error.message}. {error.hint or ''}".rstrip())
            return Column.constant(STRING, None, len(times))
        moments = read_moments(times, context)
        check_writing(spelling, moments, context)
        return format_moments(moments, compiled, context.zone)

    return per_setting(write, STRING, time, pattern)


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

    def write(counts: Column, spelling: str) -> Column:
        check_seconds(counts.values(), context)
        millis = counts.values() * 1000  # wraps, as in Java
        instants = millis // 1000
        moments = Moments(instants, 0, counts.valid()).on_wall(context.zone)
        check_writing(spelling, moments, context)
        return format_moments(moments, compile_pattern(spelling), context.zone, instants)

    return per_setting(write, STRING, seconds, or_default(pattern, STRING, _USUAL_PATTERN, seconds))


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

    def read(text: Column, spelling: str) -> Column:
        compiled = compile_pattern(spelling)
        if check_reading(spelling, text, context):
            return _whole_seconds(read_by_pattern(text, compiled, context.zone))
        instants = read_by_pattern(text, compiled, context.zone, rollover_reporter(text, BIGINT, context, spelling))
        if instants.valid is not None:
            _report_unread(text, instants.valid, spelling, context)
        return _whole_seconds(instants)

    if time.type == STRING:
        return per_setting(read, BIGINT, time, or_default(pattern, STRING, _USUAL_PATTERN, time))
    return _whole_seconds(Moments.instants_of(time, context.zone))


def _whole_seconds(instants: Moments) -> Column:
    return Column.from_numpy(BIGINT, instants.truncated_seconds, instants.valid)


def _report_unread(text: Column, valid: Mask, pattern: str, context: Context) -> None:
    unread = [value for value in sample_texts(text.take(np.flatnonzero(known(text) & ~valid))) if not is_blank(value)]
    if unread:
        texts = {*unread, *sample_texts(text)}
        example = unread[0][:LONGEST_EXAMPLE]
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
