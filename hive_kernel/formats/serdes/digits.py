"""A shortcut for the commonest numbers in a text file: unsigned, and sixteen characters at most.

Eight are loaded as one 64-bit word and combined in three multiplications, with no string made.
"""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.buffers import windows
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import Exact
from hive_kernel.datatypes import DataType, DecimalType
from hive_kernel.formats.spans import Spans

_WORD = 8
_LEAST_ROWS = 256
_EVERY_BYTE = 0x0101010101010101
_LAST_BYTES = np.array([2**64 - 256 ** (_WORD - count) for count in range(_WORD + 1)], np.uint64)
_POINT = ord(".") ^ ord("0")


def read_short_numbers(spans: Spans, type_: DataType) -> Column | None:
    """The column, or None unless every value fits the type and is plain digits, with a point in one place or none."""
    if not (type_.is_integral or isinstance(type_, DecimalType)):
        return None
    if len(spans) < _LEAST_ROWS or spans.valid is not None:
        return None
    lengths, first = spans.lengths, spans[:1].to_list()[0]
    if lengths.min() < 1 or lengths.max() > 2 * _WORD or not first.replace(b".", b"", 1).isdigit():
        return None
    scale = len(first.partition(b".")[2])
    if scale >= _WORD or (scale and type_.is_integral) or (numbers := _last_digits(spans, scale)) is None:
        return None
    if len(long := np.flatnonzero(lengths > _WORD)):
        if (leading := _last_digits(Spans(spans.data, spans.starts[long], spans.ends[long] - _WORD), 0)) is None:
            return None
        numbers[long] += leading * 10 ** (_WORD - bool(scale))
    largest = int(numbers.max())
    if isinstance(type_, DecimalType):
        decimals = Exact(numbers, scale, largest).to_column(type_)
        return None if decimals.has_nulls else decimals
    kind = type_.arrow.to_pandas_dtype()
    return Column.from_numpy(type_, numbers.astype(kind, copy=False)) if largest <= np.iinfo(kind).max else None


def _last_digits(spans: Spans, scale: int) -> Numbers | None:
    """The number that the last eight characters of each row spell, without its point."""
    words = _words_ending_at(spans) ^ np.uint64(ord("0") * _EVERY_BYTE)
    words &= _LAST_BYTES.take(spans.lengths, mode="clip")
    if scale and not _drop_point(words, scale):
        return None
    # Adding 118 to a byte sets its top bit unless it is 0 to 9.
    if np.bitwise_or.reduce(words | (words + np.uint64(118 * _EVERY_BYTE))) & np.uint64(128 * _EVERY_BYTE):
        return None
    return _combined(words)


def _words_ending_at(spans: Spans) -> Numbers:
    words: Numbers = windows(spans.octets, "<u8")[spans.ends - _WORD]
    for row, end in enumerate(spans.ends[: np.searchsorted(spans.ends, _WORD)]):
        words[row] = int.from_bytes(spans.data[:end].rjust(_WORD), "little")
    return words


def _drop_point(words: Numbers, scale: int) -> bool:
    """Move the digits before the point up over it, in place. False where a word has no point there."""
    before = words & ~_LAST_BYTES[scale]
    if ((before >> 8 * (_WORD - 1 - scale)) != _POINT).any():
        return False
    words &= _LAST_BYTES[scale]
    words |= (before & ~_LAST_BYTES[scale + 1]) << 8
    return True


def _combined(words: Numbers) -> Numbers:
    """Neighbouring digits become pairs, pairs become fours, and the fours one number; all in place."""
    for bits, factor, mask in (8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10_000, 0):
        words *= np.uint64((factor << bits) + 1)
        words >>= bits
        if mask:
            words &= np.uint64(mask)
    return words.view(np.int64)
