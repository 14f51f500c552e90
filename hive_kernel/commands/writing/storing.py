"""The last step of INSERT and CREATE TABLE AS: rows become files, and the files join their tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from hive_kernel.commands.defining.partition_specs import (
    filter_partitions,
    mention_unreadable_values,
    require_allowed_values,
)
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.writing.rules import destination_values, require_mutable, require_within_limits
from hive_kernel.context import Context
from hive_kernel.errands import aside
from hive_kernel.errors import ExecutionError, HiveError
from hive_kernel.formats.base import Layout
from hive_kernel.metastore.model import Table
from hive_kernel.metastore.partitions import default_partition, partition_name
from hive_kernel.result import Result
from hive_kernel.warehouse import Transaction
from hive_kernel.warehouse.layout import file_layout, require_changeable
from hive_kernel.warehouse.locations import location_of, uri_of
from hive_kernel.warehouse.placing import Arrival, add_to_table, place_files
from hive_kernel.warehouse.reading import layout_of
from hive_kernel.warehouse.targets import Delivery, DirectoryTarget, TableTarget
from hive_kernel.warehouse.writing import partitioning, stage_rows
from hive_kernel.wording import counted, first_few

# Puts staged files in their place, and says what it did.
Placement = Callable[[Transaction], str]
# The partitions that a statement has put rows in so far, each with its table's name.
Written = set[tuple[str, tuple[str, ...]]]


def store(
    deliveries: Sequence[Delivery], environment: Environment, context: Context, *, is_brief: bool = False
) -> Result:
    """Store all the deliveries or none. Their files are written before readers are kept out."""
    warehouse = environment.warehouse
    with warehouse.writing() as transaction, ExitStack() as stack:
        stagings = [stack.enter_context(warehouse.staging()) for _ in deliveries]
        stage = partial(_stage, written=set(), context=context)
        placements = aside(lambda: list(map(stage, deliveries, stagings)), is_brief=is_brief)
        # As in Hive, dynamic partitions are placed last, which tells where two branches overwrite one partition.
        order = sorted(range(len(deliveries)), key=lambda at: _is_dynamic(deliveries[at]))
        summaries = {at: placements[at](transaction) for at in order}
        return Result(summary="; ".join(summaries[at] for at in range(len(deliveries))))


def _is_dynamic(delivery: Delivery) -> bool:
    return isinstance(delivery.target, TableTarget) and delivery.target.is_dynamic


def _stage(delivery: Delivery, staging: Path, written: Written, context: Context) -> Placement:
    if isinstance(delivery.target, DirectoryTarget):
        return _stage_for_directory(delivery, delivery.target, staging, context)
    return _stage_for_table(delivery, delivery.target, staging, written, context)


def _stage_for_directory(delivery: Delivery, target: DirectoryTarget, staging: Path, context: Context) -> Placement:
    location, length = location_of(target.path, local=target.local), len(delivery.columns[0])
    names = [f"_col{position}" for position in range(len(delivery.columns))]
    layout = Layout(names, [column.type for column in delivery.columns], target.storage)
    whole = partitioning((), (), length)
    [arrival] = stage_rows(
        staging, layout, delivery.columns, whole, delivery.reducers, every_reducer=True, context=context
    )

    def place(transaction: Transaction) -> str:
        transaction.empty([location], context)
        place_files(transaction, [(arrival.folder, location)])
        return f"Wrote {counted(length, 'row')} to {uri_of(location)}"

    return place


def _stage_for_table(
    delivery: Delivery, target: TableTarget, staging: Path, written: Written, context: Context
) -> Placement:
    table = target.table
    stored, dynamic = delivery.columns[: len(table.columns)], delivery.columns[len(table.columns) :]
    spec = target.static_partition
    static = tuple(spec.values()) if target.is_spelled else destination_values(table, spec, len(spec), context)
    partitions = partitioning(static, dynamic, len(stored[0]), default_partition(context))
    require_allowed_values([value for values in partitions.values for value in values], context)
    if dynamic:
        require_within_limits(partitions, delivery.reducers, table.bucketing is not None, context)
    every_reducer = not dynamic or table.bucketing is not None
    # As in Hive, CREATE TABLE AS makes no directories for skewed values.
    layout, below = layout_of(table), None if target.creates_table else file_layout(table).subdirectories(stored)
    arrivals = stage_rows(
        staging,
        layout,
        stored,
        partitions,
        delivery.reducers,
        every_reducer=every_reducer,
        below=below,
        context=context,
    )
    return partial(_place_in_table, target, arrivals, written, context)


def _place_in_table(
    target: TableTarget, arrivals: Sequence[Arrival], written: Written, context: Context, transaction: Transaction
) -> str:
    table = _created(target.table, transaction) if target.creates_table else _as_it_is_now(target.table, transaction)
    if (
        target.if_not_exists
        and table.partition_columns
        and transaction.metastore.find_partition(table, arrivals[0].values)
    ):
        return f"Left {table.qualified_name} as it was, since {partition_name(table, arrivals[0].values)} exists"
    if target.is_dynamic:  # As in Hive, even if no row goes there.
        archived = transaction.metastore.archived_partitions(table)
        require_changeable(table, filter_partitions(table, archived, target.static_partition, context), "Insert")
        mention_unreadable_values(table, [arrival.values for arrival in arrivals], context)
    _note_written(target, arrivals, written, context)
    require_mutable(transaction, table, arrivals, target.overwrite)
    add_to_table(transaction, table, arrivals, target.overwrite or target.creates_table, context)
    rows = counted(sum(arrival.counted.rows for arrival in arrivals if arrival.counted), "row")
    if target.creates_table:
        return f"Created table {table.qualified_name} with {rows}"
    places = f"{counted(len(arrivals), 'partition')} of " if table.partition_columns else ""
    return f"Wrote {rows} to {places}{table.qualified_name}"


def _note_written(target: TableTarget, arrivals: Sequence[Arrival], written: Written, context: Context) -> None:
    name = target.table.qualified_name
    again = [partition_name(target.table, each.values) for each in arrivals if (name, each.values) in written]
    if again and target.overwrite:
        context.notify(
            f"Two branches wrote {first_few(again)} of {name}, and one overwrote the other's rows, as in Hive. "
            "To keep both, write one INSERT with UNION ALL."
        )
    written.update((name, each.values) for each in arrivals if each.counted and each.counted.rows)


def _created(table: Table, transaction: Transaction) -> Table:
    transaction.metastore.database(table.database)
    namesake = transaction.metastore.find_table(table.database, table.name, temporary=table.temporary)
    if namesake and namesake.temporary == table.temporary:
        raise HiveError(f"Table already exists: {table.qualified_name}")
    transaction.put_table(table)
    return table


def _as_it_is_now(table: Table, transaction: Transaction) -> Table:
    """The table's present record, provided that files written for the earlier one still fit it.

    No other session can have changed it, but a Python function in the query can.
    """
    now = transaction.metastore.find_table(table.database, table.name)
    shape = ("columns", "partition_columns", "storage", "bucketing", "skew")
    if now is None or any(getattr(now, part) != getattr(table, part) for part in shape):
        message = f"{table.qualified_name} was dropped or altered while this statement ran"
        raise ExecutionError(message, hint="Nothing was written. Run the statement again.")
    return now
