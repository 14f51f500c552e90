"""The present moment, and the same moment in another zone."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, tzinfo

import numpy as np

from hive_kernel.columns.casts import can_cast
from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.times.moments import BILLION, MILLISECOND, Moments, dates_of
from hive_kernel.columns.times.parsing import read_timestamps
from hive_kernel.columns.times.zones import java_zone
from hive_kernel.context import Context
from hive_kernel.datatypes import DATE, STRING, TIMESTAMP, DataType
from hive_kernel.errors import HiveError
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature

_FIXED_CLOCK = "hive.test.currenttimestamp"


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


def _shifted(shift: Callable[[Moments, tzinfo], Moments], times: Column, zones: Column, context: Context) -> Column:
    def in_zone(timestamps: Column, name: str) -> Column:
        if (zone := java_zone(name)) is None:
            text = f"Java knows no time zone {name[:40]!r}, and takes it for UTC."
            context.notify(f"{text} Name one as 'Asia/Shanghai' or 'GMT+8'.", topic="zone")
        return shift(Moments.of(timestamps), zone or UTC).existing(context.zone).timestamps()

    return per_setting(in_zone, TIMESTAMP, times, zones)


@scalar(
    "from_utc_timestamp",
    _time_and_zone,
    example=("from_utc_timestamp('2024-03-15 12:00:00', 'Asia/Shanghai')", "2024-03-15 20:00:00"),
)
def from_utc_timestamp(timestamp: Column, zone: Column, *, context: Context) -> Column:
    """What the zone's clocks show when it is this time in UTC."""
    return _shifted(Moments.on_wall, timestamp, zone, context)


@scalar(
    "to_utc_timestamp",
    _time_and_zone,
    example=("to_utc_timestamp('2024-03-15 20:00:00', 'GMT+8')", "2024-03-15 12:00:00"),
)
def to_utc_timestamp(timestamp: Column, zone: Column, *, context: Context) -> Column:
    """The time in UTC when the zone's clocks show this one."""
    return _shifted(Moments.as_instants, timestamp, zone, context)
