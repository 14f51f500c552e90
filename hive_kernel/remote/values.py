"""How Hive's types and values travel in HiveServer2's protocol, in both directions."""

from __future__ import annotations

import json
import re
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import lists_of, structs_of
from hive_kernel.compute.java.times.zoned import holds_zoned, shown_in
from hive_kernel.compute.java.times.zones import java_zone
from hive_kernel.core import datatypes
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BINARY,
    STRING,
    VOID,
    ArrayType,
    BoundedText,
    DataType,
    DecimalType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.remote import protocol
from hive_kernel.storage.formats.arrays import decoded

# By TTypeId.
_SIMPLE_TYPES: dict[int, DataType] = {
    0: datatypes.BOOLEAN,
    1: datatypes.TINYINT,
    2: datatypes.SMALLINT,
    3: datatypes.INT,
    4: datatypes.BIGINT,
    5: datatypes.FLOAT,
    6: datatypes.DOUBLE,
    7: datatypes.STRING,
    8: datatypes.TIMESTAMP,
    9: datatypes.BINARY,
    16: datatypes.VOID,
    17: datatypes.DATE,
    20: datatypes.INTERVAL_YEAR_MONTH,
    21: datatypes.INTERVAL_DAY_TIME,
    22: datatypes.TIMESTAMPLOCALTZ,
}
_NESTED = {10: "array", 11: "map", 12: "struct", 13: "uniontype"}
_DECIMAL = 15
_BOUNDED = {18: "varchar", 19: "char"}
_TYPE_IDS = {
    **{type_.name: number for number, type_ in _SIMPLE_TYPES.items()},
    **{name: number for number, name in (_NESTED | _BOUNDED | {_DECIMAL: "decimal"}).items()},
}
# The member of Thrift's union that carries each type. Any other type travels as its text.
_CARRIERS: dict[DataType, str] = {
    datatypes.BOOLEAN: "boolVal",
    datatypes.TINYINT: "byteVal",
    datatypes.SMALLINT: "i16Val",
    datatypes.INT: "i32Val",
    datatypes.BIGINT: "i64Val",
    datatypes.FLOAT: "doubleVal",
    datatypes.DOUBLE: "doubleVal",
    datatypes.BINARY: "binaryVal",
}

# Objects stay pairs and numbers stay text, so that no key and no digit is lost.
_JSON = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str)
# Hive leaves a map's keys bare unless they are text: {1:"a",null:"b"}.
_STRING_OR_BARE_KEY = re.compile(r'"(?:\\.|[^"\\])*+"|(?<=[{,])([^\[\]{},:"]++)(?=:)')
_NULL_KEY = "\ud800"  # Half of a surrogate pair, which no text from a server holds.
_ZONE_NAME = re.compile(r":\d\d\.\d+ ([\w/:+-]+)")


def described_types(descriptions: Sequence[Any]) -> list[DataType | None]:
    """None for a nested type: the protocol says that a column is an array, but not of what."""
    return [_described(description.typeDesc.types[0].primitiveEntry) for description in descriptions]


def _described(entry: Any) -> DataType | None:
    if entry is None or entry.type in _NESTED:
        return None
    given = entry.typeQualifiers.qualifiers if entry.typeQualifiers else {}
    sizes = {name: value.i32Value for name, value in given.items()}
    if entry.type == _DECIMAL and "precision" in sizes:
        return DecimalType(sizes["precision"], sizes["scale"])
    if entry.type in _BOUNDED and (length := sizes.get("characterMaximumLength")):
        longest = datatypes.MAX_CHAR_LENGTH if _BOUNDED[entry.type] == "char" else datatypes.MAX_VARCHAR_LENGTH
        return BoundedText(_BOUNDED[entry.type], length) if length <= longest else STRING
    return _SIMPLE_TYPES.get(entry.type, STRING)


def describe(name: str, type_: DataType, position: int) -> protocol.Struct:
    sizes = {"characterMaximumLength": type_.length} if isinstance(type_, BoundedText) else {}
    if isinstance(type_, DecimalType):
        sizes = {"precision": type_.precision, "scale": type_.scale}
    qualifiers = {label: protocol.Qualifier(i32Value=size) for label, size in sizes.items()}
    entry = protocol.PrimitiveEntry(
        type=_TYPE_IDS[type_.name], typeQualifiers=protocol.Qualifiers(qualifiers=qualifiers) if sizes else None
    )
    description = protocol.TypeDescription(types=[protocol.TypeEntry(primitiveEntry=entry)])
    return protocol.ColumnDescription(columnName=name, typeDesc=description, position=position)


def carried_values(column: Column) -> pa.Array:
    """A column in the form that travels. A FLOAT goes by way of its text, so that 1.1 stays 1.1."""
    if column.type == datatypes.FLOAT:
        return printed(column).array.cast(pa.float64())
    return column.array if column.type in _CARRIERS else printed(column).array.cast(BINARY.arrow)


def encode_page(values: pa.Array, type_: DataType) -> protocol.Struct:
    """A slice of `carried_values`, as Thrift carries it. A NULL is a bit, and a blank in its place."""
    nulls = np.packbits(values.is_null().to_numpy(zero_copy_only=False), bitorder="little").tobytes()
    blank = b"" if values.type == BINARY.arrow else pa.scalar(0).cast(values.type)
    carrier = _CARRIERS.get(type_, "stringVal")
    sent = protocol.VALUES[carrier](values=values.fill_null(blank).to_pylist(), nulls=nulls or b"\0")
    return protocol.Column(**{carrier: sent})


