"""`get_json_object` and `json_tuple`."""

from __future__ import annotations

import re

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.datatypes import STRING
from hive_kernel.functions.json.documents import Step
from hive_kernel.functions.json.members import members_at, parsed
from hive_kernel.functions.kinds import Generated
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import TEXT_LIKE, method, string_tuple
from hive_kernel.functions.registry import scalar, table

_KEY = re.compile(r"[\w\-:\s]+", re.ASCII)
_INDEX = re.compile(r"\[([0-9]{1,10}|\*)\]")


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
    names = [key.value for key in keys if key.is_constant and not key.has_nulls]
    known = dict(zip(names, members_at(json, [[Step(name)] for name in names]), strict=True))

    def member(documents: Column, key: str) -> Column:
        return known[key] if documents is json and key in known else members_at(documents, [[Step(key)]])[0]

    return Generated(np.arange(len(json)), [per_setting(member, STRING, json, key) for key in keys])


def _at_path(documents: Column, path: str) -> Column:
    if path == "$":
        return parsed(documents, [], (dict, list))
    if (steps := _steps_of(path)) is None:
        return Column.constant(STRING, None, len(documents))
    return parsed(documents, steps, list) if steps[0].key is None else members_at(documents, [steps])[0]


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
