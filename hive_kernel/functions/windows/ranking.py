"""The functions that number a partition's rows."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.datatypes import DOUBLE, INT, DataType
from hive_kernel.errors import HiveError
from hive_kernel.functions.aggregates.arguments import ArgumentError, require_count
from hive_kernel.functions.registry import window
from hive_kernel.functions.signatures import CallSite, Signature, Typing
from hive_kernel.functions.windows.frames import Frames


def example(call: str, *printed: object) -> tuple[str, str]:
    """A call over the rows 10, 20, 20 and 30, and what it gives for each."""
    query = f"SELECT {call} OVER (ORDER BY x) FROM (SELECT explode(array(10, 20, 20, 30)) AS x) t"
    return query, "\n".join(map(str, printed))


def _no_arguments(returns: DataType) -> Typing:
    def resolve(call: CallSite) -> Signature:
        if call.arguments:
            hint = f"Put the column in the window: {call.name}() OVER (ORDER BY column)."
            raise HiveError("Ranking Functions can take no arguments", hint=hint)
        return Signature([], returns)

    return resolve


def _from_one(numbers: Numbers) -> Column:
    return Column.from_numpy(INT, np.add(numbers, 1, dtype=np.int32, casting="unsafe"))


@window("row_number", _no_arguments(INT), example=example("row_number()", 1, 2, 3, 4))
def row_number(frames: Frames) -> Column:
    """The row's place in its partition, from 1. Rows that tie get different numbers."""
    return _from_one(frames.window.rows - frames.window.partitions.start)


@window("rank", _no_arguments(INT), example=example("rank()", 1, 2, 2, 4))
def rank(frames: Frames) -> Column:
    """One more than the number of rows before this one and its ties, so that a tie leaves a gap."""
    return _from_one(frames.window.peers.start - frames.window.partitions.start)


@window("dense_rank", _no_arguments(INT), example=example("dense_rank()", 1, 2, 2, 3))
def dense_rank(frames: Frames) -> Column:
    """The rank with no gaps: rows that tie count as one."""
    partitions, ranks = frames.window.partitions, np.cumsum(frames.window.peers.opens, dtype=np.int32)
    return _from_one(ranks - partitions.spread(ranks.take(partitions.firsts)))


@window("percent_rank", _no_arguments(DOUBLE), example=example("percent_rank()", 0.0, 1 / 3, 1 / 3, 1.0))
def percent_rank(frames: Frames) -> Column:
    """(rank - 1) / (rows in the partition - 1), and 0 for a partition of one row."""
    partitions = frames.window.partitions
    others = partitions.spread(np.maximum(partitions.sizes - 1, 1))
    return Column.from_numpy(DOUBLE, (frames.window.peers.start - partitions.start) / others)


@window("cume_dist", _no_arguments(DOUBLE), example=example("cume_dist()", 0.25, 0.75, 0.75, 1.0))
def cume_dist(frames: Frames) -> Column:
    """The share of the partition's rows that come before this one or tie with it."""
    partitions = frames.window.partitions
    reached = frames.window.peers.end - partitions.start
    return Column.from_numpy(DOUBLE, reached / partitions.spread(partitions.sizes))


def _ntile_typing(call: CallSite) -> Signature:
    require_count(call, 1)
    tiles = call.arguments[0]
    if tiles.type != INT or tiles.constant is None or (tiles.constant.value or 0) < 1:
        raise ArgumentError("Number of tiles must be an int expression: a constant of 1 or more")
    return Signature([INT], INT)


@window("ntile", _ntile_typing, example=example("ntile(3)", 1, 1, 2, 3))
def ntile(frames: Frames, tiles: Column) -> Column:
    """Which of `tiles` equal parts of the partition the row is in, from 1. Early parts take spare rows."""
    partitions = frames.window.partitions
    place = frames.window.rows - partitions.start
    size, spare = map(partitions.spread, np.divmod(partitions.sizes, tiles.value))
    # Past the parts that have a spare row, the second quotient is the larger.
    later = np.where(size > 0, (place - spare) // np.maximum(size, 1), 0)
    return _from_one(np.maximum(place // (size + 1), later))
