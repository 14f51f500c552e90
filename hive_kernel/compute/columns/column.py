"""An immutable column of one Hive type.

Readers see one representation: `array`, whose Arrow type is `type.arrow`. It is materialized lazily. A constant is
stored as one value, and rows taken from another column stay row numbers until their values are needed. If there are
many more row numbers than source rows, the column is dictionary-encoded, and work is done on the dictionary.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import bitmap, mask_of
from hive_kernel.compute.columns.selection import Indices, Mask, Selection, gather
from hive_kernel.compute.columns.sizes import check_element_count, size_of_rows, width_of
from hive_kernel.core.datatypes import STRING, DataType
from hive_kernel.core.memory import NEGLIGIBLE, RetentionBudget, reserve
from hive_kernel.core.threads import map_slices
from hive_kernel.core.tuning import tuning

Numbers = npt.NDArray[Any]

_MAX_RETAINED_ROWS_PER_ROW = 3
_MIN_REPEATS_TO_COPY = 4
_MAX_ROWS_UNPACKED_PER_ROW = 32

_DTYPES: dict[str, type[np.generic]] = {
    "boolean": np.bool_,
    "tinyint": np.int8,
    "smallint": np.int16,
    "int": np.int32,
    "bigint": np.int64,
    "date": np.int32,
    "float": np.float32,
    "double": np.float64,
}


class Column:
    """Values of one Hive type, any of which may be NULL."""

    __slots__ = ("_array", "_bounds", "_filled", "_values", "type")
    is_constant = False

    def __init__(self, type_: DataType, array: pa.Array | None) -> None:
        assert array is None or array.type == type_.arrow, f"{type_} is not stored as {array.type}"
        self.type = type_
        self._array = array
        self._bounds: tuple[int, int] | None = None
        self._values: Numbers | None = None  # only where no row is NULL
        self._filled: Numbers | None = None  # only where some are: the values, with zero for those

    @staticmethod
    def of(type_: DataType, values: Iterable[Any]) -> Column:
        """A column of Python values in the stored form: a TIMESTAMP is a Decimal, a MAP a list of pairs."""
        return Column(type_, pa.array(values, type_.arrow))

    @staticmethod
    def of_texts(texts: Sequence[str | None]) -> Column:
        return Column.of(STRING, texts)

    @staticmethod
    def from_numpy(type_: DataType, values: Numbers, valid: Mask | None = None) -> Column:
        """A column over `values`, which must not change afterwards; NULL where `valid` is false."""
        dtype = _DTYPES.get(type_.name)
        if dtype is not None and valid is None and values.dtype == dtype:
            return Plain(type_, values)
        if dtype is not None and (valid is not None or dtype is np.bool_):
            return Column(type_, _array_of(type_, values, valid))
        return Column(type_, pa.array(values, type_.arrow, mask=None if valid is None else ~valid))

    @staticmethod
    def from_filled(type_: DataType, values: Numbers, valid: Mask | None) -> Column:
        """As `from_numpy`, for numbers of the type's own width that are zero wherever they are NULL."""
        column = Column.from_numpy(type_, values, valid)
        if column.has_nulls:
            column._filled = values.view()
            column._filled.flags.writeable = False
        return column

    @staticmethod
    def constant(type_: DataType, value: Any, length: int = 1) -> Constant:
        return Constant(Column.of(type_, [value]), length)

    @property
    def array(self) -> pa.Array:
        if self._array is None:
            self._array = self._build()
        return self._array

    @property
    def datum(self) -> pa.Array | pa.Scalar:
        """The operand for `pyarrow.compute`: an array, or for a constant a scalar, which is faster."""
        return self.array

    @property
    def value(self) -> Any:
        """The first row as a Python value. For a constant, that is the value of every row."""
        try:
            return self.array[0].as_py()
        except OverflowError:  # Python has no date outside the years 1 to 9999.
            return self.array.view(_with_days(self.array.type))[0].as_py()

    @property
    def has_nulls(self) -> bool:
        return self._values is None and bool(self.array.null_count)

    @property
    def nbytes(self) -> int:
        return int(self.array.nbytes)

    def size_in_full(self) -> float:
        """An estimate of the bytes of `array`, without materializing it."""
        width = width_of(self.type.arrow)
        return self._variable_width_size() if width is None else width * len(self)

    def valid(self) -> Mask | None:
        """Which rows are not NULL, or None where that is all of them."""
        if not self.has_nulls:
            return None
        bits = self.array.buffers()[0]
        return np.zeros(len(self), np.bool_) if bits is None else mask_of(bits, self.array)

    def values(self) -> Numbers:
        """A fixed-width column as read-only numbers (a DATE as days), with zero for NULL."""
        if self._values is not None:
            return self._values
        if self._filled is not None:
            return self._filled
        array = self.array
        if self.type.name == "boolean" and len(array):
            booleans = mask_of(array.buffers()[1], array)
            return booleans if (valid := self.valid()) is None else booleans & valid
        if array.null_count and self.type.name in _DTYPES:
            filled = _zero_filled(array, np.dtype(_DTYPES[self.type.name]), valid := known(self))
            # The array moves onto the filled numbers, so that they are held only once.
            self._array, self._filled = _array_of(self.type, filled, valid), filled
            return filled
        if self.type.name == "date":
            array = array.view(pa.int32())
        numbers: Numbers = (array.fill_null(0) if array.null_count else array).to_numpy(zero_copy_only=False)
        if not array.null_count:
            self._values = numbers
        return numbers

    def bounds(self) -> tuple[int, int]:
        """A lower and an upper bound for `values()`; not always the tightest."""
        if self._bounds is None:
            values = self.values()
            self._bounds = (int(values.min()), int(values.max())) if len(values) else (0, 0)
        return self._bounds

    def dictionary(self) -> tuple[Column, Selection] | None:
        """The dictionary and each row's index into it, if this column is dictionary-encoded."""
        return None

    def take(self, rows: Selection | Indices) -> Column:
        return Gathered(self, rows if isinstance(rows, Selection) else Selection(rows))

    def slice(self, start: int, stop: int) -> Column:
        part = Column(self.type, self.array[start:stop])
        if self._filled is not None and part.has_nulls:
            part._filled = self._filled[start:stop]
        return part

    def compact(self, retention: RetentionBudget) -> Column:
        """The same values, copied out of a much longer source column unless the budget allows retaining that."""
        return self

    def to_list(self) -> list[Any]:
        values: list[Any] = self.array.to_pylist()
        return values

    def _build(self) -> pa.Array:
        raise NotImplementedError

    def _variable_width_size(self) -> float:
        return self.nbytes

    def __len__(self) -> int:
        return len(self.array)

    def __repr__(self) -> str:
        return f"<Column of {len(self)} {self.type}: {self.slice(0, 5).to_list()}>"


