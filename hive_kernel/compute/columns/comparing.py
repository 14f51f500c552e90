"""Comparing two columns of one type, or of two exact numeric types, row by row.

NaN equals itself and is above every other number.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.decimals import Exact, aligned
from hive_kernel.compute.columns.keys import as_integers, encode_column
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.core.datatypes import BOOLEAN, VOID


class Comparison(NamedTuple):
    """One comparison operator, as a NumPy function and as an Arrow kernel."""

    on_numbers: Callable[[Numbers, Numbers], Mask]
    on_arrays: Callable[..., pa.Array]


EQUAL = Comparison(np.equal, pc.equal)
UNEQUAL = Comparison(np.not_equal, pc.not_equal)
LESS = Comparison(np.less, pc.less)
AT_MOST = Comparison(np.less_equal, pc.less_equal)
GREATER = Comparison(np.greater, pc.greater)
AT_LEAST = Comparison(np.greater_equal, pc.greater_equal)


def compare(comparison: Comparison, left: Column, right: Column) -> Column:
    """A BOOLEAN column, which is NULL where either side is."""
    if left.type == VOID or not len(left):
        return Column.constant(BOOLEAN, None, len(left))
    if (numbers := _comparable_numbers(left, right)) is None:
        return Column(BOOLEAN, comparison.on_arrays(*datums(left, right)))
    return Column.from_numpy(BOOLEAN, comparison.on_numbers(*numbers), valid_in_all(left, right))


def equal_but_for_nan(left: Column, right: Column) -> Mask:
    """Where two columns are equal by Java's `==`: NaN equals nothing. Neither does NULL."""
    equal = compare(EQUAL, left, right).values()
    return equal & ~np.isnan(left.values()) if left.type.is_floating else equal


def run_numbers(columns: Sequence[Column]) -> Indices:
    """For sorted rows, a number that goes up wherever a row differs from the one before. NULL equals NULL."""
    length = len(columns[0])
    differs = np.zeros(length, np.bool_)
    for column in columns:
        differs[1:] |= compare(UNEQUAL, column.slice(1, length), column.slice(0, length - 1)).values()
        if (valid := column.valid()) is not None:
            differs[1:] |= valid[1:] != valid[:-1]
    return np.cumsum(differs)


def datums(left: Column, right: Column) -> tuple[pa.Array | pa.Scalar, pa.Array | pa.Scalar]:
    """Two operands for an Arrow kernel. At least one is an array, so that the result is an array."""
    return (left.array, right.datum) if right.is_constant else (left.datum, right.array)


def broadcastable(column: Column) -> Numbers:
    """The column's numbers; for a constant, one number that NumPy broadcasts."""
    return column.values()[:1] if column.is_constant else column.values()


def _comparable_numbers(left: Column, right: Column) -> tuple[Numbers, Numbers] | None:
    """Numbers that compare as the two sides do, unless Arrow's kernels are the better way."""
    if left.type != right.type:
        first, second = aligned(Exact.of(left), Exact.of(right))
        return np.broadcast_to(first.digits, len(left)), second.digits
    if (lefts := as_integers(left)) is not None and (rights := as_integers(right)) is not None:
        return lefts.values(), rights.values()
    if left.type.is_floating and not (_has_nan(left) or _has_nan(right)):
        return left.values(), right.values()
    if left.type.is_primitive and not left.type.is_floating:
        return None
    codes = encode_column(concatenate([left, right]), ordered=True).codes
    return codes[: len(left)], codes[len(left) :]


def _has_nan(column: Column) -> bool:
    return bool(np.isnan(broadcastable(column)).any())
