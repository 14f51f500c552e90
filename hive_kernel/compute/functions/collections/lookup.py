"""Looking into arrays and maps."""

from __future__ import annotations

import numpy as np

from hive_kernel.compute.columns.column import Column, Constant, valid_in_all
from hive_kernel.compute.columns.comparing import equal_but_for_nan
from hive_kernel.compute.columns.nested import fields_of, lists_of
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.functions.coercion import converts_implicitly, holds_map
from hive_kernel.compute.functions.collections.lists import (
    Lists,
    array_at,
    equal,
    first_true,
    or_null,
    repeat_per_element,
)
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.core.datatypes import BOOLEAN, INT, VOID, ArrayType, DataType, MapType
from hive_kernel.core.errors import HiveError


def _index(call: CallSite) -> Signature:
    call.require_count(2, 2)
    collection, key = call.types
    if isinstance(collection, ArrayType):
        if not converts_implicitly(key, INT):
            message = "Not proper type for index of ARRAY. Currently, only integer type is supported."
            raise HiveError(message, hint=f"This index is a {key}: write cast(... AS INT).")
        return Signature([collection, INT], collection.element)
    if not isinstance(collection, MapType):
        hint = "Write split(text, ',')[0] for a piece of a string, and value.name for a field of a struct."
        raise HiveError(f"[] not valid on non-collection types: {collection}", code=10033, hint=hint)
    if not converts_implicitly(key, collection.key):
        hint = f"The keys are {collection.key}, and this is {key}."
        raise HiveError("MAP key type does not match index expression type", code=10032, hint=hint)
    return Signature([collection, collection.key], collection.value)


@scalar("index", _index, usage="array[position] or map[key]", example=("array('a', 'b')[1]", "b"))
def index(collection: Column, key: Column) -> Column:
    """An array's element, counted from 0, or a map's value; NULL where there is none."""
    if isinstance(collection.type, MapType):
        return _value_for(collection, key)
    lists, positions = Lists.of(collection), key.values()
    is_there = (positions >= 0) & (positions < lists.sizes)
    if (known := key.valid()) is not None:
        is_there &= known
    if is_there.all():
        return lists.pool.take(lists.starts + positions)
    return or_null(lists.pool, np.where(is_there, lists.starts + positions, -1))


def _value_for(maps: Column, key: Column) -> Column:
    lists = Lists.of(maps)
    keys, values = fields_of(lists.elements())
    return or_null(values, first_true(equal_but_for_nan(keys, repeat_per_element(key, lists.sizes)), lists.sizes))


def _size(call: CallSite) -> Signature:
    call.require_count(1, 1)
    if not (isinstance(call.types[0], ArrayType | MapType) or call.types[0] == VOID):
        error = call.wrong_type(0, "an array or a map")
        error.hint = "length(text) counts characters." if call.types[0].is_text else None
        raise error
    return Signature(call.types, INT)


@scalar("size", _size, example=("size(array(1, 2, NULL))", "3"))
def size(collection: Column) -> Column:
    """The number of elements in an array or a map; -1 for NULL."""
    if collection.type == VOID:
        return Column.constant(INT, -1, len(collection))
    _, _, sizes, valid = Lists.of(collection)
    return Column.from_numpy(INT, sizes if valid is None else sizes - ~valid)


def _array_contains(call: CallSite) -> Signature:
    call.require_count(2, 2, 10014)
    if (element := array_at(call, 0).element) != call.types[1]:
        error = call.wrong_type(1, str(element))
        error.hint = f"Hive converts nothing here: write cast(... AS {str(element).upper()})."
        raise error
    if holds_map(element):
        raise call.wrong_arguments(f"array_contains cannot compare values of type {element}")
    return Signature(call.types, BOOLEAN)


@scalar("array_contains", _array_contains, example=("array_contains(array(1, 2), 2)", "true"))
def array_contains(array: Column, value: Column) -> Column:
    """Whether the array holds the value; false, not NULL, where either is NULL."""
    return Column.from_numpy(BOOLEAN, _positions(array, value) > 0)


def array_and_element(call: CallSite) -> list[DataType]:
    """The types of an array and a value that converts to one of its elements."""
    call.require_count(2, 2)
    array = array_at(call, 0)
    if not converts_implicitly(call.types[1], array.element):
        raise call.wrong_type(1, str(array.element))
    return [array, array.element]


@scalar(
    "array_position",
    lambda call: Signature(array_and_element(call), INT),
    example=("array_position(array('a', 'b'), 'b')", "2"),
)
def array_position(array: Column, value: Column) -> Column:
    """Where the value first stands in the array, counted from 1; 0 where it does not."""
    return Column.from_numpy(INT, _positions(array, value).astype(np.int32), valid_in_all(array, value))


def _positions(array: Column, value: Column) -> Indices:
    lists = Lists.of(array)
    if isinstance(array, Constant):  # element by element, so that the array is never repeated
        positions = np.zeros(len(array), np.int32)
        for place in reversed(range(len(lists.pool) if len(array) and not array.has_nulls else 0)):
            positions[equal(value, Constant(lists.pool.slice(place, place + 1), len(array)))] = place + 1
        return positions
    first = first_true(equal(lists.elements(), repeat_per_element(value, lists.sizes)), lists.sizes)
    return np.where(first < 0, 0, first + 1 - (lists.sizes.cumsum() - lists.sizes))


def _map_part(call: CallSite) -> Signature:
    call.require_count(1, 1)
    if not isinstance(map_ := call.types[0], MapType):
        raise call.wrong_type(0, "a map")
    return Signature([map_], ArrayType(map_.key if call.name == "map_keys" else map_.value))


@scalar("map_keys", _map_part, example=("map_keys(map('a', 1, 'b', 2))", '["a","b"]'))
def map_keys(map: Column, *, returns: DataType) -> Column:
    """The map's keys as an array, which is empty where the map is NULL."""
    lists = Lists.of(map)
    return lists_of(returns, fields_of(lists.elements())[0], lists.sizes)


@scalar("map_values", _map_part, example=("map_values(map('a', 1, 'b', 2))", "[1,2]"))
def map_values(map: Column, *, returns: DataType) -> Column:
    """The map's values as an array, which is empty where the map is NULL."""
    lists = Lists.of(map)
    return lists_of(returns, fields_of(lists.elements())[1], lists.sizes)
