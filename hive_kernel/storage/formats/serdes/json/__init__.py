"""JsonSerDe: one JSON object per line, whose keys name the columns, in any case."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import parts_of
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, structs_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, STRING, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.sql.quoting import quoted_table_name
from hive_kernel.storage.formats.arrays import decoded
from hive_kernel.storage.formats.base import FROM_DESERIALIZER, Decoded, Layout, SerDeColumn
from hive_kernel.storage.formats.errors import reading, refused
from hive_kernel.storage.formats.misreads import Sample
from hive_kernel.storage.formats.misreads.files import not_utf8
from hive_kernel.storage.formats.serdes import RowSerDe
from hive_kernel.storage.formats.serdes.json import decoding
from hive_kernel.storage.formats.serdes.json.decoding import JsonOptions
from hive_kernel.storage.formats.serdes.json.notices import HEAD_BYTES, malformed_line
from hive_kernel.storage.formats.spans import Spans

_NOT_FINITE = "-?Infinity|NaN"
_STRING_OR_NOT_FINITE = re.compile(rf'"(?:[^"\\]|\\.)*"|({_NOT_FINITE})')


class _Writer:
    """Prints rows as a query does, once their types are changed to those that print as proper JSON."""

    def __init__(self, layout: Layout, options: JsonOptions) -> None:
        self._layout, self._options = layout, options

    def lines(self, columns: Sequence[Column]) -> pa.Array:
        lines = printed(self._object(self._layout.names, columns, None))
        candidates = Column(BOOLEAN, pc.match_substring_regex(lines.array, _NOT_FINITE)).values()
        quoted = patch_rows(lines, candidates, lambda some: map_values(_quote_not_finite, STRING, some), lines)
        return quoted.array.view(BINARY.arrow)

    def _object(self, names: Sequence[str], fields: Sequence[Column], struct: Column | None) -> Column:
        keys = tuple(json.dumps(self._options.key(name), ensure_ascii=False)[1:-1] for name in names)
        if len(set(keys)) < len(keys):
            repeated = next(key for key in keys if keys.count(key) > 1)
            raise ExecutionError(f'SerDeException: Two values would be written under the one key "{repeated}"')
        members = list(map(self._printable, fields))
        valid = None if struct is None else struct.valid()
        return structs_of(StructType(keys, tuple(member.type for member in members)), members, valid)

    def _printable(self, column: Column) -> Column:
        type_ = column.type
        if type_.is_primitive:
            return self._binary_as_text(column) if type_ == BINARY else column
        if isinstance(type_, StructType):
            return self._object(type_.names, fields_of(column), column)
        items, sizes = elements_of(column)
        if isinstance(type_, ArrayType):
            items = self._printable(items)
            return lists_of(ArrayType(items.type), items, sizes, column.valid())
        keys, values = map(self._printable, fields_of(items))
        if keys.has_nulls:
            raise ExecutionError("SerDeException: JSON cannot hold a map with a NULL key")
        as_object = MapType(STRING, values.type)
        entries = structs_of(as_object.entry, [printed(keys), values])
        return lists_of(as_object, entries, sizes, column.valid())

    def _binary_as_text(self, column: Column) -> Column:
        if self._options.uses_base64:
            return map_values(lambda value: base64.b64encode(value).decode(), STRING, column)
        try:
            return Column(STRING, column.array.cast(STRING.arrow))
        except pa.ArrowInvalid:
            table = self._layout.table
            copy = table and f"CREATE TABLE new_table STORED AS JSONFILE AS SELECT * FROM {quoted_table_name(table)};"
            raise ExecutionError(
                "SerDeException: This JSON keeps a BINARY as plain text, and a value is not UTF-8",
                hint=f"A new table keeps it as Base64. Insert into a copy:\n  {copy}" if copy else "Write base64(...).",
            ) from None


class Json(RowSerDe):
    """HCatalog's JsonSerDe, which became part of Hive 3."""

    def options(self, layout: Layout) -> JsonOptions:
        return JsonOptions.of_hive(layout.options)

    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        self.options(layout)
        for type_ in layout.types:
            _check_type(type_)
        return [SerDeColumn(*column, FROM_DESERIALIZER) for column in zip(layout.names, layout.types, strict=True)]

    def diagnose(self, sample: Sample, layout: Layout) -> None:
        """Refuse a top-level array before memory is reserved for it: its one line may be a whole large file."""
        start, end = sample.lines.starts[0], sample.lines.ends[0]
        head = sample.lines.data[start : min(end, start + HEAD_BYTES)].strip()
        if head.startswith(b"[") and not self.options(layout).ignores_malformed:
            with reading(sample.path, "JsonSerDe"):
                raise malformed_line(head)

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        positions = layout.positions(names)
        arguments = records, positions, layout, self.options(layout), context
        if not len(records) or records.data.isascii() or not decoded(records.whole())[1]:
            return decoding.read_with_arrow(*arguments) or decoding.read_with_python(*arguments)
        garbled = not_utf8(records.to_array(), layout, layout.names[min(positions)]) if positions else None
        return decoding.read_with_python(*arguments).after(garbled)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        for type_ in layout.types:
            _check_type(type_)
        return _Writer(layout, self.options(layout)).lines(columns)


class OpenxJson(Json):
    """The OpenX project's JsonSerDe, which has more properties."""

    def options(self, layout: Layout) -> JsonOptions:
        return JsonOptions.of_openx(layout.options)


def _quote_not_finite(line: str) -> str:
    """JSON has no such numbers, so Hive writes them as strings."""
    return _STRING_OR_NOT_FINITE.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], line)


def _check_type(type_: DataType) -> None:
    if isinstance(type_, UnionType):
        raise refused(f"JsonSerDe does not support {type_}")
    for part in () if type_.is_primitive else parts_of(type_):
        _check_type(part)
