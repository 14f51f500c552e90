"""Row numbers, shared by all the columns that a filter, join or sort picks from."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

Indices = npt.NDArray[np.integer[Any]]
Mask = npt.NDArray[np.bool_]


class Selection:
    """Which rows to take, in order. Where it is `nullable`, -1 takes a NULL."""

    __slots__ = ("_arrow", "_compositions", "nullable", "rows")

    def __init__(self, rows: Indices, *, nullable: bool = False) -> None:
        self.rows = rows
        self.nullable = nullable
        self._arrow: pa.Array | None = None
        self._compositions: dict[Selection, Selection] = {}

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def arrow(self) -> pa.Array:
        if self._arrow is None:
            self._arrow = pa.array(self.rows, mask=self.rows < 0 if self.nullable else None)
        return self._arrow

    def after(self, earlier: Selection) -> Selection:
        """One selection that does what `earlier` and then this one do, worked out once for all columns."""
        if (composed := self._compositions.get(earlier)) is None:
            rows = earlier.rows.take(self.rows) if len(earlier) else self.rows.copy()
            if self.nullable:
                rows[self.rows < 0] = -1
            composed = Selection(rows, nullable=self.nullable or earlier.nullable)
            self._compositions[earlier] = composed
        return composed
