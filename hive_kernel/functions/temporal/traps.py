"""Notices about patterns and numbers that Hive accepts, and that seldom mean what was meant."""

from __future__ import annotations

import re

from hive_kernel.columns.column import Numbers
from hive_kernel.columns.times.calendar import SUNDAY, civil, tabulated, week_of_year
from hive_kernel.columns.times.moments import Moments
from hive_kernel.columns.times.patterns import compile_pattern, letters_of
from hive_kernel.context import Context

_YEAR_10000 = 253_402_300_800


def check_letters(pattern: str, context: Context) -> None:
    """Letters in the wrong case, which are other fields."""
    letters = letters_of(compile_pattern(pattern))
    if "m" in letters and not set(letters) & set("MLHhKks") and set(letters) & set("yYdD"):
        _suggest("mm is the minute; the month is MM.", pattern, "m", context)
    elif re.search("[HhKk]Ms?$", letters) and "m" not in letters:
        fix = re.sub("M+(?=[^M]*$)", "mm", pattern)
        context.notify(f"In {pattern!r}, MM is the month; the minute is mm.", repr(fix))
    elif "D" in letters and "d" not in letters and "M" in letters:
        _suggest("DD is the day of the year; the day of the month is dd.", pattern, "D", context)


def check_reading(pattern: str, context: Context) -> None:
    check_letters(pattern, context)
    if _lacks_week(pattern):
        _suggest("YYYY is the year of the week, and makes Java ignore the month and day.", pattern, "Y", context)


def check_writing(pattern: str, moments: Moments, context: Context) -> None:
    check_letters(pattern, context)
    if _lacks_week(pattern):
        differs = tabulated(_is_in_next_years_week, moments.days)
        if (differs if moments.valid is None else differs & moments.valid).any():
            text = "YYYY is the year of the week, so the last days of December got the next year."
            _suggest(text, pattern, "Y", context)


def check_seconds(seconds: Numbers, context: Context) -> None:
    if seconds.max(initial=0) >= _YEAR_10000:
        text = "from_unixtime takes seconds, and these look like milliseconds: they give years past 9999."
        context.notify(text, "from_unixtime(... DIV 1000)")


def _lacks_week(pattern: str) -> bool:
    letters = letters_of(compile_pattern(pattern))
    return "Y" in letters and "w" not in letters


def _is_in_next_years_week(days: Numbers) -> Numbers:
    differs: Numbers = week_of_year(days, SUNDAY, 1)[0] != civil(days).year
    return differs


def _suggest(text: str, pattern: str, letter: str, context: Context) -> None:
    context.notify(f"In {pattern!r}, {text}", repr(pattern.replace(letter, letter.swapcase())))
