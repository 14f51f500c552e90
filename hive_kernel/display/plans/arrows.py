"""An edge as a line with round corners and an arrowhead."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist

from markupsafe import Markup

from hive_kernel.display.markup import tag
from hive_kernel.display.plans.shapes import Point

_RADIUS = 8


def arrow(points: Sequence[Point], width: float, class_: str) -> Markup:
    steps = [f"M{_spelled(points[0])}"]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_RADIUS, dist(before, corner) / 2, dist(corner, after) / 2)
        start, end = _towards(corner, before, radius), _towards(corner, after, radius)
        steps.append(f"L{_spelled(start)}Q{_spelled(corner, end)}")
    before, tip = points[-2:]
    length, half = 5 + width / 4, 3 + width / 2
    x, y = _towards(tip, before, length)
    wings = [(x - half, y), (x + half, y)] if before[0] == tip[0] else [(x, y - half), (x, y + half)]
    steps.append(f"L{_spelled(_towards(tip, before, length - 0.5))}")
    line = tag("path", d="".join(steps), stroke_width=width)
    return tag("g", line, tag("polygon", points=_spelled(tip, *wings)), class_=class_)


def _towards(start: Point, end: Point, length: float) -> Point:
    part = length / dist(start, end)
    return start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part


def _spelled(*points: Point) -> str:
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)
