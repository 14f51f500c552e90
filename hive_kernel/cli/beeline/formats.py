"""Rows as Beeline 3.1 lays them out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from xml.sax.saxutils import escape

from hive_kernel.cli.beeline.options import Preferences
from hive_kernel.commands.result import Result
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import TIMESTAMP, DecimalType

BATCH_ROWS = 1000  # A table's columns are made wide enough for this many rows at a time.

Row = Sequence[str]


def rows_of(result: Result, start: int, preferences: Preferences) -> Iterator[Row]:
    """A batch of rows, with each value as its class in Java prints it."""
    null = "" if preferences.nullemptystring else "NULL"
    columns = (_texts(column.slice(start, min(start + BATCH_ROWS, len(column)))) for column in result.columns)
    return zip(*([null if text is None else text for text in texts] for texts in columns), strict=True)


def _texts(column: Column) -> list[str | None]:
    texts: list[str | None] = printed(column).to_list()
    if column.type == TIMESTAMP:
        return [text if text is None or "." in text else f"{text}.0" for text in texts]
    if isinstance(column.type, DecimalType):  # Python's rule for when to use an exponent is BigDecimal's.
        return [text and str(Decimal(text)) for text in texts]
    return texts


class Format:
    """One result's lines. `lines` is called for each batch of rows, and at least once."""

    def __init__(self, names: Row, preferences: Preferences) -> None:
        self._names, self._preferences = names, preferences

    def opening(self, rows: Sequence[Row]) -> Iterable[str]:
        """`rows` are those of the first batch."""
        return ()

    def lines(self, rows: Sequence[Row]) -> Iterable[str]:
        raise NotImplementedError

    def closing(self) -> Iterable[str]:
        return ()


class _Table(Format):
    def opening(self, rows: Sequence[Row]) -> Iterable[str]:
        widths = self._widths(rows)
        self._rule = f"+-{'-+-'.join('-' * width for width in widths)}-+"
        names = (f"{name:^{width}}" for name, width in zip(self._names, widths, strict=True))
        self._header = [self._rule, f"| {' | '.join(names)} |", self._rule] if self._preferences.showheader else []
        self._count = 0
        return self._header or [self._rule]

    def lines(self, rows: Sequence[Row]) -> Iterable[str]:
        widths = self._widths(rows)
        for row in rows:
            if self._count and self._count % self._preferences.headerinterval == 0:
                yield from self._header
            self._count += 1
            yield f"| {' | '.join(map(str.ljust, row, widths))} |"

    def closing(self) -> Iterable[str]:
        return [self._rule]

    def _widths(self, rows: Sequence[Row]) -> list[int]:
        columns = zip(self._names, *rows, strict=True)
        return [min(max(map(len, cells)) + 1, self._preferences.maxcolumnwidth) for cells in columns]


class _Vertical(Format):
    def lines(self, rows: Sequence[Row]) -> Iterable[str]:
        width = max(map(len, self._names)) + 2
        for row in rows:
            yield from (name.ljust(width) + value for name, value in zip(self._names, row, strict=True))
            yield ""


class _Separated(Format):
    """As in Beeline, nothing is escaped. The two older formats put every value in single quotes."""

    def opening(self, rows: Sequence[Row]) -> Iterable[str]:
        return self.lines([self._names] if self._preferences.showheader else [])

    def lines(self, rows: Sequence[Row]) -> Iterable[str]:
        name = self._preferences.outputformat
        separator = {"c": ",", "t": "\t", "d": self._preferences.delimiterfordsv}[name[0]]
        quote = "'" if name in ("csv", "tsv") else ""
        return (quote + f"{quote}{separator}{quote}".join(row) + quote for row in rows)


class _Xml(Format):
    def opening(self, rows: Sequence[Row]) -> Iterable[str]:
        return ["<resultset>"]

    def lines(self, rows: Sequence[Row]) -> Iterable[str]:
        for row in rows:
            cells = [(name, escape(value, {'"': "&quot;"})) for name, value in zip(self._names, row, strict=True)]
            if self._preferences.outputformat == "xmlattr":
                yield "  <result" + "".join(f' {name}="{value}"' for name, value in cells) + "/>"
            else:
                yield from ["  <result>", *(f"    <{name}>{value}</{name}>" for name, value in cells), "  </result>"]

    def closing(self) -> Iterable[str]:
        return ["</resultset>"]


def format_for(names: Row, preferences: Preferences) -> Format:
    kinds = {"table": _Table, "vertical": _Vertical, "xmlattr": _Xml, "xmlelements": _Xml}
    return kinds.get(preferences.outputformat, _Separated)(names, preferences)
