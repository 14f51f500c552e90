"""Columns from JSON values, however those were found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import lists_of, structs_of
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.datatypes import ArrayType, DataType, MapType, StructType


class ShapeError(Exception):
    """A value that is not the array or object that its column declares."""


class Values(Protocol):
    """A JSON value for each row, or none."""

    def texts(self) -> pa.Array:
        """Large binaries: what a string says, and any other value as it is spelled."""

    def items(self) -> Lists:
        """Of arrays."""

    def entries(self) -> tuple[Values, Lists]:
        """The keys and the values of objects. A repeated key keeps its first place and its last value."""

    def members(self, keys: Sequence[str]) -> Members:
        """The values that objects have for these keys, which are in lower case and match any."""


class Lists(NamedTuple):
    items: Values  # end to end
    sizes: Indices
    valid: Mask | None


class Members(NamedTuple):
    values: Sequence[Values]
    valid: Mask | None
    keys: set[str]  # all that the objects have


def column_of(values: Values, type_: DataType, read_primitive: Callable[[pa.Array, DataType], Column]) -> Column:
    if type_.is_primitive:
        return read_primitive(values.texts(), type_)
    if isinstance(type_, ArrayType):
        items, sizes, valid = values.items()
        return lists_of(type_, column_of(items, type_.element, read_primitive), sizes, valid)
    if isinstance(type_, MapType):
        keys, (items, sizes, valid) = values.entries()
        pair = column_of(keys, type_.key, read_primitive), column_of(items, type_.value, read_primitive)
        return lists_of(type_, structs_of(type_.entry, pair), sizes, valid)
    assert isinstance(type_, StructType)
    members, valid, _ = values.members([name.lower() for name in type_.names])
    pairs = zip(members, type_.types, strict=True)
    return structs_of(type_, [column_of(member, own, read_primitive) for member, own in pairs], valid)
