"""NOT IN as Hive 2 runs it, having no anti join.

a WHERE k NOT IN (SELECT k FROM b)
becomes   a LEFT SEMI JOIN (b's count of NULLs, if it is 0) LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.expressions.building import all_of, any_of, conjuncts, predicate
from hive_kernel.planner.mapreduce.nodes import beneath_projections, having_count
from hive_kernel.planner.plan import Aggregate, Filter, Join
from hive_kernel.syntax.tree import JoinKind


def as_outer_join(node: Filter) -> Filter | None:
    """Hive's form of the binder's: an anti join, a join with the subquery's counts, and this filter on those."""
    if not (isinstance(check := node.input, Join) and check.kind is JoinKind.SINGLE):
        return None
    anti, counts = beneath_projections(check.left), beneath_projections(check.right)
    tests = conjuncts(node.predicate)
    others = [test for test in tests if not (test.is_call("not") and test.operands[0].is_call("null_in_the_way"))]
    if not (others != tests and isinstance(anti, Join) and anti.keys and isinstance(counts, Aggregate)):
        return None
    nulls = Filter(counts.input, any_of(predicate("isnull", item) for item in counts.expressions()))
    guarded = Join(anti.left, having_count(nulls, (), "=", 0), JoinKind.SEMI)
    outer = replace(anti, left=guarded, kind=JoinKind.LEFT)
    return Filter(outer, all_of([predicate("isnull", anti.keys[-1].right), *others]))
