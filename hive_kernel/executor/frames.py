"""DataFrames of Hive columns, as they pass between operators.

A frame's labels are field ids, so no SQL name ever reaches pandas. Each of its columns is an extension array
over a `Column`, which keeps Hive's type and leaves picked rows uncopied until they are read.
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
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.selection import Indices, Mask, Selection

# The label of the column that holds each row's reducer, where there are several and someone can tell.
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
    blocks = [(_HiveArray(column), np.array([position])) for position, column in enumerate(columns.values())]
    labels = _index_of(tuple(columns))
    frame: pd.DataFrame = create_dataframe_from_blocks(blocks, pd.RangeIndex.from_range(range(length)), labels)
    # Asking pandas for a column makes a Series, which costs more than most steps do.
    frame.attrs["columns"] = columns
    return frame


def columns_of(frame: pd.DataFrame) -> Columns:
    return dict(frame.attrs["columns"])


@lru_cache(maxsize=64)
def _index_of(labels: tuple[int, ...]) -> pd.Index[Any]:
    return pd.Index(np.array(labels, np.int64), copy=False)


def take_columns(columns: Mapping[int, Column], rows: Selection | Indices) -> Columns:
    selection = rows if isinstance(rows, Selection) else Selection(rows)
    return {label: column.take(selection) for label, column in columns.items()}


def concatenate_columns(parts: Sequence[Columns]) -> Columns:
    return {label: concatenate([part[label] for part in parts]) for label in parts[0]}


def concatenate_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    return frame_of(concatenate_columns([columns_of(frame) for frame in frames]), sum(map(len, frames)))
