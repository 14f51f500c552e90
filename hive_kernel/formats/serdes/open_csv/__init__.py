"""OpenCSVSerde: fields that may stand in quotes, every one of them a STRING. A row is still one line."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.masks import mend
from hive_kernel.columns.printing import printed
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, STRING
from hive_kernel.formats.base import FROM_DESERIALIZER, Batch, Layout, SerDeColumn
from hive_kernel.formats.binaries import binary, concatenated, contents_of
from hive_kernel.formats.misreads.delimiters import cut_elsewhere, likely_delimiter
from hive_kernel.formats.misreads.lines import stray_lines, uneven_lines
from hive_kernel.formats.misreads.sample import Sample
from hive_kernel.formats.misreads.values import ValueWatch, watched
from hive_kernel.formats.misreads.wording import literal, misread, set_serde_properties, shown
from hive_kernel.formats.misreads.written import warn_of_unguarded
from hive_kernel.formats.serdes.open_csv.regular import RegularLines
from hive_kernel.formats.serdes.open_csv.rules import Characters, parse_line
from hive_kernel.formats.serdes.parsing import read_primitive
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.spans import Spans
from hive_kernel.notices import Notice


class OpenCsv(RowSerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        return [SerDeColumn(name, STRING, FROM_DESERIALIZER) for name in layout.names]

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        if not (positions := layout.positions(names)):
            return Batch({}, len(records))
        characters = Characters.of(layout)
        regular = RegularLines(records, characters)
        others = np.flatnonzero(~regular.rows)
        lines = [line.decode(errors="surrogateescape") for line in records[others].to_list()]
        parsed = [parse_line(line, characters) for line in lines]

        def read(at: int, watch: ValueWatch) -> Column:
            raw = Column(BINARY, regular.values(at))
            cells = (row[at] if at < len(row) else None for row in parsed)
            rest = [cell and cell.encode(errors="surrogateescape") for cell in cells]
            raw = mend(raw, ~regular.rows, lambda _: Column.of(BINARY, rest), raw)
            return read_primitive(raw.array, layout.types[at], watch, context)

        notice = _unclosed(lines, parsed, layout) or uneven_lines(regular.fields, layout, among=regular.rows)
        return watched(read, positions, len(records), layout).after(notice)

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

    def diagnose(self, sample: Sample, layout: Layout) -> Notice | None:
        characters, lines = Characters.of(layout), sample.filled
        likely = lines and len(layout.names) > 1 and likely_delimiter(lines, len(layout.names), characters.separator)
        if likely and len(likely) == 1:
            text = cut_elsewhere(sample, literal(characters.separator), likely)
            return misread(layout, "delimiter", text, set_serde_properties(layout, {"separatorChar": likely}))
        return stray_lines(sample, layout, lambda line: [cell or "" for cell in parse_line(line, characters)])


def _unclosed(lines: Sequence[str], parsed: Sequence[Sequence[str | None]], layout: Layout) -> Notice | None:
    for line, fields in zip(lines, parsed, strict=True):
        if fields[-1] is None:
            text = (
                f"A quote is never closed in {shown(line.encode(errors='surrogateescape'))}, "
                "so the rest of that row is NULL. Hive ends a row at every line break, even inside quotes."
            )
            return misread(layout, "quotes", text)
    return None
