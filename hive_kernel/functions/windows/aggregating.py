"""Any aggregate, over each row's frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.nested import owners, runs
from hive_kernel.columns.selection import Indices, Selection
from hive_kernel.context import Context
from hive_kernel.datatypes import DataType
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.aggregates.rows import first_occurrences, kept
from hive_kernel.functions.kinds import AggregateFunction, Steps
from hive_kernel.functions.windows.frames import Frames, Runs
from hive_kernel.tuning import tuning

_MOST_FRAMED_ROWS = 2 * 10**9
_MOST_COLLECTED_ROWS = 5 * 10**7


@dataclass(frozen=True)
class FramedAggregate:
    function: AggregateFunction
    returns: DataType
    context: Context
    distinct: bool

    def over(self, frames: Frames, arguments: Sequence[Column]) -> Column:
        partitions, extent = frames.window.partitions, frames.extent
        all_tie = extent.unit == "range" and not (frames.window.order or extent.start or extent.end)
        if all_tie or (extent.start is None and extent.end is None):
            return self._of_groups(partitions.groups, arguments).take(partitions.groups.codes)
        accumulates = extent.start is None and (self.function.slides or self.function.accumulates)
        slides = self.function.slides or (self.function.accumulates and frames.count > tuning.min_frames_to_accumulate)
        if accumulates or (slides and not self.distinct):
            if self.distinct:
                arguments = _without_repeats(partitions.groups, arguments)
            return self.function.kernel(frames, *arguments, returns=self.returns, context=self.context)
        alike = Runs.of_equal(frames.start, frames.end)
        starts, sizes = frames.start.take(alike.firsts), frames.sizes().take(alike.firsts)
        is_wide = sizes.sum() > max(tuning.min_wide_frame_rows * frames.count, tuning.framed_rows_per_batch)
        if is_wide and self.function.steps is not None and not self.distinct:
            results = self._merged(self.function.steps, starts, sizes, arguments)
        else:
            results = self._spelled_out(starts, sizes, arguments)
        return results.take(alike.groups.codes)

    def _of_groups(self, groups: Groups, arguments: Sequence[Column]) -> Column:
        if self.distinct:
            groups, arguments = kept(first_occurrences(groups, arguments), groups, *arguments)
        return self.function.kernel(groups, *arguments, returns=self.returns, context=self.context)

    def _spelled_out(self, starts: Indices, sizes: Indices, arguments: Sequence[Column]) -> Column:
        """Each frame as a group of its own."""
        require_room_for_frames(self.function.name, sizes, collects=self.function.name == "collect_list")
        batches = Runs.of_equal(np.cumsum(sizes) // tuning.framed_rows_per_batch).firsts
        results = []
        for first, last in pairwise([*batches, len(sizes)]):
            stop_if_abandoned()
            groups = Groups(owners(sizes[first:last]), int(last - first))
            results.append(self._of_groups(groups, _take(arguments, runs(starts[first:last], sizes[first:last]))))
        return concatenate(results)

    def _merged(self, steps: Steps, starts: Indices, sizes: Indices, arguments: Sequence[Column]) -> Column:
        """Each frame from the states of blocks of 1, 2, 4... rows: a segment tree, a level at a time."""
        extras = {"returns": self.returns, "context": self.context}
        length, count = len(arguments[0]), len(starts)
        blocks = steps.partial(Groups(np.arange(length), length), *arguments, **extras)

        def joined(*pieces: tuple[Indices, Sequence[Column]]) -> Sequence[Column]:
            groups = Groups(np.concatenate([frames for frames, _ in pieces]), count)
            states = zip(*(state for _, state in pieces), strict=True)
            return steps.merge(groups, *map(concatenate, states), **extras)

        # Each frame is eaten from both ends, and the two halves are kept apart so that rows stay in order.
        low, high, every = starts, starts + sizes, np.arange(count)
        heads = tails = joined((every[:0], _take(blocks, every[:0])))
        while (unfinished := low < high).any():
            stop_if_abandoned()
            left, right = (np.flatnonzero(unfinished & (edge & 1 == 1)) for edge in (low, high))
            heads = joined((every, heads), (left, _take(blocks, low[left])))
            tails = joined((right, _take(blocks, high[right] - 1)), (every, tails))
            blocks = steps.merge(Groups(np.arange(length) >> 1, (length + 1) >> 1), *blocks, **extras)
            low, high, length = (low + 1) >> 1, high >> 1, (length + 1) >> 1
        return steps.final(*joined((every, heads), (every, tails)), **extras)


def require_room_for_frames(name: str, sizes: Indices, *, collects: bool) -> None:
    limit = _MOST_COLLECTED_ROWS if collects else _MOST_FRAMED_ROWS
    if (total := sizes.sum()) > limit:
        raise ExecutionError(
            f"the frames of {name} hold {total:,} rows in all; the limit is {limit:,}",
            hint="Use a narrower frame, or PARTITION BY something that makes smaller partitions.",
        )


def _take(columns: Sequence[Column], rows: Indices) -> list[Column]:
    selection = Selection(rows)
    return [column.take(selection) for column in columns]


def _without_repeats(partitions: Groups, arguments: Sequence[Column]) -> list[Column]:
    """The arguments with NULL, which aggregates skip, wherever the partition has had their values before."""
    rows, firsts = np.full(len(partitions.codes), -1), first_occurrences(partitions, arguments)
    rows[firsts] = firsts
    selection = Selection(rows, nullable=True)
    return [argument.take(selection) for argument in arguments]
