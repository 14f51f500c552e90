"""Finding and replacing plain text."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers, valid_in_all
from hive_kernel.columns.java_regex import split
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.nested import elements_of, owners
from hive_kernel.columns.text_bytes import TextBytes, text_of
from hive_kernel.datatypes import BOOLEAN, INT, STRING
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.text_calls import (
    POSITION,
    PRIMITIVE_AS_TEXT,
    TEXT,
    TEXT_LIKE,
    are_constant,
    method,
    or_default,
    takes,
)


@scalar("instr", takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT, returns=INT), example=("instr('banana', 'an')", "2"))
def instr(text: Column, sought: Column) -> Column:
    """Where `sought` first starts in `text`, counting from 1; 0 if it is not there."""
    return locate(sought, text)


@scalar(
    "locate",
    takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT, POSITION, returns=INT, least=2),
    example=("locate('an', 'banana', 3)", "4"),
)
def locate(sought: Column, text: Column, start: Column | None = None) -> Column:
    """Where `sought` first starts in `text` at or after `start`, counting from 1; 0 if it does not."""
    starts = or_default(start, INT, 1, text).values()
    if len(text) and sought.is_constant and sought.value:
        positions = _positions(TextBytes(text), sought.value.encode(), None if start is None else starts)
    elif start is None:
        positions = map_values(str.find, INT, text, sought).values() + 1
    else:
        positions = map_values(_position, INT, text, sought, Column.from_numpy(INT, starts.copy())).values()
    return Column.from_numpy(INT, positions, valid_in_all(sought, text))


def _positions(source: TextBytes, sought: bytes, starts: Numbers | None) -> Numbers:
    bounds, earliest = source.characters_before(source.offsets), None
    if starts is not None:
        wanted = np.where(starts > 0, np.minimum(bounds[:-1] + starts - 1, bounds[1:]), bounds[1:])
        earliest = source.bytes_before(wanted)
    found = source.first(sought, earliest)
    return ((source.characters_before(found) - bounds[:-1] + 1) * (found < source.ends)).astype(np.int32)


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


@scalar("replace", method(TEXT_LIKE, TEXT_LIKE, TEXT_LIKE), example=("replace('a.b.c', '.', '-')", "a-b-c"))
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
