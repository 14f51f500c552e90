"""From columns to the Arrow arrays that the ORC and Parquet writers take."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC
from functools import partial

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import elements_of, fields_of, nested_array
from hive_kernel.compute.columns.scaled import digits_of
from hive_kernel.compute.java.times.calendar import Calendar
from hive_kernel.compute.java.times.moments import Moments, days_of, to_instant
from hive_kernel.core.datatypes import DATE, INT, TIMESTAMP, TIMESTAMPLOCALTZ, VOID, MapType, UnionType
from hive_kernel.core.errors import ExecutionError, UnsupportedError
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.binary_numbers import ticks_of
from hive_kernel.storage.formats.stored_times import ZONED_HINT, times_in

Export = Callable[[Column], pa.Array]


def fits_arrow(instants: Column) -> bool:
    """Whether one of Arrow's units holds every time: its nanoseconds reach only from 1678 to 2261."""
    return digits_of(instants) is not None or not np.any(Moments.counted_in(instants).nanos % 1000)


def arrow_timestamps(instants: Column) -> pa.Array:
    """For times that `fits_arrow` accepts."""
    if (nanoseconds := digits_of(instants)) is not None:
        return nanoseconds.array.view(pa.timestamp("ns"))
    return ticks_of(instants, 6).view(pa.timestamp("us"))


def table_of(
    layout: Layout, columns: Sequence[Column], calendar: Calendar, instants: Export = arrow_timestamps
) -> pa.Table:
    """`instants` is for a format with its own way to hold timestamps."""
    return pa.table([_array(column, calendar, instants) for column in columns], names=list(layout.names))


def instants_in(columns: Sequence[Column], calendar: Calendar) -> Iterator[Column]:
    """The timestamps at every depth, counted by the calendar."""
    return (to_instant(column, UTC, calendar) for column in times_in(columns) if column.type == TIMESTAMP)


def refuse_null_keys(keys: Column) -> None:
    if keys.has_nulls:
        raise ExecutionError(
            "A map with a NULL key cannot be stored in this format",
            hint="Give such keys a value, with coalesce(key, '') for instance.",
        )


def _array(column: Column, calendar: Calendar, instants: Export) -> pa.Array:
    type_ = column.type
    if type_ == TIMESTAMP:
        return instants(to_instant(column, UTC, calendar))
    if type_ == TIMESTAMPLOCALTZ:
        raise UnsupportedError("ORC cannot hold a TIMESTAMP WITH LOCAL TIME ZONE, here or in Hive", hint=ZONED_HINT)
    if type_ == DATE:
        return Column.from_numpy(INT, days_of(column, calendar).astype(np.int32), column.valid()).array.view(DATE.arrow)
    if type_ == VOID:
        return pa.nulls(len(column), pa.string())
    if type_.is_primitive:
        return column.array
    if isinstance(type_, MapType):
        refuse_null_keys(fields_of(elements_of(column)[0])[0])
    array = nested_array(column, partial(_array, calendar=calendar, instants=instants))
    if isinstance(type_, UnionType):
        tags, *alternatives = array.flatten()
        return pa.UnionArray.from_sparse(tags.fill_null(0), alternatives)
    return array
