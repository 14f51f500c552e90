"""Cuts an operator tree into the vertices of one Tez graph.

Each scan starts a map vertex and each shuffle a reducer, which may feed further vertices with no file between.
A union runs nothing: whatever follows it, up to the next edge, runs in each vertex that gives it rows.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import NamedTuple

from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.nodes import Plan
from hive_kernel.planner.stages import delivery
from hive_kernel.planner.stages.graph import SHUFFLES, Edge, EdgeKind, Stage, StageKind, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Operator, OperatorKind, walk
from hive_kernel.planner.stages.tree import Input, Node, OperatorTree, Output
from hive_kernel.storage.warehouse.staging import TableTarget

_WAITS_FOR_KEYS = "It waits for a join's keys, and skips the partitions that have none of them."
_NAMES = {VertexKind.MAP: "Map", VertexKind.REDUCE: "Reducer", VertexKind.UNION: "Union"}


def cut_into_vertices(tree: OperatorTree, settings: Settings) -> list[Stage]:
    placer = _Placer()
    if (first := tree.outputs[0]).fetch:
        ends = placer.place(first.node)
        return delivery.in_order(
            [delivery.fetch_without_job(first, lambda sink: placer.then(ends, sink)[0].vertex.roots)]
        )
    for output in tree.outputs:
        placer.then(placer.place(output.node), delivery.file_sink(output))
        if output.statistics:
            placer.then(placer.place(output.statistics), delivery.summary_sink(output.statistics))
    job = placer.finish()
    reason = "Hive waits for the whole graph before it moves any file."
    collection = Stage(StageKind.COLLECTION, depends_on=[job], reason=reason)
    return delivery.in_order([_deliver(output, job, collection, settings) for output in tree.outputs])


def job_of(roots: list[Operator]) -> Stage:
    """A graph of one map vertex."""
    return Stage(StageKind.TEZ, vertices=[Vertex(VertexKind.MAP, roots, name="Map 1")])


def _deliver(output: Output, job: Stage, collection: Stage, settings: Settings) -> Stage:
    waits_for = collection if isinstance(output.sink.target, TableTarget) else job
    last = delivery.after_jobs(output, [waits_for], "hive.merge.tezfiles", job_of, settings)
    if last.kind is StageKind.STATISTICS:
        last.label = "Stats Work"
    return last


class _End(NamedTuple):
    """The last operator so far of a vertex that makes some of a node's rows. After a union there are several."""

    vertex: Vertex
    tail: Operator


