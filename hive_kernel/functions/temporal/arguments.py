"""What the date functions take, and how each reads a string: Hive has a strict way and a lenient one."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hive_kernel.columns.casts.losses import report_losses
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.times.lenient import read_by_pattern
from hive_kernel.columns.times.moments import Moments, dates_of, days_of
from hive_kernel.columns.times.parsing import completed, read_timestamps
from hive_kernel.columns.times.printing import DATE_PATTERN
from hive_kernel.context import Context
from hive_kernel.datatypes import INT, SMALLINT, STRING, TINYINT, VOID, DataType
from hive_kernel.functions.signatures import CallSite, Signature, Typing

# Given an argument's type, the type that it is cast to; None where it will not do.
Parameter = Callable[[DataType], DataType | None]


def time(type_: DataType) -> DataType | None:
    """a string, a date or a timestamp"""
    return type_ if type_.is_temporal else STRING if type_.is_text else None


def time_or_null(type_: DataType) -> DataType | None:
    """a string, a date or a timestamp"""
    return STRING if type_ == VOID else time(type_)


def count(type_: DataType) -> DataType | None:
    """an INT or a smaller integer"""
    return INT if type_ in (TINYINT, SMALLINT, INT) else None


def word(type_: DataType) -> DataType | None:
    """a string"""
    return STRING if type_.is_text or type_ == VOID else None


def taking(parameters: Sequence[Parameter], returns: DataType, code: int = 10016) -> Typing:
    """Typing by rules whose docstrings say what they want. Hive's older functions refuse with 10014."""

    def resolve(call: CallSite) -> Signature:
        call.require_count(len(parameters), len(parameters))
        if call.name in ("date_add", "date_sub"):  # These look for a nested type in either argument first.
            for position in (at for at, type_ in enumerate(call.types) if not type_.is_primitive):
                accepted(call, position, parameters[position], code)
        return Signature([accepted(call, *each, code) for each in enumerate(parameters)], returns)

    return resolve


def accepted(call: CallSite, position: int, parameter: Parameter, code: int) -> DataType:
    given = call.arguments[position].type
    if (type_ := parameter(given)) is None:
        error = call.wrong_type(position, parameter.__doc__ or "")
        if code != error.code and (given.is_primitive or not call.name.startswith("date")):
            error = call.wrong_arguments(error.message.partition(": ")[2])
        if parameter is count:
            error.hint = "Write cast(... AS INT)."
        elif given.is_integral and parameter is not word:
            error.hint = "from_unixtime(seconds) reads a number as a time."
        raise error
    return type_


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
