"""Adding up, counting and picking extremes, over groups and over window frames alike."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hive_kernel.columns.column import Numbers
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.functions.windows.frames import Frames

RowSets = Groups | Frames

# Up to here doubles are added in Hive's order. On large tables its own order varies with its splits.
_ONE_MAPPERS_ROWS = 1 << 16


def counts(sets: RowSets, counted: Mask | None) -> Indices:
    """How many of each set's rows are `counted`; None counts them all."""
    if counted is None:
        return sets.sizes()
    if isinstance(sets, Frames):
        return totals(sets, counted)
    if sets.count == 1:
        return np.array([np.count_nonzero(counted)])
    return sets.sizes() - sets.where(np.flatnonzero(~counted)).sizes()


def where_any(sizes: Indices) -> Mask | None:
    """Which sets are not empty, or None where that is all of them."""
    return None if sizes.all() else sizes > 0


@np.errstate(all="ignore")
def totals(sets: RowSets, values: Numbers) -> Numbers:
    """Each set's sum: of doubles, of Python's integers, or of others, which wrap at 64 bits as Java's do."""
    floating = values.dtype.kind == "f"
    wide = np.promote_types(values.dtype, np.float64 if floating else np.int64)
    if isinstance(sets, Groups) and sets.count == 1 and (not floating or len(values) > _ONE_MAPPERS_ROWS):
        return np.array([values.sum(dtype=wide)], wide)
    values = values.astype(wide, copy=False)
    if isinstance(sets, Frames):
        return _floating_frame_totals(sets, values) if floating else _integer_frame_totals(sets, values)
    sums = np.zeros(sets.count, values.dtype)
    np.add.at(sums, sets.codes, values)
    return sums


@np.errstate(all="ignore")
def extremes(sets: RowSets, pick: np.ufunc, values: Numbers, worst: float) -> Numbers:
    """The value of each set that `pick` prefers. What an empty set gets means nothing."""
    if isinstance(sets, Frames):
        return _frame_extremes(sets, pick, values)
    best = np.full(sets.count, worst, values.dtype)
    if sets.count == 1:
        best[0] = pick.reduce(values, initial=worst)
    else:
        pick.at(best, sets.codes, values)
    return best


def _integer_frame_totals(frames: Frames, values: Numbers) -> Numbers:
    before = np.zeros(len(values) + 1, values.dtype)
    np.cumsum(values, out=before[1:])
    sums: Numbers = before.take(frames.end) - before.take(frames.start)
    return sums


def _floating_frame_totals(frames: Frames, values: Numbers) -> Numbers:
    if frames.extent.start is None:
        return _running(frames, np.add, values)
    if frames.is_streamed:
        partitions = frames.window.partitions
        running = partitions.accumulate(np.add, values)
        before = np.where(frames.start > partitions.start, running.take(frames.start - 1), 0)
        differences: Numbers = running.take(frames.end - 1) - before
        return differences
    sums, sizes, reached = np.zeros(len(values)), frames.sizes(), frames.start.copy()
    for width, blocks in _doublings(np.add, values, sizes):
        step = sizes & width
        np.add(sums, blocks.take(reached, mode="clip"), out=sums, where=step > 0)
        reached += step
    return sums


def _frame_extremes(frames: Frames, pick: np.ufunc, values: Numbers) -> Numbers:
    if frames.extent.start is None:
        return _running(frames, pick, values)
    best, sizes = np.zeros_like(values), frames.sizes()
    for width, blocks in _doublings(pick, values, sizes):
        # Two blocks that overlap cover any frame of up to twice their width.
        rows = np.flatnonzero((sizes >= width) & (sizes < 2 * width))
        best[rows] = pick(blocks.take(frames.start.take(rows)), blocks.take(frames.end.take(rows) - width))
    return best


def _running(frames: Frames, operation: np.ufunc, values: Numbers) -> Numbers:
    return frames.window.partitions.accumulate(operation, values).take(frames.end - 1)


def _doublings(operation: np.ufunc, values: Numbers, sizes: Indices) -> Iterator[tuple[int, Numbers]]:
    """For widths of 1, 2, 4 and so on up to the largest size, the result for that many rows from each row."""
    width, largest = 1, sizes.max(initial=0)
    while width <= largest:
        if width > 1:
            values = operation(values[: -width // 2], values[width // 2 :])
        yield width, values
        width *= 2
