"""What SHOW, DESCRIBE and dfs print: a plain table, or lines of text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from hive_kernel.display.markup import shortened, tag
from hive_kernel.display.tables import Row, table

_MAX_LINE_LENGTH = 20_000
_HEADINGS_OF_TEXT = ("DFS Output", "output")  # what dfs and a shell command print


def listing(names: Sequence[str], rows: Sequence[Row], lines: Sequence[str]) -> Markup:
    """`lines` are the same rows as Hive lays them out."""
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