class TypeMismatchError(ValueError):
    """Text that does not hold a value of the type that the server named."""


def decode_page(sent: Any, type_: DataType) -> Column:
    """A page of one column, as Thrift carries it: a STRING, unless it is a number, a boolean or binary."""
    count = len(sent.values)
    if type_ == VOID:
        return Column.of(VOID, [None] * count)
    # The bits may stop after the last NULL.
    bits = np.frombuffer(sent.nulls.ljust(count // 8 + 1, b"\0"), np.uint8)
    nulls = np.unpackbits(bits, count=count, bitorder="little").view(np.bool_)
    if type_ != BINARY and isinstance(sent.values[0], bytes | str):
        return decoded(pa.array(sent.values, BINARY.arrow, mask=nulls))[0]
    return Column(type_, pa.array(sent.values, type_.arrow, mask=nulls))


def parse_column(column: Column, type_: DataType, context: Context, *, from_spark: bool = False) -> Column:
    """What `decode_page` gave, as its own type. Raises TypeMismatchError rather than turn a value into NULL."""
    if isinstance(type_, DecimalType) and type_.scale:  # Hive 2.3 does not pad a constant to its scale.
        is_padded = pc.match_substring_regex(column.array, rf"\.\d{{{type_.scale}}}$")
        padding = replace(type_, padded=pc.all(is_padded, min_count=0).as_py())
        parsed = Column(padding, _primitive(column, type_, context).array)
    elif type_.is_primitive:
        parsed = _primitive(column, type_, context)
    else:
        values = [None if text is None else _parsed(text) for text in column.to_list()]
        parsed = _Builder(context, from_spark).column(values, type_)
    return shown_in(parsed, _server_zone(column)) if holds_zoned(type_) else parsed


def _server_zone(text: Column) -> tzinfo:
    """A server prints every instant in its session's zone, and names that."""
    names = (found[1] for value in text.to_list() if (found := _ZONE_NAME.search(value or "")))
    return java_zone(next(names, "UTC")) or UTC


def _primitive(text: Column, type_: DataType, context: Context) -> Column:
    column = cast_quietly(text, type_, context)
    if column.array.null_count > text.array.null_count:
        raise TypeMismatchError
    return column


def _parsed(text: str) -> Any:
    try:
        return _JSON.decode(text)
    except ValueError:
        pass
    try:
        return _JSON.decode(_STRING_OR_BARE_KEY.sub(_quoted_key, text))
    except ValueError:
        raise TypeMismatchError from None


def _quoted_key(match: re.Match[str]) -> str:
    return match[0] if match[1] is None else json.dumps(_NULL_KEY if match[1] == "null" else match[1])


class _Builder:
    """Parsed JSON as a column, one level of nesting at a time."""

    def __init__(self, context: Context, from_spark: bool) -> None:
        self._context, self._from_spark = context, from_spark

    def column(self, values: Sequence[Any], type_: DataType) -> Column:
        shape = (str, bool) if type_.is_primitive else list if isinstance(type_, ArrayType) else tuple
        if not all(value is None or isinstance(value, shape) for value in values):
            raise TypeMismatchError
        if type_.is_primitive:
            return self._leaves(values, type_)
        valid = np.array([value is not None for value in values], np.bool_)
        if isinstance(type_, StructType | UnionType):
            return structs_of(type_, self._fields(values, type_), valid)
        sizes = np.array([len(value or ()) for value in values], np.int64)
        items = [item for value in values for item in value or ()]
        if isinstance(type_, ArrayType):
            return lists_of(type_, self.column(items, type_.element), sizes, valid)
        assert isinstance(type_, MapType)
        keys = self.column([None if key == _NULL_KEY else key for key, _ in items], type_.key)
        entries = structs_of(type_.entry, [keys, self.column([value for _, value in items], type_.value)])
        return lists_of(type_, entries, sizes, valid)

    def _fields(self, values: Sequence[Any], type_: StructType | UnionType) -> list[Column]:
        rows = [{name.lower(): member for name, member in value or ()} for value in values]
        if isinstance(type_, UnionType):
            rows = [{"tag": tag, f"field{tag}": row[tag]} if (tag := min(row, default="")) else {} for row in rows]
            type_ = type_.layout
        if any(len(row) > len(type_.names) for row in rows):
            raise TypeMismatchError
        fields = zip(type_.names, type_.types, strict=True)
        return [self.column([row.get(name.lower()) for row in rows], own) for name, own in fields]

    def _leaves(self, values: Sequence[Any], type_: DataType) -> Column:
        texts = [str(value) if isinstance(value, bool) else value for value in values]
        if type_ == BINARY:
            if not self._from_spark and any(text is not None for text in texts):
                raise TypeMismatchError  # Hive prints the bytes bare, so where they end is a guess.
            try:
                return Column.of(BINARY, [text and b64decode(text, validate=True) for text in texts])
            except ValueError:
                raise TypeMismatchError from None
        return _primitive(Column.of(STRING, texts), type_, self._context)
