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
from hive_kernel.exploring.trials import Row

_BYTES_ACROSS = 16
_LONGEST_VALUE = 60
_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
# Decoding turns each byte that is not UTF-8 into one of these surrogates.
_UNSEEN = re.compile("([\x00-\x1f\x7f\ufeff\udc80-\udcff])")


def contents_table(contents: Contents) -> Markup:
    if contents.lines is None:
        raw, what = list(_dump(contents.first_bytes)), "its first bytes, in hex and as text"
    else:
        raw, what = [_line(line, contents) for line in contents.lines], "its lines"
    headings = [
        tag("th", contents.source.file.path.name, tag("br"), tag("small", what)),
        [column_heading(column.name, column.type) for column in contents.columns],
    ]
    rows = [
        tag("tr", tag("td", line, class_="hq-bytes"), _cells(row or (), contents))
        for line, row in zip_longest(raw, contents.rows)
    ]
    error = failure(contents.failure) if contents.failure else None
    return joined([remark(_caption(contents)), table(headings, rows), error])


def _cells(row: Row, contents: Contents) -> Iterator[Markup]:
    for cell, column in zip(row, contents.columns, strict=False):
        align = "right" if column.type.is_numeric else None
        yield tag("td", value(cell and shortened(cell, _LONGEST_VALUE)), align=align)


def _caption(contents: Contents) -> str:
    if contents.failure:
        return "The table cannot read this file."
    if not contents.rows:
        return f"The file has no row {contents.first_row:,}."
    rows = f"Rows {contents.first_row:,} to {contents.first_row + len(contents.rows) - 1:,}"
    if contents.lines is None:
        return f"{rows}. This file is not plain UTF-8 text, so its bytes do not line up with its rows."
    marks = " The table's delimiter is marked wherever it stands." if contents.delimiter else ""
    return f"{rows}, each beside its line.{marks}"


def _line(line: bytes, contents: Contents) -> Markup:
    fields = line.split(contents.delimiter) if contents.delimiter else [line]
    mark = tag("b", _spelled(contents.delimiter))
    return tag("div", tag("code", mark.join(map(_spelled, fields)), "…" if len(line) == BYTES_A_LINE else None))


def _spelled(data: bytes) -> Markup:
    """With an escape for each character that would not be seen."""
    pieces = _UNSEEN.split(data.decode(errors="surrogateescape"))
    parts: list[Content] = [tag("small", _escape(piece)) if at % 2 else piece for at, piece in enumerate(pieces)]
    return joined(parts)


def _escape(character: str) -> str:
    if character.isascii():
        return _ESCAPES.get(character) or visible(character)
    return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))


def _dump(data: bytes) -> Iterator[Markup]:
    for start in range(0, len(data), _BYTES_ACROSS):
        part = data[start : start + _BYTES_ACROSS]
        text = "".join(chr(byte) if 32 <= byte < 127 else "·" for byte in part)
        yield tag("code", tag("small", part.hex(" ").ljust(3 * _BYTES_ACROSS)), " ", text)
