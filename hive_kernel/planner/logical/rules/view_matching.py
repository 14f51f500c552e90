"""Materialized view rewriting: read a view in place of the part of a query that it has computed already.

With the view   SELECT shop, day, sum(amount) total FROM sales GROUP BY shop, day
Before:         SELECT shop, sum(amount) FROM sales WHERE day > 5 GROUP BY shop
After:          SELECT shop, sum(total) FROM view WHERE day > 5 GROUP BY shop

A view serves if it joins the same tables, has every row that the query wants, and has the columns to find them by.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, permutations
from typing import NamedTuple

from hive_kernel.compute.expressions.building import cast_to, conjuncts
from hive_kernel.compute.expressions.implication import Equivalences, fixed_values, implies
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.context import Context
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    AggregateCall,
    Filter,
    Join,
    Plan,
    Project,
    Scan,
    Sink,
    filtered,
    references_of,
)
from hive_kernel.planner.logical.rollup import rolled_up
from hive_kernel.planner.logical.rules.column_pruning import prune_columns
from hive_kernel.planner.logical.rules.predicate_pushdown import join_conditions
from hive_kernel.sql.tree import JoinKind

_MAX_EXPRESSION_SIZE = 2000
_MAX_PAIRINGS = 720


class Block(NamedTuple):
    """Inner joins of tables, with filters and projections, all in terms of the scans' own fields."""

    scans: Sequence[Scan]
    conditions: Sequence[Expr]
    outputs: Mapping[Field, Expr]


class View(NamedTuple):
    """What each of a materialized view's columns holds, by the column's name."""

    scan: Scan
    block: Block
    values: Mapping[str, Expr]
    # Of a view that groups: all its keys, which it may not all have stored, and its aggregates.
    keys: Sequence[Expr] | None = None
    calls: Mapping[str, AggregateCall] = {}


def view_of(scan: Scan, definition: Sink) -> View | None:
    """None if the definition is more than one block with a GROUP BY."""
    top, values = definition.input, dict[str, Expr](zip(definition.names, definition.columns, strict=True))
    if block := _block_of(top):
        return View(scan, block, {name: value.substitute(block.outputs) for name, value in values.items()})
    while isinstance(top, Project):
        values = {name: value.substitute(top.outputs) for name, value in values.items()}
        top = top.input
    if not isinstance(top, Aggregate) or top.grouping_sets or not (block := _block_of(top.input)):
        return None
    keys = {field: key.substitute(block.outputs) for field, key in top.keys.items()}
    of_keys = {name: value.substitute(keys) for name, value in values.items() if value.references <= keys.keys()}
    calls = {
        name: _inlined(each, block) for name in values for field, each in top.calls.items() if values[name] is field
    }
    return View(scan, block, of_keys, list(keys.values()), calls)


def use_views(plan: Plan, views: Sequence[View], context: Context) -> Plan:
    """The largest parts are tried first, and for each the views in their order."""

    def rewrite(node: Plan, wanted: frozenset[Field]) -> Plan:
        grouping = node if isinstance(node, Aggregate) else None
        if block := _block_of(grouping.input if grouping else node):
            for match in (match for view in views for match in _matches(view, block, context)):
                if answer := match.aggregate(grouping) if grouping else match.select(wanted & node.field_set):
                    return answer
        needed = wanted | references_of(node.expressions())
        return node.map_inputs(lambda source: rewrite(source, needed if _passes_fields_on(node) else source.field_set))

    pruned = prune_columns(plan)
    return plan if (rewritten := rewrite(pruned, pruned.field_set)) is pruned else rewritten


def _passes_fields_on(node: Plan) -> bool:
    """Whether its own expressions, and what is wanted of it, tell all that it needs of its input."""
    return isinstance(node, Project | Filter | Aggregate | Join)


def _block_of(node: Plan) -> Block | None:
    if isinstance(node, Scan):
        is_whole = node.size_sample is None and node.bucket_sample is None
        return Block([node], [], {field: field for field in node.fields}) if is_whole else None
    if not (isinstance(node, Project | Filter) or (isinstance(node, Join) and node.kind is JoinKind.INNER)):
        return None
    if len(parts := list(filter(None, map(_block_of, node.inputs)))) < len(node.inputs):
        return None
    given = {field: value for part in parts for field, value in part.outputs.items()}
    own = (
        join_conditions(node)
        if isinstance(node, Join)
        else conjuncts(node.predicate)
        if isinstance(node, Filter)
        else []
    )
    conditions = [condition.substitute(given) for condition in own]
    outputs = (
        {field: value.substitute(given) for field, value in node.outputs.items()}
        if isinstance(node, Project)
        else given
    )
    if not all(
        each.is_deterministic and each.size <= _MAX_EXPRESSION_SIZE for each in (*conditions, *outputs.values())
    ):
        return None
    earlier = [condition for part in parts for condition in part.conditions]
    return Block([scan for part in parts for scan in part.scans], [*earlier, *conditions], outputs)


def _inlined(aggregate: AggregateCall, block: Block) -> AggregateCall:
    return aggregate._replace(arguments=tuple(each.substitute(block.outputs) for each in aggregate.arguments))


