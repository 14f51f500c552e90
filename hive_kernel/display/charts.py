"""A quick bar or line chart: the first column along the bottom, and each later numeric one as a series."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from markupsafe import Markup

from hive_kernel.commands.result import Result
from hive_kernel.core.errors import HiveError
from hive_kernel.display.markup import shortened, tag
from hive_kernel.display.tables import printed_rows
from hive_kernel.display.theme import LETTER_WIDTH, SERIES, picture, series_colour, text_width

MAX_ROWS = {"bar": 200, "line": 5_000}

_WIDTH, _HEIGHT = 720, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 80, _WIDTH - 20, 36, _HEIGHT - 46
_SLANTED_WIDTH = 22
_MAX_LABEL_LENGTH = 19
_MAX_MAGNITUDE = 1e300  # Beyond it, the axis's own arithmetic overflows.
_UNITS = ((1e12, " trillion"), (1e9, " billion"), (1e6, " million"))

Series = Sequence[float | None]


@dataclass(frozen=True)
class _Axis:
    """Round numbers that cover zero and all the values."""

    ticks: Sequence[float]

    @classmethod
    def around(cls, values: Sequence[float]) -> _Axis:
        low, high = min([0, *values]), max([0, *values])
        rough = max((high - low) / 6, 1 / _MAX_MAGNITUDE) if high > low else 1
        if all(value % 1 == 0 for value in values):  # There is no half of a count.
            rough = max(rough, 1)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times >= rough)
        first = math.floor(low / step)
        return cls([step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def y(self, value: float) -> float:
        return _BOTTOM - (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]) * (_BOTTOM - _TOP)


def chart_of(result: Result, kind: str) -> Markup:
    """Rows are evenly spaced, in the result's order. NULL, NaN and infinity leave a gap."""
    columns = list(zip(result.names, result.columns, strict=True))[1:]
    numeric = [(name, column) for name, column in columns if column.type.is_numeric]
    _require_drawable(result, kind, len(numeric))
    series = [list(map(_finite, column.to_list())) for _, column in numeric]
    labels = ["NULL" if cell is None else cell for [cell] in printed_rows(result.columns[:1], 0, result.row_count)]
    axis = _Axis.around([value for values in series for value in values if value is not None])
    slot, names = (_RIGHT - _LEFT) / max(len(labels), 1), [name for name, _ in numeric]
    height = _HEIGHT + _label_height(labels, slot)
    return picture(
        _WIDTH,
        height,
        _grid(axis),
        (_bars if kind == "bar" else _lines)(series, axis, slot),
        _labels(labels, slot),
        tag("text", result.names[0], x=(_LEFT + _RIGHT) / 2, y=height - 6, text_anchor="middle", class_="muted"),
        _legend(names),
        description=f"A {kind} chart of {', '.join(names)} by {result.names[0]}",
    )


def _require_drawable(result: Result, kind: str, series_count: int) -> None:
    if not 1 <= series_count <= len(SERIES):
        raise HiveError(
            f"A chart needs a column of labels and then 1 to {len(SERIES)} columns of numbers",
            hint="For instance: SELECT city, count(*) FROM samples.users GROUP BY city",
        )
    if result.row_count > MAX_ROWS[kind]:
        message = f"A {kind} chart takes up to {MAX_ROWS[kind]:,} rows, and this result has {result.row_count:,}"
        raise HiveError(message, hint="Use GROUP BY or LIMIT to get fewer.")


def _finite(value: float | Decimal | None) -> float | None:
    return float(value) if value is not None and abs(float(value)) < _MAX_MAGNITUDE else None


def _tick_label(tick: float, largest: float) -> str:
    """All of an axis's labels share a unit. Only numbers that have no usual name get an exponent."""
    if not 1e-6 <= largest < 1e15:
        return f"{tick:.3g}"
    unit, name = next(((unit, name) for unit, name in _UNITS if largest >= max(unit, 1e7) and tick), (1, ""))
    return f"{tick / unit:,.7f}".rstrip("0").rstrip(".") + name


def _grid(axis: _Axis) -> Iterator[Markup]:
    for tick in axis.ticks:
        label = _tick_label(tick, max(map(abs, axis.ticks)))
        yield tag("line", x1=_LEFT, x2=_RIGHT, y1=axis.y(tick), y2=axis.y(tick), class_="rule")
        yield tag("text", label, x=_LEFT - 6, y=axis.y(tick) + 4, text_anchor="end", class_="muted")


def _bars(series: Sequence[Series], axis: _Axis, slot: float) -> Iterator[Markup]:
    width = min(slot * 0.75 / len(series), 64)
    for number, values in enumerate(series):
        for row, value in enumerate(values):
            if value is not None:
                x = _LEFT + slot * (row + 0.5) + width * (number - len(series) / 2)
                top, bottom = sorted([axis.y(value), axis.y(0)])
                yield tag("rect", x=x, y=top, width=width, height=bottom - top, fill=series_colour(number))


def _lines(series: Sequence[Series], axis: _Axis, slot: float) -> Iterator[Markup]:
    for number, values in enumerate(series):
        path, colour = [], series_colour(number)
        for row, value in enumerate(values):
            if value is not None:
                x, y = _LEFT + slot * (row + 0.5), axis.y(value)
                # A line of no length shows as a dot, so a value between two gaps is still seen.
                path.append(f"L{x:.1f} {y:.1f}" if row and values[row - 1] is not None else f"M{x:.1f} {y:.1f}h0")
                if slot > 12:
                    yield tag("circle", cx=x, cy=y, r=3, fill=colour)
        yield tag("path", d="".join(path), fill="none", stroke=colour, stroke_width=2, stroke_linecap="round")


def _labels(labels: Sequence[str], slot: float) -> Iterator[Markup]:
    """Horizontal where they all fit side by side. Otherwise slanted, and only as many as fit."""
    is_horizontal = _fit_horizontally(labels, slot)
    for row in range(0, len(labels), 1 if is_horizontal else math.ceil(_SLANTED_WIDTH / slot)):
        x, y = _LEFT + slot * (row + 0.5), _BOTTOM + 16
        if is_horizontal:
            yield tag("text", labels[row], x=x, y=y, text_anchor="middle")
        else:
            place = f"translate({x + 3:.1f} {y - 3}) rotate(-40)"
            yield tag("text", shortened(labels[row], _MAX_LABEL_LENGTH), transform=place, text_anchor="end")


def _fit_horizontally(labels: Sequence[str], slot: float) -> bool:
    return all(text_width(label) + 6 < slot for label in labels)


def _label_height(labels: Sequence[str], slot: float) -> float:
    if _fit_horizontally(labels, slot):
        return 0
    return 0.64 * max(text_width(shortened(label, _MAX_LABEL_LENGTH)) for label in labels) - 8


def _legend(names: Sequence[str]) -> Iterator[Markup]:
    x, max_letters = _LEFT, ((_RIGHT - _LEFT) // len(names) - 28) // LETTER_WIDTH
    for number, name in enumerate(shortened(name, max_letters) for name in names):
        yield tag("rect", x=x, y=9, width=10, height=10, rx=2, fill=series_colour(number))
        yield tag("text", name, x=x + 15, y=18)
        x += 28 + text_width(name)
