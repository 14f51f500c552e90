"""The graph that the viewer draws: the stages that would run, their operators, and the row flows between them.

A MapReduce job is one box. A Tez stage is a box of boxes: one for each vertex, and a small one for each edge.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hive_kernel.commands.explain import Explanation
from hive_kernel.core.wording import in_bytes
from hive_kernel.display.plans import labels
from hive_kernel.planner.advice import Advice
from hive_kernel.planner.logical.hive_settings import Reducers
from hive_kernel.planner.logical.nodes import Scan
from hive_kernel.planner.logical.splits import Mappers
from hive_kernel.planner.stages.graph import SHUFFLES, Edge, EdgeKind, Stage, StageKind, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Loads, Operator, OperatorKind, combined_loads, walk

_SIDES = {VertexKind.MAP: "map", VertexKind.REDUCE: "reduce"}


@dataclass(eq=False)
class Node:
    """Anything that can be selected: an operator, an edge (which has senders), or else a whole vertex or stage."""

    stage: Stage
    kind: labels.Kind
    summary: Sequence[str] = ()
    operator: Operator | None = None
    vertex: Vertex | None = None  # on Tez: the one that this is, is in, or as an edge leads to
    edge: EdgeKind | None = None
    senders: Sequence[Operator] = ()
    target: Vertex | None = None  # of an edge that is a shuffle
    parents: list[Node] = field(default_factory=list)  # in the same band
    fed_by: list[Node] = field(default_factory=list)  # from other boxes
    rows: int | None = None
    advice: list[Advice] = field(default_factory=list)

    @property
    def place(self) -> str:
        return self.vertex.name if self.vertex else self.stage.name

    @property
    def is_step(self) -> bool:
        """An operator or an edge."""
        return bool(self.operator or self.edge)

    @property
    def written(self) -> int | None:
        """The bytes that a File Output was counted to write."""
        return self.operator.counted.bytes if self.operator and self.operator.counted else None

    @property
    def scan(self) -> Scan | None:
        """The table that this reads."""
        return self.operator.scan if self.operator else None

    @property
    def reducers(self) -> Reducers | None:
        return self.target.reducers if self.target else None

    @property
    def mappers(self) -> Mappers | None:
        """Of a whole MapReduce job, or a whole Tez vertex."""
        if self.is_step or (self.stage.kind is StageKind.TEZ and not self.vertex):
            return None
        return next((vertex.mappers for vertex in ([self.vertex] if self.vertex else self.stage.vertices)), None)

    @cached_property
    def loads(self) -> Loads | None:
        return combined_loads(self.senders) if self.target else None


class Band(NamedTuple):
    """A vertex, one table of a local task, or with no `side` a shuffle."""

    side: VertexKind | None
    nodes: Sequence[Node]
    mappers: Mappers | None = None  # of a MapReduce job

    @property
    def tint(self) -> str | None:
        return _SIDES.get(self.side) if self.side else None

    @property
    def label(self) -> str | None:
        """A Tez vertex has its side in its name."""
        return None if self.nodes[0].vertex else self.tint

    @property
    def ends(self) -> list[Node]:
        feeding = {parent for node in self.nodes for parent in node.parents}
        return [node for node in self.nodes if node not in feeding]


@dataclass(eq=False)
class Box:
    head: Node
    bands: Sequence[Band] = ()
    parts: Sequence[Box] = ()  # a Tez stage's vertices and edges
    links: Sequence[Link] = ()  # between the parts
    needs: list[Box] = field(default_factory=list)

    @property
    def is_frame(self) -> bool:
        return bool(self.bands or self.parts)

    @cached_property
    def nodes(self) -> list[Node]:
        own = [node for band in self.bands for node in band.nodes]
        return own + [node for part in self.parts for node in (part.head, *part.nodes)]

    @cached_property
    def operators(self) -> list[tuple[Node, Operator]]:
        return [(node, node.operator) for node in self.nodes if node.operator]


class Link(NamedTuple):
    """From one box to another: rows, or where the source is a whole stage, only the order of the two."""

    source: Node
    target: Node

    @property
    def rows(self) -> int | None:
        """What leaves a skew join for another stage is not its result, but the rows that it set aside."""
        return (self.target if self.source.kind.family is labels.Family.JOIN else self.source).rows

    @property
    def edge(self) -> Node | None:
        """The Tez edge that this leads to or from."""
        return next((node for node in self if node.edge), None)


class Graph:
    def __init__(self, explanation: Explanation) -> None:
        stages = explanation.stages.stages
        self.explanation = explanation
        self.boxes: dict[Stage, Box] = {}
        self._drawn = set(_drawn(stages))
        for stage in filter(self._drawn.__contains__, stages):
            self._add(stage)
        self.hidden = [stage for stage in stages if stage not in self.boxes]
        self.nodes = [node for box in self.boxes.values() for node in (box.head, *box.nodes)]
        self.all_boxes = [each for box in self.boxes.values() for each in (box, *box.parts)]
        # The innermost, since that comes last.
        self.box_of = {node: box for box in self.all_boxes for node in (box.head, *box.nodes)}
        self.shuffles = [node for node in self.nodes if node.target]
        self.links = list(self._links())
        for source, target in self.links:
            target.fed_by.append(source)
            if target.operator and target.operator.reads:
                target.summary = [f"from {', '.join(each.stage.name for each in target.fed_by)}"]
                if source.operator and _writes(source.operator):
                    source.kind = labels.TEMPORARY_FILE
        self.temporary_files = [node for node in self.nodes if node.kind is labels.TEMPORARY_FILE]
        for node in self.temporary_files:
            node.summary = [
                "to HDFS, for the next job",
                "" if node.written is None else f"about {in_bytes(node.written)}",
            ]
        for advice in explanation.advice:
            if subject := self._subject_of(advice):
                subject.advice.append(advice)

    @property
    def is_on_tez(self) -> bool:
        return any(stage.kind is StageKind.TEZ for stage in self.boxes)

    def _add(self, stage: Stage) -> Box:
        """After those that it waits for, which is not the order in which a cluster lists them."""
        if stage not in self.boxes:
            box = _box(stage)
            box.needs = [self._add(earlier) for earlier in _drawn_before(stage, self._drawn)]
            self.boxes[stage] = box
        return self.boxes[stage]

    def _links(self) -> Iterator[Link]:
        """Rows first. That a stage waits for another is drawn only where nothing else shows it."""
        boxes = list(self.boxes.values())
        flows = {box: [link for earlier in boxes for link in _rows_between(earlier, box)] for box in boxes}
        taken = {link.source for links in flows.values() for link in links}
        upstream: dict[Box, set[Box]] = defaultdict(set)
        for box in boxes:
            yield from (*box.links, *flows[box])
            job = next((each for each in boxes if each.head.stage.local_work is box.head.stage), box)
            feeding = {self.boxes[link.source.stage] for link in (*flows[box], *flows[job])} - {box}
            implied = feeding.union(*(upstream[each] for each in (*feeding, *box.needs)))
            upstream[box] = implied | set(box.needs)
            for earlier in box.needs:
                sources = _delivered(earlier, box, taken) or ([] if earlier in implied else [earlier.head])
                yield from (Link(source, box.head) for source in sources)

    def _subject_of(self, advice: Advice) -> Node | None:
        """The shuffle, where the advice is about what one sends or receives; or else the operator."""
        for shuffle in self.shuffles:
            ends = shuffle.senders if advice.is_skew or not shuffle.target else shuffle.target.roots
            if any(end.rows is advice.about for end in ends):
                return shuffle
        return next((node for node in self.nodes if node.operator and node.operator.rows is advice.about), None)


def choice_of(stage: Stage) -> Stage | None:
    """The conditional stage that decides whether this one runs."""
    return stage.started_by or (stage.local_work.started_by if stage.local_work else None)


def _drawn(stages: Sequence[Stage]) -> Iterator[Stage]:
    for stage in (stage for stage in stages if stage.is_expected):
        if stage.kind is not StageKind.CONDITIONAL:
            yield stage
        elif not any(option.is_expected for option in stage.consists_of):
            # A cluster does not say which join it will choose, so the one that always works stands for all.
            yield from filter(None, (option.backup for option in stage.consists_of))


def _drawn_before(stage: Stage, drawn: set[Stage]) -> Iterator[Stage]:
    """The nearest drawn stages that this one waits for, through any that are hidden."""
    pending, seen = [stage], {stage}
    for later in pending:
        for earlier in filter(None, [later.started_by, *later.depends_on]):
            if earlier not in seen:
                seen.add(earlier)
                if earlier in drawn:
                    yield earlier
                else:
                    pending.append(earlier)


def _box(stage: Stage) -> Box:
    head, bands = Node(stage, labels.stage_kind(stage), labels.destination(stage)), list[Band]()
    if stage.kind is StageKind.TEZ:
        return _tez_box(head)
    for vertex in stage.vertices:
        if stage.kind is StageKind.LOCAL:
            bands += [_band(vertex.kind, stage, [root]) for root in vertex.roots]
        elif stage.kind is StageKind.FETCH and not any(root.children for root in vertex.roots):
            head.rows = counted.rows if (counted := vertex.roots[0].counted) else None
        else:
            if senders := stage.senders(vertex):
                bands.append(Band(None, [_edge(stage, EdgeKind.SHUFFLE, senders, vertex)]))
            bands.append(_band(vertex.kind, stage, vertex.roots)._replace(mappers=vertex.mappers))
    return Box(head, bands)


def _tez_box(head: Node) -> Box:
    """Rows go from their senders, through a union if they are in one, to an edge, and from that to its receivers."""
    stage = head.stage
    boxes = {vertex: _vertex_box(stage, vertex) for vertex in stage.vertices}
    nodes = {operator: node for box in boxes.values() for node, operator in box.operators}
    unions = [box.head for vertex, box in boxes.items() if vertex.members]
    parts, links, edges_into = list[Box](), list[Link](), _edges_into(stage)
    for vertex, box in boxes.items():
        for edges in edges_into[vertex]:
            kind, senders = edges[0].kind, list(dict.fromkeys(edge.sender for edge in edges))
            node = _edge(stage, kind, senders, vertex if kind in SHUFFLES else None)
            node.vertex, node.summary = vertex, [*node.summary, kind.value]
            parts.append(Box(node))
            links += _through_unions([nodes[sender] for sender in senders], unions, node)
            links += [Link(node, nodes[edge.receiver]) for edge in edges]
        parts.append(box)
    files = [node for operator, node in nodes.items() if _writes(operator)]
    links += [link for link in _through_unions(files, unions, head) if link.target is not head]
    links = list(dict.fromkeys(links))
    for union in unions:
        union.rows = _total([link.source.rows for link in links if link.target is union])
    return Box(head, parts=parts, links=links)


def _vertex_box(stage: Stage, vertex: Vertex) -> Box:
    kind = labels.VERTICES.get(vertex.kind) or labels.Kind("", labels.Family.STAGE)
    head = Node(stage, kind, [" + ".join(member.name for member in vertex.members)], vertex=vertex)
    box = Box(head, [_band(vertex.kind, stage, vertex.roots)] if vertex.roots else [])
    for node in box.nodes:
        node.vertex = vertex
    return box


def _edges_into(stage: Stage) -> dict[Vertex, list[list[Edge]]]:
    """Those that are drawn as one: all of a shuffle's inputs, or what one vertex or union sends to an operator."""
    vertex_of, unions = stage.vertex_of(), stage.unions()
    groups: dict[Vertex, dict[Hashable, list[Edge]]] = {vertex: defaultdict(list) for vertex in stage.vertices}
    for edge in stage.edges:
        source = unions.get(vertex_of[edge.sender], edge.sender)
        groups[vertex_of[edge.receiver]][edge.kind if edge.kind in SHUFFLES else (source, edge.receiver)].append(edge)
    return {vertex: list(each.values()) for vertex, each in groups.items()}


