"""Encoding keys as integer codes (factorization), on which grouping, joins, DISTINCT, sorting and windows rest.

Equal keys get equal codes. NULL is a key like any other here; a join leaves its NULL keys out itself.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import bytes_of, strings_of, valid_of, words_at
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.nested import elements_of, fields_of, owners
from hive_kernel.compute.columns.scaled import digits_of, is_scaled
from hive_kernel.compute.columns.selection import Indices, gather, sort_in_place
from hive_kernel.compute.columns.text_keys import text_numbers, text_ranks
from hive_kernel.core.datatypes import BINARY, INT, ArrayType, MapType
from hive_kernel.core.memory import reserve
from hive_kernel.core.threads import parallel_map
from hive_kernel.core.tuning import tuning

Keys: TypeAlias = Any  # an array of NumPy's or of Arrow's

_PARTITION_BITS = 6
MIXER = np.uint64(0x9E3779B97F4A7C15)

_MAX_CODES = 2**62
# Thresholds on the fraction of distinct values in a sample.
_HIGH_CARDINALITY, _NEARLY_UNIQUE = 0.25, 0.95
# Peak memory use.
_CODE_BYTES_PER_ROW, _HASH_BYTES_PER_ROW = 16, 56
_BYTES_PER_SLOT = 9
_COPIES_TO_HASH_TEXT = 3.2


class Codes(NamedTuple):
    """A code for each row, from 0 to `span` - 1. Not every code need occur."""

    codes: Indices
    span: int

    @property
    def is_addressable(self) -> bool:
        """Whether a table with a slot for each code costs less than hashing would."""
        return self.span <= 4 * len(self.codes) + 1024

    def used(self) -> Indices:
        """The codes that occur, in rising order."""
        occurs = np.zeros(self.span, np.bool_)
        occurs[self.codes[: tuning.key_sample_rows]] = True
        if len(self.codes) > tuning.key_sample_rows and not occurs.all():  # Few codes usually all occur early.
            occurs[self.codes] = True
        return np.flatnonzero(occurs)

    def among(self, used: Indices) -> Codes:
        """Each code as its place in `used`."""
        if len(used) == self.span:
            return self
        places = np.empty(self.span, np.int64)
        places[used] = np.arange(len(used))
        return Codes(places.take(self.codes), len(used))


def encode(columns: Sequence[Column], *, ordered: bool = False) -> Codes:
    """Codes for the rows of several columns. Where `ordered`, they sort as the keys do, NULL first."""
    parts = []
    for run in _runs_of_one_source(columns, ordered):
        if len(run) == 1:
            parts.append(encode_column(run[0], ordered=ordered))
            continue
        dictionaries = list(filter(None, (column.dictionary() for column in run)))
        parts.append(_encode_by_dictionary([entries for entries, _ in dictionaries], dictionaries[0][1].rows, ordered))
    return combine(parts, ordered=ordered)


def _encode_by_dictionary(entries: Sequence[Column], rows: Indices, ordered: bool) -> Codes:
    codes, span = densify(encode(entries, ordered=ordered), ordered=ordered)
    if span == len(codes) and not ordered:  # The entries all differ, so their numbers serve as they are.
        return Codes(rows.astype(np.int64, copy=False), span)
    return Codes(gather(codes.astype(np.int64, copy=False), rows), span)


def _runs_of_one_source(columns: Sequence[Column], ordered: bool) -> list[list[Column]]:
    """Columns that repeat the same rows of one table, as after a join, are encoded together on that table's rows."""
    runs: dict[object, list[Column]] = {}
    previous, breaks = None, 0
    for place, column in enumerate(columns):
        dictionary = column.dictionary() if len(columns) > 1 and len(column) >= tuning.min_rows_for_dictionary else None
        source = (dictionary[1], len(dictionary[0])) if dictionary else place
        breaks += ordered and source != previous  # Only neighbours can be joined where their order counts.
        runs.setdefault((previous := source, breaks), []).append(column)
    return list(runs.values())


def combine(parts: Sequence[Codes], *, ordered: bool) -> Codes:
    """One code for several, the first the most significant."""
    combined = parts[0]
    for part in parts[1:]:
        if combined.span * part.span > _MAX_CODES:
            combined = densify(combined, ordered=ordered)
        if combined.span * part.span > _MAX_CODES:
            part = densify(part, ordered=ordered)
        with reserve(len(part.codes) * _CODE_BYTES_PER_ROW):
            codes = np.multiply(combined.codes, part.span, dtype=np.int64)
        codes += part.codes
        combined = Codes(codes, combined.span * part.span)
    return combined


