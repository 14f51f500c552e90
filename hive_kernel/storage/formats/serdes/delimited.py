"""LazySimpleSerDe, which is ROW FORMAT DELIMITED, and the SerDes that are built on it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.byte_bitmap import ByteBitmap
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, STRING
from hive_kernel.core.errors import ExecutionError
from hive_kernel.storage.formats.base import Decoded, Layout, SerDe
from hive_kernel.storage.formats.binaries import binary, concatenated
from hive_kernel.storage.formats.dialect import NEWER_COLLECTION_DELIMITER, Dialect
from hive_kernel.storage.formats.failures import refused
from hive_kernel.storage.formats.misreads.delimiters import quoted_fields, wrong_delimiter
from hive_kernel.storage.formats.misreads.lines import stray_lines, uneven_lines
from hive_kernel.storage.formats.misreads.sample import Misread, Sample
from hive_kernel.storage.formats.registry import serde_of
from hive_kernel.storage.formats.serdes.delimited_values import read_cells, write_field
from hive_kernel.storage.formats.serdes.lazy_binary import decode, encode
from hive_kernel.storage.formats.serdes.rows import RowSerDe, mismatched
from hive_kernel.storage.formats.spans import Fields, Spans

# LazySimpleSerDe, which is ROW FORMAT DELIMITED: fields between separators, and no row ever rejected.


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

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        if not (positions := layout.positions(names)):
            return Decoded({}, len(records))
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

    def cells(self, line: str, layout: Layout) -> Sequence[str]:
        return line.split(self.separator(layout).decode(errors="replace"))

    def diagnose(self, sample: Sample, layout: Layout) -> Misread | None:
        separator = self.separator(layout).decode(errors="replace")
        return (
            wrong_delimiter(sample, layout, separator)
            or quoted_fields(sample, layout, separator)
            or stray_lines(sample, layout, lambda line: self.cells(line, layout))
        )


# MultiDelimitSerDe: LazySimpleSerDe with a field delimiter of several characters.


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
        marks, width = ByteBitmap.of(separator, records.octets), len(separator)
        if (np.diff(marks.positions) < width).any():  # In ':::' only the first two are a '::'.
            pieces = np.fromiter(map(len, records.data.split(separator)), np.int64)
            marks = ByteBitmap.at(np.cumsum(pieces[:-1] + width) - width, len(records.data))
        return Fields(records, marks, width)


# RCFile's two SerDes, which spell a cell as LazySimpleSerDe or as LazyBinarySerDe does.

_EMPTY_STRING = b"\xbf"  # An empty cell is NULL, and no UTF-8 starts so.


class ColumnarSerDe(SerDe, ABC):
    @abstractmethod
    def decode(self, cells: dict[int, Spans], length: int, layout: Layout, context: Context) -> Decoded:
        """The columns at these positions."""

    @abstractmethod
    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> list[pa.Array]:
        """Large binaries for each column."""


class TextColumns(ColumnarSerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> None:
        Delimited().columns(layout, read_file)

    def decode(self, cells: dict[int, Spans], length: int, layout: Layout, context: Context) -> Decoded:
        return read_cells(cells, length, layout, Dialect.of(layout.options), context)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> list[pa.Array]:
        dialect = Dialect.of(layout.options)
        return [
            write_field(column, name, layout, dialect, context, may_hold_delimiter=True)
            for name, column in zip(layout.names, columns, strict=True)
        ]


class BinaryColumns(ColumnarSerDe):
    def decode(self, cells: dict[int, Spans], length: int, layout: Layout, context: Context) -> Decoded:
        columns = {}
        for at, spans in cells.items():
            spans = spans.only(spans.lengths > 0)
            if layout.types[at] == STRING and (is_filled := spans.without(_EMPTY_STRING).valid) is not None:
                spans = replace(spans, ends=spans.starts + spans.lengths * is_filled)
            columns[layout.names[at]] = decode(spans, layout.types[at], context)
        return Decoded(columns, length)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> list[pa.Array]:
        return [_binary_cells(name, column, context) for name, column in zip(layout.names, columns, strict=True)]


def columnar_serde_of(layout: Layout) -> ColumnarSerDe:
    serde = serde_of(layout.storage)
    if not isinstance(serde, ColumnarSerDe):
        raise mismatched(layout)
    return serde


def _binary_cells(name: str, column: Column, context: Context) -> pa.Array:
    cells = encode(column, context)
    if pc.any(is_empty := pc.equal(pc.binary_length(cells), 0)).as_py():
        if column.type == BINARY:
            raise ExecutionError(
                "LazyBinaryColumnarSerde cannot serialize a non-null zero length binary field.",
                hint=f"Store NULL for the empty values of {name}, or use ORC.",
            )
        if column.type == STRING:
            cells = pc.if_else(is_empty, binary(_EMPTY_STRING), cells)
        else:
            context.notify(f"RCFILE cannot tell an empty VARCHAR from NULL, so those of {name} will read as NULL.")
    return cells.fill_null(binary(b""))
