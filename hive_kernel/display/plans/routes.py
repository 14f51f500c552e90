"""The way that an edge takes from one stage to another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import dist

from hive_kernel.display.plans.graph import Graph, Link, Node
from hive_kernel.display.plans.layout import GUTTER, HEAD_HEIGHT, STAGE_GAP, Edge, Layout
from hive_kernel.display.plans.shapes import Point, Rect

_RADIUS = 9
_CLEARANCE = 9


def routed(graph: Graph, layout: Layout) -> Iterator[Edge]:
    arriving: dict[object, list[Link]] = defaultdict(list)
    for link in graph.links:
        arriving[link.target.stage].append(link)
    for links in arriving.values():
        for number, link in enumerate(links):
            # Edges into one stage share its gutter, each on a track of its own.
            yield Edge(link.source, _route(link, graph, layout, 1 - (number + 1) / (len(links) + 1)))


def _route(link: Link, graph: Graph, layout: Layout, track: float) -> list[Point]:
    places = layout.places
    source_box, target_box = (graph.boxes[node.stage] for node in link)
    start, end = places[link.source], places[link.target]
    above, below = places[source_box.head], places[target_box.head]
    is_lower = below.y > above.bottom
    is_last = link.source is source_box.head or link.source in source_box.bands[-1].nodes
    is_first = link.target is target_box.head or end.y < below.y + 2 * HEAD_HEIGHT
    if is_lower and is_last and is_first:
        bend = below.y - STAGE_GAP / 2 - 2
        return [(start.centre, start.bottom), (start.centre, bend), (end.centre, bend), (end.centre, end.y)]

    def is_clear(node: Node, rect: Rect, side: int) -> bool:
        beside = (places[each] for each in graph.boxes[node.stage].nodes)
        return not any(other.y == rect.y and (other.x - rect.x) * side > 0 for other in beside)

    # The gutter is the one before the target; or where the source is over the target, the one at their left.
    gutter = below.x - GUTTER * (0.15 + 0.7 * track)
    if is_lower and not is_last and is_first:
        gutter, bend = above.right + GUTTER / 3, below.y - STAGE_GAP / 2 - 2
        entry = [(gutter, bend), (end.centre, bend), (end.centre, end.y)]
    elif is_clear(link.target, end, -1):
        y = end.y + min(end.height, HEAD_HEIGHT * 1.5) / 2 if end != below else end.y + HEAD_HEIGHT / 2
        entry = [(gutter, y), (end.x, y)]
    else:
        x, y = end.x + end.width / 4, end.y - _CLEARANCE - 2
        entry = [(gutter, y), (x, y), (x, end.y)]
    if is_lower and is_last:
        bend = below.y - STAGE_GAP / 2
        return [(start.centre, start.bottom), (start.centre, bend), (gutter, bend), *entry]
    side = 1 if gutter > start.centre else -1
    if is_clear(link.source, start, side):
        y = start.middle if start != above else start.bottom - HEAD_HEIGHT / 2
        return [(start.right if side > 0 else start.x, y), (gutter, y), *entry]
    y = start.bottom + _CLEARANCE
    return [(start.centre, start.bottom), (start.centre, y), (gutter, y), *entry]


def rounded(points: Sequence[Point], short_by: float) -> tuple[str, Point, Point]:
    """An SVG path with round corners that stops short of its end; that end; and the direction there."""
    points = [point for point, following in pairwise(points) if dist(point, following) > 0.5] + [points[-1]]
    steps = ["M{:.1f} {:.1f}".format(*points[0])]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_RADIUS, dist(before, corner) / 2, dist(corner, after) / 2)
        curve = (*_towards(corner, before, radius), *corner, *_towards(corner, after, radius))
        steps.append("L{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(*curve))
    tip, back = points[-1], _towards(points[-1], points[-2], 1)
    steps.append("L{:.1f} {:.1f}".format(*_towards(tip, points[-2], short_by)))
    return "".join(steps), tip, (tip[0] - back[0], tip[1] - back[1])


def _towards(start: Point, end: Point, length: float) -> Point:
    part = length / dist(start, end)
    return start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part
