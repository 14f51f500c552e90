"""Statements that rewrite a directory's files without a query: TRUNCATE, and helpers for CONCATENATE and indexes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from hive_kernel.commands.definitions.clauses import require_columns
from hive_kernel.commands.definitions.partition_specs import given_values, matching_partitions, named_partitions
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError, pointing_at
from hive_kernel.core.versions import TRUNCATE_EXTERNAL, TRUNCATE_WRITES_A_BASE
from hive_kernel.core.wording import counted
from hive_kernel.sql.commands.data import Truncate
from hive_kernel.storage.formats import format_of
from hive_kernel.storage.formats.misreads.stored import require_original_bytes
from hive_kernel.storage.formats.storage import ORC, RCFILE
from hive_kernel.storage.formats.stored_times import rule_for_writing, under_rule
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import Partition, Table, TableKind
from hive_kernel.storage.metastore.protection import require_online
from hive_kernel.storage.warehouse import DataFile, Transaction
from hive_kernel.storage.warehouse.layout import file_layout, require_changeable
from hive_kernel.storage.warehouse.layout.list_bucketing import Subdirectories
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.placing import add_to_table, file_sizes, place_files
from hive_kernel.storage.warehouse.readers import layout_of
from hive_kernel.storage.warehouse.stager import Stager
from hive_kernel.storage.warehouse.staging import Rows, partitioning
from hive_kernel.storage.warehouse.statistics import RowCount, with_statistics
from hive_kernel.storage.warehouse.writes import Write, make_folder, mark_base, next_write_id, record_write


class StoredRows(NamedTuple):
    files: Sequence[DataFile]
    lengths: Sequence[int]  # the number of rows in each file
    columns: Sequence[Column]  # none where there is no file


def read_files(
    table: Table, partition: Partition | None, names: Sequence[str], environment: Environment, context: Context
) -> StoredRows:
    require_online(table, [partition] if partition else [])
    warehouse = environment.warehouse
    files = warehouse.files_of(table, partition, context)
    readers = [warehouse.read(file, table, partition, names, context) for file in files]
    by_file = run_cancellable(lambda: [[read() for read in of_file] for of_file in readers])
    batches = [batch for of_file in by_file for batch in of_file]
    columns = [concatenate([batch.columns[name] for batch in batches]) for name in names if batches]
    return StoredRows(files, [sum(batch.length for batch in of_file) for of_file in by_file], columns)


def with_stored_columns(table: Table, partition: Partition | None) -> tuple[Table, Partition | None]:
    """The table and partition with every column that the files may hold, so that a rewrite loses none.

    INSERT writes the table's columns even into a partition that was made with fewer.
    """
    if partition is None:
        return table, None
    columns = table.columns
    if partition.storage.input_format != ORC.input_format:  # Read by position, in the partition's types.
        stored = partition.columns + table.columns[len(partition.columns) :]
        columns = tuple(replace(column, name=f"_col{at}") for at, column in enumerate(stored))
    shaped = replace(
        table, columns=columns, storage=partition.storage, bucketing=partition.bucketing, skew=partition.skew
    )
    return shaped, replace(partition, columns=columns)


def overwrite(
    table: Table,
    values: Sequence[str],
    columns: Sequence[Column],
    transaction: Transaction,
    environment: Environment,
    context: Context,
    below: Subdirectories | None = None,
) -> None:
    """Replace the files of a table, or of its partition with these values, with one in each directory."""
    length = len(columns[0])
    with environment.warehouse.staging() as staging:
        stager = Stager(staging, layout_of(table), context)
        run_cancellable(
            partial(stager.add, Rows(columns, Groups.single(length)), partitioning(values, (), length), below)
        )
        add_to_table(transaction, table, run_cancellable(partial(stager.finish, every_task=True)), True, context)


@handles(Truncate)
def truncate_table(statement: Truncate, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction, pointing_at(statement.table.span):
        table = transaction.metastore.table(statement.table, context.database)
        partitions = _chosen_partitions(statement, table, transaction.metastore, context)
        require_online(table, partitions)
        require_changeable(table, partitions, "Truncate")
        owners = partitions if table.partition_columns else [None]
        if not statement.columns:
            transaction.empty(((each or table).location for each in owners), context, owner=table)
        if table.is_transactional and not statement.columns and context.settings.has(TRUNCATE_WRITES_A_BASE):
            table = _add_empty_bases(table, partitions, transaction)
        for partition in owners:
            owner, count = partition or table, None if statement.columns else RowCount(0, 0)
            if statement.columns:
                _blank_columns(statement.columns, table, partition, environment, context)
            properties = with_statistics(owner.properties, file_sizes(transaction, owner.location), count)
            transaction.put_owner(table, replace(owner, properties=properties))
    columns = f"{', '.join(statement.columns)} in " if statement.columns else ""
    places = f"{counted(len(partitions), 'partition')} of " if table.partition_columns else ""
    return Result(summary=f"Emptied {columns}{places}{table.qualified_name}")


def _add_empty_bases(table: Table, partitions: Sequence[Partition], transaction: Transaction) -> Table:
    write = Write(next_write_id(transaction, table, ()), kind=FolderKind.BASE)
    owners: Sequence[Table | Partition] = partitions if table.partition_columns else [table]
    staged = {location: transaction.new_staging() for location in {owner.location for owner in owners}}
    for folder in staged.values():
        mark_base(make_folder(folder, write.folder, for_events=False), "truncated")
    place_files(transaction, [(folder, location) for location, folder in staged.items()])
    return record_write(transaction, table, write.id)


def _chosen_partitions(
    statement: Truncate, table: Table, metastore: Metastore, context: Context
) -> Sequence[Partition]:
    is_permitted = statement.force or (table.owns_files and context.settings.has(TRUNCATE_EXTERNAL))
    if not (table.is_managed or (table.kind is TableKind.EXTERNAL and is_permitted)):
        hint = "An external table does not own its files. Use INSERT OVERWRITE, or dfs -rm."
        message = f"Cannot truncate non-managed table {table.name}."
        raise HiveError(message, code=10146, hint=hint if table.kind is TableKind.EXTERNAL else None)
    if statement.partition and not table.partition_columns:
        raise HiveError(f"Partition spec for non partitioned table {table.name}.", code=10148)
    if statement.columns and table.partition_columns and not statement.partition:
        raise HiveError("table is partitioned but partition spec is not specified")
    names_one = 0 < len(given_values(table, statement.partition, context)) == len(table.partition_columns)
    return (named_partitions if names_one else matching_partitions)(table, statement.partition, metastore, context)


def _blank_columns(
    names: Sequence[str], table: Table, partition: Partition | None, environment: Environment, context: Context
) -> None:
    """Write each file again under its own name, with NULL in these columns."""
    owner = partition or table
    if owner.storage.input_format != RCFILE.input_format:
        raise HiveError("Only RCFileFormat supports column truncation.")
    if table.indexes:
        raise HiveError("Can not truncate columns from table with indexes")
    require_columns(names, owner.columns)
    if owner.bucketing and set(names) & set(owner.bucketing.columns):
        raise HiveError("A column on which a partition/table is bucketed cannot be truncated.")
    if (skew := file_layout(owner).skew) and set(names) & set(skew.columns):
        raise HiveError("A column on which a partition/table is list bucketed cannot be truncated.")
    shaped, partition = with_stored_columns(table, partition)
    layout = layout_of(shaped, partition)
    rows = read_files(shaped, partition, layout.names, environment, context)
    blanked = {at for at, column in enumerate(owner.columns) if column.name in names}
    columns = [
        Column.constant(column.type, None, len(column)) if at in blanked else column
        for at, column in enumerate(rows.columns)
    ]
    require_original_bytes(columns, context)
    context = under_rule(rule_for_writing(layout.time_rule, columns, context), context)
    with environment.warehouse.writing() as transaction:
        folder = transaction.new_staging()
        for file, span in zip(rows.files, pairwise(accumulate(rows.lengths, initial=0)), strict=True):
            path = folder / file.path.relative_to(transaction.path_of(owner.location))
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as stream:
                format_of(layout.storage).write(stream, layout, [each.slice(*span) for each in columns], context)
        transaction.empty([owner.location], context, owner=table)
        place_files(transaction, [(folder, owner.location)])
