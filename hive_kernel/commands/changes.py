"""UPDATE, DELETE and MERGE. Each rewrites the partitions in which a row changed, in one transaction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.selection import Indices
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.queries import binder_for, deliveries_of
from hive_kernel.commands.storing import store
from hive_kernel.context import Context
from hive_kernel.executor.running import Output, execution_for, run_plan
from hive_kernel.expressions.nodes import Field
from hive_kernel.metastore.model import Table
from hive_kernel.planner.binding import Binder, bind_stored
from hive_kernel.planner.binding.changes import Outcome, bind_added_rows, bind_existing_rows, changed_table
from hive_kernel.planner.plan import Plan, Sink, Values
from hive_kernel.planner.rules import optimized
from hive_kernel.result import Result
from hive_kernel.syntax.commands.changes import Change
from hive_kernel.warehouse.targets import TableTarget
from hive_kernel.warehouse.writing import partitioning


@handles(Change)
def change_rows(change: Change, environment: Environment, context: Context) -> Result:
    binder = binder_for(environment, context)
    # The writer's lock is held from the first read, so that no other session's change is lost.
    with environment.warehouse.writing():
        table = changed_table(change, binder)
        sinks = [bind_existing_rows(change, table, binder)] if change.matched else []
        if change.not_matched:
            sinks.append(bind_added_rows(change, change.not_matched, table, binder))
        parts = [_run(sink, binder).columns for sink in sinks]
        *columns, outcome = (concatenate(pieces) for pieces in zip(*parts, strict=True))
        outcomes = outcome.values()
        outputs = [_run(sink, binder) for sink in _rewrites(table, columns, outcomes, binder)]
        if outputs:
            store(deliveries_of(outputs), environment, context)
    counts = np.bincount(outcomes, minlength=len(Outcome))
    done = [f"{counts[kind]:,} row(s) {kind.name.lower()}" for kind in Outcome if kind and counts[kind]]
    return Result(summary=f"{', '.join(done) or 'No row changed'} in {table.qualified_name}")


def _run(plan: Plan, binder: Binder) -> Output:
    plan = optimized(plan, binder.warehouse, binder.context)
    return run_plan(plan, execution_for(plan, binder.warehouse, binder.context))[0]


def _rewrites(table: Table, columns: Sequence[Column], outcomes: Indices, binder: Binder) -> Iterator[Sink]:
    """A write for each partition with a change. One that only gains rows keeps its files."""
    stored, keys = columns[: len(table.columns)], columns[len(table.columns) :]
    partitions, specs = partitioning((), keys, len(outcomes))
    for rows, texts in zip(np.split(partitions.order(), np.cumsum(partitions.sizes())), specs, strict=False):
        own = outcomes[rows]
        if not own.any():
            continue
        overwrite = bool(np.isin(own, [Outcome.UPDATED, Outcome.DELETED]).any())
        written = rows[own != Outcome.DELETED if overwrite else own == Outcome.INSERTED]
        spec = dict(zip((column.name for column in table.partition_columns), texts, strict=True))
        fields = [Field(column.name, column.type) for column in table.columns]
        values = Values(
            {field: column.take(written) for field, column in zip(fields, stored, strict=True)}, len(written)
        )
        yield bind_stored(
            values, fields, TableTarget(table=table, static_partition=spec, overwrite=overwrite), binder
        )
