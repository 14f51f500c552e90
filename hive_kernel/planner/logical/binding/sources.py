"""Binding FROM: tables, views, subqueries, lateral views, joins and partitioned table functions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from hive_kernel.compute.casts.pandas_bridge import from_pandas
from hive_kernel.compute.expressions.building import all_of, any_of, call, keys_match, predicate, typed_arguments
from hive_kernel.compute.expressions.nodes import Expr, Field, Literal
from hive_kernel.compute.functions.registry import TableFunction
from hive_kernel.compute.functions.special_forms import MATCH_PATH, NOOP
from hive_kernel.compute.functions.windows import path_finder
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, INT, STRING, StructType
from hive_kernel.core.errors import HiveError, Span, did_you_mean, pointing_at
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import (
    CORRELATED_JOINS_AND_WINDOWS,
    COST_BASED_ANALYSIS,
    OPTIMIZER_READS_LATERAL_VIEWS,
    SIZE_SAMPLES_ARE_REFUSED,
)
from hive_kernel.planner.logical.binding.binder import Binder, CommonTable, bind_query
from hive_kernel.planner.logical.binding.expressions import Clause, JoinCondition
from hive_kernel.planner.logical.binding.scope import Entry, Relation, Scope, Visibility
from hive_kernel.planner.logical.binding.windows import WHOLE_PARTITION, keys_of
from hive_kernel.planner.logical.nodes import (
    FILE_NAME,
    Filter,
    Generate,
    Join,
    JoinHints,
    Limit,
    Plan,
    Project,
    Scan,
    Values,
    Window,
    WindowCall,
    extended,
)
from hive_kernel.sql import parse_query, tree
from hive_kernel.sql.clauses import NO_ANTI_JOIN
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.formats.base import BLOCK_OFFSET
from hive_kernel.storage.metastore.model import ROW_ID, ROW_ID_TYPE, Table, TableKind
from hive_kernel.storage.warehouse.freshness import notify_if_stale

_MATCH_PATH_SIGNATURE = "MatchPath takes a pattern, then one or more pairs of a symbol and its test, then a SELECT list"
_MATCH_PATH_EXAMPLE = "Write arg1('LATE.LATE+'), arg2('LATE'), arg3(delay > 15), arg4('day, size(tpath) AS days')."


def bind_source(source: tree.Source | None, binder: Binder, hints: Sequence[tree.Hint] = ()) -> Relation:
    match source:
        case None:
            return Relation(Values({}, 1), Scope())
        case tree.TableSource():
            return _bind_table(source, binder)
        case tree.QuerySource():
            return bind_query(source.query, replace(binder.outside_where(), is_nested=True)).aliased(source.alias)
        case tree.Join():
            return _bind_join(source, binder, hints)
        case tree.LateralView():
            plan, scope = bind_source(source.source, binder, hints)
            generate = bind_generate(plan, source.call, source.columns, Clause(binder.outside_where(), scope))
            if source.outer:
                binder.optimizer.exclude("a LATERAL VIEW OUTER")
            elif source.call.name != "inline" and not binder.context.settings.has(OPTIMIZER_READS_LATERAL_VIEWS):
                binder.optimizer.exclude("a LATERAL VIEW", OPTIMIZER_READS_LATERAL_VIEWS.explanation)
            added = [Entry(source.alias, field.name, field) for field in generate.outputs]
            return Relation(replace(generate, outer=source.outer), scope.with_lateral_view(added))
        case tree.PartitionedCall():
            binder.optimizer.exclude(source.name)
            return _bind_partitioned(source, bind_source(source.source, binder), binder)
        case tree.UniqueJoin():
            return _bind_unique_join(source, binder)
    assert isinstance(source, tree.SharedSource) and binder.shared_source is not None
    return binder.shared_source


def bind_generate(plan: Plan, node: tree.Call, aliases: Sequence[str], clause: Clause) -> Generate:
    """`plan`'s rows beside those that a table function gives for them."""
    with pointing_at(node.span):
        function = clause.function_of(node)
        if not isinstance(function, TableFunction):
            hint = f"Make its result an array, and write explode({node.name}(...))."
            raise HiveError(f"LATERAL VIEW needs a table function, which {node.name} is not", hint=hint)
        if node.distinct:
            raise HiveError(f"Distinct keyword is not supported in {node.name}, which is no aggregate")
        arguments, returns = typed_arguments(function, clause.arguments(node.arguments), clause.binder.context)
        assert isinstance(returns, StructType)
        if aliases and len(aliases) != len(returns.names):
            message = (
                "The number of aliases supplied in the AS clause does not match the number of columns output"
                f" by the UDTF expected {len(returns.names)} aliases but got {len(aliases)}"
            )
            raise HiveError(message, code=10083, hint=f"{node.name} gives {', '.join(returns.names)} here.")
        if len(set(aliases)) < len(aliases):
            raise HiveError(f"Column alias already exists: {max(aliases, key=aliases.count)}", code=10074)
    outputs = tuple(map(Field, aliases or [name.lower() for name in returns.names], returns.types))
    return Generate(plan, function, arguments, returns, outputs)


