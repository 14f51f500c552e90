"""JSON paths and single documents: parsing each as Hive does, following a path, and formatting the result."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from hive_kernel.compute.java.numbers import format_double
from hive_kernel.core.notices import Notice
from hive_kernel.sql.quoting import quoted

_ESCAPE = re.compile(r'(?s)(\\["\\/bfnrtu])|\\(.)')
_CONTROL_ESCAPE = re.compile(r"\\(?:u00(..)|.)")

_KEY = re.compile(r"[\w\-:\s]+", re.ASCII)
_INDEX = re.compile(r"\[([0-9]{1,10}|\*)\]")
_STEP = rf"\.{_KEY.pattern}(?:{_INDEX.pattern})*"
_EXACT = re.compile(rf"\$(?:\.?(?:{_INDEX.pattern})+)?(?:{_STEP})*", re.ASCII)
_QUOTED_KEY = re.compile(r"""\.?\[\s*(['"])(.*?)\1\s*\]|\.(['"`])(.*?)\3""")
_WRITTEN_KEY = re.compile(rf"{_QUOTED_KEY.pattern}|\.([^.\[]+)")
_TOPIC = "JSON path"


class PathStep(NamedTuple):
    """One part of a path, such as `items[0][*]`. An index of None is `*`."""

    key: str | None
    indexes: tuple[int | None, ...] = ()


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(strict=False, parse_constant=_refuse)


def value_at(text: str, steps: Sequence[PathStep], root: type | tuple[type, ...]) -> str | None:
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
        written = value if value is None or isinstance(value, str) else _format_json(value, nested=False)
    except (ValueError, RecursionError):
        return None
    # An escape can name half a surrogate pair, which UTF-8 cannot hold.
    return written if written is None or written.isascii() else written.encode(errors="replace").decode()


def parse_path(path: str) -> list[PathStep] | None:
    """As in Hive, a key ends at its first unsupported character, and whatever else is not an index is ignored."""
    if not path.startswith(("$.", "$[")):
        return None
    steps: list[PathStep] = []
    for part in path[1:].removeprefix(".").split("."):
        key = _KEY.match(part)
        if key is None and (steps or not part.startswith("[")):
            return None
        indexes = tuple(None if index == "*" else int(index) for index in _INDEX.findall(part))
        steps.append(PathStep(key[0] if key else None, indexes))
    return steps


def misread_path(path: str) -> Notice | None:
    """The notice for a path that Hive does not follow as it is written."""
    if _EXACT.fullmatch(path):
        return None
    steps = parse_path(path)
    outcome = "gives NULL for" if steps is None else f"takes only {quoted(_format_path(steps))} from"
    opening, rooted = f"get_json_object {outcome} the path {quoted(path[:100])}", _rooted(path)
    keys = [match[2] or match[4] or match[5] or "" for match in _WRITTEN_KEY.finditer(rooted)]
    fix = None
    if ".." in rooted:
        cause = "Hive cannot search every level. Name each key on the way."
    elif re.search(r"\[\s*[?(]", rooted):
        cause = "Hive has no filters. Explode the array, and use WHERE."
    elif re.search(r"\[[-\d\s]*[-:,][-:,\d\s]*\]", rooted):
        cause = "an index is * or one number, counted from 0 at the start."
    elif any(key == "*" or key.endswith("()") for key in keys):
        cause = "Hive has no functions in a path, and no * for a key."
    elif unsupported := next((key for key in keys if key and not _KEY.fullmatch(key)), None):
        cause = "a key may hold only ASCII letters, digits, blanks and _ - : there. "
        cause += f"json_tuple reads any key of an object: json_tuple(..., {quoted(unsupported)})."
    else:
        cause, fix = "a path is $, and then .key, [0] or [*] for each level.", plain_path(path)
    return Notice(f"{opening}: {cause}", fix and quoted(fix), _TOPIC)


def plain_path(path: str) -> str | None:
    """The same path as Hive writes it, if Hive can: `a['b'] . c` is `$.a.b.c`."""
    dotted = _QUOTED_KEY.sub(lambda match: f".{match[2] or match[4]}", _rooted(path))
    plain = re.sub(r"\s*([.\[\]])\s*", r"\1", dotted).replace(".[", "[").removesuffix(".")
    return plain if _EXACT.fullmatch(plain) else None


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


def _format_json(value: Any, nested: bool = True) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(f'{_format_json(key)}:{_format_json(member)}' for key, member in value.items())}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_format_json, value))}]"
    if isinstance(value, float):
        text = format_double(value)
        return f'"{text}"' if nested and text.endswith("Infinity") else text
    if isinstance(value, str):
        quoted = json.encoder.encode_basestring(value)
        return _CONTROL_ESCAPE.sub(_uppercase_escape, quoted) if "\\u" in quoted else quoted
    return "null" if value is None else str(value).lower()


def _uppercase_escape(escape: re.Match[str]) -> str:
    return f"\\u00{escape[1].upper()}" if escape[1] else escape[0]


def _rooted(path: str) -> str:
    rest = path.strip().removeprefix("$").lstrip()
    return f"${rest}" if rest.startswith((".", "[")) else f"$.{rest}"


def _format_path(steps: list[PathStep]) -> str:
    return "$" + "".join(
        ("" if key is None else f".{key}") + "".join(f"[{'*' if at is None else at}]" for at in indexes)
        for key, indexes in steps
    )
