"""Whether the way that tables are bucketed and sorted can stand in for a shuffle."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.planner.plan import Filter, Plan, Project, Scan


def table_columns(plan: Plan, keys: Sequence[Expr]) -> tuple[Scan, list[str]] | None:
    """The table and its columns that the keys are, where only filters and projections lie between."""
    while isinstance(plan, Filter | Project):
        if isinstance(plan, Project):
            keys = [key.substitute(plan.outputs) for key in keys]
        plan = plan.input
    names = [key.name for key in keys if isinstance(key, Field)]
    return (plan, names) if isinstance(plan, Scan) and len(names) == len(keys) else None


def why_not_bucketed(inputs: Sequence[Plan], keys: Sequence[Sequence[Expr]], *, sorted_too: bool) -> str | None:
    """What keeps a join from pairing its inputs bucket by bucket, or None where nothing does."""
    counts, orders = [], set()
    for plan, own in zip(inputs, keys, strict=True):
        if not own or (found := table_columns(plan, own)) is None:
            return "each side must be a table, joined on its own columns with no cast"
        scan, names = found
        name, bucketing = scan.table.name, scan.table.bucketing
        if bucketing is None:
            return f"{name} is not bucketed"
        if set(bucketing.columns) != set(names):
            return f"{name} is bucketed by {', '.join(bucketing.columns)}, not by the join's key"
        if len(scan.files) != bucketing.count * max(len(scan.partitions), 1):
            return f"{name} does not have exactly one file for each of its {bucketing.count} buckets"
        leading = bucketing.sorted_by[: len(names)]
        if sorted_too and [key.name for key in leading] != names:
            return f"{name} is not sorted by the join's key"
        counts.append(bucketing.count)
        orders.add((scan.table.bucketing_version, sorted_too and tuple(key.descending for key in leading)))
    if any(max(counts) % count for count in counts):
        return f"{' and '.join(map(str, counts))} buckets do not divide"
    return "the tables are hashed or sorted in different ways" if len(orders) > 1 else None
