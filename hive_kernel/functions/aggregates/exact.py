"""Decimals as whole numbers: 64-bit ones while they fit, and Python's own past that."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.scaled import Scaled, digits_of
from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import BIGINT, DataType

_LIMB_BITS = 32


def magnitude(column: Column) -> int:
    """A bound on the absolute values of an integer column."""
    low, high = column.bounds()
    return max(-low, high)


def whole_digits(column: Column) -> Numbers:
    """A decimal column's values times 10**scale, with zero for NULL."""
    digits = digits_of(column)
    return _by_limbs(column, lambda limb: limb) if digits is None else digits.values()


def add_digits(column: Column, add: Callable[[Numbers], Numbers]) -> Numbers:
    """The sums that `add` makes of a decimal column's digits, with no overflow."""
    digits = digits_of(column)
    if digits is not None and magnitude(digits) * len(digits) < 2**63:
        return add(digits.values())
    if digits is None:
        return _by_limbs(column, add)
    values = digits.values()
    high, low = add(values >> _LIMB_BITS), add(values & (2**_LIMB_BITS - 1))
    if (np.abs(high + (low >> _LIMB_BITS)) >= 2**30).any():
        high, low = high.astype(object), low.astype(object)
    sums: Numbers = (high << _LIMB_BITS) + low
    return sums


def divide_half_up(digits: Numbers, factor: int, divisors: Numbers) -> Numbers:
    """`digits * factor / divisors`, with halves rounded away from zero."""
    sizes = np.abs(digits)
    if int(sizes.max(initial=0)) * factor >= 2**61:
        sizes, divisors = sizes.astype(object), divisors.astype(object)
    quotients = (sizes * (2 * factor) + divisors) // (2 * divisors)
    return np.where(digits < 0, -quotients, quotients)


def decimals_of(type_: DataType, digits: Numbers, valid: Mask | None) -> Column:
    """The reverse of `whole_digits`; NULL where there are more digits than the type holds."""
    limit = 10**type_.arrow.precision
    if digits.dtype == object or limit < 2**63:
        fits = np.abs(digits) < limit
        if not fits.all():
            digits, valid = np.where(fits, digits, 0), fits if valid is None else fits & valid
    if digits.dtype != object or np.abs(digits).max(initial=0) < 2**63:
        return Scaled(type_, Column.from_numpy(BIGINT, digits.astype(np.int64, copy=False), valid))
    low, high = (digits & (2**64 - 1)).astype(np.uint64), (digits >> 64).astype(np.int64)
    words = pa.py_buffer(np.stack([low.view(np.int64), high], axis=1).ravel())
    validity = None if valid is None else pa.array(valid).buffers()[1]
    return Column(type_, pa.Array.from_buffers(type_.arrow, len(digits), [validity, words]))


def _by_limbs(column: Column, add: Callable[[Numbers], Numbers]) -> Numbers:
    """`add` of each 32-bit quarter of 128-bit digits, put together again."""
    array, valid = column.array, column.valid()
    limbs = np.frombuffer(array.buffers()[1], np.uint32, 4 * len(array), 16 * array.offset).reshape(-1, 4)
    if valid is not None:
        limbs = limbs * valid[:, None]
    total: Numbers = add(limbs[:, 3].view(np.int32).astype(np.int64)).astype(object)
    for position in (2, 1, 0):
        total = (total << _LIMB_BITS) + add(limbs[:, position].astype(np.int64)).astype(object)
    return total
