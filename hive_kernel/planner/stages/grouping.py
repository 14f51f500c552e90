"""GROUP BY as Hive's operators: on the mappers and the reducers, on the reducers alone, or in two jobs against skew."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.planner.logical.bucketing import can_skip_shuffle, distinct_arguments, groups_sorted_buckets
from hive_kernel.planner.logical.hive_settings import Reducers, TrackedSettings
from hive_kernel.planner.logical.nodes import Aggregate, AggregateCall, Plan, SortKey, field_for
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.operators import GroupByMode, Operator, OperatorKind, PartialAggregate, Shuffle
from hive_kernel.planner.stages.tree import Compilation, Pipeline, compile_plan, receive

_DISTINCT_ROWS_FIRST = "The optimizer has made DISTINCT a GROUP BY of its own (hive.optimize.distinct.rewrite)."


@compile_plan.register
def compile_aggregate(node: Aggregate, compilation: Compilation) -> Pipeline:
    settings = compilation.settings
    if (counts := _over_distinct_rows(node, settings)) is not None:
        pipeline = compile_aggregate(counts, compilation)
        last = pipeline.node.operator
        last.rows, last.reason = node, f"{_DISTINCT_ROWS_FIRST} {last.reason or ''}".rstrip()
        return pipeline._replace(rows=node)
    pipeline = compile_plan(node.input, compilation)
    keys, distinct = tuple(node.keys.values()), distinct_arguments(node)
    on_mappers, against_skew = settings.flag("hive.map.aggr"), settings.flag("hive.groupby.skewindata")
    if groups_sorted_buckets(node, settings):
        reason = "The table is bucketed and sorted by these keys, so each mapper sees whole groups."
        return pipeline.then(group_by(node, node, keys, GroupByMode.FINAL, reason))
    if can_skip_shuffle(node, settings) and compilation.reuses_shuffle(pipeline, keys, keys, None):
        reason = "The last shuffle already put each group on one reducer, so this needs none."
        pipeline = pipeline.then(group_by(node, node, keys, GroupByMode.COMPLETE, reason))
        return pipeline._replace(sorted_by=_sorted_by(node))

    values = {field_for(item, "distinct"): item for item in distinct}
    step = PartialAggregate(node, values)
    if on_mappers:
        pipeline, keys, distinct = _partial_aggregate(pipeline, step), node.key_fields, [*values]
    if against_skew and (keys or distinct or not on_mappers):
        reason = "hive.groupby.skewindata is on, so a first job spreads each key over all reducers."
        return _in_two_shuffles(
            pipeline, step, keys, distinct, (*keys, *distinct) if distinct else (), settings, reason
        )
    if on_mappers and _is_one_distinct_count(node, settings):
        return _count_distinct_on_many_reducers(pipeline, step, settings)
    if (sets := len(node.grouping_sets)) > 1 and sets > settings.number("hive.new.job.grouping.set.cardinality"):
        reason = "There are too many grouping sets for one job."
        return _in_two_shuffles(pipeline, step, keys, distinct, keys, settings, reason)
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


def _counts_distinct(call: AggregateCall) -> bool:
    return call.distinct and call.function.name == "count" and len(call.arguments) == 1


def _over_distinct_rows(node: Aggregate, settings: TrackedSettings) -> Aggregate | None:
    """The optimizer's rewrite on Tez, where every call is DISTINCT.

    SELECT k, count(DISTINCT x) FROM t GROUP BY k   becomes   SELECT k, count(x) FROM (SELECT DISTINCT k, x FROM t) ...
    Several counts with no key get a grouping set each, in which the others' arguments are NULL.
    """
    calls, arguments = node.calls.values(), distinct_arguments(node)
    if not (settings.on_tez and any(map(_counts_distinct, calls))) or node.grouping_sets:
        return None
    if not all(call.distinct and len(call.arguments) == 1 and call.arguments[0] in arguments for call in calls):
        return None
    if len(arguments) > 1 and (node.keys or not all(map(_counts_distinct, calls))):
        return None
    if not (settings.flag("hive.optimize.distinct.rewrite") and settings.untracked.flag("hive.cbo.enable")):
        return None
    fields = {item: field_for(item, "distinct") for item in arguments}
    rows = Aggregate(node.input, {**node.keys, **{field: item for item, field in fields.items()}})
    if len(arguments) > 1:
        sets = tuple((1 << len(arguments)) - 1 - (1 << kept) for kept in range(len(arguments)))
        rows = replace(rows, grouping_sets=sets, grouping_id=Field("grouping__id", BIGINT))
    plain = {
        field: call._replace(arguments=(fields[call.arguments[0]],), distinct=False)
        for field, call in node.calls.items()
    }
    return replace(node, input=rows, keys={key: key for key in node.keys}, calls=plain)


def _is_one_distinct_count(node: Aggregate, settings: TrackedSettings) -> bool:
    distinct = [call for call in node.calls.values() if call.distinct]
    is_alone = len(distinct) == 1 and _counts_distinct(distinct[0]) and not (node.keys or node.grouping_sets)
    return settings.on_tez and is_alone and settings.flag("hive.optimize.countdistinct")


def _count_distinct_on_many_reducers(pipeline: Pipeline, step: PartialAggregate, settings: TrackedSettings) -> Pipeline:
    """Each reducer counts the values that hash to it, and a last one adds up their counts."""
    node, values = step.node, tuple(step.keys)
    reason = (
        "Equal values meet on one of several reducers, so no one reducer gets them all (hive.optimize.countdistinct)."
    )
    sent = pipeline.send([*map(SortKey, values)], _shuffle(node, values, settings), reason)
    by_value = replace(
        node, keys=step.keys, calls={field: call for field, call in node.calls.items() if not call.distinct}
    )
    merge = group_by(by_value, replace(by_value, calls={}), values, GroupByMode.PARTIALS, "Each value is kept once.")
    count = group_by(node, replace(node, calls={}), (), GroupByMode.PARTIALS, "Each reducer counts its own values.")
    merge.partial, count.partial = PartialAggregate(by_value, merges=True), step._replace(merges=True)
    sent = receive([sent], merge).then(count).send((), _shuffle(node, (), settings), "One reducer adds up the counts.")
    return receive([sent], group_by(node, node, (), GroupByMode.MERGE_PARTIAL, None))


def group_by(node: Aggregate, rows: Plan, keys: Sequence[Expr], mode: GroupByMode, reason: str | None) -> Operator:
    return Operator(OperatorKind.GROUP_BY, rows, partial(attributes.group_by, node, keys, mode), reason, mode=mode)


def _sorted_by(node: Aggregate) -> list[frozenset[Expr]]:
    has_distinct = any(call.distinct for call in node.calls.values())
    return [] if node.grouping_sets or has_distinct else [frozenset([field]) for field in node.keys]


def _shuffle(node: Aggregate, keys: Sequence[Expr], settings: TrackedSettings) -> Shuffle:
    reducers = settings.reducers(node) if keys else Reducers(1, "there is only one group")
    return Shuffle(tuple(keys), reducers, settings.hash)


def _partial_aggregate(pipeline: Pipeline, step: PartialAggregate) -> Pipeline:
    """A row for each key and distinct value that a task sees."""
    node, keys = step.node, step.keys
    task = "reducer" if pipeline.receiver else "mapper"
    reason = f"hive.map.aggr is on, so each {task} gives one row for each key that it saw."
    groups = Aggregate(pipeline.rows, keys, grouping_id=node.grouping_id)
    operator = group_by(node, groups, list(keys.values()), GroupByMode.HASH, reason)
    operator.partial = step
    return pipeline.then(operator)


def _in_two_shuffles(
    pipeline: Pipeline,
    step: PartialAggregate,
    keys: Sequence[Expr],
    distinct: Sequence[Expr],
    spread_by: Sequence[Expr],
    settings: TrackedSettings,
    reason: str,
) -> Pipeline:
    """Each reducer of the first shuffle aggregates what it gets; those of the second merge the results."""
    node, merges = step.node, settings.flag("hive.map.aggr")
    first = Shuffle(tuple(spread_by), settings.reducers(node), settings.hash)
    sent = pipeline.send([*map(SortKey, (*keys, *distinct))], first, reason)
    mode = GroupByMode.PARTIALS if merges else GroupByMode.PARTIAL1
    reason = "Each reducer aggregates its share of each key."
    operator = group_by(node, replace(node, calls={}), keys, mode, reason)
    operator.partial = step._replace(merges=True) if merges else PartialAggregate(node)
    reason, fields = "Each key now has a row for each reducer at most, so no key is hot.", node.key_fields
    sent = receive([sent], operator).send([*map(SortKey, fields)], _shuffle(node, fields, settings), reason)
    return receive([sent], group_by(node, node, fields, GroupByMode.FINAL, None), _sorted_by(node))
