"""A join or a table function may multiply its rows, so they are counted before they are built."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from hive_kernel.executor.execution import ROWS_A_CHUNK, Chunk, Execution, ready
from hive_kernel.memory.claims import claim, require_free
from hive_kernel.memory.shortage import Growth
from hive_kernel.planner.plan import Plan

# A row's numbers in the inputs, and the temporaries that make those.
BYTES_TO_BUILD_A_ROW = 48
_BYTES_A_VALUE = 8
_LEAST_PARTS = 4


class Counted(NamedTuple):
    """A chunk that is not built yet."""

    given: int  # the rows that it is made from
    made: int  # those that it is expected to make
    build: Chunk
    part: Callable[[int, int], Counted]  # the same of a range of the given rows
    count_parts: Callable[[int], int]  # how many are worth making, if each is to try so many rows


Count = Callable[[pd.DataFrame], Counted]


class Grower:
    """Builds the chunks of one node, if they fit."""

    def __init__(self, node: Plan, execution: Execution, growth: Growth) -> None:
        self._node, self._execution, self._growth = node, execution, growth
        self._lock = threading.Lock()
        execution.context.growths.append(growth)

    def chunks(self, inputs: Sequence[Chunk], count: Count, *, may_grow: bool = True) -> Sequence[Chunk]:
        """Chunks that are going to be held together are all counted first."""
        width = self._execution.held.get(self._node)
        if width is None and len(inputs) == 1:
            return self._in_parts(self._tallied(count, inputs[0]))
        if width is None or len(inputs) == 1 or not may_grow:
            return [partial(self._count_and_build, count, chunk) for chunk in inputs]
        tasks = [partial(self._count_and_defer, count, chunk) for chunk in self._execution.kept(inputs)]
        chunks = self._execution.run_all(tasks)
        self._require_room(width)
        return chunks

    def _in_parts(self, whole: Counted) -> Sequence[Chunk]:
        """The many rows that a small table makes, as chunks that fit the processor's cache and share its threads."""
        count = min(whole.given, whole.count_parts(ROWS_A_CHUNK))
        if count < _LEAST_PARTS:
            return [partial(_built, whole)]
        self._require_room(width=0)  # A runaway join is a mistake, and would stream for hours.
        cuts = (whole.given * part // count for part in range(count + 1))
        return [partial(_built_part, whole, start, stop) for start, stop in pairwise(cuts)]

    def _require_room(self, width: int) -> None:
        require_free(max(self._growth.made - self._growth.given, 0) * _BYTES_A_VALUE * (width + 1))

    def _tallied(self, count: Count, chunk: Chunk) -> Counted:
        counted = count(chunk())
        with self._lock:
            self._growth.given += counted.given
            self._growth.made += counted.made
        return counted

    def _count_and_build(self, count: Count, chunk: Chunk) -> pd.DataFrame:
        return _built(self._tallied(count, chunk))

    def _count_and_defer(self, count: Count, chunk: Chunk) -> Chunk:
        """Of a chunk's input and its output, the one with fewer rows is kept."""
        counted = self._tallied(count, chunk)
        if counted.made > counted.given:
            return partial(_built, counted)
        return ready(self._execution.compact(_built(counted)))


def _built(counted: Counted) -> pd.DataFrame:
    with claim(counted.made * BYTES_TO_BUILD_A_ROW):
        return counted.build()


def _built_part(whole: Counted, start: int, stop: int) -> pd.DataFrame:
    return _built(whole.part(start, stop))
