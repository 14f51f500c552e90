"""Functions that take a pattern: LIKE, and those built on Java's regular expressions."""

from __future__ import annotations

import re
from functools import partial, reduce

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import scatter
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.mapping import are_constant, map_values, or_default, per_option
from hive_kernel.compute.columns.nested import elements_of, lists_of, owners, runs, structs_of
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.compute.columns.text_bytes import TextBytes
from hive_kernel.compute.functions.availability import takes_other_functions
from hive_kernel.compute.functions.java_values import as_hash_maps, to_strings
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import (
    INTEGER,
    PRIMITIVE_AS_TEXT,
    TEXT,
    TEXT_LIKE,
    CallSite,
    Signature,
    method,
    takes,
)
from hive_kernel.compute.java import regex
from hive_kernel.compute.java.regex import STRINGS
from hive_kernel.compute.java.regex.characters import LINE_ENDS
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, INT, STRING, MapType
from hive_kernel.core.tuning import tuning
from hive_kernel.core.versions import CONSTANT_MAPS_KEEP_ORDER, LIKE_WILDCARDS_MATCH_LINE_BREAKS

# A backslash escapes a wildcard and nothing else, not even a backslash.
_WILDCARD = re.compile(r"(?<!\\)([%_])")
_ESCAPE = re.compile(r"\\(?=[%_])")

_LONE_METACHARACTERS = {
    ".": "matches any character",
    "|": "is a choice between nothing and nothing",
    "||": "is a choice between nothing and nothing",
    "^": "is the start of the text",
    "$": "is the end of the text",
}

_STRING_MAP = MapType(STRING, STRING)


@scalar(
    "like",
    method(TEXT_LIKE, TEXT_LIKE, returns=BOOLEAN),
    usage="text LIKE pattern",
    example=("'planet' LIKE 'p_a%'", "true"),
)
def like(text: Column, pattern: Column, *, context: Context) -> Column:
    """Whether all of `text` fits the pattern, in which `%` is any run of characters and `_` is any one."""
    fits = partial(_like, across_lines=context.settings.has(LIKE_WILDCARDS_MATCH_LINE_BREAKS))
    if pattern.is_constant or tuning.min_rows_per_like_pattern * Groups.by([pattern]).count <= len(text):
        return per_option(fits, BOOLEAN, text, pattern)
    # Where nearly every row has its own pattern, as in `a LIKE concat('%', b, '%')`, Python is faster.
    is_complex = ~Column(BOOLEAN, pc.match_substring_regex(pattern.array, r"^%?[^%_\\]*%?$")).values()
    simple, others = np.flatnonzero(~is_complex), np.flatnonzero(is_complex)
    pieces = [
        (simple, map_values(_matches_simple, BOOLEAN, text.take(simple), pattern.take(simple))),
        (others, per_option(fits, BOOLEAN, text.take(others), pattern.take(others))),
    ]
    return scatter(BOOLEAN, len(text), pieces)


def _many_patterns(call: CallSite) -> Signature:
    text = TEXT_LIKE if takes_other_functions(call.settings) else TEXT.or_null()
    return takes(text, least=2, variadic=True, returns=BOOLEAN)(call)


@scalar(
    "likeany", _many_patterns, usage="text LIKE ANY (pattern, ...)", example=("'planet' LIKE ANY ('a%', 'p%')", "true")
)
def like_any(text: Column, *patterns: Column, context: Context) -> Column:
    """Whether `text` fits at least one of the patterns; NULL if any of them is NULL."""
    return Column(BOOLEAN, reduce(pc.or_, (like(text, pattern, context=context).array for pattern in patterns)))


@scalar(
    "likeall", _many_patterns, usage="text LIKE ALL (pattern, ...)", example=("'planet' LIKE ALL ('p%', '%s')", "false")
)
def like_all(text: Column, *patterns: Column, context: Context) -> Column:
    """Whether `text` fits every one of the patterns; NULL if any of them is NULL."""
    return Column(BOOLEAN, reduce(pc.and_, (like(text, pattern, context=context).array for pattern in patterns)))


