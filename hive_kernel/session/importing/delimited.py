"""CSV and TSV."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from hive_kernel.session.importing.fields import (
    has_only_fields,
    read_fields,
    require_closed_quotes,
    without_leading_spaces,
)
from hive_kernel.session.importing.grid import GRID_OPTIONS, HEAD_ROWS, Grid
from hive_kernel.session.importing.options import FileImportError, Options
from hive_kernel.session.importing.source import Source, require_few_columns
from hive_kernel.sql.quoting import quoted
from hive_kernel.storage.formats.storage import OPEN_CSV

_SEPARATORS = "\t;,|\x01"
_HEAD_CHARACTERS = 2**20
_EXCEL_SEPARATOR = re.compile(r"sep=([\t -~])\s")


def read_delimited(text: str, options: Options) -> Source:
    options.require_only("a CSV file", "encoding", "separator", *GRID_OPTIONS)
    head, data = text[:_HEAD_CHARACTERS], text.encode()
    separator = options.separator or _find_separator(head)
    obstacle = _obstacle(data, separator)
    width = max(_widths(head, separator), default=1)
    require_few_columns(width)
    if obstacle:
        if f'{separator} "' in text:
            data = without_leading_spaces(data, separator)
        require_closed_quotes(data, separator)
    grid = Grid(read_fields(data, separator, width), options)
    source = grid.source(has_semicolons=separator == ";")
    return replace(source, storage=_storage(separator, grid), obstacle=obstacle)


def _widths(head: str, separator: str) -> list[int]:
    """How many fields each of the first rows has."""
    widths = []
    rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=separator != " ")
    with suppress(csv.Error):  # A field is longer than this module reads. The rows before it are enough.
        for row in islice(filter(None, rows), HEAD_ROWS):
            widths.append(len(row))
    return widths


def _find_separator(head: str) -> str:
    """The one that gives the most rows the same number of fields. `csv.Sniffer` is misled by a title."""
    if declared := _EXCEL_SEPARATOR.match(head):
        return declared[1]
    scores = {}
    for separator in _SEPARATORS:
        widths = Counter(width for width in _widths(head, separator) if width > 1)
        scores[separator] = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    if scores[best] == scores[second] != (0, 0):
        raise FileImportError(
            f"The fields may be separated by {best!r} or by {second!r}",
            hint=f"Name the separator, as with --separator {best!r}.",
        )
    (rows, width), every = scores[best], _widths(head, best)
    is_table = rows > 0 and (
        2 * rows >= len(every) or every[-2:] == [width, width]
    )  # The latter is under a long title.
    return best if is_table else ","


def _obstacle(data: bytes, separator: str) -> str | None:
    """Why OpenCSVSerde would read other values than a spreadsheet does."""
    if b"\\" in data:
        return "OpenCSVSerde drops backslashes"
    if b'"' not in data:
        return None
    between = rf"\x{ord(separator):02x}"

    def is_regular(in_quotes: str) -> bool:
        return has_only_fields(data, separator, rf'(?:"(?:{in_quotes}|"")*"|[^"{between}\r\n]*)')

    if is_regular(r'[^"\r\n]'):
        return None
    if is_regular('[^"]'):
        return "Hive ends a row at every line break, even inside quotes"
    return "OpenCSVSerde misreads a quote that is not around a whole field"


def _storage(separator: str, grid: Grid) -> str:
    clauses = [f"ROW FORMAT SERDE '{OPEN_CSV}'"]
    if separator != ",":
        character = quoted(separator) if separator >= "\t" else rf"'\{ord(separator):03o}'"
        clauses.append(f"WITH SERDEPROPERTIES ('separatorChar' = {character})")
    clauses.append("STORED AS TEXTFILE")
    counts = {"header": grid.start, "footer": grid.footer}
    if skips := [f"'skip.{end}.line.count' = '{count}'" for end, count in counts.items() if count]:
        clauses.append(f"TBLPROPERTIES ({', '.join(skips)})")
    return "\n".join(clauses)
