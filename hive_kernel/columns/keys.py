"""Keys to integer codes: the one primitive under grouping, joins, DISTINCT, sorting and windows.

Equal keys get equal codes. NULL is a key like any other here; a join leaves its NULL keys out itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import strings_of, valid_of
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.hash_parts import hashed, integers_in_parts, texts_in_parts
from hive_kernel.columns.nested import elements_of, fields_of, owners
from hive_kernel.columns.scaled import digits_of, is_scaled
from hive_kernel.columns.selection import Indices, gather, sort_in_place
from hive_kernel.columns.text_numbers import text_numbers
from hive_kernel.columns.text_order import text_ranks
from hive_kernel.datatypes import BINARY, INT, ArrayType, MapType
from hive_kernel.memory.claims import claim
from hive_kernel.tuning import tuning

_MOST_CODES = 2**62
# Shares of a sample that are distinct values.
_VARIED, _SELDOM_REPEATING = 0.25, 0.95
# The bytes that a row takes at the peak of each.
_BYTES_TO_CODE, _BYTES_TO_HASH = 16, 56
_BYTES_A_SLOT = 9
_COPIES_TO_HASH_TEXT = 3.2


class Codes(NamedTuple):
    """A code for each row, from 0 to `span` - 1. Not every code need occur."""

    codes: Indices
    span: int

    @property
    def is_addressable(self) -> bool:
        """Whether a table with a slot for each code costs less than hashing would."""
        return self.span <= 4 * len(self.codes) + 1024


def encode(columns: Sequence[Column], *, ordered: bool = False) -> Codes:
    """Codes for the rows of several columns. Where `ordered`, they sort as the keys do, NULL first."""
    return combine([encode_column(column, ordered=ordered) for column in columns], ordered=ordered)


def combine(parts: Sequence[Codes], *, ordered: bool) -> Codes:
    """One code for several, the first the most significant."""
    combined = parts[0]
    for part in parts[1:]:
        if combined.span * part.span > _MOST_CODES:
            combined = densify(combined, ordered=ordered)
        if combined.span * part.span > _MOST_CODES:
            part = densify(part, ordered=ordered)
        with claim(len(part.codes) * _BYTES_TO_CODE):
            codes = np.multiply(combined.codes, part.span, dtype=np.int64)
        codes += part.codes
        combined = Codes(codes, combined.span * part.span)
    return combined


def densify(sparse: Codes, *, ordered: bool) -> Codes:
    """The same grouping, with every code in use."""
    if not sparse.is_addressable:
        return _factorize(sparse.codes, ordered)
    with claim(sparse.span * _BYTES_A_SLOT + len(sparse.codes) * _BYTES_TO_CODE):
        return _renumbered(sparse)


def _renumbered(sparse: Codes) -> Codes:
    used = np.zeros(sparse.span, np.bool_)
    used[sparse.codes[: tuning.key_sample_rows]] = True
    if len(sparse.codes) > tuning.key_sample_rows and not used.all():  # A few codes mostly all show up early.
        used[sparse.codes] = True
    present = np.flatnonzero(used)
    if len(present) == sparse.span:
        return sparse
    renumbered = np.empty(sparse.span, np.int64)
    renumbered[present] = np.arange(len(present))
    return Codes(renumbered.take(sparse.codes), len(present))


def encode_column(column: Column, *, ordered: bool = False) -> Codes:
    with claim(len(column) * _BYTES_TO_CODE):
        return _encode_column(column, ordered)


def _encode_column(column: Column, ordered: bool) -> Codes:
    if column.is_constant or not len(column) or column.type.name == "void":
        return Codes(np.zeros(len(column), np.int64), 1)
    if (integers := as_integers(column)) is not None:
        return _nulls_first(_encode_integers(integers, ordered), integers)
    if dictionary := column.dictionary():
        entries, selection = dictionary
        codes, span = densify(encode_column(entries, ordered=ordered), ordered=ordered)
        return Codes(codes.take(selection.rows), span)
    if column.type.is_floating:
        return _nulls_first(_factorize(sortable_bits(column.values()), ordered), column)
    if isinstance(column.type, ArrayType | MapType):
        return _nulls_first(_encode_lists(column, ordered), column)
    if not column.type.is_primitive:
        return _nulls_first(encode(fields_of(column), ordered=ordered), column)
    return _encode_by_hashing(column, ordered)


def as_integers(column: Column) -> Column | None:
    """A column whose `values()` are integers that compare as this one's values do, where there is one."""
    if column.type.is_integral or column.type.name in ("date", "boolean", "interval_year_month"):
        return column
    return digits_of(column) if is_scaled(column.type) else None


def first_rows_in(known: Column, column: Column) -> Column:
    """For each value, the first row of `known` that has it; NULL where none does."""
    if dictionary := column.dictionary():
        return first_rows_in(known, dictionary[0]).take(dictionary[1])
    return Column(INT, pc.index_in(column.array, known.array, skip_nulls=True))


