"""The SHOW statements."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from hive_kernel.commands.definitions.clauses import constraints_of, ddl_failure, notify_not_in_hive_2
from hive_kernel.commands.definitions.kinds import managed_location
from hive_kernel.commands.definitions.partition_specs import (
    format_spec,
    matching_partitions,
    named_partition,
    partition_not_found,
)
from hive_kernel.commands.definitions.tables import SORTED_BY_BUCKET_COLUMNS
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import binder_for, run_sink
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.listings import listing_result, padded
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING
from hive_kernel.core.errors import HiveError
from hive_kernel.core.versions import (
    COLUMN_CONSTRAINTS,
    DESCRIBE_LAYOUT_OF_4,
    MATERIALIZED_VIEWS_HAVE_COLUMNS,
    SHOW_COLUMNS_IS_SORTED,
    SHOW_COLUMNS_PATTERN,
    SHOW_CREATE_ADDS_CONSTRAINTS,
    SHOW_NAMES_THE_PROPERTY,
    SHOW_USES_LIKE_PATTERNS,
    VIEW_TEXT_NAMES_APART,
)
from hive_kernel.planner.logical.binding.expressions import Clause
from hive_kernel.planner.logical.binding.scope import Entry, Scope
from hive_kernel.planner.logical.nodes import Plan, Sink, Sort, SortKey, Values, filtered
from hive_kernel.sql.commands import inspection as show
from hive_kernel.sql.commands.inspection import ShowCreateDatabase, ShowCreateTable
from hive_kernel.sql.quoting import backticked, backticked_if_needed, quoted
from hive_kernel.sql.tree import Ordering, TableName
from hive_kernel.storage.metastore.model import (
    Bucketing,
    ColumnDefinition,
    Constraint,
    Partition,
    Skew,
    Table,
    TableKind,
)
from hive_kernel.storage.metastore.partitions import (
    partition_name,
    partition_values,
    require_partition_columns,
    unescape,
)
from hive_kernel.storage.warehouse.freshness import TIME_WINDOW
from hive_kernel.storage.warehouse.layout import file_layout
from hive_kernel.storage.warehouse.locations import uri_of
from hive_kernel.storage.warehouse.statistics import BOOKKEEPING, LAST_CHANGE

_KINDS = {"TABLES": set(TableKind), "VIEWS": {TableKind.VIEW}, "MATERIALIZED": {TableKind.MATERIALIZED_VIEW}}
_THRIFT_TYPES = {
    "tinyint": "byte",
    "smallint": "i16",
    "int": "i32",
    "bigint": "i64",
    "boolean": "bool",
    "array": "list",
}
_LIKE_AS_GLOB = {"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"}
_TYPE_WORD = re.compile(r"\b\w+\b(?!:)")
_CONSTRAINT_ORDER = ("PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "DEFAULT", "CHECK", "NOT NULL")
_OF_ONE_COLUMN = ("DEFAULT", "NOT NULL")  # These are written only after a column's type.

_OMITTED_PROPERTIES = {"comment", SORTED_BY_BUCKET_COLUMNS, *BOOKKEEPING} - {LAST_CHANGE}


@handles(show.ShowDatabases)
def show_databases(statement: show.ShowDatabases, environment: Environment, context: Context) -> Result:
    names = [database.name for database in environment.warehouse.metastore.databases()]
    return listing_result(("database_name",), matching(names, statement.pattern, context))


@handles(show.ShowTables)
def show_tables(statement: show.ShowTables, environment: Environment, context: Context) -> Result:
    tables = _tables(statement.database, environment, context)
    kinds = {table.name: table.kind for table in tables if table.kind in _KINDS[statement.kind]}
    names = [
        name for name in matching(kinds, statement.pattern, context) if statement.table_type in (None, kinds[name])
    ]
    if statement.kind == "MATERIALIZED" and context.settings.has(MATERIALIZED_VIEWS_HAVE_COLUMNS):
        return _materialized_views([table for table in tables if table.name in names])
    if statement.extended:
        lines = [padded("# Table Name", "Table Type"), *(padded(name, kinds[name]) for name in names)]
        return listing_result(("tab_name", "table_type"), lines)
    return listing_result(("tab_name",), names)


def _materialized_views(views: Iterable[Table]) -> Result:
    """No rebuild here is incremental."""
    lines = [padded("# MV Name", "Rewriting Enabled", "Mode", "Incremental rebuild")]
    for view in sorted(views, key=lambda view: view.name):
        window = view.properties.get(TIME_WINDOW)
        mode = f"Manual refresh (Valid for {window})" if window else "Manual refresh"
        lines.append(padded(view.name, "Yes" if view.rewrite_enabled else "No", mode, "Not available"))
    return listing_result(("mv_name", "rewrite_enabled", "mode", "incremental_rebuild"), lines)


@handles(show.ShowColumns)
def show_columns(statement: show.ShowColumns, environment: Environment, context: Context) -> Result:
    table = environment.warehouse.metastore.table(statement.table, context.database)
    if statement.pattern is not None:
        notify_not_in_hive_2("SHOW COLUMNS with a pattern", SHOW_COLUMNS_PATTERN, context)
    names = [column.name for column in table.columns + table.partition_columns]
    if statement.sort or context.settings.has(SHOW_COLUMNS_IS_SORTED):
        names.sort()
    return listing_result(("field",), map(padded, _matching_stars(names, statement.pattern, context)))


@handles(show.ShowPartitions)
def show_partitions(statement: show.ShowPartitions, environment: Environment, context: Context) -> Result:
    metastore = environment.warehouse.metastore
    with environment.warehouse.reading():
        table = metastore.table(statement.table, context.database)
        if not (table.partition_columns or statement.partition):
            raise ddl_failure(
                f"Table {statement.table} is not a partitioned table", span=statement.table.span, code=10241
            )
        partitions = matching_partitions(table, statement.partition, metastore, context)
    names = [partition_name(table, each.values) for each in partitions]
    if statement.ordering:
        names = _chosen_partitions(statement, statement.ordering, table, partitions, environment, context)
    decodes = context.settings.flag("hive.decode.partition.name")
    return listing_result(("partition",), map(unescape, names) if decodes else names)


@handles(show.ShowProperties)
def show_properties(statement: show.ShowProperties, environment: Environment, context: Context) -> Result:
    table, key = environment.warehouse.metastore.table(statement.table, context.database), statement.key
    if key is None:
        lines = [f"{name}\t{value}" for name, value in sorted(table.properties.items())]
    elif key in table.properties and context.settings.has(SHOW_NAMES_THE_PROPERTY):
        lines = [f"{key}\t{table.properties[key]}"]
    else:
        lines = [table.properties.get(key, f"Table {table.qualified_name} does not have property: {key}")]
    return listing_result(("prpt_name", "prpt_value"), lines)


@handles(show.ShowTableStatus)
def show_table_status(statement: show.ShowTableStatus, environment: Environment, context: Context) -> Result:
    metastore, lines = environment.warehouse.metastore, list[str]()
    with environment.warehouse.reading():
        tables = {table.name: table for table in _tables(statement.database, environment, context)}
        if spec := statement.partition:  # The pattern is then one table's name.
            table = metastore.table(TableName(statement.database, statement.pattern.lower()), context.database)
            require_partition_columns(table, spec)
        for table in map(tables.__getitem__, matching(tables, statement.pattern, context)):
            if spec and len(spec) < len(table.partition_columns):
                raise partition_not_found(table, format_spec(spec))
            partition = named_partition(table, spec, metastore, context) if spec else None
            lines += [*_status_lines(table, partition), *_file_lines(table, partition, environment, context), ""]
    return listing_result(("tab_name",), lines)


def matching(names: Iterable[str], pattern: str | None, context: Context) -> list[str]:
    if pattern is None or not context.settings.has(SHOW_USES_LIKE_PATTERNS):
        return _matching_stars(names, pattern, context)
    parts = re.findall(r"(?s)\\[%_]|.", pattern.lower())
    glob = "".join(_LIKE_AS_GLOB.get(part, part[-1]) for part in parts)
    found = [name for name in names if fnmatchcase(name, glob)]
    if not found and "*" in pattern and "|" not in pattern:
        context.notify(f"In Hive 4's SHOW, any text is % and not *. Try {quoted(pattern.replace('*', '%'))}.")
    elif not found and "|" in pattern:
        context.notify("Hive 4's SHOW takes one pattern: | does not separate alternatives.")
    return found


def _matching_stars(names: Iterable[str], pattern: str | None, context: Context) -> list[str]:
    """In Hive's older patterns `*` is any text, `.` is any character, and `|` separates alternatives."""
    if pattern is None:
        return list(names)
    globs = [re.sub(r"[\[?]", r"[\g<0>]", part).replace(".", "?") for part in pattern.lower().strip().split("|")]
    found = [name for name in names if any(fnmatchcase(name, glob) for glob in globs)]
    if not found and "%" in pattern:
        context.notify(f"In SHOW, any text is * and not %. Try {quoted(pattern.replace('%', '*'))}.")
    return found


