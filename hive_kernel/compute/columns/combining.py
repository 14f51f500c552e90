"""Combining several columns into one: end to end, or row by row. Compact encodings are kept where possible."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Constant, Gathered, Numbers, has_numbers, known
from hive_kernel.compute.columns.scaled import Scaled, digits_of, is_scaled
from hive_kernel.compute.columns.selection import Indices, Mask, Selection, both
from hive_kernel.core.datatypes import VOID, DataType
from hive_kernel.core.memory import reserve


def concatenate(columns: Sequence[Column]) -> Column:
    """Columns of one type, end to end."""
    columns = [column for column in columns if len(column)] or columns[:1]
    first = columns[0]
    if len(columns) == 1:
        return first
    if isinstance(first, Constant) and all(isinstance(c, Constant) and c.single is first.single for c in columns):
        return Constant(first.single, sum(map(len, columns)))
    if any(isinstance(column, Scaled) for column in columns):
        digits = [fitted for column in columns if (fitted := digits_of(column)) is not None]
        if len(digits) == len(columns):
            return Scaled(first.type, concatenate(digits))
    if not (first.type.is_numeric or first.type.is_temporal) and (shared := _concatenate_as_dictionary(columns)):
        return shared
    if first.type.is_integral:
        values = [column.values() for column in columns]
        with reserve(sum(each.nbytes for each in values)):
            valid = np.concatenate(list(map(known, columns))) if any(each.has_nulls for each in columns) else None
            return Column.from_filled(first.type, np.concatenate(values), valid)
    return _concatenate_arrays(columns)


def scatter(type_: DataType, length: int, parts: Sequence[tuple[Indices, Column]]) -> Column:
    """A column with each part's values at that part's rows, and NULL at the other rows."""
    if not parts:
        return Column.constant(type_, None, length)
    sources, filled = np.full(length, -1), 0
    for rows, values in parts:
        sources[rows] = filled if values.is_constant else np.arange(filled, filled + len(rows))
        filled += 1 if values.is_constant else len(rows)
    values = concatenate([part.single if isinstance(part, Constant) else part for _, part in parts])
    return values.take(Selection(sources, nullable=sum(len(rows) for rows, _ in parts) < length))


def pick(condition: Column, then: Column, otherwise: Column) -> Column:
    """For each row, the value of one of two columns; NULL where the condition is."""
    if then.type == VOID:
        return then
    if is_scaled(then.type) and (first := digits_of(then)) and (second := digits_of(otherwise)):
        return Scaled(then.type, pick(condition, first, second))
    if not has_numbers(then.type):
        return Column(then.type, pc.if_else(condition.array, then.datum, otherwise.datum))
    is_true = condition.values()
    values = _blend(is_true, then.values(), otherwise.values())
    valid = _blend(is_true, known(then), known(otherwise)) if then.has_nulls or otherwise.has_nulls else None
    if condition.has_nulls:
        return Column.from_numpy(then.type, values, both(valid, condition.valid()))
    return Column.from_filled(then.type, values, valid)


def _blend(is_true: Mask, then: Numbers, otherwise: Numbers) -> Numbers:
    """`np.where` with no branch to mispredict, which is several times as fast where the condition varies."""
    first, second = then.view(f"u{then.itemsize}"), otherwise.view(f"u{then.itemsize}")
    blended: Numbers = first ^ second
    blended *= is_true
    blended ^= second
    return blended.view(then.dtype)


def patch_rows(approximate: Column, inexact: Mask, exact: Callable[[Column], Column], source: Column) -> Column:
    """Corrects a fast path's result: the `inexact` rows are computed again, by `exact` from `source`."""
    if not inexact.any():
        return approximate
    if inexact.all():
        return exact(source)
    kept, redone = np.flatnonzero(~inexact), np.flatnonzero(inexact)
    return scatter(
        approximate.type, len(approximate), [(kept, approximate.take(kept)), (redone, exact(source.take(redone)))]
    )


def _concatenate_arrays(columns: Sequence[Column]) -> Column:
    arrays = [column.array for column in columns]
    with reserve(sum(column.size_in_full() for column in columns)):
        return Column(columns[0].type, pa.concat_arrays(arrays))


def _concatenate_as_dictionary(columns: Sequence[Column]) -> Column | None:
    """The columns as row numbers into their joined bases, where that copies fewer values."""
    origins = [_origin(column) for column in columns]
    bases = list({id(base): base for base, _ in origins}.values())
    length = sum(map(len, columns))
    if len(bases) > 1 and 2 * sum(map(len, bases)) > length:
        return None
    starts = dict(zip(map(id, bases), np.cumsum([0, *map(len, bases)]), strict=False))
    rows, filled = np.empty(length, np.int64), 0
    with reserve(rows.nbytes):
        for (base, selection), column in zip(origins, columns, strict=True):
            own = np.arange(len(column)) if selection is None else selection.rows
            shifted = np.add(own, starts[id(base)], out=rows[filled : (filled := filled + len(column))])
            if selection and selection.nullable:
                shifted[own < 0] = -1
    nullable = any(selection and selection.nullable for _, selection in origins)
    joined = bases[0] if len(bases) == 1 else _concatenate_arrays(bases)
    return joined.take(Selection(rows, nullable=nullable))


def _origin(column: Column) -> tuple[Column, Selection | None]:
    if isinstance(column, Constant):
        return column.single, Selection(np.zeros(len(column), np.int8))
    return column.origin() if isinstance(column, Gathered) else (column, None)
