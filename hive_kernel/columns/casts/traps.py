"""Notices about conversions that give a value, as in Hive, but seldom the one that was meant."""

from __future__ import annotations

from decimal import Decimal

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.row_sample import sample_of, sample_texts
from hive_kernel.columns.times.guessing import order_caution, seconds_conversion, time_conversion
from hive_kernel.columns.times.parsing import OnRollover
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, DataType

YEAR_10000 = 253_402_300_800
LONGEST_EXAMPLE = 40
# From here on, a DOUBLE cannot hold every integer.
LEAST_INEXACT = 2**53
_USUAL_UNIX_TIMES = range(315_532_800, 4_102_444_800)  # 1980 to 2100


def rollover_reporter(text: Column, target: DataType, context: Context, pattern: str = "yyyy-MM-dd") -> OnRollover:
    """Reports dates of `text` that do not exist. The fix gives a DATE, a TIMESTAMP, or a BIGINT of Unix time."""

    def report(rolled: Column) -> None:
        examples = sample_texts(rolled)
        texts = {*examples, *sample_texts(text)}
        fix = seconds_conversion(texts) if target == BIGINT else time_conversion(texts, target)
        context.notify(
            f"{examples[0][:LONGEST_EXAMPLE]!r} does not exist when read as {pattern}, "
            f"and Hive makes another date of it in place of NULL.{order_caution(texts)}",
            fix,
            topic=f"rollover {pattern}",
        )

    return report


def check_time_unit(numbers: Column, context: Context) -> None:
    """For a cast to TIMESTAMP, which takes an integer for milliseconds and any other number for seconds."""
    values = [value for value in sample_of(numbers).to_list() if value]
    if not values:
        return
    if numbers.type.is_integral and not context.settings.flag("hive.int.timestamp.conversion.in.seconds"):
        if all(value in _USUAL_UNIX_TIMES for value in values):
            text = f"An integer becomes a TIMESTAMP as milliseconds, so {values[0]} falls in 1970. For seconds write:"
            context.notify(text, "cast(... AS BIGINT) * 1000", topic="time unit")
    elif all(YEAR_10000 <= value < 2**63 for value in values):
        name, count = units_a_second(int(max(values)))
        text = f"A {numbers.type.name.upper()} becomes a TIMESTAMP as seconds, and these look like {name}."
        context.notify(text, f"cast(... AS DECIMAL(19,0)) / {count}", topic="time unit")


def units_a_second(count: int) -> tuple[str, int]:
    """The unit in which so great a count since 1970 is a time before the year 10000."""
    units = {"milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
    return next(unit for unit in units.items() if count // unit[1] < YEAR_10000)


def check_compared_digits(exact: Column, doubles: Column, context: Context) -> None:
    """For one side of a comparison of a string with an exact number, which Hive makes in DOUBLE."""
    values = doubles.values()
    if np.fmin.reduce(values, initial=0) > -LEAST_INEXACT and np.fmax.reduce(values, initial=0) < LEAST_INEXACT:
        return
    rows = np.flatnonzero(np.abs(values) >= LEAST_INEXACT)
    for value, double in zip(*(sample_of(each.take(rows)).to_list() for each in (exact, doubles)), strict=True):
        digits = str(value).strip().partition(".")[0]
        if double is not None and digits.removeprefix("-").isdecimal() and Decimal(digits) != Decimal(double):
            context.notify(
                f"A string and a number are compared as DOUBLEs, which lose the last digits of "
                f"{digits[:LONGEST_EXAMPLE]}, so different values can match. Convert the string:",
                "cast(... AS DECIMAL(38,0))" if len(digits) <= 38 else None,
                topic="compared as doubles",
            )
            return
