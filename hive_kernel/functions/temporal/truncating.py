"""Cutting times back to the start of a unit. `trunc` takes a number as well."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.times.calendar import period_start, tabulated, weekday
from hive_kernel.columns.times.moments import Moments, whole_units
from hive_kernel.columns.times.zones import DAY
from hive_kernel.context import Context
from hive_kernel.datatypes import INT, STRING, TIMESTAMP, VOID, DataType, DecimalType
from hive_kernel.functions.java_values import to_strings
from hive_kernel.functions.mathematics.truncating import cut_decimal_type, cut_number
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import TEXT, TIME, method
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.functions.temporal.days import moved_as_text

_MONTHS_LONG = {"MONTH": 1, "MON": 1, "MM": 1, "QUARTER": 3, "Q": 3, "YEAR": 12, "YYYY": 12, "YY": 12}


def _trunc(call: CallSite) -> Signature:
    call.require_count(1, 2, 10014)
    value, *rest = call.types
    if not value.is_numeric:
        if rest in ([], [VOID]):
            raise call.wrong_arguments("trunc takes a date and a unit, as in trunc(day, 'MM'), or a number")
        return method(TIME, TEXT)(call)
    if rest:
        _require_places(call)
    returns = cut_decimal_type(call) if isinstance(value, DecimalType) else value
    return Signature([value, *(INT for _ in rest)], returns)


def _require_places(call: CallSite) -> None:
    """A constant need only be spelled as an int, as the DECIMAL 2.0 is."""
    type_, constant = call.types[1], call.arguments[1].constant
    if type_.is_numeric and constant is None:
        if not type_.is_integral:
            raise call.wrong_type(1, "an integer")
        return
    spelled = to_strings(constant).value or "" if type_.is_numeric and constant is not None else ""
    if not (spelled.removeprefix("-").isdecimal() and -(2**31) <= int(spelled) < 2**31):
        raise call.wrong_arguments(f"trunc takes an integer after a number, not {spelled or type_}")


@scalar(
    "trunc",
    _trunc,
    usage="trunc(date, unit) or trunc(number, [places])",
    example=("trunc('2024-03-15', 'MM')", "2024-03-01"),
)
def trunc(value: Column, unit: Column | None = None, *, returns: DataType, context: Context) -> Column:
    """The first day of the date's month ('MM'), quarter ('Q') or year ('YY'); or a number cut short."""

    def first_days(dates: Column, name: str) -> Column:
        if name not in _MONTHS_LONG:
            text = f"trunc gives NULL for the unit {name[:20]!r}: it knows 'MM', 'Q' and 'YY', in capitals."
            context.notify(text, topic="trunc")
            return Column.constant(STRING, None, len(dates))
        return moved_as_text(partial(period_start, months_long=_MONTHS_LONG[name]), dates, context)

    if returns == STRING:
        assert unit is not None
        return per_setting(first_days, STRING, value, unit)
    # Hive passes over NULL places, which leaves 0 unless a row before has set them.
    places = Column.constant(INT, 0, len(value)) if unit is None else unit
    if places.has_nulls:
        places = Column(INT, places.array.fill_null(0))
    return per_setting(partial(cut_number, returns=returns), returns, value, places)


def _timestamp(call: CallSite) -> Signature:
    if call.types not in ([TIMESTAMP], [VOID]):
        error = call.wrong_arguments()
        error.hint = "It takes a timestamp: write cast(... AS TIMESTAMP)."
        raise error
    return Signature([TIMESTAMP], TIMESTAMP)


def _declare_floor(unit: str, seconds_long: int, first_day: Callable[[Numbers], Numbers] | None, gives: str) -> None:
    def floor(timestamp: Column, *, context: Context) -> Column:
        counts = whole_units(timestamp, seconds_long)
        counts = counts if first_day is None else tabulated(first_day, counts)
        floors = Moments(counts * seconds_long, 0, timestamp.valid())
        return (floors.existing(context.zone) if seconds_long == DAY else floors).timestamps()

    floor.__doc__ = f"The start of the timestamp's {unit}, also written FLOOR(timestamp TO {unit.upper()})."
    scalar(f"floor_{unit}", _timestamp, example=(f"floor_{unit}(TIMESTAMP '2024-05-15 17:45:30.5')", gives))(floor)


_declare_floor("second", 1, None, "2024-05-15 17:45:30")
_declare_floor("minute", 60, None, "2024-05-15 17:45:00")
_declare_floor("hour", 3600, None, "2024-05-15 17:00:00")
_declare_floor("day", DAY, None, "2024-05-15 00:00:00")
_declare_floor("week", DAY, lambda days: days - weekday(days), "2024-05-13 00:00:00")
_declare_floor("month", DAY, partial(period_start, months_long=1), "2024-05-01 00:00:00")
_declare_floor("quarter", DAY, partial(period_start, months_long=3), "2024-04-01 00:00:00")
_declare_floor("year", DAY, partial(period_start, months_long=12), "2024-01-01 00:00:00")
