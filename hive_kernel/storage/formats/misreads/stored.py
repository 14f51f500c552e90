"""Refusing to store text in which U+FFFD has taken the place of other bytes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import elements_of, fields_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, ArrayType, MapType
from hive_kernel.core.errors import ExecutionError


class ReplacedBytesError(ExecutionError):
    """A statement would store U+FFFD where its input had other bytes."""


def require_original_bytes(columns: Iterable[Column], context: Context) -> None:
    """A U+FFFD that the data itself holds is stored like any character."""
    if not context.replaced_bytes:
        return
    if any(pc.any(pc.match_substring(text.array, "\ufffd")).as_py() for each in columns for text in _texts(each)):
        cause = context.replaced_bytes[0]
        raise ReplacedBytesError(
            "Nothing was written: bytes that are not valid text would be lost. "
            "To store '?' in their place, select replace(column, '\\uFFFD', '?')",
            hint=str(cause),
        )


def _texts(column: Column) -> Iterator[Column]:
    if column.type.is_text or column.type == BINARY:
        yield column
    elif isinstance(column.type, ArrayType | MapType):
        yield from _texts(elements_of(column)[0])
    elif not column.type.is_primitive:
        for member in fields_of(column):
            yield from _texts(member)
