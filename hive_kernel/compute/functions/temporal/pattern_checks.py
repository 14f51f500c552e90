"""Notices on date patterns that do not mean what they seem to."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.mapping import sample_rows, sample_texts
from hive_kernel.compute.java.times.calendar import SUNDAY, civil, tabulated, week_of_year
from hive_kernel.compute.java.times.moments import BILLION, Moments
from hive_kernel.compute.java.times.pattern_inference import reads_all
from hive_kernel.compute.java.times.patterns import PatternField, fix_pattern, letters_of, replace_letter, split_pattern
from hive_kernel.compute.java.times.rules import FORMATTER, has_strict_patterns
from hive_kernel.compute.java.times.zones import DAY
from hive_kernel.core.context import Context

_AFTERNOON = re.compile(r"\d( ?)PM$", re.IGNORECASE)
_TWELVE_O_CLOCK = re.compile(r"(?<![:\d])12:\d\d")

_YEARS_AHEAD = 20  # beyond which SimpleDateFormat takes two digits for the century before


def check_parse_pattern(pattern: str, text: Column, context: Context) -> bool:
    """Whether the pattern has a mistake. Its fix is offered only if it reads a sample of the text."""
    fixed, reasons = fix_pattern(pattern)
    is_strict = has_strict_patterns(context.settings)
    texts = [value for value in sample_texts(text) if not value.isalpha()]
    if fixed is not None:
        letters = letters_of(split_pattern(fixed))
        afternoon = next(filter(None, map(_AFTERNOON.search, texts)), None)
        if _lacks_week(letters):
            reasons += ("YYYY is the year of the week, and makes Java ignore the month and day",)
        if afternoon and letters.endswith(("H", "h", "m", "s", "S", "a")) and re.search("H|h(?!.*a)", letters):
            reasons += ("PM counts only with hh for the hour and a for AM or PM",)
            fixed = replace_letter(fixed, "H", "h") + ("" if "a" in letters else f"{afternoon[1]}a")
        elif _lacks_noon(letters) and is_strict:
            reasons += ("hh without a for AM or PM settles no hour, so the time is dropped",)
            fixed = replace_letter(fixed, "h", "H")
        elif _lacks_noon(letters) and (reasons or any(map(_TWELVE_O_CLOCK.search, texts))):
            reasons += ("hh is the hour from 1 to 12, and takes 12:00 for midnight",)
            fixed = replace_letter(fixed, "h", "H")
        fixed = replace_letter(fixed, "Y", "y") if _lacks_week(letters) else fixed
    if reasons:
        _report(pattern, reasons, fixed if fixed and reads_all(fixed, texts, strict=is_strict) else None, context)
    return bool(reasons)


def check_format_pattern(pattern: str, moments: Moments, context: Context) -> None:
    """YYYY and hh are right for most times, so they get a notice only where they change one."""
    fixed, reasons = fix_pattern(pattern)
    if fixed is not None and "%" not in pattern:
        letters = letters_of(split_pattern(fixed))
        if _lacks_week(letters) and tabulated(_is_in_next_years_week, _known(moments).days).any():
            reasons += ("YYYY is the year of the week, so the last days of December got the next year",)
        if _lacks_noon(letters):
            seconds = _known(moments).seconds
            hours = seconds[sample_rows(len(seconds))] // 3600 % 24
            if ((hours == 0) | (hours > 12)).any():
                reasons += ("hh is the hour from 1 to 12, and the hour from 0 to 23 is HH",)
            fixed = replace_letter(fixed, "h", "H")
        fixed = replace_letter(fixed, "Y", "y") if _lacks_week(letters) else fixed
        if (
            has_strict_patterns(context.settings)
            and PatternField("u", 1) in split_pattern(fixed)
            and not set(letters) & set("MD")
        ):
            reasons += ("u is the year here, and the day of the week only in older Hives; e counts from Sunday",)
            fixed = replace_letter(fixed, "u", "e")
    if reasons:
        _report(pattern, reasons, fixed, context)


def check_strict_reading(pattern: str, instants: Moments, context: Context) -> None:
    """For text that was read by a DateTimeFormatter pattern."""
    parts = split_pattern(pattern)
    if set(letters_of(parts)) & set("XxZO"):
        notice = f"With {pattern!r}, Hive reads the offset, but takes the time for a local one. To use it, first run:"
        context.notify(notice, f"SET {FORMATTER}=SIMPLE;", topic="offset")
    if PatternField("y", 2) in parts:
        seconds = _known(instants).seconds
        latest = seconds[sample_rows(len(seconds))].max(initial=0)
        if latest > context.started_ns // BILLION + _YEARS_AHEAD * 365 * DAY:
            year = civil(np.array([latest // DAY])).year[0]
            notice = f"In {pattern!r}, yy counts from 2000, so {year % 100} is {year}. For {year - 100}, first run:"
            context.notify(notice, f"SET {FORMATTER}=SIMPLE;", topic="century")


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
