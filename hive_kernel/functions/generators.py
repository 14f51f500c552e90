"""Table functions, which turn each row into any number of rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import fields_of, owners, runs
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BIGINT, INT, VOID, ArrayType, DataType, MapType, StructType
from hive_kernel.errors import ExecutionError, HiveError
from hive_kernel.functions.collections.lists import Lists, interleaved
from hive_kernel.functions.kinds import Generated, MakeRoom
from hive_kernel.functions.registry import table
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.wording import counted


class ArgumentError(HiveError):
    """Arguments that a table function refuses, for which Hive has no error code."""

    kind = "UDFArgumentException"


def _sources(counts: Indices, make_room: MakeRoom) -> Indices:
    """The input row of each output row, once it is certain that so many fit."""
    make_room(counts.sum(dtype=np.float64))
    return owners(counts)


def _numbered(types: Sequence[DataType]) -> StructType:
    return StructType(tuple(f"col{number}" for number in range(len(types))), tuple(types))


def _only_argument(call: CallSite) -> DataType:
    if len(call.arguments) != 1:
        raise ArgumentError(f"{call.name}() takes only one argument")
    return call.types[0]


def _refusal(call: CallSite, wanted: str) -> HiveError:
    hint = f"Cut the text up first: {call.name}(split(..., ','))." if call.types[0].is_text else None
    return ArgumentError(f"{call.name}() takes {wanted} as a parameter", hint=hint)


def _explode(call: CallSite) -> Signature:
    collection = _only_argument(call)
    if isinstance(collection, ArrayType):
        return Signature([collection], StructType(("col",), (collection.element,)))
    if isinstance(collection, MapType):
        return Signature([collection], collection.entry)
    raise _refusal(call, "an array or a map")


@table("explode", _explode, example=("SELECT explode(array('a', 'b'))", "a\nb"))
def explode(collection: Column, *, make_room: MakeRoom) -> Generated:
    """A row for each element of an array, or for each key and value of a map."""
    lists = Lists.of(collection)
    sources, elements = _sources(lists.sizes, make_room), lists.elements()
    return Generated(sources, fields_of(elements) if isinstance(collection.type, MapType) else [elements])


def _posexplode(call: CallSite) -> Signature:
    if not isinstance(array := _only_argument(call), ArrayType):
        raise _refusal(call, "an array")
    return Signature([array], StructType(("pos", "val"), (INT, array.element)))


@table("posexplode", _posexplode, example=("SELECT posexplode(array('a', 'b'))", "0\ta\n1\tb"))
def posexplode(array: Column, *, make_room: MakeRoom) -> Generated:
    """A row for each element of an array, with its position counted from 0."""
    lists = Lists.of(array)
    sources = _sources(lists.sizes, make_room)
    return Generated(sources, [Column.from_numpy(INT, runs(0, lists.sizes).astype(np.int32)), lists.elements()])


def _inline(call: CallSite) -> Signature:
    array = _only_argument(call)
    if not (isinstance(array, ArrayType) and isinstance(array.element, StructType)):
        raise _refusal(call, "an array of structs")
    return Signature([array], array.element)


@table("inline", _inline, example=("SELECT inline(array(struct(1, 'a'), struct(2, 'b')))", "1\ta\n2\tb"))
def inline(structs: Column, *, make_room: MakeRoom) -> Generated:
    """A row for each struct in an array, with a column for each field."""
    sources, (elements,) = explode(structs, make_room=make_room)
    return Generated(sources, fields_of(elements))


def _stack(call: CallSite) -> Signature:
    if len(call.arguments) < 2:
        raise ArgumentError("STACK() expects at least two arguments.")
    height, *values = call.arguments
    if height.constant is None or height.type != INT or height.constant.has_nulls:
        raise ArgumentError(f"The first argument to STACK() must be a constant integer (got {height.type} instead).")
    if height.constant.value < 1:
        raise ArgumentError("STACK() expects its first argument to be >= 1.")
    width = -(-len(values) // height.constant.value)
    types = []
    for place in range(width):
        first, *others = [value.type for value in values[place::width] if value.type != VOID] or [VOID]
        if other := next((type_ for type_ in others if type_ != first), None):
            hint = "STACK converts nothing: cast the values of each column to one type."
            raise ArgumentError(f"Column {place + 1}'s type ({first}) should be equal to {other}", hint=hint)
        types.append(first)
    return Signature([INT, *(types[place % width] for place in range(len(values)))], _numbered(types))


@table("stack", _stack, example=("SELECT stack(2, 'a', 1, 'b', 2)", "a\t1\nb\t2"))
def stack(rows: Column, *values: Column, returns: StructType, make_room: MakeRoom) -> Generated:
    """The values laid out in so many rows, with NULLs to fill the last."""
    length, width = len(rows), len(returns.types)
    height = rows.value if length else 1
    if height > len(values):
        raise ExecutionError(f"STACK() cannot make {height} rows of {counted(len(values), 'value')}")
    sources, columns = _sources(np.full(length, height), make_room), []
    for place, type_ in enumerate(returns.types):
        given = values[place::width]
        columns.append(interleaved([*given, *[Column.constant(type_, None, length)] * (height - len(given))]))
    return Generated(sources, columns)


def _replicate_rows(call: CallSite) -> Signature:
    if len(call.arguments) < 2:
        raise ArgumentError("UDTFReplicateRows() expects at least two arguments.")
    if call.types[0] != BIGINT:
        message = f"The first argument to UDTFReplicateRows() must be a long (got {call.types[0]} instead)."
        raise ArgumentError(message, hint="Write 3L, or cast(... AS BIGINT).")
    return Signature(call.types, _numbered(call.types))


@table("replicate_rows", _replicate_rows, example=("SELECT replicate_rows(2L, 'a')", "2\ta\n2\ta"))
def replicate_rows(count: Column, *values: Column, make_room: MakeRoom) -> Generated:
    """The count and the values, in that many rows."""
    sources = _sources(np.maximum(count.values(), 0), make_room)
    return Generated(sources, [column.take(sources) for column in (count, *values)])
