"""A join or a table function may multiply its rows, so they are counted before they are built."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from hive_kernel.executor.execution import Chunk, Execution, ready
from hive_kernel.memory.claims import claim, require_free
from hive_kernel.memory.shortage import Growth
from hive_kernel.planner.plan import Plan

# A row's numbers in the inputs, and the temporaries that make those.
BYTES_TO_BUILD_A_ROW = 48
_BYTES_A_VALUE = 8


class Counted(NamedTuple):
    """A chunk that is not built yet: the rows that it is made from, and those that it is known to make."""

    given: int
    made: int
    build: Chunk


class Grower:
    """Builds the chunks of one node, if they fit."""

    def __init__(self, node: Plan, execution: Execution, growth: Growth) -> None:
        self._node, self._execution, self._growth = node, execution, growth
        self._lock = threading.Lock()
        execution.context.growths.append(growth)

    def chunks(self, counts: Sequence[Callable[[], Counted]]) -> Sequence[Chunk]:
        """Where all are going to be held, all are counted first."""
        width = self._execution.held.get(self._node)
        if width is None or len(counts) == 1:
            return [partial(self._count_and_build, count) for count in counts]
        chunks = self._execution.run_all([partial(self._count_and_defer, count) for count in counts])
        require_free(max(self._growth.made - self._growth.given, 0) * _BYTES_A_VALUE * (width + 1))
        return chunks

    def tally(self, *, given: int = 0, made: int) -> None:
        with self._lock:
            self._growth.given += given
            self._growth.made += made

    def _count_and_build(self, count: Callable[[], Counted]) -> pd.DataFrame:
        counted = count()
        self.tally(given=counted.given, made=counted.made)
        return _built(counted)

    def _count_and_defer(self, count: Callable[[], Counted]) -> Chunk:
        """Of a chunk's input and its output, the one with fewer rows is kept."""
        counted = count()
        self.tally(given=counted.given, made=counted.made)
        return partial(_built, counted) if counted.made > counted.given else ready(_built(counted))


def _built(counted: Counted) -> pd.DataFrame:
    with claim(counted.made * BYTES_TO_BUILD_A_ROW):
        return counted.build()
