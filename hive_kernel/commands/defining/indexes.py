"""Indexes: each is a table that gives, for every value, the files and offsets of its rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups, distinct_rows
from hive_kernel.columns.nested import lists_of, owners
from hive_kernel.commands.defining.clauses import check_columns, ddl_failure
from hive_kernel.commands.defining.dropping import passes_over_absence, remove_table
from hive_kernel.commands.defining.partition_specs import matching_partitions, named_partitions
from hive_kernel.commands.defining.storage_clauses import resolve_storage
from hive_kernel.commands.defining.tables import new_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.layout import commented, laid_out, padded
from hive_kernel.commands.writing.stored_rows import StoredRows, overwrite, read_files
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, STRING, ArrayType
from hive_kernel.errors import HiveError, UnsupportedError, did_you_mean
from hive_kernel.formats.base import BLOCK_OFFSET
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import ColumnDefinition, Index, Table, TableKind
from hive_kernel.result import Result
from hive_kernel.syntax.commands.indexes import CreateIndex, DropIndex, RebuildIndex, SetIndexProperties, ShowIndexes
from hive_kernel.syntax.tree import TableName
from hive_kernel.warehouse.locations import location_of

_LONGS = ArrayType(BIGINT)
_FILE = ColumnDefinition("_bucketname", STRING)
_OWN_COLUMNS = {
    "compact": (_FILE, ColumnDefinition("_offsets", _LONGS)),
    "bitmap": (_FILE, ColumnDefinition("_offset", BIGINT), ColumnDefinition("_bitmaps", _LONGS)),
}
_HANDLERS = {f"org.apache.hadoop.hive.ql.index.{kind}.{kind.title()}IndexHandler": kind for kind in _OWN_COLUMNS}
# An EWAH bitmap of one set bit: its bits, its words used and held, the words, and its last marker.
_FIRST_ROW_OF_BLOCK = [1, 2, 4, 1 << 33, 1, 0]
_HEADINGS = ("idx_name", "tab_name", "col_names", "idx_tab_name", "idx_type", "comment")


@handles(CreateIndex)
def create_index(statement: CreateIndex, environment: Environment, context: Context) -> Result:
    kind = _HANDLERS.get(statement.handler, statement.handler.lower())
    if kind == "aggregate" or statement.handler.endswith(".AggregateIndexHandler"):
        raise UnsupportedError("Aggregate indexes are not built", hint="A materialized view does their job.")
    if kind not in _OWN_COLUMNS:
        raise HiveError("class name provided for index handler not found.", hint="Write AS 'COMPACT' or AS 'BITMAP'.")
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
        raise UnsupportedError("An index's table is kept in the database of the table that it indexes", span=name.span)
    if metastore.find_table(table.database, name.name):
        raise ddl_failure(f"Table name {table.database}.{name.name} already exists. Choose another name.")
    keys = _indexed_columns(statement.columns, table)
    check_columns(columns := (*keys, *_OWN_COLUMNS[kind]), table.partition_columns)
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
        holder = replace(holder, columns=(*keys, *_OWN_COLUMNS[index.kind]))  # An ALTER may have changed the keys.
        transaction.put_table(holder)
        select = named_partitions if statement.partition else matching_partitions
        partitions = select(table, statement.partition, metastore, context)
        for partition in partitions if table.partition_columns else [None]:
            rows = read_files(table, partition, [*(key.name for key in keys), BLOCK_OFFSET], environment, context)
            entries = (
                _entries(index.kind, rows) if any(rows.lengths) else [Column.of(c.type, []) for c in holder.columns]
            )
            overwrite(holder, partition.values if partition else (), entries, transaction, environment, context)
    return Result(summary=f"Rebuilt index {index.name} in {holder.qualified_name}")


def _entries(kind: str, rows: StoredRows) -> list[Column]:
    *keys, offsets = rows.columns
    files = Column.of(STRING, [file.location for file in rows.files]).take(owners(np.array(rows.lengths)))
    if kind == "bitmap":
        if len(distinct_rows([files, offsets])) < len(offsets):
            raise UnsupportedError("A bitmap index needs a format in which each row has an offset of its own")
        order = Groups.by([*keys, files], ordered=True).order()
        bitmaps = Column.constant(_LONGS, _FIRST_ROW_OF_BLOCK, len(order))
        return [*(column.take(order) for column in (*keys, files, offsets)), bitmaps]
    distinct = distinct_rows([*keys, files, offsets])
    *keys, offsets = (column.take(distinct) for column in (*keys, files, offsets))
    groups = Groups.by(keys, ordered=True)
    first_rows = groups.first_rows()
    return [*(key.take(first_rows) for key in keys), lists_of(_LONGS, offsets.take(groups.order()), groups.sizes())]


@handles(SetIndexProperties)
def set_index_properties(statement: SetIndexProperties, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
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