@handles(ShowCreateTable)
def show_create_table(statement: ShowCreateTable, environment: Environment, context: Context) -> Result:
    table = environment.warehouse.metastore.table(statement.table, context.database)
    if table.kind is TableKind.INDEX:
        message = f"SHOW CREATE TABLE does not support tables of type INDEX_TABLE. {table.name} is one"
        raise HiveError(message, code=10144, span=statement.table.span)
    name = backticked(str(statement.table))
    if table.kind is TableKind.VIEW:
        if statement.table.database and context.settings.has(VIEW_TEXT_NAMES_APART):
            name = f"{backticked(table.database)}.{backticked(table.name)}"
        return listing_result(("createtab_stmt",), [f"CREATE VIEW {name} AS {table.expanded_view_text}"])
    settings = context.settings
    # The default Hive's constraints are its own addition, so it shows them in a form that it can run.
    lines = list(
        _table_lines(name, _without_constraints(table) if settings.has(COLUMN_CONSTRAINTS) else table, context)
    )
    if settings.has(SHOW_CREATE_ADDS_CONSTRAINTS):
        lines += _constraint_statements(table)
    return listing_result(("createtab_stmt",), lines)


@handles(ShowCreateDatabase)
def show_create_database(statement: ShowCreateDatabase, environment: Environment, context: Context) -> Result:
    database = environment.warehouse.metastore.database(statement.name)
    lines = [f"CREATE DATABASE {backticked(database.name)}"]
    if database.comment is not None:
        lines += ["COMMENT", f"  {quoted(database.comment)}"]
    lines += ["LOCATION", f"  {quoted(uri_of(database.location))}"]
    if context.settings.has(DESCRIBE_LAYOUT_OF_4):
        lines += ["MANAGEDLOCATION", f"  {quoted(uri_of(managed_location(database)))}"]
    if database.properties:
        lines += ["WITH DBPROPERTIES (", _properties(database.properties)]
    return listing_result(("createdb_stmt",), lines)


