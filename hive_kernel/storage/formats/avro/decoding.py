"""From the Python values that fastavro decodes to Arrow arrays."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, count
from operator import itemgetter
from typing import Any

import fastavro
import numpy as np
import pyarrow as pa

from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DATE, TIMESTAMP, DecimalType
from hive_kernel.storage.formats.avro.container import Block, rows_of
from hive_kernel.storage.formats.avro.schemas import PRIMITIVES, Schema, branches_of, type_of
from hive_kernel.storage.formats.binary_numbers import decimals_from_bytes
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.spans import Spans

_BLOCKS_PER_BATCH = 16


def read_by_rows(blocks: Sequence[Block], schema: Schema, wanted: Sequence[int], context: Context) -> list[pa.Array]:
    """The wanted fields of every row."""
    fields = [schema["fields"][at] for at in wanted]
    parts: list[list[pa.Array]] = [[] for _ in fields]
    as_array = fastavro.parse_schema({"type": "array", "items": _physical_schema(schema, set())})
    for first in range(0, max(len(blocks), 1), _BLOCKS_PER_BATCH):
        check_cancelled()
        some = blocks[first : first + _BLOCKS_PER_BATCH]
        rows = list(chain.from_iterable(rows_of(block, as_array, context) for block in some))
        for chunks, field in zip(parts, fields, strict=True):
            chunks.append(array_of(list(map(itemgetter(field["name"]), rows)), field["type"]))
    return list(map(pa.concat_arrays, parts))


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


def union_of(tags: pa.Array, members: Sequence[pa.Array]) -> pa.Array:
    names = ["tag", *(f"field{tag}" for tag in range(len(members)))]
    return pa.StructArray.from_arrays([tags, *members], names, mask=tags.is_null())


def _union(values: Sequence[Any], branches: Sequence[Schema]) -> pa.Array:
    """`_physical_schema` had each value put under the name of its branch. A schema's default is of the first branch."""
    names = list(map(_branch_name, range(len(branches))))
    named = [
        value if isinstance(value, dict) and not value.keys().isdisjoint(names) else {names[0]: value}
        for value in values
    ]
    tags = [None if value is None else names.index(*own) for value, own in zip(values, named, strict=True)]
    members = [array_of([own.get(name) for own in named], branch) for name, branch in zip(names, branches, strict=True)]
    return union_of(pa.array(tags, pa.int8()), members)


def _physical_schema(schema: Schema, seen: set[str]) -> Any:
    """The schema for fastavro. It has no logical types, so that our vectorized code converts dates and decimals."""
    kind = schema["type"]
    if kind == "union":
        return _physical_branches(schema, seen)
    if kind in ("array", "map"):
        part = "items" if kind == "array" else "values"
        return {"type": kind, part: _physical_schema(schema[part], seen)}
    if kind not in ("record", "enum", "fixed"):
        return kind
    if schema["name"] in seen:
        return schema["name"]
    seen.add(schema["name"])
    own: Schema = {key: schema[key] for key in ("type", "name", "symbols", "size") if key in schema}
    if kind == "record":
        own["fields"] = [
            {"name": field["name"], "type": _physical_schema(field["type"], seen)} for field in schema["fields"]
        ]
    return own


def _physical_branches(union: Schema, seen: set[str]) -> list[Any]:
    """fastavro does not say which branch a value came from, so each is wrapped in a record of one field.

    Such a record has the same encoding as its field.
    """
    branches, tags = [_physical_schema(branch, seen) for branch in union["branches"]], count()
    for at, branch in enumerate(branches if len(branches_of(union)) > 1 else []):
        if branch != "null":
            seen.add(name := _branch_name(len(seen)))
            branches[at] = {
                "type": "record",
                "name": name,
                "fields": [{"name": _branch_name(next(tags)), "type": branch}],
            }
    return branches


def _branch_name(number: int) -> str:
    return f"__branch{number}"
