"""Helpers for the Arrow arrays that hold encoded values and rows: large binaries and dictionaries."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import Bytes, bytes_of, strings_of
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.core.datatypes import BINARY, STRING

_SAMPLE_ROWS = 2048
_MIN_REPEATS = 3


def repeats_often(array: pa.Array) -> bool:
    """Whether a long array starts with so few distinct values that dictionary encoding is worthwhile."""
    return len(array) > 2 * _SAMPLE_ROWS and len(pc.unique(array[:_SAMPLE_ROWS])) * _MIN_REPEATS < _SAMPLE_ROWS


def entries_and_rows(encoded: pa.DictionaryArray) -> tuple[pa.Array, Selection]:
    """A dictionary's entries, and each row's index into them. NULL becomes one more entry."""
    entries, codes = encoded.dictionary, encoded.indices
    if codes.null_count:
        codes = codes.fill_null(len(entries))
        entries = pa.concat_arrays([entries, pa.nulls(1, entries.type)])
    return entries, Selection(codes.to_numpy())


def on_distinct(array: pa.Array, convert: Callable[[pa.Array], Column]) -> Column:
    """`convert(array)`, computed on the dictionary and kept dictionary-encoded if the values repeat often."""
    if not repeats_often(array):
        return convert(array)
    entries, rows = entries_and_rows(array.dictionary_encode())
    return convert(entries).take(rows)


def contents_of(array: pa.Array) -> memoryview:
    """The bytes of its values end to end."""
    return bytes_of(array)[0].data


def lengths_of(array: pa.Array) -> Indices:
    offsets = bytes_of(array)[1]
    return offsets[1:] - offsets[:-1]


def concatenated(*parts: pa.Array | bytes, separator: bytes = b"") -> pa.Array:
    """Each row's large binaries end to end; NULL where one is."""
    datums = [binary(part) if isinstance(part, bytes) else part for part in parts]
    return pc.binary_join_element_wise(*datums, binary(separator))


def joined_runs(items: pa.Array, sizes: Indices, separator: bytes = b"", valid: Mask | None = None) -> pa.Array:
    """Join each run of `sizes` items into one value."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    lists = pa.LargeListArray.from_arrays(offsets, items, mask=None if valid is None else pa.array(~valid))
    return pc.binary_join(lists, binary(separator))


@lru_cache
def binary(value: bytes | None) -> pa.Scalar:
    return pa.scalar(value, pa.large_binary())


def heads_of(cells: Bytes, sizes: Numbers, valid: Mask | None = None) -> pa.Array:
    """A large binary of the first `sizes` bytes of each row."""
    rows, width = cells.shape
    if sizes.min(initial=width) == width:
        return strings_of(BINARY, cells.reshape(-1), np.arange(rows + 1) * width, valid)
    offsets = np.zeros(rows + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    is_kept = (np.arange(width) < np.arange(width + 1)[:, None]).take(sizes, axis=0)
    return strings_of(BINARY, cells.reshape(-1)[is_kept.reshape(-1)], offsets, valid)


def decoded(raw: pa.Array) -> tuple[Column, bool]:
    """Large binaries as a STRING column, and whether bytes that are not UTF-8 had to be replaced."""
    if bytes_of(raw)[0].max(initial=0) < 0x80:
        return Column(STRING, raw.view(STRING.arrow)), False
    try:
        return Column(STRING, raw.cast(STRING.arrow)), False
    except pa.ArrowInvalid:
        return map_values(lambda value: value.decode(errors="replace"), STRING, Column(BINARY, raw)), True
