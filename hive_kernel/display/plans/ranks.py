"""Where the operators of one band go: in rows from the top, each under those that feed it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from hive_kernel.display.plans.graph import Band, Node
from hive_kernel.display.plans.shapes import NODE_WIDTH, Edge, Point, Rect, height_of

_GAP = 16
_BENDING_GAP = 34
_LANE = NODE_WIDTH + 12
_LEAST_OVERLAP = 60

# An operator; or an edge from a parent to a child, where it passes a row.
Slot = Node | tuple[Node, Node, int]


class Arranged(NamedTuple):
    width: float
    height: float
    places: dict[Node, Rect]
    edges: list[Edge]


def arranged(band: Band) -> Arranged:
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
    return Arranged(max(rect.right for rect in slots.values()), y, {node: slots[node] for node in band.nodes}, edges)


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
    return (start + end) / 2 if end - start >= _LEAST_OVERLAP else None


def _path(slots: Sequence[Rect]) -> list[Point]:
    if (x := _straight([slot.x for slot in slots])) is not None:
        return [(x, slots[0].bottom), (x, slots[-1].y)]
    points = [(slots[0].centre, slots[0].bottom)]
    for above, slot in pairwise(slots):
        if above.x != slot.x:
            bend = slot.y - _BENDING_GAP / 2 - 3
            points += [(above.centre, bend), (slot.centre, bend)]
    return [*points, (slots[-1].centre, slots[-1].y)]
