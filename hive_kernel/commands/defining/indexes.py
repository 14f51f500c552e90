"""Indexes: each is a table that gives, for every value, the files and offsets of its rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.commands.defining.clauses import check_columns, ddl_failure, unchecked_until_run
from hive_kernel.commands.defining.dropping import passes_over_absence, remove_table
from hive_kernel.commands.defining.index_entries import index_entries, own_columns
from hive_kernel.commands.defining.partition_specs import matching_partitions, named_partitions
from hive_kernel.commands.defining.storage_clauses import resolve_storage
from hive_kernel.commands.defining.tables import new_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.layout import commented, laid_out, padded
from hive_kernel.commands.writing.stored_rows import overwrite
from hive_kernel.context import Context
from hive_kernel.errors import HiveError, did_you_mean
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import ColumnDefinition, Index, Table, TableKind
from hive_kernel.result import Result
from hive_kernel.syntax.commands.indexes import CreateIndex, DropIndex, RebuildIndex, SetIndexProperties, ShowIndexes
from hive_kernel.syntax.tree import TableName
from hive_kernel.warehouse.locations import location_of

_HANDLERS = {
    "org.apache.hadoop.hive.ql.index.compact.CompactIndexHandler": "compact",
    "org.apache.hadoop.hive.ql.index.bitmap.BitmapIndexHandler": "bitmap",
    "org.apache.hadoop.hive.ql.index.AggregateIndexHandler": "aggregate",
}
_HEADINGS = ("idx_name", "tab_name", "col_names", "idx_tab_name", "idx_type", "comment")


@handles(CreateIndex)
def create_index(statement: CreateIndex, environment: Environment, context: Context) -> Result:
    kind = _HANDLERS.get(statement.handler, statement.handler.lower())
    if kind not in _HANDLERS.values():
        hint = "Write AS 'COMPACT', 'BITMAP' or 'AGGREGATE'."
        raise HiveError("class name provided for index handler not found.", hint=hint)
    if not statement.deferred:
        raise ddl_failure('Please specify deferred rebuild using " WITH DEFERRED REBUILD ".')
    with environment.warehouse.writing() as transaction:
        table = transaction.metastore.table(statement.table, context.database)
        if table.kind is TableKind.VIEW or table.temporary:
            noun = "TEMPORARY TABLE" if table.temporary else "VIRTUAL VIEW"
            raise ddl_failure(f"tableName={table.qualified_name} is a {noun}. Index on {noun} is not supported.")
        if any(index.name == statement.name for index in table.indexes):
            raise ddl_failure(f"Index {statement.name} already exists on table {table.qualified_name}")
        holder = _index_table(statement, kind, table, transaction.metastore, context)
        index = Index(
            name=statement.name,
            kind=kind,
            columns=tuple(column.name for column in holder.columns[: len(statement.columns)]),
            table=holder.name,
            comment=statement.comment,
            properties=statement.properties,
        )
        transaction.make_directory(holder.location)
        transaction.put_table(holder)
        transaction.put_table(replace(table, indexes=(*table.indexes, index)))
    return Result(summary=f"Created index {index.name}, whose table {holder.name} is empty until REBUILD")


def _index_table(statement: CreateIndex, kind: str, table: Table, metastore: Metastore, context: Context) -> Table:
    name = statement.index_table or TableName(None, f"{table.database}__{table.name}_{statement.name}__")
    if name.database not in (None, table.database):
        message = f"Index on different database ({name.database}) from base table ({table.database}) is not supported."
        raise ddl_failure(message, span=name.span)
    if metastore.find_table(table.database, name.name):
        raise ddl_failure(f"Table name {table.database}.{name.name} already exists. Choose another name.")
    keys = _indexed_columns(statement.columns, table)
    check_columns(columns := (*keys, *own_columns(kind, statement.properties)), table.partition_columns)
    blank = new_table(name._replace(database=table.database), metastore, context)
    return replace(
        blank,
        kind=TableKind.INDEX,
        columns=columns,
        partition_columns=table.partition_columns,
        storage=resolve_storage(statement.storage, context.settings),
        location=blank.location if statement.location is None else location_of(statement.location),
        properties={**blank.properties, **statement.table_properties},
    )


def _indexed_columns(names: Sequence[str], table: Table) -> list[ColumnDefinition]:
    """In the table's order, as Hive has them."""
    columns = [column for column in table.columns if column.name in names]
    if len(columns) != len(names):
        raise ddl_failure("Check the index columns, they should appear in the table being indexed.")
    return columns


@handles(RebuildIndex)
def rebuild_index(statement: RebuildIndex, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        metastore = transaction.metastore
        table = metastore.table(statement.table, context.database)
        index = _index(table, statement.name)
        holder = metastore.table(TableName(table.database, index.table), table.database)
        keys = _indexed_columns(index.columns, table)
        # An ALTER may have changed the keys, or the aggregates.
        holder = replace(holder, columns=(*keys, *own_columns(index.kind, index.properties)))
        transaction.put_table(holder)
        select = named_partitions if statement.partition else matching_partitions
        partitions = select(table, statement.partition, metastore, context)
        for partition in partitions if table.partition_columns else [None]:
            entries = index_entries(index, keys, table, partition, environment, context)
            overwrite(holder, partition.values if partition else (), entries, transaction, environment, context)
    return Result(summary=f"Rebuilt index {index.name} in {holder.qualified_name}")


@handles(SetIndexProperties)
def set_index_properties(statement: SetIndexProperties, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        with unchecked_until_run():
            table = transaction.metastore.table(statement.table, context.database)
            old = _index(table, statement.name)
        new = replace(old, properties={**old.properties, **statement.properties})
        transaction.put_table(replace(table, indexes=tuple(new if each is old else each for each in table.indexes)))
    return Result(summary=f"Altered index {new.name}")


@handles(DropIndex)
def drop_index(statement: DropIndex, environment: Environment, context: Context) -> Result:
    name = statement.table
    with environment.warehouse.writing() as transaction:
        metastore = transaction.metastore
        found = metastore.find_table(name.database or context.database, name.name)
        is_there = found and any(index.name == statement.name for index in found.indexes)
        if not is_there and passes_over_absence(statement.if_exists, context):
            return Result(summary=f"There is no index {statement.name} on {name}")
        table = metastore.table(name, context.database)
        index = _index(table, statement.name)
        remove_table(metastore.table(TableName(table.database, index.table), table.database), transaction, context)
        transaction.put_table(replace(table, indexes=tuple(each for each in table.indexes if each is not index)))
    return Result(summary=f"Dropped index {index.name}")


@handles(ShowIndexes)
def show_indexes(statement: ShowIndexes, environment: Environment, context: Context) -> Result:
    with unchecked_until_run():
        table = environment.warehouse.metastore.table(statement.table, context.database)
    lines = [_index_line(index, table) for index in sorted(table.indexes, key=lambda index: index.name)]
    return laid_out(_HEADINGS, [padded(*_HEADINGS), "", "", *lines] if statement.formatted else lines)


def _index_line(index: Index, table: Table) -> str:
    cells = padded(index.name, table.name, ", ".join(index.columns), index.table, index.kind)
    return f"{cells}\t" if index.comment is None else commented(cells, index.comment)


def _index(table: Table, name: str) -> Index:
    indexes = {index.name: index for index in table.indexes}
    if name not in indexes:
        hint = did_you_mean(name, indexes) or f"SHOW INDEXES ON {table.quoted_name}; lists those that there are."
        raise HiveError(f"Invalid index {name}", code=10003, hint=hint)
    return indexes[name]
