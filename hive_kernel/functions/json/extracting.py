"""`get_json_object` and `json_tuple`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.casts.parsing import parse_floating
from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.masks import mend
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import BOOLEAN, DOUBLE, STRING
from hive_kernel.functions.json.documents import Step, value_at
from hive_kernel.functions.json.scanning import Objects, is_searchable
from hive_kernel.functions.kinds import Generated
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import TEXT_LIKE, method, string_tuple
from hive_kernel.functions.registry import scalar, table

_KEY = re.compile(r"[\w\-:\s]+", re.ASCII)
_INDEX = re.compile(r"\[([0-9]{1,10}|\*)\]")
# Integers, booleans, and the short fractions that Java prints without an exponent.
_WRITTEN_AS_READ = (
    r"^(0|-?[1-9][0-9]*|true|false"
    r"|-?[1-9][0-9]{0,6}\.(0|[0-9]{0,7}[1-9])|-?0\.0{0,2}[1-9]([0-9]{0,9}[1-9])?)$"
)
# On fewer rows, preparing the search of a whole column costs more than parsing each row.
_LEAST_ROWS_TO_SCAN = 4000


@scalar(
    "get_json_object",
    method(TEXT_LIKE, TEXT_LIKE),
    example=("""get_json_object('{"pets": [{"name": "Rex"}]}', '$.pets[0].name')""", "Rex"),
)
def get_json_object(json: Column, path: Column) -> Column:
    """The part of a JSON document at a path made of `$`, `.key`, `[n]` and `[*]`; NULL if there is none."""
    return per_setting(_at_path, STRING, json, path)


@table(
    "json_tuple",
    string_tuple,
    usage="json_tuple(json, key, ...)",
    example=("""SELECT json_tuple('{"a": 1, "b": [2, 3]}', 'a', 'b')""", "1\t[2,3]"),
)
def json_tuple(json: Column, *keys: Column) -> Generated:
    """One row with a column for each key of a JSON object."""
    whole = _Documents(json)

    def member(documents: Column, key: str) -> Column:
        return (whole if documents is json else _Documents(documents)).follow([Step(key)])

    return Generated(np.arange(len(json)), [per_setting(member, STRING, json, key) for key in keys])


def _at_path(documents: Column, path: str) -> Column:
    if path == "$":
        return _parsed(documents, [], (dict, list))
    if (steps := _steps_of(path)) is None:
        return Column.constant(STRING, None, len(documents))
    return _parsed(documents, steps, list) if steps[0].key is None else _Documents(documents).follow(steps)


def _steps_of(path: str) -> list[Step] | None:
    """As in Hive, a key ends at its first odd character, and whatever else is not an index is ignored."""
    if not path.startswith(("$.", "$[")):
        return None
    steps: list[Step] = []
    for part in path[1:].removeprefix(".").split("."):
        key = _KEY.match(part)
        if key is None and (steps or not part.startswith("[")):
            return None
        indexes = tuple(None if index == "*" else int(index) for index in _INDEX.findall(part))
        steps.append(Step(key[0] if key else None, indexes))
    return steps


def _parsed(documents: Column, steps: Sequence[Step], root: type | tuple[type, ...]) -> Column:
    return map_values(partial(value_at, steps=steps, root=root), STRING, documents)


class _Documents:
    """A column of JSON objects, examined once however many members are asked for."""

    def __init__(self, text: Column) -> None:
        self._text = text

    @cached_property
    def _objects(self) -> Objects:
        return Objects(self._text)

    def follow(self, steps: Sequence[Step]) -> Column:
        """Searches for the leading keys, and parses only what they lead to or cannot be searched."""
        keys: list[str] = []
        for key, indexes in steps:
            if key is None or not is_searchable(key):
                break
            keys.append(key)
            if indexes:
                break
        if len(self._text) < _LEAST_ROWS_TO_SCAN or not keys or not self._objects.plain.any():
            return _parsed(self._text, steps, dict)
        members, is_string, unsure = self._objects.members(keys)
        rest = [Step(None, steps[len(keys) - 1].indexes), *steps[len(keys) :]]
        values = _as_hive_writes(members, is_string) if rest == [Step(None)] else _parsed(members, rest, (dict, list))
        return mend(values, unsure, lambda documents: _parsed(documents, steps, dict), self._text)


def _as_hive_writes(members: Column, is_string: Mask) -> Column:
    """Hive parses a value and writes it again, which changes fractions, arrays and objects."""
    if np.count_nonzero(is_string) == len(members) - members.array.null_count:
        return members

    def matching(pattern: str) -> Mask:
        return Column(BOOLEAN, pc.match_substring_regex(members.array, pattern).fill_null(True)).values()

    changing = ~(is_string | matching(_WRITTEN_AS_READ))
    if not changing.any():
        return members
    fractions = changing & matching("^-?[0-9]+[.eE]")
    values = mend(members, fractions, lambda numbers: printed(parse_floating(numbers, DOUBLE)), members)
    return mend(values, changing & ~fractions, lambda rest: _parsed(rest, [], object), members)