def _matches_simple(value: str, pattern: str) -> bool:
    """For a pattern whose only wildcards are a `%` at either end."""
    core = pattern.strip("%")
    if pattern.startswith("%"):
        return core in value if pattern.endswith("%") else value.endswith(core)
    return value.startswith(core) if pattern.endswith("%") else value == core


def _like(text: Column, pattern: str, across_lines: bool) -> Column:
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
            return regex.contains(text, middle)
    expression = re.escape(literals[0])
    for wildcard, literal in zip(wildcards, literals[1:], strict=True):
        expression += (".*" if wildcard == "%" else ".") + re.escape(literal)
    if len(text) < tuning.min_rows_for_byte_search or literals[0]:
        return _matches_regex(text, expression, across_lines)
    # Finding a long text is several times faster than running the expression, and rules out most rows.
    # Without it, filters like those of TPC-H's Q13 and Q16 take 1.3 and 2.5 times as long.
    source, matched = TextBytes(text), np.ones(len(text), np.bool_)
    for literal in literals:
        matched &= source.may_have(literal.encode())
    candidates = text if matched.all() else text.take(np.flatnonzero(matched))
    matched[matched] = _matches_regex(candidates, expression, across_lines).values()
    return Column.from_numpy(BOOLEAN, matched, source.valid)


def _matches_regex(text: Column, expression: str, across_lines: bool) -> Column:
    if regex.rows_with(text, LINE_ENDS).any():
        return regex.matches(text, "(?s)" * across_lines + expression, whole=True)
    # With no wildcard at its ends, RE2 can skip to the first text and stop at the last.
    start = expression.removeprefix(".*") if expression.startswith(".*") else rf"\A{expression}"
    return regex.matches(text, start.removesuffix(".*") if start.endswith(".*") else rf"{start}\z")


def _check_separator(pattern: Column, context: Context) -> None:
    """Warn of a separator such as '.' that was surely meant as plain text."""
    if pattern.is_constant and (meaning := _LONE_METACHARACTERS.get(pattern.value)):
        escaped = "".join(rf"\\{character}" for character in pattern.value)
        context.notify(
            f"'{pattern.value}' is read as a regular expression, where it {meaning}. "
            f"For the text itself write '{escaped}'."
        )


@scalar(
    "rlike regexp",
    takes(TEXT, TEXT.checked_by(regex.group_count).as_text_if_constant(), returns=BOOLEAN),
    usage="text RLIKE pattern",
    example=(r"'room 12' RLIKE '\\d+$'", "true"),
)
def rlike(text: Column, pattern: Column) -> Column:
    """Whether a Java regular expression is found anywhere in `text`. The empty pattern is found nowhere."""

    def search(values: Column, expression: str) -> Column:
        return regex.matches(values, expression or r"[^\s\S]")

    return per_option(search, BOOLEAN, text, to_strings(pattern))


@scalar(
    "regexp_extract",
    method(TEXT_LIKE, TEXT_LIKE, INTEGER, least=2),
    example=(r"regexp_extract('id=42', '(\\w+)=(\\d+)', 2)", "42"),
)
def regexp_extract(text: Column, pattern: Column, group: Column | None = None) -> Column:
    """A group of the first match (by default group 1; 0 is the whole match), or '' if nothing matches."""
    return per_option(regex.extract, STRING, text, pattern, or_default(group, INT, 1, text))


@scalar(
    "regexp_extract_all",
    method(TEXT_LIKE, TEXT_LIKE, INTEGER, returns=STRINGS, least=2),
    example=(r"regexp_extract_all('a1b22', '\\d+', 0)", '["1","22"]'),
)
def regexp_extract_all(text: Column, pattern: Column, group: Column | None = None) -> Column:
    """An array of one group (by default group 1; 0 is the whole match) of every match."""
    return per_option(regex.extract_all, STRINGS, text, pattern, or_default(group, INT, 1, text))


