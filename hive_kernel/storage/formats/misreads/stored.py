"""Refusing to store text in which U+FFFD has taken the place of other bytes, or anything computed from it."""

from __future__ import annotations

from collections.abc import Iterable

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.replaced_text import note_use
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError


class ReplacedBytesError(ExecutionError):
    """What a statement would store depends on a U+FFFD that stands for other bytes."""


def require_original_bytes(columns: Iterable[Column], context: Context) -> None:
    note_use(columns, context)
    if context.used_replaced_bytes:
        raise ReplacedBytesError(
            "Nothing was written: the result depends on bytes that are not valid text, and were lost in reading. "
            "To take '?' in their place, write replace(column, '\\uFFFD', '?')",
            hint=str(context.used_replaced_bytes[0]),
        )
