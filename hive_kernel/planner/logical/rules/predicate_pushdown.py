"""Predicate pushdown: filter as early as possible, and extract each join's equality keys.

Before:  FROM a, b WHERE a.k = b.k AND a.k > 5
After:   (a WHERE k > 5) JOIN (b WHERE k > 5) ON a.k = b.k
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hive_kernel.compute.expressions.building import all_of, any_of, conjuncts, predicate
from hive_kernel.compute.expressions.nodes import Cast, Expr, Field
from hive_kernel.compute.functions.coercion import as_decimal
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import MAX_PRECISION, DecimalType
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Generate,
    Join,
    JoinKey,
    MultiInsert,
    Plan,
    Project,
    SharedInput,
    Sort,
    Union,
    filtered,
)
from hive_kernel.sql.tree import JoinKind

# The sides that a WHERE condition may move into, and those that an ON condition may.
_WHERE_REACHES = {JoinKind.INNER: (0, 1), JoinKind.RIGHT: (1,), JoinKind.FULL: ()}
_ON_REACHES = {JoinKind.INNER: (0, 1), JoinKind.SEMI: (0, 1), JoinKind.RIGHT: (0,), JoinKind.FULL: ()}
# Pushing a predicate through a projection inlines each column's expression, which can double it every time.
_MAX_PREDICATE_SIZE = 2000


def push_filters(plan: Plan, context: Context) -> Plan:
    return _Pusher(context.settings.flag("hive.optimize.ppd")).push(plan, [])


class _Pusher:
    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled

    def push(self, plan: Plan, conditions: Sequence[Expr]) -> Plan:
        """`plan`'s rows where the conditions, all deterministic, hold."""
        if isinstance(plan, Filter):
            return self._through_filter(plan, conditions)
        if isinstance(plan, Join):
            return self._through_join(plan, conditions)
        if isinstance(plan, MultiInsert):
            return self._through_multi_insert(plan)
        if isinstance(plan, Union) and self._enabled:
            return plan.with_inputs([self._into_branch(plan, branch, conditions) for branch in plan.branches])
        if not conditions:
            return plan.map_inputs(lambda source: self.push(source, ()))
        moved = {item: _pushed_below(plan, item) if self._enabled else None for item in conditions}
        passing = [below for below in moved.values() if below is not None]
        inner = plan.map_inputs(lambda source: self.push(source, passing))
        return filtered(inner, [item for item, below in moved.items() if below is None])

    def _through_filter(self, node: Filter, conditions: Sequence[Expr]) -> Plan:
        own = [part for whole in conjuncts(node.predicate) for part in _factored(whole)]
        if node.predicate.is_deterministic:
            return self.push(node.input, [*own, *conditions])
        if not node.input.inputs:  # Their order decides which rows rand(seed) is asked about.
            return filtered(node.input, [*own, *conditions])
        inner = self.push(node.input, [*(item for item in own if item.is_deterministic), *conditions])
        return filtered(inner, [item for item in own if not item.is_deterministic])

    def _into_branch(self, union: Union, branch: Project, conditions: Sequence[Expr]) -> Plan:
        renamed = dict(zip(union.outputs, branch.fields, strict=True))
        return self.push(branch, [item.substitute(renamed) for item in conditions])

    def _through_join(self, join: Join, conditions: Sequence[Expr]) -> Plan:
        sides: tuple[list[Expr], list[Expr]] = [], []

        def kept_after_moving(items: Iterable[Expr], reachable: Sequence[int]) -> Iterator[Expr]:
            for item in items:
                within = (side for side in reachable if item.references <= join.inputs[side].field_set)
                if item.is_deterministic and (side := next(within, None)) is not None:
                    sides[side].append(item)
                    continue
                for side in reachable if self._enabled else ():
                    sides[side].extend(_implied_for(item, join.inputs[side]))
                yield item

        on_reaches = _ON_REACHES.get(join.kind, (1,))
        own = [part for whole in join_conditions(join) for part in _factored(whole)]
        on = list(kept_after_moving(own, on_reaches))
        above = list(kept_after_moving(conditions, _WHERE_REACHES.get(join.kind, (0,)) if self._enabled else ()))
        if join.kind is JoinKind.INNER:
            on += [item for item in above if self._enabled or _relates_columns(item)]
            above = [item for item in above if item not in on]
        keyed = with_join_conditions(join, on)
        if self._enabled:
            carried = [list(_transitive_predicates(sides[1 - side], keyed, side)) for side in on_reaches]
            for side, items in zip(on_reaches, carried, strict=True):
                sides[side].extend(items)
        return filtered(keyed.with_inputs([self.push(*pair) for pair in zip(join.inputs, sides, strict=True)]), above)

    def _through_multi_insert(self, node: MultiInsert) -> Plan:
        """The shared source need give only the rows that some branch wants."""
        sinks = [self.push(sink, []) for sink in node.sinks]
        readers = [
            part for sink in sinks for part in sink.walk() if any(isinstance(i, SharedInput) for i in part.inputs)
        ]
        wanted = [part.predicate for part in readers if isinstance(part, Filter) and part.predicate.is_deterministic]
        conditions = _factored(any_of(wanted)) if self._enabled and len(wanted) == len(readers) else []
        return MultiInsert(self.push(node.source, conditions), tuple(sinks))


