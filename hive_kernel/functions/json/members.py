"""What paths lead to in a whole column of JSON documents, each by the quickest way that suits it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.casts.parsing import parse_floating
from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.masks import mend
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.text_bytes import TextBytes
from hive_kernel.datatypes import BOOLEAN, DOUBLE, STRING
from hive_kernel.functions.json.documents import Step, value_at
from hive_kernel.functions.json.scanning import Objects, is_searchable
from hive_kernel.functions.json.templates import Template
from hive_kernel.lazy import lazy

# Integers, booleans, and the short fractions that Java prints without an exponent.
_WRITTEN_AS_READ = (
    r"^(0|-?[1-9][0-9]*|true|false"
    r"|-?[1-9][0-9]{0,6}\.(0|[0-9]{0,7}[1-9])|-?0\.0{0,2}[1-9]([0-9]{0,9}[1-9])?)$"
)
# On fewer rows, preparing the search of a whole column costs more than parsing each row.
_LEAST_ROWS_TO_SCAN = 4000
LEAST_ROWS_FOR_TEMPLATE = 400


def parsed(documents: Column, steps: Sequence[Step], root: type | tuple[type, ...]) -> Column:
    return map_values(partial(value_at, steps=steps, root=root), STRING, documents)


def members_at(documents: Column, paths: Sequence[Sequence[Step]]) -> list[Column]:
    """What each path leads to in a column of objects: by their usual template, and in the others by searching."""
    if len(documents) < LEAST_ROWS_FOR_TEMPLATE or not paths:
        return list(map(_Documents(documents).follow, paths))
    source = TextBytes(documents)
    template = Template.usual(source.data, source.starts, source.ends, least_share=0.5)
    nodes = [template and template.node_at(steps) for steps in paths]
    if template is None or not all(isinstance(node, int | None) for node in nodes):
        return list(map(_Documents(documents).follow, paths))
    fits, found = template.match(source.data, source.starts, source.ends, {node for node in nodes if node is not None})
    is_other = ~fits if source.valid is None else ~fits & source.valid
    others = _Documents(documents.take(np.flatnonzero(is_other)))

    def member(steps: Sequence[Step], number: int | None) -> Column:
        if number is None:
            usual: Column = Column.constant(STRING, None, len(documents))
        else:
            starts, ends, valid, is_string = found[number]
            valid = valid if source.valid is None else valid & source.valid
            usual = _as_hive_writes(source.cut(starts, ends, valid), is_string & valid)
        return mend(usual, is_other, lambda _: others.follow(steps), documents)

    return list(map(member, paths, nodes))


class _Documents:
    """A column of JSON objects to search, examined once however many members are asked for."""

    def __init__(self, text: Column) -> None:
        self._text = text

    @lazy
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
            return parsed(self._text, steps, dict)
        members, is_string, unsure = self._objects.members(keys)
        rest = [Step(None, steps[len(keys) - 1].indexes), *steps[len(keys) :]]
        values = _as_hive_writes(members, is_string) if rest == [Step(None)] else parsed(members, rest, (dict, list))
        return mend(values, unsure, lambda documents: parsed(documents, steps, dict), self._text)


def _as_hive_writes(members: Column, is_string: Mask) -> Column:
    """Hive parses a value and writes it again, which changes fractions, arrays and objects."""
    only_strings = np.count_nonzero(is_string) == len(members) - members.array.null_count
    if only_strings or (TextBytes(members).data - ord("0")).max(initial=0) <= 9:
        return members

    def matching(pattern: str) -> Mask:
        return Column(BOOLEAN, pc.match_substring_regex(members.array, pattern).fill_null(True)).values()

    changing = ~(is_string | matching(_WRITTEN_AS_READ))
    if not changing.any():
        return members
    fractions = changing & matching("^-?[0-9]+[.eE]")
    values = mend(members, fractions, lambda numbers: printed(parse_floating(numbers, DOUBLE)), members)
    return mend(values, changing & ~fractions, lambda rest: parsed(rest, [], object), members)
