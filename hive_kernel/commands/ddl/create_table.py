"""CREATE TABLE, with its own columns or LIKE another, and the constraints that CREATE and ALTER define."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from hive_kernel.commands.definitions.clauses import (
    as_ddl_failure,
    ddl_failure,
    defined_columns,
    invalid_constraint,
    notify_not_in_hive_2,
    require_columns,
)
from hive_kernel.commands.definitions.kinds import with_rules_of_hive
from hive_kernel.commands.definitions.tables import (
    already_defined,
    checked_table,
    described_table,
    require_directory,
    with_first_statistics,
)
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import describe_query
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN, VOID
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.versions import (
    COLUMN_CONSTRAINTS,
    CONSTRAINT_NAMES_ARE_SHARED,
    DEFAULT_TAKES_ANY_CALL,
    PLAIN_TABLES_ARE_EXTERNAL,
)
from hive_kernel.sql import parse_expression, tree
from hive_kernel.sql.commands.tables import CreateTable, CreateTableLike, TableClauses
from hive_kernel.sql.definitions import ColumnClause, ConstraintClause
from hive_kernel.sql.quoting import backticked_if_needed, quoted
from hive_kernel.sql.storage import StorageClause
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import Constraint, Listing, Table, TableKind
from hive_kernel.storage.warehouse import Transaction, placing
from hive_kernel.storage.warehouse.files import visible_entries
from hive_kernel.storage.warehouse.locations import is_local, local_uri_if_exists, uri_of

MAX_DEFAULT_LENGTH = 255

_NAME_PREFIXES = {
    "PRIMARY KEY": "pk",
    "FOREIGN KEY": "fk",
    "UNIQUE": "uk",
    "NOT NULL": "nn",
    "CHECK": "ck",
    "DEFAULT": "dc",
}
_DEFAULT_FUNCTIONS = ("current_date", "current_timestamp", "current_user")

_FORMAT_PROPERTIES = ("orc.", "parquet.", "avro.", "serialization.", "input.regex", "bucketing_version")


def with_constraints(
    table: Table, clauses: Iterable[ConstraintClause], metastore: Metastore, context: Context
) -> Table:
    for clause in sorted(clauses, key=lambda each: each.parent is not None):  # A foreign key may need the others.
        replaced = (clause.kind, clause.columns) if clause.kind == "DEFAULT" else None
        table = replace(
            table, constraints=tuple(each for each in table.constraints if (each.kind, each.columns) != replaced)
        )
        table = replace(table, constraints=(*table.constraints, _constraint(clause, table, metastore, context)))
    return table


def require_constraints_allowed(table: Table, constraints: Iterable[ConstraintClause], context: Context) -> None:
    """Hive enforces nothing on a partition column, or on an external table, whose files others may write."""
    if not context.settings.has(COLUMN_CONSTRAINTS):
        return
    enforced = [each.columns for each in constraints if each.enabled or each.kind == "CHECK"]
    if enforced and table.has_flag("EXTERNAL"):
        reason = "Constraints are disallowed with External tables. Only RELY is allowed."
        raise invalid_constraint(reason, "Make the table transactional, or leave the constraint out.")
    if any(column.name in names for names in enforced for column in table.partition_columns):
        raise invalid_constraint("NOT NULL,DEFAULT and CHECK Constraints are not allowed with partition columns.")


def require_valid_defaults(columns: Sequence[ColumnClause], environment: Environment, context: Context) -> None:
    for column in columns if context.settings.has(COLUMN_CONSTRAINTS) else ():
        if (text := column.default) is None:
            continue
        if len(text) > MAX_DEFAULT_LENGTH:
            raise invalid_constraint(f"Invalid Default value: Maximum character length allowed is {MAX_DEFAULT_LENGTH}")
        nodes = list(parse_expression(text).walk())
        if any(isinstance(node, tree.Name | tree.Subquery) for node in nodes):
            raise invalid_constraint("Invalid Default value!", "A DEFAULT can name no column.")
        [value] = describe_query(f"SELECT {text}", environment, context).columns
        has_call = any(isinstance(node, tree.Call) and node.name not in _DEFAULT_FUNCTIONS for node in nodes)
        if has_call and not context.settings.has(DEFAULT_TAKES_ANY_CALL):
            reason = f"Invalid Default value: {text}. DEFAULT only allows constant or function expressions"
            hint = f"Cast a number with a sign from text, as in CAST('-1' AS INT). {DEFAULT_TAKES_ANY_CALL.explanation}"
            raise invalid_constraint(reason, hint)
        if str(value.type) != str(column.type):  # Hive converts none, not even an INT to a BIGINT.
            reason = f"Invalid type: {value.type} for default value: {text}."
            raise invalid_constraint(
                f"{reason} Please make sure that the type is compatible with column type: {column.type}",
                f"Write DEFAULT CAST({text} AS {str(column.type).upper()})" if column.type.is_primitive else None,
            )


def check_expressions(table: Table, environment: Environment, context: Context) -> None:
    """Refuse a DEFAULT or a CHECK that no INSERT could evaluate. The table is already in the catalog."""
    defaults = [
        f"CAST(({each.default}) AS {each.type})" for each in table.columns if each.default and each.type.is_primitive
    ]
    if defaults:
        describe_query(f"SELECT {', '.join(defaults)}", environment, context)
    for constraint in table.constraints:
        if constraint.kind == "CHECK" and constraint.condition:
            _check_condition(constraint.condition, table, environment, context)


def _check_condition(text: str, table: Table, environment: Environment, context: Context) -> None:
    invalid = f"Invalid CHECK constraint expression: {text}."
    if any(isinstance(node, tree.Subquery) for node in parse_expression(text).walk()):
        raise invalid_constraint(f"{invalid} Subqueries are not allowed in Check Constraints")
    try:
        [test] = describe_query(
            f"SELECT {text} FROM {table.quoted_name} WHERE ({text}) IS NULL", environment, context
        ).columns
    except UnsupportedError:
        raise
    except HiveError as error:
        raise invalid_constraint(f"{invalid} {error.message}", error.hint) from None
    if test.type not in (BOOLEAN, VOID):
        raise invalid_constraint(
            f"{invalid} Only boolean type is supported for CHECK constraint", "Compare it, as in x > 0."
        )


@handles(CreateTable)
def create_table(statement: CreateTable, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        if already_defined(statement, environment, context):
            return _already_exists_result(statement)
        table = described_table(statement, defined_columns(statement.columns, context), environment, context)
        require_constraints_allowed(table, statement.constraints, context)
        table = checked_table(
            with_rules_of_hive(table, statement, transaction.metastore, context), environment, context
        )
        table = with_constraints(table, statement.constraints, transaction.metastore, context)
        require_valid_defaults(statement.columns, environment, context)
        result = _create(table, statement.location, transaction, environment, context)
        check_expressions(table, environment, context)
    return result


@handles(CreateTableLike)
def create_table_like(statement: CreateTableLike, environment: Environment, context: Context) -> Result:
    with environment.warehouse.writing() as transaction:
        if already_defined(statement, environment, context):
            return _already_exists_result(statement)
        with as_ddl_failure():
            model = transaction.metastore.table(statement.model, context.database)
        table = described_table(statement, model.columns, environment, context)
        copied = _copied_properties(model, context)
        if context.settings.has(PLAIN_TABLES_ARE_EXTERNAL) and not statement.external:  # A managed model stays so.
            copied |= {key: value for key, value in model.properties.items() if key.startswith("transactional")}
        table = replace(
            table,
            partition_columns=model.partition_columns,
            bucketing=model.bucketing,
            skew=model.skew and model.skew.definition,
            storage=_copied_storage(model, statement.storage, table.storage),
            properties={**copied, **table.properties},
        )
        table = with_rules_of_hive(table, statement, transaction.metastore, context)
        return _create(
            checked_table(table, environment, context), statement.location, transaction, environment, context
        )


def _constraint(clause: ConstraintClause, table: Table, metastore: Metastore, context: Context) -> Constraint:
    with as_ddl_failure() if context.settings.has(COLUMN_CONSTRAINTS) else nullcontext():
        require_columns(clause.columns, table.columns + table.partition_columns, clause.span)
    taken = {constraint.name for constraint in table.constraints}
    if clause.name and context.settings.has(CONSTRAINT_NAMES_ARE_SHARED):
        others = (each for each in metastore.constrained_tables() if each.qualified_name != table.qualified_name)
        taken.update(constraint.name for other in others for constraint in other.constraints)
    if clause.name in taken:
        raise ddl_failure(f"Constraint name already exists: {clause.name}", span=clause.span)
    if clause.kind == "PRIMARY KEY" and any(each.kind == clause.kind for each in table.constraints):
        raise ddl_failure(f"Primary key already exists for: {table.qualified_name}", span=clause.span)
    if clause.kind not in ("PRIMARY KEY", "FOREIGN KEY", "DEFAULT"):
        notify_not_in_hive_2(clause.kind, COLUMN_CONSTRAINTS, context)
    numbered = (f"{_NAME_PREFIXES[clause.kind]}_{table.name}_{number}" for number in itertools.count(1))
    return Constraint(
        name=clause.name or next(name for name in numbered if name not in taken),
        kind=clause.kind,
        columns=clause.columns,
        parent=_parent(clause, table, metastore, context),
        parent_columns=clause.parent_columns,
        condition=clause.condition,
        enabled=clause.enabled,
        rely=clause.rely,
    )


def _parent(clause: ConstraintClause, table: Table, metastore: Metastore, context: Context) -> str | None:
    if clause.parent is None:
        return None
    is_itself = (clause.parent.database or context.database, clause.parent.name) == (table.database, table.name)
    with as_ddl_failure():
        parent = table if is_itself else metastore.table(clause.parent, context.database)
        require_columns(clause.parent_columns, parent.columns + parent.partition_columns, clause.span)
    if len(clause.parent_columns) != len(clause.columns):
        message = "The number of foreign key columns should be same as number of parent key columns"
        raise HiveError(f"Invalid Foreign Key syntax {message}", code=10325, span=clause.span)
    if context.settings.has(COLUMN_CONSTRAINTS):
        _require_key(clause, table, parent)
    return parent.qualified_name


def _require_key(clause: ConstraintClause, child: Table, parent: Table) -> None:
    """A foreign key references a primary or unique key, and has its types."""
    keys = [set(each.columns) for each in parent.constraints if each.kind in ("PRIMARY KEY", "UNIQUE")]
    if set(clause.parent_columns) not in keys:
        reason = "there are no primary keys or unique keys for referenced table on those columns"
        key = f"UNIQUE ({', '.join(map(backticked_if_needed, clause.parent_columns))}) DISABLE NOVALIDATE"
        name = backticked_if_needed("_".join(("uk", parent.name, *clause.parent_columns)))
        hint = f"First run ALTER TABLE {parent.quoted_name} ADD CONSTRAINT {name} {key};"
        raise ddl_failure(f"MetaException(message:Trying to define foreign key but {reason})", hint, clause.span)
    ours, theirs = (
        {each.name: each.type for each in table.columns + table.partition_columns} for table in (child, parent)
    )
    for own, other in zip(clause.columns, clause.parent_columns, strict=True):
        if ours[own] != theirs[other]:
            reason = f"references {other}:{ours[own]}; but no corresponding primary key or unique key exists"
            hint = f"Give {own} the type of {parent.name}.{other}, which is {theirs[other]}."
            raise ddl_failure(f"MetaException(message:Foreign key {reason})", hint, clause.span)


def _copied_storage(model: Table, clause: StorageClause, resolved: Storage) -> Storage:
    """The storage of the LIKE table, overridden by what the clause says."""
    if model.kind is TableKind.VIEW:
        return resolved
    storage = resolved if clause.stored_as or clause.input_format else model.storage
    serde = resolved.serde if clause.serde else storage.serde
    source = resolved if clause.serde or clause.delimited else model.storage
    return replace(storage, serde=serde, serde_properties=source.serde_properties)


def _copied_properties(model: Table, context: Context) -> dict[str, str]:
    """LIKE copies only the properties of the file format, and those that a setting lists."""
    listed = (context.settings.get("hive.ddl.createtablelike.properties.whitelist") or "").split(",")
    return {
        key: value for key, value in model.properties.items() if key.startswith(_FORMAT_PROPERTIES) or key in listed
    }


def _already_exists_result(statement: TableClauses) -> Result:
    return Result(summary=f"Table {statement.name} is already there, and was left as it is")


def _create(
    table: Table, path: str | None, transaction: Transaction, environment: Environment, context: Context
) -> Result:
    """`path` is the LOCATION as it was written."""
    require_directory(table.location, environment)
    is_missing = not transaction.exists(table.location)
    transaction.make_directory(table.location)
    if is_missing and path is not None and table.kind is TableKind.EXTERNAL and not table.is_managed:
        _notify_of_local_path(table, path, context)
        placing.cache_listing(transaction, table.location, Listing())  # So that a scan can say that it is still empty.
    if not table.partition_columns and not table.temporary:
        table = replace(table, properties=with_first_statistics(table, transaction, context))
    transaction.put_table(table)
    if table.partition_columns and visible_entries(environment.warehouse.path_of(table.location)):
        text = "The table's directory is not empty, but a new table has no partitions, and so no rows."
        context.notify(text, f"MSCK REPAIR TABLE {table.quoted_name};")
    kind = "temporary " * table.temporary + "external " * (table.kind is TableKind.EXTERNAL and not table.is_managed)
    return Result(summary=f"Created {kind}table {table.qualified_name}")


def _notify_of_local_path(table: Table, path: str, context: Context) -> None:
    """A LOCATION without a scheme is in `dfs/`, but the user may have meant a path on this computer."""
    if is_local(table.location) or (local_uri := local_uri_if_exists(path)) is None:
        return
    is_folder = Path(path).is_dir()
    noun = "folder" if is_folder else "file"
    text = f"{uri_of(table.location)} is new and empty. It is not the {noun} of that name on this computer."
    if is_folder:
        context.notify(text, f"ALTER TABLE {table.quoted_name} SET LOCATION {quoted(local_uri)};")
    elif table.partition_columns:
        context.notify(text)
    else:
        context.notify(text, f"LOAD DATA LOCAL INPATH {quoted(path)} INTO TABLE {table.quoted_name};")