def _pushed_below(node: Plan, condition: Expr) -> Expr | None:
    """The condition on a node's input that does what this one does on its output, if there is one."""
    largest = max(condition.size, _MAX_PREDICATE_SIZE)
    if isinstance(node, Project):
        condition = condition.substitute(node.outputs)
    elif isinstance(node, Aggregate) and node.keys and not node.grouping_sets:
        if not condition.references.issubset(node.keys):
            return None
        condition = condition.substitute(node.keys)
    elif not (isinstance(node, Sort | Generate) and condition.references <= node.input.field_set):
        return None
    return condition if condition.is_deterministic and condition.size <= largest else None


def _relates_columns(condition: Expr) -> bool:
    return condition.is_call("=") and all(operand.references for operand in condition.operands)


def _factored(condition: Expr) -> list[Expr]:
    """`(a AND b) OR (a AND c)` as `a` and `b OR c`."""
    if not (condition.is_call("or") and condition.is_deterministic):
        return [condition]
    branches = [conjuncts(branch) for branch in condition.operands]
    if not (common := [item for item in branches[0] if all(item in branch for branch in branches)]):
        return [condition]
    return [*common, any_of(all_of(item for item in branch if item not in common) for branch in branches)]


def _implied_for(condition: Expr, side: Plan) -> list[Expr]:
    """The predicate on one side of a join that an OR over both sides implies."""
    if not (condition.is_call("or") and condition.is_deterministic):
        return []
    branches = [
        [item for item in conjuncts(branch) if item.references <= side.field_set] for branch in condition.operands
    ]
    return [any_of(map(all_of, branches))] if all(branches) else []


def _transitive_predicates(conditions: Iterable[Expr], join: Join, side: int) -> Iterator[Expr]:
    """The other side's predicates on its join keys, rewritten for this side's equal keys."""
    pairs = [(key.left, key.right) if side else (key.right, key.left) for key in join.keys]
    # Equal doubles can still differ to a function: 0.0 and -0.0.
    equivalents = {other: own for other, own in pairs if isinstance(other, Field) and not own.type.is_floating}
    for condition in conditions:
        if condition.references and condition.references.issubset(equivalents):
            inferred = condition.substitute(equivalents)
            if inferred.is_deterministic:
                yield inferred


def join_conditions(join: Join) -> list[Expr]:
    keys = [predicate("<=>" if key.null_safe else "=", key.left, key.right) for key in join.keys]
    return keys + conjuncts(join.residual)


def with_join_conditions(join: Join, conditions: Iterable[Expr]) -> Join:
    """The join with these conditions in place of its own; each equality between its sides is a key."""
    keys, rest = [], []
    for condition in dict.fromkeys(conditions):
        if key := _as_key(condition, join):
            keys.append(key)
        else:
            rest.append(condition)
    return replace(join, keys=tuple(keys), residual=all_of(rest) if rest else None)


def _as_key(condition: Expr, join: Join) -> JoinKey | None:
    if condition.is_call("=", "<=>") and all(operand.references for operand in condition.operands):
        for left, right in (condition.operands, condition.operands[::-1]):
            if left.references <= join.left.field_set and right.references <= join.right.field_set:
                if left.type != right.type:  # Decimals that no one type holds both of.
                    shared = DecimalType(MAX_PRECISION, max(as_decimal(side.type).scale for side in (left, right)))
                    left, right = Cast(left, shared), Cast(right, shared)
                return JoinKey(left, right, null_safe=condition.is_call("<=>"))
    return None
