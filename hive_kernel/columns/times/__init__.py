"""Dates, timestamps and intervals: Java's calendar, time zones, and reading and printing them."""

from hive_kernel.columns.times.moments import date_of, midnight_of, to_instant, to_wall_clock
from hive_kernel.columns.times.parsing import parse_dates, parse_intervals, parse_timestamps
from hive_kernel.columns.times.printing import print_temporal

__all__ = [
    "date_of",
    "midnight_of",
    "parse_dates",
    "parse_intervals",
    "parse_timestamps",
    "print_temporal",
    "to_instant",
    "to_wall_clock",
]
