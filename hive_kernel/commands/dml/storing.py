"""The last step of INSERT and CREATE TABLE AS: write the rows to files, check Hive's limits, and commit the files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from hive_kernel.commands.definitions.partition_specs import (
    Spec,
    filter_partitions,
    format_spec,
    given_values,
    notify_unreadable_values,
    require_allowed_values,
)
from hive_kernel.commands.dml.write_limits import Created
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.cancellation import run_cancellable, run_on_caller
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError, HiveError
from hive_kernel.core.wording import counted, first_few
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.metastore.partitions import default_partition, partition_name
from hive_kernel.storage.metastore.protection import require_online
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.acid.compaction import compact_if_due
from hive_kernel.storage.warehouse.layout import file_layout, require_changeable
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.locations import location_of, uri_of
from hive_kernel.storage.warehouse.placing import StagedFiles, add_to_table, file_sizes, place_files
from hive_kernel.storage.warehouse.readers import layout_of
from hive_kernel.storage.warehouse.stager import Stager
from hive_kernel.storage.warehouse.staging import Delivery, DirectoryTarget, TableTarget, partitioning
from hive_kernel.storage.warehouse.statistics import gathered_columns
from hive_kernel.storage.warehouse.writes import Write, next_write_id, record_write

# Moves staged files into place, and returns a summary of what it did.
Placement = Callable[[Transaction], str]
# The partitions that a statement has put rows in so far, each with its table's name.
Written = set[tuple[str, tuple[str, ...]]]


class _Writes:
    """One statement's writes to transactional tables."""

    def __init__(self, transaction: Transaction) -> None:
        self.places: dict[tuple[str, tuple[str, ...]], Table] = {}  # keyed as `Written` is
        self._transaction = transaction
        self._by_table: dict[str, dict[int, Write]] = {}  # and then by branch

    def next(self, target: TableTarget, branch: int, partitions: Sequence[tuple[str, ...]]) -> Write:
        """Branches share an id, except with an overwrite, whose base would hide the others' deltas.

        A branch asks again when its rows reach more partitions.
        """
        table, kind = target.table, FolderKind.BASE if target.overwrite else FolderKind.DELTA
        self.places.update({(table.qualified_name, values): table for values in partitions})
        if target.write:
            return target.write
        write_id = next_write_id(self._transaction, table, partitions)
        branches = self._by_table.setdefault(table.qualified_name, {})
        if earlier := [write for other, write in branches.items() if other != branch]:
            write_id = max(write_id, earlier[-1].id + (FolderKind.BASE in (kind, earlier[-1].kind)))
        branches[branch] = write = Write(write_id, branch, kind)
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
    """Store all the outputs or none. Their rows are computed and written before readers are locked out."""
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
    location = location_of(target.path, local=target.local)
    names = [f"_col{position}" for position in range(len(delivery.types))]
    stager = Stager(staging, Layout(names, delivery.types, target.storage), context)
    for rows in delivery.parts:
        stager.add(rows, partitioning((), (), len(rows.columns[0])))
        del rows  # before the next are computed
    [staged] = stager.finish(every_task=not (delivery.skips_empty_files and stager.length), merger=delivery.merger)
    summary = f"Wrote {counted(stager.length, 'row')} to {uri_of(location)}"

    def place(transaction: Transaction) -> str:
        transaction.empty([location], context)
        place_files(transaction, [(staged.folder, location)])
        return summary

    return place


def _stage_for_table(
    delivery: Delivery,
    target: TableTarget,
    staging: Path,
    written: Written,
    next_write: Callable[[Sequence[tuple[str, ...]]], Write],
    context: Context,
) -> Placement:
    table, spec, write = target.table, target.static_partition, None
    static = destination_values(table, spec, len(spec), context)
    stager, created = Stager(staging, layout_of(table), context), Created(target, context.settings)
    for rows in delivery.parts:
        partitions = rows.partitions or partitioning(
            static, rows.columns[len(table.columns) :], len(rows.columns[0]), default_partition(context)
        )
        require_allowed_values([value for values in partitions.values for value in values], context)
        is_new = created.count(partitions, rows.reducers)
        if not created.refusal():  # Otherwise the rest are only counted, for the error to say which limit would do.
            if table.is_transactional and (is_new or write is None):
                write = run_on_caller(partial(next_write, list(created.partitions)))
            # As in Hive, CREATE TABLE AS makes no directories for skewed values.
            below = None if target.creates_table else file_layout(table).subdirectories(rows.columns)
            stager.add(rows, partitions, below, write)
        del rows, partitions  # before the next are computed
    created.require_within_limits()
    skips_empty_files = target.is_dynamic or (delivery.skips_empty_files and stager.length)
    all_staged = stager.finish(every_task=not skips_empty_files or table.bucketing is not None, merger=delivery.merger)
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