def _encode_integers(column: Column, ordered: bool) -> Codes:
    low, high = column.bounds()
    if high - low >= _MOST_CODES:
        return _factorize(column.values(), ordered)
    return Codes(np.subtract(column.values(), low, dtype=np.int64), high - low + 1)


def _nulls_first(codes: Codes, column: Column) -> Codes:
    valid = column.valid()
    return codes if valid is None else Codes((codes.codes + 1) * valid, codes.span + 1)


def _factorize(values: Numbers, ordered: bool) -> Codes:
    may_sort, may_share = ordered and len(values) > tuning.key_sample_rows, len(values) >= tuning.min_rows_for_threads
    variety = _variety(values) if may_sort or may_share else 0
    with claim(len(values) * (_BYTES_TO_HASH if variety > _VARIED else _BYTES_TO_CODE)):
        if may_sort and variety > _SELDOM_REPEATING:
            return _rank_by_sorting(values)
        if may_share and variety > _VARIED:
            codes, distinct = integers_in_parts(values)
            return Codes(gather(_rank_by_sorting(distinct).codes, codes) if ordered else codes, len(distinct))
        codes, distinct = pd.factorize(values, sort=ordered)
    return Codes(codes, len(distinct))


def seldom_repeat(values: Numbers) -> bool:
    return _variety(values) > _SELDOM_REPEATING


def _variety(values: Numbers) -> float:
    return len(pd.unique(values[: tuning.key_sample_rows])) / max(min(len(values), tuning.key_sample_rows), 1)


def _rank_by_sorting(values: Numbers) -> Codes:
    """Where nearly all values differ, hashing them first would leave as much to sort."""
    # The quick sort of packed numbers settles the high bits, and leaves little for the adaptive one to do.
    rows = (1 << len(values).bit_length()) - 1
    order = sort_in_place(values.astype(np.int64, copy=False) & ~rows | np.arange(len(values))) & rows
    nearly = gather(values, order)
    mended = np.argsort(nearly, kind="stable")
    order, rising = gather(order, mended), gather(nearly, mended)
    codes = np.zeros(len(values), np.int64)
    codes[order[1:]] = np.cumsum(rising[1:] != rising[:-1])
    return Codes(codes, int(codes[order[-1]]) + 1)


def sortable_bits(values: Numbers) -> Numbers:
    """Integers in the order of these doubles, with NaN above infinity as in Java, and one zero."""
    bits = np.where(np.isnan(values), np.nan, values.astype(np.float64) + 0.0).view(np.int64)
    sortable: Numbers = bits ^ ((bits >> 63) & np.iinfo(np.int64).max)
    return sortable


def _encode_by_hashing(column: Column, ordered: bool) -> Codes:
    array = column.array
    is_long_text = len(array) > tuning.key_sample_rows and not is_scaled(column.type)
    variety = len(array[: tuning.key_sample_rows].unique()) / tuning.key_sample_rows if is_long_text else 0
    if variety > _VARIED and text_numbers(array[: tuning.key_sample_rows].drop_null()):
        with claim(len(array) * _BYTES_TO_CODE + column.nbytes):
            if numbers := text_numbers(array.drop_null()):
                return _around_nulls(array, Codes(*numbers))
    if ordered and variety > _SELDOM_REPEATING:
        return _rank_texts(array)
    with claim(len(array) * _BYTES_TO_HASH + column.nbytes * _COPIES_TO_HASH_TEXT if variety > _VARIED else 0):
        is_partitioned = len(array) >= tuning.min_rows_for_threads and variety > _VARIED
        codes, distinct = texts_in_parts(array) if is_partitioned else hashed(array)
    if not ordered:
        return Codes(codes, len(distinct))
    if is_long_text:
        ranks = _rank_texts(distinct).codes
    else:
        ranks = np.empty(len(distinct), np.int64)
        ranks[pc.array_sort_indices(distinct, null_placement="at_start").to_numpy()] = np.arange(len(distinct))
    return Codes(gather(ranks, codes), len(distinct))


def _rank_texts(array: pa.Array) -> Codes:
    with claim(len(array) * _BYTES_TO_HASH):
        ranks = text_ranks(array.drop_null())
    return _around_nulls(array, Codes(ranks, int(ranks.max(initial=0)) + 1))


def _around_nulls(array: pa.Array, known: Codes) -> Codes:
    """Codes for all the rows, NULL first, from those of the rows that are not NULL."""
    if (valid := valid_of(array)) is None:
        return known
    codes = np.zeros(len(array), np.int64)
    codes[valid] = known.codes + 1
    return Codes(codes, known.span + 1)


def _encode_lists(column: Column, ordered: bool) -> Codes:
    """Lists compare element by element: so do the big-endian bytes of their elements' codes."""
    elements, sizes = elements_of(column)
    codes = encode_column(elements, ordered=ordered).codes
    if isinstance(column.type, MapType):  # The order of its entries does not count.
        codes = codes.take(np.lexsort((codes, owners(sizes))))
    spelled = codes.astype(">u8")
    offsets = 8 * np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    return _encode_by_hashing(Column(BINARY, strings_of(BINARY, spelled.view(np.uint8), offsets)), ordered)
