"""Cuts an operator tree into MapReduce jobs.

A job has one map vertex and at most one reduce vertex. Whatever must run on mappers after that (another shuffle's
sender, a union, a map join) starts a new job, which reads a temporary file.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.nodes import Plan
from hive_kernel.planner.stages import attributes, delivery
from hive_kernel.planner.stages.graph import SHUFFLES, Edge, EdgeKind, Stage, StageKind, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Operator, OperatorKind, copies_of
from hive_kernel.planner.stages.tree import Node, OperatorTree, Output


def cut_into_jobs(tree: OperatorTree, settings: Settings) -> list[Stage]:
    placer, ends = _Placer(tree.shared), []
    for output in tree.outputs:
        ends.append(_deliver(output, placer.place(output.node), settings))
    for output, end in zip(tree.outputs, ends, strict=True):
        if output.statistics:  # Last, so that the rows' own shuffles have the first choice of a job.
            end.depends_on += placer.place(output.statistics).then(delivery.summary_sink(output.statistics)).jobs
    stages = delivery.in_order(ends)
    for joins in placer.skew_joins:
        if all(job.is_expected for job in joins):
            _copy_into_each_job(joins)
    return stages


class _Placement(NamedTuple):
    """Where some rows are made: the job, and its last operators so far."""

    job: Stage
    tails: Sequence[Operator]
    # Other jobs that give these rows instead, or as well, as Hive decides when it runs.
    alternatives: Sequence[Stage] = ()
    # The branches of a multi-insert share one job's mappers.
    is_shared: bool = False

    @staticmethod
    def new_job(scan: Operator) -> _Placement:
        return _Placement(job_of([scan]), [scan])

    @property
    def jobs(self) -> list[Stage]:
        return [self.job, *self.alternatives]

    @property
    def map_roots(self) -> list[Operator]:
        return self.job.roots(VertexKind.MAP)

    def then(self, operator: Operator) -> _Placement:
        for tail in self.tails:
            tail.children.append(operator)
        return _Placement(self.job, [operator], self.alternatives, self.is_shared)

    def on_map_side(self, rows: Plan) -> _Placement:
        """The rows on the mappers of a job that has no reduce side yet."""
        # A map join's job is merged into the job after it, but not where it has several branches to feed.
        must_cut = _has_reducers(self.job) or self.alternatives or (self.is_shared and self.job.local_work)
        return self._cut(rows) if must_cut else self

    def movable(self, rows: Plan) -> _Placement:
        """The rows from map work that can be moved or copied: no other branch shares it, and it has no map join."""
        return self._cut(rows) if self.is_shared or self.job.local_work else self

    def copy(self) -> _Placement:
        """The same map work, in a job of its own."""
        copies = copies_of(self.map_roots)
        job = job_of([copies[root] for root in self.map_roots])
        job.depends_on = [*self.job.depends_on]
        return _Placement(job, [copies[tail] for tail in self.tails])

    def _cut(self, rows: Plan) -> _Placement:
        """End the job with a temporary file, and start another that reads it."""
        reason = "A job shuffles once at most, so its rows go to HDFS for the next job to read."
        self.then(Operator(OperatorKind.FILE_SINK, rows, attributes.temporary_file, reason))
        placed = _Placement.new_job(Operator(OperatorKind.TABLE_SCAN, rows, reads=self.jobs))
        placed.job.depends_on = self.jobs
        return placed


class _Placer:
    """Places each node of a tree in a job, after its inputs."""

    def __init__(self, shared: Sequence[Node]) -> None:
        self._shared = shared
        self._placed: dict[Node, _Placement] = {}
        # For each skew join, its jobs and the join operator in each.
        self.skew_joins: list[dict[Stage, Operator]] = []

    def place(self, node: Node) -> _Placement:
        if node not in self._placed:
            placed = self._place(node)
            self._placed[node] = placed._replace(is_shared=True) if node in self._shared else placed
        return self._placed[node]

    def _place(self, node: Node) -> _Placement:
        operator = node.operator
        if not node.inputs:
            return _Placement.new_job(operator)
        is_shuffled = node.inputs[0].edge in SHUFFLES
        if not (is_shuffled or operator.strategy or operator.kind is OperatorKind.UNION):
            # The two inputs of a lateral view's join are in one job.
            placed, *_ = [self.place(each.source).then(operator) for each in node.inputs]
            return placed
        sides = [self.place(each.source).on_map_side(each.rows) for each in node.inputs]
        if node.candidates:
            return self._conditional_join(node, sides)
        if is_shuffled:
            return self._shuffle(node, sides)
        if operator.big_table is not None:
            return _map_side_join(node, sides)
        return _Placement(_merged(sides), [tail for side in sides for tail in side.tails]).then(operator)

    def _shuffle(self, node: Node, sides: Sequence[_Placement]) -> _Placement:
        job, senders = _merged(sides), [each.sender for each in node.inputs if each.sender]
        for side, sender in zip(sides, senders, strict=True):
            side.then(sender)
            job.edges.append(Edge(EdgeKind.SHUFFLE, sender, node.operator))
        assert senders[0].shuffle is not None
        job.vertices.append(Vertex(VertexKind.REDUCE, [node.operator], senders[0].shuffle.reducers))
        return self._with_skew_joins(node, job) if node.skew_joins else _Placement(job, [node.operator])

    def _with_skew_joins(self, node: Node, job: Stage) -> _Placement:
        """After the shuffle join, a map join for the hot keys of each input that it buffers."""
        reason = "Hive starts a map join for the keys that had hive.skewjoin.key rows or more, if any did."
        choice, joins = Stage(StageKind.CONDITIONAL, depends_on=[job], reason=reason), {job: node.operator}
        for join in node.skew_joins:
            for each in join.inputs:
                each.source.operator.reads = [job]
            later = self.place(join).job
            choice.consists_of.append(_local_work(later))
            later.started_by, joins[later] = choice, join.operator
        self.skew_joins.append(joins)
        return _Placement(job, list(joins.values()), list(joins)[1:])

    def _conditional_join(self, node: Node, sides: Sequence[_Placement]) -> _Placement:
        """Hive compiles a job for each candidate and for the shuffle join, and picks one when it runs."""
        sides = [side.movable(each.rows) for side, each in zip(sides, node.inputs, strict=True)]
        needs = [stage for side in sides for stage in side.job.depends_on]
        reason = "Hive chooses the join once it knows the sizes."
        choice = Stage(StageKind.CONDITIONAL, depends_on=needs, reason=reason)
        options = {each: _map_side_join(each, [side.copy() for side in sides]) for each in node.candidates}
        options[node] = fallback = self._shuffle(node, sides)
        for each, (job, *_) in options.items():
            job.depends_on, job.started_by, job.is_expected = [], choice, each is (node.likely or node)
            choice.consists_of.append(job.local_work or job)
            if job.local_work:
                job.local_work.backup, job.local_work.is_expected = fallback.job, job.is_expected
        for job in fallback.alternatives:  # A skew join's further jobs run only after the shuffle join.
            job.is_expected = _local_work(job).is_expected = fallback.job.is_expected
        first, *others = (job for option in options.values() for job in option.jobs)
        return _Placement(first, [tail for option in options.values() for tail in option.tails], others)


def _map_side_join(node: Node, sides: Sequence[_Placement]) -> _Placement:
    """A broadcast side runs in the client, as the job's local work."""
    join = node.operator
    assert join.big_table is not None
    big = sides[join.big_table]
    for position, (side, each) in enumerate(zip(sides, node.inputs, strict=True)):
        if each.sender:
            small = side.movable(each.rows).then(each.sender)
            _local_work(big.job).vertices[0].roots += small.map_roots
            big.job.depends_on += small.job.depends_on
            big.job.edges.append(Edge(EdgeKind.BROADCAST, each.sender, join))
        elif position != join.big_table:
            join.side_inputs = [*join.side_inputs, *side.map_roots]
    return big.then(join)


