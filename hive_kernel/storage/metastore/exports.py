"""The `_metadata` file of EXPORT and IMPORT, which real Hive reads and writes too.

It is JSON that holds Hive's Thrift records as strings of Thrift's own JSON, in which a record maps each
field's number to `{type: value}` and a list is `[type, length, *items]`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from hive_kernel.sql import parse_type_name
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.metastore.model import (
    Bucketing,
    ColumnDefinition,
    Partition,
    Skew,
    SortedColumn,
    Table,
    TableKind,
)

_VERSION = "0.2"
_FIELD_NAME = re.compile(r"(?<=[<,])([^<>,:`]+):")  # stored without backticks, even if it is a reserved word

Field = dict[str, Any]


def export_text(table: Table, partitions: Sequence[Partition]) -> str:
    record = _record(
        {
            1: _text(table.name),
            2: _text(table.database),
            3: _text(table.owner),
            4: {"i32": table.created},
            7: _descriptor(table),
            8: _columns(table.partition_columns),
            9: _map(table.properties),
            12: _text(table.kind.value),
        }
    )
    records = [
        _record(
            {
                1: _texts(each.values),
                2: _text(table.database),
                3: _text(table.name),
                4: {"i32": each.created},
                6: _descriptor(each),
                7: _map(each.properties),
            }
        )
        for each in partitions
    ]
    return json.dumps({"version": _VERSION, "table": _compact(record), "partitions": [*map(_compact, records)]})


def parse_export(text: str) -> tuple[Table, list[Partition]]:
    """Raises ValueError if the text is not an export's metadata. Locations are left empty."""
    try:
        document = json.loads(text)
        return _table(_untagged("rec", json.loads(document["table"]))), [
            _partition(_untagged("rec", json.loads(each))) for each in document["partitions"]
        ]
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"a field is missing or invalid: {error}") from None


def _compact(record: Field) -> str:
    return json.dumps(record["rec"], separators=(",", ":"), ensure_ascii=False)


def _record(fields: Mapping[int, Field | None]) -> Field:
    return {"rec": {number: field for number, field in fields.items() if field is not None}}


def _text(text: str | None) -> Field | None:
    return None if text is None else {"str": text}


def _list(kind: str, items: Sequence[Field]) -> Field:
    return {"lst": [kind, len(items), *(item[kind] for item in items)]}


def _texts(texts: Sequence[str]) -> Field:
    return {"lst": ["str", len(texts), *texts]}


def _map(entries: Mapping[str, str], key_kind: str = "str") -> Field:
    return {"map": [key_kind, "str", len(entries), dict(entries)]}


def _columns(columns: Sequence[ColumnDefinition]) -> Field:
    return _list("rec", [_record({1: _text(c.name), 2: _text(str(c.type)), 3: _text(c.comment)}) for c in columns])


def _descriptor(owner: Table | Partition) -> Field:
    storage, buckets, skew = owner.storage, owner.bucketing or Bucketing((), -1), owner.skew or Skew((), ())
    order = [_record({1: _text(key.name), 2: {"i32": int(not key.descending)}}) for key in buckets.sorted_by]
    skewed_values = _list("lst", [_texts(values) for values in skew.values])
    return _record(
        {
            1: _columns(owner.columns),
            2: _text(owner.location),
            3: _text(storage.input_format),
            4: _text(storage.output_format),
            6: {"i32": buckets.count},
            7: _record({2: _text(storage.serde), 3: _map(storage.serde_properties)}),
            8: _texts(buckets.columns),
            9: _list("rec", order),
            10: _map({}),
            11: _record({1: _texts(skew.columns), 2: skewed_values, 3: _map({}, "lst")}),
            12: {"tf": int(skew.as_directories)},
        }
    )


def _untagged(kind: str, value: Any) -> Any:
    """Thrift's JSON without its type tags: a record becomes a dict by field number."""
    match kind:
        case "rec":
            return {int(number): _untagged(*field.popitem()) for number, field in value.items()}
        case "lst":
            return tuple(_untagged(value[0], item) for item in value[2:])
        case "map":
            return {key: _untagged(value[1], item) for key, item in value[3].items()}
    if not isinstance(value, str if kind == "str" else int):
        raise ValueError(f"{value!r} is not of type {kind}")
    return value


def _table(fields: Mapping[int, Any]) -> Table:
    return Table(
        database=fields[2],
        name=fields[1],
        kind=TableKind(fields[12]),
        partition_columns=_parse_columns(fields.get(8, ())),
        properties=dict(fields.get(9, {})),
        **_descriptor_fields(fields[7]),
    )


def _partition(fields: Mapping[int, Any]) -> Partition:
    return Partition(
        values=tuple(fields[1]), location="", properties=dict(fields.get(7, {})), **_descriptor_fields(fields[6])
    )


def _descriptor_fields(descriptor: Mapping[int, Any]) -> dict[str, Any]:
    """The fields that a table and a partition both take from a storage descriptor."""
    serde, order = descriptor[7], tuple(SortedColumn(key[1], not key[2]) for key in descriptor.get(9, ()))
    skew = descriptor.get(11, {})
    return {
        "skew": Skew(skew[1], skew[2], bool(descriptor.get(12))) if skew.get(1) else None,
        "columns": _parse_columns(descriptor[1]),
        "storage": Storage(descriptor[3], descriptor[4], serde.get(2, ""), dict(serde.get(3, {}))),
        "bucketing": Bucketing(descriptor[8], descriptor[6], order) if descriptor.get(8) else None,
    }


def _parse_columns(columns: Sequence[Mapping[int, str]]) -> tuple[ColumnDefinition, ...]:
    return tuple(
        ColumnDefinition(each[1], parse_type_name(_FIELD_NAME.sub(r"`\1`:", each[2])), each.get(3)) for each in columns
    )
