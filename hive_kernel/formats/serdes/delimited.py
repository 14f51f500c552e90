"""LazySimpleSerDe, which is ROW FORMAT DELIMITED: fields between separators, and no row ever rejected."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.fields import Fields
from hive_kernel.formats.misreads.delimiters import quoted_fields, wrong_delimiter
from hive_kernel.formats.misreads.lines import stray_lines, uneven_lines
from hive_kernel.formats.misreads.sample import Sample
from hive_kernel.formats.misreads.values import ValueWatch
from hive_kernel.formats.misreads.written import warn_of_unguarded
from hive_kernel.formats.serdes.dialect import Dialect
from hive_kernel.formats.serdes.reading import FieldReader
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.serdes.writing import FieldWriter
from hive_kernel.formats.spans import Spans, concatenated
from hive_kernel.notices import Notice


class Delimited(RowSerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> None:
        dialect = self.dialect(layout)
        for type_ in layout.types:
            dialect.check_depth(type_)

    def dialect(self, layout: Layout) -> Dialect:
        return Dialect.of(layout.options)

    def separator(self, layout: Layout) -> bytes:
        return self.dialect(layout).separators[:1]

    def split(self, records: Spans, layout: Layout) -> Fields:
        dialect = self.dialect(layout)
        return Fields(records, records.marks(dialect.separators[0], dialect.escape))

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        if not (positions := layout.positions(names)):
            return Batch({}, len(records))
        dialect, fields = self.dialect(layout), self.split(records, layout)
        rest = len(layout.names) - 1 if dialect.last_takes_rest else None
        cells = {at: fields.field(at, takes_rest=at == rest) for at in positions}
        batch = read_cells(cells, len(records), layout, dialect, context)
        uneven = uneven_lines(fields, layout, takes_rest=dialect.last_takes_rest)
        return Batch(batch.columns, batch.length, (uneven, *batch.notices) if uneven else batch.notices)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        dialect, fields = self.dialect(layout), []
        for name, column in zip(layout.names, columns, strict=True):
            writer = FieldWriter(dialect)
            fields.append(writer.write(column))
            if dialect.last_takes_rest and name == layout.names[-1]:
                writer.unguarded.discard(dialect.separators[0])
            warn_of_unguarded(writer.unguarded, name, layout, context)
        return concatenated(*fields, separator=self.separator(layout))

    def diagnose(self, sample: Sample, layout: Layout) -> Notice | None:
        separator = self.separator(layout).decode(errors="replace")
        return (
            wrong_delimiter(sample, layout, separator)
            or quoted_fields(sample, layout, separator)
            or stray_lines(sample, layout, lambda line: line.split(separator))
        )


def read_cells(cells: dict[int, Spans], length: int, layout: Layout, dialect: Dialect, context: Context) -> Batch:
    """The columns at these positions, from their text."""
    columns, notices = {}, []
    for at, spans in cells.items():
        watch = ValueWatch(layout, at)
        columns[layout.names[at]] = FieldReader(dialect, watch, context).read(spans, layout.types[at])
        notices += watch.notices
    return Batch(columns, length, tuple(notices))
