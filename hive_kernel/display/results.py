"""Showing a result. A subclass of Result gets a display of its own with `@show.register`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, singledispatch

from markupsafe import Markup

from hive_kernel.commands.explain import Explanation
from hive_kernel.commands.result import Result
from hive_kernel.core.notices import Notice
from hive_kernel.core.wording import counted
from hive_kernel.display.charts import chart_of
from hive_kernel.display.live import show_live
from hive_kernel.display.markup import Content, shortened, tag
from hive_kernel.display.outputs import Output, publish
from hive_kernel.display.plans import TOO_LARGE, can_draw, show_plan
from hive_kernel.display.plans.focus import Opening
from hive_kernel.display.tables import Row, costs, footer, notices, printed_rows, table, text_table, typed_table
from hive_kernel.display.theme import themed

# A listing is read whole, so it is cut far later than a query's rows.
_LISTING_LINES = 2_000

_MAX_LINE_LENGTH = 20_000
_HEADINGS_OF_TEXT = ("DFS Output", "output")  # what dfs and a shell command print
_NEEDS_A_PLAN = Notice("--step, --find, --trace and --play are for the plan viewer, and this result is not a plan.")


@dataclass(frozen=True)
class View:
    """How the user asked to see a result."""

    max_rows: int = 50
    paged: bool = False
    chart: str | None = None
    footer: bool = True
    opening: Opening | None = None  # of a plan


@singledispatch
def show(result: Result, view: View) -> None:
    if view.opening and result.columns:
        result = replace(result, notices=[*result.notices, _NEEDS_A_PLAN])
    if not result.columns:
        publish(_summary(result, view))
    elif result.is_listing:
        publish(_listing(result, view))
    elif view.chart:
        drawing = chart_of(result, view.chart)
        publish(_framed(result, view, drawing, f"A {view.chart} chart", counted(result.row_count, "row")))
    elif view.paged and result.row_count > view.max_rows:
        _show_pages(result, view)
    else:
        publish(_page(result, view))


@show.register
def _show_explanation(result: Explanation, view: View) -> None:
    if can_draw(result):
        show_plan(result, view.opening)
        return
    if result.compared_with:
        publish(_listing(result.compared_with, view))
    publish(_listing(replace(result, notices=[*result.notices, TOO_LARGE]), view))


def _summary(result: Result, view: View) -> Output:
    summary, cost = result.summary or "OK", costs(result.statistics) if view.footer else ""
    line = tag("div", tag("b", "✓ "), summary, " \u2002", tag("small", cost), class_="hq-done")
    return Output(themed(line, notices(result.notices)), "\n".join([summary, *map(str, result.notices)]))


def _listing(result: Result, view: View) -> Output:
    shown = min(result.row_count, max(view.max_rows, _LISTING_LINES))
    rows = printed_rows(result.columns, 0, shown)
    lines = result.layout[:shown] if result.layout else ["\t".join(cell or "" for cell in row) for row in rows]
    extent = _extent(0, shown, result.row_count) if shown < result.row_count or not shown else None
    return _framed(result, view, listing(result.names, rows, lines), "\n".join(lines), extent, shown < result.row_count)


def _page(result: Result, view: View, page: int = 1) -> Output:
    start = (page - 1) * view.max_rows
    rows = printed_rows(result.columns, start, start + view.max_rows)
    html = typed_table(result.names, [column.type for column in result.columns], rows)
    extent, is_cut = _extent(start, len(rows), result.row_count), len(rows) < result.row_count
    if is_cut and not view.paged:
        extent += " (%hive --page shows the rest)"
    return _framed(result, view, html, text_table(result.names, rows), extent, is_cut)


def _show_pages(result: Result, view: View) -> None:
    import ipywidgets

    pages = -(-result.row_count // view.max_rows)
    number = ipywidgets.BoundedIntText(
        1, min=1, max=pages, description=f"Page (of {pages:,})", style={"description_width": "initial"}
    )
    number.layout.width = "15em"
    show_live(partial(_page, result, view), page=number)


def _extent(start: int, shown: int, total: int) -> str:
    if shown == total:
        return counted(total, "row")
    return f"Rows {start + 1:,} to {start + shown:,} of {total:,}"


def _framed(result: Result, view: View, html: Content, text: str, extent: str | None, is_cut: bool = False) -> Output:
    """The body with its footer and notices. That rows are left out is said even with the footer off."""
    parts = [extent, costs(result.statistics)] if view.footer else [extent if is_cut else None]
    line = " · ".join(filter(None, parts))
    whole = themed(html, footer(line) if line else None, notices(result.notices), styles=("table",))
    return Output(whole, "\n".join(filter(None, [text, line, *map(str, result.notices)])))


# Listings, which SHOW, DESCRIBE and dfs print: a plain table, or lines of text.


def listing(names: Sequence[str], rows: Sequence[Row], lines: Sequence[str]) -> Markup:
    """`lines` are the same rows as Hive formats them."""
    cells = [[shortened(cell or "", _MAX_LINE_LENGTH) for cell in row] for row in rows]
    if len(names) == 1 and (names[0] in _HEADINGS_OF_TEXT or not all(_is_name(line) for [line] in cells)):
        return tag("pre", "\n".join(shortened(line, _MAX_LINE_LENGTH) for line in lines))
    return table((tag("th", name) for name in names), _rows(cells, names[0]))


def _is_name(line: str) -> bool:
    return len(line.split()) == 1


def _rows(rows: Sequence[Sequence[str]], first_name: str) -> Iterator[Markup]:
    """Hive's `# Section` lines become headings, and its blank lines and repeated headers go."""
    for first, *rest in rows:
        if first.startswith("# ") and not any(rest):
            yield tag("tr", tag("th", first[2:], colspan=1 + len(rest)))
        elif (first or any(rest)) and first != f"# {first_name}":
            yield tag("tr", (tag("td", cell) for cell in (first, *rest)))
