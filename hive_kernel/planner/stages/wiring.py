"""Where each operator that is expected to run gets its rows from: its own task, an edge, or an earlier job's files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_kernel.planner.logical.nodes import Plan
from hive_kernel.planner.stages.graph import EdgeKind, Stage, StagePlan, Vertex
from hive_kernel.planner.stages.operators import Operator, OperatorKind, walk


class Feed(NamedTuple):
    """One input of an operator."""

    sender: Operator
    edge: EdgeKind | None = None
    # Whether a row stays in the task of the same number.
    keeps_task: bool = False
    # False for the small side of a map join, whose rows go wherever the big side's are.
    decides_task: bool = True


class Wiring:
    def __init__(self, stages: StagePlan) -> None:
        expected = stages.expected()
        self.operators = expected.operators()
        self.feeds: dict[Operator, list[Feed]] = {operator: [] for operator in self.operators}
        self.stages: dict[Operator, Stage] = {}
        self.vertices: dict[Operator, Vertex] = {}
        # What a sort-merge join reads by itself, beside the split that its mapper was given.
        self.side_inputs: set[Operator] = set()
        for stage in expected.stages:
            for vertex in stage.vertices:
                self._place(vertex.roots, stage, vertex)
            for edge in stage.edges:
                if edge.kind is not EdgeKind.PRUNING:
                    is_small_side = edge.kind in (EdgeKind.BROADCAST, EdgeKind.BUCKET)
                    feed = Feed(edge.sender, edge.kind, edge.kind is EdgeKind.ONE_TO_ONE, not is_small_side)
                    self.feeds[edge.receiver].append(feed)
        for operator in self.operators:
            is_fetch = operator.kind is OperatorKind.LIST_SINK
            earlier = self.stages[operator].depends_on if is_fetch else operator.reads
            self.feeds[operator] += map(Feed, _writers(operator.rows, earlier))

    def _place(self, roots: list[Operator], stage: Stage, vertex: Vertex) -> None:
        for operator in walk(roots):
            self.stages[operator], self.vertices[operator] = stage, vertex
            for child in operator.children:
                self.feeds[child].append(Feed(operator, keeps_task=True))
            beside = list(walk(operator.side_inputs))
            self.side_inputs.update(beside)
            self._place([*operator.side_inputs], stage, vertex)
            self.feeds[operator] += (Feed(each, decides_task=False) for each in beside if not each.children)


def _writers(rows: Plan | None, stages: Sequence[Stage]) -> list[Operator]:
    """The operators whose files hold these rows. A skew join sets aside some of those that were sent to it."""
    earlier = [each for stage in stages if stage.is_expected for each in stage.operators()]
    files = [each for each in earlier if each.kind is OperatorKind.FILE_SINK and each.rows is rows]
    return files or [each for each in earlier if each.shuffle and each.rows in [*_left_inputs(rows)]]


def _left_inputs(plan: Plan | None) -> Iterator[Plan]:
    while plan:
        yield plan
        plan = next(iter(plan.inputs), None)
