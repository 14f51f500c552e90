"""The JSON encoding of the model's dataclasses, derived from their annotations.

A field that has its default is left out, so a field added later with a default needs no new format version.
"""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable
from enum import Enum
from functools import cache
from types import UnionType as Alternatives
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from hive_kernel.core import datatypes
from hive_kernel.core.datatypes import ArrayType, BoundedText, DataType, DecimalType, MapType, StructType, UnionType

Record = TypeVar("Record")

_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_SIMPLE_TYPES = {each.name: each for each in vars(datatypes).values() if isinstance(each, datatypes.SimpleType)}


class _Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


def to_json(record: object) -> str:
    kind: type = type(record)
    return _COMPACT.encode(_codec(kind).encode(record))


def from_json(kind: type[Record], text: str) -> Record:
    hint: type = kind
    record: Record = _codec(hint).decode(json.loads(text))
    return record


@cache
def _codec(hint: Any) -> _Codec:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is DataType:
        return _Codec(_encode_type, _decode_type)
    if origin is Alternatives:
        return _optional_codec(_codec(arguments[0]))
    if origin is tuple and arguments[-1] is Ellipsis:
        encode, decode = _codec(arguments[0])
        return _Codec(lambda items: [*map(encode, items)], lambda items: tuple(map(decode, items)))
    if origin is tuple:
        return _Codec(list, tuple)
    if origin is not None:
        return _mapping_codec(_codec(arguments[1]))
    if dataclasses.is_dataclass(hint):
        return _dataclass_codec(hint)
    return _Codec(lambda value: value, hint if issubclass(hint, Enum) else lambda value: value)


def _optional_codec(codec: _Codec) -> _Codec:
    return _Codec(
        lambda value: None if value is None else codec.encode(value),
        lambda value: None if value is None else codec.decode(value),
    )


def _mapping_codec(codec: _Codec) -> _Codec:
    return _Codec(
        lambda entries: {key: codec.encode(value) for key, value in entries.items()},
        lambda entries: {key: codec.decode(value) for key, value in entries.items()},
    )


def _dataclass_codec(kind: Any) -> _Codec:
    codecs = {name: _codec(hint) for name, hint in get_type_hints(kind).items()}
    defaults = {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(kind)
    }

    def encode(record: object) -> dict[str, Any]:
        return {
            name: codecs[name].encode(value)
            for name, default in defaults.items()
            if (value := getattr(record, name)) != default
        }

    return _Codec(encode, lambda fields: kind(**{name: codecs[name].decode(fields[name]) for name in fields}))


def _encode_type(type_: DataType) -> Any:
    """A JSON tree, because Hive's type syntax is ambiguous if a struct's field name has special characters."""
    match type_:
        case DecimalType(precision, scale):
            return [type_.name, precision, scale]
        case BoundedText(name, length):
            return [name, length]
        case ArrayType(element):
            return [type_.name, _encode_type(element)]
        case MapType(key, value):
            return [type_.name, _encode_type(key), _encode_type(value)]
        case StructType(names, types):
            return [type_.name, names, [*map(_encode_type, types)]]
        case UnionType(alternatives):
            return [type_.name, [*map(_encode_type, alternatives)]]
    return type_.name


def _decode_type(encoded: Any) -> DataType:
    match encoded:
        case ["decimal", precision, scale]:
            return DecimalType(precision, scale)
        case ["char" | "varchar" as name, length]:
            return BoundedText(name, length)
        case ["array", element]:
            return ArrayType(_decode_type(element))
        case ["map", key, value]:
            return MapType(_decode_type(key), _decode_type(value))
        case ["struct", names, types]:
            return StructType(tuple(names), tuple(map(_decode_type, types)))
        case ["uniontype", alternatives]:
            return UnionType(tuple(map(_decode_type, alternatives)))
    return _SIMPLE_TYPES[encoded]
