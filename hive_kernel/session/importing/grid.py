"""The table in a grid of cells, from a CSV file or a sheet: under any title, and without empty rows and columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.core.datatypes import STRING
from hive_kernel.core.wording import counted
from hive_kernel.session.importing.inference import (
    from_cells,
    has_decimal_comma,
    looks_like_value,
    require_text_columns,
)
from hive_kernel.session.importing.options import FileImportError, Options
from hive_kernel.session.importing.source import Source, column_names
from hive_kernel.sql.quoting import backticked_if_needed

GRID_OPTIONS = ("header", "footer", "decimal", "dates", "null", "text")
HEAD_ROWS = 100

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|合计|总计|合計|總計)\s*[:：]?")


class Grid:
    """Rows are counted from 0 here, and from 1 in messages."""

    def __init__(self, columns: Sequence[pa.Array], options: Options) -> None:
        self._columns, self._options = columns, options
        # By column, and then by row.
        self._is_filled: npt.NDArray[np.bool_] = np.array(
            [pc.not_equal(pc.ascii_trim(column, " "), "").to_numpy(zero_copy_only=False) for column in columns]
        )
        if not self._is_filled.any():
            raise FileImportError("The file is empty")
        self._filled_rows = np.flatnonzero(self._is_filled.any(axis=0))
        self.start = self._find_header() if options.header is None else options.header
        if self.start > len(columns[0]):
            raise FileImportError(f"--header is {self.start}, but the file has {counted(len(columns[0]), 'row')}")
        self._rows = self._data_rows()
        self._stop = int(self._rows[-1]) + 1 if len(self._rows) else self.start
        # How many rows at the end Hive has to skip.
        self.footer = len(columns[0]) - self._stop if options.footer else 0

    def source(self, *, has_semicolons: bool = False) -> Source:
        labels = self._cells(self.start - 1) if self.start else [""] * len(self._columns)
        names = column_names(labels)
        has_values = [column[self.start : self._stop].any() for column in self._is_filled]
        kept = [at for at, label in enumerate(labels) if label or has_values[at]]
        if not kept:
            raise FileImportError("The options leave no cell to import")
        if self._options.header is None:
            self._require_names(labels, kept)
        require_text_columns([names[at] for at in kept], self._options)
        body = pa.table(self._columns, names)[self.start : len(self._columns[0]) - self.footer]
        rows = body if len(body) == len(self._rows) else body.take(self._rows - self.start)
        columns = {names[at]: rows[at].combine_chunks() for at in kept}
        with_commas = {name for name, cells in columns.items() if has_decimal_comma(cells)}
        selected = [
            from_cells(name, cells, self._options, may_group_by_points=has_semicolons or bool(with_commas - {name}))
            for name, cells in columns.items()
        ]
        source = Source(dict.fromkeys(names, STRING), selected, len(rows), lambda: body, notices=self._notices())
        if len(rows) == len(body):
            return source
        return replace(source, predicate=f"trim(concat_ws('', {', '.join(map(backticked_if_needed, columns))})) != ''")

    def _cells(self, row: int) -> list[str]:
        return [column[row].as_py().strip() for column in self._columns]

    def _shown(self, row: int) -> str:
        text = ", ".join(filter(None, self._cells(row)))
        return repr(text if len(text) <= 60 else f"{text[:60]}...")

    def _find_header(self) -> int:
        """The number of the first row that is mostly filled, unless it is a short one that stands apart."""
        head = self._filled_rows[:HEAD_ROWS]
        counts = self._is_filled[:, head].sum(axis=0)
        fullest = int(counts.argmax())
        gaps = np.flatnonzero(np.diff(head[: fullest + 1]) > 1)
        is_one_column = np.median(counts[fullest:]) == 1  # Then a fuller row is a mistake, and not the header.
        is_candidate = (2 * counts > counts[fullest]) | is_one_column
        if len(gaps) and not any(map(looks_like_value, self._cells(head[gaps[-1] + 1]))):
            is_candidate[: gaps[-1] + 1] = False
        row = int(head[is_candidate.argmax()])
        if value := next(filter(looks_like_value, self._cells(row)), None):
            raise FileImportError(
                f"Row {row + 1} holds {value!r}, so it may be data and not the column names: {self._shown(row)}",
                hint=f"Give the header's row, as with --header {row + 1}, or --header 0 if there is none.",
            )
        return row + 1

    def _require_names(self, labels: Sequence[str], kept: Sequence[int]) -> None:
        """The first column may lack one, since pandas and R write their row labels so."""
        if unnamed := [at for at in kept[1:] if not labels[at]]:
            row = self.start + int(self._is_filled[unnamed[0], self.start :].argmax())
            raise FileImportError(
                f"Row {row + 1} has a value in column {unnamed[0] + 1}, "
                f"which has no name in row {self.start}: {self._shown(row)}",
                hint="A value that holds the separator must be in double quotes. If the row is right, "
                f"give the header's row, as with --header {self.start}.",
            )

    def _data_rows(self) -> npt.NDArray[np.intp]:
        rows = self._filled_rows[self._filled_rows >= self.start]
        if self._options.footer is not None:
            return rows[: max(0, len(rows) - self._options.footer)]
        notes = self._count_notes(rows)
        above = rows[: len(rows) - notes]
        has_total = len(above) > 1 and bool(_TOTAL.fullmatch(next(filter(None, self._cells(above[-1])), "")))
        if footer := notes + has_total:
            kind = "a total, which a sum would count again" if has_total else "a note under the table"
            raise FileImportError(
                f"Row {rows[-footer] + 1} looks like {kind}: {self._shown(rows[-footer])}",
                hint=f"End the table above it with --footer {footer}, or keep every row with --footer 0.",
            )
        return rows

    def _count_notes(self, rows: npt.NDArray[np.intp]) -> int:
        """The last rows, if each has only one cell, and an empty row parts them from a wider table."""
        tail = rows[-HEAD_ROWS:]
        if not len(wider := np.flatnonzero(self._is_filled[:, tail].sum(axis=0) > 1)):
            return 0
        last = int(wider[-1])
        return len(tail) - last - 1 if last + 1 < len(tail) and tail[last + 1] > tail[last] + 1 else 0

    def _notices(self) -> list[str]:
        if self._options.header is not None or (first := int(self._filled_rows[0])) == self.start - 1:
            return []
        return [
            f"The column names are from row {self.start}. What is above it was left out, from {self._shown(first)} on. "
            "--header names another row."
        ]
