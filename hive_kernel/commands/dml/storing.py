"""The last step of INSERT and CREATE TABLE AS: write the rows to files, check Hive's limits, and commit the files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hive_kernel.commands.definitions.partition_specs import (
    Spec,
    filter_partitions,
    format_spec,
    given_values,
    notify_unreadable_values,
    require_allowed_values,
)
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.cancellation import run_cancellable, run_on_caller
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError, HiveError
from hive_kernel.core.wording import counted, first_few
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.stored_times import rule_for_writing
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.metastore.partitions import default_partition, partition_name
from hive_kernel.storage.metastore.protection import require_online
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.acid.compaction import compact_if_due
from hive_kernel.storage.warehouse.acid.writing import Write, next_write_id, record_write
from hive_kernel.storage.warehouse.layout import file_layout, require_changeable
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.locations import location_of, uri_of
from hive_kernel.storage.warehouse.placing import StagedFiles, add_to_table, file_sizes, place_files
from hive_kernel.storage.warehouse.readers import layout_of
from hive_kernel.storage.warehouse.staging import (
    Delivery,
    DirectoryTarget,
    Partitioning,
    TableTarget,
    partitioning,
    stage_rows,
)
from hive_kernel.storage.warehouse.statistics import gathered_columns

_MAX_PARTITIONS = "hive.exec.max.dynamic.partitions"
_MAX_PARTITIONS_PER_NODE = "hive.exec.max.dynamic.partitions.pernode"
_MAX_FILES = "hive.exec.max.created.files"

# Moves staged files into place, and returns a summary of what it did.
Placement = Callable[[Transaction], str]
# The partitions that a statement has put rows in so far, each with its table's name.
Written = set[tuple[str, tuple[str, ...]]]


class _Writes:
    """One statement's writes to transactional tables."""

    def __init__(self, transaction: Transaction) -> None:
        self.places: dict[tuple[str, tuple[str, ...]], Table] = {}  # keyed as `Written` is
        self._transaction = transaction
        self._latest: dict[str, Write] = {}

    def next(self, target: TableTarget, branch: int, partitions: Sequence[tuple[str, ...]]) -> Write:
        """Branches share an id, except with an overwrite, whose base would hide the others' deltas."""
        table, kind = target.table, FolderKind.BASE if target.overwrite else FolderKind.DELTA
        self.places.update({(table.qualified_name, values): table for values in partitions})
        if target.write:
            return target.write
        write_id = next_write_id(self._transaction, table, partitions)
        if latest := self._latest.get(table.qualified_name):
            write_id = max(write_id, latest.id + (FolderKind.BASE in (kind, latest.kind)))
        self._latest[table.qualified_name] = write = Write(write_id, branch, kind)
        return write


def destination_values(table: Table, spec: Spec, count: int, context: Context) -> tuple[str, ...]:
    """The values of the first `count` partition columns, all of which the spec must give."""
    given, names = (given_values(table, spec, context), [column.name for column in table.partition_columns[:count]])
    if not all(map(given.get, names)):
        hint = f"Give each of these a value that is not empty: {', '.join(names)}."
        raise HiveError(f"Partition not found {format_spec(spec)}", code=10006, hint=hint)
    return tuple(given[name] for name in names)


def store(
    deliveries: Sequence[Delivery], environment: Environment, context: Context, *, inline: bool = False
) -> Result:
    """Store all the outputs or none. Their files are written before readers are locked out."""
    warehouse = environment.warehouse
    with warehouse.writing() as transaction, ExitStack() as stack:
        stagings = [stack.enter_context(warehouse.staging()) for _ in deliveries]
        # As in Hive, dynamic partitions are placed last. That matters when two branches overwrite one partition.
        order = sorted(range(len(deliveries)), key=lambda at: _is_dynamic(deliveries[at]))
        stage = partial(_stage, written=set(), writes=(writes := _Writes(transaction)), context=context)
        placements = run_cancellable(
            lambda: {at: stage(deliveries[at], stagings[at], at) for at in order}, inline=inline
        )
        summaries = {at: placements[at](transaction) for at in order}
        for (_, values), table in writes.places.items():
            compact_if_due(warehouse, table, values, context)
        return Result(summary="; ".join(summaries[at] for at in range(len(deliveries))))


