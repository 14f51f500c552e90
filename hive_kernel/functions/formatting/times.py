"""The `%t` conversions of `printf`, most of which a SimpleDateFormat pattern can spell."""

from __future__ import annotations

from datetime import tzinfo

import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.printing import printed
from hive_kernel.columns.times.calendar import civil
from hive_kernel.columns.times.formatting import format_moments, padded, text_of
from hive_kernel.columns.times.moments import MILLISECOND, Moments
from hive_kernel.columns.times.patterns import compile_pattern
from hive_kernel.datatypes import BIGINT, STRING, TIMESTAMP

_PATTERNS = {
    "H": "HH",
    "I": "hh",
    "k": "H",
    "l": "h",
    "M": "mm",
    "S": "ss",
    "L": "SSS",
    "N": "SSS'000000'",
    "p": "a",
    "B": "MMMM",
    "b": "MMM",
    "h": "MMM",
    "m": "MM",
    "A": "EEEE",
    "a": "EEE",
    "j": "DDD",
    "d": "dd",
    "e": "d",
    "Y": "yyyy",
    "y": "yy",
    "z": "Z",
    "Z": "z",
    "R": "HH:mm",
    "T": "HH:mm:ss",
    "r": "hh:mm:ss a",
    "D": "MM/dd/yy",
    "F": "yyyy-MM-dd",
    "c": "EEE MMM dd HH:mm:ss z yyyy",
}
TIME_PARTS = frozenset([*_PATTERNS, "C", "Q", "s"])


def time_part(times: Column, letter: str, zone: tzinfo) -> Column:
    """What `%t` and this letter give for timestamps, or for milliseconds since 1970."""
    if times.type == TIMESTAMP:
        instants = Moments.instants_of(times, zone)
    else:
        instants = Moments(times.values() // 1000, times.values() % 1000 * MILLISECOND, times.valid())
    if letter in "Qs":
        counts = instants.milliseconds if letter == "Q" else instants.truncated_seconds
        return printed(Column.from_numpy(BIGINT, counts, instants.valid))
    walls = instants.on_wall(zone)
    if letter == "C":
        return text_of([padded(civil(walls.days).year_of_era // 100, 2)], len(times), walls.valid)
    text = format_moments(walls, compile_pattern(_PATTERNS[letter]), zone, instants.seconds)
    return Column(STRING, pc.ascii_lower(text.array)) if letter == "p" else text