def _chosen_partitions(
    statement: show.ShowPartitions,
    ordering: Ordering,
    table: Table,
    partitions: Sequence[Partition],
    environment: Environment,
    context: Context,
) -> list[str]:
    """The names that WHERE, ORDER BY and LIMIT leave: a query over the partitions' values."""
    binder, name = binder_for(environment, context), Field("partition", STRING)
    keys = [Field(column.name, column.type) for column in table.partition_columns]
    columns = dict(zip(keys, partition_values(table, partitions, context), strict=True))
    columns[name] = Column.of_texts([partition_name(table, each.values) for each in partitions])
    clause = Clause(binder, Scope(Entry(table.name, key.name, key) for key in keys))
    plan: Plan = filtered(
        Values(columns, len(partitions)), [clause.condition(statement.where)] if statement.where else []
    )
    order = [SortKey(clause.bind(item.expression), item.descending, item.nulls_first) for item in ordering.order_by]
    plan = Sort(plan, (), (*order, SortKey(name)), reducers=1, is_total=True)
    names: list[str] = run_sink(Sink(plan, (name,), (name.name,)), binder).columns[0].array.to_pylist()
    return names[: ordering.limit]


def _status_lines(table: Table, partition: Partition | None) -> Iterator[str]:
    owner = file_layout(partition or table).shown
    yield f"tableName:{table.name}"
    yield f"owner:{table.owner}"
    yield f"location:{uri_of(owner.location) if owner.location else 'null'}"
    yield f"inputformat:{owner.storage.input_format}"
    yield f"outputformat:{owner.storage.output_format}"
    yield f"columns:{_thrift_struct('columns', table.columns)}"
    yield f"partitioned:{str(bool(table.partition_columns)).lower()}"
    yield f"partitionColumns:{_thrift_struct('partition_columns', table.partition_columns)}"


