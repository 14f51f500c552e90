"""How the date functions read a string: Hive has a strict way and a lenient one."""

from __future__ import annotations

from hive_kernel.columns.casts.losses import report_losses
from hive_kernel.columns.casts.traps import rollover_reporter
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.times.lenient import read_by_pattern
from hive_kernel.columns.times.moments import Moments, dates_of, days_of
from hive_kernel.columns.times.parsing import completed, read_timestamps
from hive_kernel.columns.times.printing import DATE_PATTERN
from hive_kernel.context import Context
from hive_kernel.datatypes import DATE, TIMESTAMP


def read_days(column: Column, context: Context) -> tuple[Numbers, Mask | None]:
    """The days that the values fall on, and which of them have one. A string need only start as a date."""
    if column.type.is_temporal:
        return days_of(column), column.valid()
    moments = read_by_pattern(column, DATE_PATTERN, None, rollover_reporter(column, DATE, context))
    days = moments.days
    if moments.valid is not None:
        report_losses(column, dates_of(days, moments.valid), context)
    return days, moments.valid


def read_moments(column: Column, context: Context) -> Moments:
    """Times on the wall clock. A string that is not a whole timestamp is read for its date alone."""
    if column.type.is_temporal:
        return Moments.of(column)
    on_rollover = rollover_reporter(column, TIMESTAMP, context)
    moments = read_timestamps(column, on_rollover)
    if moments.valid is not None:
        moments = completed(moments, column, lambda rest: read_by_pattern(rest, DATE_PATTERN, None, on_rollover))
        report_losses(column, moments.counted_as(TIMESTAMP), context)
    return moments.existing(context.zone)
