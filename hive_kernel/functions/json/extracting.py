"""`get_json_object` and `json_tuple`."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.datatypes import STRING
from hive_kernel.functions.json.documents import Step
from hive_kernel.functions.json.members import members_at, parsed
from hive_kernel.functions.json.paths import misread_path, parse_path, plain_path
from hive_kernel.functions.kinds import Generated
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import TEXT_LIKE, method, string_tuple
from hive_kernel.functions.registry import scalar, table
from hive_kernel.syntax.quoting import quoted

_DOCUMENTS_TRIED = 24


@scalar(
    "get_json_object",
    method(TEXT_LIKE, TEXT_LIKE),
    example=("""get_json_object('{"pets": [{"name": "Rex"}]}', '$.pets[0].name')""", "Rex"),
)
def get_json_object(json: Column, path: Column, *, context: Context) -> Column:
    """The part of a JSON document at a path made of `$`, `.key`, `[n]` and `[*]`; NULL if there is none."""

    def at_path(documents: Column, written: str) -> Column:
        found = _at_path(documents, written)
        if notice := misread_path(written):
            context.notify(notice.text, notice.fix, notice.topic)
        elif (meant := plain_path(written)) and meant != written and _finds_more(documents, meant, found):
            context.notify(f"The blanks in the path {quoted(written)} count as part of a key.", quoted(meant), "blanks")
        return found

    return per_setting(at_path, STRING, json, path)


@table(
    "json_tuple",
    string_tuple,
    usage="json_tuple(json, key, ...)",
    example=("""SELECT json_tuple('{"a": 1, "b": [2, 3]}', 'a', 'b')""", "1\t[2,3]"),
)
def json_tuple(json: Column, *keys: Column, context: Context) -> Generated:
    """One row with a column for each key of a JSON object."""
    names = [key.value for key in keys if key.is_constant and not key.has_nulls]
    known = dict(zip(names, members_at(json, [[Step(name)] for name in names]), strict=True))
    for name, found in known.items():
        if (meant := plain_path(name)) and _finds_more(json, meant, found):
            text = f"json_tuple takes keys and not paths, so {quoted(name)} gives NULL."
            context.notify(text, f"get_json_object(..., {quoted(meant)})", "json_tuple")

    def member(documents: Column, key: str) -> Column:
        return known[key] if documents is json and key in known else members_at(documents, [[Step(key)]])[0]

    return Generated(np.arange(len(json)), [per_setting(member, STRING, json, key) for key in keys])


def _at_path(documents: Column, path: str) -> Column:
    if path == "$":
        return parsed(documents, [], (dict, list))
    if (steps := parse_path(path)) is None:
        return Column.constant(STRING, None, len(documents))
    return parsed(documents, steps, list) if steps[0].key is None else members_at(documents, [steps])[0]


def _finds_more(documents: Column, path: str, found: Column) -> bool:
    """Whether nothing was found, though this path leads to a value in one of the first documents."""
    if found.array.null_count < len(found):
        return False
    tried = _at_path(documents.slice(0, min(len(documents), _DOCUMENTS_TRIED)), path)
    return bool(tried.array.null_count < len(tried))
