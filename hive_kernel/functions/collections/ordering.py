"""Sorting arrays, and their least and greatest elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.keys import Codes, combine, densify
from hive_kernel.columns.nested import fields_of, lists_of, owners
from hive_kernel.columns.sorting import SortColumn, order_of, sort_codes
from hive_kernel.datatypes import STRING, ArrayType, MapType, StructType, UnionType
from hive_kernel.errors import HiveError, did_you_mean
from hive_kernel.functions.collections.lists import Lists, array_at, or_null
from hive_kernel.functions.collections.looking import size
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature

_DIRECTIONS = ("asc", "desc")


def same_array(call: CallSite) -> Signature:
    call.require_count(1, 1)
    return Signature(call.types, array_at(call, 0))


def _sorted(array: Column, by: Callable[[Column], Sequence[Column]], descending: bool = False) -> Column:
    lists = Lists.of(array)
    elements = lists.elements()
    if len(elements):
        keys = sort_codes([SortColumn(key, descending) for key in by(elements)])
        elements = elements.take(order_of(combine([Codes(owners(lists.sizes), len(array)), keys], ordered=True)))
    return lists_of(array.type, elements, lists.sizes, lists.valid)


def _sort_array(call: CallSite) -> Signature:
    signature = same_array(call)
    if isinstance(array_at(call, 0).element, UnionType):
        raise call.wrong_type(0, "an array of anything but unions")
    return signature


@scalar("sort_array", _sort_array, example=("sort_array(array(3, NULL, 1))", "[null,1,3]"))
def sort_array(array: Column) -> Column:
    """The array in rising order, NULLs first."""
    return _sorted(array, _sort_keys)


def _sort_keys(elements: Column) -> list[Column]:
    """Maps compare by size, and then by their entries in the order of the keys."""
    if isinstance(elements.type, MapType):
        return [size(elements), _sorted(elements, fields_of)]
    return [elements]


def _sort_array_by(call: CallSite) -> Signature:
    call.require_count(2, None)
    array = array_at(call, 0)
    if not isinstance(array.element, StructType):
        raise call.wrong_type(0, "an array of structs")
    names = []
    for position, name in enumerate(call.arguments[1:], 1):
        if name.constant is None or name.constant.has_nulls or not name.type.is_text:
            raise call.wrong_type(position, "a constant string")
        names.append(name.constant.value)
    _sort_fields(array.element, names)
    return Signature([array, *(STRING for _ in names)], array)


def _sort_fields(struct: StructType, words: Sequence[str]) -> tuple[list[int], bool]:
    """The places of the named fields, and whether a last word asks for falling order."""
    names, known = [word.lower() for word in words], [name.lower() for name in struct.names]
    direction = names.pop() if len(names) > 1 and names[-1] in _DIRECTIONS else "asc"
    for name in names:
        if name not in known:
            raise HiveError(f"cannot find field {name} from {struct}", hint=did_you_mean(name, known))
    return [known.index(name) for name in names], direction == "desc"


@scalar(
    "sort_array_by",
    _sort_array_by,
    usage="sort_array_by(array, field..., ['ASC' | 'DESC'])",
    example=("sort_array_by(array(struct(1), struct(2)), 'col1', 'DESC')", '[{"col1":2},{"col1":1}]'),
)
def sort_array_by(array: Column, *words: Column) -> Column:
    """An array of structs in the order of the named fields."""
    if not len(array):
        return array
    assert isinstance(array.type, ArrayType) and isinstance(array.type.element, StructType)
    places, descending = _sort_fields(array.type.element, [word.value for word in words])
    return _sorted(array, lambda structs: [fields_of(structs)[place] for place in places], descending)


def _element(call: CallSite) -> Signature:
    call.require_count(1, 1)
    return Signature(call.types, array_at(call, 0).element)


def _extreme(array: Column, descending: bool) -> Column:
    lists = Lists.of(array)
    elements, filled = lists.elements(), np.flatnonzero(lists.sizes)
    rows = np.full(len(array), -1)
    if len(elements):
        codes = sort_codes([SortColumn(elements, descending, nulls_first=False)])
        bits = len(elements).bit_length()
        codes = densify(codes, ordered=True) if codes.span.bit_length() + bits > 63 else codes
        # With each element's number in the low bits, the least code brings its element along.
        packed = np.left_shift(codes.codes, bits, dtype=np.int64)
        packed |= np.arange(len(elements))
        starts = (lists.sizes.cumsum() - lists.sizes).take(filled)
        rows[filled] = np.minimum.reduceat(packed, starts) & ((1 << bits) - 1)
    return or_null(elements, rows)


@scalar("array_min", _element, example=("array_min(array(3, NULL, 1))", "1"))
def array_min(array: Column) -> Column:
    """The least element that is not NULL."""
    return _extreme(array, descending=False)


@scalar("array_max", _element, example=("array_max(array(3, NULL, 1))", "3"))
def array_max(array: Column) -> Column:
    """The greatest element that is not NULL."""
    return _extreme(array, descending=True)