def _require_within_limits(partitions: Partitioning, reducers: Groups, is_bucketed: bool, context: Context) -> None:
    """Hive's limits on a dynamic insert. Each reducer stands for a task."""
    settings, count = context.settings, partitions.groups.count
    files = pd.unique(partitions.groups.codes * reducers.count + reducers.codes) if reducers.count > 1 else None
    max_per_task = count if files is None else int(np.bincount(files % reducers.count, minlength=1).max())
    if not count and settings.flag("hive.error.on.empty.partition"):
        raise ExecutionError("This query creates no partitions.", hint="SET hive.error.on.empty.partition=false;")
    cause = f"The last column(s) of the query make {count:,} partitions. If that is meant, run"
    if max_per_task > (limit := settings.number(_MAX_PARTITIONS_PER_NODE)):
        message = f"Fatal error occurred when node tried to create too many dynamic partitions (over {limit})"
        in_all = f" SET {_MAX_PARTITIONS}={count};" if count > settings.number(_MAX_PARTITIONS) else ""
        raise ExecutionError(message, code=20004, hint=f"{cause} SET {_MAX_PARTITIONS_PER_NODE}={count};{in_all}")
    if count > (limit := settings.number(_MAX_PARTITIONS)):
        message = f"Number of dynamic partitions created is {count}, which is more than {limit}."
        hint = f"{cause} SET {_MAX_PARTITIONS}={count};"
        raise ExecutionError(f"return code 1 from org.apache.hadoop.hive.ql.exec.MoveTask. {message}", hint=hint)
    created = count * reducers.count if is_bucketed or files is None else len(files)
    if created > (limit := settings.number(_MAX_FILES)):
        message = f"total number of created files now is {created}, which exceeds {limit}"
        raise ExecutionError(message, hint=f"SET {_MAX_FILES}={created};")


def _require_mutable(
    transaction: Transaction, table: Table, all_staged: Sequence[StagedFiles], target: TableTarget
) -> None:
    """Refuse to write to anything OFFLINE, or to append to immutable data or to files of another format."""
    found = (transaction.metastore.find_partition(table, each.values) for each in all_staged if each.values)
    partitions = [partition for partition in found if partition]
    require_online(table, partitions)
    for partition in () if target.overwrite else partitions:
        is_other = partition.storage.input_format != table.storage.input_format
        if is_other and file_sizes(transaction, partition.location):
            message = f"{partition_name(table, partition.values)} holds files in another format than the table's"
            raise HiveError(message, hint="A partition has one format. Rewrite it first with INSERT OVERWRITE.")
    if target.overwrite or target.write or not table.has_flag("immutable"):
        return
    if any(file_sizes(transaction, owner.location) for owner in (partitions if table.partition_columns else [table])):
        message = f"Inserting into a non-empty immutable table is not allowed {table.name}"
        raise HiveError(message, code=10256, hint="INSERT OVERWRITE replaces its rows.")


def _is_dynamic(delivery: Delivery) -> bool:
    return isinstance(delivery.target, TableTarget) and delivery.target.is_dynamic


def _stage(
    delivery: Delivery, staging: Path, branch: int, written: Written, writes: _Writes, context: Context
) -> Placement:
    if isinstance(delivery.target, DirectoryTarget):
        return _stage_for_directory(delivery, delivery.target, staging, context)
    return _stage_for_table(
        delivery, delivery.target, staging, written, partial(writes.next, delivery.target, branch), context
    )


def _stage_for_directory(delivery: Delivery, target: DirectoryTarget, staging: Path, context: Context) -> Placement:
    location, length = location_of(target.path, local=target.local), len(delivery.columns[0])
    names = [f"_col{position}" for position in range(len(delivery.columns))]
    layout = Layout(names, [column.type for column in delivery.columns], target.storage)
    whole = partitioning((), (), length)
    [staged] = stage_rows(
        staging,
        layout,
        delivery.columns,
        whole,
        delivery.reducers,
        every_reducer=not delivery.skips_empty_files,
        merger=delivery.merger,
        context=context,
    )

    def place(transaction: Transaction) -> str:
        transaction.empty([location], context)
        place_files(transaction, [(staged.folder, location)])
        return f"Wrote {counted(length, 'row')} to {uri_of(location)}"

    return place


