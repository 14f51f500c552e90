"""LIKE, whose patterns have only `%` for any run of characters and `_` for one."""

from __future__ import annotations

import re
from functools import reduce

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns import java_regex
from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.java_regex.characters import LINE_ENDS
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.text_bytes import TextBytes
from hive_kernel.datatypes import BOOLEAN
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import TEXT_LIKE, method, takes
from hive_kernel.functions.registry import scalar
from hive_kernel.tuning import tuning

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
    if pattern.is_constant or tuning.min_rows_per_like_pattern * Groups.by([pattern]).count <= len(text):
        return per_setting(_like, BOOLEAN, text, pattern)
    # Where nearly every row has its own pattern, as in `a LIKE concat('%', b, '%')`, Python is quicker.
    involved = ~Column(BOOLEAN, pc.match_substring_regex(pattern.array, r"^%?[^%_\\]*%?$")).values()
    simple, others = np.flatnonzero(~involved), np.flatnonzero(involved)
    pieces = [
        (simple, map_values(_fits_simple, BOOLEAN, text.take(simple), pattern.take(simple))),
        (others, per_setting(_like, BOOLEAN, text.take(others), pattern.take(others))),
    ]
    return scatter(BOOLEAN, len(text), pieces)


_MANY_PATTERNS = takes(TEXT_LIKE, least=2, variadic=True, returns=BOOLEAN)


@scalar(
    "likeany", _MANY_PATTERNS, usage="text LIKE ANY (pattern, ...)", example=("'planet' LIKE ANY ('a%', 'p%')", "true")
)
def like_any(text: Column, *patterns: Column) -> Column:
    """Whether `text` fits at least one of the patterns; NULL if any of them is NULL."""
    return Column(BOOLEAN, reduce(pc.or_, (like(text, pattern).array for pattern in patterns)))


@scalar(
    "likeall", _MANY_PATTERNS, usage="text LIKE ALL (pattern, ...)", example=("'planet' LIKE ALL ('p%', '%s')", "false")
)
def like_all(text: Column, *patterns: Column) -> Column:
    """Whether `text` fits every one of the patterns; NULL if any of them is NULL."""
    return Column(BOOLEAN, reduce(pc.and_, (like(text, pattern).array for pattern in patterns)))


def _fits_simple(value: str, pattern: str) -> bool:
    """For a pattern whose only wildcards are a `%` at either end."""
    core = pattern.strip("%")
    if pattern.startswith("%"):
        return core in value if pattern.endswith("%") else value.endswith(core)
    return value.startswith(core) if pattern.endswith("%") else value == core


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
    expression = re.escape(literals[0])
    for wildcard, literal in zip(wildcards, literals[1:], strict=True):
        expression += (".*" if wildcard == "%" else ".") + re.escape(literal)
    if len(text) < tuning.min_rows_for_byte_search or literals[0]:
        return _fits(text, expression)
    # Finding a long text is several times quicker than running the expression, and rules out most rows.
    # Without it, filters like those of TPC-H's Q13 and Q16 take 1.3 and 2.5 times as long.
    source, matched = TextBytes(text), np.ones(len(text), np.bool_)
    for literal in literals:
        matched &= source.may_have(literal.encode())
    candidates = text if matched.all() else text.take(np.flatnonzero(matched))
    matched[matched] = _fits(candidates, expression).values()
    return Column.from_numpy(BOOLEAN, matched, source.valid)


def _fits(text: Column, expression: str) -> Column:
    """As in Hive, the wildcards of a pattern that needs an expression do not match a line break."""
    if java_regex.rows_with(text, LINE_ENDS).any():
        return java_regex.matches(text, expression, whole=True)
    # With no wildcard at its ends, RE2 can skip to the first text and stop at the last.
    start = expression.removeprefix(".*") if expression.startswith(".*") else rf"\A{expression}"
    return java_regex.matches(text, start.removesuffix(".*") if start.endswith(".*") else rf"{start}\z")