def _file_lines(table: Table, partition: Partition | None, environment: Environment, context: Context) -> Iterator[str]:
    if table.kind is TableKind.VIEW:
        return
    warehouse = environment.warehouse
    owners = warehouse.metastore.partitions(table) if table.partition_columns and not partition else [partition]
    found = [file.path.stat() for each in owners for file in warehouse.all_files_of(table, each, context)]
    sizes = [status.st_size for status in found]
    yield f"totalNumberFiles:{len(sizes)}"
    yield f"totalFileSize:{sum(sizes)}"
    yield f"maxFileSize:{max(sizes, default=0)}"
    yield f"minFileSize:{min(sizes, default=0)}"
    yield f"lastAccessTime:{int(max((status.st_atime for status in found), default=0) * 1000)}"
    yield f"lastUpdateTime:{int(max((status.st_mtime for status in found), default=table.created) * 1000)}"


def _thrift_struct(name: str, columns: Sequence[ColumnDefinition]) -> str:
    types = (_TYPE_WORD.sub(lambda word: _THRIFT_TYPES.get(word[0], word[0]), str(each.type)) for each in columns)
    fields = ", ".join(f"{type_} {column.name}" for type_, column in zip(types, columns, strict=True))
    return f"struct {name} {{ {fields}}}" if columns else ""


def _tables(database: str | None, environment: Environment, context: Context) -> Sequence[Table]:
    metastore = environment.warehouse.metastore
    with environment.warehouse.reading():
        return metastore.tables(metastore.database(database or context.database).name)


def _without_constraints(table: Table) -> Table:
    return replace(table, constraints=(), columns=tuple(replace(each, default=None) for each in table.columns))


def _constraint_statements(table: Table) -> Iterator[str]:
    types = {column.name: column.type for column in table.columns + table.partition_columns}
    alter = f"ALTER TABLE {backticked(table.database)}.{backticked(table.name)}"
    for constraint in sorted(constraints_of(table), key=lambda each: _CONSTRAINT_ORDER.index(each.kind)):
        if constraint.rely and constraint.kind in _OF_ONE_COLUMN:
            name = backticked(column := constraint.columns[0])
            yield f"{alter} CHANGE COLUMN {name} {name} {types[column]} {_constraint(constraint)};"
        elif constraint.rely:
            yield f"{alter} ADD {_constraint(constraint)};"


