"""Parsing Java's SimpleDateFormat patterns, and fixing those in another system's style or in the wrong case."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from hive_kernel.core.errors import ExecutionError

# MySQL's and strftime's codes. Weeks and microseconds are left out: Java's letters for them give other values.
_PERCENT_CODES = {
    "Y": "yyyy",
    "y": "yy",
    "m": "MM",
    "c": "M",
    "-m": "M",
    "b": "MMM",
    "B": "MMMM",
    "M": "MMMM",
    "d": "dd",
    "e": "d",
    "-d": "d",
    "j": "DDD",
    "a": "EEE",
    "A": "EEEE",
    "F": "yyyy-MM-dd",
    "H": "HH",
    "k": "H",
    "-H": "H",
    "I": "hh",
    "h": "hh",
    "l": "h",
    "-I": "h",
    "i": "mm",
    "S": "ss",
    "s": "ss",
    "p": "a",
    "T": "HH:mm:ss",
    "R": "HH:mm",
    "r": "hh:mm:ss a",
    "z": "Z",
    "Z": "z",
    "%": "%",
}
_PERCENT_CODE = re.compile(r"%(-?[A-Za-z]|%)")
_STRFTIME_MINUTE = re.compile(r"%-?[HIhkl][^%\s]?%M|%M[^%\s]?%[Ss]")
_ORACLE_CODES = {"hh24": "HH", "hh12": "hh", "mi": "mm", "mon": "MMM", "month": "MMMM"}
_QUOTED = r"'[^']*'"
_HOURS = frozenset("HhKk")
_DATE_NUMBERS = frozenset("yYdD")

_LETTERS = "GyYMLwWDdFEuaHkKhmsSzZX"
# SimpleDateFormat's letters, and those of the fields that only other kinds of pattern have (see `formatting.py`).
DATE_LETTERS, TIME_LETTERS, ZONE_LETTERS = "GyYMLwWDdFEuQeCIJjo", "aHkKhmsT", "zZXxOV"
FRACTION_LETTERS = "SfgnAN"
_MAX_PATTERN_LENGTH = 1000
_TOKEN = re.compile(r"(([A-Za-z])\2*)|''|'((?:[^']|'')*+)'|[^A-Za-z']+|'")


class PatternField(NamedTuple):
    """A letter and how often it is repeated."""

    letter: str
    width: int
    names: tuple[str, ...] = ()  # for each of its numbers, where they are not SimpleDateFormat's
    last_digits: bool = False  # whether the digits that do not fit the width are dropped
    has_plus: bool = False  # whether a number that does not fit the width gets a sign

    @property
    def is_number(self) -> bool:
        is_named = self.letter in "GEa" or (self.letter in "ML" and self.width >= 3)
        return not (is_named or self.names or self.letter in ZONE_LETTERS)


Pattern = tuple[PatternField | str, ...]


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Pattern:
    """The fields of a pattern, and the text between them."""
    parts = split_pattern(pattern)
    for part in parts:
        if isinstance(part, PatternField) and part.letter not in _LETTERS:
            raise ExecutionError(f"Illegal pattern character '{part.letter}'", hint=hint_for_letter(pattern))
        if isinstance(part, PatternField) and part.letter == "X" and part.width > 3:
            raise ExecutionError(f"invalid ISO 8601 format: length={part.width}")
    return parts


def split_pattern(pattern: str, symbols: str = "") -> Pattern:
    """A pattern's runs of one letter, and its text. Each of the `symbols` that is not quoted is a field too."""
    if len(pattern) > _MAX_PATTERN_LENGTH:
        raise ExecutionError(f"A date pattern may have {_MAX_PATTERN_LENGTH} characters, not {len(pattern)}")
    parts: list[PatternField | str] = []
    for token in _TOKEN.finditer(pattern):
        if token[0] == "'":
            raise ExecutionError(f"Unterminated quote in the date pattern {pattern}")
        if token[1]:
            parts.append(PatternField(token[2], len(token[1])))
        elif token[3] is None and set(token[0]) & set(symbols):
            parts += [PatternField(each, 1) if each in symbols else each for each in token[0]]
        else:
            parts.append((token[0] if token[3] is None else token[3]).replace("''", "'"))
    return tuple(parts)


