"""CAST(... FORMAT 'pattern'), which the parser turns into a call."""

from __future__ import annotations

import time

import numpy as np

from hive_kernel.compute.casts.notices import MAX_EXAMPLE_LENGTH, is_blank
from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.mapping import sample_texts
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.compute.java.times.calendar import PROLEPTIC
from hive_kernel.compute.java.times.formatting import format_moments
from hive_kernel.compute.java.times.moments import BILLION, Moments, dates_of
from hive_kernel.compute.java.times.sql_patterns import compile_sql_pattern, read_by_sql_pattern
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DATE, STRING, TIMESTAMP, VOID, DataType

_TARGETS = {type_.name: type_ for type_ in (STRING, DATE, TIMESTAMP)}


def _cast_format(call: CallSite) -> Signature:
    call.require_count(3, 3)
    (target, _, pattern), source = (argument.constant for argument in call.arguments), call.types[1]
    if target is None or pattern is None or call.types[::2] != [STRING, STRING] or pattern.has_nulls:
        raise call.wrong_arguments("write it as CAST(... AS DATE FORMAT 'DD/MM/YYYY')")
    returns, compiled = _TARGETS.get(target.value), compile_sql_pattern(pattern.value)
    if returns == STRING and source in (DATE, TIMESTAMP):
        compiled.for_formatting()
        return Signature(call.types, STRING)
    if returns in (DATE, TIMESTAMP) and (source.is_text or source == VOID):
        compiled.check_for_parsing()
        return Signature([STRING] * 3, returns)
    raise call.wrong_arguments("CAST ... FORMAT converts only between text and a DATE or a TIMESTAMP")


@scalar(
    "cast_format",
    _cast_format,
    listed=False,
    usage="CAST(value AS type FORMAT 'pattern')",
    example=("cast_format('date', '15/08/2024', 'DD/MM/YYYY')", "2024-08-15"),
)
def cast_format(_target: Column, value: Column, pattern: Column, *, returns: DataType, context: Context) -> Column:
    """Text as a date or a timestamp, or one of those as text, by a pattern of SQL's. Only Hive 4 has it."""
    if not len(value):
        return Column.of(returns, [])
    compiled = compile_sql_pattern(pattern.value)
    if returns == STRING:
        if {"h", "M"} <= set(compiled.letters) and "m" not in compiled.letters and "s" in compiled.letters:
            context.notify(f"In {pattern.value!r}, MM is the month in any case: the time is HH24:MI:SS.", topic="MI")
        return format_moments(Moments.of(value, PROLEPTIC), compiled.for_formatting(), calendar=PROLEPTIC)
    moments = read_by_sql_pattern(value, compiled, time.gmtime(context.started_ns // BILLION).tm_year)
    result = dates_of(moments.days, moments.valid, PROLEPTIC) if returns == DATE else moments.timestamps(PROLEPTIC)
    unread = sample_texts(value.take(np.flatnonzero(known(value) & ~known(result))))
    if example := next((text for text in unread if not is_blank(text)), None):
        text = (
            f"Text such as {example[:MAX_EXAMPLE_LENGTH]!r} is no time in the pattern {pattern.value!r}, so it is NULL."
        )
        context.notify(text, topic=f"unread {pattern.value}")
    return result
