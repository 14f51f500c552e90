"""Running Python on a column: once for each distinct row, or on a small sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.combining import concatenate, scatter
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.compute.columns.sizes import width_of
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.datatypes import BIGINT, DOUBLE, INT, DataType, DecimalType
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

# Running Python on a column as few times as will do, for what has no vector form.

_ROWS_BETWEEN_CHECKS = 500
_SAMPLE = 2**13


def per_distinct(compute: Callable[..., Column], columns: Sequence[Column]) -> Column:
    """`compute(*columns)`, run on the distinct rows alone."""
    if len(columns[0]) <= 1:
        return compute(*columns)
    groups = Groups.by([_told_apart(column) for column in columns])
    first = groups.first_rows()
    return compute(*(column.take(first) for column in columns)).take(groups.codes)


def _told_apart(column: Column) -> Column:
    """Fractions by their bits: 0.0 and -0.0 are one key to GROUP BY, yet print differently."""
    if not column.type.is_floating or column.is_constant:
        return column
    bits = BIGINT if column.type == DOUBLE else INT
    return Column(bits, column.array.view(bits.arrow))


def map_values(function: Callable[..., Any], returns: DataType, *columns: Column) -> Column:
    """`function` of each distinct row's Python values; NULL where any of them is."""

    def call(*distinct: Column) -> Column:
        lists = [column.to_list() for column in distinct]
        outcomes = (
            (None if None in row else function(*row) for row in zip(*lists, strict=True))
            if any(column.has_nulls for column in distinct)
            else map(function, *lists)
        )
        values: list[Any] = []
        for _ in range(0, len(lists[0]), _ROWS_BETWEEN_CHECKS):
            check_cancelled()
            values += islice(outcomes, _ROWS_BETWEEN_CHECKS)
        return Column.of(returns, values)

    return call(*columns) if mostly_distinct(columns) else per_distinct(call, columns)


def mostly_distinct(columns: Sequence[Column]) -> bool:
    """Whether so few of many rows repeat that finding them would cost more than it saves."""
    if (length := len(columns[0])) < 8 * _SAMPLE:
        return False
    rows = Selection(np.random.default_rng(0).choice(length, _SAMPLE, replace=False))
    repeats = _SAMPLE - Groups.by([column.take(rows) for column in columns]).count
    # If every value came twice, the sample would hold twice this many pairs.
    return repeats < _SAMPLE**2 / (4 * length)


# A few of a column's rows, so that a check for a notice costs the same on any table.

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


_BYTES_A_NUMBER = 24
_BYTES_A_BULKY_VALUE = 128
_COPIES_OF_TEXT = 2


def in_slices(
    compute: Callable[[Sequence[Column], int], Column], columns: Sequence[Column], length: int, returns: DataType
) -> Column:
    """`compute(columns, length)`, once the memory for it is free."""
    is_bulky = isinstance(returns, DecimalType) or any(
        width_of(type_.arrow) is None for type_ in (returns, *(column.type for column in columns))
    )
    # A constant is never laid out, unless as a part of each row's result.
    texts = (column for column in columns if column.type.is_text and (returns.is_text or not column.is_constant))
    text = sum(column.size_in_full() for column in texts)
    size = length * (_BYTES_A_BULKY_VALUE if is_bulky else _BYTES_A_NUMBER) + _COPIES_OF_TEXT * text
    if size <= tuning.max_bytes_per_call or not is_bulky:
        with reserve(size):
            return compute(columns, length)
    rows, portions = max(int(length * tuning.bytes_per_slice / size), 1), []
    for start in range(0, length, rows):
        check_cancelled()
        stop = min(start + rows, length)
        with reserve(tuning.max_bytes_per_call / 2):
            portions.append(compute([column.slice(start, stop) for column in columns], stop - start))
    return concatenate(portions)


def per_option(compute: Callable[..., Column], returns: DataType, text: Column, *settings: Column) -> Column:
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


def per_option_of_many(
    compute: Callable[..., Column], returns: DataType, columns: Sequence[Column], *settings: Column
) -> Column:
    """As `per_option`, for any number of columns: `compute(columns, length, *values)`."""

    def on(rows: Column, *values: Any) -> Column:
        own = columns if are_constant(*settings) else [column.take(rows.values()) for column in columns]
        return compute(own, len(rows), *values)

    return per_option(on, returns, Column.from_numpy(BIGINT, np.arange(len(settings[0]))), *settings)


def are_constant(*columns: Column) -> bool:
    return all(column.is_constant for column in columns)


def or_default(given: Column | None, type_: DataType, default: Any, beside: Column) -> Column:
    """An optional argument, or its default for each row."""
    return Column.constant(type_, default, len(beside)) if given is None else given
