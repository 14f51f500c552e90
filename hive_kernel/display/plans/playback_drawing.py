"""Drawing one frame of a shuffle, as SVG shapes."""

from __future__ import annotations

import textwrap
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from markupsafe import Markup

from hive_kernel.display.markup import Content, shortened, tag
from hive_kernel.display.plans.geometry import LETTER_WIDTH, Point, truncate
from hive_kernel.display.plans.playback import Chip, Frame, Lane, Task
from hive_kernel.display.tables import Row, as_text
from hive_kernel.display.theme import series_colour

WIDTH = 980
_GAP = 58  # between lanes, for the lines
_PADDING = 7
_TOP = 50.0
_CHIP_HEIGHT, _CHIP_STEP = 18, 21
_TITLE_HEIGHT, _DETAIL_HEIGHT = 22, 13
_NOTE_LETTER_WIDTH = 5.9
_MIN_VALUE_LETTERS = 8


class Drawing(NamedTuple):
    shapes: Markup
    height: float


def draw_frame(frame: Frame) -> Drawing:
    """Every frame of a shuffle has the same size, and a chip has the same name in each."""
    width = (WIDTH - 2 - _GAP * (len(frame.lanes) - 1)) / len(frame.lanes)
    # A task is at one height in both its lanes. The last two lanes are the reducers'.
    tops = _tops(frame.lanes[:-2]) | _tops(frame.lanes[-2:])
    boxes, places = list[Content](), dict[Chip, Point]()
    for number, lane in enumerate(frame.lanes):
        x = 1 + number * (width + _GAP)
        boxes.append(_lane_title(lane, x, width))
        for task in lane.tasks:
            boxes.append(_task(task, x, y := tops[task.identity], width))
            top = y + _TITLE_HEIGHT + _DETAIL_HEIGHT * bool(task.detail)
            places |= {chip: (x + _PADDING, top + at * _CHIP_STEP) for at, chip in enumerate(task.chips)}
    height = max(tops[task.identity] + _height(task) for lane in frame.lanes for task in lane.tasks)
    chip_width = width - 2 * _PADDING
    lines = [_line(places[start], places[end], chip_width, end) for start, end in frame.lines]
    chips = [_chip(chip, frame, places, chip_width) for chip in places if chip in frame.shown]
    return Drawing(tag("g", boxes, lines, chips, class_="hq-drawing hq-frame"), height)


def _tops(lanes: Sequence[Lane]) -> dict[Hashable, float]:
    heights: dict[Hashable, float] = {}
    for task in (task for lane in lanes for task in lane.tasks):
        heights[task.identity] = max(heights.get(task.identity, 0), _height(task))
    return dict(zip(heights, accumulate(heights.values(), initial=_TOP), strict=False))


def _height(task: Task) -> float:
    return _TITLE_HEIGHT + _DETAIL_HEIGHT * bool(task.detail) + _CHIP_STEP * len(task.chips) + 12


def _lane_title(lane: Lane, x: float, width: float) -> Iterator[Markup]:
    yield tag("text", lane.title, x=x + 2, y=14, class_="title")
    letters = int(width / LETTER_WIDTH)
    first, *rest = textwrap.wrap(lane.columns, letters) or [""]
    for line, y in ((first, 29), (" ".join(rest), 42)):
        yield tag("text", truncate(line, letters), tag("title", lane.columns), x=x + 2, y=y, class_="gist")


def _task(task: Task, x: float, y: float, width: float) -> Iterator[Markup]:
    yield tag("rect", x=x, y=y, width=width, height=_height(task) - 8, rx=7, class_="frame")
    yield tag("text", truncate(task.title, int(width / 7.5)), x=x + _PADDING + 1, y=y + 15, class_="title")
    if task.detail:
        detail = truncate(task.detail, int((width - 2 * _PADDING) / _NOTE_LETTER_WIDTH))
        yield tag("text", detail, tag("title", task.detail), x=x + _PADDING + 1, y=y + 28, class_="note")


def _line(start: Point, end: Point, width: float, chip: Chip) -> Markup:
    (left, y1), (right, y2) = (start[0] + width, start[1] + _CHIP_HEIGHT / 2), (end[0], end[1] + _CHIP_HEIGHT / 2)
    middle = (left + right) / 2
    path = f"M{left:.0f},{y1:.0f}C{middle:.0f},{y1:.0f} {middle:.0f},{y2:.0f} {right:.0f},{y2:.0f}"
    return tag("path", d=path, class_="way", style=_tone(chip))


def _chip(chip: Chip, frame: Frame, places: dict[Chip, Point], width: float) -> Markup:
    label = "✕ dropped" if chip in frame.dropped else truncate(chip.label, 11)
    letters = int((width - 14 - _NOTE_LETTER_WIDTH * len(label)) / LETTER_WIDTH)
    key = truncate(_text(chip.key, letters), letters * 2 // 3 if chip.values else letters)
    values = truncate(_text(chip.values, letters - len(key)), max(letters - len(key) - 2, 1))
    is_active = any(chip in line for line in frame.lines)
    state = "dropped" if chip in frame.dropped else "spent" if chip in frame.spent and not is_active else ""
    return tag(
        "g",
        tag("title", _text([*chip.key, *chip.values], 400)),
        tag("rect", width=width, height=_CHIP_HEIGHT, rx=4),
        tag("text", tag("tspan", key, class_="key"), "  " * bool(key), values, x=6, y=12.5, class_="gist"),
        tag("text", label, x=width - 5, y=12.5, class_="note end") if label else None,
        class_=f"chip {state}".strip(),
        style=f"{_tone(chip)};transform:{_translation(places[chip])}",
        data_chip=chip.serial,
        data_origin=_translation(places[chip.origin]) if chip.origin else None,
    )


def _text(values: Row, letters: int) -> str:
    """A long value leaves room for those after it."""
    texts = [" ".join(as_text(each).splitlines()) for each in values]
    if len(whole := ", ".join(texts)) <= letters:
        return whole
    return ", ".join(shortened(text, max(letters // len(texts), _MIN_VALUE_LETTERS)) for text in texts)


def _translation(place: Point) -> str:
    return f"translate({place[0]:.0f}px,{place[1]:.0f}px)"


def _tone(chip: Chip) -> str:
    return f"--tone:{'#8a8f98' if chip.reducer is None else series_colour(chip.reducer)}"
