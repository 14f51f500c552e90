"""What the chosen Hive makes of a new table: its kind, place, hash and times. The table then keeps these rules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from hive_kernel.commands.definitions.clauses import ddl_failure
from hive_kernel.core.context import Context
from hive_kernel.core.versions import (
    MURMUR_HASH,
    PLAIN_TABLES_ARE_EXTERNAL,
    PURGE_IS_IGNORED,
    TIMESTAMPS_HAVE_NO_ZONE,
    TRANSACTIONS_WITHOUT_BUCKETS,
)
from hive_kernel.sql.commands.tables import CreateTableLike, TableClauses
from hive_kernel.storage.formats.storage import ORC, TimeRule, is_true
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.catalog import WAREHOUSE_LOCATION
from hive_kernel.storage.metastore.model import PURGE, TRANSLATED, Database, Table, TableKind
from hive_kernel.storage.metastore.protection import has_transaction_manager
from hive_kernel.storage.warehouse.locations import database_location, is_within, table_location, uri_of


def hash_properties(context: Context) -> dict[str, str]:
    """Hive records the hash in every new table and view, with or without buckets."""
    return {"bucketing_version": "2"} if context.settings.has(MURMUR_HASH) else {}


def with_rules_of_hive(table: Table, statement: TableClauses, metastore: Metastore, context: Context) -> Table:
    settings = context.settings
    is_copy = isinstance(statement, CreateTableLike)  # It has its model's hash.
    hashing = {} if is_copy else hash_properties(context)
    properties = {**hashing, **_transactional_properties(table, statement, context), **table.properties}
    time_rule = TimeRule.ZONELESS if settings.has(TIMESTAMPS_HAVE_NO_ZONE) else TimeRule.LOCAL
    table = with_purge_rule(replace(table, properties=properties, time_rule=time_rule), statement.properties, context)
    if table.temporary or table.has_flag("EXTERNAL") or not settings.has(PLAIN_TABLES_ARE_EXTERNAL):
        return table
    if table.is_transactional:
        return _in_managed_location(table, statement, metastore.database(table.database))
    properties |= dict.fromkeys(("EXTERNAL", TRANSLATED, PURGE), "TRUE")
    table = replace(table, kind=TableKind.EXTERNAL, properties=properties)
    if PURGE in statement.properties and not is_true(statement.properties, PURGE):
        notify_of_purge(table, context)
    return table


def with_purge_rule(table: Table, given: Mapping[str, str], context: Context) -> Table:
    """Record whether the Hive that sets the property obeys it, so that another never removes files that it kept."""
    if not is_true(given, PURGE) or table.has_flag(TRANSLATED):
        return table
    if is_ignored := context.settings.has(PURGE_IS_IGNORED):
        context.notify(f"Hive 3.1 ignores {PURGE}: DROP will keep an external table's files.")
    return replace(table, ignores_purge=is_ignored)


def notify_of_purge(table: Table, context: Context) -> None:
    """For one who has just asked that a table keep its files, which a plain table of Hive 4 still does not."""
    if table.kind is TableKind.EXTERNAL and table.is_managed:
        text = f"DROP will still remove the files of {table.name}, since Hive 4 gives a plain table {PURGE}."
        context.notify(text, f"ALTER TABLE {table.quoted_name} SET TBLPROPERTIES ('{PURGE}' = 'FALSE');")


def managed_location(database: Database) -> str:
    """Where Hive 4 keeps a database's managed tables. Its LOCATION is for the external ones."""
    usual = WAREHOUSE_LOCATION if database.name == "default" else database_location(database.name)
    return database.managed_location or usual


def managed_table_location(database: Database, name: str) -> str:
    return table_location(replace(database, location=managed_location(database)), name)


def _transactional_properties(table: Table, statement: TableClauses, context: Context) -> dict[str, str]:
    """Those that MANAGED, a setting or 'transactional' itself implies."""
    settings = context.settings
    if not settings.has(TRANSACTIONS_WITHOUT_BUCKETS):
        return {}
    if "transactional" in table.properties and not statement.managed:
        return {"transactional_properties": "default"} if table.is_transactional else {}
    obeys_settings = has_transaction_manager(settings) and not (table.temporary or table.has_flag("EXTERNAL"))
    can_update = table.storage.input_format == ORC.input_format and not (table.bucketing and table.bucketing.sorted_by)
    if can_update and (statement.managed or (obeys_settings and settings.flag("hive.create.as.acid"))):
        return {"transactional": "true", "transactional_properties": "default"}
    if statement.managed or (obeys_settings and settings.flag("hive.create.as.insert.only")):
        return {"transactional": "true", "transactional_properties": "insert_only"}
    return {}


def _in_managed_location(table: Table, statement: TableClauses, database: Database) -> Table:
    root = managed_location(database)
    if statement.location is None:
        return replace(table, location=managed_table_location(database, table.name))
    if not is_within(table.location, root):
        message = "Illegal location for managed table, it has to be within database's managed location"
        raise ddl_failure(f"MetaException(message:{message})", f"Leave LOCATION out, or name one in {uri_of(root)}.")
    return table
