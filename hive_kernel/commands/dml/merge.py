"""UPDATE, DELETE and MERGE: a delete event for each row that goes, and an insert event for each that comes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import partial

import numpy as np

from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import binder_for, stream_sinks
from hive_kernel.commands.dml.storing import store
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.nested import fields_of
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.lazy import lazy
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import UPDATE_IS_TWO_STATEMENTS
from hive_kernel.core.wording import counted
from hive_kernel.executor import Part
from hive_kernel.planner.logical.binding import Binder
from hive_kernel.planner.logical.binding.changes import Outcome, bind_changes, changed_table, outcome_of
from hive_kernel.planner.logical.nodes import Plan, scans_of
from hive_kernel.sql.commands.queries import RowChange
from hive_kernel.storage.metastore.model import ROW_ID_TYPE, Table
from hive_kernel.storage.metastore.partitions import partition_values
from hive_kernel.storage.warehouse.layout.row_ids import decode_buckets
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.staging import Delivery, Partitioning, Rows, TableTarget, partitioning
from hive_kernel.storage.warehouse.writes import Write, next_write_id, record_write


@handles(RowChange)
def change_rows(change: RowChange, environment: Environment, context: Context) -> Result:
    """The changed rows are found first, since the write's id depends on their partitions. They spill if need be."""
    binder = binder_for(environment, context)
    with environment.warehouse.writing() as transaction:
        table = changed_table(change, binder)
        writes = _writes(change, context.settings)
        bound = bind_changes(change, table, [(kind, write.deletes) for kind, write in writes], binder)
        plan, (changed, *outputs) = stream_sinks(bound, binder)
        places = _Places(table, plan, binder)
        counts, touched = run_cancellable(partial(_survey, changed, places))
        write_id = next_write_id(transaction, table, places.with_those_sharing_a_directory(touched))
        deliveries = [
            Delivery(
                TableTarget(table=table, write=replace(write, id=write_id)),
                [ROW_ID_TYPE] if write.deletes else [column.type for column in table.columns],
                map(partial(_deletes, places) if write.deletes else partial(_inserts, kind, places), parts),
            )
            for (kind, write), parts in zip(writes, outputs, strict=True)
            if counts[kind]
        ]
        if deliveries:
            store(deliveries, environment, context)
        else:
            record_write(transaction, table, write_id)  # As in Hive, even if no row changes.
    done = [f"{counted(counts[kind], 'row')} {kind.name.lower()}" for kind in Outcome if counts[kind]]
    return Result(summary=f"{', '.join(done) or 'No row changed'} in {table.qualified_name}")


def _writes(change: RowChange, settings: Settings) -> list[tuple[Outcome, Write]]:
    """The folders that each clause writes, with the statement ids that Hive gives them, and no write id yet."""
    clauses = [outcome_of(assignments) for _, assignments in change.matched]
    clauses += [Outcome.INSERTED] if change.not_matched else []
    parts: list[tuple[Outcome, FolderKind]] = []
    parts += [(each, FolderKind.DELETE_DELTA) for each in clauses if each is not Outcome.INSERTED]
    parts += [(each, FolderKind.DELTA) for each in clauses if each is not Outcome.DELETED]
    if settings.has(UPDATE_IS_TWO_STATEMENTS):
        return [(clause, Write(0, number, kind)) for number, (clause, kind) in enumerate(parts)]
    by_name = sorted(clauses, key=lambda each: each.name)
    return [(clause, Write(0, by_name.index(clause), kind)) for clause, kind in parts]


class _Places:
    """Finds the partitions of the rows that a plan changes."""

    def __init__(self, table: Table, plan: Plan, binder: Binder) -> None:
        self.table, self._partitions = table, binder.warehouse.metastore.partitions(table)
        scans = (scan for scan in scans_of(plan) if scan.table.qualified_name == table.qualified_name)
        self._of_files = {file.location: each.values for scan in scans for each, file in scan.files if each}
        self._context = binder.context

    def of(self, kind: Outcome, columns: Sequence[Column], length: int) -> Partitioning:
        """By the keys of new rows, or by the files of old ones. With no partitions there are no such columns."""
        if kind is Outcome.INSERTED or not columns:
            groups, texts = partitioning((), columns, length)
            return Partitioning.merging(groups, (self._existing.get(values, values) for values in texts))
        groups = Groups.by(columns)
        return Partitioning.merging(
            groups, map(self._of_files.__getitem__, columns[0].take(groups.first_rows()).to_list())
        )

    def with_those_sharing_a_directory(self, touched: Set[tuple[str, ...]]) -> set[tuple[str, ...]]:
        """A write to one partition reaches any other in its directory."""
        locations = {each.location for each in self._partitions if each.values in touched}
        return {*touched, *(each.values for each in self._partitions if each.location in locations)}

    @lazy
    def _existing(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """A new row prefers a partition that exists: for an INT column, `month=07` holds 7."""
        existing: dict[tuple[str, ...], tuple[str, ...]] = {}
        if partitions := self._partitions:
            groups, texts = partitioning((), partition_values(self.table, partitions, self._context), len(partitions))
            for partition, group in zip(partitions, groups.codes, strict=True):
                existing.setdefault(texts[group], partition.values)
        return existing


def _survey(changed: Iterable[Part], places: _Places) -> tuple[Counter[Outcome], set[tuple[str, ...]]]:
    """How many rows have each outcome, and the partitions of them all."""
    counts, touched = Counter[Outcome](), set[tuple[str, ...]]()
    for part in changed:
        outcomes, *columns = part.rows.columns
        for kind in Outcome:
            if len(rows := Selection(np.flatnonzero(outcomes.values() == kind))):
                own = columns[1:] if kind is Outcome.INSERTED else columns[:1]
                touched.update(places.of(kind, [column.take(rows) for column in own], len(rows)).values)
                counts[kind] += len(rows)
    return counts, touched


def _deletes(places: _Places, part: Part) -> Rows:
    """Each goes to the bucket that its row is in."""
    row_ids, *files = part.rows.columns
    buckets, partitions = decode_buckets(fields_of(row_ids)[1]), places.of(Outcome.DELETED, files, len(row_ids))
    return Rows([row_ids], Groups(buckets, int(buckets.max(initial=0)) + 1), part.is_last, partitions)


def _inserts(kind: Outcome, places: _Places, part: Part) -> Rows:
    """The keys of new rows stay, since a time among them can change how the table stores times."""
    columns, width = part.rows.columns, len(places.table.columns)
    partitions = places.of(kind, columns[width:], len(columns[0]))
    return Rows(columns if kind is Outcome.INSERTED else columns[:width], part.rows.reducers, part.is_last, partitions)
