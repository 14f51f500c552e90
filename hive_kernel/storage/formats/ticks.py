"""Timestamps as the counts since 1970 that binary formats hold."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.decimals import Exact, Rounding
from hive_kernel.core.datatypes import TIMESTAMP


def timestamps_of(ticks: Column, scale: int, nanoseconds: Column | None = None) -> Column:
    """From counts of 10**-scale seconds since 1970, and nanoseconds to add to them."""
    counts = Exact.of(ticks)
    seconds = Exact(counts.digits, scale, counts.bound, counts.valid)
    if nanoseconds is not None:
        seconds += Exact(nanoseconds.values(), 9, max(map(abs, nanoseconds.bounds())))
    return seconds.to_column(TIMESTAMP, len(ticks))


def ticks_of(timestamps: Column, scale: int) -> pa.Array:
    """Whole counts of 10**-scale seconds since 1970."""
    ticks = Exact.of(Column(TIMESTAMP, timestamps.array)).rescaled(scale, Rounding.FLOOR)
    return pa.array(ticks.digits.astype(np.int64), mask=None if ticks.valid is None else ~ticks.valid)
