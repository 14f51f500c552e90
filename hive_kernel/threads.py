"""Sharing out work that NumPy, Arrow and pandas do without Python's lock."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from hive_kernel.errands import helpers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

THREADS = min(os.cpu_count() or 1, 8)
# More than a chunk holds, so that a chunk's own thread starts no others.
LEAST_ROWS_TO_SHARE = 600_000
_LARGE_BLOCK = 31 << 20


def pool() -> ThreadPoolExecutor:
    # glibc hands a chunk's temporary arrays back to the system, and faults them in again for the next chunk,
    # until it has seen a larger block freed (M_MMAP_THRESHOLD in mallopt(3)). This one is never touched.
    np.empty(_LARGE_BLOCK, np.uint8)
    return helpers(THREADS)


def in_threads(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """The outcomes in order. A failure or an interrupt cancels the work not yet begun."""
    with pool() as threads:
        return list(threads.map(work, items))


def slices_of(length: int) -> list[slice]:
    """Slices that together cover `length` rows: one, unless there are many rows."""
    count = 1 if length < LEAST_ROWS_TO_SHARE else THREADS
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]


def by_slices(work: Callable[[slice], Outcome], length: int) -> list[Outcome]:
    """The outcome for each of `slices_of(length)`."""
    slices = slices_of(length)
    return [work(slices[0])] if len(slices) == 1 else in_threads(work, slices)