def _bind_join(source: tree.Join, binder: Binder, hints: Sequence[tree.Hint]) -> Relation:
    left, right = bind_source(source.left, binder, hints), bind_source(source.right, binder, hints)
    for side in (source.left, source.right):
        if isinstance(side, tree.LateralView):
            hint = "Put the table and its LATERAL VIEW in a subquery, and join that."
            message = "JOIN with a LATERAL VIEW is not supported"
            raise HiveError(message, code=10085, span=side.call.span, hint=hint)
    before = source.left.right if isinstance(source.left, tree.Join) else source.left
    if isinstance(before, tree.TableSource) and before.alias == "anti" and source.kind is JoinKind.INNER:
        binder.context.notify(f"ANTI is read as the alias of {before.table}, so this is an inner join. {NO_ANTI_JOIN}")
    scope = left.scope.beside(right.scope)
    settings = binder.context.settings
    pairs = [
        (_using_column(left.scope, name, settings), _using_column(right.scope, name, settings)) for name in source.using
    ]
    if pairs:
        binder.optimizer.need(HiveError(f"Invalid function '{source.using[0]}' in USING", code=10011), settings)
    conditions = [keys_match("=", first.field, second.field, binder.context) for first, second in pairs]
    if source.on is not None:
        in_on = binder if settings.has(CORRELATED_JOINS_AND_WINDOWS) else binder.outside_where()
        conditions.append(Clause(in_on, scope, join=JoinCondition(source.on, left.scope)).condition(source.on))
    for padded, kind in (right, tree.JoinKind.LEFT), (left, tree.JoinKind.RIGHT):
        for field in padded.fields if source.kind in (kind, tree.JoinKind.FULL) else ():
            binder.text_partition_columns.pop(field, None)
    hinted = JoinHints(*(_hinted_sides(hints, name, left, right) for name in ("mapjoin", "streamtable")))
    plan: Plan = Join(left.plan, right.plan, source.kind, residual=all_of(conditions), hints=hinted)
    if source.kind in (JoinKind.SEMI, JoinKind.ANTI):
        return Relation(plan, left.scope)
    if not pairs:
        return Relation(plan, scope)
    values = [_using_value(source.kind, first.field, second.field, binder) for first, second in pairs]
    merged = {Field(name, value.type): value for name, value in zip(source.using, values, strict=True)}
    sides = [
        entry._replace(visibility=Visibility.QUALIFIED) if entry.name in source.using else entry
        for entry in scope.entries
    ]
    return Relation(extended(plan, merged), Scope([*(Entry(None, field.name, field) for field in merged), *sides]))


def _hinted_sides(hints: Sequence[tree.Hint], name: str, left: Relation, right: Relation) -> tuple[bool, bool]:
    aliases = {alias for hint in hints if hint.name == name for alias in hint.aliases}
    on_left, on_right = (bool(side.scope.tables) and side.scope.tables <= aliases for side in (left, right))
    return on_left, on_right


def _using_column(scope: Scope, name: str, settings: Settings) -> Entry:
    if (entry := scope.find(None, name)) is None:
        code = 10011 if settings.has(COST_BASED_ANALYSIS) else 10002
        raise HiveError(f"Invalid column reference '{name}'", code=code, hint="USING needs it on both sides.")
    return entry


