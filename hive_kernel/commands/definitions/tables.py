"""The metastore record of a new table, and the checks on any table that is created or altered."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.commands.definitions.clauses import (
    check_columns,
    ddl_failure,
    defined_buckets,
    defined_columns,
    defined_skew,
    notify_not_in_hive_2,
    require_valid_name,
    resolve_storage,
)
from hive_kernel.commands.definitions.kinds import with_rules_of_hive
from hive_kernel.commands.environment import Environment
from hive_kernel.compute.casts import parts_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import VOID, DataType
from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.users import current_user
from hive_kernel.core.versions import (
    NEW_TABLES_HAVE_COLUMN_STATISTICS,
    PARTITIONED_TEMPORARY_TABLES,
    TRANSACTIONS_WITHOUT_BUCKETS,
)
from hive_kernel.sql.commands.tables import CreateTableAs, TableClauses
from hive_kernel.sql.quoting import backticked_if_needed, quoted_table_name
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.formats.registry import serde_of
from hive_kernel.storage.formats.serdes.properties import initial_properties, warn_of_ignored
from hive_kernel.storage.formats.storage import OPEN_CSV, ORC
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import ColumnDefinition, Partition, Table, TableKind
from hive_kernel.storage.metastore.protection import require_transaction_manager
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.files import file_failure, visible_entries
from hive_kernel.storage.warehouse.locations import location_of, parent, table_location, uri_of
from hive_kernel.storage.warehouse.placing import file_sizes
from hive_kernel.storage.warehouse.readers import layout_of
from hive_kernel.storage.warehouse.statistics import LAST_CHANGE, RowCount, with_accurate_columns, with_statistics

# The property by which Hive notes that a table is sorted first by the columns that it is clustered by.
SORTED_BY_BUCKET_COLUMNS = "SORTBUCKETCOLSPREFIX"


def checked_table(table: Table, environment: Environment, context: Context) -> Table:
    """Check a table. Return it with the kind that its properties give it, and the columns that its SerDe does."""
    if table.kind is TableKind.VIEW:
        return table
    kind = table.kind
    if kind in (TableKind.MANAGED, TableKind.EXTERNAL):
        kind = TableKind.EXTERNAL if table.has_flag("EXTERNAL") else TableKind.MANAGED
    if table.storage.serde == OPEN_CSV:
        _notify_of_ignored_types(table, context)
    if (kind, columns := _serde_columns(table, environment)) != (table.kind, table.columns):
        table = replace(table, kind=kind, columns=columns)
    if not table.columns:
        raise HiveError("Either list of columns or a custom serializer should be specified", code=10043)
    check_columns(table.columns, table.partition_columns)
    if table.temporary and table.partition_columns and not context.settings.has(PARTITIONED_TEMPORARY_TABLES):
        hint = f"Leave TEMPORARY out. {PARTITIONED_TEMPORARY_TABLES.explanation}"
        raise HiveError("Partition columns are not supported on temporary tables", hint=hint)
    if table.properties.get("transactional", "true").lower() not in ("true", "false"):
        raise ddl_failure("MetaException(message:'transactional' property of TBLPROPERTIES may only have value 'true')")
    if table.is_transactional:
        _check_transactional(table, context)
    return table


def is_evolving_orc(table: Table, context: Context) -> bool:
    """Whether old files are read through the new schema, which needs each column to keep its place."""
    evolves = context.settings.flag("hive.exec.schema.evolution") or table.is_transactional
    return evolves and table.storage.input_format == ORC.input_format


def typed_view(table: Table, columns: Sequence[ColumnDefinition]) -> str:
    """The statement that makes a view with these types over a table of strings."""
    selected = []
    for column in columns:
        name = backticked_if_needed(column.name)
        selected.append(name if column.type.is_text else f"cast({name} AS {str(column.type).upper()}) AS {name}")
    selected += [backticked_if_needed(column.name) for column in table.partition_columns]
    view = quoted_table_name(f"{table.qualified_name}_typed")
    return f"CREATE OR REPLACE VIEW {view} AS SELECT {', '.join(selected)} FROM {table.quoted_name};"


def define_table(
    statement: TableClauses, columns: Sequence[ColumnDefinition], environment: Environment, context: Context
) -> Table | None:
    """The table for a query's columns, checked but not stored. None where IF NOT EXISTS finds one."""
    if already_defined(statement, environment, context):
        return None
    for column in columns:
        if _holds_void(column.type):
            message = "CREATE-TABLE-AS-SELECT creates a VOID type, please use CAST to specify the type"
            hint = f"Write CAST(NULL AS STRING) AS {backticked_if_needed(column.name)}, or the type it should have."
            raise HiveError(f"{message}, near field: {column.name}", code=10305, hint=hint)
    keys = _partition_keys(statement.partitioned_on, columns)
    regular = tuple(column for column in columns if column not in keys)
    table = replace(described_table(statement, regular, environment, context), partition_columns=keys)
    if isinstance(statement, CreateTableAs):
        table = with_rules_of_hive(table, statement, environment.warehouse.metastore, context)
    table = checked_table(table, environment, context)
    if statement.location is not None and visible_entries(environment.warehouse.path_of(table.location)):
        message = "CREATE-TABLE-AS-SELECT cannot create table with location to a non-empty directory"
        raise HiveError(f"{message}: {uri_of(table.location)}", code=10304)
    return table


