"""Hive types for Python's annotations."""

from __future__ import annotations

import collections.abc
import dataclasses
import datetime
import decimal
import inspect
import types
import typing
from collections.abc import Callable
from typing import Any

from hive_kernel import datatypes
from hive_kernel.datatypes import ArrayType, DataType, DecimalType, MapType, StructType
from hive_kernel.errors import HiveError
from hive_kernel.syntax import parse_type_name

_SIMPLE_TYPES: dict[Any, DataType] = {
    str: datatypes.STRING,
    int: datatypes.BIGINT,
    float: datatypes.DOUBLE,
    bool: datatypes.BOOLEAN,
    bytes: datatypes.BINARY,
    decimal.Decimal: DecimalType(38, 18),
    datetime.date: datatypes.DATE,
    datetime.datetime: datatypes.TIMESTAMP,
}
_SEQUENCES = (list, collections.abc.Sequence, collections.abc.Iterable)
_MAPPINGS = (dict, collections.abc.Mapping)

# A Hive type's name, such as "array<string>", or a Python annotation, such as list[str].
TypeSpelling = Any


def annotations_of(body: Callable[..., Any]) -> dict[str, Any]:
    try:
        return typing.get_type_hints(body)
    except (NameError, SyntaxError, TypeError) as error:
        hint = "An annotation is a Python type. Hive's own type names go in the decorator: returns='int'."
        raise HiveError(f"The annotations of {body.__name__} cannot be read: {error}", hint=hint) from None


def without_none(annotation: Any) -> Any:
    """`X` for `X | None`."""
    if typing.get_origin(annotation) not in (typing.Union, types.UnionType):
        return annotation
    members = [member for member in typing.get_args(annotation) if member is not type(None)]
    return members[0] if len(members) == 1 else annotation


def item_of(annotation: Any) -> Any:
    """`X` for `list[X]` or `Iterator[X]`; Any where it does not say."""
    return next(iter(typing.get_args(without_none(annotation))), Any)


def parameter_type(spelling: TypeSpelling) -> DataType | None:
    """None where any type will do."""
    return None if without_none(spelling) in (Any, object, list, dict) else hive_type(spelling)


def hive_type(spelling: TypeSpelling) -> DataType:
    if isinstance(spelling, str):
        return parse_type_name(spelling)
    annotation = without_none(spelling)
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in _SIMPLE_TYPES:
        return _SIMPLE_TYPES[annotation]
    if origin in _SEQUENCES and members:
        return ArrayType(hive_type(members[0]))
    if origin in _MAPPINGS and members:
        return MapType(hive_type(members[0]), hive_type(members[1]))
    if origin is tuple and members and ... not in members:
        names = tuple(f"col{position}" for position in range(1, len(members) + 1))
        return StructType(names, tuple(map(hive_type, members)))
    if _has_fields(annotation):
        fields = annotations_of(annotation)
        return StructType(tuple(map(str.lower, fields)), tuple(map(hive_type, fields.values())))
    raise HiveError(
        f"No Hive type stands for the annotation {inspect.formatannotation(annotation)}",
        hint="Use str, int, float, bool, Decimal, date, list[X], dict[K, V] or a NamedTuple.",
    )


def _has_fields(annotation: Any) -> bool:
    is_named_tuple = hasattr(annotation, "_fields") and bool(annotation.__annotations__)
    return is_named_tuple or dataclasses.is_dataclass(annotation) or typing.is_typeddict(annotation)
