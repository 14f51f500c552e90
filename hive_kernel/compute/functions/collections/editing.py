"""Sorting arrays, and making one array from others."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, valid_in_all
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.keys import Codes, combine, densify
from hive_kernel.compute.columns.nested import fields_of, lists_of, owners, runs
from hive_kernel.compute.columns.selection import Mask, both
from hive_kernel.compute.columns.sorting import SortColumn, order_of, sort_codes
from hive_kernel.compute.functions.availability import takes_other_functions
from hive_kernel.compute.functions.coercion import common_type
from hive_kernel.compute.functions.collections.lists import (
    Lists,
    array_at,
    equal,
    group_equal_elements,
    or_null,
    repeat_per_element,
)
from hive_kernel.compute.functions.collections.lookup import array_and_element, size
from hive_kernel.compute.functions.java_values import to_strings
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import INTEGER, PRIMITIVE, CallSite, Signature
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING, TIMESTAMP, VOID, ArrayType, MapType, StructType, UnionType
from hive_kernel.core.errors import HiveError, UnsupportedError, did_you_mean

_DIRECTIONS = ("asc", "desc")


def _same_array(call: CallSite) -> Signature:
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
    signature = _same_array(call)
    if isinstance(array_at(call, 0).element, UnionType):
        raise call.wrong_type(0, "an array of anything but unions")
    return signature


@scalar("sort_array", _sort_array, example=("sort_array(array(3, NULL, 1))", "[null,1,3]"))
def sort_array(array: Column) -> Column:
    """The array in ascending order, NULLs first."""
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
    """The places of the named fields, and whether a last word asks for descending order."""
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


# Hive 4's functions that make one array from others.


def _alike(lists: Lists) -> tuple[Groups, Mask]:
    """A group for each distinct element of each row, and which elements are the first of theirs."""
    groups = group_equal_elements(lists.elements(), lists.sizes)
    is_first = np.zeros(len(groups.codes), np.bool_)
    is_first[groups.first_rows()] = True
    return groups, is_first


@scalar("array_distinct", _same_array, example=("array_distinct(array(2, 1, 2))", "[2,1]"))
def array_distinct(array: Column) -> Column:
    """The array with only the first of each element."""
    lists = Lists.of(array)
    return lists.keeping(array.type, _alike(lists)[1])


def _two_arrays(call: CallSite) -> Signature:
    call.require_count(2, 2)
    first, second = array_at(call, 0), array_at(call, 1)
    is_alike = first == second or VOID in (first.element, second.element) or takes_other_functions(call.settings)
    if not is_alike or (element := common_type([first.element, second.element])) is None:
        raise call.wrong_type(1, str(first))
    return Signature([ArrayType(element)] * 2, ArrayType(element))


def _end_to_end(left: Column, right: Column) -> tuple[Lists, Mask]:
    """Each row's two arrays as one, and which elements came from the second."""
    first, second, valid = Lists.of(left), Lists.of(right), valid_in_all(left, right)
    sizes = np.stack([first.sizes, second.sizes], axis=1)
    sizes = sizes if valid is None else sizes * valid[:, None]
    starts = np.stack([first.starts, second.starts + np.int64(len(first.pool))], axis=1)
    elements = Lists(concatenate([first.pool, second.pool]), starts.ravel(), sizes.ravel(), None).elements()
    totals = sizes[:, 0] + sizes[:, 1]
    is_second = np.tile([False, True], len(left)).repeat(sizes.ravel())
    return Lists(elements, totals.cumsum() - totals, totals, valid), is_second


def _by_presence(left: Column, right: Column, in_right: bool) -> Column:
    lists, is_second = _end_to_end(left, right)
    groups, is_first = _alike(lists)
    is_shared = (groups.where(is_second).sizes() > 0).take(groups.codes)
    return lists.keeping(left.type, is_first & ~is_second & (is_shared == in_right))


@scalar("array_union", _two_arrays, example=("array_union(array(1, 2), array(2, 3))", "[1,2,3]"))
def array_union(left: Column, right: Column) -> Column:
    """The elements that are in either array, each once."""
    lists, _ = _end_to_end(left, right)
    return lists.keeping(left.type, _alike(lists)[1])


@scalar("array_intersect", _two_arrays, example=("array_intersect(array(1, 2), array(2, 3))", "[2]"))
def array_intersect(left: Column, right: Column) -> Column:
    """The elements that are in both arrays, each once."""
    return _by_presence(left, right, in_right=True)


