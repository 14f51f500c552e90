"""Making arrays, maps, structs and unions, and reading a union."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.compute.casts import parts_of
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import are_constant
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, structs_of
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.compute.functions.coercion import branch_type
from hive_kernel.compute.functions.collections.lists import group_equal_elements, interleaved
from hive_kernel.compute.functions.java_values import as_hash_maps
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import INT, STRING, TINYINT, VOID, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import CONSTANT_MAPS_KEEP_ORDER


def _shared_type(call: CallSite, positions: Sequence[int]) -> DataType:
    """If all are NULL, Hive's type is STRING."""
    shared: DataType = VOID
    for position in positions:
        if (wider := branch_type([shared, call.arguments[position].type], call.settings)) is None:
            raise call.wrong_type(position, f"of a type that goes with {shared}")
        shared = wider
    return STRING if shared == VOID else shared


def _as_parts(values: Sequence[Column], context: Context) -> Sequence[Column]:
    """Hive 2.3 copies a constant map that goes into another value to a HashMap, which has an order of its own."""
    if context.settings.has(CONSTANT_MAPS_KEEP_ORDER):
        return values
    return [as_hash_maps(value) if value.is_constant and isinstance(value.type, MapType) else value for value in values]


def _array(call: CallSite) -> Signature:
    element = _shared_type(call, range(len(call.arguments)))
    return Signature([element] * len(call.arguments), ArrayType(element))


@scalar("array", _array, example=("array(1, 2, NULL)", "[1,2,null]"))
def array(*values: Column, returns: DataType, length: int, context: Context) -> Column:
    """An array of the values, converted to one type."""
    if not values:
        return Column.constant(returns, [], length)
    return lists_of(returns, interleaved(_as_parts(values, context)), np.full(length, len(values), np.int32))