class _Placer:
    """Places each node of a tree in a vertex, after its inputs."""

    def __init__(self) -> None:
        self._placed: dict[Node, list[_End]] = {}
        self._scans: dict[Plan | None, Operator] = {}
        self._edges: list[Edge] = []
        self._maps: list[Vertex] = []
        self._unions: dict[Vertex, Vertex] = {}  # by member
        self._feeds: dict[Vertex, list[Vertex]] = {}  # by shuffles
        self._needs: dict[Vertex, list[Vertex]] = {}  # by any edge
        self._vertex_of: dict[Operator, Vertex] = {}

    def place(self, node: Node) -> list[_End]:
        if node not in self._placed:
            self._placed[node] = self._place(node)
            for events, scan in node.prunes:
                self._connect(EdgeKind.PRUNING, self.place(events), self._scans[scan])
                self._scans[scan].reason = _WAITS_FOR_KEYS
        return self._placed[node]

    def then(self, ends: Sequence[_End], operator: Operator) -> list[_End]:
        """Add the operator to each of these vertices. After a union each has a copy of its own."""
        placed: list[_End] = []
        for end in ends:
            own = replace(operator, children=[]) if placed else operator
            end.tail.children.append(own)
            self._vertex_of[own] = end.vertex
            placed.append(end._replace(tail=own))
        return placed

    def finish(self) -> Stage:
        for member, union in self._unions.items():
            union.members.append(member)
            self._needs.setdefault(union, []).append(member)
        for vertex, needed in self._needs.items():
            needed += [self._unions[each] for each in needed if self._unions.get(each, vertex) is not vertex]
        numbered = list(dict.fromkeys(self._downstream(self._maps, set())))
        for number, vertex in enumerate(numbered, 1):
            vertex.name = f"{_NAMES[vertex.kind]} {number}"
        ordered = TopologicalSorter({vertex: self._needs.get(vertex, []) for vertex in numbered}).static_order()
        reason = "The whole statement is one graph: its vertices pass rows to each other, and write no file between."
        return Stage(StageKind.TEZ, vertices=list(ordered), edges=self._edges, reason=reason)

    def _downstream(self, vertices: Sequence[Vertex], seen: set[Vertex]) -> Iterator[Vertex]:
        """In the order in which Hive numbers them: from each scan, as far as its shuffles lead."""
        for vertex in vertices:
            if vertex not in seen:
                seen.add(vertex)
                yield from filter(None, [vertex, self._unions.get(vertex)])
                yield from self._downstream(self._feeds.get(vertex, []), seen)

    def _place(self, node: Node) -> list[_End]:
        operator = node.operator
        if not node.inputs:
            self._maps.append(vertex := Vertex(VertexKind.MAP, [operator]))
            self._scans[operator.rows] = operator
            return self._start(vertex)
        sides = [self.place(each.source) for each in node.inputs]
        if node.inputs[0].edge in SHUFFLES:
            return self._shuffle(node, sides)
        if operator.big_table is not None:
            return self._map_side_join(node, sides, operator.big_table)
        if operator.kind is OperatorKind.UNION:
            ends = [end for side in sides for end in side]
            # A union of unions is one.
            self._unions |= dict.fromkeys((end.vertex for end in ends), Vertex(VertexKind.UNION, []))
            return ends
        ends = self.then(sides[-1], operator)
        for side in sides[:-1]:  # The two inputs of a lateral view's join are in one vertex.
            for other, end in zip(side, ends, strict=True):
                other.tail.children.append(end.tail)
        return ends

    def _start(self, vertex: Vertex) -> list[_End]:
        self._vertex_of[vertex.roots[0]] = vertex
        return [_End(vertex, vertex.roots[0])]

    def _send(self, source: Input, side: Sequence[_End], receivers: Sequence[_End]) -> None:
        assert source.edge is not None and source.sender is not None
        senders, shuffle = self.then(side, source.sender), source.sender.shuffle
        is_unsorted = source.edge is EdgeKind.SHUFFLE and shuffle and not shuffle.sort_by
        for receiver in receivers:
            self._connect(EdgeKind.UNSORTED_SHUFFLE if is_unsorted else source.edge, senders, receiver.tail)

    def _connect(self, kind: EdgeKind, senders: Sequence[_End], receiver: Operator) -> None:
        for sender in senders:
            self._edges.append(Edge(kind, sender.tail, receiver))
            self._needs.setdefault(self._vertex_of[receiver], []).append(sender.vertex)
            if kind in SHUFFLES:
                self._feeds.setdefault(sender.vertex, []).append(self._vertex_of[receiver])

    def _shuffle(self, node: Node, sides: Sequence[Sequence[_End]]) -> list[_End]:
        first = node.inputs[0].sender
        assert first is not None and first.shuffle is not None
        ends = self._start(Vertex(VertexKind.REDUCE, [node.operator], first.shuffle.reducers))
        for source, side in zip(node.inputs, sides, strict=True):
            self._send(source, side, ends)
        return ends

    def _map_side_join(self, node: Node, sides: Sequence[Sequence[_End]], big: int) -> list[_End]:
        """It runs in the vertex that has the big input, be that a mapper or a reducer."""
        joins = self.then(sides[big], node.operator)
        for position, (source, side) in enumerate(zip(node.inputs, sides, strict=True)):
            if source.sender:
                self._send(source, side, joins)
            elif position != big:  # A sort-merge join reads the matching bucket itself.
                (join,), (other,) = joins, side
                join.tail.side_inputs = [*join.tail.side_inputs, *other.vertex.roots]
                self._vertex_of |= dict.fromkeys(walk(other.vertex.roots), join.vertex)
                self._maps.remove(other.vertex)
        return joins
