"""Decimals, timestamps and day-time intervals as 64-bit integers, while their digits fit.

Integer arithmetic is several times faster than Arrow's 128-bit decimals. This form stays inside
`columns`: everyone else reads `array`, which is the type's one Arrow form.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.buffers import bitmap
from hive_kernel.compute.columns.column import Column, Constant, Gathered, Numbers
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.core.datatypes import BIGINT, DataType
from hive_kernel.core.memory import RetentionBudget


class Scaled(Column):
    """Values that are `digits` / 10**scale."""

    __slots__ = ("digits",)

    def __init__(self, type_: DataType, digits: Column) -> None:
        super().__init__(type_, None)
        self.digits = digits

    @property
    def has_nulls(self) -> bool:
        return self.digits.has_nulls

    @property
    def nbytes(self) -> int:
        return self.digits.nbytes

    def valid(self) -> Mask | None:
        return self.digits.valid()

    def take(self, rows: Selection | Indices) -> Column:
        return Scaled(self.type, self.digits.take(rows))

    def slice(self, start: int, stop: int) -> Column:
        return Scaled(self.type, self.digits.slice(start, stop))

    def compact(self, retention: RetentionBudget) -> Column:
        return Scaled(self.type, self.digits.compact(retention))

    def _build(self) -> pa.Array:
        low = self.digits.values()
        return array_of_words(self.type, low, low >> 63, self.valid())

    def __len__(self) -> int:
        return len(self.digits)


def is_scaled(type_: DataType) -> bool:
    return bool(pa.types.is_decimal(type_.arrow))


def digits_of(column: Column) -> Column | None:
    """The values times 10**scale as a BIGINT column, or None where one of them does not fit."""
    if isinstance(column, Scaled):
        return column.digits
    if isinstance(column, Constant):
        single = digits_of(column.single)
        return None if single is None else Constant(single, len(column))
    if isinstance(column, Gathered):
        base, selection = column.origin()
        if len(base) <= len(selection) and (entries := digits_of(base)) is not None:
            return entries.take(selection)
    (low, high), valid = words_of(column.array), column.valid()
    fits = high == low >> 63
    if not (fits if valid is None else fits | ~valid).all():
        return None
    return Column.from_numpy(BIGINT, np.ascontiguousarray(low), valid)


def words_of(array: pa.Array) -> tuple[Numbers, Numbers]:
    """The low and the high 64 bits of each 128-bit decimal; undefined where it is NULL."""
    words = np.frombuffer(array.buffers()[1] or b"", np.int64, 2 * len(array), 16 * array.offset)
    return words[::2], words[1::2]


def quarters_of(array: pa.Array) -> list[Numbers]:
    """The same in parts of 32 bits, from the highest, which has the sign."""
    low, high = words_of(array)
    return [high >> 32, high & 0xFFFFFFFF, low >> 32 & 0xFFFFFFFF, low & 0xFFFFFFFF]


def array_of_words(type_: DataType, low: Numbers, high: Numbers, valid: Mask | None) -> pa.Array:
    """The reverse of `words_of`."""
    words = np.empty(2 * len(low), np.int64)
    words[::2], words[1::2] = low, high
    return pa.Array.from_buffers(type_.arrow, len(low), [bitmap(valid), pa.py_buffer(words)])


def with_bounds(column: Column, low: int, high: int) -> Column:
    """Records the bounds of a new integer column, so that it need not be scanned for them."""
    column._bounds = (min(low, 0), max(high, 0)) if column.has_nulls else (low, high)
    return column
