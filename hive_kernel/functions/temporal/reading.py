"""How the date functions read a string: Hive has a strict way and a lenient one."""

from __future__ import annotations

from hive_kernel.columns.casts.losses import report_losses
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.times.lenient import read_by_pattern
from hive_kernel.columns.times.moments import Moments, dates_of, days_of
from hive_kernel.columns.times.parsing import completed, read_timestamps
from hive_kernel.columns.times.printing import DATE_PATTERN
from hive_kernel.context import Context


def read_days(column: Column, context: Context) -> tuple[Numbers, Mask | None]:
    """The days that the values fall on, and which of them have one. A string need only start as a date."""
    if column.type.is_temporal:
        return days_of(column), column.valid()
    moments = read_by_pattern(column, DATE_PATTERN)
    days = moments.days
    if moments.valid is not None:
        report_losses(column, dates_of(days, moments.valid), context)
    return days, moments.valid


def read_moments(column: Column, context: Context) -> Moments:
    """Times on the wall clock. A string that is not a whole timestamp is read for its date alone."""
    if column.type.is_temporal:
        return Moments.of(column)
    moments = read_timestamps(column)
    if moments.valid is not None:
        moments = completed(moments, column, lambda rest: read_by_pattern(rest, DATE_PATTERN))
        report_losses(column, dates_of(moments.days, moments.valid), context)
    return moments.existing(context.zone)
