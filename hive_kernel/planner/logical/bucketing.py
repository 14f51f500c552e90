"""When a table's bucketing and sort order make a shuffle unnecessary, for a join or a GROUP BY."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.planner.logical.hive_settings import TrackedSettings
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Generate,
    Limit,
    Plan,
    Project,
    Scan,
    Sort,
    Transform,
    Union,
    Values,
)


def table_columns(plan: Plan, keys: Sequence[Expr]) -> tuple[Scan, list[str]] | None:
    """The table and its columns that the keys are, where only filters and projections lie between."""
    while isinstance(plan, Filter | Project):
        if isinstance(plan, Project):
            keys = [key.substitute(plan.outputs) for key in keys]
        plan = plan.input
    names = [key.name for key in keys if isinstance(key, Field)]
    return (plan, names) if isinstance(plan, Scan) and len(names) == len(keys) else None


def buckets_by_key(plan: Plan, keys: Sequence[Expr]) -> int:
    """How many buckets these rows are stored in, by just these keys in this order; or 1."""
    if why_not_bucketed([plan], [keys], sorted_too=False) or not (found := table_columns(plan, keys)):
        return 1
    bucketing, names = found[0].table.bucketing, found[1]
    return bucketing.count if bucketing and list(bucketing.columns) == names else 1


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


def distinct_arguments(node: Aggregate) -> list[Expr]:
    """What DISTINCT aggregates add to the shuffle's sort key."""
    arguments = (item for call in node.calls.values() if call.distinct for item in call.arguments)
    return list(dict.fromkeys(item for item in arguments if item not in node.keys.values()))


def can_skip_shuffle(node: Aggregate, settings: TrackedSettings) -> bool:
    """Whether rows that arrive sorted by the keys are all that this GROUP BY needs."""
    against_skew = settings.flag("hive.groupby.skewindata")
    return bool(node.keys) and not (distinct_arguments(node) or node.grouping_sets or against_skew)


def groups_sorted_buckets(node: Aggregate, settings: TrackedSettings) -> bool:
    """Whether each mapper sees whole groups, and so finishes the GROUP BY itself."""
    if not can_skip_shuffle(node, settings) or (found := table_columns(node.input, [*node.keys.values()])) is None:
        return False
    scan, names = found
    bucketing = scan.table.bucketing
    if bucketing is None or len(scan.partitions) > 1 or len(scan.files) > bucketing.count:
        return False
    is_sorted = {key.name for key in bucketing.sorted_by[: len(names)]} == set(names) >= set(bucketing.columns)
    return is_sorted and settings.flag("hive.map.groupby.sorted")


def unshuffled_bytes(plan: Plan, settings: TrackedSettings) -> int | None:
    """The size of the tables that give these rows. Hive does not know it after a shuffle or a join."""
    match plan:
        case Scan():
            return plan.size
        case Values():
            return sum(column.nbytes for column in plan.columns.values())
        case Union():
            sizes = [unshuffled_bytes(branch, settings) for branch in plan.branches]
            return None if None in sizes else sum(filter(None, sizes))
        case Filter() | Project() | Generate() | Transform() | Sort(implied=True) | Limit(sampling=True):
            return unshuffled_bytes(plan.input, settings)
        case Aggregate() if groups_sorted_buckets(plan, settings):
            return unshuffled_bytes(plan.input, settings)
    return None
