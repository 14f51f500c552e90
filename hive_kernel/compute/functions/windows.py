"""Window functions: one value for each row, from the rows around it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.casts import can_cast
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import concatenate, scatter
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.nested import lists_of, owners, runs
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.compute.functions.aggregates.reductions import ArgumentError, keep_rows, require_count, wrong_type
from hive_kernel.compute.functions.registry import AggregateFunction, Kernel, Steps, WindowFunction, window
from hive_kernel.compute.functions.signatures import CallSite, Signature, Typing
from hive_kernel.compute.functions.window_frames import Frames, Runs
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN, DATE, DOUBLE, INT, ArrayType, DataType
from hive_kernel.core.errors import ExecutionError, HiveError
from hive_kernel.core.tuning import tuning

_MAX_FRAMED_ROWS = 2 * 10**9
_MAX_COLLECTED_ROWS = 5 * 10**7

# Ranking functions.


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


# Value functions, which read another row.


def _take_where(value: Column, rows: Indices, found: Mask) -> Column:
    return value.take(rows if found.all() else Selection(np.where(found, rows, -1), nullable=True))


def _shift_typing(call: CallSite) -> Signature:
    require_count(call, 1, 3)
    value, *rest = call.arguments
    if rest and (rest[0].type != INT or rest[0].constant is None or rest[0].constant.value is None):
        raise HiveError(f"{call.name} amount must be a constant integer value")
    if rest and rest[0].constant is not None and rest[0].constant.value < 0:
        raise HiveError(f"{call.name} amount can not be negative", hint="lag looks back; lead looks ahead.")
    if len(rest) == 2 and not _serves_as_default(rest[1].type, value.type):
        raise wrong_type(call, 2, str(value.type))
    return Signature([value.type, INT, value.type][: len(call.arguments)], value.type)


def _serves_as_default(given: DataType, wanted: DataType) -> bool:
    """As in CAST, except that an interval can be a STRING, and a DATE can be no number."""
    if given == DATE and wanted.is_numeric:
        return False
    return can_cast(given, wanted) or (given.is_interval and wanted.is_text)


def _shifted(value: Column, rows: Indices, found: Mask, default: Column | None) -> Column:
    if default is None:
        return _take_where(value, rows, found)
    inside, outside = np.flatnonzero(found), np.flatnonzero(~found)
    parts = [(inside, value.take(rows.take(inside))), (outside, default.take(outside))]
    return scatter(value.type, len(rows), parts)


@window("lag", _shift_typing, example=example("lag(x)", "NULL", 10, 20, 20))
def lag(frames: Frames, value: Column, offset: Column | None = None, default: Column | None = None) -> Column:
    """The value `offset` rows earlier (1 if not given); `default` or NULL past the partition's edge."""
    rows = frames.window.rows - (1 if offset is None else offset.value)
    return _shifted(value, rows, rows >= frames.window.partitions.start, default)


@window("lead", _shift_typing, example=example("lead(x, 2, 0)", 20, 30, 0, 0))
def lead(frames: Frames, value: Column, offset: Column | None = None, default: Column | None = None) -> Column:
    """The value `offset` rows later (1 if not given); `default` or NULL past the partition's edge."""
    rows = frames.window.rows + (1 if offset is None else offset.value)
    return _shifted(value, rows, rows < frames.window.partitions.end, default)


def _end_typing(call: CallSite) -> Signature:
    require_count(call, 1, 2)
    if len(call.arguments) == 2 and call.types[1] != BOOLEAN:
        raise wrong_type(call, 1, "boolean")
    return Signature(call.types, call.types[0])


def _wanted_rows(value: Column, skip_nulls: Column | None) -> Mask | None:
    return value.valid() if skip_nulls is not None and skip_nulls.value else None


@window("first_value", _end_typing, takes_frame=True, example=example("first_value(x)", 10, 10, 10, 10))
def first_value(frames: Frames, value: Column, skip_nulls: Column | None = None) -> Column:
    """The value in the frame's first row; with `skip_nulls` true, its first value that is not NULL."""
    rows = frames.start
    if (wanted := _wanted_rows(value, skip_nulls)) is not None:
        own = np.append(np.where(wanted, frames.window.rows, frames.count), frames.count)
        rows = np.minimum.accumulate(own[::-1])[::-1][rows]
    return _take_where(value, rows, rows < frames.end)


@window("last_value", _end_typing, takes_frame=True, example=example("last_value(x)", 10, 20, 20, 30))
def last_value(frames: Frames, value: Column, skip_nulls: Column | None = None) -> Column:
    """The value in the frame's last row; with `skip_nulls` true, its last value that is not NULL.

    With ORDER BY and no frame, the frame ends at the current row's last tie, not at the partition's end.
    """
    if (wanted := _wanted_rows(value, skip_nulls)) is None:
        rows = frames.end - 1
    else:
        rows = np.maximum.accumulate(np.append(-1, np.where(wanted, frames.window.rows, -1))).take(frames.end)
    return _take_where(value, rows, rows >= frames.start)


