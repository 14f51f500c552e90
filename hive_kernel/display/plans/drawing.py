"""Drawing a plan that has been laid out, as SVG shapes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import dist, sqrt
from typing import TypeVar

from markupsafe import Markup

from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import Content, tag
from hive_kernel.display.plans.geometry import (
    BARS_HEIGHT,
    CELL,
    GAUGE_WIDTH,
    HEAD_HEIGHT,
    LINE_HEIGHT,
    NODE_WIDTH,
    TEXT_INSET,
    TITLE_HEIGHT,
    Edge,
    Point,
    Rect,
    abbreviate,
    lines_of,
    truncate,
)
from hive_kernel.display.plans.graph import Band, Box, Graph, Node, choice_of
from hive_kernel.display.plans.layout import Layout
from hive_kernel.planner.logical.nodes import Scan
from hive_kernel.planner.stages.graph import EdgeKind
from hive_kernel.planner.stages.operators import Loads

_MIN_THICKNESS, _MAX_THICKNESS = 1.5, 14
_MIN_DOUBLE_THICKNESS, _DOT_THICKNESS = 5.5, 3
_DOUBLE_LINES = (EdgeKind.BROADCAST, EdgeKind.BUCKET)
# Each is drawn with a pen, in a square of 12.
_ICONS = {
    "read": "M1 3c0-2.7 10-2.7 10 0s-10 2.7-10 0v6c0 2.7 10 2.7 10 0V3M1 6c0 2.7 10 2.7 10 0",
    "filter": "M.5 1.5h11L7.5 6.5V11l-3-1.5v-3z",
    "select": "M1 1.5h10v9H1zM4.3 1.5v9M7.7 1.5v9",
    "group": "M10 3V1H2l4.5 5L2 11h8V9",
    "join": "M1 2l10 8V2L1 10z",
    "union": "M1.5 1v5.5a4.5 4.5 0 0 0 9 0V1",
    "fork": "M6 1v4M6 5l-4.5 6M6 5l4.5 6M6 5v6",
    "send": "M6 1v7M3 5l3 3 3-3M1 11h10",
    "write": "M2 .5h5l3 3v8H2zM7 .5v3h3",
    "shuffle": "M0 3h2.5l6 6H12M0 9h2.5l6-6H12M10 1l2 2-2 2M10 7l2 2-2 2",
    "broadcast": "M6 5.4v1.2M4 4a3 3 0 0 0 0 4M8 4a3 3 0 0 1 0 4M2 2a6 6 0 0 0 0 8M10 2a6 6 0 0 1 0 8",
    "pruning": "M4 9.5a1.7 1.7 0 1 1 0-.1L9.5 1M8 9.5a1.7 1.7 0 1 0 0-.1L2.5 1",
    "disk": "M.5 7l2-5.5h7l2 5.5v3.5H.5zM.5 7h11M8.5 8.8h1",
    "stage": "M1.5 1.5h9v9h-9z",
}

_RADIUS = 8
_TITLE_LETTER_WIDTH, _COUNT_WIDTH = 7.2, 52

MAX_GAUGE_CELLS = 56
_MAX_BAR_WIDTH = 44
_OVERLOAD_FACTOR = 2  # times an even share of the rows
_MIN_OVERLOAD_ROWS = 20

T = TypeVar("T")


@dataclass(frozen=True)
class Scale:
    """The most rows on any edge and at any reducer. Plans that are compared share one."""

    rows: int
    load: int

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> Scale:
        nodes = [node for graph in graphs for node in graph.nodes]
        loads = [max(node.loads.rows_by_reducer) for node in nodes if node.loads]
        return cls(max([1, *(node.rows or 0 for node in nodes)]), max([1, *loads]))

    def thickness(self, rows: int | None) -> float:
        return _MIN_THICKNESS + (_MAX_THICKNESS - _MIN_THICKNESS) * sqrt((rows or 0) / max(self.rows, 50))


def draw_graph(
    graph: Graph, layout: Layout, scale: Scale, marks: Mapping[Node, str], classes: Mapping[Node, str] | None = None
) -> Markup:
    """Nodes are numbered as in the graph. `marks` has a word for some, such as those that the other plan lacks."""
    classes = classes or dict.fromkeys(marks, "marked")
    numbers = {node: number for number, node in enumerate(graph.nodes)}
    frames = {box.head: _frame(box, layout.places[box.head]) for box in graph.all_boxes if box.is_frame}
    bands = [_band(band, rect) for band, rect in layout.bands]
    edges = [_edge(edge, scale, numbers) for edge in layout.edges]
    nodes = [
        tag(
            "g",
            _head(node, layout.places[node]) if node in frames else _node(node, layout.places[node], scale),
            _badges(node, layout.places[node], marks.get(node)),
            class_=f"node {node.kind.family} {classes.get(node, '')}".strip(),
            data_node=number,
            aria_label=_screen_reader_label(node, marks.get(node)),
        )
        for node, number in numbers.items()
    ]
    return tag("g", frames.values(), bands, edges, nodes, class_="hq-drawing")


def title_of(node: Node) -> str:
    if node.is_step:
        return node.kind.title
    return node.place if node.vertex else f"{node.place} · {node.kind.title}"


def _screen_reader_label(node: Node, mark: str | None) -> str:
    rows = [] if node.rows is None else [counted(node.rows, "row")]
    remarks = filter(None, [*(advice.topic for advice in node.advice), mark])
    return ", ".join([title_of(node), *lines_of(node), *rows, *remarks])


def _frame(box: Box, rect: Rect) -> Markup:
    kind = " vertex" if box.head.vertex else " optional" if choice_of(box.head.stage) else ""
    return _rectangle(rect, f"frame{kind}", 9)


def _head(node: Node, rect: Rect) -> Iterator[Markup]:
    """The middle is left free, for an edge to come down through."""
    yield _rectangle(rect._replace(height=HEAD_HEIGHT), "hit", 9)
    yield tag("text", truncate(node.place, 30), x=rect.x + 11, y=rect.y + 17.5, class_="title")
    what = counted(node.mappers.number, "mapper") if node.vertex and node.mappers else node.kind.title
    yield tag("text", truncate(what, 16), x=rect.right - 11, y=rect.y + 17.5, class_="note end")


def _band(band: Band, rect: Rect) -> Iterator[Markup]:
    if band.tint:
        yield _rectangle(Rect(rect.x + 4, rect.y, rect.width - 8, rect.height - 4), f"band {band.tint}", 6)
    if band.label:
        yield tag("text", band.label.upper(), x=rect.x + 11, y=rect.y + 13, class_=f"side {band.label}")
    if band.mappers:
        yield tag("text", counted(band.mappers.number, "mapper"), x=rect.right - 11, y=rect.y + 13, class_="note end")


def _node(node: Node, rect: Rect, scale: Scale) -> Iterator[Content]:
    x, y = rect.x + TEXT_INSET, rect.y + 16.5
    yield _rectangle(rect, "card", 14 if node.edge and node.vertex else 6)
    yield tag(
        "path", d=_ICONS[node.kind.family], transform=f"translate({rect.x + 9:g} {rect.y + 6.5:g})", class_="icon"
    )
    room = rect.width - TEXT_INSET - (0 if node.rows is None else _COUNT_WIDTH)
    yield tag("text", truncate(title_of(node), int(room / _TITLE_LETTER_WIDTH)), x=x, y=y, class_="title")
    if node.rows is not None:
        rows = f"{abbreviate(node.rows)} row{'' if node.rows == 1 else 's'}"
        yield tag("text", rows, x=rect.right - 8, y=y, class_="note end")
    lines = lines_of(node)
    for number, line in enumerate(lines, 1):
        yield tag("text", line, x=x, y=y + LINE_HEIGHT * number + 0.5, class_="gist")
    top = rect.y + TITLE_HEIGHT + LINE_HEIGHT * len(lines) - 3
    area = Rect(x, top, GAUGE_WIDTH + rect.width - NODE_WIDTH, rect.bottom - top)
    if scan := node.scan:
        yield _scan_gauge(scan, area)
    elif node.target:
        yield _reducer_gauge(node, area, scale.load)


def _badges(node: Node, rect: Rect, mark: str | None) -> Iterator[Markup]:
    if node.advice:
        yield tag("circle", cx=rect.x, cy=rect.y + 1, r=7.5, class_="alert")
        yield tag("text", "!", x=rect.x, y=rect.y + 5, class_="alert-text")
    if mark:
        width = max(35, 5.3 * len(mark) + 8)
        yield _rectangle(Rect(rect.right - 7 - width, rect.y - 5.5, width, 12), "mark", 6)
        yield tag("text", mark, x=rect.right - 7 - width / 2, y=rect.y + 3.5, class_="mark-text")


def _edge(edge: Edge, scale: Scale, numbers: Mapping[Node, int]) -> Markup:
    """Each kind of Tez edge has a line of its own, and a click on that selects the edge."""
    if not (edge.source.is_step or edge.source.vertex):
        return arrow(edge.points, _MIN_THICKNESS, "edge order")
    width = scale.thickness(edge.rows)
    if not (node := edge.part_of) or not node.edge:
        return arrow(edge.points, width, "edge")
    class_ = f"edge {node.edge.name.lower()}-line"
    if node.edge in _DOUBLE_LINES:
        width = max(width, _MIN_DOUBLE_THICKNESS)
        line = [arrow(edge.points, width, class_), _path(edge.points, width, class_="hollow", stroke_width=width - 3)]
    else:
        line = [arrow(edge.points, _DOT_THICKNESS if node.edge is EdgeKind.PRUNING else width, class_)]
    return tag("g", line, _path(edge.points, width, class_="reach"), data_selects=numbers[node])


def arrow(points: Sequence[Point], width: float, class_: str) -> Markup:
    before, tip = points[-2:]
    (x, y), half = _towards(tip, before, _head_length(width)), 3 + width / 2
    wings = [(x - half, y), (x + half, y)] if before[0] == tip[0] else [(x, y - half), (x, y + half)]
    line = _path(points, width, stroke_width=width)
    return tag("g", line, tag("polygon", points=_format_points(tip, *wings)), class_=class_)


def _head_length(width: float) -> float:
    return 5 + width / 4


def _path(points: Sequence[Point], width: float, **attributes: str | float) -> Markup:
    """With round corners, and as far as the head of an arrow of this width."""
    steps = [f"M{_format_points(points[0])}"]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_RADIUS, dist(before, corner) / 2, dist(corner, after) / 2)
        start, end = _towards(corner, before, radius), _towards(corner, after, radius)
        steps.append(f"L{_format_points(start)}Q{_format_points(corner, end)}")
    steps.append(f"L{_format_points(_towards(points[-1], points[-2], _head_length(width) - 0.5))}")
    return tag("path", d="".join(steps), **attributes)


def _towards(start: Point, end: Point, length: float) -> Point:
    part = length / dist(start, end)
    return start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part


def _format_points(*points: Point) -> str:
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)


# Gauges, the small charts inside a node: a bar for each reducer, and a cell for each partition.


def _scan_gauge(scan: Scan, area: Rect) -> Iterator[Markup]:
    """Partitions or buckets in order: solid where they are read, hollow where they are skipped."""
    if scan.partitions or scan.skipped_partitions:
        noun, read = "partition", [each.values for each in scan.partitions]
        skipped = [each.values for each in scan.skipped_partitions]
    else:
        noun, read = "file", [(each.file.location,) for each in scan.files]
        skipped = [(each.file.location,) for each in scan.skipped_buckets]
    total = counted(len(read) + len(skipped), noun)
    has_cells = noun == "partition" or skipped
    words = f"{len(read):,} of {total}" if has_cells else total
    yield _caption(f"{words} · {in_bytes(scan.size)}" if len(words) < 22 else words, area.x, area.y + 9)
    if has_cells:
        marks = sorted([*((name, True) for name in read), *((name, False) for name in skipped)])
        runs = _runs([is_read for _, is_read in marks])
        cells = _cells(len(runs), area._replace(y=area.y + LINE_HEIGHT + 1))
        for run, cell in zip(runs, cells, strict=True):
            yield _rectangle(cell, "read" if all(run) else "skipped", 1.5)
            if any(run) and not all(run):
                height = max(3, cell.height * sum(run) / len(run))
                yield _rectangle(cell._replace(y=cell.bottom - height, height=height), "read")


def _reducer_gauge(node: Node, area: Rect, max_load: int) -> Iterator[Markup]:
    """Until rows are counted, the reducers are empty slots."""
    if loads := node.loads:
        yield from _bars(loads, len(node.senders), area, max_load)
    elif reducers := node.reducers:
        yield _caption(f"to {counted(reducers.number, 'reducer')}", area.x, area.y + 9)
        slots = _cells(min(reducers.number, MAX_GAUGE_CELLS), area._replace(y=area.y + LINE_HEIGHT + 1), _MAX_BAR_WIDTH)
        yield from (_rectangle(slot, "slot", 1.5) for slot in slots)


def _bars(loads: Loads, inputs: int, area: Rect, max_load: int) -> Iterator[Markup]:
    """Where one bar stands for several reducers, it is as high as the busiest of them."""
    rows = loads.rows_by_reducer
    busiest, floor = max(rows), area.y + 2 + (BARS_HEIGHT if len(rows) > 1 else CELL)
    if len(rows) == 1:
        track = Rect(area.x, floor - CELL, min(area.width, GAUGE_WIDTH), CELL)
        yield _rectangle(track, "track", 1.5)
        yield _rectangle(track._replace(width=_bar_length(busiest, max_load, track.width)), "bar", 1.5)
    else:
        heights = [max(run) for run in _runs(rows)]
        tracks = _cells(len(heights), area._replace(y=floor - BARS_HEIGHT), _MAX_BAR_WIDTH, BARS_HEIGHT)
        for load, track in zip(heights, tracks, strict=True):
            height = _bar_length(load, max_load, BARS_HEIGHT)
            is_overloaded = load >= max(_OVERLOAD_FACTOR * sum(rows) / len(rows), max_load / 4, _MIN_OVERLOAD_ROWS)
            yield _rectangle(track, "track", 1.5)
            yield _rectangle(
                track._replace(y=floor - height, height=height), "bar top" if is_overloaded else "bar", 1.5
            )
    words = f"{len(rows):,} reducers · busiest {abbreviate(busiest)}" if len(rows) > 1 else "all to 1 reducer"
    yield _caption(words, area.x, floor + LINE_HEIGHT + 1, "note ink")
    if loads.hottest_keys:
        yield _caption(_about_keys(loads, inputs), area.x, floor + 2 * LINE_HEIGHT + 1)


def _bar_length(load: int, max_load: int, length: float) -> float:
    """Even one row leaves a mark, so that only an idle reducer is empty."""
    return max(1.5, length * load / max_load) if load else 0


def _about_keys(loads: Loads, inputs: int) -> str:
    if loads.rows_set_aside:
        return f"{abbreviate(loads.rows_set_aside)} hot rows set aside"
    key, rows, _ = loads.hottest_keys[0]
    name = "NULL" if key is None else truncate(key, 9) or "''"
    if rows > 1:
        return f"hottest key: {name} ({abbreviate(rows)})"
    return "no input repeats a key" if inputs > 1 else "no key repeats"


def _runs(items: Sequence[T]) -> list[Sequence[T]]:
    """Neighbours put together, until there are few enough to draw."""
    size = -(-len(items) // MAX_GAUGE_CELLS)
    return [items[start : start + size] for start in range(0, len(items), size)]


def _cells(count: int, area: Rect, widest: float = CELL, height: float = CELL) -> list[Rect]:
    step = min(widest + 3, area.width / count)
    return [Rect(area.x + number * step, area.y, step - min(3, step / 3), height) for number in range(count)]


def _caption(text: str, x: float, y: float, class_: str = "note") -> Markup:
    return tag("text", text, x=x, y=y, class_=class_)


def _rectangle(rect: Rect, class_: str, radius: float | None = None) -> Markup:
    return tag("rect", class_=class_, rx=radius, **rect._asdict())
