"""Edits to a Parquet file's footer: the types that pyarrow lacks or is slow to give, and joining files.

The numbers here are the fields and enumerations of parquet.thrift.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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
_TYPE_LENGTH, _REPETITION, _CHILDREN, _CONVERTED_TYPE = 2, 3, 5, 6  # SchemaElement
_SCALE, _PRECISION, _LOGICAL_TYPE = 7, 8, 10  # SchemaElement
_INT32_TYPE, _INT64_TYPE, _INT96_TYPE, _FIXED_BYTES = 1, 2, 3, 7  # Type
_OPTIONAL, _REPEATED = 1, 2  # FieldRepetitionType
_MAP, _MAP_KEY_VALUE, _LIST, _DECIMAL = 1, 2, 3, 5  # ConvertedType
_LOGICAL_MAP, _LOGICAL_LIST, _LOGICAL_DECIMAL = 2, 3, 5  # LogicalType
_LOGICAL_SCALE, _LOGICAL_PRECISION = 1, 2  # DecimalType
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _BINARY, _SEQUENCE, _STRUCT = 1, 2, 3, 4, 5, 6, 8, 9, 12  # Thrift's types
_LONG = 15  # A sequence of so many or more gives its size after its header.
_MAX_ORDINAL = 2**15 - 1
# For each type of integer that can hold a decimal: the most digits, and Arrow's decimal of that width.
_SHORT_DECIMALS = {_INT32_TYPE: (9, pa.decimal32), _INT64_TYPE: (18, pa.decimal64)}
# A KeyValue up to its value, and the same under a key that pyarrow does not know.
_ARROW_SCHEMA, _HIDDEN_ARROW_SCHEMA = b"\x18\x0cARROW:schema\x18", b"\x18\x0cARROW:unused\x18"


class Footer(NamedTuple):
    metadata: pq.FileMetaData  # for pyarrow to decode by
    schema: pa.Schema  # with the decimals that `metadata` has as integers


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


def read_footer(source: pa.NativeFile) -> Footer:
    """Retyped so that pyarrow gives the values as they are stored.

    It would widen every decimal to 128 bits, and restore the Arrow types of the file's writer, which Hive ignores.
    """
    end = max(source.size() - _TAIL_BYTES, 0)
    tail = source.read_at(_TAIL_BYTES, end)
    if tail.endswith(_ENCRYPTED_MAGIC):
        raise UnsupportedError("encrypted Parquet is not supported")
    length = int.from_bytes(tail[: -len(_MAGIC)], "little")
    if not tail.endswith(_MAGIC) or length > end:
        raise DamageError("it does not end with a Parquet footer")
    footer = bytearray(source.read_at(length, end - length).replace(_ARROW_SCHEMA, _HIDDEN_ARROW_SCHEMA))
    try:
        fields = _ThriftReader(bytes(footer)).fields()
        elements: list[_Struct] = next((field.value for number, field in fields if number == _SCHEMA), [])
        _declare_optional_keys_as_lists(footer, elements)
        decimals = _declare_decimals_as_integers(footer, elements)
    except (TypeError, AttributeError, RecursionError) as error:
        raise DamageError("its footer is malformed") from error
    ending = len(footer).to_bytes(_TAIL_BYTES - len(_MAGIC), "little") + _MAGIC
    file = pq.ParquetFile(pa.BufferReader(_MAGIC + footer + ending), pre_buffer=False)
    columns = (field.with_type(decimals[at]) if at in decimals else field for at, field in enumerate(file.schema_arrow))
    return Footer(file.metadata, pa.schema(columns))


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


def _declare_optional_keys_as_lists(footer: bytearray, elements: Sequence[_Struct]) -> None:
    """Older Presto declares the keys of maps optional. pyarrow refuses that, but reads a list of pairs."""
    # The schema is listed depth first, so a map is followed by its repeated group and then by its key.
    for group, pairs, key in zip(elements, elements[1:], elements[2:], strict=False):
        if _has_value(pairs, _REPETITION, _REPEATED) and _has_value(key, _REPETITION, _OPTIONAL):
            if _has_value(group, _CONVERTED_TYPE, _MAP, _MAP_KEY_VALUE):
                footer[group[_CONVERTED_TYPE].start] = _LIST << 1
            if _LOGICAL_TYPE in group and _LOGICAL_MAP in group[_LOGICAL_TYPE].value:
                footer[group[_LOGICAL_TYPE].start] = _LOGICAL_LIST << 4 | _STRUCT


def _declare_decimals_as_integers(footer: bytearray, elements: Sequence[_Struct]) -> dict[int, pa.DataType]:
    """Cuts the annotations off the columns that store decimals as integers, and gives their types by their places."""
    decimals = {}
    for place, column in reversed(list(enumerate(_top_level(elements)))):  # A cut moves what comes after it.
        if (type_ := _short_decimal(column)) is not None:
            decimals[place] = type_
            end_of_kept = max(field.stop for field in column.values() if field.stop < column[_CONVERTED_TYPE].start)
            del footer[end_of_kept : max(field.stop for field in column.values())]
    return decimals


def _top_level(elements: Sequence[_Struct]) -> Iterator[_Struct]:
    nested = 0  # how many of the next elements are known to be parts of the last column
    for element in elements[1:]:
        if nested:
            nested -= 1
        else:
            yield element
        nested += element[_CHILDREN].value if _CHILDREN in element else 0


def _short_decimal(column: _Struct) -> pa.DataType | None:
    """None too for a declaration that is unusual in any way, which is left for pyarrow to judge."""
    values = {number: field.value for number, field in column.items()}
    is_single = values.get(_REPETITION) != _REPEATED and not values.get(_CHILDREN) and list(values) == sorted(values)
    if not (is_single and values.get(_CONVERTED_TYPE) == _DECIMAL and values.get(_TYPE) in _SHORT_DECIMALS):
        return None
    (most, decimal), precision, scale = _SHORT_DECIMALS[values[_TYPE]], values.get(_PRECISION, 0), values.get(_SCALE, 0)
    if _LOGICAL_TYPE in values:
        logical = values[_LOGICAL_TYPE][_LOGICAL_DECIMAL].value if _LOGICAL_DECIMAL in values[_LOGICAL_TYPE] else {}
        if not (_has_value(logical, _LOGICAL_PRECISION, precision) and _has_value(logical, _LOGICAL_SCALE, scale)):
            return None
    return decimal(precision, scale) if 0 < precision <= most and 0 <= scale <= precision else None


def _has_value(element: _Struct, number: int, *values: int) -> bool:
    return number in element and element[number].value in values
