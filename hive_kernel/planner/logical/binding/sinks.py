"""Where a query's rows go: to the user, into a table, or into a directory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count

import numpy as np

from hive_kernel.compute.casts import can_cast, cast
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import scatter
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.expressions.building import conjuncts, predicate
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Call, Expr, Field, Literal
from hive_kernel.compute.functions.registry import Kernel, ScalarFunction
from hive_kernel.compute.functions.signatures import fixed
from hive_kernel.core.datatypes import BOOLEAN, STRING, VOID, DataType
from hive_kernel.core.errors import ExecutionError, HiveError, did_you_mean, pointing_at
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import (
    BUCKETS_FILLED_BY_OLD_HASH,
    COST_BASED_ANALYSIS,
    EVERY_REPEATED_NAME_IS_NUMBERED,
    PARTITION_CLAUSE_IS_OPTIONAL,
)
from hive_kernel.core.wording import counted
from hive_kernel.planner.logical.binding.binder import Binder, bind_query
from hive_kernel.planner.logical.binding.expressions import Clause, checked_cast
from hive_kernel.planner.logical.binding.mistakes import crossed_names
from hive_kernel.planner.logical.binding.scope import Entry, Relation, Scope
from hive_kernel.planner.logical.binding.sources import bind_source, with_common_tables
from hive_kernel.planner.logical.hive_settings import shuffle_hash
from hive_kernel.planner.logical.nodes import (
    Join,
    MultiInsert,
    Plan,
    Project,
    SharedInput,
    Sink,
    Sort,
    SortKey,
    Values,
    filtered,
)
from hive_kernel.sql import parse_expression, tree
from hive_kernel.sql.commands.queries import Insert, IntoDirectory, IntoTable
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.metastore.model import ColumnDefinition, Table, TableKind
from hive_kernel.storage.metastore.partitions import require_values_first, typed_values
from hive_kernel.storage.metastore.protection import require_transaction_manager
from hive_kernel.storage.warehouse.locations import location_of
from hive_kernel.storage.warehouse.staging import (
    DirectoryTarget,
    TableTarget,
    require_dynamic_partitions,
    require_not_a_view,
)

_OLD_HASH = (
    "Murmur3 picks each row's bucket here. A real Hive 3.1 may use the older hash on LOAD and on MapReduce, "
    "and then shows other rows in each file and in TABLESAMPLE."
)


def bind_result(query: tree.Query, binder: Binder) -> Sink:
    relation = bind_query(query, binder)
    return Sink(relation.plan, relation.fields, relation.names, qualified_names=relation.qualified_names)


def with_repeated_names_numbered(sink: Sink, settings: Settings) -> Sink:
    """`id, id` as `id, id_1`, where the cost-based optimizer takes the query."""
    if len(set(sink.names)) == len(sink.names) or not settings.has(COST_BASED_ANALYSIS):
        return sink
    if not settings.has(EVERY_REPEATED_NAME_IS_NUMBERED) and any(map(_is_beyond_the_optimizer, sink.walk())):
        return sink
    names: dict[str, None] = {}
    for name in sink.names:
        candidates = chain([name], (f"{name}_{number}" for number in count(1)))
        names[next(each for each in candidates if each not in names)] = None
    return replace(sink, names=tuple(names))


def _is_beyond_the_optimizer(plan: Plan) -> bool:
    if isinstance(plan, Project):
        selected = [(field.name, value) for field, value in plan.outputs.items()]
        return len(set(selected)) < len(selected)
    return isinstance(plan, Join) and any(part.is_call("<=>") for part in conjuncts(plan.residual))


def bind_insert(insert: Insert, binder: Binder) -> Sink | MultiInsert:
    binder = with_common_tables(binder, insert.common_tables)
    if insert.source is None:
        return _bind_branch(*insert.branches[0], binder)
    source = bind_source(insert.source, binder)
    binder = replace(binder, shared_source=Relation(SharedInput(source.plan.fields), source.scope))
    sinks = tuple(_bind_branch(destination, query, binder) for destination, query in insert.branches)
    _check_distinct_targets([sink.target for sink in sinks])
    return MultiInsert(source.plan, sinks)


def bind_stored(plan: Plan, values: Sequence[Expr], target: TableTarget, binder: Binder) -> Sink:
    """Rows on their way into a table: cast to its types, and partitioned into its buckets."""
    table, outputs = target.table, {}
    columns = table.columns + table.partition_columns[len(target.static_partition) :]
    for position, (column, value) in enumerate(zip(columns, values, strict=True)):
        if not can_cast(value.type, column.type):
            hint = f"Columns pair up by position, and this one goes into {column.name}."
            raise _unconvertible(table, position, value, column, hint)
        if position < len(table.columns):  # A dynamic partition is named by the value as it comes.
            value = checked_cast(value, column.type, binder)
        outputs[Field(column.name, value.type)] = value
    plan, keys = checked_and_bucketed(Project(plan, outputs), target, binder), tuple(outputs)[len(table.columns) :]
    if keys and not table.bucketing and binder.context.settings.flag("hive.optimize.sort.dynamic.partition"):
        plan = Sort(plan, keys, tuple(map(SortKey, keys)), bucketing_version=shuffle_hash(binder.context.settings))
    return Sink(plan, tuple(outputs), tuple(column.name for column in columns), target)


def checked_and_bucketed(rows: Plan, target: TableTarget, binder: Binder) -> Plan:
    """For rows whose fields are named as the table's columns."""
    table, plan = target.table, _with_constraints(rows, target, binder)
    if not (bucketing := table.bucketing):
        return plan
    named = {field.name: field for field in rows.fields}
    sort_by = tuple(SortKey(named[key.name], key.descending) for key in bucketing.sorted_by)
    keys = tuple(named[name] for name in bucketing.columns)
    hash_matters = bucketing.count > 1 and table.bucketing_version == 2
    if hash_matters and binder.context.settings.has(BUCKETS_FILLED_BY_OLD_HASH):
        binder.context.notify(_OLD_HASH)
    return Sort(plan, keys, sort_by, bucketing.count, table.bucketing_version, buckets=True)


