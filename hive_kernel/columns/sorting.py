"""One stable sort, on packed key codes, for ORDER BY, windows, buckets and collected lists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.keys import Codes, combine, densify, encode_column
from hive_kernel.columns.selection import Indices


class SortColumn(NamedTuple):
    column: Column
    descending: bool = False
    # Hive sorts NULL as the least value unless told otherwise.
    nulls_first: bool | None = None


def sort_codes(keys: Sequence[SortColumn]) -> Codes:
    """Codes that rise in the order that the keys ask for."""
    return combine([_directed_codes(key) for key in keys], ordered=True)


def sort_order(keys: Sequence[SortColumn], limit: int | None = None) -> Indices:
    """The row numbers in sorted order, ties as they stood; only the first `limit` where one is given."""
    return order_of(sort_codes(keys), limit)


def order_of(codes: Codes, limit: int | None = None) -> Indices:
    """The row numbers in the order of their codes, ties as they stood."""
    if limit is None and codes.span <= 1 << 16:  # NumPy sorts 8 and 16 bits by radix, several times as fast.
        return codes.codes.astype(np.uint8 if codes.span <= 1 << 8 else np.uint16).argsort(kind="stable")
    count = len(codes.codes)
    row_bits = count.bit_length()
    if codes.span.bit_length() + row_bits > 63:
        codes = densify(codes, ordered=True)
    # With the row number in the low bits, NumPy's unstable SIMD sort gives a stable order.
    packed = np.left_shift(codes.codes, row_bits, dtype=np.int64)
    packed |= np.arange(count)
    if limit is not None and limit < count:
        packed.partition(limit)
        packed = packed[:limit]
    packed.sort()
    packed &= (1 << row_bits) - 1
    return packed


def _directed_codes(key: SortColumn) -> Codes:
    codes, span = encode_column(key.column, ordered=True)
    if key.descending:
        codes = np.subtract(span - 1, codes, dtype=np.int64)
    if key.nulls_first == key.descending and (valid := key.column.valid()) is not None:
        return Codes(np.where(valid, codes + 1, 0 if key.nulls_first else span + 1), span + 2)
    return Codes(codes, span)
