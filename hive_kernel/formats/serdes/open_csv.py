"""OpenCSVSerde: fields that may stand in quotes, every one of them a STRING. A row is still one line."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, STRING
from hive_kernel.formats.base import FROM_DESERIALIZER, Batch, Layout, SerDeColumn
from hive_kernel.formats.binaries import binary, concatenated, contents_of
from hive_kernel.formats.fields import Fields
from hive_kernel.formats.misreads.delimiters import cut_elsewhere, likely_delimiter
from hive_kernel.formats.misreads.lines import stray_lines, uneven_lines
from hive_kernel.formats.misreads.sample import Sample
from hive_kernel.formats.misreads.values import ValueWatch
from hive_kernel.formats.misreads.wording import literal, misread, set_serde_properties, shown
from hive_kernel.formats.misreads.written import warn_of_unguarded
from hive_kernel.formats.serdes.parsing import read_primitive
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.spans import Spans
from hive_kernel.notices import Notice


class _Characters(NamedTuple):
    separator: str
    quote: str
    escape: str

    @staticmethod
    def of(layout: Layout) -> _Characters:
        defaults = {"separatorChar": ",", "quoteChar": '"', "escapeChar": '"'}
        return _Characters(*((layout.options.get(name) or default)[0] for name, default in defaults.items()))

    @property
    def reading_escape(self) -> str:
        return "\\" if self.escape == '"' else self.escape


class OpenCsv(RowSerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        return [SerDeColumn(name, STRING, FROM_DESERIALIZER) for name in layout.names]

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        if not (positions := layout.positions(names)):
            return Batch({}, len(records))
        characters = _Characters.of(layout)
        fields, is_plain = _split_plain(records, characters)
        plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
        lines = [line.decode(errors="surrogateescape") for line in records[others].to_list()]
        parsed = [parse_line(line, characters) for line in lines]
        notice = _unclosed(lines, parsed, layout) or uneven_lines(fields, layout, among=is_plain)
        columns, notices = {}, [notice] if notice else []
        for at in positions:
            raw = _unquoted(fields.field(at), characters).only(records.lengths > 0).to_array()
            if parsed:
                cells = (row[at] if at < len(row) else None for row in parsed)
                rest = Column.of(BINARY, [cell and cell.encode(errors="surrogateescape") for cell in cells])
                raw = scatter(BINARY, len(raw), [(plain, Column(BINARY, raw).take(plain)), (others, rest)]).array
            watch = ValueWatch(layout, at)
            columns[layout.names[at]] = read_primitive(raw, layout.types[at], watch, context)
            notices += watch.notices
        return Batch(columns, len(records), tuple(notices))

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        separator, quote, escape = (character.encode() for character in _Characters.of(layout))
        fields = []
        for name, column in zip(layout.names, columns, strict=True):
            text = printed(column).array.view(BINARY.arrow)
            contents = bytes(contents_of(text))
            warn_of_unguarded({byte for byte in b"\r\n" if byte in contents}, name, layout, context)
            if escape == b'"' and b"\\" in contents:
                context.notify(
                    f"A value of {name} holds a backslash, which OpenCSVSerde will drop on reading.",
                    layout.table and set_serde_properties(layout, {"escapeChar": "\\"}),
                )
            for special in dict.fromkeys([escape, quote]):
                text = pc.replace_substring(text, special, escape + special) if special in contents else text
            fields.append(concatenated(quote, text, quote).fill_null(binary(b"")))
        return concatenated(*fields, separator=separator)

    def diagnose(self, sample: Sample, layout: Layout) -> Notice | None:
        characters, lines = _Characters.of(layout), sample.filled
        likely = lines and len(layout.names) > 1 and likely_delimiter(lines, len(layout.names), characters.separator)
        if likely and len(likely) == 1:
            text = cut_elsewhere(sample, literal(characters.separator), likely)
            return misread(layout, "delimiter", text, set_serde_properties(layout, {"separatorChar": likely}))
        return stray_lines(sample, layout, lambda line: [cell or "" for cell in parse_line(line, characters)])


def parse_line(line: str, characters: _Characters) -> list[str | None]:
    """A line's fields by the rules of opencsv 2.3. The last is None where its quote is never closed."""
    separator, quote, escape = characters.separator, characters.quote, characters.reading_escape
    fields: list[str | None] = []
    field, in_quotes, in_field, is_escaped = "", False, False, False
    for at, character in enumerate(line):
        following = line[at + 1 : at + 2]
        if is_escaped:
            field, is_escaped = field + character, False
        elif character == escape:
            is_escaped = (in_quotes or in_field) and following in (quote, escape)
        elif character == quote:
            is_escaped = (in_quotes or in_field) and following == quote
            in_field = not in_field
            if not is_escaped:
                in_quotes = not in_quotes
                if at > 2 and line[at - 1] != separator and following not in ("", separator):
                    field = "" if field.isspace() else field + quote
        elif character == separator and not in_quotes:
            fields.append(field)
            field, in_field = "", False
        else:
            field, in_field = field + character, True
    return [*fields, None if in_quotes else field]


