"""Binding one SELECT, clause by clause in the order in which they take effect."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.compute.expressions.nodes import Expr, Field, Literal
from hive_kernel.compute.functions.registry import TableFunction
from hive_kernel.core import sandbox
from hive_kernel.core.datatypes import STRING
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import (
    COST_BASED_ANALYSIS,
    DISTINCT_AFTER_GROUPING,
    DISTRIBUTED_ORDER_IS_DROPPED,
    OPTIMIZER_READS_LATERAL_VIEWS,
    STARRED_NAMES_ARE_AMBIGUOUS,
    SUBQUERY_ORDER_IS_DROPPED,
)
from hive_kernel.planner.logical.binding.binder import Binder, bind_query
from hive_kernel.planner.logical.binding.expressions import Clause
from hive_kernel.planner.logical.binding.grouping import Grouping
from hive_kernel.planner.logical.binding.mistakes import UnknownColumnError
from hive_kernel.planner.logical.binding.restrictions import check_order_by, check_select, is_aggregate, names_a_table
from hive_kernel.planner.logical.binding.scope import Entry, Relation, Scope, constants_of
from hive_kernel.planner.logical.binding.select_list import Selected, bind_select_list
from hive_kernel.planner.logical.binding.sources import bind_generate, bind_source
from hive_kernel.planner.logical.binding.subqueries import Subqueries
from hive_kernel.planner.logical.binding.windows import Windows
from hive_kernel.planner.logical.hive_settings import StrictCheck, shuffle_hash
from hive_kernel.planner.logical.nodes import (
    DELIMITED_JSON,
    Aggregate,
    Filter,
    Limit,
    Plan,
    Project,
    Scan,
    Sort,
    SortKey,
    Transform,
    field_for,
    in_creation_order,
    references_of,
)
from hive_kernel.sql import tree
from hive_kernel.sql.storage import StorageClause
from hive_kernel.storage.formats.storage import Storage

MAX_SELECTS = 5000

_POSITION_ERRORS = {"Group": 10220, "Order": 10221}


@bind_query.register
def bind_select(select: tree.Select, binder: Binder) -> Relation:
    if next(binder.selects) >= MAX_SELECTS:
        message = f"the statement has more than {MAX_SELECTS:,} SELECTs, counting its views' and WITH queries'"
        raise HiveError(message, hint="Store a part of it in a table first, with CREATE TEMPORARY TABLE ... AS.")
    plan, scope = bind_source(select.source, _for_sources(select, binder), select.hints)
    subqueries = Subqueries(binder.context)
    rows = Clause(binder, scope, subqueries, constants=constants_of(plan))
    if select.where is not None:
        plan = subqueries.filtered(plan, _bind_before_select(rows, select.where, select, condition=True))
    if binder.enclosing:
        binder = binder.outside_where()
        rows = replace(rows, binder=binder)
    first = select.items[0].expression
    if isinstance(first, tree.Call) and isinstance(binder.functions.find(first.name), TableFunction):
        return _table_function(select, first, plan, rows)
    _refuse_misuse(select, binder)

    # A constant is a column like any other to GROUP BY and OVER.
    grouping = _grouping(select, replace(rows, constants={}) if rows.constants else rows)
    windows = Windows(select.windows)
    clause = Clause(binder, scope, subqueries, grouping, windows)
    if rows.constants and grouping is None and not _has_windows(select):
        clause.constants = rows.constants
    if select.having is not None and _has_windows(select):
        clause.aliases = _grouped_aliases(select, clause)
    reads_a_table = isinstance(plan.input if isinstance(plan, Filter) else plan, Scan) and grouping is None
    if reads_a_table and binder.context.settings.has(COST_BASED_ANALYSIS):
        reads_a_table = not _has_windows(select)
    selected = bind_select_list(select, clause, reads_a_table=reads_a_table and not select.distinct)
    having = _bind_after_select(select.having, replace(clause, windows=None), selected) if select.having else None
    qualify = _bind_after_select(select.qualify, clause, selected) if select.qualify else None
    order_by = [] if select.transform else _order_by(select, clause, selected)

    if grouping is not None:
        plan = grouping.applied_to(subqueries.joined_to(plan, grouping.expressions()))
    if having is not None:
        plan = _filter_after_select(plan, having, selected, subqueries)
    plan = windows.applied_to(plan, clause)
    if qualify is not None:
        plan = _filter_after_select(plan, qualify, selected, subqueries)
    plan = subqueries.joined_to(plan, [*(item.expression for item in selected), *(key.expression for key in order_by)])
    if select.transform is not None:
        return bind_ordering(_transform(plan, selected, select.transform, binder), select.ordering, binder)
    relation, order_by = _projected(plan, selected, order_by, select, binder)
    return bind_ordering(relation, select.ordering, binder, order_by)


def _for_sources(select: tree.Select, binder: Binder) -> Binder:
    is_star = len(select.items) == 1 and isinstance(select.items[0].expression, tree.Star)
    return binder if is_star == binder.is_under_star else replace(binder, is_under_star=is_star)


def _has_windows(select: tree.Select) -> bool:
    return any(isinstance(node, tree.Call) and node.over for item in select.items for node in item.expression.walk())


def _grouped_aliases(select: tree.Select, clause: Clause) -> dict[str, Expr]:
    """The aliases of bare keys and aggregates. Hive declares them for HAVING, after which a window sees them too."""
    aliases = {}
    for node, names in select.items:
        is_bare = is_aggregate(node, clause.binder) or clause.entry_of(node)
        if names and is_bare and not _is_usable_column(names[0], clause):
            aliases[names[0]] = clause.bind(node)
    return aliases


def _is_usable_column(name: str, clause: Clause) -> bool:
    columns = (entry.field for entry in clause.scope.entries if entry.name == name)
    return any(clause.grouping is None or clause.grouping.is_key(column) for column in columns)


def _filter_after_select(plan: Plan, condition: Expr, selected: Sequence[Selected], subqueries: Subqueries) -> Plan:
    """HAVING or QUALIFY. A subquery that is selected too needs its value, which no semi join gives."""
    shared = condition.references & references_of(item.expression for item in selected)
    return subqueries.filtered(subqueries.joined_to(plan, shared), condition)


def _refuse_misuse(select: tree.Select, binder: Binder) -> None:
    if select.distinct and select.group_by and not binder.context.settings.has(DISTINCT_AFTER_GROUPING):
        hint = f"Keep one of the two. {DISTINCT_AFTER_GROUPING.explanation}"
        raise HiveError("SELECT DISTINCT and GROUP BY can not be in the same query", hint=hint)
    check_select(select, binder)


def _bind_before_select(clause: Clause, node: tree.Expression, select: tree.Select, *, condition: bool = False) -> Expr:
    """An expression of WHERE or GROUP BY, where the SELECT list's aliases are not known yet."""
    try:
        return clause.condition(node) if condition else clause.bind(node)
    except UnknownColumnError as error:
        if error.code == 10004 and any(error.name in item.aliases for item in select.items):
            error.guesses = {}
            error.hint = f"{error.name} is made by SELECT, which runs later. Repeat its expression, or use a subquery."
        raise


