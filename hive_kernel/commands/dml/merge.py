"""UPDATE, DELETE and MERGE: a delete event for each row that goes, and an insert event for each that comes."""

from __future__ import annotations

from collections.abc import Sequence, Set

import numpy as np

from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import binder_for, deliveries_of, run_sink
from hive_kernel.commands.dml.storing import store
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.nested import fields_of
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.context import Context
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import UPDATE_IS_TWO_STATEMENTS
from hive_kernel.core.wording import counted
from hive_kernel.planner.logical.binding import Binder, bind_stored
from hive_kernel.planner.logical.binding.changes import Outcome, bind_outcomes, changed_table, outcome_of
from hive_kernel.planner.logical.nodes import Plan, Values, scans_of
from hive_kernel.sql.commands.queries import RowChange
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.metastore.partitions import partition_values
from hive_kernel.storage.warehouse.acid.writing import Write, next_write_id, record_write
from hive_kernel.storage.warehouse.layout.row_ids import decode_buckets
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.placing import admit_partition_times
from hive_kernel.storage.warehouse.staging import Delivery, Partitioning, Rows, TableTarget, partitioning

_RowsByPartition = dict[tuple[str, ...], Indices]


@handles(RowChange)
def change_rows(change: RowChange, environment: Environment, context: Context) -> Result:
    binder = binder_for(environment, context)
    with environment.warehouse.writing() as transaction:
        table = changed_table(change, binder)
        outputs = [run_sink(sink, binder) for sink in bind_outcomes(change, table, binder)]
        *columns, files, row_ids, outcome = map(concatenate, zip(*(each.columns for each in outputs), strict=True))
        stored, keys, outcomes = columns[: len(table.columns)], columns[len(table.columns) :], outcome.values()
        changed: dict[Outcome, _RowsByPartition] = {}
        for kind in Outcome:
            if len(rows := np.flatnonzero(outcomes == kind)):
                places = (
                    _partitions_by_value([key.take(rows) for key in keys], len(rows), table, binder)
                    if kind is Outcome.INSERTED
                    else _partitions_by_file(files.take(rows), table, outputs[0].sink)
                )
                changed[kind] = _rows_by_partition(rows, places)
        touched = {values for each in changed.values() for values in each}
        write_id = next_write_id(transaction, table, touched | _sharing_a_directory(touched, table, binder))
        table = record_write(transaction, table, write_id)  # As in Hive, even if no row changes.
        if Outcome.INSERTED in changed:
            table = admit_partition_times(transaction, table, context, keys)
        deliveries = [
            _deletes(target, row_ids.take(rows)) if write.deletes else _inserts(target, stored, rows, binder)
            for kind, write in _writes(change, write_id, context.settings)
            for values, rows in changed.get(kind, {}).items()
            for target in [_target(table, values, write)]
        ]
        store(deliveries, environment, context)
    counts = np.bincount(outcomes, minlength=len(Outcome))
    done = [f"{counted(counts[kind], 'row')} {kind.name.lower()}" for kind in changed]
    return Result(summary=f"{', '.join(done) or 'No row changed'} in {table.qualified_name}")


def _writes(change: RowChange, write_id: int, settings: Settings) -> list[tuple[Outcome, Write]]:
    """The folders that each clause writes, with the statement ids that Hive gives them."""
    clauses = [outcome_of(assignments) for _, assignments in change.matched]
    clauses += [Outcome.INSERTED] if change.not_matched else []
    parts: list[tuple[Outcome, FolderKind]] = []
    parts += [(each, FolderKind.DELETE_DELTA) for each in clauses if each is not Outcome.INSERTED]
    parts += [(each, FolderKind.DELTA) for each in clauses if each is not Outcome.DELETED]
    if settings.has(UPDATE_IS_TWO_STATEMENTS):
        return [(clause, Write(write_id, number, kind)) for number, (clause, kind) in enumerate(parts)]
    by_name = sorted(clauses, key=lambda each: each.name)
    return [(clause, Write(write_id, by_name.index(clause), kind)) for clause, kind in parts]


def _partitions_by_file(files: Column, table: Table, plan: Plan) -> Partitioning:
    """The partitions of rows that `plan` read from these files."""
    scans = (scan for scan in scans_of(plan) if scan.table.qualified_name == table.qualified_name)
    values = {file.location: partition.values if partition else () for scan in scans for partition, file in scan.files}
    groups = Groups.by([files])
    return Partitioning(groups, [values[name] for name in files.take(groups.first_rows()).to_list()])


def _partitions_by_value(keys: Sequence[Column], length: int, table: Table, binder: Binder) -> Partitioning:
    """The partitions for new rows. One that exists is preferred: for an INT column, `month=07` holds 7."""
    existing: dict[tuple[str, ...], tuple[str, ...]] = {}
    if partitions := binder.warehouse.metastore.partitions(table):
        groups, texts = partitioning((), partition_values(table, partitions, binder.context), len(partitions))
        for partition, group in zip(partitions, groups.codes, strict=True):
            existing.setdefault(texts[group], partition.values)
    groups, texts = partitioning((), keys, length)
    return Partitioning(groups, [existing.get(values, values) for values in texts])


def _sharing_a_directory(touched: Set[tuple[str, ...]], table: Table, binder: Binder) -> set[tuple[str, ...]]:
    """A write to one partition reaches any other in its directory."""
    partitions = binder.warehouse.metastore.partitions(table)
    locations = {each.location for each in partitions if each.values in touched}
    return {each.values for each in partitions if each.location in locations}


def _rows_by_partition(rows: Indices, places: Partitioning) -> _RowsByPartition:
    """Several groups may have one partition."""
    numbers: dict[tuple[str, ...], int] = {}
    merged = np.array([numbers.setdefault(values, len(numbers)) for values in places.values])
    groups = Groups(merged.take(places.groups.codes), len(numbers))
    return dict(zip(numbers, np.split(rows[groups.order()], np.cumsum(groups.sizes())), strict=False))


def _target(table: Table, values: Sequence[str], write: Write) -> TableTarget:
    spec = dict(zip((column.name for column in table.partition_columns), values, strict=True))
    return TableTarget(table=table, static_partition=spec, is_normalized=True, write=write)


def _deletes(target: TableTarget, row_ids: Column) -> Delivery:
    """Each goes to the bucket that its row is in. Hive merges files as it reads them, so they are in order of id."""
    row_ids = row_ids.take(np.lexsort([part.values() for part in reversed(fields_of(row_ids))]))
    buckets = decode_buckets(fields_of(row_ids)[1])
    return Delivery(target, [row_ids.type], [Rows([row_ids], Groups(buckets, int(buckets.max()) + 1))])


def _inserts(target: TableTarget, columns: Sequence[Column], rows: Indices, binder: Binder) -> Delivery:
    """They are checked and bucketed as by INSERT."""
    fields = [Field(column.name, column.type) for column in target.table.columns]
    values = Values({field: column.take(rows) for field, column in zip(fields, columns, strict=True)}, len(rows))
    return deliveries_of([run_sink(bind_stored(values, fields, target, binder), binder)])[0]
