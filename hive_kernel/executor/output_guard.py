"""A join or a table function may multiply its rows, so its output is estimated before it is built."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from hive_kernel.core.memory import OutputEstimate, require_free, reserve
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.execution import Batch, Computed, Execution
from hive_kernel.planner.physical.nodes import Exec

# A row's numbers in the inputs, and the temporaries that make those.
BYTES_TO_BUILD_A_ROW = 48
_BYTES_PER_VALUE = 8
_MIN_PARTS = 4


class Counted(NamedTuple):
    """An output batch that is not built yet."""

    input_rows: int
    output_rows: int  # an estimate
    build: Batch
    part: Callable[[int, int], Counted]  # the same for a range of the input rows
    count_parts: Callable[[int], int]  # how many are worth making, if each is to try so many rows


Count = Callable[[pd.DataFrame], Counted]


class OutputGuard:
    """Builds the batches of one operator if they fit in memory, and otherwise refuses before it starts."""

    def __init__(self, node: Exec, execution: Execution, estimate: OutputEstimate) -> None:
        self._node, self._execution, self._estimate = node, execution, estimate
        self._lock = threading.Lock()
        execution.context.output_estimates.append(estimate)

    def batches(self, inputs: Sequence[Batch], count: Count, *, may_grow: bool = True) -> Sequence[Batch]:
        """Batches that are going to be held together are all counted first."""
        execution, width = self._execution, self._execution.collected.get(self._node)
        if width is None and len(inputs) == 1:
            return self._in_parts(self._tallied(count(inputs[0]())))
        if width is None or not may_grow:
            return execution.map(lambda frame: _built(self._tallied(count(frame))), inputs)
        tasks = execution.map(lambda frame: self._deferred(count(frame)), execution.compacted(inputs))
        batches = execution.run_all(tasks)
        self._require_memory(width)
        return batches

    def _in_parts(self, whole: Counted) -> Sequence[Batch]:
        """The many rows that a small table makes, as batches that fit the processor's cache and share its threads."""
        count = min(whole.input_rows, whole.count_parts(tuning.batch_rows))
        if count < _MIN_PARTS:
            return [partial(_built, whole)]
        self._require_memory(width=0)  # A runaway join is a mistake, and would stream for hours.
        cuts = (whole.input_rows * part // count for part in range(count + 1))
        return [partial(_built_part, whole, start, stop) for start, stop in pairwise(cuts)]

    def _require_memory(self, width: int) -> None:
        require_free(max(self._estimate.output_rows - self._estimate.input_rows, 0) * _BYTES_PER_VALUE * (width + 1))

    def _tallied(self, counted: Counted) -> Counted:
        with self._lock:
            self._estimate.input_rows += counted.input_rows
            self._estimate.output_rows += counted.output_rows
        return counted

    def _deferred(self, counted: Counted) -> Batch:
        """Of a batch's input and its output, the one with fewer rows is kept."""
        if self._tallied(counted).output_rows > counted.input_rows:
            return partial(_built, counted)
        return Computed(self._execution.compact(_built(counted)))


def _built(counted: Counted) -> pd.DataFrame:
    with reserve(counted.output_rows * BYTES_TO_BUILD_A_ROW):
        return counted.build()


def _built_part(whole: Counted, start: int, stop: int) -> pd.DataFrame:
    return _built(whole.part(start, stop))
