"""CREATE and ALTER of views and materialized views."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from hive_kernel.commands.ddl.drop_table import remove_partitions
from hive_kernel.commands.definitions.clauses import as_ddl_failure, check_columns
from hive_kernel.commands.definitions.kinds import hash_properties
from hive_kernel.commands.definitions.tables import already_exists, define_table, new_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import QueryDescription, binder_for, describe_query, stream_sink
from hive_kernel.commands.dml.storing import store
from hive_kernel.commands.dml.view_choice import meaning_of
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError, Span, did_you_mean
from hive_kernel.core.versions import MATERIALIZED_VIEW_RULES, VIEW_TEXT_NAMES_APART
from hive_kernel.core.wording import counted
from hive_kernel.planner.logical.binding import Binder, bind_result, bind_stored
from hive_kernel.planner.logical.nodes import Sink, Sort, SortKey, scans_of
from hive_kernel.sql import parse_query
from hive_kernel.sql.commands.views import CreateMaterializedView, CreateView, QueryText, Rebuild, SetRewrite
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import ColumnDefinition, Materialization, Table, TableKind
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.freshness import fingerprint
from hive_kernel.storage.warehouse.staging import Rows, TableTarget


@handles(CreateView)
def create_view(statement: CreateView, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        metastore = transaction.metastore
        view = defined_view(statement, environment, context)
        old = metastore.find_table(view.database, view.name, temporary=False)
        if old is None:
            if statement.must_exist:
                message = "Cannot ALTER VIEW AS SELECT if view currently does not exist"
                raise HiveError(f"{message}: {view.qualified_name}", code=10216, span=statement.name.span)
            transaction.put_table(view)
            return Result(summary=f"Created view {view.qualified_name}")
        if statement.if_not_exists:
            return Result(summary=f"{view.qualified_name} is already there, and was left as it is")
        if not statement.or_replace:
            raise already_exists(statement.name)
        _require_replaceable(old, view, metastore)
        properties = {**old.properties, **view.properties}
        transaction.put_table(replace(view, properties=properties, owner=old.owner, created=old.created))
        _refuse_recursion(view, environment, context)
    return Result(summary=f"Replaced view {view.qualified_name}")


def defined_view(statement: CreateView, environment: Environment, context: Context) -> Table:
    """The view's record, checked but not stored."""
    blank = new_table(statement.name, environment.warehouse.metastore, context)
    query = _describe_view_query(statement.query, environment, context)
    for table in query.tables if context.settings.has(MATERIALIZED_VIEW_RULES) else ():
        if table.kind is TableKind.MATERIALIZED_VIEW:
            hint = "Define the view on the tables that the materialized view reads."
            raise HiveError(f"View definition references materialized view {table.name}", hint=hint)
    columns, text = query.columns, query.expanded_text
    check_columns(columns, ())
    if statement.columns:
        alias = blank.name if context.settings.has(VIEW_TEXT_NAMES_APART) else blank.qualified_name
        columns, text = _with_given_names(statement, query, alias)
        with as_ddl_failure():
            check_columns(columns, ())
    regular = len(columns) - len(statement.partition_columns)
    if regular < 0 or tuple(column.name for column in columns[regular:]) != statement.partition_columns:
        raise HiveError("Rightmost columns in view output do not match PARTITIONED ON clause", code=10093)
    if regular == 0:
        raise HiveError("At least one non-partitioning column must be present in view", code=10092)
    comment = {} if statement.comment is None else {"comment": statement.comment}
    return replace(
        blank,
        kind=TableKind.VIEW,
        columns=columns[:regular],
        partition_columns=columns[regular:],
        location="",
        properties={**hash_properties(context), **blank.properties, **statement.properties, **comment},
        view_text=statement.query.text,
        expanded_view_text=text,
    )


