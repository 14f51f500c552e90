"""Stages, each a graph of vertices and edges. A plan from a real cluster takes this form too.

A vertex is the operators that one kind of task runs, and an edge moves rows from one vertex to another. A MapReduce
job is the simplest such graph: a map vertex, and at most one reduce vertex.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from hive_kernel.planner.logical.hive_settings import Reducers
from hive_kernel.planner.logical.nodes import Sink
from hive_kernel.planner.logical.splits import Mappers
from hive_kernel.planner.stages.operators import Attributes, Loads, Operator, combined_loads, walk


class VertexKind(Enum):
    MAP = auto()
    REDUCE = auto()
    CLIENT = auto()  # runs in Hive's own process
    UNION = auto()  # on Tez: runs nothing, and stands for its `members` together


@dataclass(eq=False)
class Vertex:
    kind: VertexKind
    roots: list[Operator]
    reducers: Reducers | None = None
    mappers: Mappers | None = None
    # On Tez: "Map 1", "Reducer 2" or "Union 3".
    name: str = ""
    members: list[Vertex] = field(default_factory=list)

    @property
    def tasks(self) -> Mappers | Reducers | None:
        """Their number and its reason, where those are known."""
        return self.mappers or self.reducers


class EdgeKind(Enum):
    """Each value is the name that EXPLAIN prints on Tez."""

    SHUFFLE = "SIMPLE_EDGE"  # each row goes to the task that its key hashes to, sorted
    UNSORTED_SHUFFLE = "CUSTOM_SIMPLE_EDGE"
    BROADCAST = "BROADCAST_EDGE"  # every task gets every row, as a map join's hash table
    BUCKET = "CUSTOM_EDGE"  # a task gets the rows of the bucket that it reads
    ONE_TO_ONE = "ONE_TO_ONE_EDGE"
    CROSS_PRODUCT = "XPROD_EDGE"  # a task for each pair of parts of two inputs
    PRUNING = "EVENT"  # dynamic partition pruning: join keys tell a scan which partitions to read


# The edges that bring a reducer its input.
SHUFFLES = (EdgeKind.SHUFFLE, EdgeKind.UNSORTED_SHUFFLE, EdgeKind.ONE_TO_ONE, EdgeKind.CROSS_PRODUCT)


class Edge(NamedTuple):
    kind: EdgeKind
    sender: Operator
    receiver: Operator


class Link(NamedTuple):
    """An edge as Tez has it, from vertex to vertex. The members of a union send as one."""

    kind: EdgeKind
    source: Vertex
    target: Vertex


class StageKind(Enum):
    """Each value is the name that EXPLAIN prints."""

    MAP_REDUCE = "Map Reduce"
    TEZ = "Tez"
    LOCAL = "Map Reduce Local Work"
    FETCH = "Fetch Operator"
    COLLECTION = "Dependency Collection"
    MOVE = "Move Operator"
    CONDITIONAL = "Conditional Operator"
    STATISTICS = "Stats-Aggr Operator"
    CREATE = "Create Table Operator:"
    OTHER = ""


@dataclass(eq=False)
class Stage:
    kind: StageKind
    name: str = ""
    # Each comes after those that send it rows.
    vertices: list[Vertex] = field(default_factory=list)
    # Those that end in this stage, each from operator to operator. A broadcast may start in `local_work`.
    edges: list[Edge] = field(default_factory=list)
    # The stage that builds this job's hash tables.
    local_work: Stage | None = None
    depends_on: list[Stage] = field(default_factory=list)
    # A conditional stage starts one of these; and a stage that fails may have another to fall back on.
    consists_of: list[Stage] = field(default_factory=list)
    started_by: Stage | None = None
    backup: Stage | None = None
    # Of the conditional stage that may merge this output's small files.
    merges: Sink | None = None
    # False for an alternative that Hive is not expected to choose.
    is_expected: bool = True
    attributes: Attributes = field(default_factory=dict)
    reason: str | None = None
    # What EXPLAIN calls a stage of kind OTHER. Hive gives some no name.
    label: str = ""

    @property
    def title(self) -> str:
        return self.label or self.kind.value

    def roots(self, kind: VertexKind) -> list[Operator]:
        return [root for vertex in self.vertices if vertex.kind is kind for root in vertex.roots]

    def operators(self) -> Iterator[Operator]:
        return walk([root for vertex in self.vertices for root in vertex.roots])

    def vertex_of(self) -> dict[Operator, Vertex]:
        """The vertex that runs each operator, those of a sort-merge join's side inputs too."""
        own = {operator: vertex for vertex in self.vertices for operator in walk(vertex.roots)}
        return own | {side: vertex for operator, vertex in own.items() for side in walk(operator.side_inputs)}

    def unions(self) -> dict[Vertex, Vertex]:
        """The union that each member belongs to."""
        return {member: union for union in self.vertices for member in union.members}

    def links(self) -> list[Link]:
        vertex_of, unions = self.vertex_of(), self.unions()
        ends = ((edge.kind, vertex_of[edge.sender], vertex_of[edge.receiver]) for edge in self.edges)
        return list(dict.fromkeys(Link(kind, unions.get(source, source), target) for kind, source, target in ends))

    def senders(self, vertex: Vertex) -> list[Operator]:
        """The reduce sinks that shuffle rows to this vertex."""
        return [edge.sender for edge in self.edges if edge.kind in SHUFFLES and edge.receiver in vertex.roots]


@dataclass(frozen=True)
class StagePlan:
    stages: Sequence[Stage]
    # The settings that were read on the way to this plan, and so might change it.
    settings: Sequence[str] = ()

    @property
    def jobs(self) -> int:
        """A Tez graph is one job, however many vertices it has."""
        return sum(stage.kind in (StageKind.MAP_REDUCE, StageKind.TEZ) and stage.is_expected for stage in self.stages)

    def expected(self) -> StagePlan:
        """Without the alternatives that Hive is not expected to choose."""
        return replace(self, stages=[stage for stage in self.stages if stage.is_expected])

    def operators(self) -> list[Operator]:
        listed = [operator for stage in self.stages for operator in stage.operators()]
        return list(dict.fromkeys([*listed, *walk([root for operator in listed for root in operator.side_inputs])]))

    def shuffles(self) -> list[tuple[Vertex, list[Operator]]]:
        """Each vertex that rows are shuffled to, with the reduce sinks that send them."""
        pairs = ((vertex, stage.senders(vertex)) for stage in self.stages for vertex in stage.vertices)
        return [(vertex, senders) for vertex, senders in pairs if senders]

    def prunings(self) -> list[Edge]:
        return [edge for stage in self.stages for edge in stage.edges if edge.kind is EdgeKind.PRUNING]

    def loads(self) -> list[Loads]:
        """Of each shuffle that has been counted."""
        return [loads for _, senders in self.shuffles() if (loads := combined_loads(senders))]
