"""min and max."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.notices import check_extreme_of_groups
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.comparing import UNEQUAL, compare
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.keys import as_integers, densify, encode_column
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, structs_of
from hive_kernel.compute.columns.scaled import Scaled, is_scaled
from hive_kernel.compute.columns.selection import Indices, Mask, Selection, both
from hive_kernel.compute.columns.text_keys import leading_bits
from hive_kernel.compute.functions.aggregates.reductions import (
    ArgumentError,
    RowSets,
    counts,
    extremes,
    keep_rows,
    require_count,
    where_any,
)
from hive_kernel.compute.functions.coercion import holds_map
from hive_kernel.compute.functions.registry import Kernel, Steps, aggregate
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, VOID, ArrayType, StructType
from hive_kernel.core.tuning import tuning


def _comparable(call: CallSite) -> Signature:
    require_count(call, 1)
    if holds_map(call.types[0]):
        raise ArgumentError("Cannot support comparison of map<> type or complex type containing map<>.")
    return Signature(call.types, call.types[0])


def _checked_extreme(sets: RowSets, value: Column, context: Context, *, greatest: bool) -> Column:
    if value.type.is_text:
        groups = sets if isinstance(sets, Groups) else sets.window.partitions.groups
        check_extreme_of_groups(groups, value, context, greatest=greatest)
    return _extreme(sets, value, greatest=greatest)


def _extreme(sets: RowSets, value: Column, *, greatest: bool) -> Column:
    is_bytes = value.type.is_text or value.type == BINARY
    numbers = value if value.type.is_floating else as_integers(value)
    # Arrow compares strings and long decimals itself, which is far faster than ranking them.
    is_for_arrow = numbers is None and value.type.is_primitive and value.type != VOID and not value.dictionary()
    if is_for_arrow and isinstance(sets, Groups) and sets.count == 1:
        return Column(value.type, pa.repeat((pc.max if greatest else pc.min)(value.array), 1))
    valid = value.valid()

    def best_of(numbers: Numbers) -> Numbers:
        pick: np.ufunc
        if numbers.dtype.kind == "f":  # Java puts NaN above every number.
            pick, worst = (np.maximum, -np.inf) if greatest else (np.fmin, np.nan)
        else:
            limits = np.iinfo(numbers.dtype)
            pick, worst = (np.maximum, limits.min) if greatest else (np.minimum, limits.max)
        return extremes(sets, pick, numbers if valid is None else np.where(valid, numbers, worst), worst)

    filled = where_any(counts(sets, valid))
    if value.type == BOOLEAN:
        return Column.from_numpy(BOOLEAN, best_of(value.values().view(np.int8)) > 0, filled)
    if numbers is not None:
        best = Column.from_numpy(numbers.type, best_of(numbers.values()), filled)
        return Scaled(value.type, best) if is_scaled(value.type) else best
    if isinstance(sets, Groups):
        # Ranking is slow, so it is kept for the values that start as the best one does.
        if is_bytes and len(value) > tuning.min_rows_per_group_to_prefilter * sets.count:
            prefixes = _prefixes(value)
            valid = both(valid, prefixes == best_of(prefixes).take(sets.codes))
        elif isinstance(value.type, StructType) and value.type.types[0].is_primitive:
            valid = both(valid, _has_best_first_field(sets, fields_of(value)[0], greatest=greatest))
        sets, (value,) = keep_rows(valid, sets, value)
        valid = None
    if not len(value):
        return Column.constant(value.type, None, sets.count)
    ranks = encode_column(value if greatest else _with_nulls_last(value), ordered=True)
    rows: Indices
    if isinstance(sets, Groups):
        winners = np.flatnonzero(ranks.codes == best_of(ranks.codes).take(sets.codes))
        rows = winners.take(sets.where(winners).first_rows())
    else:
        dense = Groups(*densify(ranks, ordered=True))
        rows = dense.first_rows().take(best_of(dense.codes), mode="clip")
    return value.take(rows if filled is None else Selection(np.where(filled, rows, -1), nullable=True))


def _has_best_first_field(groups: Groups, leader: Column, *, greatest: bool) -> Mask:
    """The structs whose first field does not rule them out."""
    return ~compare(UNEQUAL, leader, _extreme(groups, leader, greatest=greatest).take(groups.codes)).values()


def _prefixes(text: Column) -> Numbers:
    if dictionary := text.dictionary():
        return _prefixes(dictionary[0]).take(dictionary[1].rows)
    return leading_bits(text.array)


def _with_nulls_last(value: Column) -> Column:
    """A column that sorts as this one does for `min`, to which a NULL inside a value is the greatest."""
    if value.type.is_primitive:
        return value

    def flagged(part: Column) -> list[Column]:
        return [Column(BOOLEAN, part.array.is_null()), _with_nulls_last(part)]

    def together(fields: list[Column]) -> Column:
        names = tuple(map(str, range(len(fields))))
        return structs_of(StructType(names, tuple(field.type for field in fields)), fields)

    if isinstance(value.type, ArrayType):
        elements, sizes = elements_of(value)
        elements = together(flagged(elements))
        return lists_of(ArrayType(elements.type), elements, sizes, value.valid())
    fields = [column for field in fields_of(value) for column in flagged(field)]
    return together([Column(BOOLEAN, value.array.is_null()), *fields])


def _steps(*, greatest: bool) -> Steps:
    """The best of each batch, and then the best of those."""

    def best(groups: Groups, value: Column, *, context: Context) -> list[Column]:
        return [_checked_extreme(groups, value, context, greatest=greatest)]

    return Steps(Kernel(best), Kernel(best), Kernel(lambda value: value))


@aggregate(
    "min",
    _comparable,
    steps=_steps(greatest=False),
    slides=True,
    example=("SELECT min(x) FROM (SELECT explode(array('9', NULL, '10')) AS x) t", "10"),
)
def least(sets: RowSets, value: Column, *, context: Context) -> Column:
    """The least value that is not NULL. Strings compare by their bytes, and structs field by field."""
    return _checked_extreme(sets, value, context, greatest=False)


@aggregate(
    "max",
    _comparable,
    steps=_steps(greatest=True),
    slides=True,
    example=("SELECT max(x) FROM (SELECT explode(array(9, NULL, 10)) AS x) t", "10"),
)
def greatest(sets: RowSets, value: Column, *, context: Context) -> Column:
    """The greatest value that is not NULL. Strings compare by their bytes, and structs field by field."""
    return _checked_extreme(sets, value, context, greatest=True)
