"""UPDATE, DELETE and MERGE, as queries for the rows that change and for the rows to add."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum

from hive_kernel.compute.expressions.building import call, conjuncts, predicate, typed_arguments
from hive_kernel.compute.expressions.nodes import Expr, Field, Literal
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.registry import WindowFunction
from hive_kernel.core.datatypes import BOOLEAN, INT, STRING
from hive_kernel.core.errors import HiveError, did_you_mean, pointing_at
from hive_kernel.planner.logical.binding.binder import Binder
from hive_kernel.planner.logical.binding.expressions import Clause, checked_cast
from hive_kernel.planner.logical.binding.sinks import (
    checked_and_bucketed,
    column_mismatch,
    default_of,
    is_default,
    listed_columns,
)
from hive_kernel.planner.logical.binding.sources import bind_source
from hive_kernel.planner.logical.binding.subqueries import Subqueries
from hive_kernel.planner.logical.binding.windows import WHOLE_PARTITION
from hive_kernel.planner.logical.nodes import (
    FILE_NAME,
    Join,
    MultiInsert,
    Plan,
    Project,
    SharedInput,
    Sink,
    Sort,
    SortKey,
    Union,
    Window,
    WindowCall,
    as_project,
    extended,
    filtered,
)
from hive_kernel.sql.commands.queries import Assignment, RowChange, WhenNotMatched
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.metastore.model import ROW_ID, ROW_ID_TYPE, Table
from hive_kernel.storage.metastore.protection import has_transaction_manager, require_transaction_manager
from hive_kernel.storage.warehouse.staging import TableTarget

# Only its file says which partition a row is in: for an INT column, both `month=07` and `month=7` hold 7.
TRAILING = (FILE_NAME, ROW_ID, "outcome")
_SECOND_MATCH = (
    "Cardinality Violation in Merge statement: a row of the table matches more than one row of the source",
    "Keep one source row for each key, for instance with row_number().",
)


class Outcome(IntEnum):
    KEPT = 0
    UPDATED = 1
    DELETED = 2
    INSERTED = 3


def changed_table(change: RowChange, binder: Binder) -> Table:
    with pointing_at(change.target.table.span):
        table = binder.warehouse.metastore.table(change.target.table, binder.context.database)
        if table.view_text is not None:
            raise HiveError(f"Cannot update or delete the rows of a view: {table.qualified_name}", code=10402)
        require_transaction_manager(table, binder.context.settings)
        if table.is_insert_only:
            message = f"Attempt to do update or delete on table {table.qualified_name} that is insert-only"
            raise HiveError(
                message, code=10414, hint="Create it without 'transactional_properties', or use INSERT OVERWRITE."
            )
        if not table.is_transactional:
            message = f"Attempt to do update or delete on table {table.qualified_name} that is not transactional"
            hint = "Create it STORED AS ORC TBLPROPERTIES ('transactional'='true'), or use INSERT OVERWRITE."
            has_manager = has_transaction_manager(binder.context.settings)  # Hive looks at that first.
            raise HiveError(message, code=10297 if has_manager else 10294, hint=hint)
    return table


def bind_changes(
    change: RowChange, table: Table, writes: Sequence[tuple[Outcome, bool]], binder: Binder
) -> MultiInsert:
    """As in Hive, a multi-insert. Its first sink has each changed row's outcome, and then what tells its partition.

    The others are for the `writes`, each of which is for the rows of one outcome, and says whether it deletes them.
    They have the rows' ids or else their values, and then what tells their partition: a new row's keys, or an old
    one's file.
    """
    source = _changed_rows(change, table, binder, sorts_by_id=change.source is not None)
    *columns, file, row_id, outcome = source.fields
    stored, keys = columns[: len(table.columns)], columns[len(table.columns) :]
    files, has_one_outcome = [file] if keys else [], len({kind for kind, _ in writes}) == 1
    sinks = [_sink(SharedInput(source.fields), [outcome, *files, *keys])]
    for kind, deletes in writes:
        is_own = [] if has_one_outcome else [predicate("=", outcome, Literal.of(INT, int(kind)))]
        rows = filtered(SharedInput(source.fields), is_own)
        if deletes:  # Hive merges files as it reads them, so they are in order of id.
            sinks.append(_sink(Sort(rows, (), (SortKey(row_id),), reducers=1), [row_id, *files]))
        else:
            rows = Project(rows, {field: field for field in (*columns, file)})
            rows = checked_and_bucketed(rows, TableTarget(table=table), binder)
            sinks.append(_sink(rows, [*stored, *(keys if kind is Outcome.INSERTED else files)]))
    return MultiInsert(source, tuple(sinks))


def bind_rewrite(change: RowChange, binder: Binder) -> Sink:
    """The changed rows and their write, as EXPLAIN shows them."""
    table = changed_table(change, binder)
    rows = _changed_rows(change, table, binder, sorts_by_id=True)
    return replace(_sink(rows, rows.fields), target=TableTarget(table=table))


def _changed_rows(change: RowChange, table: Table, binder: Binder, *, sorts_by_id: bool) -> Plan:
    """Each has its new values and its partition's, then the columns `TRAILING`.

    Hive always sorts the old ones by id. A scan gives each file's rows in that order, so only MERGE's join needs it.
    """
    parts: list[Plan] = []
    if change.matched:
        rows = _existing_rows(change, table, binder)
        parts.append(Sort(rows, (), (SortKey(rows.fields[-2]),), reducers=1) if sorts_by_id else rows)
    if change.not_matched:
        parts.append(_added_rows(change, change.not_matched, table, binder))
    if len(parts) == 1:
        return parts[0]
    return Union(tuple(map(as_project, parts)), tuple(Field(field.name, field.type) for field in parts[0].fields))


def _existing_rows(change: RowChange, table: Table, binder: Binder) -> Project:
    """The rows that are updated or deleted."""
    plan, scope = bind_source(change.target, binder)
    old = {field.name: field for field in plan.fields}
    source, matched, true = (bind_source(change.source, binder), Field("matched", BOOLEAN), Literal.of(BOOLEAN, True))
    clause = Clause(binder, scope.beside(source.scope), subqueries := Subqueries(binder.context))
    on = replace(clause, subqueries=None).condition(change.on) if change.on else true
    tests = [clause.condition(when) if when else true for when, _ in change.matched]
    outcomes = [Literal.of(INT, int(outcome_of(assignments))) for _, assignments in change.matched]
    outcome = Field("outcome", INT)
    if change.source:
        partition_fields = {old[column.name] for column in table.partition_columns}
        parts = conjuncts(on)
        plan = filtered(plan, [part for part in parts if part.references <= partition_fields and part.is_deterministic])
        is_checked = binder.context.settings.flag("hive.merge.cardinality.check")
        marked, kind = extended(source.plan, {matched: true}), JoinKind.SINGLE if is_checked else JoinKind.LEFT
        plan = filtered(Join(plan, marked, kind, residual=on, second_match=_SECOND_MATCH), [matched])
        choices = [each for pair in zip(tests, outcomes, strict=True) for each in pair]
        decided = call("when", [*choices, kept := Literal.of(INT, int(Outcome.KEPT))], binder.context)
        plan = extended(subqueries.joined_to(plan, [decided]), {outcome: decided})
        plan = filtered(plan, [predicate("<>", outcome, kept)])
        if not is_checked:  # Of a row's several matches, one counts.
            plan, rank = _with_row_number(
                plan, (old[FILE_NAME], old[ROW_ID]), (SortKey(outcome, descending=True),), binder
            )
            plan = filtered(plan, [predicate("=", rank, Literal.of(INT, 1))])
    else:
        plan = extended(subqueries.filtered(plan, tests[0]), {outcome: outcomes[0]})

    new: dict[str, Expr] = dict(old)
    if not (updates := [assignments for _, assignments in change.matched if assignments is not None]):
        new |= {column.name: Literal.of(column.type, None) for column in table.columns}  # So none has to be read.
    is_updated = predicate("=", outcome, Literal.of(INT, int(Outcome.UPDATED)))
    for name, value in _bind_assignments(updates[0] if updates else {}, table, clause).items():
        new[name] = call("if", [is_updated, value, old[name]], binder.context) if len(tests) > 1 else value
    return _rows(subqueries.joined_to(plan, new.values()), new, (old[FILE_NAME], old[ROW_ID], outcome), table, binder)


def outcome_of(assignments: Mapping[str, Assignment] | None) -> Outcome:
    """What a WHEN MATCHED clause does."""
    return Outcome.DELETED if assignments is None else Outcome.UPDATED


def _with_row_number(
    plan: Plan, within: tuple[Expr, ...], order: tuple[SortKey, ...], binder: Binder
) -> tuple[Plan, Field]:
    """`plan` with a row_number()."""
    function, number = built_ins()["row_number"], Field("row_number", INT)
    assert isinstance(function, WindowFunction)
    numbering = WindowCall(function, *typed_arguments(function, [], binder.context), WHOLE_PARTITION)
    return Window(plan, within, order, {number: numbering}), number


def _added_rows(change: RowChange, insert: WhenNotMatched, table: Table, binder: Binder) -> Project:
    """The rows that MERGE inserts, with the same columns as those of `_existing_rows`."""
    assert change.on is not None
    target, source = bind_source(change.target, binder), bind_source(change.source, binder)
    on = Clause(binder, target.scope.beside(source.scope)).condition(change.on)
    clause, columns = Clause(binder, source.scope), table.columns + table.partition_columns
    plan: Plan = Join(source.plan, target.plan, JoinKind.ANTI, residual=on)
    plan = filtered(plan, [clause.condition(insert.condition)] if insert.condition else [])
    given = listed_columns(insert.columns, columns, table) if insert.columns else columns
    if len(given) != len(insert.values):
        raise column_mismatch(table, given, len(insert.values))
    values = {column.name: clause.bind(value) for column, value in zip(given, insert.values, strict=True)}
    new = {column.name: values.get(column.name) or default_of(column, binder) for column in columns}
    trailing = Literal.of(STRING, None), Literal.of(ROW_ID_TYPE, None), Literal.of(INT, int(Outcome.INSERTED))
    return _rows(plan, new, trailing, table, binder)


def _bind_assignments(assignments: Mapping[str, Assignment], table: Table, clause: Clause) -> dict[str, Expr]:
    columns, values = {column.name: column for column in table.columns}, {}
    for name, (value, span) in assignments.items():
        with pointing_at(span):
            if any(column.name == name for column in table.partition_columns):
                raise HiveError("Updating values of partition columns is not supported", code=10292)
            if table.bucketing and name in table.bucketing.columns:
                raise HiveError(f"Updating values of bucketing columns is not supported. Column {name}.", code=10302)
            if name not in columns:
                message = f"Target column {name} of set clause is not found in table {table.qualified_name}"
                settable = set(columns).difference(table.bucketing.columns if table.bucketing else ())
                raise HiveError(message, code=10408, hint=did_you_mean(name, settable, backticked_if_needed))
            bound = default_of(columns[name], clause.binder) if is_default(value) else clause.bind(value)
            values[name] = checked_cast(bound, columns[name].type, clause.binder)
    return values


def _rows(plan: Plan, values: Mapping[str, Expr], trailing: Sequence[Expr], table: Table, binder: Binder) -> Project:
    outputs = {
        Field(column.name, column.type): checked_cast(values[column.name], column.type, binder)
        for column in table.columns + table.partition_columns
    }
    return Project(
        plan, outputs | {Field(name, each.type): each for name, each in zip(TRAILING, trailing, strict=True)}
    )


def _sink(rows: Plan, columns: Sequence[Field]) -> Sink:
    return Sink(rows, tuple(columns), tuple(field.name for field in columns))
