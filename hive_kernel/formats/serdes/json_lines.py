"""JsonSerDe: a JSON object to a line, whose keys name the columns in any case."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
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
from hive_kernel.formats.misreads.lines import blank_lines
from hive_kernel.formats.misreads.wording import misread, shown
from hive_kernel.formats.serdes.json_values import JsonReader, Number, ShapeError, read_alike, read_regular
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.spans import Spans
from hive_kernel.formats.storage import is_true

_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=Number, strict=False)
_ONE_TO_A_LINE = "Each line must be one whole JSON object: no [ ] around them all, and no line breaks inside one."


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
        keys, positions = self.keys(layout), layout.positions(names)
        wanted = {keys[at]: layout.types[at] for at in positions}
        if (alike := read_alike(records, {at: keys[at] for at in positions}, layout, context)) is not None:
            return alike
        if (regular := read_regular(records, wanted, layout, context)) is not None:
            return Batch({layout.names[at]: regular[keys[at]] for at in positions}, len(records))
        forgives = self.forgives(layout)
        lines, is_garbled = decoded(raw := records.to_array())
        texts = [line.strip() for line in lines.to_list()]
        rows = [_parse(text, forgives) if text else {} for text in texts]
        columns, notices = ({}, [] if all(texts) else [blank_lines(np.array([not text for text in texts]), layout)])
        for at in positions:
            name, reader = layout.names[at], JsonReader(layout, at, context)
            if is_garbled:
                reader.watch.garbled(raw)
            try:
                columns[name] = reader.read([row.get(keys[at]) for row in rows], layout.types[at])
            except ShapeError as error:
                raise DamageError(
                    f"{name} is declared {layout.types[at]}, but holds {error}",
                    "An array needs an ARRAY, and an object a STRUCT or a MAP. A STRING takes either.",
                ) from None
            notices += reader.watch.notices
        found = {key for row in rows for key in row}
        if (absent := [key for key in wanted if key not in found]) and (spare := sorted(found - set(keys))):
            text = f"{absent[0]} is NULL because no line has that key. No column reads {', '.join(spare[:10])}."
            notices.append(misread(layout, "keys", text))
        return Batch(columns, len(records), tuple(notices))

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


def _parse(text: str, forgives: bool) -> dict[str, Any]:
    """What follows the object on its line is ignored, as in Hive."""
    try:
        value, _ = _DECODER.raw_decode(text)
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, dict):
        return {key.lower(): member for key, member in value.items()}
    if forgives:
        return {}
    raise DamageError(f"Row is not a valid JSON Object: {shown(text)}", _ONE_TO_A_LINE)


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
