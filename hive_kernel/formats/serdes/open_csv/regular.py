"""A shortcut for regular lines of CSV: quotes enclose whole fields, and only there is anything doubled or escaped."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.marks import Bits, Marks
from hive_kernel.columns.selection import Mask
from hive_kernel.formats.binaries import contents_of
from hive_kernel.formats.fields import Fields
from hive_kernel.formats.serdes.open_csv.rules import Characters
from hive_kernel.formats.spans import Spans


class RegularLines:
    """Which `rows` are regular, and `fields`, which are right in those."""

    def __init__(self, lines: Spans, characters: Characters) -> None:
        separator, quote, escape = map(ord, (characters.separator, characters.quote, characters.reading_escape))
        self._quote, self._escape, self._has_quotes = quote, escape, False
        if max(separator, quote, escape) >= 0x80 or len({separator, quote, escape}) < 3:
            self.fields, self.rows = Fields(lines, Marks.at(np.arange(0), len(lines.data))), lines.lengths == 0
            return
        separators = lines.marks(separator)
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
        """The separators that cut, and the regular lines."""
        quotes = Bits(lines.marks(self._quote, self._escape))
        starts_odd, ends_odd = (quotes.count_before(places) & 1 for places in (lines.starts, lines.ends))
        # A quote that is never closed must not reach into the next line.
        quoted = quotes.flipped(lines.starts[np.diff(starts_odd, prepend=0) != 0]).enclosed()
        edges = separators | quotes  # Of a doubled quote, the first closes and the second opens.
        opening = (quotes & quoted) - edges.following().flipped(lines.starts)
        closing = quotes - quoted - edges.flipped(lines.ends).preceding()
        strays = opening | closing
        if self._escape in lines.data:
            strays |= Bits(lines.marks(self._escape)) - quoted
        return separators - quoted, (starts_odd == ends_odd) & ~lines.holding(strays)
