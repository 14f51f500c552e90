"""Changes to a table's name, properties, protection, constraints and skewed values."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from hive_kernel.commands.ddl.alter import AlterContext, alters, with_modification_time
from hive_kernel.commands.ddl.create_table import check_expressions, with_constraints
from hive_kernel.commands.definitions.clauses import (
    as_ddl_failure,
    constraints_of,
    ddl_failure,
    defined_skew,
    notify_not_in_hive_2,
    require_valid_name,
)
from hive_kernel.commands.definitions.kinds import managed_table_location, notify_of_purge, with_purge_rule
from hive_kernel.commands.definitions.partition_specs import all_values
from hive_kernel.commands.inspection.analyze import updated_statistics
from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.versions import ALTER_OWNER_AND_LOCATION, DDL_RETURN_CODES
from hive_kernel.sql import alterations as alter
from hive_kernel.sql.quoting import quoted
from hive_kernel.storage.formats.serdes.properties import warn_of_ignored
from hive_kernel.storage.metastore.model import PURGE, Partition, SkewedLocation, Table, TableKind
from hive_kernel.storage.metastore.protection import with_protection
from hive_kernel.storage.warehouse.locations import is_within, location_of, table_location, uri_of
from hive_kernel.storage.warehouse.readers import layout_of
from hive_kernel.storage.warehouse.statistics import ACCURATE
from hive_kernel.storage.warehouse.writes import WRITE_ID_AFTER_CONVERSION

_COUNTS = ("numRows", "rawDataSize")


@alters(alter.RenameTable)
def rename_table(statement: alter.RenameTable, job: AlterContext) -> None:
    old, name, metastore = job.table, statement.new_name, job.transaction.metastore
    with nullcontext() if job.context.settings.has(DDL_RETURN_CODES) else as_ddl_failure():
        database = metastore.database(name.database or job.context.database, name.span)
    require_valid_name(name.name, "table", job.context, name.span)
    new = replace(old, database=database.name, name=name.name, properties=with_modification_time(old.properties))
    job.summary = f"Renamed {old.qualified_name} to {new.qualified_name}"
    if new.qualified_name == old.qualified_name:
        return
    existing = metastore.find_table(new.database, new.name, temporary=old.temporary)
    if existing and existing.temporary == old.temporary:
        raise ddl_failure(
            f"Unable to alter table. new table {new.qualified_name} already exists", span=name.span, code=40013
        )
    if old.kind is TableKind.INDEX or (old.indexes and new.database != old.database):
        hint = "DROP INDEX first, and create the index again afterwards."
        raise ddl_failure(f"Unable to alter table. An index ties {old.qualified_name} to its place", hint)
    job.transaction.rename_table(old, new)
    source = metastore.database(old.database)
    if old.is_managed and old.location == table_location(source, old.name):
        _move_directory(new, table_location(database, new.name), job)
    elif old.is_transactional and old.location == managed_table_location(source, old.name):
        _move_directory(new, managed_table_location(database, new.name), job)


@alters(alter.SetProperties)
def set_properties(statement: alter.SetProperties, job: AlterContext) -> None:
    given = statement.properties
    if PURGE in given:
        job.table = with_purge_rule(job.table, given, job.context)
    _save_properties(_merged(job.table.properties, given), job)
    if "EXTERNAL" in given and PURGE not in given:
        notify_of_purge(job.table, job.context)
    warn_of_ignored(given, layout_of(job.table), job.context, of_table=True)
    for key in given:
        if key != "EXTERNAL" and key.upper() == "EXTERNAL":
            text = f"The keys of properties are case-sensitive, so '{key}' does not change the table's kind."
            pair = f"'EXTERNAL' = {quoted(given[key].upper())}"
            fix = f"ALTER TABLE {job.table.quoted_name} SET TBLPROPERTIES ({pair});"
            job.context.notify(text, fix)


@alters(alter.UnsetProperties)
def unset_properties(statement: alter.UnsetProperties, job: AlterContext) -> None:
    properties = job.table.properties
    for key in statement.keys:
        if key not in properties and not statement.if_exists:
            hint = did_you_mean(key, properties) or "UNSET TBLPROPERTIES IF EXISTS skips it."
            raise HiveError(f"The following property {key} does not exist in {job.table.name}", code=10215, hint=hint)
    _save_properties({key: value for key, value in properties.items() if key not in statement.keys}, job)


@alters(alter.UpdateStatistics)
def update_statistics(statement: alter.UpdateStatistics, job: AlterContext) -> None:
    column, values = statement.column, statement.values
    if column is not None:
        job.edit(lambda owner: updated_statistics(owner, column, values))
        return
    for key in values.keys() - _COUNTS:
        raise HiveError(f"AlterTable UpdateStats {key} failed because the only valid keys are numRows and rawDataSize")
    job.edit(lambda owner: {"properties": _merged(owner.properties, values)})


@alters(alter.SetOwner)
def set_owner(statement: alter.SetOwner, job: AlterContext) -> None:
    notify_not_in_hive_2("ALTER TABLE ... SET OWNER", ALTER_OWNER_AND_LOCATION, job.context)
    job.save(owner=statement.owner)


@alters(alter.Touch)
def touch(statement: alter.Touch, job: AlterContext) -> None:
    if not statement.partitions:
        job.save()
    for spec in statement.partitions:
        partition = job.transaction.metastore.find_partition(
            job.table, all_values(job.table, spec, job.context, HiveError)
        )
        if partition is None:
            raise ddl_failure("Specified partition does not exist", f"SHOW PARTITIONS {job.table.quoted_name};")
        job.save_partitions([partition])


@alters(alter.Protect)
def protect(statement: alter.Protect, job: AlterContext) -> None:
    job.context.notify(f"{statement.protection.removesuffix('_CASCADE')} comes from Hive 1: Hive 2.3 refuses it.")
    job.edit(lambda owner: {"properties": with_protection(owner.properties, statement.protection, statement.enable)})


@alters(alter.AddConstraint)
def add_constraint(statement: alter.AddConstraint, job: AlterContext) -> None:
    with as_ddl_failure():
        table = with_constraints(job.table, [statement.constraint], job.transaction.metastore, job.context)
    job.transaction.put_table(table)
    check_expressions(table, job.environment, job.context)


@alters(alter.DropConstraint)
def drop_constraint(statement: alter.DropConstraint, job: AlterContext) -> None:
    table = job.table
    dropped = next((each for each in constraints_of(table) if each.name == statement.name), None)
    if dropped is None:
        message = f"The constraint: {statement.name} does not exist for the associated table: {table.name}"
        raise ddl_failure(message, f"DESCRIBE FORMATTED {table.quoted_name}; names its constraints.")
    kept = tuple(each for each in table.constraints if each.name != statement.name)
    reset = dropped.columns if dropped.kind == "DEFAULT" and dropped.enabled else ()
    columns = tuple(replace(each, default=None) if each.name in reset else each for each in table.columns)
    job.transaction.put_table(replace(table, columns=columns, constraints=kept))


@alters(alter.SetSkew)
def set_skew(statement: alter.SetSkew, job: AlterContext) -> None:
    job.save(skew=defined_skew(statement.skew, job.table.columns))


@alters(alter.NotStoredAsDirectories)
def unset_skew_directories(statement: alter.NotStoredAsDirectories, job: AlterContext) -> None:
    if job.table.skew is None:
        raise HiveError(f"This operation is only valid on skewed table. {job.table.qualified_name}", code=10196)
    job.save(skew=replace(job.table.skew.definition, as_directories=False))


@alters(alter.SetSkewedLocations)
def set_skewed_locations(statement: alter.SetSkewedLocations, job: AlterContext) -> None:
    job.require_whole_spec("alter skew location")
    for path in statement.locations.values():
        if ":/" not in path:
            message = f"{path} is not absolute or has no scheme information."
            raise HiveError(message, hint="Start it with hdfs:/// or file:///.")
    given = {values: location_of(path) for values, path in statement.locations.items()}

    def fields(owner: Table | Partition) -> dict[str, Any]:
        skew = owner.skew
        for values in sorted(given.keys() - set(skew.values if skew and skew.as_directories else ())):
            job.context.notify(f"({', '.join(values)}) has no directory of its own, so its location is never read.")
        if skew is None:
            return {}
        locations = {each.values: each.location for each in skew.relocated} | given
        return {"skew": replace(skew, relocated=tuple(SkewedLocation(*each) for each in locations.items()))}

    job.edit(fields)


def _move_directory(table: Table, location: str, job: AlterContext) -> None:
    transaction = job.transaction
    if location != table.location and transaction.exists(location):
        hint = f"Files of an earlier table are still in {uri_of(location)}. Move or remove them with dfs."
        raise ddl_failure(
            f"Unable to alter table. New location for this table {table.qualified_name} already exists", hint
        )
    transaction.move(table.location, location, job.context, owner=table)
    moved = [
        replace(each, location=location + each.location.removeprefix(table.location))
        for each in transaction.metastore.partitions(table)
        if is_within(each.location, table.location)
    ]
    transaction.put_table(replace(table, location=location))
    transaction.put_partitions(table, moved)


def _save_properties(properties: dict[str, str], job: AlterContext) -> None:
    old, new = job.table, replace(job.table, properties=properties)
    if old.is_transactional and not new.is_transactional:
        raise ddl_failure("Unable to alter table. TBLPROPERTIES with 'transactional'='true' cannot be unset")
    if old.has_row_ids and not new.has_row_ids:
        reason = "TBLPROPERTIES with 'transactional_properties' cannot be altered after the table is created"
        raise ddl_failure(f"Unable to alter table. {reason}", code=40013)
    if new.has_row_ids and not old.is_transactional:
        job.table = replace(old, last_write_id=WRITE_ID_AFTER_CONVERSION)
    job.save(properties=properties)


def _merged(properties: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """A count that the user gives is not known to be accurate."""
    merged = {**properties, **given}
    for key in given.keys() & _COUNTS:
        if not given[key].removeprefix("-").isdecimal():
            raise HiveError(f"AlterTable {key} failed with value {given[key]}")
        merged.pop(ACCURATE, None)
    return merged
