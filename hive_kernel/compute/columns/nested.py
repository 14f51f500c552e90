"""Taking arrays, maps, structs and unions apart, and putting them together."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.core.datatypes import ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.core.memory import reserve


def elements_of(column: Column) -> tuple[Column, Indices]:
    """The elements of every array (or the entries of every map) end to end, and how many each row has."""
    assert isinstance(column.type, ArrayType | MapType)
    element = column.type.element if isinstance(column.type, ArrayType) else column.type.entry
    sizes = pc.list_value_length(column.array).fill_null(0).to_numpy()
    return Column(element, column.array.flatten()), sizes


def lists_of(type_: DataType, elements: Column, sizes: Indices, valid: Mask | None = None) -> Column:
    """The reverse of `elements_of`. A NULL row's size must be zero."""
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=offsets[1:])
    return Column(type_, pa.ListArray.from_arrays(offsets, elements.array, type_.arrow, mask=_nulls(valid)))


def fields_of(column: Column) -> list[Column]:
    """A struct's fields, or a union's tag and alternatives; NULL where the row is."""
    layout = column.type.layout if isinstance(column.type, UnionType) else column.type
    assert isinstance(layout, StructType)
    return [Column(type_, array) for type_, array in zip(layout.types, column.array.flatten(), strict=True)]


def structs_of(type_: DataType, fields: Sequence[Column], valid: Mask | None = None) -> Column:
    """The reverse of `fields_of`."""
    arrays = [field.array for field in fields]
    return Column(type_, pa.StructArray.from_arrays(arrays, fields=list(type_.arrow), mask=_nulls(valid)))


def owners(sizes: Indices) -> Indices:
    """For runs of these sizes laid end to end, the run that each element is in: 2, 0, 1 gives 0, 0, 2."""
    return np.repeat(np.arange(len(sizes)), sizes)


def runs(starts: Indices | int, sizes: Indices) -> Indices:
    """Runs that count up from each start, end to end: starts 5, 0 and sizes 2, 3 give 5, 6, 0, 1, 2."""
    ends = np.cumsum(sizes)
    with reserve(2 * 8 * (total := int(ends[-1]) if len(ends) else 0)):
        rows: Indices = np.repeat(starts - (ends - sizes), sizes).astype(np.int64, copy=False)
        rows += np.arange(total)
    return rows


def nested_array(column: Column, export: Callable[[Column], pa.Array]) -> pa.Array:
    """The column in Arrow's own list, map or struct type, for pandas and file writers. `export` converts its parts.

    A union becomes a struct of its tag and alternatives.
    """
    nulls = column.array.is_null() if column.has_nulls else None
    if not isinstance(column.type, ArrayType | MapType):
        names = [field.name for field in column.type.arrow]
        return pa.StructArray.from_arrays(list(map(export, fields_of(column))), names, mask=nulls)
    elements, sizes = elements_of(column)
    items, offsets = export(elements), pa.array(np.concatenate([[0], np.cumsum(sizes)]), pa.int32())
    # Arrow's map refuses a NULL key, so a column with one stays a list of entries.
    if isinstance(column.type, MapType) and not items.field(0).null_count:
        return pa.MapArray.from_arrays(offsets, items.field(0), items.field(1), mask=nulls)
    return pa.ListArray.from_arrays(offsets, items, mask=nulls)


def _nulls(valid: Mask | None) -> pa.Array | None:
    return None if valid is None else pa.array(~valid)
