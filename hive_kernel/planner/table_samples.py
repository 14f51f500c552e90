"""A few rows from the two ends of each table that a plan reads, for estimates to go by."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence, Set
from itertools import islice
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.context import Context
from hive_kernel.errands import aside
from hive_kernel.expressions.nodes import Field
from hive_kernel.formats.base import Batch
from hive_kernel.planner.plan import Scan
from hive_kernel.threads import in_threads
from hive_kernel.warehouse import Warehouse

_ROWS_SAMPLED_A_PIECE = 1024


class TableSample(NamedTuple):
    fields: Sequence[Field]
    ends: Sequence[Batch]
    # How many the table has, if the rest of it is like its first piece.
    rows: float

    def column(self, field: Field) -> Column:
        """Evenly spaced rows."""
        picks = [np.arange(0, end.length, end.length // _ROWS_SAMPLED_A_PIECE + 1) for end in self.ends]
        return concatenate([end.columns[field.name].take(rows) for end, rows in zip(self.ends, picks, strict=True)])


class _Ends(NamedTuple):
    fields: Sequence[Field]
    readers: Sequence[Callable[[], Batch]]
    pieces: float


def sample_tables(
    scans: Sequence[Scan], used: Set[Field], warehouse: Warehouse, context: Context
) -> dict[Scan, TableSample]:
    """A sample of each scan that has any data.

    Every column that the query uses is decoded, and so cached, so that its run need not read these pieces again.
    """
    tables = {scan: _ends_of(scan, used, warehouse, context) for scan in scans if scan.size}
    every_reader = [read for ends in tables.values() for read in ends.readers]
    batches = iter(aside(lambda: in_threads(operator.call, every_reader)))
    samples = {}
    for scan, (fields, readers, pieces) in tables.items():
        ends = list(islice(batches, len(readers)))
        samples[scan] = TableSample(fields, ends, ends[0].length * pieces)
    return samples


def _ends_of(scan: Scan, used: Set[Field], warehouse: Warehouse, context: Context) -> _Ends:
    stored = {column.name for column in scan.table.columns}
    fields = [field for field in scan.columns if field in used and field.name in stored]
    files, names = [scanned for scanned in scan.files if scanned.file.size], [field.name for field in fields]
    first, *last = (
        warehouse.read(file, scan.table, partition, names, context) for partition, file in files[:1] + files[1:][-1:]
    )
    readers = [first[0], *(last[0] if last else first[1:])[-1:]]
    return _Ends(fields, readers, len(first) * scan.size / files[0].file.size)
