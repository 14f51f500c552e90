"""Edge routing: a line from one box to another takes a short way, with few bends, around the other boxes."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import dist

from hive_kernel.display.plans.geometry import CLEARANCE, HEAD_HEIGHT, Edge, Point, Rect
from hive_kernel.display.plans.graph import Box, Graph, Link, Node

# In pixels of detour: what a bend is worth, and running along another edge for one step.
_BEND_COST = 40
_OVERLAP_COST = 300
_INSET = 9
_CORNER = 28  # of a small box, which no line enters
# The distance that is left counts for more than that behind (weighted A*), which spares most of the search.
_HASTE = 1.5

# The corners from a node to the nearest track outside its box.
Stub = list[Point]


def route_edges(graph: Graph, places: Mapping[Node, Rect]) -> Iterator[Edge]:
    stubs = {
        link: (
            list(_stubs(link.source, graph.box_of[link.source], places, None)),
            list(_stubs(link.target, graph.box_of[link.target], places, places[link.source])),
        )
        for link in graph.links
    }
    ports = [stub[-1] for exits, entries in stubs.values() for stub in (*exits, *entries)]
    tracks = _Tracks([places[box.head] for box in graph.all_boxes if not box.parts], ports)
    # Short edges choose first, since a detour shows most on them.
    for link in sorted(stubs, key=lambda link: dist(places[link.source][:2], places[link.target][:2])):
        yield Edge(link.source, tracks.cheapest(link, *stubs[link]), link.rows, link.edge)


def _stubs(node: Node, box: Box, places: Mapping[Node, Rect], source: Rect | None) -> Iterator[Stub]:
    """The ways out of a node; or given the source of an edge, the ways in, in reverse order."""
    rect, frame = places[node], places[box.head]
    if source is None and (node is box.head or node in box.bands[-1].ends):
        yield [(rect.centre, rect.bottom), (rect.centre, frame.bottom + CLEARANCE)]
    if source is not None and rect.y < frame.y + 2 * HEAD_HEIGHT:
        # A frame's title leaves only its middle free.
        x = rect.centre if box.is_frame else min(max(source.centre, rect.x + _CORNER), rect.right - _CORNER)
        yield [(x, rect.y), (x, frame.y - CLEARANCE)]
    y = rect.y + HEAD_HEIGHT / 2 if node is box.head and box.is_frame else rect.middle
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
    """A grid of the lines that run around boxes, searched with A*."""

    def __init__(self, frames: Sequence[Rect], ports: Sequence[Point]) -> None:
        walls = [frame.grown(CLEARANCE - 1) for frame in frames]
        around = [frame.grown(CLEARANCE) for frame in frames]
        corners = [*ports, *((each.x, each.y) for each in around), *((each.right, each.bottom) for each in around)]
        self._columns, self._rows = (_neighbours({corner[axis] for corner in corners}) for axis in (0, 1))
        self._taken: dict[frozenset[Point], Link] = {}
        self._steps = cache(self._open_steps)
        self._walls_at = cache(lambda y: [wall for wall in walls if wall.y < y < wall.bottom])

    def cheapest(self, link: Link, exits: Sequence[Stub], entries: Sequence[Stub]) -> list[Point]:
        arrivals = {stub[-1]: stub[-2::-1] for stub in entries}

        def push(cost: float, way: list[Point], is_whole: bool = False) -> None:
            x, y = way[-1]
            left = 0 if is_whole else min(abs(x - stub[0][0]) + abs(y - stub[0][1]) for stub in entries)
            heapq.heappush(queue, (cost + _HASTE * left, -cost, is_whole, way))

        queue: list[tuple[float, float, bool, list[Point]]] = []
        seen: set[tuple[Point, bool]] = set()
        for stub in exits:
            push(self._cost(link, stub, stub[0]), stub)
        while True:
            _, spent, is_whole, way = heapq.heappop(queue)
            if is_whole:
                self._taken.update(dict.fromkeys(map(frozenset, pairwise(way)), link))
                return _corners(way)
            before, here = way[-2:]
            if (state := (here, before[0] == here[0])) in seen:
                continue
            seen.add(state)
            if rest := arrivals.get(here):
                push(self._cost(link, [here, *rest], before) - spent, [*way, *rest], is_whole=True)
            for step in self._steps(here):
                if (step, here[0] == step[0]) not in seen and step != before:
                    push(self._cost(link, [here, step], before) - spent, [*way, step])

    def _cost(self, link: Link, way: Sequence[Point], before: Point) -> float:
        """Of going on along `way`, having come from `before`. Lines that share an end may run together."""
        cost = 0.0
        for here, step in pairwise(way):
            other = self._taken.get(frozenset([here, step]), link)
            overlaps = other.source is not link.source and other.target is not link.target
            cost += dist(here, step) + _BEND_COST * _is_bend(before, step) + _OVERLAP_COST * overlaps
            before = here
        return cost

    def _open_steps(self, point: Point) -> list[Point]:
        x, y = point
        steps = [*((other, y) for other in self._columns[x]), *((x, other) for other in self._rows[y])]
        return [(a, b) for a, b in steps if not self._is_walled((x + a) / 2, (y + b) / 2)]

    def _is_walled(self, x: float, y: float) -> bool:
        return any(wall.holds(x, y) for wall in self._walls_at(y))


def _neighbours(lines: set[float]) -> dict[float, list[float]]:
    ordered = sorted(lines)
    return {line: ordered[max(at - 1, 0) : at] + ordered[at + 1 : at + 2] for at, line in enumerate(ordered)}


def _is_bend(before: Point, after: Point) -> bool:
    return before[0] != after[0] and before[1] != after[1]


def _corners(way: Sequence[Point]) -> list[Point]:
    turns = [b for a, b, c in zip(way, way[1:], way[2:], strict=False) if _is_bend(a, c)]
    return [way[0], *turns, way[-1]]
