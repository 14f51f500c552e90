"""A few of a column's rows, so that a check for a notice costs the same on any table."""

from __future__ import annotations

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices

_SAMPLE_ROWS = 200


def sample_rows(length: int) -> Indices:
    """Row numbers that are spread evenly from the first row to the end."""
    count = min(length, _SAMPLE_ROWS)
    return np.arange(count) * length // max(count, 1)


def sample_of(column: Column) -> Column:
    return column.take(sample_rows(len(column)))


def sample_texts(text: Column) -> list[str]:
    """The distinct strings of a sample, in order, without NULL and blanks."""
    return sorted(value for value in set(sample_of(text).to_list()) if value and not value.isspace())
