"""A Parquet file's footer, less the annotations that would make pyarrow decode into slower forms."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

_ARROW_SCHEMA = b"ARROW:schema"
# How a schema's element ends in Thrift's compact form: DECIMAL, its scale and its precision, perhaps a field
# id, and perhaps the same again as a logical type.
_DECIMAL_FIELDS = rb"(?s)\x25\x0a\x15.\x15.(\x15[\x80-\xff]*.)?([\x1c\x2c]\x5c\x15.\x15.\x00\x00)?(?=\x00)"


class Footer:
    def __init__(self, path: Path) -> None:
        stored = pq.read_metadata(path)
        columns = [stored.schema.column(leaf) for leaf in range(stored.num_columns)]
        self.kinds: list[str] = [column.physical_type for column in columns]
        self._decimals = _integer_decimals(columns)
        self.metadata: Any = _without_annotations(stored, len(self._decimals))
        with pq.ParquetFile(path, metadata=self.metadata) as file:
            self.names: list[str] = file.schema_arrow.names
            self.leaves: list[list[int]] = [[] for _ in self.names]
            places = {name: at for at, name in enumerate(self.names)}
            for leaf, parts in enumerate(file.reader.column_paths):
                self.leaves[places[parts[0]]].append(leaf)

    def typed(self, place: int, array: pa.Array) -> pa.Array:
        """A decoded column, as decimals again if it was read as their digits."""
        if pa.types.is_integer(array.type) and (decimals := self._decimals.get(self.leaves[place][0])) is not None:
            return array.cast(pa.int64()).view(decimals)
        return array


def _integer_decimals(columns: Sequence[Any]) -> dict[int, pa.DataType]:
    """The type of each leaf that holds decimals, if all of them are unnested and stored as integers."""
    decimals = {leaf: column for leaf, column in enumerate(columns) if column.converted_type == "DECIMAL"}
    for column in decimals.values():
        is_nested = column.path != column.name or column.max_repetition_level
        if is_nested or column.physical_type not in ("INT32", "INT64"):
            return {}
    return {leaf: pa.decimal64(column.precision, column.scale) for leaf, column in decimals.items()}


def _without_annotations(metadata: Any, decimals: int) -> Any:
    """Arrow would pay to restore the forms that its writer's arrays had, and to give decimals 128 bits."""
    if not decimals and _ARROW_SCHEMA not in (metadata.metadata or {}):
        return metadata
    stream = io.BytesIO()
    metadata.write_metadata_file(stream)
    footer = stream.getvalue()[4:-8].replace(_ARROW_SCHEMA, _ARROW_SCHEMA.lower())
    if decimals:
        footer = re.sub(_DECIMAL_FIELDS, b"", footer, count=decimals)
    return pq.read_metadata(pa.BufferReader(b"PAR1%b%bPAR1" % (footer, len(footer).to_bytes(4, "little"))))
