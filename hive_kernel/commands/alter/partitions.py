"""Adding, dropping, renaming and exchanging partitions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product

import numpy as np

from hive_kernel.columns import comparing
from hive_kernel.columns.selection import Mask
from hive_kernel.commands.alter.job import Job, alters
from hive_kernel.commands.defining.clauses import ddl_failure
from hive_kernel.commands.defining.dropping import passes_over_absence, remove_empty_parents, remove_partitions
from hive_kernel.commands.defining.partition_specs import (
    all_values,
    mention_unreadable_values,
    named_partitions,
    partition_column,
    partition_not_found,
    require_allowed_values,
    spelled,
    stored_value,
)
from hive_kernel.commands.defining.tables import require_directory, with_first_statistics
from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Partition, Table, TableKind
from hive_kernel.metastore.partitions import default_partition, partition_name, require_partition_columns, typed_values
from hive_kernel.metastore.protection import require_droppable_partitions
from hive_kernel.syntax import alterations as alter
from hive_kernel.syntax.partitions import PartitionSpec, as_written
from hive_kernel.warehouse.layout import require_changeable
from hive_kernel.warehouse.locations import location_of, uri_of
from hive_kernel.wording import counted

# Hive adds these to a directory's name while it packs or unpacks an archive.
_ARCHIVING = ("_INTERMEDIATE_ORIGINAL", "_INTERMEDIATE_ARCHIVED", "_INTERMEDIATE_EXTRACTED")
_RELATIONS = {
    "=": comparing.EQUAL,
    "<>": comparing.UNEQUAL,
    "<": comparing.LESS,
    "<=": comparing.AT_MOST,
    ">": comparing.GREATER,
    ">=": comparing.AT_LEAST,
}


@alters(alter.AddPartitions)
def add_partitions(statement: alter.AddPartitions, job: Job) -> None:
    table, transaction = job.table, job.transaction
    added: dict[tuple[str, ...], Partition] = {}
    for spec, path in statement.partitions:
        values = _new_values(spec, job)
        if values in added or transaction.metastore.find_partition(table, values):
            if statement.if_not_exists:
                continue
            message = f"AlreadyExistsException(message:Partition already exists: {partition_name(table, values)})"
            raise ddl_failure(message, "ADD IF NOT EXISTS PARTITION passes over it.")
        if path is not None and table.kind is TableKind.VIEW:
            raise HiveError("LOCATION clause illegal for view partition")
        partition = transaction.new_partition(table, values, None if path is None else _location(path, table))
        if table.kind is not TableKind.VIEW:
            require_directory(partition.location, job.environment)
            transaction.make_directory(partition.location)
            partition = replace(partition, properties=with_first_statistics(partition, transaction))
        added[values] = partition
    transaction.put_partitions(table, added.values())
    mention_unreadable_values(table, list(added), job.context)
    job.summary = f"Added {counted(len(added), 'partition')} to {table.qualified_name}"


def _location(path: str, table: Table) -> str:
    """A relative path starts from the table's own directory."""
    is_relative = path and not path.startswith("/") and ":/" not in path
    return location_of(f"{uri_of(table.location)}/{path}" if is_relative else path)


def _new_values(spec: PartitionSpec, job: Job) -> tuple[str, ...]:
    for value, reserved in product(filter(None, spec.values()), (default_partition(job.context), *_ARCHIVING)):
        if reserved in value:
            details = f"(User value: {value} Reserved substring: {reserved})"
            raise HiveError(f"Partition value contains a reserved substring {details}", code=10111)
    values = all_values(job.table, spec, job.context)
    require_allowed_values(values, job.context)
    return values


@alters(alter.DropPartitions)
def drop_partitions(statement: alter.DropPartitions, job: Job) -> None:
    table, partitions = job.table, job.transaction.metastore.partitions(job.table)
    doomed = np.zeros(len(partitions), bool)
    for comparisons in statement.filters:
        chosen = np.logical_and.reduce([_satisfying(each, partitions, job) for each in comparisons])
        if not chosen.any():
            wanted = " and ".join(f"({each.column} {each.operator} {each.value})" for each in comparisons)
            if not passes_over_absence(statement.if_exists, job.context):
                raise partition_not_found(table, wanted)
            if not statement.if_exists:
                job.context.notify(f"No partition matches {wanted}.", f"SHOW PARTITIONS {table.quoted_name};")
        doomed |= chosen
    dropped = list(compress(partitions, doomed))
    if not statement.ignore_protection:
        require_droppable_partitions(table, dropped)
    remove_partitions(table, dropped, job.transaction, job.context)
    job.summary = f"Dropped {counted(len(dropped), 'partition')} of {table.qualified_name}"


