"""The SerDe property timestamp.formats: Joda patterns, tried before Hive's own spelling."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal

import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.times.patterns import Field, compile_pattern
from hive_kernel.datatypes import TIMESTAMP
from hive_kernel.errors import UnsupportedError

_MILLIS = "millis"
_EPOCH = datetime(1970, 1, 1)
# By a letter repeated so many times; the last entry serves longer runs too.
_DIRECTIVES = {"y": "YyY", "Y": "YyY", "M": "mmbB", "E": "aaaA", **dict(zip("dDHhmsSaZX", "djHIMSfpzz", strict=True))}
_MOST_DIGITS = {"y": 4, "Y": 4, "D": 3}


def parse_formatted(text: Column, patterns: Sequence[str], usual: Column, zone: tzinfo) -> Column:
    """By the first pattern that fits each value, and as `usual` has it where none does."""
    parsers = [_from_millis if pattern.lower() == _MILLIS else _parser(pattern) for pattern in patterns]

    def read(value: str) -> Decimal | None:
        for parser in parsers:
            with suppress(ValueError, OverflowError, re.error):
                time = parser(value)
                wall = time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time
                return Decimal((wall - _EPOCH) // timedelta(milliseconds=1)).scaleb(-3)
        return None

    return Column(TIMESTAMP, pc.coalesce(map_values(read, TIMESTAMP, text).array, usual.array))


def _from_millis(value: str) -> datetime:
    if not (match := re.fullmatch(r"(-?[0-9]+)(\.[0-9]+)?", value)):
        raise ValueError(value)
    return _EPOCH.replace(tzinfo=UTC) + timedelta(milliseconds=int(match[1]))


def _parser(pattern: str) -> Callable[[str], datetime]:
    """Joda reads up to as many digits as there are letters S, and keeps three. `strptime` reads up to six."""
    format_, parts = _strptime_format(pattern), compile_pattern(pattern)
    at = next((at for at, part in enumerate(parts) if isinstance(part, Field) and part.letter == "S"), None)
    if at is None:
        return lambda value: datetime.strptime(value, format_)
    before, fraction = "".join(map(_shape, parts[:at])), parts[at]
    assert isinstance(fraction, Field)
    shape = re.compile(rf"({before})([0-9]{{1,{fraction.width}}})({''.join(map(_shape, parts[at + 1 :]))})", re.I)

    def parse(value: str) -> datetime:
        if not (match := shape.fullmatch(value)):
            raise ValueError(value)
        return datetime.strptime(f"{match[1]}{match[2][:3]:0<6}{match[3]}", format_)

    return parse


def _shape(part: Field | str) -> str:
    """A regular expression that finds where the part ends, and leaves checking it to `strptime`."""
    if not isinstance(part, Field):
        return re.escape(part)
    if part.is_number:
        most = 2 if part in (("y", 2), ("Y", 2)) else max(part.width, _MOST_DIGITS.get(part.letter, 2))
        return f"[0-9]{{1,{most}}}"
    return "(?:Z|[-+][0-9:]+)" if part.letter in "ZX" else "[a-z]+"


def _strptime_format(pattern: str) -> str:
    parts = []
    for part in compile_pattern(pattern):
        if not isinstance(part, Field):
            parts.append(part.replace("%", "%%"))
        elif part.letter in _DIRECTIVES:
            parts.append("%" + _DIRECTIVES[part.letter][: part.width][-1])
        else:
            raise UnsupportedError(f"timestamp.formats cannot take the pattern letter {part.letter} here")
    return "".join(parts)
