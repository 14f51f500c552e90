"""Rows that came from a server."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hive_kernel.notices import Notice
from hive_kernel.result import Result

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = "hive_kernel.remote.max.rows"


@dataclass(repr=False, kw_only=True)
class Fetched(Result):
    """A query's rows, which stop at the limit on fetching if `is_cut`."""

    is_cut: bool = False

    @property
    def is_listing(self) -> bool:
        return False

    def to_pandas(self) -> pd.DataFrame:
        if self.is_cut:  # A DataFrame has no place for a notice.
            warnings.warn(str(cut_at(self.row_count)), stacklevel=2)
        return super().to_pandas()


def cut_at(rows: int) -> Notice:
    text = f"Only the first {rows:,} rows were fetched; the server has more. This fetches them all:"
    return Notice(text, f"SET {MAX_ROWS}=0;")
