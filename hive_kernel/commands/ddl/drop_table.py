"""DROP TABLE and DROP VIEW, and the removal of a table's or a partition's files and dependents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.commands.definitions.clauses import ddl_failure
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.versions import MATERIALIZED_VIEW_RULES
from hive_kernel.sql.commands.tables import DropTable
from hive_kernel.sql.quoting import quoted_table_name
from hive_kernel.storage.metastore.model import Partition, Table, TableKind
from hive_kernel.storage.metastore.protection import require_droppable
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.layout import file_layout, require_changeable
from hive_kernel.storage.warehouse.locations import is_within, parent, uri_of

_NOUNS = {TableKind.VIEW: "view", TableKind.MATERIALIZED_VIEW: "materialized view"}


@handles(DropTable)
def drop_table(statement: DropTable, environment: Environment, context: Context) -> Result:
    name, noun = statement.name, statement.noun
    metastore, database = environment.warehouse.metastore, name.database or context.database
    absent = Result(summary=f"There is no {noun} {database}.{name.name}")
    if ignores_missing(statement.if_exists, context) and not metastore.find_table(database, name.name):
        return absent
    with environment.warehouse.writing() as transaction:
        if ignores_missing(statement.if_exists, context) and not metastore.find_table(database, name.name):
            return absent  # Another session was quicker.
        table = metastore.table(name, database)
        if table.kind is TableKind.INDEX:
            raise ddl_failure("Cannot drop index tables", "DROP INDEX name ON table; drops it.", name.span)
        if (actual := _NOUNS.get(table.kind, "table")) != noun:
            message = f"Cannot drop a {_NOUNS.get(table.kind, 'base table')} with DROP {noun.upper()}"
            right = f"DROP {actual.upper()} {quoted_table_name(str(name))};"
            if not statement.if_exists:
                raise ddl_failure(message, f"Write {right}", name.span)
            context.notify(f"{name} is not a {noun}, so nothing was dropped.", right)
            return absent
        if context.settings.has(MATERIALIZED_VIEW_RULES) and (views := metastore.materialized_views_of(table)):
            names = ", ".join(view.qualified_name for view in views)
            message = f"Cannot drop table as it is used in the following materialized views [{names}]"
            hint = f"First run DROP MATERIALIZED VIEW {views[0].quoted_name};"
            raise ddl_failure(f"MetaException(message:{message})", hint)
        remove_table(table, transaction, context, purge=statement.purge)
    kept = f", and kept its files in {uri_of(table.location)}" if table.kind is TableKind.EXTERNAL else ""
    return Result(summary=f"Dropped {noun} {table.qualified_name}{kept if not table.owns_files else ''}")


def ignores_missing(if_exists: bool, context: Context) -> bool:
    """Whether dropping something that does not exist is allowed."""
    return if_exists or context.settings.flag("hive.exec.drop.ignorenonexistent")


def remove_table(table: Table, transaction: Transaction, context: Context, *, purge: bool = False) -> None:
    """Drop a table with its partitions, its indexes, the foreign keys to it and the files that it owns."""
    metastore = transaction.metastore
    partitions = metastore.partitions(table)
    require_droppable(table, partitions)
    for index in table.indexes:
        if index_table := metastore.find_table(table.database, index.table, temporary=False):
            remove_table(index_table, transaction, context, purge=purge)
    if table.owns_files:
        elsewhere = (each for each in _locations(partitions) if not is_within(each, table.location))
        transaction.delete_all((*elsewhere, table.location), context, owner=table, purge=purge)
    transaction.drop_table(table)
    for child in () if table.temporary else metastore.children_of(table):
        kept = tuple(each for each in child.constraints if each.parent != table.qualified_name)
        transaction.put_table(replace(child, constraints=kept))


def remove_partitions(
    table: Table, partitions: Sequence[Partition], transaction: Transaction, context: Context, *, purge: bool = False
) -> None:
    transaction.drop_partitions(table, partitions)
    removed = _locations(partitions)
    left = transaction.metastore.archived_partitions(table)  # An archive cannot be dropped in part.
    require_changeable(table, (each for each in left if file_layout(each).stored_location in removed), "Drop")
    if table.owns_files:
        transaction.delete_all(removed, context, owner=table, purge=purge)
        remove_empty_parents(table, partitions, transaction, context)


def remove_empty_parents(
    table: Table, partitions: Sequence[Partition], transaction: Transaction, context: Context
) -> None:
    """Remove each directory, such as `year=2023`, that these partitions have left empty."""
    removed = _locations(partitions)
    while removed := {above for above in map(parent, removed) if _is_left_empty(above, table, transaction)}:
        transaction.delete_all(removed, context)


def _locations(partitions: Sequence[Partition]) -> set[str]:
    """Their directories and their archives."""
    return {location for each in partitions for location in (each.location, file_layout(each).stored_location)}


def _is_left_empty(location: str, table: Table, transaction: Transaction) -> bool:
    if location == table.location or not is_within(location, table.location):
        return False
    return (path := transaction.path_of(location)).is_dir() and not any(path.iterdir())
