"""Writing LazySimpleSerDe's text: a column of any type as the bytes of one field."""

from __future__ import annotations

import base64

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.nested import elements_of, fields_of
from hive_kernel.columns.printing import printed
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, ArrayType, MapType, UnionType
from hive_kernel.formats.base import Layout
from hive_kernel.formats.binaries import binary, concatenated, contents_of, joined_runs
from hive_kernel.formats.misreads.written import warn_of_unguarded
from hive_kernel.formats.serdes.dialect import Dialect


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
