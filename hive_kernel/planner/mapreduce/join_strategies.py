"""The stages and operators of each way to join."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.flow import Flow, Planning, local_work_of, shuffled
from hive_kernel.planner.mapreduce.join_groups import JoinGroup
from hive_kernel.planner.mapreduce.ordering import sending
from hive_kernel.planner.mapreduce.skew import HotKeys
from hive_kernel.planner.mapreduce.stages import Attributes, Operator, Shuffle, Stage, StageKind
from hive_kernel.planner.plan import Plan, SortKey
from hive_kernel.planner.sizing import Reducers

_MAP_JOIN_SWITCHES = ("hive.auto.convert.join", "hive.auto.convert.join.noconditionaltask")


def _operator(name: str, group: JoinGroup, reason: str, **more: str) -> Operator:
    def describe() -> Attributes:
        return {**attributes.join(group.links, group.keys), **{f"{label}:": value for label, value in more.items()}}

    if len(group.links) > 1:
        reason += f" All {len(group.inputs)} inputs are joined on one key, so one operator joins them."
    return Operator(name, group.node, describe, reason)


def shuffle_join(group: JoinGroup, flows: Sequence[Flow], planning: Planning, reason: str) -> Flow:
    if group.keys[0]:
        reducers, why = planning.reducers(group.node), "Rows with equal keys must meet on one reducer."
    else:
        reducers, why = (
            Reducers(1, "the join has no key to deal rows by"),
            "A cross product sends every row to one reducer.",
        )
    against_skew = bool(group.keys[0]) and group.is_inner and planning.flag("hive.optimize.skewjoin")
    hot = HotKeys(group, planning.number("hive.skewjoin.key")) if against_skew else None
    sent = []
    for position, (flow, keys) in enumerate(zip(flows, group.keys, strict=True)):
        kept = hot.share(flow.rows, position, None) if hot else None
        shuffle = Shuffle(keys, reducers, is_streamed=position == group.streamed, kept=kept)
        sent.append(sending(flow, [*map(SortKey, keys)], shuffle, why))
    streamed = (
        f"{group.name(group.streamed)}, {'as STREAMTABLE says' if group.hinted('streamed') else 'the last input'}"
    )
    reason += f" For each key a reducer buffers the other rows and streams those of {streamed}."
    join = _operator("Join Operator", group, reason, **({"handleSkewJoin": "true"} if hot else {}))
    if hot:
        return _with_skew_stages(shuffled(sent, join), [flow.rows for flow in sent], group, hot, planning)
    # Hive leaves a join's shuffle alone while either setting might yet make a map join of it.
    is_reusable = not group.pads_left and not any(map(planning.settings.flag, _MAP_JOIN_SWITCHES))
    return shuffled(sent, join, [frozenset(same) for same in zip(*group.keys, strict=True)] if is_reusable else ())


def _with_skew_stages(flow: Flow, inputs: Sequence[Plan], group: JoinGroup, hot: HotKeys, planning: Planning) -> Flow:
    """After the shuffle join, a map join for the hot keys of each input that it buffers."""
    reason = "Hive starts a map join for the keys that had hive.skewjoin.key rows or more, if any did."
    choice = Stage(StageKind.CONDITIONAL, depends_on=[flow.job], reason=reason)
    joins = {flow.job: flow.tails[0]}
    joins[flow.job].share = hot.joined_share(None)
    for big in hot.buffered:
        sides = []
        for position, rows in enumerate(inputs):
            scan = Operator("TableScan", set_aside := hot.share(rows, position, big), reads=[flow.job])
            sides.append(Flow(set_aside, [scan], Stage(StageKind.JOB, map_trees=[scan])))
        joined = map_join(group, sides, big, "Skew join: many mappers share the hot keys' rows.")
        choice.consists_of.append(local_work_of(joined.job))
        joined.job.started_by = choice
        joins[joined.job] = joined.tails[0]
        joins[joined.job].share = hot.joined_share(big)
    planning.skew_joins.append(joins)
    return flow._replace(tails=list(joins.values()), alternatives=list(joins)[1:])


def map_join(group: JoinGroup, flows: Sequence[Flow], big: int, reason: str, *, by_bucket: bool = False) -> Flow:
    job, describe = flows[big].job, partial(attributes.join_keys, group.keys)
    join = _operator("Map Join Operator", group, reason)
    for position, flow in enumerate(flows):
        if position != big:
            small = flow.on_its_own()
            small.then(
                Operator(
                    "HashTable Sink Operator",
                    small.rows,
                    describe,
                    f"{group.name(position)} is held in memory, by key.",
                    hashed_for=join,
                )
            )
            local_work_of(job).map_trees += small.job.map_trees
            job.depends_on += small.job.depends_on
    join.details = {"Position of Big Table:": str(big), **({"BucketMapJoin:": "true"} if by_bucket else {})}
    return flows[big].then(join)._replace(size=None)


def merge_join(group: JoinGroup, flows: Sequence[Flow], big: int) -> Flow:
    reason = (
        "Sort-merge bucket join: every side is bucketed and sorted by the key, so a mapper merges"
        " matching files with no shuffle and no hash table."
    )
    join = _operator("Sorted Merge Bucket Map Join Operator", group, reason)
    join.details = {"Position of Big Table:": str(big), "BucketMapJoin:": "true"}
    join.side_inputs = [root for position, flow in enumerate(flows) if position != big for root in flow.job.map_trees]
    return flows[big].then(join)._replace(size=None)


def conditional_join(
    group: JoinGroup, flows: Sequence[Flow], choices: Sequence[tuple[int, str, bool]], planning: Planning
) -> Flow:
    """Hive compiles a map join for each (big input, reason, whether it is likely), and picks when it runs."""
    flows = [flow.on_its_own() for flow in flows]
    needs = [stage for flow in flows for stage in flow.job.depends_on]
    choice = Stage(StageKind.CONDITIONAL, depends_on=needs, reason="Hive chooses the join once it knows the sizes.")
    options = [map_join(group, [flow.copied() for flow in flows], big, reason) for big, reason, _ in choices]
    fallback = shuffle_join(group, flows, planning, "Shuffle join, if no side is small enough for a map join.")
    expected = next((option for option, (*_, is_likely) in zip(options, choices, strict=True) if is_likely), fallback)
    for option in (*options, fallback):
        job = option.job
        job.depends_on, job.started_by, job.is_expected = [], choice, option is expected
        choice.consists_of.append(job.local_work or job)
        if job.local_work:
            job.local_work.backup, job.local_work.is_expected = fallback.job, job.is_expected
    for job in fallback.alternatives:  # A skew join's further jobs run only after the shuffle join.
        job.is_expected = local_work_of(job).is_expected = fallback.job.is_expected
    tails = [tail for option in (*options, fallback) for tail in option.tails]
    return Flow(
        group.node, tails, options[0].job, alternatives=[*(option.job for option in options[1:]), *fallback.jobs]
    )
