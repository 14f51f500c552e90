"""Graph layout.

Stages go in order, down columns that are as short as the page's width allows. The operators of a band go in rows, each
under those that feed it. A Tez stage is laid out as a tree: a vertex goes under those that shuffle to it, and to the
right of those that broadcast to it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from hive_kernel.display.plans.geometry import CLEARANCE, HEAD_HEIGHT, NODE_WIDTH, Edge, Point, Rect, height_of
from hive_kernel.display.plans.graph import Band, Box, Graph, Node
from hive_kernel.display.plans.routing import route_edges
from hive_kernel.planner.stages.graph import EdgeKind

_GUTTER = 3 * CLEARANCE  # two tracks for edges
_STAGE_GAP = 2 * CLEARANCE  # one
_PADDING = 10
_LABEL_HEIGHT = 19
_MARGIN = 6
_COLUMN = NODE_WIDTH + 2 * _PADDING
_GRAPH_PADDING = CLEARANCE + 8
# A Tez graph reads best from top to bottom, so it goes on in another column only past this height.
_GRAPH_HEIGHT = 1100
_FROM_THE_SIDE = (EdgeKind.BROADCAST, EdgeKind.BUCKET, EdgeKind.PRUNING)

_GAP = 16
_BENDING_GAP = 34
_LANE = NODE_WIDTH + 12
_MIN_OVERLAP = 60

# An operator; or an edge from a parent to a child, where it passes a row.
Slot = Node | tuple[Node, Node, int]


@dataclass
class Layout:
    """A stage's place is that of its head. Places are whole pixels, so that tracks which should meet do."""

    places: dict[Node, Rect] = field(default_factory=dict)
    bands: list[tuple[Band, Rect]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    width: float = 0
    height: float = 0
    axis: float = 0  # what lines up with the parts over and under this one

    def put(self, other: Layout, x: float, y: float) -> None:
        x, y = round(x), round(y)
        self.places.update({node: rect.moved(x, y) for node, rect in other.places.items()})
        self.bands += [(band, rect.moved(x, y)) for band, rect in other.bands]
        self.edges += [edge._replace(points=[(a + x, b + y) for a, b in edge.points]) for edge in other.edges]
        self.width, self.height = max(self.width, x + other.width), max(self.height, y + other.height)


def layout_graph(graph: Graph, max_width: float) -> Layout:
    inner = _in_columns(list(_units(graph, max_width)), max_width)
    inner.edges += route_edges(graph, inner.places)
    xs, ys = zip(
        (0, 0), (inner.width, inner.height), *(point for edge in inner.edges for point in edge.points), strict=True
    )
    whole = Layout()
    whole.put(inner, _MARGIN - min(xs), _MARGIN - min(ys))
    whole.width, whole.height = max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN
    return whole


def _units(graph: Graph, max_width: float) -> Iterator[Layout]:
    """What stays together: a job, its local task to the left, and the small stages that finish it below."""
    boxes = list(graph.boxes.values())
    helpers = {
        box: graph.boxes[local] for box in boxes if (local := box.head.stage.local_work) and local in graph.boxes
    }
    tails: dict[Box, list[Box]] = {box: [] for box in boxes}
    for box in boxes:
        if box.needs and not box.is_frame:
            tails[max(box.needs, key=boxes.index)].append(box)

    def with_tails(box: Box) -> Layout:
        below = [with_tails(tail) for tail in tails[box]]
        own = _TezLayout(graph, box).framed(max_width) if box.parts else _box(box)
        return _stacked([own, _in_a_row(below, _STAGE_GAP)]) if below else own

    for box in boxes:
        if (box.is_frame or not box.needs) and box not in helpers.values():
            unit = _in_a_row([with_tails(each) for each in (helpers.get(box), box) if each], _GUTTER)
            unit.axis = unit.places[box.head].centre
            yield unit


class _TezLayout:
    """A box that feeds several others is placed with the first of them."""

    def __init__(self, graph: Graph, stage: Box) -> None:
        self._stage, self._placed = stage, set[Box]()
        # For each box, those that feed it, and the operator that each feeds.
        self._inputs: dict[Box, dict[Box, Node]] = {part: {} for part in stage.parts}
        for source, target in sorted(stage.links, key=lambda link: stage.parts.index(graph.box_of[link.source])):
            self._inputs[graph.box_of[target]].setdefault(graph.box_of[source], target)

    def framed(self, max_width: float) -> Layout:
        feeding = {source for sources in self._inputs.values() for source in sources}
        ends = [part for part in self._stage.parts if part not in feeding]
        inner = _in_columns(self._above(ends, max_width), max_width, _GRAPH_HEIGHT)
        whole = Layout()
        whole.put(inner, _GRAPH_PADDING, HEAD_HEIGHT + CLEARANCE + 4)
        whole.width, whole.height = whole.width + _GRAPH_PADDING, whole.height + _GRAPH_PADDING
        whole.places[self._stage.head] = Rect(0, 0, whole.width, whole.height)
        whole.axis = whole.places[(ends[0] if len(ends) == 1 else self._stage).head].centre
        return whole

    def _above(self, boxes: Sequence[Box], max_width: float) -> list[Layout]:
        """The units, from top to bottom, that end with these boxes side by side."""
        siblings: dict[Hashable, list[Box]] = defaultdict(list)  # the edges that leave one vertex stay together
        for box in (box for box in boxes if box not in self._placed):
            siblings[frozenset(self._inputs[box]) if box.head.edge else box].append(box)
        self._placed.update(boxes)
        trees = [self._tree(each, max_width) for each in siblings.values()]
        if len(trees) > 1:
            return [_in_columns([_stacked(tree) for tree in trees], max_width, on_floor=True)]
        return trees[0] if trees else []

    def _tree(self, siblings: Sequence[Box], max_width: float) -> list[Layout]:
        inputs = self._inputs[siblings[0]]
        aside = [each for each in inputs if each.head.edge in _FROM_THE_SIDE and each not in self._placed]
        units = self._above([each for each in inputs if each not in aside], max_width)
        if units and len(siblings) > 1:  # Each goes under its sender.
            senders = units[-1].places
            siblings = sorted(
                siblings, key=lambda box: senders[node].x if (node := box.head.fed_by[0]) in senders else 0
            )
        own = _in_columns([_box(box) for box in siblings], max_width)
        if units and any(each.head.edge for each in inputs if each not in aside):
            own = _stacked([units.pop(), own])  # A shuffle stays with its reducers.
        room = max_width - own.width - _GUTTER
        if left := self._above(aside, room if room >= _COLUMN else max_width):
            if (side := _stacked(left)).width > room:
                return [*units, _stacked([side, own])]
            nearest = max((each for each in aside if each.head in side.places), key=lambda each: side.places[each.head])
            own = _level(side, nearest.head, own, inputs[nearest])
        return [*units, own]


def _level(left: Layout, source: Node, right: Layout, target: Node) -> Layout:
    """Side by side, with a level line from the source to the target."""
    drop = left.places[source].middle - right.places[target].middle
    whole = Layout(axis=left.width + _GUTTER + right.axis)
    whole.put(left, 0, max(0, -drop))
    whole.put(right, left.width + _GUTTER, max(0, drop))
    return whole


def _in_columns(units: Sequence[Layout], max_width: float, height: float = 0, *, on_floor: bool = False) -> Layout:
    """As short as the width allows, though a column may always be `height` tall."""
    floors = [0.0, *accumulate(unit.height + _STAGE_GAP for unit in units)]
    tallest = max(unit.height for unit in units) + _STAGE_GAP
    shortest = max(tallest, min(height, floors[-1]))
    for limit in sorted({low - high for high in floors for low in floors if low - high >= shortest}):
        starts = [0]
        for at in range(len(units)):
            if floors[at + 1] - floors[starts[-1]] > limit:
                starts.append(at)
        columns = [units[start:stop] for start, stop in pairwise([*starts, len(units)])]
        if sum(max(unit.width for unit in column) + _GUTTER for column in columns) - _GUTTER <= max_width:
            return _in_a_row([_stacked(column) for column in columns], _GUTTER, on_floor=on_floor)
    return _stacked(units)


def _box(box: Box) -> Layout:
    if not box.bands:
        rect = Rect(0, 0, _COLUMN, height_of(box.head) + 1)
        return Layout({box.head: rect}, width=rect.width, height=rect.height, axis=rect.centre)
    arrangements = [_arrange_band(band) for band in box.bands]
    inner = max(each.width for each in arrangements)
    whole = Layout(width=inner + 2 * _PADDING, height=HEAD_HEIGHT, axis=inner / 2 + _PADDING)
    for band, (width, height, places, edges) in zip(box.bands, arrangements, strict=True):
        if band.side is None:
            width, places = inner, {node: rect._replace(width=inner) for node, rect in places.items()}
        top, above = whole.height, _LABEL_HEIGHT if band.label else _PADDING
        whole.put(Layout(places, [], edges, width, height + _PADDING), whole.axis - width / 2, top + above)
        whole.bands.append((band, Rect(0, top, whole.width, whole.height - top)))
    for upper, lower in pairwise(box.bands):
        for node in upper.ends:
            if node.senders or node.operator in lower.nodes[0].senders:
                start, end = whole.places[node], whole.places[lower.nodes[0]]
                x = end.centre if node.senders else start.centre
                whole.edges.append(Edge(node, [(x, start.bottom), (x, end.y)], node.rows))
    whole.places[box.head] = Rect(0, 0, whole.width, whole.height)
    return whole


def _in_a_row(parts: Sequence[Layout], gap: float, *, on_floor: bool = False) -> Layout:
    whole, floor = Layout(width=-gap), max(part.height for part in parts)
    for part in parts:
        whole.put(part, whole.width + gap, floor - part.height if on_floor else 0)
    whole.axis = (parts[0].axis + whole.width - parts[-1].width + parts[-1].axis) / 2
    return whole


def _stacked(parts: Sequence[Layout]) -> Layout:
    """With their axes in line, as far as that takes no more width."""
    widest = max(parts, key=lambda part: part.width)
    whole = Layout(height=-_STAGE_GAP, axis=widest.axis)
    for part in parts:
        x = max(0, min(widest.axis - part.axis, widest.width - part.width))
        whole.put(part, x, whole.height + _STAGE_GAP)
    return whole


class _BandLayout(NamedTuple):
    width: float
    height: float
    places: dict[Node, Rect]
    edges: list[Edge]


def _arrange_band(band: Band) -> _BandLayout:
    """An edge that passes a row has a lane of its own there, so that it runs behind no operator."""
    ranks = _ranks(band)
    chains: list[tuple[Node, list[Slot]]] = [
        (parent, [parent, *((parent, node, rank) for rank in range(ranks[parent] + 1, ranks[node])), node])
        for node in band.nodes
        for parent in node.parents
    ]
    # In each row, each slot with the slots that lead to it.
    rows: dict[int, dict[Slot, list[Slot]]] = defaultdict(dict)
    for node in band.nodes:
        if not node.parents:
            rows[ranks[node]][node] = []
    for parent, chain in chains:
        for rank, (above, slot) in enumerate(pairwise(chain), ranks[parent] + 1):
            rows[rank].setdefault(slot, []).append(above)

    lefts: dict[Slot, float] = {}
    for _, row in sorted(rows.items()):
        lefts |= _lefts(row, lefts)
    leftmost = min(lefts.values())
    bending = {
        slot
        for _, chain in chains
        if _straight([lefts[each] for each in chain]) is None
        for above, slot in pairwise(chain)
        if lefts[above] != lefts[slot]
    }

    slots: dict[Slot, Rect] = {}
    y = 0.0
    for _, row in sorted(rows.items()):
        # An edge from another stage reaches an inner lane through the gap above it.
        is_entered = len(row) > 2 and any(isinstance(slot, Node) and slot.fed_by for slot in row)
        y += 0 if not slots else _BENDING_GAP if is_entered or bending & row.keys() else _GAP
        for slot in row:
            slots[slot] = Rect(lefts[slot] - leftmost, y, NODE_WIDTH, height_of(slot) if isinstance(slot, Node) else 0)
        y = max(slots[slot].bottom for slot in row)
    edges = [Edge(parent, _path([slots[slot] for slot in chain]), parent.rows) for parent, chain in chains]
    return _BandLayout(max(rect.right for rect in slots.values()), y, {node: slots[node] for node in band.nodes}, edges)


def _ranks(band: Band) -> dict[Node, int]:
    """The ends all go in the last row, from which an edge can leave without crossing anything."""
    ranks: dict[Node, int] = {}
    for node in TopologicalSorter({node: node.parents for node in band.nodes}).static_order():
        ranks[node] = max((ranks[parent] + 1 for parent in node.parents), default=0)
    return ranks | dict.fromkeys(band.ends, max(ranks.values()))


def _lefts(row: Mapping[Slot, Sequence[Slot]], placed: Mapping[Slot, float]) -> dict[Slot, float]:
    """Each slot as near as it can be to the middle of those above it."""
    wanted = {slot: fmean(placed[each] for each in above) if above else 0.0 for slot, above in row.items()}
    lefts, free = {}, min(wanted.values())
    for slot in sorted(row, key=wanted.__getitem__):
        lefts[slot] = max(wanted[slot], free)
        free = lefts[slot] + _LANE
    drift = fmean(lefts[slot] - wanted[slot] for slot in row) if len(set(wanted.values())) == 1 else 0
    return {slot: 2 * round((x - drift) / 2) for slot, x in lefts.items()}


def _straight(lefts: Sequence[float]) -> float | None:
    """Where one upright line goes through all these slots, if one does."""
    start, end = max(lefts), min(lefts) + NODE_WIDTH
    return (start + end) / 2 if end - start >= _MIN_OVERLAP else None


def _path(slots: Sequence[Rect]) -> list[Point]:
    if (x := _straight([slot.x for slot in slots])) is not None:
        return [(x, slots[0].bottom), (x, slots[-1].y)]
    points = [(slots[0].centre, slots[0].bottom)]
    for above, slot in pairwise(slots):
        if above.x != slot.x:
            bend = slot.y - _BENDING_GAP / 2 - 3
            points += [(above.centre, bend), (slot.centre, bend)]
    return [*points, (slots[-1].centre, slots[-1].y)]
