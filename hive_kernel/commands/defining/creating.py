"""CREATE TABLE, with its own columns or LIKE another."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from hive_kernel.commands.defining.clauses import defined_columns, unchecked_until_run
from hive_kernel.commands.defining.constraints import check_expressions, with_constraints
from hive_kernel.commands.defining.table_rules import settled
from hive_kernel.commands.defining.tables import described_table, is_there, require_directory, with_first_statistics
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.formats.storage import Storage
from hive_kernel.metastore.model import Listing, Table, TableKind
from hive_kernel.result import Result
from hive_kernel.syntax.commands.tables import CreateTable, CreateTableLike, TableClauses
from hive_kernel.syntax.quoting import quoted
from hive_kernel.syntax.storage import StorageClause
from hive_kernel.warehouse import Transaction, listings
from hive_kernel.warehouse.files import visible_entries
from hive_kernel.warehouse.locations import is_local, local_twin, uri_of

_FORMAT_PROPERTIES = ("orc.", "parquet.", "avro.", "serialization.", "input.regex", "bucketing_version")


@handles(CreateTable)
def create_table(statement: CreateTable, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        if is_there(statement, environment, context):
            return _left_alone(statement)
        table = described_table(statement, defined_columns(statement.columns, context), environment, context)
        table = with_constraints(
            settled(table, environment, context), statement.constraints, transaction.metastore, context
        )
        result = _create(table, statement.location, transaction, environment, context)
        check_expressions(table, environment, context)
    return result


@handles(CreateTableLike)
def create_table_like(statement: CreateTableLike, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        if is_there(statement, environment, context):
            return _left_alone(statement)
        with unchecked_until_run():
            model = transaction.metastore.table(statement.model, context.database)
        table = described_table(statement, model.columns, environment, context)
        copied = _copied_properties(model, context)
        table = replace(
            table,
            partition_columns=model.partition_columns,
            bucketing=model.bucketing,
            skew=model.skew and model.skew.definition,
            storage=_copied_storage(model, statement.storage, table.storage),
            properties={**copied, **table.properties},
        )
        return _create(settled(table, environment, context), statement.location, transaction, environment, context)


def _copied_storage(model: Table, clause: StorageClause, resolved: Storage) -> Storage:
    """The model's, but for what the clause says."""
    if model.kind is TableKind.VIEW:
        return resolved
    storage = resolved if clause.stored_as or clause.input_format else model.storage
    serde = resolved.serde if clause.serde else storage.serde
    source = resolved if clause.serde or clause.delimited else model.storage
    return replace(storage, serde=serde, serde_properties=source.serde_properties)


def _copied_properties(model: Table, context: Context) -> dict[str, str]:
    """LIKE copies only those that say how to read and write, and those that a setting lists."""
    listed = (context.settings.get("hive.ddl.createtablelike.properties.whitelist") or "").split(",")
    return {
        key: value for key, value in model.properties.items() if key.startswith(_FORMAT_PROPERTIES) or key in listed
    }


def _left_alone(statement: TableClauses) -> Result:
    return Result(summary=f"Table {statement.name} is already there, and was left as it is")


def _create(
    table: Table, path: str | None, transaction: Transaction, environment: Environment, context: Context
) -> Result:
    """`path` is the LOCATION as it was written."""
    require_directory(table.location, environment)
    is_missing = not transaction.exists(table.location)
    transaction.make_directory(table.location)
    if is_missing and path is not None and table.kind is TableKind.EXTERNAL:
        _mention_local_twin(table, path, context)
        listings.remember(transaction, table.location, Listing())  # A scan says so, if it is still untouched.
    if not table.partition_columns and not table.temporary:
        table = replace(table, properties=with_first_statistics(table, transaction))
    transaction.put_table(table)
    if table.partition_columns and visible_entries(environment.warehouse.path_of(table.location)):
        text = "The table's directory is not empty, but a new table has no partitions, and so no rows."
        context.notify(text, f"MSCK REPAIR TABLE {table.quoted_name};")
    kind = "temporary " * table.temporary + "external " * (table.kind is TableKind.EXTERNAL)
    return Result(summary=f"Created {kind}table {table.qualified_name}")


def _mention_local_twin(table: Table, path: str, context: Context) -> None:
    """A LOCATION without a scheme is in `dfs/`, where someone may have meant a folder or a file on this computer."""
    if is_local(table.location) or (twin := local_twin(path)) is None:
        return
    is_folder = Path(path).is_dir()
    noun = "folder" if is_folder else "file"
    text = f"{uri_of(table.location)} is new and empty. It is not the {noun} of that name on this computer."
    if is_folder:
        context.notify(text, f"ALTER TABLE {table.quoted_name} SET LOCATION {quoted(twin)};")
    elif table.partition_columns:
        context.notify(text)
    else:
        context.notify(text, f"LOAD DATA LOCAL INPATH {quoted(path)} INTO TABLE {table.quoted_name};")
