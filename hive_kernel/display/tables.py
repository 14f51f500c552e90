"""Rows as an HTML table and as aligned text, and the notices, errors and footer around them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import cast

from markupsafe import Markup, escape

from hive_kernel.commands.result import Statistics
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.notices import Notice
from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import CONTROLS, Content, joined, shortened, tag, visible

MAX_CELL_LENGTH = 1_000
_MAX_TYPE_LENGTH = 40
_SPECIAL = re.compile("[<>&]|NULL")
_NULL = tag("em", "NULL")
_EMPTY = tag("em", "empty")

Row = Sequence[str | None]


def printed_rows(columns: Sequence[Column], start: int, stop: int) -> list[Row]:
    """These rows as Hive prints them, with None for NULL."""
    return list(zip(*(_texts(column.slice(start, stop)) for column in columns), strict=True))


def _texts(column: Column) -> Row:
    if column.type.is_integral and not column.has_nulls:  # For a screenful, Python is quicker than a call into Arrow.
        return list(map(str, column.values().tolist()))
    return printed(column).to_list()


def value(text: str | None) -> Markup:
    """A value, in which NULL, the empty string and the word NULL look different."""
    if not text:
        return _NULL if text is None else _EMPTY
    if len(text) > MAX_CELL_LENGTH:
        return value(text[:MAX_CELL_LENGTH]) + tag("em", f"… {len(text):,} characters in all")
    if text.isprintable():
        return escape(text)
    return joined(tag("em", part) if at % 2 else part for at, part in enumerate(CONTROLS.split(text)))


def table(headings: Content, rows: Content) -> Markup:
    """`th` and `tr` elements in a table that scrolls under its headings. It needs `table.css`."""
    return tag("div", tag("table", tag("thead", tag("tr", headings)), tag("tbody", rows)), class_="hq-scroll")


def typed_table(names: Sequence[str], types: Sequence[DataType], rows: Iterable[Row]) -> Markup:
    # Every cell of every query passes through here, so its tags are written out.
    cells = ('<td align="right">%s</td>' if type_.is_numeric else "<td>%s</td>" for type_ in types)
    template = f"<tr>{''.join(cells)}</tr>"
    body = "".join(template % tuple(row if _is_plain(row) else map(value, row)) for row in rows)
    return table(map(column_heading, names, types), Markup(body))


def _is_plain(row: Row) -> bool:
    """Whether every value can be shown just as it is, which one look at them all can tell."""
    text = "".join(filter(None, row))
    return all(row) and len(text) <= MAX_CELL_LENGTH and text.isprintable() and not _SPECIAL.search(text)


@lru_cache(maxsize=1_000)
def column_heading(name: str, type_: DataType) -> Markup:
    type_name = str(type_)
    label = tag(
        "small", shortened(type_name, _MAX_TYPE_LENGTH), title=type_name if type_name[_MAX_TYPE_LENGTH:] else None
    )
    return tag("th", name, tag("br"), label, align="right" if type_.is_numeric else None)


def text_table(names: Sequence[str], rows: Iterable[Row]) -> str:
    """For a console. The empty string and the word NULL are in quotes."""
    cells = (cast(Sequence[str], row) if _is_plain(row) else list(map(as_text, row)) for row in rows)
    lines = [list(map(visible, names)), *cells]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def as_text(cell: str | None) -> str:
    if cell is None:
        return "NULL"
    return f"'{cell}'" if cell in ("", "NULL") else visible(shortened(cell, MAX_CELL_LENGTH))


def notices(given: Iterable[Notice]) -> Markup:
    return joined(
        tag("blockquote", notice.text, tag("pre", notice.fix) if notice.fix else None, class_="hq-notice")
        for notice in given
    )


def failure(error: HiveError) -> Markup:
    excerpt = tag("pre", error.excerpt) if error.excerpt else None
    hint = tag("div", f"Hint: {error.hint}") if error.hint else None
    return tag("blockquote", error.headline, excerpt, hint, class_="hq-notice hq-failure")


def footer(text: str) -> Markup:
    return tag("div", tag("small", text), class_="hq-footer")


def costs(statistics: Statistics) -> str:
    """Time, jobs and partitions, as in `3 ms · 1 job · 2 of 21 partitions read`."""
    parts = [duration(statistics.seconds)]
    if statistics.jobs is not None:
        parts.append(counted(statistics.jobs, "job") if statistics.jobs else "no job")
    if statistics.partitions_total:
        total = counted(statistics.partitions_total, "partition")
        parts.append(f"{statistics.partitions_read:,} of {total} read")
    if statistics.spilled_bytes:
        parts.append(f"{in_bytes(statistics.spilled_bytes)} spilled to disk")
    if statistics.server:
        parts.append(f"on {statistics.server}")
    return " · ".join(parts)


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 0.9995 else f"{seconds:.1f} s"