def _map(call: CallSite) -> Signature:
    count = len(call.arguments)
    if count % 2:
        raise call.wrong_count("Arguments must be in key/value pairs")
    for position in range(0, count, 2):
        if not call.arguments[position].type.is_primitive:
            raise call.wrong_type(position, "a primitive key")
    key, value = _shared_type(call, range(0, count, 2)), _shared_type(call, range(1, count, 2))
    return Signature([key, value] * (count // 2), MapType(key, value))


@scalar("map", _map, usage="map(key, value, ...)", example=("map('a', 1, 'b', 2)", '{"a":1,"b":2}'))
def map_(*pairs: Column, returns: MapType, length: int, context: Context) -> Column:
    """A map of the keys and values. A key that comes twice keeps its first place and its last value."""
    if not (pairs and length):
        return Column.constant(returns, [], length)
    keys, values, width = interleaved(pairs[::2]), interleaved(_as_parts(pairs[1::2], context)), len(pairs) // 2
    sizes = np.full(length, width)
    if not _are_distinct_constants(pairs[::2]):
        groups = group_equal_elements(keys, sizes)
        last, first = np.empty(groups.count, np.int64), np.sort(groups.first_rows())
        last[groups.codes] = np.arange(len(keys))
        keys, values = keys.take(first), values.take(last.take(groups.codes.take(first)))
        sizes = np.bincount(first // width, minlength=length)
    return lists_of(returns, structs_of(returns.entry, [keys, values]), sizes)


def _are_distinct_constants(keys: Sequence[Column]) -> bool:
    return len(keys) == 1 or len({key.value for key in keys if key.is_constant}) == len(keys)


def _struct(call: CallSite) -> Signature:
    names = tuple(f"col{number}" for number in range(1, len(call.arguments) + 1))
    return Signature(call.types, StructType(names, tuple(call.types)))


@scalar("struct", _struct, example=("struct(1, 'a')", '{"col1":1,"col2":"a"}'))
def struct(*values: Column, returns: DataType, length: int, context: Context) -> Column:
    """A struct of the values, whose fields are named col1, col2 and so on."""
    if not values:
        return Column.constant(returns, {}, length)
    return structs_of(returns, _as_parts(values, context) if are_constant(*values) else values)


def _named_struct(call: CallSite) -> Signature:
    if len(call.arguments) % 2:
        raise call.wrong_count("NAMED_STRUCT expects an even number of arguments.")
    names = []
    for position, name in list(enumerate(call.arguments))[::2]:
        if name.constant is None or name.constant.has_nulls or not name.type.is_primitive:
            raise call.wrong_type(position, "a constant name")
        names.append(str(name.constant.value).lower())
    if len(set(names)) < len(names):
        raise call.wrong_arguments(f"named_struct is given the name {max(names, key=names.count)} twice")
    return Signature(call.types, StructType(tuple(names), tuple(call.types[1::2])))


@scalar(
    "named_struct",
    _named_struct,
    usage="named_struct(name, value, ...)",
    example=("named_struct('id', 1, 'city', 'Oslo')", '{"id":1,"city":"Oslo"}'),
)
def named_struct(*pairs: Column, returns: DataType, length: int, context: Context) -> Column:
    """A struct with these field names and values."""
    return struct(*pairs[1::2], returns=returns, length=length, context=context)


def _create_union(call: CallSite) -> Signature:
    call.require_count(2, 129)
    if call.types[0] != INT:
        raise call.wrong_type(0, "an INT")
    return Signature(call.types, UnionType(tuple(call.types[1:])))


@scalar("create_union", _create_union, example=("create_union(1, 'a', 2.5)", "{1:2.5}"))
def create_union(tag: Column, *alternatives: Column, returns: DataType) -> Column:
    """A union that holds the alternative with this number, counted from 0."""
    tags, rows = tag.values(), np.arange(len(tag))
    if tag.has_nulls or not ((tags >= 0) & (tags < len(alternatives))).all():
        raise ExecutionError(f"The tag of this create_union must be from 0 to {len(alternatives) - 1}")
    fields = [
        values.take(Selection(np.where(tags == number, rows, -1), nullable=True))
        for number, values in enumerate(alternatives)
    ]
    return structs_of(returns, [Column.from_numpy(TINYINT, tags.astype(np.int8)), *fields])


def _extract_union(call: CallSite) -> Signature:
    if len(call.arguments) == 1 and (opened := _without_unions(call.types[0])) != call.types[0]:
        return Signature(call.types, opened)
    if len(call.arguments) == 2 and isinstance(union := call.types[0], UnionType):
        tag = call.arguments[1].constant
        if tag is not None and tag.type == INT and tag.value in range(len(union.alternatives)):
            return Signature(call.types, union.alternatives[tag.value])
    raise call.wrong_arguments("extract_union takes a value with a union in it, or a union and a constant tag")


@scalar("extract_union", _extract_union, example=("extract_union(create_union(1, 'a', 2)).tag_1", "2"))
def extract_union(value: Column, tag: Column | None = None, *, returns: DataType) -> Column:
    """One alternative of a union; with no tag, the value with each union as a struct of tag_0, tag_1, ..."""
    if tag is None:
        return _unions_as_structs(value, returns)
    return fields_of(value)[1 + tag.value] if len(value) else Column.of(returns, [])


def _without_unions(type_: DataType) -> DataType:
    parts = tuple(map(_without_unions, parts_of(type_)))
    if isinstance(type_, UnionType):
        return StructType(tuple(f"tag_{tag}" for tag in range(len(parts))), parts)
    if isinstance(type_, StructType):
        return StructType(type_.names, parts)
    return type(type_)(*parts) if isinstance(type_, ArrayType | MapType) else type_


def _unions_as_structs(column: Column, target: DataType) -> Column:
    if column.type == target:
        return column
    if isinstance(target, StructType):
        fields = fields_of(column)[-len(target.types) :]
        return structs_of(target, list(map(_unions_as_structs, fields, target.types)), column.valid())
    elements, sizes = elements_of(column)
    return lists_of(target, _unions_as_structs(elements, _without_unions(elements.type)), sizes, column.valid())
