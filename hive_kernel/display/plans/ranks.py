"""Where the operators of one band go: in rows from the top, each under those that feed it."""

from __future__ import annotations

from collections import defaultdict
from graphlib import TopologicalSorter
from statistics import fmean
from typing import NamedTuple

from hive_kernel.display.plans.graph import Band, Node
from hive_kernel.display.plans.shapes import NODE_WIDTH, Point, Rect, height_of

GAP = 16
_FORK_GAP = 30
_LANE = NODE_WIDTH + 12


class Arranged(NamedTuple):
    width: float
    height: float
    places: dict[Node, Rect]
    # The corners of the edge from a parent to its child.
    paths: dict[tuple[Node, Node], list[Point]]


def arranged(band: Band) -> Arranged:
    """An edge that passes a row has a lane of its own there, so that it runs behind no operator."""
    ranks = _ranks(band)
    # A slot is an operator, or an edge passing by: (parent, child, rank).
    rows: dict[int, dict[object, list[object]]] = defaultdict(dict)
    chains: dict[tuple[Node, Node], list[object]] = {}
    for node in band.nodes:
        rows[ranks[node]][node] = []
        for parent in node.parents:
            passed = range(ranks[parent] + 1, ranks[node])
            chain = chains[parent, node] = [parent, *((parent, node, rank) for rank in passed), node]
            for step, slot in enumerate(chain[1:]):
                rows[ranks[parent] + 1 + step].setdefault(slot, []).append(chain[step])

    slots: dict[object, Rect] = {}
    places, y = dict[Node, Rect](), 0.0
    for _, row in sorted(rows.items()):
        lefts = _lefts(row, slots)
        bends = any(slots[above].x != lefts[slot] for slot in row for above in row[slot])
        y += (_FORK_GAP if bends else GAP) if slots else 0
        heights = {slot: height_of(slot) for slot in row if isinstance(slot, Node)}
        slots.update({slot: Rect(lefts[slot], y, NODE_WIDTH, max(heights.values())) for slot in row})
        places.update({node: slots[node]._replace(height=height) for node, height in heights.items()})
        y += max(heights.values())

    left = min(rect.x for rect in slots.values())
    paths = {}
    for (parent, child), chain in chains.items():
        points = [(slots[parent].centre, places[parent].bottom)]
        for rect in map(slots.__getitem__, chain[1:]):
            bend = rect.y - _FORK_GAP / 2 - 2
            points += [(points[-1][0], bend), (rect.centre, bend)] if rect.centre != points[-1][0] else []
        paths[parent, child] = [(x - left, y) for x, y in [*points, (slots[child].centre, slots[child].y)]]
    width = max(rect.right for rect in slots.values()) - left
    return Arranged(width, y, {node: rect.moved(-left, 0) for node, rect in places.items()}, paths)


def _ranks(band: Band) -> dict[Node, int]:
    """The ends all go in the last row, from which an edge can leave without crossing anything."""
    ranks: dict[Node, int] = {}
    for node in TopologicalSorter({node: node.parents for node in band.nodes}).static_order():
        ranks[node] = max((ranks[parent] + 1 for parent in node.parents), default=0)
    return ranks | dict.fromkeys(band.ends, max(ranks.values()))


def _lefts(row: dict[object, list[object]], slots: dict[object, Rect]) -> dict[object, float]:
    """Each slot as near as it can be to the middle of those above it."""
    wanted = {slot: fmean(slots[each].x for each in above) if above else 0.0 for slot, above in row.items()}
    lefts, free = {}, min(wanted.values())
    for slot in sorted(row, key=wanted.__getitem__):
        lefts[slot] = max(wanted[slot], free)
        free = lefts[slot] + _LANE
    drift = fmean(lefts[slot] - wanted[slot] for slot in row) if len(set(wanted.values())) == 1 else 0
    return {slot: x - drift for slot, x in lefts.items()}
