"""The DataFrames that pass between operators, and the few ways in which operators build them.

A frame has a `HiveArray` for each of its operator's fields, under the field's label, and rows numbered from 0.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found]

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.memory import reserve
from hive_kernel.executor.hive_array import HiveArray

_BYTES_TO_TAKE_A_ROW = 10  # pandas checks the row numbers, and takes them from the index too.


def frame_of(labels: pd.Index[str] | Sequence[str], columns: Iterable[Column], length: int) -> pd.DataFrame:
    """A frame of `length` rows, even with no columns. Nothing is copied."""
    blocks = [(HiveArray(column), np.array([place])) for place, column in enumerate(columns)]
    assert len(blocks) == len(labels) and all(len(array) == length for array, _ in blocks)  # pandas checks neither.
    index = labels if isinstance(labels, pd.Index) else pd.Index(np.array(labels, object), dtype=object)
    frame: pd.DataFrame = create_dataframe_from_blocks(blocks, pd.RangeIndex(length), index)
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
    return frame.reindex(pd.RangeIndex(len(frame) + 1))


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Frames with the same columns, one under another."""
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)


def side_by_side(left: pd.DataFrame, right: pd.DataFrame, labels: pd.Index[str]) -> pd.DataFrame:
    """Frames of the same length, one beside the other. Given both frames' labels, pandas need not infer their type."""
    if left.columns.empty or right.columns.empty:
        return right if left.columns.empty else left
    both = pd.concat([left, right], axis="columns", ignore_index=True)
    both.columns = labels
    return both


def where(frame: pd.DataFrame, is_kept: Mask) -> pd.DataFrame:
    rows = np.flatnonzero(is_kept)
    return frame if len(rows) == len(frame) else take(frame, rows)


def _renumbered(frame: pd.DataFrame) -> pd.DataFrame:
    frame.index = pd.RangeIndex(len(frame))  # `reset_index` would copy the frame.
    return frame
