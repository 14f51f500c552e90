"""The join explorer's first view: two tables, lines between the rows that match, and the result."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content, joined, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.theme import SERIES, text_width
from hive_kernel.explore.models.join_matches import KINDS, JoinQuestion, Matching, Pair
from hive_kernel.explore.models.trials import Row
from hive_kernel.explore.views.shapes import GREY, ROW_HEIGHT, WIDTH, drawing, label, link, output, patch, remark, rule
from hive_kernel.sql.tree import JoinKind

_TOP, _LINKS, _GAP = 22, 84, 30
_MAX_RESULT_ROWS = 24
_SEMI_AND_ANTI = (JoinKind.SEMI, JoinKind.ANTI)
_COLOURS = [colour for colour in SERIES if colour != GREY]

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
        if sum(needs) > self.width:  # Only the widest give way, so that a short key stays whole.
            fair = max((self.width - sum(sorted(needs)[:at])) / (len(needs) - at) for at in range(len(needs)))
            needs = [min(need, math.ceil(fair)) for need in needs]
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
        column_of = () if cells is self.headings else self.rows
        return joined(
            label(left + _PADDING, y, cell, style, right - left - _PADDING, (row[at] for row in column_of))
            for at, (cell, left, right) in enumerate(zip(cells, self.edges, self.edges[1:], strict=False))
        )


def draw_matching(matching: Matching, question: JoinQuestion) -> Output:
    finding = _finding(matching, question)
    left, right, result = _grids(matching)
    colours = _colours(matching)
    left_out = len(matching.joined) - len(result.rows)
    shapes: list[Content] = [
        [_side(matching, question, at, grid, colours) for at, grid in enumerate((left, right))],
        _links(matching, left, right, colours),
        _result(matching, result, colours),
        label(result.x + 7, result.bottom + 12, f"and {left_out:,} more", "absent") if left_out else None,
    ]
    height = max(left.bottom, right.bottom, result.bottom + 22 * bool(left_out)) + 4
    return output(
        finding,
        drawing(height, shapes, description=finding),
        remark(
            "A line joins two rows that meet the ON. ",
            "A dashed one has equal keys, but fails the rest of it. "
            if set(matching.equal_keys) - set(matching.matches)
            else None,
            "A faint row is not in the result. ",
            None if matching.is_whole else "Of large tables, the rows of a few keys are drawn and joined.",
        ),
        query=matching.query,
        given=matching.notices,
    )


def _finding(matching: Matching, question: JoinQuestion) -> str:
    left, right = (source.table.name for source in question.sources)
    if left == right:
        left, right = (source.alias for source in question.sources)
    gives = f"{KINDS[question.kind]} gives {counted(len(matching.joined), 'row')}"
    if matching.kind in _SEMI_AND_ANTI:
        parts = [f"each row of {left} that has {'a' if matching.kind is JoinKind.SEMI else 'no'} match, once"]
    else:
        alone = [sum(pair[1 - side] is None for pair in matching.joined) for side in (0, 1)]
        parts = [counted(len(matching.matches), "matching pair")]
        parts += [
            f"{count} from {name} with no match" for count, name in zip(alone, (left, right), strict=True) if count
        ]
    dropped = len(matching.joined) - len(matching.kept)
    where = f" WHERE then drops {dropped}, which leaves {len(matching.kept)}." if dropped else ""
    return f"{'' if matching.is_whole else 'On the rows drawn here, '}{gives}: {', '.join(parts)}.{where}"


def _grids(matching: Matching) -> tuple[Grid, Grid, Grid]:
    """The left table has its keys on its right, so that the lines run from key to key."""
    left, right = matching.sides
    flipped = [row[::-1] for row in left.rows]
    rows = [
        _row_or_nulls(flipped, first, len(left.names)) + _row_or_nulls(right.rows, second, len(right.names))
        for first, second in _drawn_pairs(matching)
    ]
    half = (WIDTH - _LINKS - _GAP) / 2
    names = [*left.names[::-1], *(() if matching.kind in _SEMI_AND_ANTI else right.names)]
    left_width = half * len(left.names) / (len(left.names) + len(right.names))
    longest = max(len(left.rows), len(right.rows))
    left_top, right_top = (_TOP + ROW_HEIGHT * (longest - len(side.rows)) // 2 for side in matching.sides)
    return (
        Grid(0, left_top, left_width, left.names[::-1], flipped),
        Grid(left_width + _LINKS, right_top, half - left_width, right.names, right.rows),
        Grid(WIDTH - half, _TOP, half, names, [row[: len(names)] for row in rows]),
    )


def _drawn_pairs(matching: Matching) -> Sequence[Pair]:
    """Where they do not all fit, those that WHERE keeps come first."""
    if len(matching.joined) <= _MAX_RESULT_ROWS:
        return matching.joined
    kept = set(matching.kept)
    return sorted(matching.joined, key=lambda pair: pair not in kept)[:_MAX_RESULT_ROWS]


def _row_or_nulls(rows: Sequence[Row], at: int | None, width: int) -> Row:
    return (None,) * width if at is None else rows[at]


def _colours(matching: Matching) -> dict[int | None, str]:
    """One for each key that both sides have."""
    shared = {matching.sides[0].keys[left] for left, _ in matching.equal_keys if left is not None}
    return {key: _COLOURS[at % len(_COLOURS)] for at, key in enumerate(sorted(shared, key=lambda key: key or 0))}


def _side(
    matching: Matching, question: JoinQuestion, at: int, grid: Grid, colours: dict[int | None, str]
) -> Iterator[Markup]:
    side, source = matching.sides[at], question.sources[at]
    extent = f" ({len(side.rows)} of {side.total_rows:,})" if len(side.rows) < side.total_rows else ""
    title = " ".join(filter(None, [source.table.name, source.given_alias]))
    yield (label(grid.x + 7, grid.y - 13, f"{title}{extent}", "muted", grid.width + _GAP - 14) + grid.heading())
    is_only_tested = at == 1 and matching.kind in _SEMI_AND_ANTI
    used = {pair[at] for pair in (matching.matches if is_only_tested else matching.kept)}
    for number, key in enumerate(side.keys):
        yield grid.row(number, colours.get(key), "" if number in used else "faded")


def _links(matching: Matching, left: Grid, right: Grid, colours: dict[int | None, str]) -> Iterator[Markup]:
    matches = set(matching.matches)
    for pair in dict.fromkeys([*matching.equal_keys, *matching.matches]):
        first, second = pair
        assert first is not None and second is not None
        colour = colours.get(matching.sides[0].keys[first], _COLOURS[first % len(_COLOURS)])
        ends = (left.right, left.middle(first)), (right.x, right.middle(second))
        yield link(*ends, colour) if pair in matches else link(*ends, GREY, 1.2, "dashed")


def _result(matching: Matching, grid: Grid, colours: dict[int | None, str]) -> Iterator[Markup]:
    kept: set[Pair] = set(matching.kept)
    yield rule((grid.x - _GAP / 2, 0), (grid.x - _GAP / 2, grid.bottom))
    yield label(grid.x + 7, 9, f"result ({counted(len(kept), 'row')})", "muted") + grid.heading()
    for number, pair in enumerate(_drawn_pairs(matching)):
        left, right = pair
        is_match = left is not None and (right is not None or matching.kind is JoinKind.SEMI)
        colour = colours.get(matching.sides[0].keys[left]) if left is not None and is_match else None
        yield grid.row(number, colour, "" if pair in kept else "faded")
        if pair not in kept:
            y = grid.middle(number)
            yield rule((grid.x + 3, y), (grid.right - 3, y), "strike")
    if matching.kind not in _SEMI_AND_ANTI:
        seam = grid.edges[len(matching.sides[0].names)]
        yield rule((seam, grid.y), (seam, grid.bottom), "seam")
