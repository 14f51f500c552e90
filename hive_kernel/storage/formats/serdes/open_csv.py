"""OpenCSVSerde: fields that may be quoted, each of them a STRING. A row is still one line."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.byte_bitmap import Bits, ByteBitmap
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, STRING
from hive_kernel.storage.formats.arrays import binary, concatenated, contents_of
from hive_kernel.storage.formats.base import FROM_DESERIALIZER, Decoded, Layout, SerDeColumn
from hive_kernel.storage.formats.misreads import (
    Alteration,
    Misread,
    Sample,
    literal,
    misread,
    set_serde_properties,
    shown,
)
from hive_kernel.storage.formats.misreads.delimiters import likely_delimiter, wrong_delimiter_text
from hive_kernel.storage.formats.misreads.lines import non_data_lines, uneven_lines
from hive_kernel.storage.formats.misreads.values import ValueWatch, warn_of_unguarded, watched
from hive_kernel.storage.formats.serdes import RowSerDe
from hive_kernel.storage.formats.serdes.parsing import read_primitive
from hive_kernel.storage.formats.spans import Fields, Spans

_ESCAPE = re.compile(rb"\\(.?)")
_MAX_EXAMINED = 200


class Characters(NamedTuple):
    separator: str
    quote: str
    escape: str

    @staticmethod
    def of(layout: Layout) -> Characters:
        defaults = {"separatorChar": ",", "quoteChar": '"', "escapeChar": '"'}
        return Characters(*((layout.options.get(name) or default)[0] for name, default in defaults.items()))

    @property
    def reading_escape(self) -> str:
        return "\\" if self.escape == '"' else self.escape


class RegularLines:
    """A vectorized fast path for regular lines: quotes enclose whole fields, and escapes occur only inside them.

    `rows` says which lines are regular, and `fields` is valid for those.
    """

    def __init__(self, lines: Spans, characters: Characters) -> None:
        separator, quote, escape = map(ord, (characters.separator, characters.quote, characters.reading_escape))
        self._quote, self._escape, self._has_quotes = quote, escape, False
        if max(separator, quote, escape) >= 0x80 or len({separator, quote, escape}) < 3:
            self.fields, self.rows = Fields(lines, ByteBitmap.at(np.arange(0), len(lines.data))), lines.lengths == 0
            return
        separators = lines.bitmap_of(separator)
        if quote in lines.data or escape in lines.data:
            self._has_quotes = True
            separators, self.rows = self._outside_quotes(lines, Bits(separators))
        else:
            self.rows = np.ones(len(lines), np.bool_)
        self.fields = Fields(lines, separators)

    def values(self, position: int) -> pa.Array:
        """One field of each line, as large binaries."""
        field = self.fields.field(position).only(self.fields.rows.lengths > 0)
        if not self._has_quotes:
            return field.to_array()
        is_quoted = (field.lengths > 1) & (field.octets.take(field.starts, mode="clip") == self._quote)
        values = Spans(field.data, field.starts + is_quoted, field.ends - is_quoted, field.valid).to_array()
        contents, quote = bytes(contents_of(values)), bytes([self._quote])
        if quote in contents:
            values = pc.replace_substring(values, 2 * quote, quote)
        if self._escape in contents:
            values = pc.replace_substring_regex(values, rf"(?s)\x{self._escape:02x}(.)", r"\1")
        return values

    def _outside_quotes(self, lines: Spans, separators: Bits) -> tuple[Bits, Mask]:
        """The separators outside quotes, and the regular lines."""
        quotes = Bits(lines.bitmap_of(self._quote, self._escape))
        starts_odd, ends_odd = (quotes.count_before(places) & 1 for places in (lines.starts, lines.ends))
        # A quote that is never closed must not reach into the next line.
        quoted = quotes.flipped(lines.starts[np.diff(starts_odd, prepend=0) != 0]).enclosed()
        edges = separators | quotes  # Of a doubled quote, the first closes and the second opens.
        opening = (quotes & quoted) - edges.following().flipped(lines.starts)
        closing = quotes - quoted - edges.flipped(lines.ends).preceding()
        misplaced = opening | closing
        if self._escape in lines.data:
            misplaced |= Bits(lines.bitmap_of(self._escape)) - quoted
        return separators - quoted, (starts_odd == ends_odd) & ~lines.holding(misplaced)


class OpenCsv(RowSerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        return [SerDeColumn(name, STRING, FROM_DESERIALIZER) for name in layout.names]

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        characters = Characters.of(layout)
        if not (positions := layout.positions(names)):
            lines = _with_odd_quotes(records, characters)
            parsed = [parse_line(line, characters) for line in lines]
            return Decoded({}, len(records)).after(_unclosed(lines, parsed, layout))
        regular = RegularLines(records, characters)
        others = np.flatnonzero(~regular.rows)
        lines = [line.decode(errors="surrogateescape") for line in records[others].to_list()]
        parsed = [parse_line(line, characters) for line in lines]

        def read(at: int, watch: ValueWatch) -> Column:
            raw = Column(BINARY, regular.values(at))
            cells = (row[at] if at < len(row) else None for row in parsed)
            rest = [cell and cell.encode(errors="surrogateescape") for cell in cells]
            raw = patch_rows(raw, ~regular.rows, lambda _: Column.of(BINARY, rest), raw)
            return read_primitive(raw.array, layout.types[at], watch, context)

        notice = _unclosed(lines, parsed, layout) or uneven_lines(regular.fields, layout, among=regular.rows)
        batch = watched(read, positions, len(records), layout)
        return batch.after(_dropped_backslash(records, characters, layout)).after(notice)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        separator, quote, escape = (character.encode() for character in Characters.of(layout))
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

    def diagnose(self, sample: Sample, layout: Layout) -> Misread | None:
        characters, lines = Characters.of(layout), sample.filled
        likely = lines and len(layout.names) > 1 and likely_delimiter(lines, len(layout.names), characters.separator)
        if likely and len(likely) == 1:
            text = wrong_delimiter_text(sample, literal(characters.separator), likely)
            return misread(layout, "delimiter", text, Alteration({"separatorChar": likely}))
        return non_data_lines(sample, layout, lambda line: self.cells(line, layout))

    def cells(self, line: str, layout: Layout) -> Sequence[str]:
        return [cell or "" for cell in parse_line(line, Characters.of(layout))]


def parse_line(line: str, characters: Characters) -> list[str | None]:
    """A line's fields, by the rules of opencsv 2.3, which Hive uses. The last is None if its quote is never closed."""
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


