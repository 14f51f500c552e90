"""The patterns of java.time's DateTimeFormatter, and parsing by them. Text must fit exactly, and name a whole date."""

from __future__ import annotations

from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers, known
from hive_kernel.compute.columns.mapping import per_option
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.java.times.calendar import (
    DAY_NAMES,
    MONTH_NAMES,
    PROLEPTIC,
    SUNDAY,
    civil,
    day_number,
    month_length,
    weekday,
)
from hive_kernel.compute.java.times.formatting import date_field, names_of
from hive_kernel.compute.java.times.moments import BILLION, Moments
from hive_kernel.compute.java.times.parsing import OnRollover, captured, check_rollover, completed, integers, seconds_of
from hive_kernel.compute.java.times.patterns import (
    DATE_LETTERS,
    ZONE_LETTERS,
    Pattern,
    PatternField,
    hint_for_letter,
    split_pattern,
)
from hive_kernel.compute.java.times.zones import DAY, Zone, ZoneId, zone_named
from hive_kernel.core.datatypes import BIGINT, STRING
from hive_kernel.core.errors import ExecutionError, UnsupportedError

_MAX_WIDTHS = {
    **dict.fromkeys("aFW", 1),
    **dict.fromkeys("dHhKkmswV", 2),
    "D": 3,
    **dict.fromkeys("zO", 4),
    **dict.fromkeys("GMLQqEecXxZ", 5),
    "S": 9,
    **dict.fromkeys("uyYAnN", 19),
}
# Where a letter means another field than it does to SimpleDateFormat, or the same as another letter.
_FIELD_LETTERS = {"u": "o", "L": "M", "q": "Q", "c": "e", "F": "C", "S": "f"}
_QUARTERS = ("", "1st quarter", "2nd quarter", "3rd quarter", "4th quarter")
_NAMES = {
    PatternField("G", 4): ("Before Christ", "Anno Domini"),
    PatternField("G", 5): ("B", "A"),
    PatternField("M", 5): ("", *(name[0] for name in MONTH_NAMES)),
    PatternField("E", 5): ("", *(name[0] for name in DAY_NAMES)),
    PatternField("Q", 3): ("", "Q1", "Q2", "Q3", "Q4"),
    PatternField("Q", 4): _QUARTERS,
    PatternField("Q", 5): ("", "1", "2", "3", "4"),
}
_SYNONYMS = {PatternField("Z", 4): PatternField("O", 4), PatternField("Z", 5): PatternField("X", 3)}
_OPENING, _CLOSING = PatternField("[", 1), PatternField("]", 1)
_MAX_OPTIONAL_SECTIONS = 8
_RANGES = {"M": (1, 12), "d": (1, 31), "H": (0, 24), "k": (1, 24), "h": (0, 12), "K": (0, 11)}
_RANGES |= {"m": (0, 59), "s": (0, 59), "y": (1, 999_999_999), "o": (-999_999_999, 999_999_999)}
_ZONE_NAME = r"[A-Za-z][\w/+:-]*|[+-]\d\d:\d\d"

Fields = dict[str, Numbers]


@lru_cache(maxsize=256)
def compile_strict(pattern: str) -> tuple[Pattern, ...]:
    """The forms of a pattern, with and without each [optional section]. The first has them all."""
    sections: list[list[Pattern]] = [[()]]
    parts = split_pattern(pattern, "[]{}#")
    if parts.count(_OPENING) > _MAX_OPTIONAL_SECTIONS:
        raise UnsupportedError(f"A date pattern may have {_MAX_OPTIONAL_SECTIONS} optional sections here")
    for part in (*parts, *[_CLOSING] * (parts.count(_OPENING) - parts.count(_CLOSING))):
        if part == _OPENING:
            sections.append([()])
            continue
        if part != _CLOSING:
            endings: list[Pattern] = [(part if isinstance(part, str) else _translated(part, pattern),)]
        elif len(sections) > 1:
            endings = [*sections.pop(), ()]
        else:
            raise ExecutionError("Pattern invalid as it contains ] without previous [")
        sections[-1] = [form + ending for form in sections[-1] for ending in endings]
    return tuple(sections[0])


def _translated(field: PatternField, pattern: str) -> PatternField:
    letter, width = field.letter, field.width
    if letter == "p":
        raise UnsupportedError("The pattern letter p, which pads the next field, is not supported")
    if not letter.isalpha():
        raise ExecutionError(f"Pattern includes reserved character: '{letter}'", hint="Put it in single quotes.")
    if letter not in _MAX_WIDTHS:
        raise ExecutionError(f"Unknown pattern letter: {letter}", hint=hint_for_letter(pattern))
    if width > _MAX_WIDTHS[letter]:
        raise ExecutionError(f"Too many pattern letters: {letter}", hint=f"Write {letter * _MAX_WIDTHS[letter]}.")
    if letter * width in ("V", "OO", "OOO", "cc"):
        raise ExecutionError(f"Invalid pattern {letter * width}")
    letter = _FIELD_LETTERS.get(letter, letter)
    field = PatternField("E" if letter == "e" and width > 2 else letter, width)
    return _SYNONYMS.get(field, field)._replace(
        names=_NAMES.get(field, ()), last_digits=(letter, width) == ("o", 2), has_plus=letter in "yoY" and width >= 4
    )


