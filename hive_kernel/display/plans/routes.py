"""The way that an edge takes from one stage to another: short, with few bends, and around other stages."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import dist

from hive_kernel.display.plans.graph import Box, Graph, Link, Node
from hive_kernel.display.plans.shapes import CLEARANCE, HEAD_HEIGHT, Edge, Point, Rect

# In pixels of detour: what a bend is worth, and running along another edge for one step.
_BEND = 40
_OVERLAP = 300
_INSET = 9

# The corners from a node to the nearest track outside its stage.
Stub = list[Point]


def routed(graph: Graph, places: Mapping[Node, Rect]) -> Iterator[Edge]:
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
    """The ways out of a node; or given the source of an edge, the ways in, spelled backwards."""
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
                overlap = 0 if other.source is link.source or other.target is link.target else _OVERLAP
                push(cost + _cost([before, here, step]) + overlap, [*way, step])

    def _open_steps(self, point: Point) -> list[Point]:
        x, y = point
        steps = [*((other, y) for other in self._columns[x]), *((x, other) for other in self._rows[y])]
        return [(a, b) for a, b in steps if not any(wall.holds((x + a) / 2, (y + b) / 2) for wall in self._walls)]


def _neighbours(lines: set[float]) -> dict[float, list[float]]:
    ordered = sorted(lines)
    return {line: ordered[max(at - 1, 0) : at] + ordered[at + 1 : at + 2] for at, line in enumerate(ordered)}


def _cost(way: Sequence[Point]) -> float:
    return sum(dist(*step) for step in pairwise(way)) + _BEND * (len(_corners(way)) - 2)


def _corners(way: Sequence[Point]) -> list[Point]:
    turns = [b for a, b, c in zip(way, way[1:], way[2:], strict=False) if a[0] != c[0] and a[1] != c[1]]
    return [way[0], *turns, way[-1]]
