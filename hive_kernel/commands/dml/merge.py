"""UPDATE, DELETE and MERGE. Each rewrites the partitions in which a row changed, in one transaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import binder_for, deliveries_of, run_sink
from hive_kernel.commands.dml.storing import store
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.context import Context
from hive_kernel.core.wording import counted
from hive_kernel.planner.logical.binding import Binder, bind_stored
from hive_kernel.planner.logical.binding.changes import Outcome, bind_outcomes, changed_table
from hive_kernel.planner.logical.nodes import Sink, Values
from hive_kernel.sql.commands.queries import RowChange
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.metastore.partitions import partition_values
from hive_kernel.storage.warehouse.staging import TableTarget, partitioning


@handles(RowChange)
def change_rows(change: RowChange, environment: Environment, context: Context) -> Result:
    binder = binder_for(environment, context)
    with environment.warehouse.writing():
        table = changed_table(change, binder)
        parts = [run_sink(sink, binder).columns for sink in bind_outcomes(change, table, binder)]
        *columns, outcome = (concatenate(batches) for batches in zip(*parts, strict=True))
        outcomes = outcome.values()
        outputs = [run_sink(sink, binder) for sink in _rewrites(table, columns, outcomes, binder)]
        if outputs:
            store(deliveries_of(outputs), environment, context)
    counts = np.bincount(outcomes, minlength=len(Outcome))
    done = [f"{counted(counts[kind], 'row')} {kind.name.lower()}" for kind in Outcome if kind and counts[kind]]
    return Result(summary=f"{', '.join(done) or 'No row changed'} in {table.qualified_name}")


def _rewrites(table: Table, columns: Sequence[Column], outcomes: Indices, binder: Binder) -> Iterator[Sink]:
    """A write for each partition with a change. One that only gains rows keeps its files."""
    stored, keys = columns[: len(table.columns)], columns[len(table.columns) :]
    partitions, specs = partitioning((), keys, len(outcomes))
    by_value = _partitions_by_value(table, binder)
    for rows, texts in zip(np.split(partitions.order(), np.cumsum(partitions.sizes())), specs, strict=False):
        own = outcomes[rows]
        if not own.any():
            continue
        overwrite = bool(np.isin(own, [Outcome.UPDATED, Outcome.DELETED]).any())
        written = rows[own != Outcome.DELETED if overwrite else own == Outcome.INSERTED]
        first, *duplicates = by_value.get(texts, [texts])
        yield _write(table, first, [column.take(written) for column in stored], overwrite, binder)
        for duplicate in duplicates if overwrite else ():
            yield _write(table, duplicate, [column.slice(0, 0) for column in stored], overwrite, binder)


def _partitions_by_value(table: Table, binder: Binder) -> dict[tuple[str, ...], list[tuple[str, ...]]]:
    """The partitions for each value. For an INT column, both `month=07` and `month=7` hold 7."""
    by_value: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    if table.partition_columns and (partitions := binder.warehouse.metastore.partitions(table)):
        groups, texts = partitioning((), partition_values(table, partitions, binder.context), len(partitions))
        for partition, group in zip(partitions, groups.codes, strict=True):
            by_value.setdefault(texts[group], []).append(partition.values)
    return by_value


def _write(table: Table, partition: Sequence[str], columns: Sequence[Column], overwrite: bool, binder: Binder) -> Sink:
    spec = dict(zip((column.name for column in table.partition_columns), partition, strict=True))
    fields = [Field(column.name, column.type) for column in table.columns]
    values = Values(dict(zip(fields, columns, strict=True)), len(columns[0]))
    return bind_stored(
        values, fields, TableTarget(table=table, static_partition=spec, is_normalized=True, overwrite=overwrite), binder
    )
