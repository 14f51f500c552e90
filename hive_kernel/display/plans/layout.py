"""Where the stages go: in order, down columns that are as short as the page's width allows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from hive_kernel.display.plans.graph import Band, Box, Graph, Node
from hive_kernel.display.plans.ranks import arranged
from hive_kernel.display.plans.routes import routed
from hive_kernel.display.plans.shapes import CLEARANCE, HEAD_HEIGHT, NODE_WIDTH, Edge, Rect, height_of

_GUTTER = 3 * CLEARANCE  # two tracks for edges
_STAGE_GAP = 2 * CLEARANCE  # one
_PADDING = 10
_LABEL_HEIGHT = 19
_MARGIN = 6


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


def laid_out(graph: Graph, room: float) -> Layout:
    inner = _in_columns(list(_units(graph)), room)
    inner.edges += routed(graph, inner.places)
    xs, ys = zip(
        (0, 0), (inner.width, inner.height), *(point for edge in inner.edges for point in edge.points), strict=True
    )
    whole = Layout()
    whole.put(inner, _MARGIN - min(xs), _MARGIN - min(ys))
    whole.width, whole.height = max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN
    return whole


def _units(graph: Graph) -> Iterator[Layout]:
    """What stays together: a job, its local task to the left, and the small stages that finish it below."""
    boxes = list(graph.boxes.values())
    helpers = {
        box: graph.boxes[local] for box in boxes if (local := box.head.stage.local_work) and local in graph.boxes
    }
    tails: dict[Box, list[Box]] = {box: [] for box in boxes}
    for box in boxes:
        if box.needs and not box.bands:
            tails[max(box.needs, key=boxes.index)].append(box)

    def with_tails(box: Box) -> Layout:
        below = [with_tails(tail) for tail in tails[box]]
        return _stacked([_stage(box), _in_a_row(below, _STAGE_GAP)]) if below else _stage(box)

    for box in boxes:
        if (box.bands or not box.needs) and box not in helpers.values():
            unit = _in_a_row([with_tails(each) for each in (helpers.get(box), box) if each], _GUTTER)
            unit.axis = unit.places[box.head].centre
            yield unit


def _in_columns(units: Sequence[Layout], room: float) -> Layout:
    floors = [0.0, *accumulate(unit.height + _STAGE_GAP for unit in units)]
    tallest = max(unit.height for unit in units) + _STAGE_GAP
    for limit in sorted({low - high for high in floors for low in floors if low - high >= tallest}):
        starts = [0]
        for at in range(len(units)):
            if floors[at + 1] - floors[starts[-1]] > limit:
                starts.append(at)
        columns = [units[start:stop] for start, stop in pairwise([*starts, len(units)])]
        if sum(max(unit.width for unit in column) + _GUTTER for column in columns) - _GUTTER <= room:
            return _in_a_row([_stacked(column) for column in columns], _GUTTER)
    return _stacked(units)


def _stage(box: Box) -> Layout:
    if not box.bands:
        rect = Rect(0, 0, NODE_WIDTH + 2 * _PADDING, height_of(box.head) + 1)
        return Layout({box.head: rect}, width=rect.width, height=rect.height, axis=rect.centre)
    arrangements = [arranged(band) for band in box.bands]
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


def _in_a_row(parts: Sequence[Layout], gap: float) -> Layout:
    whole = Layout(width=-gap)
    for part in parts:
        whole.put(part, whole.width + gap, 0)
    whole.axis = whole.width / 2
    return whole


def _stacked(parts: Sequence[Layout]) -> Layout:
    """With their axes in line, as far as that takes no more width."""
    widest = max(parts, key=lambda part: part.width)
    whole = Layout(height=-_STAGE_GAP, axis=widest.axis)
    for part in parts:
        x = max(0, min(widest.axis - part.axis, widest.width - part.width))
        whole.put(part, x, whole.height + _STAGE_GAP)
    return whole
