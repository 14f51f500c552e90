"""One stable sort, on packed key codes, for ORDER BY, windows, buckets and collected lists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.comparing import GREATER, LESS, compare
from hive_kernel.compute.columns.keys import (
    Codes,
    as_integers,
    combine,
    densify,
    encode_column,
    seldom_repeat,
    sortable_bits,
)
from hive_kernel.compute.columns.selection import Indices, Selection, gather, sort_in_place
from hive_kernel.compute.columns.text_keys import leading_bits
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

SORT_BYTES_PER_ROW = 32

_PACKED_BITS = 63
_MIN_PREFIX_BITS = 12


class SortColumn(NamedTuple):
    column: Column
    descending: bool = False
    # Hive sorts NULL as the least value unless told otherwise.
    nulls_first: bool | None = None


def sort_codes(keys: Sequence[SortColumn]) -> Codes:
    """Codes whose ascending order is the order that the keys ask for."""
    return combine([_directed(encode_column(key.column, ordered=True), key) for key in keys], ordered=True)


def sort_order(keys: Sequence[SortColumn], limit: int | None = None) -> Indices:
    """The row numbers in sorted order, ties in input order; only the first `limit` where one is given."""
    if (count := len(keys[0].column)) <= tuning.min_rows_for_approximate_sort:
        return order_of(sort_codes(keys), limit)
    with reserve(count * SORT_BYTES_PER_ROW):
        return _sort_by_prefixes(keys, count, limit)


def top_n_candidates(groups: Codes, key: SortColumn, count: int) -> Indices | None:
    """A superset of each group's first `count` rows by this key. None where it would include most rows."""
    if groups.span * count * tuning.rows_per_top_n_sample > len(groups.codes) or not (
        prefixes := _prefix_codes(key, _PACKED_BITS - 2)
    ):
        return None
    owners, codes = groups.codes[:: tuning.rows_per_top_n_sample], prefixes.codes[:: tuning.rows_per_top_n_sample]
    sizes = np.bincount(owners, minlength=groups.span)
    cutoffs = codes.take(np.lexsort((codes, owners))).take(sizes.cumsum() - sizes + count - 1, mode="clip")
    bounds = np.where(sizes >= count, cutoffs, prefixes.span)
    return np.flatnonzero(prefixes.codes <= bounds.take(groups.codes))


def order_of(codes: Codes, limit: int | None = None) -> Indices:
    """The row numbers in the order of their codes, ties in input order."""
    if limit is None and codes.span <= 1 << 16:  # NumPy sorts 8 and 16 bits by radix, several times as fast.
        return codes.codes.astype(np.uint8 if codes.span <= 1 << 8 else np.uint16).argsort(kind="stable")
    count = len(codes.codes)
    row_bits = count.bit_length()
    if codes.span.bit_length() + row_bits > _PACKED_BITS:
        codes = densify(codes, ordered=True)
    # With the row number in the low bits, NumPy's unstable SIMD sort gives a stable order.
    packed = np.left_shift(codes.codes, row_bits, dtype=np.int64)
    packed |= np.arange(count)
    if limit is not None and limit < count:
        packed.partition(limit)
        packed = packed[:limit]
    sort_in_place(packed)
    packed &= (1 << row_bits) - 1
    return packed


def _sort_by_prefixes(keys: Sequence[SortColumn], count: int, limit: int | None) -> Indices:
    if limit is not None and (rows := _within_sampled_bound(keys[0], limit)) is not None:
        return _sorted_among(rows, keys, limit)
    if limit is not None and limit < count and (prefixes := _prefix_codes(keys[0], _PACKED_BITS - 2)):
        return _sorted_among(np.flatnonzero(prefixes.codes <= np.partition(prefixes.codes, limit)[limit]), keys, limit)
    if limit is None and (prefixes := _codes_through_first_double(keys, _PACKED_BITS - 2 - count.bit_length())):
        order = order_of(prefixes)
        is_tied = np.diff(gather(prefixes.codes, order)) == 0
        tied = np.flatnonzero(np.append(is_tied, False) | np.append(False, is_tied))
        order[tied] = _sorted_among(order.take(tied), keys, None)
        return order
    return order_of(sort_codes(keys), limit)


def _within_sampled_bound(key: SortColumn, limit: int) -> Indices | None:
    """The rows that come no later than a sample's first `limit` do, if those are few. One comparison finds them."""
    column, step = key.column, tuning.rows_per_top_n_sample
    if not column.type.is_numeric or limit * step * step >= len(column):
        return None
    sample = column.take(np.arange(0, len(column), step))
    bound = Constant(sample.take(sort_order([key._replace(column=sample)], limit + 1)[-1:]), len(column))
    rows = np.flatnonzero(~compare(LESS if key.descending else GREATER, column, bound).values())
    return rows if len(rows) <= len(sample) else None


def _sorted_among(rows: Indices, keys: Sequence[SortColumn], limit: int | None) -> Indices:
    among = Selection(rows)
    return rows.take(order_of(sort_codes([key._replace(column=key.column.take(among)) for key in keys]), limit))


def _codes_through_first_double(keys: Sequence[SortColumn], bits: int) -> Codes | None:
    """Codes for the keys before the first that is a double, and for that one's leading bits."""
    place = next((place for place, key in enumerate(keys) if key.column.type.is_floating), None)
    if place is None or not seldom_repeat(keys[place].column.values()):
        return None
    earlier = [densify(sort_codes(keys[:place]), ordered=True)] if place else []
    bits -= sum(codes.span.bit_length() for codes in earlier)
    prefixes = _prefix_codes(keys[place], bits) if bits >= _MIN_PREFIX_BITS else None
    return prefixes and combine([*earlier, prefixes], ordered=True)


def _prefix_codes(key: SortColumn, bits: int) -> Codes | None:
    """Codes from each value's leading bits. They cost much less than ranks, and leave few ties to resolve."""
    if key.column.type.is_floating:
        numbers = sortable_bits(key.column.values())
    elif (integers := as_integers(key.column)) is not None:
        numbers = integers.values().astype(np.int64, copy=False)
    elif key.column.type.is_text and not key.column.dictionary():
        numbers = (leading_bits(key.column.array) >> 1).view(np.int64)
    else:
        return None
    low, high = int(numbers.min()), int(numbers.max())
    dropped = max(0, (high - low).bit_length() - bits)
    codes, valid = numbers >> dropped, key.column.valid()
    codes -= low >> dropped
    codes += 1
    return _directed(Codes(codes if valid is None else codes * valid, ((high - low) >> dropped) + 3), key)


def _directed(ascending: Codes, key: SortColumn) -> Codes:
    """Codes that put NULL first, turned to the direction that the key asks for."""
    codes, span = ascending
    if key.descending:
        codes = np.subtract(span - 1, codes, dtype=np.int64)
    if key.nulls_first == key.descending and (valid := key.column.valid()) is not None:
        return Codes(np.where(valid, codes + 1, 0 if key.nulls_first else span + 1), span + 2)
    return Codes(codes, span)
