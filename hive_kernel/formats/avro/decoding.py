"""From the Python values that fastavro decodes to Arrow arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hive_kernel.datatypes import DATE, TIMESTAMP, DecimalType
from hive_kernel.formats.avro.schemas import PRIMITIVES, Schema, bare, branches_of, type_of
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.serdes.lazy_binary.decimals import decimals_from_bytes
from hive_kernel.formats.spans import Spans


def array_of(values: Sequence[Any], schema: Schema) -> pa.Array:
    if len(branches := branches_of(schema)) > 1:
        return _union(values, branches)
    schema, kind = branches[0], branches[0]["type"]
    if kind not in ("record", "array", "map"):
        try:
            return logical(pa.array(values, PRIMITIVES[kind].arrow), schema)
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError) as error:
            raise DamageError(f"a value is not the {kind} that the schema says") from error
    nulls = pa.array([value is None for value in values], pa.bool_())
    if kind == "record":
        names = [field["name"] for field in schema["fields"]]
        members = [
            array_of([value and value[field["name"]] for value in values], field["type"]) for field in schema["fields"]
        ]
        return pa.StructArray.from_arrays(members, names, mask=nulls)
    offsets = np.cumsum([0, *(len(value or ()) for value in values)], dtype=np.int32)
    firsts = [first for value in values for first in value or ()]
    if kind == "array":
        return pa.ListArray.from_arrays(offsets, array_of(firsts, schema["items"]), mask=nulls)
    members = array_of([member for value in values if value for member in value.values()], schema["values"])
    return pa.MapArray.from_arrays(offsets, pa.array(firsts, pa.string()), members, mask=nulls)


def logical(array: pa.Array, schema: Schema) -> pa.Array:
    """A primitive array as the decimals, dates or timestamps that its schema may say it holds."""
    type_ = type_of(schema)
    if isinstance(type_, DecimalType):
        return decimals_from_bytes(Spans.of_array(array), type_.scale, type_).array
    if type_ == TIMESTAMP:
        return array.view(pa.timestamp("ms" if schema["logicalType"] == "timestamp-millis" else "us"))
    return array.view(DATE.arrow) if type_ == DATE else array


def _union(values: Sequence[Any], branches: Sequence[Schema]) -> pa.Array:
    """fastavro does not say which branch a value came from, so it is the first that the value fits."""
    from fastavro import parse_schema, validate

    schemas = [parse_schema(bare(branch, set())) for branch in branches]

    def tag_of(value: Any) -> int | None:
        fitting = [tag for tag, schema in enumerate(schemas) if validate(value, schema, raise_errors=False)]
        if isinstance(value, int):  # An integer fits a double too.
            fitting.sort(key=lambda tag: branches[tag]["type"] in ("float", "double"))
        return fitting[0] if fitting else None

    tags = list(map(tag_of, values))
    members = [
        array_of([value if own == tag else None for value, own in zip(values, tags, strict=True)], branch)
        for tag, branch in enumerate(branches)
    ]
    names = ["tag", *(f"field{tag}" for tag in range(len(branches)))]
    codes = pa.array(tags, pa.int8())
    return pa.StructArray.from_arrays([codes, *members], names, mask=codes.is_null())
