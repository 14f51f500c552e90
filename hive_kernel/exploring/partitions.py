"""Which directories a WHERE makes a query read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.errors import HiveError
from hive_kernel.exploring import typed
from hive_kernel.exploring.trials import Snapshot, Trial
from hive_kernel.exploring.typed import Source
from hive_kernel.expressions.spelling import spelled
from hive_kernel.metastore.model import Table
from hive_kernel.metastore.partitions import partition_name, partition_values
from hive_kernel.notices import Notice
from hive_kernel.planner.plan import Filter, Scan, scans_of


class Directory(NamedTuple):
    name: str  # under the table's own, as SHOW PARTITIONS has it
    size: int
    is_read: bool


@dataclass(frozen=True)
class Pruning:
    query: str
    table: Table
    directories: Sequence[Directory]
    # The part of the condition that directories' names settle, and the part that each row is tested for.
    on_directories: str | None
    on_rows: str | None
    rows_read: int
    rows_kept: int
    notices: Sequence[Notice]

    @property
    def size(self) -> int:
        return sum(directory.size for directory in self.directories)

    @property
    def size_read(self) -> int:
        return sum(directory.size for directory in self.directories if directory.is_read)


def pruning_of(snapshot: Snapshot, source: Source, where: str) -> Pruning:
    """Under the session's own settings, so that strict mode refuses here what it refuses in a cell."""
    with snapshot.trial({}) as trial:
        rest = f"FROM {source}"
        if where.strip():
            rest += f"\nWHERE {typed.condition(trial.expanded(where), subqueries=True)}"
        # With no column to decode, the run is quick on any table.
        plan = trial.optimized(trial.bound(f"SELECT 1 {rest}"))
        if not (scans := scans_of(plan)):
            raise HiveError(
                f"{source.name} has no directories", hint="Store it first, with CREATE TABLE ... AS SELECT."
            )
        scan = scans[0]
        tests = [node.predicate for node in plan.walk() if isinstance(node, Filter) and node.input is scan]
        return Pruning(
            query=f"SELECT * {rest}",
            table=scan.table,
            directories=_directories(trial, scan),
            on_directories=spelled(scan.partition_filter) if scan.partition_filter else None,
            on_rows=spelled(tests[0]) if tests else None,
            rows_read=trial.count(scan),
            rows_kept=trial.count(plan),
            notices=trial.notices,
        )


def _directories(trial: Trial, scan: Scan) -> list[Directory]:
    table, warehouse = scan.table, trial.environment.warehouse
    if not table.partition_columns:
        return [Directory(table.name, scan.size, is_read=True)]
    read, partitions = {each.values for each in scan.partitions}, warehouse.metastore.partitions(table)
    # By value, so that month=2 comes before month=10.
    order = sort_order([SortColumn(values) for values in partition_values(table, partitions, trial.context)])
    return [
        Directory(
            partition_name(table, partition.values),
            sum(file.size for file in warehouse.files_of(table, partition, trial.context)),
            partition.values in read,
        )
        for partition in (partitions[at] for at in order)
    ]
