"""The rows of one directory, for statements that work on files and not on a query."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.groups import Groups
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.errands import aside
from hive_kernel.formats.storage import ORC
from hive_kernel.metastore.model import Partition, Table
from hive_kernel.metastore.protection import require_online
from hive_kernel.warehouse import DataFile, Transaction
from hive_kernel.warehouse.list_bucketing import Subdirectories
from hive_kernel.warehouse.placing import add_to_table
from hive_kernel.warehouse.reading import layout_of
from hive_kernel.warehouse.writing import partitioning, stage_rows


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
    by_file = aside(lambda: [[read() for read in of_file] for of_file in readers])
    batches = [batch for of_file in by_file for batch in of_file]
    columns = [concatenate([batch.columns[name] for batch in batches]) for name in names if batches]
    return StoredRows(files, [sum(batch.length for batch in of_file) for of_file in by_file], columns)


def as_written(table: Table, partition: Partition | None) -> tuple[Table, Partition | None]:
    """Both with every column that the files may hold, so that writing them again loses none.

    INSERT writes the table's columns even into a partition that was made with fewer.
    """
    if partition is None:
        return table, None
    columns = table.columns
    if partition.storage.input_format != ORC.input_format:  # Read by position, in the partition's types.
        held = partition.columns + table.columns[len(partition.columns) :]
        columns = tuple(replace(column, name=f"_col{at}") for at, column in enumerate(held))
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
    whole, reducer = partitioning(values, (), length), Groups.single(length)
    with environment.warehouse.staging() as staging:
        stage = partial(
            stage_rows,
            staging,
            layout_of(table),
            columns,
            whole,
            reducer,
            every_reducer=True,
            below=below,
            context=context,
        )
        add_to_table(transaction, table, aside(stage), True, context)
