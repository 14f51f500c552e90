"""CREATE VIEW and ALTER VIEW ... AS."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from hive_kernel.commands.defining.clauses import check_columns, unchecked_until_run
from hive_kernel.commands.defining.tables import already_exists, new_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.queries import QueryDescription, describe_query
from hive_kernel.context import Context
from hive_kernel.errors import HiveError, Span
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import ColumnDefinition, Table, TableKind
from hive_kernel.result import Result
from hive_kernel.syntax.commands.views import CreateView, QueryText
from hive_kernel.syntax.quoting import backticked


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
    query = lasting_query(statement.query, environment, context)
    columns, text = query.columns, query.expanded_text
    check_columns(columns, ())
    if statement.columns:
        columns, text = _with_given_names(statement, query, blank)
        with unchecked_until_run():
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
        properties={**blank.properties, **statement.properties, **comment},
        view_text=statement.query.text,
        expanded_view_text=text,
    )


def lasting_query(query: QueryText, environment: Environment, context: Context) -> QueryDescription:
    """A query that the catalog is to keep, and which other sessions can therefore run."""
    try:
        described = describe_query(query.text, environment, context)
    except HiveError as error:
        if error.statement == query.text:  # Point into the whole statement instead.
            error.statement = None
            error.span = error.span and Span(query.start + error.span.start, query.start + error.span.end)
        raise
    require_lasting(described.tables)
    # Hive numbers the unnamed columns of the text that it keeps, in which each * is written out.
    return described._replace(columns=describe_query(described.expanded_text, environment, context).columns)


def require_lasting(tables: Iterable[Table]) -> None:
    for table in tables:
        if table.temporary:
            hint = "A view outlives the session, and a temporary table does not."
            raise HiveError(f"View definition references temporary table {table.name}", hint=hint)


def _with_given_names(
    statement: CreateView, query: QueryDescription, view: Table
) -> tuple[tuple[ColumnDefinition, ...], str]:
    if len(statement.columns) != len(query.columns):
        raise HiveError(
            "The number of columns produced by the SELECT clause does not match the number of column names "
            f"specified by CREATE VIEW: {len(query.columns)} and {len(statement.columns)}"
        )
    pairs = list(zip(query.columns, statement.columns, strict=True))
    columns = tuple(ColumnDefinition(name, inner.type, comment) for inner, (name, comment) in pairs)
    items = ", ".join(f"{backticked(inner.name)} AS {backticked(name)}" for inner, (name, _) in pairs)
    return columns, f"SELECT {items} FROM ({query.expanded_text}) {backticked(view.qualified_name)}"


def _require_replaceable(old: Table, new: Table, metastore: Metastore) -> None:
    if old.kind is not TableKind.VIEW:
        raise HiveError(f"Existing table is not a view: {old.qualified_name}", code=10218)
    names = [[column.name for column in view.partition_columns] for view in (old, new)]
    if names[0] != names[1] and metastore.partitions(old):
        message = "Cannot replace a view with CREATE VIEW or REPLACE VIEW or ALTER VIEW AS SELECT"
        raise HiveError(f"{message} if the view has partitions: {old.qualified_name}", code=10217)


def _refuse_recursion(view: Table, environment: Environment, context: Context) -> None:
    """With the new definition in the catalog, the binder meets any cycle that it closes."""
    describe_query(view.expanded_view_text or "", environment, context)
