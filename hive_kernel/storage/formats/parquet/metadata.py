"""A Parquet file's footer, retyped where pyarrow lacks a type that is stored just like one that it has.

The numbers here are the fields and enumerations of parquet.thrift.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from hive_kernel.core.errors import UnsupportedError
from hive_kernel.storage.formats.failures import DamageError
from hive_kernel.storage.formats.protobuf import read_varint

_MAGIC, _ENCRYPTED_MAGIC = b"PAR1", b"PARE"
_TAIL_BYTES = 8  # the footer's length, and the magic
_SCHEMA, _ROW_GROUPS = 2, 4  # FileMetaData
_CHUNKS, _CHUNK_METADATA = 1, 3  # RowGroup, ColumnChunk
_TYPE = 1  # SchemaElement, ColumnMetaData
_TYPE_LENGTH, _REPETITION, _CONVERTED_TYPE, _LOGICAL_TYPE = 2, 3, 6, 10  # SchemaElement
_INT96, _FIXED_BYTES = 3, 7  # Type
_OPTIONAL, _REPEATED = 1, 2  # FieldRepetitionType
_MAP, _MAP_KEY_VALUE, _LIST = 1, 2, 3  # ConvertedType
_LOGICAL_MAP, _LOGICAL_LIST = 2, 3  # LogicalType
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _BINARY, _SEQUENCE, _STRUCT = 1, 2, 3, 4, 5, 6, 8, 9, 12  # Thrift's types


def read_metadata(source: pa.NativeFile) -> pq.FileMetaData:
    end = max(source.size() - _TAIL_BYTES, 0)
    tail = source.read_at(_TAIL_BYTES, end)
    if tail.endswith(_ENCRYPTED_MAGIC):
        raise UnsupportedError("encrypted Parquet is not supported")
    length = int.from_bytes(tail[: -len(_MAGIC)], "little")
    if not tail.endswith(_MAGIC) or length > end:
        raise DamageError("it does not end with a Parquet footer")
    footer = _with_optional_keys_as_lists(source.read_at(length, end - length))
    return pq.read_metadata(pa.BufferReader(_MAGIC + footer + tail))


def declare_int96(file: memoryview) -> None:
    """In a file that pyarrow wrote, make INT96 of the columns of fixed-length bytes that are not decimals."""
    footer = file[-_TAIL_BYTES - int.from_bytes(file[-_TAIL_BYTES : -len(_MAGIC)], "little") : -_TAIL_BYTES]
    fields = dict(_Thrift(bytes(footer)).fields())
    leaves = [element for element in fields[_SCHEMA].value if _TYPE in element]
    for at, leaf in enumerate(leaves):
        if _holds(leaf, _TYPE, _FIXED_BYTES) and _CONVERTED_TYPE not in leaf:
            footer[leaf[_TYPE_LENGTH].start] = 0  # Hive takes an INT96 with a length for another type.
            chunks = [group[_CHUNKS].value[at][_CHUNK_METADATA].value for group in fields[_ROW_GROUPS].value]
            for typed in leaf, *chunks:
                footer[typed[_TYPE].start] = _INT96 << 1


class _Field(NamedTuple):
    start: int  # of its value
    value: Any


_Struct = dict[int, _Field]


def _with_optional_keys_as_lists(footer: bytes) -> bytes:
    """Older Presto declares the keys of maps optional. pyarrow refuses that, but reads a list of pairs."""
    changed = bytearray(footer)
    try:
        schema: list[_Struct] = next(
            (field.value for number, field in _Thrift(footer).fields() if number == _SCHEMA), []
        )
        # The schema is listed depth first, so a map is followed by its repeated group and then by its key.
        for group, pairs, key in zip(schema, schema[1:], schema[2:], strict=False):
            if _holds(pairs, _REPETITION, _REPEATED) and _holds(key, _REPETITION, _OPTIONAL):
                if _holds(group, _CONVERTED_TYPE, _MAP, _MAP_KEY_VALUE):
                    changed[group[_CONVERTED_TYPE].start] = _LIST << 1
                if _LOGICAL_TYPE in group and _LOGICAL_MAP in group[_LOGICAL_TYPE].value:
                    changed[group[_LOGICAL_TYPE].start] = _LOGICAL_LIST << 4 | _STRUCT
    except (TypeError, AttributeError, RecursionError) as error:
        raise DamageError("its footer is malformed") from error
    return bytes(changed)


def _holds(element: _Struct, number: int, *values: int) -> bool:
    return number in element and element[number].value in values


class _Thrift:
    """As much of Thrift's compact protocol as these parts of a footer use."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def fields(self) -> Iterator[tuple[int, _Field]]:
        number = 0
        while header := self._byte():
            step, kind = divmod(header, 16)
            number = number + step if step else self._value(_I16)
            yield number, _Field(self._at, self._value(kind))

    def _value(self, kind: int) -> Any:
        if kind in (_TRUE, _FALSE):
            return kind == _TRUE
        if kind == _BYTE:
            return self._byte()
        if kind in (_I16, _I32, _I64):
            return (coded := self._varint()) >> 1 ^ -(coded & 1)
        if kind == _BINARY:
            return self._bytes(self._varint())
        if kind == _STRUCT:
            return dict(self.fields())
        if kind == _SEQUENCE:
            size, element = divmod(self._byte(), 16)
            if element not in (_TRUE, _FALSE):
                return [self._value(element) for _ in range(self._varint() if size == 0xF else size)]
        raise DamageError("its footer is malformed")

    def _bytes(self, count: int) -> bytes:
        start, self._at = self._at, self._at + count
        if self._at > len(self._data):
            raise DamageError("its footer is cut short")
        return self._data[start : self._at]

    def _byte(self) -> int:
        return self._bytes(1)[0]

    def _varint(self) -> int:
        number, self._at = read_varint(self._data, self._at)
        return number
