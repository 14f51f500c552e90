"""Where a query's rows go: to the user, into a table, or into a directory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.columns.casts import can_cast
from hive_kernel.datatypes import VOID
from hive_kernel.errors import HiveError, did_you_mean, pointing_at
from hive_kernel.expressions.building import cast_to
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.metastore.model import ColumnDefinition, Table, TableKind
from hive_kernel.metastore.partitions import require_values_first
from hive_kernel.planner.binding.binder import Binder, bind_query
from hive_kernel.planner.binding.constraints import constrained
from hive_kernel.planner.binding.expressions import Clause
from hive_kernel.planner.binding.mistakes import crossed_names
from hive_kernel.planner.binding.scope import Relation, Scope
from hive_kernel.planner.binding.sources import bind_source
from hive_kernel.planner.binding.tables import with_common_tables
from hive_kernel.planner.binding.values import bind_values
from hive_kernel.planner.plan import Arrange, MultiInsert, Plan, Project, SharedInput, Sink, SortKey
from hive_kernel.syntax import parse_expression, tree
from hive_kernel.syntax.commands.queries import Insert, IntoDirectory, IntoTable
from hive_kernel.syntax.quoting import backticked_if_needed
from hive_kernel.warehouse.locations import location_of
from hive_kernel.warehouse.targets import DirectoryTarget, TableTarget, require_dynamic_partitions, require_not_a_view


def bind_result(query: tree.Query, binder: Binder) -> Sink:
    relation = bind_query(query, binder)
    return Sink(relation.plan, relation.fields, relation.names)


def bind_insert(insert: Insert, binder: Binder) -> Sink | MultiInsert:
    binder = with_common_tables(binder, insert.common_tables)
    if insert.source is None:
        return _branch(*insert.branches[0], binder)
    source = bind_source(insert.source, binder)
    binder = replace(binder, shared_source=Relation(SharedInput(source.plan.fields), source.scope))
    sinks = tuple(_branch(destination, query, binder) for destination, query in insert.branches)
    _refuse_repeats([sink.target for sink in sinks])
    return MultiInsert(source.plan, sinks)


def bind_stored(plan: Plan, values: Sequence[Expr], target: TableTarget, binder: Binder) -> Sink:
    """Rows on their way into a table: cast to its types, and dealt into its buckets."""
    table, outputs = target.table, {}
    columns = table.columns + table.partition_columns[len(target.static_partition) :]
    for position, (column, value) in enumerate(zip(columns, values, strict=True)):
        if not can_cast(value.type, column.type):
            hint = f"Columns pair up by position, and this one goes into {column.name}."
            raise _unconvertible(table, position, value, column, hint)
        if position < len(table.columns):  # A dynamic partition is named by the value as it comes.
            value = cast_to(value, column.type, binder.context)
        outputs[Field(column.name, value.type)] = value
    plan = constrained(Project(plan, outputs), target, binder)
    if bucketing := table.bucketing:
        named = {field.name: field for field in outputs}
        sort_by = tuple(SortKey(named[key.name], key.descending) for key in bucketing.sorted_by)
        keys = tuple(named[name] for name in bucketing.columns)
        plan = Arrange(plan, keys, sort_by, bucketing.count, table.bucketing_version, buckets=True)
    elif len(columns) > len(table.columns) and binder.context.settings.flag("hive.optimize.sort.dynamic.partition"):
        keys = tuple(outputs)[len(table.columns) :]
        plan = Arrange(plan, keys, tuple(map(SortKey, keys)))
    return Sink(plan, tuple(outputs), tuple(column.name for column in columns), target)


def _branch(destination: IntoTable | IntoDirectory, query: tree.Query, binder: Binder) -> Sink:
    if isinstance(destination, IntoDirectory):
        with pointing_at(destination.span):
            storage = binder.storage_of(destination.storage)
        directory = DirectoryTarget(path=destination.path, local=destination.local, storage=storage)
        return replace(bind_result(query, binder), target=directory)
    with pointing_at(destination.table.span):
        target = _target(destination, binder)
        table = target.table
        wanted = table.columns + table.partition_columns[len(target.static_partition) :]
        given = listed_columns(destination.columns, wanted, table) if destination.columns else wanted
        relation = bind_values(query, given, binder) if isinstance(query, tree.Values) else bind_query(query, binder)
        if len(relation.fields) != len(given):
            raise column_mismatch(table, given, len(relation.fields))
        fields = {column.name: field for column, field in zip(given, relation.fields, strict=True)}
        values = [fields.get(column.name) or default_of(column, binder) for column in wanted]
        if not isinstance(query, tree.Values):
            _refuse_nested_misfits(table, wanted, values)
            _check_order(relation.names, [column.name for column in given], binder)
        return bind_stored(relation.plan, values, target, binder)


def _check_order(names: Sequence[str], wanted: Sequence[str], binder: Binder) -> None:
    if crossed := crossed_names(names, wanted):
        moves = ", ".join(f"{name} goes into {place}" for name, place in crossed)
        order = ", ".join(map(backticked_if_needed, wanted))
        binder.context.notify(f"INSERT pairs columns by position, not by name: {moves}. Select in this order: {order}.")


def _refuse_nested_misfits(table: Table, columns: Sequence[ColumnDefinition], values: Sequence[Expr]) -> None:
    """Hive converts only primitives: an array, a map or a struct must have the column's very type."""
    for position, (column, value) in enumerate(zip(columns, values, strict=True)):
        if not column.type.is_primitive and str(value.type).lower() != str(column.type).lower():
            hint = (
                "For a NULL of that type write if(false, x, NULL), where x has it."
                if value.type == VOID
                else "Cast each part as you build it, and name a struct's fields with named_struct."
            )
            raise _unconvertible(table, position, value, column, hint)


