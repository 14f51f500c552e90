"""FROM: subqueries, lateral views and joins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.datatypes import BOOLEAN, StructType
from hive_kernel.errors import HiveError, pointing_at
from hive_kernel.expressions.building import all_of, any_of, call, keys_match, predicate, typed_arguments
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.functions.kinds import TableFunction
from hive_kernel.planner.binding.binder import Binder, bind_query
from hive_kernel.planner.binding.expressions import Clause, JoinCondition
from hive_kernel.planner.binding.partitioned import bind_partitioned
from hive_kernel.planner.binding.scope import Entry, Relation, Scope, Visibility
from hive_kernel.planner.binding.tables import bind_table
from hive_kernel.planner.plan import Filter, Generate, Join, JoinHints, Plan, Values, extended
from hive_kernel.syntax import tree
from hive_kernel.syntax.tree import JoinKind


def bind_source(source: tree.Source | None, binder: Binder, hints: Sequence[tree.Hint] = ()) -> Relation:
    match source:
        case None:
            return Relation(Values({}, 1), Scope())
        case tree.TableSource():
            return bind_table(source, binder)
        case tree.QuerySource():
            return bind_query(source.query, binder).aliased(source.alias)
        case tree.Join():
            return _join(source, binder, hints)
        case tree.LateralView():
            plan, scope = bind_source(source.source, binder, hints)
            generate = generated(plan, source.call, source.columns, Clause(binder, scope))
            added = [Entry(source.alias, field.name, field) for field in generate.outputs]
            return Relation(replace(generate, outer=source.outer), scope.with_lateral_view(added))
        case tree.PartitionedCall():
            return bind_partitioned(source, bind_source(source.source, binder), binder)
        case tree.UniqueJoin():
            return _unique_join(source, binder)
    assert isinstance(source, tree.SharedSource) and binder.shared_source is not None
    return binder.shared_source


def generated(plan: Plan, node: tree.Call, aliases: Sequence[str], clause: Clause) -> Generate:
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


def _join(source: tree.Join, binder: Binder, hints: Sequence[tree.Hint]) -> Relation:
    left, right = bind_source(source.left, binder, hints), bind_source(source.right, binder, hints)
    for side in (source.left, source.right):
        if isinstance(side, tree.LateralView):
            hint = "Put the table and its LATERAL VIEW in a subquery, and join that."
            message = "JOIN with a LATERAL VIEW is not supported"
            raise HiveError(message, code=10085, span=side.call.span, hint=hint)
    scope = left.scope.beside(right.scope)
    pairs = [(_used(left.scope, name), _used(right.scope, name)) for name in source.using]
    conditions = [keys_match("=", first.field, second.field, binder.context) for first, second in pairs]
    if source.on is not None:
        conditions.append(Clause(binder, scope, join=JoinCondition(source.on, left.scope)).condition(source.on))
    for padded, kind in (right, tree.JoinKind.LEFT), (left, tree.JoinKind.RIGHT):
        for field in padded.fields if source.kind in (kind, tree.JoinKind.FULL) else ():
            binder.text_partition_columns.pop(field, None)
    hinted = JoinHints(*(_hinted_sides(hints, name, left, right) for name in ("mapjoin", "streamtable")))
    plan: Plan = Join(left.plan, right.plan, source.kind, residual=all_of(conditions), hints=hinted)
    if source.kind in (JoinKind.SEMI, JoinKind.ANTI):
        return Relation(plan, left.scope)
    if not pairs:
        return Relation(plan, scope)
    values = [_merged(source.kind, first.field, second.field, binder) for first, second in pairs]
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


def _used(scope: Scope, name: str) -> Entry:
    if (entry := scope.find(None, name)) is None:
        raise HiveError(f"Invalid column reference '{name}'", code=10002, hint="USING needs it on both sides.")
    return entry


def _merged(kind: JoinKind, left: Field, right: Field, binder: Binder) -> Expr:
    if kind is JoinKind.FULL:
        return call("coalesce", [left, right], binder.context)
    return right if kind is JoinKind.RIGHT else left


def _unique_join(source: tree.UniqueJoin, binder: Binder) -> Relation:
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
