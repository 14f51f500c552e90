"""The small charts inside a node: a bar for each reducer, and a cell for each partition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from markupsafe import Markup

from hive_kernel.commands.writing_rules import counted
from hive_kernel.display.markup import tag
from hive_kernel.display.plans.graph import Node
from hive_kernel.display.plans.shapes import BARS_HEIGHT, LINE_HEIGHT, STRIP_HEIGHT, Rect, brief, cut
from hive_kernel.planner.mapreduce.stages import Loads
from hive_kernel.planner.plan import Scan
from hive_kernel.planner.sizing import in_bytes

MOST_MARKS = 56
_CELL = 8
_WIDEST_BAR = 30

T = TypeVar("T")


def scan_gauge(scan: Scan, area: Rect) -> Iterator[Markup]:
    """Partitions or buckets in order: solid where they are read, hollow where they are skipped."""
    if scan.partitions or scan.skipped_partitions:
        noun, read, skipped = (
            "partition",
            *([each.values for each in part] for part in (scan.partitions, scan.skipped_partitions)),
        )
    else:
        noun, read, skipped = (
            "file",
            *([(each.file.location,) for each in part] for part in (scan.files, scan.skipped_buckets)),
        )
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
    elif reducers := node.stage.reducers:
        yield _caption(f"to {counted(reducers.number, 'reducer')}", area.x, area.y + 9)
        cells = _cells(min(reducers.number, MOST_MARKS), area._replace(y=area.y + STRIP_HEIGHT + 2))
        yield from (rectangle(cell, "slot", 1.5) for cell in cells)


def _bars(loads: Loads, area: Rect, most: int) -> Iterator[Markup]:
    """Where one bar stands for several reducers, it is as high as the busiest of them."""
    rows = loads.rows_by_reducer
    heights, busiest, floor = [max(run) for run in _runs(rows)], max(rows), area.y + BARS_HEIGHT + 2
    step = min(_WIDEST_BAR, area.width / len(heights))
    for number, load in enumerate(heights):
        slot = Rect(area.x + number * step, floor - BARS_HEIGHT, step - min(3, step / 4), BARS_HEIGHT)
        height = max(1.5, BARS_HEIGHT * load / most) if load else 0
        is_busiest = len(rows) > 1 and number == heights.index(busiest)
        yield rectangle(slot, "track", 1.5)
        yield rectangle(
            slot._replace(y=floor - height, height=height), "bar top" if is_busiest else "bar", 1.5
        )
    reducers = counted(len(rows), "reducer")
    load = f"{reducers} · busiest {brief(busiest)}" if len(rows) > 1 else "1 reducer gets them all"
    yield _caption(load, area.x, floor + LINE_HEIGHT + 1, "note ink")
    yield _caption(_about_keys(loads), area.x, floor + 2 * LINE_HEIGHT + 1)


def _about_keys(loads: Loads) -> str:
    if loads.rows_set_aside:
        return f"{brief(loads.rows_set_aside)} hot rows set aside"
    if not loads.hottest_keys:
        return "no key to be hot"
    key, rows, _ = loads.hottest_keys[0]
    return (
        f"top key {'NULL' if key is None else cut(key, 13)}: {brief(rows)}" if rows > 1 else "no key repeats"
    )


def _runs(items: Sequence[T]) -> list[Sequence[T]]:
    """Neighbours put together, until there are few enough to draw."""
    size = -(-len(items) // MOST_MARKS)
    return [items[start : start + size] for start in range(0, len(items), size)]


def _cells(count: int, area: Rect) -> list[Rect]:
    step = min(_CELL + 3, area.width / count)
    return [Rect(area.x + number * step, area.y, step - min(3, step / 3), _CELL) for number in range(count)]


def _caption(text: str, x: float, y: float, class_: str = "note") -> Markup:
    return tag("text", text, x=x, y=y, class_=class_)


def rectangle(rect: Rect, class_: str, radius: float | None = None) -> Markup:
    return tag("rect", class_=class_, rx=radius, **rect._asdict())
