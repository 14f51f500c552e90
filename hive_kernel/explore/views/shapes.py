"""The parts that every explorer's output is made of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from xml.etree import ElementTree

from markupsafe import Markup

from hive_kernel.core.notices import Notice
from hive_kernel.display.markup import Content, joined, shortened, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.tables import notices
from hive_kernel.display.theme import SERIES, picture, text_width, themed
from hive_kernel.explore.views.fitting import fitted_among

WIDTH = 880
ROW_HEIGHT = 21
BLUE, ORANGE, GREEN, *_, GREY = SERIES
_MAX_HOVERED = 1_000  # characters

Point = tuple[float, float]


def output(
    finding: str, *body: Content, query: str | None = None, given: Sequence[Notice] = (), tables: bool = False
) -> Output:
    """What the picture shows, in a sentence; then the picture, and the HiveQL that does the same."""
    html = themed(
        tag("p", finding, class_="hq-finding"),
        body,
        tag("pre", query, class_="hq-query") if query else None,
        notices(given),
        styles=("table", "explorer") if tables else ("explorer",),
    )
    return Output(html, "\n".join([finding, *filter(None, [query]), *map(str, given)]))


def remark(*content: Content) -> Markup:
    return tag("p", tag("small", content), class_="hq-remark")


def drawing(height: float, *shapes: Content, description: str) -> Markup:
    drawn = joined(shapes)
    image = picture(WIDTH, height, drawn, description=description, styles=("explorer-picture",))
    if not (spots := list(_hover_spots(drawn, height))):
        return tag("div", image)
    return tag("div", image, spots, style=f"position:relative;max-width:{WIDTH}px;line-height:0")


def _hover_spots(shapes: Markup, height: float) -> Iterator[Markup]:
    """An image has no tooltips, so an empty element lies over each label that was cut, and shrinks with it."""
    for text in ElementTree.fromstring(tag("g", shapes)).iterfind(".//text[@data-whole]"):
        width, styles = text_width(text.text or ""), text.get("class", "").split()
        left = float(text.attrib["x"]) - width * (1 if "end" in styles else 0.5 if "middle" in styles else 0)
        top = float(text.attrib["y"]) - 12
        box = f"left:{left / WIDTH:.1%};top:{top / height:.1%};width:{width / WIDTH:.1%};height:{16 / height:.1%}"
        yield tag("span", title=text.attrib["data-whole"], style=f"position:absolute;{box}")


def label(
    x: float, y: float, text: str | None, style: str = "", max_width: float = WIDTH, among: Iterable[str | None] = ()
) -> Markup:
    """Text whose middle is at the height `y`. NULL and the empty string are set apart, as in a result.

    `among` are the other values of its column, from which it must still differ if it is cut.
    """
    if not text:
        text, style = "NULL" if text is None else "empty", f"{style} null"
    shown = fitted_among(text, among, max_width)
    whole = shortened(text, _MAX_HOVERED) if "…" in shown and shown != text else None
    return tag("text", shown, x=x, y=y + 4, class_=style.strip() or None, data_whole=whole)


def frame(x: float, y: float, width: float, height: float, style: str = "frame") -> Markup:
    return tag("rect", x=x, y=y, width=width, height=height, rx=4, class_=style)


def patch(x: float, y: float, width: float, height: float, colour: str, strength: float = 1) -> Markup:
    """A block of colour. A faint one is visible on light and on dark, with ordinary text on it."""
    opacity = None if strength == 1 else strength
    return tag("rect", x=x, y=y, width=width, height=height, rx=2, fill=colour, fill_opacity=opacity)


def rule(start: Point, end: Point, style: str = "rule") -> Markup:
    return tag("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], class_=style)


def link(start: Point, end: Point, colour: str, width: float = 1.6, style: str = "") -> Markup:
    """A curve that leaves and arrives level."""
    (x1, y1), (x2, y2), middle = start, end, (start[0] + end[0]) / 2
    path = f"M{x1:.0f} {y1:.1f}C{middle:.0f} {y1:.1f} {middle:.0f} {y2:.1f} {x2:.0f} {y2:.1f}"
    return tag("path", d=path, stroke=colour, stroke_width=width, class_=f"link {style}".strip())


def legend(x: float, y: float, entries: Iterable[tuple[str | None, str]]) -> Iterable[Markup]:
    """A line of names, each after a square of its colour."""
    entries = list(entries)
    for name, colour in entries:
        yield patch(x, y - 5, 10, 10, colour) + label(x + 15, y, name, "", 110, (each for each, _ in entries))
        x += 32 + min(110, text_width(name or "empty"))


def share(part: float, whole: float) -> str:
    """A percentage that is 0% or 100% only where that is exact."""
    percent = 100 * part / whole if whole else 0
    return f"{min(max(percent, 1), 99) if 0 < percent < 100 else percent:.0f}%"
