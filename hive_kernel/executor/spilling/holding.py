"""Computing an operator's input for as long as it fits in memory. The rows that are really seen decide."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from hive_kernel.core.memory import ALWAYS_AFFORDABLE, is_free, memory_limit
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.execution import Batch, Computed, Execution, bytes_in
from hive_kernel.executor.frames import stack

# An operator copies its input into one frame, and then computes keys, an order and an output from that.
_SHARE_OF_MEMORY, _COPIES_TO_COME = 1 / 6, 2
BYTES_TO_WORK_ON_A_ROW = 32


class Held(NamedTuple):
    """An input's first batches, computed, and the others. Each method hands the rows over, and so is called once."""

    frames: list[pd.DataFrame]
    waiting: Sequence[Batch]
    fits: bool

    def whole(self, execution: Execution) -> pd.DataFrame:
        if self.waiting:
            self.frames.extend(execution.collect(self.waiting))
        return drained(self.frames)

    def batches(self) -> list[Batch]:
        batches: list[Batch] = [*map(Computed, self.frames), *self.waiting]
        self.frames.clear()
        return batches

    def map(self, step: Callable[[pd.DataFrame], pd.DataFrame], execution: Execution) -> Held:
        """`step` of each batch, in order: now for those that are computed, and later for the others."""
        tasks = execution.map(step, list(map(Computed, self.frames)))
        self.frames.clear()
        return Held(execution.run_once(tasks), execution.map(step, self.waiting), self.fits)


def hold(batches: Sequence[Batch], execution: Execution) -> Held:
    """Computes the batches in order, and stops at the first with which they no longer fit."""
    if len(batches) == 1:
        frame = batches[0]()
        return Held([frame], (), len(frame) < tuning.min_rows_to_reserve or can_hold(size_of([frame])))
    waiting, lock = deque(enumerate(execution.compacted(batches))), threading.Lock()
    frames: dict[int, pd.DataFrame] = {}
    size, fits = 0.0, True

    def compute_next() -> None:
        nonlocal size, fits
        if fits:
            number, batch = waiting.popleft()
            frames[number] = batch()
            with lock:
                size += size_of([frames[number]])
                fits = fits and can_hold(size)

    execution.run_all([compute_next] * len(waiting))
    return Held([frames.pop(number) for number in range(len(frames))], [batch for _, batch in waiting], fits)


def drained(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The frames as one. The list is emptied, so that the rows are not held twice."""
    whole = stack(frames)
    frames.clear()
    return whole


def size_of(frames: Sequence[pd.DataFrame]) -> float:
    """About the bytes that these rows take while an operator works on them."""
    return bytes_in([frame for frame in frames if len(frame)]) + BYTES_TO_WORK_ON_A_ROW * sum(map(len, frames))


def can_hold(size: float) -> bool:
    if size > tuning.max_bytes_held:
        return False
    return size <= ALWAYS_AFFORDABLE or (size <= memory_limit() * _SHARE_OF_MEMORY and is_free(_COPIES_TO_COME * size))