def densify(sparse: Codes, *, ordered: bool) -> Codes:
    """The same grouping, with every code in use."""
    if not sparse.is_addressable:
        return _factorize(sparse.codes, ordered)
    with reserve(sparse.span * _BYTES_PER_SLOT + len(sparse.codes) * _CODE_BYTES_PER_ROW):
        return sparse.among(sparse.used())


def encode_column(column: Column, *, ordered: bool = False) -> Codes:
    with reserve(len(column) * _CODE_BYTES_PER_ROW):
        return _encode_column(column, ordered)


def _encode_column(column: Column, ordered: bool) -> Codes:
    if column.is_constant or not len(column) or column.type.name == "void":
        return Codes(np.zeros(len(column), np.int64), 1)
    if (integers := as_integers(column)) is not None:
        return _nulls_first(_encode_integers(integers, ordered), integers)
    if dictionary := column.dictionary():
        return _encode_by_dictionary([dictionary[0]], dictionary[1].rows, ordered)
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
    if high - low >= _MAX_CODES:
        return _factorize(column.values(), ordered)
    return Codes(np.subtract(column.values(), low, dtype=np.int64), high - low + 1)


def _nulls_first(codes: Codes, column: Column) -> Codes:
    valid = column.valid()
    return codes if valid is None else Codes((codes.codes + 1) * valid, codes.span + 1)


def _factorize(values: Numbers, ordered: bool) -> Codes:
    may_sort, may_partition = (
        ordered and len(values) > tuning.key_sample_rows,
        len(values) >= tuning.min_rows_for_threads,
    )
    distinct_fraction = _distinct_fraction(values) if may_sort or may_partition else 0
    with reserve(len(values) * (_HASH_BYTES_PER_ROW if distinct_fraction > _HIGH_CARDINALITY else _CODE_BYTES_PER_ROW)):
        if may_sort and distinct_fraction > _NEARLY_UNIQUE:
            return _rank_by_sorting(values)
        if may_partition and distinct_fraction > _HIGH_CARDINALITY:
            codes, distinct = _encode_integers_partitioned(values)
            return Codes(gather(_rank_by_sorting(distinct).codes, codes) if ordered else codes, len(distinct))
        codes, distinct = pd.factorize(values, sort=ordered)
    return Codes(codes, len(distinct))


def seldom_repeat(values: Numbers) -> bool:
    return _distinct_fraction(values) > _NEARLY_UNIQUE


def _distinct_fraction(values: Numbers) -> float:
    return len(pd.unique(values[: tuning.key_sample_rows])) / max(min(len(values), tuning.key_sample_rows), 1)


def _rank_by_sorting(values: Numbers) -> Codes:
    """Where nearly all values differ, hashing them first would leave as much to sort."""
    # A fast sort of packed numbers orders the high bits, which leaves little work for the stable, adaptive sort.
    rows = (1 << len(values).bit_length()) - 1
    order = sort_in_place(values.astype(np.int64, copy=False) & ~rows | np.arange(len(values))) & rows
    nearly = gather(values, order)
    correction = np.argsort(nearly, kind="stable")
    order, ordered_values = gather(order, correction), gather(nearly, correction)
    codes = np.zeros(len(values), np.int64)
    codes[order[1:]] = np.cumsum(ordered_values[1:] != ordered_values[:-1])
    return Codes(codes, int(codes[order[-1]]) + 1)


def sortable_bits(values: Numbers) -> Numbers:
    """Integers in the order of these doubles, with NaN above infinity as in Java, and one zero."""
    doubles = np.add(values, 0.0, dtype=np.float64)
    doubles[np.isnan(doubles)] = np.nan
    bits: Numbers = doubles.view(np.int64)
    flipped = bits >> 63
    flipped &= np.iinfo(np.int64).max
    bits ^= flipped
    return bits


