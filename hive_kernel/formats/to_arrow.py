"""From columns to the Arrow arrays that the ORC and Parquet writers take. Days are counted as Java counts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import UTC
from functools import partial

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.exporting import nested_array
from hive_kernel.columns.nested import elements_of, fields_of
from hive_kernel.columns.scaled import digits_of
from hive_kernel.columns.times.moments import days_of, to_instant
from hive_kernel.context import Context
from hive_kernel.datatypes import DATE, INT, TIMESTAMP, VOID, MapType, UnionType
from hive_kernel.errors import ExecutionError
from hive_kernel.formats.base import Layout
from hive_kernel.formats.ticks import ticks_of

Export = Callable[[Column], pa.Array]


def table_of(layout: Layout, columns: Sequence[Column], context: Context, instants: Export | None = None) -> pa.Table:
    """`instants` is for a format with its own way to hold timestamps."""
    export = partial(_array, instants=instants or partial(_timestamps, context=context))
    return pa.table(list(map(export, columns)), names=list(layout.names))


def refuse_null_keys(keys: Column) -> None:
    if keys.has_nulls:
        raise ExecutionError(
            "A map with a NULL key cannot be stored in this format",
            hint="Give such keys a value, with coalesce(key, '') for instance.",
        )


def _array(column: Column, instants: Export) -> pa.Array:
    type_ = column.type
    if type_ == TIMESTAMP:
        return instants(to_instant(column, UTC))
    if type_ == DATE:
        return Column.from_numpy(INT, days_of(column).astype(np.int32), column.valid()).array.view(DATE.arrow)
    if type_ == VOID:
        return pa.nulls(len(column), pa.string())
    if type_.is_primitive:
        return column.array
    if isinstance(type_, MapType):
        refuse_null_keys(fields_of(elements_of(column)[0])[0])
    array = nested_array(column, partial(_array, instants=instants))
    if isinstance(type_, UnionType):
        tags, *alternatives = array.flatten()
        return pa.UnionArray.from_sparse(tags.fill_null(0), alternatives)
    return array


def _timestamps(column: Column, context: Context) -> pa.Array:
    if (nanoseconds := digits_of(column)) is not None:
        return nanoseconds.array.view(pa.timestamp("ns"))
    seconds = Exact.of(column)
    if (seconds - seconds.rescaled(6, Rounding.FLOOR)).digits.any():
        context.notify(
            "A TIMESTAMP column with years before 1678 or after 2261 is stored to the microsecond in Parquet, "
            "so finer digits were dropped."
        )
    return ticks_of(column, 6).view(pa.timestamp("us"))
