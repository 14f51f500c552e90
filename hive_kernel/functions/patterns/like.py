"""LIKE, whose patterns have only `%` for any run of characters and `_` for one."""

from __future__ import annotations

import re

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns import java_regex
from hive_kernel.columns.column import Column
from hive_kernel.columns.java_regex.characters import LINE_ENDS
from hive_kernel.columns.masks import mend
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.text_bytes import TextBytes
from hive_kernel.datatypes import BOOLEAN
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.text_calls import TEXT_LIKE, method, per_setting

# A backslash escapes a wildcard and nothing else, not even a backslash.
_WILDCARD = re.compile(r"(?<!\\)([%_])")
_ESCAPE = re.compile(r"\\(?=[%_])")


@scalar(
    "like",
    method(TEXT_LIKE, TEXT_LIKE, returns=BOOLEAN),
    usage="text LIKE pattern",
    example=("'planet' LIKE 'p_a%'", "true"),
)
def like(text: Column, pattern: Column) -> Column:
    """Whether all of `text` fits the pattern, in which `%` is any run of characters and `_` is any one."""
    return per_setting(_like, BOOLEAN, text, pattern)


def _like(text: Column, pattern: str) -> Column:
    parts = _WILDCARD.split(pattern)
    literals, wildcards = [_ESCAPE.sub("", part) for part in parts[::2]], parts[1::2]
    match literals, wildcards:
        case [whole], []:
            return Column(BOOLEAN, pc.equal(text.array, whole))
        case [start, ""], ["%"]:
            return Column(BOOLEAN, pc.starts_with(text.array, start))
        case ["", end], ["%"]:
            return Column(BOOLEAN, pc.ends_with(text.array, end))
        case ["", middle, ""], ["%", "%"]:
            return java_regex.contains(text, middle)
    # As in Hive, the wildcards of any other pattern do not match a line break.
    expression = re.escape(literals[0])
    for wildcard, literal in zip(wildcards, literals[1:], strict=True):
        expression += (".*" if wildcard == "%" else ".") + re.escape(literal)

    def exactly(values: Column) -> Column:
        return java_regex.matches(values, expression, whole=True)

    if "_" in wildcards:
        return exactly(text)
    matched = _has_in_order(text, literals)
    draft = Column.from_numpy(BOOLEAN, matched, text.valid())
    return mend(draft, matched & java_regex.rows_with(text, LINE_ENDS), exactly, text)


def _has_in_order(text: Column, literals: list[str]) -> Mask:
    """Whether each value starts with the first text, ends with the last, and has the others between."""
    source = TextBytes(text)
    start, *middle, end = (literal.encode() for literal in literals)
    rows = np.flatnonzero(Column(BOOLEAN, pc.starts_with(text.array, start)).values()) if start else None
    reached = source.starts if rows is None else source.starts[rows] + len(start)
    limits = (source.ends if rows is None else source.ends[rows]) - len(end)
    for needle in filter(None, middle):
        reached = source.marks(needle).next(reached) + len(needle)
        kept = np.flatnonzero(reached <= limits)
        rows, reached, limits = kept if rows is None else rows[kept], reached[kept], limits[kept]
    matched = np.zeros(len(text), np.bool_)
    matched[slice(None) if rows is None else rows] = reached <= limits
    return matched & Column(BOOLEAN, pc.ends_with(text.array, end)).values() if end else matched
