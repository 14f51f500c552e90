"""CREATE, ALTER and DROP DATABASE, and USE."""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.commands.ddl.drop_table import remove_table
from hive_kernel.commands.definitions.clauses import ddl_failure, notify_not_in_hive_2, require_valid_name
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.users import current_user
from hive_kernel.core.versions import ALTER_OWNER_AND_LOCATION, DATABASES_GO_TO_TRASH
from hive_kernel.sql.commands.databases import AlterDatabase, CreateDatabase, DropDatabase, Use
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.metastore.model import Database
from hive_kernel.storage.warehouse.locations import database_location, location_of
from hive_kernel.storage.warehouse.trash import using_trash


@handles(CreateDatabase)
def create_database(statement: CreateDatabase, environment: Environment, context: Context) -> Result:
    name = statement.name
    require_valid_name(name, "database", context)
    location = database_location(name) if statement.location is None else location_of(statement.location)
    with environment.warehouse.writing() as transaction:
        if transaction.metastore.find_database(name):
            if statement.if_not_exists:
                return Result(summary=f"Database {name} is already there")
            raise ddl_failure(f"Database {name} already exists", "CREATE DATABASE IF NOT EXISTS skips it.", code=10242)
        transaction.make_directory(location)
        transaction.put_database(
            Database(
                name=name,
                location=location,
                managed_location=statement.managed_location and location_of(statement.managed_location),
                comment=statement.comment,
                owner=current_user(),
                properties=statement.properties,
            )
        )
    return Result(summary=f"Created database {name}")


@handles(AlterDatabase)
def alter_database(statement: AlterDatabase, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        database = transaction.metastore.database(statement.name)
        if statement.owner:
            database = replace(database, owner_type=statement.owner[0], owner=statement.owner[1])
        if statement.location is not None:
            notify_not_in_hive_2("ALTER DATABASE ... SET LOCATION", ALTER_OWNER_AND_LOCATION, context)
            database = replace(database, location=location_of(statement.location))
        if statement.managed_location is not None:
            database = replace(database, managed_location=location_of(statement.managed_location))
        transaction.put_database(replace(database, properties={**database.properties, **statement.properties}))
    return Result(summary=f"Altered database {database.name}")


@handles(DropDatabase)
def drop_database(statement: DropDatabase, environment: Environment, context: Context) -> Result:
    name = statement.name
    with environment.warehouse.writing() as transaction:
        metastore = transaction.metastore
        if statement.if_exists and not metastore.find_database(name):
            return Result(summary=f"There is no database {name}")
        database = metastore.database(name)
        if name == "default":
            raise ddl_failure("MetaException(message:Can not drop default database)")
        if not statement.cascade and metastore.tables(name):
            message = f"InvalidOperationException(message:Database {name} is not empty. One or more tables exist.)"
            hint = f"DROP DATABASE {backticked_if_needed(name)} CASCADE; drops its tables with it."
            raise ddl_failure(message, hint)
        is_all_kept = context.settings.has(DATABASES_GO_TO_TRASH)
        while tables := metastore.tables(name):  # A temporary table may hide a permanent one.
            # Tables that keep their files are dropped last, so that the owner of those files is still known.
            for table in sorted(tables, key=lambda each: each.owns_files, reverse=True):
                remove_table(using_trash(table) if is_all_kept else table, transaction, context)
        transaction.discard(database.location, f"tables that {name} did not manage", context)
        transaction.drop_database(database)
    if name == environment.database:
        context.notify(f"{name} is still the current database, as in Hive.", "USE default;")
    return Result(summary=f"Dropped database {name}")


@handles(Use)
def use(statement: Use, environment: Environment, context: Context) -> Result:
    environment.database = environment.warehouse.metastore.database(statement.name).name
    return Result(summary=f"Using database {statement.name}")
