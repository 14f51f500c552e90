"""Reading a union, which no operator can look into."""

from __future__ import annotations

from hive_kernel.columns.casts import parts_of
from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import elements_of, fields_of, lists_of, structs_of
from hive_kernel.datatypes import INT, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature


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
        return _opened(value, returns)
    return fields_of(value)[1 + tag.value] if len(value) else Column.of(returns, [])


def _without_unions(type_: DataType) -> DataType:
    parts = tuple(map(_without_unions, parts_of(type_)))
    if isinstance(type_, UnionType):
        return StructType(tuple(f"tag_{tag}" for tag in range(len(parts))), parts)
    if isinstance(type_, StructType):
        return StructType(type_.names, parts)
    return type(type_)(*parts) if isinstance(type_, ArrayType | MapType) else type_


def _opened(column: Column, target: DataType) -> Column:
    if column.type == target:
        return column
    if isinstance(target, StructType):
        fields = fields_of(column)[-len(target.types) :]
        return structs_of(target, list(map(_opened, fields, target.types)), column.valid())
    elements, sizes = elements_of(column)
    return lists_of(target, _opened(elements, _without_unions(elements.type)), sizes, column.valid())
