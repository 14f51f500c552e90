"""The operator tree: Hive's operators for a statement, before an engine places them in tasks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, singledispatch
from typing import NamedTuple

from hive_kernel.compute.expressions.nodes import Expr, Literal
from hive_kernel.core.datatypes import INT
from hive_kernel.planner.logical.hive_settings import Reducers, TrackedSettings
from hive_kernel.planner.logical.nodes import Plan, Sink, SortKey
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.graph import EdgeKind
from hive_kernel.planner.stages.operators import Operator, OperatorKind, Shuffle

# Hive sorts by a constant where it needs a key and has none, as for OVER ().
CONSTANT_KEY = SortKey(Literal.of(INT, 0))


class Input(NamedTuple):
    source: Node
    rows: Plan
    # Where the rows cross to other tasks: how, and the operator that sends them.
    edge: EdgeKind | None = None
    sender: Operator | None = None


@dataclass(eq=False)
class Node:
    """An operator and its inputs. The branches of a lateral view or a multi-insert share a node."""

    operator: Operator
    inputs: Sequence[Input] = ()
    # Of a shuffle join: map joins of the same sources, one of which may run instead; and the one that is likely to.
    candidates: Sequence[Node] = ()
    likely: Node | None = None
    # Of a skew join: the map joins of the rows that it sets aside.
    skew_joins: Sequence[Node] = ()
    # Of a join on Tez: the last operator of each side branch that sends keys to a scan, and that scan.
    prunes: Sequence[tuple[Node, Plan]] = ()


class Fetch(NamedTuple):
    """Why the client gets a result with no job."""

    reason: str
    reads_rows: bool = True


class Output(NamedTuple):
    """The rows of a query, or of one branch of a multi-insert."""

    sink: Sink
    node: Node
    fetch: Fetch | None = None
    # The last operator of a side branch that summarizes the columns as they are written.
    statistics: Node | None = None


class OperatorTree(NamedTuple):
    outputs: Sequence[Output]
    # Of a multi-insert: the nodes that several of its branches read.
    shared: Sequence[Node] = ()


class Pipeline(NamedTuple):
    """A tree that is being built: its last node, and what is known of the rows that leave it."""

    node: Node
    rows: Plan
    # After a shuffle: the operator that received it.
    receiver: Operator | None = None
    # How its inputs were partitioned, unless other tasks give some of the rows.
    shuffles: Sequence[Shuffle] = ()
    # The expressions that equal each of its sort keys.
    sorted_by: Sequence[frozenset[Expr]] = ()
    # Whether other branches of a multi-insert run in the same tasks.
    is_shared: bool = False

    @staticmethod
    def of(operator: Operator, inputs: Sequence[Input] = ()) -> Pipeline:
        assert operator.rows is not None
        return Pipeline(Node(operator, inputs), operator.rows)

    @property
    def output(self) -> Input:
        return Input(self.node, self.rows)

    def then(self, operator: Operator) -> Pipeline:
        return self._replace(node=Node(operator, [self.output]), rows=operator.rows or self.rows)

    def send(self, sort_by: Sequence[SortKey], shuffle: Shuffle, reason: str, top: int | None = None) -> Input:
        """These rows as an input of a shuffle."""
        shuffle.sort_by = sort_by
        describe = partial(attributes.reduce_output, self.rows, shuffle, top)
        sender = Operator(OperatorKind.REDUCE_SINK, self.rows, describe, reason, shuffle=shuffle)
        return Input(self.node, self.rows, EdgeKind.SHUFFLE, sender)


def receive(inputs: Sequence[Input], receiver: Operator, sorted_by: Sequence[frozenset[Expr]] = ()) -> Pipeline:
    """The reduce side of a shuffle."""
    shuffles = [each.sender.shuffle for each in inputs if each.sender and each.sender.shuffle]
    return Pipeline.of(receiver, inputs)._replace(receiver=receiver, shuffles=shuffles, sorted_by=sorted_by)


@dataclass
class Compilation:
    settings: TrackedSettings
    # What the current branch of a multi-insert reads.
    shared: Pipeline | None = None

    def reuses_shuffle(
        self, pipeline: Pipeline, partition_by: Sequence[Expr], sort_by: Sequence[Expr], reducers: int | None
    ) -> bool:
        """ReduceSink deduplication: make the last shuffle serve for this one too, if it can."""

        def is_prefix(keys: Sequence[Expr]) -> bool:
            return len(keys) <= len(pipeline.sorted_by) and all(
                key in same for key, same in zip(keys, pipeline.sorted_by, strict=False)
            )

        if not ((partition_by or sort_by) and is_prefix(partition_by) and is_prefix(sort_by)):
            return False
        if not self.settings.flag("hive.optimize.reducededuplication"):
            return False
        if reducers is not None and reducers < self.settings.number("hive.optimize.reducededuplication.min.reducer"):
            return False
        for shuffle in pipeline.shuffles:
            shuffle.keys = shuffle.keys[: len(partition_by)] if partition_by else shuffle.keys
            if sort_by and not shuffle.sort_by:
                shuffle.sort_by = [*map(SortKey, shuffle.keys)]
            if reducers is not None:
                shuffle.reducers = Reducers(reducers, "a later step needs this many")
        return True


@singledispatch
def compile_plan(node: Plan, compilation: Compilation) -> Pipeline:
    """Each kind of logical node registers Hive's operators for it."""
    raise NotImplementedError(type(node))
