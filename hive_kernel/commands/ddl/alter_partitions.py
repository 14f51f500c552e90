"""Adding, dropping, renaming, exchanging and archiving partitions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product, takewhile

import numpy as np

from hive_kernel.commands.ddl.alter import AlterContext, alters
from hive_kernel.commands.ddl.drop_table import ignores_missing, remove_empty_parents, remove_partitions
from hive_kernel.commands.definitions.clauses import ddl_failure
from hive_kernel.commands.definitions.partition_specs import (
    all_values,
    format_spec,
    given_values,
    matching_partitions,
    named_partitions,
    notify_unreadable_values,
    partition_column,
    partition_not_found,
    require_allowed_values,
    stored_value,
)
from hive_kernel.commands.definitions.tables import require_directory, with_first_statistics
from hive_kernel.compute.columns import comparing
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.core.errors import HiveError
from hive_kernel.core.wording import counted
from hive_kernel.sql import alterations as alter
from hive_kernel.sql.definitions import PartitionSpec, as_written
from hive_kernel.storage.metastore.model import Partition, Table, TableKind
from hive_kernel.storage.metastore.partitions import (
    default_partition,
    partition_name,
    require_partition_columns,
    typed_values,
)
from hive_kernel.storage.metastore.protection import require_droppable_partitions, require_online
from hive_kernel.storage.warehouse.layout import archives, require_changeable
from hive_kernel.storage.warehouse.layout.archives import (
    ARCHIVE,
    archived_values,
    directory_at,
    stored_location,
    with_archive,
    without_archive,
)
from hive_kernel.storage.warehouse.locations import child, is_within, location_of, parent, uri_of
from hive_kernel.storage.warehouse.placing import admit_partition_times, admit_times, place_files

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
def add_partitions(statement: alter.AddPartitions, job: AlterContext) -> None:
    table, transaction = job.table, job.transaction
    added: dict[tuple[str, ...], Partition] = {}
    for spec, path in statement.partitions:
        values = _new_values(spec, job)
        if values in added or transaction.metastore.find_partition(table, values):
            if statement.if_not_exists:
                continue
            message = f"AlreadyExistsException(message:Partition already exists: {partition_name(table, values)})"
            raise ddl_failure(message, "ADD IF NOT EXISTS PARTITION skips it.")
        if path is not None and table.kind is TableKind.VIEW:
            raise HiveError("LOCATION clause illegal for view partition")
        partition = transaction.new_partition(table, values, None if path is None else _location(path, table))
        if table.kind is not TableKind.VIEW:
            require_directory(partition.location, job.environment)
            transaction.make_directory(partition.location)
            partition = replace(partition, properties=with_first_statistics(partition, transaction, job.context))
        added[values] = partition
    if added:
        table = admit_partition_times(transaction, table, job.context)
    transaction.put_partitions(table, added.values())
    notify_unreadable_values(table, list(added), job.context)
    job.summary = f"Added {counted(len(added), 'partition')} to {table.qualified_name}"


@alters(alter.DropPartitions)
def drop_partitions(statement: alter.DropPartitions, job: AlterContext) -> None:
    table, partitions = job.table, job.transaction.metastore.partitions(job.table)
    to_drop = np.zeros(len(partitions), bool)
    for comparisons in statement.filters:
        chosen = np.logical_and.reduce([_satisfying(each, partitions, job) for each in comparisons])
        if not chosen.any():
            wanted = " and ".join(f"({each.column} {each.operator} {each.value})" for each in comparisons)
            if not ignores_missing(statement.if_exists, job.context):
                raise partition_not_found(table, wanted)
            if not statement.if_exists:
                job.context.notify(f"No partition matches {wanted}.", f"SHOW PARTITIONS {table.quoted_name};")
        to_drop |= chosen
    dropped = list(compress(partitions, to_drop))
    if not statement.ignore_protection:
        require_droppable_partitions(table, dropped)
    remove_partitions(table, dropped, job.transaction, job.context, purge=statement.purge)
    job.summary = f"Dropped {counted(len(dropped), 'partition')} of {table.qualified_name}"


@alters(alter.RenamePartition)
def rename_partition(statement: alter.RenamePartition, job: AlterContext) -> None:
    table, old, values = job.table, _partition_as_written(job), _new_values(statement.new_partition, job)
    require_changeable(table, [old], "Rename")
    if job.transaction.metastore.find_partition(table, values):
        raise ddl_failure(f"Unable to rename partition. Partition already exists: {partition_name(table, values)}")
    table, new = admit_partition_times(job.transaction, table, job.context), replace(old, values=values)
    job.transaction.drop_partitions(table, [old])
    job.transaction.put_partitions(
        table, [new if table.kind is TableKind.EXTERNAL and not table.is_managed else _moved(new, table, job)]
    )
    remove_empty_parents(table, [old], job.transaction, job.context)
    job.summary = f"Renamed {partition_name(table, old.values)} to {partition_name(table, values)}"


@alters(alter.ExchangePartition)
def exchange_partition(statement: alter.ExchangePartition, job: AlterContext) -> None:
    table, metastore = job.table, job.transaction.metastore
    source = metastore.table(statement.source, job.context.database)
    require_partition_columns(source, job.spec)
    if _schema(source) != _schema(table) or source.kind is TableKind.VIEW:
        raise HiveError("Tables have incompatible schemas and their partitions cannot be exchanged.", code=10235)
    if table.hashes_unlike(source):
        hint = "Their bucketing_version differs, so a row has another bucket in each. Copy the rows with INSERT."
        raise HiveError("Tables have incompatible buckets and their partitions cannot be exchanged.", hint=hint)
    partitions = named_partitions(source, job.spec, metastore, job.context)
    if job.spec.keys() != {column.name for column in table.partition_columns[: len(job.spec)]}:
        message = "Partition values specified are not continuous. A subpartition value is specified"
        raise HiveError(
            f"{message} without specifying the parent partition's value {format_spec(job.spec)}", code=10234
        )
    for partition in partitions:
        if metastore.find_partition(table, partition.values):
            name = partition_name(table, partition.values)
            raise HiveError(f"Partition already exists [{table.name}({name})]", code=10118)
    require_droppable_partitions(source, partitions)
    require_changeable(source, partitions, "Exchange")
    job.transaction.drop_partitions(source, partitions)
    admit_times(job.transaction, table, [source.time_rule])
    job.save_partitions(_moved(partition, table, job) for partition in partitions)
    remove_empty_parents(source, partitions, job.transaction, job.context)
    job.summary = f"Moved {counted(len(partitions), 'partition')} from {source.name} to {table.name}"


@alters(alter.Archive)
def archive_or_unarchive(statement: alter.Archive, job: AlterContext) -> None:
    """Pack or unpack a Hadoop archive of a partition, or of all the partitions that share their first values."""
    if not job.context.settings.flag("hive.archive.enabled"):
        raise HiveError("Archiving methods are currently disabled.", code=10107, hint="SET hive.archive.enabled=true;")
    table, level, verb = job.table, _level(job), "UNARCHIVE" if statement.undo else "ARCHIVE"
    if table.kind is not TableKind.MANAGED:
        raise ddl_failure(f"{verb} can only be performed on managed tables")
    if not (partitions := matching_partitions(table, job.spec, job.transaction.metastore, job.context)):
        raise ddl_failure("No partition matches the specification", f"SHOW PARTITIONS {table.quoted_name};")
    require_online(table, partitions)
    changed = (_unarchive if statement.undo else _archive)(partitions, level, job)
    job.transaction.put_partitions(table, changed)
    job.summary = f"{verb.title()}d {counted(len(changed), 'partition')} of {table.qualified_name}"


def _location(path: str, table: Table) -> str:
    """A relative path starts from the table's own directory."""
    is_relative = path and not path.startswith("/") and ":/" not in path
    return location_of(f"{uri_of(table.location)}/{path}" if is_relative else path)


