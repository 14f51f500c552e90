"""The small charts inside a node: a bar for each reducer, and a cell for each partition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from markupsafe import Markup

from hive_kernel.display.markup import tag
from hive_kernel.display.plans.graph import Node
from hive_kernel.display.plans.shapes import BARS_HEIGHT, CELL, GAUGE_WIDTH, LINE_HEIGHT, Rect, brief, cut
from hive_kernel.planner.plan import Scan
from hive_kernel.planner.stages.operators import Loads
from hive_kernel.wording import counted, in_bytes

MOST_MARKS = 56
_WIDEST_BAR = 44
_SWAMPED = 2  # times an even share of the rows
_FEW_ROWS = 20

T = TypeVar("T")


def scan_gauge(scan: Scan, area: Rect) -> Iterator[Markup]:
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
            yield rectangle(cell, "read" if all(run) else "skipped", 1.5)
            if any(run) and not all(run):
                height = max(3, cell.height * sum(run) / len(run))
                yield rectangle(cell._replace(y=cell.bottom - height, height=height), "read")


def reducer_gauge(node: Node, area: Rect, most: int) -> Iterator[Markup]:
    """Until rows are counted, the reducers are empty slots."""
    if loads := node.loads:
        yield from _bars(loads, area, most)
    elif reducers := node.reducers:
        yield _caption(f"to {counted(reducers.number, 'reducer')}", area.x, area.y + 9)
        slots = _cells(min(reducers.number, MOST_MARKS), area._replace(y=area.y + LINE_HEIGHT + 1), _WIDEST_BAR)
        yield from (rectangle(slot, "slot", 1.5) for slot in slots)


def _bars(loads: Loads, area: Rect, most: int) -> Iterator[Markup]:
    """Where one bar stands for several reducers, it is as high as the busiest of them."""
    rows = loads.rows_by_reducer
    busiest, floor = max(rows), area.y + 2 + (BARS_HEIGHT if len(rows) > 1 else CELL)
    if len(rows) == 1:
        track = Rect(area.x, floor - CELL, min(area.width, GAUGE_WIDTH), CELL)
        yield rectangle(track, "track", 1.5)
        yield rectangle(track._replace(width=_share(busiest, most, track.width)), "bar", 1.5)
    else:
        heights = [max(run) for run in _runs(rows)]
        tracks = _cells(len(heights), area._replace(y=floor - BARS_HEIGHT), _WIDEST_BAR, BARS_HEIGHT)
        for load, track in zip(heights, tracks, strict=True):
            height = _share(load, most, BARS_HEIGHT)
            is_swamped = load >= max(_SWAMPED * sum(rows) / len(rows), most / 4, _FEW_ROWS)
            yield rectangle(track, "track", 1.5)
            yield rectangle(track._replace(y=floor - height, height=height), "bar top" if is_swamped else "bar", 1.5)
    words = f"{len(rows):,} reducers · busiest {brief(busiest)}" if len(rows) > 1 else "all to 1 reducer"
    yield _caption(words, area.x, floor + LINE_HEIGHT + 1, "note ink")
    if loads.hottest_keys:
        yield _caption(_about_keys(loads), area.x, floor + 2 * LINE_HEIGHT + 1)


def _share(load: int, most: int, length: float) -> float:
    """Even one row leaves a mark, so that only an idle reducer is empty."""
    return max(1.5, length * load / most) if load else 0


def _about_keys(loads: Loads) -> str:
    if loads.rows_set_aside:
        return f"{brief(loads.rows_set_aside)} hot rows set aside"
    key, rows, _ = loads.hottest_keys[0]
    name = "NULL" if key is None else cut(key, 9) or "''"
    return f"hottest key: {name} ({brief(rows)})" if rows > 1 else "no key repeats"


def _runs(items: Sequence[T]) -> list[Sequence[T]]:
    """Neighbours put together, until there are few enough to draw."""
    size = -(-len(items) // MOST_MARKS)
    return [items[start : start + size] for start in range(0, len(items), size)]


def _cells(count: int, area: Rect, widest: float = CELL, height: float = CELL) -> list[Rect]:
    step = min(widest + 3, area.width / count)
    return [Rect(area.x + number * step, area.y, step - min(3, step / 3), height) for number in range(count)]


def _caption(text: str, x: float, y: float, class_: str = "note") -> Markup:
    return tag("text", text, x=x, y=y, class_=class_)


def rectangle(rect: Rect, class_: str, radius: float | None = None) -> Markup:
    return tag("rect", class_=class_, rx=radius, **rect._asdict())
