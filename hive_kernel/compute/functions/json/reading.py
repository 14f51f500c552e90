"""`json_read`: a JSON document as a value of a given type."""

from __future__ import annotations

import base64
import json
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from hive_kernel.compute.casts import cast
from hive_kernel.compute.casts.numbers import convert_number
from hive_kernel.compute.casts.parsing import parse_floating
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import lists_of, structs_of
from hive_kernel.compute.functions.java_values import to_strings, wrapped
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import PRIMITIVE_AS_TEXT, CallSite, Signature, takes
from hive_kernel.compute.java.numbers import format_double
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, DOUBLE, ArrayType, DataType, MapType, StructType
from hive_kernel.core.errors import ExecutionError, HiveError, UnsupportedError
from hive_kernel.sql import parse_type_name

_FIELD_NAME = re.compile(r"\w+\s*:")
_INTEGER = re.compile(r"\s*[+-]?\d{1,19}\s*", re.ASCII)
_MAX_SHOWN = 60


def _typing(call: CallSite) -> Signature:
    parameters, _ = takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT.constant())(call)
    constant = call.arguments[1].constant
    assert constant is not None
    written = to_strings(constant).value or ""
    try:
        returns = parse_type_name(written.lower())
    except HiveError:
        raise call.wrong_arguments(f"json_read cannot read '{written}' as a type") from None
    if not _FIELD_NAME.sub("", written).islower():
        error = call.wrong_arguments("json_read takes the names of types in small letters")
        error.hint = f"Write '{returns}'."
        raise error
    return Signature(parameters, returns)


@scalar(
    "json_read",
    _typing,
    usage="json_read(json, type)",
    example=("""json_read('{"id": 7, "tags": ["a"]}', 'struct<id:int,tags:array<string>>').tags""", '["a"]'),
)
def json_read(documents: Column, type_name: Column, *, returns: DataType, context: Context) -> Column:
    """A JSON document as a value of the type that is named. A key that a struct lacks fails the query."""
    return _column([_parse(text) for text in documents.to_list()], returns, context)


def _parse(text: str | None) -> Any:
    if not (text := (text or "").strip()):
        return None
    try:
        return json.JSONDecoder(parse_constant=int).raw_decode(text)[0]  # `int` refuses NaN, as Hive does.
    except (ValueError, RecursionError):
        raise ExecutionError(f"json_read cannot parse {text[:_MAX_SHOWN]}") from None


def _column(values: Sequence[Any], type_: DataType, context: Context) -> Column:
    shape = list if isinstance(type_, ArrayType) else str | int | float if type_.is_primitive else dict
    for value in values:
        if value is not None and not isinstance(value, shape):
            raise _unreadable(value, type_)
    if type_.is_primitive:
        return _primitives(values, type_, context)
    valid, items = np.array([value is not None for value in values], np.bool_), [value or {} for value in values]
    if isinstance(type_, StructType):
        return structs_of(type_, _fields(items, type_, context), valid)
    if isinstance(type_, ArrayType):
        elements = _column([element for item in items for element in item], type_.element, context)
    elif isinstance(type_, MapType):
        keys = _column([key for item in items for key in item], type_.key, context)
        members = _column([member for item in items for member in item.values()], type_.value, context)
        elements = structs_of(type_.entry, [keys, members])
    else:
        raise UnsupportedError(f"json_read of {type_}")
    return lists_of(type_, elements, np.array(list(map(len, items)), np.int64), valid)


def _fields(objects: Sequence[dict[str, Any]], type_: StructType, context: Context) -> list[Column]:
    names = [name.lower() for name in type_.names]
    objects = [{key.lower(): value for key, value in each.items()} for each in objects]
    if unknown := {key for each in objects for key in each}.difference(names):
        hint = "Add it to the type, or take single keys with get_json_object."
        raise ExecutionError(f"json_read found the key {min(unknown)}, which {type_} lacks", hint=hint)
    pairs = zip(names, type_.types, strict=True)
    return [_column([each.get(name) for each in objects], field, context) for name, field in pairs]


def _primitives(values: Sequence[Any], type_: DataType, context: Context) -> Column:
    if type_ == BOOLEAN:
        return Column.of(BOOLEAN, [None if value is None else _is_true(value) for value in values])
    if type_.is_integral or type_.is_floating:
        return _numbers(values, type_, context)
    texts = [None if value is None else _text(value) for value in values]
    if type_ == BINARY:
        return Column.of(BINARY, [None if text is None else _from_base64(text) for text in texts])
    if not type_.is_temporal:
        return cast(Column.of_texts(texts), type_, context)
    times = cast(Column.of_texts([text and text.replace("T", " ") for text in texts]), type_, context)
    for text, time in zip(texts, times.to_list(), strict=True):
        if text is not None and time is None:
            raise _unreadable(text, type_)
    return times


def _numbers(values: Sequence[Any], type_: DataType, context: Context) -> Column:
    """As Jackson reads them: true is 1, an integer wraps around, and text that is no number is 0."""
    texts = [None if value is None else _text(int(value) if isinstance(value, bool) else value) for value in values]
    doubles = parse_floating(Column.of_texts(texts), DOUBLE).to_list()
    numbers: list[float | None] = []
    for text, double in zip(texts, doubles, strict=True):
        if text is None:
            numbers.append(None)
        elif double is None:
            context.notify(f"json_read gives 0 for {text[:_MAX_SHOWN]!r}, which is no number.", topic="json_read")
            numbers.append(0)
        elif type_.is_floating:
            numbers.append(double)
        else:
            whole = int(text) if _INTEGER.fullmatch(text) else int(double) if math.isfinite(double) else 0
            numbers.append(wrapped(whole, type_.arrow.bit_width))
    return convert_number(Column.of(DOUBLE if type_.is_floating else type_, numbers), type_)


def _is_true(value: str | float) -> bool:
    return value.strip() == "true" if isinstance(value, str) else isinstance(value, int) and value != 0


def _text(value: str | float) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # An escape can name half a surrogate pair.
    return format_double(value) if isinstance(value, float) else json.dumps(value)


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        raise _unreadable(text, BINARY) from None


def _unreadable(value: Any, type_: DataType) -> HiveError:
    return ExecutionError(f"json_read cannot read {json.dumps(value)[:_MAX_SHOWN]} as {type_}")