def _split_plain(records: Spans, characters: _Characters) -> tuple[Fields, Mask]:
    """The fields of the lines whose quotes only enclose whole fields, and which lines those are."""
    separator, quote, escape = (ord(each) for each in (*characters[:2], characters.reading_escape))
    if max(separator, quote, escape) >= 0x80:
        return Fields(records, Marks.at(np.arange(0), len(records.data))), records.lengths == 0
    marks = records.marks(separator)
    is_plain = np.ones(len(records), np.bool_)
    if escape in records.data:
        is_plain = Fields(records, records.marks(escape)).counts == 1
    if quote not in records.data or not len(records):
        return Fields(records, marks), is_plain
    quotes, rows = _inside(records, records.find(quote))
    is_plain &= np.bincount(rows, minlength=len(records)) % 2 == 0
    quotes, rows = quotes[is_plain[rows]], rows[is_plain[rows]]
    opening, closing, rows = quotes[::2], quotes[1::2], rows[::2]
    opens_field = (opening == records.starts[rows]) | (records.octets[opening - 1] == separator)
    closes_field = (closing + 1 == records.ends[rows]) | (records.octets.take(closing + 1, mode="clip") == separator)
    is_plain[rows[~(opens_field & closes_field)]] = False
    outside = marks.positions[np.searchsorted(quotes, marks.positions) % 2 == 0]
    return Fields(records, Marks.at(outside, len(records.data))), is_plain


def _inside(records: Spans, places: Indices) -> tuple[Indices, Indices]:
    """The places that lie in the records (and not in a skipped header or footer), and the record of each."""
    places = places[np.searchsorted(places, records.starts[0]) : np.searchsorted(places, records.ends[-1])]
    counts = np.diff(np.searchsorted(places, records.ends), prepend=0)
    return places, np.repeat(np.arange(len(records)), counts)


def _unquoted(field: Spans, characters: _Characters) -> Spans:
    if characters.quote.encode() not in field.data:
        return field
    is_quoted = (field.lengths > 1) & (field.octets.take(field.starts, mode="clip") == min(ord(characters.quote), 255))
    return Spans(field.data, field.starts + is_quoted, field.ends - is_quoted, field.valid)


def _unclosed(lines: Sequence[str], parsed: Sequence[Sequence[str | None]], layout: Layout) -> Notice | None:
    for line, fields in zip(lines, parsed, strict=True):
        if fields[-1] is None:
            text = (
                f"A quote is never closed in {shown(line.encode(errors='surrogateescape'))}, "
                "so the rest of that row is NULL. Hive ends a row at every line break, even inside quotes."
            )
            return misread(layout, "quotes", text)
    return None