def _unconvertible(table: Table, position: int, value: Expr, column: ColumnDefinition, hint: str) -> HiveError:
    return _mismatch(table, f"Cannot convert column {position} from {value.type} to {column.type}.", hint)


def column_mismatch(table: Table, wanted: Sequence[ColumnDefinition], count: int) -> HiveError:
    reason = f"Table has {len(wanted)} columns, but query has {count} columns."
    return _mismatch(table, reason, f"In this order it takes {', '.join(column.name for column in wanted)}.")


def _mismatch(table: Table, reason: str, hint: str) -> HiveError:
    message = f"Cannot insert into target table because column number/types are different '{table.name}': {reason}"
    return HiveError(message, code=10044, hint=hint)


def default_of(column: ColumnDefinition, binder: Binder) -> Expr:
    if column.default is None:
        return Literal.of(column.type, None)
    return Clause(binder, Scope()).bind(parse_expression(column.default))


def listed_columns(
    names: Sequence[str], columns: Sequence[ColumnDefinition], table: Table
) -> tuple[ColumnDefinition, ...]:
    """The columns of `INSERT INTO t (a, b)`."""
    known = {column.name: column for column in columns}
    if len(set(names)) < len(names):
        raise HiveError(f"Duplicate column name detected in {table.qualified_name} table schema specification")
    for name in names:
        if name not in known:
            place = f"regular columns of {table.qualified_name} nor dynamic partition columns"
            message = f"'{name}' in insert schema specification is not found among {place}"
            raise HiveError(message, hint=did_you_mean(name, known))
    return tuple(known[name] for name in names)


def _target(into: IntoTable, binder: Binder) -> TableTarget:
    table, settings = (binder.warehouse.metastore.table(into.table, binder.context.database), binder.context.settings)
    require_not_a_view(table)
    if table.kind is TableKind.EXTERNAL and not settings.flag("hive.insert.into.external.tables"):
        raise HiveError(f"Inserting into a external table is not allowed {table.name}", code=10071)
    static = _static_partition(into, table, binder)
    return TableTarget(table=table, static_partition=static, overwrite=into.overwrite, if_not_exists=into.if_not_exists)


def _static_partition(into: IntoTable, table: Table, binder: Binder) -> dict[str, str]:
    """The values that PARTITION gives, once it is known to fit the table and the settings."""
    names, spec, settings = (
        [column.name for column in table.partition_columns],
        into.partition,
        binder.context.settings,
    )
    blanks = ", ".join(f"{name} = ..." for name in names)
    example = f"Write PARTITION ({blanks}), or leave a value out to take it from the query."
    if names and not spec:
        raise HiveError("Need to specify partition columns because the destination table is partitioned", hint=example)
    require_values_first(table, spec)
    dynamic = [name for name in names if spec[name] is None]
    if not dynamic:
        return {name: spec[name] or "" for name in names}
    feeds = f"The end of the SELECT list feeds {', '.join(dynamic)}, by position and not by name."
    require_dynamic_partitions(settings)
    if len(dynamic) == len(names) and (settings.get("hive.exec.dynamic.partition.mode") or "").lower() == "strict":
        message = "Dynamic partition strict mode requires at least one static partition column"
        raise HiveError(message, code=10096, hint=f"Run SET hive.exec.dynamic.partition.mode=nonstrict; {feeds}")
    if [name for name in spec if name in dynamic] != dynamic:
        binder.context.notify(f"The order in PARTITION (...) does not count. {feeds}")
    if into.if_not_exists:
        raise HiveError("Dynamic partitions do not support IF NOT EXISTS", code=10127)
    return {name: spec[name] or "" for name in names[: -len(dynamic)]}


def _refuse_repeats(targets: Sequence[TableTarget | DirectoryTarget | None]) -> None:
    """Two branches of a multi-insert must not name the same place. Where dynamic partitions go is not known yet."""
    places: list[tuple[str, ...]] = []
    for target in targets:
        if isinstance(target, DirectoryTarget):
            places.append((location_of(target.path, local=target.local),))
        elif target and not target.is_dynamic:
            places.append((target.table.qualified_name, *target.static_partition.values()))
    for position, place in enumerate(places):
        if place in places[:position]:
            raise HiveError(f"The same output cannot be present multiple times: {'/'.join(place)}", code=10087)
