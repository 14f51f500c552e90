"""JSON lines to columns, by Python's parser or, where it gives the same values, by pyarrow's."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from hive_kernel.compute.columns.buffers import valid_of
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.nested import lists_of, structs_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, STRING, ArrayType, DataType, MapType, StructType
from hive_kernel.core.memory import RefusedMemoryError, reserve
from hive_kernel.core.notices import Notice
from hive_kernel.storage.formats.arrays import contents_of
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.dialect import timestamp_formats
from hive_kernel.storage.formats.errors import DamageError, refused
from hive_kernel.storage.formats.from_arrow import ArrowReader, whole
from hive_kernel.storage.formats.misreads import shown
from hive_kernel.storage.formats.misreads.lines import blank_lines
from hive_kernel.storage.formats.misreads.values import ValueWatch, watched
from hive_kernel.storage.formats.serdes.json import notices
from hive_kernel.storage.formats.serdes.json.notices import not_base64
from hive_kernel.storage.formats.serdes.parsing import read_primitive
from hive_kernel.storage.formats.serdes.properties import BINARY_FORMAT, MAPPING
from hive_kernel.storage.formats.spans import Spans
from hive_kernel.storage.formats.storage import is_true

Object = dict[str, Any]

_BYTES_PER_TOKEN = 120  # of the Python object for a key, a value or a container
_COPIES_OF_TEXT = 3

_MAX_BLOCK_BYTES = 2**31 - 1
_NOT_FINITE = r"[:,\[]\s*-?(?:Inf|NaN)"  # pyarrow accepts more forms of these than Python


@dataclass(frozen=True)
class JsonOptions:
    timestamp_formats: tuple[str, ...]
    uses_base64: bool
    ignores_malformed: bool = False
    ignores_case: bool = True
    has_dots_in_keys: bool = False
    mappings: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of_hive(properties: Mapping[str, str]) -> JsonOptions:
        # A new table with a BINARY column is given the property. One without it holds plain text.
        binary_format = properties.get(BINARY_FORMAT, "rawstring").lower()
        if binary_format not in ("base64", "rawstring"):
            raise refused(f"{BINARY_FORMAT} is base64 or rawstring, not {binary_format}")
        return JsonOptions(timestamp_formats(properties), uses_base64=binary_format == "base64")

    @staticmethod
    def of_openx(properties: Mapping[str, str]) -> JsonOptions:
        return replace(
            JsonOptions.of_hive(properties),
            ignores_malformed=is_true(properties, "ignore.malformed.json"),
            ignores_case="case.insensitive" not in properties or is_true(properties, "case.insensitive"),
            has_dots_in_keys=is_true(properties, "dots.in.keys"),
            mappings={name.removeprefix(MAPPING): key for name, key in properties.items() if name.startswith(MAPPING)},
        )

    def key(self, name: str) -> str:
        """The key of a column, or of a struct's field at any depth."""
        key = self.mappings.get(name.lower(), name.lower())
        return key.lower() if self.ignores_case else key


@dataclass(frozen=True)
class ValueReader:
    """Parses one column's primitives, and reports to `watch` those that did not parse.

    Both readers use it, so they give the same values and notices.
    """

    layout: Layout
    options: JsonOptions
    watch: ValueWatch
    context: Context

    def read(self, texts: pa.Array, type_: DataType) -> Column:
        """From large binaries."""
        if type_ != BINARY:
            return read_primitive(texts, type_, self.watch, self.context, self.options.timestamp_formats)
        if not self.options.uses_base64:
            return Column(BINARY, texts)
        column = map_values(_from_base64, BINARY, Column(BINARY, texts))
        if len(lost := texts.filter(column.array.is_null()).drop_null()):
            self.watch.notices.append(not_base64(lost[0].as_py(), self.layout))
        return column


class _Number(str):
    """A JSON number as it was written, so that a DECIMAL loses no digit."""

    __slots__ = ()  # or the garbage collector would track each


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number, strict=False)


def read_with_python(
    lines: Spans, positions: Sequence[int], layout: Layout, options: JsonOptions, context: Context
) -> Decoded:
    """The general reader: slow, but it takes any text."""
    tokens = sum(lines.data.count(sign) for sign in b",:[{")
    try:
        with reserve(_BYTES_PER_TOKEN * tokens + _COPIES_OF_TEXT * len(lines.data)):
            return _read(lines, positions, layout, options, context)
    except RefusedMemoryError:
        if 2 * lines.lengths.max(initial=0) < len(lines.data):
            raise
        start = lines.starts[lines.lengths.argmax()]
        raise notices.line_too_long(lines.data[start : start + notices.HEAD_BYTES], lines.lengths.max()) from None


