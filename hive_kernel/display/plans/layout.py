"""Graph layout.

Stages go in order, down columns that are as short as the page's width allows. The operators of a band go in rows, each
under those that feed it. An edge between stages takes a short route, with few bends, around other stages.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from math import dist
from statistics import fmean
from typing import NamedTuple

from hive_kernel.display.plans.geometry import CLEARANCE, HEAD_HEIGHT, NODE_WIDTH, Edge, Point, Rect, height_of
from hive_kernel.display.plans.graph import Band, Box, Graph, Link, Node

_GUTTER = 3 * CLEARANCE  # two tracks for edges
_STAGE_GAP = 2 * CLEARANCE  # one
_PADDING = 10
_LABEL_HEIGHT = 19
_MARGIN = 6

_GAP = 16
_BENDING_GAP = 34
_LANE = NODE_WIDTH + 12
_MIN_OVERLAP = 60

# An operator; or an edge from a parent to a child, where it passes a row.
Slot = Node | tuple[Node, Node, int]

# In pixels of detour: what a bend is worth, and running along another edge for one step.
_BEND_COST = 40
_OVERLAP_COST = 300
_INSET = 9

# The corners from a node to the nearest track outside its stage.
Stub = list[Point]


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
    inner = _in_columns(list(_units(graph)), max_width)
    inner.edges += _route_edges(graph, inner.places)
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


def _in_columns(units: Sequence[Layout], max_width: float) -> Layout:
    floors = [0.0, *accumulate(unit.height + _STAGE_GAP for unit in units)]
    tallest = max(unit.height for unit in units) + _STAGE_GAP
    for limit in sorted({low - high for high in floors for low in floors if low - high >= tallest}):
        starts = [0]
        for at in range(len(units)):
            if floors[at + 1] - floors[starts[-1]] > limit:
                starts.append(at)
        columns = [units[start:stop] for start, stop in pairwise([*starts, len(units)])]
        if sum(max(unit.width for unit in column) + _GUTTER for column in columns) - _GUTTER <= max_width:
            return _in_a_row([_stacked(column) for column in columns], _GUTTER)
    return _stacked(units)


def _stage(box: Box) -> Layout:
    if not box.bands:
        rect = Rect(0, 0, NODE_WIDTH + 2 * _PADDING, height_of(box.head) + 1)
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


def _route_edges(graph: Graph, places: Mapping[Node, Rect]) -> Iterator[Edge]:
    stubs = {
        link: (
            list(_stubs(link.source, graph.boxes[link.source.stage], places, None)),
            list(_stubs(link.target, graph.boxes[link.target.stage], places, places[link.source])),
        )
        for link in graph.links
    }
    ports = [stub[-1] for exits, entries in stubs.values() for stub in (*exits, *entries)]
    tracks = _Tracks([places[box.head] for box in graph.boxes.values()], ports)
    # Short edges choose first, since a detour shows most on them.
    for link in sorted(stubs, key=lambda link: dist(places[link.source][:2], places[link.target][:2])):
        yield Edge(link.source, tracks.cheapest(link, *stubs[link]), link.rows)


def _stubs(node: Node, box: Box, places: Mapping[Node, Rect], source: Rect | None) -> Iterator[Stub]:
    """The ways out of a node; or given the source of an edge, the ways in, in reverse order."""
    rect, frame = places[node], places[box.head]
    if source is None and (node is box.head or node in box.bands[-1].ends):
        yield [(rect.centre, rect.bottom), (rect.centre, frame.bottom + CLEARANCE)]
    if source is not None and rect.y < frame.y + 2 * HEAD_HEIGHT:
        yield [(rect.centre, rect.y), (rect.centre, frame.y - CLEARANCE)]
    y = rect.y + HEAD_HEIGHT / 2 if node is box.head else rect.middle
    if source is not None and node is not box.head and rect.y + _INSET < source.middle < rect.bottom - _INSET:
        y = source.middle
    row = [places[each].x for each in box.nodes if places[each].y == rect.y] or [rect.x]
    for side, track, is_outermost in (
        (rect.x, frame.x - CLEARANCE, rect.x == min(row)),
        (rect.right, frame.right + CLEARANCE, rect.x == max(row)),
    ):
        if is_outermost:
            yield [(side, y), (track, y)]
        else:
            x = (rect.centre + side) / 2
            lowest = max(places[each].bottom for each in box.nodes if places[each].y == rect.y)
            start, turn = (rect.bottom, lowest + _INSET) if source is None else (rect.y, rect.y - CLEARANCE)
            yield [(x, start), (x, turn), (track, turn)]


class _Tracks:
    """A grid of the lines that run around stages, searched with A*."""

    def __init__(self, frames: Sequence[Rect], ports: Sequence[Point]) -> None:
        self._walls = [frame.grown(CLEARANCE - 1) for frame in frames]
        around = [frame.grown(CLEARANCE) for frame in frames]
        corners = [*ports, *((each.x, each.y) for each in around), *((each.right, each.bottom) for each in around)]
        self._columns, self._rows = (_neighbours({corner[axis] for corner in corners}) for axis in (0, 1))
        self._taken: dict[frozenset[Point], Link] = {}
        self._steps = cache(self._open_steps)

    def cheapest(self, link: Link, exits: Sequence[Stub], entries: Sequence[Stub]) -> list[Point]:
        arrivals = {stub[-1]: stub[-2::-1] for stub in entries}

        def push(cost: float, way: list[Point], is_whole: bool = False) -> None:
            x, y = way[-1]
            left = 0 if is_whole else min(abs(x - stub[0][0]) + abs(y - stub[0][1]) for stub in entries)
            heapq.heappush(queue, (cost + left, -cost, is_whole, way))

        queue: list[tuple[float, float, bool, list[Point]]] = []
        seen: set[tuple[Point, bool]] = set()
        for stub in exits:
            push(_cost(stub), stub)
        while True:
            _, spent, is_whole, way = heapq.heappop(queue)
            if is_whole:
                self._taken.update(dict.fromkeys(map(frozenset, pairwise(way)), link))
                return _corners(way)
            before, here = way[-2:]
            if (state := (here, before[0] == here[0])) in seen:
                continue
            seen.add(state)
            cost = -spent - dist(before, here)
            if rest := arrivals.get(here):
                push(cost + _cost([before, here, *rest]), [*way, *rest], is_whole=True)
            for step in self._steps(here):
                other = self._taken.get(frozenset([here, step]), link)
                overlap = 0 if other.source is link.source or other.target is link.target else _OVERLAP_COST
                push(cost + _cost([before, here, step]) + overlap, [*way, step])

    def _open_steps(self, point: Point) -> list[Point]:
        x, y = point
        steps = [*((other, y) for other in self._columns[x]), *((x, other) for other in self._rows[y])]
        return [(a, b) for a, b in steps if not any(wall.holds((x + a) / 2, (y + b) / 2) for wall in self._walls)]


def _neighbours(lines: set[float]) -> dict[float, list[float]]:
    ordered = sorted(lines)
    return {line: ordered[max(at - 1, 0) : at] + ordered[at + 1 : at + 2] for at, line in enumerate(ordered)}


def _cost(way: Sequence[Point]) -> float:
    return sum(dist(*step) for step in pairwise(way)) + _BEND_COST * (len(_corners(way)) - 2)


def _corners(way: Sequence[Point]) -> list[Point]:
    turns = [b for a, b, c in zip(way, way[1:], way[2:], strict=False) if a[0] != c[0] and a[1] != c[1]]
    return [way[0], *turns, way[-1]]
