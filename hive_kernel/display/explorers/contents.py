"""A file's bytes beside the rows that its table reads from them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import zip_longest

from markupsafe import Markup

from hive_kernel.display.explorers.shapes import remark
from hive_kernel.display.markup import Content, joined, shortened, tag, visible
from hive_kernel.display.remarks import failure
from hive_kernel.display.tables import column_heading, table, value
from hive_kernel.exploring.contents import BYTES_A_LINE, Contents

_BYTES_ACROSS = 16
_LONGEST_VALUE = 60
_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
# Decoding turns each byte that is not UTF-8 into one of these surrogates.
_UNSEEN = "\x00-\x1f\x7f\udc80-\udcff"


def contents_table(contents: Contents) -> Markup:
    is_text = contents.lines is not None
    raw = (
        [_line(line, contents.separators) for line in contents.lines or ()]
        if is_text
        else list(_dump(contents.first_bytes))
    )
    name = contents.source.file.path.name
    headings = [
        tag(
            "th",
            name,
            tag("br"),
            tag("small", "its lines" if is_text else "its first bytes, in hex and as text"),
        ),
        [column_heading(column.name, column.type) for column in contents.columns],
    ]
    rows = [
        tag(
            "tr",
            tag("td", tag("div", tag("code", line)), class_="hq-bytes"),
            [
                tag(
                    "td",
                    value(cell and shortened(cell, _LONGEST_VALUE)),
                    align="right" if column.type.is_numeric else None,
                )
                for cell, column in zip(row or (), contents.columns, strict=False)
            ],
        )
        for line, row in zip_longest(raw, contents.rows)
    ]
    return joined(
        [remark(_caption(contents)), table(headings, rows), contents.failure and failure(contents.failure)]
    )


def _caption(contents: Contents) -> str:
    if contents.failure:
        return "The table cannot read this file."
    if not contents.rows:
        return "The file has no rows" + (
            f" from row {contents.first_row:,} on." if contents.first_row > 1 else "."
        )
    rows = f"Rows {contents.first_row:,} to {contents.first_row + len(contents.rows) - 1:,}"
    if contents.lines is None:
        return f"{rows}. This file is not plain UTF-8 text, so its bytes do not line up with its rows."
    marks = " The table's separators are marked." if contents.separators else ""
    return f"{rows}, each beside its line.{marks}"


def _line(line: bytes, separators: bytes) -> Markup:
    """With the table's own separators marked, and escapes for what would not be seen."""
    marks = separators.decode(errors="surrogateescape")
    pieces = re.split(f"([{_UNSEEN}{re.escape(marks)}])", line.decode(errors="surrogateescape"))
    parts: list[Content] = [
        tag("b" if piece in marks else "small", _spelled(piece)) if at % 2 else piece
        for at, piece in enumerate(pieces)
    ]
    return joined([parts, "…" if len(line) == BYTES_A_LINE else None])


def _spelled(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    return _ESCAPES.get(character) or visible(character)


def _dump(data: bytes) -> Iterator[Markup]:
    for start in range(0, len(data), _BYTES_ACROSS):
        part = data[start : start + _BYTES_ACROSS]
        text = "".join(chr(byte) if 32 <= byte < 127 else "·" for byte in part)
        yield joined([tag("small", part.hex(" ").ljust(3 * _BYTES_ACROSS)), " ", text])
