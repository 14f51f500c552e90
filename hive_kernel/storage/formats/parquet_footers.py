"""Edits to a Parquet file's footer: the types that Hive needs and pyarrow lacks, and joining files.

The numbers here are the fields and enumerations of parquet.thrift.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from hive_kernel.core.errors import UnsupportedError
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.protobuf import read_varint, varint, zigzag_decode

_MAGIC, _ENCRYPTED_MAGIC = b"PAR1", b"PARE"
_TAIL_BYTES = 8  # the footer's length, and the magic
_SCHEMA, _ROWS, _ROW_GROUPS = 2, 3, 4  # FileMetaData
_CHUNKS, _GROUP_OFFSET, _ORDINAL = 1, 5, 7  # RowGroup
_CHUNK_OFFSET, _CHUNK_METADATA = 2, 3  # ColumnChunk
_PAGE_OFFSETS = 9, 10, 11  # ColumnMetaData
_TYPE = 1  # SchemaElement, ColumnMetaData
_TYPE_LENGTH, _REPETITION, _CONVERTED_TYPE, _LOGICAL_TYPE = 2, 3, 6, 10  # SchemaElement
_INT96_TYPE, _FIXED_BYTES = 3, 7  # Type
_OPTIONAL, _REPEATED = 1, 2  # FieldRepetitionType
_MAP, _MAP_KEY_VALUE, _LIST = 1, 2, 3  # ConvertedType
_LOGICAL_MAP, _LOGICAL_LIST = 2, 3  # LogicalType
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _BINARY, _SEQUENCE, _STRUCT = 1, 2, 3, 4, 5, 6, 8, 9, 12  # Thrift's types
_LONG = 15  # A sequence of so many or more gives its size after its header.
_MAX_ORDINAL = 2**15 - 1


class _Field(NamedTuple):
    start: int  # of its value
    value: Any
    stop: int


_Struct = dict[int, _Field]


class _ThriftReader:
    """The subset of Thrift's compact protocol that these parts of a footer use."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def fields(self) -> Iterator[tuple[int, _Field]]:
        number = 0
        while header := self._byte():
            step, kind = divmod(header, 16)
            number = number + step if step else self._value(_I16)
            yield number, _Field(self._at, self._value(kind), self._at)

    def _value(self, kind: int) -> Any:
        if kind in (_TRUE, _FALSE):
            return kind == _TRUE
        if kind == _BYTE:
            return self._byte()
        if kind in (_I16, _I32, _I64):
            return zigzag_decode(self._varint())
        if kind == _BINARY:
            return self._bytes(self._varint())
        if kind == _STRUCT:
            return dict(self.fields())
        if kind == _SEQUENCE:
            size, element = divmod(self._byte(), 16)
            if element not in (_TRUE, _FALSE):
                return [self._value(element) for _ in range(self._varint() if size == _LONG else size)]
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


def read_metadata(source: pa.NativeFile) -> pq.FileMetaData:
    """Read the footer, retyped where pyarrow lacks a type that is stored just like one that it has."""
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
    """In a file that pyarrow wrote, retype as INT96 the fixed-length byte columns that are not decimals."""
    footer = file[-_TAIL_BYTES - int.from_bytes(file[-_TAIL_BYTES : -len(_MAGIC)], "little") : -_TAIL_BYTES]
    fields = dict(_ThriftReader(bytes(footer)).fields())
    leaves = [element for element in fields[_SCHEMA].value if _TYPE in element]
    for at, leaf in enumerate(leaves):
        if _has_value(leaf, _TYPE, _FIXED_BYTES) and _CONVERTED_TYPE not in leaf:
            footer[leaf[_TYPE_LENGTH].start] = 0  # Hive takes an INT96 with a length for another type.
            chunks = [group[_CHUNKS].value[at][_CHUNK_METADATA].value for group in fields[_ROW_GROUPS].value]
            for typed in leaf, *chunks:
                footer[typed[_TYPE].start] = _INT96_TYPE << 1


