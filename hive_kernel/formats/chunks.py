"""Encoding a file's rows a chunk at a time, on threads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from hive_kernel.threads import THREADS, Item, Outcome, in_threads

_CHUNKS_HELD = 8 * THREADS


def encoded(encode: Callable[[Item], Outcome], chunks: Iterable[Item]) -> Iterator[Outcome]:
    """The outcomes in order, of which only a few are held at once."""
    waiting = iter(chunks)
    while some := list(islice(waiting, _CHUNKS_HELD)):
        yield from in_threads(encode, some)
