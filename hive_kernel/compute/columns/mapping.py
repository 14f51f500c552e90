"""Limiting the cost of per-row work: running it on distinct values only, in slices, or on a sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.combining import concatenate, scatter
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.keys import Codes
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.compute.columns.sizes import width_of
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.datatypes import BIGINT, DATE, DOUBLE, INT, DataType, DecimalType
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

_ROWS_BETWEEN_CHECKS = 500
_REPEAT_SAMPLE_ROWS = 2**13
_MIN_ROWS_PER_DAY = 8

_NOTICE_SAMPLE_ROWS = 200

_BYTES_PER_NUMBER = 24
_BYTES_PER_BULKY_VALUE = 128
_COPIES_OF_TEXT = 2


def per_distinct(compute: Callable[..., Column], columns: Sequence[Column]) -> Column:
    """`compute(*columns)`, run on the distinct rows alone."""
    if len(columns[0]) <= 1:
        return compute(*columns)
    groups = Groups.by([_with_float_bits(column) for column in columns])
    first = groups.first_rows()
    return compute(*(column.take(first) for column in columns)).take(groups.codes)


def used_dictionary(column: Column) -> tuple[Column, Selection] | None:
    """The column's dictionary, less the entries that no row has. For many dates, the calendar serves as one."""
    if (dictionary := column.dictionary() or _calendar_of(column)) is None:
        return None
    entries, selection = dictionary
    codes = Codes(selection.rows, len(entries))
    used = codes.used()
    return dictionary if len(used) == len(entries) else (entries.take(used), Selection(codes.among(used).codes))


def _calendar_of(column: Column) -> tuple[Column, Selection] | None:
    if column.type != DATE:
        return None
    first, last = column.bounds()
    if _MIN_ROWS_PER_DAY * (last - first + 1) > len(column):
        return None
    rows = np.subtract(column.values(), first, dtype=np.intp)
    if (valid := column.valid()) is not None:
        rows[~valid] = -1
    days = Column.from_numpy(DATE, np.arange(first, last + 1, dtype=np.int32))
    return days.take(Selection(rows, nullable=valid is not None)).dictionary()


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
    if (length := len(columns[0])) < 8 * _REPEAT_SAMPLE_ROWS:
        return False
    rows = Selection(np.random.default_rng(0).choice(length, _REPEAT_SAMPLE_ROWS, replace=False))
    repeats = _REPEAT_SAMPLE_ROWS - Groups.by([column.take(rows) for column in columns]).count
    # If every value came twice, the sample would hold twice this many pairs.
    return repeats < _REPEAT_SAMPLE_ROWS**2 / (4 * length)


def in_slices(
    compute: Callable[[Sequence[Column], int], Column], columns: Sequence[Column], length: int, returns: DataType
) -> Column:
    """`compute(columns, length)` with its memory reserved; a slice at a time where temporaries would be large."""
    is_bulky = isinstance(returns, DecimalType) or any(
        width_of(type_.arrow) is None for type_ in (returns, *(column.type for column in columns))
    )
    # A constant is never materialized, except as a part of each row's result.
    texts = (column for column in columns if column.type.is_text and (returns.is_text or not column.is_constant))
    text = sum(column.size_in_full() for column in texts)
    size = length * (_BYTES_PER_BULKY_VALUE if is_bulky else _BYTES_PER_NUMBER) + _COPIES_OF_TEXT * text
    if size <= tuning.max_bytes_per_call or not is_bulky:
        with reserve(size):
            return compute(columns, length)
    rows, results = max(int(length * tuning.bytes_per_slice / size), 1), []
    for start in range(0, length, rows):
        check_cancelled()
        stop = min(start + rows, length)
        with reserve(tuning.max_bytes_per_call / 2):
            results.append(compute([column.slice(start, stop) for column in columns], stop - start))
    return concatenate(results)


def per_option(compute: Callable[..., Column], returns: DataType, text: Column, *options: Column) -> Column:
    """`compute(text, *values)` for each distinct row of `options`; NULL where an option is NULL.

    An option is an argument that seldom varies, such as a pattern, a unit or a zone. As in Hive, a bad option is no
    error where it applies only to NULLs.
    """

    def on(rows: Column, values: Sequence[Any]) -> Column:
        if None in values or (rows.has_nulls and not known(rows).any()):
            return Column.constant(returns, None, len(rows))
        return compute(rows, *values)

    if not len(text):
        return Column.of(returns, [])
    if are_constant(*options):
        return on(text, [option.value for option in options])
    groups = Groups.by(options)
    members = np.split(groups.order(), groups.sizes().cumsum()[:-1])
    distinct = zip(*(option.take(groups.first_rows()).to_list() for option in options), strict=True)
    parts = [(rows, on(text.take(rows), values)) for rows, values in zip(members, distinct, strict=True)]
    return scatter(returns, len(text), parts)


def per_option_of_many(
    compute: Callable[..., Column], returns: DataType, columns: Sequence[Column], *options: Column
) -> Column:
    """As `per_option`, for any number of columns: `compute(columns, length, *values)`."""

    def on(rows: Column, *values: Any) -> Column:
        own = columns if are_constant(*options) else [column.take(rows.values()) for column in columns]
        return compute(own, len(rows), *values)

    return per_option(on, returns, Column.from_numpy(BIGINT, np.arange(len(options[0]))), *options)


def are_constant(*columns: Column) -> bool:
    return all(column.is_constant for column in columns)


def or_default(given: Column | None, type_: DataType, default: Any, beside: Column) -> Column:
    """An optional argument, or its default for each row."""
    return Column.constant(type_, default, len(beside)) if given is None else given


def sample_rows(length: int) -> Indices:
    """A bounded number of evenly spread rows, so that a check for a notice costs the same on any table."""
    count = min(length, _NOTICE_SAMPLE_ROWS)
    return np.arange(count) * length // max(count, 1)


def sample_of(column: Column) -> Column:
    return column.take(sample_rows(len(column)))


def sample_texts(text: Column) -> list[str]:
    """The distinct strings of a sample, in order, without NULL and blanks."""
    return sorted(value for value in set(sample_of(text).to_list()) if value and not value.isspace())


def _with_float_bits(column: Column) -> Column:
    """Floats as their bits: 0.0 and -0.0 are one key to GROUP BY, but they print differently."""
    if not column.type.is_floating or column.is_constant:
        return column
    bits = BIGINT if column.type == DOUBLE else INT
    return Column(bits, column.array.view(bits.arrow))