def _stage_for_table(
    delivery: Delivery,
    target: TableTarget,
    staging: Path,
    written: Written,
    next_write: Callable[[Sequence[tuple[str, ...]]], Write],
    context: Context,
) -> Placement:
    table = target.table
    stored, dynamic = delivery.columns[: len(table.columns)], delivery.columns[len(table.columns) :]
    spec = target.static_partition
    static = tuple(spec.values()) if target.is_normalized else destination_values(table, spec, len(spec), context)
    partitions = partitioning(static, dynamic, len(stored[0]), default_partition(context))
    require_allowed_values([value for values in partitions.values for value in values], context)
    if dynamic:
        _require_within_limits(partitions, delivery.reducers, table.bucketing is not None, context)
    every_reducer = not (dynamic or delivery.skips_empty_files) or table.bucketing is not None
    # As in Hive, CREATE TABLE AS makes no directories for skewed values.
    layout, below = layout_of(table), None if target.creates_table else file_layout(table).subdirectories(stored)
    if dynamic:
        layout = replace(layout, time_rule=rule_for_writing(layout.time_rule, dynamic, context))
    write = run_on_caller(partial(next_write, partitions.values)) if table.is_transactional else None
    all_staged = stage_rows(
        staging,
        layout,
        stored,
        partitions,
        delivery.reducers,
        every_reducer=every_reducer,
        below=below,
        write=write,
        merger=delivery.merger,
        context=context,
    )
    return partial(_place_in_table, target, all_staged, write, written, context)


def _place_in_table(
    target: TableTarget,
    all_staged: Sequence[StagedFiles],
    write: Write | None,
    written: Written,
    context: Context,
    transaction: Transaction,
) -> str:
    table = (
        _create_table(target.table, transaction) if target.creates_table else _current_table(target.table, transaction)
    )
    if (
        target.if_not_exists
        and table.partition_columns
        and transaction.metastore.find_partition(table, all_staged[0].values)
    ):
        return f"Left {table.qualified_name} as it was, since {partition_name(table, all_staged[0].values)} exists"
    if target.is_dynamic:  # As in Hive, even if no row goes there.
        archived = transaction.metastore.archived_partitions(table)
        require_changeable(table, filter_partitions(table, archived, target.static_partition, context), "Insert")
        notify_unreadable_values(table, [staged.values for staged in all_staged], context)
    _note_written(target, all_staged, written, context)
    _require_mutable(transaction, table, all_staged, target)
    if write:
        table = record_write(transaction, table, write.id)
    gathered = () if target.write else gathered_columns(table, context.settings, is_new=target.creates_table)
    add_to_table(transaction, table, all_staged, target.overwrite or target.creates_table, context, gathered)
    rows = counted(sum(staged.counted.rows for staged in all_staged if staged.counted), "row")
    if target.creates_table:
        return f"Created table {table.qualified_name} with {rows}"
    places = f"{counted(len(all_staged), 'partition')} of " if table.partition_columns else ""
    return f"Wrote {rows} to {places}{table.qualified_name}"


def _note_written(target: TableTarget, all_staged: Sequence[StagedFiles], written: Written, context: Context) -> None:
    name = target.table.qualified_name
    again = [partition_name(target.table, each.values) for each in all_staged if (name, each.values) in written]
    if again and target.overwrite:
        context.notify(
            f"Two branches wrote {first_few(again)} of {name}, and one overwrote the other's rows, as in Hive. "
            "To keep both, write one INSERT with UNION ALL."
        )
    written.update((name, each.values) for each in all_staged if each.counted and each.counted.rows)


def _create_table(table: Table, transaction: Transaction) -> Table:
    transaction.metastore.database(table.database)
    existing = transaction.metastore.find_table(table.database, table.name, temporary=table.temporary)
    if existing and existing.temporary == table.temporary:
        raise HiveError(f"Table already exists: {table.qualified_name}")
    transaction.put_table(table)
    return table


def _current_table(table: Table, transaction: Transaction) -> Table:
    """The table's current record, provided that files written for the earlier one still fit it.

    No other session can have changed it, but a Python function in the query can.
    """
    now = transaction.metastore.find_table(table.database, table.name)
    shape = ("columns", "partition_columns", "storage", "bucketing", "skew")
    if now is None or any(getattr(now, part) != getattr(table, part) for part in shape):
        message = f"{table.qualified_name} was dropped or altered while this statement ran"
        raise ExecutionError(message, hint="Nothing was written. Run the statement again.")
    return now
