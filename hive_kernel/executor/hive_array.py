"""A Hive column as a pandas extension array, so that an operator's rows are an ordinary DataFrame.

Taking, slicing, concatenating, factorizing and sorting work on the `Column` itself, and keep its cheap forms. Scalars,
arithmetic and reductions are those of pandas' Arrow-backed array of the same values, as in `Result.to_pandas()`.
So `frame[a] / 0` follows pandas' rules; Hive's are the expression evaluator's job.
"""

from __future__ import annotations

import datetime
import operator
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray, ExtensionDtype, no_default, register_extension_dtype
from pandas.api.indexers import check_array_indexer
from pandas.api.types import is_integer, is_list_like, is_scalar, pandas_dtype

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.casts.pandas_bridge import from_arrow, to_arrow
from hive_kernel.compute.columns.column import Column, Constant, Numbers
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.comparing import AT_LEAST, AT_MOST, EQUAL, GREATER, LESS, UNEQUAL, Comparison, compare
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING, ArrayType, DataType, MapType
from hive_kernel.core.settings import Settings
from hive_kernel.sql import parse_type_name

_SCALAR_TYPES: dict[str, type] = {
    "boolean": bool,
    "decimal": Decimal,
    "binary": bytes,
    "date": datetime.date,
    "timestamp": pd.Timestamp,
    "interval_day_time": pd.Timedelta,
    "interval_year_month": str,
    "array": list,
    "map": list,
    "struct": dict,
    "uniontype": dict,
}
_NAME = re.compile(r"hive\[(.+)\]")


@register_extension_dtype
class HiveDtype(ExtensionDtype):
    """A Hive type, named as in `hive[decimal(5,2)]`."""

    _metadata = ("hive_type",)
    na_value: Any = pd.NA

    def __init__(self, hive_type: DataType) -> None:
        self.hive_type = hive_type

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"hive[{self.hive_type}]"

    @property
    def type(self) -> Any:  # type: ignore[override]
        own = self.hive_type
        simple = int if own.is_integral else float if own.is_floating else str if own.is_text else object
        return _SCALAR_TYPES.get(own.name, simple)

    @property
    def _is_numeric(self) -> bool:
        return self.hive_type.is_numeric or self._is_boolean

    @property
    def _is_boolean(self) -> bool:
        return self.hive_type.name == "boolean"

    @property
    def kind(self) -> Any:
        return "b" if self._is_boolean else "O"

    def construct_array_type(self) -> Any:
        return HiveArray

    @classmethod
    def construct_from_string(cls, string: str) -> Self:
        if not isinstance(string, str):
            raise TypeError(f"'construct_from_string' expects a string, got {type(string)}")
        if named := _NAME.fullmatch(string):
            return cls(parse_type_name(named[1]))
        raise TypeError(f"Cannot construct a '{cls.__name__}' from '{string}'")

    def _get_common_dtype(self, dtypes: list[Any]) -> Any:
        """Unlike types meet as their Arrow-backed forms do."""
        if all(dtype == self for dtype in dtypes):
            return self
        plain = (_arrow_dtype(dtype.hive_type) if isinstance(dtype, HiveDtype) else dtype for dtype in dtypes)
        return pd.concat([pd.Series([], dtype=dtype) for dtype in plain]).dtype

    def __eq__(self, other: object) -> bool:
        if isinstance(other, HiveDtype):
            return self.hive_type is other.hive_type or self.hive_type == other.hive_type
        return isinstance(other, str) and other == self.name

    def __hash__(self) -> int:
        return hash(self.hive_type)

    def __repr__(self) -> str:
        return self.name


def _comparison(relation: Comparison, on_arrow: Callable[[Any, Any], Any]) -> Callable[[HiveArray, Any], Any]:
    """Arrow cannot compare nested values, so Hive's order serves for those."""
    on_primitives = _delegated(on_arrow)

    def method(self: HiveArray, other: Any) -> Any:
        if self.column.type.is_primitive or isinstance(other, pd.Series | pd.Index | pd.DataFrame):
            return on_primitives(self, other)
        return pd.arrays.ArrowExtensionArray(compare(relation, self.column, self._broadcast(other, len(self))).array)

    return method


def _delegated(on_arrow: Callable[..., Any], *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: HiveArray, *others: Any) -> Any:
        if any(isinstance(other, pd.Series | pd.Index | pd.DataFrame) for other in others):
            return NotImplemented  # pandas unboxes it, and asks again.
        operands = [each.to_arrow_backed() if isinstance(each, HiveArray) else each for each in (self, *others)]
        try:
            return on_arrow(*(operands[::-1] if reflected else operands))
        except pa.ArrowNotImplementedError as error:
            raise TypeError(f"{self.dtype} does not support the operation {on_arrow.__name__}") from error

    return method


