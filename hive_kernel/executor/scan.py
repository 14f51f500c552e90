"""The table scan. A large file is read in several batches, one for each split, and small files several to a batch."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.nested import owners
from hive_kernel.compute.columns.selection import Mask, Selection
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.tuning import tuning
from hive_kernel.executor.execution import Batch, Execution, operator
from hive_kernel.executor.frames import empty_frame, frame_of
from hive_kernel.executor.join_keys import BuildKeys
from hive_kernel.executor.runtime_pruning import RuntimePruning
from hive_kernel.executor.skipping import StripeFilter
from hive_kernel.planner.logical.nodes import FILE_NAME, Scan, ScannedFile, references_of
from hive_kernel.planner.physical.nodes import ScanExec
from hive_kernel.storage.formats import base
from hive_kernel.storage.metastore.model import ROW_ID, ROW_ID_TYPE
from hive_kernel.storage.metastore.partitions import partition_values

_MAX_FILES_PER_LARGE_ONE = 12  # as a base has with its deltas
_ROWS_TRIED = 512
_MAX_USEFUL_SELECTIVITY = 0.35

_Rows = tuple[dict[str, Column], int]  # the columns by label, and their length


class _Split(NamedTuple):
    source: ScannedFile
    read: Callable[[], base.Decoded]
    read_rest: Callable[[], base.Decoded] | None  # the columns that are decoded only if a row passes the filters


@operator(ScanExec)
def run_scan(node: ScanExec, execution: Execution) -> Sequence[Batch]:
    scan, not_stored = node.scan, _not_stored(node.scan)
    names, rest = [field.name for field in scan.fields if field.name not in not_stored], []
    tests = [value for value, _ in execution.runtime_filters] + ([node.predicate] if node.predicate else [])
    tested = {field.name for field in references_of(tests) & scan.field_set}
    if tested - not_stored and _reads_columns_apart(scan):
        names, rest = [name for name in names if name in tested], [name for name in names if name not in tested]
    batches = [partial(_read, node, splits, execution) for splits in _combined(scan, names, rest, execution)]
    return execution.coalesced(node, batches) if node.predicate or tested else batches


def _reads_columns_apart(scan: Scan) -> bool:
    """Whether reading its files twice, for different columns, costs about as much as reading them once."""
    is_columnar = all((partition or scan.table).storage.has_stripes for partition, _ in scan.files)
    large = sum(file.size >= tuning.min_bytes_to_optimize for _, file in scan.files)
    return is_columnar and large * _MAX_FILES_PER_LARGE_ONE >= len(scan.files) > 0


def _combined(scan: Scan, names: Sequence[str], rest: Sequence[str], execution: Execution) -> Iterator[list[_Split]]:
    """The splits of each batch."""
    combined: list[_Split] = []
    size = 0
    warehouse, context = execution.warehouse, execution.context
    stripes = StripeFilter(scan, warehouse, context) if scan.stripe_filter else None
    pruning = RuntimePruning(scan, execution) if execution.runtime_filters else None
    for source in pruning.files() if pruning else scan.files:
        skipped = stripes.skipped(source) if stripes else frozenset()
        skipped |= pruning.skipped(source) if pruning else frozenset()
        readers_of = partial(
            warehouse.read, source.file, scan.table, source.partition, context=context, skipped=skipped
        )
        readers = readers_of(names)
        for read, read_rest in zip_longest(readers, readers_of(rest) if rest else ()):
            if combined and (size >= tuning.small_file_bytes_per_batch or len(readers) > 1):
                yield combined
                combined, size = [], 0
            combined.append(_Split(source, read, read_rest))
            size += source.file.size
    yield combined


def _read(node: ScanExec, splits: Sequence[_Split], execution: Execution) -> pd.DataFrame:
    check_cancelled()
    if not splits:
        return empty_frame(node.fields)
    columns, length = _decode(node.scan, splits, execution)
    rows = _Passing(columns, length)
    for label, build_keys in _selective_filters(columns, length, execution):
        rows.keep(build_keys.contains(rows.columns[label]))
    if node.predicate is not None:
        rows.keep(Evaluator(rows.columns, rows.length, execution.context)(node.predicate).values())
    if rest := [split.read_rest for split in splits if split.read_rest]:
        if not rows.length:
            return empty_frame(node.fields)
        rows.add(_labelled(node.scan, _stacked([read() for read in rest], execution)))
    return frame_of(node.labels, (rows.columns[field.label] for field in node.fields), rows.length)


class _Passing:
    """The rows of a batch that have passed the filters so far."""

    def __init__(self, columns: dict[str, Column], length: int) -> None:
        self.columns, self.length = columns, length
        self._selections: list[Selection] = []

    def keep(self, is_kept: Mask) -> None:
        if len(rows := Selection(np.flatnonzero(is_kept))) < self.length:
            self.columns, self.length = {label: column.take(rows) for label, column in self.columns.items()}, len(rows)
            self._selections.append(rows)

    def add(self, unfiltered: dict[str, Column]) -> None:
        for label, column in unfiltered.items():
            self.columns[label] = reduce(lambda kept, rows: kept.take(rows), self._selections, column)


def _decode(scan: Scan, splits: Sequence[_Split], execution: Execution) -> _Rows:
    decoded = [split.read() for split in splits]
    columns, lengths = _stacked(decoded, execution), [part.length for part in decoded]
    if not _not_stored(scan).isdisjoint(field.name for field in scan.fields):
        of_each_split = _file_columns(scan, [split.source for split in splits], execution)
        if len(splits) == 1:
            columns.update({name: Constant(column, lengths[0]) for name, column in of_each_split.items()})
        else:
            rows = owners(np.array(lengths))
            columns.update({name: column.take(rows) for name, column in of_each_split.items()})
    return _labelled(scan, columns), sum(lengths)


def _stacked(decoded: Sequence[base.Decoded], execution: Execution) -> dict[str, Column]:
    for notice in (notice for part in decoded for notice in part.notices):
        execution.context.notify(notice.text, notice.fix, notice.topic)
    return {name: concatenate([part.columns[name] for part in decoded]) for name in decoded[0].columns}


def _labelled(scan: Scan, by_name: dict[str, Column]) -> dict[str, Column]:
    return {field.label: by_name[field.name] for field in scan.fields if field.name in by_name}


def _not_stored(scan: Scan) -> set[str]:
    names = {FILE_NAME, *(column.name for column in scan.table.partition_columns)}
    return names if scan.table.has_row_ids else names | {ROW_ID}


def _file_columns(scan: Scan, sources: Sequence[ScannedFile], execution: Execution) -> dict[str, Column]:
    """The columns that are the same throughout a file, with a row for each of these."""
    columns = {FILE_NAME: Column.of_texts([source.file.location for source in sources])}
    if not scan.table.has_row_ids and any(field.name == ROW_ID for field in scan.fields):
        columns[ROW_ID] = Column.of(ROW_ID_TYPE, [None] * len(sources))
    if partitions := [source.partition for source in sources if source.partition]:
        values = partition_values(scan.table, partitions, execution.context)
        columns.update(zip((column.name for column in scan.table.partition_columns), values, strict=True))
    return columns


def _selective_filters(columns: dict[str, Column], length: int, execution: Execution) -> list[tuple[str, BuildKeys]]:
    """The runtime filters that drop enough of a few rows to be worth applying to all; first the one that drops most."""
    on_fields = ((value.label, keys) for value, keys in execution.runtime_filters if isinstance(value, Field))
    if not (filters := [(label, keys) for label, keys in on_fields if label in columns]):
        return []
    tried = Selection(np.arange(0, length, length // _ROWS_TRIED + 1))
    passed = {(label, keys): np.count_nonzero(keys.contains(columns[label].take(tried))) for label, keys in filters}
    useful = (each for each, count in passed.items() if count <= _MAX_USEFUL_SELECTIVITY * len(tried))
    return sorted(useful, key=passed.__getitem__)
