"""GROUP BY: on the mappers and the reducers, on the reducers alone, or in two jobs against skew."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.flow import Flow, Planning, flow_of, shuffled
from hive_kernel.planner.mapreduce.layout import table_columns
from hive_kernel.planner.mapreduce.ordering import sending
from hive_kernel.planner.mapreduce.stages import Operator, Shuffle
from hive_kernel.planner.plan import Aggregate, Dealt, Plan, Project, SortKey, field_for
from hive_kernel.planner.sizing import Reducers


@flow_of.register
def flow_of_aggregate(node: Aggregate, planning: Planning) -> Flow:
    flow, keys = flow_of(node.input, planning), tuple(node.keys.values())
    distinct = [item for call in node.calls.values() if call.distinct for item in call.arguments if item not in keys]
    distinct = list(dict.fromkeys(distinct))
    on_mappers, against_skew = planning.flag("hive.map.aggr"), planning.flag("hive.groupby.skewindata")
    if keys and not (distinct or node.grouping_sets or against_skew):
        if _is_sorted_for(node) and planning.flag("hive.map.groupby.sorted"):
            reason = "The table is bucketed and sorted by these keys, so each mapper sees whole groups."
            return flow.then(_operator(node, node, keys, "final", reason))
        if planning.reuses_shuffle(flow, keys, keys, None):
            reason = "The last shuffle already put each group on one reducer, so this needs none."
            return flow.then(_operator(node, node, keys, "complete", reason))._replace(sorted_by=_sorted_by(node))

    if on_mappers:
        flow, keys, distinct = _combined_on_mappers(flow, node, distinct)
    if against_skew and (keys or distinct or not on_mappers):
        reason = "hive.groupby.skewindata is on, so a first job spreads each key over all reducers."
        return _in_two_jobs(flow, node, keys, distinct, (*keys, *distinct) if distinct else (), planning, reason)
    if len(node.grouping_sets) > 1 and len(node.grouping_sets) > planning.number(
        "hive.new.job.grouping.set.cardinality"
    ):
        return _in_two_jobs(flow, node, keys, distinct, keys, planning, "There are too many grouping sets for one job.")
    if keys:
        reason = "All rows of a group must meet on one reducer."
    else:
        reason = "With no GROUP BY there is one group, so one reducer gets " + (
            "every distinct value." if distinct else "it all."
        )
    sent = sending(flow, [*map(SortKey, (*keys, *distinct))], _shuffle(node, keys, planning), reason)
    mode = "complete" if not on_mappers else "final" if against_skew else "mergepartial"
    why = None if on_mappers else "hive.map.aggr is off, so every row crosses the shuffle."
    return shuffled([sent], _operator(node, node, keys, mode, why), _sorted_by(node))


def _operator(node: Aggregate, rows: Plan, keys: Sequence[Expr], mode: str, reason: str | None) -> Operator:
    return Operator("Group By Operator", rows, partial(attributes.group_by, node, keys, mode), reason)


def _sorted_by(node: Aggregate) -> list[frozenset[Expr]]:
    has_distinct = any(call.distinct for call in node.calls.values())
    return [] if node.grouping_sets or has_distinct else [frozenset([field]) for field in node.keys]


def _shuffle(node: Aggregate, keys: Sequence[Expr], planning: Planning) -> Shuffle:
    return Shuffle(tuple(keys), planning.reducers(node) if keys else Reducers(1, "there is only one group"))


def _is_sorted_for(node: Aggregate) -> bool:
    if (found := table_columns(node.input, list(node.keys.values()))) is None:
        return False
    scan, names = found
    bucketing = scan.table.bucketing
    if bucketing is None or len(scan.partitions) > 1 or len(scan.files) > bucketing.count:
        return False
    return {key.name for key in bucketing.sorted_by[: len(names)]} == set(names) >= set(bucketing.columns)


def _combined_on_mappers(
    flow: Flow, node: Aggregate, distinct: Sequence[Expr]
) -> tuple[Flow, tuple[Expr, ...], list[Expr]]:
    """The flow with a row for each key and distinct value, and the fields that then hold those."""
    values: dict[Field, Expr] = {field_for(item, "distinct"): item for item in distinct}
    sets = tuple(left_out << len(values) for left_out in node.grouping_sets)
    keys = {**node.keys, **values}
    groups = Aggregate(flow.rows, keys, {}, sets, node.grouping_id, in_key_order=False)
    source: Plan = groups if values else node  # The node's own groups take no second pass to count.
    if dealt := None if sets else flow.with_reducers():
        rows, reducer = dealt
        source = replace(groups, input=rows, keys={**keys, reducer: reducer})
    combined = Project(source, {field: field for field in groups.fields})
    task = "reducer" if flow.is_reducing else "mapper"
    reason = f"hive.map.aggr is on, so each {task} gives one row for each key that it saw."
    operator = _operator(node, combined, list(keys.values()), "hash", reason)
    operator.assumes_one_task = not (dealt or flow.is_on_one_reducer)
    flow = flow.then(operator)
    return flow, (*node.keys, *filter(None, [node.grouping_id])), list(values)


def _in_two_jobs(
    flow: Flow,
    node: Aggregate,
    keys: Sequence[Expr],
    distinct: Sequence[Expr],
    spread_by: Sequence[Expr],
    planning: Planning,
    reason: str,
) -> Flow:
    """Each reducer of the first job aggregates what it gets; the second job adds those results up."""
    first = Shuffle(tuple(spread_by), planning.reducers(node))
    sent = sending(flow, [*map(SortKey, (*keys, *distinct))], first, reason)
    dealt = Dealt(sent.rows, first.keys, first.reducers.number)
    fields: dict[Field, Expr] = {field_for(key): key for key in keys}
    partials = Aggregate(dealt, {**fields, dealt.reducer: dealt.reducer})
    mode = "partials" if planning.flag("hive.map.aggr") else "partial1"
    halfway = shuffled([sent], _operator(node, partials, keys, mode, "Each reducer aggregates its share of each key."))
    reason = "Each key now has a row for each reducer at most, so no key is hot."
    sent = sending(halfway, [*map(SortKey, fields)], _shuffle(node, list(fields), planning), reason)
    return shuffled([sent], _operator(node, node, list(fields), "final", None), _sorted_by(node))