def _bind_branch(destination: IntoTable | IntoDirectory, query: tree.Query, binder: Binder) -> Sink:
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
        relation = _bind_values(query, given, binder) if isinstance(query, tree.Values) else bind_query(query, binder)
        if len(relation.fields) != len(given):
            error = column_mismatch(table, given, len(relation.fields))
            error.code = None if destination.columns else error.code
            raise error
        fields = {column.name: field for column, field in zip(given, relation.fields, strict=True)}
        values = [fields.get(column.name) or default_of(column, binder) for column in wanted]
        if not isinstance(query, tree.Values):
            _check_nested_types(table, wanted, values)
            _check_order(relation.names, [column.name for column in given], binder)
        return bind_stored(relation.plan, values, target, binder)


def _check_order(names: Sequence[str], wanted: Sequence[str], binder: Binder) -> None:
    if crossed := crossed_names(names, wanted):
        moves = ", ".join(f"{name} goes into {place}" for name, place in crossed)
        order = ", ".join(map(backticked_if_needed, wanted))
        binder.context.notify(f"INSERT pairs columns by position, not by name: {moves}. Select in this order: {order}.")


def _check_nested_types(table: Table, columns: Sequence[ColumnDefinition], values: Sequence[Expr]) -> None:
    """Hive converts only primitives: an array, a map or a struct must have exactly the column's type."""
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
            raise HiveError(message, hint=did_you_mean(name, known, backticked_if_needed))
    return tuple(known[name] for name in names)


def _target(into: IntoTable, binder: Binder) -> TableTarget:
    table, settings = (binder.warehouse.metastore.table(into.table, binder.context.database), binder.context.settings)
    require_not_a_view(table)
    require_transaction_manager(table, settings)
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
    blanks = ", ".join(f"{backticked_if_needed(name)} = ..." for name in names)
    example = f"Write PARTITION ({blanks}), or leave a value out to take it from the query."
    if names and not spec:
        if not settings.has(PARTITION_CLAUSE_IS_OPTIONAL):
            raise HiveError(
                "Need to specify partition columns because the destination table is partitioned", hint=example
            )
        require_dynamic_partitions(settings)  # Strict mode looks only at a PARTITION clause.
        return {}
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


def _check_distinct_targets(targets: Sequence[TableTarget | DirectoryTarget | None]) -> None:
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


# VALUES. Hive writes them to a text file and casts them from there, so `1.50` keeps its zero.


