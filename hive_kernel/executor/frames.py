"""DataFrames of Hive columns, as they pass between operators.

Each of a frame's columns is an extension array over a `Column`, which keeps Hive's type and leaves picked rows
uncopied until they are read. Its labels are positions, so no SQL name ever reaches pandas. Operators find a column by
its field's id, through `attrs`: indexing a frame makes a Series, which costs more than most steps do.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype
from pandas.api.internals import create_dataframe_from_blocks

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate_each
from hive_kernel.columns.selection import Indices, Mask, Selection

# The id of the column that holds each row's reducer, where there are several and someone can tell.
REDUCER = -1

Columns = dict[int, Column]


class _HiveDtype(ExtensionDtype):
    name = "hive"
    type = object

    def construct_array_type(self) -> Any:
        return _HiveArray


class _HiveArray(ExtensionArray):
    dtype = _HiveDtype()

    def __init__(self, column: Column) -> None:
        self.column = column

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, rows: Any) -> Any:
        picked = np.arange(len(self))[rows]
        return self.take(picked) if picked.ndim else self.column.slice(picked, picked + 1).value

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: object = None) -> Self:
        return type(self)(self.column.take(Selection(np.asarray(indices), nullable=allow_fill)))

    def isna(self) -> Mask:
        valid = self.column.valid()
        return np.zeros(len(self), np.bool_) if valid is None else ~valid

    def copy(self) -> Self:
        return type(self)(self.column)


def frame_of(columns: Mapping[int, Column], length: int) -> pd.DataFrame:
    """A frame of `length` rows, even with no columns. Several times quicker than the constructor."""
    blocks = list(zip(map(_HiveArray, columns.values()), _places(len(columns)), strict=True))
    frame: pd.DataFrame = create_dataframe_from_blocks(blocks, _numbered(length), _numbered(len(columns)))
    frame.attrs["columns"] = columns
    return frame


def columns_of(frame: pd.DataFrame) -> Columns:
    return dict(frame.attrs["columns"])


@lru_cache(maxsize=64)
def _numbered(length: int) -> pd.RangeIndex:
    return pd.RangeIndex(length)


@lru_cache(maxsize=64)
def _places(width: int) -> Sequence[Indices]:
    return [np.array([position]) for position in range(width)]


def take_columns(columns: Mapping[int, Column], rows: Selection | Indices) -> Columns:
    selection = rows if isinstance(rows, Selection) else Selection(rows)
    return {label: column.take(selection) for label, column in columns.items()}


def slice_columns(columns: Mapping[int, Column], start: int, stop: int) -> Columns:
    return {label: column.slice(start, stop) for label, column in columns.items()}


def slice_frame(frame: pd.DataFrame, start: int, stop: int) -> pd.DataFrame:
    return frame_of(slice_columns(columns_of(frame), start, stop), stop - start)


def concatenate_columns(parts: Sequence[Columns]) -> Columns:
    pieces = [[part[label] for part in parts] for label in parts[0]]
    return dict(zip(parts[0], concatenate_each(pieces), strict=True))


def concatenate_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    return frame_of(concatenate_columns([columns_of(frame) for frame in frames]), sum(map(len, frames)))
