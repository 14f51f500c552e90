"""Parallel execution of work that NumPy, Arrow and pandas do without the GIL."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from typing import TypeVar

from hive_kernel.core.cancellation import check_cancelled, submit
from hive_kernel.core.host import keep_freed_memory
from hive_kernel.core.tuning import tuning

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

THREADS = min(os.cpu_count() or 1, 8)


def parallel_map(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """The outcomes in order. This thread does its share. The first item to fail cancels those not yet begun."""
    waiting = deque(enumerate(items))
    outcomes: dict[int, Outcome] = {}
    failures: dict[int, BaseException] = {}

    def take_turns() -> None:
        while not failures:
            try:
                number, item = waiting.popleft()
            except IndexError:
                return
            try:
                check_cancelled()
                outcomes[number] = work(item)
            except BaseException as error:
                failures[number] = error

    keep_freed_memory()
    others = [submit(take_turns) for _ in range(min(THREADS, len(waiting)) - 1)]
    take_turns()
    wait([other for other in others if not other.cancel()])
    if failures:
        raise failures[min(failures)]
    # Taken out, since a cancelled helper stays in the pool's queue for a while, and would keep them alive.
    return [outcomes.pop(number) for number in range(len(outcomes))]


def slices_of(length: int) -> list[slice]:
    """Slices that together cover `length` rows: one, unless there are many rows."""
    count = 1 if length < tuning.min_rows_for_threads else THREADS
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]


def map_slices(work: Callable[[slice], Outcome], length: int) -> list[Outcome]:
    """The outcome for each of `slices_of(length)`."""
    slices = slices_of(length)
    return [work(slices[0])] if len(slices) == 1 else parallel_map(work, slices)