def _new_values(spec: PartitionSpec, job: AlterContext) -> tuple[str, ...]:
    for value, reserved in product(filter(None, spec.values()), (default_partition(job.context), *_ARCHIVING)):
        if reserved in value:
            details = f"(User value: {value} Reserved substring: {reserved})"
            raise HiveError(f"Partition value contains a reserved substring {details}", code=10111)
    values = all_values(job.table, spec, job.context)
    require_allowed_values(values, job.context)
    return values


def _satisfying(comparison: alter.Comparison, partitions: Sequence[Partition], job: AlterContext) -> Mask:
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


def _partition_as_written(job: AlterContext) -> Partition:
    """Look the partition up by its literal text first, so that one such as `month=07` can be renamed properly."""
    values = [as_written(job.spec.get(column.name) or "") for column in job.table.partition_columns]
    metastore = job.transaction.metastore
    found = all(values) and metastore.find_partition(job.table, values)
    if not (
        found := found or metastore.find_partition(job.table, all_values(job.table, job.spec, job.context, HiveError))
    ):
        message = f"Rename partition: source partition [{partition_name(job.table, values)}] does not exist."
        raise ddl_failure(message, f"SHOW PARTITIONS {job.table.quoted_name}; lists those that there are.")
    return found


def _schema(table: Table) -> list[list[object]]:
    return [[(each.name, each.type) for each in columns] for columns in (table.columns, table.partition_columns)]