class Plain(Column):
    """Numbers or booleans with no NULL, stored in NumPy until the Arrow array is needed."""

    __slots__ = ()

    def __init__(self, type_: DataType, values: Numbers) -> None:
        super().__init__(type_, None)
        self._values = values.view()
        self._values.flags.writeable = False

    @property
    def nbytes(self) -> int:
        return self.values().nbytes

    def slice(self, start: int, stop: int) -> Column:
        return Plain(self.type, self.values()[start:stop])

    def to_list(self) -> list[Any]:
        return super().to_list() if self.type.is_temporal else self.values().tolist()

    def _build(self) -> pa.Array:
        return _array_of(self.type, self.values(), None)

    def __len__(self) -> int:
        return len(self.values())


class Constant(Column):
    """The value of a one-row column, repeated."""

    __slots__ = ("_length", "single")
    is_constant = True

    def __init__(self, single: Column, length: int = 1) -> None:
        super().__init__(single.type, None)
        self.single: Column = single.single if isinstance(single, Constant) else single
        self._length = length

    @property
    def datum(self) -> pa.Scalar:
        return self.single.array[0]

    @property
    def value(self) -> Any:
        return self.single.value

    @property
    def has_nulls(self) -> bool:
        return self.single.has_nulls

    def valid(self) -> Mask | None:
        return np.zeros(self._length, np.bool_) if self.has_nulls else None

    def values(self) -> Numbers:
        single = self.single.values()
        return single if self._length == 1 else repeated(single, self._length)

    def bounds(self) -> tuple[int, int]:
        return self.single.bounds()

    def take(self, rows: Selection | Indices) -> Column:
        if isinstance(rows, Selection) and rows.nullable:
            return self.single.take(Selection(np.minimum(rows.rows, 0), nullable=True))
        return Constant(self.single, len(rows))

    def slice(self, start: int, stop: int) -> Column:
        return Constant(self.single, len(range(self._length)[start:stop]))

    def to_list(self) -> list[Any]:
        return self.single.to_list() * self._length if self._length and self.type.is_primitive else super().to_list()

    def _build(self) -> pa.Array:
        if self._length == 1:
            return self.single.array
        with reserve(self.size_in_full()):
            return self.single.array.take(np.zeros(self._length, np.int8))

    def _variable_width_size(self) -> float:
        return self.single.nbytes * self._length

    def __len__(self) -> int:
        return self._length


