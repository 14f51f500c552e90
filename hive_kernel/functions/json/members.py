"""What paths lead to in a whole column of JSON documents.

Python's parser reads any document. Those that one program wrote are matched to a template instead, which is six
times as fast: on a log of millions of rows, that saves seconds in every query.
"""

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
from hive_kernel.functions.json.templates import Template
from hive_kernel.tuning import tuning

# Integers, booleans, and the short fractions that Java prints without an exponent.
_WRITTEN_AS_READ = (
    r"^(0|-?[1-9][0-9]*|true|false"
    r"|-?[1-9][0-9]{0,6}\.(0|[0-9]{0,7}[1-9])|-?0\.0{0,2}[1-9]([0-9]{0,9}[1-9])?)$"
)


def parsed(documents: Column, steps: Sequence[Step], root: type | tuple[type, ...]) -> Column:
    return map_values(partial(value_at, steps=steps, root=root), STRING, documents)


def members_at(documents: Column, paths: Sequence[Sequence[Step]]) -> list[Column]:
    """What each path leads to in a column of objects: by their usual template, and in the others by parsing."""
    if len(documents) < tuning.min_rows_for_json_template or not paths:
        return [parsed(documents, steps, dict) for steps in paths]
    source = TextBytes(documents)
    template = Template.usual(source.data, source.starts, source.ends, least_share=0.5)
    nodes = [template and template.node_at(steps) for steps in paths]
    if template is None or not all(isinstance(node, int | None) for node in nodes):
        return [parsed(documents, steps, dict) for steps in paths]
    fits, found = template.match(source.data, source.starts, source.ends, {node for node in nodes if node is not None})
    is_other = ~fits if source.valid is None else ~fits & source.valid

    def member(steps: Sequence[Step], number: int | None) -> Column:
        if number is None:
            usual: Column = Column.constant(STRING, None, len(documents))
        else:
            starts, ends, valid, is_string = found[number]
            valid = valid if source.valid is None else valid & source.valid
            usual = _as_hive_writes(source.cut(starts, ends, valid), is_string & valid)
        return mend(usual, is_other, lambda others: parsed(others, steps, dict), documents)

    return list(map(member, paths, nodes))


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
