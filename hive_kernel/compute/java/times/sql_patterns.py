"""The patterns of SQL:2016, as in CAST(... FORMAT 'DD/MM/YYYY'), and parsing by them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.java.times.calendar import DAY_NAMES, MONTH_NAMES, PROLEPTIC, civil, day_number, weekday
from hive_kernel.compute.java.times.formatting import date_field
from hive_kernel.compute.java.times.moments import Moments
from hive_kernel.compute.java.times.parsing import captured, integers, nanoseconds, seconds_of
from hive_kernel.compute.java.times.patterns import DATE_LETTERS, Pattern, PatternField
from hive_kernel.compute.java.times.zones import DAY
from hive_kernel.core.errors import HiveError

# Each element, with its letter in `formatting.py` and its width.
_NUMBERS = {
    **{"Y" * width: ("y", width) for width in range(1, 5)},
    **{"IYYY"[:width]: ("I", width) for width in range(1, 5)},
    **{f"FF{width}": ("f", width) for width in range(1, 10)},
    "RRRR": ("y", 4),
    "RR": ("y", 2),
    "MM": ("M", 2),
    "DD": ("d", 2),
    "DDD": ("D", 3),
    "D": ("e", 1),
    "HH": ("h", 2),
    "HH12": ("h", 2),
    "HH24": ("H", 2),
    "MI": ("m", 2),
    "SS": ("s", 2),
    "SSSSS": ("T", 5),
    "FF": ("f", 9),
    "Q": ("Q", 1),
    "W": ("F", 1),
    "WW": ("j", 2),
    "IW": ("J", 2),
    "ID": ("u", 2),
    "TZH": ("Z", 3),
    "TZM": ("x", 2),
}
_MONTHS, _DAYS = ["", *MONTH_NAMES], ["", *DAY_NAMES]
_WORDS = {
    "MONTH": ("M", _MONTHS),
    "MON": ("M", [name[:3] for name in _MONTHS]),
    "DAY": ("E", _DAYS),
    "DY": ("E", [name[:3] for name in _DAYS]),
    **dict.fromkeys(["AM", "PM"], ("a", ["AM", "PM"])),
    **dict.fromkeys(["A.M.", "P.M."], ("a", ["A.M.", "P.M."])),
}
_SEPARATORS = r"[-:/., ;']+"
_ELEMENTS = "|".join(map(re.escape, sorted([*_NUMBERS, *_WORDS], key=len, reverse=True)))
_TOKEN = re.compile(
    rf'(?P<mode>FM|FX)|(?P<element>{_ELEMENTS})|"(?P<quoted>[^"]*)"|(?P<text>{_SEPARATORS}|[TZ])|.', re.I | re.S
)
_LONGEST_NAME = 9
_RANGES = {"H": (0, 23), "h": (1, 12), "m": (0, 59), "s": (0, 59), "T": (0, DAY - 1), "M": (1, 12)}


class IllegalArgumentError(HiveError):
    kind = "IllegalArgumentException"


class _Element(NamedTuple):
    name: str  # in capitals
    field: PatternField
    is_padded: bool


class SqlPattern(NamedTuple):
    parts: tuple[_Element | str, ...]
    is_exact: bool  # FX: text must have these very separators and widths

    @property
    def elements(self) -> list[_Element]:
        return [part for part in self.parts if isinstance(part, _Element)]

    @property
    def letters(self) -> list[str]:
        return [element.field.letter for element in self.elements]

    def for_formatting(self) -> Pattern:
        if set(self.letters) & set("Zx"):
            raise _illegal("TZH not a valid format for timestamp or date.")
        return tuple(part if isinstance(part, str) else _formatted(part) for part in self.parts)

    def check_for_parsing(self) -> None:
        letters = set(self.letters)
        if unread := [element.name for element in self.elements if element.field.letter in "eQFj"]:
            raise _illegal(f"Illegal field: {unread[0]}")
        if "E" in letters and "I" not in letters:
            raise _illegal("Illegal field: dy/day (DayOfWeek)")
        if len(letters) < len(self.letters) or letters >= {"h", "H"} or letters >= {"d", "D"}:
            raise _illegal("Invalid duplication of format element", "The month is MM, and the minute is MI.")
        if letters >= {"a", "H"} or ("T" in letters and letters & set("ahHms")):
            raise _illegal("Conflict between the hour and another token", "AM and PM go with HH12.")
        is_iso = letters >= {"I", "J"} and letters & set("uE") and not letters & set("yMdD")
        if not (is_iso or (not letters & set("IJu") and (letters >= {"y", "M", "d"} or letters >= {"y", "D"}))):
            raise _illegal("Missing year, day of year or (month of year + day of month) tokens.")


@lru_cache(maxsize=256)
def compile_sql_pattern(pattern: str) -> SqlPattern:
    parts: list[_Element | str] = []
    is_exact, is_padded = False, True
    for token in _TOKEN.finditer(pattern):
        if token["mode"]:
            is_exact, is_padded = is_exact or token[0].upper() == "FX", token[0].upper() != "FM"
        elif written := token["element"]:
            parts.append(_Element(written.upper(), _field(written), is_padded))
            is_padded = True
        elif token.lastgroup:
            parts.append(token["text"].upper() if token["text"] else token["quoted"])
        else:
            hint = "Write a pattern such as 'YYYY-MM-DD HH24:MI:SS', with any other text in double quotes."
            raise _illegal(f"Bad date/time conversion pattern: {pattern}", hint)
    return SqlPattern(tuple(parts), is_exact)


def read_by_sql_pattern(text: Column, pattern: SqlPattern, this_year: int) -> Moments:
    """Times on the wall clock. An offset is read and dropped, as a TIMESTAMP has no zone."""
    groups, fits = captured(text, rf"(?i)^\s*{''.join(_regex_parts(pattern))}\s*$")
    fields = {each.field.letter: _number(each, groups[each.field.letter], this_year) for each in pattern.elements}
    for letter in fields.keys() & _RANGES.keys():
        fits &= (fields[letter] >= _RANGES[letter][0]) & (fields[letter] <= _RANGES[letter][1])
    if "I" in fields:
        fourth = day_number(fields["I"] * 12, 4, PROLEPTIC)
        days = fourth - weekday(fourth) + 7 * (fields["J"] - 1) + fields["u" if "u" in fields else "E"] - 1
    elif "D" in fields:
        days = day_number(fields["y"] * 12, fields["D"], PROLEPTIC)
    else:
        days = day_number(fields["y"] * 12 + fields["M"] - 1, fields["d"], PROLEPTIC)
    date = civil(days, PROLEPTIC)
    for letter in fields.keys() & set(DATE_LETTERS):  # A field that is out of range has moved the date.
        fits &= date_field(letter, days, date, PROLEPTIC) == fields[letter]
    zero = np.zeros(len(text), np.int64)
    hours = fields.get("H", fields.get("h", zero) % 12 + 12 * fields.get("a", zero))
    seconds = fields.get("T", seconds_of(hours, fields.get("m", zero), fields.get("s", zero)))
    return Moments((days * DAY + seconds) * fits, fields.get("f", zero) * fits, fits)


def _field(written: str) -> PatternField:
    if (name := written.upper()) in _NUMBERS:
        letter, width = _NUMBERS[name]
        return PatternField(letter, width, last_digits=letter in "yI" and width < 4)
    letter, names = _WORDS[name]
    is_title = letter != "a" and written[1].islower()
    case = str.lower if written[0].islower() else str.title if is_title else str.upper
    return PatternField(letter, len(name), tuple(map(case, names)))


def _formatted(element: _Element) -> PatternField:
    field = element.field
    if element.name == "FF":
        return PatternField("g", 1)
    if element.name in ("MONTH", "DAY") and element.is_padded:
        return field._replace(names=tuple(name.ljust(_LONGEST_NAME) for name in field.names))
    return field if element.is_padded or field.last_digits or field.letter == "f" else field._replace(width=1)


def _regex_parts(pattern: SqlPattern) -> Iterator[str]:
    for part, following in zip(pattern.parts, [*pattern.parts[1:], None], strict=True):
        if isinstance(part, str):
            is_loose = re.fullmatch(_SEPARATORS, part) and not pattern.is_exact
            is_before_sign = isinstance(following, _Element) and following.name == "TZH"
            yield (
                (_SEPARATORS + "?" * is_before_sign) if is_loose else "".join(rf"\x{{{ord(each):x}}}" for each in part)
            )
        elif part.field.names:
            yield f"(?P<{part.field.letter}>{'|'.join(map(re.escape, filter(None, part.field.names)))}) *?"
        elif part.name == "TZH":
            yield r"(?P<Z>[+-]?\d\d?)"
        else:
            most = 4 if part.name == "RR" and not isinstance(following, _Element) else part.field.width
            is_whole = pattern.is_exact and part.is_padded and part.name not in ("FF", "ID")
            yield rf"(?P<{part.field.letter}>\d{{{part.field.width if is_whole else 1},{most}}})"


def _number(element: _Element, found: pa.Array, this_year: int) -> Numbers:
    field = element.field
    if field.names:
        names = pa.array([name.upper() for name in field.names], found.type)
        return np.asarray(pc.index_in(pc.ascii_upper(found), names).fill_null(0), np.int64)
    if field.letter == "f":
        return nanoseconds(found)
    number = integers(found)
    if field.letter not in "yI":
        return number
    # A short year takes its first digits from this year, and with RR from the nearer half of a century.
    digits = np.asarray(pc.binary_length(found).fill_null(4), np.int64)
    year: Numbers = this_year - this_year % 10**digits + number
    if element.name.startswith("R"):
        year += (digits == 2) * 100 * (this_year % 100 // 50 - number // 50)
    return year


def _illegal(reason: str, hint: str | None = None) -> HiveError:
    return IllegalArgumentError(reason, hint=hint)