# Aggregates over frames.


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
            results = self._by_segment_tree(self.function.steps, starts, sizes, arguments)
        else:
            results = self._by_materializing(starts, sizes, arguments)
        return results.take(alike.groups.codes)

    def _of_groups(self, groups: Groups, arguments: Sequence[Column]) -> Column:
        if self.distinct:
            groups, arguments = keep_rows(groups.first_occurrences(arguments), groups, *arguments)
        return self.function.kernel(groups, *arguments, returns=self.returns, context=self.context)

    def _by_materializing(self, starts: Indices, sizes: Indices, arguments: Sequence[Column]) -> Column:
        """Copies each frame's rows into a group of its own."""
        _check_frame_rows(self.function.name, sizes, collects=self.function.name == "collect_list")
        batches = Runs.of_equal(np.cumsum(sizes) // tuning.framed_rows_per_batch).firsts
        results = []
        for first, last in pairwise([*batches, len(sizes)]):
            check_cancelled()
            groups = Groups(owners(sizes[first:last]), int(last - first))
            results.append(self._of_groups(groups, _take(arguments, runs(starts[first:last], sizes[first:last]))))
        return concatenate(results)

    def _by_segment_tree(self, steps: Steps, starts: Indices, sizes: Indices, arguments: Sequence[Column]) -> Column:
        """Each frame from the states of blocks of 1, 2, 4... rows: a segment tree, a level at a time."""
        extras = {"returns": self.returns, "context": self.context}
        length, count = len(arguments[0]), len(starts)
        blocks = steps.partial(Groups(np.arange(length), length), *arguments, **extras)

        def joined(*parts: tuple[Indices, Sequence[Column]]) -> Sequence[Column]:
            groups = Groups(np.concatenate([frames for frames, _ in parts]), count)
            states = zip(*(state for _, state in parts), strict=True)
            return steps.merge(groups, *map(concatenate, states), **extras)

        # Each frame is consumed from both ends, and the two halves are kept apart so that rows stay in order.
        low, high, every = starts, starts + sizes, np.arange(count)
        heads = tails = joined((every[:0], _take(blocks, every[:0])))
        while (unfinished := low < high).any():
            check_cancelled()
            left, right = (np.flatnonzero(unfinished & (edge & 1 == 1)) for edge in (low, high))
            heads = joined((every, heads), (left, _take(blocks, low[left])))
            tails = joined((right, _take(blocks, high[right] - 1)), (every, tails))
            blocks = steps.merge(Groups(np.arange(length) >> 1, (length + 1) >> 1), *blocks, **extras)
            low, high, length = (low + 1) >> 1, high >> 1, (length + 1) >> 1
        return steps.final(*joined((every, heads), (every, tails)), **extras)


def _check_frame_rows(name: str, sizes: Indices, *, collects: bool) -> None:
    limit = _MAX_COLLECTED_ROWS if collects else _MAX_FRAMED_ROWS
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
    rows, firsts = np.full(len(partitions.codes), -1), partitions.first_occurrences(arguments)
    rows[firsts] = firsts
    selection = Selection(rows, nullable=True)
    return [argument.take(selection) for argument in arguments]


# Pattern matching, for `matchpath`.


class _PatternStep(NamedTuple):
    symbol: int
    min_rows: int
    repeats: bool


def path_finder(pattern: str, symbols: Sequence[str]) -> WindowFunction:
    """Takes each row as a struct, and each symbol's test. Gives the path from a row, or NULL where none starts."""
    places = {symbol.lower(): place for place, symbol in enumerate(symbols)}
    steps = []
    for part in pattern.rstrip(".").split("."):
        repeats = part.endswith(("*", "+"))
        if (symbol := part[:-1] if repeats else part).lower() not in places:
            hint = f"The pattern joins {', '.join(symbols)} with dots and no spaces; each may end in * or +."
            raise HiveError(f"Unknown Symbol {symbol}", hint=hint)
        steps.append(_PatternStep(places[symbol.lower()], int(not part.endswith("*")), repeats))
    return WindowFunction(name="matchpath", typing=_typing, kernel=Kernel(partial(_paths, steps)))


def _typing(call: CallSite) -> Signature:
    return Signature([call.types[0], *[BOOLEAN] * len(call.types[1:])], ArrayType(call.types[0]))


def _paths(steps: Sequence[_PatternStep], frames: Frames, rows: Column, *tests: Column, returns: DataType) -> Column:
    """Every row's path grows at once, a step at a time. As in Hive, no step gives rows back to a later one."""
    starts, stops = frames.window.rows, frames.window.partitions.end
    ends, matches = starts, np.ones(frames.count, np.bool_)
    for symbol, min_rows, repeats in steps:
        failing = np.append(np.flatnonzero(~tests[symbol].values()), frames.count)
        passing = np.minimum(failing.take(failing.searchsorted(ends)), stops) - ends
        matches &= passing >= min_rows
        ends = ends + (passing if repeats else np.minimum(passing, 1))
    sizes = np.maximum(ends - starts, 1) * matches  # A path always holds the row that it starts from.
    _check_frame_rows("matchpath", sizes, collects=True)
    return lists_of(returns, rows.take(runs(starts, sizes)), sizes, matches)