class Gathered(Column):
    """Rows of another column, not copied until they are read."""

    __slots__ = ("_origin", "_valid")

    def __init__(self, base: Column, selection: Selection) -> None:
        super().__init__(base.type, None)
        self._origin = base, selection
        self._valid: Mask | None = None

    def origin(self) -> tuple[Column, Selection]:
        """The column that holds the values, and the rows of it that make this one."""
        base, selection = self._origin
        while isinstance(base, Gathered):
            base, earlier = base._origin
            selection = selection.after(earlier)
        self._origin = base, selection
        return base, selection

    def dictionary(self) -> tuple[Column, Selection] | None:
        base, selection = self.origin()
        if 2 * len(base) > len(selection):
            return None
        if not selection.nullable:
            return base, selection
        with_null = Column(self.type, pa.concat_arrays([base.array, pa.nulls(1, self.type.arrow)]))
        return with_null, Selection(np.where(selection.rows < 0, np.int64(len(base)), selection.rows))

    @property
    def has_nulls(self) -> bool:
        base, selection = self.origin()
        if not (selection.nullable or base.has_nulls):
            return False
        return super().has_nulls if (valid := self._gathered_valid()) is None else not valid.all()

    def valid(self) -> Mask | None:
        if not self.has_nulls:
            return None
        return super().valid() if (valid := self._gathered_valid()) is None else valid.copy()

    def _gathered_valid(self) -> Mask | None:
        """The rows that are not NULL, where NumPy gathers this column: it skips the work that Arrow does per NULL."""
        if self._valid is None and self._array is None and self.type.name in _DTYPES:
            base, selection = self.origin()
            if not selection.nullable and len(base) < _MAX_ROWS_UNPACKED_PER_ROW * len(selection):
                self._valid = gather(known(base), selection.rows)
        return self._valid

    @property
    def nbytes(self) -> int:
        base, selection = self.origin()
        return base.nbytes + selection.rows.nbytes

    def values(self) -> Numbers:
        if self._values is None and self._filled is None and self._array is None and self.type.name in _DTYPES:
            base, selection = self.origin()
            if not (selection.nullable or base.has_nulls) or self._gathered_valid() is not None:
                numbers = gather(base.values(), selection.rows)
                numbers.flags.writeable = False
                self._values, self._filled = (None, numbers) if self.has_nulls else (numbers, None)
        return super().values()

    def bounds(self) -> tuple[int, int]:
        base, selection = self.origin()
        if base._bounds is None and len(base) > 4 * len(selection):
            return super().bounds()
        low, high = base.bounds()
        return (min(low, 0), max(high, 0)) if selection.nullable else (low, high)

    def take(self, rows: Selection | Indices) -> Column:
        """Rows about to be repeated are copied first, and so can serve as a dictionary."""
        is_repeated = len(rows) >= max(_MIN_REPEATS_TO_COPY * len(self), tuning.min_rows_for_dictionary)
        if is_repeated and len(self) and not self.dictionary():
            return Column(self.type, self.array).take(rows)
        return super().take(rows)

    def slice(self, start: int, stop: int) -> Column:
        if self._values is not None and self.type.name in _DTYPES:
            return Plain(self.type, self._values[start:stop])
        if self._array is not None and not self.dictionary():
            return super().slice(start, stop)
        base, selection = self._origin
        return Gathered(base, Selection(selection.rows[start:stop], nullable=selection.nullable))

    def compact(self, retention: RetentionBudget) -> Column:
        base, selection = self.origin()
        if len(base) <= _MAX_RETAINED_ROWS_PER_ROW * len(selection) or retention.allows(base):
            return self
        return Column(self.type, self.array)

    def _build(self) -> pa.Array:
        base, selection = self.origin()
        if self._values is not None:
            return _array_of(self.type, self._values, None)
        if self._filled is not None:
            return _array_of(self.type, self._filled, self._valid)
        values, rows = base.array, selection.arrow
        if len(rows) > len(values) and pa.types.is_list(values.type):  # Repeats of long arrays multiply.
            check_element_count(pc.sum(pc.list_value_length(values).take(rows), min_count=0).as_py())
        # Arrow's buffers grow by doubling, and the threads' parts are copied once more.
        with reserve(0 if len(rows) * values.get_total_buffer_size() < NEGLIGIBLE else 2 * self.size_in_full()):
            if len(rows) < tuning.min_rows_for_threads:
                return pc.take(values, rows, boundscheck=False)
            return pa.concat_arrays(map_slices(lambda part: pc.take(values, rows[part], boundscheck=False), len(rows)))

    def _variable_width_size(self) -> float:
        base, selection = self.origin()
        return size_of_rows(base.array, selection.rows)

    def __len__(self) -> int:
        return len(self._origin[1])