def _using_value(kind: JoinKind, left: Field, right: Field, binder: Binder) -> Expr:
    if kind is JoinKind.FULL:
        return call("coalesce", [left, right], binder.context)
    return right if kind is JoinKind.RIGHT else left


def _bind_unique_join(source: tree.UniqueJoin, binder: Binder) -> Relation:
    """Full joins, keeping the keys that every table has or that a PRESERVE table has."""
    context, scope = binder.context, Scope()
    plan: Plan | None = None
    keys: list[Expr] = []
    present = [Field("present", BOOLEAN) for _ in source.sides]
    for side, marker in zip(source.sides, present, strict=True):
        relation = bind_source(side.source, binder)
        own = [Clause(binder, relation.scope).bind(key) for key in side.keys]
        marked, scope = (extended(relation.plan, {marker: Literal.of(BOOLEAN, True)}), scope.beside(relation.scope))
        if plan is None:
            plan, keys = marked, own
            continue
        if len(own) != len(keys):
            raise HiveError("Number of keys in UNIQUEJOIN tables does not match", span=side.keys[0].span)
        pairs = list(zip(keys, own, strict=True))
        plan = Join(plan, marked, JoinKind.FULL, residual=all_of(call("=", pair, context) for pair in pairs))
        keys = [call("coalesce", pair, context) for pair in pairs]
    assert plan is not None
    found = [predicate("isnotnull", marker) for marker in present]
    preserved = [test for test, side in zip(found, source.sides, strict=True) if side.preserve]
    return Relation(Filter(plan, any_of([all_of(found), *preserved])), scope)


# What a name in FROM stands for: a WITH query, a view, a table or a notebook's DataFrame.


def with_common_tables(binder: Binder, queries: Mapping[str, tree.Query]) -> Binder:
    known = dict(binder.common_tables)
    known.update({name: CommonTable(query, known, binder) for name, query in queries.items()})
    return replace(binder, common_tables=known)


def _bind_table(source: tree.TableSource, binder: Binder) -> Relation:
    name, alias = source.table, source.alias or source.table.name
    relation = None if name.database else _common_table(name, binder) or _data_frame(name.name, binder)
    if relation is None:
        with pointing_at(name.span):
            table = binder.warehouse.metastore.table(name, binder.context.database)
        binder.record_names(name.span, (table.database, table.name))
        if binder.mentions is not None:
            binder.mentions.tables.append(table)
        if damage := binder.warehouse.metastore.damage_to(table.database, table.name):
            binder.context.notify(damage, topic="samples")
        if table.kind is not TableKind.VIEW:
            notify_if_stale(table, binder.warehouse, binder.context)
            scan = _scan(table, alias)
            for entry in scan.scope.entries:
                if entry.is_partition_column and entry.field.type.is_text:
                    binder.text_partition_columns[entry.field] = table
            with pointing_at(name.span):
                return _with_sample(scan, source.sample, binder)
        relation = _bind_view(table, binder, name.span)
    if source.sample is not None:
        binder.context.notify(f"Hive samples only stored tables, so every row of {name} is read.")
    return relation.aliased(alias)


def _common_table(name: tree.TableName, binder: Binder) -> Relation | None:
    if (common := binder.common_tables.get(name.name)) is None:
        return None
    key = f"{name.name} {id(common.query)}"
    if key in binder.expanding:
        hint = "A WITH query cannot read itself. To read a table of the same name, write database.table."
        raise HiveError(f"Recursive cte {name.name} detected", span=name.span, hint=hint)
    around = replace(common.binder, common_tables=common.known, expanding=(*binder.expanding, key), is_nested=True)
    return bind_query(common.query, around)