def _moved(partition: Partition, table: Table, job: AlterContext) -> Partition:
    """Move a partition's directory to its usual place in a table."""
    location = job.transaction.partition_location(table, partition.values)
    if location != partition.location and job.transaction.exists(location):
        hint = "Move or remove that directory with dfs, or make it a partition with MSCK REPAIR TABLE."
        raise ddl_failure(f"New location for this partition already exists: {uri_of(location)}", hint)
    job.transaction.move(partition.location, location, job.context, owner=table)
    return replace(partition, location=location)


def _level(job: AlterContext) -> int:
    """How many of the partition columns the statement gives, which must be the first."""
    if not job.spec:
        raise HiveError("ARCHIVE can only be run on partitions", code=10110, hint="End it with PARTITION (...).")
    given, names = given_values(job.table, job.spec, job.context), [each.name for each in job.table.partition_columns]
    level = len(list(takewhile(given.__contains__, names)))
    if not 0 < level == len(given):
        message = "Partition columns in partition specification are not the same as that defined in the table schema."
        raise HiveError(message, code=10125, hint=f"Give values to the first of these: {', '.join(names)}.")
    return level


def _archive(partitions: Sequence[Partition], level: int, job: AlterContext) -> list[Partition]:
    table, transaction, directory = job.table, job.transaction, directory_at(partitions[0], level)
    for partition in partitions:
        if len(values := archived_values(partition)) == level:
            raise ddl_failure("Partition(s) already archived")
        if values:
            raise ddl_failure(f"Conflict with existing archive {partition_name(table, values)}")
        if level < len(partition.values) and partition.location != transaction.partition_location(
            table, partition.values
        ):
            location = uri_of(partition.location)
            raise ddl_failure(f"ARCHIVE cannot run for partition groups with custom locations like {location}")
    members = {partition.values for partition in partitions}
    for other in transaction.metastore.partitions(table):
        if other.values not in members and is_within(other.location, directory):
            raise ddl_failure(f"ARCHIVE would take the files of {partition_name(table, other.values)} too")
    transaction.make_directory(directory)
    archives.pack(transaction.path_of(directory), staged := transaction.new_staging())
    transaction.empty([directory], job.context, owner=table)
    transaction.place(staged, child(directory, ARCHIVE))
    return [with_archive(partition, level) for partition in partitions]


def _unarchive(partitions: Sequence[Partition], level: int, job: AlterContext) -> list[Partition]:
    transaction, archived = job.transaction, [partition for partition in partitions if archived_values(partition)]
    if not archived:
        raise ddl_failure(f"Partition {partition_name(job.table, partitions[0].values)} is not archived.")
    for partition in archived:
        if (own := len(archived_values(partition))) != level:
            name = partition_name(job.table, partition.values)
            raise ddl_failure(
                f"Partition {name} is archived at level {own}, and given partspec only has {level} specs."
            )
    archive = stored_location(archived[0])
    archives.unpack(transaction.path_of(archive), staged := transaction.new_staging())
    transaction.delete(archive, job.context, purge=True)
    place_files(transaction, [(staged, parent(archive))])
    return [without_archive(partition) for partition in archived]
