"""A shortcut for a short text file: strings and numbers that are spelled plainly are read by Python."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import repeat
from typing import Any

from hive_kernel.columns.column import Column, Listed, are_few
from hive_kernel.datatypes import DataType
from hive_kernel.formats.serdes.dialect import Dialect
from hive_kernel.formats.spans import Spans

# For each type, the spellings that need no rule and earn no notice, and what reads them.
_PLAIN: dict[str, tuple[re.Pattern[bytes], Callable[[bytes], Any]]] = {
    "string": (re.compile(rb"[\0-\x7f]*"), bytes.decode),
    "int": (re.compile(rb"-?\d{1,9}"), int),
    "bigint": (re.compile(rb"-?\d{1,18}"), int),
    "double": (re.compile(rb"-?\d{1,18}(\.\d+)?"), float),
}


def read_few_values(spans: Spans, type_: DataType, dialect: Dialect) -> Column | None:
    """The column, or None unless each of its few values is plain or NULL."""
    if type_.name not in _PLAIN or dialect.escape is not None or not are_few(spans):
        return None
    spelling, read = _PLAIN[type_.name]
    values: list[Any] = []
    for text, is_there in zip(spans.to_list(), repeat(True) if spans.valid is None else spans.valid, strict=False):
        if not is_there or text == dialect.null:
            values.append(None)
        elif spelling.fullmatch(text):
            values.append(read(text))
        else:
            return None
    return Listed(type_, values)