def _data_frame(name: str, binder: Binder) -> Relation | None:
    if binder.frames is None:
        return None
    if table := binder.warehouse.metastore.find_table(binder.context.database, name):
        with suppress(HiveError):  # Several DataFrames answer to the name.
            if binder.frames(name) is None:
                return None
        qualified = ".".join(map(backticked_if_needed, (table.database, table.name)))
        binder.context.notify(
            f"{name} is both a table and a DataFrame, and the table was read. "
            f"Write {qualified} for the table, or give the DataFrame another name."
        )
        return None
    if (frame := binder.frames(name)) is None:
        return None
    names, columns = from_pandas(frame, binder.context.zone)
    fields = {Field(label.lower(), column.type): column for label, column in zip(names, columns, strict=True)}
    if not fields:
        raise HiveError(f"The DataFrame {name} has no columns")
    return Relation(Values(fields, len(frame)), Scope(Entry(name, field.name, field) for field in fields))


def _bind_view(view: Table, binder: Binder, span: Span | None) -> Relation:
    if view.qualified_name in binder.expanding:
        cycle = " -> ".join([*binder.expanding, view.qualified_name])
        raise HiveError(f"Recursive view {view.qualified_name} detected (cycle: {cycle})", span=span)
    text = view.expanded_view_text or ""
    inner = Binder(
        binder.warehouse,
        binder.functions,
        binder.context,
        binder.storage_of,
        selects=binder.selects,
        text_partition_columns=binder.text_partition_columns,
        expanding=(*binder.expanding, view.qualified_name),
        is_nested=True,
    )
    try:
        relation = bind_query(parse_query(text), inner)
    except HiveError as error:
        error.message += f" in definition of VIEW {view.name}"
        error.within(text)
        raise
    binder.optimizer.include(inner.optimizer, span, binder.context.settings)
    return relation.aliased(view.name, [column.name for column in view.columns + view.partition_columns])


def _scan(table: Table, alias: str) -> Relation:
    stored = [Field(column.name, column.type) for column in table.columns + table.partition_columns]
    virtual = [Field(FILE_NAME, STRING), Field(BLOCK_OFFSET, BIGINT), Field(ROW_ID, ROW_ID_TYPE)]
    entries = [
        Entry(alias, field.name, field, is_partition_column=position >= len(table.columns))
        for position, field in enumerate(stored)
    ]
    entries += [Entry(alias, field.name, field, Visibility.VIRTUAL) for field in virtual]
    return Relation(Scan(table, alias, (*stored, *virtual)), Scope(entries))


def _with_sample(relation: Relation, sample: tree.BucketSample | tree.SizeSample | None, binder: Binder) -> Relation:
    scan, scope = relation
    assert isinstance(scan, Scan)
    if sample is None:
        return relation
    binder.optimizer.exclude("TABLESAMPLE")
    if isinstance(sample, tree.BucketSample):
        return Relation(_bucket_sample(scan, scope, sample, binder), scope)
    if sample.unit == "percent" and sample.amount > 100:
        raise HiveError("Sampling percentage should be between 0 and 100")
    settings = binder.context.settings
    if (
        sample.unit != "rows"
        and settings.has(SIZE_SAMPLES_ARE_REFUSED)
        and settings.get("hive.execution.engine") != "mr"
    ):
        kind = "Percentage" if sample.unit == "percent" else "Total Length"
        hint = "Sample with TABLESAMPLE (BUCKET 1 OUT OF 10 ON rand()), or first SET hive.execution.engine=mr;"
        raise HiveError(f"{kind} sampling is not supported in org.apache.hadoop.hive.ql.io.HiveInputFormat", hint=hint)
    scan = replace(scan, size_sample=sample)
    return Relation(Limit(scan, int(sample.amount), sampling=True) if sample.unit == "rows" else scan, scope)