def _both_ways(on_arrow: Callable[..., Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _delegated(on_arrow), _delegated(on_arrow, reflected=True)


class HiveArray(ExtensionArray):
    """Columns are immutable, so a copy shares its column, and an assignment replaces it."""

    _readonly = False

    def __init__(self, column: Column, dtype: HiveDtype | None = None) -> None:
        # pandas asks for these many times in each of its calls.
        self.column, self._length, self._dtype = column, len(column), dtype or _dtype_of(column.type)

    def to_arrow_backed(self) -> ExtensionArray:
        return pd.arrays.ArrowExtensionArray(to_arrow(self.column))

    # Construction

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> Self:
        dtype = dtype and pandas_dtype(dtype)
        if isinstance(scalars, HiveArray) and dtype in (None, scalars.dtype):
            return cls(scalars.column)
        return cls(_column_of(scalars, dtype.hive_type if dtype else None))

    @classmethod
    def _from_sequence_of_strings(cls, strings: Any, *, dtype: HiveDtype, copy: bool = False) -> Self:
        return cls(_cast(_column_of(strings, STRING), dtype.hive_type))

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Self]) -> Self:
        return cls(concatenate([array.column for array in to_concat]))

    def copy(self) -> Self:
        return type(self)(self.column, self._dtype)

    # Description

    @property
    def dtype(self) -> HiveDtype:
        return self._dtype

    @property
    def nbytes(self) -> int:
        return self.column.nbytes

    def __len__(self) -> int:
        return self._length

    def isna(self) -> Mask:
        valid = self.column.valid()
        return np.zeros(len(self), np.bool_) if valid is None else ~valid

    # Rows

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Self:
        """No value is copied until it is read."""
        if (shared := Selection.shared(indices)) is not None:
            return type(self)(self.column.take(shared), self._dtype)
        rows, length = np.array(indices, np.intp), len(self)
        least, greatest = (rows.min(), rows.max()) if len(rows) else (0, -1)
        if allow_fill and least < -1:
            raise ValueError("With allow_fill, -1 is the only negative index")
        if greatest >= length or (least < -length and not allow_fill):
            raise IndexError("index out of bounds" if length else "cannot do a non-empty take from an empty axes")
        if least >= 0 or not allow_fill:
            return type(self)(self.column.take(rows if least >= 0 else rows % length))
        if _is_null(fill_value):
            return type(self)(self.column.take(Selection(rows, nullable=True)))
        return type(self)(concatenate([self.column, _column_of([fill_value], self.column.type)])).take(rows)

    def view(self, dtype: Any = None) -> Any:
        return self.copy() if dtype is None else super().view(dtype)

    def __getitem__(self, key: Any) -> Any:
        key = _one_dimensional(key)
        if isinstance(key, slice) and key.step in (None, 1):
            start, stop, _ = key.indices(len(self))
            part = type(self)(self.column if stop - start == len(self) else self.column.slice(start, max(start, stop)))
            part._readonly = self._readonly
            return part
        taken = self.take(self._positions(key))
        return taken.to_arrow_backed()[0] if is_integer(key) else taken

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._readonly:
            raise ValueError("Cannot modify read-only array")
        positions = self._positions(key := _one_dimensional(key))
        if is_integer(key) and not self._is_one_value(value):
            raise ValueError("One row cannot be set to several values")
        rows = np.arange(len(self))
        rows[positions] = len(self) + np.arange(len(positions))
        values = self._broadcast(value, len(positions))
        self.column = concatenate([self.column, values]).take(rows)

    def _positions(self, key: Any) -> Indices:
        if is_scalar(key) and not is_integer(key):
            raise IndexError(
                "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean arrays "
                "are valid indices"
            )
        if is_integer(key):
            return np.array([key], np.intp)
        positions: Indices = np.arange(len(self))[check_array_indexer(self, key)]
        return positions

    def _is_one_value(self, value: Any) -> bool:
        is_list = isinstance(self.column.type, ArrayType | MapType)
        return not is_list_like(value) or isinstance(value, dict) or (is_list and isinstance(value, list))

    def _broadcast(self, value: Any, length: int) -> Column:
        column = _column_of([value] if self._is_one_value(value) else value, self.column.type)
        if len(column) not in (1, length):
            raise ValueError(f"Length of values ({len(column)}) does not match the length wanted ({length})")
        return column if len(column) == length else Constant(column, length)

    # Conversion

    def __contains__(self, item: object) -> bool:
        if _is_null(item):
            return item is pd.NA and self.column.has_nulls
        return bool((self == item).any())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_arrow_backed())

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        array = to_arrow(self.column)
        return array if type is None else array.cast(type)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Numbers:
        if copy is False:
            raise ValueError("Unable to avoid copy while creating an array as requested.")
        return self.to_numpy(dtype, copy=True)

    def to_numpy(self, dtype: Any = None, copy: bool = False, na_value: Any = no_default) -> Numbers:
        if dtype is not None and np.dtype(dtype) != object:
            return self.to_arrow_backed().to_numpy(dtype, copy=copy, na_value=na_value)
        objects = np.fromiter(self, object, len(self))
        if na_value is not no_default:
            objects[self.isna()] = na_value
        return objects

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        dtype = pandas_dtype(dtype)
        if dtype == self.dtype:
            return self.copy() if copy else self
        if isinstance(dtype, HiveDtype):
            return type(self)(_cast(self.column, dtype.hive_type))
        if isinstance(dtype, np.dtype) and dtype.kind == "O":
            return self.to_numpy()
        return self.to_arrow_backed().astype(dtype)

    # Keys

    def factorize(self, use_na_sentinel: bool = True) -> tuple[Indices, Self]:
        groups = Groups.by([self.column])
        first_rows = np.sort(groups.first_rows()) if len(self) else np.arange(0)
        if use_na_sentinel:
            first_rows = first_rows[~self.isna()[first_rows]]
        renumbered = np.full(groups.count, -1, np.intp)
        renumbered[groups.codes[first_rows]] = np.arange(len(first_rows))
        return renumbered[groups.codes], self.take(first_rows)

    def unique(self) -> Self:
        return self.factorize(use_na_sentinel=False)[1]

    def duplicated(self, keep: Any = "first") -> Mask:
        return pd.Index(self._values_for_argsort()).duplicated(keep)

    def value_counts(self, dropna: bool = True) -> pd.Series[int]:
        codes, distinct = self.factorize(use_na_sentinel=dropna)
        return pd.Series(np.bincount(codes[codes >= 0]), pd.Index(distinct), "Int64", name="count")

    def _values_for_argsort(self) -> Numbers:
        return Groups.by([self.column], ordered=True).codes

    def _values_for_factorize(self) -> tuple[Numbers, Any]:
        """What `merge` hashes. It has to mean the same in both frames, as codes would not."""
        return np.fromiter(map(_hashable, self), object, len(self)), None

    # Computation

    def _reduce(self, name: str, *, skipna: bool = True, keepdims: bool = False, **options: Any) -> Any:
        values = pd.Series(self.to_arrow_backed())
        reduction = getattr(values.to_frame() if keepdims else values, name)
        result = reduction() if name == "count" else reduction(skipna=skipna, **options)
        return result.array if keepdims else result

    def _accumulate(self, name: str, *, skipna: bool = True, **options: Any) -> Any:
        return getattr(pd.Series(self.to_arrow_backed()), name)(skipna=skipna, **options).array

    def any(self, *, skipna: bool = True) -> Any:
        return self._reduce("any", skipna=skipna)

    def all(self, *, skipna: bool = True) -> Any:
        return self._reduce("all", skipna=skipna)

    __eq__, __ne__ = _comparison(EQUAL, operator.eq), _comparison(UNEQUAL, operator.ne)
    __lt__, __le__ = _comparison(LESS, operator.lt), _comparison(AT_MOST, operator.le)
    __gt__, __ge__ = _comparison(GREATER, operator.gt), _comparison(AT_LEAST, operator.ge)
    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __neg__, __pos__ = _delegated(operator.neg), _delegated(operator.pos)
    __abs__, __invert__ = _delegated(operator.abs), _delegated(operator.invert)


