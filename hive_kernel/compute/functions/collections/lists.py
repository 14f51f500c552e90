"""What the functions on arrays and maps share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.column import Column, Constant, Gathered
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.comparing import EQUAL, compare
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.keys import Codes, combine, encode
from hive_kernel.compute.columns.nested import lists_of, owners, runs
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.compute.columns.sizes import check_element_count
from hive_kernel.compute.columns.sorting import order_of
from hive_kernel.compute.functions.signatures import CallSite
from hive_kernel.core.datatypes import ArrayType, DataType, MapType


class Lists(NamedTuple):
    """Arrays or maps as ranges of one pool of elements, which rows that repeat a list have in common."""

    pool: Column
    starts: Indices
    sizes: Indices
    valid: Mask | None

    @staticmethod
    def of(column: Column) -> Lists:
        if isinstance(column, Constant):
            return Lists.of(column.single)._taken(np.zeros(len(column), np.intp))
        if isinstance(column, Gathered):
            base, selection = column.origin()
            if len(base) <= len(selection) and not selection.nullable:
                return Lists.of(base)._taken(selection.rows)
        assert isinstance(column.type, ArrayType | MapType)
        element = column.type.element if isinstance(column.type, ArrayType) else column.type.entry
        array, valid = column.array, column.valid()
        offsets = np.frombuffer(array.buffers()[1] or bytes(4), np.int32, len(array) + 1, 4 * array.offset)
        pool, sizes = Column(element, array.values[offsets[0] : offsets[-1]]), np.diff(offsets)
        return Lists(pool, offsets[:-1] - offsets[0], sizes if valid is None else sizes * valid, valid)

    def elements(self) -> Column:
        """Every row's elements, end to end."""
        total = int(self.sizes.sum())
        if total == len(self.pool) and (self.starts[1:] - self.starts[:-1] == self.sizes[:-1]).all():
            return self.pool
        check_element_count(total)
        return self.pool.take(runs(self.starts, self.sizes))

    def keeping(self, type_: DataType, kept: Mask) -> Column:
        """The lists with only these of their `elements`."""
        sizes = np.diff(np.append(0, kept.cumsum()).take(np.append(0, self.sizes.cumsum())))
        return lists_of(type_, self.elements().take(np.flatnonzero(kept)), sizes, self.valid)

    def _taken(self, rows: Indices) -> Lists:
        valid = None if self.valid is None else self.valid.take(rows)
        return Lists(self.pool, self.starts.take(rows), self.sizes.take(rows), valid)


def array_at(call: CallSite, position: int) -> ArrayType:
    if not isinstance(type_ := call.arguments[position].type, ArrayType):
        raise call.wrong_type(position, "an array")
    return type_


def interleaved(columns: Sequence[Column]) -> Column:
    """The first row of each column, then the second row of each, and so on."""
    first, width = columns[0], len(columns)
    check_element_count(width * len(first))
    if width == 1 or len(first) <= 1:
        return concatenate(columns)
    if first.type.is_integral or first.type.is_floating:
        values = np.stack([column.values() for column in columns], axis=1).ravel()
        if not any(column.has_nulls for column in columns):
            return Column.from_numpy(first.type, values)
    return concatenate(columns).take(np.arange(width * len(first)).reshape(width, -1).T.ravel())


def or_null(values: Column, rows: Indices) -> Column:
    """These rows of a column that may be empty, with NULL for -1."""
    if not len(values):
        return Column.constant(values.type, None, len(rows))
    return values.take(Selection(rows, nullable=True))


def group_equal_elements(elements: Column, sizes: Indices) -> Groups:
    """A group for each distinct element of each row. Rows are in order already, so sorting beats hashing."""
    if not len(elements):
        return Groups(np.arange(0), 0)
    keys = combine([Codes(owners(sizes), len(sizes)), encode([elements])], ordered=True)
    order = order_of(keys)
    in_order, codes = keys.codes.take(order), np.empty_like(order)
    codes[order] = np.append(False, in_order[1:] != in_order[:-1]).cumsum()
    return Groups(codes, int(codes[order[-1]]) + 1)


def equal(left: Column, right: Column) -> Mask:
    """Where two columns of one type are equal, and neither is NULL."""
    if left.type.arrow == pa.null():
        return np.zeros(len(left), np.bool_)
    if left.type.is_primitive:
        return compare(EQUAL, left, right).values()
    codes = encode([concatenate([left, right])]).codes
    same: Mask = codes[: len(left)] == codes[len(left) :]
    return same if (valid := left.valid()) is None else same & valid


def repeat_per_element(values: Column, sizes: Indices) -> Column:
    """Each row's value, once for each of its elements."""
    if isinstance(values, Constant):
        return Constant(values.single, int(sizes.sum()))
    return values.take(owners(sizes))


def first_true(mask: Mask, sizes: Indices) -> Indices:
    """For each row, the place among all the elements of its first true one; -1 where it has none."""
    true_places, first = np.flatnonzero(mask)[::-1], np.full(len(sizes), -1)
    rows = (
        sizes.cumsum().searchsorted(true_places, "right")
        if 8 * len(true_places) < len(sizes)
        else owners(sizes).take(true_places)
    )
    first[rows] = true_places  # of several writes to one slot the last stays
    return first
