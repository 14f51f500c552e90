"""Selection vectors and masks: the rows that a filter, join or sort picks, shared by all columns."""

from __future__ import annotations

from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from hive_kernel.compute.columns.buffers import bitmap
from hive_kernel.core.memory import reserve
from hive_kernel.core.threads import map_slices, slices_of
from hive_kernel.core.tuning import tuning

Indices = npt.NDArray[np.integer[Any]]
Mask = npt.NDArray[np.bool_]


class Selection:
    """Which rows to take, in order. Where it is `nullable`, -1 takes a NULL."""

    __slots__ = ("__weakref__", "_arrow", "_compositions", "nullable", "rows")

    def __init__(self, rows: Indices, *, nullable: bool = False) -> None:
        self.rows = rows
        self.nullable = nullable
        self._arrow: pa.Array | None = None
        self._compositions: dict[Selection, Selection] = {}

    @staticmethod
    def share(rows: Indices) -> Selection:
        """A selection that `shared` can find while it lives: `DataFrame.take` passes each column only the indices."""
        rows = rows.astype(np.intp, copy=False)
        if (selection := _SHARED.get(id(rows))) is None:
            selection = _SHARED[id(rows)] = Selection(rows)
        return selection

    @staticmethod
    def shared(rows: object) -> Selection | None:
        return _SHARED.get(id(rows))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def arrow(self) -> pa.Array:
        if self._arrow is None:
            rows = np.ascontiguousarray(self.rows)
            valid = bitmap(rows >= 0) if self.nullable else None
            self._arrow = pa.Array.from_buffers(pa.from_numpy_dtype(rows.dtype), len(rows), [valid, pa.py_buffer(rows)])
        return self._arrow

    def after(self, earlier: Selection) -> Selection:
        """The composition of `earlier` and then this selection, computed once for all columns."""
        if (composed := self._compositions.get(earlier)) is None:
            rows = gather(earlier.rows, self.rows) if len(earlier) else self.rows.copy()
            if self.nullable:
                rows[self.rows < 0] = -1
            composed = Selection(rows, nullable=self.nullable or earlier.nullable)
            self._compositions[earlier] = composed
        return composed


_SHARED: WeakValueDictionary[int, Selection] = WeakValueDictionary()


def gather(values: npt.NDArray[Any], rows: Indices) -> npt.NDArray[Any]:
    """`values[rows]`. Random access is limited by memory latency, so large inputs are divided among threads."""
    with reserve(len(rows) * values.itemsize):
        if (
            values.dtype == np.bool_
            and 2 * len(values) < len(rows)
            and (mask := _by_comparing(values, rows)) is not None
        ):
            return mask
        if len(rows) < tuning.min_rows_for_threads:
            return values.take(rows)
        gathered = np.empty(len(rows), values.dtype)
        map_slices(lambda part: values.take(rows[part], out=gathered[part], mode="wrap"), len(rows))
        return gathered


def _by_comparing(entries: Mask, rows: Indices) -> Mask | None:
    """Where one entry of a dictionary differs from the others, as after `=`. Comparing is ten times as fast."""
    if (true := np.count_nonzero(entries)) == 1:
        return np.equal(rows, int(entries.argmax()))
    return np.not_equal(rows, int(entries.argmin())) if true == len(entries) - 1 else None


def sort_in_place(numbers: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """Sorts in parallel: a large input is first partitioned into one range for each thread."""
    if cuts := [part.start for part in slices_of(len(numbers))[1:]]:
        numbers.partition(cuts)
    map_slices(lambda part: numbers[part].sort(), len(numbers))
    return numbers


def both(first: Mask | None, second: Mask | None) -> Mask | None:
    """The intersection of two masks, where None stands for every row."""
    if first is None or second is None:
        return second if first is None else first
    return first & second