def joined(files: Iterable[bytes]) -> Iterator[bytes | memoryview]:
    """One file with the row groups of several that pyarrow wrote with one schema, and the last one's metadata."""
    yield _MAGIC
    shift, rows, count, encoded = 0, 0, 0, []
    for file in files:
        start = len(file) - _TAIL_BYTES - int.from_bytes(file[-_TAIL_BYTES : -len(_MAGIC)], "little")
        yield memoryview(file)[len(_MAGIC) : start]
        fields = dict(_ThriftReader(footer := file[start:-_TAIL_BYTES]).fields())
        groups = fields[_ROW_GROUPS]
        changes = (each for at, group in enumerate(groups.value, count) for each in _moved(group, shift, at))
        first = groups.start + len(_sequence_header(len(groups.value)))
        encoded.append(_with_numbers(footer, first, groups.stop, changes))
        shift, rows, count = shift + start - len(_MAGIC), rows + fields[_ROWS].value, count + len(groups.value)
    before = _with_numbers(footer, 0, groups.start, [(fields[_ROWS], rows)])
    yield (footer := b"".join([before, _sequence_header(count), *encoded, footer[groups.stop :]]))
    yield len(footer).to_bytes(_TAIL_BYTES - len(_MAGIC), "little") + _MAGIC


def _moved(group: _Struct, shift: int, ordinal: int) -> Iterator[tuple[_Field, int]]:
    """A row group's fields that say where it is, each with its new value. An offset of 0 stands for none."""
    offsets = [group.get(_GROUP_OFFSET)]
    for chunk in group[_CHUNKS].value:
        offsets += [chunk.get(_CHUNK_OFFSET), *map(chunk[_CHUNK_METADATA].value.get, _PAGE_OFFSETS)]
    yield from ((offset, offset.value + shift) for offset in offsets if offset and offset.value)
    if _ORDINAL in group:  # Only encryption uses it.
        yield group[_ORDINAL], min(ordinal, _MAX_ORDINAL)


def _with_numbers(footer: bytes, start: int, stop: int, changes: Iterable[tuple[_Field, int]]) -> bytes:
    """A range of the footer, with other values, none negative, for some whole numbers in it."""
    parts = []
    for field, number in sorted(changes):
        parts += [footer[start : field.start], varint(number << 1)]
        start = field.stop
    return b"".join([*parts, footer[start:stop]])


def _sequence_header(structs: int) -> bytes:
    return bytes([min(structs, _LONG) << 4 | _STRUCT]) + (varint(structs) if structs >= _LONG else b"")


def _with_optional_keys_as_lists(footer: bytes) -> bytes:
    """Older Presto declares the keys of maps optional. pyarrow refuses that, but reads a list of pairs."""
    changed = bytearray(footer)
    try:
        schema: list[_Struct] = next(
            (field.value for number, field in _ThriftReader(footer).fields() if number == _SCHEMA), []
        )
        # The schema is listed depth first, so a map is followed by its repeated group and then by its key.
        for group, pairs, key in zip(schema, schema[1:], schema[2:], strict=False):
            if _has_value(pairs, _REPETITION, _REPEATED) and _has_value(key, _REPETITION, _OPTIONAL):
                if _has_value(group, _CONVERTED_TYPE, _MAP, _MAP_KEY_VALUE):
                    changed[group[_CONVERTED_TYPE].start] = _LIST << 1
                if _LOGICAL_TYPE in group and _LOGICAL_MAP in group[_LOGICAL_TYPE].value:
                    changed[group[_LOGICAL_TYPE].start] = _LOGICAL_LIST << 4 | _STRUCT
    except (TypeError, AttributeError, RecursionError) as error:
        raise DamageError("its footer is malformed") from error
    return bytes(changed)


def _has_value(element: _Struct, number: int, *values: int) -> bool:
    return number in element and element[number].value in values