def _bind_values(values: tree.Values, columns: Sequence[ColumnDefinition], binder: Binder) -> Relation:
    width = len(values.rows[0])
    for number, row in enumerate(values.rows, 1):
        if len(row) > width:
            raise HiveError(f"Row {number} has {len(row)} values, but the first has {width}", span=row[width].span)
        if len(row) < width:
            if binder.context.settings.has(COST_BASED_ANALYSIS):
                message = (
                    f"Argument type mismatch: row {number} has {counted(len(row), 'value')}, but the first has {width}"
                )
                raise HiveError(message, span=row[0].span, hint="Write NULL for each value that is missing.")
            binder.context.notify("Some rows of VALUES are shorter than the first; Hive fills them up with NULL.")
    # A width that does not fit the table is the caller's to refuse.
    targets = [*columns, *[ColumnDefinition("extra", STRING)] * width][:width]
    fields = {}
    for position, target in enumerate(targets):
        cells = [row[position] if position < len(row) else None for row in values.rows]
        fields[Field(target.name, target.type)] = _values_column(cells, target, binder)
    return Relation(Values(fields, len(values.rows)), Scope(Entry(None, field.name, field) for field in fields))


def is_default(node: tree.Expression | None) -> bool:
    """Whether this is the word DEFAULT, which is not reserved and so parses as a name."""
    return isinstance(node, tree.Name) and node.name == "default" and not node.quoted


def _values_column(cells: Sequence[tree.Expression | None], target: ColumnDefinition, binder: Binder) -> Column:
    texts: dict[int, str] = {}
    parts: list[tuple[Indices, Column]] = []
    for row, cell in enumerate(cells):
        if is_default(cell):
            cell = parse_expression(target.default) if target.default else None
        if cell is None or (isinstance(cell, tree.Literal) and cell.kind == "null"):
            continue
        if (text := _text_of(cell, target.type)) is not None:
            texts[row] = text
            continue
        if isinstance(cell, tree.Name):
            hint = f"A string goes in quotes: '{cell.name}'."
            code = 10004 if binder.context.settings.has(COST_BASED_ANALYSIS) else 10293
            raise HiveError("A column is not supported in insert/values", code=code, span=cell.span, hint=hint)
        with pointing_at(cell.span):
            value = checked_cast(Clause(binder, Scope()).bind(cell), target.type, binder)
        parts.append((np.array([row]), Evaluator({}, 1, binder.context)(value)))
    if texts:
        written = cast(Column.of_texts(list(texts.values())), target.type, binder.context)
        if len(texts) == len(cells):
            return written
        parts.append((np.array(list(texts)), written))
    return scatter(target.type, len(cells), parts)


def _text_of(cell: tree.Expression, target: DataType) -> str | None:
    """A plain literal as Hive writes it down, or None for anything that has to be computed."""
    if not can_cast(STRING, target):
        return None
    if isinstance(cell, tree.Call) and cell.name == "negative":
        operand = cell.arguments[0]
        digits = _text_of(operand, target) if isinstance(operand, tree.Literal) and operand.kind == "number" else None
        return digits and f"-{digits}"
    if not isinstance(cell, tree.Literal):
        return None
    if cell.kind == "boolean" and target != BOOLEAN:
        return "TRUE" if cell.text == "true" else ""
    is_plain_number = cell.kind == "number" and not cell.text[-1].isalpha() and target != BOOLEAN
    return cell.text if is_plain_number or cell.kind == "string" else None


# Hive 3's NOT NULL and CHECK constraints, which fail a write that breaks them.


def _with_constraints(rows: Plan, target: TableTarget, binder: Binder) -> Plan:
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
    return filtered(rows, [_constraint_call(rule, test) for rule, test in _constraint_tests(table, clause)])


def _constraint_tests(table: Table, clause: Clause) -> Iterator[tuple[str, Expr]]:
    for constraint in (constraint for constraint in table.constraints if constraint.enabled):
        if constraint.kind == "CHECK" and constraint.condition:
            yield f"CHECK ({constraint.condition})", clause.condition(parse_expression(constraint.condition))
        elif constraint.kind == "NOT NULL" and (entry := clause.scope.find(None, constraint.columns[0])):
            yield f"{entry.name} NOT NULL", predicate("isnotnull", entry.field)


def _constraint_call(rule: str, test: Expr) -> Expr:
    typing, kernel = fixed([BOOLEAN], BOOLEAN, 1, variadic=False), Kernel(partial(_enforce, rule))
    # Not deterministic, so that no rewrite moves it to rows that are never written.
    function = ScalarFunction(name="enforce_constraint", typing=typing, kernel=kernel, deterministic=False)
    return Call(function, [test], BOOLEAN)


def _enforce(rule: str, test: Column) -> Column:
    if broken := test.array.false_count:
        hint = f"{rule} is broken by {counted(broken, 'row')}. Nothing was written."
        raise ExecutionError("Either CHECK or NOT NULL constraint violated!", hint=hint)
    return Column.constant(BOOLEAN, True, len(test))