def read_with_arrow(
    lines: Spans, positions: Sequence[int], layout: Layout, options: JsonOptions, context: Context
) -> Decoded | None:
    """The fast path, ten times as fast as Python, for values that already have their columns' types.

    Returns None if `read_with_python` might give another value, an error, or a notice about lines or keys.
    """
    wanted = StructType(tuple(layout.names[at] for at in positions), tuple(layout.types[at] for at in positions))
    form = _arrow_type(wanted, options)
    if form is None or options.has_dots_in_keys or not len(lines) or not _are_braced(lines):
        return None
    risks = [_NOT_FINITE, _case_variants(set(_keys_in(form)))] if options.ignores_case else [_NOT_FINITE]
    if pc.match_substring_regex(lines.whole().view(STRING.arrow), "|".join(risks))[0].as_py():
        return None
    if (table := _table_in(contents_of(lines.whole()), pa.schema(form))) is None or table.num_rows != len(lines):
        return None
    arrays = dict(zip(positions, map(whole, table.columns), strict=True))
    if any(_may_lack_key(array) for array in arrays.values()):
        return None

    def column(at: int, watch: ValueWatch) -> Column:
        return _from_arrow_json(arrays[at], layout.types[at], ValueReader(layout, options, watch, context))

    return watched(column, positions, len(lines), layout)


def _from_base64(text: bytes) -> bytes | None:
    try:
        return base64.b64decode(b"".join(text.split()), validate=True)
    except ValueError:
        return None


def _read(lines: Spans, positions: Sequence[int], layout: Layout, options: JsonOptions, context: Context) -> Decoded:
    objects, misread = _parse(lines, layout, options)
    wanted = [layout.names[at] for at in positions]
    members, absent = _members(objects, wanted, layout.names, "", layout, options)

    def column(at: int, watch: ValueWatch) -> Column:
        name = layout.names[at]
        return _column(members[name], layout.types[at], name, ValueReader(layout, options, watch, context))

    batch = watched(column, positions, len(lines), layout).after(absent)
    is_blank = np.array([value is None for value in objects], np.bool_)
    return batch.after(blank_lines(is_blank, layout) if is_blank.any() else None).after(misread)


def _parse(lines: Spans, layout: Layout, options: JsonOptions) -> tuple[list[Object | None], Notice | None]:
    """Each line's first object, as in Hive. A blank line has none."""
    objects: list[Object | None] = []
    malformed, multiple = [], []
    for line in lines.to_list():
        value, text = None, line.decode(errors="replace").strip()
        if text.startswith("{"):
            with suppress(ValueError, RecursionError):
                value, end = _DECODER.raw_decode(text)
                if text.find("{", end) >= 0:
                    multiple.append(text)
        if text and value is None:
            if not options.ignores_malformed:
                raise notices.malformed_line(text)
            value = {}
            malformed.append(text)
        objects.append(value)
    total = len(lines)
    return objects, notices.lines_ignored(malformed, total, layout) or notices.objects_dropped(multiple, total, layout)


def _members(
    objects: Sequence[Object | None],
    wanted: Sequence[str],
    declared: Sequence[str],
    parent: str,
    layout: Layout,
    options: JsonOptions,
) -> tuple[dict[str, list[Any]], Notice | None]:
    """The values of the wanted columns or fields, and the notice for those that no object has."""
    rows = [own or {} for own in objects]
    found: set[str] = set().union(*rows)
    if options.ignores_case and any(key != key.lower() for key in found):
        rows = [{key.lower(): member for key, member in own.items()} for own in rows]
        found = set().union(*rows)
    dotted = sorted(key for key in found if "." in key) if options.has_dots_in_keys else []
    # The first of a name's keys that an object has gives its value.
    keys = {
        name: [options.key(name), *(key for key in dotted if key.replace(".", "_") == name.lower())]
        for name in declared
    }
    members = {name: _values(rows, keys[name]) for name in wanted}
    absent = {name: keys[name][0] for name in wanted if found.isdisjoint(keys[name])}
    return members, notices.key_absent(parent, absent, found.difference(*keys.values()), layout)


def _values(objects: Sequence[Object], keys: Sequence[str]) -> list[Any]:
    values = [None] * len(objects)
    for key in reversed(keys):
        values = [own.get(key, value) for own, value in zip(objects, values, strict=True)]
    return values


