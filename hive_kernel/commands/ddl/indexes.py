"""Indexes: each is a table that gives, for every value, the files and offsets of its rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hive_kernel.commands.ddl.drop_table import ignores_missing, remove_table
from hive_kernel.commands.definitions.clauses import (
    as_ddl_failure,
    check_columns,
    ddl_failure,
    require_columns,
    resolve_storage,
)
from hive_kernel.commands.definitions.partition_specs import matching_partitions, named_partitions
from hive_kernel.commands.definitions.tables import new_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import binder_for, run_sink
from hive_kernel.commands.dml.rewrites import overwrite, read_files
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.listings import commented, listing_result, padded
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups, distinct_rows
from hive_kernel.compute.columns.nested import lists_of, owners
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, STRING, ArrayType
from hive_kernel.core.errors import HiveError, UnsupportedError, did_you_mean
from hive_kernel.planner.logical.binding import bind_result
from hive_kernel.planner.logical.binding.scope import Entry, Relation, Scope
from hive_kernel.planner.logical.nodes import Values
from hive_kernel.sql import parse_query, tree
from hive_kernel.sql.commands.indexes import CreateIndex, DropIndex, RebuildIndex, SetIndexProperties, ShowIndexes
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.formats.base import BLOCK_OFFSET
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import ColumnDefinition, Index, Partition, Table, TableKind
from hive_kernel.storage.warehouse.locations import location_of

_LONGS = ArrayType(BIGINT)
_FILE = ColumnDefinition("_bucketname", STRING)
# An EWAH bitmap of one set bit: its bits, its words used and held, the words, and its last marker.
_FIRST_ROW_OF_BLOCK = [1, 2, 4, 1 << 33, 1, 0]
_AGGREGATE = re.compile(r"\s*(\w+)\s*\(\s*(\*|\w+)\s*\)\s*")
_AGGREGATES_HINT = "Give the index IDXPROPERTIES ('AGGREGATES' = 'count(a),sum(b)'), each of one column or of *."

_HANDLERS = {
    "org.apache.hadoop.hive.ql.index.compact.CompactIndexHandler": "compact",
    "org.apache.hadoop.hive.ql.index.bitmap.BitmapIndexHandler": "bitmap",
    "org.apache.hadoop.hive.ql.index.AggregateIndexHandler": "aggregate",
}
_HEADINGS = ("idx_name", "tab_name", "col_names", "idx_tab_name", "idx_type", "comment")


class _Aggregate(NamedTuple):
    function: str
    column: str | None  # None stands for *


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
        index_table = _new_index_table(statement, kind, table, transaction.metastore, context)
        index = Index(
            name=statement.name,
            kind=kind,
            columns=tuple(column.name for column in index_table.columns[: len(statement.columns)]),
            table=index_table.name,
            comment=statement.comment,
            properties=statement.properties,
        )
        transaction.make_directory(index_table.location)
        transaction.put_table(index_table)
        transaction.put_table(replace(table, indexes=(*table.indexes, index)))
    return Result(summary=f"Created index {index.name}, whose table {index_table.name} is empty until REBUILD")


@handles(RebuildIndex)
def rebuild_index(statement: RebuildIndex, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        metastore = transaction.metastore
        table = metastore.table(statement.table, context.database)
        index = _index(table, statement.name)
        index_table = metastore.table(TableName(table.database, index.table), table.database)
        keys = _indexed_columns(index.columns, table)
        # An ALTER may have changed the keys, or the aggregates.
        index_table = replace(index_table, columns=(*keys, *_extra_columns(index.kind, index.properties)))
        transaction.put_table(index_table)
        select = named_partitions if statement.partition else matching_partitions
        partitions = select(table, statement.partition, metastore, context)
        for partition in partitions if table.partition_columns else [None]:
            entries = _index_entries(index, keys, table, partition, environment, context)
            overwrite(index_table, partition.values if partition else (), entries, transaction, environment, context)
    return Result(summary=f"Rebuilt index {index.name} in {index_table.qualified_name}")


@handles(SetIndexProperties)
def set_index_properties(statement: SetIndexProperties, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        with as_ddl_failure():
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
        if not is_there and ignores_missing(statement.if_exists, context):
            return Result(summary=f"There is no index {statement.name} on {name}")
        table = metastore.table(name, context.database)
        index = _index(table, statement.name)
        remove_table(metastore.table(TableName(table.database, index.table), table.database), transaction, context)
        transaction.put_table(replace(table, indexes=tuple(each for each in table.indexes if each is not index)))
    return Result(summary=f"Dropped index {index.name}")


@handles(ShowIndexes)
def show_indexes(statement: ShowIndexes, environment: Environment, context: Context) -> Result:
    with as_ddl_failure():
        table = environment.warehouse.metastore.table(statement.table, context.database)
    lines = [_index_line(index, table) for index in sorted(table.indexes, key=lambda index: index.name)]
    return listing_result(_HEADINGS, [padded(*_HEADINGS), "", "", *lines] if statement.formatted else lines)


def _extra_columns(kind: str, properties: Mapping[str, str]) -> list[ColumnDefinition]:
    """The columns of an index table that follow the indexed columns."""
    if kind == "bitmap":
        return [_FILE, ColumnDefinition("_offset", BIGINT), ColumnDefinition("_bitmaps", _LONGS)]
    names = (f"_{each.function}_of_{each.column or 'all'}" for each in _aggregates(kind, properties))
    return [_FILE, ColumnDefinition("_offsets", _LONGS), *(ColumnDefinition(name, BIGINT) for name in names)]


def _index_entries(
    index: Index,
    keys: Sequence[ColumnDefinition],
    table: Table,
    partition: Partition | None,
    environment: Environment,
    context: Context,
) -> list[Column]:
    """The index's rows for one directory, in order of value and file."""
    aggregates = _aggregates(index.kind, index.properties)
    if index.kind == "aggregate" and not aggregates:
        raise HiveError(f"The aggregate index {index.name} has no aggregates", hint=_AGGREGATES_HINT)
    arguments = [each.column for each in aggregates if each.column]
    require_columns(arguments, table.columns)
    names = list(dict.fromkeys([*(key.name for key in keys), *arguments, BLOCK_OFFSET]))
    rows = read_files(table, partition, names, environment, context)
    if not any(rows.lengths):
        return [Column.of(each.type, []) for each in (*keys, *_extra_columns(index.kind, index.properties))]
    columns = dict(zip(names, rows.columns, strict=True))
    files = Column.of(STRING, [file.location for file in rows.files]).take(owners(np.array(rows.lengths)))
    places, offsets = [*(columns[key.name] for key in keys), files], columns[BLOCK_OFFSET]
    groups = Groups.by(places, ordered=True)
    if index.kind == "bitmap":
        return _bitmaps(places, offsets, groups)
    first_rows = groups.first_rows()
    totals = _totals(aggregates, columns, groups, environment, context) if aggregates else ()
    return [*(place.take(first_rows) for place in places), _offset_lists(places, offsets), *totals]


