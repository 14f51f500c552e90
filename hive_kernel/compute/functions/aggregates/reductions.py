"""What the aggregates share: argument checks, and reductions over groups and window frames."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.keys import Codes, combine
from hive_kernel.compute.columns.nested import runs
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.compute.columns.sorting import SortColumn, order_of, sort_codes
from hive_kernel.compute.functions.signatures import CallSite
from hive_kernel.compute.functions.window_frames import Frames
from hive_kernel.core.datatypes import DOUBLE, TIMESTAMP, DataType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.tuning import tuning

RowSets = Groups | Frames

# Up to here doubles are added in Hive's order. On large tables its own order varies with its splits.
_MAX_ROWS_ADDED_IN_ORDER = 1 << 16


def counts(sets: RowSets, counted: Mask | None) -> Indices:
    """How many of each set's rows are `counted`; None counts them all."""
    if counted is None:
        return sets.sizes()
    if isinstance(sets, Frames):
        return totals(sets, counted)
    if sets.count == 1:
        return np.array([np.count_nonzero(counted)])
    if 2 * np.count_nonzero(counted) < len(counted):
        return sets.where(np.flatnonzero(counted)).sizes()
    return sets.sizes() - sets.where(np.flatnonzero(~counted)).sizes()


def where_any(sizes: Indices) -> Mask | None:
    """Which sets are not empty, or None where that is all of them."""
    return None if sizes.all() else sizes > 0


@np.errstate(all="ignore")
def totals(sets: RowSets, values: Numbers) -> Numbers:
    """Each set's sum: of doubles, of Python's integers, or of others, which wrap at 64 bits as Java's do."""
    floating = values.dtype.kind == "f"
    wide = np.promote_types(values.dtype, np.float64 if floating else np.int64)
    if isinstance(sets, Groups) and sets.count == 1 and (not floating or len(values) > _MAX_ROWS_ADDED_IN_ORDER):
        return np.array([values.sum(dtype=wide)], wide)
    values = values.astype(wide, copy=False)
    if isinstance(sets, Frames):
        return _floating_frame_totals(sets, values) if floating else _integer_frame_totals(sets, values)
    if floating:  # It holds Python's lock less than `add.at` does.
        return np.bincount(sets.codes, values, sets.count).astype(wide, copy=False)
    sums = np.zeros(sets.count, values.dtype)
    np.add.at(sums, sets.codes, values)
    return sums


@np.errstate(all="ignore")
def extremes(sets: RowSets, pick: np.ufunc, values: Numbers, worst: float) -> Numbers:
    """The value of each set that `pick` prefers. The result for an empty set is undefined."""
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


# Selecting and ordering the rows of groups.


def keep_rows(rows: Numbers | None, groups: Groups, *columns: Column) -> tuple[Groups, Sequence[Column]]:
    """The groups and the columns with only these rows, by mask or by number; None keeps all."""
    if rows is None:
        return groups, columns
    selection = Selection(np.flatnonzero(rows) if rows.dtype == np.bool_ else rows)
    return groups.where(selection.rows), [column.take(selection) for column in columns]


def sorted_in_groups(groups: Groups, keys: Sequence[SortColumn]) -> Indices:
    """The row numbers group by group, each group's in the order of the keys."""
    return order_of(combine([Codes(groups.codes, groups.count), sort_codes(keys)], ordered=True))


def values_in_order(groups: Groups, value: Column) -> Numbers:
    """A numeric column's values group by group, each group's rising."""
    values = value.values()
    if groups.count == 1:
        return np.sort(values)
    low, high = value.bounds() if value.type.is_integral else (0, 2**63)
    if (bits := (high - low).bit_length()) + groups.count.bit_length() < 63:
        packed: Numbers = groups.codes << bits | np.subtract(values, low, dtype=np.int64)
        if groups.count << bits < 2**31:  # Half the width sorts in half the time.
            packed = packed.astype(np.int32)
        packed.sort()
        packed &= (1 << bits) - 1
        return packed.astype(np.int64, copy=False) + low
    if groups.count * tuning.min_rows_per_group_for_own_sort > len(values):
        return values.take(sorted_in_groups(groups, [SortColumn(value)]))
    values = values.take(groups.order())
    for members in np.split(values, np.cumsum(groups.sizes())[:-1]):
        members.sort()
    return values


def leading_rows(groups: Groups, count: int | Indices) -> Indices:
    """With the rows sorted group by group, the places of each group's first `count`."""
    sizes = groups.sizes()
    return runs(np.cumsum(sizes) - sizes, np.minimum(sizes, count))


# Argument checks.


class ArgumentError(HiveError):
    """Hive refuses an aggregate's arguments under this name, and with no error code."""

    kind = "UDFArgumentTypeException"


def require_count(call: CallSite, least: int, most: int | None = None) -> None:
    if not least <= len(call.arguments) <= (most or least):
        wanted = f"{least} to {most}" if most else f"exactly {least}"
        raise ArgumentError(f"{call.name} takes {wanted} argument(s), got {len(call.arguments)}.")


def wrong_type(call: CallSite, position: int, wanted: str, hint: str | None = None) -> ArgumentError:
    return ArgumentError(
        f"Only {wanted} arguments are accepted but {call.types[position]} is passed"
        f" as argument {position + 1} of {call.name}.",
        hint=hint,
    )


def numeric_argument(call: CallSite, position: int, *, or_text: bool = False) -> DataType:
    """The type in which an argument is added up: its own if it is numeric, else DOUBLE."""
    given = call.types[position]
    if given.is_numeric:
        return given
    if given == TIMESTAMP or (or_text and given.is_text):
        return DOUBLE
    hint = "To count the rows where a condition holds, write sum(if(condition, 1, 0))."
    wanted = "numeric or string type" if or_text else "numeric type"
    raise wrong_type(call, position, wanted, hint if given.name == "boolean" else None)


def require_integer_constant(call: CallSite, position: int, *, least: int) -> None:
    """Require a constant integer, such as a number of bins."""
    argument = call.arguments[position]
    if not argument.type.is_integral:
        raise wrong_type(call, position, "integer")
    value = None if argument.constant is None else argument.constant.value
    if value is None or not least <= value < 2**31:
        raise ArgumentError(f"Argument {position + 1} of {call.name} must be a constant of {least} or more.")
