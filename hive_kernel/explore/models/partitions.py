"""Which directories a WHERE makes a query read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.core.errors import HiveError
from hive_kernel.core.notices import Notice
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Snapshot, Trial
from hive_kernel.planner.logical.nodes import Filter, Scan, scans_of
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.metastore.partitions import partition_name, partition_values


class Directory(NamedTuple):
    name: str  # under the table's own, as SHOW PARTITIONS has it
    size: int
    is_read: bool


@dataclass(frozen=True)
class Pruning:
    query: str
    table: Table
    directories: Sequence[Directory]
    # The part of the condition that the directories' names decide, and the part that each row is tested for.
    on_directories: str | None
    on_rows: str | None
    rows_read: int
    rows_kept: int
    is_pushdown_off: bool  # while there is a condition to push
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
            rest += f"\nWHERE {inputs.condition(trial.expanded(where), trial.settings, subqueries=True)}"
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
            on_directories=format_expression(scan.partition_filter) if scan.partition_filter else None,
            on_rows=format_expression(tests[0]) if tests else None,
            rows_read=trial.count(scan),
            rows_kept=trial.count(plan),
            is_pushdown_off=bool(where.strip()) and not trial.settings.flag("hive.optimize.ppd"),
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
