"""Tracking text in which U+FFFD has taken the place of bytes that were not valid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import elements_of, fields_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, ArrayType, MapType

REPLACEMENT = "\ufffd"


def note_use(columns: Iterable[Column], context: Context) -> None:
    """For columns that decide a value or a row. Where no bytes were replaced, U+FFFD is a character like any other."""
    if context.replaced_bytes and not context.used_replaced_bytes:
        texts = (text for column in columns for text in _texts(column))
        if any(pc.any(pc.match_substring(text.array, REPLACEMENT)).as_py() for text in texts):
            context.used_replaced_bytes.append(context.replaced_bytes[0])


def _texts(column: Column) -> Iterator[Column]:
    if column.type.is_text or column.type == BINARY:
        yield column
    elif isinstance(column.type, ArrayType | MapType):
        yield from _texts(elements_of(column)[0])
    elif not column.type.is_primitive:
        for member in fields_of(column):
            yield from _texts(member)
