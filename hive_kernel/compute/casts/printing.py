"""Values as Hive's command line prints them."""

from __future__ import annotations

import re
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of
from hive_kernel.compute.columns.text_bytes import fixed_text, joined
from hive_kernel.compute.java.numbers import print_decimal, print_floating
from hive_kernel.compute.java.times import print_temporal
from hive_kernel.compute.java.times.zoned import print_zoned
from hive_kernel.core.datatypes import (
    BINARY,
    BOOLEAN,
    STRING,
    ArrayType,
    BoundedText,
    DecimalType,
    MapType,
    StructType,
    ZonedType,
)

_ESCAPE_LETTERS = {"\\": "\\", '"': '"', "\n": "n"}  # The backslash comes first, since each escape adds one.
_RARE_ESCAPES = {
    **{code: f"\\u{code:04x}" for code in range(32)},
    **{ord(character): f"\\{letter}" for character, letter in zip("\b\f\r\t", "bfrt", strict=True)},
}
# Java prints one U+FFFD for these bytes, where Python would print one for each.
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]?")
_STRINGS = ArrayType(STRING)


def printed(column: Column) -> Column:
    """Each value as a STRING; NULL stays NULL."""
    type_ = column.type
    if type_ == STRING:
        return column
    if isinstance(column, Constant):
        return Constant(printed(column.single), len(column))
    if dictionary := column.dictionary():
        return printed(dictionary[0]).take(dictionary[1])
    if type_.is_floating:
        return print_floating(column)
    if isinstance(type_, DecimalType):
        return print_decimal(column, padded=type_.padded)
    if isinstance(type_, ZonedType):
        return print_zoned(column, type_.zone)
    if type_.is_temporal or type_.is_interval:
        return print_temporal(column)
    if isinstance(type_, BoundedText) and type_.name == "char":
        return Column(STRING, pc.utf8_rpad(column.array, type_.length, " "))
    if type_ == BINARY:
        return _decode_utf8(column)
    return Column(STRING, column.array.cast(STRING.arrow) if type_.is_primitive else _print_nested(column))


def _decode_utf8(column: Column) -> Column:
    try:
        return Column(STRING, column.array.cast(STRING.arrow))
    except pa.ArrowInvalid:
        return map_values(lambda raw: _SURROGATE.sub(b"\xff", raw).decode(errors="replace"), STRING, column)


def _print_nested(column: Column) -> pa.Array:
    type_ = column.type
    if isinstance(type_, ArrayType | MapType):
        elements, sizes = elements_of(column)
        if isinstance(type_, MapType):
            keys, values = fields_of(elements)
            items, (opening, closing) = joined(_as_json(keys), ":", _as_json(values)), ("{", "}")
        else:
            items, (opening, closing) = _as_json(elements), ("[", "]")
        lists = lists_of(_STRINGS, Column(STRING, items), sizes, column.valid()).array
        large = lists.cast(pa.large_list(STRING.arrow))
        return joined(opening, pc.binary_join(large, fixed_text(",")), closing)
    fields = [_as_json(field) for field in fields_of(column)]
    if isinstance(type_, StructType):
        labels = [pa.scalar(f'{"," * bool(at)}"{name}":', STRING.arrow) for at, name in enumerate(type_.names)]
        parts = [part for pair in zip(labels, fields, strict=True) for part in pair]
    else:
        parts = [fields[0], ":", pc.choose(fields_of(column)[0].array, *fields[1:])]
    return pc.if_else(column.array.is_valid(), joined("{", *parts, "}"), fixed_text(None))


def _as_json(column: Column) -> pa.Array:
    """Values as they print inside an array, a map or a struct."""
    type_ = column.type
    text = print_decimal(column, padded=False) if isinstance(type_, DecimalType) else printed(column)
    if type_.is_text:
        special = Column(BOOLEAN, pc.match_substring_regex(text.array, r'[\x00-\x1f"\\]')).values()
        text = patch_rows(text, special, _escape, text)
    quoted = joined('"', text.array, '"') if type_.is_text or type_.is_temporal else text.array
    return quoted.fill_null(fixed_text("null"))


def _escape(text: Column) -> Column:
    """Arrow does the common escapes, and Python the others."""
    array = text.array
    for character, letter in _ESCAPE_LETTERS.items():
        array = pc.replace_substring(array, character, f"\\{letter}")
    text, has_others = Column(STRING, array), Column(BOOLEAN, pc.match_substring_regex(array, r"[\x00-\x1f]")).values()
    return patch_rows(text, has_others, partial(map_values, lambda value: value.translate(_RARE_ESCAPES), STRING), text)