@scalar(
    "regexp_replace",
    method(TEXT_LIKE, TEXT_LIKE, TEXT_LIKE),
    grows=True,
    example=(r"regexp_replace('ann lee', '(\\w+) (\\w+)', '$2, $1')", "lee, ann"),
)
def regexp_replace(text: Column, pattern: Column, replacement: Column, *, context: Context) -> Column:
    """`text` with every match replaced. In the replacement `$1` stands for the first group."""
    replaced = per_option(regex.replace, STRING, text, pattern, replacement)
    # Replacing '^' or '$' adds a prefix or a suffix, and replacing '.' with '*' hides a value.
    if pattern.is_constant and pattern.value not in ("^", "$") and replacement.slice(0, 1).to_list() != ["*"]:
        _check_separator(pattern, context)
    return replaced


@scalar(
    "split",
    takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT.checked_by(regex.group_count).as_text_if_constant(), returns=STRINGS),
    example=("split('a,b,,c', ',')", '["a","b","","c"]'),
)
def split(text: Column, pattern: Column, *, context: Context) -> Column:
    r"""The pieces between the matches of a regular expression. To split at a dot, write `'\\.'`."""
    pattern = to_strings(pattern)
    pieces = per_option(regex.split, STRINGS, text, pattern)
    _check_separator(pattern, context)
    return pieces


@scalar(
    "str_to_map",
    takes(TEXT, TEXT, TEXT, returns=_STRING_MAP, least=1, type_code=10014),
    example=("str_to_map('a=1&b=2', '&', '=')", '{"a":"1","b":"2"}'),
)
def str_to_map(
    text: Column, between_pairs: Column | None = None, within_pair: Column | None = None, *, context: Context
) -> Column:
    """A map of the pairs in `text`. The separators are regular expressions, by default ',' and ':'."""
    separators = []
    for given, default in [(between_pairs, ","), (within_pair, ":")]:
        separator = or_default(given, STRING, default, text)
        _check_separator(separator, context)
        separators.append(Column(STRING, separator.array.fill_null(default)) if separator.has_nulls else separator)
    maps = per_option(_to_map, _STRING_MAP, text, *separators)
    if maps.has_nulls:
        maps = Column(_STRING_MAP, maps.array.fill_null([]))
    # Hive 2.3 folds a call of constants into a HashMap.
    is_hashed = are_constant(text, *separators) and not context.settings.has(CONSTANT_MAPS_KEEP_ORDER)
    return as_hash_maps(maps) if is_hashed else maps


def _to_map(text: Column, between_pairs: str, within_pair: str) -> Column:
    pairs, rows = _without_trailing_empties(*elements_of(regex.split(text, between_pairs)))
    if not len(pairs):  # Hive then never looks at the second pattern, which may be no valid one.
        return lists_of(_STRING_MAP, Column.of(_STRING_MAP.entry, []), np.zeros(len(text), np.int64))
    halves, counts = elements_of(regex.split(pairs, within_pair, max_splits=1))
    key_places = counts.cumsum() - counts
    value_places = np.where(counts == 2, key_places + 1, -1)
    # A repeated key keeps its first place and takes its last value.
    same_key = Groups.by([Column.from_numpy(BIGINT, rows), halves.take(key_places)])
    if same_key.count < len(rows):
        last_values = np.empty(same_key.count, np.int64)
        last_values[same_key.codes] = value_places
        kept = np.sort(same_key.first_rows())
        rows, key_places, value_places = rows[kept], key_places[kept], last_values[same_key.codes[kept]]
    sizes = np.bincount(rows, minlength=len(text))
    fields = [halves.take(key_places), halves.take(Selection(value_places, nullable=True))]
    return lists_of(_STRING_MAP, structs_of(_STRING_MAP.entry, fields), sizes)


def _without_trailing_empties(pieces: Column, sizes: Indices) -> tuple[Column, Indices]:
    """The pieces that Java's one-argument `split` keeps, and the row of each."""
    rows, filled = owners(sizes), pc.binary_length(pieces.array).to_numpy() > 0
    if filled.all():
        return pieces, rows
    places, kept_sizes = runs(0, sizes), (sizes == 1).astype(np.int64)
    kept_sizes[rows[filled]] = places[filled] + 1
    kept = np.flatnonzero(places < kept_sizes[rows])
    return pieces.take(kept), rows[kept]
