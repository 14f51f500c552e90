"""Changes to where and how rows are stored. Only CONCATENATE and COMPACT rewrite a file."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from hive_kernel.commands.ddl.alter import AlterContext, alters
from hive_kernel.commands.definitions.clauses import (
    as_ddl_failure,
    check_bucket_count,
    ddl_failure,
    defined_buckets,
    resolve_storage,
)
from hive_kernel.commands.definitions.tables import is_evolving_orc, require_directory
from hive_kernel.commands.dml.rewrites import overwrite, read_files, with_stored_columns
from hive_kernel.core.errors import HiveError
from hive_kernel.core.wording import counted, first_few
from hive_kernel.sql import alterations as alter
from hive_kernel.sql.quoting import quoted
from hive_kernel.storage.formats.registry import serde_of
from hive_kernel.storage.formats.serdes.properties import warn_of_ignored
from hive_kernel.storage.formats.storage import ORC, RCFILE, Storage
from hive_kernel.storage.metastore.model import Bucketing, CompactionKind, Partition, Table, TableKind
from hive_kernel.storage.metastore.partitions import alter_all_partitions
from hive_kernel.storage.metastore.protection import require_online
from hive_kernel.storage.warehouse.acid import compaction
from hive_kernel.storage.warehouse.layout import file_layout, require_changeable
from hive_kernel.storage.warehouse.locations import location_of
from hive_kernel.storage.warehouse.placing import file_sizes
from hive_kernel.storage.warehouse.readers import layout_of
from hive_kernel.storage.warehouse.statistics import with_statistics


@alters(alter.SetLocation)
def set_location(statement: alter.SetLocation, job: AlterContext) -> None:
    path = statement.location
    if not path.startswith("/") and ":/" not in path:
        raise ddl_failure(f"{path} is not absolute. Please specify a complete absolute uri.")
    job.require_whole_spec("alter location")
    require_changeable(job.table, job.partitions() if job.spec else (), "Location")
    location = location_of(path)
    require_directory(location, job.environment)
    sizes = file_sizes(job.transaction, location)

    def fields(owner: Table | Partition) -> dict[str, Any]:
        properties = with_statistics(owner.properties, sizes, None) if _holds_files(job) else owner.properties
        return {"location": location, "properties": properties, "skew": owner.skew and owner.skew.definition}

    job.edit(fields)
    job.notify_unchanged_partitions("directories", None)


@alters(alter.SetFileFormat)
def set_file_format(statement: alter.SetFileFormat, job: AlterContext) -> None:
    storage, name = resolve_storage(statement.format, job.context.settings), job.table.qualified_name
    # Unlike CREATE TABLE, ALTER keeps an older name of an output format as it is written.
    storage = replace(storage, output_format=statement.format.output_format or storage.output_format)
    if storage.input_format != ORC.input_format and is_evolving_orc(job.table, job.context):
        raise ddl_failure(f"Changing file format (from ORC) is not supported for table {name}")

    def fields(owner: Table | Partition) -> dict[str, Any]:
        if storage.input_format != owner.storage.input_format and _has_files(owner, job):
            job.context.notify("SET FILEFORMAT converts no file: those that are there may now be unreadable.")
        return _storage_field(replace(storage, serde_properties=owner.storage.serde_properties))

    job.edit(fields)


@alters(alter.SetSerde)
def set_serde(statement: alter.SetSerde, job: AlterContext) -> None:
    if statement.serde not in (None, ORC.serde) and is_evolving_orc(job.table, job.context):
        message = f"Changing SerDe (from OrcSerde) is not supported for table {job.table.qualified_name}"
        raise ddl_failure(f"{message}. File format may be incompatible")

    def fields(owner: Table | Partition) -> dict[str, Any]:
        old = owner.storage
        kept = {key: value for key, value in old.serde_properties.items() if key not in statement.removed}
        properties = kept | dict(statement.properties)
        return _storage_field(replace(old, serde=statement.serde or old.serde, serde_properties=properties))

    job.edit(fields)
    partition = next(iter(job.partitions()), None) if job.spec else None
    warn_of_ignored(statement.properties, layout_of(job.table, partition), job.context)
    if statement.properties and not statement.serde:
        pairs = ", ".join(f"{quoted(key)} = {quoted(value)}" for key, value in statement.properties.items())
        job.notify_unchanged_partitions(
            "SerDe properties", f"{alter_all_partitions(job.table)} SET SERDEPROPERTIES ({pairs});"
        )


def _has_files(owner: Table | Partition, job: AlterContext) -> bool:
    return _holds_files(job) and bool(file_sizes(job.transaction, owner.location))


def _holds_files(job: AlterContext) -> bool:
    """Whether the statement changes what holds files, which a partitioned table itself does not."""
    return bool(job.spec) or not job.table.partition_columns


def _storage_field(storage: Storage) -> dict[str, Any]:
    serde_of(storage)  # Refuses a class that is not known.
    return {"storage": storage}


@alters(alter.SetBuckets)
def set_buckets(statement: alter.SetBuckets, job: AlterContext) -> None:
    job.require_whole_spec("add cluster sort column")
    if statement.buckets:
        check_bucket_count(statement.buckets.count)

    def fields(owner: Table | Partition) -> dict[str, Any]:
        with as_ddl_failure():
            return _bucket_field(owner, defined_buckets(statement.buckets, owner.columns), job)

    job.edit(fields)


@alters(alter.SetBucketCount)
def set_bucket_count(statement: alter.SetBucketCount, job: AlterContext) -> None:
    def fields(owner: Table | Partition) -> dict[str, Any]:
        return _bucket_field(owner, replace(_require_buckets(owner), count=statement.count), job)

    check_bucket_count(statement.count)
    _require_buckets(job.table)
    job.require_whole_spec("alter bucket number")
    job.edit(fields)


def _require_buckets(owner: Table | Partition) -> Bucketing:
    if owner.bucketing is None:
        raise HiveError("Table is not bucketized.", code=10145, hint="Write CLUSTERED BY (column) INTO n BUCKETS.")
    return owner.bucketing


@alters(alter.NotSorted)
def set_unsorted(statement: alter.NotSorted, job: AlterContext) -> None:
    job.require_whole_spec("add cluster sort column")
    job.edit(lambda owner: {"bucketing": owner.bucketing and replace(owner.bucketing, sorted_by=())})


def _bucket_field(owner: Table | Partition, bucketing: Bucketing | None, job: AlterContext) -> dict[str, Any]:
    if bucketing and bucketing != owner.bucketing and _has_files(owner, job):
        job.context.notify("The rows that are there stay in their old files until INSERT OVERWRITE writes them again.")
    return {"bucketing": bucketing}


@alters(alter.Concatenate)
def concatenate(statement: alter.Concatenate, job: AlterContext) -> None:
    if job.table.is_transactional:
        _compact(CompactionKind.MAJOR, job)
        return
    table, partition = job.table, _single_partition(job)
    owner = partition or table
    if owner.storage.input_format not in (ORC.input_format, RCFILE.input_format):
        hint = f"INSERT OVERWRITE TABLE {table.quoted_name} SELECT ... merges files of any format."
        raise HiveError("Only RCFile and ORCFile Formats are supported right now.", hint=hint)
    if owner.bucketing:
        raise HiveError("Merge can not perform on bucketized partition/table.")
    if table.indexes:
        raise HiveError(f"can not do merge because source table {table.qualified_name} is indexed.")
    if table.kind is TableKind.EXTERNAL and not table.is_managed:
        raise HiveError("Concatenate/Merge can only be performed on managed tables")
    shaped, partition = with_stored_columns(table, partition)
    rows = read_files(shaped, partition, [column.name for column in shaped.columns], job.environment, job.context)
    if len(rows.files) > 1:
        values, below = partition.values if partition else (), file_layout(owner).subdirectories(rows.columns)
        overwrite(shaped, values, rows.columns, job.transaction, job.environment, job.context, below)
    job.summary = f"Merged {counted(len(rows.files), 'file')} of {table.qualified_name}"


@alters(alter.Compact)
def compact(statement: alter.Compact, job: AlterContext) -> None:
    if statement.kind not in ("major", "minor"):
        raise HiveError("Invalid compaction type, supported values are 'major' and 'minor'", code=10282)
    if not job.table.is_transactional:
        raise ddl_failure(f"Compaction is not allowed on non-ACID table {job.table.qualified_name}")
    _compact(CompactionKind(statement.kind), job)
    if statement.properties:
        job.context.notify(f"{first_few(list(statement.properties))}: these tune a cluster's job, and had no effect.")


def _compact(kind: CompactionKind, job: AlterContext) -> None:
    table, partition = job.table, _single_partition(job)
    require_online(table, [partition] if partition else [])
    done = compaction.compact(job.environment.warehouse, table, partition, kind, job.context)
    job.summary = f"Nothing to compact in {table.qualified_name}"
    if done.made:
        job.summary = f"Compacted {first_few(done.merged)} into {' and '.join(done.made)}"


def _single_partition(job: AlterContext) -> Partition | None:
    if not _holds_files(job):
        hint = "Name one with PARTITION (...) after the table's name."
        raise HiveError(
            f"source table {job.table.qualified_name} is partitioned but no partition desc found.", hint=hint
        )
    return job.partition() if job.spec else None