@scalar("array_except", _two_arrays, example=("array_except(array(1, 2), array(2, 3))", "[1]"))
def array_except(left: Column, right: Column) -> Column:
    """The elements of the first array that are not in the second, each once."""
    return _by_presence(left, right, in_right=False)


def _with_element(call: CallSite) -> Signature:
    array, element = array_and_element(call)
    if call.types[1] != element and not takes_other_functions(call.settings):
        error = call.wrong_type(1, str(element))
        error.hint = f"Convert it with CAST(... AS {str(element).upper()})." if element.is_primitive else None
        raise error
    return Signature([array, element], call.types[0])


@scalar("array_remove", _with_element, example=("array_remove(array(1, 2, 1), 1)", "[2]"))
def array_remove(array: Column, value: Column) -> Column:
    """The array without the elements that equal the value."""
    lists = _unless_null(array, value)
    return lists.keeping(array.type, ~equal(lists.elements(), repeat_per_element(value, lists.sizes)))


@scalar("array_append", _with_element, example=("array_append(array(1, 2), 3)", "[1,2,3]"))
def array_append(array: Column, value: Column) -> Column:
    """The array with the value at its end."""
    lists, _ = _end_to_end(array, lists_of(array.type, value, np.ones(len(value), np.int32)))
    return lists_of(array.type, lists.pool, lists.sizes, lists.valid)


@scalar("array_compact", _same_array, example=("array_compact(array(1, NULL, 2))", "[1,2]"))
def array_compact(array: Column) -> Column:
    """The array without its NULLs."""
    lists = Lists.of(array)
    known = lists.elements().valid()
    return array if known is None else lists.keeping(array.type, known)


def _array_slice(call: CallSite) -> Signature:
    call.require_count(3, 3)
    array = array_at(call, 0)
    return Signature([array, *(INTEGER.or_null().type_at(call, position) for position in (1, 2))], array)


@scalar("array_slice", _array_slice, example=("array_slice(array(1, 2, 3, 4), 2, 2)", "[3,4]"))
def array_slice(array: Column, start: Column, length: Column) -> Column:
    """`length` elements from `start`, counted from 0; none where the array does not hold them all."""
    lists = _unless_null(array, start, length)
    first, count = start.values().astype(np.int64), length.values()
    sizes = count * ((first >= 0) & (count >= 0) & (first + count <= lists.sizes))
    return lists_of(array.type, lists.pool.take(runs(lists.starts + first, sizes)), sizes, lists.valid)


def _array_join(call: CallSite) -> Signature:
    call.require_count(2, 3)
    if not (array := array_at(call, 0)).element.is_primitive:
        raise UnsupportedError("array_join of arrays, maps or structs")
    texts = (PRIMITIVE.type_at(call, position) for position in range(1, len(call.arguments)))
    return Signature([array, *texts], STRING)


@scalar("array_join", _array_join, example=("array_join(array(1, NULL, 3), '-', '?')", "1-?-3"))
def array_join(array: Column, separator: Column, for_null: Column | None = None, *, context: Context) -> Column:
    """The elements as one string. NULLs are left out, unless `for_null` stands in for them.

    An empty array gives NULL, as in Hive 4. The default 2.3 gives the empty string.
    """
    lists = Lists.of(array)
    valid = lists.valid if takes_other_functions(context.settings) else both(lists.valid, lists.sizes > 0)
    strings = _joinable(lists.elements())
    if for_null is not None:
        strings = Column(STRING, pc.coalesce(strings.array, repeat_per_element(_joinable(for_null), lists.sizes).datum))
    array = lists_of(ArrayType(STRING), strings, lists.sizes, valid)
    texts = array_compact(array).array.cast(pa.large_list(STRING.arrow))
    return Column(STRING, pc.binary_join(texts, _joinable(separator).datum))


def _joinable(values: Column) -> Column:
    """Hive 4 writes a TIMESTAMP as it prints, without the ".0" of Java's."""
    return printed(values) if values.type == TIMESTAMP else to_strings(values)


def _unless_null(array: Column, *others: Column) -> Lists:
    """The array's lists, NULL also where another argument is."""
    lists = Lists.of(array)
    if (valid := both(lists.valid, valid_in_all(*others))) is None:
        return lists
    return lists._replace(sizes=lists.sizes * valid, valid=valid)
