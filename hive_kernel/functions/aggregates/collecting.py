"""The aggregates that gather a group's values into an array or a map."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column, valid_in_all
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.mapping import mostly_distinct
from hive_kernel.columns.nested import elements_of, lists_of, structs_of
from hive_kernel.columns.sorting import SortColumn
from hive_kernel.context import Context
from hive_kernel.datatypes import DOUBLE, INT, ArrayType, MapType, UnionType
from hive_kernel.functions.aggregates.arguments import number, require_count, whole_constant, wrong_type
from hive_kernel.functions.aggregates.reductions import extremes
from hive_kernel.functions.aggregates.rows import first_occurrences, kept, leading_rows, sorted_in_groups
from hive_kernel.functions.kinds import Kernel, Steps
from hive_kernel.functions.registry import aggregate
from hive_kernel.functions.signatures import CallSite, Signature

_KEYS_KEPT = 20
_SAMPLED = 32
_VALUES = "FROM (SELECT explode(array('b', NULL, 'a', 'b')) AS x) t"


def _typing(call: CallSite) -> Signature:
    require_count(call, 1)
    if isinstance(call.types[0], UnionType):
        raise wrong_type(call, 0, "primitive, struct, list or map type")
    return Signature(call.types, ArrayType(call.types[0]))


@aggregate("collect_list", _typing, example=(f"SELECT collect_list(x) {_VALUES}", '["b","a","b"]'))
def collect_list(groups: Groups, value: Column) -> Column:
    """An array of the values that are not NULL, in the order that the rows arrive."""
    groups, (value,) = kept(value.valid(), groups, value)
    elements = value if groups.count == 1 else value.take(groups.order())
    return lists_of(ArrayType(value.type), elements, groups.sizes())


def _partial_set(groups: Groups, value: Column) -> Sequence[Column]:
    return [collect_list(groups, value)] if mostly_distinct([value]) else _sets(groups, value)


def _sets(groups: Groups, value: Column) -> Sequence[Column]:
    groups, (value,) = kept(first_occurrences(groups, [value]), groups, value)
    return [collect_list(groups, value)]


def _merge_sets(groups: Groups, sets: Column) -> Sequence[Column]:
    elements, sizes = elements_of(sets)
    return _sets(Groups(np.repeat(groups.codes, sizes), groups.count), elements)


_SET = Steps(Kernel(_partial_set), Kernel(_merge_sets), Kernel(lambda sets: sets))


@aggregate("collect_set", _typing, steps=_SET, example=(f"SELECT collect_set(x) {_VALUES}", '["b","a"]'))
def collect_set(groups: Groups, value: Column) -> Column:
    """An array of the distinct values that are not NULL, in the order that they first arrive."""
    return _sets(groups, value)[0]


def _collect_max_typing(call: CallSite) -> Signature:
    require_count(call, 2, 3)
    key = call.types[0]
    if not key.is_primitive:
        raise wrong_type(call, 0, "primitive type")
    number(call, 1)
    if len(call.arguments) == 3:
        whole_constant(call, 2, least=1)
    return Signature([key, DOUBLE, INT][: len(call.arguments)], MapType(key, DOUBLE))


@aggregate(
    "collect_max",
    _collect_max_typing,
    listed=False,
    example=(
        "SELECT collect_max(k, v, 2) FROM (SELECT stack(3, 'a', 1, 'b', 7, 'c', 4) AS (k, v)) t",
        '{"b":7.0,"c":4.0}',
    ),
)
def collect_max(
    groups: Groups, key: Column, value: Column, count: Column | None = None, *, returns: MapType, context: Context
) -> Column:
    """A map of the `count` keys (20 if not given) that have the greatest values, greatest first.

    A key that comes more than once keeps its greatest value. Hive itself does not have this function.
    """
    context.notify("Hive 2.3 has no collect_max: on a cluster it comes from the Brickhouse library.")
    groups, (key, value) = kept(valid_in_all(key, value), groups, key, value)
    most = _KEYS_KEPT if count is None or not len(count) else count.value
    groups, entries = _greatest(groups, key, value, most)
    return lists_of(returns, structs_of(returns.entry, entries), groups.sizes())


def _greatest(groups: Groups, key: Column, value: Column, most: int) -> tuple[Groups, Sequence[Column]]:
    if len(key) > _SAMPLED * most * groups.count > 0:
        # Nothing can win that is below all of a sample's winners.
        sample, (keys, values) = kept(np.arange(0, len(key), _SAMPLED), groups, key, value)
        winners, (_, values) = _greatest(sample, keys, values, most)
        least = np.where(winners.sizes() < most, -np.inf, extremes(winners, np.minimum, values.values(), np.inf))
        groups, (key, value) = kept(~(value.values() < least.take(groups.codes)), groups, key, value)
    order = sorted_in_groups(groups, [SortColumn(value, descending=True), SortColumn(key)])
    groups, (key, value) = kept(order, groups, key, value)
    groups, (key, value) = kept(first_occurrences(groups, [key]), groups, key, value)
    return kept(leading_rows(groups, most), groups, key, value)