_dtype_of = lru_cache(maxsize=1024)(HiveDtype)


def _arrow_dtype(type_: DataType) -> pd.ArrowDtype:
    return pd.ArrowDtype(to_arrow(Column.of(type_, [])).type)


def _column_of(scalars: Any, type_: DataType | None) -> Column:
    """The reverse of iterating over an array. With no type, Arrow infers one."""
    if isinstance(scalars, HiveArray) and scalars.column.type == type_:
        return scalars.column
    values = [None if _is_null(value) else value for value in scalars]
    if type_ is None:
        return from_arrow(pa.array(values))
    try:
        column = from_arrow(pa.array(values, _arrow_dtype(type_).pyarrow_dtype))
    except (pa.ArrowException, OverflowError) as error:
        raise TypeError(f"Invalid value for {_dtype_of(type_)}: {error}") from None
    return Column(type_, column.array) if column.type.arrow == type_.arrow else _cast(column, type_)


def _cast(column: Column, type_: DataType) -> Column:
    return cast_quietly(column, type_, Context(Settings()))


def _is_null(value: Any) -> bool:
    """As in pandas' own nullable arrays, a NaN that is given to one is missing."""
    return value is None or (is_scalar(value) and bool(pd.isna(value)))


def _hashable(value: Any) -> Hashable:
    if isinstance(value, list | tuple | dict):
        return tuple(map(_hashable, value.values() if isinstance(value, dict) else value))
    return None if value is pd.NA else value


def _one_dimensional(key: Any) -> Any:
    """pandas indexes every array as if it might have a second axis."""
    if isinstance(key, tuple):
        given = [part for part in key if part is not Ellipsis]
        if len(given) > 1 or len(key) > 2 or not given:
            raise IndexError("too many indices for array")
        return given[0]
    return slice(None) if key is Ellipsis else key
