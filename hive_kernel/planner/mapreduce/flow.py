"""A plan being cut into jobs: the open end of its operators, and the steps that grow it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import NamedTuple

from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.nodes import carrying, tells_reducer
from hive_kernel.planner.mapreduce.stages import Operator, Shuffle, Stage, StageKind, twins_of
from hive_kernel.planner.plan import Dealt, Plan
from hive_kernel.planner.sizing import Reducers, reducers_for
from hive_kernel.settings import Settings

_REDUCER_SETTINGS = ("mapreduce.job.reduces", "hive.exec.reducers.bytes.per.reducer")


class Flow(NamedTuple):
    """Rows on their way through a job."""

    rows: Plan
    tails: Sequence[Operator]
    job: Stage
    is_reducing: bool = False
    # Other jobs that give these rows instead, or as well, as Hive decides when it runs.
    alternatives: Sequence[Stage] = ()
    # The bytes of the tables that this job's mappers read, where that is all that they read.
    size: int | None = None
    # After a shuffle: the expressions that equal each of its sort keys, and its Reduce Output Operators.
    sorted_by: Sequence[frozenset[Expr]] = ()
    shuffles: Sequence[Shuffle] = ()
    # The branches of a multi-insert share one job's mappers.
    is_shared: bool = False

    @property
    def jobs(self) -> list[Stage]:
        return [self.job, *self.alternatives]

    @property
    def is_on_one_reducer(self) -> bool:
        return self.is_reducing and not self.alternatives and self.shuffles[0].reducers.number == 1

    def with_reducers(self) -> tuple[Plan, Field] | None:
        """These rows with a field for the reducer that each is on, where there are several and the keys tell which."""
        receiver = self.job.reduce_tree and self.job.reduce_tree.rows
        if not (self.is_reducing and receiver) or self.alternatives or self.is_on_one_reducer:
            return None
        shuffle = self.shuffles[0]
        if not (shuffle.keys and all(tells_reducer(key, receiver) for key in shuffle.keys)):
            return None
        dealt = Dealt(receiver, shuffle.keys, shuffle.reducers.number, shuffle.bucketing_version)
        rows = carrying(self.rows, dealt)
        return (rows, dealt.reducer) if rows else None

    def then(self, operator: Operator) -> Flow:
        for tail in self.tails:
            tail.children.append(operator)
        return self._replace(rows=operator.rows or self.rows, tails=[operator])

    def mapped(self) -> Flow:
        """These rows on the map side of a job that has no reduce side yet."""
        is_spent = self.is_reducing or self.alternatives or self.job.reduce_tree is not None
        # A map join's job is merged into the job after it, but not where it has several branches to feed.
        return self.handed_on() if is_spent or (self.is_shared and self.job.local_work) else self

    def on_its_own(self) -> Flow:
        """These rows from map work that can be moved or copied: no other branch shares it, and it has no map join."""
        return self.handed_on() if self.is_shared or self.job.local_work else self

    def handed_on(self) -> Flow:
        """End the job with a temporary file, and start another that reads it."""
        reason = "A job shuffles once at most, so its rows go to HDFS for the next job to read."
        self.then(Operator("File Output Operator", self.rows, attributes.temporary_file, reason))
        scan = Operator("TableScan", self.rows, reads=self.jobs)
        return Flow(self.rows, [scan], Stage(StageKind.JOB, map_trees=[scan], depends_on=self.jobs))

    def copied(self) -> Flow:
        """The same map work, in a job of its own."""
        twins = twins_of(self.job.map_trees)
        job = Stage(
            StageKind.JOB, map_trees=[twins[root] for root in self.job.map_trees], depends_on=[*self.job.depends_on]
        )
        return self._replace(tails=[twins[tail] for tail in self.tails], job=job)


def joined_jobs(flows: Sequence[Flow]) -> Stage:
    """One job for the map work of several flows."""
    host = next((flow.job for flow in flows if flow.is_shared), flows[0].job)
    for guest in dict.fromkeys(flow.job for flow in flows if flow.job is not host):
        host.map_trees += guest.map_trees
        host.depends_on += guest.depends_on
        if guest.local_work:
            local = local_work_of(host)
            local.map_trees += guest.local_work.map_trees
    return host


def local_work_of(job: Stage) -> Stage:
    if job.local_work is None:
        job.local_work = Stage(
            StageKind.LOCAL, reason="The client reads the small tables into hash tables, which go to every mapper."
        )
    return job.local_work


def shuffled(sent: Sequence[Flow], receiver: Operator, sorted_by: Sequence[frozenset[Expr]] = ()) -> Flow:
    """The reduce side of the job whose map side ends with these Reduce Output Operators."""
    job = joined_jobs(sent)
    shuffles = [tail.shuffle for flow in sent for tail in flow.tails if tail.shuffle]
    job.reduce_tree, job.reducers = receiver, shuffles[0].reducers
    assert receiver.rows is not None
    return Flow(receiver.rows, [receiver], job, is_reducing=True, sorted_by=sorted_by, shuffles=shuffles)


@dataclass
class Planning:
    """The settings, which remember being asked; a multi-insert's source; and the skew joins so far."""

    settings: Settings
    consulted: dict[str, None] = field(default_factory=dict)
    shared: Flow | None = None
    # For each skew join, its jobs and the join operator in each.
    skew_joins: list[dict[Stage, Operator]] = field(default_factory=list)

    def flag(self, name: str) -> bool:
        self.consulted[name] = None
        return self.settings.flag(name)

    def number(self, name: str) -> int:
        self.consulted[name] = None
        return self.settings.number(name)

    def word(self, name: str) -> str:
        self.consulted[name] = None
        return (self.settings.get(name) or "").lower()

    def reducers(self, plan: Plan) -> Reducers:
        self.consulted.update(dict.fromkeys(_REDUCER_SETTINGS))
        return reducers_for(plan, self.settings)

    def reuses_shuffle(
        self, flow: Flow, partition_by: Sequence[Expr], sort_by: Sequence[Expr], reducers: int | None
    ) -> bool:
        """Whether the shuffle just done serves for this one too: Hive's ReduceSink deduplication."""

        def leads(keys: Sequence[Expr]) -> bool:
            return len(keys) <= len(flow.sorted_by) and all(
                key in same for key, same in zip(keys, flow.sorted_by, strict=False)
            )

        if not (flow.is_reducing and (partition_by or sort_by) and leads(partition_by) and leads(sort_by)):
            return False
        if not self.flag("hive.optimize.reducededuplication"):
            return False
        if reducers is not None and reducers < self.number("hive.optimize.reducededuplication.min.reducer"):
            return False
        for shuffle in flow.shuffles:
            shuffle.keys = shuffle.keys[: len(partition_by)] if partition_by else shuffle.keys
            if reducers is not None:
                flow.job.reducers = shuffle.reducers = Reducers(reducers, "a later step needs this many")
        return True


@singledispatch
def flow_of(node: Plan, planning: Planning) -> Flow:
    """Each kind of plan node registers how Hive runs it."""
    raise NotImplementedError(type(node))