@handles(CreateMaterializedView)
def create_materialized_view(statement: CreateMaterializedView, environment: Environment, context: Context) -> Result:
    clauses = statement.table
    if not (clauses.storage.stored_as or clauses.storage.input_format or clauses.storage.serde):
        usual = "TEXTFILE" if clauses.storage.delimited else "ORC"
        clauses = replace(clauses, storage=replace(clauses.storage, stored_as=usual))
    with environment.warehouse.writing() as transaction:
        query = _describe_view_query(statement.query, environment, context)
        if (table := define_table(clauses, query.columns, environment, context)) is None:
            return Result(summary=f"{clauses.name} is already there, and was left as it is")
        if statement.rewrite:
            _check_rewriting(query.tables, context)
        view = replace(
            _with_layout(table, statement),
            kind=TableKind.MATERIALIZED_VIEW,
            properties={**hash_properties(context), **table.properties},
            view_text=statement.query.text,
            expanded_view_text=query.expanded_text,
        )
        transaction.make_directory(view.location)
        rows = _fill(view, transaction, environment, context)
    return Result(summary=f"Created materialized view {view.qualified_name} with {counted(rows, 'row')}")


@handles(Rebuild)
def rebuild(statement: Rebuild, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        view = _find_materialized_view(statement.name, transaction, context)
        rows = _fill(view, transaction, environment, context)
    return Result(summary=f"Rebuilt materialized view {view.qualified_name} with {counted(rows, 'row')}")


@handles(SetRewrite)
def set_rewrite(statement: SetRewrite, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        view = _find_materialized_view(statement.name, transaction, context)
        assert view.materialization is not None
        if statement.enabled and context.settings.has(MATERIALIZED_VIEW_RULES):
            _check_rewriting(describe_query(view.expanded_view_text or "", environment, context).tables, context)
        changed = replace(view.materialization, rewrite=statement.enabled)
        transaction.put_table(replace(view, materialization=changed))
    return Result(summary=f"Altered materialized view {view.qualified_name}")


def _check_rewriting(tables: Iterable[Table], context: Context) -> None:
    """Hive can tell that a view is up to date only if its tables are transactional."""
    if all(table.kind is TableKind.VIEW or table.is_transactional for table in tables):
        return
    if context.settings.has(MATERIALIZED_VIEW_RULES):
        message = "Automatic rewriting for materialized view cannot be enabled if the materialized view uses"
        raise HiveError(f"{message} non-transactional tables", hint="Write DISABLE REWRITE after the view's name.")
    context.notify("Hive 3 and 4 want DISABLE REWRITE, unless all the tables read are transactional.")


def _describe_view_query(query: QueryText, environment: Environment, context: Context) -> QueryDescription:
    """Describe a query that the catalog will store, and which other sessions must be able to run."""
    try:
        described = describe_query(query.text, environment, context)
    except HiveError as error:
        if error.statement == query.text:  # Point into the whole statement instead.
            error.statement = None
            error.span = error.span and Span(query.start + error.span.start, query.start + error.span.end)
        raise
    _require_permanent(described.tables)
    # Hive numbers the unnamed columns of the text that it keeps, in which each * is written out.
    return described._replace(columns=describe_query(described.expanded_text, environment, context).columns)


def _require_permanent(tables: Iterable[Table]) -> None:
    for table in tables:
        if table.temporary:
            hint = "A view outlives the session, and a temporary table does not."
            raise HiveError(f"View definition references temporary table {table.name}", hint=hint)


def _with_given_names(
    statement: CreateView, query: QueryDescription, alias: str
) -> tuple[tuple[ColumnDefinition, ...], str]:
    if len(statement.columns) != len(query.columns):
        raise HiveError(
            "The number of columns produced by the SELECT clause does not match the number of column names "
            f"specified by CREATE VIEW: {len(query.columns)} and {len(statement.columns)}"
        )
    pairs = list(zip(query.columns, statement.columns, strict=True))
    columns = tuple(ColumnDefinition(name, inner.type, comment) for inner, (name, comment) in pairs)
    items = ", ".join(f"{backticked(inner.name)} AS {backticked(name)}" for inner, (name, _) in pairs)
    return columns, f"SELECT {items} FROM ({query.expanded_text}) {backticked(alias)}"


def _require_replaceable(old: Table, new: Table, metastore: Metastore) -> None:
    if old.kind is not TableKind.VIEW:
        raise HiveError(f"Existing table is not a view: {old.qualified_name}", code=10218)
    names = [[column.name for column in view.partition_columns] for view in (old, new)]
    if names[0] != names[1] and metastore.partitions(old):
        message = "Cannot replace a view with CREATE VIEW or REPLACE VIEW or ALTER VIEW AS SELECT"
        raise HiveError(f"{message} if the view has partitions: {old.qualified_name}", code=10217)


def _refuse_recursion(view: Table, environment: Environment, context: Context) -> None:
    """With the new definition in the catalog, the binder finds any cycle that it creates."""
    describe_query(view.expanded_view_text or "", environment, context)


def _find_materialized_view(name: TableName, transaction: Transaction, context: Context) -> Table:
    view = transaction.metastore.table(name, context.database)
    if view.kind is not TableKind.MATERIALIZED_VIEW:
        hint = "SHOW MATERIALIZED VIEWS lists them."
        raise HiveError(f"{view.qualified_name} is not a materialized view", hint=hint, span=name.span)
    return view


def _with_layout(table: Table, statement: CreateMaterializedView) -> Table:
    """The table with the columns of PARTITIONED ON moved to its end, and with the order of its rows."""
    columns = {column.name: column for column in table.columns}
    for name in (*statement.partitioned_on, *statement.distributed_on, *statement.sorted_on):
        if name not in columns:
            message = f"Table column name {name} does not exist in the materialized view's query"
            raise HiveError(message, hint=did_you_mean(name, columns))
    keys = tuple(columns.pop(name) for name in dict.fromkeys(statement.partitioned_on))
    if not columns:
        raise HiveError("At least one non-partitioning column must be present in view", code=10092)
    if nested := [key.name for key in keys if not key.type.is_primitive]:
        raise HiveError(f"Partition column must be of primitive type. Found {nested[0]}", code=10126)
    materialization = Materialization(statement.rewrite, statement.distributed_on, statement.sorted_on)
    return replace(table, columns=tuple(columns.values()), partition_columns=keys, materialization=materialization)


def _fill(view: Table, transaction: Transaction, environment: Environment, context: Context) -> int:
    """Replace the view's rows with the query's, record the sources' fingerprints, and return the row count."""
    assert view.materialization is not None
    binder = replace(binder_for(environment, context), frames=None)
    definition = _bind_definition(view, binder)
    sink = _bind_rebuild(view, view.materialization, definition, binder)
    tables = {scan.table.qualified_name: scan.table for scan in scans_of(sink)}
    _require_permanent(tables.values())
    sources = {name: fingerprint(table, environment.warehouse, context) for name, table in tables.items()}
    delivery = stream_sink(sink, binder)
    meaning = meaning_of(definition, context)
    built = replace(view.materialization, sources=sources, meaning=meaning, built_at=context.started_ns / 1e9)
    transaction.put_table(replace(view, materialization=built))
    remove_partitions(view, transaction.metastore.partitions(view), transaction, context)
    lengths = []

    def noted(rows: Rows) -> Rows:
        lengths.append(len(rows.columns[0]))
        return rows

    store([replace(delivery, parts=map(noted, delivery.parts))], environment, context)
    return sum(lengths)


def _bind_definition(view: Table, binder: Binder) -> Sink:
    text = view.expanded_view_text or ""
    try:
        return bind_result(parse_query(text), binder)
    except HiveError as error:
        error.message += f" in definition of MATERIALIZED VIEW {view.name}"
        raise error.within(text) from None


def _bind_rebuild(view: Table, layout: Materialization, query: Sink, binder: Binder) -> Sink:
    plan, fields = query.input, dict(zip(query.names, query.columns, strict=True))
    if layout.sorted_on:
        keys = tuple(fields[name] for name in layout.distributed_on)
        plan = Sort(plan, keys, tuple(SortKey(fields[name]) for name in layout.sorted_on))
    values = [fields[column.name] for column in view.columns + view.partition_columns]
    return bind_stored(plan, values, TableTarget(table=view, overwrite=True), binder)