def _encode_by_hashing(column: Column, ordered: bool) -> Codes:
    array = column.array
    is_long_text = len(array) > tuning.key_sample_rows and not is_scaled(column.type)
    distinct_fraction = len(array[: tuning.key_sample_rows].unique()) / tuning.key_sample_rows if is_long_text else 0
    if distinct_fraction > _HIGH_CARDINALITY and text_numbers(array[: tuning.key_sample_rows].drop_null()):
        with reserve(len(array) * _CODE_BYTES_PER_ROW + column.nbytes):
            if numbers := text_numbers(array.drop_null()):
                return _add_null_codes(array, Codes(*numbers))
    if ordered and distinct_fraction > _NEARLY_UNIQUE:
        return _rank_texts(array)
    with reserve(
        len(array) * _HASH_BYTES_PER_ROW + column.nbytes * _COPIES_TO_HASH_TEXT
        if distinct_fraction > _HIGH_CARDINALITY
        else 0
    ):
        is_partitioned = len(array) >= tuning.min_rows_for_threads and distinct_fraction > _HIGH_CARDINALITY
        codes, distinct = _encode_texts_partitioned(array) if is_partitioned else encode_array(array)
    if not ordered:
        return Codes(codes, len(distinct))
    if is_long_text:
        ranks = _rank_texts(distinct).codes
    else:
        ranks = np.empty(len(distinct), np.int64)
        ranks[pc.array_sort_indices(distinct, null_placement="at_start").to_numpy()] = np.arange(len(distinct))
    return Codes(gather(ranks, codes), len(distinct))


def _rank_texts(array: pa.Array) -> Codes:
    with reserve(len(array) * _HASH_BYTES_PER_ROW):
        ranks = text_ranks(array.drop_null())
    return _add_null_codes(array, Codes(ranks, int(ranks.max(initial=0)) + 1))


def _add_null_codes(array: pa.Array, known: Codes) -> Codes:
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
    big_endian = codes.astype(">u8")
    offsets = 8 * np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    return _encode_by_hashing(Column(BINARY, strings_of(BINARY, big_endian.view(np.uint8), offsets)), ordered)


def _encode_integers_partitioned(values: Numbers) -> tuple[Indices, Numbers]:
    """Each row's code, and each code's integer."""
    return _encode_partitioned(values, lambda some: some.astype(np.uint64), np.concatenate, pd.factorize)


def _encode_texts_partitioned(strings: pa.Array) -> tuple[Indices, pa.Array]:
    """Each row's code, and each code's string or NULL."""
    return _encode_partitioned(strings, text_hashes, pa.concat_arrays, encode_array)


def encode_array(array: pa.Array) -> tuple[Indices, pa.Array]:
    """Each row's code and each code's value, for any Arrow array, from a single hash table."""
    encoded = pc.dictionary_encode(array, null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def _encode_partitioned(
    keys: Keys,
    hashes: Callable[[Keys], Numbers],
    concat: Callable[[list[Keys]], Keys],
    encode: Callable[[Keys], tuple[Indices, Keys]],
) -> tuple[Indices, Keys]:
    """Encodes high-cardinality keys by hash partitioning: a second path, over twice as fast on millions of strings.

    A single hash table would be much larger than the CPU cache, and only one thread could fill it. Equal keys have
    equal hashes, and so fall in the same partition. A poor hash costs time, but never confuses two keys.
    """

    def partition(start: int) -> list[tuple[Indices, Keys]]:
        """For each partition, its rows from one block, and their keys."""
        some = keys[start : start + tuning.thread_block_rows]
        parts = (hashes(some) * MIXER >> (64 - _PARTITION_BITS)).astype(np.uint8)
        order, sizes = parts.argsort(kind="stable"), np.bincount(parts, minlength=1 << _PARTITION_BITS)
        rows, partitioned = order + start, some.take(order)
        return [
            (rows[first:stop], partitioned[first:stop]) for first, stop in pairwise([0, *accumulate(sizes.tolist())])
        ]

    def encode_partition(blocks: Sequence[tuple[Indices, Keys]]) -> tuple[Indices, Indices, Keys]:
        return np.concatenate([rows for rows, _ in blocks]), *encode(concat([own for _, own in blocks]))

    def place(part: int) -> None:
        rows, own, _ = encoded[part]
        codes[rows] = own + np.int64(firsts[part])

    encoded = parallel_map(
        encode_partition, zip(*parallel_map(partition, range(0, len(keys), tuning.thread_block_rows)), strict=True)
    )
    distinct = [own for _, _, own in encoded]
    codes, firsts = np.empty(len(keys), np.int64), [0, *accumulate(map(len, distinct))]
    parallel_map(place, range(len(encoded)))
    return codes, concat(distinct)


def text_hashes(strings: pa.Array) -> Numbers:
    """A hash of each string's length and of its first, middle and last eight bytes."""
    data, offsets = bytes_of(strings)
    starts, ends = offsets[:-1], offsets[1:]
    hashes, spare = (ends - starts).view(np.uint64), np.maximum(ends - starts - 8, 0)
    for positions in starts, starts + (spare >> 1), starts + spare:
        hashes = hashes * MIXER + words_at(data, positions, ends)
    return hashes if (valid := valid_of(strings)) is None else hashes * valid