def letters_of(pattern: Pattern) -> str:
    return "".join(part.letter for part in pattern if isinstance(part, PatternField))


class PatternFix(NamedTuple):
    """`reasons` is empty where nothing is wrong, and `pattern` is None where Java has no equivalent."""

    pattern: str | None
    reasons: tuple[str, ...] = ()


def fix_pattern(pattern: str) -> PatternFix:
    """Fixes the mistakes that are plain from the pattern alone."""
    if re.search(r"%-?[A-Za-z]", re.sub(_QUOTED, "", pattern)):
        return PatternFix(_from_percent_codes(pattern), ("% codes are MySQL's and Python's, and Hive takes Java's",))
    oracle_code = rf"(?i){_QUOTED}|hh24|hh12|mi|month|mon"
    java = re.sub(oracle_code, lambda code: _ORACLE_CODES.get(code[0].lower(), code[0]), pattern)
    fix = _fix_cases(java)
    return fix if java == pattern else fix._replace(reasons=("Hive takes Java's letters, not Oracle's",))


def replace_letter(pattern: str, old: str, new: str) -> str:
    """Quoted text is left as it is."""
    return re.sub(f"{_QUOTED}|{old}", lambda found: new if found[0] == old else found[0], pattern)


def _from_percent_codes(pattern: str) -> str | None:
    codes = dict(_PERCENT_CODES)
    if "%i" not in pattern and _STRFTIME_MINUTE.search(pattern):
        codes["M"] = "mm"
    elif re.search("%[de]", pattern):  # With no day beside it, %W may be strftime's number of the week.
        codes["W"] = "EEEE"
    parts = _PERCENT_CODE.split(pattern)
    if not all(code in codes for code in parts[1::2]):
        return None
    parts[1::2] = [codes[code] for code in parts[1::2]]
    parts[::2] = [re.sub("[A-Za-z]+", r"'\g<0>'", text.replace("'", "''")) for text in parts[::2]]
    return "".join(parts)


def _fix_cases(pattern: str) -> PatternFix:
    """Each field is judged by its neighbours."""
    fields = [found for found in re.finditer(rf"{_QUOTED}|([A-Za-z])\1*", pattern) if found[1]]
    letters = [field[1] for field in fields]
    fixed, reasons = list(pattern), []
    for place, field in enumerate(fields):
        if reason := _wrong_case(letters, place, len(field[0])):
            letters[place] = field[1].swapcase()
            fixed[field.start() : field.end()] = field[0].swapcase()
            reasons.append(reason)
    return PatternFix("".join(fixed), tuple(reasons))


def _wrong_case(letters: list[str], place: int, width: int) -> str | None:
    before, letter, after = ["", *letters, ""][place : place + 3]
    if letter == "m" and before not in _HOURS and after not in ("s", "S") and {before, after} & _DATE_NUMBERS:
        return "mm is the minute, and the month is MM"
    is_second_month = "M" in letters[:place] or "M" in letters[place + 1 :]
    if letter == "M" and width <= 2 and before in _HOURS and (is_second_month or after not in _DATE_NUMBERS):
        return "MM is the month, and the minute is mm"
    if letter == "S" and width <= 2 and before == "m" and "s" not in letters:
        return "SS is the millisecond, and the second is ss"
    if letter == "s" and before == "s":
        return "sss is the second again, and the millisecond is SSS"
    is_in_date = {before, after} & {"M", "m"} and (width == 2 or {"y", "Y"} & set(letters))
    if letter == "D" and width <= 2 and "d" not in letters and is_in_date:
        return "DD is the day of the year, and the day of the month is dd"
    return None


def hint_for_letter(pattern: str) -> str:
    fixed, reasons = fix_pattern(pattern)
    if fixed is None:
        return f"{reasons[0]}, such as 'yyyy-MM-dd HH:mm:ss'."
    if reasons and all(token[2] in _LETTERS for token in _TOKEN.finditer(fixed) if token[1]):
        java = fixed if "w" in fixed else replace_letter(fixed, "Y", "y")
        return f"{reasons[0]}: write {java!r}."
    return "Put letters that stand for themselves in single quotes: \"yyyy-MM-dd'T'HH:mm:ss\"."
