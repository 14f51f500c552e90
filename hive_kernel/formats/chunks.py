"""Encoding a file's rows a chunk at a time, on threads."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from hive_kernel.columns.column import Column
from hive_kernel.memory.claims import claim
from hive_kernel.threads import THREADS, Outcome, in_threads
from hive_kernel.tuning import tuning

_ROWS_IN_A_CHUNK = 2**16
_CHUNKS_HELD = 8 * THREADS
_COPIES_OF_A_CHUNK = 4


def in_chunks(encode: Callable[[Sequence[Column]], Outcome], columns: Sequence[Column]) -> Iterator[Outcome]:
    """The outcomes in order, of which only a few are held at once. There is none where there are no rows."""
    length = len(columns[0]) if columns else 0
    if 0 < length <= _ROWS_IN_A_CHUNK:
        yield encode(columns) if length < tuning.min_rows_to_reserve else _encoded(encode, columns)
        return
    starts = range(0, length, _ROWS_IN_A_CHUNK)
    chunks = ([column.slice(start, start + _ROWS_IN_A_CHUNK) for column in columns] for start in starts)
    while some := list(islice(chunks, _CHUNKS_HELD)):
        yield from in_threads(partial(_encoded, encode), some)


def _encoded(encode: Callable[[Sequence[Column]], Outcome], chunk: Sequence[Column]) -> Outcome:
    with claim(_COPIES_OF_A_CHUNK * sum(column.size_in_full() for column in chunk)):
        return encode(chunk)
