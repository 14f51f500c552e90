"""Intervals, and what + and - do with them and with times."""

from __future__ import annotations

from functools import partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.columns.column import Column, known, valid_in_all
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.functions.java_values import to_strings
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import PRIMITIVE_AS_TEXT, CallSite, Signature
from hive_kernel.compute.java.times.calendar import months_later, tabulated
from hive_kernel.compute.java.times.moments import Moments, dates_of, days_of
from hive_kernel.compute.java.times.rules import calendar_of, time_rules, timestamp_zone
from hive_kernel.compute.java.times.zones import DAY
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    BOOLEAN,
    DATE,
    INT,
    INTERVAL_DAY_TIME,
    INTERVAL_YEAR_MONTH,
    STRING,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    DataType,
    DecimalType,
)
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import DATE_PLUS_INTEGER

_MONTHS_IN = {"year": 12, "month": 1}
_SECONDS_IN = {"day": DAY, "hour": 3600, "minute": 60, "second": 1}
_SECONDS = DecimalType(19, 9)
_EXAMPLE_AMOUNTS = {"year to month": "'1-6'", "day to second": "'1 12:30:00'", "second": "'1.5'"}


def signature(call: CallSite) -> Signature | None:
    """The types of a sum or a difference, where Hive has one for these operands."""
    left, right = call.types
    if TIMESTAMPLOCALTZ in call.types:
        return None
    if (left, right) == (DATE, INT) and call.settings.has(DATE_PLUS_INTEGER):
        return Signature(call.types, DATE)
    if call.name == "+" and left.is_interval and right.is_temporal:
        left, right = right, left
    if left.is_interval and left == right:
        return Signature(call.types, left)
    if left.is_temporal and right.is_interval:
        return Signature(call.types, left if right == INTERVAL_YEAR_MONTH else TIMESTAMP)
    if call.name == "-" and left.is_temporal and right.is_temporal:
        return Signature(call.types, INTERVAL_DAY_TIME)
    return None


def add(left: Column, right: Column, returns: DataType, context: Context) -> Column:
    if right.type.is_temporal:
        left, right = right, left
    return _add_interval(left, right, 1, returns, context)


def subtract(left: Column, right: Column, returns: DataType, context: Context) -> Column:
    return _add_interval(left, right, -1, returns, context)


def _add_interval(start: Column, step: Column, sign: int, returns: DataType, context: Context) -> Column:
    """Timestamps move as instants do, so that a day later is 24 hours later even where the clocks change."""
    valid, (calendar, zone, *_) = valid_in_all(start, step), time_rules(context.settings)
    if step.type == INT:
        return dates_of(days_of(start, calendar) + sign * step.values(), valid, calendar)
    if step.is_constant and len(step):
        step = step.slice(0, 1)
    if step.type != INTERVAL_YEAR_MONTH:
        one, other = _elapsed(start, context), _elapsed(step, context)
        if not step.type.is_interval:
            one, other = (each._replace(seconds=each.truncated_seconds) for each in (one, other))
        moved = Moments.carried(one.seconds + sign * other.seconds, one.nanos + sign * other.nanos, valid)
        return moved.instants_as(returns, zone, calendar)
    months = sign * step.values()
    if returns == INTERVAL_YEAR_MONTH:
        return Column.from_numpy(returns, start.values() + months, valid)
    instants = None if returns == DATE else _elapsed(start, context)
    days = days_of(start, calendar) if instants is None else instants.days
    later = partial(months_later, count=months, calendar=calendar)
    days = tabulated(later, days) if len(step) == 1 else later(days)
    if instants is None:
        return dates_of(days, valid, calendar)
    return instants._replace(valid=valid).on_days(days).instants_as(returns, zone, calendar)


def _elapsed(column: Column, context: Context) -> Moments:
    if column.type.is_interval:
        return Moments.counted_in(column)
    return Moments.instants_of(column, timestamp_zone(context.settings), calendar_of(context.settings))


def _interval(call: CallSite) -> Signature:
    call.require_count(2, 2)
    (unit, amount), units = call.arguments, {*_MONTHS_IN, *_SECONDS_IN, *_EXAMPLE_AMOUNTS}
    if unit.constant is None or unit.type != STRING or unit.constant.value not in units:
        raise call.wrong_type(0, f"a constant among {', '.join(sorted(units))}")
    if not (amount.type.is_text or amount.type.is_integral or amount.type.name == "decimal"):
        raise call.wrong_type(1, "a string or an integer")
    if amount.constant is not None and amount.constant.has_nulls:
        raise call.wrong_arguments("The amount of an interval cannot be a constant NULL")
    is_months = unit.constant.value.startswith(("year", "month"))
    is_count = amount.type.is_integral and " " not in unit.constant.value
    amount_type = BIGINT if is_count else PRIMITIVE_AS_TEXT.as_text_if_constant().type_at(call, 1)
    return Signature([STRING, amount_type], INTERVAL_YEAR_MONTH if is_months else INTERVAL_DAY_TIME)


@scalar(
    "internal_interval",
    _interval,
    usage="INTERVAL amount unit",
    example=("INTERVAL '90' MINUTE", "0 01:30:00.000000000"),
)
def interval(unit: Column, amount: Column, *, returns: DataType, context: Context) -> Column:
    """An interval of so many years, months, days, hours, minutes or seconds."""
    if not len(amount):
        return Column.of(returns, [])
    name, amount = unit.value, amount if amount.type == BIGINT else to_strings(amount)
    if " " in name:
        intervals = cast_quietly(amount, returns, context)
    elif name == "second":
        intervals = Column(returns, cast_quietly(amount, _SECONDS, context).array.cast(returns.arrow))
    else:
        intervals = _whole_units(name, cast_quietly(amount, BIGINT, context), returns)
    unread = np.flatnonzero(known(amount) & ~(known(intervals) & _is_valid_amount(name, amount, context)))
    if len(unread):
        raise ExecutionError(
            f"Invalid interval: '{amount.take(unread).value}' {name.upper()}",
            hint=f"Write it as INTERVAL {_EXAMPLE_AMOUNTS.get(name, '3')} {name.upper()}.",
        )
    return intervals


def _whole_units(name: str, counts: Column, returns: DataType) -> Column:
    if name in _MONTHS_IN:
        return Column.from_numpy(returns, (counts.values() * _MONTHS_IN[name]).astype(np.int32), counts.valid())
    return Moments(counts.values() * _SECONDS_IN[name], 0, counts.valid()).counted_as(returns)


def _is_valid_amount(name: str, amount: Column, context: Context) -> Mask:
    """Units are counted in Java's `int`, and only seconds may have a fraction."""
    if " " in name:
        return np.ones(len(amount), np.bool_)
    counts = cast_quietly(cast_quietly(amount, _SECONDS, context), INT, context)
    if amount.type == BIGINT:
        return known(counts)
    syntax = r"^\S+$" if name == "second" else r"^[+-]?\d+$"
    return known(counts) & Column(BOOLEAN, pc.match_substring_regex(amount.array, syntax)).values()
