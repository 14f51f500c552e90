"""Reducer assignment and top-N pushdown: count a shuffle's reducers, where row order or files reveal them.

Before:  SET mapreduce.job.reduces=3; SELECT k, count(*) FROM t GROUP BY k
After:   the same groups, hash-partitioned by k over three reducers and sorted within each

Before:  ORDER BY x LIMIT 10
After:   a sort that keeps only its first 10 rows
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.compute.expressions.building import call
from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.core.context import Context
from hive_kernel.core.tuning import tuning
from hive_kernel.core.versions import BUCKETS_ARE_ALWAYS_SORTED, NULLS_SORT_LAST
from hive_kernel.planner.logical.hive_settings import TrackedSettings, partition_sort_keys, reducers_for, shuffle_hash
from hive_kernel.planner.logical.join_strategy import JoinGroup, choose_join
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Join,
    Limit,
    Plan,
    Project,
    SharedInput,
    Sink,
    Sort,
    SortKey,
    Transform,
    Union,
    Window,
)
from hive_kernel.sql.tree import JoinKind


def assign_reducers(plan: Plan, context: Context) -> Plan:
    return _assign(plan, context, None)


def _assign(plan: Plan, context: Context, reader: Sink | Transform | None) -> Plan:
    """`reader` is the sink or the script above this node, if only row-by-row steps lie between them."""
    passed_on = reader if isinstance(plan, Project | Filter | Union) else None
    reader_of_inputs = plan if isinstance(plan, Sink | Transform) else passed_on
    plan = plan.map_inputs(lambda source: _assign(source, context, reader_of_inputs))
    if isinstance(plan, Sort) and plan.buckets and context.settings.has(BUCKETS_ARE_ALWAYS_SORTED):
        return replace(plan, sort_by=plan.sort_by or tuple(map(SortKey, plan.distribute_by)))
    if isinstance(plan, Sort) and plan.reducers is None:
        return replace(plan, reducers=reducers_for(plan, context.settings).number)
    if isinstance(plan, Limit) and isinstance(plan.input, Sort) and plan.input.sort_by:
        return replace(plan, input=replace(plan.input, top=plan.offset + plan.count))
    if isinstance(plan, Aggregate) and context.settings.has(NULLS_SORT_LAST):
        plan = replace(plan, nulls_last=True)
    if isinstance(plan, Sink) and (columns := partition_sort_keys(plan, TrackedSettings(context.settings))):
        count, version = reducers_for(plan, context.settings).number, shuffle_hash(context.settings)
        return plan if count == 1 else replace(plan, input=Sort(plan.input, columns, (), count, version, implied=True))
    if reader is None or not isinstance(plan, Aggregate | Window | Join):
        return plan
    if (count := reducers_for(plan, context.settings).number) == 1 or not (keys := _shuffle_keys(plan, context)):
        return plan
    order = plan.group_order if isinstance(plan, Aggregate) else tuple(map(SortKey, keys))
    sort_by = () if isinstance(plan, Window) else order
    is_optional = isinstance(reader, Sink) and reader.target is not None and count <= tuning.max_files_written_unsorted
    return Sort(plan, keys, sort_by, count, shuffle_hash(context.settings), implied=True, is_optional=is_optional)


def _shuffle_keys(plan: Aggregate | Window | Join, context: Context) -> tuple[Expr, ...]:
    """The keys that partitioned the node's rows over the reducers, in terms of its output."""
    if isinstance(plan, Aggregate):
        return plan.key_fields
    if isinstance(plan, Window):
        return plan.partition_by
    is_alone = not any(isinstance(node, SharedInput) for node in plan.walk())
    settings = TrackedSettings(context.settings)
    if not (is_alone and choose_join(JoinGroup.planned(plan, settings), settings).always_shuffles):
        return ()
    if plan.kind is JoinKind.FULL:
        return tuple(call("coalesce", [key.left, key.right], context) for key in plan.keys)
    return tuple(key.right if plan.kind is JoinKind.RIGHT else key.left for key in plan.keys)