def _grouping(select: tree.Select, rows: Clause) -> Grouping | None:
    context, group_by = rows.binder.context, select.group_by
    if group_by is None:
        may_aggregate = not select.distinct or context.settings.has(DISTINCT_AFTER_GROUPING)
        if may_aggregate and _has_aggregates(select, rows.binder):
            return Grouping(rows.scope, [], None, context)
        if select.having is not None and select.distinct and context.settings.has(COST_BASED_ANALYSIS):
            return Grouping(rows.scope, rows.arguments(item.expression for item in select.items), None, context)
        if select.having is not None:
            raise HiveError("HAVING specified without GROUP BY", span=select.having.span, hint="Use WHERE.")
        return None

    def key(node: tree.Expression) -> Expr:
        if (position := _select_position(node, "Group", len(select.items), context.settings)) is None:
            return _bind_before_select(rows, node, select)
        if any(isinstance(item.expression, tree.Star) for item in select.items):
            raise HiveError("Position in GROUP BY is not supported when using SELECT *", code=10219, span=node.span)
        return rows.bind(select.items[position].expression)

    keys, sets = list(map(key, group_by.keys)), None
    if group_by.sets is not None:
        sets = [list(map(key, members)) for members in group_by.sets]
        if not any(sets):
            raise HiveError("Empty grouping sets not allowed", code=10211)
        keys = keys or [member for members in sets for member in members]
    return Grouping(rows.scope, keys, sets, context)


def _has_aggregates(select: tree.Select, binder: Binder) -> bool:
    roots = [*(item.expression for item in select.items), *filter(None, [select.having, select.qualify])]
    if binder.context.settings.has(COST_BASED_ANALYSIS):
        roots += (key.expression for key in select.ordering.order_by)
    return any(is_aggregate(node, binder) for root in roots for node in root.walk())


def _bind_after_select(node: tree.Expression, clause: Clause, selected: Sequence[Selected]) -> Expr:
    """HAVING and QUALIFY know the SELECT list's aliases, except those that hide a column they could mean."""
    usable = (item for item in selected if item.table is None and not _is_usable_column(item.name, clause))
    return replace(clause, aliases={item.name: item.expression for item in usable}).condition(node)


