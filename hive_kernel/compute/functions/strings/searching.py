"""Finding and replacing plain text."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.mapping import are_constant, map_values, or_default
from hive_kernel.compute.columns.nested import elements_of, owners
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.columns.text_bytes import TextBytes, text_of
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import (
    POSITION,
    PRIMITIVE_AS_TEXT,
    TEXT,
    TEXT_LIKE,
    as_position,
    method,
    takes,
)
from hive_kernel.compute.java.regex import split
from hive_kernel.core.datatypes import BOOLEAN, INT, STRING
from hive_kernel.core.tuning import tuning

_MAX_VECTORIZED_NEEDLE_BYTES = 64


@scalar("instr", takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT, returns=INT), example=("instr('banana', 'an')", "2"))
def instr(text: Column, sought: Column) -> Column:
    """Where `sought` first starts in `text`, counting from 1; 0 if it is not there."""
    return locate(sought, text)


@scalar(
    "locate position",
    takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT, POSITION, returns=INT, least=2),
    example=("locate('an', 'banana', 3)", "4"),
)
def locate(sought: Column, text: Column, start: Column | None = None) -> Column:
    """Where `sought` first starts in `text` at or after `start`, counting from 1; 0 if it does not."""
    start = None if start is None else as_position(start)
    if len(text) and sought.is_constant and sought.value:
        source = TextBytes(text)
        positions = _positions(source, source.first(sought.value.encode(), _earliest(source, start)))
    elif len(text) >= tuning.min_rows_for_byte_search and _are_short(needles := TextBytes(sought)):
        # Without this branch, a query that searches 200,000 rows for another column takes over twice as long.
        source = TextBytes(text)
        positions = _positions(source, _first_of_each(source, needles, _earliest(source, start)))
    else:
        starts = Column.from_numpy(INT, or_default(start, INT, 1, text).values().copy())
        positions = map_values(_position, INT, text, sought, starts).values()
    return Column.from_numpy(INT, positions, valid_in_all(sought, text))


def _earliest(source: TextBytes, start: Column | None) -> Indices:
    """The byte at which each row's search starts."""
    if start is None:
        return source.starts
    bounds, starts = source.characters_before(source.offsets), start.values()
    return source.bytes_before(np.where(starts > 0, np.minimum(bounds[:-1] + starts - 1, bounds[1:]), bounds[1:]))


def _positions(source: TextBytes, found: Indices) -> Numbers:
    """The place of a byte in each row, in characters from 1; 0 for the row's end."""
    skipped = source.characters_before(found) - source.characters_before(source.starts)
    return ((skipped + 1) * (found < source.ends)).astype(np.int32)


def _are_short(needles: TextBytes) -> bool:
    """Whether each that is not NULL has a byte, and none so many that a step for each would be slow."""
    sizes = np.diff(needles.offsets)[slice(None) if needles.valid is None else needles.valid]
    return bool(len(sizes) and sizes.min() > 0 and sizes.max() <= _MAX_VECTORIZED_NEEDLE_BYTES)


def _first_of_each(source: TextBytes, needles: TextBytes, earliest: Indices) -> Indices:
    """As `TextBytes.first`, with a needle for each row. The places that still match take their next byte together."""
    sizes, found = np.diff(needles.offsets), source.ends.copy()
    initials = needles.data.take(needles.starts, mode="clip")
    places = np.flatnonzero(source.data == initials.repeat(np.diff(source.offsets)))
    rows = owners(np.diff(places.searchsorted(source.offsets)))
    is_candidate, matched = (places >= earliest[rows]) & (places <= (source.ends - sizes)[rows]), 1
    while len(kept := np.flatnonzero(is_candidate)):
        places, rows = places[kept], rows[kept]
        is_whole = sizes[rows] <= matched
        np.minimum.at(found, rows[is_whole], places[is_whole])
        wanted = needles.data.take(needles.starts[rows] + matched, mode="clip")
        is_candidate = ~is_whole & (source.data.take(places + matched, mode="clip") == wanted)
        matched += 1
    return found


def _position(text: str, sought: str, start: int) -> int:
    if start < 1:
        return 0
    return text.find(sought, start - 1) + 1 if sought else int(start - 1 <= len(text.encode()))


@scalar("find_in_set", method(TEXT_LIKE, TEXT_LIKE, returns=INT), example=("find_in_set('b', 'a,b,c')", "2"))
def find_in_set(sought: Column, items: Column) -> Column:
    """The position of `sought` among items that commas separate, or 0."""
    pieces, sizes = elements_of(split(items, ","))
    rows = owners(sizes)
    equal = np.flatnonzero(Column(BOOLEAN, pc.equal(pieces.array, sought.take(rows).datum)).values())[::-1]
    positions = np.zeros(len(items), np.int32)
    positions[rows[equal]] = equal - (sizes.cumsum() - sizes)[rows[equal]] + 1
    return Column.from_numpy(INT, positions, valid_in_all(sought, items))


@scalar("replace", method(TEXT_LIKE, TEXT_LIKE, TEXT_LIKE), grows=True, example=("replace('a.b.c', '.', '-')", "a-b-c"))
def replace(text: Column, old: Column, new: Column) -> Column:
    """`text` with every `old` replaced by `new`. Neither is a pattern."""
    if not (len(text) and are_constant(old, new) and old.value and new.value is not None):
        return map_values(str.replace, STRING, text, old, new)
    if len(old.value.encode()) == len(new.value.encode()) == 1:
        return translate(text, old, new)
    return Column(STRING, pc.replace_substring(text.array, old.value, new.value))


@scalar(
    "translate",
    takes(TEXT.or_null(), TEXT.or_null(), TEXT.or_null()),
    example=("translate('hello', 'elo', 'ip')", "hipp"),
)
def translate(text: Column, old: Column, new: Column) -> Column:
    """`text` with each character of `old` changed to the one at its place in `new`, or dropped if none is."""
    if not (len(text) and are_constant(old, new)) or old.has_nulls or new.has_nulls:
        return map_values(lambda value, *sides: value.translate(_changes(*sides)), STRING, text, old, new)
    changes = _changes(old.value, new.value)
    if not (old.value + new.value).isascii():
        return map_values(lambda value: value.translate(changes), STRING, text)
    return translate_ascii(text, changes)


def translate_ascii(text: Column, changes: dict[int, int | None]) -> Column:
    """`str.translate` for changes within ASCII, whose bytes are part of no other character."""
    source, table = TextBytes(text), bytearray(range(256))
    dropped = bytes(code for code, change in changes.items() if change is None)
    for code, change in changes.items():
        table[code] = code if change is None else change
    data, offsets = source.data.tobytes(), source.offsets
    if dropped:
        is_dropped = np.frombuffer(data.translate(bytes(code in dropped for code in range(256))), np.bool_)
        offsets = offsets - np.flatnonzero(is_dropped).searchsorted(offsets)
    return text_of(STRING, np.frombuffer(data.translate(table, dropped), np.uint8), offsets, source.valid)


def _changes(old: str, new: str) -> dict[int, int | None]:
    """Where `old` repeats a character, its first place counts."""
    places = reversed(range(len(old)))
    return {ord(old[place]): ord(new[place]) if place < len(new) else None for place in places}
