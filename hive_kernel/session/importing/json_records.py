"""JSON: an array of objects, an object on each line, or one object around an array."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

import pyarrow as pa

from hive_kernel.compute.casts.pandas_bridge import from_arrow
from hive_kernel.core.wording import first_few
from hive_kernel.session.importing.inference import from_strings, require_text_columns
from hive_kernel.session.importing.options import FileImportError, Options
from hive_kernel.session.importing.source import MAX_COLUMNS, Selected, Source, column_names
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.formats.storage import JSON

_JAR_NOTE = "-- On a cluster, this SerDe is in hive-hcatalog-core.jar."
_STORAGE = f"{_JAR_NOTE}\nROW FORMAT SERDE '{JSON}'\nSTORED AS TEXTFILE"
_SPACE = re.compile(r"\s*")
_SCALAR_TYPES = {
    frozenset(): pa.string(),
    frozenset([str]): pa.string(),
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
}


def read_json(text: str, options: Options) -> Source:
    options.require_only("JSON", "encoding", "key", "dates", "null", "text")
    builder = _Builder()
    try:
        documents = list(_documents(text))
        records = _records(documents, options.key)
        table = pa.table(builder.fields(records, ""))
    except (ValueError, RecursionError) as error:
        raise FileImportError(f"The file cannot be read as JSON: {error}") from None
    if not table.num_columns:
        raise FileImportError("The file is empty")
    require_text_columns(table.column_names, options)
    obstacle = None
    if records is not documents or len(records) != text.count("\n") + (not text.endswith("\n")):
        obstacle = "JsonSerDe needs exactly one object on each line"
    elif builder.has_renamed:
        obstacle = "JsonSerDe finds a column by its key, and some keys are not names"
    elif builder.as_text or re.search("NaN|Infinity", text):
        obstacle = "JsonSerDe cannot read some of its values"
    return Source(
        {name: from_arrow(pa.array([], table[name].type)).type for name in table.column_names},
        [_selected(name, table[name].combine_chunks(), options) for name in table.column_names],
        len(records),
        lambda: table,
        storage=_STORAGE,
        obstacle=obstacle,
        notices=[f"{path} is a STRING, because no other type holds all of its values." for path in builder.as_text],
    )


def _selected(name: str, values: pa.Array, options: Options) -> Selected:
    if values.type == pa.string():
        return from_strings(name, values, options)
    return Selected(name, backticked_if_needed(name), len(values) - values.null_count)


def _documents(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        document, position = decoder.raw_decode(text, space.end())
        yield document


def _records(documents: list[Any], key: str | None) -> list[Any]:
    records = documents
    only = documents[0] if len(documents) == 1 else None
    members = only.items() if isinstance(only, dict) else ()
    arrays = [name for name, value in members if isinstance(value, list) and value and isinstance(value[0], dict)]
    if key:
        if only is None or key not in arrays:
            raise FileImportError(f"--key names {key!r}, but the file is not one object with rows under that key")
        records = only[key]
    elif isinstance(only, list):
        records = only
    elif arrays and key is None:
        raise FileImportError(
            f"The file is one object, with rows under {first_few(list(map(repr, arrays)))}",
            hint=f"Take those rows with --key {arrays[0]!r}, or the object as one row with --key ''.",
        )
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise FileImportError(f"Item {number} is not an object, so it has no column names: {str(record)[:60]}")
    return records


class _Builder:
    """Makes arrays of JSON values. Arrow's own reader rounds long integers, and refuses a key with mixed types."""

    def __init__(self) -> None:
        self.has_renamed = False
        self.as_text: list[str] = []

    def fields(self, objects: Sequence[Any], prefix: str) -> dict[str, pa.Array]:
        keys = _keys(objects)
        names = column_names(keys)
        self.has_renamed |= names != [key.lower() for key in keys]
        return {
            name: self._array([each.get(key) if each else None for each in objects], prefix + name)
            for key, name in zip(keys, names, strict=True)
        }

    def _array(self, values: Sequence[Any], path: str) -> pa.Array:
        kinds = frozenset(map(type, values)) - {type(None)}
        if kinds == {dict} and 0 < len(_keys(values)) <= MAX_COLUMNS:
            fields = self.fields(values, f"{path}.")
            return pa.StructArray.from_arrays(fields.values(), names=list(fields), mask=_is_null(values))
        if kinds == {list}:
            offsets = pa.array(accumulate((len(each or ()) for each in values), initial=0), pa.int32())
            items = self._array(list(chain.from_iterable(filter(None, values))), f"{path}[]")
            return pa.ListArray.from_arrays(offsets, items, mask=_is_null(values))
        if kinds in _SCALAR_TYPES:
            try:
                return pa.array(values, _SCALAR_TYPES[kinds])
            except (OverflowError, pa.ArrowInvalid):  # An integer has more digits than the type keeps.
                pass
        self.as_text.append(path)
        texts = [each if isinstance(each, str | None) else json.dumps(each, ensure_ascii=False) for each in values]
        return pa.array(texts, pa.string())


def _keys(objects: Sequence[Any]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(filter(None, objects))))


def _is_null(values: Sequence[Any]) -> pa.Array:
    return pa.array([value is None for value in values], pa.bool_())
