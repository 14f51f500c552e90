"""Reading LazySimpleSerDe's text: one field's bytes as a column of any type."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.masks import both, mend
from hive_kernel.columns.nested import lists_of, owners, structs_of
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, BINARY, TINYINT, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.fields import Fields
from hive_kernel.formats.misreads.values import ValueWatch, watched
from hive_kernel.formats.serdes.dialect import Dialect
from hive_kernel.formats.serdes.digits import read_short_numbers
from hive_kernel.formats.serdes.parsing import parse_binary, read_primitive
from hive_kernel.formats.spans import Spans

_LINE_ENDS = {b"r": b"\r", b"n": b"\n"}


def read_cells(cells: dict[int, Spans], length: int, layout: Layout, dialect: Dialect, context: Context) -> Batch:
    """The columns at these positions, from their text."""

    def read(at: int, watch: ValueWatch) -> Column:
        return _FieldReader(dialect, watch, context).read(cells[at], layout.types[at])

    return watched(read, cells, length, layout)


class _FieldReader:
    """Reads one column, and tells `watch` what became of its values."""

    def __init__(self, dialect: Dialect, watch: ValueWatch, context: Context) -> None:
        self._dialect, self._watch, self._context = dialect, watch, context

    def read(self, spans: Spans, type_: DataType, level: int = 1) -> Column:
        if not self._dialect.null[:1].isdigit() and (numbers := read_short_numbers(spans, type_)) is not None:
            return numbers
        spans = spans.without(self._dialect.null)
        if type_.is_primitive:
            return self._primitive(spans, type_)
        self._dialect.check_depth(type_)
        marks = self._marks(spans, level)
        if level == 1 and marks.is_empty:
            self._watch.unsplit(spans, type_)
        if isinstance(type_, ArrayType):
            items, sizes = spans.items(marks.positions)
            return lists_of(type_, self.read(items, type_.element, level + 1), sizes, spans.valid)
        if isinstance(type_, MapType):
            return self._map(spans, marks, type_, level)
        fields = Fields(spans, marks)
        if isinstance(type_, UnionType):
            return self._union(fields, type_, level)
        assert isinstance(type_, StructType)
        members = [self.read(fields.field(at), member, level + 1) for at, member in enumerate(type_.types)]
        return structs_of(type_, members, spans.valid)

    def _marks(self, spans: Spans, level: int) -> Marks:
        return spans.marks(self._dialect.separators[level], self._dialect.escape)

    def _primitive(self, spans: Spans, type_: DataType) -> Column:
        raw = spans.to_array()
        if type_ == BINARY:
            return parse_binary(raw)
        if type_.is_text and self._dialect.escape is not None and self._dialect.escape in spans.data:
            raw = _unescaped(raw, spans, self._dialect.escape)
        return read_primitive(raw, type_, self._watch, self._context, self._dialect.timestamp_formats)

    def _map(self, spans: Spans, marks: Marks, type_: MapType, level: int) -> Column:
        items, sizes = spans.items(marks.positions)
        key_marks = self._marks(spans, level + 1)
        if level == 1 and key_marks.is_empty:
            self._watch.unsplit(items, type_.entry, of_keys=True)
        pairs = Fields(items, key_marks)
        keys = self.read(pairs.field(0), type_.key, level + 2)
        values = self.read(pairs.field(1, takes_rest=True), type_.value, level + 2)
        entries = structs_of(type_.entry, [keys, values])
        # An entry with a NULL key is dropped, and so is one whose key came earlier in its row.
        rows, kept = owners(sizes), np.zeros(len(keys), np.bool_)
        if len(keys):
            kept[Groups.by([Column.from_numpy(BIGINT, rows), keys]).first_rows()] = True
        kept = kept if (has_key := keys.valid()) is None else kept & has_key
        if not kept.all():
            entries, sizes = entries.take(np.flatnonzero(kept)), np.bincount(rows[kept], minlength=len(sizes))
        return lists_of(type_, entries, sizes, spans.valid)

    def _union(self, fields: Fields, type_: UnionType, level: int) -> Column:
        tags, rest = self.read(fields.field(0), TINYINT), fields.field(1, takes_rest=True)
        numbers = tags.values()
        alternatives = [
            self.read(rest.only(numbers == tag), alternative, level + 1)
            for tag, alternative in enumerate(type_.alternatives)
        ]
        known = both(tags.valid(), (numbers >= 0) & (numbers < len(alternatives)))
        return structs_of(type_, [tags, *alternatives], known)


def _unescaped(raw: pa.Array, spans: Spans, escape: int) -> pa.Array:
    pattern = re.compile(re.escape(bytes([escape])) + b"(.)", re.DOTALL)

    def unescape(value: bytes) -> bytes:
        return pattern.sub(lambda match: _LINE_ENDS.get(match[1], match[1]), value)

    column, has_escape = Column(BINARY, raw), spans.holding(spans.marks(escape))
    return mend(column, has_escape, lambda rest: map_values(unescape, BINARY, rest), column).array