def _through_unions(sources: Sequence[Node], unions: Sequence[Node], target: Node) -> Iterator[Link]:
    """A union is on the way if each of its members has one of the sources."""
    direct = list(sources)
    for union in unions:
        members = union.vertex.members if union.vertex else []
        if {source.vertex for source in direct}.issuperset(members):
            yield from (Link(source, union) for source in direct if source.vertex in members)
            yield Link(union, target)
            direct = [source for source in direct if source.vertex not in members]
    yield from (Link(source, target) for source in direct)


def _band(side: VertexKind, stage: Stage, roots: Sequence[Operator]) -> Band:
    beside = {operator: list(walk(operator.side_inputs)) for operator in walk(roots)}
    operators = dict.fromkeys([*beside, *(each for others in beside.values() for each in others)])
    kinds = {each: labels.operator_kind(each, stage) for each in operators}
    nodes = {each: Node(stage, kind, labels.summary(each, kind), each) for each, kind in kinds.items()}
    for operator, node in nodes.items():
        for child in operator.children:
            nodes[child].parents.append(node)
    for operator, others in beside.items():
        nodes[operator].parents += [nodes[each] for each in others if not each.children]
    for operator, node in nodes.items():
        node.rows = operator.counted.rows if operator.counted else None
    return Band(side, list(nodes.values()))


