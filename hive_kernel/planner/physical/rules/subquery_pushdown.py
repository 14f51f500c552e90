"""Subquery pushdown: a condition with a subquery filters the table that it is about, before that is joined.

Before:  (sales JOIN days) WHERE days.week IN (SELECT ...)
After:   sales JOIN (days WHERE week IN (SELECT ...))

The same goes for EXISTS, their negations, and a comparison with a subquery that is not correlated.
"""

from __future__ import annotations

from collections.abc import Callable, Set

from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import Filter, Join, Plan, Project, filtered, references_of
from hive_kernel.sql.tree import JoinKind

_Test = Callable[[Plan], Plan]  # gives some of a plan's rows, with the same fields


def push_subqueries(plan: Plan, estimator: Estimator) -> Plan:
    def rewrite(node: Plan, read_above: Set[Field]) -> Plan:
        read = references_of(node.expressions())
        node = node.map_inputs(lambda source: rewrite(source, read | read_above))
        if isinstance(node, Join) and node.kind in (JoinKind.SEMI, JoinKind.ANTI):
            return with_test_pushed(node, read - node.right.field_set)
        return with_scalars_pushed(node, read_above) if isinstance(node, Filter) else node

    def with_test_pushed(join: Join, read: Set[Field]) -> Plan:
        return pushed(join.left, read, lambda rows: join.with_inputs([rows, join.right]), join.right) or join

    def with_scalars_pushed(node: Filter, read_above: Set[Field]) -> Plan:
        source, joins = node.input, list[Join]()
        while isinstance(source, Join) and _is_uncorrelated_scalar(source):
            joins.insert(0, source)
            source = source.left
        scalars = node.field_set - source.field_set
        moved = [each for each in conjuncts(node.predicate) if each.references & scalars]
        if not moved or scalars & read_above:
            return node

        def test(rows: Plan) -> Plan:
            joined = rows
            for join in joins:
                joined = join.with_inputs([joined, join.right])
            return Project(filtered(joined, moved), {field: field for field in rows.fields})

        below = pushed(source, references_of(moved) - scalars, test, joins[0].right)
        return filtered(below, [each for each in conjuncts(node.predicate) if each not in moved]) if below else node

    def pushed(source: Plan, read: Set[Field], test: _Test, subquery: Plan) -> Plan | None:
        """To no more rows than it tests now, and no fewer than the subquery has, which then stays the build side."""
        if not any(isinstance(node, Join) for node in source.walk()):
            return None
        estimator.sample(plan)
        fewest, most = estimator.rows(subquery), estimator.rows(source)
        return _below_a_join(source, read, test, lambda rows: fewest <= estimator.rows(rows) <= most)

    return rewrite(plan, frozenset())


def _is_uncorrelated_scalar(join: Join) -> bool:
    return join.kind is JoinKind.SINGLE and not join.keys and join.residual is None


def _below_a_join(node: Plan, read: Set[Field], test: _Test, has_right_size: Callable[[Plan], bool]) -> Plan | None:
    """With the test on the deepest input of a join that has what it reads and the right size; None if there is none."""
    if isinstance(node, Join):
        # Not on a side that an outer join pads with NULLs, nor on one that it only looks rows up in.
        sides = [0, 1] if node.kind is JoinKind.INNER else [] if node.preserves[1] else [0]
    else:
        sides = [0] if isinstance(node, Filter | Project) else []
    for side in sides:
        if read <= (source := node.inputs[side]).field_set:
            tested = _below_a_join(source, read, test, has_right_size)
            if tested is None and isinstance(node, Join) and has_right_size(source):
                tested = test(source)
            if tested is not None:
                return node.with_inputs([*node.inputs[:side], tested, *node.inputs[side + 1 :]])
    return None