def _with_odd_quotes(records: Spans, characters: Characters) -> list[str]:
    if not characters.quote.isascii() or ord(characters.quote) not in records.data:
        return []
    quotes = records.bitmap_of(ord(characters.quote))
    odd = np.flatnonzero((quotes.count_before(records.ends) - quotes.count_before(records.starts)) & 1)
    return [line.decode(errors="surrogateescape") for line in records[odd[:_MAX_EXAMINED]].to_list()]


def _dropped_backslash(records: Spans, characters: Characters, layout: Layout) -> Misread | None:
    """A backslash that escapes a quote or another backslash is meant to be dropped."""
    if characters.reading_escape != "\\" or not len(records) or b"\\" not in records.data:
        return None
    escapes = _ESCAPE.finditer(records.data, records.data.find(b"\\", records.starts[0]), records.ends[-1])
    for escape in islice(escapes, _MAX_EXAMINED):
        if escape.start() >= records.starts[0] and escape[1] not in (b"\\", characters.quote.encode()):
            row = int(np.searchsorted(records.ends, escape.start()))
            text = (
                f"OpenCSVSerde drops the backslashes in {shown(records[row : row + 1].to_list()[0])}. "
                "To keep them, make escapeChar a character that the data does not hold."
            )
            return misread(layout, "backslashes", text, Alteration({"escapeChar": "\0"}))
    return None


def _unclosed(lines: Sequence[str], parsed: Sequence[Sequence[str | None]], layout: Layout) -> Misread | None:
    for line, fields in zip(lines, parsed, strict=True):
        if fields[-1] is None:
            text = (
                f"A quote is never closed in {shown(line.encode(errors='surrogateescape'))}, "
                "so the rest of that row is NULL. Hive ends a row at every line break, even inside quotes, "
                "and count(*) counts each part. %import_file FILE --table NAME keeps such rows whole."
            )
            return replace(misread(layout, "unclosed quote", text), is_about_rows=True)
    return None
