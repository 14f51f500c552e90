"""The graph that the viewer draws: the stages that would run, their operators, and the row flows between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hive_kernel.commands.explain import Explanation
from hive_kernel.display.plans import labels
from hive_kernel.planner.advice import Advice
from hive_kernel.planner.logical.hive_settings import Reducers
from hive_kernel.planner.logical.nodes import Scan
from hive_kernel.planner.stages.graph import Stage, StageKind, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Loads, Operator, OperatorKind, combined_loads, walk

_SIDES = {VertexKind.MAP: "map", VertexKind.REDUCE: "reduce"}


@dataclass(eq=False)
class Node:
    """Anything that can be selected: an operator, a shuffle (which has senders), or else a whole stage."""

    stage: Stage
    kind: labels.Kind
    summary: Sequence[str] = ()
    operator: Operator | None = None
    senders: Sequence[Operator] = ()
    target: Vertex | None = None  # of a shuffle
    parents: list[Node] = field(default_factory=list)  # in the same band
    fed_by: list[Node] = field(default_factory=list)  # from other stages
    rows: int | None = None
    advice: list[Advice] = field(default_factory=list)

    @property
    def scan(self) -> Scan | None:
        """The table that this reads."""
        return self.operator.scan if self.operator else None

    @property
    def reducers(self) -> Reducers | None:
        return self.target.reducers if self.target else None

    @cached_property
    def loads(self) -> Loads | None:
        return combined_loads(self.senders)


class Band(NamedTuple):
    """A vertex, one table of a local task, or with no `side` a shuffle."""

    side: VertexKind | None
    nodes: Sequence[Node]

    @property
    def label(self) -> str | None:
        return _SIDES.get(self.side) if self.side else None

    @property
    def ends(self) -> list[Node]:
        feeding = {parent for node in self.nodes for parent in node.parents}
        return [node for node in self.nodes if node not in feeding]


@dataclass(eq=False)
class Box:
    head: Node
    bands: Sequence[Band]
    needs: list[Box] = field(default_factory=list)

    @property
    def nodes(self) -> list[Node]:
        return [node for band in self.bands for node in band.nodes]

    @cached_property
    def operators(self) -> list[tuple[Node, Operator]]:
        return [(node, node.operator) for node in self.nodes if node.operator]


class Link(NamedTuple):
    """From one stage to another: rows, or where the source is a whole stage, only the order of the two."""

    source: Node
    target: Node

    @property
    def rows(self) -> int | None:
        """What leaves a skew join for another stage is not its result, but the rows that it set aside."""
        return (self.target if self.source.kind.family is labels.Family.JOIN else self.source).rows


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
        self.shuffles = [node for node in self.nodes if node.senders]
        self.links = list(self._links())
        for source, target in self.links:
            target.fed_by.append(source)
            if target.operator and target.operator.reads:
                target.summary = [f"from {', '.join(each.stage.name for each in target.fed_by)}"]
        for advice in explanation.advice:
            if subject := self._subject_of(advice):
                subject.advice.append(advice)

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
            yield from flows[box]
            job = next((each for each in boxes if each.head.stage.local_work is box.head.stage), box)
            feeding = {self.boxes[link.source.stage] for link in (*flows[box], *flows[job])} - {box}
            implied = feeding.union(*(upstream[each] for each in (*feeding, *box.needs)))
            upstream[box] = implied | set(box.needs)
            for earlier in box.needs:
                file = _delivered(earlier, box, taken)
                if file or earlier not in implied:
                    yield Link(file or earlier.head, box.head)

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
    for vertex in stage.vertices:
        if stage.kind is StageKind.LOCAL:
            bands += [_band(vertex.kind, stage, [root]) for root in vertex.roots]
        elif stage.kind is StageKind.FETCH and not any(root.children for root in vertex.roots):
            head.rows = counted.rows if (counted := vertex.roots[0].counted) else None
        else:
            if senders := stage.senders(vertex):
                bands.append(Band(None, [_shuffle(stage, senders, vertex)]))
            bands.append(_band(vertex.kind, stage, vertex.roots))
    return Box(head, bands)


def _band(side: VertexKind, stage: Stage, roots: Sequence[Operator]) -> Band:
    beside = {operator: list(walk(operator.side_inputs)) for operator in walk(roots)}
    operators = dict.fromkeys([*beside, *(each for others in beside.values() for each in others)])
    nodes = {each: Node(stage, labels.operator_kind(each), labels.summary(each), each) for each in operators}
    for operator, node in nodes.items():
        for child in operator.children:
            nodes[child].parents.append(node)
    for operator, others in beside.items():
        nodes[operator].parents += [nodes[each] for each in others if not each.children]
    for operator, node in nodes.items():
        node.rows = operator.counted.rows if operator.counted else None
    return Band(side, list(nodes.values()))


def _shuffle(stage: Stage, senders: Sequence[Operator], target: Vertex) -> Node:
    counts = [each.counted.rows for each in senders if each.counted]
    rows = sum(counts) if counts else None
    return Node(stage, labels.SHUFFLE, [labels.shuffle_summary(senders)], senders=senders, target=target, rows=rows)


def _rows_between(earlier: Box, later: Box) -> Iterator[Link]:
    """Hash tables to their map joins, and temporary files to the scans that read them."""
    for node, operator in later.operators:
        if earlier.head.stage in operator.reads:
            writers = [end for end, each in earlier.operators if _writes(each) and each.rows is operator.rows]
            # The rows that a skew join sets aside are written by the join itself.
            joins = [end for end, each in earlier.operators if each in end.stage.roots(VertexKind.REDUCE)]
            yield Link([*writers, *joins, earlier.head][0], node)
        elif operator.kind is OperatorKind.MAP_JOIN:
            senders = [edge.sender for edge in later.head.stage.edges if edge.receiver is operator]
            yield from (Link(end, node) for end, each in earlier.operators if each in senders)


def _delivered(earlier: Box, later: Box, taken: set[Node]) -> Node | None:
    """The File Output whose files a fetch or a move is for. A multi-insert has several to choose from."""
    if later.head.stage.kind not in (StageKind.FETCH, StageKind.MOVE):
        return None
    files = [node for node, each in earlier.operators if _writes(each) and node not in taken]
    same_table = [node for node in files if node.summary == later.head.summary]
    no_table = [node for node in files if not node.summary]
    return next((nodes[0] for nodes in (files, same_table, no_table) if len(nodes) == 1), None)


def _writes(operator: Operator) -> bool:
    return operator.kind is OperatorKind.FILE_SINK
