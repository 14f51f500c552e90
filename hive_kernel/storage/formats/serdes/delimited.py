"""LazySimpleSerDe, which is ROW FORMAT DELIMITED, and the SerDes that are built on it."""

from __future__ import annotations

import base64
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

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
from hive_kernel.core.datatypes import (
    BIGINT,
    BINARY,
    STRING,
    TINYINT,
    ArrayType,
    DataType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import UNPADDED_BASE64
from hive_kernel.storage.formats.arrays import binary, concatenated, contents_of, joined_runs
from hive_kernel.storage.formats.base import Decoded, Layout, SerDe
from hive_kernel.storage.formats.dialect import NEWER_COLLECTION_DELIMITER, Dialect
from hive_kernel.storage.formats.errors import refused
from hive_kernel.storage.formats.misreads import Misread, Sample
from hive_kernel.storage.formats.misreads.delimiters import quoted_fields, wrong_delimiter
from hive_kernel.storage.formats.misreads.lines import non_data_lines, uneven_lines
from hive_kernel.storage.formats.misreads.values import ValueWatch, warn_of_unguarded, watched
from hive_kernel.storage.formats.registry import serde_of
from hive_kernel.storage.formats.serdes import RowSerDe, mismatched
from hive_kernel.storage.formats.serdes.lazy_binary import decode, encode
from hive_kernel.storage.formats.serdes.parsing import parse_binary, read_primitive, read_short_numbers
from hive_kernel.storage.formats.spans import Fields, Spans
from hive_kernel.storage.formats.stored_times import StoredTimes

_LINE_ENDS = {b"r": b"\r", b"n": b"\n"}

_EMPTY_STRING = b"\xbf"  # An empty cell is NULL, and no UTF-8 text starts with this byte.


class _FieldReader:
    """Parses one column's text, and reports to `watch` the values that did not parse."""

    def __init__(self, dialect: Dialect, watch: ValueWatch, context: Context) -> None:
        self._dialect, self._watch, self._context = dialect, watch, context

    def read(self, spans: Spans, type_: DataType, level: int = 1) -> Column:
        if not self._dialect.null[:1].isdigit() and (numbers := read_short_numbers(spans, type_)) is not None:
            return numbers
        spans = spans.without(self._dialect.null)
        if type_.is_primitive:
            return self._primitive(spans, type_)
        self._dialect.check_depth(type_)
        separators = self._separators(spans, level)
        if level == 1 and separators.is_empty:
            self._watch.unsplit(spans, type_)
        if isinstance(type_, ArrayType):
            items, sizes = spans.items(separators.positions)
            return lists_of(type_, self.read(items, type_.element, level + 1), sizes, spans.valid)
        if isinstance(type_, MapType):
            return self._map(spans, separators, type_, level)
        fields = Fields(spans, separators)
        if isinstance(type_, UnionType):
            return self._union(fields, type_, level)
        assert isinstance(type_, StructType)
        members = [self.read(fields.field(at), member, level + 1) for at, member in enumerate(type_.types)]
        return structs_of(type_, members, spans.valid)

    def _separators(self, spans: Spans, level: int) -> ByteBitmap:
        return spans.bitmap_of(self._dialect.separators[level], self._dialect.escape)

    def _primitive(self, spans: Spans, type_: DataType) -> Column:
        raw = spans.to_array()
        if type_ == BINARY:
            return parse_binary(raw)
        if type_.is_text and self._dialect.escape is not None and self._dialect.escape in spans.data:
            raw = _remove_escapes(raw, spans, self._dialect.escape)
        return read_primitive(raw, type_, self._watch, self._context, self._dialect.timestamp_formats)

    def _map(self, spans: Spans, separators: ByteBitmap, type_: MapType, level: int) -> Column:
        items, sizes = spans.items(separators.positions)
        key_separators = self._separators(spans, level + 1)
        if level == 1 and key_separators.is_empty:
            self._watch.unsplit(items, type_.entry, of_keys=True)
        pairs = Fields(items, key_separators)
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


class _FieldWriter:
    """Writes one column, and gathers in `unescaped` the separators and line ends that its values hold."""

    def __init__(self, dialect: Dialect, pads_base64: bool) -> None:
        self._dialect, self._pads_base64 = dialect, pads_base64
        self.unescaped: set[int] = set()

    def write(self, column: Column, level: int = 1) -> pa.Array:
        text = self._primitive(column, level) if column.type.is_primitive else self._nested(column, level)
        return text.fill_null(binary(self._dialect.null)) if text.null_count else text

    def _primitive(self, column: Column, level: int) -> pa.Array:
        if column.type == BINARY:
            padding = b"" if self._pads_base64 else b"="
            return map_values(lambda value: base64.b64encode(value).rstrip(padding), BINARY, column).array
        text, dialect = printed(column).array.view(BINARY.arrow), self._dialect
        enclosing = dialect.separators[:level]
        if not column.type.is_text:
            # Hive escapes only strings, though a timestamp holds a space and colons.
            if risky := set(enclosing) & set(b" :-."):
                self.unescaped |= risky & set(contents_of(text))
            return text
        contents = bytes(contents_of(text))
        escapes = {} if dialect.escape is None else _escapes(dialect, bytes([dialect.escape]))
        self.unescaped |= {byte for byte in enclosing + b"\r\n" if byte in contents and byte not in escapes}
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


class Delimited(RowSerDe):
    """LazySimpleSerDe, which is ROW FORMAT DELIMITED: fields between separators. No row is ever rejected."""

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
        return Fields(records, records.bitmap_of(dialect.separators[0], dialect.escape))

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

    def allows_gaps(self, layout: Layout) -> bool:
        # A byte in a gap could be mistaken for an escape, part of a delimiter, or an item separator.
        is_flat = all(type_.is_primitive for type_ in layout.types)
        return is_flat and len(self.separator(layout)) == 1 and self.dialect(layout).escape is None

    def cells(self, line: str, layout: Layout) -> Sequence[str]:
        return line.split(self.separator(layout).decode(errors="replace"))

    def diagnose(self, sample: Sample, layout: Layout) -> Misread | None:
        separator = self.separator(layout).decode(errors="replace")
        return (
            wrong_delimiter(sample, layout, separator)
            or quoted_fields(sample, layout, separator)
            or non_data_lines(sample, layout, lambda line: self.cells(line, layout))
        )


class MultiDelimit(Delimited):
    """MultiDelimitSerDe: LazySimpleSerDe with a field delimiter of several characters."""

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
        # One character of a longer delimiter does not split a field, so a value may contain it.
        return replace(dialect, separators=(separator if len(separator) == 1 else b"\x01") + inner)

    def split(self, records: Spans, layout: Layout) -> Fields:
        separator = self.separator(layout)
        separators, width = ByteBitmap.of(separator, records.octets), len(separator)
        if (np.diff(separators.positions) < width).any():  # In ':::' only the first two are a '::'.
            part_lengths = np.fromiter(map(len, records.data.split(separator)), np.int64)
            separators = ByteBitmap.at(np.cumsum(part_lengths[:-1] + width) - width, len(records.data))
        return Fields(records, separators, width)


class ColumnarSerDe(SerDe, ABC):
    """RCFile's two SerDes, which encode a cell as LazySimpleSerDe or as LazyBinarySerDe does."""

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
        columns, times = {}, StoredTimes.of_serde(layout, context)
        for at, spans in cells.items():
            spans = spans.only(spans.lengths > 0)
            if layout.types[at] == STRING and (is_filled := spans.without(_EMPTY_STRING).valid) is not None:
                spans = replace(spans, ends=spans.starts + spans.lengths * is_filled)
            columns[layout.names[at]] = decode(spans, layout.types[at], times, context)
        return Decoded(columns, length)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> list[pa.Array]:
        times = StoredTimes.of_serde(layout, context)
        return [_binary_cells(*pair, times, context) for pair in zip(layout.names, columns, strict=True)]


def read_cells(cells: dict[int, Spans], length: int, layout: Layout, dialect: Dialect, context: Context) -> Decoded:
    """The columns at these positions, from their text."""

    def read(at: int, watch: ValueWatch) -> Column:
        return _FieldReader(dialect, watch, context).read(cells[at], layout.types[at])

    return watched(read, cells, length, layout)


def write_field(
    column: Column, name: str, layout: Layout, dialect: Dialect, context: Context, *, may_hold_delimiter: bool
) -> pa.Array:
    """A large binary for each value, with a notice if one will not read back whole."""
    writer = _FieldWriter(dialect, not context.settings.has(UNPADDED_BASE64))
    field = writer.write(column)
    if may_hold_delimiter:
        writer.unescaped.discard(dialect.separators[0])
    warn_of_unguarded(writer.unescaped, name, layout, context)
    return field


def columnar_serde_of(layout: Layout) -> ColumnarSerDe:
    serde = serde_of(layout.storage)
    if not isinstance(serde, ColumnarSerDe):
        raise mismatched(layout)
    return serde


def _remove_escapes(raw: pa.Array, spans: Spans, escape: int) -> pa.Array:
    pattern = re.compile(re.escape(bytes([escape])) + b"(.)", re.DOTALL)

    def unescape(value: bytes) -> bytes:
        return pattern.sub(lambda match: _LINE_ENDS.get(match[1], match[1]), value)

    column, has_escape = Column(BINARY, raw), spans.holding(spans.bitmap_of(escape))
    return patch_rows(column, has_escape, lambda rest: map_values(unescape, BINARY, rest), column).array


def _escapes(dialect: Dialect, escape: bytes) -> dict[int, bytes]:
    """The escape character comes first, so that no escape is escaped again."""
    escapes = {byte: escape + bytes([byte]) for byte in escape + dialect.separators if byte < 0x80}
    if dialect.escapes_line_ends:
        escapes |= {ord("\r"): escape + b"r", ord("\n"): escape + b"n"}
    return escapes


def _binary_cells(name: str, column: Column, times: StoredTimes, context: Context) -> pa.Array:
    cells = encode(column, times)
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
