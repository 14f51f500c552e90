"""Columns to pandas DataFrames and back, losing nothing."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import tzinfo
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.decimal_frames import DecimalArray, DecimalFrame
from hive_kernel.compute.casts.number_arrays import NumberArray
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.buffers import valid_of
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.decimals import Exact
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, nested_array, structs_of
from hive_kernel.compute.columns.scaled import digits_of
from hive_kernel.core import datatypes
from hive_kernel.core.datatypes import (
    BIGINT,
    BINARY,
    DATE,
    INTERVAL_DAY_TIME,
    MAX_PRECISION,
    STRING,
    TIMESTAMP,
    VOID,
    ArrayType,
    DataType,
    DecimalType,
    MapType,
    StructType,
    ZonedType,
)
from hive_kernel.core.errors import HiveError

_UNIT_SCALES = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_SIMPLE_TYPES: dict[pa.DataType, DataType] = {
    **{type_.arrow: type_ for type_ in (VOID, datatypes.BOOLEAN, datatypes.FLOAT, datatypes.DOUBLE, DATE)},
    **{type_.arrow: type_ for type_ in (datatypes.TINYINT, datatypes.SMALLINT, datatypes.INT, BIGINT)},
    **dict.fromkeys([pa.string(), pa.large_string(), pa.string_view()], STRING),
    **dict.fromkeys([pa.binary(), pa.large_binary(), pa.binary_view()], BINARY),
    pa.uint8(): datatypes.SMALLINT,
    pa.uint16(): datatypes.INT,
    pa.uint32(): BIGINT,
    pa.uint64(): DecimalType(20, 0),
    pa.float16(): datatypes.FLOAT,
    pa.date64(): DATE,
}


def to_pandas(names: Sequence[str], columns: Sequence[Column]) -> pd.DataFrame:
    """A DataFrame over the same Arrow buffers, in which NULL is `pd.NA` and differs from NaN."""
    kinds = [_array_class(each.type) for each in columns]
    arrays = (kind(to_arrow(column)) for kind, column in zip(kinds, columns, strict=True))
    frame = (DecimalFrame if DecimalArray in kinds else pd.DataFrame)(dict(enumerate(arrays)), copy=False)
    frame.columns = pd.Index(names)
    return frame


def _array_class(type_: DataType) -> type[pd.arrays.ArrowExtensionArray]:
    if isinstance(type_, DecimalType):
        return DecimalArray
    return NumberArray if type_.is_numeric else pd.arrays.ArrowExtensionArray


def from_pandas(frame: pd.DataFrame, zone: tzinfo | None = None) -> tuple[list[str], list[Column]]:
    """A frame's columns, after its index if that holds data. As in pandas, a NumPy NaN is NULL."""
    if any(_holds_data(frame.index.get_level_values(level), frame) for level in range(frame.index.nlevels)):
        frame = frame.reset_index(allow_duplicates=True)
    names, columns = [], []
    for label, series in frame.items():
        names.append("_".join(filter(None, map(str, label if isinstance(label, tuple) else [label]))).lower())
        try:
            array = pa.array(series.astype("str") if _holds_ranges(series) else series, from_pandas=True)
            columns.append(from_arrow(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array, zone))
        except (pa.ArrowException, OverflowError, TypeError) as error:
            raise HiveError(
                f"The DataFrame's column {label!r} has no Hive type: {error}",
                hint=f"Give its values one type, for instance with frame[{label!r}].astype(str).",
            ) from None
    return names, columns


def _holds_data(level: pd.Index[Any], frame: pd.DataFrame) -> bool:
    """Whole numbers with no name are row numbers, such as a filter or a sort leaves."""
    return level.inferred_type != "integer" if level.name is None else level.name not in frame.columns


def _holds_ranges(series: pd.Series[Any]) -> bool:
    """Periods and intervals, as from `to_period` and `cut`, which Hive can hold only as text."""
    dtype = series.dtype.categories.dtype if isinstance(series.dtype, pd.CategoricalDtype) else series.dtype
    return isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype)


def to_arrow(column: Column) -> pa.Array:
    """The values in the Arrow type that pandas and its users expect for them."""
    type_ = column.type
    if type_ in (TIMESTAMP, INTERVAL_DAY_TIME) or isinstance(type_, ZonedType):
        return _exported_time(column)
    if type_.is_interval:
        return printed(column).array
    return column.array if type_.is_primitive else nested_array(column, to_arrow)


def _exported_time(column: Column) -> pa.Array:
    """Nanoseconds where the range allows, else microseconds, else text: the first that loses nothing."""
    kind = pa.timestamp if column.type == TIMESTAMP else pa.duration
    if isinstance(column.type, ZonedType):
        kind = partial(pa.timestamp, tz=column.type.zone)
    if (nanoseconds := digits_of(column)) is not None:
        return nanoseconds.array.view(kind("ns"))
    seconds = Exact.of(column)
    rounded = seconds.rescaled(_UNIT_SCALES["us"])
    microseconds = digits_of(rounded.to_column(DecimalType(MAX_PRECISION, rounded.scale), len(column)))
    if microseconds is None or (seconds - rounded).digits.any():
        return printed(column).array
    return microseconds.array.view(kind("us"))


def from_arrow(array: pa.Array, zone: tzinfo | None = None) -> Column:
    """A time with a zone becomes the wall-clock time in `zone`, or else in its own."""
    arrow, valid = array.type, valid_of(array)
    if (simple := _SIMPLE_TYPES.get(arrow)) is not None:
        return Column(simple, array.cast(simple.arrow))
    if pa.types.is_dictionary(arrow):
        return from_arrow(array.dictionary_decode(), zone)
    if pa.types.is_decimal(arrow) and arrow.precision <= MAX_PRECISION:
        scale = max(arrow.scale, 0)
        decimal = DecimalType(max(arrow.precision - arrow.scale, 0) + scale, scale)
        return Column(decimal, array.cast(decimal.arrow))
    if pa.types.is_timestamp(arrow) or pa.types.is_duration(arrow):
        is_timestamp = pa.types.is_timestamp(arrow)
        if is_timestamp and arrow.tz and zone:
            array = array.cast(pa.timestamp(arrow.unit, zone))
        ticks = Exact.of(Column(BIGINT, (pc.local_timestamp(array) if is_timestamp else array).view(pa.int64())))
        seconds = Exact(ticks.digits, _UNIT_SCALES[arrow.unit], ticks.bound, valid)
        return seconds.to_column(TIMESTAMP if is_timestamp else INTERVAL_DAY_TIME)
    if pa.types.is_struct(arrow):
        fields = [from_arrow(field, zone) for field in array.flatten()]
        names = tuple(field.name.lower() for field in arrow)
        return structs_of(StructType(names, tuple(field.type for field in fields)), fields, valid)
    if pa.types.is_map(arrow):
        entries = from_arrow(array.cast(pa.list_(pa.struct([arrow.key_field, arrow.item_field]))), zone)
        pairs, sizes = elements_of(entries)
        keys, values = fields_of(pairs)
        type_ = MapType(keys.type, values.type)
        return lists_of(type_, structs_of(type_.entry, [keys, values]), sizes, valid)
    if pa.types.is_list(arrow) or pa.types.is_large_list(arrow) or pa.types.is_fixed_size_list(arrow):
        elements, sizes = from_arrow(array.flatten(), zone), pc.list_value_length(array).fill_null(0).to_numpy()
        return lists_of(ArrayType(elements.type), elements, sizes, valid)
    raise TypeError(f"Hive has nothing like {arrow}")
