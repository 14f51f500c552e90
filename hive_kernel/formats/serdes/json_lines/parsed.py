"""Lines of JSON that Python parses: slow, but for any text at all."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import lists_of, structs_of
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, ArrayType, DataType, MapType, StructType
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.misreads.lines import blank_lines
from hive_kernel.formats.misreads.values import ValueWatch, watched
from hive_kernel.formats.misreads.wording import shown
from hive_kernel.formats.serdes.json_lines import notices
from hive_kernel.formats.serdes.json_lines.options import Options
from hive_kernel.formats.serdes.json_lines.values import ValueReader
from hive_kernel.formats.spans import Spans
from hive_kernel.memory.claims import claim
from hive_kernel.memory.shortage import RefusedMemoryError
from hive_kernel.notices import Notice

Object = dict[str, Any]

_BYTES_PER_TOKEN = 120  # of the Python object for a key, a value or a container
_COPIES_OF_TEXT = 3


class _Number(str):
    """A JSON number as it was written, so that a DECIMAL loses no digit."""

    __slots__ = ()  # or the garbage collector would track each


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number, strict=False)


def read(lines: Spans, positions: Sequence[int], layout: Layout, options: Options, context: Context) -> Batch:
    tokens = sum(lines.data.count(sign) for sign in b",:[{")
    try:
        with claim(_BYTES_PER_TOKEN * tokens + _COPIES_OF_TEXT * len(lines.data)):
            return _read(lines, positions, layout, options, context)
    except RefusedMemoryError:
        if 2 * lines.lengths.max(initial=0) < len(lines.data):
            raise
        start = lines.starts[lines.lengths.argmax()]
        raise notices.line_too_long(lines.data[start : start + notices.HEAD_BYTES], lines.lengths.max()) from None


def _read(lines: Spans, positions: Sequence[int], layout: Layout, options: Options, context: Context) -> Batch:
    objects, misread = _parse(lines, layout, options)
    wanted = [layout.names[at] for at in positions]
    members, absent = _members(objects, wanted, layout.names, "", layout, options)

    def column(at: int, watch: ValueWatch) -> Column:
        name = layout.names[at]
        return _column(members[name], layout.types[at], name, ValueReader(layout, options, watch, context))

    batch = watched(column, positions, len(lines), layout).after(absent)
    is_blank = np.array([value is None for value in objects], np.bool_)
    return batch.after(blank_lines(is_blank, layout) if is_blank.any() else None).after(misread)


def _parse(lines: Spans, layout: Layout, options: Options) -> tuple[list[Object | None], Notice | None]:
    """Each line's first object, as in Hive. A blank line has none."""
    objects: list[Object | None] = []
    malformed, crowded = [], []
    for line in lines.to_list():
        value, text = None, line.decode(errors="replace").strip()
        if text.startswith("{"):
            with suppress(ValueError, RecursionError):
                value, end = _DECODER.raw_decode(text)
                if text.find("{", end) >= 0:
                    crowded.append(text)
        if text and value is None:
            if not options.ignores_malformed:
                raise notices.malformed_line(text)
            value = {}
            malformed.append(text)
        objects.append(value)
    total = len(lines)
    return objects, notices.lines_ignored(malformed, total, layout) or notices.objects_dropped(crowded, total, layout)


def _members(
    objects: Sequence[Object | None],
    wanted: Sequence[str],
    declared: Sequence[str],
    parent: str,
    layout: Layout,
    options: Options,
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
        texts = (value if value is None or isinstance(value, str) else _spelled(value) for value in values)
        # JSON can spell half of a surrogate pair.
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
                f"{name} is declared {type_}, but holds {shown(_spelled(value))}",
                "An array needs an ARRAY, and an object a STRUCT or a MAP. A STRING takes either.",
            )


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_spelled(key)}:{_spelled(member)}" for key, member in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
