"""Hive 3's NOT NULL and CHECK constraints, which fail a write that breaks them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from hive_kernel.columns.column import Column
from hive_kernel.datatypes import BOOLEAN
from hive_kernel.errors import ExecutionError
from hive_kernel.expressions.building import predicate
from hive_kernel.expressions.nodes import Call, Expr, Literal
from hive_kernel.functions.kinds import Kernel, ScalarFunction
from hive_kernel.functions.signatures import fixed
from hive_kernel.metastore.model import Table
from hive_kernel.metastore.partitions import typed_values
from hive_kernel.planner.binding.binder import Binder
from hive_kernel.planner.binding.expressions import Clause
from hive_kernel.planner.binding.scope import Entry, Scope
from hive_kernel.planner.plan import Plan, filtered
from hive_kernel.syntax import parse_expression
from hive_kernel.warehouse.targets import TableTarget
from hive_kernel.wording import counted


def constrained(rows: Plan, target: TableTarget, binder: Binder) -> Plan:
    """`rows`, whose fields are named as the table's columns, behind a filter that drops none but may fail."""
    table, given = target.table, target.static_partition
    if not table.constraints:
        return rows
    static: dict[str, Expr] = {
        column.name: Literal(typed_values([given[column.name]], column.type, binder.context))
        for column in table.partition_columns
        if column.name in given
    }
    scope = Scope(Entry(table.name, field.name, field) for field in rows.fields)
    clause = Clause(binder, scope, aliases=static)
    return filtered(rows, [_enforced(rule, test) for rule, test in _rules(table, clause)])


def _rules(table: Table, clause: Clause) -> Iterator[tuple[str, Expr]]:
    for constraint in (constraint for constraint in table.constraints if constraint.enabled):
        if constraint.condition is not None:
            yield f"CHECK ({constraint.condition})", clause.condition(parse_expression(constraint.condition))
        elif constraint.kind == "NOT NULL" and (entry := clause.scope.find(None, constraint.columns[0])):
            yield f"{entry.name} NOT NULL", predicate("isnotnull", entry.field)


def _enforced(rule: str, test: Expr) -> Expr:
    typing, kernel = fixed([BOOLEAN], BOOLEAN, 1, variadic=False), Kernel(partial(_enforce, rule))
    # Not deterministic, so that no rewrite moves it to rows that are never written.
    function = ScalarFunction(name="enforce_constraint", typing=typing, kernel=kernel, deterministic=False)
    return Call(function, [test], BOOLEAN)


def _enforce(rule: str, test: Column) -> Column:
    if broken := test.array.false_count:
        hint = f"{rule} is broken by {counted(broken, 'row')}. Nothing was written."
        raise ExecutionError("Either CHECK or NOT NULL constraint violated!", hint=hint)
    return Column.constant(BOOLEAN, True, len(test))