def read_strictly(text: Column, forms: tuple[Pattern, ...], zone: Zone, on_rollover: OnRollover | None) -> Moments:
    """Instants, in `zone` where the text names none: Hive reads an offset, but does not use it.

    A day up to 31 that its month lacks is the month's last.
    """
    pattern, *others = forms
    parts = (_regex(part, f"f{place}") for place, part in enumerate(pattern))
    groups, fits = captured(text, f"(?i)^(?P<start>){''.join(parts)}$")
    fields: Fields = {}
    zones = None
    for place, part in enumerate(pattern):
        if isinstance(part, str):
            continue
        if part.letter in ZONE_LETTERS:
            zones = Column(STRING, groups[f"f{place}"]) if part.letter in "zV" else zones
            continue
        number = _number(part, groups[f"f{place}"])
        fits &= fields.setdefault(part.letter, number) == number
    for letter in fields.keys() & _RANGES.keys():
        fits &= (fields[letter] >= _RANGES[letter][0]) & (fields[letter] <= _RANGES[letter][1])
    fields = {letter: np.where(fits, number, 1) for letter, number in fields.items()}
    (days, is_date), (seconds, is_time) = _days(fields, len(text)), _seconds(fields, len(text))
    fits &= is_date & is_time
    check_rollover(text, {key.replace("o", "y"): fields[key] for key in fields.keys() & set("yoMd")}, fits, on_rollover)
    walls = Moments(np.where(fits, days * DAY + seconds, 0), 0, fits)
    instants = walls.as_instants(zone) if zones is None else instants_in_zones(walls, zones)
    if not others:
        return instants
    return completed(instants, text, partial(read_strictly, forms=tuple(others), zone=zone, on_rollover=on_rollover))


def instants_in_zones(walls: Moments, names: Column, default: Zone | None = None) -> Moments:
    """Each time in the zone that is named beside it, or in `default` where the name is empty."""

    def in_zone(seconds: Column, name: str) -> Column:
        rules = zone_named(name)
        if (zone := ZoneId(rules) if rules else None if name else default) is None:
            return Column.constant(BIGINT, None, len(seconds))
        return Column.from_numpy(BIGINT, Moments(seconds.values()).as_instants(zone).seconds, seconds.valid())

    instants = per_option(in_zone, BIGINT, Column.from_numpy(BIGINT, walls.seconds, walls.valid), names)
    return Moments(instants.values().copy(), walls.nanos, known(instants))


def _regex(part: PatternField | str, group: str) -> str:
    if isinstance(part, str):
        return "".join(rf"\x{{{ord(character):x}}}" for character in part)
    letter, width = part.letter, part.width
    if letter in "zV":
        body = _ZONE_NAME
    elif letter == "O":
        body = r"GMT(?:[+-]\d\d?(?::\d\d)?)?"
    elif letter in ZONE_LETTERS:
        minutes = r"\d\d" if letter == "Z" or width % 2 == 0 else r":\d\d" if width > 1 else r"(?:\d\d)?"
        body = rf"[+-]\d\d{minutes}" + ("|Z" if letter == "X" else "")
    elif not part.is_number:
        body = "|".join(filter(None, names_of(part)))
    else:
        is_open = letter != "f" and (width == 1 or (letter in "yoY" and width == 3))
        body = rf"\d{{{width},18}}" if is_open else rf"\d{{{min(width, 18)}}}"
    return f"(?P<{group}>{body})"


def _number(field: PatternField, found: pa.Array) -> Numbers:
    if field.is_number:
        return integers(found) + (2000 if field.letter in "yoY" and field.width == 2 else 0)
    names = pa.array([name.upper() for name in names_of(field)], found.type)
    places: Numbers = pc.index_in(pc.ascii_upper(found), names).fill_null(0).to_numpy().astype(np.int64)
    return places


def _days(fields: Fields, length: int) -> tuple[Numbers, Mask]:
    """The days that the fields name, and the rows in which all the fields agree on it."""
    year = fields.get("o", fields.get("y"))
    if "G" in fields and "o" not in fields and year is not None:
        year = np.where(fields["G"] == 0, 1 - year, year)
    used = ""
    if year is not None and fields.keys() >= {"M", "d"}:
        months, used = year * 12 + fields["M"] - 1, "Md"
        days = day_number(months, np.minimum(fields["d"], month_length(months, PROLEPTIC)), PROLEPTIC)
    elif year is not None and "D" in fields:
        days = day_number(year * 12, fields["D"], PROLEPTIC)
    elif fields.keys() >= {"Y", "w"} and fields.keys() & set("eE"):
        first = day_number(fields["Y"] * 12, 1, PROLEPTIC)
        since_sunday = fields["e"] - 1 if "e" in fields else fields["E"] % 7
        days = first - weekday(first, SUNDAY) + 7 * (fields["w"] - 1) + since_sunday
    else:
        return np.zeros(length, np.int64), np.zeros(length, np.bool_)
    agrees = np.ones(length, np.bool_)
    if others := (fields.keys() & set(DATE_LETTERS)) - set(used) - (set("yo") if used else set()):
        date = civil(days, PROLEPTIC)
        for letter in others:
            agrees &= date_field(letter, days, date, PROLEPTIC) == fields[letter]
    return days, agrees


def _seconds(fields: Fields, length: int) -> tuple[Numbers, Mask]:
    """The time of day, which is midnight unless the fields settle it, and the rows in which it is possible."""
    zero, agrees = np.zeros(length, np.int64), np.ones(length, np.bool_)
    half_day = fields.get("h", fields.get("K"))
    if "H" in fields or "k" in fields:
        hours = fields["H"] if "H" in fields else fields["k"] % 24
        agrees = hours % 24 // 12 == fields["a"] if "a" in fields else agrees
    elif half_day is not None and "a" in fields:
        hours = half_day % 12 + 12 * fields["a"]
    else:
        return fields["A"] // 1000 if "A" in fields else fields.get("N", zero) // BILLION, agrees
    if "s" in fields and "m" not in fields:
        return zero, agrees
    seconds = seconds_of(hours, fields.get("m", zero), fields.get("s", zero))
    return seconds, agrees & (seconds <= DAY)
