"""The rows of a transactional table's ORC file, which are events: each inserts or deletes the row with some id.

On disk an event is five numbers and a struct, `row`. In a `Layout` it is flat: the five, then the table's columns.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import orc

from hive_kernel.compute.casts import parts_of
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import structs_of
from hive_kernel.core.datatypes import BIGINT, INT, DataType, StructType, UnionType
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.errors import DamageError, reading
from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS

ROW = "row"
STORED_NAMES = ("operation", "originalTransaction", "bucket", "rowId", "currentTransaction")
# No table has a column with a capital in its name.
EVENT_NAMES = tuple(f"EVENT.{name}" for name in STORED_NAMES)
EVENT_TYPES = (INT, BIGINT, INT, BIGINT, BIGINT)
ACID_VERSION = "2"

_KEY_INDEX, _COUNTS = "hive.acid.key.index", "hive.acid.stats"


class Operation(IntEnum):
    INSERT = 0
    DELETE = 2  # 1 was Hive 2's update, which is now a delete and an insert.


def event_layout(layout: Layout) -> Layout:
    return replace(layout, names=[*EVENT_NAMES, *layout.names], types=[*EVENT_TYPES, *layout.types])


def is_event_layout(layout: Layout) -> bool:
    return layout.names[0] == EVENT_NAMES[0]


def _is_event_schema(schema: pa.Schema) -> bool:
    return bool(schema.names == [*STORED_NAMES, ROW] and pa.types.is_struct(schema.field(ROW).type))


def holds_events(path: Path) -> bool:
    """For an ORC file."""
    with reading(path, "ORC", *ARROW_ERRORS), pa.OSFile(str(path)) as source:
        return bool(source.size()) and _is_event_schema(orc.ORCFile(source).schema)


def flat_fields(schema: pa.Schema) -> list[pa.Field]:
    """Named as pyarrow selects them: `rowId`, `row.price`."""
    if not _is_event_schema(schema):
        raise DamageError("it has the name of a transactional table's file, but other columns")
    return [*list(schema)[:-1], *schema.field(ROW).flatten()]


def read_flat(file: orc.ORCFile, stripe: int, positions: Sequence[int]) -> list[pa.Array]:
    """Decode only the fields at these ascending positions in `flat_fields`."""
    fields = flat_fields(file.schema)
    batch = file.read_stripe(stripe, [fields[at].name for at in positions])
    arrays = list(batch.columns)
    return [*arrays[:-1], *arrays[-1].flatten()] if ROW in batch.schema.names else arrays


def nested(layout: Layout, columns: Sequence[Column]) -> tuple[Layout, list[Column]]:
    """Events of one operation, as they are stored. One that deletes has no row."""
    start, stop, is_delete = len(EVENT_NAMES), len(columns), (columns[0].values() == Operation.DELETE).any()
    if is_delete:  # pyarrow aborts on a union in a NULL struct. Any file may lack the table's last columns.
        stop = next((at for at, column in enumerate(columns) if _holds_unions(column.type)), stop)
    row_type = StructType(tuple(layout.names[start:stop]), tuple(layout.types[start:stop]))
    rows = Column.constant(row_type, None, len(columns[0])) if is_delete else structs_of(row_type, columns[start:])
    return replace(layout, names=[*STORED_NAMES, ROW], types=[*EVENT_TYPES, row_type]), [*columns[:start], rows]


def _holds_unions(type_: DataType) -> bool:
    return isinstance(type_, UnionType) or any(map(_holds_unions, parts_of(type_)))


def event_metadata(columns: Sequence[Column], stripe_lengths: Sequence[int]) -> dict[str, str]:
    """What Hive looks for in the footer. By the last id in each stripe, it finds the deletes that a split needs."""
    last_rows = np.cumsum(stripe_lengths, dtype=np.int64) - 1
    last_ids = zip(*(column.values()[last_rows] for column in columns[1:4]), strict=True)
    deletes = int(np.count_nonzero(columns[0].values() == Operation.DELETE))
    return {
        _KEY_INDEX: "".join(f"{write},{bucket},{row};" for write, bucket, row in last_ids),
        _COUNTS: f"{len(columns[0]) - deletes},0,{deletes}",
        "hive.acid.version": ACID_VERSION,
    }


def joined_metadata(pieces: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """The same for a file that has the stripes of several."""
    counts = zip(*(map(int, each[_COUNTS].split(",")) for each in pieces), strict=True)
    index = "".join(each[_KEY_INDEX] for each in pieces)
    return {**pieces[0], _KEY_INDEX: index, _COUNTS: ",".join(str(sum(own)) for own in counts)}
