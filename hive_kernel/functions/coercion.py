"""Which types Hive converts unasked, and which type two others meet in."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hive_kernel.columns.casts import parts_of
from hive_kernel.datatypes import (
    DATE,
    DOUBLE,
    MAX_PRECISION,
    STRING,
    TIMESTAMP,
    VOID,
    ArrayType,
    BoundedText,
    DataType,
    DecimalType,
    MapType,
    StructType,
)

_NUMERIC_RANKS = {
    name: rank
    for rank, name in enumerate(["tinyint", "smallint", "int", "bigint", "decimal", "float", "double"])
}
_AS_DECIMALS = {
    "void": DecimalType(1, 0),
    "tinyint": DecimalType(3, 0),
    "smallint": DecimalType(5, 0),
    "int": DecimalType(10, 0),
    "bigint": DecimalType(19, 0),
}


def converts_implicitly(source: DataType, target: DataType) -> bool:
    """Whether a function that wants `target` takes a `source`."""
    if source in (target, VOID):
        return True
    if target.is_text:
        return source.is_text or source.is_numeric or source.is_temporal
    if source.is_text:
        return target == DOUBLE
    if source.is_numeric and target.is_numeric:
        return _NUMERIC_RANKS[source.name] <= _NUMERIC_RANKS[target.name]
    return (source, target) == (DATE, TIMESTAMP)


def as_decimal(type_: DataType) -> DecimalType:
    """The decimal type that holds every value of an exact type."""
    return type_ if isinstance(type_, DecimalType) else _AS_DECIMALS[type_.name]


def common_type(types: Iterable[DataType]) -> DataType | None:
    """The type of a CASE, a COALESCE or an array whose parts have these types."""
    shared: DataType | None = VOID
    for type_ in types:
        shared = shared and _common_type(shared, type_)
    return shared


def comparison_type(left: DataType, right: DataType) -> DataType | None:
    """The type in which two values are compared: a string beside a number is read as a DOUBLE."""
    if (shared := _within_group(left, right)) is not None:
        return shared
    if not (left.is_primitive and right.is_primitive):
        return _part_by_part(left, right, comparison_type)
    for one, other in ((left, right), (right, left)):
        if one.is_temporal and other.is_text:
            return one
        if one.is_numeric and (other.is_text or other == TIMESTAMP):
            return DOUBLE
    return None


def union_type(left: DataType, right: DataType) -> DataType | None:
    """The type of a column of a UNION."""
    return _within_group(left, right)


def _common_type(left: DataType, right: DataType) -> DataType | None:
    if (shared := _within_group(left, right)) is not None:
        return shared
    if not (left.is_primitive and right.is_primitive):
        return _part_by_part(left, right, _common_type)
    if (left.is_text and converts_implicitly(right, STRING)) or (right.is_text and converts_implicitly(left, STRING)):
        return STRING
    return None


def _within_group(left: DataType, right: DataType) -> DataType | None:
    """The wider of two numbers, of two kinds of text, or of a date and a timestamp."""
    if right in (left, VOID):
        return left
    if left == VOID:
        return right
    if left.is_numeric and right.is_numeric:
        wider = max(left, right, key=lambda type_: _NUMERIC_RANKS[type_.name])
        return _wider_decimal(as_decimal(left), as_decimal(right)) if wider.name == "decimal" else wider
    if isinstance(left, BoundedText) and isinstance(right, BoundedText) and left.name == right.name:
        return max(left, right, key=lambda type_: type_.length)
    if left.is_text and right.is_text:
        return STRING
    return TIMESTAMP if left.is_temporal and right.is_temporal else None


def _wider_decimal(left: DecimalType, right: DecimalType) -> DecimalType:
    """Where not all digits fit, those before the point are kept."""
    whole = max(left.precision - left.scale, right.precision - right.scale)
    scale = min(max(left.scale, right.scale), MAX_PRECISION - whole)
    return DecimalType(whole + scale, scale)


def _part_by_part(
    left: DataType, right: DataType, meet: Callable[[DataType, DataType], DataType | None]
) -> DataType | None:
    if left.name != right.name or len(parts_of(left)) != len(parts_of(right)):
        return None
    parts = [part for part in map(meet, parts_of(left), parts_of(right)) if part is not None]
    if len(parts) < len(parts_of(left)):
        return None
    if isinstance(left, StructType):
        return StructType(left.names, tuple(parts))
    return ArrayType(*parts) if left.name == "array" else MapType(*parts) if left.name == "map" else None
