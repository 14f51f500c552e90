"""JSON values that Python parses: slow, but for any text at all."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import BINARY
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.misreads.wording import shown
from hive_kernel.formats.serdes.json_lines.values import Lists, Members, ShapeError

_ONE_TO_A_LINE = "Each line must be one whole JSON object: no [ ] around them all, and no line breaks inside one."


class _Number(str):
    """A JSON number as it was written, so that a DECIMAL loses no digit."""

    __slots__ = ()  # or the garbage collector would track each


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number, strict=False)


class Parsed:
    def __init__(self, values: Sequence[Any]) -> None:
        self._values = values

    @staticmethod
    def of_lines(lines: Iterable[str], *, forgives: bool) -> Parsed:
        """A blank line has no value."""
        return Parsed([_object(text, forgives) if (text := line.strip()) else None for line in lines])

    @staticmethod
    def of_spellings(spellings: Iterable[bytes]) -> Parsed:
        """Of values that are known to be valid."""
        return Parsed(_DECODER.decode(f"[{b','.join(spellings).decode()}]"))

    def texts(self) -> pa.Array:
        texts = (value if value is None or isinstance(value, str) else _spelled(value) for value in self._values)
        # JSON can spell half of a surrogate pair.
        return pa.array([None if text is None else text.encode(errors="replace") for text in texts], BINARY.arrow)

    def items(self) -> Lists:
        valid = self._valid(list)
        return self._lists([item for value in self._values if value for item in value], valid)

    def entries(self) -> tuple[Parsed, Lists]:
        valid, objects = self._valid(dict), list(filter(None, self._values))
        keys = Parsed([key for value in objects for key in value])
        return keys, self._lists([member for value in objects for member in value.values()], valid)

    def members(self, keys: Sequence[str]) -> Members:
        valid = self._valid(dict)
        objects = [{key.lower(): member for key, member in (value or {}).items()} for value in self._values]
        return Members([Parsed([own.get(key) for own in objects]) for key in keys], valid, set().union(*objects))

    def _valid(self, kind: type) -> Mask:
        for value in self._values:
            if value is not None and not isinstance(value, kind):
                raise ShapeError(shown(_spelled(value)))
        return np.array([value is not None for value in self._values], np.bool_)

    def _lists(self, items: Sequence[Any], valid: Mask) -> Lists:
        return Lists(Parsed(items), np.array([len(value or ()) for value in self._values], np.int64), valid)


def _object(text: str, forgives: bool) -> dict[str, Any]:
    """What follows the object on its line is ignored, as in Hive."""
    try:
        value, _ = _DECODER.raw_decode(text)
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, dict):
        return value
    if forgives:
        return {}
    raise DamageError(f"Row is not a valid JSON Object: {shown(text)}", _ONE_TO_A_LINE)


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_spelled(key)}:{_spelled(member)}" for key, member in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
