"""Dates, timestamps and intervals: Java's calendar, time zones, and reading and printing them."""

from hive_kernel.compute.java.times.formatting import print_temporal
from hive_kernel.compute.java.times.moments import date_of, midnight_of, to_instant, to_wall_clock
from hive_kernel.compute.java.times.parsing import parse_dates, parse_intervals

__all__ = ["date_of", "midnight_of", "parse_dates", "parse_intervals", "print_temporal", "to_instant", "to_wall_clock"]
