"""The SerDe property timestamp.formats: Joda patterns, tried before Hive's own spelling."""

from __future__ import annotations

import re
from collections.abc import Sequence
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


def parse_formatted(text: Column, patterns: Sequence[str], usual: Column, zone: tzinfo) -> Column:
    """By the first pattern that fits each value, and as `usual` has it where none does."""
    formats = [pattern if pattern.lower() == _MILLIS else _strptime_format(pattern) for pattern in patterns]

    def read(value: str) -> Decimal | None:
        for format_ in formats:
            with suppress(ValueError, OverflowError, re.error):
                time = _from_millis(value) if format_.lower() == _MILLIS else datetime.strptime(value, format_)
                wall = time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time
                return Decimal((wall - _EPOCH) // timedelta(milliseconds=1)).scaleb(-3)
        return None

    return Column(TIMESTAMP, pc.coalesce(map_values(read, TIMESTAMP, text).array, usual.array))


def _from_millis(value: str) -> datetime:
    if not (match := re.fullmatch(r"(-?[0-9]+)(\.[0-9]+)?", value)):
        raise ValueError(value)
    return _EPOCH.replace(tzinfo=UTC) + timedelta(milliseconds=int(match[1]))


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
