"""The methods of strings, numbers and dates that `reflect2` can call. The first parameter is `this`."""

from __future__ import annotations

import math
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial

from hive_kernel.columns import java_regex
from hive_kernel.columns.casts.parsing import JAVA_BLANKS
from hive_kernel.datatypes import BOOLEAN, STRING
from hive_kernel.functions.encodings.charsets import encoded
from hive_kernel.functions.encodings.octets import as_bytes
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.reflection.methods import OnColumns, methods
from hive_kernel.functions.strings.measuring import character_length

_DATE_PARTS: dict[str, Callable[[date], int]] = {
    "getYear": lambda day: day.year - 1900,
    "getMonth": lambda day: day.month - 1,
    "getDate": lambda day: day.day,
    "getDay": lambda day: day.isoweekday() % 7,
}


def _substring(text: str, start: int, end: int | None = None) -> str:
    end = len(text) if end is None else end
    if not 0 <= start <= end <= len(text):
        raise IndexError(f"begin {start}, end {end}, length {len(text)}")
    return text[start:end]


def _difference(left: str, right: str) -> int:
    unequal = (ord(one) - ord(other) for one, other in zip(left, right, strict=False) if one != other)
    return next(unequal, len(left) - len(right))


def _of_timestamp(part: Callable[[datetime], int], seconds: Decimal) -> int:
    return part(datetime(1970, 1, 1) + timedelta(seconds=math.floor(seconds)))


INSTANCE_METHODS = methods(
    {
        "int length(String)": OnColumns(character_length),
        "boolean isEmpty(String)": lambda text: not text,
        "String concat(String, String)": str.__add__,
        "boolean contains(String, String)": str.__contains__,
        "boolean startsWith(String, String)": str.startswith,
        "boolean endsWith(String, String)": str.endswith,
        "boolean equals(String, String)": str.__eq__,
        "boolean equalsIgnoreCase(String, String)": lambda left, right: left.lower() == right.lower(),
        "int compareTo(String, String)": _difference,
        "int compareToIgnoreCase(String, String)": lambda left, right: _difference(left.lower(), right.lower()),
        "int indexOf(String, String)": str.find,
        "int indexOf(String, String, int)": lambda text, sought, start: text.find(sought, max(start, 0)),
        "int lastIndexOf(String, String)": str.rfind,
        "int codePointAt(String, int)": lambda text, place: ord(_substring(text, place, place + 1)),
        "String replace(String, String, String)": str.replace,
        "String substring(String, int)": _substring,
        "String substring(String, int, int)": _substring,
        "String toUpperCase(String)": str.upper,
        "String toLowerCase(String)": str.lower,
        "String trim(String)": lambda text: text.strip(JAVA_BLANKS),
        "boolean matches(String, String)": OnColumns(
            partial(per_setting, partial(java_regex.matches, whole=True), BOOLEAN)
        ),
        "String replaceAll(String, String, String)": OnColumns(partial(per_setting, java_regex.replace, STRING)),
        "byte[] getBytes(String)": OnColumns(as_bytes),
        "byte[] getBytes(String, String)": partial(encoded, errors="replace"),
        **{f"int {name}(Date)": part for name, part in _DATE_PARTS.items()},
        **{f"int {name}(Timestamp)": partial(_of_timestamp, part) for name, part in _DATE_PARTS.items()},
        "int getHours(Timestamp)": partial(_of_timestamp, lambda time: time.hour),
        "int getMinutes(Timestamp)": partial(_of_timestamp, lambda time: time.minute),
        "int getSeconds(Timestamp)": partial(_of_timestamp, lambda time: time.second),
        "int getNanos(Timestamp)": lambda seconds: int((seconds - math.floor(seconds)) * 10**9),
    }
)
