"""Sort only those of a large table's groups whose order can show.

SELECT max(n) FROM (SELECT count(*) AS n FROM views GROUP BY url) t
becomes   the same, but the millions of URLs are never sorted

SELECT url FROM views GROUP BY url HAVING count(*) > 1 LIMIT 10
becomes   the same, but the URLs are filtered first, and the least ten picked from the rest
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.planner.plan import Aggregate, Arrange, Filter, Join, Limit, Plan, Project, SortKey


def relax_group_order(plan: Plan, is_hidden: bool = False, top: int | None = None) -> Plan:
    """`is_hidden` is whether a later step does away with the order of these rows, and `top` how many it wants."""
    if not is_hidden and (arranged := _sorted_afterwards(plan, top)):
        plan = arranged
    hides = isinstance(plan, Aggregate | Join) or (isinstance(plan, Arrange) and bool(plan.sort_by))
    hides = hides or (is_hidden and isinstance(plan, Project | Filter))
    top = plan.offset + plan.count if isinstance(plan, Limit) else top if isinstance(plan, Project) else None
    plan = plan.map_inputs(lambda source: relax_group_order(source, hides, top))
    return replace(plan, in_key_order=False) if is_hidden and isinstance(plan, Aggregate) else plan


def _sorted_afterwards(plan: Plan, top: int | None) -> Arrange | None:
    """The same rows in the same order, where fewer are left to sort than there are groups."""
    groups = plan
    if isinstance(plan, Filter) and plan.predicate.is_deterministic:
        groups = plan.input
        if isinstance(groups, Arrange) and groups.implied:
            return replace(groups, input=replace(plan, input=groups.input))
    elif top is None:
        return None
    if not isinstance(groups, Aggregate) or not groups.keys or groups.grouping_sets:
        return None
    plan = replace(groups, top=top) if plan is groups else plan
    return Arrange(plan, (), tuple(map(SortKey, groups.keys)), reducers=1, implied=True, top=top)
