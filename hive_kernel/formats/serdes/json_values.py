"""JSON values as columns: by a template where all are alike, through Arrow where their types fit, else one by one."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from hive_kernel.columns.buffers import strings_of
from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import lists_of, structs_of
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, BOOLEAN, STRING, ArrayType, DataType, MapType, StructType
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.binaries import contents_of, decoded
from hive_kernel.formats.from_arrow import ArrowReader, whole
from hive_kernel.formats.misreads.values import ValueWatch
from hive_kernel.formats.misreads.wording import shown
from hive_kernel.formats.serdes.dialect import timestamp_formats
from hive_kernel.formats.serdes.digits import read_short_numbers
from hive_kernel.formats.serdes.parsing import parse, read_primitive
from hive_kernel.formats.spans import Spans
from hive_kernel.functions.json.templates import Template

LEAST_ROWS_FOR_SHORTCUTS = 200
_LARGEST_BLOCK = 2**31 - 1


class Number(str):
    """A JSON number as it was written, so that a DECIMAL loses no digit."""

    __slots__ = ()  # or the garbage collector would track each


class ShapeError(Exception):
    """A value that is not the array or object that its column declares."""


class JsonReader:
    """Reads one column from parsed values. A primitive is read from its text, as in a delimited file."""

    def __init__(self, layout: Layout, position: int, context: Context) -> None:
        self.watch, self._context = ValueWatch(layout, position), context
        self._timestamp_formats = timestamp_formats(layout.options)

    def read(self, values: Sequence[Any], type_: DataType) -> Column:
        if type_.is_primitive:
            texts = [value if value is None or isinstance(value, str) else _spelled(value) for value in values]
            text = _strings(texts)
            column = parse(text, type_, self._context, self._timestamp_formats)
            self.watch.parsed(text, column)
            return column
        kind = list if isinstance(type_, ArrayType) else dict
        for value in values:
            if value is not None and not isinstance(value, kind):
                raise ShapeError(shown(_spelled(value)))
        valid = np.array([value is not None for value in values], np.bool_)
        if isinstance(type_, StructType):
            rows = [{key.lower(): member for key, member in (value or {}).items()} for value in values]
            pairs = zip(type_.names, type_.types, strict=True)
            return structs_of(
                type_, [self.read([row.get(name.lower()) for row in rows], own) for name, own in pairs], valid
            )
        sizes = np.array([len(value or ()) for value in values], np.int64)
        firsts = [first for value in values for first in value or ()]
        if isinstance(type_, ArrayType):
            return lists_of(type_, self.read(firsts, type_.element), sizes, valid)
        assert isinstance(type_, MapType)
        members = self.read([member for value in values if value for member in value.values()], type_.value)
        return lists_of(type_, structs_of(type_.entry, [self.read(firsts, type_.key), members]), sizes, valid)


def read_alike(records: Spans, keys: Mapping[int, str], layout: Layout, context: Context) -> Batch | None:
    """The primitive columns at these positions, if all records fit one template that has their keys."""
    if len(records) < LEAST_ROWS_FOR_SHORTCUTS or not all(layout.types[at].is_primitive for at in keys):
        return None
    if (template := Template.usual(records.octets, records.starts, records.ends, least_share=1)) is None:
        return None
    tree = {key.lower(): node for key, node in template.tree.items()}
    if not all(isinstance(tree.get(key), int) for key in keys.values()) or _text_of(records) is None:
        return None
    fits, found = template.match(records.octets, records.starts, records.ends, {tree[key] for key in keys.values()})
    if not fits.all():
        return None
    columns, notices, formats = {}, [], timestamp_formats(layout.options)
    for at, key in keys.items():
        values, type_, watch = found[tree[key]], layout.types[at], ValueWatch(layout, at)
        spans = Spans(records.data, values.starts, values.ends).only(values.valid)
        numbers = read_short_numbers(spans, type_)
        columns[layout.names[at]] = numbers or read_primitive(spans.to_array(), type_, watch, context, formats)
        notices += watch.notices
    return Batch(columns, len(records), tuple(notices))


def read_regular(
    records: Spans, wanted: Mapping[str, DataType], layout: Layout, context: Context
) -> dict[str, Column] | None:
    """The columns by key, or None where Arrow might not read them as `JsonReader` would."""
    forms = {key: _arrow_form(type_) for key, type_ in wanted.items()}
    if len(records) < LEAST_ROWS_FOR_SHORTCUTS or None in forms.values() or "timestamp.formats" in layout.options:
        return None
    if (records.starts[1:] == records.ends[:-1]).any():  # not the lines of a text file
        return None
    if (text := _text_of(records)) is None or _may_spell_otherwise(text, set(_keys_in(wanted))):
        return None
    try:
        table = pa.json.read_json(
            pa.BufferReader(data := contents_of(text)),
            pa.json.ReadOptions(use_threads=False, block_size=min(len(data) + 1, _LARGEST_BLOCK)),
            # Arrow would make a whole column of each other key, and a map may have new ones in every row.
            pa.json.ParseOptions(explicit_schema=pa.schema(forms), unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    if table.num_rows != len(records):
        return None
    columns, reader = {}, ArrowReader(Path(), layout, context)
    for key, type_ in wanted.items():
        array = whole(table[key])
        if array.null_count == len(array):
            return None
        column = reader.column(array, None, STRING if type_.is_temporal else type_)
        columns[key] = parse(column, type_, context) if type_.is_temporal else column
        if columns[key].has_nulls and columns[key].array.null_count > array.null_count:
            return None
    return columns


def _text_of(records: Spans) -> pa.Array | None:
    """All of them as one string, if they are UTF-8."""
    text, is_garbled = decoded(strings_of(BINARY, records.octets, np.array([records.starts[0], records.ends[-1]])))
    return None if is_garbled else text.array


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
    return bool(pc.match_substring_regex(text, rf'(?:{"|".join(spellings)})"\s*:')[0].as_py())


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


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_spelled(key)}:{_spelled(member)}" for key, member in value.items()) + "}"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def _strings(texts: Sequence[str | None]) -> Column:
    try:
        return Column.of(STRING, texts)
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return Column.of(STRING, [text and text.encode(errors="replace") for text in texts])