def _order_by(select: tree.Select, clause: Clause, selected: Sequence[Selected]) -> list[SortKey]:
    """ORDER BY names the SELECT list's columns first, and then anything that the list itself could."""
    if not select.ordering.order_by:
        return []
    meanings: dict[str, list[Selected]] = {}
    for item in selected:
        meanings.setdefault(item.name, []).append(item)
    aliases = {
        name: items[0].expression for name, items in meanings.items() if len({i.table for i in items} - {None}) < 2
    }
    clause, settings, keys = replace(clause, aliases=aliases), clause.binder.context.settings, []
    for written in select.ordering.order_by:
        node = written.expression
        position = _select_position(node, "Order", len(selected), settings)
        has_star = any(isinstance(item.expression, tree.Star) for item in select.items)
        if position is not None and has_star and not settings.has(COST_BASED_ANALYSIS):
            raise HiveError("Position in ORDER BY is not supported when using SELECT *", code=10219, span=node.span)
        try:
            expression = clause.bind(node) if position is None else selected[position].expression
        except HiveError as error:  # To Hive's ORDER BY, a column that is not grouped is simply unknown.
            knows_tables = isinstance(node, tree.Dot) and settings.has(COST_BASED_ANALYSIS)
            if error.code == 10025:
                error.code = 10002 if knows_tables else 10004
            elif error.code == 10002 and knows_tables and not names_a_table(select):
                error.code = 10004
            raise
        keys.append(clause.binder.sort_key(expression, written))
    check_order_by(select, meanings, clause.binder)
    return keys


def _projected(
    plan: Plan, selected: Sequence[Selected], order_by: Sequence[SortKey], select: tree.Select, binder: Binder
) -> tuple[Relation, list[SortKey]]:
    """The SELECT list's columns, with any others that ORDER BY needs; and ORDER BY in terms of those."""
    outputs: dict[Field, Expr] = {}
    for _, name, value, _ in selected:
        # A column that is selected twice is two columns to the query outside, which may group by either.
        field = field_for(value, name)
        outputs[Field(name, value.type) if field in outputs else field] = value
    fields = list(outputs)
    computed = {value: field for field, value in reversed(outputs.items()) if not isinstance(value, Literal)}
    keys = [key._replace(expression=key.expression.rewrite(computed.get)) for key in order_by]
    unselected = in_creation_order(references_of(key.expression for key in keys).difference(outputs))
    plan = Project(plan, {**outputs, **{field: field for field in unselected if field in plan.field_set}})
    if select.distinct:
        if unselected:
            message = f"Invalid table alias or column reference '{min(field.name for field in unselected)}'"
            raise HiveError(message, code=10004, hint="After SELECT DISTINCT, ORDER BY can name only selected columns.")
        plan = Aggregate(plan, {field: field for field in fields})
    listed = not any(isinstance(item.expression, tree.Star) for item in select.items)
    listed = listed or (not binder.is_under_star and binder.context.settings.has(STARRED_NAMES_ARE_AMBIGUOUS))
    entries = [
        Entry(item.table, item.name, field, is_listed=listed, is_qualified=item.is_qualified)
        for item, field in zip(selected, fields, strict=True)
    ]
    return Relation(plan, Scope(entries)), keys


def _table_function(select: tree.Select, node: tree.Call, plan: Plan, rows: Clause) -> Relation:
    """`SELECT explode(...)`, which takes little else."""
    ordering, hint = select.ordering, f"Write FROM t LATERAL VIEW {node.name}(...) v AS item."
    if len(select.items) > 1 or select.distinct or select.having or select.qualify:
        raise HiveError(
            "Only a single expression in the SELECT clause is supported with UDTF's",
            code=10081 if select.distinct else None,
            span=node.span,
            hint=hint,
        )
    for name, code, present in [
        ("GROUP", 10077, select.group_by),
        ("CLUSTER", 10079, ordering.is_clustered),
        ("DISTRIBUTE", 10080, ordering.distribute_by),
        ("SORT", 10078, ordering.sort_by),
    ]:
        if present:
            message = f"{name} BY is not supported with a UDTF in the SELECT clause"
            raise HiveError(message, code=code, span=node.span, hint=hint)
    grouping = _grouping(select, rows)  # as in explode(ngrams(...))
    generate = bind_generate(plan, node, select.items[0].aliases, replace(rows, grouping=grouping))
    assert rows.subqueries is not None
    if grouping is not None:
        plan = grouping.applied_to(rows.subqueries.joined_to(plan, grouping.expressions()))
    generate = replace(generate, input=rows.subqueries.joined_to(plan, generate.expressions()))
    scope = Scope(Entry(None, field.name, field) for field in generate.outputs)
    return bind_ordering(Relation(replace(generate, lateral=False), scope), ordering, rows.binder)


