"""The picture's geometry: sizes, rectangles, and text truncated to fit them."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hive_kernel.display.plans.graph import Node
from hive_kernel.display.plans.labels import Family

NODE_WIDTH = 204
HEAD_HEIGHT = 26
CLEARANCE = 14  # between a stage and an edge that passes it
TITLE_HEIGHT = 25
LINE_HEIGHT = 13
TEXT_INSET = 28
GAUGE_WIDTH = NODE_WIDTH - TEXT_INSET - 10
BARS_HEIGHT = 44
CELL = 8
STRIP_HEIGHT = CELL + 5
LETTER_WIDTH = 6.4  # of the monospaced text under a title
_UNITS = ((1e3, "k"), (1e6, "M"), (1e9, "G"))

Point = tuple[float, float]


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> float:
        return self.x + self.width / 2

    @property
    def middle(self) -> float:
        return self.y + self.height / 2

    def moved(self, x: float, y: float) -> Rect:
        return self._replace(x=self.x + x, y=self.y + y)

    def grown(self, by: float) -> Rect:
        return Rect(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def holds(self, x: float, y: float) -> bool:
        return self.x < x < self.x + self.width and self.y < y < self.y + self.height


class Edge(NamedTuple):
    source: Node
    points: Sequence[Point]
    rows: int | None
    part_of: Node | None = None  # on Tez, the edge that this line leads to or from


def height_of(node: Node) -> float:
    height = TITLE_HEIGHT + LINE_HEIGHT * len(lines_of(node))
    if scan := node.scan:
        has_strip = scan.partitions or scan.skipped_partitions or scan.skipped_buckets
        return height + LINE_HEIGHT + (STRIP_HEIGHT if has_strip else 0)
    if loads := node.loads:
        bars = BARS_HEIGHT if len(loads.rows_by_reducer) > 1 else CELL
        return height + bars + LINE_HEIGHT * (2 if loads.hottest_keys else 1) + 9
    return height + (LINE_HEIGHT + STRIP_HEIGHT if node.reducers else 0)


def lines_of(node: Node) -> list[str]:
    """A node's summary in two lines at most. A condition may take both."""
    max_letters = int((NODE_WIDTH - TEXT_INSET - 6) / LETTER_WIDTH)
    phrases = [" ".join(phrase[: 3 * max_letters].split()) for phrase in node.summary[:2] if phrase]
    if (
        len(phrases) == 1
        and node.kind.family in (Family.FILTER, Family.JOIN, Family.SHUFFLE)
        and truncate(phrases[0], max_letters) != phrases[0]
    ):
        first = truncate(phrases[0], max_letters + 1)[:-1]
        first = first.rpartition(" ")[0] or first
        phrases = [first, phrases[0][len(first) :].lstrip()]
    return [truncate(phrase, max_letters) for phrase in phrases]


@lru_cache(maxsize=1024)
def truncate(text: str, max_letters: int) -> str:
    """At most `max_letters` letters wide, where a Chinese character is as wide as two."""
    widths = [2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text[: max_letters + 1]]
    if sum(widths) <= max_letters:
        return text
    while sum(widths) >= max_letters:
        widths.pop()
    return f"{text[: len(widths)]}…"


def abbreviate(number: int) -> str:
    """A count in six characters at most: 5,000, 250k, 1.2M."""
    if number < 100_000:
        return f"{number:,}"
    size, unit = next((size, unit) for size, unit in _UNITS if number < 999.5 * size or unit == "G")
    return f"{number / size:.3g}{unit}"
