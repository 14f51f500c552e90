"""Compound queries: WITH, UNION, INTERSECT and EXCEPT."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.compute.expressions.building import aggregate_of, all_of, call, cast_to, typed_arguments
from hive_kernel.compute.expressions.nodes import Expr, Field, Literal
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.coercion import union_type
from hive_kernel.compute.functions.java_values import as_hash_maps
from hive_kernel.compute.functions.registry import TableFunction
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DataType, MapType, StructType
from hive_kernel.core.errors import HiveError, Span
from hive_kernel.core.versions import CONSTANT_MAPS_KEEP_ORDER
from hive_kernel.core.wording import counted
from hive_kernel.planner.logical.binding.binder import Binder, bind_query
from hive_kernel.planner.logical.binding.mistakes import crossed_names
from hive_kernel.planner.logical.binding.scope import Entry, Relation, Scope
from hive_kernel.planner.logical.binding.select import bind_ordering
from hive_kernel.planner.logical.binding.sources import with_common_tables
from hive_kernel.planner.logical.nodes import Aggregate, AggregateCall, Filter, Generate, Plan, Project, Union, scans_of
from hive_kernel.sql import tree
from hive_kernel.sql.quoting import backticked_if_needed


@bind_query.register
def bind_with(query: tree.With, binder: Binder) -> Relation:
    return bind_query(query.query, with_common_tables(binder, query.tables))


@bind_query.register
def bind_ordered(query: tree.Ordered, binder: Binder) -> Relation:
    return bind_ordering(bind_query(query.query, binder), query.ordering, binder)


@bind_query.register
def bind_renamed(query: tree.Renamed, binder: Binder) -> Relation:
    plan, scope = bind_query(query.query, binder)
    if len(query.names) > len(scope.entries):
        message = f"The query returns {counted(len(scope.entries), 'column')}, but {len(query.names)} names are given"
        raise HiveError(message, span=query.span)
    renamed = [entry._replace(name=name) for entry, name in zip(scope.entries, query.names, strict=False)]
    return Relation(plan, Scope([*renamed, *scope.entries[len(renamed) :]]))


@bind_query.register
def bind_set_operation(query: tree.SetOperation, binder: Binder) -> Relation:
    operands = [bind_query(operand, binder.outside_where()) for operand in query.operands]
    names = operands[0].aliased("").names
    fields = tuple(map(Field, names, _shared_types(operands, query.span)))
    _check_order(query, operands, binder.context)
    plan: Plan
    if query.operator == "union":
        plan = _union(operands, fields, binder.context)
        plan = plan if query.keeps_duplicates else Aggregate(plan, {field: field for field in fields})
    else:
        refusal = "EXCEPT and INTERSECT operations are only supported with Cost Based Optimizations enabled"
        binder.optimizer.need(HiveError(refusal, span=query.span), binder.context.settings)
        plan = _intersect_or_except(query, operands, fields, binder.context)
    return Relation(plan, Scope(Entry(None, field.name, field) for field in fields))


def _check_order(query: tree.SetOperation, operands: Sequence[Relation], context: Context) -> None:
    """Warn of swapped columns, unless both sides read the same tables, as in listing each edge both ways."""
    first = operands[0]
    for operand in operands[1:]:
        if crossed := crossed_names(operand.names, first.names):
            tables = [{scan.table.qualified_name for scan in scans_of(each.plan)} for each in (first, operand)]
            if not tables[0] or tables[0] != tables[1]:
                moves = ", ".join(f"{name} goes under {place}" for name, place in crossed)
                order = ", ".join(map(backticked_if_needed, first.names))
                rule = f"{query.operator.upper()} pairs columns by position, not by name"
                context.notify(f"{rule}: {moves}. Select in this order: {order}.")


def _shared_types(operands: Sequence[Relation], span: Span) -> list[DataType]:
    mismatch = "Schema of both sides of union should match"
    types = [field.type for field in operands[0].fields]
    for operand in operands[1:]:
        if len(operand.fields) != len(types):
            raise HiveError(
                f"{mismatch}: one has {counted(len(types), 'column')}, the other {len(operand.fields)}", span=span
            )
        for position, field in enumerate(operand.fields):
            shared = union_type(types[position], field.type)
            if shared is None or (not shared.is_primitive and types[position] != field.type):
                reason = f"is of type {types[position]} on first table and type {field.type} on second table"
                message = f"{mismatch}: Column {operands[0].names[position]} {reason}"
                fix = (
                    "Cast one to the other's type" if shared is None else "Give NULL a type: if(FALSE, array(0), NULL)"
                )
                raise HiveError(message, span=span, hint=f"Columns pair up by position. {fix}.")
            types[position] = shared
    return types


def _union(
    operands: Sequence[Relation], fields: Sequence[Field], context: Context, tags: Sequence[Sequence[Expr]] = ()
) -> Union:
    """UNION ALL; with `tags`, each operand's rows end with its own."""
    branches = []
    for position, operand in enumerate(operands):
        pairs = zip([*operand.fields, *(tags[position] if tags else ())], fields, strict=True)
        outputs = {
            Field(field.name, field.type): cast_to(_as_copied(value, operand.plan, context), field.type, context)
            for value, field in pairs
        }
        branches.append(Project(operand.plan, outputs))
    return Union(tuple(branches), tuple(fields))


def _as_copied(value: Expr, source: Plan, context: Context) -> Expr:
    """Hive 2.3's union copies a constant map to a HashMap, which has an order of its own."""
    if isinstance(value.type, MapType) and isinstance(value, Field) and isinstance(source, Project):
        selected = source.outputs[value]
        if isinstance(selected, Literal) and not context.settings.has(CONSTANT_MAPS_KEEP_ORDER):
            return Literal(as_hash_maps(selected.column))
    return value


def _intersect_or_except(
    query: tree.SetOperation, operands: Sequence[Relation], fields: Sequence[Field], context: Context
) -> Plan:
    """INTERSECT and EXCEPT as Hive runs them: count each distinct row on either side, and compare."""
    zero, one = Literal.of(BIGINT, 0), Literal.of(BIGINT, 1)
    sides = Field("in_first", BIGINT), Field("in_second", BIGINT)
    tagged = _union(operands, [*fields, *sides], context, [(one, zero), (zero, one)])
    counts = {Field(side.name, BIGINT): AggregateCall(*aggregate_of("sum", [side], context)) for side in sides}
    tallied = Aggregate(tagged, {field: field for field in fields}, counts)
    first, second = counts
    intersects = query.operator == "intersect"
    if not query.keeps_duplicates:
        tests = call(">", [first, zero], context), call(">" if intersects else "=", [second, zero], context)
        return Filter(tallied, all_of(tests))
    replicate = built_ins()["replicate_rows"]
    assert isinstance(replicate, TableFunction)
    copies = call("least" if intersects else "-", [first, second], context)
    arguments, returns = typed_arguments(replicate, [copies, first], context)
    assert isinstance(returns, StructType)
    kept = Filter(tallied, call(">", [copies, zero], context))
    return Generate(kept, replicate, arguments, returns, tuple(map(Field, returns.names, returns.types)))