def _aggregates(kind: str, properties: Mapping[str, str]) -> list[_Aggregate]:
    listed = properties.get("AGGREGATES") if kind == "aggregate" else None
    aggregates = []
    for text in listed.split(",") if listed else ():
        if (call := _AGGREGATE.fullmatch(text.lower())) is None:
            raise ddl_failure(f"{text.strip()!r} in AGGREGATES is not an aggregate of a column", _AGGREGATES_HINT)
        aggregates.append(_Aggregate(call[1], None if call[2] == "*" else call[2]))
    return aggregates


def _bitmaps(places: Sequence[Column], offsets: Column, groups: Groups) -> list[Column]:
    if len(distinct_rows([places[-1], offsets])) < len(offsets):
        raise UnsupportedError("A bitmap index needs a format in which each row has an offset of its own")
    order = groups.order()
    bitmaps = Column.constant(_LONGS, _FIRST_ROW_OF_BLOCK, len(order))
    return [*(column.take(order) for column in (*places, offsets)), bitmaps]


def _offset_lists(places: Sequence[Column], offsets: Column) -> Column:
    distinct = distinct_rows([*places, offsets])
    groups = Groups.by([place.take(distinct) for place in places], ordered=True)
    return lists_of(_LONGS, offsets.take(distinct).take(groups.order()), groups.sizes())


def _totals(
    aggregates: Sequence[_Aggregate],
    columns: Mapping[str, Column],
    groups: Groups,
    environment: Environment,
    context: Context,
) -> Sequence[Column]:
    """Each aggregate of each group, by a query on the rows that have been read."""
    named = {**columns, _FILE.name: Column.of(BIGINT, groups.codes.tolist())}
    fields = {Field(name, column.type): column for name, column in named.items()}
    rows = Relation(Values(fields, len(groups.codes)), Scope(Entry("", field.name, field) for field in fields))
    calls = (f"{backticked(each.function)}({backticked(each.column) if each.column else '*'})" for each in aggregates)
    listed, group = ", ".join(f"CAST({call} AS BIGINT)" for call in calls), backticked(_FILE.name)
    query = parse_query(text := f"SELECT {listed} FROM source GROUP BY {group} ORDER BY {group}")
    assert isinstance(query, tree.Select)
    binder = replace(binder_for(environment, context), shared_source=rows)
    try:
        return run_sink(bind_result(replace(query, source=tree.SharedSource()), binder), binder).columns
    except HiveError as error:
        raise error.within(text) from None


def _new_index_table(statement: CreateIndex, kind: str, table: Table, metastore: Metastore, context: Context) -> Table:
    name = statement.index_table or TableName(None, f"{table.database}__{table.name}_{statement.name}__")
    if name.database not in (None, table.database):
        message = f"Index on different database ({name.database}) from base table ({table.database}) is not supported."
        raise ddl_failure(message, span=name.span)
    if metastore.find_table(table.database, name.name):
        raise ddl_failure(f"Table name {table.database}.{name.name} already exists. Choose another name.")
    keys = _indexed_columns(statement.columns, table)
    check_columns(columns := (*keys, *_extra_columns(kind, statement.properties)), table.partition_columns)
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
    """The indexed columns in the table's order, as in Hive."""
    columns = [column for column in table.columns if column.name in names]
    if len(columns) != len(names):
        raise ddl_failure("Check the index columns, they should appear in the table being indexed.")
    return columns


def _index_line(index: Index, table: Table) -> str:
    cells = padded(index.name, table.name, ", ".join(index.columns), index.table, index.kind)
    return f"{cells}\t" if index.comment is None else commented(cells, index.comment)


def _index(table: Table, name: str) -> Index:
    indexes = {index.name: index for index in table.indexes}
    if name not in indexes:
        hint = did_you_mean(name, indexes) or f"SHOW INDEXES ON {table.quoted_name}; lists those that there are."
        raise HiveError(f"Invalid index {name}", code=10003, hint=hint)
    return indexes[name]
