"""Which join Hive chooses: a shuffle, map, bucket map or sort-merge bucket join."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hive_kernel.errors import HiveError
from hive_kernel.expressions.building import all_of, conjuncts, predicate
from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.flow import Flow, Planning, flow_of
from hive_kernel.planner.mapreduce.join_groups import JoinGroup
from hive_kernel.planner.mapreduce.join_strategies import conditional_join, map_join, merge_join, shuffle_join
from hive_kernel.planner.mapreduce.layout import why_not_bucketed
from hive_kernel.planner.mapreduce.stages import Operator
from hive_kernel.planner.plan import Aggregate, Filter, Join, scans_of
from hive_kernel.planner.sizing import input_bytes
from hive_kernel.syntax.tree import JoinKind
from hive_kernel.wording import in_bytes

_ALL_SMALL = "hive.auto.convert.join.noconditionaltask.size"
_ONE_SMALL = "hive.mapjoin.smalltable.filesize"


@flow_of.register
def flow_of_join(node: Join, planning: Planning) -> Flow:
    group = JoinGroup.ending_with(node)
    flows = [_prepared(group, position, planning) for position in range(len(group.inputs))]
    flow = _hinted(group, flows, planning) or _automatic(group, flows, planning)
    for between in group.filters:
        flow = flow.then(Operator("Filter Operator", node, partial(attributes.filter_, between.predicate)))
    return flow


def _prepared(group: JoinGroup, position: int, planning: Planning) -> Flow:
    """An input without its NULL keys; a semi join's list of keys, without repeats."""
    flow, keys = flow_of(group.inputs[position], planning), group.keys[position]
    if group.drops_null_keys(position) and all(key.is_deterministic for key in keys):
        tests, (last, *others) = [predicate("isnotnull", key) for key in keys], flow.tails
        reason = "A NULL key matches nothing, so those rows are dropped before the join."
        if isinstance(last.rows, Filter) and not (others or flow.is_shared) and last.name == "Filter Operator":
            last.describe = partial(attributes.filter_, all_of([*conjuncts(last.rows.predicate), *tests]))
            last.rows = Filter(last.rows, all_of(tests))
            flow = flow._replace(rows=Filter(flow.rows, all_of(tests)))
        else:
            rows = Filter(flow.rows, all_of(tests))
            flow = flow.then(Operator("Filter Operator", rows, partial(attributes.filter_, rows.predicate), reason))
    if position and group.links[position - 1][0].kind is JoinKind.SEMI:
        once = Aggregate(flow.rows, {field: field for field in flow.rows.fields})
        describe = partial(attributes.group_by, once, once.fields, "hash")
        reason = "A semi join needs each key only once."
        flow = flow.then(Operator("Group By Operator", once, describe, reason, assumes_one_task=True))
    return flow.mapped()


def _hinted(group: JoinGroup, flows: Sequence[Flow], planning: Planning) -> Flow | None:
    if not (small := group.hinted("map_join")) or planning.flag("hive.ignore.mapjoin.hint"):
        return None
    if not (big := [position for position in range(len(flows)) if position not in small]):
        hint = "Leave the largest table out of MAPJOIN: it is the one that streams past the others."
        raise HiveError("All tables are specified as map-table for join", code=10058, hint=hint)
    if len(big) != 1 or big[0] not in group.streamable():
        hint = "MAPJOIN must name every table but one, and none whose unmatched rows an outer join keeps."
        raise HiveError("MAPJOIN cannot be performed with OUTER JOIN", code=10057, hint=hint)
    reasons = [f"Map join: the MAPJOIN hint names {' and '.join(map(group.name, small))}."]
    merges = planning.flag("hive.optimize.bucketmapjoin.sortedmerge")
    by_bucket = planning.flag("hive.optimize.bucketmapjoin") or merges
    if unbucketed := by_bucket and why_not_bucketed(group.inputs, group.keys, sorted_too=False):
        _refuse_if("hive.enforce.bucketmapjoin", 10136, f"Bucketed mapjoin cannot be performed: {unbucketed}", planning)
    if merges:
        if (obstacle := why_not_bucketed(group.inputs, group.keys, sorted_too=True)) is None:
            return merge_join(group, flows, big[0])
        message = f"Sort merge bucketed join could not be performed: {obstacle}"
        _refuse_if("hive.enforce.sortmergebucketmapjoin", 10135, message, planning)
        reasons.append(f"No sort-merge join: {obstacle}.")
    if unbucketed:
        reasons.append(f"No bucket join: {unbucketed}.")
    elif by_bucket:
        reasons[0] = "Bucket map join: with both sides bucketed by the key, a mapper loads one bucket."
    return map_join(group, flows, big[0], " ".join(reasons), by_bucket=by_bucket and not unbucketed)


