"""Splitting text into arrays and maps, at separators that are regular expressions."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns import java_regex
from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.java_regex import STRINGS
from hive_kernel.columns.nested import elements_of, lists_of, owners, runs, structs_of
from hive_kernel.columns.selection import Indices, Selection
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, STRING, MapType
from hive_kernel.functions.java_values import as_hash_maps, to_strings
from hive_kernel.functions.options import are_constant, or_default, per_setting
from hive_kernel.functions.parameters import PRIMITIVE_AS_TEXT, TEXT, takes
from hive_kernel.functions.patterns.traps import check_separator
from hive_kernel.functions.registry import scalar

_STRING_MAP = MapType(STRING, STRING)


@scalar(
    "split",
    takes(
        PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT.checked_by(java_regex.group_count).spelled_if_constant(), returns=STRINGS
    ),
    example=("split('a,b,,c', ',')", '["a","b","","c"]'),
)
def split(text: Column, pattern: Column, *, context: Context) -> Column:
    r"""The pieces between the matches of a regular expression. To split at a dot, write `'\\.'`."""
    pattern = to_strings(pattern)
    pieces = per_setting(java_regex.split, STRINGS, text, pattern)
    check_separator(pattern, context)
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
        check_separator(separator, context)
        separators.append(Column(STRING, separator.array.fill_null(default)) if separator.has_nulls else separator)
    maps = per_setting(_to_map, _STRING_MAP, text, *separators)
    if maps.has_nulls:
        maps = Column(_STRING_MAP, maps.array.fill_null([]))
    # Hive folds a call of constants into a HashMap.
    return as_hash_maps(maps) if are_constant(text, *separators) else maps


def _to_map(text: Column, between_pairs: str, within_pair: str) -> Column:
    pairs, rows = _without_trailing_empties(*elements_of(java_regex.split(text, between_pairs)))
    if not len(pairs):  # Hive then never looks at the second pattern, which may be no valid one.
        return lists_of(_STRING_MAP, Column.of(_STRING_MAP.entry, []), np.zeros(len(text), np.int64))
    halves, counts = elements_of(java_regex.split(pairs, within_pair, most_splits=1))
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