def _bucket_sample(scan: Scan, scope: Scope, sample: tree.BucketSample, binder: Binder) -> Filter:
    """The rows whose hash falls in the bucket; from its bucket files alone, where that will do."""
    bucketing = scan.table.bucketing
    if not sample.bucket:
        binder.context.notify("BUCKET x OUT OF y counts from 1, so bucket 0 has no rows.")
    if not max(sample.bucket, 1) <= sample.out_of < 2**31:
        message = f"Numerator should not be bigger than denominator in sample clause for table {scan.table.name}"
        raise HiveError(message, code=10061, hint="In BUCKET x OUT OF y, x is from 1 to y.")
    own = [entry.field for name in (bucketing.columns if bucketing else ()) if (entry := scope.find(None, name))]
    keys = [Clause(binder, scope).bind(key) for key in sample.on] or own
    if not keys:
        hint = "Say what to hash, as in BUCKET 1 OUT OF 4 ON id, or ON rand()."
        raise HiveError(f"Sampling expression needed for non-bucketed table {scan.table.name}", code=10060, hint=hint)
    if bucketing and keys == own and bucketing.is_compatible_with_sample(sample.out_of):
        scan = replace(scan, bucket_sample=(sample.bucket - 1, sample.out_of))
    test: Expr = call("hash" if scan.table.bucketing_version == 1 else "murmur_hash", keys, binder.context)
    for operator, number in ("&", 2**31 - 1), ("%", sample.out_of), ("=", sample.bucket - 1):
        test = call(operator, [test, Literal.of(INT, number)], binder.context)
    return Filter(scan, test)


# Partitioned table functions, each of which is a window over its source.


def _bind_partitioned(node: tree.PartitionedCall, source: Relation, binder: Binder) -> Relation:
    function, clause = binder.functions.find(node.name), Clause(binder, source.scope)
    if function not in (NOOP, MATCH_PATH):
        hint = did_you_mean(node.name, [NOOP.name, MATCH_PATH.name])
        raise HiveError(f"Unknown Table Function {node.name}", span=node.span, hint=hint)
    window = Window(source.plan, *keys_of(node.partition_by, node.order_by, clause), {})
    arguments = list(map(clause.bind, node.arguments))
    with pointing_at(node.span):
        rows = Relation(window, Scope(source.scope.starred()))
        plan, scope = rows if function is NOOP else _bind_match_path(window, rows.scope, arguments, binder)
    return Relation(plan, Scope(Entry(node.alias, entry.name, entry.field) for entry in scope.entries))


def _bind_match_path(window: Window, scope: Scope, arguments: Sequence[Expr], binder: Binder) -> Relation:
    if len(arguments) < 4 or len(arguments) % 2:
        raise HiveError(_MATCH_PATH_SIGNATURE, hint=_MATCH_PATH_EXAMPLE)
    pattern, *symbols, selected = map(_text_of, [arguments[0], *arguments[1:-1:2], arguments[-1]])
    if any(test.type != BOOLEAN for test in arguments[2::2]):
        raise HiveError(f"{_MATCH_PATH_SIGNATURE}. A test must be a boolean expression", hint=_MATCH_PATH_EXAMPLE)
    members = [part for entry in scope.entries for part in (Literal.of(STRING, entry.name), entry.field)]
    finder, row = path_finder(pattern, symbols), call("named_struct", members, binder.context)
    found = WindowCall(finder, *typed_arguments(finder, [row, *arguments[2::2]], binder.context), WHOLE_PARTITION)
    path = Field("tpath", found.type)
    matched = Filter(replace(window, calls={path: found}), predicate("isnotnull", path))
    outputs = _select_list(selected, Scope([*scope.entries, Entry(None, path.name, path)]), binder)
    return Relation(Project(matched, outputs), Scope(Entry(None, field.name, field) for field in outputs))


def _text_of(argument: Expr) -> str:
    if not (isinstance(argument, Literal) and argument.type == STRING and not argument.column.has_nulls):
        raise HiveError(
            f"{_MATCH_PATH_SIGNATURE}. All but the tests must be constant strings", hint=_MATCH_PATH_EXAMPLE
        )
    return str(argument.column.value)


def _select_list(text: str, scope: Scope, binder: Binder) -> dict[Field, Expr]:
    clause, outputs = Clause(replace(binder, mentions=None), scope), {}
    try:
        parser = Parser(re.sub(r"(?i)^\s*select\s", "", text))
        for place, (node, aliases) in enumerate(parser.finished(parser.separated(parser.select_item))):
            value = clause.bind(node)
            name = aliases[0] if aliases else node.name if isinstance(node, tree.Name | tree.Dot) else f"_c{place}"
            outputs[Field(name, value.type)] = value
    except HiveError as error:
        error.message, error.span = f"{error.message} in '{text}'", None  # Its span is inside the string.
        raise
    return outputs
