"""Avro's binary encoding of whole columns."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.casts import cast_quietly
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.nested import elements_of, fields_of
from hive_kernel.columns.times.moments import days_of, to_instant
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, DATE, STRING, TIMESTAMP, DecimalType
from hive_kernel.errors import ExecutionError
from hive_kernel.formats.avro.schemas import TIMESTAMP_SCALES, Schema, branches_of, type_of
from hive_kernel.formats.serdes.lazy_binary.decimals import decimals_to_bytes
from hive_kernel.formats.spans import Spans, binary, concatenated, contents_of, offsets_of
from hive_kernel.formats.to_arrow import refuse_null_keys, ticks_of
from hive_kernel.formats.writables import big_endian

_GROUP_LIMITS = np.array([128**count for count in range(1, 10)], np.uint64)


class Encoder:
    """Gives a large binary for each value, and NULL for one that the schema has no room for."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def rows(self, columns: Sequence[Column], schema: Schema) -> pa.Array:
        parts = []
        for column, field in zip(columns, schema["fields"], strict=True):
            parts.append(self._value(cast_quietly(column, type_of(field["type"]), self._context), field["type"]))
            if parts[-1].null_count:
                raise ExecutionError(
                    f"A value of {field['name']} does not fit the table's Avro schema",
                    hint='A NULL needs a type such as ["null", "int"]. '
                    "An enum takes only its symbols, and a fixed only its size.",
                )
        return concatenated(*parts)

    def _value(self, column: Column, schema: Schema) -> pa.Array:
        if schema["type"] != "union":
            return self._branch(column, schema)
        branches = branches_of(schema)
        tags, *members = fields_of(column) if len(branches) > 1 else (None, column)
        numbers = [_number(schema["branches"].index(branch)) for branch in branches]
        parts = [
            concatenated(number, self._branch(member, branch))
            for number, member, branch in zip(numbers, members, branches, strict=True)
        ]
        encoded = parts[0] if tags is None else pc.choose(tags.array, *parts)
        if not encoded.null_count or {"type": "null"} not in schema["branches"]:
            return encoded
        is_null = np.logical_and.reduce([member.array.is_null().to_numpy(zero_copy_only=False) for member in members])
        return pc.if_else(is_null, binary(_number(schema["branches"].index({"type": "null"}))), encoded)

    def _branch(self, column: Column, schema: Schema) -> pa.Array:
        kind = schema["type"]
        if kind == "null":
            return pa.repeat(binary(b""), len(column))
        if kind == "record":
            pairs = zip(fields_of(column), schema["fields"], strict=True)
            encoded = concatenated(*(self._value(member, field["type"]) for member, field in pairs))
        else:
            encoded = self._lists(column, schema) if kind in ("array", "map") else self._primitive(column, schema)
        return pc.if_else(column.array.is_valid(), encoded, binary(None)) if column.has_nulls else encoded

    def _primitive(self, column: Column, schema: Schema) -> pa.Array:
        kind, type_ = schema["type"], column.type
        if type_ == TIMESTAMP:
            scale = TIMESTAMP_SCALES[schema["logicalType"]]
            return _varints(ticks_of(to_instant(column, self._context.zone), scale).fill_null(0).to_numpy())
        if kind in ("int", "long"):
            return _varints(days_of(column) if type_ == DATE else column.values())
        if kind == "boolean":
            return big_endian(column.values(), "i1")
        if kind in ("float", "double"):  # little-endian
            width = column.values().itemsize
            return big_endian(np.ascontiguousarray(column.values()).view(f"u{width}").byteswap(), f"u{width}")
        if kind == "enum":
            symbols = schema["symbols"]
            return _varints(np.arange(len(symbols))).take(pc.index_in(column.array, pa.array(symbols, STRING.arrow)))
        if isinstance(type_, DecimalType):
            raw = decimals_to_bytes(column, schema["size"] if kind == "fixed" else 1)
        else:
            raw = column.array.view(BINARY.arrow)
        if kind == "fixed":
            return pc.if_else(pc.equal(pc.binary_length(raw), schema["size"]), raw, binary(None))
        return concatenated(_varints(np.diff(offsets_of(raw))), raw)

    def _lists(self, column: Column, schema: Schema) -> pa.Array:
        """A count and that many items, where there are any; then a count of zero."""
        elements, sizes = elements_of(column)
        if schema["type"] == "array":
            items = self._value(elements, schema["items"])
        else:
            keys, values = fields_of(elements)
            refuse_null_keys(keys)
            items = concatenated(self._primitive(keys, {"type": "string"}), self._value(values, schema["values"]))
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        bodies = pc.binary_join(pa.LargeListArray.from_arrays(offsets, items), binary(b""))
        return concatenated(pc.if_else(sizes > 0, _varints(sizes), binary(b"")), bodies, b"\0")


def _varints(numbers: Numbers) -> pa.Array:
    """The sign goes into the lowest bit, and each byte takes seven bits and says whether another follows."""
    numbers = numbers.astype(np.int64, copy=False)
    unsigned = ((numbers << 1) ^ (numbers >> 63)).view(np.uint64)
    counts = np.searchsorted(_GROUP_LIMITS, unsigned, "right") + 1
    width = int(counts.max(initial=1))
    cells = np.empty((len(numbers), width), np.uint8)
    for place in range(width):
        cells[:, place] = (unsigned >> 7 * place).astype(np.uint8) & 0x7F | (counts > place + 1).view(np.uint8) << 7
    starts = np.arange(len(numbers)) * width
    return Spans(cells.tobytes(), starts, starts + counts).to_array()


def _number(number: int) -> bytes:
    return bytes(contents_of(_varints(np.array([number]))))
