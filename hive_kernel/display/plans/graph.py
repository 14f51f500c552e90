"""What the picture shows of a plan: the stages that would run, their operators, and the rows between."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from hive_kernel.commands.explain import Explanation
from hive_kernel.display.plans import wording
from hive_kernel.planner.advice import Advice
from hive_kernel.planner.mapreduce.stages import Loads, Operator, Stage, StageKind, walk
from hive_kernel.planner.plan import Scan


@dataclass(eq=False)
class Node:
    """Anything that can be selected: an operator, a shuffle (which has senders), or else a whole stage."""

    stage: Stage
    kind: wording.Kind
    gist: Sequence[str] = ()
    operator: Operator | None = None
    senders: Sequence[Operator] = ()
    parents: list[Node] = field(default_factory=list)  # in the same band
    rows: int | None = None
    advice: list[Advice] = field(default_factory=list)

    @property
    def scan(self) -> Scan | None:
        """The table that this reads."""
        if self.operator and self.kind.family == "read" and not self.operator.reads:
            return self.operator.rows if isinstance(self.operator.rows, Scan) else None
        return None

    @cached_property
    def loads(self) -> Loads | None:
        """What all of a shuffle's inputs sent. A hot key's rows stay those of one input."""
        sent = [each.counted.loads for each in self.senders if each.counted and each.counted.loads]
        if not sent:
            return None
        return Loads(
            [sum(rows) for rows in zip_longest(*(each.rows_by_reducer for each in sent), fillvalue=0)],
            max(each.keys for each in sent),
            sorted((key for each in sent for key in each.hottest_keys), key=lambda key: -key.rows),
            sum(each.bytes for each in sent),
            sum(each.rows_set_aside for each in sent),
        )


class Band(NamedTuple):
    """One side of a job, its shuffle, or one table of a local task."""

    side: str
    nodes: Sequence[Node]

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


class Link(NamedTuple):
    """From one stage to another: rows, or where the source is a whole stage, only the order of the two."""

    source: Node
    target: Node


class Graph:
    def __init__(self, explanation: Explanation) -> None:
        stages = explanation.stages.stages
        self.explanation = explanation
        self.boxes = {stage: _box(stage) for stage in stages if _is_drawn(stage)}
        self.folded = [stage for stage in stages if stage not in self.boxes]
        for stage, box in self.boxes.items():
            box.needs = [self.boxes[earlier] for earlier in dict.fromkeys(_drawn_before(stage))]
        self.nodes = [node for box in self.boxes.values() for node in (box.head, *box.nodes)]
        self.shuffles = [node for node in self.nodes if node.senders]
        self.links = [
            link for box in self.boxes.values() for earlier in box.needs for link in _links(earlier, box)
        ]
        for advice in explanation.advice:
            if subject := self._subject_of(advice):
                subject.advice.append(advice)

    def _subject_of(self, advice: Advice) -> Node | None:
        """The shuffle, where the advice is about what one sends or receives; or else the operator."""
        for shuffle in self.shuffles:
            ends = shuffle.senders if advice.topic.endswith(" key") else [shuffle.stage.reduce_tree]
            if any(end and end.rows is advice.about for end in ends):
                return shuffle
        return next(
            (node for node in self.nodes if node.operator and node.operator.rows is advice.about), None
        )


def _is_drawn(stage: Stage) -> bool:
    return stage.is_expected and stage.kind != StageKind.CONDITIONAL


def _drawn_before(stage: Stage) -> Iterator[Stage]:
    for earlier in filter(None, [stage.started_by, *stage.depends_on]):
        if _is_drawn(earlier):
            yield earlier
        elif not any(map(_is_drawn, earlier.consists_of)) or stage.started_by is earlier:
            yield from _drawn_before(earlier)


def _box(stage: Stage) -> Box:
    head, bands = Node(stage, wording.stage_kind(stage), wording.destination(stage)), list[Band]()
    if stage.kind == StageKind.LOCAL:
        bands = [_band("", stage, [root]) for root in stage.map_trees]
    elif stage.kind == StageKind.FETCH:
        if any(root.children for root in stage.map_trees):
            bands = [_band("", stage, stage.map_trees)]
        elif stage.map_trees and (counted := stage.map_trees[0].counted):
            head.rows = counted.rows
    elif stage.map_trees:
        bands = [_band("map", stage, stage.map_trees)]
    if stage.reduce_tree:
        if senders := [each for each in walk(stage.map_trees) if each.name == "Reduce Output Operator"]:
            bands.append(Band("shuffle", [_shuffle(stage, senders)]))
        bands.append(_band("reduce", stage, [stage.reduce_tree]))
    return Box(head, bands)


def _band(side: str, stage: Stage, roots: Sequence[Operator]) -> Band:
    beside = {operator: list(walk(operator.side_inputs)) for operator in walk(roots)}
    operators = dict.fromkeys([*beside, *(each for others in beside.values() for each in others)])
    nodes = {each: Node(stage, wording.operator_kind(each), wording.gist(each), each) for each in operators}
    for operator, node in nodes.items():
        for child in operator.children:
            nodes[child].parents.append(node)
    for operator, others in beside.items():
        nodes[operator].parents += [nodes[each] for each in others if not each.children]
    # A skew join's second job shares its last operators with the first, whose counts those are.
    if all(root.counted for root in roots):
        for operator, node in nodes.items():
            node.rows = operator.counted.rows if operator.counted else None
    return Band(side, list(nodes.values()))


def _shuffle(stage: Stage, senders: Sequence[Operator]) -> Node:
    keys = (wording.untyped(each.attributes.get("Map-reduce partition columns:", "")) for each in senders)
    dealt = " = ".join(filter(None, dict.fromkeys(keys)))
    phrase = "at random" if dealt == "rand()" else f"by {dealt}" if dealt else "with no key"
    counts = [each.counted.rows for each in senders if each.counted]
    return Node(stage, wording.SHUFFLE, [phrase], senders=senders, rows=sum(counts) if counts else None)


def _links(earlier: Box, later: Box) -> list[Link]:
    ends = [(node, node.operator) for band in earlier.bands for node in band.ends if node.operator]
    files = [(node, operator) for node, operator in ends if operator.name == "File Output Operator"]
    links = []
    for node in later.nodes:
        links += [
            Link(end, node) for end, each in ends if each.hashed_for and each.hashed_for is node.operator
        ]
        if node.operator and earlier.head.stage in node.operator.reads:
            writers = (end for end, each in files if each.rows and each.rows is node.operator.rows)
            links.append(Link(next(writers, earlier.head), node))
    if links:
        return links
    delivered = [end for end, _ in files if len(files) == 1 or (end.gist and end.gist == later.head.gist)]
    return [Link(delivered[0] if delivered and not later.bands else earlier.head, later.head)]