def _column(values: Sequence[Any], type_: DataType, name: str, reader: ValueReader) -> Column:
    if type_.is_primitive:
        texts = (value if value is None or isinstance(value, str) else _to_json(value) for value in values)
        # JSON can encode half of a surrogate pair.
        raw = pa.array([None if text is None else text.encode(errors="replace") for text in texts], BINARY.arrow)
        return reader.read(raw, type_)
    _check_shape(values, type_, name)
    valid = np.array([value is not None for value in values], np.bool_)
    if isinstance(type_, StructType):
        members, absent = _members(values, type_.names, type_.names, f"{name}.", reader.layout, reader.options)
        reader.watch.notices += [absent] if absent else []
        fields = zip(type_.names, type_.types, strict=True)
        return structs_of(type_, [_column(members[own], kind, f"{name}.{own}", reader) for own, kind in fields], valid)
    sizes = np.array([len(value or ()) for value in values], np.int64)
    items = [item for value in values if value for item in value]
    if isinstance(type_, ArrayType):
        return lists_of(type_, _column(items, type_.element, f"{name}[]", reader), sizes, valid)
    assert isinstance(type_, MapType)
    entries = [member for value in values if value for member in value.values()]
    pair = _column(items, type_.key, name, reader), _column(entries, type_.value, f"{name}[]", reader)
    return lists_of(type_, structs_of(type_.entry, pair), sizes, valid)


def _check_shape(values: Sequence[Any], type_: DataType, name: str) -> None:
    shape = list if isinstance(type_, ArrayType) else dict
    for value in values:
        if value is not None and not isinstance(value, shape):
            raise DamageError(
                f"{name} is declared {type_}, but holds {shown(_to_json(value))}",
                "An array needs an ARRAY, and an object a STRUCT or a MAP. A STRING takes either.",
            )


def _to_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_to_json, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_to_json(key)}:{_to_json(member)}" for key, member in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _from_arrow_json(array: pa.Array, type_: DataType, reader: ValueReader) -> Column:
    if isinstance(type_, ArrayType):
        sizes = array.value_lengths().fill_null(0).cast(pa.int64()).to_numpy()
        return lists_of(type_, _from_arrow_json(array.flatten(), type_.element, reader), sizes, valid_of(array))
    if isinstance(type_, StructType):
        fields = zip(array.flatten(), type_.types, strict=True)
        return structs_of(type_, [_from_arrow_json(field, own, reader) for field, own in fields], valid_of(array))
    if pa.types.is_string(array.type):
        return reader.read(array.cast(BINARY.arrow), type_)
    return ArrowReader(Path(), reader.layout, reader.context).column(array, None, type_)


def _table_in(text: memoryview, schema: pa.Schema) -> pa.Table | None:
    """These members of a sequence of objects, or None unless they have these types."""
    try:
        table = pa.json.read_json(
            pa.BufferReader(text),
            pa.json.ReadOptions(use_threads=False, block_size=min(len(text) + 1, _MAX_BLOCK_BYTES)),
            # Arrow would make a whole column of each other key, and a map may have new ones in every row.
            pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    return table


def _are_braced(lines: Spans) -> bool:
    """pyarrow ignores line ends, so a blank line and a line with two objects would look like two rows."""
    firsts, lasts = (lines.octets.take(places, mode="clip") for places in (lines.starts, lines.ends - 1))
    return bool((firsts == ord("{")).all() and (lasts == ord("}")).all())


def _may_lack_key(member: pa.Array) -> bool:
    """pyarrow does not distinguish an absent key from a null one."""
    if member.null_count == len(member):
        return True
    while pa.types.is_list(member.type):
        member = member.flatten()
    return pa.types.is_struct(member.type) and any(map(_may_lack_key, member.flatten()))


def _keys_in(form: pa.DataType) -> Iterator[str]:
    while pa.types.is_list(form):
        form = form.value_type
    for member in form if pa.types.is_struct(form) else ():
        yield member.name
        yield from _keys_in(member.type)


def _case_variants(keys: Collection[str]) -> str:
    """A pattern for one of these keys with a capital, or with an escape that could hide one."""
    are_words = all(re.fullmatch(r"\w+", key, re.ASCII) for key in keys)
    variants = [r'\\u(?:00[0-7]|212)[^"]*' if are_words else r'\\[^"]*']  # U+212A is a capital of k.
    variants += (
        rf'"{re.escape(key[:at])}(?:{letter.upper()}|[^\x00-\x7f{letter}])(?i:{re.escape(key[at + 1 :])})'
        for key in keys
        for at, letter in enumerate(key)
        if letter != letter.upper()
    )
    return rf'(?:{"|".join(variants)})"\s*:'


def _arrow_type(type_: DataType, options: JsonOptions) -> pa.DataType | None:
    """None for a map, which pyarrow cannot read, and for two fields with one key."""
    if isinstance(type_, ArrayType):
        element = _arrow_type(type_.element, options)
        return None if element is None else pa.list_(element)
    if isinstance(type_, StructType):
        fields = zip(type_.names, type_.types, strict=True)
        forms = {options.key(name): _arrow_type(own, options) for name, own in fields}
        return None if None in forms.values() or len(forms) < len(type_.names) else pa.struct(forms)
    if type_.is_numeric or type_ == BOOLEAN:
        return type_.arrow
    return pa.string() if type_.is_primitive else None
