"""Tez stages made by hand, for shapes that only a cluster's optimizer gives."""

from hive_kernel.commands.explain import Explanation
from hive_kernel.compute.columns.column import Column
from hive_kernel.planner.stages.graph import Edge, EdgeKind, Stage, StageKind, StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Operator, OperatorKind


class TezStage:
    """Each vertex is one chain of operators: its first, then a map join, then whatever sends its rows."""

    def __init__(self):
        self.stage = Stage(StageKind.TEZ, "Stage-1")

    def map(self):
        return self._vertex(VertexKind.MAP, "Map", Operator(OperatorKind.TABLE_SCAN, describe=lambda: {"alias:": "t"}))

    def reducer(self, kind, *sources):
        vertex = self._vertex(VertexKind.REDUCE, "Reducer", Operator(OperatorKind.MERGE_JOIN))
        for source in sources:
            self.send(kind, source, vertex.roots[0])
        return vertex

    def union(self, *members):
        self.stage.vertices.append(Vertex(VertexKind.UNION, [], name=self._name("Union"), members=list(members)))
        return self.stage.vertices[-1]

    def feed(self, kind, source, vertex):
        """A map join's small side, or the keys that prune a scan."""
        [root] = vertex.roots
        self.send(kind, source, root if kind is EdgeKind.PRUNING else root.children[0])

    def send(self, kind, source, receiver):
        for member in source.members or [source]:
            sender = Operator(OperatorKind.REDUCE_SINK, describe=lambda: {"key expressions:": "_col0 (type: int)"})
            member.roots[0].children[0].children.append(sender)
            self.stage.edges.append(Edge(kind, sender, receiver))

    def explanation(self):
        for vertex in self.stage.vertices:
            for join in (root.children[0] for root in vertex.roots):
                join.children = join.children or [Operator(OperatorKind.FILE_SINK)]
        plan = StagePlan([self.stage, Stage(StageKind.FETCH, "Stage-0", depends_on=[self.stage])])
        return Explanation(names=["Explain"], columns=[Column.of_texts(["text"])], stages=plan)

    def _vertex(self, kind, word, root):
        root.children = [Operator(OperatorKind.MAP_JOIN)]
        self.stage.vertices.append(Vertex(kind, [root], name=self._name(word)))
        return self.stage.vertices[-1]

    def _name(self, word):
        return f"{word} {len(self.stage.vertices) + 1}"


def every_edge():
    tez = TezStage()
    small, big = tez.map(), tez.map()
    tez.feed(EdgeKind.BROADCAST, small, big)
    tez.feed(EdgeKind.PRUNING, small, big)
    bucketed = tez.map()
    tez.feed(EdgeKind.BUCKET, tez.map(), bucketed)
    last = tez.reducer(EdgeKind.SHUFFLE, tez.union(big, bucketed))
    last = tez.reducer(EdgeKind.CROSS_PRODUCT, last, tez.map())
    tez.reducer(EdgeKind.ONE_TO_ONE, tez.reducer(EdgeKind.UNSORTED_SHUFFLE, last))
    return tez.explanation()


def random_graph(chance, vertices):
    """A vertex may feed several others, as where Hive shares a scan."""
    tez, ends = TezStage(), []
    while len(tez.stage.vertices) < vertices:
        earlier = [each for each in tez.stage.vertices if each.roots]
        if len(ends) > chance.randrange(4):
            sources = [ends.pop() for _ in range(min(len(ends), chance.randint(1, 3)))]
            sources = [tez.union(*sources)] if len(sources) > 1 and chance.random() < 0.3 else sources
            vertex = tez.reducer(chance.choice([EdgeKind.SHUFFLE, EdgeKind.UNSORTED_SHUFFLE]), *sources)
        else:
            vertex = tez.map()
        if earlier and chance.random() < 0.4:
            small = ends.pop() if ends and chance.random() < 0.7 else chance.choice(earlier)
            tez.feed(chance.choice([EdgeKind.BROADCAST, EdgeKind.BUCKET, EdgeKind.PRUNING]), small, vertex)
        ends.append(vertex)
    tez.reducer(EdgeKind.SHUFFLE, *ends)
    return tez.explanation()