def job_of(roots: list[Operator]) -> Stage:
    return Stage(StageKind.MAP_REDUCE, vertices=[Vertex(VertexKind.MAP, roots)])


def _has_reducers(job: Stage) -> bool:
    return job.vertices[-1].kind is VertexKind.REDUCE


def _local_work(job: Stage) -> Stage:
    if job.local_work is None:
        reason = "The client reads the small tables into hash tables, which go to every mapper."
        job.local_work = Stage(StageKind.LOCAL, vertices=[Vertex(VertexKind.CLIENT, [])], reason=reason)
    return job.local_work


def _merged(sides: Sequence[_Placement]) -> Stage:
    """One job for the map work of several."""
    job = next((side.job for side in sides if side.is_shared), sides[0].job)
    for other in dict.fromkeys(side.job for side in sides if side.job is not job):
        job.vertices[0].roots += other.roots(VertexKind.MAP)
        job.edges += other.edges
        job.depends_on += other.depends_on
        if other.local_work:
            _local_work(job).vertices[0].roots += other.local_work.roots(VertexKind.CLIENT)
    return job


def _deliver(output: Output, placed: _Placement, settings: Settings) -> Stage:
    if output.fetch:
        return delivery.fetch_without_job(output, lambda sink: placed.then(sink).map_roots)
    placed.then(delivery.file_sink(output))
    had_reducers = _has_reducers(placed.job) or placed.job.local_work  # A map join starts out as a shuffle join.
    merges = "hive.merge.mapredfiles" if had_reducers else "hive.merge.mapfiles"
    return delivery.after_jobs(output, placed.jobs, merges, job_of, settings)


def _copy_into_each_job(joins: Mapping[Stage, Operator]) -> None:
    """Each of a skew join's jobs has its own copy of the operators after its join, since each sees its own rows."""
    for join in joins.values():
        copies = copies_of(join.children)
        join.children = [copies[child] for child in join.children]
