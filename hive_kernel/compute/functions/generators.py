"""Table functions, which turn each row into any number of rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import fields_of, owners, runs
from hive_kernel.compute.functions.collections.lists import Lists, interleaved
from hive_kernel.compute.functions.registry import Generated, table
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.core.datatypes import BIGINT, INT, VOID, ArrayType, DataType, MapType, StructType
from hive_kernel.core.errors import ExecutionError, FunctionArgumentError, HiveError
from hive_kernel.core.wording import counted


def _count_elements(collection: Column) -> int:
    return int(Lists.of(collection).sizes.sum())


def _numbered(types: Sequence[DataType]) -> StructType:
    return StructType(tuple(f"col{number}" for number in range(len(types))), tuple(types))


def _only_argument(call: CallSite) -> DataType:
    if len(call.arguments) != 1:
        raise FunctionArgumentError(f"{call.name}() takes only one argument")
    return call.types[0]


def _wrong_argument(call: CallSite, wanted: str) -> HiveError:
    hint = f"Cut the text up first: {call.name}(split(..., ','))." if call.types[0].is_text else None
    return FunctionArgumentError(f"{call.name}() takes {wanted} as a parameter", hint=hint)


def _explode(call: CallSite) -> Signature:
    collection = _only_argument(call)
    if isinstance(collection, ArrayType):
        return Signature([collection], StructType(("col",), (collection.element,)))
    if isinstance(collection, MapType):
        return Signature([collection], collection.entry)
    raise _wrong_argument(call, "an array or a map")


@table("explode", _explode, count_rows=_count_elements, example=("SELECT explode(array('a', 'b'))", "a\nb"))
def explode(collection: Column) -> Generated:
    """A row for each element of an array, or for each key and value of a map."""
    lists = Lists.of(collection)
    sources, elements = owners(lists.sizes), lists.elements()
    return Generated(sources, fields_of(elements) if isinstance(collection.type, MapType) else [elements])


def _posexplode(call: CallSite) -> Signature:
    if not isinstance(array := _only_argument(call), ArrayType):
        raise _wrong_argument(call, "an array")
    return Signature([array], StructType(("pos", "val"), (INT, array.element)))


@table(
    "posexplode", _posexplode, count_rows=_count_elements, example=("SELECT posexplode(array('a', 'b'))", "0\ta\n1\tb")
)
def posexplode(array: Column) -> Generated:
    """A row for each element of an array, with its position counted from 0."""
    lists = Lists.of(array)
    positions = Column.from_numpy(INT, runs(0, lists.sizes).astype(np.int32))
    return Generated(owners(lists.sizes), [positions, lists.elements()])


def _inline(call: CallSite) -> Signature:
    array = _only_argument(call)
    if not (isinstance(array, ArrayType) and isinstance(array.element, StructType)):
        raise _wrong_argument(call, "an array of structs")
    return Signature([array], array.element)


@table(
    "inline",
    _inline,
    count_rows=_count_elements,
    example=("SELECT inline(array(struct(1, 'a'), struct(2, 'b')))", "1\ta\n2\tb"),
)
def inline(structs: Column) -> Generated:
    """A row for each struct in an array, with a column for each field."""
    sources, (elements,) = explode(structs)
    return Generated(sources, fields_of(elements))


def _stack(call: CallSite) -> Signature:
    if len(call.arguments) < 2:
        raise FunctionArgumentError("STACK() expects at least two arguments.")
    height, *values = call.arguments
    if height.constant is None or height.type != INT or height.constant.has_nulls:
        raise FunctionArgumentError(
            f"The first argument to STACK() must be a constant integer (got {height.type} instead)."
        )
    if height.constant.value < 1:
        raise FunctionArgumentError("STACK() expects its first argument to be >= 1.")
    width = -(-len(values) // height.constant.value)
    types = []
    for place in range(width):
        first, *others = [value.type for value in values[place::width] if value.type != VOID] or [VOID]
        if other := next((type_ for type_ in others if type_ != first), None):
            hint = "STACK converts nothing: cast the values of each column to one type."
            raise FunctionArgumentError(f"Column {place + 1}'s type ({first}) should be equal to {other}", hint=hint)
        types.append(first)
    return Signature([INT, *(types[place % width] for place in range(len(values)))], _numbered(types))


def _count_stacked(rows: Column, *values: Column) -> int:
    return len(rows) and len(rows) * min(int(rows.value), len(values))


@table("stack", _stack, count_rows=_count_stacked, example=("SELECT stack(2, 'a', 1, 'b', 2)", "a\t1\nb\t2"))
def stack(rows: Column, *values: Column, returns: StructType) -> Generated:
    """The values arranged in `rows` rows, with NULLs to fill the last."""
    length, width = len(rows), len(returns.types)
    height = rows.value if length else 1
    if height > len(values):
        raise ExecutionError(f"STACK() cannot make {height} rows of {counted(len(values), 'value')}")
    sources, columns = owners(np.full(length, height)), []
    for place, type_ in enumerate(returns.types):
        given = values[place::width]
        columns.append(interleaved([*given, *[Column.constant(type_, None, length)] * (height - len(given))]))
    return Generated(sources, columns)


def _replicate_rows(call: CallSite) -> Signature:
    if len(call.arguments) < 2:
        raise FunctionArgumentError("UDTFReplicateRows() expects at least two arguments.")
    if call.types[0] != BIGINT:
        message = f"The first argument to UDTFReplicateRows() must be a long (got {call.types[0]} instead)."
        raise FunctionArgumentError(message, hint="Write 3L, or cast(... AS BIGINT).")
    return Signature(call.types, _numbered(call.types))


def _count_replicas(count: Column, *_: Column) -> int:
    return int(np.maximum(count.values(), 0).sum(dtype=np.float64))  # As integers they could overflow.


@table(
    "replicate_rows",
    _replicate_rows,
    count_rows=_count_replicas,
    example=("SELECT replicate_rows(2L, 'a')", "2\ta\n2\ta"),
)
def replicate_rows(count: Column, *values: Column) -> Generated:
    """The count and the values, in that many rows."""
    sources = owners(np.maximum(count.values(), 0))
    return Generated(sources, [column.take(sources) for column in (count, *values)])
