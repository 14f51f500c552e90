"""One field of LazySimpleSerDe's text, to and from a column of any type."""

from __future__ import annotations

import base64
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.byte_bitmap import ByteBitmap
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, owners, structs_of
from hive_kernel.compute.columns.selection import both
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BINARY, TINYINT, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.binaries import binary, concatenated, contents_of, joined_runs
from hive_kernel.storage.formats.dialect import Dialect
from hive_kernel.storage.formats.misreads.values import ValueWatch, warn_of_unguarded, watched
from hive_kernel.storage.formats.serdes.parsing import parse_binary, read_primitive, read_short_numbers
from hive_kernel.storage.formats.spans import Fields, Spans

# Reading LazySimpleSerDe's text: one field's bytes as a column of any type.

_LINE_ENDS = {b"r": b"\r", b"n": b"\n"}


def read_cells(cells: dict[int, Spans], length: int, layout: Layout, dialect: Dialect, context: Context) -> Decoded:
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

    def _marks(self, spans: Spans, level: int) -> ByteBitmap:
        return spans.marks(self._dialect.separators[level], self._dialect.escape)

    def _primitive(self, spans: Spans, type_: DataType) -> Column:
        raw = spans.to_array()
        if type_ == BINARY:
            return parse_binary(raw)
        if type_.is_text and self._dialect.escape is not None and self._dialect.escape in spans.data:
            raw = _unescaped(raw, spans, self._dialect.escape)
        return read_primitive(raw, type_, self._watch, self._context, self._dialect.timestamp_formats)

    def _map(self, spans: Spans, marks: ByteBitmap, type_: MapType, level: int) -> Column:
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
    return patch_rows(column, has_escape, lambda rest: map_values(unescape, BINARY, rest), column).array


# Writing LazySimpleSerDe's text: a column of any type as the bytes of one field.


def write_field(
    column: Column, name: str, layout: Layout, dialect: Dialect, context: Context, *, may_hold_delimiter: bool
) -> pa.Array:
    """A large binary for each value, with a notice if one will not read back whole."""
    writer = _FieldWriter(dialect)
    field = writer.write(column)
    if may_hold_delimiter:
        writer.unguarded.discard(dialect.separators[0])
    warn_of_unguarded(writer.unguarded, name, layout, context)
    return field


class _FieldWriter:
    """Writes one column, and gathers in `unguarded` the separators and line ends that its values hold."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.unguarded: set[int] = set()

    def write(self, column: Column, level: int = 1) -> pa.Array:
        text = self._primitive(column, level) if column.type.is_primitive else self._nested(column, level)
        return text.fill_null(binary(self._dialect.null)) if text.null_count else text

    def _primitive(self, column: Column, level: int) -> pa.Array:
        if column.type == BINARY:
            return map_values(base64.b64encode, BINARY, column).array
        text, dialect = printed(column).array.view(BINARY.arrow), self._dialect
        enclosing = dialect.separators[:level]
        if not column.type.is_text:
            # Hive escapes only strings, though a timestamp holds a space and colons.
            if suspects := set(enclosing) & set(b" :-."):
                self.unguarded |= suspects & set(contents_of(text))
            return text
        contents = bytes(contents_of(text))
        escapes = {} if dialect.escape is None else _escapes(dialect, bytes([dialect.escape]))
        self.unguarded |= {byte for byte in enclosing + b"\r\n" if byte in contents and byte not in escapes}
        for byte, escaped in escapes.items():
            if byte in contents:
                text = pc.replace_substring(text, bytes([byte]), escaped)
        return text

    def _nested(self, column: Column, level: int) -> pa.Array:
        type_ = column.type
        self._dialect.check_depth(type_)
        separator = self._dialect.separators[level : level + 1]
        if isinstance(type_, ArrayType | MapType):
            elements, sizes = elements_of(column)
            # A map's entries are written as a struct's two fields would be.
            return joined_runs(self.write(elements, level + 1), sizes, separator, column.valid())
        members = fields_of(column)
        parts = [self.write(member, level + 1) for member in members]
        if isinstance(type_, UnionType):
            parts = [parts[0], pc.choose(members[0].array, *parts[1:])]
        return pc.if_else(column.array.is_valid(), concatenated(*parts, separator=separator), binary(None))


def _escapes(dialect: Dialect, escape: bytes) -> dict[int, bytes]:
    """The escape character comes first, so that no escape is escaped again."""
    escapes = {byte: escape + bytes([byte]) for byte in escape + dialect.separators if byte < 0x80}
    if dialect.escapes_line_ends:
        escapes |= {ord("\r"): escape + b"r", ord("\n"): escape + b"n"}
    return escapes
