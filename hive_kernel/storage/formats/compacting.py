"""Giving a column that was read from a file the form that is quickest to keep and to work on."""

from __future__ import annotations

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Selection

_SAMPLE_ROWS = 2048
_LEAST_REPEATS = 3


def repeats_often(array: pa.Array) -> bool:
    """Whether a long array starts with few enough distinct values for a dictionary to pay."""
    return len(array) > 2 * _SAMPLE_ROWS and len(pc.unique(array[:_SAMPLE_ROWS])) * _LEAST_REPEATS < _SAMPLE_ROWS


def entries_and_rows(encoded: pa.DictionaryArray) -> tuple[pa.Array, Selection]:
    """A dictionary's entries and the rows of it that make the array; a NULL becomes one more entry."""
    entries, codes = encoded.dictionary, encoded.indices
    if codes.null_count:
        codes = codes.fill_null(len(entries))
        entries = pa.concat_arrays([entries, pa.nulls(1, entries.type)])
    return entries, Selection(codes.to_numpy())


def on_distinct(array: pa.Array, convert: Callable[[pa.Array], Column]) -> Column:
    """`convert(array)`, held as a dictionary where the values repeat often."""
    if not repeats_often(array):
        return convert(array)
    entries, rows = entries_and_rows(array.dictionary_encode())
    return convert(entries).take(rows)
