"""A quick hash of each row's key. Equal keys have equal hashes, in any batch; many that differ may have one too."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.keys import MIXER, sortable_bits, text_hashes
from hive_kernel.compute.columns.scaled import is_scaled, words_of
from hive_kernel.core.datatypes import BINARY, VOID


def hash_rows(keys: Sequence[Column]) -> Numbers:
    """Unsigned words, whose high bits are the well mixed ones."""
    hashes = np.zeros(len(keys[0]), np.uint64)
    for key in keys:
        hashes = (hashes ^ (hashes >> 32) ^ _words(key)) * MIXER
    return hashes


def _words(key: Column) -> Numbers:
    if key.type == VOID or not key.type.is_primitive or not len(key):
        return np.zeros(len(key), np.uint64)
    if dictionary := key.dictionary():
        return _words(dictionary[0]).take(dictionary[1].rows)
    if key.type.is_text or key.type == BINARY:
        return text_hashes(key.array)
    if is_scaled(key.type):
        numbers = words_of(key.array)[0]
    else:
        numbers = sortable_bits(key.values()) if key.type.is_floating else key.values()
    return (numbers if (valid := key.valid()) is None else numbers * valid).astype(np.uint64)
