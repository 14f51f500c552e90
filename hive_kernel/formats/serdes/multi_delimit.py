"""MultiDelimitSerDe: LazySimpleSerDe with a field delimiter of several characters."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hive_kernel.columns.marks import Marks
from hive_kernel.formats.base import Layout
from hive_kernel.formats.failures import refused
from hive_kernel.formats.fields import Fields
from hive_kernel.formats.serdes.delimited import Delimited
from hive_kernel.formats.serdes.dialect import NEWER_COLLECTION_DELIMITER, Dialect
from hive_kernel.formats.spans import Spans


class MultiDelimit(Delimited):
    def separator(self, layout: Layout) -> bytes:
        if not (delimiter := layout.options.get("field.delim")):
            hint = "Add WITH SERDEPROPERTIES ('field.delim' = '::'), with the file's delimiter."
            raise refused('This table does not have serde property "field.delim"!', hint)
        return delimiter.encode()

    def dialect(self, layout: Layout) -> Dialect:
        dialect = super().dialect(layout)
        separator, inner = self.separator(layout), dialect.separators[1:]
        if items := layout.options.get(NEWER_COLLECTION_DELIMITER):
            inner = items.encode()[:1] + inner[1:]
        # One character of a longer delimiter cuts nothing, so a value may hold it.
        return replace(dialect, separators=(separator if len(separator) == 1 else b"\x01") + inner)

    def split(self, records: Spans, layout: Layout) -> Fields:
        separator = self.separator(layout)
        marks, width = Marks.of(separator, records.octets), len(separator)
        if (np.diff(marks.positions) < width).any():  # In ':::' only the first two are a '::'.
            pieces = np.fromiter(map(len, records.data.split(separator)), np.int64)
            marks = Marks.at(np.cumsum(pieces[:-1] + width) - width, len(records.data))
        return Fields(records, marks, width)
