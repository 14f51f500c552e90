"""The warehouse explorer: what the metastore says of a table beside what is on disk, and a file beside its rows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from markupsafe import Markup

from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import Content, joined, shortened, tag, visible
from hive_kernel.display.outputs import Output
from hive_kernel.display.tables import column_heading, failure, table, value
from hive_kernel.display.theme import text_width
from hive_kernel.explore.models.trials import Row
from hive_kernel.explore.models.warehouse import MAX_BYTES_PER_LINE, Contents, Stored, window
from hive_kernel.explore.views.fitting import ending
from hive_kernel.explore.views.shapes import BLUE, WIDTH, drawing, frame, label, output, patch, remark, rule
from hive_kernel.storage.formats.storage import STORED_AS
from hive_kernel.storage.metastore.model import Table, TableKind

_TOP, _LINE, _MAX_LINES = 50, 19, 14
_TABLES, _COLUMNS, _METASTORE_RIGHT, _DISK = 130, 286, 520, 536
_KINDS = {
    TableKind.MANAGED: "a managed table",
    TableKind.EXTERNAL: "an external table",
    TableKind.INDEX: "an index",
    TableKind.MATERIALIZED_VIEW: "a materialized view",
}

_BYTES_PER_DUMP_LINE = 16
_MAX_VALUE_LENGTH = 60
_ESCAPES = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
# Decoding turns each byte that is not UTF-8 into one of these surrogates.
_INVISIBLE = re.compile("([\x00-\x1f\x7f\ufeff\udc80-\udcff])")


def draw_warehouse(catalog: Mapping[str, Sequence[str]], database: str, stored: Stored | None) -> Output:
    finding = _finding(stored) if stored else f"The database {database} has no tables yet."
    tables = catalog.get(database, ())
    columns = list(_columns(stored.table)) if stored else []
    lists = [
        list(_names(0, _TABLES, list(catalog), database)),
        list(_names(_TABLES, _COLUMNS, tables, stored.table.name if stored else "")),
        columns,
        list(_tree(stored)) if stored else [],
    ]
    height = _TOP + _LINE * max(3, *map(len, lists)) + 6
    headings = [(0, "Databases"), (_TABLES, "Tables"), (_COLUMNS, "Columns")]
    root = f"{stored.root}/" if stored and stored.root else "no directory"
    return output(
        finding,
        drawing(
            height + 1,
            _panel(0.5, _METASTORE_RIGHT, height, "IN THE METASTORE"),
            [label(x + 12, _TOP - 15, heading, "strong") for x, heading in headings],
            _panel(_DISK, WIDTH - 1, height, "ON DISK"),
            label(_DISK + 12, _TOP - 15, ending(root, 322), "code strong"),
            lists,
            description=finding,
        ),
        tag("div", contents_table(stored.contents)) if stored and stored.contents else None,
        query=stored.table.view_text if stored else None,
        given=stored.notices if stored else (),
        tables=True,
    )


def _finding(stored: Stored) -> str:
    table = stored.table
    if table.kind is TableKind.VIEW:
        return f"{table.qualified_name} is a view: the metastore keeps its query, and it has no files."
    formats = (name for name, storage in STORED_AS.items() if storage.input_format == table.storage.input_format)
    size = in_bytes(sum(each.file.size for each in stored.files.values()))
    files = f"{size} in {counted(len(stored.files), 'file')}" if stored.files else "no files yet"
    partitions = f", in {counted(stored.partitions, 'partition')}" if table.partition_columns else ""
    return (
        f"{table.qualified_name} is {'a temporary table' if table.temporary else _KINDS[table.kind]}, "
        f"stored as {next(formats, table.storage.input_format)} and read by "
        f"{table.storage.serde.rpartition('.')[2]}: {files}{partitions}."
    )


def _panel(left: float, right: float, height: float, title: str) -> Iterator[Markup]:
    yield frame(left, 0.5, right - left, height) + label(left + 12, 14, title, "band")
    yield rule((left + 8, _TOP - 4), (right - 8, _TOP - 4), "heading")


def _middle(line: int) -> float:
    return _TOP + _LINE * (line + 0.5)


def _mark(left: float, right: float, line: int) -> Markup:
    return patch(left + 7, _middle(line) - _LINE / 2 + 1, right - left - 12, _LINE - 2, BLUE, 0.22)


def _names(left: float, right: float, names: Sequence[str], chosen: str) -> Iterator[Markup]:
    shown = window(len(names), names.index(chosen) if chosen in names else 0, _MAX_LINES - 1)
    lines = [(f"{shown.start:,} more", "absent")] * bool(shown.start)
    lines += [(names[at], "strong" if names[at] == chosen else "") for at in shown]
    lines += [(f"{len(names) - shown.stop:,} more", "absent")] * (shown.stop < len(names))
    for line, (name, style) in enumerate(lines):
        mark = _mark(left, right, line) if style == "strong" else Markup()
        yield mark + label(left + 12, _middle(line), name, style, right - left - 20)


def _columns(table: Table) -> Iterator[Markup]:
    """Partition columns are always listed, since it is they that name the directories."""
    stored = table.columns[: max(1, _MAX_LINES - len(table.partition_columns))]
    buckets = table.bucketing.columns if table.bucketing else ()
    lines = [(each.name, f"{each.type}{' · buckets' * (each.name in buckets)}", "") for each in stored]
    lines += [(f"{len(table.columns) - len(stored):,} more", "", "absent")] * (len(stored) < len(table.columns))
    lines += [(each.name, f"{each.type} · partition", "") for each in table.partition_columns]
    max_width = _METASTORE_RIGHT - _COLUMNS - 24
    for line, (name, type_, style) in enumerate(lines):
        taken = min(text_width(name), max_width * 0.6)
        shape = label(_COLUMNS + 12, _middle(line), name, style, taken)
        yield (
            shape + label(_METASTORE_RIGHT - 12, _middle(line), type_, "note end", max_width - taken)
            if type_
            else shape
        )


def _tree(stored: Stored) -> Iterator[Markup]:
    if not stored.tree and stored.root:
        yield label(_DISK + 12, _middle(0), "nothing here", "absent")
    for line, entry in enumerate(stored.tree):
        x, y = _DISK + 12 + 16 * min(entry.depth, 6), _middle(line)
        note = entry.ignored or ("" if entry.size is None else in_bytes(entry.size))
        style = "absent" if entry.kind == "more" else "code strong" if entry.is_chosen else "code"
        name = f"{entry.name}/" if entry.kind == "directory" else entry.name
        parts = [
            _mark(_DISK, WIDTH - 3, line) if entry.is_chosen and entry.kind == "file" else None,
            [rule((left, y - _LINE / 2), (left, y + _LINE / 2)) for left in range(_DISK + 16, x, 16)],
            label(x, y, name, style, WIDTH - 20 - x - text_width(note)),
            label(WIDTH - 13, y, note, "note end warn" if entry.ignored else "note end") if note else None,
        ]
        yield tag("g", parts)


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
        yield tag("td", value(cell and shortened(cell, _MAX_VALUE_LENGTH)), align=align)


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
    mark = tag("b", _format_bytes(contents.delimiter))
    return tag(
        "div", tag("code", mark.join(map(_format_bytes, fields)), "…" if len(line) == MAX_BYTES_PER_LINE else None)
    )


def _format_bytes(data: bytes) -> Markup:
    """With an escape for each character that would not be seen."""
    runs = _INVISIBLE.split(data.decode(errors="surrogateescape"))
    parts: list[Content] = [tag("small", _escape(run)) if at % 2 else run for at, run in enumerate(runs)]
    return joined(parts)


def _escape(character: str) -> str:
    if character.isascii():
        return _ESCAPES.get(character) or visible(character)
    return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))


def _dump(data: bytes) -> Iterator[Markup]:
    for start in range(0, len(data), _BYTES_PER_DUMP_LINE):
        part = data[start : start + _BYTES_PER_DUMP_LINE]
        text = "".join(chr(byte) if 32 <= byte < 127 else "·" for byte in part)
        yield tag("code", tag("small", part.hex(" ").ljust(3 * _BYTES_PER_DUMP_LINE)), " ", text)
