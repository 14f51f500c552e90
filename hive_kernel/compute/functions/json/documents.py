"""One JSON document at a time: reading it as Hive's Jackson does, walking it, and writing a part back."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from hive_kernel.compute.functions.java_values import double_to_string

_ESCAPE = re.compile(r'(?s)(\\["\\/bfnrtu])|\\(.)')
_CONTROL_ESCAPE = re.compile(r"\\(?:u00(..)|.)")


class Step(NamedTuple):
    """One part of a path, such as `items[0][*]`. An index of None is `*`."""

    key: str | None
    indexes: tuple[int | None, ...] = ()


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(strict=False, parse_constant=_refuse)


def value_at(text: str, steps: Sequence[Step], root: type | tuple[type, ...]) -> str | None:
    """The text of what the steps lead to; None where they lead nowhere or the document is not a `root`."""
    if "\\" in text:  # Jackson lets a backslash escape any character
        text = _ESCAPE.sub(r"\1\2", text)
    try:
        value, _ = _DECODER.raw_decode(text.lstrip(" \t\r\n"))  # and ignores what follows the document
        if not isinstance(value, root):
            return None
        for key, indexes in steps:
            value = value if key is None else _member(value, key)
            value = _elements(value, indexes) if indexes else value
        written = value if value is None or isinstance(value, str) else _written(value, nested=False)
    except (ValueError, RecursionError):
        return None
    # An escape can name half a surrogate pair, which UTF-8 cannot hold.
    return written if written is None or written.isascii() else written.encode(errors="replace").decode()


def _member(value: Any, key: str) -> Any:
    if not isinstance(value, list):
        return value.get(key) if isinstance(value, dict) else None
    found = []
    for member in (element.get(key) for element in value if isinstance(element, dict)):
        found += member if isinstance(member, list) else [] if member is None else [member]
    return found or None


def _elements(value: Any, indexes: Sequence[int | None]) -> Any:
    found = [value]
    for index in indexes:
        part = slice(None) if index is None else slice(index, index + 1)
        found = [element for array in found if isinstance(array, list) for element in array[part]]
    return found[0] if len(found) == 1 else found or None


def _written(value: Any, nested: bool = True) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(f'{_written(key)}:{_written(member)}' for key, member in value.items())}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_written, value))}]"
    if isinstance(value, float):
        text = double_to_string(value)
        return f'"{text}"' if nested and text.endswith("Infinity") else text
    if isinstance(value, str):
        quoted = json.encoder.encode_basestring(value)
        return _CONTROL_ESCAPE.sub(_in_capitals, quoted) if "\\u" in quoted else quoted
    return "null" if value is None else str(value).lower()


def _in_capitals(escape: re.Match[str]) -> str:
    return f"\\u00{escape[1].upper()}" if escape[1] else escape[0]
