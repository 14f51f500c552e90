"""Asking the planner for a join strategy, as a user would, and reading off what it chose."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hive_kernel.errors import HiveError
from hive_kernel.exploring.joins.question import JoinQuestion, topmost_join
from hive_kernel.exploring.trials import LENIENT, Snapshot
from hive_kernel.planner.bucketing import why_not_bucketed
from hive_kernel.planner.join_strategy import JoinGroup, JoinStrategy
from hive_kernel.planner.plan import Filter, Join, Plan
from hive_kernel.planner.sizing import input_bytes
from hive_kernel.planner.stages import plan_stages
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.operators import Shuffle

SETTINGS: Mapping[str, Mapping[str, str]] = {
    "shuffle": {"hive.auto.convert.join": "false"},
    "map": {"hive.auto.convert.join": "true"},
    "bucket": {"hive.optimize.bucketmapjoin": "true", "hive.ignore.mapjoin.hint": "false"},
    "merge": {"hive.auto.convert.sortmerge.join": "true", "hive.optimize.bucketmapjoin.sortedmerge": "true"},
}
# Whatever the session has turned on must not choose another strategy than the one asked for.
_OTHERWISE = {
    "hive.optimize.bucketmapjoin": "false",
    "hive.optimize.bucketmapjoin.sortedmerge": "false",
    "hive.optimize.skewjoin": "false",
}
_STRATEGIES = {
    JoinStrategy.SHUFFLE: "shuffle",
    JoinStrategy.MAP: "map",
    JoinStrategy.BUCKET_MAP: "bucket",
    JoinStrategy.SORT_MERGE: "merge",
}


@dataclass(frozen=True)
class Choice:
    """What the planner made of a request, which may be another strategy."""

    script: str
    strategy: str
    reason: str  # for its being another
    join: Join
    result: Plan  # the join, under any WHERE that stays above it
    # The rows that each side sends to the join, and how a shuffle partitions them.
    inputs: Sequence[Plan]
    shuffles: Sequence[Shuffle]
    big: int | None  # the side whose files the mappers read, where there is no shuffle


def choose(snapshot: Snapshot, question: JoinQuestion, strategy: str, reducers: int) -> Choice:
    settings = {**SETTINGS[strategy], **({"mapreduce.job.reduces": str(reducers)} if strategy == "shuffle" else {})}
    with snapshot.trial({**LENIENT, **_OTHERWISE, **settings}) as trial:
        query = question.query(trial)
        plan = trial.optimized(trial.bound(query))
        if sum(isinstance(node, Join) for node in plan.walk()) > 1:
            hint = "EXPLAIN shows how several joins run. Here, store the view's rows in a table first."
            raise HiveError("The steps are those of one join, and a view here holds another", hint=hint)
        if strategy == "bucket" and (small := _small_side(topmost_join(plan))) is not None:
            query = question.query(trial, f"/*+ MAPJOIN({question.sources[small].alias}) */ *")
            plan = trial.optimized(trial.bound(query))
        stages = plan_stages(plan, trial.context.settings)
    join = topmost_join(plan)
    stage, joiner = next(
        (stage, operator)
        for stage in stages.stages
        for operator in stage.operators()
        if stage.is_expected and operator.rows is join and operator.strategy
    )
    assert joiner.strategy is not None
    obstacle = None
    if strategy in ("bucket", "merge"):
        keys = JoinGroup.ending_with(join).keys
        obstacle = why_not_bucketed(join.inputs, keys, sorted_too=strategy == "merge")
    return Choice(
        script="".join(f"SET {name}={value};\n" for name, value in settings.items()) + query,
        strategy=_STRATEGIES[joiner.strategy],
        reason=f"The buckets do not fit: {obstacle}." if obstacle else joiner.reason or "",
        join=join,
        result=next(node for node in plan.walk() if isinstance(node, Filter | Join)),
        inputs=[_as_it_arrives(side, join, stages) for side in join.inputs],
        shuffles=[operator.shuffle for operator in stage.operators() if operator.shuffle],
        big=joiner.big_table,
    )


def _as_it_arrives(side: Plan, join: Join, stages: StagePlan) -> Plan:
    """A side after all that Hive does to it before the join, such as dropping its NULL keys."""
    nodes = {each.rows: list(each.rows.walk()) for each in stages.operators() if each.rows}
    before = [rows for rows in nodes if side in nodes[rows] and join not in nodes[rows]]
    return max(before, key=lambda rows: len(nodes[rows]), default=side)


def _small_side(join: Join) -> int | None:
    """The side to name in a MAPJOIN hint. A full join has none."""
    streamable = JoinGroup.ending_with(join).streamable()
    return 1 - max(streamable, key=lambda side: input_bytes(join.inputs[side])) if streamable else None
