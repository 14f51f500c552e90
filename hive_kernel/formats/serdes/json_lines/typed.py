"""A shortcut for lines of JSON whose values have their columns' types, which pyarrow then reads."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from hive_kernel.context import Context
from hive_kernel.datatypes import BOOLEAN, STRING, ArrayType, DataType, StructType
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.binaries import contents_of
from hive_kernel.formats.from_arrow import ArrowReader, whole
from hive_kernel.formats.serdes.parsing import parse
from hive_kernel.formats.spans import Spans

_LARGEST_BLOCK = 2**31 - 1


def read(lines: Spans, keys: Mapping[int, str], layout: Layout, context: Context) -> Batch | None:
    """The columns at these positions, or None where pyarrow might read them otherwise than Hive."""
    wanted = {key: layout.types[at] for at, key in keys.items()}
    forms = {key: _arrow_form(type_) for key, type_ in wanted.items()}
    if None in forms.values() or len(wanted) < len(keys) or "timestamp.formats" in layout.options:
        return None
    if not _are_braced(lines) or _may_spell_otherwise(lines.whole(), set(_keys_in(wanted))):
        return None
    if (table := _table_in(contents_of(lines.whole()), forms)) is None or table.num_rows != len(lines):
        return None
    columns, reader = {}, ArrowReader(Path(), layout, context)
    for at, key in keys.items():
        array, type_ = whole(table[key]), wanted[key]
        column = reader.column(array, None, STRING if type_.is_temporal else type_)
        columns[layout.names[at]] = column = parse(column, type_, context) if type_.is_temporal else column
        # A key that no line has, or a date that does not parse, calls for a notice.
        if array.null_count == len(array) or (column.has_nulls and column.array.null_count > array.null_count):
            return None
    return Batch(columns, len(lines))


def _table_in(text: memoryview, forms: Mapping[str, pa.DataType]) -> pa.Table | None:
    """These members of a sequence of objects, or None unless they have these types. Others are not checked."""
    try:
        table = pa.json.read_json(
            pa.BufferReader(text),
            pa.json.ReadOptions(use_threads=False, block_size=min(len(text) + 1, _LARGEST_BLOCK)),
            # Arrow would make a whole column of each other key, and a map may have new ones in every row.
            pa.json.ParseOptions(explicit_schema=pa.schema(forms), unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    return table


def _are_braced(lines: Spans) -> bool:
    """pyarrow heeds no line ends, so a blank line and one with two objects would pass for two rows."""
    firsts, lasts = (lines.octets.take(places, mode="clip") for places in (lines.starts, lines.ends - 1))
    return bool((firsts == ord("{")).all() and (lasts == ord("}")).all())


def _keys_in(members: Mapping[str, DataType]) -> Iterator[str]:
    for key, type_ in members.items():
        yield key.lower()
        while isinstance(type_, ArrayType):
            type_ = type_.element
        if isinstance(type_, StructType):
            yield from _keys_in(dict(zip(type_.names, type_.types, strict=True)))


def _may_spell_otherwise(text: pa.Array, keys: Collection[str]) -> bool:
    """Whether one of these keys may stand with a capital, or with an escape that could hide one."""
    are_words = all(re.fullmatch(r"\w+", key, re.ASCII) for key in keys)
    spellings = [r'\\u(?:00[0-7]|212)[^"]*' if are_words else r'\\[^"]*']  # U+212A is a capital of k.
    spellings += (
        rf'"{re.escape(key[:at])}(?:{letter.upper()}|[^\x00-\x7f{letter}])(?i:{re.escape(key[at + 1 :])})'
        for key in keys
        for at, letter in enumerate(key)
        if letter != letter.upper()
    )
    return bool(pc.match_substring_regex(text.view(STRING.arrow), rf'(?:{"|".join(spellings)})"\s*:')[0].as_py())


def _arrow_form(type_: DataType, *, is_nested: bool = False) -> pa.DataType | None:
    if type_.is_text or (type_.is_temporal and not is_nested):
        return pa.string()
    if isinstance(type_, ArrayType):
        element = _arrow_form(type_.element, is_nested=True)
        return None if element is None else pa.list_(element)
    if isinstance(type_, StructType):
        members = [_arrow_form(member, is_nested=True) for member in type_.types]
        return None if None in members else pa.struct(zip(map(str.lower, type_.names), members, strict=True))
    return type_.arrow if type_.is_numeric or type_ == BOOLEAN else None
