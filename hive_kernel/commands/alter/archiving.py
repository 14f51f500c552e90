"""ARCHIVE and UNARCHIVE: the files of a partition, or of all that share their first values, as one Hadoop archive."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from hive_kernel.commands.alter.job import Job, alters
from hive_kernel.commands.defining.clauses import ddl_failure
from hive_kernel.commands.defining.partition_specs import given_values, matching_partitions
from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Partition, TableKind
from hive_kernel.metastore.partitions import partition_name
from hive_kernel.metastore.protection import require_online
from hive_kernel.syntax import alterations as alter
from hive_kernel.warehouse import har
from hive_kernel.warehouse.archives import (
    ARCHIVE,
    archived_values,
    directory_at,
    stored_location,
    with_archive,
    without_archive,
)
from hive_kernel.warehouse.locations import child, is_within, parent, uri_of
from hive_kernel.warehouse.placing import place_files
from hive_kernel.wording import counted


@alters(alter.Archive)
def archive_or_unarchive(statement: alter.Archive, job: Job) -> None:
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


def _level(job: Job) -> int:
    """How many of the partition columns the statement gives, which must be the first."""
    if not job.spec:
        raise HiveError("ARCHIVE can only be run on partitions", code=10110, hint="End it with PARTITION (...).")
    given, names = given_values(job.table, job.spec, job.context), [each.name for each in job.table.partition_columns]
    level = len(list(takewhile(given.__contains__, names)))
    if not 0 < level == len(given):
        message = "Partition columns in partition specification are not the same as that defined in the table schema."
        raise HiveError(message, code=10125, hint=f"Give values to the first of these: {', '.join(names)}.")
    return level


def _archive(partitions: Sequence[Partition], level: int, job: Job) -> list[Partition]:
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
    har.pack(transaction.path_of(directory), staged := transaction.new_staging())
    transaction.empty([directory], job.context, owner=table)
    transaction.place(staged, child(directory, ARCHIVE))
    return [with_archive(partition, level) for partition in partitions]


def _unarchive(partitions: Sequence[Partition], level: int, job: Job) -> list[Partition]:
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
    har.unpack(transaction.path_of(archive), staged := transaction.new_staging())
    transaction.delete(archive, job.context)
    place_files(transaction, [(staged, parent(archive))])
    return [without_archive(partition) for partition in archived]