def _edge(stage: Stage, kind: EdgeKind, senders: Sequence[Operator], target: Vertex | None) -> Node:
    rows, summary = _total([each.counted.rows for each in senders if each.counted]), labels.edge_summary(kind, senders)
    return Node(stage, labels.EDGES[kind], [summary], edge=kind, senders=senders, target=target, rows=rows)


def _total(counts: Sequence[int | None]) -> int | None:
    return sum(filter(None, counts)) if counts and None not in counts else None


def _rows_between(earlier: Box, later: Box) -> Iterator[Link]:
    """Hash tables to their map joins, and temporary files to the scans that read them."""
    if earlier is later:
        return
    for node, operator in later.operators:
        if earlier.head.stage in operator.reads:
            writers = [end for end, each in earlier.operators if _writes(each) and each.rows is operator.rows]
            # The rows that a skew join sets aside are written by the join itself.
            joins = [end for end, each in earlier.operators if each in end.stage.roots(VertexKind.REDUCE)]
            yield Link([*writers, *joins, earlier.head][0], node)
        elif operator.kind is OperatorKind.MAP_JOIN:
            senders = [edge.sender for edge in later.head.stage.edges if edge.receiver is operator]
            yield from (Link(end, node) for end, each in earlier.operators if each in senders)


def _delivered(earlier: Box, later: Box, taken: set[Node]) -> list[Node]:
    """The File Outputs, or their union, whose files a later stage is for. A multi-insert has others too."""
    files = [node for node, each in earlier.operators if _writes(each) and node not in taken]
    unions = dict(earlier.links)

    def ends(nodes: Iterable[Node]) -> list[Node]:
        return list(dict.fromkeys(unions.get(node, node) for node in nodes))

    if later.head.stage.kind is StageKind.COLLECTION:
        return ends(node for node in files if node.summary)
    if later.head.stage.kind not in (StageKind.FETCH, StageKind.MOVE):
        return []
    same_table = (node for node in files if node.summary == later.head.summary)
    no_table = (node for node in files if not node.summary)
    return next((nodes for nodes in map(ends, (files, same_table, no_table)) if len(nodes) == 1), [])


def _writes(operator: Operator) -> bool:
    return operator.kind is OperatorKind.FILE_SINK