def new_table(name: TableName, metastore: Metastore, context: Context) -> Table:
    """A managed table of no columns, made now by this user, in its usual place."""
    database = metastore.database(name.database or context.database, name.span)
    require_valid_name(name.name, "table", context, name.span)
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
    hint = f"To start again, drop {name} first. With IF NOT EXISTS the statement does nothing."
    if is_compiling:
        return HiveError(f"Table already exists: {name}", hint=hint, span=name.span)
    return ddl_failure(f"AlreadyExistsException(message:Table {name.name} already exists)", hint, name.span)


def require_directory(location: str, environment: Environment) -> None:
    if environment.warehouse.path_of(location).is_file():
        message = f"MetaException(message:{uri_of(location)} is not a directory or unable to create one)"
        raise ddl_failure(message, f"LOCATION names the directory that holds the files: '{parent(location)}'.")


def with_first_statistics(owner: Table | Partition, transaction: Transaction, context: Context) -> dict[str, str]:
    """The properties of a new table or partition, whose directory may already hold files."""
    sizes = file_sizes(transaction, owner.location)
    properties = with_statistics(owner.properties, sizes, None if sizes else RowCount(0, 0))
    if sizes or not context.settings.has(NEW_TABLES_HAVE_COLUMN_STATISTICS):
        return properties
    return with_accurate_columns(properties, [column.name for column in owner.columns])


def already_defined(statement: TableClauses, environment: Environment, context: Context) -> bool:
    """Whether IF NOT EXISTS finds the table. A temporary table and a permanent one may share a name."""
    name, metastore = statement.name, environment.warehouse.metastore
    database = metastore.database(name.database or context.database, name.span).name
    found = metastore.find_table(database, name.name, temporary=statement.temporary)
    if found and statement.if_not_exists:
        return True
    if found and found.temporary == statement.temporary:
        raise already_exists(name, is_compiling=isinstance(statement, CreateTableAs))
    return False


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


def _partition_keys(names: Sequence[str], columns: Sequence[ColumnDefinition]) -> tuple[ColumnDefinition, ...]:
    """The columns of a query that PARTITIONED BY names."""
    known = {column.name: column for column in columns}
    if names and len(names) >= len(columns):
        raise HiveError("Too many partition columns declared", hint="At least one column must stay in the files.")
    for name in names:
        if name not in known:
            message = f"Table column name {name} in partition columns does not exist in the query"
            raise HiveError(message, hint=did_you_mean(name, known, backticked_if_needed))
    return tuple(known[name] for name in names)


def _notify_of_ignored_types(table: Table, context: Context) -> None:
    if typed := [column for column in table.columns if not column.type.is_text]:
        text = (
            f"OpenCSVSerde makes every column a STRING, so {typed[0].name} is no {str(typed[0].type).upper()}, "
            "and is compared and ordered as text."
        )
        can_cast = all(column.type.is_primitive for column in typed)
        context.notify(text, typed_view(table, table.columns) if can_cast else None)


def _serde_columns(table: Table, environment: Environment) -> tuple[ColumnDefinition, ...]:
    def read_file(path: str) -> bytes:
        try:
            return environment.warehouse.path_of(location_of(path)).read_bytes()
        except OSError as error:
            raise file_failure(error, path) from error

    if (serde_columns := serde_of(table.storage).columns(layout_of(table), read_file)) is None:
        return table.columns
    written = {column.name: column for column in table.columns}
    return tuple(
        replace(written[name], type=type_, comment=comment or written[name].comment)
        if name in written
        else ColumnDefinition(name, type_, comment)
        for name, type_, comment in serde_columns
    )


def _check_transactional(table: Table, context: Context) -> None:
    if table.kind is TableKind.EXTERNAL:
        message = f"{table.qualified_name} cannot be declared transactional because it's an external table"
        raise ddl_failure(f"MetaException(message:{message})")
    require_transaction_manager(table, context.settings)
    needs_no_buckets = context.settings.has(TRANSACTIONS_WITHOUT_BUCKETS)
    if table.is_insert_only:
        notify_not_in_hive_2("An insert-only table", TRANSACTIONS_WITHOUT_BUCKETS, context)
    elif table.storage.input_format != ORC.input_format:
        bucketed = "" if needs_no_buckets else "bucketed and "
        message = f"The table must be {bucketed}stored using an ACID compliant format (such as ORC)"
        raise ddl_failure(f"MetaException(message:{message})", "Create it with STORED AS ORC.")
    elif table.bucketing is None:
        notify_not_in_hive_2("A transactional table without buckets", TRANSACTIONS_WITHOUT_BUCKETS, context)
    elif table.bucketing.sorted_by and needs_no_buckets:
        message = f"Table {table.qualified_name} cannot support full ACID functionality since it is sorted."
        raise ddl_failure(f"MetaException(message:{message})", "Leave SORTED BY out.")


def _holds_void(type_: DataType) -> bool:
    return type_ == VOID or any(map(_holds_void, parts_of(type_)))