def _refuse_if(setting: str, code: int, message: str, planning: Planning) -> None:
    if planning.settings.flag(setting):
        raise HiveError(message, code=code, hint=f"For a plain map join, SET {setting}=false;")


def _automatic(group: JoinGroup, flows: Sequence[Flow], planning: Planning) -> Flow:
    streamable, notes = group.streamable(), _passed_over(group, planning)
    streamable.sort(key=lambda position: (flows[position].size is None, flows[position].size or 0), reverse=True)
    if streamable and _may_merge(group, planning):
        if (obstacle := why_not_bucketed(group.inputs, group.keys, sorted_too=True)) is None:
            return merge_join(group, flows, streamable[0])
        notes += f" No sort-merge join: {obstacle}."
    if not streamable:
        return shuffle_join(group, flows, planning, f"Shuffle join: a full outer join cannot be a map join.{notes}")
    if not planning.flag("hive.auto.convert.join"):
        return shuffle_join(group, flows, planning, f"Shuffle join: hive.auto.convert.join is off.{notes}")

    def others(big: int) -> tuple[str, list[int | None]]:
        small = [position for position in range(len(flows)) if position != big]
        return " and ".join(map(group.name, small)), [flows[position].size for position in small]

    for big in streamable if planning.flag("hive.auto.convert.join.noconditionaltask") else ():
        names, sizes = others(big)
        if None not in sizes and (size := sum(filter(None, sizes))) <= planning.number(_ALL_SMALL):
            return map_join(group, flows, big, f"Map join: {names} is {in_bytes(size)}, within {_ALL_SMALL}.{notes}")
    limit, choices = planning.number(_ONE_SMALL), []
    for big in streamable:
        names, sizes = others(big)
        if sum(filter(None, sizes)) <= limit:
            size = sum(input_bytes(plan) for position, plan in enumerate(group.inputs) if position != big)
            known = f"is {in_bytes(size)}," if None not in sizes else "turns out to be"
            reason = f"Map join, {'as' if None not in sizes else 'if'} {names} {known} under {_ONE_SMALL}.{notes}"
            choices.append((big, reason, size <= limit))
    names, sizes = others(streamable[0])
    too_big = f"Shuffle join: {names} is {in_bytes(sum(filter(None, sizes)))}, over {_ONE_SMALL}.{notes}"
    return (
        conditional_join(group, flows, choices, planning) if choices else shuffle_join(group, flows, planning, too_big)
    )


def _is_bucketed(group: JoinGroup) -> bool:
    return any(scan.table.bucketing for scan in scans_of(group.node))


def _may_merge(group: JoinGroup, planning: Planning) -> bool:
    if not _is_bucketed(group):
        return False
    switches = [
        planning.flag(name) for name in ("hive.auto.convert.sortmerge.join", "hive.optimize.bucketmapjoin.sortedmerge")
    ]
    return all(switches)


def _passed_over(group: JoinGroup, planning: Planning) -> str:
    """What the user asked for and will not get."""
    if group.hinted("map_join"):
        return " The MAPJOIN hint is ignored while hive.ignore.mapjoin.hint is on."
    if (
        _is_bucketed(group)
        and planning.settings.flag("hive.optimize.bucketmapjoin")
        and not _may_merge(group, planning)
    ):
        return " No bucket join: on MapReduce it needs a MAPJOIN hint."
    return ""
