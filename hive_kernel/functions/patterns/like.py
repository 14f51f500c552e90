"""LIKE, whose patterns have only `%` for any run of characters and `_` for one."""

from __future__ import annotations

import re

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns import java_regex
from hive_kernel.columns.column import Column
from hive_kernel.datatypes import BOOLEAN
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.text_calls import TEXT_LIKE, method, per_setting

# A backslash escapes a wildcard and nothing else, not even a backslash.
_WILDCARD = re.compile(r"(?<!\\)([%_])")
_ESCAPE = re.compile(r"\\(?=[%_])")
# Below these sizes, searching for a pattern's texts first saves nothing.
_LEAST_ROWS_TO_SIFT = 1000
_LEAST_LENGTH_TO_SIFT = 2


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
    spelled = [re.escape(literals[0])]
    for wildcard, literal in zip(wildcards, literals[1:], strict=True):
        spelled += [".*" if wildcard == "%" else ".", re.escape(literal)]
    return _sifted_matches(text, "".join(spelled), literals[1:])


def _sifted_matches(text: Column, expression: str, literals: list[str]) -> Column:
    """Runs the expression only on the rows that have each of its texts, which are far quicker to find."""
    rows, candidates = np.arange(len(text)), text
    for literal in sorted(literals, key=len, reverse=True):
        if len(rows) >= _LEAST_ROWS_TO_SIFT and len(literal) >= _LEAST_LENGTH_TO_SIFT:
            kept = np.flatnonzero(java_regex.contains(candidates, literal).values())
            rows, candidates = rows.take(kept), candidates.take(kept)
    matched = np.zeros(len(text), np.bool_)
    matched[rows] = java_regex.matches(candidates, expression, whole=True).values()
    return Column.from_numpy(BOOLEAN, matched, text.valid())
