"""CREATE and ALTER MATERIALIZED VIEW: a table that remembers the query that fills it."""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.commands.defining.dropping import remove_partitions
from hive_kernel.commands.defining.tables import define_table
from hive_kernel.commands.defining.views import lasting_query, require_lasting
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.queries import binder_for, deliveries_of, run_sink
from hive_kernel.commands.writing.storing import store
from hive_kernel.context import Context
from hive_kernel.errors import HiveError, did_you_mean
from hive_kernel.metastore.model import Materialization, Table, TableKind
from hive_kernel.planner.binding import Binder, bind_result, bind_stored
from hive_kernel.planner.plan import Arrange, Sink, SortKey, scans_of
from hive_kernel.result import Result
from hive_kernel.syntax import parse_query
from hive_kernel.syntax.commands.materialized_views import CreateMaterializedView, Rebuild, SetRewrite
from hive_kernel.syntax.tree import TableName
from hive_kernel.warehouse import Transaction
from hive_kernel.warehouse.freshness import fingerprint
from hive_kernel.warehouse.targets import TableTarget
from hive_kernel.wording import counted

_NO_REWRITING = "Queries here are never rewritten to use a materialized view: name it in FROM."


@handles(CreateMaterializedView)
def create(statement: CreateMaterializedView, environment: Environment, context: Context) -> Result:
    clauses = statement.table
    if not (clauses.storage.stored_as or clauses.storage.input_format or clauses.storage.serde):
        usual = "TEXTFILE" if clauses.storage.delimited else "ORC"
        clauses = replace(clauses, storage=replace(clauses.storage, stored_as=usual))
    with environment.warehouse.writing() as transaction:
        query = lasting_query(statement.query, environment, context)
        if (table := define_table(clauses, query.columns, environment, context)) is None:
            return Result(summary=f"{clauses.name} is already there, and was left as it is")
        view = replace(
            _laid_out(table, statement),
            kind=TableKind.MATERIALIZED_VIEW,
            view_text=statement.query.text,
            expanded_view_text=query.expanded_text,
        )
        transaction.make_directory(view.location)
        rows = _fill(view, transaction, environment, context)
    if statement.rewrite:
        context.notify(_NO_REWRITING)
        if not all(table.kind is TableKind.VIEW or table.is_transactional for table in query.tables):
            context.notify("Hive 3 and 4 want DISABLE REWRITE, unless all the tables read are transactional.")
    return Result(summary=f"Created materialized view {view.qualified_name} with {counted(rows, 'row')}")


@handles(Rebuild)
def rebuild(statement: Rebuild, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        view = _named(statement.name, transaction, context)
        rows = _fill(view, transaction, environment, context)
    return Result(summary=f"Rebuilt materialized view {view.qualified_name} with {counted(rows, 'row')}")


@handles(SetRewrite)
def set_rewrite(statement: SetRewrite, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        view = _named(statement.name, transaction, context)
        assert view.materialization is not None
        changed = replace(view.materialization, rewrite=statement.enabled)
        transaction.put_table(replace(view, materialization=changed))
    if statement.enabled:
        context.notify(_NO_REWRITING)
    return Result(summary=f"Altered materialized view {view.qualified_name}")


def _named(name: TableName, transaction: Transaction, context: Context) -> Table:
    view = transaction.metastore.table(name, context.database)
    if view.kind is not TableKind.MATERIALIZED_VIEW:
        hint = "SHOW MATERIALIZED VIEWS lists them."
        raise HiveError(f"{view.qualified_name} is not a materialized view", hint=hint, span=name.span)
    return view


def _laid_out(table: Table, statement: CreateMaterializedView) -> Table:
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
    """Put the query's rows in place of the view's own, note what they came from, and count them."""
    assert view.materialization is not None
    binder = replace(binder_for(environment, context), frames=None)
    sink = _bound(view, view.materialization, binder)
    tables = {scan.table.qualified_name: scan.table for scan in scans_of(sink)}
    require_lasting(tables.values())
    sources = {name: fingerprint(table, environment.warehouse, context) for name, table in tables.items()}
    output = run_sink(sink, binder)
    transaction.put_table(replace(view, materialization=replace(view.materialization, sources=sources)))
    remove_partitions(view, transaction.metastore.partitions(view), transaction, context)
    store(deliveries_of([output]), environment, context)
    return len(output.columns[0])


def _bound(view: Table, layout: Materialization, binder: Binder) -> Sink:
    text = view.expanded_view_text or ""
    try:
        query = bind_result(parse_query(text), binder)
    except HiveError as error:
        error.message += f" in definition of MATERIALIZED VIEW {view.name}"
        raise error.within(text) from None
    plan, fields = query.input, dict(zip(query.names, query.columns, strict=True))
    if layout.sorted_on:
        keys = tuple(fields[name] for name in layout.distributed_on)
        plan = Arrange(plan, keys, tuple(SortKey(fields[name]) for name in layout.sorted_on))
    values = [fields[column.name] for column in view.columns + view.partition_columns]
    return bind_stored(plan, values, TableTarget(table=view, overwrite=True), binder)
