"""From the Arrow arrays that a self-describing file decodes to, to columns of the table's types."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import can_cast, cast_quietly
from hive_kernel.compute.casts.pandas_bridge import from_arrow
from hive_kernel.compute.columns.buffers import valid_of
from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.nested import lists_of, structs_of
from hive_kernel.compute.columns.scaled import Scaled
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.java.times.calendar import HYBRID
from hive_kernel.compute.java.times.moments import dates_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    BINARY,
    DATE,
    TIMESTAMP,
    TINYINT,
    ArrayType,
    DataType,
    DecimalType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.notices import Notice
from hive_kernel.storage.formats.arrays import entries_and_rows, repeats_often
from hive_kernel.storage.formats.base import BLOCK_OFFSET, Decoded, Layout
from hive_kernel.storage.formats.misreads import misread
from hive_kernel.storage.formats.misreads.files import stored_text

ARROW_ERRORS = (pa.ArrowException, OSError, UnicodeError)  # what its readers raise on a file that they cannot decode

_DECLARE_STORED_TYPE = "Declare the column with the type that the file has: ALTER TABLE ... CHANGE."
_MAX_SAFE_BIGINT_DIGITS = 18
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
_LIST_TYPES = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)


class ArrowReader:
    """Converts one file's arrays. A format overrides how it holds timestamps and orders maps.

    No Arrow timestamp has both Hive's range and its nanoseconds, so a format may decode a column twice.
    The second array, `nanos`, has the same shape as the first and supplies the nanoseconds.
    """

    stores_ticks = False  # whether a timestamp is an annotated integer, which an integer column reads unchanged
    calendar = HYBRID  # by which the file counts days

    def __init__(self, path: Path, layout: Layout, context: Context) -> None:
        self.path, self.layout, self.context = path, layout, context
        self._notices: list[Notice] = []

    def timestamps(self, array: pa.Array, nanos: pa.Array | None) -> Column | None:
        """The timestamps in `array`, or None if it is not this format's representation of them."""
        return None

    def map_order(self, keys: Column, sizes: Indices) -> Indices | None:
        return None

    def batch(
        self, names: Sequence[str], arrays: dict[str, tuple[pa.Array, pa.Array | None]], length: int, offset: int
    ) -> Decoded:
        """The named columns. Those that the file lacks are NULL."""
        columns: dict[str, Column] = {}
        for at in self.layout.positions(names):
            name, type_ = self.layout.names[at], self.layout.types[at]
            if name not in arrays:
                columns[name] = Column.constant(type_, None, length)
                continue
            try:
                columns[name] = self.column(*arrays[name], type_)
            except _TypeMismatchError:
                raise ExecutionError(
                    f"java.io.IOException: {self.path} holds {name} as {arrays[name][0].type}, "
                    f"which cannot be read as {type_}",
                    hint=_DECLARE_STORED_TYPE,
                ) from None
        if BLOCK_OFFSET in names:
            columns[BLOCK_OFFSET] = Column.constant(BIGINT, offset, length)
        return Decoded(columns, length, tuple(self._notices))

    def places(self, names: Sequence[str], stored: Sequence[str], *, by_position: bool = False) -> dict[str, int]:
        """The position in the file of each named column that the file has."""
        own = self.layout.names
        found = _places(own, stored, by_position)
        places = {own[at]: found[at] for at in self.layout.positions(names) if at in found}
        unread = [name for at, name in enumerate(stored) if at not in found.values()]
        if unread and (absent := [name for name in names if name not in places and name != BLOCK_OFFSET]):
            text = (
                f"{absent[0]} is NULL because {self.path.name} has no column of that name, and this format "
                f"finds columns by name. The file's {', '.join(unread[:10])} went unread."
            )
            self._notices.append(misread(self.layout, "column names", text))
        return places

    def column(self, array: pa.Array, nanos: pa.Array | None, type_: DataType) -> Column:
        if isinstance(array, pa.ExtensionArray):
            return self.column(array.storage, None if nanos is None else nanos.storage, type_)
        if pa.types.is_null(array.type):
            return Column.constant(type_, None, len(array))
        if array.type in _TEXT_TYPES and repeats_often(array):
            array = array.dictionary_encode()
        if pa.types.is_dictionary(array.type):
            entries, rows = entries_and_rows(array)
            return self.column(entries, None, type_).take(rows)
        if type_.is_primitive:
            return self._converted(self._primitive(array, nanos, type_), type_)
        if isinstance(type_, ArrayType | MapType):
            return self._lists(array, nanos, type_)
        if isinstance(type_, UnionType) and pa.types.is_union(array.type):
            return self._union(array, nanos, type_)
        layout = type_.layout if isinstance(type_, UnionType) else type_
        assert isinstance(layout, StructType)
        return structs_of(type_, self._members(array, nanos, layout), valid_of(array))

    def _primitive(self, array: pa.Array, nanos: pa.Array | None, type_: DataType) -> Column:
        arrow = array.type
        is_one_count = self.stores_ticks and (nanos is None or nanos.type == arrow)
        if is_one_count and pa.types.is_timestamp(arrow) and type_.is_integral:
            return Column(BIGINT, array.view(pa.int64()))
        if (timestamps := self.timestamps(array, nanos)) is not None:
            return timestamps
        if pa.types.is_time(arrow) or pa.types.is_duration(arrow):  # Hive has neither, and sees the stored integer.
            return from_arrow(array.view(pa.int64() if arrow.bit_width == pa.int64().bit_width else pa.int32()))
        if arrow in _TEXT_TYPES or pa.types.is_fixed_size_binary(arrow):
            raw = array.cast(BINARY.arrow)
            return Column(BINARY, raw) if type_ == BINARY else stored_text(raw, self.context)
        if pa.types.is_decimal(arrow) and 0 <= arrow.scale <= arrow.precision <= _MAX_SAFE_BIGINT_DIGITS:
            return Scaled(DecimalType(arrow.precision, arrow.scale), _digits(array))
        if arrow == DATE.arrow:
            return dates_of(Column(DATE, array).values(), valid_of(array), self.calendar)
        try:
            return from_arrow(array)
        except TypeError:
            raise _TypeMismatchError from None

    def _converted(self, column: Column, type_: DataType) -> Column:
        """As by CAST, except that a number too large for an integer type is NULL, as Hive has it in ORC."""
        if column.type == type_:
            return column
        if not can_cast(column.type, type_):
            raise _TypeMismatchError
        converted = cast_quietly(column, type_, self.context)
        if type_.is_integral and (column.type.is_integral or column.type.is_floating or column.type == TIMESTAMP):
            fits = converted.values() == cast_quietly(column, BIGINT, self.context).values()
            if column.type.is_floating:
                fits &= np.abs(column.values()) < 2.0**63
            if not fits.all():
                converted = Column.from_numpy(type_, converted.values(), fits & known(converted))
        if converted.has_nulls and (known(column) & ~known(converted)).any():
            stored, declared = str(column.type).upper(), str(type_).upper()
            text = f"{self.path.name} holds {stored} values that do not fit the table's {declared}, so they are NULL."
            self._notices.append(misread(self.layout, f"{stored} as {declared}", f"{text} {_DECLARE_STORED_TYPE}"))
        return converted

    def _lists(self, array: pa.Array, nanos: pa.Array | None, type_: ArrayType | MapType) -> Column:
        array = _as_list(array)
        items, child_nanos = array.flatten(), None if nanos is None else _as_list(nanos).flatten()
        sizes = pc.list_value_length(array).fill_null(0).to_numpy()
        if isinstance(type_, ArrayType):
            return lists_of(type_, self.column(items, child_nanos, type_.element), sizes, valid_of(array))
        pair = self._members(items, child_nanos, type_.entry, by_position=True)
        entries, order = structs_of(type_.entry, pair), self.map_order(pair[0], sizes)
        return lists_of(type_, entries if order is None else entries.take(order), sizes, valid_of(array))

    def _members(
        self, array: pa.Array, nanos: pa.Array | None, type_: StructType, *, by_position: bool = False
    ) -> list[Column]:
        if not pa.types.is_struct(array.type):
            raise _TypeMismatchError
        members, child_nanos = array.flatten(), [None] * len(array.type) if nanos is None else nanos.flatten()
        places = _places(type_.names, [field.name for field in array.type], by_position)
        return [
            self.column(members[places[at]], child_nanos[places[at]], member)
            if at in places
            else Column.constant(member, None, len(array))
            for at, member in enumerate(type_.types)
        ]

    def _union(self, array: pa.Array, nanos: pa.Array | None, type_: UnionType) -> Column:
        if len(array.type) != len(type_.alternatives):
            raise _TypeMismatchError
        members = [
            self.column(array.field(tag), None if nanos is None else nanos.field(tag), alternative)
            for tag, alternative in enumerate(type_.alternatives)
        ]
        return structs_of(type_, [Column(TINYINT, array.type_codes), *members])


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _digits(decimals: pa.Array) -> Column:
    """Of decimals of any width whose lowest word holds all their digits."""
    word = np.dtype(np.int32 if pa.types.is_decimal32(decimals.type) else np.int64)
    step, valid = decimals.type.byte_width // word.itemsize, valid_of(decimals)
    words = np.frombuffer(decimals.buffers()[1] or b"", word, step * (decimals.offset + len(decimals)))
    low = words[step * decimals.offset :: step]
    return Column.from_filled(BIGINT, np.ascontiguousarray(low if valid is None else low * valid, np.int64), valid)


class _TypeMismatchError(Exception):
    """The file's type cannot be converted to the table's."""


def _places(wanted: Sequence[str], stored: Sequence[str], by_position: bool) -> dict[int, int]:
    if by_position:
        return {at: at for at in range(min(len(wanted), len(stored)))}
    named = {name.lower(): at for at, name in enumerate(stored)}
    return {at: named[name.lower()] for at, name in enumerate(wanted) if name.lower() in named}


def _as_list(array: pa.Array) -> pa.Array:
    arrow = array.type
    if pa.types.is_map(arrow):
        return array.cast(pa.list_(pa.struct([arrow.key_field, arrow.item_field])))
    if not isinstance(arrow, _LIST_TYPES):
        raise _TypeMismatchError
    return array
