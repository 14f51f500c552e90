"""TRUNCATE TABLE: the rows go, and the table and its partitions stay."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from hive_kernel.columns.column import Column
from hive_kernel.commands.defining.clauses import require_columns
from hive_kernel.commands.defining.partition_specs import given_values, matching_partitions, named_partitions
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.writing.stored_rows import as_written, read_files
from hive_kernel.context import Context
from hive_kernel.errors import HiveError, pointing_at
from hive_kernel.formats import format_of
from hive_kernel.formats.storage import RCFILE
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import Partition, Table, TableKind
from hive_kernel.metastore.protection import require_online
from hive_kernel.result import Result
from hive_kernel.syntax.commands.data import Truncate
from hive_kernel.warehouse.layout import file_layout, require_changeable
from hive_kernel.warehouse.placing import file_sizes, place_files
from hive_kernel.warehouse.reading import layout_of
from hive_kernel.warehouse.statistics import RowCount, with_statistics
from hive_kernel.wording import counted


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
        for partition in owners:
            owner, count = partition or table, None if statement.columns else RowCount(0, 0)
            if statement.columns:
                _blank_columns(statement.columns, table, partition, environment, context)
            properties = with_statistics(owner.properties, file_sizes(transaction, owner.location), count)
            if partition:
                transaction.put_partitions(table, [replace(partition, properties=properties)])
            else:
                transaction.put_table(replace(table, properties=properties))
    columns = f"{', '.join(statement.columns)} in " if statement.columns else ""
    places = f"{counted(len(partitions), 'partition')} of " if table.partition_columns else ""
    return Result(summary=f"Emptied {columns}{places}{table.qualified_name}")


def _chosen_partitions(
    statement: Truncate, table: Table, metastore: Metastore, context: Context
) -> Sequence[Partition]:
    if table.kind is not TableKind.MANAGED:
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
    shaped, partition = as_written(table, partition)
    layout = layout_of(shaped, partition)
    rows = read_files(shaped, partition, layout.names, environment, context)
    blanked = {at for at, column in enumerate(owner.columns) if column.name in names}
    columns = [
        Column.constant(column.type, None, len(column)) if at in blanked else column
        for at, column in enumerate(rows.columns)
    ]
    with environment.warehouse.writing() as transaction:
        folder = transaction.new_staging()
        for file, span in zip(rows.files, pairwise(accumulate(rows.lengths, initial=0)), strict=True):
            path = folder / file.path.relative_to(transaction.path_of(owner.location))
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as stream:
                format_of(layout.storage).write(stream, layout, [each.slice(*span) for each in columns], context)
        transaction.empty([owner.location], context, owner=table)
        place_files(transaction, [(folder, owner.location)])