def _table_lines(name: str, table: Table, context: Context) -> Iterator[str]:
    kind = "TEMPORARY " * table.temporary + "EXTERNAL " * (table.kind is TableKind.EXTERNAL)
    yield f"CREATE {kind}TABLE {name}("
    constraints = (_constraint(each) for each in table.constraints if each.kind not in _OF_ONE_COLUMN)
    yield _items([*(_column(each, table) for each in table.columns), *constraints])
    if "comment" in table.properties:
        yield f"COMMENT {quoted(table.properties['comment'])}"
    if table.partition_columns:
        yield from ("PARTITIONED BY ( ", _items(_column(each, table) for each in table.partition_columns))
    if table.bucketing:
        yield from _bucket_lines(table.bucketing, context)
    if table.skew:
        yield from _skew_lines(table.skew)
    storage = table.storage
    yield from ("ROW FORMAT SERDE ", f"  {quoted(storage.serde)} ")
    if options := dict(storage.serde_properties.items() - {("serialization.format", "1")}):
        yield from ("WITH SERDEPROPERTIES ( ", f"{_properties(options)} ")
    yield from ("STORED AS INPUTFORMAT ", f"  {quoted(storage.input_format)} ")
    yield from ("OUTPUTFORMAT ", f"  {quoted(storage.output_format)}")
    yield from ("LOCATION", f"  {quoted(uri_of(table.location))}", "TBLPROPERTIES (")
    omitted = _OMITTED_PROPERTIES | ({"EXTERNAL"} if table.kind is TableKind.EXTERNAL else set())
    yield _properties({key: value for key, value in table.properties.items() if key not in omitted})


def _column(column: ColumnDefinition, table: Table) -> str:
    words = [backticked(column.name), str(column.type)]
    if column.default is not None:
        words += ["DEFAULT", column.default]
    for constraint in table.constraints:
        if constraint.kind == "NOT NULL" and constraint.columns == (column.name,):
            words.append(_constraint(constraint))
    if column.comment is not None:
        words += ["COMMENT", quoted(column.comment)]
    return " ".join(words)


def _constraint(constraint: Constraint) -> str:
    words = ["CONSTRAINT", backticked(constraint.name), constraint.kind]
    if constraint.kind == "DEFAULT":
        words.append(str(constraint.condition))
    elif constraint.kind != "NOT NULL":
        words.append(f"({constraint.condition or ','.join(map(backticked, constraint.columns))})")
    if constraint.parent:
        parent = ".".join(map(backticked, constraint.parent.split(".")))
        words.append(f"REFERENCES {parent}({','.join(map(backticked, constraint.parent_columns))})")
    return " ".join([*words, "ENABLE" if constraint.enabled else "DISABLE", "NOVALIDATE" + " RELY" * constraint.rely])


def _bucket_lines(buckets: Bucketing, context: Context) -> Iterator[str]:
    quote = backticked if context.settings.has(DESCRIBE_LAYOUT_OF_4) else backticked_if_needed
    yield from ("CLUSTERED BY ( ", f"{_items(map(quote, buckets.columns))} ")
    if buckets.sorted_by:
        keys = (f"{quote(key.name)} {'DESC' if key.descending else 'ASC'}" for key in buckets.sorted_by)
        yield from ("SORTED BY ( ", f"{_items(keys)} ")
    yield f"INTO {buckets.count} BUCKETS"


def _skew_lines(skew: Skew) -> Iterator[str]:
    yield f"SKEWED BY ({','.join(map(backticked_if_needed, skew.columns))})"
    yield "  ON (" + ",".join(f"({','.join(map(quoted, values))})" for values in skew.values) + ")"
    if skew.as_directories:
        yield "  STORED AS DIRECTORIES"


def _properties(properties: Mapping[str, str]) -> str:
    return _items(f"{quoted(key)}={quoted(value)}" for key, value in sorted(properties.items()))


def _items(items: Iterable[str]) -> str:
    """One item per line, and the closing parenthesis."""
    return ", \n".join(f"  {item}" for item in items) + ")"
