"""Parsing times by a SimpleDateFormat pattern, as leniently as Java does.

Month 13 is next January, blanks before a field are skipped, and whatever follows the last field is ignored.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.java.times.calendar import (
    DAY_NAMES,
    HYBRID,
    MONTH_NAMES,
    SUNDAY,
    Calendar,
    day_number,
    weekday,
)
from hive_kernel.compute.java.times.moments import MILLISECOND, Moments
from hive_kernel.compute.java.times.parsing import (
    ZERO,
    Cursor,
    Grid,
    OnRollover,
    captured,
    check_rollover,
    completed,
    integers,
    seconds_of,
)
from hive_kernel.compute.java.times.patterns import ZONE_LETTERS, Pattern, PatternField
from hive_kernel.compute.java.times.zones import DAY, Zone, zone_offset, zone_regex

# The numbers read for each pattern letter, in the order that the pattern gives them.
Fields = dict[str, Numbers]
_Found = tuple[Fields, Mask]  # and the rows that have them

_NAMES = {"M": MONTH_NAMES, "L": MONTH_NAMES, "E": DAY_NAMES, "a": ["AM", "PM"], "G": ["BC", "AD"]}
_SYNONYMS = {"L": "M", "E": "u", "z": "Z", "X": "Z"}
_YEARS_BACK = 80


def read_by_pattern(
    text: Column,
    pattern: Pattern,
    zone: Zone | None = None,
    on_rollover: OnRollover | None = None,
    calendar: Calendar = HYBRID,
) -> Moments:
    """Instants, where a `zone` is given for text that names none; otherwise times on the wall clock.

    As in `read_timestamps`, two fast parsers come before the general one, which is five times slower.
    """
    if not any(isinstance(part, PatternField) for part in pattern):
        prefix = "".join(part for part in pattern if isinstance(part, str))
        fits = pc.starts_with(text.array, prefix).fill_null(False).to_numpy(zero_copy_only=False)
        return _to_moments({}, fits & bool(prefix), zone, calendar)

    def read(rows: Column, *readers: Callable[[Column, Pattern], _Found | None]) -> Moments:
        if not readers:
            return _read_by_regex(rows, pattern, zone, on_rollover, calendar)
        if (found := readers[0](rows, pattern)) is None:
            return read(rows, *readers[1:])
        check_rollover(rows, *found, on_rollover)
        return completed(_to_moments(*found, zone, calendar), rows, lambda rest: read(rest, *readers[1:]))

    return read(text, _read_fixed, _read_unpadded)


def _read_fixed(text: Column, pattern: Pattern) -> _Found | None:
    """The rows in which each field is as wide as it is usually written."""
    widths = [len(part.encode()) if isinstance(part, str) else _usual_width(part) for part in pattern]
    if not all(widths):
        return None
    grid, start = Grid(text, sum(widths) + 1), 0
    numbers: list[Numbers] = []
    fits = grid.places[-1] - ZERO > 9
    for part, width in zip(pattern, widths, strict=True):
        found, is_there = _read_part(grid, part, start, width)
        numbers, fits, start = numbers + found, fits & is_there, start + width
    return _found(pattern, numbers, fits)


def _read_unpadded(text: Column, pattern: Pattern) -> _Found | None:
    """The rows that are only short numbers and what the pattern puts between them."""
    layout: list[int | bytes] = []
    for part in pattern:
        if isinstance(part, str):
            layout.append(part.encode())
        elif part.is_number and (part.letter not in "yY" or part.width > 2):
            layout.append(4 if part.letter in "yYDS" else 2)
        else:
            return None
    cursor = Cursor(text)
    numbers = cursor.read(layout)
    for field, number in zip((part for part in pattern if isinstance(part, PatternField)), numbers, strict=True):
        if field.letter == "y":  # The general parser handles a short year.
            cursor.fits &= number > 99
    return _found(pattern, numbers, cursor.fits)


def _found(pattern: Pattern, numbers: Sequence[Numbers], fits: Mask) -> _Found | None:
    if not fits.any():
        return None
    if not fits.all():  # so that rows that did not parse do not widen the range of days
        numbers = [np.where(fits, number, number[fits.argmax()]) for number in numbers]
    fields = [part for part in pattern if isinstance(part, PatternField)]
    return _by_letter(fields, numbers, [True] * len(fields)), fits


def _usual_width(field: PatternField) -> int:
    """Zero for a field that has none."""
    if field.is_number:
        return field.width if 2 <= field.width <= 4 else 0
    if field.letter in ZONE_LETTERS:
        return {("Z", 1): 5, ("X", 2): 5, ("X", 3): 6}.get((field.letter, field.width), 0)
    return len(_NAMES[field.letter][0][:3]) if field.width <= 3 else 0


def _read_part(grid: Grid, part: PatternField | str, start: int, width: int) -> tuple[list[Numbers], Mask]:
    if isinstance(part, str) or part.is_number:
        return grid.read([part.encode() if isinstance(part, str) else width], start)
    if part.letter not in ZONE_LETTERS:
        number = grid.choice([name[:3] for name in _NAMES[part.letter]], start)
        return [number], number > 0
    sign, ((hours, minutes), fits) = grid.choice("-+", start), grid.read([2, b":"[: width - 5], 2], start + 1)
    offsets = (2 * sign - 3) * seconds_of(hours, minutes, np.zeros_like(hours))
    return [offsets], fits & (sign > 0) & (hours < 24) & (minutes < 60)


def _read_by_regex(
    text: Column,
    pattern: Pattern,
    zone: Zone | None,
    on_rollover: OnRollover | None = None,
    calendar: Calendar = HYBRID,
) -> Moments:
    fields = [part for part in pattern if isinstance(part, PatternField)]
    groups, fits = captured(text, _regex(pattern))
    texts = list(groups.values())
    numbers = [_number(field, found, zone) for field, found in zip(fields, texts, strict=True)]
    lengths = [pc.binary_length(found).fill_null(0).to_numpy() for found in texts]
    adjacent = (_is_adjacent(pattern, place) for place, part in enumerate(pattern) if isinstance(part, PatternField))
    for field, is_adjacent, length, following in zip(fields, adjacent, lengths, texts[1:], strict=False):
        if is_adjacent:  # Java never gives digits back to the next field, as a regular expression does
            is_digit = pc.ascii_is_decimal(pc.utf8_slice_codeunits(following, 0, 1)).fill_null(False)
            fits &= (length == field.width) | ~is_digit.to_numpy(zero_copy_only=False)
    has_two_digits = [(length == 2) & (number >= 0) for length, number in zip(lengths, numbers, strict=True)]
    by_letter = _by_letter(fields, numbers, has_two_digits)
    check_rollover(text, by_letter, fits, on_rollover)
    for field, length in zip(fields, lengths, strict=True):
        # '15-01-24' is read as a day in the year 15.
        if on_rollover and field.letter == "y" and field.width > 2 and (short := fits & (length <= 2)).any():
            on_rollover(text.take(np.flatnonzero(short)))
    return _to_moments(by_letter, fits, zone, calendar)


def _is_adjacent(pattern: Pattern, place: int) -> bool:
    """Whether a number runs straight into another, so that only its width says where it ends."""
    pair = pattern[place : place + 2]
    return len(pair) == 2 and all(isinstance(part, PatternField) and part.is_number for part in pair)


@lru_cache(maxsize=256)
def _regex(pattern: Pattern) -> str:
    segments = ["^"]
    for place, part in enumerate(pattern):
        if isinstance(part, str):
            segments.append("".join(rf"\x{{{ord(character):x}}}" for character in part))
            continue
        blanks = r"[ \t]*"
        if part.letter in ZONE_LETTERS:
            body = zone_regex(part)
        elif not part.is_number:
            body = "(?i:" + "|".join(f"{name}|{name[:3]}" for name in _NAMES[part.letter]) + ")"
        elif _is_adjacent(pattern, place):
            blanks, width = "", min(part.width, 18)  # a blank uses up one of its places
            body = rf"\d{{1,{width}}}" + (rf"|[- \t]\d{{1,{width - 1}}}" if width > 1 else "")
        else:
            body = r"-?\d{1,18}"
        segments.append(rf"{blanks}(?P<f{place}>{body})")
    return "".join(segments)


def _number(field: PatternField, found: pa.Array, zone: Zone | None) -> Numbers:
    if field.is_number:
        return integers(found).astype(np.int32).astype(np.int64)
    distinct = found.fill_null("").dictionary_encode()
    words = distinct.dictionary.to_pylist()
    if field.letter in ZONE_LETTERS:
        assert zone is not None
        numbers = [zone_offset(word, zone) for word in words]
    else:
        places = {name[:3].upper(): place for place, name in enumerate(_NAMES[field.letter], 1)}
        numbers = [places.get(word[:3].upper(), 1) for word in words]
    return np.asarray(np.array(numbers, np.int64).take(distinct.indices.to_numpy()))


def _by_letter(
    fields: Sequence[PatternField], numbers: Sequence[Numbers], have_two_digits: Sequence[Mask | bool]
) -> Fields:
    """A letter that comes twice keeps its last value. A two-digit year is put in the century around today."""
    found: Fields = {}
    for field, number, has_two_digits in zip(fields, numbers, have_two_digits, strict=True):
        if field.letter in "yY" and field.width <= 2:
            first_year = time.gmtime().tm_year - _YEARS_BACK
            number = np.where(has_two_digits, first_year + (number - first_year) % 100, number)
        letter = _SYNONYMS.get(field.letter, field.letter)
        found.pop(letter, None)
        found[letter] = number
    return found


def _to_moments(fields: Fields, fits: Mask, zone: Zone | None, calendar: Calendar) -> Moments:
    zero = np.zeros(len(fits), np.int16)
    seconds = _days(fields, zero, calendar) * DAY
    if fields.keys() & set("HkKhams"):
        seconds += seconds_of(_hours(fields, zero), fields.get("m", zero), fields.get("s", zero))
    nanos = fields["S"] * np.int64(MILLISECOND) if "S" in fields else 0
    moments = Moments.carried(seconds, nanos, fits) if "S" in fields else Moments(seconds, 0, fits)
    if "Z" in fields:
        return moments._replace(seconds=moments.seconds - fields["Z"])
    return moments if zone is None else moments.as_instants(zone)


def _hours(fields: Fields, zero: Numbers) -> Numbers:
    clock = _last_of(fields, "HkKh") or "K"
    hours = fields.get(clock, zero)
    if clock in "kh":
        hours = np.where(hours == (24 if clock == "k" else 12), 0, hours)
    return np.asarray(hours + 12 * (fields["a"] - 1)) if clock in "Kh" and "a" in fields else hours


def _days(fields: Fields, zero: Numbers, calendar: Calendar) -> Numbers:
    """Of the ways in which the fields name a day, Java takes the one that was completed last."""
    year_letter = _last_of(fields, "yY")
    year = fields[year_letter] if year_letter else zero + 1970
    if "G" in fields:
        year = np.where(fields["G"] == 1, 1 - year, year)
    january = year * np.int32(12)
    month = january + (fields["M"] - 1) if "M" in fields else january
    way = "w" if year_letter == "Y" else _last_of(fields, "dDwWF" if "u" in fields else "dD")
    way = way or _last_of(fields, "wWF") or ("F" if "u" in fields else "d")
    if way in "dD":
        return day_number(month if way == "d" else january, fields.get(way, 1), calendar)
    first, number = day_number(january if way == "w" else month, 1, calendar), fields.get("u", zero + 7)
    if year_letter == "Y":  # only with a week's year does a weekday out of range run into other weeks
        since_sunday = number % 7 + (number - 1) // 7 * 7
    else:
        since_sunday = np.where((number >= 1) & (number <= 7), number, number - 1) % 7
    into_week = since_sunday - weekday(first, SUNDAY)
    days: Numbers = first + (into_week % 7 if way == "F" else into_week) + 7 * (fields.get(way, 1) - 1)
    return days


def _last_of(fields: Fields, letters: str) -> str | None:
    return next((letter for letter in reversed(fields) if letter in letters), None)
