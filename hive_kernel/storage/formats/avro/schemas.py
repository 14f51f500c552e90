"""Between Avro's schemas and Hive's types."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

from hive_kernel.core.datatypes import (
    BIGINT,
    BINARY,
    BOOLEAN,
    DATE,
    DOUBLE,
    FLOAT,
    INT,
    STRING,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    VOID,
    ArrayType,
    BoundedText,
    DataType,
    DecimalType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.storage.formats.errors import DamageError, refused
from hive_kernel.storage.formats.stored_times import ZONED_HINT

# A dictionary with a "type", whose named types are written out in full. A union's is "union", with "branches".
Schema = dict[str, Any]

TIMESTAMP_SCALES = {"timestamp-millis": 3, "timestamp-micros": 6}
_NOT_A_TABLE = "This is valid Avro, but a table needs records that do not hold themselves."
PRIMITIVES = {
    "null": VOID,
    "boolean": BOOLEAN,
    "int": INT,
    "long": BIGINT,
    "float": FLOAT,
    "double": DOUBLE,
    "string": STRING,
    "bytes": BINARY,
    "enum": STRING,
    "fixed": BINARY,
}
_NAMES = {type_.name: name for name, type_ in reversed(PRIMITIVES.items())} | {"tinyint": "int", "smallint": "int"}


@lru_cache(64)
def parse_avro_schema(text: str | bytes) -> Schema:
    """A record's schema, from its JSON. The result is cached, so callers must not change it."""
    from fastavro.schema import SchemaParseException, UnknownType, parse_schema

    try:
        schema = _expand(parse_schema(json.loads(text)), {})
    except (ValueError, KeyError, TypeError, AttributeError, SchemaParseException, UnknownType) as error:
        raise DamageError(f"the Avro schema is not valid: {error}") from error
    if schema["type"] != "record":
        raise DamageError("Schema for table must be of type RECORD", _NOT_A_TABLE)
    return schema


def _expand(schema: Any, named: dict[str, Schema]) -> Schema:
    if isinstance(schema, list):
        return {"type": "union", "branches": [_expand(branch, named) for branch in schema]}
    if isinstance(schema, str):
        if schema not in PRIMITIVES and schema not in named:
            raise DamageError(f"the Avro schema {schema} holds itself, which no Hive type can", _NOT_A_TABLE)
        return named.get(schema, {"type": schema})
    own = {**schema, **{part: _expand(schema[part], named) for part in ("items", "values") if part in schema}}
    if "fields" in schema:
        own["fields"] = [{**field, "type": _expand(field["type"], named)} for field in schema["fields"]]
    if "name" in schema:
        named[schema["name"]] = own
    return own


def branches_of(schema: Schema) -> list[Schema]:
    """The branches of a schema other than null."""
    branches = schema["branches"] if schema["type"] == "union" else [schema]
    return [branch for branch in branches if branch["type"] != "null"] or [{"type": "null"}]


def type_of(schema: Schema) -> DataType:
    if len(branches := branches_of(schema)) > 1:
        return UnionType(tuple(map(type_of, branches)))
    schema = branches[0]
    kind, logical = schema["type"], schema.get("logicalType")
    if kind == "record":
        fields = schema["fields"]
        return StructType(tuple(f["name"].lower() for f in fields), tuple(type_of(f["type"]) for f in fields))
    if kind in ("array", "map"):
        return ArrayType(type_of(schema["items"])) if kind == "array" else MapType(STRING, type_of(schema["values"]))
    if logical == "decimal" and PRIMITIVES[kind] == BINARY:
        return DecimalType(int(schema.get("precision", 10)), int(schema.get("scale", 0)))
    if logical in ("char", "varchar") and kind == "string" and "maxLength" in schema:
        return BoundedText(logical, int(schema["maxLength"]))
    if logical == "date" and kind == "int":
        return DATE
    return TIMESTAMP if logical in TIMESTAMP_SCALES and kind == "long" else PRIMITIVES[kind]


def schema_text(table: str, names: Sequence[str], types: Sequence[DataType]) -> str:
    """The schema that Hive makes for a table's declared columns."""
    namespace, _, name = table.rpartition(".")
    return json.dumps({**_record(name, names, types, count()), "namespace": namespace}, separators=(",", ":"))


def _record(name: str, names: Sequence[str], types: Sequence[DataType], numbers: Iterator[int]) -> Schema:
    pairs = zip(names, types, strict=True)
    fields = [{"name": own, "type": _nullable(type_, numbers), "default": None} for own, type_ in pairs]
    return {"type": "record", "name": name, "fields": fields}


def _nullable(type_: DataType, numbers: Iterator[int]) -> list[Any]:
    types = type_.alternatives if isinstance(type_, UnionType) else (type_,)
    return ["null", *(_avro_type(each, numbers) for each in types if each != VOID)]


def _avro_type(type_: DataType, numbers: Iterator[int]) -> Any:
    if isinstance(type_, StructType):
        return _record(f"record_{next(numbers)}", type_.names, type_.types, numbers)
    if isinstance(type_, ArrayType):
        return {"type": "array", "items": _nullable(type_.element, numbers)}
    if isinstance(type_, MapType):
        if type_.key != STRING:
            raise refused("Key of Map can only be a String", "Avro's maps have no other keys.")
        return {"type": "map", "values": _nullable(type_.value, numbers)}
    if isinstance(type_, DecimalType):
        return {"type": "bytes", "logicalType": "decimal", "precision": type_.precision, "scale": type_.scale}
    if isinstance(type_, BoundedText):
        return {"type": "string", "logicalType": type_.name, "maxLength": type_.length}
    if type_ == TIMESTAMPLOCALTZ:
        raise refused(f"{type_} is not supported by Avro", ZONED_HINT)
    if type_.is_temporal:
        kind, logical = ("int", "date") if type_ == DATE else ("long", "timestamp-millis")
        return {"type": kind, "logicalType": logical}
    if type_.name not in _NAMES:
        raise refused(f"{type_} is not supported by Avro")
    return _NAMES[type_.name]