def _transform(plan: Plan, selected: Sequence[Selected], transform: tree.Transform, binder: Binder) -> Relation:
    sandbox.forbid("running a program with TRANSFORM")  # While binding, so that no view can hold one for the owner.
    outputs = tuple(Field(*column) for column in transform.columns or [("key", STRING), ("value", STRING)])
    if len({field.name for field in outputs}) < len(outputs):
        raise HiveError("Column alias already exists in the AS clause of TRANSFORM", code=10074)
    sent = _script_format(transform.input_format, binder, last_takes_rest=False)
    if not (transform.input_format.delimited or transform.input_format.serde):
        sent = replace(sent, serde=DELIMITED_JSON)
    received = _script_format(transform.output_format, binder, last_takes_rest=not transform.columns)
    piped = Transform(plan, tuple(item.expression for item in selected), transform.command, outputs, sent, received)
    return Relation(piped, Scope(Entry(None, field.name, field) for field in outputs))


def _script_format(clause: StorageClause, binder: Binder, *, last_takes_rest: bool) -> Storage:
    """A script reads and writes lines with tabs between the values, unless ROW FORMAT says otherwise."""
    if clause.delimited or clause.serde:
        return binder.storage_of(replace(clause, stored_as="TEXTFILE"))
    rest = {"serialization.last.column.takes.rest": "true"} if last_takes_rest else {}
    return Storage(serde_properties={"field.delim": "\t", **rest})


# ORDER, SORT, DISTRIBUTE and CLUSTER BY, LIMIT, and columns named by their position.


def _select_position(node: tree.Expression, clause: str, count: int, settings: Settings) -> int | None:
    """The index in the SELECT list that a number in GROUP BY or ORDER BY stands for, where it does."""
    if not (isinstance(node, tree.Literal) and node.kind == "number" and node.text.isdigit()):
        return None
    names = f"hive.{clause.lower()}by.position.alias", "hive.groupby.orderby.position.alias"
    if not any(map(settings.flag, names)):
        return None
    if not 1 <= int(node.text[:10]) <= count:
        message = f"Invalid position alias in {clause} By: {node.text} does not exist"
        hint = f"The SELECT list is indexed from 1 to {count}."
        raise HiveError(message, code=_POSITION_ERRORS[clause], span=node.span, hint=hint)
    return int(node.text) - 1


def bind_ordering(
    relation: Relation, ordering: tree.Ordering, binder: Binder, order_by: Sequence[SortKey] = ()
) -> Relation:
    """Apply the BY clauses and LIMIT. Their keys name the query's own columns, unless `order_by` is given."""
    plan, scope = relation
    clause, settings = Clause(binder, scope), binder.context.settings

    def sort_key(item: tree.OrderItem, by_position: bool) -> SortKey:
        position = _select_position(item[0], "Order", len(scope.entries), settings) if by_position else None
        return clause.binder.sort_key(clause.bind(item[0]) if position is None else scope.entries[position].field, item)

    is_dropped = binder.is_nested and _is_dropped_in_a_subquery(ordering, settings)
    if ordering.distribute_by or ordering.sort_by:
        if ordering.distribute_by:
            binder.optimizer.exclude("DISTRIBUTE BY or CLUSTER BY")
        elif ordering.limit is not None:
            binder.optimizer.exclude("SORT BY with a LIMIT")
        elif not settings.has(OPTIMIZER_READS_LATERAL_VIEWS):
            binder.optimizer.exclude("SORT BY", OPTIMIZER_READS_LATERAL_VIEWS.explanation)
        sort_by = tuple(sort_key(item, by_position=False) for item in ordering.sort_by)
        distribute_by = tuple(map(clause.bind, ordering.distribute_by))
        plan = Sort(plan, distribute_by, sort_by, bucketing_version=shuffle_hash(settings), is_dropped=is_dropped)
    if ordering.order_by:
        if ordering.limit is None and not is_dropped:
            StrictCheck.ORDER.refuse_if_on(settings)
        keys = order_by or [sort_key(item, by_position=True) for item in ordering.order_by]
        plan = Sort(plan, (), tuple(keys), reducers=1, is_total=True, is_dropped=is_dropped)
    if ordering.limit is not None:
        plan = Limit(plan, ordering.limit, ordering.offset)
    return Relation(plan, scope)


def _is_dropped_in_a_subquery(ordering: tree.Ordering, settings: Settings) -> bool:
    if ordering.limit is not None or ordering.is_clustered or not (ordering.order_by or ordering.sort_by):
        return False
    is_kept = ordering.distribute_by and not settings.has(DISTRIBUTED_ORDER_IS_DROPPED)
    return settings.has(SUBQUERY_ORDER_IS_DROPPED) and not is_kept
