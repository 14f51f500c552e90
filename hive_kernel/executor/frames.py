"""The DataFrames that pass between operators, and the few ways in which operators build them.

A frame has a `HiveArray` for each of its operator's fields, under the field's label, and rows numbered from 0.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.memory import reserve
from hive_kernel.executor.hive_array import HiveArray

_BYTES_TO_TAKE_A_ROW = 10  # pandas checks the row numbers, and takes them from the index too.


def frame_of(labels: pd.Index[str] | Sequence[str], columns: Iterable[Column], length: int) -> pd.DataFrame:
    """A frame of `length` rows, even with no columns. Nothing is copied."""
    # Labelled afterwards, since pandas would take twice as long again to infer the labels' type.
    frame = pd.DataFrame(dict(enumerate(map(HiveArray, columns))), index=_row_numbers(length), copy=False)
    frame.columns = (
        labels if isinstance(labels, pd.Index) else pd.Index(np.array(labels, object), dtype=object, copy=False)
    )
    return frame


def null_frame(fields: Sequence[Field], length: int) -> pd.DataFrame:
    columns = (Column.constant(field.type, None, length) for field in fields)
    return frame_of([field.label for field in fields], columns, length)


def empty_frame(fields: Sequence[Field]) -> pd.DataFrame:
    return frame_of([field.label for field in fields], (Column.of(field.type, []) for field in fields), 0)


class Columns(Mapping[str, Column]):
    """A frame's columns by label, as kernels and the expression evaluator take them."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self._found: dict[str, Column] = {}

    def __getitem__(self, label: str) -> Column:
        if (column := self._found.get(label)) is None:
            array = self._frame[label].array
            assert isinstance(array, HiveArray)
            column = self._found[label] = array.column
        return column

    def __contains__(self, label: object) -> bool:
        return label in self._frame.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._frame.columns.tolist())

    def __len__(self) -> int:
        return len(self._frame.columns)


def take(frame: pd.DataFrame, rows: Indices) -> pd.DataFrame:
    """These rows, in this order. All the columns share the row numbers, which must not change afterwards."""
    if frame.columns.empty:
        return frame_of(frame.columns, (), len(rows))
    with reserve(len(rows) * _BYTES_TO_TAKE_A_ROW):
        selection = Selection.share(rows)
        return _renumbered(frame.take(selection.rows))


def only(frame: pd.DataFrame, labels: Container[str]) -> pd.DataFrame:
    """Those of its columns that have one of these labels."""
    positions = [position for position, label in enumerate(frame.columns.tolist()) if label in labels]
    return frame if len(positions) == len(frame.columns) else frame.take(positions, axis="columns")


def between(frame: pd.DataFrame, start: int, stop: int) -> pd.DataFrame:
    return _renumbered(frame.iloc[start:stop])


def with_null_row(frame: pd.DataFrame) -> pd.DataFrame:
    """With one more row at the end, all NULL, for an outer join or view to take where it has no match."""
    return frame.reindex(_row_numbers(len(frame) + 1))


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Frames with the same columns, one under another."""
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def side_by_side(left: pd.DataFrame, right: pd.DataFrame, labels: pd.Index[str]) -> pd.DataFrame:
    """The columns that have these labels, of two frames of the same length."""
    if left.columns.empty or right.columns.empty:
        return only(right if left.columns.empty else left, labels)
    both = pd.concat([left, right], axis="columns", ignore_index=True)
    if len(labels) < len(both.columns):
        positions = {label: position for position, label in enumerate(left.columns.tolist() + right.columns.tolist())}
        both = both.take([positions[label] for label in labels.tolist()], axis="columns")
    both.columns = labels
    return both


def where(frame: pd.DataFrame, is_kept: Mask) -> pd.DataFrame:
    rows = np.flatnonzero(is_kept)
    return frame if len(rows) == len(frame) else take(frame, rows)


def _renumbered(frame: pd.DataFrame) -> pd.DataFrame:
    frame.index = _row_numbers(len(frame))  # `reset_index` would copy the frame.
    return frame


def _row_numbers(length: int) -> pd.RangeIndex:
    return pd.RangeIndex.from_range(range(length))
