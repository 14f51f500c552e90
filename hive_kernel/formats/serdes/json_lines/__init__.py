"""JsonSerDe: a JSON object to a line, whose keys name the columns in any case.

`parsed` reads any lines. Many are first offered to the shortcuts, the quickest first: `alike`, `typed` and `outline`.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import pyarrow as pa

from hive_kernel.columns.casts import cast_quietly
from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import structs_of
from hive_kernel.columns.printing import printed
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, STRING, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.formats.base import FROM_DESERIALIZER, Batch, Layout, SerDeColumn
from hive_kernel.formats.binaries import decoded
from hive_kernel.formats.failures import DamageError, refused
from hive_kernel.formats.misreads.files import not_utf8
from hive_kernel.formats.misreads.lines import blank_lines
from hive_kernel.formats.misreads.values import ValueWatch, watched
from hive_kernel.formats.misreads.wording import misread
from hive_kernel.formats.serdes.dialect import timestamp_formats
from hive_kernel.formats.serdes.json_lines.parsed import Parsed
from hive_kernel.formats.serdes.json_lines.values import ShapeError, Values, column_of
from hive_kernel.formats.serdes.parsing import read_primitive
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.spans import Spans
from hive_kernel.formats.storage import is_true
from hive_kernel.notices import Notice

LEAST_ROWS_FOR_SHORTCUTS = 200


class Json(RowSerDe):
    """HCatalog's, which Hive 3 took in."""

    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        for type_ in layout.types:
            _spellable(type_)
        return [SerDeColumn(*column, FROM_DESERIALIZER) for column in zip(layout.names, layout.types, strict=True)]

    def keys(self, layout: Layout) -> Sequence[str]:
        return layout.names

    def forgives(self, layout: Layout) -> bool:
        return False

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        every_key = self.keys(layout)
        keys = {at: every_key[at] for at in layout.positions(names)}
        is_utf8 = not len(records) or records.data.isascii() or not decoded(records.whole())[1]
        is_long = len(records) >= LEAST_ROWS_FOR_SHORTCUTS
        if is_utf8 and is_long and (batch := self._by_shortcut(records, keys, layout, context)):
            return batch
        lines = (line.decode(errors="replace") for line in records.to_list())
        objects = Parsed.of_lines(lines, forgives=self.forgives(layout))
        batch = self._from_objects(objects, keys, len(records), layout, context)
        if keys and not is_utf8:
            return batch.after(not_utf8(records.to_array(), layout, layout.names[min(keys)]))
        return batch

    def _by_shortcut(self, lines: Spans, keys: Mapping[int, str], layout: Layout, context: Context) -> Batch | None:
        from hive_kernel.formats.serdes.json_lines import alike, outline, typed

        if batch := alike.read(lines, keys, layout, context):
            return batch
        # pyarrow may overlook a malformed value that no column reads.
        if not self.forgives(layout) and (batch := typed.read(lines, keys, layout, context)):
            return batch
        objects = outline.objects_in(lines)
        return None if objects is None else self._from_objects(objects, keys, len(lines), layout, context)

    def _from_objects(
        self, objects: Values, keys: Mapping[int, str], length: int, layout: Layout, context: Context
    ) -> Batch:
        members, valid, found = objects.members(list(keys.values()))
        values, formats = dict(zip(keys, members, strict=True)), timestamp_formats(layout.options)

        def read(at: int, watch: ValueWatch) -> Column:
            primitive = partial(read_primitive, watch=watch, context=context, timestamp_formats=formats)
            try:
                return column_of(values[at], layout.types[at], primitive)
            except ShapeError as error:
                raise DamageError(
                    f"{layout.names[at]} is declared {layout.types[at]}, but holds {error}",
                    "An array needs an ARRAY, and an object a STRUCT or a MAP. A STRING takes either.",
                ) from None

        batch = watched(read, keys, length, layout)
        batch = batch.after(_absent_keys(keys.values(), found, found - set(self.keys(layout)), layout))
        return batch if valid is None or valid.all() else batch.after(blank_lines(~valid, layout))

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        members = [cast_quietly(column, _spellable(column.type), context) for column in columns]
        keys = tuple(json.dumps(key, ensure_ascii=False)[1:-1] for key in self.keys(layout))
        rows = structs_of(StructType(keys, tuple(member.type for member in members)), members)
        return printed(rows).array.view(BINARY.arrow)


class OpenxJson(Json):
    """The OpenX project's, with its mapping.COLUMN and ignore.malformed.json properties."""

    def keys(self, layout: Layout) -> Sequence[str]:
        return [layout.options.get(f"mapping.{name}", name).lower() for name in layout.names]

    def forgives(self, layout: Layout) -> bool:
        return is_true(layout.options, "ignore.malformed.json")


def _absent_keys(wanted: Iterable[str], found: set[str], unread: set[str], layout: Layout) -> Notice | None:
    if not unread or (absent := next((key for key in wanted if key not in found), None)) is None:
        return None
    text = f"{absent} is NULL because no line has that key. No column reads {', '.join(sorted(unread)[:10])}."
    return misread(layout, "keys", text)


def _spellable(type_: DataType) -> DataType:
    """The type that prints as proper JSON: its maps have strings for keys, and it has no BINARY."""
    if isinstance(type_, UnionType):
        raise refused(f"JsonSerDe does not support {type_}")
    if isinstance(type_, ArrayType):
        return ArrayType(_spellable(type_.element))
    if isinstance(type_, MapType):
        return MapType(STRING, _spellable(type_.value))
    if isinstance(type_, StructType):
        return StructType(type_.names, tuple(map(_spellable, type_.types)))
    return STRING if type_ == BINARY else type_