def _matches(view: View, query: Block, context: Context) -> Iterator[_Match]:
    """Each way to pair the view's tables with the query's under which the view has all the rows that are wanted."""
    names = [scan.table.qualified_name for scan in view.block.scans]
    candidates = [scan for scan in query.scans if scan.table.qualified_name in names]
    for scans in islice(permutations(candidates, len(names)), _MAX_PAIRINGS):
        if [scan.table.qualified_name for scan in scans] == names:
            match = _Match(view, query, scans, context)
            if all(implies(query.conditions, condition, context) for condition in match.view_conditions):
                yield match


class _Match:
    """A view whose expressions have been put in terms of the query's fields."""

    def __init__(self, view: View, query: Block, paired: Sequence[Scan], context: Context) -> None:
        self._view, self._query, self._context = view, query, context
        self._renamed: dict[Field, Expr] = {}
        for own, other in zip(view.block.scans, paired, strict=True):
            by_name = {field.name: field for field in other.fields}
            self._renamed |= {field: by_name.get(field.name, field) for field in own.fields}
        self.view_conditions = [condition.substitute(self._renamed) for condition in view.block.conditions]
        self._same = Equivalences(self.view_conditions)
        self._other_scans = [scan for scan in query.scans if scan not in paired]
        # Each use of the view has fields of its own.
        self._scan = view.scan.with_columns(Field(field.name, field.type) for field in view.scan.fields)
        stored = {field.name: field for field in self._scan.fields}
        self._columns = {self._normalized(value): stored[name] for name, value in view.values.items()}
        self._calls = {self._normalized_call(each): stored[name] for name, each in view.calls.items()}
        self._available = self._scan.field_set.union(*(scan.field_set for scan in self._other_scans))

    def select(self, wanted: Iterable[Field]) -> Plan | None:
        if self._view.keys is not None or (rows := self._rows()) is None:
            return None
        outputs = {field: self._from_view(value) for field, value in self._query.outputs.items() if field in wanted}
        return Project(rows, outputs) if self._has_all(outputs.values()) else None

    def aggregate(self, node: Aggregate) -> Plan | None:
        # A view with no keys has a row even if its tables have none.
        if self._view.keys is None or self._other_scans or (node.keys and not self._view.keys):
            return None
        inlined = {field: key.substitute(self._query.outputs) for field, key in node.keys.items()}
        keys = {field: self._from_view(key) for field, key in inlined.items()}
        if (rows := self._rows()) is None or not self._has_all(keys.values()):
            return None
        calls = {field: self._normalized_call(_inlined(each, self._query)) for field, each in node.calls.items()}
        # A key that a filter sets to one value tells no groups apart.
        fixed = set(map(self._normalized, fixed_values(self._query.conditions)))
        own, stored = (set(map(self._normalized, each)) - fixed for each in (inlined.values(), self._view.keys))
        has_same_groups = own == stored and (own or rows is self._scan)
        is_stored = all(each in self._calls for each in calls.values())
        if has_same_groups and is_stored and not node.grouping_sets:
            return Project(rows, {**keys, **{field: self._calls[each] for field, each in calls.items()}})
        merging = {field: merged for field, each in calls.items() if (merged := self._rolled_up(each))}
        if len(merging) < len(calls):
            return None
        merged_fields = {field: Field(field.name, each.type) for field, each in merging.items()}
        groups = replace(node, input=rows, keys=keys, calls={merged_fields[field]: merging[field] for field in merging})
        results = {field: cast_to(merged, field.type, self._context) for field, merged in merged_fields.items()}
        return Project(groups, {**{field: field for field in node.key_fields}, **results})

    def _rows(self) -> Plan | None:
        """The view's rows, joined to any further tables, under the conditions that it has not applied itself."""
        left = [each for each in self._query.conditions if not implies(self.view_conditions, each, self._context)]
        if not self._has_all(conditions := list(map(self._from_view, left))):
            return None
        rows: Plan = self._scan
        for scan in self._other_scans:
            rows = Join(rows, scan, JoinKind.INNER)
        return filtered(rows, conditions)

    def _rolled_up(self, wanted: AggregateCall) -> AggregateCall | None:
        """The call that gives the same result from the view's finer groups."""
        name, arguments = wanted.function.name, tuple(map(self._from_view, wanted.arguments))
        if (wanted.distinct or name in ("min", "max")) and self._view.keys and self._has_all(arguments):
            return wanted._replace(arguments=arguments)
        return rolled_up(wanted, lambda part: self._stored(part, wanted.arguments), self._context)

    def _stored(self, name: str, arguments: Sequence[Expr]) -> Field | None:
        for each, field in self._calls.items():
            if (each.function.name, each.arguments, each.distinct) == (name, arguments, False):
                return field
        return None

    def _normalized(self, expression: Expr) -> Expr:
        return self._same.normalized(expression.substitute(self._renamed))

    def _normalized_call(self, aggregate: AggregateCall) -> AggregateCall:
        return aggregate._replace(arguments=tuple(map(self._normalized, aggregate.arguments)))

    def _from_view(self, expression: Expr) -> Expr:
        return self._normalized(expression).rewrite(lambda part: self._columns.get(part) if part.references else None)

    def _has_all(self, expressions: Iterable[Expr]) -> bool:
        return references_of(expressions) <= self._available
