"""Where the stages go: left to right where the page has room for that, and otherwise top to bottom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from hive_kernel.display.plans.graph import Band, Box, Graph, Node
from hive_kernel.display.plans.ranks import arranged
from hive_kernel.display.plans.shapes import NODE_WIDTH, Point, Rect, height_of
from hive_kernel.planner.mapreduce.stages import StageKind

HEAD_HEIGHT = 26
GUTTER = 40
STAGE_GAP = 30
_PADDING = 10
_LABEL_HEIGHT = 19
_MARGIN = 6


class Edge(NamedTuple):
    source: Node
    points: Sequence[Point]


@dataclass
class Layout:
    """A stage's place is that of its head."""

    places: dict[Node, Rect] = field(default_factory=dict)
    bands: list[tuple[Band, Rect]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    width: float = 0
    height: float = 0

    def put(self, other: Layout, x: float, y: float) -> None:
        self.places.update({node: rect.moved(x, y) for node, rect in other.places.items()})
        self.bands += [(band, rect.moved(x, y)) for band, rect in other.bands]
        self.edges += [Edge(source, [(a + x, b + y) for a, b in points]) for source, points in other.edges]
        self.width, self.height = max(self.width, x + other.width), max(self.height, y + other.height)


def laid_out(graph: Graph, room: float) -> Layout:
    parts = {box: _stage(box) for box in graph.boxes.values()}
    whole, inner = Layout(), _across(parts)
    whole.put(inner if inner.width <= room else _down(parts), _MARGIN, _MARGIN)
    whole.width, whole.height = whole.width + _MARGIN, whole.height + _MARGIN
    return whole


def _stage(box: Box) -> Layout:
    if not box.bands:
        rect = Rect(0, 0, NODE_WIDTH + 2 * _PADDING, height_of(box.head) + 2)
        return Layout({box.head: rect}, width=rect.width, height=rect.height)
    arrangements = [arranged(band) for band in box.bands]
    inner = max(each.width for each in arrangements)
    whole = Layout(width=inner + 2 * _PADDING, height=HEAD_HEIGHT)
    for band, (width, height, places, paths) in zip(box.bands, arrangements, strict=True):
        if band.side == "shuffle":
            width, places = inner, {node: rect._replace(width=inner) for node, rect in places.items()}
        top, above = whole.height, _LABEL_HEIGHT if band.side in ("map", "reduce") else _PADDING
        edges = [Edge(parent, points) for (parent, _), points in paths.items()]
        whole.put(Layout(places, [], edges, width, height + _PADDING), (whole.width - width) / 2, top + above)
        whole.bands.append((band, Rect(0, top, whole.width, whole.height - top)))
    for upper, lower in pairwise(box.bands):
        for node in upper.ends:
            if node.senders or node.operator in lower.nodes[0].senders:
                start, end = whole.places[node], whole.places[lower.nodes[0]]
                x = end.centre if node.senders else start.centre
                whole.edges.append(Edge(node, [(x, start.bottom), (x, end.y)]))
    whole.places[box.head] = Rect(0, 0, whole.width, whole.height)
    return whole


def _layers(needs: dict[Box, list[Box]]) -> list[list[Box]]:
    """Each stage as late as it can be, and so next to the one that waits for it."""
    depths: dict[Box, int] = defaultdict(int)
    for box in reversed(list(TopologicalSorter(needs).static_order())):
        for earlier in needs[box]:
            depths[earlier] = max(depths[earlier], depths[box] + 1)
    deepest = max(depths.values(), default=0)
    return [[box for box in needs if depths[box] == depth] for depth in range(deepest, -1, -1)]


def _across(parts: dict[Box, Layout]) -> Layout:
    """A column for each layer. The small stages at the end hang under the last job."""
    columns: list[Layout] = []
    for layer in _layers({box: box.needs for box in parts}):
        if columns and not any(box.bands for box in layer):
            columns[-1] = _stacked([columns[-1], _in_a_row([parts[box] for box in layer], _PADDING)])
        else:
            columns.append(_stacked([parts[box] for box in layer]))
    return _in_a_row(columns, GUTTER)


def _down(parts: dict[Box, Layout]) -> Layout:
    """A row for each layer. A local task stands to the left of its job, and the jobs line up."""
    boxes = {box.head.stage: box for box in parts}
    helpers = {
        box: boxes[local] for stage, box in boxes.items() if (local := stage.local_work) in boxes and local
    }
    needs = {
        box: [each for each in (*box.needs, *helpers.get(box, box).needs) if each not in helpers.values()]
        for box in parts
        if box not in helpers.values()
    }
    rows = []
    for layer in _layers(needs):
        members = [each for box in layer for each in filter(None, [helpers.get(box), box])]
        row = _in_a_row([parts[box] for box in members], GUTTER)
        main = [row.places[box.head] for box in layer if box.head.stage.kind != StageKind.LOCAL]
        rows.append((row, (main[0].centre + main[-1].centre) / 2 if main else row.width / 2))
    whole, widest = Layout(height=-STAGE_GAP), max(row.width for row, _ in rows)
    axis = max(centre for _, centre in rows)
    for row, centre in rows:
        whole.put(row, min(axis - centre, widest - row.width), whole.height + STAGE_GAP)
    return whole


def _in_a_row(parts: Sequence[Layout], gap: float) -> Layout:
    whole = Layout(width=-gap)
    for part in parts:
        whole.put(part, whole.width + gap, 0)
    return whole


def _stacked(parts: Sequence[Layout]) -> Layout:
    whole, width = Layout(height=-STAGE_GAP), max((part.width for part in parts), default=0)
    for part in parts:
        whole.put(part, (width - part.width) / 2, whole.height + STAGE_GAP)
    return whole
