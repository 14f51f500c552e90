"""The functions that fetch a value from another row."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.casts import can_cast
from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.selection import Indices, Mask, Selection
from hive_kernel.datatypes import BOOLEAN, DATE, INT, DataType
from hive_kernel.errors import HiveError
from hive_kernel.functions.aggregates.arguments import require_count, wrong_type
from hive_kernel.functions.registry import window
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.functions.windows.frames import Frames
from hive_kernel.functions.windows.ranking import example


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
    pieces = [(inside, value.take(rows.take(inside))), (outside, default.take(outside))]
    return scatter(value.type, len(rows), pieces)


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
