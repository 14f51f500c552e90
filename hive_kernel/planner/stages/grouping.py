"""GROUP BY as Hive's operators: on the mappers and the reducers, on the reducers alone, or in two jobs against skew."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.nodes import Call, Expr, Field
from hive_kernel.compute.functions.registry import Kernel, ScalarFunction
from hive_kernel.compute.functions.signatures import converting
from hive_kernel.compute.java.hashing import Partitioner
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.planner.logical.bucketing import can_skip_shuffle, distinct_arguments, groups_sorted_buckets
from hive_kernel.planner.logical.hive_settings import Reducers, TrackedSettings
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Generate,
    Join,
    Plan,
    Project,
    SortKey,
    Window,
    extended,
    field_for,
)
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.operators import GroupByMode, Operator, OperatorKind, Shuffle
from hive_kernel.planner.stages.tree import Compilation, Pipeline, compile_plan, receive
from hive_kernel.sql.tree import JoinKind


@compile_plan.register
def compile_aggregate(node: Aggregate, compilation: Compilation) -> Pipeline:
    pipeline, settings = compile_plan(node.input, compilation), compilation.settings
    keys, distinct = tuple(node.keys.values()), distinct_arguments(node)
    on_mappers, against_skew = settings.flag("hive.map.aggr"), settings.flag("hive.groupby.skewindata")
    if groups_sorted_buckets(node, settings):
        reason = "The table is bucketed and sorted by these keys, so each mapper sees whole groups."
        return pipeline.then(group_by(node, node, keys, GroupByMode.FINAL, reason))
    if can_skip_shuffle(node, settings) and compilation.reuses_shuffle(pipeline, keys, keys, None):
        reason = "The last shuffle already put each group on one reducer, so this needs none."
        pipeline = pipeline.then(group_by(node, node, keys, GroupByMode.COMPLETE, reason))
        return pipeline._replace(sorted_by=_sorted_by(node))

    if on_mappers:
        pipeline, keys, distinct = _partial_aggregate(pipeline, node, distinct)
    if against_skew and (keys or distinct or not on_mappers):
        reason = "hive.groupby.skewindata is on, so a first job spreads each key over all reducers."
        return _in_two_shuffles(
            pipeline, node, keys, distinct, (*keys, *distinct) if distinct else (), settings, reason
        )
    if (sets := len(node.grouping_sets)) > 1 and sets > settings.number("hive.new.job.grouping.set.cardinality"):
        reason = "There are too many grouping sets for one job."
        return _in_two_shuffles(pipeline, node, keys, distinct, keys, settings, reason)
    if keys:
        reason = "All rows of a group must meet on one reducer."
    else:
        reason = "With no GROUP BY there is one group, so one reducer gets " + (
            "every distinct value." if distinct else "it all."
        )
    sent = pipeline.send([*map(SortKey, (*keys, *distinct))], _shuffle(node, keys, settings), reason)
    if on_mappers:
        merge = group_by(node, node, keys, GroupByMode.FINAL if against_skew else GroupByMode.MERGE_PARTIAL, None)
    else:
        reason = "hive.map.aggr is off, so every row crosses the shuffle."
        merge = group_by(node, node, keys, GroupByMode.COMPLETE, reason)
    return receive([sent], merge, _sorted_by(node))


def group_by(node: Aggregate, rows: Plan, keys: Sequence[Expr], mode: GroupByMode, reason: str | None) -> Operator:
    return Operator(OperatorKind.GROUP_BY, rows, partial(attributes.group_by, node, keys, mode), reason, mode=mode)


def _sorted_by(node: Aggregate) -> list[frozenset[Expr]]:
    has_distinct = any(call.distinct for call in node.calls.values())
    return [] if node.grouping_sets or has_distinct else [frozenset([field]) for field in node.keys]


def _shuffle(node: Aggregate, keys: Sequence[Expr], settings: TrackedSettings) -> Shuffle:
    reducers = settings.reducers(node) if keys else Reducers(1, "there is only one group")
    return Shuffle(tuple(keys), reducers, settings.hash)


def _partial_aggregate(
    pipeline: Pipeline, node: Aggregate, distinct: Sequence[Expr]
) -> tuple[Pipeline, tuple[Expr, ...], list[Expr]]:
    """A row for each key and distinct value that a task sees, and the fields that then hold those."""
    values: dict[Field, Expr] = {field_for(item, "distinct"): item for item in distinct}
    sets = tuple(left_out << len(values) for left_out in node.grouping_sets)
    keys = {**node.keys, **values}
    groups = Aggregate(pipeline.rows, keys, {}, sets, node.grouping_id)
    source: Plan = groups if values else node  # The node's own groups take no second pass to count.
    if by_reducer := None if sets else _with_reducer_numbers(pipeline):
        rows, reducer = by_reducer
        source = replace(groups, input=rows, keys={**keys, reducer: reducer})
    combined = Project(source, {field: field for field in groups.fields})
    task = "reducer" if pipeline.receiver else "mapper"
    reason = f"hive.map.aggr is on, so each {task} gives one row for each key that it saw."
    operator = group_by(node, combined, list(keys.values()), GroupByMode.HASH, reason)
    operator.assumes_one_task = not (by_reducer or _is_on_one_reducer(pipeline))
    return pipeline.then(operator), (*node.keys, *filter(None, [node.grouping_id])), list(values)


def _in_two_shuffles(
    pipeline: Pipeline,
    node: Aggregate,
    keys: Sequence[Expr],
    distinct: Sequence[Expr],
    spread_by: Sequence[Expr],
    settings: TrackedSettings,
    reason: str,
) -> Pipeline:
    """Each reducer of the first shuffle aggregates what it gets; those of the second merge the results."""
    first = Shuffle(tuple(spread_by), settings.reducers(node), settings.hash)
    sent = pipeline.send([*map(SortKey, (*keys, *distinct))], first, reason)
    numbered, reducer = _with_reducer_field(sent.rows, first)
    fields: dict[Field, Expr] = {field_for(key): key for key in keys}
    partials = Aggregate(numbered, {**fields, reducer: reducer})
    mode = GroupByMode.PARTIALS if settings.flag("hive.map.aggr") else GroupByMode.PARTIAL1
    halfway = receive([sent], group_by(node, partials, keys, mode, "Each reducer aggregates its share of each key."))
    reason = "Each key now has a row for each reducer at most, so no key is hot."
    sent = halfway.send([*map(SortKey, fields)], _shuffle(node, list(fields), settings), reason)
    return receive([sent], group_by(node, node, list(fields), GroupByMode.FINAL, None), _sorted_by(node))


def _is_on_one_reducer(pipeline: Pipeline) -> bool:
    return bool(pipeline.shuffles) and pipeline.shuffles[0].reducers.number == 1


def _with_reducer_numbers(pipeline: Pipeline) -> tuple[Plan, Field] | None:
    """The rows with a field for the reducer that each is on, where there are several and the keys tell which."""
    received = pipeline.receiver and pipeline.receiver.rows
    if not (received and pipeline.shuffles) or _is_on_one_reducer(pipeline):
        return None
    shuffle = pipeline.shuffles[0]
    if not (shuffle.keys and all(_keeps_its_value(key, received) for key in shuffle.keys)):
        return None
    numbered, reducer = _with_reducer_field(received, shuffle)
    rows = _propagate_field(pipeline.rows, numbered, reducer)
    return (rows, reducer) if rows else None


def _with_reducer_field(rows: Plan, shuffle: Shuffle) -> tuple[Project, Field]:
    """The rows with a field for the reducer that the shuffle sends each to. EXPLAIN ANALYZE counts with it."""

    def reducer_of(*keys: Column, length: int, context: Context, state: dict[str, Partitioner]) -> Column:
        partitioner = Partitioner(shuffle.reducers.number, shuffle.bucketing_version, context)
        return state.setdefault("partitioner", partitioner)(keys, length)

    types = [key.type for key in shuffle.keys]
    function = ScalarFunction(
        name="reducer", typing=converting(types, BIGINT), kernel=Kernel(reducer_of), deterministic=False
    )
    reducer = Field("reducer", BIGINT)
    return extended(rows, {reducer: Call(function, shuffle.keys, BIGINT)}), reducer


def _keeps_its_value(key: Expr, received: Plan) -> bool:
    """Whether the first input's shuffle key has the same value on the rows that a reducer makes of it."""
    pads_first = isinstance(received, Join) and any(
        isinstance(node, Join) and node.kind in (JoinKind.RIGHT, JoinKind.FULL) for node in received.walk()
    )
    return key.is_deterministic and key.references <= received.field_set and not pads_first


def _propagate_field(plan: Plan, numbered: Project, reducer: Field) -> Plan | None:
    """`plan` with the field that `numbered` adds to a node below it. None where a step between would lose it."""
    if plan is numbered.input:
        return numbered
    if (
        not isinstance(plan, Filter | Project | Generate | Window)
        or (below := _propagate_field(plan.input, numbered, reducer)) is None
    ):
        return None
    if isinstance(plan, Project):
        return Project(below, {**plan.outputs, reducer: reducer})
    return plan.with_inputs([below])
