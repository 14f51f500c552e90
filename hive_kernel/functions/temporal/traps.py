"""Notices about patterns and numbers that Hive accepts, and that seldom mean what was meant."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.casts.traps import YEAR_10000, units_a_second
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.row_sample import sample_rows, sample_texts
from hive_kernel.columns.times.calendar import SUNDAY, civil, tabulated, week_of_year
from hive_kernel.columns.times.guessing import reads_all
from hive_kernel.columns.times.moments import Moments
from hive_kernel.columns.times.pattern_fixes import fix_pattern, replace_letter
from hive_kernel.columns.times.patterns import compile_pattern, letters_of
from hive_kernel.context import Context

_AFTERNOON = re.compile(r"\d( ?)PM$", re.IGNORECASE)
_TWELVE_O_CLOCK = re.compile(r"(?<![:\d])12:\d\d")


def check_reading(pattern: str, text: Column, context: Context) -> bool:
    """Whether the pattern has a mistake. Its fix is offered only if it reads a sample of the text."""
    fixed, reasons = fix_pattern(pattern)
    texts = [value for value in sample_texts(text) if not value.isalpha()]
    if fixed is not None:
        letters = letters_of(compile_pattern(fixed))
        afternoon = next(filter(None, map(_AFTERNOON.search, texts)), None)
        if _lacks_week(letters):
            reasons += ("YYYY is the year of the week, and makes Java ignore the month and day",)
        if afternoon and letters.endswith(("H", "h", "m", "s", "S", "a")) and re.search("H|h(?!.*a)", letters):
            reasons += ("PM counts only with hh for the hour and a for AM or PM",)
            fixed = replace_letter(fixed, "H", "h") + ("" if "a" in letters else f"{afternoon[1]}a")
        elif _lacks_noon(letters) and (reasons or any(map(_TWELVE_O_CLOCK.search, texts))):
            reasons += ("hh is the hour from 1 to 12, and takes 12:00 for midnight",)
            fixed = replace_letter(fixed, "h", "H")
        fixed = replace_letter(fixed, "Y", "y") if _lacks_week(letters) else fixed
    if reasons:
        _report(pattern, reasons, fixed if fixed and reads_all(fixed, texts) else None, context)
    return bool(reasons)


def check_writing(pattern: str, moments: Moments, context: Context) -> None:
    """YYYY and hh are right for most times, so they get a notice only where they change one."""
    fixed, reasons = fix_pattern(pattern)
    if fixed is not None and "%" not in pattern:
        letters = letters_of(compile_pattern(fixed))
        if _lacks_week(letters) and tabulated(_is_in_next_years_week, _known(moments).days).any():
            reasons += ("YYYY is the year of the week, so the last days of December got the next year",)
        if _lacks_noon(letters):
            seconds = _known(moments).seconds
            hours = seconds[sample_rows(len(seconds))] // 3600 % 24
            if ((hours == 0) | (hours > 12)).any():
                reasons += ("hh is the hour from 1 to 12, and the hour from 0 to 23 is HH",)
            fixed = replace_letter(fixed, "h", "H")
        fixed = replace_letter(fixed, "Y", "y") if _lacks_week(letters) else fixed
    if reasons:
        _report(pattern, reasons, fixed, context)


def check_seconds(seconds: Numbers, context: Context) -> None:
    if (most := int(seconds.max(initial=0))) >= YEAR_10000:
        name, count = units_a_second(most)
        text = f"from_unixtime takes seconds, and these look like {name}: they give years past 9999."
        context.notify(text, f"from_unixtime(... DIV {count})", topic="from_unixtime")


def _known(moments: Moments) -> Moments:
    return moments if moments.valid is None else Moments(moments.seconds[np.flatnonzero(moments.valid)])


def _lacks_week(letters: str) -> bool:
    return "Y" in letters and "w" not in letters


def _lacks_noon(letters: str) -> bool:
    return "h" in letters and "a" not in letters


def _is_in_next_years_week(days: Numbers) -> Numbers:
    differs: Numbers = week_of_year(days, SUNDAY, 1)[0] != civil(days).year
    return differs


def _report(pattern: str, reasons: Sequence[str], fixed: str | None, context: Context) -> None:
    context.notify(f"In {pattern!r}, {'; '.join(reasons)}.", fixed and repr(fixed), topic=f"pattern {pattern}")
