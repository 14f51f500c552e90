"""Columns as the values that Python code expects, and back."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hive_kernel.columns.casts import cast
from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import lists_of, structs_of
from hive_kernel.columns.pandas_bridge import to_pandas
from hive_kernel.context import Context
from hive_kernel.datatypes import STRING, ArrayType, DataType, MapType, StructType
from hive_kernel.errors import ExecutionError


def to_python(column: Column) -> list[Any]:
    """NULL is None, a timestamp a datetime, an array a list, and a map or a struct a dict."""
    try:
        values: list[Any] = pa.array(to_pandas([""], [column])[""]).to_pylist(maps_as_pydicts="lossy")
    except OverflowError:
        hint = "Pass it as a STRING."
        raise ExecutionError("a Python function takes no date outside the years 1 to 9999", hint=hint) from None
    return values


def from_python(values: Sequence[Any], type_: DataType, context: Context) -> Column:
    """Raises TypeError, ValueError or OverflowError for a value that is not of this type."""
    values = [None if value is pd.NA or value is pd.NaT else value for value in values]
    if type_.is_primitive:
        return _primitives(values, type_, context)
    valid = np.array([value is not None for value in values], np.bool_)
    if isinstance(type_, StructType):
        rows = [_fields(value, type_) for value in values]
        fields = [[row[position] for row in rows] for position in range(len(type_.names))]
        return structs_of(type_, list(map(from_python, fields, type_.types, [context] * len(fields))), valid)
    if not isinstance(type_, ArrayType | MapType):
        raise TypeError("a Python function cannot give a union")
    items = [_items(value, type_) for value in values]
    element = type_.element if isinstance(type_, ArrayType) else type_.entry
    elements = from_python(list(chain.from_iterable(items)), element, context)
    return lists_of(type_, elements, np.array(list(map(len, items)), np.int64), valid)


def _primitives(values: Sequence[Any], type_: DataType, context: Context) -> Column:
    if type_.is_integral:  # Arrow would cut 1.5 to 1 in silence.
        return Column.of(type_, [None if value is None else operator.index(value) for value in values])
    if type_.is_floating or type_.name in ("boolean", "binary"):
        return Column.of(type_, values)
    texts = Column.of(STRING, [None if value is None else str(value) for value in values])
    column = cast(texts, type_, context)
    if column.array.null_count > texts.array.null_count:
        pairs = zip(values, column.to_list(), strict=True)
        raise ValueError(repr(next(value for value, held in pairs if value is not None and held is None)))
    return column


def _items(value: Any, type_: DataType) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str | bytes) or isinstance(value, Mapping) != isinstance(type_, MapType):
        raise TypeError(f"{value!r:.60} is not a {'dict' if isinstance(type_, MapType) else 'list'}")
    return list(value.items() if isinstance(value, Mapping) else value)


def _fields(value: Any, type_: StructType) -> Sequence[Any]:
    if value is None:
        return [None] * len(type_.names)
    if dataclasses.is_dataclass(value):
        return _fields([getattr(value, field.name) for field in dataclasses.fields(value)], type_)
    if isinstance(value, Mapping):
        named = {str(key).lower(): field for key, field in value.items()}
        if unknown := sorted(named.keys() - set(type_.names)):
            raise ValueError(f"there is no field {unknown[0]}")
        return [named.get(name) for name in type_.names]
    if not isinstance(value, tuple | list) or len(value) != len(type_.names):
        raise TypeError(f"{value!r:.60} is not a tuple of {len(type_.names)}")
    return value
