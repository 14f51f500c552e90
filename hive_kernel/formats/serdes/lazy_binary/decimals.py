"""Decimals as Java's BigInteger writes their digits: big-endian two's complement, as short as will do."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.decimals import rescale
from hive_kernel.columns.scaled import array_of_words, words_of
from hive_kernel.datatypes import MAX_PRECISION, DataType, DecimalType
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.spans import Spans

_WIDTH = 16


def decimals_from_bytes(digits: Spans, scale: int, type_: DataType) -> Column:
    if not 0 <= scale <= MAX_PRECISION or digits.lengths.max(initial=0) > _WIDTH:
        raise DamageError("a decimal has too many digits")
    octets = digits.octets if digits.data else np.zeros(1, np.uint8)
    signs = (octets.take(digits.starts, mode="clip").view(np.int8) >> 7).view(np.uint8)
    cells = np.repeat(signs, _WIDTH).reshape(-1, _WIDTH)
    for place in range(1, digits.lengths.max(initial=0) + 1):
        places = digits.ends - place
        cells[:, -place] = np.where(places >= digits.starts, octets.take(places, mode="clip"), signs)
    words, stored = cells.view(">i8"), DecimalType(MAX_PRECISION, scale)
    return rescale(Column(stored, array_of_words(stored, words[:, 1], words[:, 0], digits.valid)), type_)


def decimals_to_bytes(column: Column, least_bytes: int = 1) -> pa.Array:
    low, high = words_of(column.array)
    cells = np.column_stack([high, low]).astype(">i8").view(np.int8)
    # A leading byte may go where it only repeats the sign of the next.
    needed = np.column_stack([cells[:, :-1] != cells[:, 1:] >> 7, np.ones(len(cells), np.bool_)])
    needed[:, -min(least_bytes, _WIDTH)] = True
    starts = np.arange(len(cells)) * _WIDTH
    return Spans(cells.tobytes(), starts + needed.argmax(axis=1), starts + _WIDTH, column.valid()).to_array()
