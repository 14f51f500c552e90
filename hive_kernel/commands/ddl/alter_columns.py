"""Changes to columns, which change the schema and never a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from hive_kernel.commands.ddl.alter import AlterContext, alters
from hive_kernel.commands.ddl.create_table import (
    check_expressions,
    require_constraints_allowed,
    require_valid_defaults,
    with_constraints,
)
from hive_kernel.commands.definitions.clauses import check_columns, ddl_failure, defined_columns, require_columns
from hive_kernel.commands.definitions.partition_specs import stored_value
from hive_kernel.commands.definitions.tables import is_evolving_orc, typed_view
from hive_kernel.compute.functions.coercion import converts_implicitly
from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.versions import STRING_COLUMNS_STAY_TEXT
from hive_kernel.sql import alterations as alter
from hive_kernel.sql.definitions import ColumnClause
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.formats import storage
from hive_kernel.storage.metastore.model import ColumnDefinition, Partition, Table
from hive_kernel.storage.metastore.partitions import cascade_statement
from hive_kernel.storage.warehouse.statistics import accurate_columns, with_accurate_columns

Columns = tuple[ColumnDefinition, ...]

_TYPE_CHECK_SETTING = "hive.metastore.disallow.incompatible.col.type.changes"
_MAY_BE_INCOMPATIBLE = "SerDe may be incompatible"


@alters(alter.AddColumns)
def add_columns(statement: alter.AddColumns, job: AlterContext) -> None:
    table, given = job.table, defined_columns(statement.columns, job.context)
    if statement.replace and table.storage.serde not in storage.REPLACEABLE_SERDES:
        raise ddl_failure(f"Replace columns is not supported for table {table.qualified_name}. {_MAY_BE_INCOMPATIBLE}.")
    if statement.replace and len(given) < len(table.columns) and is_evolving_orc(table, job.context):
        message = f"Replacing columns cannot drop columns for table {table.qualified_name}. {_MAY_BE_INCOMPATIBLE}"
        raise ddl_failure(message, "Copy the columns that stay with CREATE TABLE ... AS SELECT.")
    _change(lambda columns: given if statement.replace else columns + given, {}, statement.cascade, job)
    _add_constraints(statement.columns, job)


@alters(alter.ChangeColumn)
def change_column(statement: alter.ChangeColumn, job: AlterContext) -> None:
    table, old_name = job.table, statement.old_name
    [new] = defined_columns([statement.column], job.context)
    if table.skew and old_name in table.skew.columns:
        message = "It's not allowed to rename skewed column or change skewed column type."
        raise HiveError(f"{old_name} is a skewed column. {message}", span=statement.span)
    if (statement.first or statement.after) and is_evolving_orc(table, job.context):
        message = f"Reordering columns is not supported for table {table.qualified_name}. {_MAY_BE_INCOMPATIBLE}"
        raise ddl_failure(message)

    def changed(columns: Columns) -> Columns:
        at = _position(old_name, columns, table)
        old, others = columns[at], columns[:at] + columns[at + 1 :]
        if statement.first or statement.after:
            at = _position(statement.after, others, table) + 1 if statement.after else 0
        comment = old.comment if new.comment is None else new.comment
        return (*others[:at], replace(new, comment=comment, default=new.default or old.default), *others[at:])

    _change(changed, {old_name: new.name}, statement.cascade, job)
    _add_constraints((statement.column,), job)
    has_moved = _position(old_name, table.columns, table) != _position(new.name, changed(table.columns), table)
    if has_moved and table.properties.get("totalSize") != "0":
        job.context.notify(
            "The files are as they were, and are read by position: their values do not move with the name."
        )


@alters(alter.ChangePartitionColumn)
def change_partition_column(statement: alter.ChangePartitionColumn, job: AlterContext) -> None:
    [new], columns = defined_columns([statement.column], job.context), job.table.partition_columns
    require_columns([new.name], columns, statement.column.span)
    at = [column.name for column in columns].index(new.name)
    job.save(partition_columns=(*columns[:at], new, *columns[at + 1 :]))
    for value in {partition.values[at] for partition in job.transaction.metastore.partitions(job.table)}:
        try:
            stored_value(new, value, job.context)
        except HiveError as error:
            message = f"Exception while checking type conversion of existing partition values to {new.type}"
            raise ddl_failure(message, error.hint) from None


def _position(name: str, columns: Columns, table: Table) -> int:
    names = [column.name for column in columns]
    if name in names:
        return names.index(name)
    is_partition_column = any(column.name == name for column in table.partition_columns)
    hint = f"A partition column keeps its name. PARTITION COLUMN ({backticked_if_needed(name)} type) changes its type."
    guess = did_you_mean(name, names, backticked_if_needed)
    raise ddl_failure(f"Invalid column reference {name}", hint if is_partition_column else guess, code=10002)


def _change(edit: Callable[[Columns], Columns], renamed: Mapping[str, str], cascade: bool, job: AlterContext) -> None:
    before = job.table
    if cascade and job.spec:
        raise HiveError("Alter table partition type does not support cascade", code=10300, hint="Leave CASCADE out.")

    def fields(owner: Table | Partition) -> dict[str, Any]:
        columns = edit(owner.columns)
        for name, count in Counter(column.name for column in columns).most_common(1):
            if count > 1:
                raise ddl_failure(f"Duplicate column name: {name}", code=10036)
        for name in {each.name for each in columns} & {each.name for each in before.partition_columns}:
            raise ddl_failure(f"Partition column name {name} conflicts with table columns.")
        check_columns(columns, before.partition_columns)
        if isinstance(owner, Partition):
            return _updated_fields(owner, columns, renamed)
        _require_compatible(owner.columns, columns, job)
        return _updated_fields(owner, columns, renamed) | _updated_table_fields(owner, columns, renamed)

    job.edit(fields)
    if before.bucketing and not job.table.bucketing:
        job.context.notify(f"{before.name} has lost a column that it was clustered by, so it is no longer bucketed.")
    if job.spec:
        return
    if cascade:
        partitions = job.transaction.metastore.partitions(job.table)
        job.save_partitions(replace(each, **_updated_fields(each, job.table.columns, renamed)) for each in partitions)
    elif [column.type for column in before.columns] != [column.type for column in job.table.columns]:
        job.notify_unchanged_partitions("old columns, since there was no CASCADE", cascade_statement(job.table))


def _updated_fields(owner: Table | Partition, columns: Columns, renamed: Mapping[str, str]) -> dict[str, Any]:
    """The new columns, with the buckets, skew and statistics updated to match them."""
    types, bucketing = {column.name: column.type for column in columns}, owner.bucketing
    if bucketing:
        sorted_by = tuple(replace(key, name=renamed.get(key.name, key.name)) for key in bucketing.sorted_by)
        bucketing = replace(bucketing, columns=_renamed(bucketing.columns, renamed), sorted_by=sorted_by)
        bucketing = bucketing if types.keys() >= {*bucketing.columns, *(key.name for key in sorted_by)} else None
    unmoved = {
        old.name
        for old, new in zip(owner.columns, columns, strict=False)
        if (old.name, old.type) == (new.name, new.type)
    }
    statistics = {name: found for name, found in owner.column_statistics.items() if name in unmoved}
    skew = owner.skew
    if skew and not unmoved.issuperset(skew.columns):  # Its directories no longer say what these columns hold.
        skew = skew.definition if types.keys() >= set(skew.columns) else None
    fields = {"columns": columns, "bucketing": bucketing, "skew": skew, "column_statistics": statistics}
    if accurate := accurate_columns(owner.properties):
        return fields | {"properties": with_accurate_columns(owner.properties, unmoved.intersection(accurate))}
    return fields


def _updated_table_fields(table: Table, columns: Columns, renamed: Mapping[str, str]) -> dict[str, Any]:
    names = {column.name for column in columns + table.partition_columns}
    constraints = (replace(each, columns=_renamed(each.columns, renamed)) for each in table.constraints)
    return {
        "constraints": tuple(each for each in constraints if names.issuperset(each.columns)),
        "indexes": tuple(replace(each, columns=_renamed(each.columns, renamed)) for each in table.indexes),
    }


def _renamed(names: tuple[str, ...], renamed: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(renamed.get(name, name) for name in names)


def _require_compatible(old: Columns, new: Columns, job: AlterContext) -> None:
    if not job.context.settings.flag(_TYPE_CHECK_SETTING):
        return
    keeps_text = job.context.settings.has(STRING_COLUMNS_STAY_TEXT)
    clashes = [
        (was, now)
        for was, now in zip(old, new, strict=False)
        if not converts_implicitly(was.type, now.type) or (keeps_text and was.type.is_text and now.type.is_numeric)
    ]
    if clashes:
        message = (
            "The following columns have types incompatible with the existing columns in their respective positions"
        )
        was, now = clashes[0]
        hint = f"The files hold {was.type} in that place. To read it as {now.type}: SET {_TYPE_CHECK_SETTING}=false;"
        if job.table.storage.serde == storage.OPEN_CSV:
            hint = "OpenCSVSerde makes every column a STRING."
            if all(column.type.is_primitive for column in new):
                hint += f" A view can give it a type: {typed_view(job.table, new)}"
        raise ddl_failure(
            f"Unable to alter table. {message} : {','.join(now.name for _, now in clashes)}", hint, code=40013
        )


def _add_constraints(clauses: tuple[ColumnClause, ...], job: AlterContext) -> None:
    given = [constraint for clause in clauses for constraint in clause.constraints]
    require_valid_defaults(clauses, job.environment, job.context)
    require_constraints_allowed(job.table, given, job.context)
    if given:
        job.save(constraints=with_constraints(job.table, given, job.transaction.metastore, job.context).constraints)
    check_expressions(job.table, job.environment, job.context)
