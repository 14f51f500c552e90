"""Lines of JSON whose values have their columns' types, which pyarrow reads ten times as fast as Python.

It declines any lines for which `parsed` might give another value, an error, or a notice about lines or keys.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from hive_kernel.columns.buffers import valid_of
from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import lists_of, structs_of
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, BOOLEAN, STRING, ArrayType, DataType, StructType
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.binaries import contents_of
from hive_kernel.formats.from_arrow import ArrowReader, whole
from hive_kernel.formats.misreads.values import ValueWatch, watched
from hive_kernel.formats.serdes.json_lines.options import Options
from hive_kernel.formats.serdes.json_lines.values import ValueReader
from hive_kernel.formats.spans import Spans

_LARGEST_BLOCK = 2**31 - 1
_NOT_FINITE = r"[:,\[]\s*-?(?:Inf|NaN)"  # pyarrow takes more spellings of these than Python


def read(lines: Spans, positions: Sequence[int], layout: Layout, options: Options, context: Context) -> Batch | None:
    wanted = StructType(tuple(layout.names[at] for at in positions), tuple(layout.types[at] for at in positions))
    form = _arrow_form(wanted, options)
    if form is None or options.has_dots_in_keys or not len(lines) or not _are_braced(lines):
        return None
    risks = [_NOT_FINITE, _other_spellings(set(_keys_in(form)))] if options.ignores_case else [_NOT_FINITE]
    if pc.match_substring_regex(lines.whole().view(STRING.arrow), "|".join(risks))[0].as_py():
        return None
    if (table := _table_in(contents_of(lines.whole()), pa.schema(form))) is None or table.num_rows != len(lines):
        return None
    arrays = dict(zip(positions, map(whole, table.columns), strict=True))
    if any(_may_lack_key(array) for array in arrays.values()):
        return None

    def column(at: int, watch: ValueWatch) -> Column:
        return _column(arrays[at], layout.types[at], ValueReader(layout, options, watch, context))

    return watched(column, positions, len(lines), layout)


def _column(array: pa.Array, type_: DataType, reader: ValueReader) -> Column:
    if isinstance(type_, ArrayType):
        sizes = array.value_lengths().fill_null(0).cast(pa.int64()).to_numpy()
        return lists_of(type_, _column(array.flatten(), type_.element, reader), sizes, valid_of(array))
    if isinstance(type_, StructType):
        fields = zip(array.flatten(), type_.types, strict=True)
        return structs_of(type_, [_column(field, own, reader) for field, own in fields], valid_of(array))
    if pa.types.is_string(array.type):
        return reader.read(array.cast(BINARY.arrow), type_)
    return ArrowReader(Path(), reader.layout, reader.context).column(array, None, type_)


def _table_in(text: memoryview, schema: pa.Schema) -> pa.Table | None:
    """These members of a sequence of objects, or None unless they have these types."""
    try:
        table = pa.json.read_json(
            pa.BufferReader(text),
            pa.json.ReadOptions(use_threads=False, block_size=min(len(text) + 1, _LARGEST_BLOCK)),
            # Arrow would make a whole column of each other key, and a map may have new ones in every row.
            pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    return table


def _are_braced(lines: Spans) -> bool:
    """pyarrow heeds no line ends, so a blank line and one with two objects would pass for two rows."""
    firsts, lasts = (lines.octets.take(places, mode="clip") for places in (lines.starts, lines.ends - 1))
    return bool((firsts == ord("{")).all() and (lasts == ord("}")).all())


def _may_lack_key(member: pa.Array) -> bool:
    """pyarrow does not tell a key that is absent from one that is null."""
    if member.null_count == len(member):
        return True
    while pa.types.is_list(member.type):
        member = member.flatten()
    return pa.types.is_struct(member.type) and any(map(_may_lack_key, member.flatten()))


def _keys_in(form: pa.DataType) -> Iterator[str]:
    while pa.types.is_list(form):
        form = form.value_type
    for field in form if pa.types.is_struct(form) else ():
        yield field.name
        yield from _keys_in(field.type)


def _other_spellings(keys: Collection[str]) -> str:
    """A pattern for one of these keys with a capital, or with an escape that could hide one."""
    are_words = all(re.fullmatch(r"\w+", key, re.ASCII) for key in keys)
    spellings = [r'\\u(?:00[0-7]|212)[^"]*' if are_words else r'\\[^"]*']  # U+212A is a capital of k.
    spellings += (
        rf'"{re.escape(key[:at])}(?:{letter.upper()}|[^\x00-\x7f{letter}])(?i:{re.escape(key[at + 1 :])})'
        for key in keys
        for at, letter in enumerate(key)
        if letter != letter.upper()
    )
    return rf'(?:{"|".join(spellings)})"\s*:'


def _arrow_form(type_: DataType, options: Options) -> pa.DataType | None:
    """None for a map, which pyarrow cannot read, and for two fields with one key."""
    if isinstance(type_, ArrayType):
        element = _arrow_form(type_.element, options)
        return None if element is None else pa.list_(element)
    if isinstance(type_, StructType):
        fields = zip(type_.names, type_.types, strict=True)
        forms = {options.key(name): _arrow_form(own, options) for name, own in fields}
        return None if None in forms.values() or len(forms) < len(type_.names) else pa.struct(forms)
    if type_.is_numeric or type_ == BOOLEAN:
        return type_.arrow
    return pa.string() if type_.is_primitive else None
