"""Rows that each pair up with a run of numbers: all the pairs, or a fair sample of them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hive_kernel.columns.nested import runs
from hive_kernel.columns.selection import Indices


def runs_in_batches(rows: Indices, starts: Indices, sizes: Indices, batch: int) -> Iterator[tuple[Indices, Indices]]:
    """Each row beside each number of its run, about `batch` pairs at a time."""
    cuts = np.unique(np.searchsorted(np.cumsum(sizes), np.arange(batch, sizes.sum(), batch))).tolist()
    for part in map(slice, [0, *cuts], [*cuts, None]):
        yield np.repeat(rows[part], sizes[part]), runs(starts[part], sizes[part])


def sample_of_runs(sizes: Indices, one_in: int) -> tuple[Indices, Indices]:
    """One pair out of each so many in turn, as a row and a place in its run.

    It is drawn by lot, since a fixed step could fall in step with the data.
    """
    ends, count = np.cumsum(sizes), int(sizes.sum())
    drawn = np.arange(0, count, one_in)
    drawn += np.random.default_rng(count).integers(one_in, size=len(drawn))
    drawn = drawn[drawn < count]
    rows = ends.searchsorted(drawn, "right")
    return rows, drawn - (ends.take(rows) - sizes.take(rows))