def _satisfying(comparison: alter.Comparison, partitions: Sequence[Partition], job: Job) -> Mask:
    """Values are compared in their column's type. The default partition has no order."""
    column = partition_column(job.table, comparison.column)
    at = job.table.partition_columns.index(column)
    texts = [partition.values[at] for partition in partitions]
    if comparison.value == default_partition(job.context):
        if comparison.operator not in ("=", "<>"):
            raise HiveError(f"Cannot use {comparison.operator} in partition spec with the default partition")
        return np.array([(text == comparison.value) == (comparison.operator == "=") for text in texts], bool)
    wanted = [stored_value(column, comparison.value, job.context)] * len(texts)
    left, right = (typed_values(each, column.type, job.context) for each in (texts, wanted))
    return np.array(comparing.compare(_RELATIONS[comparison.operator], left, right).to_list(), bool)


@alters(alter.RenamePartition)
def rename_partition(statement: alter.RenamePartition, job: Job) -> None:
    table, old, values = job.table, _partition_as_written(job), _new_values(statement.new_partition, job)
    require_changeable(table, [old], "Rename")
    if job.transaction.metastore.find_partition(table, values):
        raise ddl_failure(f"Unable to rename partition. Partition already exists: {partition_name(table, values)}")
    new = replace(old, values=values)
    job.transaction.drop_partitions(table, [old])
    job.transaction.put_partitions(table, [new if table.kind is TableKind.EXTERNAL else _moved(new, table, job)])
    remove_empty_parents(table, [old], job.transaction, job.context)
    job.summary = f"Renamed {partition_name(table, old.values)} to {partition_name(table, values)}"


def _partition_as_written(job: Job) -> Partition:
    """Not as its types spell it, so that a partition such as `month=07` can be given its proper name."""
    values = [as_written(job.spec.get(column.name) or "") for column in job.table.partition_columns]
    metastore = job.transaction.metastore
    found = all(values) and metastore.find_partition(job.table, values)
    if not (
        found := found or metastore.find_partition(job.table, all_values(job.table, job.spec, job.context, HiveError))
    ):
        message = f"Rename partition: source partition [{partition_name(job.table, values)}] does not exist."
        raise ddl_failure(message, f"SHOW PARTITIONS {job.table.quoted_name}; lists those that there are.")
    return found


@alters(alter.ExchangePartition)
def exchange_partition(statement: alter.ExchangePartition, job: Job) -> None:
    table, metastore = job.table, job.transaction.metastore
    source = metastore.table(statement.source, job.context.database)
    require_partition_columns(source, job.spec)
    if _schema(source) != _schema(table) or source.kind is TableKind.VIEW:
        raise HiveError("Tables have incompatible schemas and their partitions cannot be exchanged.", code=10235)
    partitions = named_partitions(source, job.spec, metastore, job.context)
    if job.spec.keys() != {column.name for column in table.partition_columns[: len(job.spec)]}:
        message = "Partition values specified are not continuous. A subpartition value is specified"
        raise HiveError(f"{message} without specifying the parent partition's value {spelled(job.spec)}", code=10234)
    for partition in partitions:
        if metastore.find_partition(table, partition.values):
            name = partition_name(table, partition.values)
            raise HiveError(f"Partition already exists [{table.name}({name})]", code=10118)
    require_droppable_partitions(source, partitions)
    require_changeable(source, partitions, "Exchange")
    job.transaction.drop_partitions(source, partitions)
    job.save_partitions(_moved(partition, table, job) for partition in partitions)
    remove_empty_parents(source, partitions, job.transaction, job.context)
    job.summary = f"Moved {counted(len(partitions), 'partition')} from {source.name} to {table.name}"


def _schema(table: Table) -> list[list[object]]:
    return [[(each.name, each.type) for each in columns] for columns in (table.columns, table.partition_columns)]


def _moved(partition: Partition, table: Table, job: Job) -> Partition:
    """Move a partition's directory to its usual place in a table."""
    location = job.transaction.partition_location(table, partition.values)
    if location != partition.location and job.transaction.exists(location):
        hint = "Move or remove that directory with dfs, or make it a partition with MSCK REPAIR TABLE."
        raise ddl_failure(f"New location for this partition already exists: {uri_of(location)}", hint)
    job.transaction.move(partition.location, location, job.context, owner=table)
    return replace(partition, location=location)
