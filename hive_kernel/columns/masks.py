"""Masks of rows, where None stands for every row."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.selection import Mask


def both(first: Mask | None, second: Mask | None) -> Mask | None:
    if first is None or second is None:
        return second if first is None else first
    return first & second


def mend(draft: Column, doubtful: Mask, exact: Callable[[Column], Column], source: Column) -> Column:
    """A quick method's `draft`, with what `exact` makes of `source` at the rows where it may be wrong."""
    if not doubtful.any():
        return draft
    kept, redone = np.flatnonzero(~doubtful), np.flatnonzero(doubtful)
    return scatter(draft.type, len(draft), [(kept, draft.take(kept)), (redone, exact(source.take(redone)))])
