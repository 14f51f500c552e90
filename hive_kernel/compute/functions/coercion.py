"""Hive's implicit conversions, and the common type of two types."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from hive_kernel.compute.casts import parts_of
from hive_kernel.core.datatypes import (
    BOOLEAN,
    DATE,
    DOUBLE,
    MAX_PRECISION,
    STRING,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    VOID,
    BoundedText,
    DataType,
    DecimalType,
    StructType,
)
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import BRANCHES_KEEP_LENGTHS, BRANCHES_MIX_MORE_TYPES, IN_COMPARES_AS_EQUALS

_NUMERIC_RANKS = {
    name: rank for rank, name in enumerate(["tinyint", "smallint", "int", "bigint", "decimal", "float", "double"])
}
_AS_DECIMALS = {
    "void": DecimalType(1, 0),
    "tinyint": DecimalType(3, 0),
    "smallint": DecimalType(5, 0),
    "int": DecimalType(10, 0),
    "bigint": DecimalType(19, 0),
}


def converts_implicitly(source: DataType, target: DataType) -> bool:
    """Whether a function that wants `target` takes a `source`. A DATE is no TIMESTAMP here."""
    if source in (target, VOID):
        return True
    if target.is_text:
        return source.is_text or source.is_numeric or source.is_temporal
    if source.is_text:
        return target == DOUBLE
    return source.is_numeric and target.is_numeric and _NUMERIC_RANKS[source.name] <= _NUMERIC_RANKS[target.name]


def holds_map(type_: DataType) -> bool:
    """Whether it is a map or has one inside, and so has no order."""
    return type_.name == "map" or any(map(holds_map, parts_of(type_)))


def as_decimal(type_: DataType) -> DecimalType:
    """The decimal type that holds every value of an exact type."""
    return type_ if isinstance(type_, DecimalType) else _AS_DECIMALS[type_.name]


def common_type(types: Iterable[DataType]) -> DataType | None:
    """The type of a CASE, a COALESCE or an array whose parts have these types."""
    shared: DataType | None = VOID
    for type_ in types:
        if shared is not None and type_ != VOID:
            shared = type_ if shared == VOID else _common_type(shared, type_)
    return shared


def branch_type(types: Iterable[DataType], settings: Settings) -> DataType | None:
    """`common_type`, with the further mixtures that the chosen Hive takes."""
    distinct = list(dict.fromkeys(types))
    if {type_.name for type_ in distinct} - {"void"} in ({"char"}, {"varchar"}) and settings.has(BRANCHES_KEEP_LENGTHS):
        return max((type_ for type_ in distinct if isinstance(type_, BoundedText)), key=lambda type_: type_.length)
    if (shared := common_type(distinct)) is not None or not settings.has(BRANCHES_MIX_MORE_TYPES):
        return shared
    # Hive's type is the CHAR or VARCHAR, to whose length it cuts the numbers.
    time = TIMESTAMPLOCALTZ if TIMESTAMPLOCALTZ in distinct else TIMESTAMP
    wider = [STRING if type_.is_text else time if type_.is_temporal else type_ for type_ in distinct]
    return common_type(sorted(wider, key=lambda type_: type_ != STRING))


def comparison_type(left: DataType, right: DataType) -> DataType | None:
    """The type in which two values are compared: a string beside a number is read as a DOUBLE."""
    if (shared := union_type(left, right)) is not None:
        return shared
    if not all(type_.is_numeric or type_.is_text or type_.is_temporal or type_ == BOOLEAN for type_ in (left, right)):
        return None
    for one, other in ((left, right), (right, left)):
        if one.is_temporal and other.is_text:
            return one
        if one == DATE:
            return STRING if other.is_numeric else None
    return DOUBLE


def matching_type(types: Iterable[DataType], settings: Settings) -> DataType | None:
    """The type in which IN, or CASE with a subject, compares values of these types."""
    distinct = list(dict.fromkeys(types))
    shared = branch_type(distinct, settings)
    if shared is None or not shared.is_text or len(distinct) == 1 or not settings.has(IN_COMPARES_AS_EQUALS):
        return shared
    return reduce(lambda left, right: comparison_type(left, right) or STRING, distinct)


def _common_type(left: DataType, right: DataType) -> DataType | None:
    if left == right:
        return left
    if isinstance(left, StructType) and isinstance(right, StructType):
        fields = tuple(filter(None, map(_common_type, left.types, right.types)))
        is_whole = left.names == right.names and len(fields) == len(left.types)
        return StructType(left.names, fields) if is_whole else None
    for one, other in ((left, right), (right, left)):
        if (one.is_text and (other.is_text or other.is_temporal)) or (one == STRING and other.is_numeric):
            return STRING
    return None if VOID in (left, right) or left.is_temporal else union_type(left, right)


def union_type(left: DataType, right: DataType) -> DataType | None:
    """The type of a UNION's column: the wider of two numbers, two kinds of text, or two kinds of time."""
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
    if left.is_temporal and right.is_temporal:
        return TIMESTAMPLOCALTZ if TIMESTAMPLOCALTZ in (left, right) else TIMESTAMP
    return None


def _wider_decimal(left: DecimalType, right: DecimalType) -> DecimalType:
    """Where not all digits fit, those before the point are kept."""
    whole = max(left.precision - left.scale, right.precision - right.scale)
    scale = min(max(left.scale, right.scale), MAX_PRECISION - whole)
    return DecimalType(whole + scale, scale)