def has_numbers(type_: DataType) -> bool:
    """Whether its columns have `values()` of a fixed width."""
    return type_.name in _DTYPES


def repeated(single: Numbers, length: int) -> Numbers:
    """A view that repeats one number. Several times faster than `np.broadcast_to`."""
    return np.ndarray(length, single.dtype, single, strides=(0,))


def valid_in_all(*columns: Column) -> Mask | None:
    """The rows where no column is NULL, or None where that is all of them."""
    masks = [mask for column in columns if (mask := column.valid()) is not None]
    return np.logical_and.reduce(masks) if masks else None


def known(column: Column) -> Mask:
    """The rows that are not NULL, as a mask even where that is all of them."""
    return np.ones(len(column), np.bool_) if (valid := column.valid()) is None else valid


def _zero_filled(array: pa.Array, dtype: np.dtype[Any], valid: Mask) -> Numbers:
    """Multiplies the bits, which for integers of 32 takes a third of the time of Arrow's `fill_null`."""
    bits = np.frombuffer(array.buffers()[1], f"u{dtype.itemsize}", len(array), array.offset * dtype.itemsize)
    filled: Numbers = (bits * valid).view(dtype)
    filled.flags.writeable = False
    return filled


def _with_days(type_: pa.DataType) -> pa.DataType:
    """The type with each date as its number of days, which `Column.of` takes too."""
    if pa.types.is_list(type_):
        return pa.list_(_with_days(type_.value_type))
    if pa.types.is_struct(type_):
        return pa.struct([field.with_type(_with_days(field.type)) for field in type_])
    return pa.int32() if type_ == pa.date32() else type_


def _array_of(type_: DataType, values: Numbers, valid: Mask | None) -> pa.Array:
    numbers = np.ascontiguousarray(values, _DTYPES[type_.name])
    data = bitmap(numbers) if type_.name == "boolean" else pa.py_buffer(numbers)
    return pa.Array.from_buffers(type_.arrow, len(values), [bitmap(valid), data])
