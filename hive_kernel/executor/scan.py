"""The table scan. A large file is read in several batches, one for each split, and small files several to a batch."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.nested import owners
from hive_kernel.compute.columns.selection import Mask, Selection
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.execution import Batch, Execution, operator
from hive_kernel.executor.frames import empty_frame, frame_of
from hive_kernel.executor.runtime_pruning import RuntimePruning
from hive_kernel.executor.skipping import StripeFilter
from hive_kernel.planner.logical.nodes import FILE_NAME, Scan, ScannedFile
from hive_kernel.planner.physical.nodes import ScanExec
from hive_kernel.storage.formats import base
from hive_kernel.storage.metastore.model import ROW_ID, ROW_ID_TYPE
from hive_kernel.storage.metastore.partitions import partition_values

_ROWS_TRIED = 512
_MAX_USEFUL_SELECTIVITY = 0.35

_Rows = tuple[dict[str, Column], int]  # the columns by label, and their length


class _Split(NamedTuple):
    source: ScannedFile
    read: Callable[[], base.Decoded]


@operator(ScanExec)
def run_scan(node: ScanExec, execution: Execution) -> Sequence[Batch]:
    not_stored = {FILE_NAME, *(column.name for column in node.scan.table.partition_columns)}
    if not node.scan.table.has_row_ids:
        not_stored.add(ROW_ID)
    names = [field.name for field in node.scan.fields if field.name not in not_stored]
    batches = [partial(_read, node, splits, names, execution) for splits in _combined(node.scan, names, execution)]
    is_filtered = node.predicate or any(field in node.scan.fields for field, _ in execution.runtime_filters)
    return execution.coalesced(node, batches) if is_filtered else batches


def _combined(scan: Scan, names: Sequence[str], execution: Execution) -> Iterator[list[_Split]]:
    """The splits of each batch."""
    combined: list[_Split] = []
    size = 0
    warehouse, context = execution.warehouse, execution.context
    stripes = StripeFilter(scan, warehouse, context) if scan.stripe_filter else None
    pruning = RuntimePruning(scan, execution) if execution.runtime_filters else None
    for source in pruning.files() if pruning else scan.files:
        skipped = stripes.skipped(source) if stripes else frozenset()
        skipped |= pruning.skipped(source) if pruning else frozenset()
        readers = warehouse.read(source.file, scan.table, source.partition, names, context, skipped)
        for read in readers:
            if combined and (size >= tuning.small_file_bytes_per_batch or len(readers) > 1):
                yield combined
                combined, size = [], 0
            combined.append(_Split(source, read))
            size += source.file.size
    yield combined


def _read(node: ScanExec, splits: Sequence[_Split], names: Sequence[str], execution: Execution) -> pd.DataFrame:
    check_cancelled()
    if not splits:
        return empty_frame(node.fields)
    columns, length = _decode(node.scan, splits, names, execution)
    for label, build_keys in _selective_filters(columns, length, execution):
        columns, length = _where(columns, build_keys.contains([columns[label]]))
    if node.predicate is not None:
        columns, length = _where(columns, Evaluator(columns, length, execution.context)(node.predicate).values())
    return frame_of(node.labels, (columns[field.label] for field in node.fields), length)


def _decode(scan: Scan, splits: Sequence[_Split], names: Sequence[str], execution: Execution) -> _Rows:
    decoded = [split.read() for split in splits]
    lengths = [part.length for part in decoded]
    for notice in (notice for part in decoded for notice in part.notices):
        execution.context.notify(notice.text, notice.fix, notice.topic)
    columns = {name: concatenate([part.columns[name] for part in decoded]) for name in names}
    if len(names) < len(scan.fields):
        of_each_split = _file_columns(scan, [split.source for split in splits], execution)
        if len(splits) == 1:
            columns.update({name: Constant(column, lengths[0]) for name, column in of_each_split.items()})
        else:
            rows = owners(np.array(lengths))
            columns.update({name: column.take(rows) for name, column in of_each_split.items()})
    return {field.label: columns[field.name] for field in scan.fields}, sum(lengths)


def _file_columns(scan: Scan, sources: Sequence[ScannedFile], execution: Execution) -> dict[str, Column]:
    """The columns that are the same throughout a file, with a row for each of these."""
    columns = {FILE_NAME: Column.of_texts([source.file.location for source in sources])}
    if not scan.table.has_row_ids and any(field.name == ROW_ID for field in scan.fields):
        columns[ROW_ID] = Column.of(ROW_ID_TYPE, [None] * len(sources))
    if partitions := [source.partition for source in sources if source.partition]:
        values = partition_values(scan.table, partitions, execution.context)
        columns.update(zip((column.name for column in scan.table.partition_columns), values, strict=True))
    return columns


def _selective_filters(columns: dict[str, Column], length: int, execution: Execution) -> list[tuple[str, HashIndex]]:
    """The runtime filters that drop enough of a few rows to be worth applying to all; first the one that drops most."""
    if not (filters := [(field.label, keys) for field, keys in execution.runtime_filters if field.label in columns]):
        return []
    tried = Selection(np.arange(0, length, length // _ROWS_TRIED + 1))
    passed = {(label, keys): np.count_nonzero(keys.contains([columns[label].take(tried)])) for label, keys in filters}
    useful = (each for each, count in passed.items() if count <= _MAX_USEFUL_SELECTIVITY * len(tried))
    return sorted(useful, key=passed.__getitem__)


def _where(columns: dict[str, Column], is_kept: Mask) -> _Rows:
    if len(rows := Selection(np.flatnonzero(is_kept))) == len(is_kept):
        return columns, len(rows)
    return {label: column.take(rows) for label, column in columns.items()}, len(rows)
