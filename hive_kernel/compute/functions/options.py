"""Arguments that seldom vary from row to row, such as a pattern, a unit or a zone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.combining import scatter
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.datatypes import BIGINT, DataType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import require_free


def per_setting(compute: Callable[..., Column], returns: DataType, text: Column, *settings: Column) -> Column:
    """`compute(text, *values)` for each distinct row of `settings`, which seldom vary; NULL where one is.

    As in Hive, a bad setting is no error where it has only NULLs to work on.
    """

    def on(rows: Column, values: Sequence[Any]) -> Column:
        if None in values or (rows.has_nulls and not known(rows).any()):
            return Column.constant(returns, None, len(rows))
        return compute(rows, *values)

    if not len(text):
        return Column.of(returns, [])
    if are_constant(*settings):
        return on(text, [setting.value for setting in settings])
    groups = Groups.by(settings)
    members = np.split(groups.order(), groups.sizes().cumsum()[:-1])
    distinct = zip(*(setting.take(groups.first_rows()).to_list() for setting in settings), strict=True)
    pieces = [(rows, on(text.take(rows), values)) for rows, values in zip(members, distinct, strict=True)]
    return scatter(returns, len(text), pieces)


def per_setting_of_many(
    compute: Callable[..., Column], returns: DataType, columns: Sequence[Column], *settings: Column
) -> Column:
    """As `per_setting`, for any number of columns: `compute(columns, length, *values)`."""

    def on(rows: Column, *values: Any) -> Column:
        own = columns if are_constant(*settings) else [column.take(rows.values()) for column in columns]
        return compute(own, len(rows), *values)

    return per_setting(on, returns, Column.from_numpy(BIGINT, np.arange(len(settings[0]))), *settings)


def are_constant(*columns: Column) -> bool:
    return all(column.is_constant for column in columns)


def or_default(given: Column | None, type_: DataType, default: Any, beside: Column) -> Column:
    """An optional argument, or its default for each row."""
    return Column.constant(type_, default, len(beside)) if given is None else given


# The most text that one call may build.

# What one call may build from one chunk of rows.
MOST_BYTES = 1 << 30
_COPIES_WHILE_BUILT = 2


def require_room_for_text(size: float) -> None:
    """Refuse to build `size` bytes of text where that could exhaust the memory."""
    if size > MOST_BYTES:
        raise ExecutionError(
            f"This would make {size / 2**30:,.1f} GiB of text; the limit is {MOST_BYTES >> 30} GiB",
            hint="Check the length or count that it is given.",
        )
    require_free(_COPIES_WHILE_BUILT * size)
