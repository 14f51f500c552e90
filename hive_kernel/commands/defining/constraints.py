"""Defining constraints and defaults."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import replace

from hive_kernel.commands.defining.clauses import ddl_failure, require_columns, say_hive_lacks, unchecked_until_run
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.queries import describe_query
from hive_kernel.context import Context
from hive_kernel.errors import HiveError
from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import Constraint, Table
from hive_kernel.syntax.constraints import ConstraintClause

_NAME_PREFIXES = {"PRIMARY KEY": "pk", "FOREIGN KEY": "fk", "UNIQUE": "uk", "NOT NULL": "nn", "CHECK": "ck"}


def with_constraints(
    table: Table, clauses: Iterable[ConstraintClause], metastore: Metastore, context: Context
) -> Table:
    for clause in clauses:
        table = replace(table, constraints=(*table.constraints, _constraint(clause, table, metastore, context)))
    return table


def check_expressions(table: Table, environment: Environment, context: Context) -> None:
    """Refuse a DEFAULT or a CHECK that no INSERT could work out. The table is already in the catalog."""
    defaults = [
        f"CAST(({each.default}) AS {each.type})" for each in table.columns if each.default and each.type.is_primitive
    ]
    if defaults:
        describe_query(f"SELECT {', '.join(defaults)}", environment, context)
    for constraint in table.constraints:
        if constraint.condition:
            query = f"SELECT 1 FROM {table.quoted_name} WHERE {constraint.condition}"
            describe_query(query, environment, context)


def _constraint(clause: ConstraintClause, table: Table, metastore: Metastore, context: Context) -> Constraint:
    require_columns(clause.columns, table.columns + table.partition_columns, clause.span)
    taken = {constraint.name for constraint in table.constraints}
    if clause.name in taken:
        raise ddl_failure(f"Constraint name already exists: {clause.name}", span=clause.span)
    if clause.kind == "PRIMARY KEY" and any(each.kind == clause.kind for each in table.constraints):
        raise ddl_failure(f"Primary key already exists for: {table.qualified_name}", span=clause.span)
    if not clause.kind.endswith("KEY"):
        say_hive_lacks(clause.kind, context)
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
    with unchecked_until_run():
        parent = table if is_itself else metastore.table(clause.parent, context.database)
        require_columns(clause.parent_columns, parent.columns + parent.partition_columns, clause.span)
    if len(clause.parent_columns) != len(clause.columns):
        message = "The number of foreign key columns should be same as number of parent key columns"
        raise HiveError(f"Invalid Foreign Key syntax {message}", code=10325, span=clause.span)
    return parent.qualified_name
