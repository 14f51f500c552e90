"""LazySimpleSerDe, which is ROW FORMAT DELIMITED: fields between separators, and no row ever rejected."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.binaries import concatenated
from hive_kernel.formats.fields import Fields
from hive_kernel.formats.misreads.delimiters import quoted_fields, wrong_delimiter
from hive_kernel.formats.misreads.lines import stray_lines, uneven_lines
from hive_kernel.formats.misreads.sample import Sample
from hive_kernel.formats.serdes.dialect import Dialect
from hive_kernel.formats.serdes.reading import read_cells
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.serdes.writing import write_field
from hive_kernel.formats.spans import Spans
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
        uneven = uneven_lines(fields, layout, takes_rest=dialect.last_takes_rest)
        return read_cells(cells, len(records), layout, dialect, context).after(uneven)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        dialect = self.dialect(layout)
        rest = layout.names[-1] if dialect.last_takes_rest else None
        fields = [
            write_field(column, name, layout, dialect, context, may_hold_delimiter=name == rest)
            for name, column in zip(layout.names, columns, strict=True)
        ]
        return concatenated(*fields, separator=self.separator(layout))

    def overlooks_gaps(self, layout: Layout) -> bool:
        # A stray byte could pass for an escape, for part of a delimiter, or for a sign that items are split.
        is_flat = all(type_.is_primitive for type_ in layout.types)
        return is_flat and len(self.separator(layout)) == 1 and self.dialect(layout).escape is None

    def diagnose(self, sample: Sample, layout: Layout) -> Notice | None:
        separator = self.separator(layout).decode(errors="replace")
        return (
            wrong_delimiter(sample, layout, separator)
            or quoted_fields(sample, layout, separator)
            or stray_lines(sample, layout, lambda line: line.split(separator))
        )
