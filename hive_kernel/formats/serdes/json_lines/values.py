"""Primitive values from their text in JSON. Both readers come here, so they give the same values and notices."""

from __future__ import annotations

import base64
from dataclasses import dataclass

import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, DataType
from hive_kernel.formats.base import Layout
from hive_kernel.formats.misreads.values import ValueWatch
from hive_kernel.formats.serdes.json_lines.notices import not_base64
from hive_kernel.formats.serdes.json_lines.options import Options
from hive_kernel.formats.serdes.parsing import read_primitive


@dataclass(frozen=True)
class ValueReader:
    """Reads the primitives of one column, and tells `watch` what became of them."""

    layout: Layout
    options: Options
    watch: ValueWatch
    context: Context

    def read(self, texts: pa.Array, type_: DataType) -> Column:
        """From large binaries."""
        if type_ != BINARY:
            return read_primitive(texts, type_, self.watch, self.context, self.options.timestamp_formats)
        if not self.options.uses_base64:
            return Column(BINARY, texts)
        column = map_values(_from_base64, BINARY, Column(BINARY, texts))
        if len(lost := texts.filter(column.array.is_null()).drop_null()):
            self.watch.notices.append(not_base64(lost[0].as_py(), self.layout))
        return column


def _from_base64(text: bytes) -> bytes | None:
    try:
        return base64.b64decode(b"".join(text.split()), validate=True)
    except ValueError:
        return None
