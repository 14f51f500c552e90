"""Masks of rows, where None stands for every row."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import scatter
from hive_kernel.compute.columns.scaled import Scaled, digits_of, is_scaled
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.core.datatypes import VOID


def both(first: Mask | None, second: Mask | None) -> Mask | None:
    if first is None or second is None:
        return second if first is None else first
    return first & second


def known(column: Column) -> Mask:
    """The rows that are not NULL, as a mask even where that is all of them."""
    return np.ones(len(column), np.bool_) if (valid := column.valid()) is None else valid


def pick(condition: Column, then: Column, otherwise: Column) -> Column:
    """For each row, the value of one of two columns; NULL where the condition is."""
    if then.type == VOID:
        return then
    if is_scaled(then.type) and (first := digits_of(then)) and (second := digits_of(otherwise)):
        return Scaled(then.type, pick(condition, first, second))
    return Column(then.type, pc.if_else(condition.array, then.datum, otherwise.datum))


def mend(draft: Column, doubtful: Mask, exact: Callable[[Column], Column], source: Column) -> Column:
    """A quick method's `draft`, with what `exact` makes of `source` at the rows where it may be wrong."""
    if not doubtful.any():
        return draft
    if doubtful.all():
        return exact(source)
    kept, redone = np.flatnonzero(~doubtful), np.flatnonzero(doubtful)
    return scatter(draft.type, len(draft), [(kept, draft.take(kept)), (redone, exact(source.take(redone)))])
