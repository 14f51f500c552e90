"""RCFile's two SerDes, which spell a cell as LazySimpleSerDe or as LazyBinarySerDe does."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, STRING
from hive_kernel.errors import ExecutionError
from hive_kernel.formats.base import Batch, Layout, SerDe
from hive_kernel.formats.binaries import binary
from hive_kernel.formats.registry import serde_of
from hive_kernel.formats.serdes.delimited import Delimited
from hive_kernel.formats.serdes.dialect import Dialect
from hive_kernel.formats.serdes.lazy_binary.decoding import decode
from hive_kernel.formats.serdes.lazy_binary.encoding import encode
from hive_kernel.formats.serdes.reading import read_cells
from hive_kernel.formats.serdes.rows import mismatched
from hive_kernel.formats.serdes.writing import write_field
from hive_kernel.formats.spans import Spans

_EMPTY_STRING = b"\xbf"  # An empty cell is NULL, and no UTF-8 starts so.


class ColumnarSerDe(SerDe, ABC):
    @abstractmethod
    def decode(self, cells: dict[int, Spans], length: int, layout: Layout, context: Context) -> Batch:
        """The columns at these positions."""

    @abstractmethod
    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> list[pa.Array]:
        """Large binaries for each column."""


class TextColumns(ColumnarSerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> None:
        Delimited().columns(layout, read_file)

    def decode(self, cells: dict[int, Spans], length: int, layout: Layout, context: Context) -> Batch:
        return read_cells(cells, length, layout, Dialect.of(layout.options), context)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> list[pa.Array]:
        dialect = Dialect.of(layout.options)
        return [
            write_field(column, name, layout, dialect, context, may_hold_delimiter=True)
            for name, column in zip(layout.names, columns, strict=True)
        ]


class BinaryColumns(ColumnarSerDe):
    def decode(self, cells: dict[int, Spans], length: int, layout: Layout, context: Context) -> Batch:
        columns = {}
        for at, spans in cells.items():
            spans = spans.only(spans.lengths > 0)
            if layout.types[at] == STRING and (is_filled := spans.without(_EMPTY_STRING).valid) is not None:
                spans = replace(spans, ends=spans.starts + spans.lengths * is_filled)
            columns[layout.names[at]] = decode(spans, layout.types[at], context)
        return Batch(columns, length)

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
