"""LazySimpleSerDe's options: separators, the escape character and the text for NULL."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from hive_kernel.compute.casts import parts_of
from hive_kernel.core.datatypes import DataType, MapType
from hive_kernel.storage.formats.errors import refused
from hive_kernel.storage.formats.storage import is_true

COLLECTION_DELIMITER = "colelction.delim"  # Hive's own spelling
NEWER_COLLECTION_DELIMITER = "collection.delim"  # since Hive 3, and always in MultiDelimitSerDe

_DEEPER_SEPARATORS = (*range(4, 9), 11, *range(14, 27), *range(28, 32), *range(128, 256))
_EXTEND = "hive.serialization.extend.nesting.levels"
_EXTEND_FURTHER = "hive.serialization.extend.additional.nesting.levels"


@dataclass(frozen=True)
class Dialect:
    separators: bytes  # of fields, then of each level of nesting
    null: bytes
    escape: int | None
    escapes_line_ends: bool
    last_takes_rest: bool
    timestamp_formats: tuple[str, ...]

    @staticmethod
    def of(options: Mapping[str, str]) -> Dialect:
        return Dialect._of(tuple(options.items()))

    @staticmethod
    @lru_cache
    def _of(pairs: tuple[tuple[str, str], ...]) -> Dialect:
        options = dict(pairs)
        declared = (
            _byte(field_delimiter(options), 1),
            _byte(options.get(COLLECTION_DELIMITER, options.get(NEWER_COLLECTION_DELIMITER)), 2),
            _byte(options.get("mapkey.delim"), 3),
        )
        levels = None if is_true(options, _EXTEND_FURTHER) else 24 if is_true(options, _EXTEND) else 8
        return Dialect(
            bytes(declared + _DEEPER_SEPARATORS)[:levels],
            options.get("serialization.null.format", "\\N").encode(),
            _byte(options["escape.delim"], ord("\\")) if "escape.delim" in options else None,
            is_true(options, "serialization.escape.crlf"),
            is_true(options, "serialization.last.column.takes.rest"),
            timestamp_formats(options),
        )

    def check_depth(self, type_: DataType) -> None:
        if _levels(type_) >= (limit := len(self.separators)):
            raise refused(
                f"Number of levels of nesting supported for LazySimpleSerde is {limit - 1} Unable to work "
                f"with level {limit}. Use {_EXTEND if limit == 8 else _EXTEND_FURTHER} serde property for "
                "tables using LazySimpleSerde."
            )


def field_delimiter(options: Mapping[str, str]) -> str:
    return options.get("field.delim", options.get("serialization.format", ""))


def timestamp_formats(options: Mapping[str, str]) -> tuple[str, ...]:
    patterns = re.split(r"(?<!\\),", options.get("timestamp.formats", ""))
    return tuple(pattern.replace("\\,", ",") for pattern in patterns if pattern)


def _byte(text: str | None, default: int) -> int:
    """A number that fits a Java byte is a character's code. Of other text, the first character counts."""
    if not text:
        return default
    is_code = re.fullmatch(r"[+-]?[0-9]{1,9}", text) and -128 <= int(text) <= 127
    return (int(text) if is_code else ord(text[0])) & 0xFF


def _levels(type_: DataType) -> int:
    if type_.is_primitive:
        return 0
    return (2 if isinstance(type_, MapType) else 1) + max(map(_levels, parts_of(type_)))
