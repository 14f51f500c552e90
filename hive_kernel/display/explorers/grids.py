"""A small table drawn inside a picture, so that lines can run to its rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from hive_kernel.display.explorers.shapes import GREY, ROW_HEIGHT, label, patch, rule
from hive_kernel.display.markup import joined, tag
from hive_kernel.display.theme import text_width

_PADDING = 7


@dataclass(frozen=True)
class Grid:
    """Rows under headings, in columns that share a width by how much each has to hold."""

    x: float
    y: float
    width: float
    headings: Sequence[str]
    rows: Sequence[Sequence[str | None]]

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + ROW_HEIGHT * (1 + max(len(self.rows), 1))

    def middle(self, row: int) -> float:
        return self.y + ROW_HEIGHT * (row + 1.5) + 1

    @cached_property
    def edges(self) -> list[float]:
        needs = [
            2 * _PADDING + min(160, max(text_width(cell or "empty") for cell in column))
            for column in zip(self.headings, *([cell and cell[:40] for cell in row] for row in self.rows), strict=True)
        ]
        return [self.x + self.width * sum(needs[:at]) / sum(needs) for at in range(len(needs) + 1)]

    def heading(self) -> Markup:
        line = rule((self.x, self.y + ROW_HEIGHT - 1), (self.right, self.y + ROW_HEIGHT - 1), "heading")
        empty = None if self.rows else label(self.x + _PADDING, self.middle(0), "no rows", "absent")
        return joined([self._cells(self.headings, self.y + ROW_HEIGHT / 2 - 1, "strong"), line, empty])

    def row(self, number: int, colour: str | None = None, style: str = "") -> Markup:
        y = self.middle(number)
        tint = patch(
            self.x, y - ROW_HEIGHT / 2 + 1, self.width, ROW_HEIGHT - 2, colour or GREY, 0.2 if colour else 0.08
        )
        cells = tint + self._cells(self.rows[number], y, "")
        return tag("g", cells, class_=style) if style else cells

    def _cells(self, cells: Sequence[str | None], y: float, style: str) -> Markup:
        return joined(
            label(left + _PADDING, y, cell, style, right - left - _PADDING)
            for cell, left, right in zip(cells, self.edges, self.edges[1:], strict=False)
        )
