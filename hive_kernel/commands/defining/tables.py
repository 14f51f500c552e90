"""The record of a new table, from the clauses that every form of CREATE TABLE shares."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.columns.casts import parts_of
from hive_kernel.commands.defining.clauses import (
    check_columns,
    ddl_failure,
    defined_buckets,
    defined_columns,
    defined_skew,
    require_valid_name,
)
from hive_kernel.commands.defining.storage_clauses import resolve_storage
from hive_kernel.commands.defining.table_rules import settled
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.datatypes import VOID, DataType
from hive_kernel.errors import HiveError
from hive_kernel.formats.serdes.properties import initial_properties, warn_of_ignored
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import ColumnDefinition, Partition, Table
from hive_kernel.syntax.commands.tables import CreateTableAs, TableClauses
from hive_kernel.syntax.tree import TableName
from hive_kernel.users import current_user
from hive_kernel.warehouse import Transaction
from hive_kernel.warehouse.files import visible_entries
from hive_kernel.warehouse.locations import location_of, parent, table_location, uri_of
from hive_kernel.warehouse.placing import file_sizes
from hive_kernel.warehouse.reading import layout_of
from hive_kernel.warehouse.statistics import LAST_CHANGE, RowCount, with_statistics

# The property by which Hive notes that a table is sorted first by the columns that it is clustered by.
SORTED_BY_BUCKET_COLUMNS = "SORTBUCKETCOLSPREFIX"


def define_table(
    statement: TableClauses, columns: Sequence[ColumnDefinition], environment: Environment, context: Context
) -> Table | None:
    """The table for a query's columns, checked but not stored. None where IF NOT EXISTS finds one."""
    if is_there(statement, environment, context):
        return None
    for column in columns:
        if _holds_void(column.type):
            message = "CREATE-TABLE-AS-SELECT creates a VOID type, please use CAST to specify the type"
            hint = f"Write CAST(NULL AS STRING) AS {column.name}, or whichever type it should have."
            raise HiveError(f"{message}, near field: {column.name}", code=10305, hint=hint)
    table = settled(described_table(statement, tuple(columns), environment, context), environment, context)
    if statement.location is not None and visible_entries(environment.warehouse.path_of(table.location)):
        message = "CREATE-TABLE-AS-SELECT cannot create table with location to a non-empty directory"
        raise HiveError(f"{message}: {uri_of(table.location)}", code=10304)
    return table


def new_table(name: TableName, metastore: Metastore, context: Context) -> Table:
    """A managed table of no columns, made now by this user, in its usual place."""
    database = metastore.database(name.database or context.database, name.span)
    require_valid_name(name.name, "table", name.span)
    now = int(time.time())
    return Table(
        database=database.name,
        name=name.name,
        columns=(),
        location=table_location(database, name.name),
        properties={LAST_CHANGE: str(now)},
        owner=current_user(),
        created=now,
    )


def already_exists(name: TableName, *, is_compiling: bool = False) -> HiveError:
    hint = f"To start again, drop {name} first. With IF NOT EXISTS the statement passes over it."
    if is_compiling:
        return HiveError(f"Table already exists: {name}", hint=hint, span=name.span)
    return ddl_failure(f"AlreadyExistsException(message:Table {name.name} already exists)", hint, name.span)


def require_directory(location: str, environment: Environment) -> None:
    if environment.warehouse.path_of(location).is_file():
        message = f"MetaException(message:{uri_of(location)} is not a directory or unable to create one)"
        raise ddl_failure(message, f"LOCATION names the directory that holds the files: '{parent(location)}'.")


def with_first_statistics(owner: Table | Partition, transaction: Transaction) -> dict[str, str]:
    """The properties of a new table or partition, whose directory may already hold files."""
    sizes = file_sizes(transaction, owner.location)
    return with_statistics(owner.properties, sizes, None if sizes else RowCount(0, 0))


def is_there(statement: TableClauses, environment: Environment, context: Context) -> bool:
    """Whether IF NOT EXISTS finds the table. A temporary table and a lasting one may share a name."""
    name, metastore = statement.name, environment.warehouse.metastore
    database = metastore.database(name.database or context.database, name.span).name
    found = metastore.find_table(database, name.name, temporary=statement.temporary)
    if found and statement.if_not_exists:
        return True
    if found and found.temporary == statement.temporary:
        raise already_exists(name, is_compiling=isinstance(statement, CreateTableAs))
    return False


def _holds_void(type_: DataType) -> bool:
    return type_ == VOID or any(map(_holds_void, parts_of(type_)))


def described_table(
    statement: TableClauses, columns: tuple[ColumnDefinition, ...], environment: Environment, context: Context
) -> Table:
    table = new_table(statement.name, environment.warehouse.metastore, context)
    partition_columns = defined_columns(statement.partition_columns, context)
    check_columns(columns, partition_columns)
    pairs = (context.settings.get("hive.table.parameters.default") or "").split(",")
    usual = dict(pair.split("=", 1) for pair in pairs if "=" in pair)
    properties = {**usual, **table.properties, **statement.properties}
    if statement.external:
        properties["EXTERNAL"] = "TRUE"
    if statement.comment is not None:
        properties["comment"] = statement.comment
    bucketing = defined_buckets(statement.buckets, columns)
    if bucketing and set(bucketing.columns) == {key.name for key in bucketing.sorted_by[: len(bucketing.columns)]}:
        properties[SORTED_BY_BUCKET_COLUMNS] = "TRUE"
    if statement.location is not None:
        location = location_of(statement.location)
    else:
        location = environment.warehouse.temporary_location() if statement.temporary else table.location
    storage = resolve_storage(statement.storage, context.settings, managed=not statement.external)
    initial = initial_properties(storage.serde, (column.type for column in columns))
    table = replace(
        table,
        columns=columns,
        partition_columns=partition_columns,
        storage=replace(storage, serde_properties={**initial, **storage.serde_properties}),
        location=location,
        bucketing=bucketing,
        skew=defined_skew(statement.skew, columns),
        properties=properties,
        temporary=statement.temporary,
    )
    warn_of_ignored(statement.storage.serde_properties, layout_of(table), context)
    warn_of_ignored(statement.properties, layout_of(table), context, of_table=True)
    return table
