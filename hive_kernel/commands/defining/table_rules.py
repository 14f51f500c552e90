"""What must hold of a table, whether it is being created or altered."""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.commands.defining.clauses import check_columns, ddl_failure, say_hive_lacks
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.errors import HiveError
from hive_kernel.formats.registry import serde_of
from hive_kernel.formats.storage import ORC
from hive_kernel.metastore.model import ColumnDefinition, Table, TableKind
from hive_kernel.warehouse.failures import file_failure
from hive_kernel.warehouse.locations import location_of
from hive_kernel.warehouse.reading import layout_of


def settled(table: Table, environment: Environment, context: Context) -> Table:
    """The table, checked, with the kind that its properties give it and the columns that its SerDe does."""
    if table.kind is TableKind.VIEW:
        return table
    kind = table.kind
    if kind in (TableKind.MANAGED, TableKind.EXTERNAL):
        kind = TableKind.EXTERNAL if table.has_flag("EXTERNAL") else TableKind.MANAGED
    if (kind, columns := _serde_columns(table, environment)) != (table.kind, table.columns):
        table = replace(table, kind=kind, columns=columns)
    if not table.columns:
        raise HiveError("Either list of columns or a custom serializer should be specified", code=10043)
    check_columns(table.columns, table.partition_columns)
    if table.temporary and table.partition_columns:
        raise HiveError("Partition columns are not supported on temporary tables")
    if table.properties.get("transactional", "true").lower() not in ("true", "false"):
        raise ddl_failure("MetaException(message:'transactional' property of TBLPROPERTIES may only have value 'true')")
    if table.is_transactional:
        _check_transactional(table, context)
    return table


def is_evolving_orc(table: Table, context: Context) -> bool:
    """Whether old files are read through the new schema, which needs each column to keep its place."""
    evolves = context.settings.flag("hive.exec.schema.evolution") or table.is_transactional
    return evolves and table.storage.input_format == ORC.input_format


def _serde_columns(table: Table, environment: Environment) -> tuple[ColumnDefinition, ...]:
    def read_file(path: str) -> bytes:
        try:
            return environment.warehouse.path_of(location_of(path)).read_bytes()
        except OSError as error:
            raise file_failure(error, path) from error

    if (dictated := serde_of(table.storage).columns(layout_of(table), read_file)) is None:
        return table.columns
    written = {column.name: column for column in table.columns}
    return tuple(
        replace(written[name], type=type_, comment=comment or written[name].comment)
        if name in written
        else ColumnDefinition(name, type_, comment)
        for name, type_, comment in dictated
    )


def _check_transactional(table: Table, context: Context) -> None:
    if table.kind is TableKind.EXTERNAL:
        message = f"{table.qualified_name} cannot be declared transactional because it's an external table"
        raise ddl_failure(f"MetaException(message:{message})")
    if table.is_insert_only:
        say_hive_lacks("An insert-only table", context)
    elif table.storage.input_format != ORC.input_format:
        message = "The table must be bucketed and stored using an ACID compliant format (such as ORC)"
        raise ddl_failure(f"MetaException(message:{message})", "Create it with STORED AS ORC.")
    elif table.bucketing is None:
        say_hive_lacks("A transactional table without buckets", context)
