"""Nested columns in Arrow's own nested types, which pandas and the writers of files expect."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import elements_of, fields_of
from hive_kernel.datatypes import ArrayType, MapType


def nested_array(column: Column, export: Callable[[Column], pa.Array]) -> pa.Array:
    """A list, map or struct of the column's exported parts. A union is a struct of its tag and alternatives."""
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
