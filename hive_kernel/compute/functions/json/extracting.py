"""`get_json_object` and `json_tuple`.

Python's parser reads any document. Documents of one shape are matched to a template instead, which is six times as
fast: on a log of millions of rows, that saves seconds in every query.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts.parsing import parse_floating
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.mapping import map_values, per_option
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.columns.text_bytes import TextBytes
from hive_kernel.compute.functions.json.documents import PathStep, misread_path, parse_path, plain_path, value_at
from hive_kernel.compute.functions.json.templates import Template
from hive_kernel.compute.functions.registry import Generated, scalar, table
from hive_kernel.compute.functions.signatures import TEXT_LIKE, method, string_tuple
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN, DOUBLE, STRING
from hive_kernel.core.tuning import tuning
from hive_kernel.sql.quoting import quoted

# Integers, booleans, and the short fractions that Java prints without an exponent.
_UNCHANGED_BY_HIVE = (
    r"^(0|-?[1-9][0-9]*|true|false"
    r"|-?[1-9][0-9]{0,6}\.(0|[0-9]{0,7}[1-9])|-?0\.0{0,2}[1-9]([0-9]{0,9}[1-9])?)$"
)

_SAMPLE_DOCUMENTS = 24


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

    return per_option(at_path, STRING, json, path)


@table(
    "json_tuple",
    string_tuple,
    usage="json_tuple(json, key, ...)",
    example=("""SELECT json_tuple('{"a": 1, "b": [2, 3]}', 'a', 'b')""", "1\t[2,3]"),
)
def json_tuple(json: Column, *keys: Column, context: Context) -> Generated:
    """One row with a column for each key of a JSON object."""
    names = [key.value for key in keys if key.is_constant and not key.has_nulls]
    known = dict(zip(names, _members_at(json, [[PathStep(name)] for name in names]), strict=True))
    for name, found in known.items():
        if (meant := plain_path(name)) and _finds_more(json, meant, found):
            text = f"json_tuple takes keys and not paths, so {quoted(name)} gives NULL."
            context.notify(text, f"get_json_object(..., {quoted(meant)})", "json_tuple")

    def member(documents: Column, key: str) -> Column:
        return known[key] if documents is json and key in known else _members_at(documents, [[PathStep(key)]])[0]

    return Generated(np.arange(len(json)), [per_option(member, STRING, json, key) for key in keys])


def _at_path(documents: Column, path: str) -> Column:
    if path == "$":
        return _parse_each(documents, [], (dict, list))
    if (steps := parse_path(path)) is None:
        return Column.constant(STRING, None, len(documents))
    return _parse_each(documents, steps, list) if steps[0].key is None else _members_at(documents, [steps])[0]


def _finds_more(documents: Column, path: str, found: Column) -> bool:
    """Whether nothing was found, though this path leads to a value in one of the first documents."""
    if found.array.null_count < len(found):
        return False
    tried = _at_path(documents.slice(0, min(len(documents), _SAMPLE_DOCUMENTS)), path)
    return bool(tried.array.null_count < len(tried))


def _parse_each(documents: Column, steps: Sequence[PathStep], root: type | tuple[type, ...]) -> Column:
    return map_values(partial(value_at, steps=steps, root=root), STRING, documents)


def _members_at(documents: Column, paths: Sequence[Sequence[PathStep]]) -> list[Column]:
    """What each path leads to in a column of objects: by their usual template, and in the others by parsing."""
    if len(documents) < tuning.min_rows_for_json_template or not paths:
        return [_parse_each(documents, steps, dict) for steps in paths]
    source = TextBytes(documents)
    template = Template.usual(source.data, source.starts, source.ends, min_share=0.5)
    nodes = [template and template.node_at(steps) for steps in paths]
    if template is None or not all(isinstance(node, int | None) for node in nodes):
        return [_parse_each(documents, steps, dict) for steps in paths]
    fits, found = template.match(source.data, source.starts, source.ends, {node for node in nodes if node is not None})
    is_other = ~fits if source.valid is None else ~fits & source.valid

    def member(steps: Sequence[PathStep], number: int | None) -> Column:
        if number is None:
            usual: Column = Column.constant(STRING, None, len(documents))
        else:
            starts, ends, valid, is_string = found[number]
            valid = valid if source.valid is None else valid & source.valid
            usual = _as_hive_writes(source.cut(starts, ends, valid), is_string & valid)
        return patch_rows(usual, is_other, lambda others: _parse_each(others, steps, dict), documents)

    return list(map(member, paths, nodes))


def _as_hive_writes(members: Column, is_string: Mask) -> Column:
    """Hive parses a value and writes it again, which changes fractions, arrays and objects."""
    only_strings = np.count_nonzero(is_string) == len(members) - members.array.null_count
    if only_strings or (TextBytes(members).data - ord("0")).max(initial=0) <= 9:
        return members

    def matching(pattern: str) -> Mask:
        return Column(BOOLEAN, pc.match_substring_regex(members.array, pattern).fill_null(True)).values()

    changing = ~(is_string | matching(_UNCHANGED_BY_HIVE))
    if not changing.any():
        return members
    fractions = changing & matching("^-?[0-9]+[.eE]")
    values = patch_rows(members, fractions, lambda numbers: printed(parse_floating(numbers, DOUBLE)), members)
    return patch_rows(values, changing & ~fractions, lambda rest: _parse_each(rest, [], object), members)
